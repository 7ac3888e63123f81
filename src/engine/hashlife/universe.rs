//! A quadtree that remembers its squares' futures, with its strides and its garbage collection.

use super::step::{Base, Memo, Pause, Stepper, Stride};
use crate::budget::Budget;
use crate::engine::at_most;
use crate::error::{Error, Remedy, Result};
use crate::pattern::DEEPEST;
use crate::pattern::store::{EMPTY, Id, LEAF_LEVEL, MOST_PLANES, PerSquare, Store, is_leaf};
use num_bigint::BigUint;

/// With no ceiling from the user, garbage is first collected at this size.
const FIRST_COLLECTION: u64 = 2 << 30;
/// The root is never smaller, so that its grandchildren are nodes.
const LEAST_LEVEL: u32 = LEAF_LEVEL + 3;

/// `WORDS` is the size of one plane of a leaf.
pub struct Universe<const WORDS: usize> {
    pub store: Store<Memo, WORDS>,
    /// Always centred on the plane's anchor.
    pub root: Id,
    pub level: u32,
    /// The memory that it may hold.
    budget: Budget,
    /// The size at which garbage is next collected.
    most_bytes: u64,
    /// How often garbage has been collected. That changes every id.
    pub collections: u64,
}

/// The first stride of a run of `left` generations, and its length, for leaves of `level`. Short ones go first, while a
/// growing pattern is small. Under a rule that `alternates`, long strides all start from an even generation.
pub fn next_stride(left: &BigUint, level: u32, alternates: bool, odd: bool) -> (Stride, BigUint) {
    let left = match alternates {
        true if odd || left.bits() == 1 => BigUint::from(1u8),
        true => left >> 1 << 1,
        false => left.clone(),
    };
    match left.trailing_zeros().unwrap_or(0) as u32 {
        exponent if exponent < level - 1 => {
            let generations = at_most(&(left % (1u8 << (level - 1))), 16) as u8;
            (Stride::Few { generations, odd }, generations.into())
        }
        exponent => (Stride::Power(exponent), BigUint::from(1u8) << exponent),
    }
}

impl<const WORDS: usize> Universe<WORDS> {
    pub fn new(planes: usize, budget: Budget) -> Self {
        let most_bytes = Self::first_collection(&budget);
        Self { store: Store::new(planes), root: EMPTY, level: LEAST_LEVEL, budget, most_bytes, collections: 0 }
    }

    pub fn limit(&mut self, budget: Budget) {
        self.most_bytes = self.most_bytes.clamp(Self::first_collection(&budget), Self::usable(&budget));
        self.budget = budget;
    }

    /// The share of a budget that the store may fill. The rest is for the collector's list of what to keep and for populations.
    fn usable(budget: &Budget) -> u64 {
        budget.room() as u64 / 8 * 7
    }

    fn first_collection(budget: &Budget) -> u64 {
        Self::usable(budget).min(if budget.memory.is_some() { u64::MAX } else { FIRST_COLLECTION })
    }

    pub fn grow(&mut self) {
        let children = self.store.children(self.root);
        let corners = std::array::from_fn(|quarter| {
            let mut inner = [EMPTY; 4];
            inner[3 - quarter] = children[quarter];
            self.store.join(inner)
        });
        self.root = self.store.join(corners);
        self.level += 1;
    }

    /// Halves the root for as long as that loses no cell.
    pub fn shrink(&mut self) {
        while self.level > LEAST_LEVEL {
            let inner = self.store.children(self.root).map(|child| self.store.children(child));
            if (0..16).any(|at| at % 4 != 3 - at / 4 && inner[at / 4][at % 4] != EMPTY) {
                break;
            }
            self.root = self.store.join(std::array::from_fn(|quarter| inner[quarter][3 - quarter]));
            self.level -= 1;
        }
    }

    /// Takes one stride. Returns false if the budget ran out first.
    pub fn stride<B: Base<WORDS>>(&mut self, base: &mut B, stride: Stride, budget: &Budget) -> Result<bool> {
        self.shrink();
        // The result is the middle half of the root, and it must hold all that the cells can reach.
        let level = (self.level + 2).max(stride.level(B::LEVEL) + 1);
        if level > DEEPEST + 1 {
            return Err(Error::limit(format!("the pattern would pass the limit of 2^{DEEPEST} cells on a side")));
        }
        while self.level < level {
            self.grow();
        }
        loop {
            let mut stepper = Stepper {
                store: &mut self.store,
                base: &mut *base,
                stride,
                budget,
                most_bytes: usize::try_from(self.most_bytes).unwrap_or(usize::MAX),
                unfinished: vec![self.root],
                finished: 0,
                leaf: [[0; WORDS]; MOST_PLANES],
            };
            let result = stepper.result(self.root, self.level);
            let unfinished = stepper.unfinished;
            match result {
                Ok(root) => {
                    self.root = root;
                    self.level -= 1;
                }
                Err(Pause::Memory) => self.collect(unfinished)?,
                Err(Pause::Budget) => {}
            }
            if result.is_ok() || budget.is_spent() {
                return Ok(result.is_ok());
            }
        }
    }

    fn keep_reachable(&self, id: Id, with_results: bool, kept: &mut PerSquare<Id>) {
        let mut stack = vec![id];
        while let Some(id) = stack.pop() {
            if id != EMPTY && std::mem::replace(kept.get(id), 1) == 0 && !is_leaf(id) {
                stack.extend(self.store.children(id));
                stack.extend(self.store.node(id).memo.results().filter(|_| with_results));
            }
        }
    }

    /// Frees what `unfinished` does not need. The results of its descendants go too, if they leave too little room.
    fn collect(&mut self, mut unfinished: Vec<Id>) -> Result<()> {
        self.collections += 1;
        let ceiling = Self::usable(&self.budget);
        for with_results in [true, false] {
            let mut kept = PerSquare::new();
            for &id in &unfinished {
                std::iter::once(id)
                    .chain(self.store.node(id).memo.results())
                    .for_each(|id| self.keep_reachable(id, with_results, &mut kept));
            }
            self.store.compact(&mut kept, Memo::mend);
            unfinished.iter_mut().for_each(|id| *id = *kept.get(*id));
            self.root = *kept.get(self.root);
            let bytes = self.store.bytes() as u64;
            self.most_bytes = self.most_bytes.max(bytes * 3).min(ceiling);
            if bytes < self.most_bytes / 10 * if with_results { 7 } else { 9 } && !self.store.is_full() {
                return Ok(());
            }
        }
        Err(self
            .budget
            .refusal("hashlife", (self.store.bytes() as f64).max(self.budget.room()))
            .or([Remedy::Engine("cpu")]))
    }

    /// Collects garbage between strides, if it is time to.
    pub fn tidy(&mut self) -> Result<()> {
        if self.store.bytes() as u64 > self.most_bytes { self.collect(vec![self.root]) } else { Ok(()) }
    }
}
