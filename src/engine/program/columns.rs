//! The cells that a program steps, in either of two layouts.

use super::{BLOCK, Register};
use crate::engine::prefetch::Prefetcher;
use crate::engine::stencil::{AlignedRow, LANES, Row, Window};
use std::ops::Range;

/// How many columns an interleaved row of cells is dealt over.
pub const WAYS: usize = 8;

/// Words that start on a cache line.
#[derive(Clone, Default)]
pub struct Words(Vec<Register>);

impl std::ops::Deref for Words {
    type Target = [u64];
    #[inline(always)]
    fn deref(&self) -> &[u64] {
        bytemuck::must_cast_slice(&self.0)
    }
}

impl std::ops::DerefMut for Words {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        bytemuck::must_cast_slice_mut(&mut self.0)
    }
}

impl Words {
    fn zeroed(rows: usize) -> Self {
        Words(vec![Register([0; BLOCK]); (rows * LANES).div_ceil(BLOCK)])
    }

    #[inline(always)]
    pub fn rows(&mut self) -> &mut [Row] {
        self.as_chunks_mut().0
    }
}

/// Where the cells of a row are, among the [`Row`]s of some [`Words`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// One column of rows. Each word holds 64 cells in a line, and has nothing to do with the words beside it. Its ends
    /// see dead cells, so each generation spoils one more of them.
    Packed,
    /// [`WAYS`] columns, `stride` rows apart, which hold a line of `64 * WAYS * LANES` cells between them. Cell `x` is in
    /// column `x % WAYS`, so its neighbours are in the same bit of the columns beside it, and no bit needs shifting.
    /// Within its column, cell `x` is in byte `x / 8 % 64` of the row, and bit `x / 512` of that.
    Interleaved { stride: usize },
}

impl Layout {
    /// Where row `y` of a column is.
    #[inline(always)]
    pub fn at(self, column: usize, y: usize) -> usize {
        match self {
            Layout::Packed => y,
            Layout::Interleaved { stride } => 1 + column * stride + y,
        }
    }

    /// Where some rows are, in each column.
    #[inline(always)]
    pub(super) fn columns(self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let count = if self == Layout::Packed { 1 } else { WAYS };
        (0..count).map(move |column| self.at(column, rows.start)..self.at(column, rows.end))
    }

    /// Calls `work` with each part of some rows: its window in `words`, and where it is. A part has `most` rows at most,
    /// and is done in every column before the next, so that the columns meet in the cache.
    #[inline(always)]
    pub(super) fn for_each_part(
        self,
        words: &[u64],
        rows: Range<usize>,
        most: usize,
        mut work: impl FnMut(&Window, Range<usize>),
    ) {
        if self == Layout::Packed {
            return work(&self.window(words, 0, rows.clone()), rows);
        }
        let height = rows.len().div_ceil(rows.len().div_ceil(most)).next_multiple_of(2);
        for top in rows.clone().step_by(height) {
            let part = top..rows.end.min(top + height);
            for (column, place) in self.columns(part.clone()).enumerate() {
                work(&self.window(words, column, part.clone()), place);
            }
        }
    }

    /// What a step of some rows of one column reads.
    #[inline(always)]
    pub(super) fn window(self, words: &[u64], column: usize, rows: Range<usize>) -> Window<'_> {
        let with_margin = |column: usize, margin: usize| -> &[Row] {
            &words.as_chunks().0[self.at(column, rows.start) - margin..][..rows.len() + 2 * margin]
        };
        let own = with_margin(column, 1);
        match (self, column) {
            (Layout::Packed, _) => Window::packed(own),
            (_, 0) => Window::first(with_margin(WAYS - 1, 2), own, with_margin(1, 1)),
            _ if column == WAYS - 1 => Window::last(with_margin(column - 1, 1), own, with_margin(0, 2)),
            _ => Window::between(with_margin(column - 1, 1), own, with_margin(column + 1, 1)),
        }
    }
}

/// The cells of a program's step, and its room for working.
pub struct Columns {
    pub layout: Layout,
    /// One array of words for each bit of the state.
    pub planes: Vec<Words>,
    /// It has a turn for each part of each column that a stencil steps.
    pub prefetcher: Prefetcher,
    /// The two flags of `Grid::edge_flags`, once [`Self::flags`] has been called.
    pub(super) flags: [Words; 2],
    pub(super) alive: Words,
    /// A copy of the planes, for a program that steps them in place. See [`Self::with_copies`].
    pub(super) earlier: Vec<Words>,
    /// For a lookup: the cells that changed in the last generation, and in this one.
    pub(super) changed: [Words; 2],
    pub(super) registers: Vec<Register>,
    pub(super) spare: Vec<AlignedRow>,
}

/// Rows after the last, which may be spoilt or read.
const PADDING: usize = BLOCK / LANES + 1;

/// The distance between columns of so many rows. A load waits for any recent store whose address looks the same within a
/// page of 4 KB, so neighbouring columns lie about half a page apart in theirs.
fn stride(rows: usize) -> usize {
    const PAGE: usize = 4096 / size_of::<Row>();
    const OFFSET: usize = PAGE / 2 + 1;
    (rows + PADDING).saturating_sub(OFFSET).next_multiple_of(PAGE) + OFFSET
}

impl Columns {
    pub fn packed(planes: usize, rows: usize) -> Self {
        let words = Words::zeroed(rows + PADDING);
        Self { changed: [words.clone(), words], ..Self::new(Layout::Packed, planes, rows + PADDING) }
    }

    /// Not for a lookup.
    pub fn interleaved(planes: usize, rows: usize) -> Self {
        Self::new(Layout::Interleaved { stride: stride(rows) }, planes, 1 + WAYS * stride(rows))
    }

    /// The most memory that [`Self::interleaved`] comes to.
    pub fn interleaved_bytes(planes: usize, rows: usize) -> usize {
        (2 * planes + 3) * WAYS * stride(rows) * size_of::<Row>()
    }

    fn new(layout: Layout, planes: usize, rows: usize) -> Self {
        Self {
            layout,
            planes: vec![Words::zeroed(rows); planes],
            prefetcher: Prefetcher::default(),
            flags: Default::default(),
            alive: Words::zeroed(rows),
            earlier: Vec::new(),
            changed: Default::default(),
            registers: Vec::new(),
            spare: Vec::new(),
        }
    }

    /// The flags of the columns of cells, and those of the rows.
    pub fn flags(&mut self) -> &mut [Words; 2] {
        if self.flags[0].is_empty() {
            self.flags = [self.alive.clone(), self.alive.clone()];
        }
        &mut self.flags
    }

    /// Makes room for copies of so many planes.
    pub(super) fn with_copies(&mut self, count: usize) -> &mut Self {
        while self.earlier.len() < count {
            self.earlier.push(self.alive.clone());
        }
        self
    }
}
