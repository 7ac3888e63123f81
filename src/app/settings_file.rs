//! Keeps the settings' file up to date.

use super::Workbench;
use crate::session::Event;
use crate::session::news::Mailbox;
use crate::session::settings::{self, Settings};
use std::path::{Path, PathBuf};

/// Where the settings are kept and what that file holds, unless it is not to be written.
pub struct SettingsFile(Option<(PathBuf, Settings)>);

impl SettingsFile {
    pub fn load(folder: Option<&Path>, mailbox: &Mailbox) -> SettingsFile {
        let file = folder.map(|folder| folder.join(settings::FILE));
        let loaded =
            file.as_deref().map(Settings::load).transpose().map_err(|error| mailbox.tell(Event::Failed(error)));
        SettingsFile(file.zip(loaded.ok().flatten()))
    }

    pub fn settings(&self) -> Settings {
        self.0.as_ref().map(|(_, settings)| settings.clone()).unwrap_or_default()
    }

    /// A slider that is still being dragged is saved when it is let go.
    pub fn update(&mut self, bench: &mut Workbench, context: &egui::Context) {
        let settings = &bench.common.settings;
        let is_dragging = context.input(|input| input.pointer.any_down());
        if let Some((file, stored)) = self.0.as_mut().filter(|(_, stored)| stored != settings && !is_dragging) {
            *stored = settings.clone();
            stored.save(file).unwrap_or_else(|error| bench.overlays.messages.complain(error.to_string()));
        }
    }
}
