//! Finds the small objects in an arena: ships while it runs, and everything else once it sleeps.

use super::{Arena, Cells, Kernel, LEFT, OWN, Quads, TOP, WIDTH, each_quad, window};
use fearless_simd::{dispatch, prelude::*, u32x16};

/// The most quads that a ship's changes wake.
const SHIP_QUADS: usize = 5;
/// The two cells at each side of a word.
const WEST_EDGE: u32 = 0x30;
const EAST_EDGE: u32 = 0x0c00_0000;

/// Cells within 8×8.
#[derive(Clone, Copy)]
pub struct Piece {
    pub corner: (i64, i64),
    /// Its cells now and a generation on, a byte for each row. One that moves has only the first.
    pub phases: [u64; 2],
}

fn spread(quads: u128) -> u128 {
    quads << 1 | quads | quads >> 1
}

impl Arena {
    /// Lists what may be ships: each small patch of change that holds as many cells as it did, within 8×8.
    pub fn find_movers(&self, found: &mut Vec<Piece>) {
        dispatch!(self.level, simd => {
            for (column, mut quads) in self.awake.each_column() {
                while quads != 0 {
                    let first = quads.trailing_zeros() as usize;
                    let length = (quads >> first).trailing_ones() as usize;
                    quads &= quads.wrapping_add(1 << first);
                    if length <= SHIP_QUADS {
                        found.extend(self.mover(simd, column, first, length));
                    }
                }
            }
        })
    }

    #[inline(always)]
    fn mover<S: Simd>(&self, simd: S, column: usize, first: usize, length: usize) -> Option<Piece> {
        let wanted: u32x16<S> = super::first_lanes(simd, 2 * length);
        let [even, odd] = window(simd, &self.front, column, first);
        let rows = [(even & wanted).to_array(), (odd & wanted).to_array()];
        let columns = ((even | odd) & wanted).to_array().into_iter().fold(0, |any, row| any | row);
        let left = columns.trailing_zeros();
        if columns & OWN == 0 || columns >> left > 0xff {
            return None;
        }
        let row = |y: usize| rows[y % 2][y / 2];
        let top = (0..4 * length).find(|&y| row(y) != 0)?;
        let cells = (top..top + 8).rev().fold(0, |cells, y| cells << 8 | u64::from(row(y) >> left));
        let [even, odd] = window(simd, &self.back, column, first);
        let before = [(even & wanted).to_array(), (odd & wanted).to_array()];
        let population = |rows: &[[u32; 16]; 2]| rows.as_flattened().iter().map(|row| row.count_ones()).sum::<u32>();
        let corner = (LEFT + WIDTH * column as i64 - 4 + i64::from(left), TOP + (4 * first + top) as i64);
        let is_whole = population(&rows) == cells.count_ones();
        (is_whole && population(&before) == cells.count_ones()).then_some(Piece { corner, phases: [cells, 0] })
    }

    /// Takes a sleeping arena apart into pieces. Cells are in one piece if they touch, in one generation or from one to
    /// the next.
    ///
    /// It gives up unless every piece fits in 8×8 and the whole repeats after two generations. The arena must be
    /// cleared afterwards.
    pub fn take_apart(&mut self, kernel: &mut Kernel, pieces: &mut Vec<Piece>) -> bool {
        let live = self.quads_with(OWN);
        let mut near = Quads::default();
        for (side, found) in [self.quads_with(WEST_EDGE), live, self.quads_with(EAST_EDGE)].iter().enumerate() {
            found.each_column().for_each(|(column, quads)| near.add(column + side - 1, spread(quads)));
        }
        self.awake = near;
        kernel.step(&mut [self], 2);
        if !self.is_asleep() {
            return false;
        }
        self.awake = near;
        kernel.step(&mut [self], 1);
        for (column, quads) in live.each_column() {
            for y in each_quad(quads).flat_map(|quad| 4 * quad..4 * quad + 4) {
                while let word @ 1.. = self.front[column][y % 2][y / 2] {
                    let x = WIDTH as usize * column + word.trailing_zeros() as usize - 4;
                    let Some(piece) = self.take_piece(x, y) else { return false };
                    pieces.push(piece);
                }
            }
        }
        true
    }

    /// Removes from front and back the piece that has a cell so far from the arena's corner.
    fn take_piece(&mut self, x: usize, y: usize) -> Option<Piece> {
        /// The rows and columns on each side of the cell that are looked at. A piece that reaches them is too large.
        const REACH: usize = 8;
        let (left, top) = (x.checked_sub(REACH)?, y.checked_sub(REACH)?);
        let column = left / WIDTH as usize;
        let shift = left % WIDTH as usize;
        let row_of = |cells: &Cells, at: usize| {
            let word = |column: usize| u64::from(cells[column][(top + at) % 2][(top + at) / 2]);
            ((word(column) >> 4 | word(column + 1) << (WIDTH - 4)) >> shift) as u32 & 0x1_ffff
        };
        // The piece grows a row at a time, until no row gains a cell.
        let mut piece = [0u32; 2 * REACH + 3];
        let mut rows = REACH..REACH + 1;
        piece[REACH + 1] = 1 << REACH;
        loop {
            let mut has_grown = false;
            let mut at = rows.start.checked_sub(1)?;
            while at <= rows.end {
                let all = row_of(&self.front, at) | row_of(&self.back, at);
                let near = piece[at] | piece[at + 1] | piece[at + 2];
                let row = (near << 1 | near | near >> 1) & all;
                if row != piece[at + 1] {
                    piece[at + 1] = row;
                    has_grown = true;
                    rows = rows.start.min(at)..rows.end.max(at + 1);
                    if rows.len() > 8 {
                        return None;
                    }
                }
                at += 1;
            }
            if !has_grown {
                break;
            }
        }
        let columns = piece.iter().fold(0, |any, row| any | row);
        let first = columns.trailing_zeros();
        let mut phases = [0; 2];
        if columns >> first > 0xff {
            return None;
        }
        for (phase, cells) in phases.iter_mut().zip([&mut self.front, &mut self.back]) {
            for at in rows.clone() {
                *phase |= u64::from((row_of(cells, at) & piece[at + 1]) >> first) << (8 * (at - rows.start));
                let taken = u64::from(piece[at + 1]) << shift;
                let y = top + at;
                cells[column][y % 2][y / 2] &= !((taken << 4) as u32);
                cells[column + 1][y % 2][y / 2] &= !((taken >> (WIDTH - 4)) as u32);
            }
        }
        Some(Piece { corner: (LEFT + left as i64 + i64::from(first), TOP + (top + rows.start) as i64), phases })
    }
}
