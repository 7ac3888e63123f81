//! The line below the grid: the figures, and the timeline.

use super::action::Action;
use super::canvas::Canvas;
use super::common::Common;
use super::dialog::Prompt;
use super::style::colour;
use super::widgets::entered;
use crate::count;
use crate::session::{Status, Time};
use egui::{Align, Layout, Ui};
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use std::collections::VecDeque;
use std::ops::Range;
use web_time::{Duration, Instant};

/// The timeline has this many stops, or one for each generation if that is fewer.
const TIMELINE_STOPS: u32 = 100_000;
/// A timeline that is so many times as long as the way to the present shows only its start, which is so many times as long.
const FAR_TOO_LONG: u32 = 1000;
const SHOWN_AHEAD: u32 = 10;
/// The way to the present counts as this long at least.
const SHORTEST_WAY: u32 = 100;
/// The room that the field and the timeline need.
const TIMELINE_ROOM: f32 = 200.0;

#[derive(Default)]
pub struct StatusLine {
    go_to: String,
    /// Recent generations, with when they were seen.
    seen: VecDeque<(Instant, BigUint)>,
    /// The generation in the last status.
    latest: BigUint,
    /// Where the jump that is under way began, and where it ends.
    jump: Option<Range<BigUint>>,
    /// The generations that the timeline spans, while it is being dragged.
    dragged_length: Option<BigUint>,
}

/// How many generations the timeline shows. One visit to the far future must not squeeze the present into a pixel.
fn shown_length(status: &Status, now: &BigUint) -> BigUint {
    let first = &status.first_generation;
    let last_edit = status.edits.last().unwrap_or(first);
    let way = (now.max(last_edit) - first).max(SHORTEST_WAY.into());
    let length = (&status.last_generation).max(now) - first;
    if length > &way * FAR_TOO_LONG { way * SHOWN_AHEAD } else { length }
}

/// A value with its name, and with all its digits.
struct Figure {
    name: &'static str,
    value: String,
    exact: String,
}

fn figure(name: &'static str, number: impl ToString, common: &Common) -> Figure {
    let digits = number.to_string();
    Figure { name, value: common.number(&digits), exact: count::grouped(digits) }
}

fn words(name: &'static str, value: String) -> Figure {
    Figure { name, exact: value.clone(), value }
}

fn width_of(ui: &Ui, figures: &[Figure]) -> f32 {
    let font = egui::TextStyle::Body.resolve(ui.style());
    let texts = figures.iter().flat_map(|figure| [figure.name, &figure.value]).filter(|text| !text.is_empty());
    let width =
        |text: &str| ui.painter().layout_no_wrap(text.into(), font.clone(), egui::Color32::PLACEHOLDER).size().x;
    texts.map(|text| width(text) + ui.spacing().item_spacing.x).sum()
}

/// Each figure has a slot of its own, so that the line holds still as they change.
fn slot(ui: &mut Ui, width: f32, figures: Vec<Figure>) {
    ui.allocate_ui_with_layout(egui::vec2(width, 20.0), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(width);
        for Figure { name, value, exact } in figures {
            if !name.is_empty() {
                ui.weak(name);
            }
            let is_brief = value != exact;
            let label = ui.add(egui::Label::new(value).truncate());
            if is_brief {
                label.on_hover_text(exact);
            }
        }
    });
}

impl StatusLine {
    pub fn note(&mut self, status: &Status) {
        if self.seen.back().is_none_or(|(_, generation)| *generation != status.generation) {
            self.seen.push_back((Instant::now(), status.generation.clone()));
        }
        while self.seen.len() > 2 && self.seen[1].0.elapsed() > Duration::from_secs(1)
            || (!status.running && !self.seen.is_empty())
        {
            self.seen.pop_front();
        }
        let now = &status.generation;
        let is_same = |jump: &Range<BigUint>| status.heading_for.as_ref() == Some(&jump.end) && jump.start <= *now;
        // A jump is first heard of when it is already under way.
        let start = std::mem::replace(&mut self.latest, now.clone()).min(now.clone());
        self.jump = self.jump.take().filter(is_same).or_else(|| status.heading_for.clone().map(|end| start..end));
    }

    /// How much of the jump has been made, in whole hundredths.
    fn percent(&self, now: &BigUint) -> Option<BigUint> {
        let Range { start, end } = self.jump.as_ref().filter(|jump| jump.contains(now))?;
        Some((now - start) * 100u8 / (end - start))
    }

    /// Generations a second, lately.
    fn rate(&self) -> Option<f64> {
        let ((then, first), (now, last)) =
            self.seen.front().zip(self.seen.back()).filter(|(first, last)| first.1 < last.1)?;
        Some((last - first).to_f64()? / (*now - *then).as_secs_f64())
    }

    fn go_to_field(&mut self, ui: &mut Ui, common: &mut Common) {
        let field = ui.add(egui::TextEdit::singleline(&mut self.go_to).hint_text("Go to…").desired_width(64.0));
        field.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Go to generation"));
        if entered(&field) && !self.go_to.trim().is_empty() {
            common.act(Action::Dismiss);
            let action = Prompt::GoToGeneration.action(&std::mem::take(&mut self.go_to));
            common.act(action.unwrap_or_else(|error| Action::Complain(error.to_string())));
        }
    }

    fn timeline(&mut self, ui: &mut Ui, common: &mut Common) {
        let status = common.status();
        let first = status.first_generation.clone();
        let now = status.heading_for.as_ref().unwrap_or(&status.generation).max(&first);
        let length = self.dragged_length.take().unwrap_or_else(|| shown_length(status, now));
        let stops = length.to_u32().map_or(TIMELINE_STOPS, |length| length.clamp(1, TIMELINE_STOPS));
        let stop_of = |generation: &BigUint| {
            let stop = (generation.max(&first) - &first) * stops / (&length).max(&BigUint::from(1u8));
            stop.to_u32().map_or(stops, |stop| stop.min(stops))
        };
        let mut stop = stop_of(now);
        ui.spacing_mut().slider_width = (ui.available_width() - 10.0).max(20.0);
        let slider = egui::Slider::new(&mut stop, 0..=stops).show_value(false).smart_aim(false);
        let slider = ui.add_enabled(length.bits() > 0, slider);
        slider.widget_info(|| egui::WidgetInfo::slider(true, stop.into(), "Timeline"));

        // A tick for each generation in which stepping makes an edit again.
        let rail = slider.rect.x_range().shrink(slider.rect.height() * 0.3);
        let stroke = egui::Stroke::new(1.5, colour(common.theme().palette().accent));
        let later_edits = status.edits.iter().filter(|&generation| *generation > first);
        let mut ticks: Vec<f32> =
            later_edits.map(|at| egui::lerp(rail, stop_of(at) as f32 / stops as f32).round()).collect();
        ticks.dedup();
        for x in ticks {
            ui.painter().vline(x, slider.rect.top() - 1.0..=slider.rect.top() + 6.0, stroke);
        }
        // The handle is where a jump will end, and this line is the way that it has come.
        if let Some(jump) = &self.jump {
            let [from, to] =
                [&jump.start, &status.generation].map(|at| egui::lerp(rail, stop_of(at) as f32 / stops as f32));
            ui.painter().hline(from..=to, slider.rect.center().y, egui::Stroke { width: 3.0, ..stroke });
        }
        if slider.changed() {
            let starts = slider.drag_started() || !slider.dragged();
            common.send(Time::Scrub { generation: &first + &length * stop / stops, starts });
        }
        self.dragged_length = slider.dragged().then_some(length);
    }

    fn pace(&self, common: &Common) -> String {
        let status = common.status();
        match (&status.heading_for, self.rate()) {
            (Some(generation), _) => {
                format!("{}% to {}", self.percent(&status.generation).unwrap_or_default(), count::brief(generation))
            }
            (None, Some(rate)) => format!("{} gen/s", count::metric(rate)),
            (None, None) => (if status.running { "" } else { "paused" }).into(),
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, common: &mut Common, canvas: &Canvas) {
        let status = common.status();
        let zoom = canvas.view.zoom();
        let scale = match zoom {
            0.0.. => format!("{}:1", (zoom.exp2() * 10.0).round() / 10.0),
            -13.0.. => format!("1:{}", ((-zoom).exp2() * 10.0).round() / 10.0),
            _ => format!("1:2^{:.0}", -zoom),
        };
        let cell = canvas.hovered.as_ref().map(|cell| status.grid.wrapped(cell));
        let cell = cell.map(|cell| vec![figure("x", cell.x, common), figure("y", cell.y, common)]);
        let noise = status.noise.map(|noise| format!(", {noise}")).unwrap_or_default();
        let world = format!("{}{}{noise} · {}", status.rule, status.grid, status.engine.name());
        let fitted = |least: f32, figures: Vec<Figure>| (least.max(width_of(ui, &figures) + 4.0), figures);
        let slots = [
            fitted(150.0, vec![figure("Generation", &status.generation, common)]),
            fitted(150.0, vec![figure("Population", &common.stats().population, common)]),
            fitted(130.0, cell.unwrap_or_default()),
            fitted(88.0, vec![words("", self.pace(common))]),
            (206.0, vec![words("", world)]),
            (96.0, vec![words("Scale", scale)]),
        ];
        ui.add_space(2.0);
        let row = ui.horizontal(|ui| {
            // In a narrow window the later figures give way to the timeline.
            for (index, (width, figures)) in slots.into_iter().enumerate() {
                let room = ui.available_width() - if index < 3 { 0.0 } else { TIMELINE_ROOM };
                if index < 2 || room > width {
                    slot(ui, width.min(room), figures);
                }
            }
            self.travel(ui, common)
        });
        // An upright window, as on a phone, can spare it a row.
        let window = ui.ctx().content_rect();
        if !row.inner && window.height() > window.width() {
            ui.horizontal(|ui| self.travel(ui, common));
        }
    }

    /// Shows the field and the timeline, and returns whether there was room for them.
    fn travel(&mut self, ui: &mut Ui, common: &mut Common) -> bool {
        let has_room = ui.available_width() > 140.0;
        if has_room {
            self.go_to_field(ui, common);
            self.timeline(ui, common);
        }
        has_room
    }
}
