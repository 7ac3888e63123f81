//! The cells of a small world, with no tree, no tiles and nothing to allocate.
//!
//! Cells lie in columns 24 wide, and a column's rows in quads of four. A window of 32×32 cells fits in two of the widest
//! vector registers, where it is stepped four generations. That leaves its middle right: six quads of one column. A window may
//! start at any quad, so windows go just where something changed in the last pass.

mod kernel;
mod pieces;

pub use kernel::Kernel;
pub use pieces::Piece;

use crate::analysis::island::Cell;
use crate::geom::{Span, bit_range, set_bits};
use fearless_simd::{Level, dispatch, prelude::*, u32x16, u64x8};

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

/// Row `y` is word `[y % 2][y / 2]`. A window at the last quad reads into the padding.
type Column = [[u32; 2 * QUADS + 16]; 2];
type Cells = [Column; COLUMNS];
/// The even rows of 32×32 cells, and the odd ones.
type Window<S> = [u32x16<S>; 2];

/// A set of quads.
#[derive(Clone, Copy, Default)]
struct Quads {
    /// A bit for each quad, in bytes so that a window's can be set with no long shift. The last is padding.
    by_column: [[u8; 16]; COLUMNS + 1],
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

/// The words of each half of a column, from the first of some quads to the last.
fn words_of(quads: u128) -> std::ops::Range<usize> {
    2 * quads.trailing_zeros() as usize..2 * (QUADS - quads.leading_zeros() as usize)
}

impl Quads {
    #[inline(always)]
    fn of(&self, column: usize) -> u128 {
        u128::from_le_bytes(self.by_column[column])
    }

    /// Adds quads from the start of a byte on. The caller notes the column.
    #[inline(always)]
    fn add_at(&mut self, column: usize, byte: usize, quads: u16) {
        let bytes =
            self.by_column.as_flattened_mut()[16 * column + byte..].first_chunk_mut().expect("there is padding");
        *bytes = (u16::from_le_bytes(*bytes) | quads).to_le_bytes();
    }

    #[inline(always)]
    fn add(&mut self, column: usize, quads: u128) {
        self.by_column[column] = (self.of(column) | quads).to_le_bytes();
        self.columns |= u32::from(quads != 0) << column;
    }

    /// A box around them all.
    #[inline(always)]
    fn span(&self) -> Option<Span> {
        let quads = (0..=COLUMNS).fold(0, |any, column| any | self.of(column));
        let places = Span {
            left: WIDTH * i64::from(self.columns.trailing_zeros()),
            top: 4 * i64::from(quads.trailing_zeros()),
            right: WIDTH * i64::from(32 - self.columns.leading_zeros()),
            bottom: 4 * i64::from(128 - quads.leading_zeros()),
        };
        (quads != 0).then(|| places.moved(LEFT, TOP))
    }

    fn add_span(&mut self, span: Span) {
        let (columns, quads) = quads_of(span);
        columns.for_each(|column| self.add(column, quads));
    }

    fn each_column(&self) -> impl Iterator<Item = (usize, u128)> {
        set_bits(self.columns.into()).map(|column| (column as usize, self.of(column as usize)))
    }
}

#[derive(Clone)]
pub struct Arena {
    level: Level,
    front: Box<Cells>,
    /// The cells one pass ago. Quads that sleep are the same in both.
    back: Box<Cells>,
    /// The quads within a pass's reach of a change.
    awake: Quads,
    /// The quads that have ever had a cell.
    used: Quads,
}

/// Eight quads of a column from `top` down, with four cells of each neighbour.
#[inline(always)]
fn window<S: Simd>(simd: S, cells: &Cells, column: usize, top: usize) -> Window<S> {
    let [west, middle, east] = cells[column - 1..].first_chunk().expect("the rim is never stepped");
    let words = 2 * (top % QUADS)..2 * (top % QUADS) + 16;
    let mut rows = [u32x16::splat(simd, 0); 2];
    for (half, rows) in rows.iter_mut().enumerate() {
        *rows = u32x16::from_slice(simd, &west[half][words.clone()]) >> WIDTH as u32
            | u32x16::from_slice(simd, &middle[half][words.clone()])
            | u32x16::from_slice(simd, &east[half][words.clone()]) << WIDTH as u32;
    }
    rows
}

/// A vector whose first lanes have every bit set, and the others none.
#[inline(always)]
fn first_lanes<S: Simd>(simd: S, count: usize) -> u32x16<S> {
    static LANES: [[u32; 16]; 2] = [[u32::MAX; 16], [0; 16]];
    u32x16::from_slice(simd, &LANES.as_flattened()[16 - count.min(16)..][..16])
}

impl Arena {
    pub fn new(level: Level) -> Self {
        let cells = || Box::new([[[0; 2 * QUADS + 16]; 2]; COLUMNS]);
        Arena { level, front: cells(), back: cells(), awake: Quads::default(), used: Quads::default() }
    }

    pub fn clear(&mut self) {
        for (column, quads) in self.used.each_column() {
            let halves = self.front[column].iter_mut().chain(&mut self.back[column]);
            halves.for_each(|words| words[words_of(quads)].fill(0));
        }
        self.awake = Quads::default();
        self.used = Quads::default();
    }

    /// Turns over some cells, all inside `bounds`, which must be in the [`ROOM`].
    pub fn flip(&mut self, bounds: Span, cells: impl Iterator<Item = (i64, i64)>) {
        for (x, y) in cells {
            let (x, y) = ((x - LEFT) as usize, (y - TOP) as usize);
            self.front[x / WIDTH as usize][y % 2][y / 2] ^= 16 << (x % WIDTH as usize);
        }
        self.used.add_span(bounds);
        self.awake.add_span(bounds.grown(PASS as i64));
    }

    /// Whether every cell is as it was a pass ago, and so always will be.
    pub fn is_asleep(&self) -> bool {
        self.awake.columns == 0
    }

    /// How many passes can be run for certain before life is too near the rim.
    pub fn room(&self) -> u64 {
        let Some(awake) = dispatch!(self.level, _ => self.awake.span()) else { return u64::from(u32::MAX) };
        let awake = awake.moved(-LEFT, -TOP);
        let columns = awake.left.min(ALL.right - awake.right) / WIDTH;
        let quads = awake.top.min(ALL.bottom - awake.bottom) / 4;
        // The next column may wake at once, but light takes more than five passes to cross it.
        quads.min(5 * columns - 4).max(0) as u64
    }

    pub fn population(&self) -> u32 {
        let mut population = 0;
        dispatch!(self.level, _ => {
            for (column, quads) in self.used.each_column() {
                let words = words_of(quads);
                // Whole vectors are quicker, and the words beyond are empty.
                for first in words.step_by(16) {
                    let [even, odd] = &self.front[column];
                    let rows = even[first..first + 16].iter().zip(&odd[first..first + 16]);
                    population += rows.map(|(even, odd)| even.count_ones() + odd.count_ones()).sum::<u32>();
                }
            }
        });
        population
    }

    /// The quads that have a cell now among some bits of their words.
    fn quads_with(&self, bits: u32) -> Quads {
        let mut found = Quads::default();
        dispatch!(self.level, simd => {
            for (column, quads) in self.used.each_column() {
                for first in words_of(quads).step_by(16) {
                    let [even, odd] = &self.front[column];
                    let even = u32x16::from_slice(simd, &even[first..first + 16]);
                    let odd = u32x16::from_slice(simd, &odd[first..first + 16]);
                    let by_quad: u64x8<_> = ((even | odd) & bits).bitcast();
                    let filled = !by_quad.simd_eq(0).to_bitmask() as u8;
                    found.add(column, u128::from(filled) << (first / 2));
                }
            }
        });
        found
    }

    /// The live cells, in no order.
    pub fn cells(&self) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(self.population() as usize);
        for (column, quads) in self.quads_with(OWN).each_column() {
            for y in each_quad(quads).flat_map(|quad| 4 * quad..4 * quad + 4) {
                let word = self.front[column][y % 2][y / 2] >> 4;
                let left = LEFT + WIDTH * column as i64;
                cells.extend(set_bits(word.into()).map(|x| (left + i64::from(x), TOP + y as i64, 1)));
            }
        }
        cells
    }

    /// A box that holds every cell, with up to three rows to spare.
    pub fn bounds(&self) -> Option<Span> {
        let live = self.quads_with(OWN);
        let span = live.span()?;
        let filled = |(column, quads): (usize, u128)| {
            self.front[column].iter().flat_map(|words| &words[words_of(quads)]).fold(0, |any, word| any | word)
        };
        let west = filled(live.each_column().next()?);
        let east = filled(live.each_column().last()?);
        let left = span.left + i64::from(west.trailing_zeros()) - 4;
        Some(Span { left, right: span.right + 4 - i64::from(east.leading_zeros()), ..span })
    }

    /// A box that has held every cell so far. It is wider than [`Arena::bounds`], and much quicker to find.
    pub fn extent(&self) -> Option<Span> {
        dispatch!(self.level, _ => self.used.span())
    }

    /// Whether there are cells in a span of at most 49×31.
    pub fn has_cells_in(&self, span: Span) -> bool {
        debug_assert!(span.width() <= 2 * WIDTH + 1 && span.height() < 32);
        let span = span.moved(-LEFT, -TOP).meet(&ALL);
        if span.is_empty() {
            return false;
        }
        let first = (span.left as usize / WIDTH as usize).min(COLUMNS - 3);
        dispatch!(self.level, simd => {
            let mut any = u32x16::splat(simd, 0);
            for half in 0..2 {
                let top = (span.top as usize + 1 - half) / 2;
                let bottom = (span.bottom as usize + 1 - half) / 2;
                let wanted = first_lanes(simd, bottom - top);
                for column in first..first + 3 {
                    let left = WIDTH * column as i64 - 4;
                    let bits = bit_range(span.left - left, span.right - left) as u32;
                    any |= u32x16::from_slice(simd, &self.front[column][half][top..top + 16]) & wanted & bits;
                }
            }
            !any.simd_eq(0).all_true()
        })
    }
}
