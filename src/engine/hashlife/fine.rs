//! HashLife for tables and Super. Their cells cost far more than Life's, and few of them change, so it pays to remember
//! much smaller squares. A second tree with 8×8 leaves of bytes does the stepping, and each stride's result is copied
//! back to the world's own tree. A square is only ever copied once.

use super::step::Base;
use super::stride::{Pace, Stride};
use super::team::Team;
use super::universe::Universe;
use crate::budget::Budget;
use crate::engine::Setup;
use crate::error::Result;
use crate::geom::set_bits;
use crate::pattern::store::{EMPTY, Id, MOST_PLANES, PerSquare, Squares, is_leaf};
use crate::rule::Lookup;
use fearless_simd::Level;
use std::sync::Arc;

pub const LEVEL: u32 = 3;
/// The states of 8×8 cells in reading order, four to a word, the first in its lowest byte.
type Bytes = [u32; 16];
/// The lowest bit of each of eight bytes.
const LOWEST: u64 = 0x0101_0101_0101_0101;

/// The lowest bits of eight bytes, as one byte.
#[inline(always)]
fn lowest_bits(bytes: u64) -> u64 {
    (bytes & LOWEST).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

#[derive(Clone)]
pub struct Lookups {
    lookup: Arc<Lookup>,
    /// Where the cells that it reads are in a 16×16 square, counted from the one to the north-west of the centre.
    offsets: Vec<u8>,
    /// For each state, 0 if it is one of the rule's calm states, and otherwise 1.
    restless: [u8; 256],
}

/// A bit for each cell of a 16×16 square, four rows to a word.
type Cells = [u64; 4];

/// The middle 8×8 cells of the square, with a margin of 0 to 3.
const WANTED: [Cells; 4] = {
    let mut wanted = [[0; 4]; 4];
    let mut at = 0;
    while at < 64 {
        let margin = at / 16;
        let y = at % 16;
        if y + margin >= 4 && y < 12 + margin {
            wanted[margin][y / 4] |= ((1 << (8 + 2 * margin)) - 1) << (4 - margin + y % 4 * 16);
        }
        at += 1;
    }
    wanted
};

impl Lookups {
    /// Only cells beside one that has just `changed` are looked up. At first that is any that is not calm.
    #[inline(always)]
    fn run<const READS: usize>(&self, cells: &mut [u8; 256], mut changed: Cells, generations: usize) {
        let offsets: [u8; READS] = std::array::from_fn(|level| self.offsets[level].wrapping_sub(17));
        for wanted in WANTED[..generations].iter().rev() {
            let before = *cells;
            let wide = std::mem::take(&mut changed).map(|rows| rows << 1 | rows | rows >> 1);
            let mut stirred = [0u8; 256];
            let mut count = 0;
            for word in 0..4 {
                let above = if word > 0 { wide[word - 1] >> 48 } else { 0 };
                let below = if word < 3 { wide[word + 1] << 48 } else { 0 };
                for bit in set_bits((above | wide[word] << 16 | wide[word] | wide[word] >> 16 | below) & wanted[word]) {
                    stirred[count & 255] = (64 * word) as u8 + bit as u8;
                    count += 1;
                }
            }
            for &at in &stirred[..count] {
                let next =
                    self.lookup.follow(offsets.iter().map(|offset| before[usize::from(at.wrapping_add(*offset))]));
                changed[usize::from(at / 64)] |= u64::from(next != before[usize::from(at)]) << (at % 64);
                cells[usize::from(at)] = next;
            }
        }
    }
}

impl Base<16> for Lookups {
    const LEVEL: u32 = LEVEL;
    const SHARED_LEVEL: u32 = LEVEL + 4;

    fn twin(&self) -> Self {
        self.clone()
    }

    fn step(&mut self, quad: [&[Bytes]; 4], generations: usize, _: bool, out: &mut [Bytes]) {
        let mut cells = [0; 256];
        let mut restless = [0; 4];
        for (at, bytes) in cells.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let words = &quad[at / 16 * 2 + at % 2][0][at / 2 % 8 * 2..];
            *bytes = (u64::from(words[0]) | u64::from(words[1]) << 32).to_le_bytes();
            restless[at / 8] |=
                lowest_bits(u64::from_le_bytes(bytes.map(|state| self.restless[usize::from(state)]))) << (at % 8 * 8);
        }
        match self.offsets.len() {
            3 => self.run::<3>(&mut cells, restless, generations),
            5 => self.run::<5>(&mut cells, restless, generations),
            7 => self.run::<7>(&mut cells, restless, generations),
            _ => self.run::<9>(&mut cells, restless, generations),
        }
        out[0] = std::array::from_fn(|at| u32::from_le_bytes(cells.as_chunks().0[4 * (4 + at / 2) + 1 + at % 2]));
    }

    #[inline(always)]
    fn between(west: [u32; 2], east: [u32; 2]) -> [u32; 2] {
        [west[1], east[0]]
    }
}

pub struct SmallLeaves {
    pub universe: Universe<16>,
    pub team: Team<Lookups, 16>,
    /// Each square's twin in the other tree, where it has been copied: by the world's id, and by this tree's.
    inward: PerSquare<Id>,
    outward: PerSquare<Id>,
    /// The collections that both trees had had when the twins were noted.
    noted_after: u64,
}

/// Where the `index`th of the sixteen small leaves of a 32×32 square is: in which quarter, and which quarter of that.
fn corner(index: usize) -> (usize, usize) {
    (16 * (index / 4 % 2) + 8 * (index % 2), 16 * (index / 8) + 8 * (index / 2 % 2))
}

impl SmallLeaves {
    pub fn new(lookup: Arc<Lookup>, setup: &Setup, vectors: Level) -> SmallLeaves {
        let offsets = lookup.order().iter().map(|&position| (position / 3 * 16 + position % 3) as u8).collect();
        let calm = lookup.calm_states();
        let restless = std::array::from_fn(|state| u8::from(!calm.contains(&(state as u8))));
        let universe = Universe::new(1, vectors);
        let team = Team::new(Lookups { lookup, offsets, restless }, setup);
        SmallLeaves { universe, team, inward: PerSquare::new(), outward: PerSquare::new(), noted_after: 0 }
    }

    /// Not inlined, or its leaves would be on the stack at every level of a deep tree.
    #[inline(never)]
    fn leaf_in(&mut self, world: &Universe<32>, id: Id) -> Id {
        let planes = world.table.leaf(id);
        let mut store = self.universe.table.handle();
        let leaves: [Id; 16] = std::array::from_fn(|index| {
            let (x, y) = corner(index);
            let spread = |bits: u32| {
                (((u64::from(bits >> x & 255) * LOWEST) & 0x8040_2010_0804_0201) + 0x7f * LOWEST) >> 7 & LOWEST
            };
            let row = |y: usize| planes.iter().rev().fold(0, |bytes, plane| bytes << 1 | spread(plane[y]));
            let rows: [u64; 8] = std::array::from_fn(|dy| row(y + dy));
            store.add_leaf(&[std::array::from_fn(|at| (rows[at / 2] >> (32 * (at % 2))) as u32)])
        });
        let quarters = std::array::from_fn(|quarter| store.join(leaves.as_chunks().0[quarter]));
        store.join(quarters)
    }

    #[inline(never)]
    fn leaf_out(&self, world: &mut Universe<32>, id: Id) -> Id {
        let store = &self.universe.table;
        let planes = &mut [[0; 32]; MOST_PLANES][..world.table.planes()];
        let leaves = store.children(id).map(|quarter| store.children(quarter));
        for (index, &leaf) in leaves.as_flattened().iter().enumerate().filter(|(_, leaf)| **leaf != EMPTY) {
            let (x, y) = corner(index);
            for (y, &[low, high]) in (y..).zip(store.planes_of(leaf)[0].as_chunks().0) {
                let bytes = u64::from(low) | u64::from(high) << 32;
                for (bit, plane) in planes.iter_mut().enumerate() {
                    plane[y] |= (lowest_bits(bytes >> bit) as u32) << x;
                }
            }
        }
        world.table.add_leaf(planes)
    }

    fn copy_in(&mut self, world: &Universe<32>, id: Id) -> Id {
        if id != EMPTY && *self.inward.get(id) == EMPTY {
            let twin = if is_leaf(id) {
                self.leaf_in(world, id)
            } else {
                let children = world.table.children(id).map(|child| self.copy_in(world, child));
                self.universe.table.handle().join(children)
            };
            *self.inward.get(id) = twin;
            *self.outward.get(twin) = id;
        }
        *self.inward.get(id)
    }

    fn copy_out(&mut self, world: &mut Universe<32>, id: Id, level: u32) -> Id {
        if id != EMPTY && *self.outward.get(id) == EMPTY {
            let twin = if level == LEVEL + 2 {
                self.leaf_out(world, id)
            } else {
                let children = self.universe.table.children(id).map(|child| self.copy_out(world, child, level - 1));
                world.table.join(children)
            };
            *self.outward.get(id) = twin;
            *self.inward.get(twin) = id;
        }
        *self.outward.get(id)
    }

    fn forget_moved_twins(&mut self, world: &Universe<32>) {
        let collections = world.collections + self.universe.collections;
        if std::mem::replace(&mut self.noted_after, collections) != collections {
            self.inward = PerSquare::new();
            self.outward = PerSquare::new();
        }
    }

    /// See [`Universe::stride`].
    pub fn stride(&mut self, world: &mut Universe<32>, wanted: Stride, budget: &Budget) -> Result<Option<Stride>> {
        self.universe.tidy()?;
        self.forget_moved_twins(world);
        let is_first = self.universe.table.len() == 0;
        self.universe.root = self.copy_in(world, world.root);
        self.universe.level = world.level;
        if is_first {
            self.universe.pace = Pace::new(self.universe.table.len());
        }
        let Some(stride) = self.universe.stride(&mut self.team, wanted, budget)? else { return Ok(None) };
        self.forget_moved_twins(world);
        world.root = self.copy_out(world, self.universe.root, self.universe.level);
        world.level = self.universe.level;
        Ok(Some(stride))
    }
}
