//! HashLife's base case: the centre of a 64×64 square, up to 16 generations on, by vector circuit.

use super::step::Base;
use crate::engine::program::{Columns, Program};
use crate::engine::transpose::transpose;
use crate::pattern::Leaf;
use crate::rule::life::{self, Operators, Sum};
use crate::rule::{Effort, Rule};
use fearless_simd::{Level, dispatch, prelude::*, u32x16, u64x2, u64x8};

pub struct Packed {
    pub level: Level,
    /// For even and odd generations. `None` for Life, whose circuit is compiled in.
    programs: Option<[Program; 2]>,
    columns: Columns,
}

impl Packed {
    pub fn new(rule: &Rule, level: Level) -> Self {
        let programs = (!rule.is_life()).then(|| Program::inner(rule, level, Effort::Full));
        Self { level, programs, columns: Columns::packed(rule.planes(), 10) }
    }
}

impl Base<32> for Packed {
    const LEVEL: u32 = crate::pattern::store::LEAF_LEVEL;

    #[inline(always)]
    fn middle([nw, ne, sw, se]: [&Leaf; 4], out: &mut Leaf) {
        for y in 0..16 {
            out[y] = nw[y + 16] >> 16 | ne[y + 16] << 16;
            out[y + 16] = sw[y] >> 16 | se[y] << 16;
        }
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
            let rows = &mut words.rows()[..10];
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

/// Under Life the whole square stays in registers.
#[inline(always)]
fn life<S: Simd>(simd: S, quad: [&Leaf; 4], generations: usize, out: &mut Leaf) {
    if size_of::<S::u64s>() <= size_of::<u64x2<S>>() {
        return life_folded(simd, quad, generations, out);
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
