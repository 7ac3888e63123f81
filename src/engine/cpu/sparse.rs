//! One pass of the CPU engine over some tiles.
//!
//! A lane holds the rows that are awake in one half of a tile, with their halo: 64 cells wide, so a word a row. Eight
//! lanes of about one height are stepped side by side in the L1 cache, with no exchange between them, on a trapezoid
//! that narrows to their own rows.

use super::tiles::{Block, Changes, DEPTH, Rows, SIDE, Tiles, place_of, span_of};
use crate::engine::law::{LANES, Row};
use crate::engine::program::{Columns, Program, transpose};
use crate::engine::tile_map::Slot;
use crate::geom::{Piece, bit_range};
use fearless_simd::{prelude::*, u64x4, u64x8};
use std::ops::Range;

const ROWS: usize = SIDE as usize + 2 * DEPTH;
/// Cells on each side of a lane's own.
const MARGIN: i64 = 16;
/// The tiles whose jobs are sorted by height together.
const GROUP: usize = 128;
/// Sleeping rows between two that are awake are stepped too, unless there are this many.
const LEAST_GAP: u32 = 20;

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
    /// For each of `slots`, the rows that are awake.
    pub awake: &'a [Rows],
    /// The new cells of every slot from `slots[0]` to the last.
    pub cells: &'a mut [Block],
    /// For each of `slots`, what changes in it.
    pub changes: &'a mut [Changes],
}

pub fn scratch(planes: usize) -> Columns {
    Columns::new(planes, ROWS)
}

/// Some rows of half a tile: the work of one lane.
#[derive(Clone, Copy)]
struct Job {
    /// Of the tile, in the share.
    index: usize,
    half: u8,
    /// A multiple of four.
    top: u8,
    /// A multiple of [`LANES`].
    height: u8,
    is_flagged: bool,
}

impl Job {
    /// Its first row, in a batch of this height.
    fn top(&self, height: usize) -> usize {
        usize::from(self.top).min(SIDE as usize - height)
    }
}

/// The rows of half a tile and its halo.
type Lane = [u64; ROWS];

/// A batch with each lane's rows in a line, as tiles have them.
#[repr(align(64))]
struct Lanes([Lane; LANES]);

impl Lanes {
    /// Fills `rows` from each lane's own top.
    #[inline(always)]
    fn spread<S: Simd>(&self, simd: S, tops: &[usize; LANES], rows: &mut [Row]) {
        for (at, rows) in rows.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let mut square = [u64x8::splat(simd, 0); LANES];
            for ((words, lane), top) in square.iter_mut().zip(&self.0).zip(tops) {
                *words = u64x8::from_slice(simd, &lane[top + at * LANES..][..LANES]);
            }
            for (words, row) in transpose(square).iter().zip(rows) {
                words.store_slice(row);
            }
        }
    }

    /// Takes back `rows`, which then start each lane.
    #[inline(always)]
    fn collect<S: Simd>(&mut self, simd: S, rows: &[Row]) {
        for (at, rows) in rows.as_chunks::<LANES>().0.iter().enumerate() {
            let mut square = [u64x8::splat(simd, 0); LANES];
            for (words, row) in square.iter_mut().zip(rows) {
                *words = u64x8::from_slice(simd, row);
            }
            for (words, lane) in transpose(square).iter().zip(&mut self.0) {
                words.store_slice(&mut lane[at * LANES..][..LANES]);
            }
        }
    }
}

impl Pass<'_> {
    /// Returns how many cells of the tiles were stepped.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, mut share: Share, columns: &mut Columns) -> usize {
        let (mut lanes, mut jobs, mut rows) = (Lanes([[0; ROWS]; LANES]), Vec::new(), 0);
        share.changes.fill(Changes::default());
        for first in (0..share.slots.len()).step_by(GROUP) {
            self.list_jobs(&share, first..share.slots.len().min(first + GROUP), &mut jobs);
            for batch in jobs.chunks(LANES) {
                rows += batch.iter().map(|job| usize::from(job.height)).sum::<usize>();
                self.run_batch(simd, batch, &mut share, &mut lanes, columns);
            }
        }
        rows * SIDE as usize / 2
    }

    /// The jobs of some of a share's tiles, with those that are alike together.
    fn list_jobs(&self, share: &Share, indices: Range<usize>, jobs: &mut Vec<Job>) {
        jobs.clear();
        for index in indices {
            let is_flagged =
                self.programs.at_edge.is_some() && self.tiles.pieces[share.slots[index] as usize].is_some();
            for (half, mut rows) in (0..).zip(share.awake[index]) {
                while rows != 0 {
                    let (top, mut end) = (rows.trailing_zeros() & !3, rows.trailing_zeros());
                    while rows != 0 && rows.trailing_zeros() < end + LEAST_GAP {
                        end = rows.trailing_zeros() + (rows >> rows.trailing_zeros()).trailing_ones();
                        rows &= !bit_range(0, end.into());
                    }
                    let height = (end - top).next_multiple_of(LANES as u32) as u8;
                    jobs.push(Job { index, half, top: top as u8, height, is_flagged });
                }
            }
        }
        jobs.sort_unstable_by_key(|job| (job.is_flagged, std::cmp::Reverse(job.height)));
    }

    #[inline(always)]
    fn run_batch<S: Simd>(&self, simd: S, batch: &[Job], share: &mut Share, lanes: &mut Lanes, columns: &mut Columns) {
        let height = batch.iter().map(|job| usize::from(job.height)).max().unwrap_or(0);
        let (is_flagged, mut tops) = (batch.iter().any(|job| job.is_flagged), [0; LANES]);
        tops.iter_mut().zip(batch).for_each(|(top, job)| *top = job.top(height));
        for (plane, words) in columns.planes.iter_mut().enumerate() {
            for ((job, lane), &top) in batch.iter().zip(&mut lanes.0).zip(&tops) {
                self.load(simd, share.slots[job.index], job.half.into(), plane, top..top + height + 2 * DEPTH, lane);
            }
            lanes.spread(simd, &tops, &mut words.rows()[..height + 2 * DEPTH]);
        }
        for (vertical, words) in
            [(false, &mut columns.column_flags), (true, &mut columns.row_flags)].into_iter().filter(|_| is_flagged)
        {
            for (job, lane) in batch.iter().zip(&mut lanes.0) {
                self.load_flags(share.slots[job.index], job.half.into(), vertical, lane);
            }
            lanes.spread(simd, &tops, &mut words.rows()[..height + 2 * DEPTH]);
        }
        let programs = self.programs.at_edge.as_ref().filter(|_| is_flagged).unwrap_or(&self.programs.inner);
        for done in 0..self.depth {
            let reach = self.depth - done - 1;
            let wanted = bit_range(MARGIN - reach as i64, 64 - MARGIN + reach as i64);
            let rows = DEPTH - reach..DEPTH + height + reach;
            programs[usize::from(self.odd) ^ (done % 2)].step(columns, rows, wanted, done == 0);
        }
        for (plane, words) in columns.planes.iter_mut().enumerate() {
            lanes.collect(simd, &words.rows()[DEPTH..DEPTH + height]);
            for (job, lane) in batch.iter().zip(&mut lanes.0) {
                self.store(simd, job, plane, &mut lane[..height], share);
            }
        }
    }

    /// Fills at least `rows` of a lane.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, slot: Slot, half: usize, plane: usize, rows: Range<usize>, lane: &mut Lane) {
        let tile = &self.tiles.map[slot];
        if let Some(pieces) = &self.tiles.pieces[slot as usize] {
            let (span, mut window) = (span_of(tile.place), [0; ROWS]);
            pieces.iter().for_each(|piece| {
                self.copy_piece(piece, plane, (span.left - MARGIN, span.top - DEPTH as i64), &mut window)
            });
            return lane.iter_mut().zip(window).for_each(|(word, cells)| *word = (cells >> (32 * half)) as u64);
        }
        let shift = if half == 0 { 64 - MARGIN } else { MARGIN } as u32;
        // Rows count in fours from the top of the tile above, so that none straddles two tiles.
        const SKIPPED: usize = (SIDE as usize - DEPTH) / 4;
        let (mut at, end, lane) = (SKIPPED + rows.start / 4, SKIPPED + rows.end / 4, lane.as_chunks_mut::<4>().0);
        while at < end {
            let band = at / 16;
            let west = self.tiles.cells(tile.around[3 * band + half])[plane].as_chunks::<4>().0;
            let east = self.tiles.cells(tile.around[3 * band + half + 1])[plane].as_chunks::<4>().0;
            let stop = end.min(16 * band + 16);
            let quads = at - 16 * band..stop - 16 * band;
            for ((west, east), words) in west[quads.clone()].iter().zip(&east[quads]).zip(&mut lane[at - SKIPPED..]) {
                let (west, east) = (u64x4::from_slice(simd, west), u64x4::from_slice(simd, east));
                (west >> shift | east << (64 - shift)).store_slice(words);
            }
            at = stop;
        }
    }

    fn load_flags(&self, slot: Slot, half: i64, vertical: bool, lane: &mut Lane) {
        let (grid, span) = (&self.tiles.grid, span_of(self.tiles.map[slot].place));
        if vertical {
            for (y, word) in (span.top - DEPTH as i64..).zip(lane) {
                *word = if grid.edge_flags(0, y).1 { u64::MAX } else { 0 };
            }
        } else {
            let left = span.left + 32 * half - MARGIN;
            lane.fill((0..64).map(|bit| u64::from(grid.edge_flags(left + bit, 0).0) << bit).sum());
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

    /// Puts a job's rows of one plane in their tile, and notes which have changed.
    #[inline(always)]
    fn store<S: Simd>(&self, simd: S, job: &Job, plane: usize, rows: &mut [u64], share: &mut Share) {
        let (slot, top, left) = (share.slots[job.index], job.top(rows.len()), 32 * u32::from(job.half));
        if self.tiles.pieces[slot as usize].is_some() {
            let inside = span_of(self.tiles.map[slot].place).meet(&self.tiles.grid.span());
            let columns = bit_range(0, inside.width() + MARGIN - i64::from(left));
            (top as i64..).zip(&mut *rows).for_each(|(y, row)| *row &= if y < inside.height() { columns } else { 0 });
        }
        let old = self.tiles.cells(slot)[plane][top..].as_chunks::<LANES>().0;
        let new = &mut share.cells[(slot - share.slots[0]) as usize * self.tiles.planes + plane][top..];
        // The half's columns, between those that its neighbours can see.
        let parts = [(0, DEPTH as i64), (0, 32), (32 - DEPTH as i64, 32)].map(|(from, to)| bit_range(from, to) as u32);
        let (own, mut changed) = (bit_range(0, 32) << left, [0; 3]);
        for (at, ((row, old), new)) in
            rows.as_chunks::<LANES>().0.iter().zip(old).zip(new.as_chunks_mut::<LANES>().0).enumerate()
        {
            let cells = u64x8::from_slice(simd, row) >> MARGIN as u32;
            (u64x8::from_slice(simd, new) & !own | cells << left & own).store_slice(new);
            let (upper, lower) = (u64x8::from_slice(simd, old) >> left ^ cells).split();
            let change = upper.narrow(lower);
            for (changed, part) in changed.iter_mut().zip(parts) {
                *changed |= (!(change & part).simd_eq(0).to_bitmask() & 0xff) << (top + at * LANES);
            }
        }
        share.changes[job.index][job.half.into()..].iter_mut().zip(changed).for_each(|(all, rows)| *all |= rows);
    }
}
