//! The grid's part of the window: the camera, the mouse, and the outlines drawn over the cells.

use super::style::colour;
use crate::geom::{Grid, Point, Rect};
use crate::pattern::{Pattern, Run};
use crate::render::{Camera, Palette};
use crate::rule::Orientation;
use crate::session::{Command, Edit};
use egui::{CursorIcon, Event, PointerButton, Pos2, Stroke};

/// How quickly a zoom closes on its target, in seconds.
const ZOOM_TIME: f64 = 0.045;
/// A press that moves less than this many points is a click.
const CLICK_SLACK: f32 = 4.0;
/// A larger pattern is previewed by its outline alone.
const MOST_PREVIEW_CELLS: u32 = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// Drag pans, and a click toggles a cell.
    Move,
    Draw,
    Erase,
    Pick,
    Select,
}

/// A pattern that follows the pointer until a click puts it down.
pub struct Floating {
    /// With its centre at (0, 0).
    cells: Pattern,
    bounds: Rect,
    runs: Vec<Run>,
}

impl Floating {
    pub fn new(cells: &Pattern) -> Option<Floating> {
        let bounds = cells.bounds()?;
        let half = |side: num_bigint::BigUint| -num_bigint::BigInt::from(side / 2u8);
        let (cells, mut runs) = (cells.moved_to(&Point::new(half(bounds.width()), half(bounds.height()))), Vec::new());
        if cells.population() <= MOST_PREVIEW_CELLS.into() {
            // One too wide to list has only its outline too.
            _ = cells.for_each_run(&Point::default(), |run| {
                runs.push(run);
                Ok(())
            });
        }
        Some(Floating { bounds: cells.bounds()?, cells, runs })
    }

    pub fn oriented(&self, orientation: Orientation) -> Option<Floating> {
        Floating::new(&self.cells.oriented(orientation, &self.bounds))
    }
}

enum Drag {
    /// With where it began, for as long as it may still be a click.
    Pan {
        last: Pos2,
        click: Option<Pos2>,
    },
    Stroke(Point),
    Select {
        from: Point,
        at: Pos2,
    },
}

pub struct Canvas {
    pub camera: Camera,
    /// The top-left of the picture, in the window's pixels.
    pub corner: [u32; 2],
    pub pixels_per_point: f32,
    pub tool: Tool,
    /// The state that is drawn.
    pub pen: u8,
    pub selection: Option<Rect>,
    pub floating: Option<Floating>,
    pub follows: bool,
    /// The cell under the pointer.
    pub hovered: Option<Point>,
    /// The zoom being closed on, and the pixel that stays put.
    zooming: Option<(f64, [f64; 2])>,
    /// An area to fit once the picture's size is known.
    to_fit: Option<Rect>,
    /// The area last fitted and the camera that showed it. Until that moves, a change of size fits it again.
    fitted: Option<(Rect, Camera)>,
    drag: Option<(PointerButton, Drag)>,
}

impl Canvas {
    pub fn new() -> Self {
        Self {
            camera: Camera::new([1.0; 2], 2.0),
            corner: [0; 2],
            pixels_per_point: 1.0,
            tool: Tool::Move,
            pen: 1,
            selection: None,
            floating: None,
            follows: false,
            hovered: None,
            zooming: None,
            to_fit: None,
            fitted: None,
            drag: None,
        }
    }

    /// The closest zoom: 64 points a cell.
    fn closest(&self) -> f64 {
        6.0 + f64::from(self.pixels_per_point).log2()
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

    fn middle(&self) -> [f64; 2] {
        self.camera.size.map(|pixels| pixels / 2.0)
    }

    fn zoom_to(&mut self, zoom: impl FnOnce(f64) -> f64, about: [f64; 2]) {
        let target = zoom(self.zooming.map_or(self.camera.zoom, |(target, _)| target));
        (self.zooming, self.follows) = (Some((target.clamp(Camera::FURTHEST, self.closest()), about)), false);
    }

    /// Goes to the next power of two.
    pub fn zoom_by_key(&mut self, doublings: f64) {
        self.zoom_to(|zoom| (zoom + doublings).round(), self.middle());
    }

    pub fn set_scale(&mut self, points: f64) {
        let pixels = points * f64::from(self.pixels_per_point);
        self.zoom_to(|_| pixels.log2(), self.middle());
    }

    pub fn picked(&mut self, state: u8) {
        (self.pen, self.tool) = if state == 0 { (self.pen, Tool::Erase) } else { (state, Tool::Draw) };
    }

    fn pixel(&self, position: Pos2) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(position[axis] * self.pixels_per_point) - f64::from(self.corner[axis]))
    }

    /// The cell at a pointer position, which names a whole pixel by its corner.
    fn cell(&self, position: Pos2) -> Point {
        self.camera.cell_at(self.pixel(position).map(|pixels| (pixels + 0.01).floor() + 0.5))
    }

    /// The cell at a position, unless the grid is not drawn there.
    fn shown_cell(&self, position: Pos2, grid: &Grid) -> Option<Point> {
        let (cell, pixel, middle) = (self.cell(position), self.pixel(position), self.middle());
        let [x, y] = self.camera.world_from_screen([pixel[0] - middle[0], pixel[1] - middle[1]]);
        let framed = |wraps: bool, cells: f64, side: i64| !wraps || cells.abs() <= side as f64 / 2.0;
        let in_grid = grid.rect().is_none_or(|rect| rect.contains(&Rect::sized(&grid.wrapped(&cell), 1, 1)));
        (in_grid && framed(grid.wraps_in_view().0, x, grid.width()) && framed(grid.wraps_in_view().1, y, grid.height()))
            .then_some(cell)
    }

    fn press(&mut self, button: PointerButton, at: Pos2, grid: &Grid, outbox: &mut Vec<Command>) {
        let (cell, close) = (self.shown_cell(at, grid), self.camera.zoom >= -0.01);
        let drag = match (button, self.tool, cell) {
            (PointerButton::Primary, _, Some(cell)) if self.floating.is_some() => {
                outbox.extend(
                    self.floating.take().map(|floating| Command::Edit(Edit::Paste(floating.cells.moved(&cell)))),
                );
                return;
            }
            (PointerButton::Primary, Tool::Draw | Tool::Erase, Some(cell)) if close => {
                outbox.push(Command::Edit(Edit::Touch {
                    cell: cell.clone(),
                    state: if self.tool == Tool::Erase { 0 } else { self.pen },
                }));
                Drag::Stroke(cell)
            }
            (PointerButton::Primary, Tool::Pick, Some(cell)) => return outbox.push(Command::Pick(cell)),
            (PointerButton::Primary, Tool::Select, _) => {
                self.selection = None;
                Drag::Select { from: self.cell(at), at }
            }
            (PointerButton::Primary, Tool::Move, Some(_)) if close => Drag::Pan { last: at, click: Some(at) },
            _ => Drag::Pan { last: at, click: None },
        };
        self.drag = Some((button, drag));
    }

    fn drag_to(&mut self, to: Pos2, grid: &Grid, outbox: &mut Vec<Command>) {
        let Some((button, mut drag)) = self.drag.take() else { return };
        match &mut drag {
            Drag::Pan { click: Some(start), .. } if start.distance(to) < CLICK_SLACK => {}
            Drag::Pan { last, click } => {
                self.pan([0, 1].map(|axis| f64::from((last[axis] - to[axis]) * self.pixels_per_point)));
                (*last, *click) = (to, None);
            }
            Drag::Stroke(last) => {
                if let Some(cell) = self.shown_cell(to, grid).filter(|cell| cell != last) {
                    outbox.push(Command::Edit(Edit::Stroke { from: std::mem::replace(last, cell.clone()), to: cell }));
                }
            }
            Drag::Select { at, .. } if self.selection.is_none() && at.distance(to) < CLICK_SLACK => {}
            Drag::Select { from, .. } => {
                // A selection cannot cross a torus's edge, so it keeps to the lap that holds its middle.
                let area = Rect::spanning(from, &self.cell(to));
                let middle = Point::new((&area.left + &area.right) >> 1, (&area.top + &area.bottom) >> 1);
                let area = Rect::sized(
                    &area.corner().plus(&grid.wrapped(&middle).minus(&middle)),
                    area.width(),
                    area.height(),
                );
                self.selection = grid.rect().map_or(Some(area.clone()), |rect| rect.intersection(&area));
            }
        }
        self.drag = Some((button, drag));
    }

    /// Every event is taken in turn, so a fast stroke keeps its shape however slow the frames are.
    fn read_pointer(&mut self, ui: &egui::Ui, area: egui::Rect, grid: &Grid, outbox: &mut Vec<Command>) {
        let over = |at: Pos2| {
            area.contains(at)
                && ui.ctx().layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
                && !egui::Popup::is_any_open(ui.ctx())
        };
        let (events, pointer) = ui.input(|input| (input.events.clone(), input.pointer.latest_pos()));
        let pointer = pointer.filter(|&at| over(at));
        let about = pointer.map(|at| if self.shown_cell(at, grid).is_some() { self.pixel(at) } else { self.middle() });
        for event in events {
            match (event, about) {
                (Event::PointerButton { pos, button, pressed: true, .. }, _) if over(pos) && self.drag.is_none() => {
                    self.press(button, pos, grid, outbox)
                }
                (Event::PointerButton { button, pressed: false, .. }, _) => {
                    if let Some((_, Drag::Pan { click: Some(at), .. })) = self.drag.take_if(|(held, _)| *held == button)
                    {
                        outbox.push(Command::Edit(Edit::Touch { cell: self.cell(at), state: self.pen }));
                    }
                }
                (Event::PointerMoved(to), _) => self.drag_to(to, grid, outbox),
                (Event::MouseWheel { unit, delta, .. }, Some(about)) => {
                    let doublings = f64::from(delta.y) * if unit == egui::MouseWheelUnit::Point { 0.01 } else { 0.5 };
                    self.zoom_to(|zoom| zoom + doublings, about);
                }
                (Event::Zoom(factor), Some(about)) => self.zoom_to(|zoom| zoom + f64::from(factor).log2(), about),
                _ => {}
            }
        }
        self.hovered = pointer.and_then(|at| self.shown_cell(at, grid));
        if pointer.is_some() {
            ui.ctx().set_cursor_icon(match (&self.drag, self.tool) {
                (Some((_, Drag::Pan { click: None, .. })), _) => CursorIcon::Grabbing,
                (_, Tool::Move) if self.floating.is_none() => CursorIcon::Default,
                _ => CursorIcon::Crosshair,
            });
        }
    }

    /// Where a cell's top-left corner is in the window, kept near enough for egui to draw to.
    fn position(&self, cell: &Point) -> Pos2 {
        let pixel = self.camera.pixel_of(cell);
        Pos2::from(
            [0, 1].map(|axis| (pixel[axis].clamp(-1e5, 1e5) as f32 + self.corner[axis] as f32) / self.pixels_per_point),
        )
    }

    fn outline(&self, area: &Rect) -> Vec<Pos2> {
        let (right, bottom) = (&area.right + 1, &area.bottom + 1);
        let corners = [(&area.left, &area.top), (&right, &area.top), (&right, &bottom), (&area.left, &bottom)];
        corners.map(|(x, y)| self.position(&Point::new(x.clone(), y.clone()))).to_vec()
    }

    fn paint(&self, painter: &egui::Painter, grid: &Grid, palette: &Palette) {
        let accent = colour(palette.accent);
        let mark = |area: &Rect, fill: f32| {
            painter.add(egui::Shape::convex_polygon(
                self.outline(area),
                accent.gamma_multiply(fill),
                Stroke::new(1.5, accent),
            ))
        };
        if let Some(area) = &self.selection {
            let middle = Point::new((&area.left + &area.right) >> 1, (&area.top + &area.bottom) >> 1);
            let lap = grid.nearest_copy(&middle, &self.camera.centre).minus(&middle);
            mark(&Rect::sized(&area.corner().plus(&lap), area.width(), area.height()), 0.16);
        }
        if let Some((floating, at)) = self.floating.as_ref().zip(self.hovered.as_ref()) {
            mark(
                &Rect::sized(&floating.bounds.corner().plus(at), floating.bounds.width(), floating.bounds.height()),
                0.06,
            );
            for run in &floating.runs {
                let cells = self.outline(&Rect::sized(&at.plus(&Point::new(run.x, run.y)), run.length, 1));
                painter.add(egui::Shape::convex_polygon(cells, accent.gamma_multiply(0.85), Stroke::NONE));
            }
        }
    }

    /// Takes up the space that is left, and returns it.
    pub fn ui(&mut self, ui: &mut egui::Ui, grid: &Grid, palette: &Palette, outbox: &mut Vec<Command>) -> egui::Rect {
        let area = ui.available_rect_before_wrap();
        self.pixels_per_point = ui.pixels_per_point();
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
        self.read_pointer(ui, area, grid, outbox);
        if let Some((target, about)) = self.zooming {
            let gap = (target - self.camera.zoom)
                * (-f64::from(ui.input(|input| input.stable_dt).clamp(0.005, 0.1)) / ZOOM_TIME).exp();
            self.zooming = self.zooming.filter(|_| gap.abs() > 0.004);
            self.camera.zoom_about(if self.zooming.is_some() { target - gap } else { target }, about);
            ui.ctx().request_repaint();
        }
        // A stroke or selection under way holds cells of the lap that it began in.
        if !matches!(self.drag, Some((_, Drag::Stroke(_) | Drag::Select { .. }))) {
            self.camera.keep_near(grid);
        }
        self.paint(&ui.painter_at(area), grid, palette);
        area
    }
}
