//! Gosper's recursion: the centre of a square some generations on, remembered in the square's node.

use crate::budget::Budget;
use crate::pattern::store::{EMPTY, Id, MOST_PLANES, PerSquare, Store};

/// The bottom of the recursion, for leaves with so many words in a plane. `quad` is four leaves: NW, NE, SW, SE.
pub trait Base<const WORDS: usize> {
    /// A leaf is 2 to this power cells on a side.
    const LEVEL: u32;

    /// The middle of the square, up to half a leaf's side of generations on. `odd` is the phase of the first.
    fn step(&mut self, quad: [&[[u32; WORDS]]; 4], generations: usize, odd: bool, out: &mut [[u32; WORDS]]);

    /// The middle of the square in one plane, as it is.
    fn middle(quad: [&[u32; WORDS]; 4], out: &mut [u32; WORDS]);
}

/// How far to step: as many generations as the base can from a given phase, or a higher power of two from an even phase.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    Few { generations: u8, odd: bool },
    Power(u32),
}

impl Stride {
    /// The lowest level whose squares can go this far.
    pub fn level(self, leaf_level: u32) -> u32 {
        match self {
            Stride::Few { .. } => leaf_level + 1,
            Stride::Power(exponent) => exponent + 2,
        }
    }

    /// A number for the memo, never 0.
    fn tag(self) -> u32 {
        match self {
            Stride::Few { generations, odd } => u32::from(generations) * 2 + u32::from(odd),
            Stride::Power(exponent) => 64 + exponent,
        }
    }
}

/// A node's remembered results, each inverted so that 0 means unknown.
#[derive(Clone, Copy, Default)]
pub struct Memo {
    /// After 2^(level − 2) generations, the furthest that a square can see.
    full: Id,
    /// After the shorter stride that `tag` names.
    short: Id,
    tag: u32,
    /// Makes a node 32 bytes, so that none straddles more than it must of the cache.
    _padding: u32,
}

impl Memo {
    pub fn results(&self) -> impl Iterator<Item = Id> {
        [self.full, self.short].into_iter().filter(|&result| result != 0).map(|result| !result)
    }

    /// Follows a compaction, forgetting the results that it dropped.
    pub fn mend(&mut self, moved: &mut PerSquare<Id>) {
        for result in [&mut self.full, &mut self.short] {
            if *result != 0 && !*result != EMPTY {
                *result = Some(*moved.get(!*result)).filter(|&id| id != EMPTY).map_or(0, |id| !id);
            }
        }
    }
}

/// Why a step was abandoned. Everything finished so far stays remembered, so the same step can be tried again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    Budget,
    Memory,
}

pub struct Stepper<'a, B, const WORDS: usize> {
    pub store: &'a mut Store<Memo, WORDS>,
    pub base: &'a mut B,
    pub stride: Stride,
    pub budget: &'a Budget,
    pub most_bytes: usize,
    /// After a pause, the squares that the abandoned calls were working on.
    pub unfinished: Vec<Id>,
    pub finished: u32,
    pub leaf: [[u32; WORDS]; MOST_PLANES],
}

/// The 2×2 block at (x, y) of a square array that is `side` wide.
#[inline(always)]
fn quad(squares: &[Id], side: usize, x: usize, y: usize) -> [Id; 4] {
    [squares[y * side + x], squares[y * side + x + 1], squares[(y + 1) * side + x], squares[(y + 1) * side + x + 1]]
}

impl<B: Base<WORDS>, const WORDS: usize> Stepper<'_, B, WORDS> {
    #[inline(always)]
    pub fn result(&mut self, id: Id, level: u32) -> Result<Id, Pause> {
        if id == EMPTY {
            return Ok(EMPTY);
        }
        let full = matches!(self.stride, Stride::Power(exponent) if level <= exponent + 2);
        let memo = &self.store.node(id).memo;
        let known = if full {
            memo.full
        } else if memo.tag == self.stride.tag() {
            memo.short
        } else {
            0
        };
        if known != 0 { Ok(!known) } else { self.compute(id, level, full) }
    }

    fn compute(&mut self, id: Id, level: u32, full: bool) -> Result<Id, Pause> {
        let result = if level == B::LEVEL + 1 { self.base_case(id) } else { self.recurse(id, level, full)? };
        let memo = self.store.memo_mut(id);
        if full {
            memo.full = !result;
        } else {
            memo.short = !result;
            memo.tag = self.stride.tag();
        }
        // Pausing only after finishing something means that every try gets further.
        self.finished = self.finished.wrapping_add(1);
        if self.finished.is_multiple_of(64) && (self.store.bytes() > self.most_bytes || self.store.is_full()) {
            Err(Pause::Memory)
        } else if self.finished.is_multiple_of(2048) && self.budget.is_spent() {
            Err(Pause::Budget)
        } else {
            Ok(result)
        }
    }

    #[inline(always)]
    fn base_case(&mut self, id: Id) -> Id {
        let (generations, odd) = match self.stride {
            Stride::Few { generations, odd } => (generations.into(), odd),
            Stride::Power(_) => (1 << (B::LEVEL - 1), false),
        };
        let leaf = &mut self.leaf[..self.store.planes()];
        self.base.step(self.store.children(id).map(|child| self.store.leaf(child)), generations, odd, leaf);
        self.store.add_leaf(leaf)
    }

    /// The square in the middle of four of `level`.
    #[inline(always)]
    fn middle(&mut self, [nw, ne, sw, se]: [Id; 4], level: u32) -> Id {
        let store = &mut *self.store;
        if level > B::LEVEL {
            return store.join([
                store.children(nw)[3],
                store.children(ne)[2],
                store.children(sw)[1],
                store.children(se)[0],
            ]);
        }
        if nw | ne | sw | se == EMPTY {
            return EMPTY;
        }
        let leaf = &mut self.leaf[..store.planes()];
        for (plane, rows) in leaf.iter_mut().enumerate() {
            B::middle([nw, ne, sw, se].map(|id| &store.leaf(id)[plane]), rows);
        }
        store.add_leaf(leaf)
    }

    #[inline(always)]
    fn recurse(&mut self, id: Id, level: u32, full: bool) -> Result<Id, Pause> {
        let children = self.store.children(id);
        let [a, b, c, d] = children.map(|child| self.store.children(child));
        let grid = [a[0], a[1], b[0], b[1], a[2], a[3], b[2], b[3], c[0], c[1], d[0], d[1], c[2], c[3], d[2], d[3]];
        // Nine overlapping squares go half the way, or stand still if the stride is short; four more finish.
        let mut working = [EMPTY; 13];
        let mut halfway = [EMPTY; 9];
        if full {
            [working[0], working[2], working[6], working[8]] = children;
            for index in [1, 3, 4, 5, 7] {
                working[index] = self.store.join(quad(&grid, 4, index % 3, index / 3));
            }
            for index in 0..9 {
                halfway[index] =
                    self.result(working[index], level - 1).inspect_err(|_| self.unfinished.extend(working))?;
            }
        } else {
            for (index, middle) in halfway.iter_mut().enumerate() {
                *middle = self.middle(quad(&grid, 4, index % 3, index / 3), level - 2);
            }
        }
        for index in 0..4 {
            working[9 + index] = self.store.join(quad(&halfway, 3, index % 2, index / 2));
        }
        let mut results = [EMPTY; 4];
        for (index, result) in results.iter_mut().enumerate() {
            *result = self.result(working[9 + index], level - 1).inspect_err(|_| self.unfinished.extend(working))?;
        }
        Ok(self.store.join(results))
    }
}
