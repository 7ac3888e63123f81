//! The kernel for tiles in which only some rows are awake, or which have few such neighbours.
//!
//! A lane holds the rows that are awake in one half of a tile, with their halo: 64 cells wide, so a word a row. Eight
//! lanes of about one height are stepped side by side in the L1 cache, with no exchange between them, on a trapezoid
//! that narrows to their own rows.

use super::pass::{Pass, Target};
use super::tiles::{DEPTH, SIDE, span_of};
use crate::engine::program::Columns;
use crate::engine::stencil::{LANES, Row};
use crate::engine::tile_map::Slot;
use crate::engine::transpose::copy_transposed;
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

pub fn scratch(planes: usize) -> Columns {
    Columns::packed(planes, ROWS)
}

/// Some rows of half a tile: the work of one lane.
#[derive(Clone, Copy)]
struct Job {
    /// Of the tile, among the targets.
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
            let lanes = std::array::from_fn(|lane| &self.0[lane][tops[lane]..].as_chunks().0[at]);
            copy_transposed(simd, lanes, rows.each_mut());
        }
    }

    /// Takes back `rows`, which then start each lane.
    #[inline(always)]
    fn collect<S: Simd>(&mut self, simd: S, rows: &[Row]) {
        for (at, rows) in rows.as_chunks::<LANES>().0.iter().enumerate() {
            copy_transposed(simd, rows.each_ref(), self.0.each_mut().map(|lane| &mut lane.as_chunks_mut().0[at]));
        }
    }
}

/// Steps the rows that are awake, and returns how many cells that took.
#[inline(always)]
pub fn step<S: Simd>(simd: S, pass: &Pass, targets: &mut [Target], columns: &mut Columns) -> usize {
    let mut lanes = Lanes([[0; ROWS]; LANES]);
    let mut jobs = Vec::new();
    let mut rows = 0;
    for group in targets.chunks_mut(GROUP) {
        pass.list_jobs(group, &mut jobs);
        for batch in jobs.chunks(LANES) {
            rows += batch.iter().map(|job| usize::from(job.height)).sum::<usize>();
            pass.run_batch(simd, batch, group, &mut lanes, columns);
        }
    }
    rows * SIDE as usize / 2
}

impl Pass<'_> {
    /// The jobs of some tiles, with those that are alike together.
    fn list_jobs(&self, targets: &[Target], jobs: &mut Vec<Job>) {
        jobs.clear();
        for (index, target) in targets.iter().enumerate() {
            let is_flagged = self.programs.at_edge.is_some() && self.tiles.pieces[target.slot as usize].is_some();
            for (half, mut rows) in (0..).zip(target.awake) {
                while rows != 0 {
                    let top = rows.trailing_zeros() & !3;
                    let mut end = rows.trailing_zeros();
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
    fn run_batch<S: Simd>(
        &self,
        simd: S,
        batch: &[Job],
        targets: &mut [Target],
        lanes: &mut Lanes,
        columns: &mut Columns,
    ) {
        let height = batch.iter().map(|job| usize::from(job.height)).max().unwrap_or(0);
        let is_flagged = batch.iter().any(|job| job.is_flagged);
        let mut tops = [0; LANES];
        tops.iter_mut().zip(batch).for_each(|(top, job)| *top = job.top(height));
        for (plane, words) in columns.planes.iter_mut().enumerate() {
            for ((job, lane), &top) in batch.iter().zip(&mut lanes.0).zip(&tops) {
                self.load(simd, targets[job.index].slot, job.half.into(), plane, top..top + height + 2 * DEPTH, lane);
            }
            lanes.spread(simd, &tops, &mut words.rows()[..height + 2 * DEPTH]);
        }
        if is_flagged {
            for (vertical, words) in [false, true].into_iter().zip(columns.flags()) {
                for (job, lane) in batch.iter().zip(&mut lanes.0) {
                    self.load_flags(targets[job.index].slot, job.half.into(), vertical, lane);
                }
                lanes.spread(simd, &tops, &mut words.rows()[..height + 2 * DEPTH]);
            }
        }
        for done in 0..self.depth {
            let reach = self.depth - done - 1;
            let wanted = bit_range(MARGIN - reach as i64, 64 - MARGIN + reach as i64);
            let rows = DEPTH - reach..DEPTH + height + reach;
            self.program(is_flagged, done).step(columns, rows, wanted, done == 0);
        }
        for (plane, words) in columns.planes.iter_mut().enumerate() {
            lanes.collect(simd, &words.rows()[DEPTH..DEPTH + height]);
            for (job, lane) in batch.iter().zip(&mut lanes.0) {
                self.store(simd, job, plane, &mut lane[..height], &mut targets[job.index]);
            }
        }
    }

    /// Fills at least `rows` of a lane.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, slot: Slot, half: usize, plane: usize, rows: Range<usize>, lane: &mut Lane) {
        let tile = &self.tiles.map[slot];
        if let Some(pieces) = &self.tiles.pieces[slot as usize] {
            let span = span_of(tile.place);
            let mut window = [0; ROWS];
            pieces.iter().for_each(|piece| {
                self.copy_piece(piece, plane, (span.left - MARGIN, span.top - DEPTH as i64), &mut window)
            });
            return lane.iter_mut().zip(window).for_each(|(word, cells)| *word = (cells >> (32 * half)) as u64);
        }
        let shift = if half == 0 { 64 - MARGIN } else { MARGIN } as u32;
        // Rows count in fours from the top of the tile above, so that none straddles two tiles.
        const SKIPPED: usize = (SIDE as usize - DEPTH) / 4;
        let mut at = SKIPPED + rows.start / 4;
        let end = SKIPPED + rows.end / 4;
        let lane = lane.as_chunks_mut::<4>().0;
        while at < end {
            let band = at / 16;
            let west = self.tiles.cells(tile.around[3 * band + half])[plane].as_chunks::<4>().0;
            let east = self.tiles.cells(tile.around[3 * band + half + 1])[plane].as_chunks::<4>().0;
            let stop = end.min(16 * band + 16);
            let quads = at - 16 * band..stop - 16 * band;
            for ((west, east), words) in west[quads.clone()].iter().zip(&east[quads]).zip(&mut lane[at - SKIPPED..]) {
                let west = u64x4::from_slice(simd, west);
                let east = u64x4::from_slice(simd, east);
                (west >> shift | east << (64 - shift)).store_slice(words);
            }
            at = stop;
        }
    }

    fn load_flags(&self, slot: Slot, half: i64, vertical: bool, lane: &mut Lane) {
        let span = span_of(self.tiles.map[slot].place);
        if vertical {
            (span.top - DEPTH as i64..).zip(lane).for_each(|(y, word)| *word = self.tiles.row_flags(y));
        } else {
            lane.fill(self.tiles.column_flags(span.left + 32 * half - MARGIN));
        }
    }

    /// Copies a piece into a window whose first cell is at `corner`.
    fn copy_piece(&self, piece: &Piece, plane: usize, corner: (i64, i64), window: &mut [u128; ROWS]) {
        let rows = window[(piece.span.top - corner.1) as usize..].iter_mut();
        for (row, cells) in rows.zip(self.tiles.rows_of(piece, plane)) {
            *row |= u128::from(cells) << (piece.span.left - corner.0);
        }
    }

    /// Puts a job's rows of one plane in their tile, and notes which have changed.
    #[inline(always)]
    fn store<S: Simd>(&self, simd: S, job: &Job, plane: usize, rows: &mut [u64], target: &mut Target) {
        let slot = target.slot;
        let top = job.top(rows.len());
        let left = 32 * u32::from(job.half);
        if self.tiles.pieces[slot as usize].is_some() {
            let inside = span_of(self.tiles.map[slot].place).meet(&self.tiles.grid.span());
            let columns = bit_range(0, inside.width() + MARGIN - i64::from(left));
            (top as i64..).zip(&mut *rows).for_each(|(y, row)| *row &= if y < inside.height() { columns } else { 0 });
        }
        let old = self.tiles.cells(slot)[plane][top..].as_chunks::<LANES>().0;
        let new = &mut target.cells[plane][top..];
        // The half's columns, between those that its neighbours can see.
        let parts = [(0, DEPTH as i64), (0, 32), (32 - DEPTH as i64, 32)].map(|(from, to)| bit_range(from, to) as u32);
        let own = bit_range(0, 32) << left;
        let mut changed = [0; 3];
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
        target.changes[job.half.into()..].iter_mut().zip(changed).for_each(|(all, rows)| *all |= rows);
    }
}
