//! Builds trees from runs, leaves or single cells, in time that follows the input and not the area it covers.

use super::store::{EMPTY, Id, LEAF_LEVEL, Leaf, MOST_PLANES, Store};
use super::{Pattern, Square};
use crate::geom::{Point, bit_range};

/// The same value in columns `start..end`.
#[derive(Clone, Copy)]
struct Stretch {
    start: u64,
    end: u64,
    value: u32,
}

/// One row of squares, or of 32-cell words, without its zeros.
type Row = Vec<Stretch>;

fn extend(row: &mut Row, stretch: Stretch) {
    match row.last_mut() {
        _ if stretch.value == 0 => {}
        Some(last) if last.end == stretch.start && last.value == stretch.value => last.end = stretch.end,
        _ => row.push(stretch),
    }
}

/// The value in `column` and the column at which it next changes. Drops the stretches before `column`.
fn seek(row: &mut &[Stretch], column: u64) -> (u32, u64) {
    while row.first().is_some_and(|stretch| stretch.end <= column) {
        *row = &row[1..];
    }
    match row.first() {
        None => (0, u64::MAX),
        Some(stretch) if stretch.start > column => (0, stretch.start),
        Some(stretch) => (stretch.value, stretch.end),
    }
}

/// Joins two rows of squares into a row of the level above.
fn pair_up(store: &mut Store, mut top: &[Stretch], mut bottom: &[Stretch]) -> Row {
    let (mut parents, mut column) = (Row::new(), 0);
    loop {
        let ((nw, top_end), (sw, bottom_end)) = (seek(&mut top, 2 * column), seek(&mut bottom, 2 * column));
        if top_end.min(bottom_end) == u64::MAX {
            return parents;
        }
        let (ne, se) = (seek(&mut top, 2 * column + 1).0, seek(&mut bottom, 2 * column + 1).0);
        let end = (top_end.min(bottom_end) / 2).max(column + 1);
        extend(&mut parents, Stretch { start: column, end, value: store.join([nw, ne, sw, se]) });
        column = end;
    }
}

/// Joins rows of leaves, given in order with their row numbers, up to a single root.
fn assemble(mut store: Store, mut rows: Vec<(u64, Row)>, origin: Point) -> Pattern {
    let mut level = LEAF_LEVEL;
    while rows.last().is_some_and(|(y, row)| *y > 0 || row.last().is_some_and(|stretch| stretch.end > 1)) {
        let parents = rows.chunk_by(|a, b| a.0 / 2 == b.0 / 2).map(|pair| {
            let half = |parity: u64| pair.iter().find(|(y, _)| y % 2 == parity).map_or(&[][..], |(_, row)| row);
            (pair[0].0 / 2, pair_up(&mut store, half(0), half(1)))
        });
        rows = parents.collect();
        level += 1;
    }
    let id = rows.first().and_then(|(_, row)| row.first()).map_or(EMPTY, |stretch| stretch.value);
    Pattern::new(store, Square { id, level, origin })
}

/// Takes runs of cells in reading order, counted from (0, 0).
pub struct RunBuilder {
    store: Store,
    /// The words of the 32 rows being filled: plane 0's rows, then plane 1's.
    words: Vec<Row>,
    band: u64,
    rows: Vec<(u64, Row)>,
    /// Bytes held in `words`, and in `rows`.
    pending: (usize, usize),
}

impl RunBuilder {
    pub fn new(planes: usize) -> Self {
        Self {
            store: Store::new(planes),
            words: vec![Row::new(); 32 * planes],
            band: 0,
            rows: Vec::new(),
            pending: (0, 0),
        }
    }

    /// About how much memory the pattern takes so far.
    pub fn bytes(&self) -> usize {
        self.store.bytes() + self.pending.0 + self.pending.1
    }

    #[inline]
    pub fn add(&mut self, x: u64, y: u64, length: u64, state: u8) {
        if y / 32 != self.band {
            self.close_band();
            self.band = y / 32;
        }
        let mut planes = state;
        while planes != 0 {
            let row = &mut self.words[planes.trailing_zeros() as usize * 32 + (y % 32) as usize];
            planes &= planes - 1;
            let (mut x, end) = (x, x + length);
            while x < end {
                let (column, offset) = (x / 32, x % 32);
                let whole = if offset == 0 { (end - x) / 32 } else { 0 };
                let value = bit_range(offset as i64, (offset + (end - x).min(32)) as i64) as u32;
                match row.last_mut() {
                    Some(last) if last.end > column => last.value |= value,
                    _ => {
                        row.push(Stretch { start: column, end: column + whole.max(1), value });
                        self.pending.0 += size_of::<Stretch>();
                    }
                }
                x = (column + whole.max(1)) * 32;
            }
        }
    }

    fn close_band(&mut self) {
        let mut cursors: Vec<&[Stretch]> = self.words.iter().map(Vec::as_slice).collect();
        let (mut leaves, mut column) = (Row::new(), 0);
        let mut planes = [[0; 32]; MOST_PLANES];
        loop {
            let mut end = u64::MAX;
            for (word, cursor) in planes.as_flattened_mut().iter_mut().zip(&mut cursors) {
                let (value, changes) = seek(cursor, column);
                (*word, end) = (value, end.min(changes));
            }
            if end == u64::MAX {
                break;
            }
            extend(
                &mut leaves,
                Stretch { start: column, end, value: self.store.add_leaf(&planes[..self.store.planes()]) },
            );
            column = end;
        }
        self.words.iter_mut().for_each(Vec::clear);
        self.pending = (0, self.pending.1 + size_of_val(&*leaves) + size_of::<(u64, Row)>());
        if !leaves.is_empty() {
            leaves.shrink_to_fit();
            self.rows.push((self.band, leaves));
        }
    }

    pub fn finish(mut self) -> Pattern {
        self.close_band();
        assemble(self.store, self.rows, Point::default())
    }
}

/// Takes whole leaves in any order.
pub struct LeafBuilder {
    store: Store,
    /// Row, column and id.
    leaves: Vec<(i64, i64, Id)>,
}

impl LeafBuilder {
    pub fn new(planes: usize) -> Self {
        Self { store: Store::new(planes), leaves: Vec::new() }
    }

    /// Puts a leaf with its top-left cell at (32 × `column`, 32 × `row`), where there is none yet.
    pub fn add(&mut self, column: i64, row: i64, planes: &[Leaf]) {
        let id = self.store.add_leaf(planes);
        if id != EMPTY {
            self.leaves.push((row, column, id));
        }
    }

    pub fn finish(mut self) -> Pattern {
        self.leaves.sort_unstable();
        // Even corners keep the tree's 64×64 squares on the engines' lattice.
        let left = self.leaves.iter().map(|leaf| leaf.1).min().unwrap_or(0) & !1;
        let top = self.leaves.first().map_or(0, |leaf| leaf.0) & !1;
        let stretch =
            |&(_, x, value): &(i64, i64, Id)| Stretch { start: (x - left) as u64, end: (x - left + 1) as u64, value };
        let rows = self
            .leaves
            .chunk_by(|a, b| a.0 == b.0)
            .map(|row| ((row[0].0 - top) as u64, row.iter().map(stretch).collect()));
        let rows = rows.collect();
        drop(self.leaves);
        assemble(self.store, rows, Point::new(left * 32, top * 32))
    }
}

impl Pattern {
    /// A pattern of `(x, y, state)` cells within `FLAT_LIMIT`, in any order. Of two at one position the first wins.
    pub fn from_cells(cells: impl IntoIterator<Item = (i64, i64, u8)>) -> Pattern {
        let mut cells: Vec<(i64, i64, u8)> = cells.into_iter().filter(|cell| cell.2 != 0).collect();
        cells.sort_by_key(|&(x, y, _)| (y, x));
        cells.dedup_by_key(|&mut (x, y, _)| (x, y));
        let left = cells.iter().map(|cell| cell.0).min().unwrap_or(0);
        let top = cells.first().map_or(0, |cell| cell.1);
        let mut builder = RunBuilder::new(cells.iter().map(|cell| cell.2).max().unwrap_or(1).ilog2() as usize + 1);
        for (x, y, state) in cells {
            builder.add((x - left) as u64, (y - top) as u64, 1, state);
        }
        builder.finish().moved(&Point::new(left, top))
    }
}
