//! The cards that float over the grid, and where each goes.

mod graph;
mod help;
mod messages;
mod minimap;

pub use minimap::Minimap;

use super::action::Action;
use super::canvas::Canvas;
use super::common::Common;
use super::style::{card, colour};
use crate::render::stacked;
use crate::session::Command;
use crate::session::{Held, Status, paste_mode_name};
use egui::{Align2, Context, Ui};
use std::time::Duration;

/// A command that takes longer than this shows that it is under way.
const SLOW: Duration = Duration::from_millis(400);
const MARGIN: f32 = 12.0;
const WELCOME: &str = "Enter runs or pauses  ·  wheel zooms  ·  drag pans  ·  click toggles a cell  ·  F fits  ·  H shows the keys  ·  Ctrl+P finds a command";
const TOUCH_WELCOME: &str = "Drag to pan  ·  pinch to zoom  ·  tap to toggle a cell";

#[derive(Default)]
pub struct Overlays {
    pub messages: messages::Messages,
    /// How far the session has got with a slow command, if it has said.
    pub progress: Option<String>,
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
    area.fade_in(false)
        .interactable(!["hint", "legend", "progress"].contains(&name))
        .show(context, |ui| card(ui.style()).show(ui, contents));
}

/// What a running script has to say, and the way to stop it.
pub fn show_script(context: &Context, area: egui::Rect, name: &str, status: &str, common: &mut Common) {
    float(context, "script", area, Align2::CENTER_BOTTOM, |ui| {
        ui.set_max_width((area.width() - 4.0 * MARGIN).clamp(50.0, 720.0));
        ui.horizontal_wrapped(|ui| {
            common.button(ui, "Stop", "Stop the script (Esc)", Action::send(Command::Cancel));
            ui.strong(name);
            ui.label(status);
        });
    });
}

/// What the colours of a stack mean.
fn legend(ui: &mut Ui, bottom: &Status, common: &Common) {
    let palette = common.palette();
    let rows = [
        (stacked(palette.alive, palette.dead), "only in this tab".into()),
        (stacked(palette.dead, palette.alive), format!("only in {}", bottom.name())),
        (palette.alive, "in both".into()),
    ];
    ui.set_max_width(240.0);
    ui.spacing_mut().item_spacing.y = 2.0;
    for (ink, text) in rows {
        ui.horizontal(|ui| {
            let (_, swatch) = ui.allocate_space(egui::Vec2::splat(12.0));
            ui.painter().rect_filled(swatch, 2.0, colour(ink));
            ui.add(egui::Label::new(text).truncate());
        });
    }
    if bottom.generation != common.status().generation {
        ui.weak(format!("The other is at generation {}", common.number(&bottom.generation)));
    }
}

impl Overlays {
    fn hint(&self, canvas: &Canvas, common: &Common) -> Option<String> {
        let Some(Held { is_parked, phase, .. }) = &common.overview.hand.held else {
            let welcome = if common.is_touched { TOUCH_WELCOME } else { WELCOME };
            return canvas.readout(common).or((!self.has_begun).then(|| welcome.into()));
        };
        let how = if *is_parked { "Enter" } else { "Click" };
        let mode = paste_mode_name(common.overview.hand.mode);
        let phase = if *phase == 0 { String::new() } else { format!(" (+{phase})") };
        Some(format!(
            "{how} pastes ({mode})  ·  Alt+arrows nudge  ·  Ctrl+Space advances{phase}  ·  > < X Y turn  ·  Esc drops"
        ))
    }

    /// `waiting` is how long the session has been at a command.
    fn show_progress(&self, context: &Context, area: egui::Rect, waiting: Duration) {
        context.request_repaint_after(SLOW.saturating_sub(waiting).max(SLOW / 4));
        if waiting >= SLOW {
            let text = self.progress.as_deref().unwrap_or("Working…");
            let text = format!("{text}  ·  {} s", waiting.as_secs());
            float(context, "progress", area, Align2::CENTER_CENTER, |ui| _ = ui.add(egui::Label::new(text).extend()));
        }
    }

    pub fn show(
        &mut self,
        context: &Context,
        area: egui::Rect,
        canvas: &Canvas,
        common: &mut Common,
        waiting: Option<Duration>,
    ) {
        self.has_begun |= context.input(|input| input.pointer.any_click() || input.pointer.is_decidedly_dragging());
        let width = (area.width() - 4.0 * MARGIN).max(50.0);
        waiting.into_iter().for_each(|waiting| self.show_progress(context, area, waiting));
        if self.messages.review(context) {
            float(context, "messages", area, Align2::CENTER_TOP, |ui| self.messages.ui(ui, width.min(620.0), common));
        }
        if self.shows_help {
            return float(context, "help", area, Align2::CENTER_CENTER, |ui| help::ui(ui, area, common));
        } else if common.is_embedded || area.width() < 300.0 || area.height() < 200.0 {
            return;
        }
        let visible = canvas.view.camera.visible();
        let has_minimap = common.settings.minimap && minimap::is_needed(&visible, common);
        let minimap = common.known().minimap.clone().filter(|_| has_minimap);
        if let Some(hint) = self.hint(canvas, common).filter(|_| common.overview.script.is_none()) {
            let width = width - if minimap.is_some() { minimap::SIDE + 3.0 * MARGIN } else { 0.0 };
            float(context, "hint", area, Align2::LEFT_BOTTOM, |ui| {
                ui.set_max_width(width);
                ui.add(egui::Label::new(hint).wrap());
            });
        }
        if let Some(minimap) = minimap {
            float(context, "minimap", area, Align2::RIGHT_BOTTOM, |ui| minimap.ui(ui, &visible, common));
        }
        if let Some(bottom) = common.stacked_on() {
            float(context, "legend", area, Align2::RIGHT_TOP, |ui| legend(ui, bottom, common));
        }
        if common.settings.graph {
            // It keeps clear of the captions of tabs that are side by side.
            let is_captioned = common.overview.shown.len() > 1 && common.stacked_on().is_none();
            let below = area.with_min_y(area.top() + if is_captioned { MARGIN + 4.0 } else { 0.0 });
            float(context, "graph", below, Align2::LEFT_TOP, |ui| graph::ui(ui, width, common));
        }
    }
}
