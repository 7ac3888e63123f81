//! A pack's next generation on the CPU, before any noise.

use super::cells::Cells;
use super::layout::{Edges, LANES, Layout, Words};
use super::sums;
use crate::engine::program::{Columns, Program};
use crate::engine::stencil::word;
use crate::engine::stencil::{self, AlignedRow, Stencil, Window};
use crate::rule::life::Line;
use crate::rule::{Effort, Lowered, RangeRule, Rule};
use bytemuck::must_cast_slice_mut;
use fearless_simd::{Level, dispatch, prelude::*};
use std::sync::Arc;

/// A cell's next state as a sum of products of the binary digits of its count: eight of the three lowest, and the fourth
/// alone. Each has a factor for every lane: that of a dead cell, and what a live cell adds to it.
type Factors = [[Words; 2]; 9];

/// The rules of some boards.
#[derive(Clone, PartialEq)]
pub enum Rules {
    Same(Rule),
    /// Two-state Life-like rules, one for each board. See [`crate::rule::MapRule::counts`].
    LifeLike(Vec<[u16; 2]>),
}

impl Rules {
    pub fn planes(&self) -> usize {
        match self {
            Rules::Same(rule) => rule.planes(),
            Rules::LifeLike(_) => 1,
        }
    }

    /// The rules of boards that [can share a pack](Self::can_share).
    pub fn of(rules: &[&Rule]) -> Rules {
        if rules.iter().all(|rule| *rule == rules[0]) {
            return Rules::Same(rules[0].clone());
        }
        Rules::LifeLike(rules.iter().map(|rule| Self::life_like(rule).expect("they can share a pack")).collect())
    }

    pub fn life_like(rule: &Rule) -> Option<[u16; 2]> {
        rule.as_map().filter(|map| map.states() == 2)?.counts()
    }

    pub fn can_share(a: &Rule, b: &Rule) -> bool {
        a == b || (Self::life_like(a).is_some() && Self::life_like(b).is_some())
    }

    pub fn live_planes(&self) -> usize {
        match self {
            Rules::Same(rule) => rule.live_planes(),
            Rules::LifeLike(_) => 1,
        }
    }
}

pub enum Kernel {
    Life,
    Stencil(Stencil),
    /// For each pack.
    Counts(Vec<Factors>),
    Program(Program),
    Sums(Arc<RangeRule>),
}

/// A thread's room for working.
#[derive(Default)]
pub struct Scratch {
    /// A strip moved so that each cell's place has its neighbour to the west, and to the east.
    sides: [Vec<AlignedRow>; 2],
    spare: Vec<AlignedRow>,
    /// The two halves of a strip's lanes, for a program.
    halves: Vec<Columns>,
    sums: sums::Scratch,
}

fn factors(layout: &Layout, pack: usize, rules: &[[u16; 2]]) -> Factors {
    let mut factors = Factors::default();
    for lane in 0..LANES {
        let [birth, survival] =
            layout.band(pack, lane).and_then(|(board, _)| rules.get(board).copied()).unwrap_or_default();
        for (part, counts) in [birth, birth ^ survival].into_iter().enumerate() {
            let mut values: [u8; 8] = std::array::from_fn(|count| (counts >> count & 1) as u8);
            stencil::into_factors(&mut values);
            let eight = (counts >> 8 ^ counts) as u8 & 1;
            for (factor, value) in factors.iter_mut().zip(values.into_iter().chain([eight])) {
                factor[part][lane] = u32::from(value).wrapping_neg();
            }
        }
    }
    factors
}

impl Kernel {
    pub fn new(rules: &Rules, layout: &Layout, level: Level) -> Kernel {
        let rule = match rules {
            Rules::Same(rule) => rule,
            Rules::LifeLike(rules) => {
                return Kernel::Counts((0..layout.packs()).map(|pack| factors(layout, pack, rules)).collect());
            }
        };
        match rule.lowered() {
            Lowered::Map(map) if map.is_life() => Kernel::Life,
            Lowered::Map(map) if map.states() == 2 => Kernel::Stencil(Stencil::of(&map.written_table())),
            Lowered::Sums(range) => Kernel::Sums(range.clone()),
            Lowered::Map(_) | Lowered::Circuit | Lowered::Lookup(_) => {
                let [program, _] = Program::inner(rule, level, Effort::Draft);
                Kernel::Program(program)
            }
        }
    }

    /// The rule of all the boards, if it is one stencil.
    pub fn stencil(&self) -> Option<Stencil> {
        match self {
            Kernel::Life => Some(Stencil::Life(stencil::Life)),
            Kernel::Stencil(stencil) => Some(stencil.clone()),
            Kernel::Counts(_) | Kernel::Program(_) | Kernel::Sums(_) => None,
        }
    }

    /// Writes a pack's next states to `next`. The halos of `cells` must be fresh.
    pub fn step(&self, cells: &Cells, pack: usize, next: &mut [Words], scratch: &mut Scratch) {
        let Cells { layout, level, .. } = cells;
        match self {
            Kernel::Life => return dispatch!(*level, simd => step_by_lines(simd, &Life, cells, pack, next)),
            Kernel::Counts(factors) => {
                return dispatch!(*level, simd => step_by_lines(simd, &factors[pack], cells, pack, next));
            }
            Kernel::Stencil(stencil) => {
                for strip in 0..layout.strips {
                    let rows = with_sides(cells, pack, 0, strip, &mut scratch.sides);
                    let [west, own, east] = rows.map(bytemuck::cast_slice);
                    let next = bytemuck::cast_slice_mut(&mut next[layout.rows(0, strip)]);
                    stencil.step(*level, &Window::between(west, own, east), next, &mut scratch.spare);
                }
            }
            Kernel::Program(program) => {
                (0..layout.strips).for_each(|strip| step_by_program(program, cells, pack, strip, next, scratch))
            }
            Kernel::Sums(rule) => sums::step(rule, cells, pack, next, &mut scratch.sums),
        }
        let last = layout.strips - 1;
        let mask = layout.mask(last);
        if mask != u32::MAX {
            dispatch!(*level, _ => for plane in 0..layout.planes {
                for word in next[layout.rows(plane, last)].as_flattened_mut() {
                    *word &= mask;
                }
            });
        }
    }
}

/// A strip with its halo rows, and what lies on either side of it.
struct Strip<'a> {
    own: &'a [Words],
    before: &'a [Words],
    after: &'a [Words],
    /// The bits of the last columns of `before` and of `own`.
    last_bits: [u32; 2],
}

impl<'a> Strip<'a> {
    #[inline(always)]
    fn of(cells: &'a Cells, pack: usize, plane: usize, strip: usize) -> Self {
        let layout = &cells.layout;
        let last = layout.strips - 1;
        let wraps = layout.edges() == Edges::Wrapped;
        let of = |strip: isize| &cells.pack(pack)[layout.haloed(plane, strip)];
        let (before, columns) =
            if strip == 0 && wraps { (last as isize, layout.columns(last)) } else { (strip as isize - 1, 32) };
        let after = if strip == last && wraps { 0 } else { strip as isize + 1 };
        Strip {
            own: of(strip as isize),
            before: of(before),
            after: of(after),
            last_bits: [columns - 1, layout.columns(strip) - 1],
        }
    }

    /// A vector of a row, from `lane` on: the neighbours to the west, its own cells, and the neighbours to the east.
    /// The neighbours' bits beyond the board mean nothing.
    #[inline(always)]
    fn row<S: Simd>(&self, simd: S, y: usize, lane: usize) -> [S::u32s; 3] {
        let lanes = lane..lane + S::u32s::LEN;
        let own = S::u32s::from_slice(simd, &self.own[y][lanes.clone()]);
        let before = S::u32s::from_slice(simd, &self.before[y][lanes.clone()]) >> self.last_bits[0];
        let after = S::u32s::from_slice(simd, &self.after[y][lanes]) << self.last_bits[1];
        [own << 1 | before, own, own >> 1 | after]
    }

    #[inline(always)]
    fn line<S: Simd>(&self, simd: S, y: usize, lane: usize) -> Line<S::u32s> {
        let [west, own, east] = self.row(simd, y, lane);
        word::line(west, own, east)
    }
}

/// All the rows of [`Strip::row`], in memory.
fn with_sides<'a>(
    cells: &'a Cells,
    pack: usize,
    plane: usize,
    strip: usize,
    sides: &'a mut [Vec<AlignedRow>; 2],
) -> [&'a [Words]; 3] {
    let strip = Strip::of(cells, pack, plane, strip);
    let [west, east] = sides.each_mut().map(|side| {
        side.resize(strip.own.len(), AlignedRow::default());
        must_cast_slice_mut::<_, Words>(side)
    });
    dispatch!(cells.level, simd => store_sides(simd, &strip, west, east));
    [west, strip.own, east]
}

#[inline(always)]
fn store_sides<S: Simd>(simd: S, strip: &Strip, west: &mut [Words], east: &mut [Words]) {
    for (y, (west, east)) in west.iter_mut().zip(east).enumerate() {
        for lane in (0..LANES).step_by(S::u32s::LEN) {
            let row = strip.row(simd, y, lane);
            row[0].store_slice(&mut west[lane..lane + S::u32s::LEN]);
            row[2].store_slice(&mut east[lane..lane + S::u32s::LEN]);
        }
    }
}

/// A rule that needs only the sums of three rows. It is so light that it pays to keep those in registers.
trait ByLines {
    fn next<S: Simd>(&self, simd: S, lane: usize, lines: [Line<S::u32s>; 3]) -> S::u32s;
}

struct Life;

impl ByLines for Life {
    #[inline(always)]
    fn next<S: Simd>(&self, _: S, _: usize, [above, own, below]: [Line<S::u32s>; 3]) -> S::u32s {
        word::life(above.all, own, below.all)
    }
}

impl ByLines for Factors {
    #[inline(always)]
    fn next<S: Simd>(&self, simd: S, lane: usize, [above, own, below]: [Line<S::u32s>; 3]) -> S::u32s {
        let ones = word::line(above.all.ones, own.ends.ones, below.all.ones).all;
        let twos = word::line(above.all.twos, own.ends.twos, below.all.twos).all;
        let carry = ones.twos & twos.ones;
        let mut terms = [own.middle; 9];
        for (term, [dead, live]) in terms.iter_mut().zip(self) {
            *term &= S::u32s::from_slice(simd, &live[lane..lane + S::u32s::LEN]);
            *term ^= S::u32s::from_slice(simd, &dead[lane..lane + S::u32s::LEN]);
        }
        let [a, b, c] = [ones.ones, ones.twos ^ twos.ones, carry ^ twos.twos];
        let low = terms[0] ^ (a & terms[1]) ^ (b & (terms[2] ^ (a & terms[3])));
        let high = terms[4] ^ (a & terms[5]) ^ (b & (terms[6] ^ (a & terms[7])));
        low ^ (c & high) ^ (carry & twos.twos & terms[8])
    }
}

#[inline(always)]
fn step_by_lines<S: Simd>(simd: S, rule: &impl ByLines, cells: &Cells, pack: usize, next: &mut [Words]) {
    let layout = &cells.layout;
    for index in 0..layout.strips {
        let strip = Strip::of(cells, pack, 0, index);
        let mask = layout.mask(index);
        for lane in (0..LANES).step_by(S::u32s::LEN) {
            let mut above = strip.line(simd, 0, lane);
            let mut own = strip.line(simd, 1, lane);
            for (y, next) in (2..strip.own.len()).zip(&mut next[layout.rows(0, index)]) {
                let below = strip.line(simd, y, lane);
                (rule.next(simd, lane, [above, own, below]) & mask).store_slice(&mut next[lane..lane + S::u32s::LEN]);
                above = own;
                own = below;
            }
        }
    }
}

/// A program takes words of 64 bits, so it gets a strip's cells between their neighbours, half the lanes at a time.
fn step_by_program(
    program: &Program,
    cells: &Cells,
    pack: usize,
    strip: usize,
    next: &mut [Words],
    scratch: &mut Scratch,
) {
    const HALF: usize = stencil::LANES;
    let layout = &cells.layout;
    let halves = if layout.band(pack, HALF).is_some() { 2 } else { 1 };
    if scratch.halves.is_empty() {
        scratch.halves.resize_with(2, || Columns::packed(layout.planes, layout.strip_rows()));
    }
    for plane in 0..layout.planes {
        let [west, _, east] = with_sides(cells, pack, plane, strip, &mut scratch.sides);
        dispatch!(cells.level, _ => for (half, columns) in scratch.halves[..halves].iter_mut().enumerate() {
            for (row, (west, east)) in columns.planes[plane].rows().iter_mut().zip(west.iter().zip(east)) {
                let west: &[u32; HALF] = &west.as_chunks().0[half];
                let east: &[u32; HALF] = &east.as_chunks().0[half];
                *row = std::array::from_fn(|lane| u64::from(west[lane]) | u64::from(east[lane]) << 2);
            }
        });
    }
    for (half, columns) in scratch.halves[..halves].iter_mut().enumerate() {
        program.step(columns, 1..layout.band_height + 1, u64::from(layout.mask(strip)) << 1, true);
        dispatch!(cells.level, _ => for (plane, words) in columns.planes.iter_mut().enumerate() {
            for (next, row) in next[layout.rows(plane, strip)].iter_mut().zip(&words.rows()[1..]) {
                next.as_chunks_mut::<HALF>().0[half] = row.map(|word| (word >> 1) as u32);
            }
        });
    }
}
