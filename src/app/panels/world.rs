//! Rule, grid, soup and engine, checked as they are typed and changed in place.

use super::{choices, field, problem, section};
use crate::app::Workbench;
use crate::count;
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::geom::{Grid, Topology};
use crate::rule::{NAMED_RULES, Rule, RuleSpec};
use crate::session::{Command, Status};
use crate::soup::fresh_seed;
use crate::source::{Request, TOPOLOGIES};
use egui::Ui;

/// The side of a soup on the plane, and of a new grid, until the user says otherwise.
const SIDE: u64 = 512;

pub struct WorldForm {
    rule: String,
    topology: Option<Topology>,
    size: [String; 2],
    pub seed: String,
}

impl WorldForm {
    pub fn new(status: &Status) -> Self {
        let mut form = Self {
            rule: String::new(),
            topology: None,
            size: [SIDE, SIDE].map(|side| side.to_string()),
            seed: fresh_seed().to_string(),
        };
        form.show(status);
        form
    }

    /// Fills the form in from the world.
    pub fn show(&mut self, Status { rule, grid, .. }: &Status) {
        self.rule = rule.to_string();
        self.topology = (!grid.is_plane()).then(|| grid.topology());
        if !grid.is_plane() {
            self.size = [grid.width(), grid.height()].map(|side| side.to_string());
        }
    }

    fn sides(&self) -> Result<(u64, u64)> {
        let side = |text: &String| count::parse(text).map(|side| u64::try_from(side).unwrap_or(u64::MAX));
        Ok((side(&self.size[0])?, side(&self.size[1])?))
    }

    /// What the form says. A suffix on the rule wins over the other fields, and a shift is kept.
    fn world(&self, now: &Grid) -> Result<(Rule, Grid)> {
        let RuleSpec { rule, grid, .. } = RuleSpec::parse(&self.rule)?;
        let grid = match (grid, self.topology) {
            (Some(grid), _) => grid,
            (None, None) => Grid::PLANE,
            (None, Some(topology)) if topology == now.topology() => {
                self.sides().and_then(|(width, height)| now.resized(width, height))?
            }
            (None, Some(topology)) => self.sides().and_then(|(width, height)| Grid::new(topology, width, height))?,
        };
        Ok((rule, grid))
    }

    pub fn soup(&self, rule: Rule, grid: Grid, density: f64, seed: Option<u64>) -> Box<Request> {
        let extent = self.sides().ok().filter(|&(width, height)| width > 0 && height > 0).unwrap_or((SIDE, SIDE));
        let (size, topology) = if grid.is_plane() { (Some(extent), Some(None)) } else { (None, None) };
        Box::new(Request {
            rule: Some(RuleSpec { rule, grid: Some(grid), history: false }),
            size,
            topology,
            density: Some(density),
            seed,
            symmetry: None,
            ..Request::default()
        })
    }
}

impl Workbench {
    pub(super) fn world_panel(&mut self, ui: &mut Ui) {
        section(ui, "Rule and grid");
        let mut apply = false;
        let entered = |ui: &Ui, field: egui::Response| {
            field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
        };
        ui.horizontal(|ui| {
            let rule = field(ui, "Rule", &mut self.form.rule, 170.0);
            apply |= entered(ui, rule);
            ui.menu_button("Presets", |ui| {
                for (name, rule) in NAMED_RULES {
                    if ui.add(egui::Button::new(name).shortcut_text(rule)).clicked() {
                        (self.form.rule, apply) = (rule.into(), true);
                    }
                }
            });
        });
        // Both Klein bottles share a button, and the one in use stays unless another is chosen.
        let mut shown = self
            .form
            .topology
            .map(|topology| if topology == Topology::KleinRows { Topology::KleinColumns } else { topology });
        if choices(ui, &mut shown, TOPOLOGIES.map(|(name, topology)| (topology, name))) {
            self.form.topology = shown;
        }
        ui.horizontal(|ui| {
            for (name, text) in ["Width", "Height"].into_iter().zip(&mut self.form.size) {
                let side = field(ui, name, text, 84.0);
                apply |= entered(ui, side);
            }
        });
        let world = self.form.world(&self.status.grid);
        match &world {
            Ok((rule, grid)) => _ = ui.weak(format!("{rule}{grid}, {} states", rule.states())),
            Err(error) => problem(ui, error),
        }
        let change = world.clone().ok().filter(|world| *world != (self.status.rule, self.status.grid));
        apply |= ui.add_enabled(change.is_some(), egui::Button::new("Apply to these cells")).clicked();
        self.outbox.extend(change.filter(|_| apply).map(|(rule, grid)| Command::SetWorld(rule, grid)));

        section(ui, "Soup");
        ui.horizontal(|ui| {
            let label = ui.label("Density");
            ui.spacing_mut().slider_width = 170.0;
            ui.add(egui::Slider::new(&mut self.settings.density, 0.0..=1.0).max_decimals(3)).labelled_by(label.id);
        });
        ui.horizontal(|ui| field(ui, "Seed", &mut self.form.seed, 180.0));
        let seed =
            self.form.seed.trim().parse::<u64>().map_err(|_| Error::input("a seed is a whole number below 2^64"));
        seed.as_ref().err().into_iter().for_each(|error| problem(ui, error));
        ui.horizontal(|ui| {
            for (label, seed) in [("Soup from this seed", seed.ok().map(Some)), ("Another soup", Some(None))] {
                let request = world
                    .clone()
                    .ok()
                    .zip(seed)
                    .map(|((rule, grid), seed)| self.form.soup(rule, grid, self.settings.density, seed));
                if ui.add_enabled(request.is_some(), egui::Button::new(label)).clicked() {
                    self.outbox.extend(request.map(Command::Soup));
                }
            }
        });

        section(ui, "Engine");
        let (mut asked, used) = self.status.engine;
        if choices(ui, &mut asked, EngineKind::ALL.map(|kind| (kind, kind.name()))) {
            self.outbox.push(Command::SetEngine(asked));
        }
        ui.weak(format!("Running on {}", self.status.adapter.as_deref().unwrap_or(used.name())));
        ui.horizontal(|ui| {
            let label = ui.label("Memory for history");
            let limit =
                egui::DragValue::new(&mut self.settings.history_megabytes).range(16..=65_536).speed(8).suffix(" MB");
            if ui.add(limit).labelled_by(label.id).changed() {
                self.outbox.push(Command::SetHistoryLimit(self.settings.history_bytes()));
            }
        });
    }
}
