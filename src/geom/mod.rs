//! Points, rectangles and grids, in Golly's coordinates: x to the right, y down.

mod fold;
mod grid;
mod rows;
mod suffix;

pub use fold::Piece;
pub use grid::{Grid, Topology};
pub use rows::{RowMap, common_rows};

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;
use std::ops::Range;

/// Engines and formats that count in machine integers keep coordinates within ±`FLAT_LIMIT`.
pub const FLAT_LIMIT: i64 = 1 << 60;

/// A cell's position.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: BigInt,
    pub y: BigInt,
}

impl Point {
    pub fn new(x: impl Into<BigInt>, y: impl Into<BigInt>) -> Self {
        Self { x: x.into(), y: y.into() }
    }

    pub fn plus(&self, other: &Point) -> Point {
        Point::new(&self.x + &other.x, &self.y + &other.y)
    }

    pub fn minus(&self, other: &Point) -> Point {
        Point::new(&self.x - &other.x, &self.y - &other.y)
    }

    /// The position in machine integers, if it is within [`FLAT_LIMIT`].
    pub fn flat(&self) -> Option<(i64, i64)> {
        let within = |value: &BigInt| value.to_i64().filter(|v| v.unsigned_abs() <= FLAT_LIMIT as u64);
        Some((within(&self.x)?, within(&self.y)?))
    }
}

/// A rectangle of at least one cell. All four sides are inclusive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rect {
    pub left: BigInt,
    pub top: BigInt,
    pub right: BigInt,
    pub bottom: BigInt,
}

impl Rect {
    pub fn new<T: Into<BigInt>>(left: T, top: T, right: T, bottom: T) -> Self {
        Self { left: left.into(), top: top.into(), right: right.into(), bottom: bottom.into() }
    }

    pub fn sized(corner: &Point, width: impl Into<BigInt>, height: impl Into<BigInt>) -> Self {
        Self::new(corner.x.clone(), corner.y.clone(), &corner.x + width.into() - 1, &corner.y + height.into() - 1)
    }

    /// The rectangle that a bounded grid of this size covers.
    pub fn centred(width: u64, height: u64) -> Self {
        Self::sized(&Point::new(-BigInt::from(width / 2), -BigInt::from(height / 2)), width, height)
    }

    /// The smallest rectangle that holds both points.
    pub fn spanning(a: &Point, b: &Point) -> Self {
        Self::sized(a, 1, 1).union(&Self::sized(b, 1, 1))
    }

    pub fn corner(&self) -> Point {
        Point::new(self.left.clone(), self.top.clone())
    }

    pub fn far_corner(&self) -> Point {
        Point::new(self.right.clone(), self.bottom.clone())
    }

    pub fn width(&self) -> BigUint {
        (&self.right - &self.left + 1u8).into_parts().1
    }

    pub fn height(&self) -> BigUint {
        (&self.bottom - &self.top + 1u8).into_parts().1
    }

    /// The smallest rectangle that holds all of some, if there are any.
    pub fn around(rects: impl IntoIterator<Item = Rect>) -> Option<Rect> {
        rects.into_iter().reduce(|a, b| a.union(&b))
    }

    pub fn moved(&self, by: &Point) -> Rect {
        Rect::sized(&self.corner().plus(by), self.width(), self.height())
    }

    pub fn grown(&self, by: impl Into<BigInt>) -> Rect {
        let by = by.into();
        Rect::new(&self.left - &by, &self.top - &by, &self.right + &by, &self.bottom + &by)
    }

    /// The cell in the middle, or just below and right of it.
    pub fn middle(&self) -> Point {
        self.corner().plus(&Point::new(self.width() / 2u8, self.height() / 2u8))
    }

    pub fn has(&self, cell: &Point) -> bool {
        self.contains(&Rect::spanning(cell, cell))
    }

    pub fn union(&self, other: &Rect) -> Rect {
        Rect {
            left: (&self.left).min(&other.left).clone(),
            top: (&self.top).min(&other.top).clone(),
            right: (&self.right).max(&other.right).clone(),
            bottom: (&self.bottom).max(&other.bottom).clone(),
        }
    }

    pub fn intersection(&self, other: &Rect) -> Option<Rect> {
        let common = Rect {
            left: (&self.left).max(&other.left).clone(),
            top: (&self.top).max(&other.top).clone(),
            right: (&self.right).min(&other.right).clone(),
            bottom: (&self.bottom).min(&other.bottom).clone(),
        };
        (common.left <= common.right && common.top <= common.bottom).then_some(common)
    }

    pub fn contains(&self, other: &Rect) -> bool {
        self.intersection(other).as_ref() == Some(other)
    }

    /// The same cells counted from `origin`, cut off at [`FLAT_LIMIT`].
    pub fn span_from(&self, origin: &Point) -> Span {
        let cut = |value: BigInt| value.clamp((-FLAT_LIMIT).into(), FLAT_LIMIT.into()).to_i64().unwrap_or_default();
        Span {
            left: cut(&self.left - &origin.x),
            top: cut(&self.top - &origin.y),
            right: cut(&self.right - &origin.x + 1),
            bottom: cut(&self.bottom - &origin.y + 1),
        }
    }
}

/// A rectangle in machine integers, for inner loops. `right` and `bottom` are exclusive, so it may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Span {
    pub left: i64,
    pub top: i64,
    pub right: i64,
    pub bottom: i64,
}

impl Span {
    pub const EVERYTHING: Span = Span { left: -FLAT_LIMIT, top: -FLAT_LIMIT, right: FLAT_LIMIT, bottom: FLAT_LIMIT };

    pub fn sized(left: i64, top: i64, width: i64, height: i64) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    /// Whole rows of a grid that is so wide.
    pub fn of_rows(width: i64, rows: Range<i64>) -> Self {
        Self { left: 0, top: rows.start, right: width, bottom: rows.end }
    }

    pub fn rows(&self) -> Range<i64> {
        self.top..self.bottom
    }

    pub fn width(&self) -> i64 {
        (self.right - self.left).max(0)
    }

    pub fn height(&self) -> i64 {
        (self.bottom - self.top).max(0)
    }

    pub fn area(&self) -> f64 {
        self.width() as f64 * self.height() as f64
    }

    pub fn is_empty(&self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }

    pub fn has(&self, x: i64, y: i64) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    pub fn grown(&self, by: i64) -> Span {
        Span { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    pub fn moved(&self, dx: i64, dy: i64) -> Span {
        Span { left: self.left + dx, top: self.top + dy, right: self.right + dx, bottom: self.bottom + dy }
    }

    pub fn meet(&self, other: &Span) -> Span {
        Span {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub fn join(self, other: Span) -> Span {
        Span {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// The indices of the `width`×`height` tiles that this span touches.
    pub fn in_tiles(&self, width: i64, height: i64) -> Span {
        if self.is_empty() {
            return Span::sized(0, 0, 0, 0);
        }
        Span {
            left: self.left.div_euclid(width),
            top: self.top.div_euclid(height),
            right: (self.right - 1).div_euclid(width) + 1,
            bottom: (self.bottom - 1).div_euclid(height) + 1,
        }
    }

    /// Every position, row by row.
    pub fn points(self) -> impl Iterator<Item = (i64, i64)> {
        (self.top..self.bottom).flat_map(move |y| (self.left..self.right).map(move |x| (x, y)))
    }

    /// The absolute rectangle of a non-empty span that counts from `origin`.
    pub fn rect_from(&self, origin: &Point) -> Rect {
        Rect::sized(&origin.plus(&Point::new(self.left, self.top)), self.width(), self.height())
    }
}

/// A word with bits `from..to` set. The range may reach outside `0..64`.
pub fn bit_range(from: i64, to: i64) -> u64 {
    let below = |bit: i64| if bit >= 64 { u64::MAX } else { (1 << bit.max(0)) - 1 };
    below(to) & !below(from)
}

/// The indices of a word's set bits, lowest first.
pub fn set_bits(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros());
        word &= word.wrapping_sub(1);
        bit
    })
}
