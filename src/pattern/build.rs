//! Builds trees from runs, leaves or single cells, in time that follows the input and not the area it covers.

use super::store::{EMPTY, Id, LEAF_LEVEL, Leaf, MOST_PLANES, Squares, Store, put_state};
use super::{Pattern, Square};
use crate::budget::Budget;
use crate::error::Result;
use crate::geom::{Point, bit_range, set_bits};
use rustc_hash::FxHashMap;

const WHAT: &str = "the pattern";
/// How many squares are added between looks at the budget.
const LOOK_EVERY: usize = 4096;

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
    let mut parents = Row::new();
    let mut column = 0;
    loop {
        let (nw, top_end) = seek(&mut top, 2 * column);
        let (sw, bottom_end) = seek(&mut bottom, 2 * column);
        if top_end.min(bottom_end) == u64::MAX {
            return parents;
        }
        let ne = seek(&mut top, 2 * column + 1).0;
        let se = seek(&mut bottom, 2 * column + 1).0;
        let end = (top_end.min(bottom_end) / 2).max(column + 1);
        extend(&mut parents, Stretch { start: column, end, value: store.join([nw, ne, sw, se]) });
        column = end;
    }
}

/// Joins rows of leaves, given in order with their row numbers, up to a single root.
fn assemble(mut store: Store, mut rows: Vec<(u64, Row)>, origin: Point, budget: &Budget) -> Result<Pattern> {
    let mut level = LEAF_LEVEL;
    while rows.last().is_some_and(|(y, row)| *y > 0 || row.last().is_some_and(|stretch| stretch.end > 1)) {
        // Scattered cells need a node each at every level, so a tree can outgrow its leaves.
        let listed: usize = rows
            .iter()
            .map(|(_, row)| 2 * (size_of::<(u64, Row)>() + row.capacity().max(4) * size_of::<Stretch>()))
            .sum();
        let parents = rows.chunk_by(|a, b| a.0 / 2 == b.0 / 2).map(|pair| {
            budget.check_memory(WHAT, (store.bytes() + listed) as f64)?;
            let half = |parity: u64| pair.iter().find(|(y, _)| y % 2 == parity).map_or(&[][..], |(_, row)| row);
            Ok((pair[0].0 / 2, pair_up(&mut store, half(0), half(1))))
        });
        rows = parents.collect::<Result<_>>()?;
        level += 1;
    }
    let id = rows.first().and_then(|(_, row)| row.first()).map_or(EMPTY, |stretch| stretch.value);
    Ok(Pattern::new(store, Square { id, level, origin }))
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
    budget: Budget,
}

impl RunBuilder {
    pub fn new(planes: usize, budget: &Budget) -> Self {
        Self {
            store: Store::new(planes),
            words: vec![Row::new(); 32 * planes],
            band: 0,
            rows: Vec::new(),
            pending: (0, 0),
            budget: budget.clone(),
        }
    }

    /// An error if what has been added passes the budget.
    pub fn check(&self) -> Result<()> {
        self.budget.check_memory(WHAT, (self.store.bytes() + self.pending.0 + self.pending.1) as f64)
    }

    #[inline]
    pub fn add(&mut self, x: u64, y: u64, length: u64, state: u8) -> Result<()> {
        self.open_row(y)?;
        for plane in set_bits(state.into()) {
            let end = x + length;
            let mut x = x;
            while x < end {
                let column = x / 32;
                let offset = x % 32;
                let words = if offset == 0 { ((end - x) / 32).max(1) } else { 1 };
                let value = bit_range(offset as i64, (offset + (end - x).min(32)) as i64) as u32;
                self.put(plane as usize, y, Stretch { start: column, end: column + words, value });
                x = (column + words) * 32;
            }
        }
        Ok(())
    }

    /// Adds cells `32 * column..` of row `y`, as a word for each of the lowest planes.
    #[inline]
    pub fn add_words(&mut self, column: u64, y: u64, words: [u32; 2]) -> Result<()> {
        for (plane, value) in words.into_iter().enumerate().filter(|&(_, value)| value != 0) {
            self.open_row(y)?;
            self.put(plane, y, Stretch { start: column, end: column + 1, value });
        }
        Ok(())
    }

    #[inline]
    fn open_row(&mut self, y: u64) -> Result<()> {
        if y / 32 != self.band {
            self.close_band()?;
            self.band = y / 32;
        }
        Ok(())
    }

    #[inline]
    fn put(&mut self, plane: usize, y: u64, stretch: Stretch) {
        let row = &mut self.words[plane * 32 + (y % 32) as usize];
        match row.last_mut() {
            Some(last) if last.end > stretch.start => last.value |= stretch.value,
            _ => {
                row.push(stretch);
                self.pending.0 += size_of::<Stretch>();
            }
        }
    }

    fn close_band(&mut self) -> Result<()> {
        let mut cursors: Vec<&[Stretch]> = self.words.iter().map(Vec::as_slice).collect();
        let mut leaves = Row::new();
        let mut column = 0;
        let mut planes = [[0; 32]; MOST_PLANES];
        loop {
            let mut end = u64::MAX;
            for (word, cursor) in planes.as_flattened_mut().iter_mut().zip(&mut cursors) {
                let (value, changes) = seek(cursor, column);
                *word = value;
                end = end.min(changes);
            }
            if end == u64::MAX {
                break;
            }
            extend(
                &mut leaves,
                Stretch { start: column, end, value: self.store.add_leaf(&planes[..self.store.planes()]) },
            );
            column = end;
            if leaves.len() % LOOK_EVERY == LOOK_EVERY - 1 {
                self.check()?;
            }
        }
        self.words.iter_mut().for_each(Vec::clear);
        self.pending = (0, self.pending.1 + size_of_val(&*leaves) + size_of::<(u64, Row)>());
        if !leaves.is_empty() {
            leaves.shrink_to_fit();
            self.rows.push((self.band, leaves));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Pattern> {
        self.close_band()?;
        drop(self.words);
        assemble(self.store, self.rows, Point::default(), &self.budget)
    }
}

/// Takes whole leaves in any order.
pub struct LeafBuilder {
    store: Store,
    /// Row, column and id.
    leaves: Vec<(i64, i64, Id)>,
    added: usize,
    budget: Budget,
}

impl LeafBuilder {
    /// About the most bytes that building takes for each distinct leaf of one plane.
    pub const LEAF_BYTES: f64 = 240.0;

    pub fn new(planes: usize, budget: &Budget) -> Self {
        Self { store: Store::new(planes), leaves: Vec::new(), added: 0, budget: budget.clone() }
    }

    /// Puts a leaf with its top-left cell at (32 × `column`, 32 × `row`), where there is none yet.
    pub fn add(&mut self, column: i64, row: i64, planes: &[Leaf]) -> Result<()> {
        let id = self.store.add_leaf(planes);
        if id != EMPTY {
            self.leaves.push((row, column, id));
        }
        self.added += 1;
        if self.added.is_multiple_of(LOOK_EVERY) {
            self.budget.check_memory(WHAT, (self.store.bytes() + 2 * size_of_val(&*self.leaves)) as f64)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Pattern> {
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
        assemble(self.store, rows, Point::new(left * 32, top * 32), &self.budget)
    }
}

/// Takes single cells in any order, and keeps them as bits.
pub struct CellBuilder {
    planes: usize,
    /// By column and row, where a leaf's planes start in `bits`.
    starts: FxHashMap<(i64, i64), usize>,
    bits: Vec<Leaf>,
    budget: Budget,
}

impl CellBuilder {
    pub fn new(planes: usize, budget: &Budget) -> Self {
        Self { planes, starts: FxHashMap::default(), bits: Vec::new(), budget: budget.clone() }
    }

    fn bytes(&self) -> f64 {
        (size_of_val(&*self.bits) + 2 * self.starts.capacity() * size_of::<((i64, i64), usize)>()) as f64
    }

    pub fn add(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        let start = *self.starts.entry((x >> 5, y >> 5)).or_insert(self.bits.len());
        if start == self.bits.len() {
            self.budget.check_memory(WHAT, self.bytes())?;
            self.bits.resize(start + self.planes, Leaf::default());
        }
        put_state(&mut self.bits[start..][..self.planes], (x & 31) as u32, (y & 31) as usize, state);
        Ok(())
    }

    pub fn finish(self) -> Result<Pattern> {
        let mut builder = LeafBuilder::new(self.planes, &self.budget.less(self.bytes()));
        for (&(column, row), &start) in &self.starts {
            builder.add(column, row, &self.bits[start..][..self.planes])?;
        }
        drop(self);
        builder.finish()
    }
}

impl Pattern {
    /// A pattern of `(x, y, state)` cells within `FLAT_LIMIT`, in any order. Of two at one position the first wins.
    /// It lists them all, so it is for few cells.
    pub fn from_cells(cells: impl IntoIterator<Item = (i64, i64, u8)>) -> Pattern {
        let mut cells: Vec<(i64, i64, u8)> = cells.into_iter().filter(|cell| cell.2 != 0).collect();
        cells.sort_by_key(|&(x, y, _)| (y, x));
        cells.dedup_by_key(|&mut (x, y, _)| (x, y));
        let left = cells.iter().map(|cell| cell.0).min().unwrap_or(0);
        let top = cells.first().map_or(0, |cell| cell.1);
        let planes = cells.iter().map(|cell| cell.2).max().unwrap_or(1).ilog2() as usize + 1;
        let mut builder = RunBuilder::new(planes, &Budget::boundless());
        let added =
            cells.into_iter().try_for_each(|(x, y, state)| builder.add((x - left) as u64, (y - top) as u64, 1, state));
        added.and_then(|()| builder.finish()).expect("the budget has no bounds").moved(&Point::new(left, top))
    }
}
