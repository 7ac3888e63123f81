//! What is drawn over the cells: the selection, the pattern in hand, its future, labels and names.

use super::Canvas;
use super::pointer::{Drag, line_end};
use super::view::View;
use crate::app::common::Common;
use crate::app::style::{card, colour};
use crate::count;
use crate::geom::{Grid, Point, Rect};
use crate::pattern::Pattern;
use crate::session::{Status, tools};
use egui::{Color32, Mesh, Painter, Shape, Stroke, vec2};

/// More cells than this are shown by their frame alone.
const MOST_CELLS: u32 = 50_000;
/// Cells that are at least this many points wide are drawn one by one, with a gap.
const GAPS_FROM: f64 = 6.0;
/// How much of its width such a cell takes, if it is in hand and if it is foreseen.
const HELD_SHARE: f32 = 0.84;
const FUTURE_SHARE: f32 = 0.5;
/// A label shows while the scale is within so many doublings of its own.
const LABEL_DOUBLINGS: f64 = 3.0;
/// The smallest and the largest text of a label, in points.
const SMALLEST_LABEL: f64 = 10.0;
const LARGEST_LABEL: f64 = 40.0;

/// The labels that a tab's viewer commands ask for.
fn paint_labels(ui: &egui::Ui, view: &View, status: &Status, common: &Common) {
    let painter = ui.painter_at(view.area);
    let palette = common.look_of(status.id, 1.0).palette(&status.rule);
    let age = count::float(&((&status.generation).max(&status.first_generation) - &status.first_generation));
    for label in &common.known[&status.id].script.labels {
        let doublings = view.zoom() - label.zoom.log2();
        let [first, last] = label.shown.map(|generation| generation as f64);
        let offset = [0, 1].map(|axis| label.position[axis] + 0.5 + label.velocity[axis] * (age - first).min(1e15));
        let middle = view.position_near(&status.corner, offset);
        if doublings.abs() > LABEL_DOUBLINGS
            || !(first..=last).contains(&age)
            || !view.area.expand(200.0).contains(middle)
        {
            continue;
        }
        let size = (label.size * doublings.exp2()).clamp(SMALLEST_LABEL, LARGEST_LABEL).round() as f32;
        let text = painter.layout_no_wrap(label.text.clone(), egui::FontId::proportional(size), colour(palette.accent));
        let frame = egui::Rect::from_center_size(middle, text.size());
        painter.rect_filled(frame.expand(3.0), 3.0, colour(palette.dead).gamma_multiply(0.8));
        painter.galley(frame.min, text, Color32::PLACEHOLDER);
    }
}

/// The name and the generation of a tab that is beside others.
fn paint_caption(ui: &egui::Ui, view: &View, status: &Status, common: &Common) {
    let painter = ui.painter_at(view.area);
    let is_current = status.id == common.status().id;
    let visuals = ui.visuals();
    let (fill, ink) = match is_current {
        true => (visuals.selection.bg_fill, visuals.selection.stroke.color),
        false => (visuals.widgets.inactive.bg_fill, visuals.text_color()),
    };
    let caption = format!("{}  ·  generation {}", status.name(), count::brief(&status.generation));
    let text = painter.layout_no_wrap(caption, egui::TextStyle::Small.resolve(ui.style()), ink);
    let frame = egui::Rect::from_min_size(view.area.min, text.size() + vec2(14.0, 7.0));
    painter.rect_filled(frame, 0.0, fill);
    painter.galley(frame.min + vec2(7.0, 3.0), text, ink);
    painter.rect_stroke(
        view.area,
        0.0,
        Stroke::new(if is_current { 2.0 } else { 1.0 }, fill),
        egui::StrokeKind::Inside,
    );
}

impl Canvas {
    /// How far an area must move to be in the lap of a torus that is on show.
    fn lap(&self, cell: &Point, grid: &Grid) -> Point {
        grid.nearest_copy(cell, &self.view.camera.centre).minus(cell)
    }

    fn paint_frame(&self, painter: &Painter, area: &Rect, fill: Color32, stroke: Stroke) {
        let corners = self.view.outline(area);
        // The line lies just outside, so that it does not merge with the cells at the edge.
        let out = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
        let corners = corners.into_iter().zip(out).map(|(corner, out)| corner + 1.5 * out).collect();
        painter.add(Shape::convex_polygon(corners, fill, stroke));
    }

    /// Each cell takes `share` of its width, where cells are large enough for that to show.
    fn paint_cells(&self, painter: &Painter, cells: &Pattern, grid: &Grid, ink: Color32, share: f32) {
        let origin = &self.view.camera.centre;
        let mut mesh = Mesh::default();
        let share = if self.view.zoom().exp2() >= GAPS_FROM { share } else { 1.0 };
        let listed = (cells.population() <= MOST_CELLS.into()).then(|| cells.cells(origin).ok()).flatten();
        for (x, y, _) in listed.unwrap_or_default() {
            let cell = grid.nearest_copy(&origin.plus(&Point::new(x, y)), origin);
            let corners = self.view.outline(&Rect::spanning(&cell, &cell));
            let middle = corners[0].lerp(corners[2], 0.5);
            let first = mesh.vertices.len() as u32;
            // A cell is never drawn smaller than a point.
            let share = share.max(1.2 / corners[0].distance(corners[1]).max(1e-3));
            corners.iter().for_each(|&corner| mesh.colored_vertex(middle.lerp(corner, share), ink));
            mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        }
        painter.add(mesh);
    }

    fn paint_name(&self, ui: &egui::Ui, area: egui::Rect, name: &str, bounds: &Rect) {
        let above = egui::Rect::from_points(&self.view.outline(bounds)).center_top() - vec2(0.0, 8.0);
        let place = egui::Area::new(egui::Id::unique("object")).pivot(egui::Align2::CENTER_BOTTOM).fixed_pos(above);
        place.constrain_to(area).fade_in(false).interactable(false).show(ui.ctx(), |ui| {
            card(ui.style()).inner_margin(vec2(7.0, 3.0)).show(ui, |ui| ui.add(egui::Label::new(name).extend()))
        });
    }

    fn paint_line(&self, ui: &egui::Ui, painter: &Painter, grid: &Grid, ink: Color32) {
        let Some((_, Drag::Line { from, to })) = &self.drag else { return };
        let to = line_end(from, to, ui.input(|input| input.modifiers.shift));
        let offsets = tools::line(&Point::default(), &to.minus(from)).unwrap_or_default();
        let cells = Pattern::from_cells(offsets.iter().filter_map(Point::flat).map(|(x, y)| (x, y, 1)));
        self.paint_cells(painter, &cells.moved(from), grid, ink, HELD_SHARE);
    }

    pub(super) fn paint(&self, ui: &egui::Ui, common: &Common) {
        let status = common.status();
        for other in Self::beside(common) {
            paint_labels(ui, self.view_of(other.id), other, common);
            paint_caption(ui, self.view_of(other.id), other, common);
        }
        paint_labels(ui, &self.view, status, common);
        let painter = &ui.painter_at(self.view.area);
        let palette = common.palette();
        let grid = &status.grid;
        let accent = colour(palette.accent);
        if let Some(area) = &status.selection {
            let area = area.moved(&self.lap(&area.middle(), grid));
            self.paint_frame(painter, &area, accent.gamma_multiply(0.14), Stroke::new(1.5, accent));
        }
        if let Some(future) = self.future.answer.iter().flatten().next() {
            self.paint_cells(painter, future, grid, accent.gamma_multiply(0.42), FUTURE_SHARE);
        }
        if let Some(clip) = self.held_clip(common) {
            let line = Stroke::new(1.0, accent.gamma_multiply(0.7));
            self.paint_frame(painter, &clip.frame, accent.gamma_multiply(0.06), line);
            self.paint_cells(painter, &clip.cells, grid, accent.gamma_multiply(0.75), HELD_SHARE);
        }
        self.paint_line(ui, painter, grid, accent.gamma_multiply(0.75));
        if let Some((name, bounds)) = self.pointed.answer.iter().flatten().next() {
            let bounds = bounds.moved(&self.lap(&bounds.middle(), grid));
            self.paint_frame(painter, &bounds, Color32::TRANSPARENT, Stroke::new(1.0, colour(palette.middle)));
            self.paint_name(ui, self.view.area, name, &bounds);
        }
        if Self::beside(common).next().is_some() {
            paint_caption(ui, &self.view, status, common);
        }
    }
}
