//! HashLife's base case: the centre of a 64×64 square, up to 16 generations on, by vector circuit.

use super::step::Base;
use crate::engine::program::{Columns, Program, transpose};
use crate::pattern::Leaf;
use crate::rule::life::{self, Operators, Sum};
use crate::rule::{Circuits, Rule};
use fearless_simd::{Level, dispatch, prelude::*, u32x16, u64x8};

pub struct Packed {
    pub level: Level,
    /// For even and odd generations. `None` for Life, whose circuit is compiled in.
    programs: Option<[Program; 2]>,
    columns: Columns,
}

impl Packed {
    pub fn new(rule: &Rule, level: Level) -> Self {
        let programs = (!rule.is_life()).then(|| {
            Circuits::of(rule, &crate::geom::Grid::PLANE).inner.each_ref().map(|circuit| Program::new(circuit, None))
        });
        Self { level, programs, columns: Columns::new(rule.planes(), 64, 1) }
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
                dispatch!(self.level, _ => any_rule(programs, &mut self.columns, quad, generations, odd, out))
            }
        }
    }
}

#[inline(always)]
fn any_rule(
    programs: &[Program; 2],
    columns: &mut Columns,
    quad: [&[Leaf]; 4],
    generations: usize,
    odd: bool,
    out: &mut [Leaf],
) {
    for (plane, words) in columns.planes.iter_mut().enumerate() {
        for (y, word) in words[..64].iter_mut().enumerate() {
            *word = u64::from(quad[y / 32 * 2][plane][y % 32]) | u64::from(quad[y / 32 * 2 + 1][plane][y % 32]) << 32;
        }
    }
    for done in 0..generations {
        programs[usize::from(odd) ^ (done % 2)].step(columns, 1..63, u64::MAX, done == 0);
    }
    for (leaf, words) in out.iter_mut().zip(&columns.planes) {
        leaf.iter_mut().zip(&words[16..48]).for_each(|(row, word)| *row = (word >> 16) as u32);
    }
}

/// The whole square lives in eight registers. Lane `j` of register `i` is row `8j + i`, so the rows above and below
/// are in the neighbouring registers, and only the first and last need their lanes rotated.
#[inline(always)]
fn life<S: Simd>(simd: S, quad: [&Leaf; 4], generations: usize, out: &mut Leaf) {
    let mut rows = [u64x8::splat(simd, 0); 8];
    for part in 0..4 {
        let half = part % 2 * 16..part % 2 * 16 + 16;
        let west = u32x16::from_slice(simd, &quad[part / 2 * 2][half.clone()]);
        let (upper, lower) = west.interleave(u32x16::from_slice(simd, &quad[part / 2 * 2 + 1][half]));
        (rows[2 * part], rows[2 * part + 1]) = (upper.bitcast(), lower.bitcast());
    }
    rows = transpose(rows);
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
            (before, own) = (own.all, after);
        }
        rows[7] = life::next(&mut Operators, before, own, below);
    }
    rows = transpose(rows);
    for half in 0..2 {
        let (upper, lower): (u32x16<S>, u32x16<S>) =
            ((rows[2 + 2 * half] >> 16).bitcast(), (rows[3 + 2 * half] >> 16).bitcast());
        upper.unzip_low(lower).store_slice(&mut out[16 * half..16 * half + 16]);
    }
}
