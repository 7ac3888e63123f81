//! Choosing a file with the system's dialog.

use super::{Dialog, modal, takes_enter};
use crate::app::action::Action;
use crate::app::common::Common;
use crate::app::widgets::field;
use crate::folders::folder_of;
use crate::format::types::extensions;
use crate::platform::IS_BROWSER;
use crate::script::is_script;
use crate::session::{FilmPlan, OnFile, OnSelection, OnTabs, Picture, Source};
use egui::Context;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;

/// Windows and macOS always have a file dialog. Elsewhere there may be none, so a path can be typed too, and the field for
/// it stays when the system gives no path.
const HAS_OWN_DIALOG: bool = cfg!(any(windows, target_os = "macos"));
const HINT: &str = "Choose in the system's dialog, or type here.";
const NO_DIALOG: &str = "If no dialog opened, installing a desktop portal or zenity gives the system one.";

#[derive(Clone, Debug)]
pub enum Purpose {
    Open,
    AddFolder,
    Save,
    SaveSelection,
    Populations,
    Picture(Picture),
    Film(FilmPlan),
}

pub struct FileDialog {
    pub(super) purpose: Purpose,
    pub(super) folder: PathBuf,
    /// Where the system's dialog gives its path, once the shell has opened that.
    pub(super) system: Option<Receiver<Option<PathBuf>>>,
    /// What it gave, if it has closed.
    answer: Option<Option<PathBuf>>,
    name: String,
    /// A file that exists, and that saving again will replace.
    warned: Option<PathBuf>,
}

impl Purpose {
    /// The title and the button.
    pub(super) fn words(&self) -> (&'static str, &'static str) {
        match self {
            Purpose::Open => ("Open a pattern", "Open"),
            Purpose::AddFolder => ("Add a folder to the library", "Add"),
            Purpose::Save => ("Save as .rle, .mc, .cells, .lif or an array", "Save"),
            Purpose::SaveSelection => ("Save the selection", "Save"),
            Purpose::Populations if IS_BROWSER => ("Save the populations as .csv", "Save"),
            Purpose::Populations => ("Save the populations as .csv or .png", "Save"),
            Purpose::Picture(_) => ("Save a PNG", "Save"),
            Purpose::Film(_) => ("Save a GIF", "Save"),
        }
    }

    /// Those that it writes. The first is added to a name that has none.
    pub(super) fn extensions(&self) -> Vec<&'static str> {
        match self {
            Purpose::Open | Purpose::AddFolder => Vec::new(),
            Purpose::Populations => vec!["csv", "png"],
            Purpose::Save | Purpose::SaveSelection => {
                [extensions(|file_type| file_type.written_as.is_some()), vec!["gz"]].concat()
            }
            Purpose::Picture(_) => vec!["png"],
            Purpose::Film(_) => vec!["gif"],
        }
    }

    fn writes(&self) -> bool {
        !self.extensions().is_empty()
    }

    fn completed(&self, path: PathBuf) -> PathBuf {
        match self.extensions().first() {
            Some(extension) if path.extension().is_none() => path.with_extension(extension),
            _ => path,
        }
    }

    fn action(self, path: PathBuf) -> Action {
        match self {
            Purpose::Open if is_script(&path) => Action::RunScript(path),
            Purpose::Open => Action::send(OnTabs::Open(Source::File(path))),
            Purpose::AddFolder => Action::AddFolder(path),
            Purpose::Save => Action::send(OnFile::SaveAs(path)),
            Purpose::SaveSelection => Action::send(OnSelection::SaveAs(path)),
            Purpose::Populations => Action::send(OnFile::SavePopulations(path)),
            Purpose::Picture(picture) => Action::send(OnFile::SavePicture(path, picture)),
            Purpose::Film(plan) => Action::send(OnFile::SaveFilm(path, plan)),
        }
    }
}

impl FileDialog {
    /// It starts in the folder of the file that it is `beside`.
    pub(super) fn new(purpose: Purpose, beside: Option<&Path>) -> FileDialog {
        let folder = std::path::absolute(beside.map_or(Path::new("."), folder_of)).unwrap_or_default();
        // A page has no other dialog to suggest a name.
        let stem = beside.and_then(Path::file_prefix).map_or("life".into(), |stem| stem.to_string_lossy());
        let suggested =
            purpose.extensions().first().filter(|_| IS_BROWSER).map(|extension| format!("{stem}.{extension}"));
        FileDialog { purpose, folder, system: None, answer: None, name: suggested.unwrap_or_default(), warned: None }
    }

    pub fn hear(&mut self, path: Option<PathBuf>) {
        self.answer = Some(path);
    }

    /// Shows the field for a path. Returns `None` if it is cancelled, and otherwise the path once there is one.
    fn prompt(&mut self, context: &Context) -> Option<Option<PathBuf>> {
        let FileDialog { name, warned, .. } = self;
        let (title, verb) = self.purpose.words();
        let (label, hint) = match HAS_OWN_DIALOG {
            _ if IS_BROWSER => ("Name", "The browser saves it as a download.".into()),
            true => ("Name or path", HINT.into()),
            false => ("Name or path", format!("{HINT} {NO_DIALOG}")),
        };
        let (is_confirmed, is_cancelled) = modal(context, title, |ui| {
            if !IS_BROWSER {
                ui.add(egui::Label::new(format!("In {}", self.folder.display())).truncate());
            }
            let field = ui.horizontal(|ui| field(ui, label, name, f32::INFINITY)).inner;
            field.request_focus();
            warned.take_if(|_| field.changed());
            match warned {
                Some(_) => ui.colored_label(ui.visuals().warn_fg_color, "That file exists. Save again to replace it."),
                None => ui.label(egui::RichText::new(hint).small().weak()),
            };
            let row = ui.horizontal(|ui| {
                (ui.add(egui::Button::new(verb).selected(true)).clicked(), ui.button("Cancel").clicked())
            });
            (takes_enter(ui) || row.inner.0, row.inner.1)
        })?;
        if IS_BROWSER {
            *name = name.replace(['/', '\\'], "_");
        }
        let home = name.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let path = self.purpose.completed(home.unwrap_or_else(|| self.folder.join(name.trim())));
        let is_chosen = is_confirmed
            && !name.trim().is_empty()
            && !(self.purpose.writes() && path.exists() && warned.replace(path.clone()).as_ref() != Some(&path));
        (!is_cancelled).then_some(is_chosen.then_some(path))
    }

    pub(super) fn show(mut self: Box<Self>, context: &Context, common: &mut Common) -> Option<Dialog> {
        if let Some(path) = self.system.as_ref().and_then(|receiver| receiver.try_recv().ok()) {
            self.hear(path);
        }
        let chosen = match self.answer.take() {
            Some(None) if HAS_OWN_DIALOG => return None,
            Some(Some(typed)) => match self.purpose.completed(typed.clone()) {
                path if path == typed || !path.exists() => Some(path),
                // The system asked about the name as it was typed, and not about this file.
                path => {
                    self.name = path.to_string_lossy().into();
                    self.warned = Some(path);
                    self.prompt(context)?
                }
            },
            Some(None) | None => self.prompt(context)?,
        };
        let Some(path) = chosen else { return Some(Dialog::File(self)) };
        common.act(self.purpose.action(path));
        None
    }
}
