//! The dialogs. One is open at a time, and it has the keyboard.

mod file;
mod notes;
mod palette;
mod prompt;
mod script;
mod share;
#[cfg(feature = "window")]
mod system;

pub use file::Purpose;
pub use prompt::Prompt;
pub use script::ScriptDialog;
pub use share::ShareDialog;

use super::action::Action;
use super::canvas::Canvas;
use super::common::Common;
use crate::format::Info;
use crate::session::{OnFile, OnTabs, TabId};
use egui::{Context, Key, Ui};
use std::path::{Path, PathBuf};

const WIDTH: f32 = 440.0;

pub enum Dialog {
    File(Box<file::FileDialog>),
    /// Asks whether saving may replace a file.
    Replace {
        path: PathBuf,
        why: String,
    },
    /// Asks whether the current tab is to be saved before it is closed.
    Close(TabId),
    Prompt(prompt::PromptDialog),
    Notes(notes::NotesDialog),
    Palette(Box<palette::Palette>),
    Share(ShareDialog),
    Script(Box<ScriptDialog>),
}

/// Returns `None` if the user has clicked beside it, or pressed Esc.
fn show_modal<T>(modal: egui::Modal, context: &Context, contents: impl FnOnce(&mut Ui) -> T) -> Option<T> {
    let shown = modal.show(context, |ui| {
        ui.set_width(WIDTH.min(context.content_rect().width() - 30.0).max(60.0));
        contents(ui)
    });
    (!shown.should_close()).then_some(shown.inner)
}

fn modal<T>(context: &Context, title: &str, contents: impl FnOnce(&mut Ui) -> T) -> Option<T> {
    show_modal(egui::Modal::new(egui::Id::unique("dialog")), context, |ui| {
        ui.heading(title);
        contents(ui)
    })
}

fn takes_enter(ui: &Ui) -> bool {
    ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, Key::Enter))
}

/// Asks a question, and does the action of the answer. Enter takes the first, which must lose nothing. Returns whether the
/// question is still open.
fn ask(context: &Context, title: &str, text: &str, answers: [(&str, Action); 2], common: &mut Common) -> bool {
    let is_open = modal(context, title, |ui| {
        ui.label(text);
        ui.add_space(6.0);
        let row = ui.horizontal(|ui| {
            for (index, (label, action)) in answers.into_iter().enumerate() {
                if ui.add(egui::Button::new(label).selected(index == 0)).clicked() || index == 0 && takes_enter(ui) {
                    common.act(action);
                    return false;
                }
            }
            !ui.button("Cancel").clicked()
        });
        row.inner
    });
    is_open == Some(true)
}

impl Dialog {
    pub fn file(purpose: Purpose, beside: Option<&Path>) -> Dialog {
        Dialog::File(file::FileDialog::new(purpose, beside).into())
    }

    pub fn prompt(prompt: Prompt) -> Dialog {
        Dialog::Prompt(prompt::PromptDialog::new(prompt))
    }

    pub fn notes(info: &Info) -> Dialog {
        Dialog::Notes(notes::NotesDialog::new(info))
    }

    /// Returns the dialog if it is still open.
    pub(super) fn show(self, context: &Context, common: &mut Common, canvas: &Canvas) -> Option<Dialog> {
        let left = match self {
            Dialog::File(dialog) => dialog.show(context, common),
            Dialog::Replace { path, why } => {
                let replace = Action::send(OnFile::Save { agreed: Some(path.clone()) });
                let answers = [("Save as…", Action::Choose(Purpose::Save)), ("Replace", replace)];
                ask(context, "Replace the file?", &why, answers, common).then_some(Dialog::Replace { path, why })
            }
            Dialog::Close(tab) => {
                let text = format!("{} has edits that are not saved.", common.status().name());
                let discard = Action::send(OnTabs::Close { tab: Some(tab), discarded: true });
                let answers = [("Save and close", Action::SaveAndClose), ("Discard the edits", discard)];
                ask(context, "Close the tab?", &text, answers, common).then_some(self)
            }
            Dialog::Prompt(dialog) => dialog.show(context, common).map(Dialog::Prompt),
            Dialog::Share(dialog) => dialog.show(context, common).map(Dialog::Share),
            Dialog::Script(dialog) => dialog.show(context, common).map(Dialog::Script),
            Dialog::Notes(dialog) => dialog.show(context, common).map(Dialog::Notes),
            Dialog::Palette(palette) => palette.show(context, common, canvas).map(Dialog::Palette),
        };
        if left.is_none() {
            context.memory_mut(egui::Memory::stop_text_input);
            context.request_repaint();
        }
        left
    }
}
