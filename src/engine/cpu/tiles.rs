//! The CPU engine's cells: 64×64 tiles that exist only where there is life, or was a moment ago.

use crate::engine::tile_map::{MISSING, Place, Slot, Tile, TileMap};
use crate::geom::{Grid, Piece, Span, set_bits};

pub const SIDE: i64 = 64;
/// The most generations in one pass, and so the depth of a tile's halo. Twelve is a multiple of nearly every
/// period in ash, so ash looks unchanged from one pass to the next.
pub const DEPTH: usize = 12;

/// One bit plane of a tile: a word for each row, the leftmost cell in bit 0.
pub type Block = [u64; SIDE as usize];

/// A set of the nine tiles of a 3×3 square, a bit each, row by row from NW.
pub type Around = u16;

/// A bit for each row of a tile's left half, and of its right.
pub type Rows = [u64; 2];
pub const EVERY_ROW: Rows = [u64::MAX; 2];

/// The rows of a tile with a change that each of four halves can see: the one to its west, its own, and the one to its
/// east.
pub type Changes = [u64; 4];

pub fn place_of((x, y): (i64, i64)) -> Place {
    (x >> 6, y >> 6)
}

pub fn span_of((column, row): Place) -> Span {
    Span::sized(column * SIDE, row * SIDE, SIDE, SIDE)
}

/// The bounds of the cells in a block, which are empty if it is.
#[inline(always)]
pub fn bounds_of(rows: &Block) -> Span {
    let columns = rows.iter().fold(0, |any, row| any | row);
    let blank = |rows: &mut dyn Iterator<Item = &u64>| rows.take_while(|&&row| row == 0).count() as i64;
    let left = columns.trailing_zeros().into();
    let right = SIDE - i64::from(columns.leading_zeros());
    Span { left, top: blank(&mut rows.iter()), right, bottom: SIDE - blank(&mut rows.iter().rev()) }
}

/// The tiles within `depth` of some cell, given the union of the cells in the top `depth` rows, in all rows, and in
/// the bottom `depth` rows.
fn reached(bands: [u64; 3], depth: usize) -> Around {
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
    pub map: TileMap,
    /// By slot, for a tile whose halo crosses an edge: where it and its halo come from, in place of its neighbours.
    pub pieces: Vec<Option<Box<[Piece]>>>,
    piece_bytes: usize,
    /// A bit for each slot that the next pass must compute.
    awake: Vec<u64>,
    /// By slot, the rows that it must compute.
    awake_rows: Vec<Rows>,
}

impl Tiles {
    pub fn new(grid: Grid, planes: usize) -> Self {
        Self {
            grid,
            planes,
            front: vec![[0; 64]; planes],
            back: vec![[0; 64]; planes],
            map: TileMap::new(grid.laps((SIDE, SIDE))),
            pieces: vec![None],
            piece_bytes: 0,
            awake: vec![0],
            awake_rows: vec![Rows::default()],
        }
    }

    pub fn bytes_per_tile(&self) -> f64 {
        (2 * self.planes * size_of::<Block>() + size_of::<Tile>() + 160) as f64
    }

    /// Free slots count too, since they keep their memory.
    #[inline]
    pub fn bytes(&self) -> f64 {
        self.map.slot_count() as f64 * self.bytes_per_tile() + self.piece_bytes as f64
    }

    #[inline(always)]
    pub fn cells(&self, slot: Slot) -> &[Block] {
        &self.front[slot as usize * self.planes..][..self.planes]
    }

    pub fn cells_mut(&mut self, slot: Slot) -> &mut [Block] {
        &mut self.front[slot as usize * self.planes..][..self.planes]
    }

    /// The tiles that exist and touch `area`.
    pub fn touching(&self, area: Span) -> Vec<Slot> {
        self.map.within(area.in_tiles(SIDE, SIDE))
    }

    /// The tile at a place in the grid, made if need be.
    pub fn ensure(&mut self, place: Place) -> Slot {
        let slot = self.map.slot_at(place);
        if slot != MISSING {
            return slot;
        }
        let slot = self.map.insert(place);
        let slots = self.map.slot_count();
        self.front.resize(slots * self.planes, [0; 64]);
        self.back.resize(slots * self.planes, [0; 64]);
        self.pieces.resize(slots, None);
        self.awake.resize(slots.div_ceil(64), 0);
        self.awake_rows.resize(slots, Rows::default());
        let grid = self.grid.span();
        let halo = span_of(place).grown(DEPTH as i64);
        let laps = self.map.laps;
        let at_edge = (laps.0 == 0 && (halo.left < grid.left || halo.right > grid.right))
            || (laps.1 == 0 && (halo.top < grid.top || halo.bottom > grid.bottom));
        // Copied, since a list that is shrunk in place leaves a hole that no other list fits.
        let pieces =
            at_edge.then(|| self.grid.cover(span_of(place).meet(&grid).grown(DEPTH as i64), (SIDE, SIDE))[..].into());
        let bytes = |pieces: &Option<Box<[Piece]>>| pieces.as_deref().map_or(0, size_of_val);
        self.piece_bytes = self.piece_bytes + bytes(&pieces) - bytes(&self.pieces[slot as usize]);
        self.pieces[slot as usize] = pieces;
        slot
    }

    #[inline]
    fn wake_whole(&mut self, slot: Slot) {
        self.awake[slot as usize / 64] |= 1 << (slot % 64);
        self.awake_rows[slot as usize] = EVERY_ROW;
    }

    /// The tile at a position of the 3×3 square around another, made if need be.
    #[inline]
    fn beside(&mut self, slot: Slot, position: usize) -> Slot {
        match self.map[slot].around[position] {
            MISSING => self.ensure(self.map.beside(self.map[slot].place, position)),
            other => other,
        }
    }

    /// Wakes the rows that are within a pass's reach of the changes in a tile.
    #[inline]
    pub fn wake_near_changes(&mut self, slot: Slot, changes: &Changes) {
        if self.pieces[slot as usize].is_some() {
            return self.wake(slot, Around::from(*changes != Changes::default()));
        }
        for (column, &rows) in (1..).zip(changes).filter(|&(_, &rows)| rows != 0) {
            // From the rows DEPTH above the tile. The shifts add up to twice that.
            let near = [1, 2, 4, 8, 9].into_iter().fold(u128::from(rows), |near, shift| near | near << shift);
            let bands = [(near as u64) << (64 - DEPTH), (near >> DEPTH) as u64, (near >> (64 + DEPTH)) as u64];
            for (band, rows) in bands.into_iter().enumerate().filter(|&(_, rows)| rows != 0) {
                let other = self.beside(slot, 3 * band + column / 2) as usize;
                self.awake[other / 64] |= 1 << (other % 64);
                self.awake_rows[other][column % 2] |= rows;
            }
        }
    }

    /// Wakes some of the tiles around one. A tile at an edge wakes all that it sees, which are all that see it.
    #[inline]
    pub fn wake(&mut self, slot: Slot, around: Around) {
        if around == 0 {
            return;
        }
        if let Some(pieces) = self.pieces[slot as usize].take() {
            for piece in &pieces {
                let other = self.ensure(place_of(piece.source));
                self.wake_whole(other);
            }
            self.pieces[slot as usize] = Some(pieces);
            return;
        }
        for position in set_bits(around.into()) {
            let other = self.beside(slot, position as usize);
            self.wake_whole(other);
        }
    }

    /// Wakes a tile, and those that its life could reach in so many generations.
    pub fn wake_near_life(&mut self, slot: Slot, depth: usize) {
        let union = |rows: std::ops::Range<usize>| {
            self.cells(slot).iter().flat_map(|plane| &plane[rows.clone()]).fold(0, |a, b| a | b)
        };
        self.wake(slot, reached([union(0..depth), union(0..64), union(64 - depth..64)], depth));
        self.wake_whole(slot);
    }

    /// Wakes the tiles that are within so many columns and rows of some cells.
    pub fn wake_within_range(&mut self, cells: Span, (across, down): (i64, i64)) {
        let near = Span {
            left: cells.left - across,
            top: cells.top - down,
            right: cells.right + across,
            bottom: cells.bottom + down,
        };
        let inside = near.meet(&self.grid.span());
        let beyond = if inside == near { Vec::new() } else { self.grid.cover(near, (SIDE, SIDE)) };
        for place in inside.in_tiles(SIDE, SIDE).points().chain(beyond.iter().map(|piece| place_of(piece.source))) {
            let slot = self.ensure(place);
            self.wake_whole(slot);
        }
    }

    /// Wakes a tile, and those within so many columns and rows of its life.
    pub fn wake_within_range_of_life(&mut self, slot: Slot, reach: (i64, i64)) {
        let life = bounds_of(&self.occupied_rows(slot, self.planes));
        let tile = span_of(self.map[slot].place);
        if !life.is_empty() {
            self.wake_within_range(life.moved(tile.left, tile.top), reach);
        }
        self.wake_whole(slot);
    }

    /// Wakes the tile of the leaf at (x, y). A leaf is a quarter of its tile, so it can be near three others too.
    pub fn wake_around_leaf(&mut self, x: i64, y: i64) {
        let slot = self.ensure(place_of((x, y)));
        self.wake(slot, 0b000_011_011 << ((x & 32) / 32 + (y & 32) / 32 * 3));
    }

    /// By slot, the rows that the next pass must compute.
    pub fn awake_rows(&self) -> &[Rows] {
        &self.awake_rows
    }

    /// Puts every tile to sleep, and lists in order those that were awake, with their rows.
    pub fn take_awake(&mut self, list: &mut Vec<Slot>, rows: &mut Vec<Rows>) {
        list.clear();
        for (base, word) in (0..).step_by(64).zip(&mut self.awake) {
            list.extend(set_bits(std::mem::take(word)).map(|bit| base + bit));
        }
        rows.clear();
        rows.extend(list.iter().map(|&slot| std::mem::take(&mut self.awake_rows[slot as usize])));
    }

    /// Frees the tiles that are asleep and empty.
    pub fn sweep(&mut self) {
        for slot in self.map.all().collect::<Vec<_>>().into_iter().rev() {
            let asleep = self.awake[slot as usize / 64] >> (slot % 64) & 1 == 0;
            if asleep && self.cells(slot).as_flattened().iter().fold(0, |any, row| any | row) == 0 {
                self.map.remove(slot);
            }
        }
    }
}
