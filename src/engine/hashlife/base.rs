//! HashLife's base case: the centre of a 64×64 square, up to 16 generations on, by vector circuit.

use super::step::{Base, Paused, Stepper};
use super::streams::Surveyor;
use crate::engine::program::{Columns, Program};
use crate::engine::transpose::transpose;
use crate::pattern::Leaf;
use crate::pattern::store::{Id, LEAF_LEVEL};
use crate::rule::life::{self, Line, Operators, Sum};
use crate::rule::{Effort, Rule};
use fearless_simd::{Level, dispatch, prelude::*, u32x8, u32x16, u64x2, u64x4, u64x8};
use std::sync::Arc;

/// The eight vectors of a square, and a copy above and below them.
const ROWS: usize = 10;

pub struct Packed {
    pub level: Level,
    /// For even and odd generations. `None` for Life, whose circuit is compiled in.
    programs: Option<Arc<[Program; 2]>>,
    columns: Columns,
    pub surveyor: Surveyor,
}

impl Packed {
    pub fn new(rule: &Rule, level: Level) -> Self {
        let programs = (!rule.is_life()).then(|| Program::inner(rule, level, Effort::Full).into());
        Self { level, programs, columns: Columns::packed(rule.planes(), ROWS), surveyor: Surveyor::default() }
    }

    /// Steps a whole 64×64 square of two states by one generation. Its outermost cells come out wrong.
    #[inline(always)]
    pub fn step_rows(&mut self, rows: &[u64; 64], odd: bool, out: &mut [u64; 64]) {
        let Some(programs) = &self.programs else {
            for y in 1..63 {
                let line = |row: u64| life::line(&mut Operators, row << 1, row, row >> 1);
                out[y] = life::next(&mut Operators, line(rows[y - 1]).all, line(rows[y]), line(rows[y + 1]).all);
            }
            return;
        };
        // The layout is that of `spread`.
        for (at, vector) in self.columns.planes[0].rows()[..ROWS].iter_mut().enumerate() {
            *vector = std::array::from_fn(|lane| rows[(8 * lane + at + 63) % 64]);
        }
        programs[usize::from(odd)].step(&mut self.columns, 1..9, u64::MAX, true);
        let vectors = self.columns.planes[0].rows();
        *out = std::array::from_fn(|y| vectors[1 + y % 8][y / 8]);
    }
}

impl Base<32> for Packed {
    const LEVEL: u32 = LEAF_LEVEL;
    const SHARED_LEVEL: u32 = LEAF_LEVEL + 3;

    fn twin(&self) -> Self {
        let columns = Columns::packed(self.columns.planes.len(), ROWS);
        Self { level: self.level, programs: self.programs.clone(), columns, surveyor: Surveyor::default() }
    }

    #[inline(always)]
    fn between(west: [u32; 2], east: [u32; 2]) -> [u32; 2] {
        [west[0] >> 16 | east[0] << 16, west[1] >> 16 | east[1] << 16]
    }

    #[inline(always)]
    fn short_cut(stepper: &mut Stepper<Self, 32>, id: Id, level: u32) -> Result<Option<Id>, Paused> {
        stepper.result_of_streams(id, level)
    }

    #[inline]
    fn step(&mut self, quad: [&[Leaf]; 4], generations: usize, odd: bool, out: &mut [Leaf]) {
        match &self.programs {
            None => {
                dispatch!(self.level, simd => life(simd, [&quad[0][0], &quad[1][0], &quad[2][0], &quad[3][0]], generations, &mut out[0]))
            }
            Some(programs) => {
                dispatch!(self.level, simd => any_rule(simd, programs, &mut self.columns, quad, generations, odd, out))
            }
        }
    }
}

/// A plane of the square in eight vectors. Lane `j` of vector `i` is row `8j + i`, so the rows above and below are in
/// the neighbouring vectors, and only the first and last need their lanes rotated.
#[inline(always)]
fn spread<S: Simd>(simd: S, quad: [&Leaf; 4]) -> [u64x8<S>; 8] {
    let mut rows = [u64x8::splat(simd, 0); 8];
    for part in 0..4 {
        let half = part % 2 * 16..part % 2 * 16 + 16;
        let west = u32x16::from_slice(simd, &quad[part / 2 * 2][half.clone()]);
        let (upper, lower) = west.interleave(u32x16::from_slice(simd, &quad[part / 2 * 2 + 1][half]));
        (rows[2 * part], rows[2 * part + 1]) = (upper.bitcast(), lower.bitcast());
    }
    transpose(rows)
}

/// Stores the middle of a plane that has been [`spread`].
#[inline(always)]
fn store_middle<S: Simd>(rows: [u64x8<S>; 8], out: &mut Leaf) {
    let rows = transpose(rows);
    for half in 0..2 {
        let upper: u32x16<S> = (rows[2 + 2 * half] >> 16).bitcast();
        let lower: u32x16<S> = (rows[3 + 2 * half] >> 16).bitcast();
        upper.unzip_low(lower).store_slice(&mut out[16 * half..16 * half + 16]);
    }
}

/// The vectors are rows 1 to 8 of `columns`, between rotated copies of the last and the first.
#[inline(always)]
fn any_rule<S: Simd>(
    simd: S,
    programs: &[Program; 2],
    columns: &mut Columns,
    quad: [&[Leaf]; 4],
    generations: usize,
    odd: bool,
    out: &mut [Leaf],
) {
    for (plane, words) in columns.planes.iter_mut().enumerate() {
        let vectors = spread(simd, [&quad[0][plane], &quad[1][plane], &quad[2][plane], &quad[3][plane]]);
        for (vector, row) in vectors.iter().zip(&mut words.rows()[1..]) {
            vector.store_slice(row);
        }
    }
    for done in 0..generations {
        for words in &mut columns.planes {
            let rows = &mut words.rows()[..ROWS];
            let first = u64x8::from_slice(simd, &rows[1]);
            let last = u64x8::from_slice(simd, &rows[8]);
            last.slide::<7>(last).store_slice(&mut rows[0]);
            first.slide::<1>(first).store_slice(&mut rows[9]);
        }
        programs[usize::from(odd) ^ (done % 2)].step(columns, 1..9, u64::MAX, done == 0);
    }
    for (leaf, words) in out.iter_mut().zip(&mut columns.planes) {
        let mut vectors = [u64x8::splat(simd, 0); 8];
        for (vector, row) in vectors.iter_mut().zip(&words.rows()[1..]) {
            *vector = u64x8::from_slice(simd, row);
        }
        store_middle(vectors, leaf);
    }
}

/// Under Life, with the widest vectors, the whole square stays in registers.
#[inline(always)]
fn life<S: Simd>(simd: S, quad: [&Leaf; 4], generations: usize, out: &mut Leaf) {
    if size_of::<S::u64s>() <= size_of::<u64x2<S>>() {
        return life_folded(simd, quad, generations, out);
    }
    if size_of::<S::u64s>() <= size_of::<u64x4<S>>() {
        return life_folded_in_pairs(simd, quad, generations, out);
    }
    let mut rows = spread(simd, quad);
    for _ in 0..generations {
        let mut own = life::line(&mut Operators, rows[0] << 1, rows[0], rows[0] >> 1);
        let last = life::line(&mut Operators, rows[7] << 1, rows[7], rows[7] >> 1);
        let below = Sum { ones: own.all.ones.slide::<1>(own.all.ones), twos: own.all.twos.slide::<1>(own.all.twos) };
        let mut before =
            Sum { ones: last.all.ones.slide::<7>(last.all.ones), twos: last.all.twos.slide::<7>(last.all.twos) };
        for i in 0..7 {
            let after =
                if i == 6 { last } else { life::line(&mut Operators, rows[i + 1] << 1, rows[i + 1], rows[i + 1] >> 1) };
            rows[i] = life::next(&mut Operators, before, own, after.all);
            before = own.all;
            own = after;
        }
        rows[7] = life::next(&mut Operators, before, own, below);
    }
    store_middle(rows, out);
}

/// The same for vectors of two words, of which the registers hold too few. The square is folded in half, with rows `i` and
/// `63 - i` in one vector. Each generation spoils one more row at the top and the bottom, so it steps one vector fewer.
#[inline(always)]
fn life_folded<S: Simd>(simd: S, [nw, ne, sw, se]: [&Leaf; 4], generations: usize, out: &mut Leaf) {
    let joined = |west: u32, east: u32| u64::from(west) | u64::from(east) << 32;
    let mut rows = [u64x2::splat(simd, 0); 33];
    for y in 0..32 {
        rows[y] = u64x2::from_slice(simd, &[joined(nw[y], ne[y]), joined(sw[31 - y], se[31 - y])]);
    }
    for first in 17 - generations..17 {
        // Across the fold, each half's next row is the other's last.
        rows[32] = rows[31].slide::<1>(rows[31]);
        let mut before = life::line(&mut Operators, rows[first - 1] << 1, rows[first - 1], rows[first - 1] >> 1).all;
        let mut own = life::line(&mut Operators, rows[first] << 1, rows[first], rows[first] >> 1);
        for y in first..32 {
            let after = life::line(&mut Operators, rows[y + 1] << 1, rows[y + 1], rows[y + 1] >> 1);
            rows[y] = life::next(&mut Operators, before, own, after.all);
            before = own.all;
            own = after;
        }
    }
    for y in 0..16 {
        out[y] = (rows[16 + y][0] >> 16) as u32;
        out[31 - y] = (rows[16 + y][1] >> 16) as u32;
    }
}

/// The same for vectors of four words. Each holds two rows of the folded square, so the rows above and below it are
/// each half in its neighbour.
#[inline(always)]
fn life_folded_in_pairs<S: Simd>(simd: S, [nw, ne, sw, se]: [&Leaf; 4], generations: usize, out: &mut Leaf) {
    let mut pairs = [u64x4::splat(simd, 0); 17];
    for (y, pair) in (0..32).step_by(2).zip(&mut pairs) {
        let words = [nw[y], ne[y], sw[31 - y], se[31 - y], nw[y + 1], ne[y + 1], sw[30 - y], se[30 - y]];
        *pair = u32x8::from_slice(simd, &words).bitcast();
    }
    for first_row in 17 - generations..17 {
        let first = first_row / 2;
        let last = pairs[15];
        pairs[16] = u64x4::from_slice(simd, &[last[3], last[2], last[1], last[0]]);
        let mut own = line_of(pairs[first]);
        let mut above = halfway(line_of(pairs[first.saturating_sub(1)]).all, own.all);
        for at in first..16 {
            let after = line_of(pairs[at + 1]);
            let below = halfway(own.all, after.all);
            pairs[at] = life::next(&mut Operators, above, own, below);
            above = below;
            own = after;
        }
    }
    for y in 0..16 {
        out[y] = (pairs[8 + y / 2][y % 2 * 2] >> 16) as u32;
        out[31 - y] = (pairs[8 + y / 2][y % 2 * 2 + 1] >> 16) as u32;
    }
}

#[inline(always)]
fn line_of<S: Simd>(rows: u64x4<S>) -> Line<u64x4<S>> {
    life::line(&mut Operators, rows << 1, rows, rows >> 1)
}

/// The second row of one pair, and the first of the next.
#[inline(always)]
fn halfway<S: Simd>(pair: Sum<u64x4<S>>, next: Sum<u64x4<S>>) -> Sum<u64x4<S>> {
    Sum { ones: pair.ones.slide::<2>(next.ones), twos: pair.twos.slide::<2>(next.twos) }
}
