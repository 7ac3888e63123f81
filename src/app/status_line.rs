//! The line below the grid: the figures, and the timeline.

use super::action::Action;
use super::canvas::Canvas;
use super::common::Common;
use super::widgets::entered;
use crate::count;
use crate::session::{Command, Status};
use egui::{Align, Layout, Ui};
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// The timeline has this many stops, or one for each generation if that is fewer.
const TIMELINE_STOPS: u32 = 100_000;

#[derive(Default)]
pub struct StatusLine {
    go_to: String,
    /// Recent generations, with when they were seen.
    seen: VecDeque<(Instant, BigUint)>,
}

fn timeline(ui: &mut Ui, common: &mut Common) {
    let Status { timeline: (first, last), heading_for, generation, .. } = common.status.clone();
    let (length, now) = (&last - (&first).min(&last), heading_for.unwrap_or(generation));
    let stops = length.to_u32().map_or(TIMELINE_STOPS, |length| length.clamp(1, TIMELINE_STOPS));
    let mut stop = (((&now).max(&first) - &first) * stops / (&length).max(&BigUint::from(1u8)))
        .to_u32()
        .map_or(stops, |stop| stop.min(stops));
    ui.spacing_mut().slider_width = (ui.available_width() - 10.0).max(20.0);
    let slider =
        ui.add_enabled(length.bits() > 0, egui::Slider::new(&mut stop, 0..=stops).show_value(false).smart_aim(false));
    slider.widget_info(|| egui::WidgetInfo::slider(true, stop.into(), "Timeline"));
    if slider.changed() {
        let starts = slider.drag_started() || !slider.dragged();
        common.send(Command::Scrub { generation: first + length * stop / stops, starts });
    }
}

/// Each figure has a slot of its own, so that the line holds still as they change.
fn slot(ui: &mut Ui, width: f32, named: Vec<(&str, String)>) {
    ui.allocate_ui_with_layout(egui::vec2(width, 20.0), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(width);
        for (name, value) in named {
            if !name.is_empty() {
                ui.weak(name);
            }
            ui.add(egui::Label::new(value).truncate());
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
        if entered(&field) {
            common.act(match count::parse(&std::mem::take(&mut self.go_to)) {
                Ok(generation) => Action::Do(Command::GoTo(generation)),
                Err(error) => Action::Complain(error.to_string()),
            });
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, common: &mut Common, canvas: &Canvas) {
        let (status, zoom) = (&common.status, canvas.view.zoom());
        let rate = match (&status.heading_for, self.rate()) {
            (Some(generation), _) => format!("to {}", count::brief(generation)),
            (None, Some(rate)) => format!("{} gen/s", count::metric(rate)),
            (None, None) => (if status.running { "" } else { "paused" }).into(),
        };
        let scale = match zoom {
            0.0.. => format!("{}:1", (zoom.exp2() * 10.0).round() / 10.0),
            -13.0.. => format!("1:{}", ((-zoom).exp2() * 10.0).round() / 10.0),
            _ => format!("1:2^{:.0}", -zoom),
        };
        let cell = canvas.hovered.as_ref().map(|cell| status.grid.wrapped(cell));
        let cell = cell.map(|cell| vec![("column", count::brief(cell.x)), ("row", count::brief(cell.y))]);
        let slots = [
            (176.0, vec![("Generation", count::brief(&status.generation))]),
            (172.0, vec![("Population", count::brief(&common.stats.population))]),
            (88.0, vec![("", rate)]),
            (206.0, vec![("", format!("{}{} · {}", status.rule, status.grid, status.engine.1.name()))]),
            (96.0, vec![("Scale", scale)]),
            (190.0, cell.unwrap_or_default()),
        ];
        ui.add_space(2.0);
        ui.horizontal(|ui| {
            // In a narrow window the later figures give way to the timeline.
            for (index, (width, named)) in slots.into_iter().enumerate() {
                if index < 2 || ui.available_width() > width + 200.0 {
                    slot(ui, width, named);
                }
            }
            if ui.available_width() > 140.0 {
                self.go_to_field(ui, common);
                timeline(ui, common);
            }
        });
    }
}
