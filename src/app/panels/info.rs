//! What the file says about the pattern, and what becomes of it.

use crate::app::common::Common;
use crate::app::widgets::{dimensions, section};
use crate::folders::name_of;
use crate::session::Command;
use egui::{RichText, Ui};

const MOST_COMMENTS: usize = 2000;

fn facts(ui: &mut Ui, name: &str, facts: impl IntoIterator<Item = (&'static str, String)>) {
    egui::Grid::new(name).num_columns(2).min_col_width(96.0).show(ui, |ui| {
        for (name, value) in facts {
            ui.weak(name);
            ui.add(egui::Label::new(value).wrap().selectable(true));
            ui.end_row();
        }
    });
}

/// Files break their prose for a wider page than the panel, so a long line is joined to the words that follow it.
fn paragraphs(lines: &[String]) -> String {
    let runs_on = |line: &String, next: &String| line.len() > 50 && next.starts_with(char::is_alphabetic);
    lines.chunk_by(runs_on).map(|paragraph| paragraph.join(" ")).collect::<Vec<_>>().join("\n")
}

#[derive(Default)]
pub struct Info {
    is_searching: bool,
    /// The fate, as names and values.
    fate: Vec<(&'static str, String)>,
}

impl Info {
    /// Takes the result of a search, unless another world has been opened since it began.
    pub fn hear(&mut self, fate: Vec<(&'static str, String)>) {
        if std::mem::take(&mut self.is_searching) {
            self.fate = fate;
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, common: &mut Common) {
        let status = &common.status;
        section(ui, status.info.name.as_deref().unwrap_or("This world"));
        let known = [
            ("author", status.info.author.clone()),
            ("file", status.path.as_deref().map(name_of)),
            ("rule", Some(format!("{}{}", status.rule, status.grid))),
            ("size", common.stats.bounds.as_ref().map(dimensions)),
        ];
        facts(ui, "facts", known.into_iter().filter_map(|(name, value)| Some((name, value?))));

        section(ui, "Fate");
        let button = egui::Button::new(if self.is_searching { "Looking…" } else { "What becomes of it?" });
        if ui.add_enabled(!self.is_searching, button).clicked() {
            *self = Info { is_searching: true, fate: Vec::new() };
            common.send(Command::Identify);
        }
        facts(ui, "fate", self.fate.clone());

        let comments = common.status.info.comments();
        if !comments.is_empty() {
            section(ui, "Comments");
            ui.add(
                egui::Label::new(RichText::new(paragraphs(&comments[..comments.len().min(MOST_COMMENTS)])).small())
                    .wrap()
                    .selectable(true),
            );
        }
    }
}
