//! Where the window looks. The centre is a whole cell of any size plus a fraction, so no distance costs precision.

use crate::engine::View;
use crate::geom::{Grid, Point, Rect};
use crate::rule::{Lattice, Rule};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, ToPrimitive};

/// The height of a row of hexagons that are one apart.
const HEX_ROW: f64 = 0.866_025_403_784_438_6;
/// Views start and end on multiples of this many blocks, so that a small pan needs no new raster.
const SNAP: i64 = 32;
/// The furthest zoom at which states keep their own colours: nearly three cells a pixel.
const FURTHEST_STATES: f64 = -1.5;
/// The most blocks in a raster, which keeps it within any device's buffer limit.
const MOST_BLOCKS: f64 = 24e6;

#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// The cell at the centre of the picture, and how far into it, from 0 to 1.
    pub centre: Point,
    pub fraction: [f64; 2],
    /// Log₂ of the pixels a cell takes.
    pub zoom: f64,
    /// The picture's size in pixels. Pixel positions count from its top-left corner.
    pub size: [f64; 2],
    /// Whether rows are sheared and drawn as hexagons.
    pub hexagonal: bool,
    /// Whether the states have colours of their own, which are worth a raster of several cells a pixel.
    pub keeps_states: bool,
}

fn float(number: &BigInt) -> f64 {
    number.to_f64().unwrap_or(0.0).clamp(-1e305, 1e305)
}

impl Camera {
    /// Enough for 64 points a cell at a scale factor of 4.
    pub const CLOSEST: f64 = 8.0;
    pub const FURTHEST: f64 = -1000.0;

    pub fn new(size: [f64; 2], zoom: f64) -> Self {
        Self { centre: Point::default(), fraction: [0.0; 2], zoom, size, hexagonal: false, keeps_states: false }
    }

    pub fn suit(&mut self, rule: &Rule) {
        self.hexagonal = rule.lattice() == Lattice::Hexagonal;
        self.keeps_states = rule.looks().is_some() && rule.states() > 2;
    }

    /// Looks at the same cells as another, at the same scale.
    pub fn look_like(&mut self, other: &Camera) {
        self.centre = other.centre.clone();
        self.fraction = other.fraction;
        self.zoom = other.zoom;
    }

    /// A move in pixels as a move in cells.
    pub fn world_from_screen(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [x, y] = [x, y].map(|pixels| pixels * (-self.zoom).exp2());
        if self.hexagonal { [x + y / HEX_ROW / 2.0, y / HEX_ROW] } else { [x, y] }
    }

    /// A move in cells as a move in pixels.
    pub fn screen_from_world(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [x, y] = [x, y].map(|cells| cells * self.zoom.exp2());
        if self.hexagonal { [x - y / 2.0, y * HEX_ROW] } else { [x, y] }
    }

    /// Moves the centre by a number of cells.
    pub fn shift(&mut self, cells: [f64; 2]) {
        for (axis, centre) in [&mut self.centre.x, &mut self.centre.y].into_iter().enumerate() {
            let to = self.fraction[axis] + cells[axis];
            *centre += BigInt::from_f64(to.floor()).unwrap_or_default();
            self.fraction[axis] = to - to.floor();
        }
    }

    /// Moves the centre by a number of pixels.
    pub fn pan(&mut self, pixels: [f64; 2]) {
        self.shift(self.world_from_screen(pixels));
    }

    /// Changes the zoom, keeping what is at `pixel` there.
    pub fn zoom_about(&mut self, zoom: f64, pixel: [f64; 2]) {
        let offset = [pixel[0] - self.size[0] / 2.0, pixel[1] - self.size[1] / 2.0];
        let before = self.world_from_screen(offset);
        self.zoom = zoom.clamp(Self::FURTHEST, Self::CLOSEST);
        let after = self.world_from_screen(offset);
        self.shift([before[0] - after[0], before[1] - after[1]]);
    }

    /// The cell under a pixel position. On a torus it may lie in a copy of the grid.
    pub fn cell_at(&self, pixel: [f64; 2]) -> Point {
        let mut probe = self.clone();
        probe.pan([pixel[0] - self.size[0] / 2.0, pixel[1] - self.size[1] / 2.0]);
        if !self.hexagonal {
            return probe.centre;
        }
        // A hexagon is the points nearest to its centre.
        let distance = |&(dx, dy): &(i64, i64)| {
            let x = probe.fraction[0] - 0.5 - dx as f64;
            let y = probe.fraction[1] - 0.5 - dy as f64;
            x * x - x * y + y * y
        };
        let nearest =
            crate::geom::Span::sized(-1, -1, 3, 3).points().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        probe.centre.plus(&nearest.map_or_else(Point::default, |(dx, dy)| Point::new(dx, dy)))
    }

    /// The pixel position of a cell's top-left corner.
    pub fn pixel_of(&self, cell: &Point) -> [f64; 2] {
        let offset = cell.minus(&self.centre);
        let [x, y] = self.screen_from_world([float(&offset.x) - self.fraction[0], float(&offset.y) - self.fraction[1]]);
        [x + self.size[0] / 2.0, y + self.size[1] / 2.0]
    }

    pub fn centre_on(&mut self, area: &Rect) {
        let (x, y): (BigInt, BigInt) = (&area.left + &area.right + 1, &area.top + &area.bottom + 1);
        self.fraction = [&x, &y].map(|twice| if twice.is_odd() { 0.5 } else { 0.0 });
        self.centre = Point::new(x >> 1, y >> 1);
    }

    /// The width and height of an area as it is drawn, in cells' widths.
    fn extent_of(&self, area: &Rect) -> [f64; 2] {
        let [width, height] = [area.width(), area.height()].map(|cells| float(&cells.into()));
        if self.hexagonal { [width + height / 2.0, height * HEX_ROW] } else { [width, height] }
    }

    /// The size of the picture that just holds an area.
    pub fn pixels_for(&self, area: &Rect) -> [f64; 2] {
        self.extent_of(area).map(|cells| cells * self.zoom.exp2())
    }

    /// The closest zoom at which an area fits, with a little room around it.
    pub fn zoom_to_fit(&self, area: &Rect) -> f64 {
        let [width, height] = self.extent_of(area);
        let pixels = 0.94 * (self.size[0] / width).min(self.size[1] / height);
        // Whole pixels keep the cells all one size.
        (if pixels >= 3.0 { pixels.floor() } else { pixels }).log2().clamp(Self::FURTHEST, Self::CLOSEST)
    }

    pub fn fit(&mut self, area: &Rect) {
        self.zoom = self.zoom_to_fit(area);
        self.centre_on(area);
    }

    /// The cells that the picture touches.
    pub fn visible(&self) -> Rect {
        Rect::spanning(&self.cell_at([0.0; 2]), &self.cell_at(self.size))
    }

    /// Brings the centre back into the grid on each axis that wraps, and near it on any other bounded axis.
    pub fn keep_near(&mut self, grid: &Grid) {
        self.centre = grid.wrapped(&self.centre);
        if let Some(Rect { left, top, right, bottom }) = grid.rect() {
            self.centre =
                Point::new(self.centre.x.clone().clamp(left, right), self.centre.y.clone().clamp(top, bottom));
        }
    }

    /// The raster that this picture needs: about a block a pixel, with a margin for the pan that is to come.
    pub fn view(&self, grid: &Grid) -> View {
        let reach = self.world_from_screen(self.size.map(|pixels| pixels / 2.0 + 48.0));
        let shows_states = self.keeps_states && self.zoom >= FURTHEST_STATES;
        let mut scale = if shows_states { 0 } else { (-self.zoom).round().max(0.0) as u32 };
        while 4.0 * (reach[0] / f64::from(scale).exp2()) * (reach[1] / f64::from(scale).exp2()) > MOST_BLOCKS {
            scale += 1;
        }
        let centre = self.centre.minus(&grid.anchor());
        let laps = View::laps(grid, scale);
        let axis = |centre: BigInt, reach: f64, lap: i64, side: i64| -> (BigInt, u32) {
            let reach = (reach / f64::from(scale).exp2()) as i64 + 2;
            let first = ((centre >> scale) - reach).div_floor(&SNAP.into()) * SNAP;
            let count = (2 * reach / SNAP + 2) * SNAP;
            match (lap, side) {
                (_, 0) => (first, count as u32),
                (0, _) => {
                    let blocks = ((side - 1) >> scale.min(63)) + 1;
                    (first.clamp(BigInt::ZERO, (blocks - count).max(0).into()), count.min(blocks) as u32)
                }
                _ if count >= lap => (BigInt::ZERO, lap as u32),
                _ => (first.mod_floor(&lap.into()), count as u32),
            }
        };
        let (left, width) = axis(centre.x, reach[0], laps.0, grid.width());
        let (top, height) = axis(centre.y, reach[1], laps.1, grid.height());
        View { corner: Point::new(left, top), scale, width, height }
    }
}
