//! HashLife for tables and Super. Their cells cost far more than Life's, and few of them change, so it pays to remember
//! much smaller squares. A second tree with 8×8 leaves of bytes does the stepping, and each stride's result is copied
//! back to the world's own tree. A square is only ever copied once.

use super::lookups::{LEVEL, LOWEST, Lookups};
use super::stride::{Pace, Stride};
use super::team::Team;
use super::universe::Universe;
use crate::budget::Budget;
use crate::engine::Setup;
use crate::error::Result;
use crate::pattern::lowest_bits;
use crate::pattern::store::{EMPTY, Id, MOST_PLANES, PerSquare, Squares, is_leaf};
use crate::rule::Lookup;
use fearless_simd::Level;
use std::sync::Arc;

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
        let universe = Universe::new(1, vectors);
        let team = Team::new(Lookups::new(lookup, vectors), setup);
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
