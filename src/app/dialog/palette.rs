//! Finds any command by a few letters of its name.

use super::{show_modal, takes_enter};
use crate::app::canvas::Canvas;
use crate::app::commands::{self, Item};
use crate::app::common::Common;
use crate::platform::IS_BROWSER;
use crate::session::shelf;
use egui::{Button, Key, Modifiers, Ui, vec2};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use std::cmp::Reverse;
use std::path::PathBuf;

const ROW_HEIGHT: f32 = 24.0;
const MOST_ROWS: usize = 10;
/// What the rows leave free of the window's height, in points.
const OTHER_HEIGHT: f32 = 110.0;

#[derive(Default)]
pub struct Palette {
    query: String,
    /// The row that Enter takes.
    chosen: usize,
    matcher: Matcher,
    /// They are looked for once.
    scripts: Option<Vec<PathBuf>>,
}

impl Palette {
    /// The best first. Of two that match alike, one that can be done now comes first, and then the shorter.
    fn matching(&mut self, items: Vec<Item>) -> Vec<Item> {
        if self.query.trim().is_empty() {
            return items;
        }
        let pattern = Pattern::new(&self.query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let mut letters = Vec::new();
        let scored =
            |item: Item| Some((pattern.score(Utf32Str::new(&item.label, &mut letters), &mut self.matcher)?, item));
        let mut found: Vec<(u32, Item)> = items.into_iter().filter_map(scored).collect();
        found.sort_by_key(|(score, item)| (Reverse(*score), !item.is_enabled, item.label.len()));
        found.into_iter().map(|(_, item)| item).collect()
    }

    /// Returns the command that was chosen, if one was.
    fn ui(&mut self, ui: &mut Ui, items: Vec<Item>) -> Option<Item> {
        let presses = |key: Key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        self.chosen = (self.chosen + presses(Key::ArrowDown)).saturating_sub(presses(Key::ArrowUp));
        let is_entered = takes_enter(ui);
        let field = egui::TextEdit::singleline(&mut self.query).hint_text("Type a few letters of a command");
        let field = ui.add(field.desired_width(f32::INFINITY).char_limit(100));
        field.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Command"));
        field.request_focus();
        let found = self.matching(items);
        self.chosen = if field.changed() { 0 } else { self.chosen.min(found.len().saturating_sub(1)) };
        if found.is_empty() {
            ui.weak("Nothing matches.");
        }
        let rows = (((ui.ctx().content_rect().height() - OTHER_HEIGHT) / ROW_HEIGHT) as usize).clamp(1, MOST_ROWS);
        let mut picked = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, item) in found.into_iter().enumerate().skip((self.chosen + 1).saturating_sub(rows)).take(rows) {
            let is_chosen = index == self.chosen;
            let row = Button::selectable(is_chosen, &item.label).shortcut_text(item.keys).truncate();
            let is_clicked =
                ui.add_enabled(item.is_enabled, row.min_size(vec2(ui.available_width(), ROW_HEIGHT))).clicked();
            if is_clicked || is_entered && is_chosen && item.is_enabled {
                picked = Some(item);
            }
        }
        picked
    }

    pub(super) fn show(
        mut self: Box<Self>,
        context: &egui::Context,
        common: &mut Common,
        canvas: &Canvas,
    ) -> Option<Box<Self>> {
        let id = egui::Id::unique("palette");
        // It hangs from the top, so that the field holds still as the list changes.
        let area = egui::Modal::default_area(id).anchor(egui::Align2::CENTER_TOP, vec2(0.0, 40.0));
        let mut items = commands::all(common, canvas);
        if !IS_BROWSER {
            items.extend(commands::scripts(
                self.scripts.get_or_insert_with(|| shelf::scripts(&common.settings.folders)),
            ));
        }
        match show_modal(egui::Modal::new(id).area(area), context, |ui| self.ui(ui, items))? {
            Some(item) => common.act(item.action),
            None => return Some(self),
        }
        None
    }
}
