//! Pictures of a world at a power-of-two scale, before they have colours.

use crate::device::Transient;
use crate::geom::{Grid, Point, Rect, Span};
use num_bigint::BigInt;

/// The value of a block in which every cell lives.
pub const FULL: u32 = 1 << 24;

/// A rectangle of blocks, each 2^`scale` cells on a side, counted from the grid's anchor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    pub corner: Point,
    pub scale: u32,
    pub width: u32,
    pub height: u32,
}

/// A stretch of a view that does not cross a joined edge.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub blocks: Span,
    /// Where its first block is in the raster.
    pub at: (i64, i64),
}

impl Part {
    /// The raster positions that the part fills.
    #[inline]
    pub fn in_raster(&self) -> Span {
        Span::sized(self.at.0, self.at.1, self.blocks.width(), self.blocks.height())
    }

    /// The part's cells, counted from the anchor.
    pub fn cells(&self, scale: u32) -> Span {
        let Span { left, top, right, bottom } = self.blocks;
        let scaled = |blocks: i64| (i128::from(blocks) << scale.min(62)).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        Span { left: scaled(left), top: scaled(top), right: scaled(right), bottom: scaled(bottom) }
            .meet(&Span::EVERYTHING)
    }

    /// The raster position of the block that holds a cell, counted from the anchor.
    pub fn position(&self, x: i64, y: i64, scale: u32) -> (i64, i64) {
        ((x >> scale.min(63)) - self.blocks.left + self.at.0, (y >> scale.min(63)) - self.blocks.top + self.at.1)
    }
}

impl View {
    /// The smallest view at `scale` that holds `area`.
    pub fn around(area: &Rect, grid: &Grid, scale: u32) -> View {
        let near = area.corner().minus(&grid.anchor());
        let far = area.far_corner().minus(&grid.anchor());
        let corner = Point::new(near.x >> scale, near.y >> scale);
        let count = |last: BigInt, first: &BigInt| u32::try_from((last >> scale) - first + 1).unwrap_or(u32::MAX);
        View { width: count(far.x, &corner.x), height: count(far.y, &corner.y), corner, scale }
    }

    /// How many blocks it takes to go once round each axis that wraps in a view; 0 for an axis that does not.
    pub fn laps(grid: &Grid, scale: u32) -> (i64, i64) {
        let blocks = |wraps: bool, side: i64| if wraps { ((side - 1) >> scale.min(63)) + 1 } else { 0 };
        (blocks(grid.wraps_in_view().0, grid.width()), blocks(grid.wraps_in_view().1, grid.height()))
    }

    /// This view as [`Self::parts`] needs it, whichever grid it was made for.
    pub fn within(self, grid: &Grid) -> View {
        let laps = Self::laps(grid, self.scale);
        let start =
            |at: BigInt, lap: i64| if lap == 0 { at } else { num_integer::Integer::mod_floor(&at, &lap.into()) };
        let count = |count: u32, lap: i64| if lap == 0 { count } else { count.min(lap as u32) };
        let corner = Point::new(start(self.corner.x, laps.0), start(self.corner.y, laps.1));
        View { corner, scale: self.scale, width: count(self.width, laps.0), height: count(self.height, laps.1) }
    }

    /// The view cut at the edges that it wraps around. A view that wraps starts within the grid and is no larger.
    pub fn parts(&self, grid: &Grid) -> Vec<Part> {
        let blocks = Rect::sized(&self.corner, self.width, self.height).span_from(&Point::default());
        let Some((left, top)) = self.corner.flat() else { return Vec::new() };
        let laps = Self::laps(grid, self.scale);
        let back = |lap: i64| if lap == 0 { vec![0] } else { vec![0, lap] };
        let inside = grid.span().in_tiles(1 << self.scale.min(62), 1 << self.scale.min(62));
        let mut parts = Vec::new();
        for (dx, dy) in back(laps.0).into_iter().flat_map(|dx| back(laps.1).into_iter().map(move |dy| (dx, dy))) {
            let blocks = blocks.moved(-dx, -dy).meet(&inside);
            parts.extend(
                (!blocks.is_empty()).then_some(Part { blocks, at: (blocks.left + dx - left, blocks.top + dy - top) }),
            );
        }
        parts
    }
}

/// A value for each block of a view, row by row. At scale 0 it is the cell's state. Above that it is the share of
/// non-zero cells, out of [`FULL`], and at least 1 if there are any; it is exact up to scale 12.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Raster {
    pub view: View,
    pub values: Vec<u32>,
}

/// A raster's values, wherever its engine made them.
pub enum Values {
    Host(Vec<u32>),
    Device(Transient),
}

/// What `count` cells add to their block's value, above scale 0.
#[inline]
pub fn shade(count: u32, scale: u32) -> u32 {
    if scale <= 12 { count << (24 - 2 * scale) } else { count.unbounded_shr(2 * scale - 24).max(count.min(1)) }
}

impl Raster {
    pub fn blank(view: &View) -> Raster {
        Raster { view: view.clone(), values: vec![0; view.width as usize * view.height as usize] }
    }

    /// Adds to the value at a raster position, if that lies in `part`.
    #[inline]
    pub fn add(&mut self, part: &Part, x: i64, y: i64, value: u32) {
        if part.in_raster().has(x, y) {
            let block = &mut self.values[y as usize * self.view.width as usize + x as usize];
            *block = block.saturating_add(value);
        }
    }

    /// Adds a square of bits whose top-left block is at (x, y), at a scale at which it covers whole blocks.
    /// `row(plane, y)` gives its cells, `side` of them, the leftmost in bit 0.
    #[inline(always)]
    pub fn add_square(
        &mut self,
        part: &Part,
        (x, y): (i64, i64),
        side: usize,
        planes: usize,
        row: impl Fn(usize, usize) -> u64,
    ) {
        let scale = self.view.scale;
        let block = 1 << scale;
        let mask = crate::geom::bit_range(0, 1 << scale);
        for top in (0..side).step_by(block) {
            let mut rows = [0; 64];
            for (offset, cells) in rows[..block].iter_mut().enumerate() {
                *cells = (0..planes).fold(0, |any, plane| any | row(plane, top + offset));
            }
            let mut remaining = rows[..block].iter().fold(0, |any, cells| any | cells);
            while remaining != 0 {
                let left = remaining.trailing_zeros() >> scale << scale;
                remaining &= !(mask << left);
                let value = if scale == 0 {
                    (0..planes).map(|plane| (row(plane, top) >> left & 1) << plane).sum::<u64>() as u32
                } else {
                    shade(rows[..block].iter().map(|cells| (cells >> left & mask).count_ones()).sum(), scale)
                };
                self.add(part, x + i64::from(left >> scale), y + (top >> scale) as i64, value);
            }
        }
    }
}
