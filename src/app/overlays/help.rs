//! The sheet of keys.

use crate::app::action::Action;
use crate::app::common::Common;
use crate::app::keys::HELP;
use crate::app::style::colour;
use crate::platform::IS_BROWSER;
use egui::{RichText, Ui};

const COLUMN_WIDTH: f32 = 356.0;

pub fn ui(ui: &mut Ui, canvas: egui::Rect, common: &mut Common) {
    let columns = (((canvas.width() - 50.0) / COLUMN_WIDTH) as usize).clamp(1, 3);
    ui.set_max_height((canvas.height() - 50.0).max(40.0));
    ui.horizontal(|ui| {
        ui.heading("Keys");
        common.button(ui, "Close", "Esc", Action::Help);
    });
    if IS_BROWSER {
        ui.set_max_width(columns as f32 * COLUMN_WIDTH - 14.0);
        ui.weak(
            "The browser keeps F5, and Ctrl with R, N, W, Q, Tab, plus and minus. Their commands are in the menus.",
        );
    }
    let accent = colour(common.theme().palette().accent);
    egui::ScrollArea::vertical()
        .min_scrolled_height((canvas.height() - if IS_BROWSER { 130.0 } else { 90.0 }).max(20.0))
        .show(ui, |ui| {
            egui::Grid::new("keys").spacing([14.0, 2.0]).show(ui, |ui| {
                for sections in HELP.chunks(columns) {
                    for (title, _) in sections {
                        ui.label(RichText::new(*title).strong().color(accent));
                        ui.label("");
                    }
                    ui.end_row();
                    for row in 0..=sections.iter().map(|(_, keys)| keys.len()).max().unwrap_or(0) {
                        for (key, meaning) in
                            sections.iter().map(|(_, keys)| keys.get(row).copied().unwrap_or_default())
                        {
                            ui.label(RichText::new(key).monospace().strong());
                            ui.label(meaning);
                        }
                        ui.end_row();
                    }
                }
            });
        });
}
