//! Noise on a pack's next generation, 512 coins at a time. See [`crate::noise`].

use super::cells::Cells;
use super::layout::{LANES, Words};
use crate::geom::RowMap;
use crate::noise::{Chance, Coin, Noise, PLACE_STEP, PLACES};
use fearless_simd::{dispatch, prelude::*, u32x16};

/// The digits that are drawn before the first look at whether any coin is still undecided, and between later looks.
/// The first decide all the coins of four turns in five, so the CPU mostly foresees the branch.
const FIRST_PLACES: u32 = 12;
const MORE_PLACES: u32 = 2;
/// Rows whose digits are drawn side by side, so that one need not wait for the last. An odd band's halo is stepped too.
const ROWS: usize = 2;

/// See [`crate::soup::mix`].
#[inline(always)]
fn mix<S: Simd>(z: u32x16<S>) -> u32x16<S> {
    let z = (z ^ z >> 16) * 0x7feb_352d;
    let z = (z ^ z >> 15) * 0x846c_a68b;
    z ^ z >> 16
}

/// One kind of coin, for the lanes of a pack in one generation.
struct Tosses<S: Simd> {
    keys: [u32x16<S>; 2],
    threshold: u64,
}

impl<S: Simd> Tosses<S> {
    /// `noises` has each lane's.
    #[inline(always)]
    fn new(simd: S, noises: &[Noise; LANES], coin: Coin, generation: u64) -> Self {
        let keys = noises.map(|noise| noise.keys(coin, generation));
        let first = u32x16::from_slice(simd, &keys.map(|[first, _]| first));
        let second = u32x16::from_slice(simd, &keys.map(|[_, second]| second));
        Tosses { keys: [first, second], threshold: noises[0].chance(coin).threshold() }
    }

    /// The coins of some rows of each lane.
    #[inline(always)]
    fn rows(&self, y: [u32x16<S>; ROWS]) -> Rows<S> {
        let mut rows = Rows { first: y, second: y, threshold: self.threshold };
        for (row, y) in y.into_iter().enumerate() {
            rows.first[row] = mix(y ^ self.keys[0]);
            rows.second[row] = mix(y + self.keys[1]);
        }
        rows
    }
}

/// What the words of a row have in common, from each of the two keys.
struct Rows<S: Simd> {
    first: [u32x16<S>; ROWS],
    second: [u32x16<S>; ROWS],
    threshold: u64,
}

impl<S: Simd> Rows<S> {
    /// Draws the digits of so many places, in which the threshold has only `digit`. Coins that differ from it are decided.
    #[inline(always)]
    fn draw(&self, places: u32, digit: bool, of_word: &mut [u32x16<S>; ROWS], undecided: &mut [u32x16<S>; ROWS]) {
        for _ in 0..places {
            for row in 0..ROWS {
                let digits = mix(of_word[row] ^ self.second[row]);
                undecided[row] &= if digit { digits } else { !digits };
                of_word[row] += PLACE_STEP;
            }
        }
    }

    /// Which coins of a strip show heads. A coin is decided by the first digit of its number that differs from the
    /// threshold's, so each digit decides half of those that are left.
    #[inline(always)]
    fn heads(&self, simd: S, strip: u32) -> [u32x16<S>; ROWS] {
        let zero = u32x16::splat(simd, 0);
        let Ok(digits) = u32::try_from(self.threshold) else { return [!zero; ROWS] };
        let mut of_word = [mix(self.first[0] + strip), mix(self.first[1] + strip)];
        let mut heads = [zero; ROWS];
        let mut undecided = [!zero; ROWS];
        // After the threshold's last 1, no coin can come to show heads.
        let places = PLACES - digits.trailing_zeros();
        let mut place = 0;
        while place < places && !(undecided[0] | undecided[1]).simd_eq(zero).all_true() {
            let end = places.min(FIRST_PLACES.max(place + MORE_PLACES));
            while place < end {
                let ahead = digits << place;
                let zeros = ahead.leading_zeros().min(end - place);
                let ones = (ahead << zeros).leading_ones().min(end - place - zeros);
                self.draw(zeros, false, &mut of_word, &mut undecided);
                let before = undecided;
                self.draw(ones, true, &mut of_word, &mut undecided);
                // Those that a run of ones decides are below the threshold.
                for row in 0..ROWS {
                    heads[row] |= before[row] ^ undecided[row];
                }
                place += zeros + ones;
            }
        }
        heads
    }
}

/// The noise of each board, in the step from one generation.
pub struct Disturbance<'a> {
    pub noises: &'a [Noise],
    pub generation: u64,
    pub rows: RowMap,
    /// See [`crate::rule::Rule::live_planes`].
    pub live_planes: usize,
}

impl Disturbance<'_> {
    /// `next` is what the rule alone makes of a pack of `cells`.
    pub fn apply(&self, cells: &Cells, pack: usize, next: &mut [Words]) {
        dispatch!(cells.level, simd => self.apply_with(simd, cells, pack, next))
    }

    /// See [`RowMap::in_whole`].
    #[inline(always)]
    fn in_whole<S: Simd>(&self, y: u32x16<S>) -> u32x16<S> {
        let RowMap { first, cut, skipped } = self.rows;
        y.simd_lt(cut as u32).select(y, y + skipped as u32) + first as u32
    }

    #[inline(always)]
    fn apply_with<S: Simd>(&self, simd: S, cells: &Cells, pack: usize, next: &mut [Words]) {
        let layout = &cells.layout;
        let bands: [_; LANES] = std::array::from_fn(|lane| layout.band(pack, lane).unwrap_or_default());
        let noises = bands.each_ref().map(|(board, _)| *self.noises.get(*board).unwrap_or(&self.noises[0]));
        let tops = u32x16::from_slice(simd, &bands.map(|(_, rows)| rows.start as u32));
        let updates = Tosses::new(simd, &noises, Coin::Update, self.generation);
        let flips = Tosses::new(simd, &noises, Coin::Flip, self.generation);
        let before = cells.pack(pack);
        let planes = |row: usize| (0..layout.planes).map(move |plane| row + plane * layout.plane_rows());
        for y in (0..layout.band_height).step_by(ROWS) {
            let rows = [self.in_whole(tops + y as u32), self.in_whole(tops + y as u32 + 1)];
            let updates = updates.rows(rows);
            let flips = flips.rows(rows);
            for strip in 0..layout.strips {
                let first = layout.rows(0, strip).start + y;
                if noises[0].update != Chance::ALWAYS {
                    for (row, updated) in (first..).zip(updates.heads(simd, strip as u32)) {
                        for row in planes(row) {
                            let old = u32x16::from_slice(simd, &before[row]);
                            let new = u32x16::from_slice(simd, &next[row]);
                            (old ^ ((old ^ new) & updated)).store_slice(&mut next[row]);
                        }
                    }
                }
                if noises[0].flip != Chance::NEVER {
                    for (row, flipped) in (first..).zip(flips.heads(simd, strip as u32)) {
                        let mut born = flipped & layout.mask(strip);
                        for (plane, row) in planes(row).enumerate() {
                            let words = u32x16::from_slice(simd, &next[row]);
                            if plane < self.live_planes {
                                born &= !words;
                            }
                            (words & !flipped).store_slice(&mut next[row]);
                        }
                        (u32x16::from_slice(simd, &next[row]) | born).store_slice(&mut next[row]);
                    }
                }
            }
        }
    }
}
