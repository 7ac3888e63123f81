//! Visits a pattern flat, leaf by leaf or run by run, in reading order.

use super::Pattern;
use super::store::{EMPTY, Id, LEAF_LEVEL, Leaf, Squares, Store, occupied, state_at};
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

/// The most squares that are listed side by side. A few bytes of a file can describe a row of billions.
const WIDEST: usize = 1 << 16;

/// The squares of one level that share a top edge.
#[derive(Clone, Copy)]
struct Band<'a> {
    store: &'a Store,
    /// Squares with their left edges: these themselves, or if they are too many, those of a level above.
    listed: &'a [(i64, Id)],
    listed_level: u32,
    /// How far the top edge is below that of the listed squares.
    below: i64,
    /// Each square at least once.
    distinct: &'a [Id],
    top: i64,
    level: u32,
}

impl Band<'_> {
    /// Visits the non-empty bands of leaves that this one is made of, from the top.
    fn split(&self, visit: &mut dyn FnMut(&Band) -> Result<()>) -> Result<()> {
        if self.level == LEAF_LEVEL {
            return visit(self);
        }
        let level = self.level - 1;
        let half = 1 << (self.level - 1);
        for lower in 0..2 {
            let pair = |id: Id| [0, 1].map(|east| self.store.children(id)[2 * lower + east]);
            let mut distinct: Vec<Id> =
                self.distinct.iter().flat_map(|&id| pair(id)).filter(|&id| id != EMPTY).collect();
            if distinct.is_empty() {
                continue;
            } else if distinct.len() > WIDEST {
                distinct.sort_unstable();
                distinct.dedup();
            }
            let band = Band { distinct: &distinct, top: self.top + half * lower as i64, level, ..*self };
            if self.listed_level == self.level && self.listed.len() <= WIDEST {
                let children = self.listed.iter().flat_map(|&(x, id)| [x, x + half].into_iter().zip(pair(id)));
                let listed: Vec<(i64, Id)> = children.filter(|&(_, id)| id != EMPTY).collect();
                Band { listed: &listed, listed_level: level, ..band }.split(visit)
            } else {
                Band { below: self.below + half * lower as i64, ..band }.split(visit)
            }?;
        }
        Ok(())
    }

    /// Visits a band's leaves from the left, each with its left edge.
    fn leaves(&self, visit: &mut impl FnMut(i64, &[Leaf]) -> Result<()>) -> Result<()> {
        self.listed.iter().try_for_each(|&(x, id)| self.leaves_in(x, id, self.listed_level, visit))
    }

    fn leaves_in(&self, x: i64, id: Id, level: u32, visit: &mut impl FnMut(i64, &[Leaf]) -> Result<()>) -> Result<()> {
        if id == EMPTY {
            return Ok(());
        } else if level == LEAF_LEVEL {
            return visit(x, self.store.leaf(id));
        }
        let children = self.store.children(id);
        let west = 2 * (self.below >> (level - 1) & 1) as usize;
        self.leaves_in(x, children[west], level - 1, visit)?;
        self.leaves_in(x + (1 << (level - 1)), children[west + 1], level - 1, visit)
    }

    fn has_cells_in(&self, row: usize) -> bool {
        self.distinct.iter().any(|&id| occupied(self.store.leaf(id), row) != 0)
    }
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
    fn for_each_band(&self, origin: &Point, lattice: &Point, visit: &mut dyn FnMut(&Band) -> Result<()>) -> Result<()> {
        if self.flat_bounds(origin)?.is_none() {
            return Ok(());
        }
        let tree = self.aligned(lattice, LEAF_LEVEL);
        let corner = tree.root.origin.minus(origin);
        let [x, y] = [corner.x, corner.y].map(|at| i64::try_from(at).expect("an aligned tree is near its bounds"));
        let store = &*tree.store;
        let id = tree.root.id;
        let level = tree.root.level;
        Band { store, listed: &[(x, id)], listed_level: level, below: 0, distinct: &[id], top: y, level }.split(visit)
    }

    /// Visits the non-empty leaves of the lattice through `anchor`, with their top-left cells counted from it.
    pub fn for_each_leaf(&self, anchor: &Point, mut visit: impl FnMut(i64, i64, &[Leaf]) -> Result<()>) -> Result<()> {
        self.for_each_band(anchor, anchor, &mut |band| band.leaves(&mut |x, planes| visit(x, band.top, planes)))
    }

    /// Visits the longest runs, with positions counted from `origin`.
    pub fn for_each_run(&self, origin: &Point, mut visit: impl FnMut(Run) -> Result<()>) -> Result<()> {
        let mut open: Option<Run> = None;
        self.for_each_band(origin, &self.root.origin, &mut |band| {
            (0..32).filter(|&row| band.has_cells_in(row)).try_for_each(|row| {
                band.leaves(&mut |left, planes| {
                    let mut cells = occupied(planes, row);
                    while cells != 0 {
                        let column = cells.trailing_zeros();
                        let state = state_at(planes, column, row);
                        let same = planes.iter().zip(0..).fold(cells, |same, (plane, bit)| {
                            same & if state >> bit & 1 == 1 { plane[row] } else { !plane[row] }
                        });
                        let length = (same >> column).trailing_ones();
                        cells &= u32::MAX.unbounded_shl(column + length);
                        let run =
                            Run { x: left + i64::from(column), y: band.top + row as i64, length: length.into(), state };
                        match &mut open {
                            Some(last) if (last.x + last.length, last.y, last.state) == (run.x, run.y, state) => {
                                last.length += run.length
                            }
                            _ => open.replace(run).map_or(Ok(()), &mut visit)?,
                        }
                    }
                    Ok(())
                })
            })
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
