//! The population over time.

use crate::app::style::colour;
use crate::count;
use crate::render::Theme;
use egui::{RichText, Ui};
use num_bigint::BigUint;

const MOST_POINTS: usize = 2000;

#[derive(Default)]
pub struct Graph {
    /// Generation and population.
    points: Vec<[f64; 2]>,
}

impl Graph {
    pub fn add(&mut self, generation: &BigUint, population: &BigUint) {
        let point = [generation, population].map(count::float);
        self.points.truncate(self.points.partition_point(|earlier| earlier[0] < point[0]));
        self.points.push(point);
        if self.points.len() > MOST_POINTS {
            self.points = self.points.iter().copied().step_by(2).collect();
        }
    }

    pub fn ui(&self, ui: &mut Ui, theme: Theme) {
        ui.label(RichText::new("Population by generation").small());
        let start = self.points.first().map_or(0.0, |point| point[0]);
        let label =
            |mark: egui_plot::GridMark, _: &std::ops::RangeInclusive<f64>| count::metric(mark.value).replace(".0", "");
        let plot = egui_plot::Plot::new("population")
            .width(300.0)
            .height(120.0)
            .include_y(0.0)
            .include_x(start)
            .include_x(start + 100.0)
            .allow_zoom(false)
            .allow_drag(false);
        let plot = plot
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .x_axis_formatter(label)
            .y_axis_formatter(label)
            .y_axis_min_width(40.0);
        let line =
            egui_plot::Line::new("population", self.points.clone()).color(colour(theme.palette().middle)).width(1.8);
        plot.show(ui, |plot| plot.line(line));
    }
}
