//! Choosing a file with the system's dialog, and the question that is asked before a file is replaced. A Linux with no
//! desktop portal and no zenity has no such dialog, so there a path is typed.

use super::action::Action;
use super::common::Common;
use super::widgets::field;
use crate::folders::folder_of;
use crate::session::shelf::EXTENSIONS;
use crate::session::{Command, FilmPlan, Picture};
use egui::{Context, Key, Ui};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// Nobody cancels a dialog this soon, so one that gives no answer by then never opened.
const NEVER_OPENED: Duration = Duration::from_millis(500);
const NO_DIALOG: &str = "The system has no file dialog. Installing a desktop portal or zenity gives it one.";

pub enum Dialog {
    File(Box<FileDialog>),
    /// Asks whether saving may replace a file.
    Replace {
        path: PathBuf,
        why: String,
    },
}

#[derive(Clone, Debug)]
pub enum Purpose {
    Open,
    AddFolder,
    Save,
    Picture(Picture),
    Film(FilmPlan),
}

/// The path that the system's dialog gave, and how long it took.
type Reply = (Option<PathBuf>, Duration);

enum Stage {
    /// The shell is yet to open the system's dialog.
    Wanted,
    System(Receiver<Reply>),
    Answered(Reply),
    /// With a file that exists, and that saving again will replace.
    Typing {
        name: String,
        warned: Option<PathBuf>,
    },
}

pub struct FileDialog {
    purpose: Purpose,
    folder: PathBuf,
    stage: Stage,
}

impl Purpose {
    /// The title, the button, and the extensions. The first is added to a saved file's name if it has none.
    fn words(&self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Purpose::Open => ("Open a pattern", "Open", &[]),
            Purpose::AddFolder => ("Add a folder to the library", "Add", &[]),
            Purpose::Save => (
                "Save as .rle, .mc, .cells, .lif or an array",
                "Save",
                &["rle", "mc", "cells", "lif", "npy", "csv", "pbm", "gz"],
            ),
            Purpose::Picture(_) => ("Save a PNG", "Save", &["png"]),
            Purpose::Film(_) => ("Save a GIF", "Save", &["gif"]),
        }
    }

    fn writes(&self) -> bool {
        !self.words().2.is_empty()
    }

    fn completed(&self, path: PathBuf) -> PathBuf {
        self.words()
            .2
            .first()
            .filter(|_| path.extension().is_none())
            .map_or(path.clone(), |end| path.with_extension(end))
    }

    fn action(self, path: PathBuf) -> Action {
        match self {
            Purpose::Open => Action::Do(Command::Open(path)),
            Purpose::AddFolder => Action::AddFolder(path),
            Purpose::Save => Action::Do(Command::SaveAs(path)),
            Purpose::Picture(picture) => Action::Do(Command::SavePicture(path, picture)),
            Purpose::Film(plan) => Action::Do(Command::SaveFilm(path, plan)),
        }
    }

    fn ask_system(&self, folder: &Path) -> Option<PathBuf> {
        let (title, _, extensions) = self.words();
        let dialog = rfd::FileDialog::new().set_title(title).set_directory(folder);
        match self {
            Purpose::Open => dialog
                .add_filter("Patterns", &[&EXTENSIONS[..], &["gz"]].concat())
                .add_filter("Arrays and images", &["npy", "npz", "csv", "tsv", "dat", "pbm", "png"])
                .add_filter("All files", &["*"])
                .pick_file(),
            Purpose::AddFolder => dialog.pick_folder(),
            _ => dialog
                .add_filter(extensions.join(", "), extensions)
                .set_file_name(format!("life.{}", extensions[0]))
                .save_file(),
        }
    }
}

fn modal<T>(context: &Context, title: &str, contents: impl FnOnce(&mut Ui) -> T) -> Option<T> {
    let modal = egui::Modal::new(egui::Id::unique("dialog")).show(context, |ui| {
        ui.set_width(440f32.min(context.content_rect().width() - 30.0).max(60.0));
        ui.heading(title);
        contents(ui)
    });
    (!modal.should_close()).then_some(modal.inner)
}

fn takes_enter(ui: &Ui) -> bool {
    ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, Key::Enter))
}

impl FileDialog {
    /// Opens the system's dialog, if it is not open yet.
    pub fn ask_system(&mut self, context: &Context) {
        if matches!(self.stage, Stage::Wanted) {
            let (sender, receiver) = channel();
            let (purpose, folder, context) = (self.purpose.clone(), self.folder.clone(), context.clone());
            std::thread::spawn(move || {
                let began = Instant::now();
                _ = sender.send((purpose.ask_system(&folder), began.elapsed()));
                context.request_repaint();
            });
            self.stage = Stage::System(receiver);
        }
    }

    pub fn hear(&mut self, reply: Reply) {
        self.stage = Stage::Answered(reply);
    }

    /// Shows the field for a path. Returns `None` if it is cancelled, and otherwise the path once there is one.
    fn prompt(&mut self, context: &Context) -> Option<Option<PathBuf>> {
        let Stage::Typing { name, warned } = &mut self.stage else { return Some(None) };
        let (title, verb, _) = self.purpose.words();
        let (is_confirmed, is_cancelled) = modal(context, title, |ui| {
            ui.add(egui::Label::new(format!("In {}", self.folder.display())).truncate());
            let field = ui.horizontal(|ui| field(ui, "Name or path", name, f32::INFINITY)).inner;
            field.request_focus();
            warned.take_if(|_| field.changed());
            match warned {
                Some(_) => ui.colored_label(ui.visuals().warn_fg_color, "That file exists. Save again to replace it."),
                None => ui.label(egui::RichText::new(NO_DIALOG).small().weak()),
            };
            let row = ui.horizontal(|ui| {
                (ui.add(egui::Button::new(verb).selected(true)).clicked(), ui.button("Cancel").clicked())
            });
            (takes_enter(ui) || row.inner.0, row.inner.1)
        })?;
        let home = name.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let path = self.purpose.completed(home.unwrap_or_else(|| self.folder.join(name.trim())));
        let is_chosen = is_confirmed
            && !name.trim().is_empty()
            && !(self.purpose.writes() && path.exists() && warned.replace(path.clone()).as_ref() != Some(&path));
        (!is_cancelled).then_some(is_chosen.then_some(path))
    }

    fn show(mut self: Box<Self>, context: &Context, common: &mut Common) -> Option<Dialog> {
        if let Stage::System(receiver) = &self.stage
            && let Ok(reply) = receiver.try_recv()
        {
            self.hear(reply);
        }
        let chosen = match &self.stage {
            Stage::Wanted | Stage::System(_) => {
                let is_cancelled = modal(context, self.purpose.words().0, |ui| {
                    ui.label("Choose in the system's dialog.");
                    ui.button("Cancel").clicked()
                });
                return (!is_cancelled?).then_some(Dialog::File(self));
            }
            Stage::Answered((None, took)) if *took >= NEVER_OPENED => return None,
            Stage::Answered((None, _)) => {
                self.stage = Stage::Typing { name: String::new(), warned: None };
                self.prompt(context)?
            }
            Stage::Answered((Some(typed), _)) => match self.purpose.completed(typed.clone()) {
                path if path == *typed || !path.exists() => Some(path),
                // The system asked about the name as it was typed, and not about this file.
                path => {
                    self.stage = Stage::Typing { name: path.to_string_lossy().into(), warned: Some(path) };
                    self.prompt(context)?
                }
            },
            Stage::Typing { .. } => self.prompt(context)?,
        };
        let Some(path) = chosen else { return Some(Dialog::File(self)) };
        common.act(self.purpose.action(path));
        None
    }
}

/// Enter takes the choice that loses nothing.
fn ask_to_replace(path: PathBuf, why: String, context: &Context, common: &mut Common) -> Option<Dialog> {
    let clicks = modal(context, "Replace the file?", |ui| {
        ui.label(&why);
        ui.add_space(6.0);
        let row = ui.horizontal(|ui| {
            let elsewhere = ui.add(egui::Button::new("Save as…").selected(true)).clicked() || takes_enter(ui);
            (elsewhere, ui.button("Replace").clicked(), ui.button("Cancel").clicked())
        });
        row.inner
    });
    match clicks? {
        (_, true, _) => common.send(Command::Save { agreed: Some(path) }),
        (true, ..) => common.act(Action::SaveAs),
        (.., true) => {}
        _ => return Some(Dialog::Replace { path, why }),
    }
    None
}

impl Dialog {
    pub fn file(purpose: Purpose, beside: Option<&Path>) -> Dialog {
        let folder = std::path::absolute(beside.map_or(Path::new("."), folder_of)).unwrap_or_default();
        Dialog::File(FileDialog { purpose, folder, stage: Stage::Wanted }.into())
    }

    /// Returns the dialog if it is still open.
    pub(super) fn show(self, context: &Context, common: &mut Common) -> Option<Dialog> {
        let left = match self {
            Dialog::File(dialog) => dialog.show(context, common),
            Dialog::Replace { path, why } => ask_to_replace(path, why, context, common),
        };
        if left.is_none() {
            context.memory_mut(egui::Memory::stop_text_input);
            context.request_repaint();
        }
        left
    }
}
