//! What a world may run on, and how an engine is started within that.

use super::gpu::DRIVER_BYTES;
use super::split::Ranks;
use super::{Order, Pool, Start};
use crate::budget::Budget;
use crate::device::Gpu;
use crate::engine::gpu::{Shape, Task};
use crate::engine::{COPY, Engine, EngineKind, Setup, at_most};
use crate::error::{Error, Result};
use crate::format::Document;
use crate::geom::{Grid, RowMap};
use num_bigint::BigUint;
use std::sync::{Arc, OnceLock};

/// What a world may run on. Clones share one GPU device.
#[derive(Clone)]
pub struct Options {
    pub engine: EngineKind,
    /// One adapter, or several to split a world over.
    pub adapter: Option<String>,
    pub threads: Option<usize>,
    /// See [`Setup::pool`].
    pub pool: Option<Pool>,
    pub budget: Budget,
    /// Whether the world will be copied out of its engine, which must then leave room for the copy.
    pub copies: bool,
    pub skip: bool,
    /// A GPU kernel shape to use as it is, in place of the tuned one.
    pub shape: Option<Shape>,
    /// Whether runs come as an endless series of short steps, as in the window.
    pub interactive: bool,
    pub device: Arc<OnceLock<Result<Gpu>>>,
    /// Those that a world is split over, beside that one.
    pub other_devices: Arc<OnceLock<Result<Vec<Gpu>>>>,
    pub ranks: Option<Ranks>,
    /// One that can draw films, where there is none that can step.
    pub drawing_device: Option<Arc<Gpu>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: EngineKind::Auto,
            adapter: None,
            threads: None,
            pool: None,
            budget: Budget::default(),
            copies: false,
            skip: true,
            shape: None,
            interactive: false,
            device: Arc::default(),
            other_devices: Arc::default(),
            ranks: None,
            drawing_device: None,
        }
    }
}

impl Options {
    pub fn with_engine(&self, engine: EngineKind) -> Options {
        Options { engine, ..self.clone() }
    }

    pub fn with_budget(&self, budget: Budget) -> Options {
        Options { budget, ..self.clone() }
    }

    pub fn thread_count(&self) -> usize {
        super::thread_count(self.threads)
    }

    /// The device, opened on first use.
    pub fn gpu(&self) -> Result<&Gpu> {
        self.device.get_or_init(|| Gpu::open(self.adapter.as_deref())).as_ref().map_err(Error::clone)
    }

    /// The part of the budget that an engine may have.
    pub(super) fn engine_budget(&self, grid: &Grid) -> Budget {
        self.budget.share(self.engine_share(grid))
    }

    pub(super) fn engine_share(&self, grid: &Grid) -> f64 {
        // On the plane, `auto` needs a copy to move a world off an engine that is full.
        let copies = self.copies || (self.engine == EngineKind::Auto && grid.is_plane());
        self.share_beside_driver() / if copies { 1.0 + COPY } else { 1.0 }
    }

    /// The share of the memory that a GPU's driver leaves.
    pub(super) fn share_beside_driver(&self) -> f64 {
        let has_driver = self.engine.needs_device() || self.device.get().is_some();
        // The driver counts towards a ceiling that the user has set, unless that is so low that it can only be for cells.
        let ceiling =
            self.budget.memory.map(|bytes| bytes as f64).filter(|&bytes| has_driver && bytes > DRIVER_BYTES / 4.0);
        let driver = ceiling.map_or(0.0, |ceiling| (DRIVER_BYTES / ceiling).min(0.7));
        1.0 - driver
    }

    /// Whether `auto` may open a device, beside so many bytes that are in use.
    pub fn affords_gpu(&self, bytes: f64) -> bool {
        let fits = |ceiling: u64| 2.0 * (bytes + DRIVER_BYTES) <= ceiling as f64;
        self.device.get().is_some() || self.adapter.is_some() || self.budget.memory.is_none_or(fits)
    }

    pub fn setup(&self, document: &Document) -> Setup {
        let Options { threads, skip, interactive, .. } = *self;
        Setup {
            rule: document.rule.clone(),
            grid: document.grid,
            generation: document.generation.clone(),
            noise: document.noise,
            rows: RowMap::default(),
            threads,
            pool: self.pool.clone(),
            budget: self.engine_budget(&document.grid),
            skip: skip && !document.rule.fills_space(),
            interactive,
        }
    }

    /// Makes sure that the adapters which are named exist, if they may be used.
    pub fn check_adapter(&self) -> Result<()> {
        if self.adapter.is_some() && (self.engine == EngineKind::Auto || self.engine.needs_device()) {
            self.gpu()?;
            self.is_split()?;
        }
        Ok(())
    }

    /// What a GPU kernel would be chosen for.
    pub fn task(&self, start: &Start) -> Task {
        Task::new(start, &self.setup(&start.document))
    }

    /// An engine of a named kind that holds `start`, ready to run about `generations`.
    pub fn build(&self, kind: EngineKind, start: &Start, generations: &BigUint) -> Result<Box<dyn Engine>> {
        kind.check_runs(&start.document.rule, &start.document.grid)?;
        if let Some(crew) = self.crew_for(kind, &start.document)? {
            return self.build_split(crew, start, generations);
        }
        self.build_with(start, generations, |setup| {
            (kind.description().create)(Order { setup, options: self, start, generations })
        })
    }

    /// The same, for an empty engine that `create` gives.
    pub(super) fn build_with(
        &self,
        start: &Start,
        generations: &BigUint,
        create: impl FnOnce(Setup) -> Result<Box<dyn Engine>>,
    ) -> Result<Box<dyn Engine>> {
        start.document.check_noise()?;
        let mut setup = self.setup(&start.document);
        // While the engine is filled, the cells are also in the document, and in a copy lined up with its tiles.
        let own = setup.budget.clone();
        let loading = self.budget.with_slack().less(2.5 * start.document.cells.bytes());
        if start.document.cells.bytes() > 1e6 && loading.room() < own.room() {
            setup.budget = loading;
        }
        let mut engine = create(setup)?;
        start.load(&mut *engine)?;
        engine.limit(own);
        if generations.bits() > 0 {
            engine.warm_up(at_most(generations, u64::MAX))?;
        }
        Ok(engine)
    }

    /// An engine that holds `start`, and keeps what `engine` has learned of the same rule and grid if it can.
    pub(super) fn reload(&self, mut engine: Box<dyn Engine>, start: &Start) -> Result<Box<dyn Engine>> {
        if !engine.clear(&start.document.generation) {
            return self.build(engine.kind(), start, &BigUint::ZERO);
        }
        engine.limit(self.engine_budget(&start.document.grid));
        start.load(&mut *engine)?;
        Ok(engine)
    }

    /// [`Self::build`], for a world that is to replace `old`. If a device cannot hold both, `old` is released.
    pub(super) fn build_over(
        &self,
        kind: EngineKind,
        start: &Start,
        generations: &BigUint,
        old: Option<&mut dyn Engine>,
    ) -> Result<Box<dyn Engine>> {
        match (self.build(kind, start, generations), old) {
            (Err(error), Some(old)) if error.is_crowded() => {
                old.release().and_then(|()| self.build(kind, start, generations))
            }
            (built, _) => built,
        }
    }
}
