//! Larger than Life and HROT: rules that go by a weighted count of the live cells up to 500 away.

mod parse;
mod sums;

pub use sums::{Sums, Tap};

use crate::error::{Error, Result};
use crate::geom::{Grid, Topology};

/// Inclusive ranges of sums, in ascending order and apart.
pub type Spans = Vec<(i64, i64)>;

enum Weights {
    /// A neighbourhood by its letter.
    Named(u8),
    /// In reading order.
    Listed(Vec<i8>),
}

/// All that a rule string says.
struct Terms {
    range: i64,
    states: u16,
    weights: Weights,
    /// What the centre adds to its neighbourhood's own weight for it.
    middle: i64,
    /// What a cell in each state counts as, if not just 1 for state 1.
    multipliers: Option<Vec<u8>>,
    birth: Spans,
    survival: Spans,
    is_triangular: bool,
    is_hexagonal: bool,
}

pub struct RangeRule {
    name: String,
    terms: Terms,
    /// The sum of all the weights.
    total: i64,
    /// The form that the fast engines run.
    pub sums: Sums,
}

impl Terms {
    /// How many columns, and how many rows, the neighbourhood reaches.
    fn reach(&self) -> (i64, i64) {
        (if matches!(self.weights, Weights::Named(b'L')) { 2 * self.range } else { self.range }, self.range)
    }

    fn weight(&self, x: i64, y: i64) -> i64 {
        let r = self.range;
        let is_centre = (x, y) == (0, 0);
        if x.abs() > self.reach().0 || y.abs() > r {
            return 0;
        }
        let own = match &self.weights {
            Weights::Listed(weights) => weights[((y + r) * (2 * r + 1) + x + r) as usize].into(),
            Weights::Named(b'G') => (r + 1 - x.abs()) * (r + 1 - y.abs()),
            Weights::Named(_) if is_centre => 0,
            Weights::Named(letter) => i64::from(match letter {
                b'N' => x.abs() + y.abs() <= r,
                b'C' => x * x + y * y <= r * r + r,
                b'2' => x * x + y * y <= r * r,
                b'+' => x * y == 0,
                b'X' => x.abs() == y.abs(),
                b'*' => x * y == 0 || x.abs() == y.abs(),
                b'#' => x.abs() == 1 || y.abs() == 1,
                b'B' => (x + y) % 2 != 0,
                b'D' => (x + y) % 2 == 0,
                b'H' => (x - y).abs() <= r,
                b'A' => x * y == 0 || x == y,
                b'3' => (x == 0 && y < 0) || (y == 0 && x < 0) || (x == y && x > 0),
                b'L' => x.abs() <= if y < 0 { 2 * r + 1 + y } else { 2 * r - y },
                _ => true,
            }),
        };
        own + if is_centre { self.middle } else { 0 }
    }

    /// Every weight, in reading order.
    fn all_weights(&self) -> impl Iterator<Item = i64> {
        let (across, down) = self.reach();
        (-down..=down).flat_map(move |y| (-across..=across).map(move |x| self.weight(x, y)))
    }

    fn value(&self, state: u8) -> i64 {
        self.multipliers.as_ref().map_or(i64::from(state == 1), |multipliers| multipliers[usize::from(state)].into())
    }

    fn lives(&self, alive: bool, sum: i64) -> bool {
        let spans = if alive { &self.survival } else { &self.birth };
        spans.get(spans.partition_point(|&(_, last)| last < sum)).is_some_and(|&(first, _)| first <= sum)
    }

    /// Whether empty space gives birth, and that is hidden by storing cells inverted.
    fn inverts(&self) -> bool {
        self.states == 2 && self.multipliers.is_none() && self.lives(false, 0)
    }

    fn inversion(&self, total: i64, odd: bool) -> bool {
        self.inverts() && (odd || self.lives(true, total))
    }
}

impl RangeRule {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn states(&self) -> u16 {
        self.terms.states
    }

    /// How many columns, and how many rows, the neighbourhood reaches. The first is never the smaller.
    pub fn reach(&self) -> (i64, i64) {
        self.terms.reach()
    }

    pub fn is_hexagonal(&self) -> bool {
        self.terms.is_hexagonal
    }

    /// Whether every other cell, as on a chessboard, sees the neighbourhood upside down.
    pub fn is_triangular(&self) -> bool {
        self.terms.is_triangular
    }

    /// Whether the cell that is so far from a grid's anchor has its weights upside down. On the plane it is those of
    /// odd x + y.
    pub fn is_upside_down(&self, grid: &Grid, x: i64, y: i64) -> bool {
        self.is_triangular() && (x + y + i64::from(grid.is_plane())) % 2 != 0
    }

    /// The weight of the cell so far to the right and down.
    pub fn weight(&self, x: i64, y: i64) -> i64 {
        self.terms.weight(x, y)
    }

    /// What a weight is multiplied by for a cell in this state.
    pub fn value(&self, state: u8) -> i64 {
        self.terms.value(state)
    }

    /// Whether the rule as written has a cell in state 0, or an `alive` one, live next.
    pub fn lives(&self, alive: bool, sum: i64) -> bool {
        self.terms.lives(alive, sum)
    }

    /// The sums that give birth, and those that a live cell survives, as they are written.
    pub fn spans(&self) -> [&Spans; 2] {
        [&self.terms.birth, &self.terms.survival]
    }

    /// Whether cells are stored inverted in an even or an odd generation, as under a 3×3 rule with B0.
    pub fn inversion(&self, odd: bool) -> bool {
        self.terms.inversion(self.total, odd)
    }

    pub(super) fn fills_space(&self) -> bool {
        !self.terms.inverts() && self.lives(false, self.value(0) * self.total)
    }

    /// As in Golly, a side that is too short for the neighbourhood is lengthened.
    pub(super) fn fitted(&self, grid: Grid) -> Result<Grid> {
        if !matches!(grid.topology(), Topology::Box | Topology::Torus) || grid.shift() != (0, 0) {
            return Err(Error::input(
                "a Larger than Life rule runs only on the plane, in a box, or on a torus with no shift",
            ));
        }
        let side = |side: i64| side.max(2 * self.reach().0) as u64;
        if grid.is_plane() { Ok(grid) } else { grid.resized(side(grid.width()), side(grid.height())) }
    }
}

impl PartialEq for RangeRule {
    fn eq(&self, other: &RangeRule) -> bool {
        self.name == other.name
    }
}

impl Eq for RangeRule {}

impl std::hash::Hash for RangeRule {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.name.hash(hasher);
    }
}

impl std::fmt::Debug for RangeRule {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.name)
    }
}
