//! Which tile lives in which numbered slot, and who its neighbours are. The `cpu` and `gpu` engines keep their cells
//! by slot.

use crate::geom::Span;
use rustc_hash::FxHashMap;

pub type Slot = u32;
/// The slot that stands for every tile that does not exist. Engines keep it empty.
pub const MISSING: Slot = 0;
/// A tile's column and row, counted from the grid's anchor.
pub type Place = (i64, i64);

#[derive(Clone, Copy, Default)]
pub struct Tile {
    pub place: Place,
    /// The 3×3 square of slots around this one, row by row from NW. All [`MISSING`] in a free slot.
    pub around: [Slot; 9],
}

pub struct TileMap {
    slots: FxHashMap<Place, Slot>,
    tiles: Vec<Tile>,
    free: Vec<Slot>,
    /// See [`crate::geom::Grid::laps`].
    pub laps: (i64, i64),
}

impl std::ops::Index<Slot> for TileMap {
    type Output = Tile;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &Tile {
        &self.tiles[slot as usize]
    }
}

impl TileMap {
    pub fn new(laps: (i64, i64)) -> Self {
        Self { slots: FxHashMap::default(), tiles: vec![Tile::default()], free: Vec::new(), laps }
    }

    /// How many tiles exist.
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    /// One more than the highest slot ever used.
    pub fn slot_count(&self) -> usize {
        self.tiles.len()
    }

    pub fn slot_at(&self, place: Place) -> Slot {
        self.slots.get(&place).copied().unwrap_or(MISSING)
    }

    /// Every tile that exists, in the order of their slots.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = Slot> {
        (1..self.tiles.len() as Slot).filter(|&slot| self[slot].around[4] == slot)
    }

    /// The tiles that exist among some columns and rows. The cost follows the smaller of the two sets.
    pub fn within(&self, places: Span) -> Vec<Slot> {
        if places.area() < self.count() as f64 / 4.0 {
            return places.points().map(|place| self.slot_at(place)).filter(|&slot| slot != MISSING).collect();
        }
        self.all().filter(|&slot| places.has(self[slot].place.0, self[slot].place.1)).collect()
    }

    /// The place at a position of the 3×3 square around another.
    pub fn beside(&self, (column, row): Place, position: usize) -> Place {
        let wrap = |at: i64, lap: i64| if lap == 0 { at } else { at.rem_euclid(lap) };
        (wrap(column + position as i64 % 3 - 1, self.laps.0), wrap(row + position as i64 / 3 - 1, self.laps.1))
    }

    /// Gives a slot to a place that has none.
    pub fn insert(&mut self, place: Place) -> Slot {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.tiles.push(Tile::default());
            self.tiles.len() as Slot - 1
        });
        self.slots.insert(place, slot);
        let around = std::array::from_fn(|position| self.slot_at(self.beside(place, position)));
        self.tiles[slot as usize] = Tile { place, around };
        self.link(around, slot);
        slot
    }

    pub fn remove(&mut self, slot: Slot) {
        let Tile { place, around } = std::mem::take(&mut self.tiles[slot as usize]);
        self.link(around, MISSING);
        self.slots.remove(&place);
        self.free.push(slot);
    }

    /// Tells the tiles in `around` that `slot` is now at their centre.
    fn link(&mut self, around: [Slot; 9], slot: Slot) {
        for (position, other) in around.into_iter().enumerate().filter(|&(_, other)| other != MISSING) {
            self.tiles[other as usize].around[8 - position] = slot;
        }
    }
}
