//! Population and bounds of a tree, in time that follows its distinct squares.

use super::store::{EMPTY, Id, LEAF_LEVEL, Leaf, PerSquare, Squares, Store, is_leaf, occupied};
use super::{Pattern, Square};
use crate::geom::Rect;
use num_bigint::{BigInt, BigUint};
use rustc_hash::FxHashMap;

/// Populations up to this level fit in 64 bits.
const SMALL: u32 = 31;

/// Remembers the populations of one store's squares.
pub struct Populations {
    small: PerSquare<u64>,
    large: FxHashMap<Id, BigUint>,
}

impl Populations {
    pub fn new() -> Self {
        Self { small: PerSquare::new(), large: FxHashMap::default() }
    }

    fn small(&mut self, store: &impl Squares, id: Id) -> u64 {
        if id != EMPTY && *self.small.get(id) == 0 {
            *self.small.get(id) = if is_leaf(id) {
                (0..32).map(|row| u64::from(occupied(store.leaf(id), row).count_ones())).sum()
            } else {
                store.children(id).iter().map(|&child| self.small(store, child)).sum()
            };
        }
        *self.small.get(id)
    }

    pub fn of(&mut self, store: &impl Squares, id: Id, level: u32) -> BigUint {
        if level <= SMALL || id == EMPTY {
            return self.small(store, id).into();
        }
        if !self.large.contains_key(&id) {
            let sum = store.children(id).iter().map(|&child| self.of(store, child, level - 1)).sum();
            self.large.insert(id, sum);
        }
        self.large[&id].clone()
    }

    /// The population times 2^`bits`, over the square's area, rounded down.
    pub fn density(&mut self, store: &impl Squares, id: Id, level: u32, bits: u32) -> u32 {
        if level <= SMALL {
            return ((u128::from(self.small(store, id)) << bits) >> (2 * level)) as u32;
        }
        u32::try_from((self.of(store, id, level) << bits) >> (2 * level)).unwrap_or(u32::MAX)
    }
}

impl Square {
    /// The lowest or highest column or row of a non-empty square that holds a cell.
    fn extreme(&self, store: &impl Squares, vertical: bool, highest: bool) -> BigInt {
        let (low, high) = if vertical { ([0, 1], [2, 3]) } else { ([0, 2], [1, 3]) };
        let mut offset = BigInt::ZERO;
        let mut frontier = vec![self.id];
        for level in (LEAF_LEVEL..self.level).rev() {
            let half = |side: [usize; 2]| -> Vec<Id> {
                frontier.iter().flat_map(|&id| side.map(|q| store.children(id)[q])).filter(|&id| id != EMPTY).collect()
            };
            let outer = half(if highest { high } else { low });
            let in_high = highest != outer.is_empty();
            frontier = if outer.is_empty() { half(if highest { low } else { high }) } else { outer };
            frontier.sort_unstable();
            frontier.dedup();
            offset.set_bit(level.into(), in_high);
        }
        let mut lines = 0u32;
        for (id, row) in frontier.iter().flat_map(|&id| (0..32).map(move |row| (id, row))) {
            let cells = occupied(store.leaf(id), row);
            lines |= if vertical { u32::from(cells != 0) << row } else { cells };
        }
        let start = if vertical { &self.origin.y } else { &self.origin.x };
        start + offset + if highest { lines.ilog2() } else { lines.trailing_zeros() }
    }

    pub fn bounds(&self, store: &impl Squares) -> Option<Rect> {
        let side = |vertical: bool, highest: bool| self.extreme(store, vertical, highest);
        (self.id != EMPTY)
            .then(|| Rect::new(side(false, false), side(true, false), side(false, true), side(true, true)))
    }
}

impl Pattern {
    /// The highest state of any cell.
    pub fn highest_state(&self) -> u8 {
        fn highest(store: &Store, id: Id, seen: &mut PerSquare<bool>) -> u8 {
            if id == EMPTY || std::mem::replace(seen.get(id), true) {
                return 0;
            } else if !is_leaf(id) {
                return store.children(id).iter().fold(0, |most, &child| most.max(highest(store, child, seen)));
            }
            // From the highest plane down, the cells that have each bit are kept, if any have it.
            let in_row = |row: usize| {
                let keep = |(cells, state): (u32, u8), plane: &Leaf| match cells & plane[row] {
                    0 => (cells, state << 1),
                    kept => (kept, state << 1 | 1),
                };
                store.leaf(id).iter().rev().fold((u32::MAX, 0), keep).1
            };
            (0..32).map(in_row).max().unwrap_or(0)
        }
        highest(&self.store, self.root.id, &mut PerSquare::new())
    }

    /// How many non-empty squares of `level` there are with none shared: the size of the pattern laid out flat.
    pub fn occupied_squares(&self, level: u32) -> f64 {
        fn count(store: &Store, id: Id, above: u32, known: &mut PerSquare<f64>) -> f64 {
            if id == EMPTY || above == 0 {
                return f64::from(u8::from(id != EMPTY));
            }
            if *known.get(id) == 0.0 {
                *known.get(id) = store.children(id).iter().map(|&child| count(store, child, above - 1, known)).sum();
            }
            *known.get(id)
        }
        count(&self.store, self.root.id, self.root.level.saturating_sub(level), &mut PerSquare::new())
    }
}
