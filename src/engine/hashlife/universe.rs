//! A quadtree that remembers its squares' futures, with its strides and its garbage collection.

use super::handle::{Memo, NO_STREAMS};
use super::step::{Base, Task, Unfinished};
use super::stride::{Pace, Stride};
use super::table::Table;
use super::team::Team;
use crate::budget::Budget;
use crate::error::{Error, Remedy, Result};
use crate::pattern::DEEPEST;
use crate::pattern::store::{EMPTY, Id, LEAF_LEVEL, is_leaf};
use fearless_simd::Level;

/// With no ceiling from the user, garbage is first collected at this size.
const FIRST_COLLECTION: u64 = 2 << 30;
/// The root is never smaller, so that its grandchildren are nodes.
const LEAST_LEVEL: u32 = LEAF_LEVEL + 3;

/// `WORDS` is the size of one plane of a leaf.
pub struct Universe<const WORDS: usize> {
    pub table: Table<WORDS>,
    /// Always centred on the plane's anchor.
    pub root: Id,
    pub level: u32,
    pub pace: Pace,
    /// The memory that it may hold.
    budget: Budget,
    /// The size at which garbage is next collected.
    most_bytes: u64,
    /// How often garbage has been collected. That changes every id.
    pub collections: u64,
}

fn in_bytes(bytes: u64) -> usize {
    usize::try_from(bytes).unwrap_or(usize::MAX)
}

impl<const WORDS: usize> Universe<WORDS> {
    /// It has no memory to step in until it is given a [`Self::limit`].
    pub fn new(planes: usize, vectors: Level) -> Self {
        Self {
            table: Table::new(planes, vectors),
            root: EMPTY,
            level: LEAST_LEVEL,
            pace: Pace::default(),
            budget: Budget::default(),
            most_bytes: 0,
            collections: 0,
        }
    }

    pub fn limit(&mut self, budget: Budget) {
        self.most_bytes = self.most_bytes.clamp(Self::first_collection(&budget), Self::usable(&budget));
        self.table.ceiling = in_bytes(budget.room() as u64);
        self.budget = budget;
    }

    /// The share of a budget that the table may fill. The rest is for the collector's list of what to keep and for populations.
    fn usable(budget: &Budget) -> u64 {
        budget.room() as u64 / 8 * 7
    }

    fn first_collection(budget: &Budget) -> u64 {
        Self::usable(budget).min(if budget.memory.is_some() { u64::MAX } else { FIRST_COLLECTION })
    }

    pub fn grow(&mut self) {
        let mut squares = self.table.handle();
        let children = squares.children(self.root);
        let corners = std::array::from_fn(|quarter| {
            let mut inner = [EMPTY; 4];
            inner[3 - quarter] = children[quarter];
            squares.join(inner)
        });
        self.root = squares.join(corners);
        self.level += 1;
    }

    /// Halves the root for as long as that loses no cell.
    pub fn shrink(&mut self) {
        while self.level > LEAST_LEVEL {
            let inner = self.table.children(self.root).map(|child| self.table.children(child));
            if (0..16).any(|at| at % 4 != 3 - at / 4 && inner[at / 4][at % 4] != EMPTY) {
                break;
            }
            self.root = self.table.handle().join(std::array::from_fn(|quarter| inner[quarter][3 - quarter]));
            self.level -= 1;
        }
    }

    /// The result is the middle half of the root, and it must hold all that the cells can reach.
    fn pad(&mut self, stride_level: u32) -> Result<()> {
        self.shrink();
        let level = (self.level + 2).max(stride_level + 1);
        if level > DEEPEST + 1 {
            return Err(Error::limit(format!("the pattern would pass the limit of 2^{DEEPEST} cells on a side")));
        }
        while self.level < level {
            self.grow();
        }
        Ok(())
    }

    /// Takes one stride, as long as `wanted` or shorter, and returns it. `None` if the budget ran out first.
    pub fn stride<B: Base<WORDS>>(
        &mut self,
        team: &mut Team<B, WORDS>,
        wanted: Stride,
        budget: &Budget,
    ) -> Result<Option<Stride>> {
        let shortest = B::LEVEL - 1;
        loop {
            let stride = self.pace.choose(wanted);
            self.pad(stride.level(B::LEVEL))?;
            let most_squares = self.pace.squares_left(shortest);
            let task = Task { root: self.root, level: self.level, stride, budget, most_squares, is_over: false.into() };
            let outcome = team.run(&mut self.table, task, in_bytes(self.most_bytes))?;
            self.pace.add(outcome.tally);
            if let Some(root) = outcome.result {
                self.root = root;
                self.level -= 1;
                self.pace.finish();
                return Ok(Some(stride));
            }
            self.tidy_around(outcome.unfinished)?;
            self.pace.shorten(shortest);
            if budget.is_spent() {
                return Ok(None);
            }
        }
    }

    /// Frees what the root and `unfinished` do not need. The results of their descendants go too, if they leave too
    /// little room.
    fn collect(&mut self, Unfinished { squares: mut unfinished, half_shifted }: Unfinished) -> Result<()> {
        // These are done in parts from now on, or one that is too large would be started again for ever.
        half_shifted.into_iter().for_each(|id| self.table.handle().remember(id, Memo::SURVEY, NO_STREAMS));
        self.collections += 1;
        let ceiling = Self::usable(&self.budget);
        unfinished.push(self.root);
        for with_results in [true, false] {
            let results = unfinished.iter().filter(|&&id| !is_leaf(id)).flat_map(|&id| self.table.results(id));
            let mut kept = self.table.reachable(results.chain(unfinished.iter().copied()).collect(), with_results);
            self.table.compact(&mut kept);
            unfinished.iter_mut().for_each(|id| *id = kept.get(*id));
            self.root = kept.get(self.root);
            let bytes = self.table.needs_soon() as u64;
            self.most_bytes = self.most_bytes.max(bytes * 3).min(ceiling);
            if bytes < self.most_bytes / 10 * if with_results { 7 } else { 9 } && !self.table.is_full() {
                return Ok(());
            }
        }
        Err(self
            .budget
            .refusal("hashlife", (self.table.needs_soon() as f64).max(self.budget.room()))
            .or([Remedy::Engine("cpu")]))
    }

    fn tidy_around(&mut self, unfinished: Unfinished) -> Result<()> {
        let is_due = self.table.needs() as u64 > self.most_bytes || self.table.is_full();
        if is_due { self.collect(unfinished) } else { Ok(()) }
    }

    /// Collects garbage between strides, if it is time to.
    pub fn tidy(&mut self) -> Result<()> {
        self.tidy_around(Unfinished::default())
    }
}
