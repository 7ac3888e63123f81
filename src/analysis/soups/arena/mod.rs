//! The cells of one small soup, with no tree, no tiles and nothing to allocate.
//!
//! Cells lie in columns 24 wide, and a column's rows in quads of four. A window of 32×32 cells fits in four vector
//! registers, where it is stepped four generations. That leaves its middle right: six quads of one column. A window may
//! start at any quad, so windows go just where something changed in the last pass.

use crate::analysis::island::Cell;
use crate::engine::stencil::{Band, Form, Stencil, Word, in_form};
use crate::geom::{Span, bit_range, set_bits};
use fearless_simd::{Level, dispatch, prelude::*, u32x8, u32x16};

/// The generations in a pass.
pub const PASS: u64 = 4;
/// No cell is further than this from the origin.
const RADIUS: i64 = 256;
const _: () = assert!(RADIUS <= crate::analysis::replicator::FAR);
const WIDTH: i64 = 24;
/// Where a word has its own cells. The bits on either side are 0.
const OWN: u32 = 0x0fff_fff0;
const COLUMNS: usize = 23;
const QUADS: usize = 128;
/// The corner of the first column, which like the last stays empty. The origin is in the middle of a column.
const LEFT: i64 = -WIDTH * COLUMNS as i64 / 2;
const TOP: i64 = -RADIUS;
/// The whole arena, from its corner.
const ALL: Span = Span { left: 0, top: 0, right: WIDTH * COLUMNS as i64, bottom: 2 * RADIUS };
/// Where cells may be put.
pub const ROOM: Span = Span { left: 16 - RADIUS, top: 16 - RADIUS, right: RADIUS - 16, bottom: RADIUS - 16 };

/// Word `[i][q]` is row `i` of quad `q`. A window at the last quad reads into the padding.
type Column = [[u32; QUADS + 8]; 4];
type Cells = [Column; COLUMNS];

/// A set of quads.
#[derive(Clone, Copy, Default)]
struct Quads {
    by_column: [u128; COLUMNS],
    /// A bit for each column that has any.
    columns: u32,
}

/// The columns that a span meets, with its quads. Both are cut to the arena.
fn quads_of(span: Span) -> (std::ops::Range<usize>, u128) {
    let places = span.moved(-LEFT, -TOP).meet(&ALL);
    let places = places.in_tiles(WIDTH, 4);
    let quads = u128::from(bit_range(places.top, places.bottom))
        | u128::from(bit_range(places.top - 64, places.bottom - 64)) << 64;
    (places.left as usize..places.right as usize, quads)
}

fn each_quad(quads: u128) -> impl Iterator<Item = usize> {
    set_bits(quads as u64).chain(set_bits((quads >> 64) as u64).map(|bit| bit + 64)).map(|bit| bit as usize)
}

impl Quads {
    #[inline(always)]
    fn add(&mut self, column: usize, quads: u128) {
        self.by_column[column] |= quads;
        self.columns |= u32::from(quads != 0) << column;
    }

    #[inline(always)]
    fn clear(&mut self) {
        set_bits(std::mem::take(&mut self.columns).into()).for_each(|column| self.by_column[column as usize] = 0);
    }

    fn add_span(&mut self, span: Span) {
        let (columns, quads) = quads_of(span);
        columns.for_each(|column| self.add(column, quads));
    }

    fn each_column(&self) -> impl Iterator<Item = (usize, u128)> {
        set_bits(self.columns.into()).map(|column| (column as usize, self.by_column[column as usize]))
    }
}

pub struct Arena {
    stencil: Stencil,
    level: Level,
    front: Box<Cells>,
    /// The cells one pass ago. Quads that sleep are the same in both.
    back: Box<Cells>,
    /// The quads within a pass's reach of a change.
    awake: Quads,
    /// The quads that have ever had a cell.
    used: Quads,
    /// The column and the top quad of each window of a step.
    windows: Vec<(usize, usize)>,
}

/// The column, row of a quad, quad and bit of a cell.
fn address(x: i64, y: i64) -> (usize, usize, usize, u32) {
    let (x, y) = ((x - LEFT) as usize, (y - TOP) as usize);
    (x / WIDTH as usize, y % 4, y / 4, 16 << (x % WIDTH as usize))
}

/// A row of a column, with four cells of each neighbour.
fn wide_word(cells: &Cells, column: usize, y: usize) -> u32 {
    let word = |column: usize| cells[column][y % 4][y / 4];
    word(column - 1) >> WIDTH | word(column) | word(column + 1) << WIDTH
}

impl Arena {
    pub fn new(stencil: Stencil, level: Level) -> Self {
        let cells = || Box::new([[[0; QUADS + 8]; 4]; COLUMNS]);
        let (awake, used) = Default::default();
        Arena { stencil, level, front: cells(), back: cells(), awake, used, windows: Vec::new() }
    }

    pub fn clear(&mut self) {
        for (column, quads) in self.used.each_column() {
            let quads = quads.trailing_zeros() as usize..QUADS - quads.leading_zeros() as usize;
            self.front[column].iter_mut().chain(&mut self.back[column]).for_each(|words| words[quads.clone()].fill(0));
        }
        (self.awake, self.used) = Default::default();
    }

    /// Turns over some cells, all inside `bounds`, which must be in the [`ROOM`].
    pub fn flip(&mut self, bounds: Span, cells: impl Iterator<Item = (i64, i64)>) {
        for (column, row, quad, bit) in cells.map(|(x, y)| address(x, y)) {
            self.front[column][row][quad] ^= bit;
        }
        self.used.add_span(bounds);
        self.awake.add_span(bounds.grown(PASS as i64));
    }

    /// Whether every cell is as it was a pass ago, and so always will be.
    pub fn is_asleep(&self) -> bool {
        self.awake.columns == 0
    }

    /// Whether life has come so near the rim that there can be no further pass.
    pub fn is_at_rim(&self) -> bool {
        self.awake.columns & (1 | 1 << (COLUMNS - 1)) != 0
            || self.awake.each_column().any(|(_, quads)| quads & (1 | 1 << (QUADS - 1)) != 0)
    }

    /// Writes `generations` on from the present to the back, for the quads that are awake at least. Those within a pass's
    /// reach of a change are then awake.
    fn step(&mut self, generations: u64) {
        let Arena { front, back, used, awake, windows, .. } = self;
        let step = Step { front, back, used, awake };
        in_form!(&self.stencil, form => dispatch!(self.level, simd => step.run(simd, form, windows, generations)));
    }

    pub fn pass(&mut self) {
        self.step(PASS);
        std::mem::swap(&mut self.front, &mut self.back);
    }

    pub fn population(&self) -> u32 {
        let in_column = |(column, quads): (usize, u128)| -> u32 {
            let quads = quads.trailing_zeros() as usize..QUADS - quads.leading_zeros() as usize;
            self.front[column].iter().flat_map(|words| &words[quads.clone()]).map(|word| word.count_ones()).sum()
        };
        dispatch!(self.level, _ => self.used.each_column().map(in_column).sum())
    }

    /// The quads that have a cell now.
    fn live(&self) -> Quads {
        let mut live = Quads::default();
        for (column, quads) in self.used.each_column() {
            let is_live = |quad: usize| self.front[column].iter().fold(0, |any, words| any | words[quad]) != 0;
            live.add(column, each_quad(quads).fold(0, |live, quad| live | u128::from(is_live(quad)) << quad));
        }
        live
    }

    /// The live cells, in no order.
    pub fn cells(&self) -> Vec<Cell> {
        let mut cells = Vec::new();
        for (column, quads) in self.used.each_column() {
            for y in each_quad(quads).flat_map(|quad| 4 * quad..4 * quad + 4) {
                let word = self.front[column][y % 4][y / 4] >> 4;
                let left = LEFT + WIDTH * column as i64;
                cells.extend(set_bits(word.into()).map(|x| (left + i64::from(x), TOP + y as i64, 1)));
            }
        }
        cells
    }

    /// A box that holds every cell, with up to three rows to spare.
    pub fn bounds(&self) -> Option<Span> {
        let in_column = |(column, quads): (usize, u128)| {
            let top = quads.trailing_zeros() as usize;
            let bottom = QUADS - quads.leading_zeros() as usize;
            let any = self.front[column].iter().flat_map(|words| &words[top..bottom]).fold(0, |any, word| any | word);
            let left = WIDTH * column as i64 - 4;
            let right = left + 32 - i64::from(any.leading_zeros());
            let left = left + i64::from(any.trailing_zeros());
            Span { left, top: 4 * top as i64, right, bottom: 4 * bottom as i64 }.moved(LEFT, TOP)
        };
        self.live().each_column().map(in_column).reduce(Span::join)
    }

    pub fn has_cells_in(&self, span: Span) -> bool {
        let span = span.moved(-LEFT, -TOP).meet(&ALL);
        if span.is_empty() {
            return false;
        }
        let mut any = 0;
        for column in span.left as usize / WIDTH as usize..=(span.right as usize - 1) / WIDTH as usize {
            let left = WIDTH * column as i64 - 4;
            let rows = (span.top as usize..span.bottom as usize).map(|y| self.front[column][y % 4][y / 4 % QUADS]);
            any |= rows.fold(0, |any, word| any | word) & bit_range(span.left - left, span.right - left) as u32;
        }
        any != 0
    }

    /// Lists what may be ships: each small patch of change that holds as many cells as it did, within 8×8. It is given
    /// as its corner, and a byte for each row.
    pub fn find_movers(&self, found: &mut Vec<((i64, i64), u64)>) {
        for (column, mut quads) in self.awake.each_column() {
            while quads != 0 {
                let first = quads.trailing_zeros() as usize;
                let length = (quads >> first).trailing_ones() as usize;
                quads &= quads.wrapping_add(1 << first);
                if length > 5 {
                    continue;
                }
                let mut rows = [0; 28];
                let mut columns = 0;
                let mut filled = 0u32;
                let mut gain = 0;
                for (at, y) in (4 * first..4 * (first + length)).enumerate() {
                    let row = wide_word(&self.front, column, y);
                    rows[at] = row;
                    columns |= row;
                    filled |= u32::from(row != 0) << at;
                }
                let (left, top) = (columns.trailing_zeros(), filled.trailing_zeros());
                if columns & OWN == 0 || columns >> left > 0xff || filled >> top > 0xff {
                    continue;
                }
                let cells =
                    rows[top as usize..][..8].iter().rev().fold(0, |cells, row| cells << 8 | u64::from(row >> left));
                (4 * first..4 * (first + length)).for_each(|y| gain += wide_word(&self.back, column, y).count_ones());
                if gain == cells.count_ones() {
                    let x = LEFT + WIDTH * column as i64 - 4 + i64::from(left);
                    found.push(((x, TOP + 4 * first as i64 + i64::from(top)), cells));
                }
            }
        }
    }

    /// Takes a sleeping arena apart into pieces. Cells are in one piece if they touch, in one generation or from one to
    /// the next. Each piece is listed with its corner, its cells now, and its cells a generation on.
    ///
    /// It gives up unless every piece fits in 8×8 and the whole repeats after two generations. The arena must be
    /// cleared afterwards.
    pub fn take_apart(&mut self, pieces: &mut Vec<((i64, i64), [u64; 2])>) -> bool {
        let live = self.live();
        let mut near = Quads::default();
        for (column, quads) in live.each_column() {
            let at_side = |mask: u32| {
                let is_there = |quad: usize| self.front[column].iter().any(|words| words[quad] & mask != 0);
                each_quad(quads).fold(0, |found, quad| found | u128::from(is_there(quad)) << quad)
            };
            near.add(column - 1, spread(at_side(0x30)));
            near.add(column, spread(quads));
            near.add(column + 1, spread(at_side(0x0c00_0000)));
        }
        self.awake = near;
        self.step(2);
        if !self.is_asleep() {
            return false;
        }
        self.awake = near;
        self.step(1);
        for (column, quads) in live.each_column() {
            for y in each_quad(quads).flat_map(|quad| 4 * quad..4 * quad + 4) {
                while let word @ 1.. = self.front[column][y % 4][y / 4] {
                    let x = WIDTH as usize * column + word.trailing_zeros() as usize - 4;
                    let Some(piece) = self.take_piece(x, y) else { return false };
                    pieces.push(piece);
                }
            }
        }
        true
    }

    /// Removes from front and back the piece that has a cell so far from the arena's corner.
    fn take_piece(&mut self, x: usize, y: usize) -> Option<((i64, i64), [u64; 2])> {
        /// The rows and columns on each side of the cell that are looked at. A piece that reaches them is too large.
        const REACH: usize = 8;
        let (left, top) = (x.checked_sub(REACH)?, y.checked_sub(REACH)?);
        let column = left / WIDTH as usize;
        let shift = left % WIDTH as usize;
        let row_of = |cells: &Cells, at: usize| {
            let word = |column: usize| u64::from(cells[column][(top + at) % 4][(top + at) / 4]);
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
                cells[column][y % 4][y / 4] &= !((taken << 4) as u32);
                cells[column + 1][y % 4][y / 4] &= !((taken >> (WIDTH - 4)) as u32);
            }
        }
        Some(((LEFT + left as i64 + i64::from(first), TOP + (top + rows.start) as i64), phases))
    }
}

#[inline(always)]
fn spread(quads: u128) -> u128 {
    quads << 1 | quads | quads >> 1
}

struct Step<'a> {
    front: &'a Cells,
    back: &'a mut Cells,
    used: &'a mut Quads,
    awake: &'a mut Quads,
}

/// Lane `j` of vector `i` is row `4j + i`.
type Window<S> = [u32x8<S>; 4];

impl Step<'_> {
    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S, form: &impl Form, windows: &mut Vec<(usize, usize)>, generations: u64) {
        windows.clear();
        for (column, mut quads) in self.awake.each_column() {
            while quads != 0 {
                let top = (quads.trailing_zeros() as usize - 1) % QUADS;
                quads &= !(0x7e << top);
                windows.push((column, top));
            }
        }
        self.awake.clear();
        // Wide vectors take two windows at once. Where they meet, each spoils only rows that are spoilt anyway.
        let (pairs, singles) = if S::u32s::LEN == 16 { windows.as_chunks::<2>() } else { (&[][..], &windows[..]) };
        for &[first, second] in pairs {
            let a = self.read(simd, first);
            let b = self.read(simd, second);
            let mut rows = [a[0].combine(b[0]), a[1].combine(b[1]), a[2].combine(b[2]), a[3].combine(b[3])];
            for _ in 0..generations {
                rows = next(
                    form,
                    rows,
                    #[inline(always)]
                    |words: u32x16<S>| words.rotate_elements_right::<1>(),
                    #[inline(always)]
                    |words| words.rotate_elements_left::<1>(),
                );
            }
            let [p, q, r, s] = [rows[0].split(), rows[1].split(), rows[2].split(), rows[3].split()];
            self.write(first, a, [p.0, q.0, r.0, s.0]);
            self.write(second, b, [p.1, q.1, r.1, s.1]);
        }
        for &window in singles {
            let old = self.read(simd, window);
            let mut rows = old;
            for _ in 0..generations {
                rows = next(
                    form,
                    rows,
                    #[inline(always)]
                    |words: u32x8<S>| words.rotate_elements_right::<1>(),
                    #[inline(always)]
                    |words| words.rotate_elements_left::<1>(),
                );
            }
            self.write(window, old, rows);
        }
    }

    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, (column, top): (usize, usize)) -> Window<S> {
        let [west, middle, east] = self.front[column - 1..].first_chunk().expect("the rim is never stepped");
        let top = top % QUADS;
        let mut rows = [u32x8::splat(simd, 0); 4];
        for (row, words) in rows.iter_mut().enumerate() {
            *words = u32x8::from_slice(simd, &west[row][top..top + 8]) >> WIDTH as u32
                | u32x8::from_slice(simd, &middle[row][top..top + 8])
                | u32x8::from_slice(simd, &east[row][top..top + 8]) << WIDTH as u32;
        }
        rows
    }

    /// Writes a window's middle to the back, and wakes what its changes reach.
    #[inline(always)]
    fn write<S: Simd>(&mut self, (column, top): (usize, usize), old: Window<S>, new: Window<S>) {
        let simd = old[0].simd;
        let top = top % QUADS;
        let zero = u32x8::splat(simd, 0);
        let own = u32x8::from_slice(simd, &[0, OWN, OWN, OWN, OWN, OWN, OWN, 0]);
        let mut change = zero;
        for (row, words) in self.back[column].iter_mut().enumerate() {
            change |= old[row] ^ new[row];
            words[top + 1..top + 7].copy_from_slice(&(new[row] & own).to_array()[1..7]);
        }
        let first = 1u128 << top;
        // What changed near the west side, at all, and near the east side.
        for (side, part) in [0xf0, OWN, 0x0f00_0000].into_iter().enumerate() {
            let changed = !(change & own & part).simd_eq(zero).to_bitmask() as u8;
            self.awake.add(column + side - 1, first.wrapping_mul((changed << 1 | changed | changed >> 1).into()));
            if part == OWN {
                self.used.add(column, first.wrapping_mul(changed.into()));
            }
        }
    }
}

/// A generation of windows. `down` and `up` move a vector's words to the next lanes and to those before.
#[inline(always)]
fn next<W: Word>(form: &impl Form, rows: [W; 4], down: impl Fn(W) -> W, up: impl Fn(W) -> W) -> [W; 4] {
    let zero = rows[0] & !rows[0];
    let a = Band::of(rows[0]);
    let b = Band::of(rows[1]);
    let c = Band::of(rows[2]);
    let d = Band::of(rows[3]);
    let [first, second] = form.next_two(zero, [&d.moved(down), &a, &b, &c]);
    let [third, fourth] = form.next_two(zero, [&b, &c, &d, &a.moved(up)]);
    [first, second, third, fourth]
}
