//! Charts as PNG files.

use super::outline;
use crate::error::{Error, Result};
use crate::format::atomic;
use plotters::prelude::*;
use std::path::Path;

const WIDTH: u32 = 1000;
const HEIGHT: u32 = 560;
/// plotters does not smooth wide lines, so a chart is drawn this many times as large and then reduced.
const FINE: u32 = 3;
/// A line is thinned to this many stretches, which is more than a chart has pixels for.
const MOST_STRETCHES: u64 = 10_000;
const FONT: &str = "sans-serif";
/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
const INKS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167)];

pub struct Axis<'a> {
    pub title: &'a str,
    /// The label for a position on the axis.
    pub label: &'a dyn Fn(f64) -> String,
}

/// Points, and their name.
pub type Series = (String, Vec<(f64, f64)>);

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Lines,
    /// Faint dots that are not joined, for very many points.
    Dots,
}

pub struct Chart<'a> {
    pub title: &'a str,
    pub x: Axis<'a>,
    pub y: Axis<'a>,
    /// Named lines. One line alone gets no legend.
    pub lines: Vec<Series>,
    pub style: Style,
}

/// A count in a few characters.
pub fn short(value: f64) -> String {
    if value.abs() < 1e7 { format!("{}", (value * 100.0).round() / 100.0) } else { format!("{value:.2e}") }
}

impl<'a> Chart<'a> {
    /// A chart of so many populations by their generations.
    pub fn of_populations(
        title: &'a str,
        points: impl Iterator<Item = Result<(f64, f64)>>,
        count: u64,
    ) -> Result<Self> {
        let x = Axis { title: "generation", label: &short };
        let y = Axis { title: "population", label: &short };
        Ok(Chart {
            title,
            x,
            y,
            lines: vec![(String::new(), outline(points, count, MOST_STRETCHES)?)],
            style: Style::Lines,
        })
    }

    fn draw(&self, rgb: &mut [u8]) -> Result<(), Box<dyn std::error::Error + '_>> {
        plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
            .map_err(|_| "the font is unreadable")?;
        let range = |pick: fn(&(f64, f64)) -> f64| {
            let values = || self.lines.iter().flat_map(|(_, points)| points).map(pick);
            let low = values().fold(f64::MAX, f64::min);
            let high = values().fold(f64::MIN, f64::max);
            if low < high { low..high } else { high..high + high.abs().max(1.0) }
        };
        let (x, y) = (range(|point| point.0), range(|point| point.1));
        let area = BitMapBackend::with_buffer(rgb, (FINE * WIDTH, FINE * HEIGHT)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut frame = ChartBuilder::on(&area);
        frame.caption(self.title, (FONT, FINE * 26)).margin(FINE * 24).margin_right(FINE * 44);
        frame.x_label_area_size(FINE * 56).y_label_area_size(FINE * 96);
        let mut chart = frame.build_cartesian_2d(x, y.start.min(0.0)..y.end + (y.end - y.start) / 20.0)?;
        let (x_label, y_label) = (|at: &f64| (self.x.label)(*at), |at: &f64| (self.y.label)(*at));
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(self.x.title).y_desc(self.y.title).x_label_formatter(&x_label).y_label_formatter(&y_label);
        mesh.label_style((FONT, FINE * 18)).axis_style(BLACK.stroke_width(FINE)).set_all_tick_mark_size(FINE * 5);
        mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.1).stroke_width(FINE)).draw()?;
        for ((name, points), ink) in self.lines.iter().zip(INKS.into_iter().cycle()) {
            if self.style == Style::Dots {
                let opacity = (40.0 / (points.len() as f64).sqrt()).clamp(0.1, 0.8);
                let radius = if points.len() < 2000 { 3 * FINE } else { FINE };
                let dots = points.iter().map(|&point| Circle::new(point, radius, ink.mix(opacity).filled()));
                chart
                    .draw_series(dots)?
                    .label(name)
                    .legend(move |(x, y)| Circle::new((x + 10 * FINE as i32, y), 4 * FINE, ink.filled()));
                continue;
            }
            let style = ink.stroke_width(2 * FINE);
            // Its joins break at sharp turns, so each piece is drawn alone, with round ends.
            let mut points = points.clone();
            points.dedup_by_key(|point| chart.backend_coord(point));
            let radius = if points.len() < 50 { 3 * FINE } else { FINE };
            chart.draw_series(points.iter().map(|&point| Circle::new(point, radius, ink.filled())))?;
            let pieces = chart.draw_series(points.windows(2).map(|ends| PathElement::new(ends, style)))?;
            pieces.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 20 * FINE as i32, y)], style));
        }
        if self.lines.len() > 1 {
            let mut legend = chart.configure_series_labels();
            legend
                .position(if self.style == Style::Dots {
                    SeriesLabelPosition::MiddleLeft
                } else {
                    SeriesLabelPosition::UpperLeft
                })
                .margin(FINE * 10)
                .legend_area_size(FINE * 30)
                .label_font((FONT, FINE * 18))
                .background_style(WHITE.mix(0.85))
                .draw()?;
        }
        Ok(area.present()?)
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let mut fine = vec![0; (FINE * FINE * WIDTH * HEIGHT * 3) as usize];
        self.draw(&mut fine).map_err(|error| Error::failed(format!("the chart cannot be drawn: {error}")))?;
        let mean = |index: u32| {
            let (x, y) = (index / 3 % WIDTH * FINE, index / 3 / WIDTH * FINE);
            let at = |part: u32| 3 * ((y + part / FINE) * FINE * WIDTH + x + part % FINE) + index % 3;
            ((0..FINE * FINE).map(|part| u32::from(fine[at(part) as usize])).sum::<u32>() / (FINE * FINE)) as u8
        };
        let rgb: Vec<u8> = (0..WIDTH * HEIGHT * 3).map(mean).collect();
        atomic::write(path, |file| super::write_png(file, (WIDTH, HEIGHT), None, |out| Ok(out.write_all(&rgb)?)))
    }
}
