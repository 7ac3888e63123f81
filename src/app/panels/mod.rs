//! The side panels. One shows at a time, and its button folds it away.

mod build;
mod export;
mod info;
mod library;
mod look;
mod rule;
mod shelves;
mod world;

use super::canvas::Canvas;
use super::common::Common;
use super::icons::{self, Icon};
use crate::session::Status;
use egui::Ui;

const WIDTH: f32 = 320.0;
/// In an upright window that has not the width for two panels, as on a phone, one takes this share of the height.
const HEIGHT_SHARE: f32 = 0.55;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Panel {
    Library,
    Build,
    World,
    Look,
    Info,
    Export,
}

impl Panel {
    /// Each with its icon, its name and a hint.
    pub const ALL: [(Panel, Icon, &str, &str); 6] = [
        (Panel::Library, icons::GLIDER, "Library", "Patterns to stamp, and folders to browse (P)"),
        (Panel::Build, icons::STAMP, "Build", "Selections, pastes and clipboards (B)"),
        (Panel::World, icons::GLOBE, "World", "Rule, grid, soup and engine"),
        (Panel::Look, icons::EYE, "Look", "Theme, colouring and text size"),
        (Panel::Info, icons::INFO, "Info", "About this pattern, and its fate (I)"),
        (Panel::Export, icons::CAMERA, "Export", "Pictures and films"),
    ];
}

pub struct Panels {
    pub open: Option<Panel>,
    pub library: library::Library,
    pub world: world::WorldForm,
    pub info: info::Info,
    pub export: export::ExportForm,
}

impl Panels {
    pub fn new(status: &Status) -> Self {
        let (open, library, info, export) = Default::default();
        Self { open, library, world: world::WorldForm::new(status), info, export }
    }

    pub fn show(&mut self, ui: &mut Ui, common: &mut Common, canvas: &Canvas) {
        if self.open != Some(Panel::Export) {
            self.export.preview.forget();
        }
        let Some(panel) = self.open else { return };
        let room = ui.available_size();
        let frame = match room.x < 2.0 * WIDTH && room.x < room.y {
            true => egui::Panel::bottom("below").exact_size((HEIGHT_SHARE * room.y).round()),
            false => egui::Panel::right("side").exact_size(WIDTH),
        };
        frame.resizable(false).show(ui, |ui| {
            if panel == Panel::Library {
                return self.library.ui(ui, common);
            }
            egui::ScrollArea::vertical().id_salt(panel as u8).auto_shrink(false).show(ui, |ui| match panel {
                Panel::Build => build::ui(ui, common, canvas),
                Panel::World => self.world.ui(ui, common),
                Panel::Look => look::ui(ui, common),
                Panel::Info => self.info.ui(ui, common),
                Panel::Export | Panel::Library => self.export.ui(ui, common, canvas),
            });
        });
    }
}
