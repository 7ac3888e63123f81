//! What is drawn over the cells: the selection, the pattern in hand, its future, and the name of an object.

use super::Canvas;
use crate::app::common::Common;
use crate::app::style::{card, colour};
use crate::geom::{Grid, Point, Rect};
use crate::pattern::Pattern;
use egui::{Color32, Mesh, Painter, Shape, Stroke, vec2};

/// More cells than this are shown by their frame alone.
const MOST_CELLS: u32 = 50_000;
/// Cells that are at least this many points wide are drawn one by one, with a gap.
const GAPS_FROM: f64 = 6.0;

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
        let (origin, mut mesh) = (&self.view.camera.centre, Mesh::default());
        let share = if self.view.zoom().exp2() >= GAPS_FROM { share } else { 1.0 };
        let listed = (cells.population() <= MOST_CELLS.into()).then(|| cells.cells(origin).ok()).flatten();
        for (x, y, _) in listed.unwrap_or_default() {
            let cell = grid.nearest_copy(&origin.plus(&Point::new(x, y)), origin);
            let corners = self.view.outline(&Rect::spanning(&cell, &cell));
            let (middle, first) = (corners[0].lerp(corners[2], 0.5), mesh.vertices.len() as u32);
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

    pub(super) fn paint(&self, ui: &egui::Ui, area: egui::Rect, common: &Common) {
        let (painter, palette, grid) = (&ui.painter_at(area), common.palette(), &common.status.grid);
        let accent = colour(palette.accent);
        if let Some(area) = &self.selection.area {
            let area = area.moved(&self.lap(&area.middle(), grid));
            self.paint_frame(painter, &area, accent.gamma_multiply(0.14), Stroke::new(1.5, accent));
        }
        if let Some(future) = self.hand.future.answer.iter().flatten().next() {
            self.paint_cells(painter, future, grid, accent.gamma_multiply(0.42), 0.5);
        }
        if let Some(held) = &self.hand.held {
            let line = Stroke::new(1.0, accent.gamma_multiply(0.7));
            self.paint_frame(painter, &held.clip.frame, accent.gamma_multiply(0.06), line);
            self.paint_cells(painter, &held.clip.cells, grid, accent.gamma_multiply(0.75), 0.84);
        }
        if let Some((name, bounds)) = self.pointed.answer.iter().flatten().next() {
            let bounds = bounds.moved(&self.lap(&bounds.middle(), grid));
            self.paint_frame(painter, &bounds, Color32::TRANSPARENT, Stroke::new(1.0, colour(palette.middle)));
            self.paint_name(ui, area, name, &bounds);
        }
    }
}
