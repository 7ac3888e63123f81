//! The space that cells live in: its size and how its edges join.

use super::{FLAT_LIMIT, Point, Rect, Span};
use crate::error::{Error, Remedy, Result};
use num_bigint::BigInt;
use num_integer::Integer;

/// How the edges of a grid join.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topology {
    /// Cells beyond an edge are dead. With both sides infinite this is the plane.
    Box,
    Torus,
    /// Top and bottom join with x mirrored; the sides join plainly.
    KleinRows,
    /// The sides join with y mirrored; top and bottom join plainly.
    KleinColumns,
    Cross,
    /// The top joins the left side, and the bottom joins the right side.
    Sphere,
}

/// A validated grid. A side of 0 is infinite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    pub(super) topology: Topology,
    pub(super) width: i64,
    pub(super) height: i64,
    /// Columns gained on crossing the bottom edge, and rows gained on crossing the right edge.
    pub(super) shift: (i64, i64),
}

impl Grid {
    pub const PLANE: Grid = Grid { topology: Topology::Box, width: 0, height: 0, shift: (0, 0) };
    /// The longest bounded side, as in Golly.
    pub const LONGEST_SIDE: u64 = 2_000_000_000;

    pub fn new(topology: Topology, width: u64, height: u64) -> Result<Grid> {
        Self::shifted(topology, width, height, (0, 0))
    }

    pub(super) fn shifted(topology: Topology, width: u64, height: u64, shift: (i64, i64)) -> Result<Grid> {
        use Topology::*;
        if width.max(height) > Self::LONGEST_SIDE {
            return Err(Error::limit(format!(
                "a {width}x{height} grid is too large: the limit for a side is {}",
                Self::LONGEST_SIDE
            ))
            .or([Remedy::Plane]));
        }
        let (width, height) = (width as i64, height as i64);
        let refuse = |why: &str| Err(Error::input(why));
        if (width == 0 || height == 0) && !(matches!(topology, Box | Torus) && shift == (0, 0)) {
            return refuse("only a box or an unshifted torus can have a side of 0, which means infinite");
        }
        if topology == Sphere && width != height {
            return refuse("a sphere must be square; give one number as its size");
        }
        // A twisted side moves by one cell at most, and only if its length is even.
        let twist = |shift: i64, side: i64| i64::from(shift != 0 && side % 2 == 0);
        let shift = match (topology, shift) {
            (_, (0, 0)) => (0, 0),
            (Torus, (x, 0)) => (x % width, 0),
            (Torus, (0, y)) => (0, y % height),
            (KleinRows, (x, 0)) => (twist(x, width), 0),
            (KleinColumns, (0, y)) => (0, twist(y, height)),
            (Torus, _) => return refuse("a torus can be shifted on one side only"),
            (KleinRows | KleinColumns, _) => return refuse("a Klein bottle can be shifted on its twisted side only"),
            _ => return refuse("only a torus or a Klein bottle can be shifted"),
        };
        Ok(if (width, height) == (0, 0) { Self::PLANE } else { Grid { topology, width, height, shift } })
    }

    /// The same kind of grid at another size.
    pub fn resized(&self, width: u64, height: u64) -> Result<Grid> {
        Self::shifted(self.topology, width, height, self.shift)
    }

    pub fn topology(&self) -> Topology {
        self.topology
    }

    pub fn width(&self) -> i64 {
        self.width
    }

    pub fn height(&self) -> i64 {
        self.height
    }

    pub fn shift(&self) -> (i64, i64) {
        self.shift
    }

    pub fn is_plane(&self) -> bool {
        *self == Self::PLANE
    }

    /// Whether both sides are bounded.
    pub fn is_finite(&self) -> bool {
        self.width != 0 && self.height != 0
    }

    /// The cell from which engines count their tiles and rasters their blocks: the top-left cell of a bounded
    /// side, and on an infinite side the centre of a macrocell tree, so that such a tree needs no realigning.
    pub fn anchor(&self) -> Point {
        Point::new(-(self.width / 2), if self.height == 0 { 1 } else { -(self.height / 2) })
    }

    /// The grid's cells, counted from the anchor. An infinite side ends further out than any run could reach.
    pub fn span(&self) -> Span {
        let side = |length: i64| if length == 0 { (-2 * FLAT_LIMIT, 2 * FLAT_LIMIT) } else { (0, length) };
        let (left, right) = side(self.width);
        let (top, bottom) = side(self.height);
        Span { left, top, right, bottom }
    }

    /// The grid's cells, or `None` for the plane.
    pub fn rect(&self) -> Option<Rect> {
        (!self.is_plane()).then(|| self.span().rect_from(&self.anchor()))
    }

    pub fn holds(&self, area: &Rect) -> bool {
        self.rect().is_none_or(|rect| rect.contains(area))
    }

    /// The part of an area that lies in the grid, if there is any.
    pub fn part_of(&self, area: &Rect) -> Option<Rect> {
        self.rect().map_or(Some(area.clone()), |rect| rect.intersection(area))
    }

    /// An area that is stretched to the whole of each bounded side. With no area, only a finite grid has one.
    pub fn whole_sides_around(&self, area: Option<Rect>) -> Option<Rect> {
        let Some((whole, area)) = self.rect().zip(area.clone()) else {
            return area.or(self.rect().filter(|_| self.is_finite()));
        };
        let [across, down] = [self.width, self.height].map(|side| if side == 0 { &area } else { &whole });
        Some(Rect::new(across.left.clone(), down.top.clone(), across.right.clone(), down.bottom.clone()))
    }

    /// Whether going one width to the right, or one height down, leads back to the same cell unmirrored.
    fn repeats(&self) -> (bool, bool) {
        match self.topology {
            Topology::Torus => (self.width != 0 && self.shift.1 == 0, self.height != 0 && self.shift.0 == 0),
            Topology::KleinRows => (true, false),
            Topology::KleinColumns => (false, true),
            Topology::Box | Topology::Cross | Topology::Sphere => (false, false),
        }
    }

    /// The tiles it takes to go round each axis that joins plainly at a tile boundary; 0 for any other axis.
    /// Such an axis has no edge to handle: its first and last tiles are simply neighbours.
    pub fn laps(&self, tile: (i64, i64)) -> (i64, i64) {
        let lap = |repeats: bool, side: i64, tile: i64| if repeats && side % tile == 0 { side / tile } else { 0 };
        (lap(self.repeats().0, self.width, tile.0), lap(self.repeats().1, self.height, tile.1))
    }

    /// The grid's own copy of a cell, on the axes that wrap in a view.
    pub fn wrapped(&self, cell: &Point) -> Point {
        self.nearest_copy(cell, &Point::default())
    }

    /// [`Self::wrapped`] in machine integers.
    pub fn wrapped_flat(&self, x: i64, y: i64) -> (i64, i64) {
        let wrap =
            |wraps: bool, at: i64, side: i64| if wraps { (at + side / 2).rem_euclid(side) - side / 2 } else { at };
        (wrap(self.wraps_in_view().0, x, self.width), wrap(self.wraps_in_view().1, y, self.height))
    }

    /// A move once round each axis that wraps in a view.
    pub fn laps_in_view(&self) -> impl Iterator<Item = Point> {
        let (across, down) = self.wraps_in_view();
        [across.then(|| Point::new(self.width, 0)), down.then(|| Point::new(0, self.height))].into_iter().flatten()
    }

    /// The moves that bring each part of an area onto the grid, if the area is no larger. On a torus, what hangs over one
    /// edge comes in at the other.
    pub fn moves_onto(&self, area: &Rect) -> Vec<Point> {
        let first = self.wrapped(&area.corner()).minus(&area.corner());
        self.laps_in_view()
            .fold(vec![first], |moves, lap| moves.iter().flat_map(|by| [by.clone(), by.minus(&lap)]).collect())
    }

    /// The copy of a cell within half a lap of `centre`, on the axes that wrap in a view.
    pub fn nearest_copy(&self, cell: &Point, centre: &Point) -> Point {
        let wrap = |wraps: bool, at: &BigInt, centre: &BigInt, side: i64| {
            if wraps { (at - centre + side / 2).mod_floor(&side.into()) - side / 2 + centre } else { at.clone() }
        };
        let (across, down) = self.wraps_in_view();
        Point { x: wrap(across, &cell.x, &centre.x, self.width), y: wrap(down, &cell.y, &centre.y, self.height) }
    }

    /// The axes on which a picture of the grid tiles without a break, so that a view can pan across the edge.
    pub fn wraps_in_view(&self) -> (bool, bool) {
        if self.topology == Topology::Torus { self.repeats() } else { (false, false) }
    }
}
