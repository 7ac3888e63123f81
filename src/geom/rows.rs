//! Sets of rows, and grids that hold only some of the rows of a larger one.

use std::ops::Range;

/// The rows that are in both, if there are any.
pub fn common_rows(a: &Range<i64>, b: &Range<i64>) -> Option<Range<i64>> {
    Some(a.start.max(b.start)..a.end.min(b.end)).filter(|rows| !rows.is_empty())
}

/// Which row of a larger grid each row of a grid stands for. It may skip some in one place. By default each is itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RowMap {
    /// The row that the first stands for.
    pub first: i64,
    /// Above this row of its own, `skipped` rows are left out.
    pub cut: i64,
    pub skipped: i64,
}

impl RowMap {
    pub fn in_whole(&self, y: i64) -> i64 {
        y + self.first + if y < self.cut { 0 } else { self.skipped }
    }
}
