//! One generation of some boards: reading, writing and counting its cells. They are the true cells, also under B0.

use super::layout::{LANES, Layout, Words};
use crate::engine::stencil::AlignedRow;
use crate::error::Result;
use crate::geom::{Span, bit_range};
use crate::pattern::Pattern;
use crate::soup::Soup;
use fearless_simd::{Level, dispatch, mask8x32, prelude::*, u8x32, u32x16};
use std::ops::Range;

#[derive(Clone)]
pub struct Cells {
    pub layout: Layout,
    pub level: Level,
    rows: Vec<AlignedRow>,
}

/// The first 32 of some states, with zeros after their end.
#[inline(always)]
fn first_states<S: Simd>(simd: S, states: &[u8]) -> u8x32<S> {
    if let Some(first) = states.get(..32) {
        return u8x32::from_slice(simd, first);
    }
    let mut padded = [0; 32];
    padded[..states.len()].copy_from_slice(states);
    u8x32::from_slice(simd, &padded)
}

/// One plane of 32 states.
#[inline(always)]
pub fn plane_of<S: Simd>(states: u8x32<S>, plane: usize) -> u32 {
    let bit = u8x32::splat(states.simd, 1 << plane);
    (states & bit).simd_eq(bit).to_bitmask() as u32
}

/// The states of 32 cells, whose lowest plane is the first of `words`.
#[inline(always)]
fn spread<S: Simd>(simd: S, words: &[u32], planes: usize, plane_rows: usize) -> u8x32<S> {
    let zero = u8x32::splat(simd, 0);
    let mut states = zero;
    for plane in 0..planes {
        let word = words[plane * plane_rows * LANES];
        states |= mask8x32::from_bitmask(simd, word.into()).select(u8x32::splat(simd, 1 << plane), zero);
    }
    states
}

#[inline(always)]
fn highest<S: Simd>(simd: S, states: &[u8]) -> u8 {
    let mut highest = first_states(simd, &states[states.len().saturating_sub(32)..]);
    for part in states.as_chunks::<32>().0 {
        highest = highest.max(u8x32::from_slice(simd, part));
    }
    highest.to_array().into_iter().fold(0, u8::max)
}

impl Cells {
    pub fn new(layout: Layout, level: Level) -> Cells {
        Cells { layout, level, rows: bytemuck::allocation::zeroed_vec(layout.packs() * layout.pack_rows()) }
    }

    #[inline(always)]
    pub fn words(&self) -> &[u32] {
        bytemuck::must_cast_slice(&self.rows)
    }

    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [u32] {
        bytemuck::must_cast_slice_mut(&mut self.rows)
    }

    #[inline(always)]
    pub fn pack(&self, pack: usize) -> &[Words] {
        &self.words().as_chunks().0[pack * self.layout.pack_rows()..][..self.layout.pack_rows()]
    }

    /// 32 cells of a board's row.
    #[inline(always)]
    pub fn word(&self, board: usize, plane: usize, strip: usize, y: usize) -> u32 {
        self.words()[self.layout.place(board, plane, strip, y)]
    }

    #[inline(always)]
    pub fn word_mut(&mut self, board: usize, plane: usize, strip: usize, y: usize) -> &mut u32 {
        let place = self.layout.place(board, plane, strip, y);
        &mut self.words_mut()[place]
    }

    /// The states of those cells.
    #[inline(always)]
    pub fn states<S: Simd>(&self, simd: S, board: usize, strip: usize, y: usize) -> u8x32<S> {
        let layout = &self.layout;
        spread(simd, &self.words()[layout.place(board, 0, strip, y)..], layout.planes, layout.plane_rows())
    }

    /// Gives a board the states with which `states` begins, row after row. Returns the highest of them.
    pub fn load(&mut self, board: usize, states: &[u8]) -> u8 {
        let layout = self.layout;
        let level = self.level;
        let width = layout.width();
        let words = self.words_mut();
        dispatch!(level, simd => {
            for top in (0..layout.height()).step_by(layout.band_height) {
                for plane in 0..layout.planes {
                    for strip in 0..layout.strips {
                        let mask = layout.mask(strip);
                        let column = words[layout.place(board, plane, strip, top)..].iter_mut().step_by(LANES);
                        for (y, word) in (top..layout.height().min(top + layout.band_height)).zip(column) {
                            *word = plane_of(first_states(simd, &states[y * width + 32 * strip..]), plane) & mask;
                        }
                    }
                }
            }
            highest(simd, &states[..width * layout.height()])
        })
    }

    /// Fills `states` with whole rows of a board, from `top` down.
    pub fn store(&self, board: usize, top: usize, states: &mut [u8]) {
        match self.layout.planes {
            1 => dispatch!(self.level, simd => self.store_planes(simd, 1, board, top, states)),
            planes => dispatch!(self.level, simd => self.store_planes(simd, planes, board, top, states)),
        }
    }

    #[inline(always)]
    fn store_planes<S: Simd>(&self, simd: S, planes: usize, board: usize, top: usize, states: &mut [u8]) {
        let layout = self.layout;
        let words = self.words();
        let mut row = 0;
        for (start, y) in (0..states.len()).step_by(layout.width()).zip(top..) {
            let is_new_band = y == top || y >> layout.band_shift != (y - 1) >> layout.band_shift;
            row = if is_new_band { layout.place(board, 0, 0, y) } else { row + LANES };
            for strip in 0..layout.strips {
                let cells =
                    spread(simd, &words[row + strip * layout.strip_rows() * LANES..], planes, layout.plane_rows());
                // What runs over the end of a row is written again with the next.
                let rest = &mut states[start + 32 * strip..];
                match rest.get_mut(..32) {
                    Some(first) => cells.store_slice(first),
                    None => rest.copy_from_slice(&cells.to_array()[..rest.len()]),
                }
            }
        }
    }

    /// Changes each word that has cells of an area of a board. `change` is given its plane, strip and row, and the word.
    /// Only the bits in the area are taken from what it returns.
    pub fn rewrite(&mut self, board: usize, area: Span, mut change: impl FnMut(usize, i64, i64, u32) -> u32) {
        let area = area.meet(&self.layout.grid.span());
        for (strip, y) in area.in_tiles(32, 1).points() {
            let mask = bit_range(area.left - 32 * strip, area.right - 32 * strip) as u32;
            for plane in 0..self.layout.planes {
                let word = self.word_mut(board, plane, strip as usize, y as usize);
                *word = *word & !mask | change(plane, strip, y, *word) & mask;
            }
        }
    }

    /// Fills an area of a board with a soup that is plain.
    pub fn fill(&mut self, board: usize, area: Span, soup: &Soup) {
        let (left, top) = self.layout.grid.anchor().flat().expect("a grid's anchor is near the origin");
        let cells = |strip: i64, y: i64| soup.cells(left + 32 * strip, top + y) as u32;
        self.rewrite(board, area, |plane, strip, y, _| if plane == 0 { cells(strip, y) } else { 0 });
    }

    /// Adds a pattern that lies in the grid to a board.
    pub fn add_pattern(&mut self, board: usize, pattern: &Pattern) -> Result<()> {
        pattern.for_each_leaf(&self.layout.grid.anchor(), |left, top, leaf| {
            let bits = |plane: usize, y: i64| leaf.get(plane).map_or(0, |rows| rows[(y - top) as usize]);
            self.rewrite(board, Span::sized(left, top, 32, 32), |plane, _, y, word| word | bits(plane, y));
            Ok(())
        })
    }

    /// Takes one board's cells from another generation.
    pub fn copy_board(&mut self, board: usize, other: &Cells) {
        let whole = self.layout.grid.span();
        self.rewrite(board, whole, |plane, strip, y, _| other.word(board, plane, strip as usize, y as usize));
    }

    /// Each board's cells that have a bit in the lowest so many planes.
    pub fn populations(&self, planes: usize) -> Vec<u64> {
        self.count::<true>(0..planes, None)
    }

    /// Each board's cells whose states are not those in another generation.
    pub fn differences(&self, other: &Cells) -> Vec<u64> {
        self.count::<true>(0..self.layout.planes, Some(other))
    }

    /// Whether each board is as it is in another generation.
    pub fn are_same(&self, other: &Cells) -> impl Iterator<Item = bool> + use<> {
        self.count::<false>(0..self.layout.planes, Some(other)).into_iter().map(|count| count == 0)
    }

    /// Unless it is `EXACT`, a count only tells whether there are any.
    fn count<const EXACT: bool>(&self, planes: Range<usize>, other: Option<&Cells>) -> Vec<u64> {
        let layout = self.layout;
        let mut counts = vec![0; layout.boards];
        dispatch!(self.level, simd => for pack in 0..layout.packs() {
            let zero = u32x16::splat(simd, 0);
            let bands: [_; LANES] = std::array::from_fn(|lane| layout.band(pack, lane).unwrap_or_default());
            let heights = u32x16::from_slice(simd, &bands.each_ref().map(|(_, rows)| rows.len() as u32));
            let ours = self.pack(pack);
            let theirs = other.map(|other| other.pack(pack));
            for strip in 0..layout.strips {
                let mut sum = zero;
                for (y, row) in (0..).zip(layout.rows(0, strip)) {
                    let mut any = zero;
                    for plane in planes.clone() {
                        let row = row + plane * layout.plane_rows();
                        let mut words = u32x16::from_slice(simd, &ours[row]);
                        if let Some(theirs) = theirs {
                            words ^= u32x16::from_slice(simd, &theirs[row]);
                        }
                        any |= words;
                    }
                    any = u32x16::splat(simd, y).simd_lt(heights).select(any, zero);
                    sum = if EXACT { sum + any.count_ones() } else { sum | any };
                }
                for ((board, _), sum) in bands.iter().zip(sum.to_array()) {
                    counts[*board] += u64::from(sum);
                }
            }
        });
        counts
    }
}
