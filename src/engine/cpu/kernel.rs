//! One pass of the CPU engine over a list of tiles.
//!
//! A tile is stepped as two columns of words, each holding 32 of its cells with 16 more on either side, and `depth`
//! rows more above and below. Four tiles make the eight lanes of a batch. All generations of the pass then run
//! lane by lane in the L1 cache, with no exchange between lanes, on a trapezoid that narrows to the tile.

use super::tiles::{Around, Block, DEPTH, SIDE, Tiles, place_of, reached, span_of};
use crate::engine::law::LANES;
use crate::engine::program::{Columns, Program, transpose};
use crate::engine::tile_map::Slot;
use crate::geom::{Piece, bit_range};
use fearless_simd::{prelude::*, u64x8};

const BATCH: usize = LANES / 2;
const ROWS: usize = SIDE as usize + 2 * DEPTH;
/// Cells to the left of a tile's own in its left column.
const MARGIN: i64 = 16;

/// A rule as the kernel runs it. Each pair is for even generations, then odd ones.
pub struct Programs {
    pub inner: [Program; 2],
    /// For tiles at an edge, if the edge changes the circuit.
    pub at_edge: Option<[Program; 2]>,
}

pub struct Pass<'a> {
    pub tiles: &'a Tiles,
    pub programs: &'a Programs,
    pub depth: usize,
    pub odd: bool,
}

/// Part of a pass's work, and where its results go.
pub struct Share<'a> {
    /// In ascending order.
    pub slots: &'a [Slot],
    /// The new cells of every slot from `slots[0]` to the last.
    pub cells: &'a mut [Block],
    /// For each of `slots`, the tiles near enough to see a change in it.
    pub changes: &'a mut [Around],
}

pub fn scratch(planes: usize) -> Columns {
    Columns::new(planes, ROWS)
}

/// A batch with each lane's rows in a line, as tiles have them.
#[repr(align(64))]
struct Lanes([[u64; ROWS]; LANES]);

/// A tile's two lanes.
type Pair = [[u64; ROWS]; 2];

/// Puts a row of 96 cells, from [`MARGIN`] left of the tile, into its two lanes.
#[inline(always)]
fn put(pair: &mut Pair, y: usize, cells: u128) {
    (pair[0][y], pair[1][y]) = (cells as u64, (cells >> 32) as u64);
}

#[inline(always)]
fn rows_of(words: &mut [u64]) -> &mut [[u64; LANES]; ROWS] {
    words.as_chunks_mut().0.first_chunk_mut().expect("the scratch columns have this many rows")
}

impl Lanes {
    #[inline(always)]
    fn pairs(&mut self) -> &mut [Pair] {
        self.0.as_chunks_mut().0
    }

    #[inline(always)]
    fn spread<S: Simd>(&self, simd: S, rows: &mut [[u64; LANES]; ROWS]) {
        for top in (0..ROWS).step_by(LANES) {
            let mut square = [u64x8::splat(simd, 0); LANES];
            for (words, lane) in square.iter_mut().zip(&self.0) {
                *words = u64x8::from_slice(simd, &lane[top..top + LANES]);
            }
            for (words, row) in transpose(square).iter().zip(&mut rows[top..top + LANES]) {
                words.store_slice(row);
            }
        }
    }

    /// Takes back the tiles' own rows, which then start each lane.
    #[inline(always)]
    fn collect<S: Simd>(&mut self, simd: S, rows: &[[u64; LANES]; ROWS]) {
        for top in (0..SIDE as usize).step_by(LANES) {
            let mut square = [u64x8::splat(simd, 0); LANES];
            for (words, row) in square.iter_mut().zip(&rows[DEPTH + top..DEPTH + top + LANES]) {
                *words = u64x8::from_slice(simd, row);
            }
            for (words, lane) in transpose(square).iter().zip(&mut self.0) {
                words.store_slice(&mut lane[top..top + LANES]);
            }
        }
    }
}

impl Pass<'_> {
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, mut share: Share, columns: &mut Columns) {
        let mut lanes = Lanes([[0; ROWS]; LANES]);
        for flagged in [false, true].into_iter().take(1 + usize::from(self.programs.at_edge.is_some())) {
            let (mut batch, mut filled) = ([0; BATCH], 0);
            for index in 0..=share.slots.len() {
                let pieces = share.slots.get(index).map(|&slot| &self.tiles.pieces[slot as usize]);
                if pieces.is_some_and(|pieces| flagged == (self.programs.at_edge.is_some() && pieces.is_some())) {
                    batch[filled] = index;
                    filled += 1;
                }
                if filled == BATCH || (pieces.is_none() && filled > 0) {
                    self.run_batch(
                        simd,
                        &batch[..std::mem::take(&mut filled)],
                        flagged,
                        &mut share,
                        &mut lanes,
                        columns,
                    );
                }
            }
        }
    }

    /// `batch` holds indices into the share.
    #[inline(always)]
    fn run_batch<S: Simd>(
        &self,
        simd: S,
        batch: &[usize],
        flagged: bool,
        share: &mut Share,
        lanes: &mut Lanes,
        columns: &mut Columns,
    ) {
        for (plane, words) in columns.planes.iter_mut().enumerate() {
            for (&index, pair) in batch.iter().zip(lanes.pairs()) {
                self.load(share.slots[index], plane, pair);
            }
            lanes.spread(simd, rows_of(words));
        }
        for (vertical, words) in
            [(false, &mut columns.column_flags), (true, &mut columns.row_flags)].into_iter().filter(|_| flagged)
        {
            for (&index, pair) in batch.iter().zip(lanes.pairs()) {
                self.load_flags(share.slots[index], vertical, pair);
            }
            lanes.spread(simd, rows_of(words));
        }
        let programs = self.programs.at_edge.as_ref().filter(|_| flagged).unwrap_or(&self.programs.inner);
        for done in 0..self.depth {
            let reach = self.depth - done - 1;
            let rows = DEPTH - reach..DEPTH + SIDE as usize + reach;
            let wanted = bit_range(MARGIN - reach as i64, 64 - MARGIN + reach as i64);
            programs[usize::from(self.odd) ^ (done % 2)].step(columns, rows, wanted, done == 0);
        }
        for (plane, words) in columns.planes.iter_mut().enumerate() {
            lanes.collect(simd, rows_of(words));
            for (&index, pair) in batch.iter().zip(lanes.pairs()) {
                let slot = share.slots[index];
                let changes = self.store(
                    slot,
                    plane,
                    pair,
                    &mut share.cells[(slot - share.slots[0]) as usize * self.tiles.planes + plane],
                );
                share.changes[index] = changes | if plane == 0 { 0 } else { share.changes[index] };
            }
        }
    }

    #[inline(always)]
    fn load(&self, slot: Slot, plane: usize, pair: &mut Pair) {
        let tile = &self.tiles.map[slot];
        if let Some(pieces) = &self.tiles.pieces[slot as usize] {
            let (span, mut window) = (span_of(tile.place), [0; ROWS]);
            pieces.iter().for_each(|piece| {
                self.copy_piece(piece, plane, (span.left - MARGIN, span.top - DEPTH as i64), &mut window)
            });
            return window.into_iter().enumerate().for_each(|(y, cells)| put(pair, y, cells));
        }
        self.load_band::<DEPTH>(&tile.around[0..3], plane, SIDE as usize - DEPTH, 0, pair);
        self.load_band::<{ SIDE as usize }>(&tile.around[3..6], plane, 0, DEPTH, pair);
        self.load_band::<DEPTH>(&tile.around[6..9], plane, 0, DEPTH + SIDE as usize, pair);
    }

    fn load_flags(&self, slot: Slot, vertical: bool, pair: &mut Pair) {
        let (grid, span) = (&self.tiles.grid, span_of(self.tiles.map[slot].place));
        if vertical {
            (0..ROWS).for_each(|y| {
                put(pair, y, if grid.edge_flags(0, span.top + y as i64 - DEPTH as i64).1 { u128::MAX } else { 0 })
            });
        } else {
            let flags = (0..96).map(|bit| u128::from(grid.edge_flags(span.left - MARGIN + bit, 0).0) << bit).sum();
            (0..ROWS).for_each(|y| put(pair, y, flags));
        }
    }

    /// Loads `N` rows, from row `first` of three tiles side by side, to row `to` of the lanes.
    #[inline(always)]
    fn load_band<const N: usize>(
        &self,
        slots: &[Slot],
        plane: usize,
        first: usize,
        to: usize,
        [left, right]: &mut Pair,
    ) {
        let west = &self.tiles.cells(slots[0])[plane][first..first + N];
        let middle = &self.tiles.cells(slots[1])[plane][first..first + N];
        let east = &self.tiles.cells(slots[2])[plane][first..first + N];
        for y in 0..N {
            left[to + y] = west[y] >> 48 | middle[y] << 16;
            right[to + y] = middle[y] >> 16 | east[y] << 48;
        }
    }

    /// Copies a piece into a window whose first cell is at `corner`.
    fn copy_piece(&self, piece: &Piece, plane: usize, corner: (i64, i64), window: &mut [u128; ROWS]) {
        let block = &self.tiles.cells(self.tiles.map.slot_at(place_of(piece.source)))[plane];
        let (width, mask) = (piece.span.width(), bit_range(0, piece.span.width()));
        for dy in 0..piece.span.height() {
            let (u, v) = piece.source_at(0, dy);
            let (u, v) = (u & 63, v & 63);
            let cells = match piece.across {
                (1, _) => block[v as usize] >> u,
                (-1, _) => block[v as usize].reverse_bits() >> (63 - u),
                (_, step) => (0..width).map(|dx| (block[(v + dx * step) as usize] >> u & 1) << dx).sum(),
            };
            window[(piece.span.top + dy - corner.1) as usize] |=
                u128::from(cells & mask) << (piece.span.left - corner.0);
        }
    }

    /// Returns the tiles that can see a change in this plane.
    #[inline(always)]
    fn store(&self, slot: Slot, plane: usize, [left, right]: &Pair, new: &mut Block) -> Around {
        let (tile, old) = (&self.tiles.map[slot], &self.tiles.cells(slot)[plane]);
        for y in 0..SIDE as usize {
            new[y] = left[y] >> 16 & 0xffff_ffff | right[y] >> 16 << 32;
        }
        if self.tiles.pieces[slot as usize].is_some() {
            let inside = span_of(tile.place).meet(&self.tiles.grid.span());
            new.iter_mut().for_each(|row| *row &= bit_range(0, inside.width()));
            new[inside.height() as usize..].fill(0);
        }
        reached([changed(old, new, 0..DEPTH), changed(old, new, 0..64), changed(old, new, 64 - DEPTH..64)], DEPTH)
    }
}

/// The columns in which some of `rows` differ.
#[inline(always)]
fn changed(old: &Block, new: &Block, rows: std::ops::Range<usize>) -> u64 {
    let mut columns = 0;
    for y in rows {
        columns |= old[y] ^ new[y];
    }
    columns
}
