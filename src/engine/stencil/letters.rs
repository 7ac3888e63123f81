//! A Hensel rule as a Life-like rule, and the few letters in which it differs from that.
//!
//! The Life-like rule is stepped first, and leaves each cell's count of neighbours. Each letter then has a small loop of
//! its own, which flips the cells that have that count and that arrangement.

use super::window::{INNER, RowBytes, band, load, store};
use super::{Counts, LANES, Row, Window};
use crate::rule::hensel::{self, Letter, Patch};
use crate::rule::{Neighbourhood, TruthTable};
use fearless_simd::{Level, dispatch, prelude::*};

/// About how many gates the Life-like rule takes.
const BASE_GATES: usize = 40;
/// Beyond this many gates, the form for any isotropic rule is faster.
const MOST_GATES: usize = 135;

type Base = Counts<{ Neighbourhood::Moore.mask() }, true>;
type Kernel = fn(Level, &Patch, &Window, &[[RowBytes; 3]], &mut [Row]);

macro_rules! kernels {
    ($($letter:literal)*) => { [$(flip::<$letter>),*] };
}

/// One for each of [`hensel::LETTERS`].
const KERNELS: [Kernel; hensel::LETTERS.len()] = kernels!(
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24
    25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48
);

#[derive(Clone)]
pub struct Letters {
    base: Base,
    patches: Vec<Patch>,
}

impl Letters {
    /// The form of an isotropic table, if it has few enough letters to pay.
    pub(super) fn of(table: &TruthTable) -> Option<Self> {
        let (base, patches) = hensel::nearest_life_like(table);
        let letters = Letters { base: Counts::of(&base)?, patches };
        (letters.gates() <= MOST_GATES).then_some(letters)
    }

    /// About how many compiled gates take as long.
    pub(super) fn gates(&self) -> usize {
        BASE_GATES + self.patches.iter().map(Patch::gates).sum::<usize>()
    }

    /// See [`super::Stencil::step`]. The window is an [`INNER`] one, and `counts` has room for each of its rows.
    pub(super) fn step(&self, level: Level, window: &Window, next: &mut [Row], counts: &mut [[Row; 3]]) {
        dispatch!(level, simd => step_base(simd, &self.base, window, counts, next));
        for patch in &self.patches {
            KERNELS[patch.letter](level, patch, window, bytemuck::must_cast_slice(counts), next);
        }
    }
}

#[inline(always)]
fn step_base<S: Simd>(simd: S, base: &Base, window: &Window, counts: &mut [[Row; 3]], next: &mut [Row]) {
    let base = base.clone();
    let zero = S::u64s::splat(simd, 0);
    for lane in (0..LANES).step_by(S::u64s::LEN) {
        let mut above = band::<S, INNER>(simd, window.row(0), lane);
        let mut upper = band::<S, INNER>(simd, window.row(1), lane);
        let last = next.len() - 1;
        let rows_of = window.pairs(next.len() / 2);
        let outputs = counts.as_chunks_mut::<2>().0.iter_mut().zip(next.as_chunks_mut::<2>().0);
        for (at, (counts, next)) in outputs.enumerate() {
            let rows = rows_of(at);
            let lower = band::<S, INNER>(simd, rows[0], lane);
            let below = band::<S, INNER>(simd, rows[1], lane);
            store_with_count::<S>(
                base.next_and_count(zero, &above, &upper, &lower),
                &mut next[0],
                &mut counts[0],
                lane,
            );
            store_with_count::<S>(
                base.next_and_count(zero, &upper, &lower, &below),
                &mut next[1],
                &mut counts[1],
                lane,
            );
            above = lower;
            upper = below;
        }
        if last.is_multiple_of(2) {
            let below = band::<S, INNER>(simd, window.row(last + 2), lane);
            store_with_count::<S>(
                base.next_and_count(zero, &above, &upper, &below),
                &mut next[last],
                &mut counts[last],
                lane,
            );
        }
    }
}

#[inline(always)]
fn store_with_count<S: Simd>(
    (cells, digits): (S::u64s, [S::u64s; 3]),
    next: &mut Row,
    count: &mut [Row; 3],
    lane: usize,
) {
    store::<S>(cells, next, lane);
    for (digit, row) in digits.into_iter().zip(count) {
        store::<S>(digit, row, lane);
    }
}

/// Flips the cells of `next` that a patch applies to.
fn flip<const LETTER: usize>(level: Level, patch: &Patch, window: &Window, counts: &[[RowBytes; 3]], next: &mut [Row]) {
    dispatch!(level, simd => flip_with::<_, LETTER>(simd, patch, window, counts, next))
}

#[inline(always)]
fn flip_with<S: Simd, const LETTER: usize>(
    simd: S,
    patch: &Patch,
    window: &Window,
    counts: &[[RowBytes; 3]],
    next: &mut [Row],
) {
    let letter: Letter = const { hensel::LETTERS[LETTER] };
    let zero = S::u64s::splat(simd, 0);
    let if_dead = if patch.flips_dead { !zero } else { zero };
    let by_centre = if patch.flips_dead != patch.flips_live { !zero } else { zero };
    let [west, own, east, _] = window.rows;
    let squares = own.array_windows::<3>().zip(west.array_windows::<3>().zip(east.array_windows::<3>()));
    for ((own, (west, east)), (count, next)) in squares.zip(counts.iter().zip(next)) {
        for lane in (0..LANES).step_by(S::u64s::LEN) {
            let square = [&west[0], &own[0], &east[0], &west[1], &own[1], &east[1], &west[2], &own[2], &east[2]];
            // Among cells with the letter's count, its live cells tell an arrangement, and so do its dead ones.
            let mut found = zero;
            for positions in const { hensel::LETTERS[LETTER].telling_cells() } {
                let mut all = !zero;
                for position in positions {
                    let cells = load(simd, square[position], lane);
                    all &= if letter.is_told_by_live_cells() { cells } else { !cells };
                }
                found |= all;
            }
            for (place, row) in count.iter().enumerate() {
                let digit = load(simd, row, lane);
                found &= if letter.count() >> place & 1 == 1 { digit } else { !digit };
            }
            let applies = if_dead ^ (by_centre & load(simd, &own[1], lane));
            store::<S>(load(simd, bytemuck::must_cast_ref(next), lane) ^ (found & applies), next, lane);
        }
    }
}
