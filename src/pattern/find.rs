//! Finds the places where one pattern stands in another, 32×32 places at a time.

use super::Pattern;
use super::store::{LEAF_LEVEL, Leaf, MOST_PLANES, Squares, state_at};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::geom::{Point, Rect, Span, bit_range, set_bits};
use rustc_hash::FxHashMap;

/// The longest side of what is sought, with its margin.
const LONGEST_SOUGHT: u32 = 16_384;
/// How many of its live cells are tried everywhere, before the places that are left are compared in full.
const PROBES: usize = 8;
const WHAT: &str = "the search";

/// A pattern's leaves by their places.
struct Flat {
    /// By column and row, where a leaf's planes start in `bits`.
    starts: FxHashMap<(i64, i64), usize>,
    bits: Vec<Leaf>,
    planes: usize,
}

impl Flat {
    fn new(cells: &Pattern, origin: &Point, budget: &Budget) -> Result<Flat> {
        let mut flat = Flat { starts: FxHashMap::default(), bits: Vec::new(), planes: cells.store.planes() };
        budget.check_memory(WHAT, 2.0 * cells.occupied_squares(LEAF_LEVEL) * (32 + 128 * flat.planes) as f64)?;
        cells.for_each_leaf(origin, |x, y, planes| {
            flat.starts.insert((x >> 5, y >> 5), flat.bits.len());
            flat.bits.extend_from_slice(planes);
            budget.check()
        })?;
        Ok(flat)
    }

    /// Puts the first `rows` rows of the 32×32 square at any position in `planes`.
    fn square(&self, x: i64, y: i64, rows: usize, planes: &mut [Leaf]) {
        let leaf = |dx: i64, dy: i64| self.starts.get(&((x >> 5) + dx, (y >> 5) + dy));
        let around = [[leaf(0, 0), leaf(1, 0)], [leaf(0, 1), leaf(1, 1)]];
        for (plane, words) in planes.iter_mut().enumerate().take(self.planes) {
            for (row, word) in ((y & 31) as usize..).zip(&mut words[..rows]) {
                let [west, east] = around[row / 32].map(|at| at.map_or(0, |at| self.bits[at + plane][row % 32]));
                *word = ((u64::from(west) | u64::from(east) << 32) >> (x & 31)) as u32;
            }
        }
    }
}

/// What is sought. Positions count from its first live cell.
struct Sought {
    /// Cells with their states, the first of which is at (0, 0).
    probes: Vec<(i64, i64, u8)>,
    /// All of it, as squares with the part of each that counts.
    squares: Vec<(Span, Vec<Leaf>)>,
}

impl Sought {
    fn new(cells: &Pattern, first: &Point, area: Span, planes: usize, budget: &Budget) -> Result<Sought> {
        let flat = Flat::new(cells, first, budget)?;
        let mut probes = Vec::new();
        let square = |part: Span| {
            let mut bits = vec![Leaf::default(); planes];
            flat.square(part.left, part.top, 32, &mut bits);
            (part, bits)
        };
        cells.for_each_run(first, |run| {
            probes.extend((run.x..run.x + run.length).map(|x| (x, run.y, run.state)).take(PROBES - probes.len()));
            Ok(())
        })?;
        for (x, y) in Span::sized(-1, -1, 3, 3).meet(&area).points() {
            probes.push((x, y, state_at(&square(Span::sized(x, y, 1, 1)).1, 0, 0)));
        }
        let corners = Span::sized(0, 0, area.width(), area.height()).in_tiles(32, 32).points();
        let parts = corners.map(|(x, y)| Span::sized(area.left + 32 * x, area.top + 32 * y, 32, 32).meet(&area));
        Ok(Sought { probes, squares: parts.map(square).collect() })
    }

    /// The places in a square of `within` that pass every probe.
    fn candidates(&self, within: &Flat, left: i64, top: i64, seen: &mut [Leaf]) -> Leaf {
        let mut places = [u32::MAX; 32];
        for &(x, y, state) in &self.probes {
            within.square(left + x, top + y, 32, seen);
            for (plane, rows) in seen.iter().enumerate() {
                let flip = if state >> plane & 1 == 1 { 0 } else { u32::MAX };
                places.iter_mut().zip(rows).for_each(|(places, row)| *places &= row ^ flip);
            }
            if places == [0; 32] {
                break;
            }
        }
        places
    }

    fn is_at(&self, within: &Flat, x: i64, y: i64, seen: &mut [Leaf]) -> bool {
        self.squares.iter().all(|(part, wanted)| {
            let rows = part.height() as usize;
            let mask = bit_range(0, part.width()) as u32;
            within.square(x + part.left, y + part.top, rows, seen);
            seen.iter().zip(wanted).all(|(a, b)| a[..rows].iter().zip(b).all(|(a, b)| (a ^ b) & mask == 0))
        })
    }
}

impl Pattern {
    /// The rectangle that must match where this pattern is found: its bounds, and `margin` cells around them.
    pub fn sought_area(&self, margin: u32) -> Result<Rect> {
        let area = self.bounds().ok_or_else(|| Error::input("an empty pattern cannot be looked for"))?.grown(margin);
        if area.width().max(area.height()) > LONGEST_SOUGHT.into() {
            return Err(Error::limit(format!("what is looked for is limited to {LONGEST_SOUGHT} cells on a side")));
        }
        Ok(area)
    }

    /// The top-left corners of the bounds of `sought`, wherever all of its [`Self::sought_area`] matches. They are in
    /// reading order.
    pub fn find(&self, sought: &Pattern, margin: u32, budget: &Budget) -> Result<Vec<(i64, i64)>> {
        let area = sought.sought_area(margin)?;
        let corner = area.grown(-i64::from(margin)).corner();
        let top_row = sought.cropped(&Rect::sized(&corner, area.width(), 1));
        let first = top_row.bounds().expect("the top row of a pattern has a cell").corner();
        let (indent, _) = first.minus(&corner).flat().expect("what is sought is small");
        let planes = self.store.planes().max(sought.store.planes());
        let sought = Sought::new(sought, &first, area.span_from(&first), planes, budget)?;
        let within = Flat::new(self, &Point::default(), budget)?;
        let mut found = Vec::new();
        let seen = &mut [Leaf::default(); MOST_PLANES][..planes];
        for (left, top) in within.starts.keys().map(|&(column, row)| (32 * column, 32 * row)) {
            for (y, places) in (top..).zip(sought.candidates(&within, left, top, seen)) {
                for x in set_bits(places.into()).map(|bit| left + i64::from(bit)) {
                    found.extend(sought.is_at(&within, x, y, seen).then_some((x - indent, y)));
                    budget.check()?;
                }
            }
            budget.check_memory(WHAT, (size_of_val(&*within.bits) + 2 * size_of_val(&*found)) as f64)?;
        }
        found.sort_unstable_by_key(|&(x, y)| (y, x));
        Ok(found)
    }
}
