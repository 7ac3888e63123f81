//! The population over time. The wheel zooms it, a drag pans it, and a click goes to a generation.

use crate::app::action::Action;
use crate::app::common::Common;
use crate::app::dialog::Purpose;
use crate::app::icons;
use crate::app::style::colour;
use crate::app::widgets::ButtonKind;
use crate::count;
use crate::export;
use crate::session::Time;
use egui::{Align, Layout, RichText, Ui, vec2};
use egui_plot::{AxisHints, GridInput, GridMark, HoverPosition, Line, LineStyle, Plot, PlotUi};
use num_bigint::BigUint;
use num_traits::FromPrimitive;
use std::ops::RangeInclusive;

const SIZE: egui::Vec2 = vec2(340.0, 130.0);
/// The generations that the graph spans at least, until it is zoomed.
const LEAST_SPAN: f64 = 100.0;
/// The doublings of its scale for a point of scrolling.
const ZOOM_FOR_POINT: f32 = 0.01;
/// An axis has at most so many steps, each 1, 2 or 5 times a power of ten.
const MOST_STEPS: f64 = 5.0;

fn ticks(axis: GridInput) -> Vec<GridMark> {
    let (low, high) = axis.bounds;
    let least = ((high - low) / MOST_STEPS).max(1.0);
    let power = 10f64.powf(least.log10().floor());
    let step_size = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= least);
    let step_size = step_size.unwrap_or(10.0 * power);
    let values = (0..=MOST_STEPS as u32).map(|index| ((low / step_size).ceil() + f64::from(index)) * step_size);
    values.filter(|&value| value <= high).map(|value| GridMark { value, step_size }).collect()
}

fn axis_label(tick: GridMark, range: &RangeInclusive<f64>) -> String {
    match tick.value {
        value if value < 0.0 || value.fract() != 0.0 => String::new(),
        // Close up, the ticks differ in their last digits only.
        value if value < 1e4 || range.end() - range.start() < value / 10.0 => count::brief(value as u128),
        value => count::metric(value).replace(".0", ""),
    }
}

fn hover_label(position: &HoverPosition) -> Option<String> {
    let HoverPosition::NearDataPoint { position, .. } = position else { return None };
    Some(format!("generation {}\npopulation {}", count::brief(position.x as u128), count::brief(position.y as u128)))
}

/// Draws what is in view of the populations that were recorded, and beyond those a dashed line through the surveys.
fn draw(plot: &mut PlotUi, common: &Common) {
    let series = common.status().populations.series();
    let first = count::float(&series.first);
    let bounds = plot.plot_bounds();
    let [from, to] =
        if plot.auto_bounds().x { [first, f64::MAX] } else { [bounds.min()[0] - 1.0, bounds.max()[0] + 2.0] };
    let indices = ((from - first) as usize).min(series.counts.len())..((to - first) as usize).min(series.counts.len());
    let points = indices.clone().map(|index| Ok((first + index as f64, series.counts[index] as f64)));
    let points = export::outline(points, indices.len() as u64, SIZE.x as u64).unwrap_or_default();
    let palette = common.theme().palette();
    let ink = colour(palette.middle);
    plot.line(
        Line::new("recorded", points.into_iter().map(<[f64; 2]>::from).collect::<Vec<_>>()).color(ink).width(1.6),
    );
    let last = series.counts.last().map(|&count| [first + series.counts.len() as f64 - 1.0, count as f64]);
    let later = common.known().samples.iter().copied().filter(|sample| last.is_none_or(|last| sample[0] > last[0]));
    let sampled: Vec<[f64; 2]> =
        last.into_iter().chain(later).filter(|sample| (from..=to).contains(&sample[0])).collect();
    if sampled.len() > 1 {
        // A dash costs as much off the screen as on it, so a zoomed line is only fainter.
        let style = if plot.auto_bounds().x { LineStyle::dashed_dense() } else { LineStyle::Solid };
        plot.line(Line::new("surveyed", sampled).color(ink.gamma_multiply(0.6)).style(style));
    }
    let now = egui_plot::VLine::new("now", count::float(&common.status().generation));
    plot.vline(now.color(colour(palette.accent).gamma_multiply(0.7)).allow_hover(false));
}

pub fn ui(ui: &mut Ui, width: f32, common: &mut Common) {
    let width = width.min(SIZE.x);
    ui.set_width(width);
    let header = ui.horizontal(|ui| {
        ui.label(RichText::new("Population by generation").small());
        let buttons = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let close = Action::Flip(|settings| &mut settings.graph);
            common.icon(ui, (icons::SMALL_CLOSE, ButtonKind::Switch(false)), "Hide the graph", "", close);
            if ui.small_button("Save…").on_hover_text("As a table or a chart").clicked() {
                common.act(Action::Choose(Purpose::Populations));
            }
            ui.small_button("All").on_hover_text("The wheel zooms, a drag pans, and a click goes there").clicked()
        });
        buttons.inner
    });
    let status = common.status();
    let first = count::float(&status.first_generation);
    let mut graph =
        Plot::new(("population", status.id)).width(width).height(SIZE.y).include_x(first).include_x(first + LEAST_SPAN);
    graph = graph.allow_zoom([true, false]).allow_drag([true, false]).allow_scroll(false).allow_boxed_zoom(false);
    graph = graph.allow_double_click_reset(false).allow_axis_zoom_drag(false).label_formatter(hover_label);
    // The ticks are few, so every one has its label.
    let labelled = |axis: AxisHints<'static>| axis.formatter(axis_label).label_spacing(0.0..=1.0);
    graph = graph.x_grid_spacer(ticks).custom_x_axes(vec![labelled(AxisHints::new_x())]);
    graph = graph.y_grid_spacer(ticks).custom_y_axes(vec![labelled(AxisHints::new_y()).min_thickness(40.0)]);
    let scrolled = ui.input(|input| input.smooth_scroll_delta.y);
    let shown = (if header.inner { graph.reset() } else { graph }).show(ui, |plot| {
        if plot.response().hovered() && scrolled != 0.0 {
            plot.zoom_bounds_around_hovered(vec2((scrolled * ZOOM_FOR_POINT).exp2(), 1.0));
        }
        // The height always suits what is in view.
        plot.set_auto_bounds([plot.auto_bounds().x && (scrolled == 0.0 || !plot.response().hovered()), true]);
        draw(plot, common);
        plot.pointer_coordinate().filter(|_| plot.response().clicked())
    });
    let ending = status.populations.series().ending.clone();
    if let Some(generation) = shown.inner.and_then(|clicked| BigUint::from_f64(clicked.x.round().max(first))) {
        common.send(Time::GoTo(generation));
    }
    if let Some(why) = ending {
        ui.label(RichText::new(format!("The dashes join samples: {why}.")).small().weak());
    }
}
