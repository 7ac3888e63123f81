//! Choosing a file. The system's dialog is used where there is sure to be one. On Linux there may be no desktop
//! portal, so the window has a dialog of its own, with a button for the system's. Also the question that is asked
//! before a file is replaced.

use super::Workbench;
use super::action::Action;
use crate::session::{Command, Picture};
use egui::{Context, Key, Ui};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

const MOST_LISTED: usize = 5000;
const HAS_OWN: bool = cfg!(target_os = "linux");
/// Nobody cancels a dialog this soon, so one that gives no answer by then never opened.
const NEVER_OPENED: Duration = Duration::from_millis(400);
const NO_PORTAL: &str = "The system has no file dialog. Installing a desktop portal or zenity gives it one.";

pub enum Dialog {
    File(Box<FileDialog>),
    /// Asks whether saving may replace a file.
    Replace {
        path: PathBuf,
        why: String,
    },
}

#[derive(Clone)]
pub enum Purpose {
    Open,
    Save,
    /// Everything but the path is settled.
    Export(Picture),
}

pub struct FileDialog {
    purpose: Purpose,
    folder: PathBuf,
    /// Whether each is a file, and its name; folders first.
    entries: Vec<(bool, String)>,
    name: String,
    /// A file that exists, and that saving again will replace.
    warned: Option<PathBuf>,
    fresh: bool,
    /// The answer of the system's dialog and how long it took, while that is open.
    system: Option<Receiver<(Option<PathBuf>, Duration)>>,
    has_no_system: bool,
}

#[derive(Debug, PartialEq)]
pub enum Answer {
    Waiting,
    Cancelled,
    Chosen(PathBuf),
}

impl Purpose {
    /// The path, with an extension if it has none.
    fn completed(&self, path: PathBuf) -> PathBuf {
        if path.extension().is_none() { path.with_extension(self.words().2) } else { path }
    }

    /// The title, the button and the extension that is added to a name with none.
    fn words(&self) -> (&'static str, &'static str, &'static str) {
        match self {
            Purpose::Open => ("Open a pattern", "Open", ""),
            Purpose::Save => ("Save as .rle, .mc, .cells or .lif", "Save", "rle"),
            Purpose::Export(picture) if picture.frames > 1 => ("Save a GIF", "Save", "gif"),
            Purpose::Export(_) => ("Save a PNG", "Save", "png"),
        }
    }
}

impl FileDialog {
    pub fn new(purpose: Purpose, beside: Option<&Path>) -> Self {
        let folder = beside.and_then(|path| std::path::absolute(path).ok()?.parent().map(Path::to_path_buf));
        let mut dialog = Self {
            purpose,
            folder: PathBuf::new(),
            entries: Vec::new(),
            name: String::new(),
            warned: None,
            fresh: true,
            system: None,
            has_no_system: false,
        };
        dialog.enter(folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default());
        dialog
    }

    fn enter(&mut self, folder: PathBuf) {
        let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten().take(MOST_LISTED);
        self.entries =
            entries.filter_map(|entry| Some((!entry.path().is_dir(), entry.file_name().into_string().ok()?))).collect();
        self.entries.retain(|(_, name)| !name.starts_with('.'));
        self.entries.sort_by_key(|(is_file, name)| (*is_file, name.to_lowercase()));
        (self.folder, self.name) = (folder, String::new());
    }

    fn ask_system(&mut self, context: &Context) {
        let (sender, receiver) = channel();
        let (opens, (title, _, extension), context) =
            (matches!(self.purpose, Purpose::Open), self.purpose.words(), context.clone());
        let dialog = rfd::FileDialog::new().set_title(title).set_directory(&self.folder);
        std::thread::spawn(move || {
            let began = Instant::now();
            let path =
                if opens { dialog.pick_file() } else { dialog.set_file_name(format!("life.{extension}")).save_file() };
            _ = sender.send((path, began.elapsed()));
            context.request_repaint();
        });
        self.system = Some(receiver);
    }

    fn confirm(&mut self) -> Answer {
        let home = self.name.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let path = home.unwrap_or_else(|| self.folder.join(self.name.trim()));
        if path.is_dir() {
            self.enter(path);
            return Answer::Waiting;
        }
        let path = self.purpose.completed(path);
        let replaces = !matches!(self.purpose, Purpose::Open) && path.exists();
        if replaces && self.warned.replace(path.clone()).as_ref() != Some(&path) {
            Answer::Waiting
        } else {
            Answer::Chosen(path)
        }
    }

    fn ui(&mut self, ui: &mut Ui) -> Answer {
        let (title, verb, _) = self.purpose.words();
        ui.set_width(520f32.min(ui.ctx().content_rect().width() - 30.0).max(60.0));
        ui.heading(title);
        ui.horizontal(|ui| {
            if let Some(parent) = self.folder.parent().map(Path::to_path_buf).filter(|_| ui.button("Up").clicked()) {
                self.enter(parent);
            }
            ui.add(egui::Label::new(self.folder.display().to_string()).truncate());
        });
        let mut confirmed = false;
        egui::Frame::group(ui.style()).show(ui, |ui| {
            egui::ScrollArea::vertical().max_height(260.0).auto_shrink(false).show_rows(
                ui,
                20.0,
                self.entries.len(),
                |ui, rows| {
                    for (is_file, name) in &self.entries[rows] {
                        let row = ui.selectable_label(
                            *name == self.name,
                            if *is_file { name.clone() } else { format!("{name}/") },
                        );
                        if row.clicked() {
                            (self.name, confirmed) = (name.clone(), row.double_clicked() || !is_file);
                        }
                    }
                },
            );
        });
        let label = ui.label("File name or path");
        let id = ui.scope_id().with("name");
        // Asked for until it is had, since a dialog's first frame only measures it.
        if ui.memory(|memory| memory.focused().is_none()) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let field = ui
            .add(egui::TextEdit::singleline(&mut self.name).id(id).desired_width(f32::INFINITY))
            .labelled_by(label.id);
        self.warned = self.warned.take().filter(|_| !field.changed());
        if self.warned.is_some() {
            ui.colored_label(ui.visuals().warn_fg_color, "That file exists. Save again to replace it.");
        }
        if self.has_no_system {
            ui.colored_label(ui.visuals().warn_fg_color, NO_PORTAL);
        }
        confirmed |= ui.input(|input| input.key_pressed(Key::Enter));
        let row = ui.horizontal(|ui| {
            confirmed |= ui.add(egui::Button::new(verb).selected(true)).clicked();
            let cancelled = ui.button("Cancel").clicked();
            if ui.add_enabled(self.system.is_none(), egui::Button::new("System dialog…")).clicked() {
                self.ask_system(ui.ctx());
            }
            cancelled
        });
        match (row.inner, confirmed) {
            (true, _) => Answer::Cancelled,
            (false, true) => self.confirm(),
            (false, false) => Answer::Waiting,
        }
    }

    /// Takes the answer of the system's dialog. Where that is not the end, this dialog is shown in its place.
    pub fn hear(&mut self, path: Option<PathBuf>, took: Duration) -> Answer {
        self.system = None;
        let Some(typed) = path else {
            self.has_no_system = took < NEVER_OPENED;
            return if HAS_OWN || self.has_no_system { Answer::Waiting } else { Answer::Cancelled };
        };
        let path = self.purpose.completed(typed.clone());
        if path == typed || !path.exists() {
            return Answer::Chosen(path);
        }
        // The system asked about the name as it was typed, and not about this file.
        self.enter(path.parent().unwrap_or(&path).into());
        (self.name, self.warned) = (path.file_name().unwrap_or_default().to_string_lossy().into(), Some(path));
        Answer::Waiting
    }

    pub fn show(&mut self, context: &Context) -> Answer {
        if !HAS_OWN && std::mem::take(&mut self.fresh) {
            self.ask_system(context);
        }
        if let Some((path, took)) = self.system.as_ref().and_then(|answer| answer.try_recv().ok()) {
            context.request_repaint();
            return self.hear(path, took);
        } else if !HAS_OWN && self.system.is_some() {
            return Answer::Waiting;
        }
        let modal = egui::Modal::new(egui::Id::unique("file")).show(context, |ui| self.ui(ui));
        if modal.should_close() { Answer::Cancelled } else { modal.inner }
    }
}

impl Workbench {
    pub(super) fn choose_file(&mut self, purpose: Purpose) {
        self.dialog = Some(Dialog::File(FileDialog::new(purpose, self.status.path.as_deref()).into()));
    }

    fn file_dialog(&mut self, mut dialog: Box<FileDialog>, context: &Context) {
        match (dialog.show(context), dialog.purpose.clone()) {
            (Answer::Waiting, _) => self.dialog = Some(Dialog::File(dialog)),
            (Answer::Cancelled, _) => {}
            (Answer::Chosen(path), Purpose::Open) => self.outbox.push(Command::Open(path)),
            (Answer::Chosen(path), Purpose::Save) => self.outbox.push(Command::SaveAs(path)),
            (Answer::Chosen(path), Purpose::Export(picture)) => {
                self.outbox.push(Command::Export(Picture { path, ..picture }))
            }
        }
    }

    /// Enter takes the choice that loses nothing.
    fn ask_to_replace(&mut self, path: PathBuf, why: String, context: &Context) {
        let modal = egui::Modal::new(egui::Id::unique("replace")).show(context, |ui| {
            ui.set_width(420f32.min(context.content_rect().width() - 30.0).max(60.0));
            ui.heading("Replace the file?");
            ui.label(&why);
            ui.add_space(6.0);
            let row = ui.horizontal(|ui| {
                let elsewhere = ui.add(egui::Button::new("Save as…").selected(true)).clicked();
                (elsewhere, ui.button("Replace").clicked(), ui.button("Cancel").clicked())
            });
            row.inner
        });
        match modal.inner {
            (_, true, _) => self.outbox.push(Command::Save { agreed: Some(path) }),
            (true, ..) => self.act(Action::SaveAs),
            _ if context.input_mut(|input| input.consume_key(egui::Modifiers::NONE, Key::Enter)) => {
                self.act(Action::SaveAs)
            }
            (.., cancelled) if cancelled || modal.should_close() => {}
            _ => self.dialog = Some(Dialog::Replace { path, why }),
        }
    }

    pub(super) fn show_dialog(&mut self, context: &Context) {
        match self.dialog.take() {
            None => return,
            Some(Dialog::File(dialog)) => self.file_dialog(dialog, context),
            Some(Dialog::Replace { path, why }) => self.ask_to_replace(path, why, context),
        }
        if self.dialog.is_none() {
            context.memory_mut(egui::Memory::stop_text_input);
            context.request_repaint();
        }
    }
}
