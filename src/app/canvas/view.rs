//! The camera as the user steers it, and where cells are in the window.

use crate::geom::{Grid, Point, Rect};
use crate::render::Camera;
use egui::Pos2;

/// How quickly a zoom closes on its target, in seconds.
const ZOOM_TIME: f64 = 0.045;

pub struct View {
    pub camera: Camera,
    /// The top-left of the picture, in the window's pixels.
    pub corner: [u32; 2],
    pixels_per_point: f32,
    /// The screen's own pixels a point, which the size of the text does not change.
    pub density: f32,
    pub follows: bool,
    /// The zoom being closed on, and the pixel that stays put.
    zooming: Option<(f64, [f64; 2])>,
    /// An area to fit once the picture's size is known.
    to_fit: Option<Rect>,
    /// The area last fitted and the camera that showed it. Until that moves, a change of size fits it again.
    fitted: Option<(Rect, Camera)>,
}

impl View {
    pub fn new() -> Self {
        Self {
            camera: Camera::new([1.0; 2], 2.0),
            corner: [0; 2],
            pixels_per_point: 1.0,
            density: 1.0,
            follows: false,
            zooming: None,
            to_fit: None,
            fitted: None,
        }
    }

    /// Log₂ of the points that a cell takes.
    pub fn zoom(&self) -> f64 {
        self.camera.zoom - f64::from(self.density).log2()
    }

    /// The closest zoom: 64 points a cell.
    fn closest(&self) -> f64 {
        6.0 + f64::from(self.density).log2()
    }

    pub fn fit(&mut self, area: Rect) {
        (self.to_fit, self.zooming) = (Some(area), None);
    }

    /// Fits the area again if it has left the picture or become small in it.
    pub fn follow(&mut self, area: Rect) {
        if !self.camera.visible().contains(&area)
            || self.camera.zoom_to_fit(&area).min(self.closest() - 1.0) > self.camera.zoom + 1.0
        {
            self.camera.centre_on(&area);
            self.camera.zoom = (self.camera.zoom_to_fit(&area) - 0.3).min(self.closest() - 1.0);
        }
    }

    pub fn centre_on(&mut self, area: &Rect) {
        self.follows = false;
        self.camera.centre_on(area);
    }

    pub fn look_at(&mut self, area: &Rect, pixels: f64) {
        self.centre_on(area);
        self.camera.zoom = pixels.log2().clamp(Camera::FURTHEST, Camera::CLOSEST);
    }

    pub fn pan(&mut self, pixels: [f64; 2]) {
        self.follows = false;
        self.camera.pan(pixels);
    }

    pub(super) fn middle(&self) -> [f64; 2] {
        self.camera.size.map(|pixels| pixels / 2.0)
    }

    pub(super) fn zoom_to(&mut self, zoom: impl FnOnce(f64) -> f64, about: [f64; 2]) {
        let target = zoom(self.zooming.map_or(self.camera.zoom, |(target, _)| target));
        (self.zooming, self.follows) = (Some((target.clamp(Camera::FURTHEST, self.closest()), about)), false);
    }

    /// Goes to the next power of two.
    pub fn zoom_by_key(&mut self, doublings: f64) {
        self.zoom_to(|zoom| (zoom + doublings).round(), self.middle());
    }

    pub fn set_scale(&mut self, points: f64) {
        let pixels = points * f64::from(self.density);
        self.zoom_to(|_| pixels.log2(), self.middle());
    }

    /// Follows the pointer as it drags the cells.
    pub(super) fn drag(&mut self, from: Pos2, to: Pos2) {
        self.pan([0, 1].map(|axis| f64::from((from[axis] - to[axis]) * self.pixels_per_point)));
    }

    pub(super) fn pixel(&self, position: Pos2) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(position[axis] * self.pixels_per_point) - f64::from(self.corner[axis]))
    }

    /// The cell at a pointer position, which names a whole pixel by its corner.
    pub(super) fn cell(&self, position: Pos2) -> Point {
        self.camera.cell_at(self.pixel(position).map(|pixels| (pixels + 0.01).floor() + 0.5))
    }

    /// The cell at a position, unless the grid is not drawn there.
    pub(super) fn shown_cell(&self, position: Pos2, grid: &Grid) -> Option<Point> {
        let (cell, pixel, middle) = (self.cell(position), self.pixel(position), self.middle());
        let [x, y] = self.camera.world_from_screen([pixel[0] - middle[0], pixel[1] - middle[1]]);
        let framed = |wraps: bool, cells: f64, side: i64| !wraps || cells.abs() <= side as f64 / 2.0;
        let in_grid = grid.rect().is_none_or(|rect| rect.has(&grid.wrapped(&cell)));
        (in_grid && framed(grid.wraps_in_view().0, x, grid.width()) && framed(grid.wraps_in_view().1, y, grid.height()))
            .then_some(cell)
    }

    /// Where a cell's top-left corner is in the window, kept near enough for egui to draw to.
    pub(super) fn position(&self, cell: &Point) -> Pos2 {
        let pixel = self.camera.pixel_of(cell);
        Pos2::from(
            [0, 1].map(|axis| (pixel[axis].clamp(-1e5, 1e5) as f32 + self.corner[axis] as f32) / self.pixels_per_point),
        )
    }

    pub(super) fn outline(&self, area: &Rect) -> [Pos2; 4] {
        let (right, bottom) = (&area.right + 1, &area.bottom + 1);
        let corners = [(&area.left, &area.top), (&right, &area.top), (&right, &bottom), (&area.left, &bottom)];
        corners.map(|(x, y)| self.position(&Point::new(x.clone(), y.clone())))
    }

    /// Takes the picture's place in the window, and fits what was waiting for that.
    pub(super) fn lay_out(&mut self, area: egui::Rect, context: &egui::Context) {
        self.pixels_per_point = context.pixels_per_point();
        self.density = self.pixels_per_point / context.zoom_factor();
        let pixels = |at: Pos2| [0, 1].map(|axis| (at[axis] * self.pixels_per_point).round().max(0.0) as u32);
        let (near, far) = (pixels(area.min), pixels(area.max));
        let (untouched, size) = (self.fitted.take().filter(|(_, camera)| *camera == self.camera), self.camera.size);
        // Even sides put the centre on a pixel's corner, so that cells of whole pixels are sharp.
        (self.corner, self.camera.size) =
            (near, [0, 1].map(|axis| f64::from((far[axis].saturating_sub(near[axis]) & !1).max(2))));
        if size == self.camera.size {
            self.fitted = untouched;
        } else {
            self.to_fit = self.to_fit.take().or(untouched.map(|(area, _)| area));
        }
        if let Some(area) = self.to_fit.take_if(|_| self.camera.size[1] > 2.0) {
            self.camera.fit(&area);
            self.camera.zoom = self.camera.zoom.min(self.closest() - 1.0);
            self.fitted = Some((area, self.camera.clone()));
        }
    }

    pub(super) fn animate(&mut self, ui: &egui::Ui) {
        if let Some((target, about)) = self.zooming {
            let gap = (target - self.camera.zoom)
                * (-f64::from(ui.input(|input| input.stable_dt).clamp(0.005, 0.1)) / ZOOM_TIME).exp();
            self.zooming = self.zooming.filter(|_| gap.abs() > 0.004);
            self.camera.zoom_about(if self.zooming.is_some() { target - gap } else { target }, about);
            ui.ctx().request_repaint();
        }
    }
}
