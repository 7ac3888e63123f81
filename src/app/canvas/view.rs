//! The camera as the user steers it, and where cells are in the window.

use crate::format::viewer::Script;
use crate::geom::{Grid, Point, Rect};
use crate::render::Camera;
use crate::script::Viewport;
use crate::session::{FirstView, Status};
use crate::source::Sight;
use egui::Pos2;
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

/// How quickly a zoom closes on its target, in seconds.
const ZOOM_TIME: f64 = 0.045;
/// A zoom that is within so many doublings of its target is there.
const ZOOM_TOLERANCE: f64 = 0.004;

/// Where a view is to look.
#[derive(Clone)]
pub struct Aim {
    pub area: Rect,
    /// The points that a cell takes, or else as many as fit.
    pub scale: Option<f64>,
    /// Cells from the middle of the area.
    pub offset: [f64; 2],
}

#[derive(Clone)]
pub struct View {
    pub camera: Camera,
    /// The picture's place in the window.
    pub(super) area: egui::Rect,
    /// The top-left of that, in pixels.
    pub corner: [u32; 2],
    pixels_per_point: f32,
    /// The screen's own pixels a point, which the size of the text does not change.
    pub density: f32,
    pub follows: bool,
    /// The zoom being closed on, and the pixel that stays put.
    zooming: Option<(f64, [f64; 2])>,
    /// Where to look once the picture's size is known.
    aiming: Option<Aim>,
    /// The last aim and the camera that it gave. Until that moves, a change of size aims it again.
    aimed: Option<(Aim, Camera)>,
    /// The generation that the camera has tracked a moving pattern to.
    tracked: BigUint,
    /// The number of the last aim that a script gave it.
    obeyed: u64,
}

impl View {
    pub fn new() -> Self {
        Self {
            camera: Camera::new([1.0; 2], 2.0),
            area: egui::Rect::NOTHING,
            corner: [0; 2],
            pixels_per_point: 1.0,
            density: 1.0,
            follows: false,
            zooming: None,
            aiming: None,
            aimed: None,
            tracked: BigUint::ZERO,
            obeyed: 0,
        }
    }

    /// The first view of a new tab, which comes after the one that this is of.
    pub(super) fn for_tab(&self, status: &Status, script: &Script) -> View {
        let mut view = View { tracked: status.generation.clone(), ..self.clone() };
        match &status.first_view {
            FirstView::Same => {}
            FirstView::Stored(camera) => {
                view = View { follows: false, zooming: None, aiming: None, aimed: None, ..view };
                view.camera.look_like(camera);
            }
            FirstView::At(Sight { centre, scale }) => {
                view.aim(Aim { area: Rect::spanning(centre, centre), scale: Some(*scale), offset: [0.0; 2] });
                view.follows = false;
            }
            FirstView::Fit(area) => {
                view.aim(Aim { area: area.clone(), scale: script.zoom, offset: script.offset });
                view.follows = script.fits;
                view.tracked = status.first_generation.clone();
            }
        }
        view
    }

    /// Looks where a script has said, if that is news.
    pub(super) fn obey(&mut self, aim: Option<&(u64, Viewport)>) {
        if let Some((number, Viewport { centre, mag })) = aim.filter(|(number, _)| *number != self.obeyed) {
            self.obeyed = *number;
            let scale = (*mag as f64).max(Camera::FURTHEST).exp2() / f64::from(self.density);
            self.aim(Aim { area: Rect::spanning(centre, centre), scale: Some(scale), offset: [0.0; 2] });
        }
    }

    /// Keeps up with a pattern that moves at `velocity`, if there is one.
    pub(super) fn track(&mut self, generation: &BigUint, velocity: Option<[f64; 2]>) {
        if self.aiming.is_some() {
            return;
        }
        let generations =
            (BigInt::from(generation.clone()) - BigInt::from(self.tracked.clone())).to_f64().unwrap_or(0.0);
        self.tracked = generation.clone();
        if let Some(cells) = velocity.map(|velocity| velocity.map(|speed| speed * generations))
            && cells.iter().all(|cells| cells.is_finite())
        {
            self.camera.shift(cells);
        }
    }

    /// Log₂ of the points that a cell takes.
    pub fn zoom(&self) -> f64 {
        self.camera.zoom - f64::from(self.density).log2()
    }

    pub fn sight(&self) -> Sight {
        Sight { centre: self.camera.centre.clone(), scale: self.zoom().exp2() }
    }

    /// The closest zoom: 64 points a cell.
    fn closest(&self) -> f64 {
        6.0 + f64::from(self.density).log2()
    }

    pub fn aim(&mut self, aim: Aim) {
        self.aiming = Some(aim);
        self.zooming = None;
    }

    pub fn is_aiming(&self) -> bool {
        // A picture with no room is never aimed.
        self.aiming.is_some() && (self.area == egui::Rect::NOTHING || self.camera.size[1] > 2.0)
    }

    pub fn fit(&mut self, area: Rect) {
        self.aim(Aim { area, scale: None, offset: [0.0; 2] });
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

    pub fn pan(&mut self, pixels: [f64; 2]) {
        self.finish_zoom();
        self.follows = false;
        self.camera.pan(pixels);
    }

    pub(super) fn middle(&self) -> [f64; 2] {
        self.camera.size.map(|pixels| pixels / 2.0)
    }

    pub(super) fn zoom_to(&mut self, zoom: impl FnOnce(f64) -> f64, about: [f64; 2]) {
        let target = zoom(self.zooming.map_or(self.camera.zoom, |(target, _)| target));
        self.zooming = Some((target.clamp(Camera::FURTHEST, self.closest()), about));
        self.follows = false;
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
        let cell = self.cell(position);
        let pixel = self.pixel(position);
        let middle = self.middle();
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

    /// The same for a place that is so many cells from one's top-left corner.
    pub(super) fn position_near(&self, cell: &Point, offset: [f64; 2]) -> Pos2 {
        let whole = offset.map(|cells| cells.floor().clamp(-1e18, 1e18) as i64);
        let pixels = self.camera.screen_from_world([0, 1].map(|axis| offset[axis] - offset[axis].floor()));
        let cell = cell.plus(&Point::new(whole[0], whole[1]));
        self.position(&cell) + egui::Vec2::from(pixels.map(|pixels| pixels as f32 / self.pixels_per_point))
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
        let near = pixels(area.min);
        let far = pixels(area.max);
        // Even sides put the centre on a pixel's corner, so that cells of whole pixels are sharp.
        let size = [0, 1].map(|axis| f64::from((far[axis].saturating_sub(near[axis]) & !1).max(2)));
        self.aimed.take_if(|(_, camera)| *camera != self.camera);
        if size != self.camera.size {
            self.aiming = self.aiming.take().or(self.aimed.take().map(|(aim, _)| aim));
        }
        self.area = area;
        self.corner = near;
        self.camera.size = size;
        if let Some(aim) = self.aiming.take_if(|_| size[1] > 2.0) {
            self.camera.fit(&aim.area);
            self.camera.zoom = match aim.scale {
                Some(points) => (points * f64::from(self.density)).log2().clamp(Camera::FURTHEST, Camera::CLOSEST),
                None => self.camera.zoom.min(self.closest() - 1.0),
            };
            self.camera.shift(aim.offset);
            self.aimed = Some((aim, self.camera.clone()));
        }
    }

    /// Ends a zoom at once, so that a click lands where it would a moment later.
    pub(super) fn finish_zoom(&mut self) {
        if let Some((target, about)) = self.zooming.take() {
            self.camera.zoom_about(target, about);
        }
    }

    pub(super) fn animate(&mut self, ui: &egui::Ui) {
        let Some((target, about)) = self.zooming else { return };
        let seconds = f64::from(ui.input(|input| input.stable_dt).clamp(0.005, 0.1));
        let gap = (target - self.camera.zoom) * (-seconds / ZOOM_TIME).exp();
        if gap.abs() > ZOOM_TOLERANCE {
            self.camera.zoom_about(target - gap, about)
        } else {
            self.finish_zoom()
        }
        ui.ctx().request_repaint();
    }
}
