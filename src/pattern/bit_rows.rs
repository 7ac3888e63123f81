//! Whole rows of a bounded grid as plain bits, for moving between engines and files with no tree in between.

use super::store::MOST_PLANES;
use super::{LeafBuilder, Pattern};
use crate::budget::Budget;
use crate::error::Result;
use crate::geom::{Grid, Rect, Span, bit_range};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Rows are padded to a multiple of this many cells, which is a GPU's texel.
const PADDING: usize = 128;

/// The words go by row, and then by plane. A word has its leftmost cell in bit 0, and the padding is 0. Rows count from
/// the grid's top.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BitRows {
    top: i64,
    width: i64,
    planes: usize,
    #[serde(with = "as_bytes")]
    words: Vec<u64>,
}

/// Words as one run of bytes, which is far quicker to send than a list of numbers.
mod as_bytes {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(words: &[u64], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(words))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<u64>, D::Error> {
        <&[u8]>::deserialize(deserializer).map(bytemuck::pod_collect_to_vec::<u8, u64>)
    }
}

/// The words in one plane of a row.
fn stride(width: i64) -> usize {
    (width as usize).next_multiple_of(PADDING) / 64
}

/// Some rows, cut at every multiple of `most`.
pub fn bands(rows: Range<i64>, most: i64) -> impl Iterator<Item = Range<i64>> {
    let tops = (rows.start - rows.start.rem_euclid(most)..rows.end).step_by(most as usize);
    tops.map(move |top| top.max(rows.start)..rows.end.min(top + most)).filter(|band| !band.is_empty())
}

/// How many rows of a grid to handle at once, so that they take a few megabytes. Where it can be, that is whole tiles.
/// The parts of checkpoints are laid out by it, so it never changes.
pub fn band_height(width: i64) -> i64 {
    const BAND_CELLS: i64 = 1 << 24;
    const LARGEST_BAND: i64 = 1 << 28;
    let fewest = (LARGEST_BAND / width).clamp(1, 64);
    (BAND_CELLS / width / 64 * 64).max(fewest)
}

/// An area whose sides are no longer than a grid's, in bands of that height.
pub fn bands_of(area: &Rect) -> impl Iterator<Item = Rect> + use<> {
    let corner = area.corner();
    let span = area.span_from(&corner);
    bands(span.rows(), band_height(span.width())).map(move |rows| Span::of_rows(span.width(), rows).rect_from(&corner))
}

impl BitRows {
    pub fn blank(width: i64, planes: usize, rows: Range<i64>) -> BitRows {
        let words = vec![0; (rows.end - rows.start) as usize * planes * stride(width)];
        BitRows { top: rows.start, width, planes, words }
    }

    /// The bytes that one row takes.
    pub fn row_bytes(width: i64, planes: usize) -> usize {
        planes * stride(width) * size_of::<u64>()
    }

    /// Some rows of a pattern, which has no cells in any other.
    pub fn of(cells: &Pattern, grid: &Grid, planes: usize, rows: Range<i64>) -> Result<BitRows> {
        let mut bits = BitRows::blank(grid.width(), planes, rows.clone());
        cells.for_each_leaf(&grid.anchor(), |x, top, leaf| {
            for (plane, words) in leaf.iter().enumerate().take(planes) {
                for (y, &word) in (top..).zip(words).filter(|(y, _)| rows.contains(y)) {
                    bits.row_mut(y, plane)[x as usize / 64] |= u64::from(word) << (x & 32);
                }
            }
            Ok(())
        })?;
        Ok(bits)
    }

    pub fn rows(&self) -> Range<i64> {
        self.top..self.top + (self.words.len() / self.planes / stride(self.width)) as i64
    }

    pub fn span(&self) -> Span {
        Span::of_rows(self.width, self.rows())
    }

    /// The same cells, from another row on.
    pub fn moved_to(self, top: i64) -> BitRows {
        BitRows { top, ..self }
    }

    /// Where the words of some rows are.
    pub fn place_of(&self, rows: &Range<i64>) -> Range<usize> {
        let start = |y: i64| (y - self.top) as usize * self.planes * stride(self.width);
        start(rows.start)..start(rows.end)
    }

    /// A copy of some of the rows.
    pub fn part(&self, rows: Range<i64>) -> BitRows {
        BitRows { top: rows.start, words: self.words[self.place_of(&rows)].to_vec(), ..*self }
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    pub fn is_blank(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    #[inline]
    pub fn row(&self, y: i64, plane: usize) -> &[u64] {
        let stride = stride(self.width);
        &self.words[((y - self.top) as usize * self.planes + plane) * stride..][..stride]
    }

    #[inline]
    pub fn row_mut(&mut self, y: i64, plane: usize) -> &mut [u64] {
        let stride = stride(self.width);
        &mut self.words[((y - self.top) as usize * self.planes + plane) * stride..][..stride]
    }

    /// The 32 cells of a row from column 32 × `column` on.
    #[inline]
    pub fn half_word(&self, column: i64, y: i64, plane: usize) -> u32 {
        (self.row(y, plane)[column as usize / 2] >> (column % 2 * 32)) as u32
    }

    /// Whether any cell of an area is not 0. The area's sides count as those of the words that they lie in.
    pub fn has_life_in(&self, area: Span) -> bool {
        let area = area.meet(&self.span()).in_tiles(64, 1);
        area.points().any(|(column, y)| (0..self.planes).any(|plane| self.row(y, plane)[column as usize] != 0))
    }

    pub fn pattern(&self, grid: &Grid, budget: &Budget) -> Result<Pattern> {
        let rows = self.rows();
        let mut builder = LeafBuilder::new(self.planes, budget);
        let leaf = &mut [[0; 32]; MOST_PLANES][..self.planes];
        for (column, band) in self.span().in_tiles(32, 32).points() {
            for (plane, words) in leaf.iter_mut().enumerate() {
                for (y, word) in (32 * band..).zip(words) {
                    *word = if rows.contains(&y) { self.half_word(column, y, plane) } else { 0 };
                }
            }
            builder.add(column, band, leaf)?;
        }
        Ok(builder.finish()?.moved(&grid.anchor()))
    }

    /// Whether the padding is 0, and every cell is in one of so many states.
    pub fn is_valid(&self, states: u16) -> bool {
        let highest = states - 1;
        Span::sized(0, self.top, stride(self.width) as i64, self.span().height()).points().all(|(column, y)| {
            let mut any = 0;
            // The cells whose states are above the highest, going by the planes so far.
            let mut above = 0;
            for plane in 0..self.planes {
                let word = self.row(y, plane)[column as usize];
                any |= word;
                above = if highest >> plane & 1 == 1 { above & word } else { above | word };
            }
            above == 0 && any & !bit_range(0, self.width - 64 * column) == 0
        })
    }
}
