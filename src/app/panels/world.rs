//! Rule, grid, soup and engine, checked as they are typed and changed in place.

use crate::app::common::Common;
use crate::app::widgets::{choices, entered, field, labelled, problem, section};
use crate::count;
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::geom::{Grid, Topology};
use crate::rule::table::BUILT_IN;
use crate::rule::{Finder, NAMED_RULES, Rule, RuleName, RuleSpec};
use crate::session::{Command, OnTabs, OnWorld, Status};
use crate::soup::fresh_seed;
use crate::source::{Request, TOPOLOGIES};
use egui::Ui;

/// The side of a soup on the plane, and of a new grid, until the user says otherwise.
const SIDE: u64 = 512;

/// Presets beyond the 3×3 rules and the built-in tables.
const OTHERS: [(&str, &str); 4] = [
    ("LifeHistory", "LifeHistory"),
    ("LifeSuper", "LifeSuper"),
    ("Bosco's rule", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Majority", "R4,C0,M1,S41..81,B41..81,NM"),
];

pub struct WorldForm {
    rule: String,
    /// The text that was last looked up, and what it meant. Finding a table takes too long to do in every frame.
    found: (String, Result<RuleSpec>),
    topology: Option<Topology>,
    size: [String; 2],
    pub seed: String,
}

impl WorldForm {
    pub fn new(status: &Status) -> Self {
        let mut form = Self {
            rule: String::new(),
            found: (String::new(), Ok(RuleSpec { rule: status.rule.clone(), grid: None })),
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
        self.found = (self.rule.clone(), Ok(RuleSpec { rule: rule.clone(), grid: None }));
        self.topology = (!grid.is_plane()).then(|| grid.topology());
        if !grid.is_plane() {
            self.size = [grid.width(), grid.height()].map(|side| side.to_string());
        }
    }

    fn sides(&self) -> Result<(u64, u64)> {
        let side = |text: &String| count::parse(text).map(|side| u64::try_from(side).unwrap_or(u64::MAX));
        Ok((side(&self.size[0])?, side(&self.size[1])?))
    }

    /// The rule that has been typed. `own` is the world's.
    fn rule(&mut self, own: &Rule, finder: &Finder) -> Result<RuleSpec> {
        if self.found.0 != self.rule {
            // The world's own table may be in no folder.
            let find = |name: RuleName| match self.rule.split(':').next() == Some(&own.to_string()) {
                true => Ok(RuleSpec { rule: own.clone(), grid: name.grid }),
                false => name.find(finder),
            };
            self.found = (self.rule.clone(), RuleName::typed(&self.rule).and_then(find));
        }
        self.found.1.clone()
    }

    /// What the form says. A suffix on the rule wins over the other fields, and a shift is kept.
    fn world(&mut self, Status { rule: own, grid: now, .. }: &Status, finder: &Finder) -> Result<(Rule, Grid)> {
        let RuleSpec { rule, grid } = self.rule(own, finder)?;
        let grid = match (grid, self.topology) {
            (Some(grid), _) => grid,
            (None, None) => Grid::PLANE,
            (None, Some(topology)) if topology == now.topology() => {
                self.sides().and_then(|(width, height)| now.resized(width, height))?
            }
            (None, Some(topology)) => self.sides().and_then(|(width, height)| Grid::new(topology, width, height))?,
        };
        rule.fitted(grid).map(|grid| (rule, grid))
    }

    pub fn soup(&self, rule: Rule, grid: Grid, density: f64, seed: Option<u64>) -> Box<Request> {
        let extent = self.sides().ok().filter(|&(width, height)| width > 0 && height > 0).unwrap_or((SIDE, SIDE));
        let (size, topology) = if grid.is_plane() { (Some(extent), Some(None)) } else { (None, None) };
        Box::new(Request {
            rules: RuleName::from(RuleSpec { rule, grid: Some(grid) }).into(),
            size,
            topology,
            density: Some(density),
            seed,
            symmetry: None,
            ..Request::default()
        })
    }

    pub fn ui(&mut self, ui: &mut Ui, common: &mut Common) {
        section(ui, "Rule");
        let mut apply = false;
        ui.horizontal(|ui| {
            let rule = field(ui, "Rule", &mut self.rule, 170.0);
            apply |= entered(&rule);
            ui.menu_button("Presets", |ui| {
                egui::ScrollArea::vertical().max_height(520.0).show(ui, |ui| {
                    for (name, rule) in NAMED_RULES.into_iter().chain(OTHERS).chain(BUILT_IN.map(|name| (name, name))) {
                        if ui.add(egui::Button::new(name).shortcut_text(if name == rule { "" } else { rule })).clicked()
                        {
                            self.rule = rule.into();
                            apply = true;
                        }
                    }
                });
            });
        });
        let finder = common.finder_here();
        match self.rule(&common.status().rule, &finder) {
            Ok(_) => super::rule::ui(ui, common),
            Err(error) => problem(ui, error),
        }

        section(ui, "Grid");
        // Both Klein bottles share a button, and the one in use stays unless another is chosen.
        let mut shown = self
            .topology
            .map(|topology| if topology == Topology::KleinRows { Topology::KleinColumns } else { topology });
        if choices(ui, &mut shown, TOPOLOGIES.map(|(name, topology)| (topology, name))) {
            self.topology = shown;
        }
        ui.horizontal(|ui| {
            for (name, text) in ["Width", "Height"].into_iter().zip(&mut self.size) {
                let side = field(ui, name, text, 84.0);
                apply |= entered(&side);
            }
        });
        let world = self.world(common.status(), &finder);
        match &world {
            Ok((rule, grid)) => _ = ui.weak(format!("{rule}{grid}, {} states", rule.states())),
            Err(error) if self.found.1.is_ok() => problem(ui, error),
            Err(_) => {}
        }
        let change = world.clone().ok().filter(|world| *world != (common.status().rule.clone(), common.status().grid));
        apply |= ui.add_enabled(change.is_some(), egui::Button::new("Apply to these cells")).clicked();
        change.filter(|_| apply).into_iter().for_each(|(rule, grid)| common.send(OnWorld::SetRule(rule, grid)));

        section(ui, "Soup");
        ui.spacing_mut().slider_width = 170.0;
        labelled(ui, "Density", egui::Slider::new(&mut common.settings.density, 0.0..=1.0).max_decimals(3));
        ui.horizontal(|ui| field(ui, "Seed", &mut self.seed, 180.0));
        let seed = self.seed.trim().parse::<u64>().map_err(|_| Error::input("a seed is a whole number below 2^64"));
        seed.as_ref().err().into_iter().for_each(|error| problem(ui, error));
        ui.horizontal(|ui| {
            for (label, seed) in [("Soup from this seed", seed.ok().map(Some)), ("Another soup", Some(None))] {
                let request = world
                    .clone()
                    .ok()
                    .zip(seed)
                    .map(|((rule, grid), seed)| self.soup(rule, grid, common.settings.density, seed));
                if ui.add_enabled(request.is_some(), egui::Button::new(label)).clicked() {
                    request.into_iter().for_each(|request| common.send(OnTabs::Soup(request)));
                }
            }
        });

        section(ui, "Engine");
        let mut asked = common.status().asked_engine;
        if choices(ui, &mut asked, EngineKind::ALL.iter().map(|&kind| (kind, kind.name()))) {
            common.send(OnWorld::SetEngine(asked));
        }
        ui.weak(format!("Running on {}", common.status().adapter.as_deref().unwrap_or(common.status().engine.name())));
        let limit =
            egui::DragValue::new(&mut common.settings.history_megabytes).range(16..=65_536).speed(8).suffix(" MB");
        if labelled(ui, "Memory for history", limit).changed() {
            common.send(Command::SetHistoryLimit(common.settings.history_bytes()));
        }
    }
}
