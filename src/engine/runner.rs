//! A world on an engine: the one that was asked for, or under `auto` the fastest.

use super::{Engine, EngineKind, Options, Setup, Start, Stats, auto};
use crate::budget::Budget;
use crate::error::Result;
use crate::format::{Document, Info};
use num_bigint::BigUint;
use std::time::Duration;

/// About how long copying a world takes, for each byte that its engine holds.
const COPY_SECONDS: f64 = 2.5e-9;

/// A world on an engine.
pub struct Runner {
    pub engine: Box<dyn Engine>,
    pub options: Options,
    pub info: Info,
    /// What the user should be told, such as that no GPU was found.
    pub notices: Vec<String>,
    pub(super) auto_state: auto::AutoState,
}

impl Runner {
    /// `generations` is about how far the world will be run, which `auto` chooses by.
    pub fn new(start: &Start, options: &Options, generations: &BigUint) -> Result<Runner> {
        Self::replacing(None, start, options, generations)
    }

    /// A runner that is to take the place of one with the engine `old`, which may be released to make room.
    pub fn replacing(
        old: Option<&mut dyn Engine>,
        start: &Start,
        options: &Options,
        generations: &BigUint,
    ) -> Result<Runner> {
        let mut notices = Vec::new();
        let engine = match options.engine {
            EngineKind::Auto => auto::first_engine(start, options, generations, old, &mut notices)?,
            named => options.build_over(named, start, generations, old)?,
        };
        Ok(Runner {
            engine,
            options: options.clone(),
            info: start.document.info.clone(),
            notices,
            auto_state: auto::AutoState::default(),
        })
    }

    pub fn generation(&self) -> &BigUint {
        self.engine.generation()
    }

    /// See [`Stats::reported`].
    pub fn stats(&mut self) -> Result<Stats> {
        Stats::reported(&mut *self.engine, &self.info)
    }

    /// Gives the world, and its engine, another budget.
    pub fn limit(&mut self, budget: Budget) {
        self.options.budget = budget;
        self.engine.limit(self.options.engine_budget(&self.engine.setup().grid));
    }

    /// Steps the present engine. A step is over only once its device has finished it; until the last of it has been
    /// asked for, the device is left to work on.
    pub(super) fn advance_engine(&mut self, left: &BigUint, budget: &Budget) -> Result<()> {
        let target = self.generation() + left;
        self.engine.advance(left, budget)?;
        if *self.generation() == target { self.engine.finish() } else { Ok(()) }
    }

    /// Steps towards generation `target` for about `time`, or until the budget is spent. Returns whether it is reached.
    pub fn advance_to(&mut self, target: &BigUint, time: Duration) -> Result<bool> {
        let slice = self.options.budget.at_most(time);
        while self.generation() < target {
            let left = target - self.generation();
            if self.options.engine == EngineKind::Auto {
                self.advance_as_auto(&left, &slice)
            } else {
                self.advance_engine(&left, &slice)
            }?;
            if slice.is_spent() {
                break;
            }
        }
        Ok(self.generation() >= target)
    }

    /// Steps all the way. It is an error if the budget is spent first.
    pub fn advance(&mut self, generations: impl Into<BigUint>) -> Result<()> {
        let target = self.generation() + generations.into();
        loop {
            self.options.budget.check()?;
            if self.advance_to(&target, Duration::MAX)? {
                return Ok(());
            }
        }
    }

    /// Whether the engine's memory comes out of the budget. A device has a ceiling of its own, unless the user names one.
    pub(super) fn counts_against_ceiling(&self) -> bool {
        !self.engine.kind().needs_device() || self.options.budget.memory.is_some()
    }

    /// About how long a copy of the world takes to make.
    pub fn copy_time(&self) -> Duration {
        Duration::from_secs_f64(self.engine.bytes() * COPY_SECONDS)
    }

    /// A copy of the world, whatever the budget's time.
    pub fn document(&mut self) -> Result<Document> {
        self.document_within(&Budget::boundless())
    }

    /// A copy of the world, unless `budget`'s time ends first.
    pub fn document_within(&mut self, budget: &Budget) -> Result<Document> {
        Ok(Document { cells: self.engine.read_within(None, &budget.with_any_memory())?, ..self.outline() })
    }

    /// The world without its cells.
    pub fn outline(&self) -> Document {
        let Setup { rule, grid, generation, .. } = self.engine.setup().clone();
        Document { generation, info: self.info.clone(), ..Document::new(rule, grid) }
    }
}
