//! Cells at rest. A [`Pattern`] is a quadtree with shared squares and 32×32 leaves of bits, so a dense soup costs
//! little over a bit a cell, and a sparse or repetitive pattern costs what its distinct squares cost.

mod bit_rows;
mod build;
mod combine;
mod dense;
mod edit;
mod find;
mod measure;
mod reframe;
pub mod store;
mod walk;

pub use bit_rows::{BitRows, band_height, bands, bands_of};
pub use build::{CellBuilder, LeafBuilder, RunBuilder};
pub use combine::Combine;
pub use dense::lowest_bits;
pub use dense::{RowBuilder, array_height, array_size, spread};
pub use measure::Populations;
pub use store::Leaf;

use crate::geom::{Point, Rect};
use num_bigint::{BigInt, BigUint};
use std::sync::Arc;
use store::{EMPTY, Id, LEAF_LEVEL, Store};

/// The deepest tree: 2¹⁰²⁴ cells on a side.
pub const DEEPEST: u32 = 1024;

/// A square of a store, placed in the world.
#[derive(Clone, Debug)]
pub struct Square {
    pub id: Id,
    pub level: u32,
    /// The top-left cell.
    pub origin: Point,
}

impl Square {
    /// A square whose south-east quarter starts at `centre`.
    pub fn centred(id: Id, level: u32, centre: &Point) -> Square {
        let half = BigInt::from(1) << (level - 1);
        Square { id, level, origin: Point::new(&centre.x - &half, &centre.y - &half) }
    }

    /// The lowest level at which a square centred on `centre` holds `rect`.
    pub fn level_around(centre: &Point, rect: &Rect) -> u32 {
        let reach =
            [&centre.x - &rect.left - 1, &centre.y - &rect.top - 1, &rect.right - &centre.x, &rect.bottom - &centre.y];
        let bits = reach.iter().map(|cells: &BigInt| cells.max(&BigInt::ZERO).bits()).max().unwrap_or(0);
        (bits as u32 + 1).max(LEAF_LEVEL)
    }
}

/// An immutable set of cells. Cloning and moving it are cheap.
#[derive(Clone)]
pub struct Pattern {
    store: Arc<Store>,
    root: Square,
}

impl Default for Pattern {
    fn default() -> Self {
        Pattern::new(Store::new(1), Square { id: EMPTY, level: LEAF_LEVEL, origin: Point::default() })
    }
}

impl Pattern {
    pub fn new(mut store: Store, root: Square) -> Pattern {
        store.freeze();
        Pattern { store: Arc::new(store), root }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn root(&self) -> &Square {
        &self.root
    }

    /// The memory that it holds, which its clones share.
    pub fn bytes(&self) -> f64 {
        self.store.bytes() as f64
    }

    pub fn is_empty(&self) -> bool {
        self.root.id == EMPTY
    }

    /// The number of cells in any state but 0.
    pub fn population(&self) -> BigUint {
        Populations::new().of(self.store(), self.root.id, self.root.level)
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.root.bounds(self.store())
    }

    pub fn moved(&self, by: &Point) -> Pattern {
        Pattern { store: self.store.clone(), root: Square { origin: self.root.origin.plus(by), ..self.root } }
    }

    /// The same shape with the top-left of its bounds at `corner`.
    pub fn moved_to(&self, corner: &Point) -> Pattern {
        self.bounds().map_or_else(Pattern::default, |bounds| self.moved(&corner.minus(&bounds.corner())))
    }
}

/// Equal patterns have the same states at the same positions.
impl PartialEq for Pattern {
    fn eq(&self, other: &Pattern) -> bool {
        self.bounds() == other.bounds() && {
            let (_, ours, theirs) = self.in_one_frame(other);
            ours.id == theirs
        }
    }
}

impl std::fmt::Debug for Pattern {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} cells in {:?}", self.population(), self.bounds())
    }
}
