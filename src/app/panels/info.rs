//! What the file says about the pattern, and what becomes of it.

use crate::app::action::Action;
use crate::app::common::Common;
use crate::app::widgets::section;
use crate::count;
use crate::folders::name_of;
use crate::session::OnWorld;
use egui::{RichText, Ui};
use rustc_hash::FxHashMap;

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

/// A fate, as names and values.
type Fate = Vec<(&'static str, String)>;

#[derive(Default)]
pub struct Info {
    /// By the revision of the world that each is about. `None` while it is being looked for.
    fates: FxHashMap<u64, Option<Fate>>,
}

impl Info {
    pub fn hear(&mut self, revision: u64, fate: Fate) {
        self.fates.insert(revision, Some(fate));
    }

    pub fn ui(&mut self, ui: &mut Ui, common: &mut Common) {
        let status = common.status().clone();
        let bounds = common.stats().bounds.as_ref();
        section(ui, status.info.name.as_deref().unwrap_or("This world"));
        let known = [
            ("author", status.info.author.clone()),
            ("file", status.path.as_deref().map(name_of)),
            ("rule", Some(format!("{}{}", status.rule, status.grid))),
            ("generation", Some(count::grouped(&status.generation))),
            ("population", Some(count::grouped(&common.stats().population))),
            (
                "size",
                bounds.map(|area| format!("{} × {}", count::grouped(area.width()), count::grouped(area.height()))),
            ),
            ("top left", bounds.map(|area| format!("{}  {}", count::grouped(&area.left), count::grouped(&area.top)))),
        ];
        facts(ui, "facts", known.into_iter().filter_map(|(name, value)| Some((name, value?))));
        common.button(ui, "Edit the name, author and comments…", "", Action::EditNotes);

        section(ui, "Fate");
        let is_searching = self.fates.get(&status.revision) == Some(&None);
        let button = egui::Button::new(if is_searching { "Looking…" } else { "What becomes of it?" });
        if ui.add_enabled(!is_searching, button).clicked() {
            self.fates.insert(status.revision, None);
            common.send(OnWorld::Identify);
        }
        facts(ui, "fate", self.fates.get(&status.revision).cloned().flatten().unwrap_or_default());

        let script = &common.known().script;
        if !script.passed_over.is_empty() || !script.faults.is_empty() {
            section(ui, "Viewer commands");
            let unfollowed = Some(script.passed_over.join(", ")).filter(|list| !list.is_empty());
            let faults = script.faults.iter().map(|fault| ("wrong", fault.clone()));
            facts(ui, "script", unfollowed.map(|list| ("not followed", list)).into_iter().chain(faults));
        }

        let comments = status.info.comments();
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
