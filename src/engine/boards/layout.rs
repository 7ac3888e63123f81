//! Where the cells of some boards lie in memory. `shaders/boards.wgsl` reads the same layout.
//!
//! A board is cut into *bands* of rows, and into *strips* of 32 columns. Sixteen bands make a *pack*, in which they lie
//! side by side in the lanes of a vector. So a pack is sixteen small boards, or a part of one large board.
//!
//! A pack has its planes in turn, and a plane its strips. A strip has a halo row above and below those of its band, and a
//! plane has a halo strip at each side.

use crate::geom::{Grid, Span, Topology};
use std::ops::Range;

pub const LANES: usize = 16;
/// A row of one strip of a pack. The leftmost cell of a word is in bit 0, and bits beyond the board are 0.
pub type Words = [u32; LANES];

/// A board is never cut into bands if it is this low, and never into bands that are lower or taller than these.
const LOW_BOARD: usize = 32;
const LOWEST_BAND: usize = 8;
const TALLEST_BAND: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub grid: Grid,
    pub planes: usize,
    pub boards: usize,
    pub strips: usize,
    /// A power of two, unless a board is one band. A board's last band may be lower.
    pub band_height: usize,
    /// The band of row `y` is `y >> band_shift`.
    pub band_shift: u32,
    /// In a board.
    pub bands: usize,
}

/// What makes the halos right before a step. Places are indices of words.
#[derive(Default)]
pub struct Halos {
    /// Single cells, as a word and a bit each: where to, and where from.
    cells: Vec<[(usize, u32); 2]>,
    /// Then whole words.
    words: Vec<[usize; 2]>,
    /// Or, where each board is one band, whole rows.
    rows: Vec<[usize; 2]>,
}

impl Halos {
    #[inline(always)]
    pub fn refresh(&self, words: &mut [u32]) {
        for &[(to, bit), (from, source)] in &self.cells {
            words[to] = words[to] & !(1 << bit) | (words[from] >> source & 1) << bit;
        }
        for &[to, from] in &self.words {
            words[to] = words[from];
        }
        let rows: &mut [Words] = words.as_chunks_mut().0;
        for &[to, from] in &self.rows {
            rows[to] = rows[from];
        }
    }
}

/// How the cells just beyond a grid are found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edges {
    Dead,
    Wrapped,
    /// See [`Layout::ring`].
    Listed,
}

impl Layout {
    /// A layout that fills the lanes, and gives each of so many threads a pack if it can.
    pub fn new(grid: Grid, planes: usize, boards: usize, threads: usize) -> Layout {
        let height = grid.height() as usize;
        let wanted_bands = (LANES * threads).div_ceil(boards);
        let is_whole = height <= LOW_BOARD || (wanted_bands == 1 && height <= 2 * TALLEST_BAND);
        let cut = height.div_ceil(wanted_bands).next_power_of_two().clamp(LOWEST_BAND, TALLEST_BAND);
        let band_height = if is_whole { height } else { cut };
        Layout {
            grid,
            planes,
            boards,
            strips: (grid.width() as usize).div_ceil(32),
            band_height,
            band_shift: band_height.next_power_of_two().ilog2(),
            bands: height.div_ceil(band_height),
        }
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.grid.width() as usize
    }

    #[inline(always)]
    pub fn height(&self) -> usize {
        self.grid.height() as usize
    }

    pub fn edges(&self) -> Edges {
        match (self.grid.topology(), self.grid.shift()) {
            (Topology::Box, _) => Edges::Dead,
            (Topology::Torus, (0, 0)) => Edges::Wrapped,
            _ => Edges::Listed,
        }
    }

    pub fn packs(&self) -> usize {
        (self.boards * self.bands).div_ceil(LANES)
    }

    /// The rows of a strip, with its halo.
    #[inline(always)]
    pub fn strip_rows(&self) -> usize {
        self.band_height + 2
    }

    #[inline(always)]
    pub fn plane_rows(&self) -> usize {
        (self.strips + 2) * self.strip_rows()
    }

    #[inline(always)]
    pub fn pack_rows(&self) -> usize {
        self.planes * self.plane_rows()
    }

    /// The bytes of one generation.
    pub fn bytes(&self) -> f64 {
        let rows = self.planes as f64 * (self.strips + 2) as f64 * self.strip_rows() as f64;
        rows * self.packs() as f64 * size_of::<Words>() as f64
    }

    /// The columns in a strip.
    #[inline(always)]
    pub fn columns(&self, strip: usize) -> u32 {
        (self.width() - 32 * strip).min(32) as u32
    }

    /// The bits of a strip's words that are cells.
    #[inline(always)]
    pub fn mask(&self, strip: usize) -> u32 {
        u32::MAX >> (32 - self.columns(strip))
    }

    /// A strip's rows in its pack, with the halo. The halo strips are -1 and `strips`.
    #[inline(always)]
    pub fn haloed(&self, plane: usize, strip: isize) -> Range<usize> {
        let first = plane * self.plane_rows() + (strip + 1) as usize * self.strip_rows();
        first..first + self.strip_rows()
    }

    /// The same without the halo.
    #[inline(always)]
    pub fn rows(&self, plane: usize, strip: usize) -> Range<usize> {
        let all = self.haloed(plane, strip as isize);
        all.start + 1..all.end - 1
    }

    /// The board that a lane of a pack is part of, and its rows there.
    #[inline(always)]
    pub fn band(&self, pack: usize, lane: usize) -> Option<(usize, Range<usize>)> {
        let index = pack * LANES + lane;
        let (board, band) = if self.bands == 1 { (index, 0) } else { (index / self.bands, index % self.bands) };
        let top = band * self.band_height;
        (board < self.boards).then(|| (board, top..self.height().min(top + self.band_height)))
    }

    /// The index of a word. `band` counts over all boards, and `row` from its upper halo.
    #[inline(always)]
    fn in_band(&self, band: usize, plane: usize, strip: isize, row: usize) -> usize {
        (band / LANES * self.pack_rows() + self.haloed(plane, strip).start + row) * LANES + band % LANES
    }

    /// The index of the word that has 32 cells of a board's row.
    #[inline(always)]
    pub fn place(&self, board: usize, plane: usize, strip: usize, y: usize) -> usize {
        let band = y >> self.band_shift;
        self.in_band(board * self.bands + band, plane, strip as isize, y - (band << self.band_shift) + 1)
    }

    /// The word and the bit of a cell that is in a board or beside it.
    fn cell(&self, board: usize, plane: usize, (x, y): (i64, i64)) -> (usize, u32) {
        let band = y.clamp(0, self.grid.height() - 1) as usize >> self.band_shift;
        let row = (y + 1) as usize - (band << self.band_shift);
        let (strip, bit) = if x == self.grid.width() { (self.strips as i64, 0) } else { (x >> 5, x & 31) };
        (self.in_band(board * self.bands + band, plane, strip as isize, row), bit as u32)
    }

    /// The cells around a grid whose edges are joined, each with the cell that stands there: the row above, the row
    /// below, and then the columns to the left and to the right.
    pub fn ring(&self) -> Vec<[(i64, i64); 2]> {
        let (width, height) = (self.grid.width(), self.grid.height());
        let sides = [
            Span::sized(-1, -1, width + 2, 1),
            Span::sized(-1, height, width + 2, 1),
            Span::sized(-1, 0, 1, height),
            Span::sized(width, 0, 1, height),
        ];
        let pieces = sides.into_iter().flat_map(|side| self.grid.cover(side, (width, height)));
        let cells = pieces.flat_map(|piece| {
            piece.span.points().map(move |(x, y)| [(x, y), piece.source_at(x - piece.span.left, y - piece.span.top)])
        });
        cells.collect()
    }

    /// About the bytes of [`Self::halos`].
    pub fn halo_bytes(&self) -> f64 {
        let ring = if self.edges() == Edges::Listed { 2.0 * (self.width() + self.height()) as f64 } else { 0.0 };
        let rows = 2.0 * self.bands as f64 * (self.strips + 2) as f64;
        (self.boards * self.planes) as f64 * (64.0 * ring + 16.0 * rows)
    }

    pub fn halos(&self) -> Halos {
        let edges = self.edges();
        let ring = if edges == Edges::Listed { self.ring() } else { Vec::new() };
        let margin = isize::from(edges == Edges::Listed);
        let last = self.bands - 1;
        let height_of = |band: usize| (self.height() - band * self.band_height).min(self.band_height);
        let mut halos = Halos::default();
        for (board, plane) in (0..self.boards).flat_map(|board| (0..self.planes).map(move |plane| (board, plane))) {
            halos.cells.extend(ring.iter().map(|cells| cells.map(|cell| self.cell(board, plane, cell))));
            for strip in -margin..self.strips as isize + margin {
                let at = |band: usize, row: usize| self.in_band(board * self.bands + band, plane, strip, row);
                for upper in 0..last {
                    halos.words.push([at(upper + 1, 0), at(upper, self.band_height)]);
                    halos.words.push([at(upper, self.band_height + 1), at(upper + 1, 1)]);
                }
                let below = at(last, height_of(last) + 1);
                match edges {
                    // The first word of all is in a halo strip, which nothing writes to in a box.
                    Edges::Dead => halos.words.push([below, 0]),
                    Edges::Wrapped => halos.words.extend([[at(0, 0), at(last, height_of(last))], [below, at(0, 1)]]),
                    Edges::Listed => {}
                }
            }
        }
        if self.bands == 1 {
            let first_lanes = std::mem::take(&mut halos.words).into_iter().filter(|[to, _]| to % LANES == 0);
            halos.rows = first_lanes.map(|places| places.map(|place| place / LANES)).collect();
        }
        halos
    }
}
