//! The cards that float over the grid, and where each goes.

mod graph;
mod help;
mod messages;
mod minimap;

pub use minimap::Minimap;

use super::canvas::{Canvas, Held};
use super::common::Common;
use super::style::card;
use egui::{Align2, Context, Ui};

const MARGIN: f32 = 12.0;
const WELCOME: &str =
    "Enter runs or pauses  ·  wheel zooms  ·  drag pans  ·  click toggles a cell  ·  F fits  ·  H shows all keys";

#[derive(Default)]
pub struct Overlays {
    pub messages: messages::Messages,
    pub minimap: Option<Minimap>,
    pub graph: graph::Graph,
    pub shows_help: bool,
    /// Whether the user has done anything yet. Until then the first keys are on show.
    pub has_begun: bool,
}

/// A card at one of the canvas's corners or sides.
fn float(context: &Context, name: &str, canvas: egui::Rect, place: Align2, contents: impl FnOnce(&mut Ui)) {
    let area = egui::Area::new(egui::Id::unique(name))
        .pivot(place)
        .fixed_pos(place.pos_in_rect(&canvas.shrink(MARGIN)))
        .constrain_to(canvas);
    area.fade_in(false).interactable(name != "hint").show(context, |ui| card(ui.style()).show(ui, contents));
}

impl Overlays {
    fn hint(&self, canvas: &Canvas, common: &Common) -> Option<String> {
        let Some(Held { is_parked, phase, .. }) = &canvas.hand.held else {
            return canvas.selection.readout(common).or((!self.has_begun).then(|| WELCOME.into()));
        };
        let (how, mode) = (if *is_parked { "Enter" } else { "Click" }, canvas.hand.mode.name());
        let phase = if *phase == 0 { String::new() } else { format!(" (+{phase})") };
        Some(format!(
            "{how} pastes ({mode})  ·  Alt+arrows nudge  ·  Ctrl+Space advances{phase}  ·  > < X Y turn  ·  Esc drops"
        ))
    }

    pub fn show(&mut self, context: &Context, area: egui::Rect, canvas: &Canvas, common: &mut Common) {
        self.has_begun |= context.input(|input| input.pointer.any_click() || input.pointer.is_decidedly_dragging());
        let width = (area.width() - 4.0 * MARGIN).max(50.0);
        if self.messages.review(context) {
            float(context, "messages", area, Align2::CENTER_TOP, |ui| self.messages.ui(ui, width.min(620.0), common));
        }
        if self.shows_help {
            return float(context, "help", area, Align2::CENTER_CENTER, |ui| help::ui(ui, area, common));
        } else if area.width() < 300.0 || area.height() < 240.0 {
            return;
        }
        let visible = canvas.view.camera.visible();
        let minimap = self.minimap.as_ref().filter(|_| common.settings.minimap && minimap::is_needed(&visible, common));
        if let Some(hint) = self.hint(canvas, common) {
            let width = width - if minimap.is_some() { minimap::SIDE + 3.0 * MARGIN } else { 0.0 };
            float(context, "hint", area, Align2::LEFT_BOTTOM, |ui| {
                ui.set_max_width(width);
                ui.add(egui::Label::new(hint).wrap());
            });
        }
        if let Some(minimap) = minimap {
            float(context, "minimap", area, Align2::RIGHT_BOTTOM, |ui| minimap.ui(ui, &visible, common));
        }
        if common.settings.graph {
            float(context, "graph", area, Align2::LEFT_TOP, |ui| self.graph.ui(ui, common.theme()));
        }
    }
}
