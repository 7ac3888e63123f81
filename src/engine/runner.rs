//! A world on an engine: the one that was asked for, or under `auto` the fastest.

use super::{Drawable, Engine, EngineKind, Options, Setup, Start, Stats, auto};
use crate::budget::Budget;
use crate::error::Result;
use crate::format::parts::NewParts;
use crate::format::{Document, Info};
use crate::geom::Rect;
use crate::pattern::Pattern;
use crate::platform::IS_BROWSER;
use num_bigint::BigUint;
use std::path::Path;
use std::time::Duration;

/// About how long copying a world out of its engine takes, for each byte that the engine holds.
const COPY_SECONDS: f64 = 2.5e-9;
/// About the bytes that an engine holds for a 64×64 tile of two states.
pub const TILE_BYTES: f64 = 1000.0;

/// About how long it takes to copy so many tiles out of an engine.
pub fn time_to_copy(tiles: f64) -> Duration {
    Duration::try_from_secs_f64(tiles * TILE_BYTES * COPY_SECONDS).unwrap_or(Duration::MAX)
}

/// A world on an engine. It is read, edited and stepped through this alone.
pub struct Runner {
    pub(super) engine: Box<dyn Engine>,
    pub(super) options: Options,
    info: Info,
    notices: Vec<String>,
    /// About how far the world was to be run when it was started.
    pub(super) expected_run: BigUint,
    pub(super) auto_state: Box<auto::AutoState>,
}

impl Runner {
    /// `generations` is about how far the world will be run, which `auto` chooses by.
    pub fn new(start: &Start, options: &Options, generations: &BigUint) -> Result<Runner> {
        Self::replacing(None, start, options, generations)
    }

    /// A runner that is to take the place of one with the engine `old`, which may be released to make room.
    pub(super) fn replacing(
        old: Option<&mut dyn Engine>,
        start: &Start,
        options: &Options,
        generations: &BigUint,
    ) -> Result<Runner> {
        // The engines that have this world, or a trial of it, share their threads.
        let options = &Options { pool: Some(options.pool.clone().unwrap_or_default()), ..options.clone() };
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
            expected_run: generations.clone(),
            auto_state: Box::default(),
        })
    }

    pub fn generation(&self) -> &BigUint {
        self.engine.generation()
    }

    pub fn setup(&self) -> &Setup {
        self.engine.setup()
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The engine that holds the world now, to ask about.
    pub fn engine(&self) -> &dyn Engine {
        &*self.engine
    }

    pub fn is_split(&self) -> bool {
        !IS_BROWSER && !self.engine.slab_heights().is_empty()
    }

    /// Writes the cells of a split world as parts for a checkpoint.
    pub fn save_parts(&mut self, checkpoint: &Path) -> Result<NewParts> {
        self.engine.as_split().expect("only a split world has parts").save(checkpoint)
    }

    pub fn drawable(&mut self) -> &mut dyn Drawable {
        &mut *self.engine
    }

    pub fn info(&self) -> &Info {
        &self.info
    }

    pub fn set_info(&mut self, info: Info) {
        self.info = info;
    }

    /// What the user should be told, such as that no GPU was found.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    /// The cells in an area, or all of them.
    pub fn read(&mut self, area: Option<&Rect>) -> Result<Pattern> {
        self.engine.read(area)
    }

    /// The same, unless `budget`'s time ends first.
    pub fn read_within(&mut self, area: Option<&Rect>, budget: &Budget) -> Result<Pattern> {
        self.engine.read_within(area, &budget.with_any_memory())
    }

    /// See [`Engine::extent`].
    pub fn extent(&mut self) -> Result<Option<Rect>> {
        self.engine.extent()
    }

    /// See [`Engine::finish`].
    pub fn finish(&mut self) -> Result<()> {
        self.engine.finish()
    }

    /// See [`Engine::computed_updates`].
    pub fn computed_updates(&mut self) -> Result<Option<f64>> {
        self.engine.computed_updates()
    }

    /// The statistics of the cells as they are kept, which under a B0 rule may be inverted.
    pub fn kept_stats(&mut self) -> Result<Stats> {
        self.engine.stats()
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
            // To try another engine, `auto` would need all of a world in one place.
            if self.options.engine == EngineKind::Auto && !self.is_split() {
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

    /// The smallest budget that has room for the world as it is: its engine, and what is kept free beside that.
    pub fn claim(&self) -> f64 {
        let bytes = if self.counts_against_ceiling() { self.engine.bytes() } else { 0.0 };
        bytes / self.options.engine_share(&self.setup().grid)
    }

    /// About how long a copy of the world takes to make. A tree's size is not known beforehand, and it counts as none.
    pub fn copy_time(&self) -> Duration {
        time_to_copy(self.engine.tiles() as f64)
    }

    /// The same at worst, where a tree counts with all that its engine remembers.
    pub fn longest_copy_time(&self) -> Duration {
        time_to_copy(self.engine.bytes() / TILE_BYTES)
    }

    /// A copy of the world, whatever the budget's time.
    pub fn document(&mut self) -> Result<Document> {
        self.document_within(&Budget::boundless())
    }

    /// A copy of the world, unless `budget`'s time ends first.
    pub fn document_within(&mut self, budget: &Budget) -> Result<Document> {
        Ok(Document { cells: self.read_within(None, budget)?, ..self.outline() })
    }

    /// The world without its cells.
    pub fn outline(&self) -> Document {
        let Setup { rule, grid, generation, noise, .. } = self.engine.setup().clone();
        Document { generation, noise, info: self.info.clone(), ..Document::new(rule, grid) }
    }
}

#[cfg(test)]
impl Runner {
    /// The same world, on what `tamper` makes of its engine.
    pub fn tampered(self, tamper: impl FnOnce(Box<dyn Engine>) -> Box<dyn Engine>) -> Runner {
        Runner { engine: tamper(self.engine), ..self }
    }
}
