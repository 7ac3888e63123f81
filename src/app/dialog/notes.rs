//! Editing a pattern's name, author and comments.

use super::modal;
use crate::app::common::Common;
use crate::app::widgets::problem;
use crate::error::Error;
use crate::format::Info;
use crate::session::OnWorld;
use egui::{TextEdit, Ui};

/// What the comments leave free of the window's height, and the most that they take, in points.
const OTHER_HEIGHT: f32 = 200.0;
const TALLEST: f32 = 300.0;

pub struct NotesDialog {
    name: String,
    author: String,
    comments: String,
    /// What they were at first.
    original: [String; 3],
    has_focus: bool,
    error: Option<Error>,
}

impl NotesDialog {
    pub(super) fn new(info: &Info) -> Self {
        let name = info.name.clone().unwrap_or_default();
        let author = info.author.clone().unwrap_or_default();
        let comments = info.comments().join("\n");
        let original = [&name, &author, &comments].map(String::clone);
        Self { name, author, comments, original, has_focus: false, error: None }
    }

    fn fields(&mut self, ui: &mut Ui) {
        egui::Grid::new("notes").num_columns(2).show(ui, |ui| {
            for (name, text) in [("Name", &mut self.name), ("Author", &mut self.author)] {
                let label = ui.label(name);
                let field = ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY)).labelled_by(label.id);
                if !self.has_focus && !ui.is_sizing_pass() {
                    self.has_focus = true;
                    field.request_focus();
                }
                ui.end_row();
            }
        });
        let label = ui.label("Comments");
        let height = (ui.ctx().content_rect().height() - OTHER_HEIGHT).clamp(40.0, TALLEST);
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            ui.add(TextEdit::multiline(&mut self.comments).desired_width(f32::INFINITY).desired_rows(8))
                .labelled_by(label.id);
        });
        self.error.iter().for_each(|error| problem(ui, error));
    }

    pub(super) fn show(mut self, context: &egui::Context, common: &mut Common) -> Option<Self> {
        let clicks = modal(context, "Name, author and comments", |ui| {
            self.fields(ui);
            ui.horizontal(|ui| {
                [ui.add(egui::Button::new("Apply").selected(true)).clicked(), ui.button("Cancel").clicked()]
            })
            .inner
        });
        let is_changed = [&self.name, &self.author, &self.comments] != self.original.each_ref();
        match clicks {
            // A stray click beside the dialog must not lose what has been typed.
            None => is_changed.then_some(self),
            Some([_, true]) => None,
            Some([false, _]) => Some(self),
            Some([true, _]) => {
                self.error = common.status().info.with_notes(&self.name, &self.author, &self.comments).err();
                if self.error.is_some() {
                    return Some(self);
                } else if is_changed {
                    common.send(OnWorld::SetNotes { name: self.name, author: self.author, comments: self.comments });
                }
                None
            }
        }
    }
}
