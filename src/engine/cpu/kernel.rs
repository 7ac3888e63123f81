//! One pass of the CPU engine over a list of tiles.
//!
//! A tile is stepped as two columns of words, each holding 32 of its cells with 16 more on either side, and `depth`
//! rows more above and below. Four tiles make the eight lanes of a batch. All generations of the pass then run
//! lane by lane in the L1 cache, with no exchange between lanes, on a trapezoid that narrows to the tile.

use super::tiles::{Around, Block, DEPTH, SIDE, Slot, Tiles, place_of, reached, span_of};
use crate::engine::program::{Columns, Program};
use crate::geom::{Piece, bit_range};
use crate::rule::life::{self, Operators};
use fearless_simd::prelude::*;

const BATCH: usize = 4;
const LANES: usize = 2 * BATCH;
const ROWS: usize = SIDE as usize + 2 * DEPTH;
/// Cells to the left of a tile's own in its left column.
const MARGIN: i64 = 16;

/// A rule as the kernel runs it. Each pair is for even generations, then odd ones.
pub struct Programs {
    /// `None` for Life, whose circuit is compiled into the kernel.
    pub inner: Option<[Program; 2]>,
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
    Columns::new(planes, ROWS, LANES)
}

/// Puts 96 cells, from [`MARGIN`] left of the tile, into its two lanes.
#[inline(always)]
fn put(row: &mut [u64; LANES], tile: usize, cells: u128) {
    (row[2 * tile], row[2 * tile + 1]) = (cells as u64, (cells >> 32) as u64);
}

#[inline(always)]
fn rows_of(words: &mut [u64]) -> &mut [[u64; LANES]; ROWS] {
    words.as_chunks_mut().0.first_chunk_mut().expect("the scratch columns have this many rows")
}

impl Pass<'_> {
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, share: Share, columns: &mut Columns) {
        let Share { slots, cells, changes } = share;
        let flagged = |index: &usize| {
            self.programs.at_edge.is_some() && self.tiles.tiles[slots[*index] as usize].pieces.is_some()
        };
        for (wanted, programs) in [(false, &self.programs.inner), (true, &self.programs.at_edge)] {
            let mut work = (0..slots.len()).filter(|index| flagged(index) == wanted);
            loop {
                let batch: [Option<usize>; BATCH] = std::array::from_fn(|_| work.next());
                if batch[0].is_none() {
                    break;
                }
                for (lane, &index) in batch.iter().flatten().enumerate() {
                    self.load(slots[index], lane, wanted, columns);
                }
                for done in 0..self.depth {
                    let reach = self.depth - done - 1;
                    let rows = DEPTH - reach..DEPTH + SIDE as usize + reach;
                    match programs {
                        None => step_life(simd, rows_of(&mut columns.planes[0]), rows),
                        Some(programs) => programs[usize::from(self.odd) ^ (done % 2)].step(columns, rows),
                    }
                }
                for (lane, &index) in batch.iter().flatten().enumerate() {
                    let out = &mut cells[(slots[index] - slots[0]) as usize * self.tiles.planes..];
                    changes[index] = self.store(slots[index], lane, columns, out);
                }
            }
        }
    }

    #[inline(always)]
    fn load(&self, slot: Slot, lane: usize, with_flags: bool, columns: &mut Columns) {
        let tile = &self.tiles.tiles[slot as usize];
        let span = span_of(tile.place);
        for (plane, words) in columns.planes.iter_mut().enumerate() {
            let rows = rows_of(words);
            if let Some(pieces) = &tile.pieces {
                let mut window = [0; ROWS];
                pieces.iter().for_each(|piece| {
                    self.copy_piece(piece, plane, (span.left - MARGIN, span.top - DEPTH as i64), &mut window)
                });
                rows.iter_mut().zip(window).for_each(|(row, cells)| put(row, lane, cells));
                continue;
            }
            let (above, rest) = rows.split_at_mut(DEPTH);
            let (own, below) = rest.split_at_mut(SIDE as usize);
            self.load_band::<DEPTH>(&tile.around[0..3], plane, SIDE as usize - DEPTH, lane, above);
            self.load_band::<{ SIDE as usize }>(&tile.around[3..6], plane, 0, lane, own);
            self.load_band::<DEPTH>(&tile.around[6..9], plane, 0, lane, below);
        }
        if with_flags {
            let grid = &self.tiles.grid;
            let flags = (0..96).map(|bit| u128::from(grid.edge_flags(span.left - MARGIN + bit, 0).0) << bit).sum();
            rows_of(&mut columns.column_flags).iter_mut().for_each(|row| put(row, lane, flags));
            for (y, row) in (span.top - DEPTH as i64..).zip(rows_of(&mut columns.row_flags)) {
                put(row, lane, if grid.edge_flags(0, y).1 { u128::MAX } else { 0 });
            }
        }
    }

    /// Loads `N` rows from `first` of three tiles side by side.
    #[inline(always)]
    fn load_band<const N: usize>(
        &self,
        slots: &[Slot],
        plane: usize,
        first: usize,
        lane: usize,
        rows: &mut [[u64; LANES]],
    ) {
        let [west, middle, east] = [0, 1, 2].map(|side| &self.tiles.cells(slots[side])[plane][first..first + N]);
        let (mut left, mut right) = ([0; N], [0; N]);
        for y in 0..N {
            left[y] = west[y] >> 48 | middle[y] << 16;
            right[y] = middle[y] >> 16 | east[y] << 48;
        }
        for (y, row) in rows[..N].iter_mut().enumerate() {
            row.as_chunks_mut().0[lane % BATCH] = [left[y], right[y]];
        }
    }

    /// Copies a piece into a window whose first cell is at `corner`.
    fn copy_piece(&self, piece: &Piece, plane: usize, corner: (i64, i64), window: &mut [u128; ROWS]) {
        let block = &self.tiles.cells(self.tiles.slot_at(place_of(piece.source)))[plane];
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

    #[inline(always)]
    fn store(&self, slot: Slot, lane: usize, columns: &mut Columns, out: &mut [Block]) -> Around {
        let tile = &self.tiles.tiles[slot as usize];
        let mut changed = [0; SIDE as usize];
        for ((words, old), new) in columns.planes.iter_mut().zip(self.tiles.cells(slot)).zip(out) {
            for (row, new) in rows_of(words)[DEPTH..].iter().zip(new.iter_mut()) {
                let [left, right] = row.as_chunks().0[lane % BATCH];
                *new = left >> 16 & 0xffff_ffff | right >> 16 << 32;
            }
            if tile.pieces.is_some() {
                let inside = span_of(tile.place).meet(&self.tiles.grid.span());
                new.iter_mut().for_each(|row| *row &= bit_range(0, inside.width()));
                new[inside.height() as usize..].fill(0);
            }
            for y in 0..SIDE as usize {
                changed[y] |= new[y] ^ old[y];
            }
        }
        let union = |rows: &[u64]| rows.iter().fold(0, |any, row| any | row);
        reached([union(&changed[..DEPTH]), union(&changed), union(&changed[64 - DEPTH..])], DEPTH)
    }
}

/// One generation of Life on `range` of the rows, in place.
#[inline(always)]
fn step_life<S: Simd>(simd: S, rows: &mut [[u64; LANES]; ROWS], range: std::ops::Range<usize>) {
    for lane in (0..LANES).step_by(S::u64s::LEN) {
        let lanes = lane..lane + S::u64s::LEN;
        let rows = &mut rows[range.start - 1..range.end + 1];
        let mut before = line_at(simd, &rows[0][lanes.clone()]).all;
        let mut own = line_at(simd, &rows[1][lanes.clone()]);
        for y in 2..rows.len() {
            let after = line_at(simd, &rows[y][lanes.clone()]);
            life::next(&mut Operators, before, own, after.all).store_slice(&mut rows[y - 1][lanes.clone()]);
            (before, own) = (own.all, after);
        }
    }
}

#[inline(always)]
fn line_at<S: Simd>(simd: S, words: &[u64]) -> life::Line<S::u64s> {
    let cells = S::u64s::from_slice(simd, words);
    life::line(&mut Operators, cells << 1, cells, cells >> 1)
}
