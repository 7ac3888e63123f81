//! Notices, errors, and the offer of unsaved work from last time.

use crate::app::common::Common;
use crate::app::icons;
use crate::app::thumbnails::{SIDE, Subject, Thumbnail};
use crate::app::widgets::{ButtonKind, icon_button};
use crate::session::{OnTabs, recovery};
use egui::{Align, Label, Layout, RichText, Ui};
use std::path::{Path, PathBuf};
use web_time::{Duration, Instant};

const NOTICE_TIME: Duration = Duration::from_secs(6);
const MOST_MESSAGES: usize = 3;

#[derive(Default)]
pub struct Messages {
    /// Each with when it goes by itself. An error stays until it is dismissed.
    shown: Vec<(String, Option<Instant>)>,
    /// Files of unsaved edits that earlier windows left.
    pub recoveries: Vec<PathBuf>,
}

/// `3 hours ago`.
fn written(file: &Path) -> Option<String> {
    let seconds = file.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default().as_secs();
    let unit = [(86_400, "day"), (3600, "hour"), (60, "minute")].into_iter().find(|(length, _)| seconds >= *length);
    Some(unit.map_or("a moment ago".into(), |(length, name)| match seconds / length {
        1 => format!("1 {name} ago"),
        count => format!("{count} {name}s ago"),
    }))
}

impl Messages {
    fn add(&mut self, text: String, until: Option<Instant>) {
        self.shown.retain(|(other, _)| *other != text);
        self.shown.push((text, until));
        self.shown.drain(..self.shown.len().saturating_sub(MOST_MESSAGES));
    }

    pub fn notify(&mut self, text: String) {
        self.add(text, Some(Instant::now() + NOTICE_TIME));
    }

    /// A notice that is a result, and so must be left time to be read.
    pub fn notify_at_length(&mut self, text: String) {
        self.add(text, Some(Instant::now() + 5 * NOTICE_TIME));
    }

    pub fn complain(&mut self, text: String) {
        self.add(text, None);
    }

    #[cfg(target_family = "wasm")]
    pub fn last_error(&self) -> Option<&str> {
        self.shown.iter().rfind(|(_, until)| until.is_none()).map(|(text, _)| text.as_str())
    }

    pub fn clear_notices(&mut self) {
        self.shown.retain(|(_, until)| until.is_none());
    }

    pub fn clear_errors(&mut self) {
        self.shown.retain(|(_, until)| until.is_some());
    }

    pub fn clear(&mut self) {
        self.shown.clear();
    }

    /// Drops the notices whose time is up, and returns whether anything is left to show.
    pub(super) fn review(&mut self, context: &egui::Context) -> bool {
        self.shown.retain(|(_, until)| until.is_none_or(|until| until > Instant::now()));
        if let Some(until) = self.shown.iter().filter_map(|(_, until)| *until).min() {
            context.request_repaint_after(until.saturating_duration_since(Instant::now()));
        }
        !self.shown.is_empty() || !self.recoveries.is_empty()
    }

    fn offer(&mut self, ui: &mut Ui, file: PathBuf, common: &mut Common) {
        let theme = common.theme();
        let thumbnail = common.thumbnails.get(Subject::Recovery(file.clone()), theme, ui.ctx());
        Thumbnail::paint(
            thumbnail,
            ui,
            ui.cursor().with_max_x(ui.cursor().left() + SIDE).with_max_y(ui.cursor().top() + SIDE),
        );
        ui.allocate_space(egui::Vec2::splat(SIDE));
        let name = thumbnail.and_then(|thumbnail| thumbnail.name.clone()).unwrap_or("an untitled world".into());
        let when = written(&file).map(|when| format!(", {when}")).unwrap_or_default();
        ui.vertical(|ui| {
            ui.set_width(340f32.min(ui.available_width()));
            ui.add(Label::new(format!("Unsaved edits to {name}{when}")).truncate());
            ui.horizontal(|ui| {
                if ui.add(egui::Button::new("Restore").selected(true)).clicked() {
                    common.send(OnTabs::Restore(file));
                    self.recoveries.pop();
                } else if ui.button("Discard").clicked() {
                    recovery::discard(&file);
                    self.recoveries.pop();
                } else if ui.button("Later").clicked() {
                    self.recoveries.clear();
                } else if self.recoveries.len() > 1 && ui.button(format!("Next of {}", self.recoveries.len())).clicked()
                {
                    self.recoveries.rotate_right(1);
                }
            });
        });
    }

    pub(super) fn ui(&mut self, ui: &mut Ui, width: f32, common: &mut Common) {
        ui.set_max_width(width);
        if let Some(file) = self.recoveries.last().cloned() {
            ui.horizontal_top(|ui| self.offer(ui, file, common));
        }
        self.shown.retain(|(text, until)| {
            if until.is_some() {
                ui.label(text);
                return true;
            }
            let row = ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
                ui.vertical(|ui| {
                    ui.label(RichText::new("Error").color(ui.visuals().error_fg_color));
                    ui.set_max_width(ui.available_width() - 34.0);
                    ui.add(Label::new(RichText::new(text).strong()).wrap().selectable(true));
                });
                icon_button(ui, icons::CLOSE, ButtonKind::Switch(false), "Dismiss", "Esc").clicked()
            });
            !row.inner
        });
    }
}
