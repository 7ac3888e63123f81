//! The side panels. One shows at a time, and its toolbar button folds it away.

mod export;
mod info;
mod library;
mod look;
mod world;

pub use export::ExportForm;
pub use library::Library;
pub use world::WorldForm;

use super::Workbench;
use egui::Ui;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Panel {
    Library,
    World,
    Look,
    Info,
    Export,
}

impl Panel {
    /// Each with its name and a hint.
    pub const ALL: [(Panel, &str, &str); 5] = [
        (Panel::Library, "Library", "Classic patterns to stamp"),
        (Panel::World, "World", "Rule, grid, soup and engine"),
        (Panel::Look, "Look", "Theme and overlays"),
        (Panel::Info, "Info", "About this pattern, and its fate (I)"),
        (Panel::Export, "Export", "PNG and GIF"),
    ];
}

fn section(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.heading(title);
}

/// A labelled text field on one line.
fn field(ui: &mut Ui, name: &str, text: &mut String, width: f32) -> egui::Response {
    let label = ui.label(name);
    ui.add(egui::TextEdit::singleline(text).desired_width(width).char_limit(1000)).labelled_by(label.id)
}

/// A row of choices.
fn choices<T: PartialEq + Copy>(
    ui: &mut Ui,
    value: &mut T,
    all: impl IntoIterator<Item = (T, impl Into<egui::WidgetText>)>,
) -> bool {
    let before = *value;
    ui.horizontal_wrapped(|ui| {
        for (choice, name) in all {
            if ui.add(egui::Button::new(name).selected(*value == choice)).clicked() {
                *value = choice;
            }
        }
    });
    *value != before
}

fn problem(ui: &mut Ui, error: &crate::error::Error) {
    ui.colored_label(ui.visuals().error_fg_color, error.to_string());
}

impl Workbench {
    pub(super) fn side_panel(&mut self, panel: Panel, ui: &mut Ui) {
        let contents = match panel {
            Panel::Library => return self.library_panel(ui),
            Panel::World => Self::world_panel,
            Panel::Look => Self::look_panel,
            Panel::Info => Self::info_panel,
            Panel::Export => Self::export_panel,
        };
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| contents(self, ui));
    }
}
