//! Visits a pattern flat, leaf by leaf or run by run, in reading order.

use super::Pattern;
use super::store::{EMPTY, Id, LEAF_LEVEL, Leaf, Store, occupied, state_at};
use crate::error::{Error, Result};
use crate::geom::{FLAT_LIMIT, Point, Span};

/// `length` cells of one non-zero state in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub x: i64,
    pub y: i64,
    pub length: i64,
    pub state: u8,
}

/// The squares of one level that share a top edge, each with its left edge.
type Band = [(i64, Id)];

fn bands(
    store: &Store,
    band: &Band,
    y: i64,
    level: u32,
    visit: &mut dyn FnMut(i64, &Band) -> Result<()>,
) -> Result<()> {
    if band.is_empty() {
        return Ok(());
    }
    if level == LEAF_LEVEL {
        return visit(y, band);
    }
    let half = 1 << (level - 1);
    for lower in 0..2 {
        let children = band
            .iter()
            .flat_map(|&(x, id)| [0, 1].map(|east| (x + half * east as i64, store.children(id)[2 * lower + east])));
        let children: Vec<(i64, Id)> = children.filter(|&(_, id)| id != EMPTY).collect();
        bands(store, &children, y + half * lower as i64, level - 1, visit)?;
    }
    Ok(())
}

impl Pattern {
    /// The bounds counted from `origin`, or an error if machine integers cannot hold them.
    pub fn flat_bounds(&self, origin: &Point) -> Result<Option<Span>> {
        let Some(bounds) = self.bounds() else { return Ok(None) };
        let span = bounds.span_from(origin);
        if span.is_empty() || span.grown(1).meet(&Span::EVERYTHING) != span.grown(1) {
            return Err(Error::limit(format!(
                "the pattern reaches past the limit of 2^{} cells; only the hashlife engine and macrocell files go further",
                FLAT_LIMIT.ilog2()
            )));
        }
        Ok(Some(span))
    }

    /// Visits the bands of a tree that is lined up with `lattice`. Positions count from `origin`.
    fn for_each_band(
        &self,
        origin: &Point,
        lattice: &Point,
        visit: &mut dyn FnMut(&Store, i64, &Band) -> Result<()>,
    ) -> Result<()> {
        if self.flat_bounds(origin)?.is_none() {
            return Ok(());
        }
        let tree = self.aligned(lattice, LEAF_LEVEL);
        let corner = tree.root.origin.minus(origin);
        let [x, y] = [corner.x, corner.y].map(|at| i64::try_from(at).expect("an aligned tree is near its bounds"));
        bands(&tree.store, &[(x, tree.root.id)], y, tree.root.level, &mut |y, band| visit(&tree.store, y, band))
    }

    /// Visits the non-empty leaves of the lattice through `anchor`, with their top-left cells counted from it.
    pub fn for_each_leaf(&self, anchor: &Point, mut visit: impl FnMut(i64, i64, &[Leaf]) -> Result<()>) -> Result<()> {
        self.for_each_band(anchor, anchor, &mut |store, y, band| {
            band.iter().try_for_each(|&(x, id)| visit(x, y, store.leaf(id)))
        })
    }

    /// Visits the longest runs, with positions counted from `origin`.
    pub fn for_each_run(&self, origin: &Point, mut visit: impl FnMut(Run) -> Result<()>) -> Result<()> {
        let mut open: Option<Run> = None;
        self.for_each_band(origin, &self.root.origin, &mut |store, top, band| {
            for (row, &(left, id)) in (0..32).flat_map(|row| band.iter().map(move |leaf| (row, leaf))) {
                let planes = store.leaf(id);
                let mut cells = occupied(planes, row);
                while cells != 0 {
                    let column = cells.trailing_zeros();
                    let state = state_at(planes, column, row);
                    let same = planes.iter().zip(0..).fold(cells, |same, (plane, bit)| {
                        same & if state >> bit & 1 == 1 { plane[row] } else { !plane[row] }
                    });
                    let length = (same >> column).trailing_ones();
                    cells &= u32::MAX.unbounded_shl(column + length);
                    let run = Run { x: left + i64::from(column), y: top + row as i64, length: length.into(), state };
                    match &mut open {
                        Some(last) if (last.x + last.length, last.y, last.state) == (run.x, run.y, state) => {
                            last.length += run.length
                        }
                        _ => open.replace(run).map_or(Ok(()), &mut visit)?,
                    }
                }
            }
            Ok(())
        })?;
        open.map_or(Ok(()), visit)
    }

    /// Every non-zero cell as `(x, y, state)`, in reading order, counted from `origin`.
    pub fn cells(&self, origin: &Point) -> Result<Vec<(i64, i64, u8)>> {
        let mut cells = Vec::new();
        self.for_each_run(origin, |run| {
            cells.extend((run.x..run.x + run.length).map(|x| (x, run.y, run.state)));
            Ok(())
        })?;
        Ok(cells)
    }
}
