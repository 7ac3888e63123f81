//! Hundreds of small boards, *sliced*: a vector holds the same cell of each, with a board in every bit.
//!
//! A cell's neighbours are then other vectors, so nothing is shifted, and no bit lies beyond the edge of a narrow board.
//! Slicing and unslicing cost some generations, so it is done only for a longer stretch.

use super::cells::Cells;
use super::layout::{Edges, LANES, Layout, Words};
use crate::engine::stencil::{AlignedRow, Stencil, Window};
use crate::engine::transpose::exchange;
use crate::geom::Grid;
use bytemuck::{must_cast_slice, must_cast_slice_mut};
use fearless_simd::{dispatch, prelude::*, u32x16};
use std::ops::RangeInclusive;

/// A pack for each bit of a word.
const PACKS: usize = 32;
pub const BOARDS: usize = PACKS * LANES;
/// The generations that are worth slicing for, up to those that take some milliseconds.
pub const STRETCH: RangeInclusive<u64> = 8..=256;
/// Two generations of a larger board would fall out of the L2 cache.
const LONGEST_SIDE: i64 = 64;

/// Whether boards on a grid are small enough.
pub fn suits(grid: &Grid) -> bool {
    grid.width().max(grid.height()) <= LONGEST_SIDE
}

/// Whether sliced boards are quicker than their packs. A vector takes two thirds of the time, however few boards it has.
pub fn pays(layout: &Layout) -> bool {
    let is_full_enough = 3 * layout.packs() * layout.strips > 2 * layout.width();
    suits(&layout.grid) && layout.bands == 1 && layout.packs() <= PACKS && is_full_enough
}

/// In each lane, bit `i` of word `j` changes places with bit `j` of word `i`.
#[inline(always)]
fn transpose<S: Simd>(simd: S, words: &mut [u32x16<S>; PACKS]) {
    exchange::<_, 16>(words, u32x16::splat(simd, 0x0000_ffff));
    exchange::<_, 8>(words, u32x16::splat(simd, 0x00ff_00ff));
    exchange::<_, 4>(words, u32x16::splat(simd, 0x0f0f_0f0f));
    exchange::<_, 2>(words, u32x16::splat(simd, 0x3333_3333));
    exchange::<_, 1>(words, u32x16::splat(simd, 0x5555_5555));
}

pub struct Slices {
    /// The present generation and the next: column after column, inside a halo.
    generations: [Vec<AlignedRow>; 2],
    /// The halo's cells, unless they are dead: where to, and where from.
    ring: Vec<[usize; 2]>,
    spare: Vec<AlignedRow>,
}

/// The index of a cell that is in a board or beside it.
#[inline(always)]
fn place(layout: &Layout, (x, y): (i64, i64)) -> usize {
    (x + 1) as usize * layout.strip_rows() + (y + 1) as usize
}

impl Slices {
    /// For two-state boards in a layout that [`pays`].
    pub fn new(layout: Layout) -> Slices {
        let ring = if layout.edges() == Edges::Dead { Vec::new() } else { layout.ring() };
        let length = (layout.width() + 2) * layout.strip_rows();
        Slices {
            generations: [(); 2].map(|()| bytemuck::allocation::zeroed_vec(length)),
            ring: ring.into_iter().map(|cells| cells.map(|cell| place(&layout, cell))).collect(),
            spare: Vec::new(),
        }
    }

    pub fn advance(&mut self, cells: &mut Cells, stencil: &Stencil, generations: u64) {
        dispatch!(cells.level, simd => self.slice(simd, cells));
        (0..generations).for_each(|_| self.step(cells, stencil));
        dispatch!(cells.level, simd => self.unslice(simd, cells));
    }

    fn step(&mut self, cells: &Cells, stencil: &Stencil) {
        let [now, next] = &mut self.generations;
        dispatch!(cells.level, _ => for &[to, from] in &self.ring {
            now[to] = now[from];
        });
        let rows = cells.layout.strip_rows();
        let column = |x: usize| must_cast_slice(&now[x * rows..][..rows]);
        for x in 1..=cells.layout.width() {
            let window = Window::between(column(x - 1), column(x), column(x + 1));
            let next = must_cast_slice_mut(&mut next[x * rows + 1..][..rows - 2]);
            stencil.step(cells.level, &window, next, &mut self.spare);
        }
        self.generations.swap(0, 1);
    }

    #[inline(always)]
    fn slice<S: Simd>(&mut self, simd: S, cells: &Cells) {
        let layout = cells.layout;
        let sliced: &mut [Words] = must_cast_slice_mut(&mut self.generations[0]);
        for strip in 0..layout.strips {
            for (y, row) in (0..).zip(layout.rows(0, strip)) {
                let mut words = [u32x16::splat(simd, 0); PACKS];
                for (pack, word) in words[..layout.packs()].iter_mut().enumerate() {
                    *word = u32x16::from_slice(simd, &cells.pack(pack)[row]);
                }
                transpose(simd, &mut words);
                for (x, word) in (32 * strip..layout.width()).zip(&words) {
                    word.store_slice(&mut sliced[place(&layout, (x as i64, y))]);
                }
            }
        }
    }

    #[inline(always)]
    fn unslice<S: Simd>(&self, simd: S, cells: &mut Cells) {
        let layout = cells.layout;
        let sliced: &[Words] = must_cast_slice(&self.generations[0]);
        let packs: &mut [Words] = cells.words_mut().as_chunks_mut().0;
        for strip in 0..layout.strips {
            for (y, row) in (0..).zip(layout.rows(0, strip)) {
                let mut words = [u32x16::splat(simd, 0); PACKS];
                for (x, word) in (32 * strip..layout.width()).zip(&mut words) {
                    *word = u32x16::from_slice(simd, &sliced[place(&layout, (x as i64, y))]);
                }
                transpose(simd, &mut words);
                for (pack, word) in packs.chunks_exact_mut(layout.pack_rows()).zip(&words) {
                    word.store_slice(&mut pack[row]);
                }
            }
        }
    }
}
