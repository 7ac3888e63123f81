//! The desktop's own dialog for choosing a file.

use super::file::{FileDialog, Purpose};
use crate::format::types::extensions;
use egui::Context;
use std::path::PathBuf;
use std::sync::mpsc::channel;
use winit::window::Window;

impl Purpose {
    fn ask_system(&self, dialog: rfd::FileDialog) -> Option<PathBuf> {
        let written = self.extensions();
        match self {
            Purpose::Open => dialog
                .add_filter("Patterns", &[extensions(|file_type| !file_type.is_array), vec!["gz"]].concat())
                .add_filter("Arrays and images", &extensions(|file_type| file_type.is_array))
                .add_filter("Scripts", &["lua", "py"])
                .add_filter("All files", &["*"])
                .pick_file(),
            Purpose::AddFolder => dialog.pick_folder(),
            _ => dialog
                .add_filter(written.join(", "), &written)
                .set_file_name(format!("life.{}", written[0]))
                .save_file(),
        }
    }
}

impl FileDialog {
    /// Opens the system's dialog over the window, if that has not been done.
    pub fn ask_system(&mut self, window: &Window, context: &Context) {
        if self.system.is_some() {
            return;
        }
        let (sender, receiver) = channel();
        let dialog =
            rfd::FileDialog::new().set_title(self.purpose.words().0).set_directory(&self.folder).set_parent(window);
        let purpose = self.purpose.clone();
        let context = context.clone();
        std::thread::spawn(move || {
            _ = sender.send(purpose.ask_system(dialog));
            context.request_repaint();
        });
        self.system = Some(receiver);
    }
}
