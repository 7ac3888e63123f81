//! The CPU engine's cells: 64×64 tiles that exist only where there is life, or was a moment ago.

use crate::geom::{Grid, Piece, Span, set_bits};
use rustc_hash::FxHashMap;

pub const SIDE: i64 = 64;
/// The most generations in one pass, and so the depth of a tile's halo. Twelve is a multiple of nearly every
/// period in ash, so ash looks unchanged from one pass to the next.
pub const DEPTH: usize = 12;

/// One bit plane of a tile: a word for each row, the leftmost cell in bit 0.
pub type Block = [u64; SIDE as usize];
pub type Slot = u32;
/// The slot that stands for every tile that does not exist. It is always empty.
pub const MISSING: Slot = 0;
/// A tile's column and row.
pub type Place = (i64, i64);

/// A set of the nine tiles of a 3×3 square, a bit each, row by row from NW.
pub type Around = u16;

#[derive(Default)]
pub struct Tile {
    pub place: Place,
    /// The 3×3 square of slots around this one. Unused by a tile at an edge.
    pub around: [Slot; 9],
    /// For a tile whose halo crosses an edge: where it and its halo come from.
    pub pieces: Option<Box<[Piece]>>,
}

pub fn place_of((x, y): (i64, i64)) -> Place {
    (x >> 6, y >> 6)
}

pub fn span_of((column, row): Place) -> Span {
    Span::sized(column * SIDE, row * SIDE, SIDE, SIDE)
}

/// The tiles within `depth` of some cell, given the union of the cells in the top `depth` rows, in all rows, and in
/// the bottom `depth` rows.
#[inline(always)]
pub fn reached(bands: [u64; 3], depth: usize) -> Around {
    let sides = |cells: u64| {
        Around::from(cells << (64 - depth) != 0)
            | Around::from(cells != 0) << 1
            | Around::from(cells >> (64 - depth) != 0) << 2
    };
    sides(bands[0]) | sides(bands[1]) << 3 | sides(bands[2]) << 6
}

pub struct Tiles {
    pub grid: Grid,
    pub planes: usize,
    /// The current cells: `planes` blocks for each slot. Cells outside the grid are 0.
    pub front: Vec<Block>,
    /// The cells one pass ago. A sleeping tile is the same in both.
    pub back: Vec<Block>,
    pub tiles: Vec<Tile>,
    pub slots: FxHashMap<Place, Slot>,
    free: Vec<Slot>,
    /// A bit for each slot that the next pass must compute.
    awake: Vec<u64>,
    /// See [`Grid::laps`].
    laps: (i64, i64),
}

impl Tiles {
    pub fn new(grid: Grid, planes: usize) -> Self {
        Self {
            grid,
            planes,
            front: vec![[0; 64]; planes],
            back: vec![[0; 64]; planes],
            tiles: vec![Tile::default()],
            slots: FxHashMap::default(),
            free: Vec::new(),
            awake: vec![0],
            laps: grid.laps((SIDE, SIDE)),
        }
    }

    pub fn bytes_per_tile(&self) -> f64 {
        (2 * self.planes * size_of::<Block>() + size_of::<Tile>() + 48) as f64
    }

    #[inline(always)]
    pub fn cells(&self, slot: Slot) -> &[Block] {
        &self.front[slot as usize * self.planes..][..self.planes]
    }

    pub fn cells_mut(&mut self, slot: Slot) -> &mut [Block] {
        &mut self.front[slot as usize * self.planes..][..self.planes]
    }

    pub fn slot_at(&self, place: Place) -> Slot {
        self.slots.get(&place).copied().unwrap_or(MISSING)
    }

    /// Every tile that exists, in the order of their memory.
    pub fn all(&self) -> impl Iterator<Item = Slot> {
        (1..self.tiles.len() as Slot).filter(|&slot| self.tiles[slot as usize].around[4] == slot)
    }

    /// The tiles that exist and touch `area`.
    pub fn touching(&self, area: Span) -> Vec<Slot> {
        let places = area.in_tiles(SIDE, SIDE);
        if places.area() < self.slots.len() as f64 / 4.0 {
            return places.points().map(|place| self.slot_at(place)).filter(|&slot| slot != MISSING).collect();
        }
        self.all()
            .filter(|&slot| places.has(self.tiles[slot as usize].place.0, self.tiles[slot as usize].place.1))
            .collect()
    }

    fn beside(&self, (column, row): Place, position: usize) -> Place {
        let wrap = |at: i64, lap: i64| if lap == 0 { at } else { at.rem_euclid(lap) };
        (wrap(column + position as i64 % 3 - 1, self.laps.0), wrap(row + position as i64 / 3 - 1, self.laps.1))
    }

    /// The tile at a place in the grid, made if need be.
    pub fn ensure(&mut self, place: Place) -> Slot {
        if let Some(&slot) = self.slots.get(&place) {
            return slot;
        }
        let slot = self.free.pop().unwrap_or_else(|| {
            self.tiles.push(Tile::default());
            self.front.resize(self.tiles.len() * self.planes, [0; 64]);
            self.back.resize(self.tiles.len() * self.planes, [0; 64]);
            self.awake.resize(self.tiles.len().div_ceil(64), 0);
            self.tiles.len() as Slot - 1
        });
        self.slots.insert(place, slot);
        let (grid, halo) = (self.grid.span(), span_of(place).grown(DEPTH as i64));
        let at_edge = (self.laps.0 == 0 && (halo.left < grid.left || halo.right > grid.right))
            || (self.laps.1 == 0 && (halo.top < grid.top || halo.bottom > grid.bottom));
        let pieces =
            at_edge.then(|| self.grid.cover(span_of(place).meet(&grid).grown(DEPTH as i64), (SIDE, SIDE)).into());
        let around = std::array::from_fn(|position| self.slot_at(self.beside(place, position)));
        self.tiles[slot as usize] = Tile { place, around, pieces };
        self.link(around, slot);
        slot
    }

    /// Tells the tiles in `around` that `slot` is now at their centre.
    fn link(&mut self, around: [Slot; 9], slot: Slot) {
        for (position, other) in around.into_iter().enumerate().filter(|&(_, other)| other != MISSING) {
            self.tiles[other as usize].around[8 - position] = slot;
        }
    }

    #[inline]
    fn mark(&mut self, slot: Slot) {
        self.awake[slot as usize / 64] |= 1 << (slot % 64);
    }

    /// Wakes some of the tiles around one. A tile at an edge wakes all that it sees, which are all that see it.
    #[inline]
    pub fn wake(&mut self, slot: Slot, around: Around) {
        if around == 0 {
            return;
        }
        if let Some(pieces) = self.tiles[slot as usize].pieces.take() {
            for piece in &pieces {
                let other = self.ensure(place_of(piece.source));
                self.mark(other);
            }
            self.tiles[slot as usize].pieces = Some(pieces);
            return;
        }
        for position in set_bits(around.into()) {
            let tile = &self.tiles[slot as usize];
            let other = match tile.around[position as usize] {
                MISSING => self.ensure(self.beside(tile.place, position as usize)),
                other => other,
            };
            self.mark(other);
        }
    }

    /// Wakes every tile, and makes those that life could reach in a pass.
    pub fn wake_all(&mut self) {
        for slot in self.all().collect::<Vec<_>>() {
            let union = |rows: std::ops::Range<usize>| {
                self.cells(slot).iter().flat_map(|plane| &plane[rows.clone()]).fold(0, |a, b| a | b)
            };
            self.wake(slot, reached([union(0..DEPTH), union(0..64), union(64 - DEPTH..64)], DEPTH));
            self.mark(slot);
        }
    }

    /// Puts every tile to sleep, and lists in order those that were awake.
    pub fn take_awake(&mut self, list: &mut Vec<Slot>) {
        list.clear();
        for (base, word) in (0..).step_by(64).zip(&mut self.awake) {
            list.extend(set_bits(std::mem::take(word)).map(|bit| base + bit));
        }
    }

    /// Frees the tiles that are asleep and empty.
    pub fn sweep(&mut self) {
        for slot in self.all().collect::<Vec<_>>().into_iter().rev() {
            let asleep = self.awake[slot as usize / 64] >> (slot % 64) & 1 == 0;
            if asleep && self.cells(slot).as_flattened().iter().fold(0, |any, row| any | row) == 0 {
                let Tile { place, around, .. } = std::mem::take(&mut self.tiles[slot as usize]);
                self.link(around, MISSING);
                self.slots.remove(&place);
                self.free.push(slot);
            }
        }
    }
}
