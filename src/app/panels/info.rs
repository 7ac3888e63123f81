//! What the file says about the pattern, and what becomes of it.

use super::section;
use crate::app::Workbench;
use crate::count;
use crate::geom::Rect;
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

impl Workbench {
    pub(super) fn info_panel(&mut self, ui: &mut Ui) {
        let status = &self.status;
        section(ui, status.info.name.as_deref().unwrap_or("This world"));
        let size = |area: &Rect| format!("{} × {}", count::brief(area.width()), count::brief(area.height()));
        let known = [
            ("author", status.info.author.clone()),
            (
                "file",
                status.path.as_ref().and_then(|path| path.file_name()).map(|name| name.to_string_lossy().into_owned()),
            ),
            ("rule", Some(format!("{}{}", status.rule, status.grid))),
            ("size", self.stats.bounds.as_ref().map(size)),
            ("selection", self.canvas.selection.as_ref().map(size)),
        ];
        facts(ui, "facts", known.into_iter().filter_map(|(name, value)| Some((name, value?))));

        section(ui, "Fate");
        let searching = matches!(self.fate, Some(None));
        if ui
            .add_enabled(!searching, egui::Button::new(if searching { "Looking…" } else { "What becomes of it?" }))
            .clicked()
        {
            self.fate = Some(None);
            self.outbox.push(Command::Identify);
        }
        facts(ui, "fate", self.fate.clone().flatten().unwrap_or_default());

        let comments = status.info.comments();
        if !comments.is_empty() {
            section(ui, "Comments");
            ui.add(
                egui::Label::new(RichText::new(comments[..comments.len().min(MOST_COMMENTS)].join("\n")).small())
                    .wrap()
                    .selectable(true),
            );
        }
    }
}
