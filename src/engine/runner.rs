//! Starts the engine that was asked for, or under `auto` keeps a world on the fastest one.

use super::{Start, auto};
use crate::count;
use crate::device::Gpu;
use crate::engine::cpu::CpuEngine;
use crate::engine::gpu::{self, GpuEngine, Shape, Task, Tuning, tune};
use crate::engine::hashlife::HashLifeEngine;
use crate::engine::reference::ReferenceEngine;
use crate::engine::{Budget, Engine, EngineKind, Setup, at_most};
use crate::error::{Error, Result};
use crate::format::{Document, Info};
use num_bigint::BigUint;
use std::sync::{Arc, OnceLock};

/// A job must be expected to last this many seconds before a tuning trial is run for it unasked.
const WORTH_TUNING: f64 = 300.0;

/// What a world may run on. Clones share one GPU device.
#[derive(Clone)]
pub struct Options {
    pub engine: EngineKind,
    pub adapter: Option<String>,
    pub threads: Option<usize>,
    pub memory: Option<u64>,
    pub skip: bool,
    /// A GPU kernel shape to use as it is, in place of the tuned one.
    pub shape: Option<Shape>,
    /// Whether runs come as an endless series of short steps, as in the window.
    pub interactive: bool,
    pub device: Arc<OnceLock<Result<Gpu>>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: EngineKind::Auto,
            adapter: None,
            threads: None,
            memory: None,
            skip: true,
            shape: None,
            interactive: false,
            device: Arc::default(),
        }
    }
}

impl Options {
    pub fn with_engine(&self, engine: EngineKind) -> Options {
        Options { engine, ..self.clone() }
    }

    /// The device, opened on first use.
    pub fn gpu(&self) -> Result<&Gpu> {
        self.device.get_or_init(|| Gpu::open(self.adapter.as_deref())).as_ref().map_err(Error::clone)
    }

    pub fn setup(&self, document: &Document) -> Setup {
        let Options { threads, memory, skip, interactive, .. } = *self;
        Setup {
            rule: document.rule,
            grid: document.grid,
            generation: document.generation.clone(),
            threads,
            memory,
            skip,
            interactive,
        }
    }

    /// What a GPU kernel would be chosen for.
    pub fn task(&self, start: &Start) -> Task {
        Task::new(start, &self.setup(&start.document))
    }

    fn gpu_engine(&self, start: &Start, generations: &BigUint) -> Result<GpuEngine> {
        let (gpu, setup, task) = (self.gpu()?, self.setup(&start.document), self.task(start));
        let guess = tune::guessed(gpu, &task);
        let seconds = task.cells() * count::float(generations) / guess.speed;
        let is_long = seconds > WORTH_TUNING && start.soup.is_some() && !task.sparse;
        let mut tuned = tune::remembered(gpu, &task);
        if tuned.is_none() && is_long && self.shape.is_none() && !self.interactive {
            gpu::bytes_for(gpu, &setup, &guess.shape, task.tiles(&guess.shape))?;
            // The job itself says what is wrong, if no shape could be tried.
            tuned = tune::trial(gpu, &task, &Budget::default(), &Default::default()).ok();
        }
        let tuned = tuned.unwrap_or(guess);
        GpuEngine::new(gpu, setup, Tuning { shape: self.shape.unwrap_or(tuned.shape), ..tuned })
    }

    /// An engine of a named kind that holds `start`, ready to run about `generations`.
    pub(super) fn build(&self, kind: EngineKind, start: &Start, generations: &BigUint) -> Result<Box<dyn Engine>> {
        let setup = self.setup(&start.document);
        let mut engine: Box<dyn Engine> = match kind {
            EngineKind::Gpu => Box::new(self.gpu_engine(start, generations)?),
            EngineKind::Auto | EngineKind::Cpu => Box::new(CpuEngine::new(setup)?),
            EngineKind::HashLife => Box::new(HashLifeEngine::new(setup)?),
            EngineKind::Reference => Box::new(ReferenceEngine::new(setup)),
        };
        if let Some((area, soup)) = &start.soup {
            engine.seed(area, soup)?;
        } else if let Some(bounds) = start.document.cells.bounds() {
            engine.write(&bounds, &start.document.cells)?;
        }
        if generations.bits() > 0 {
            engine.warm_up(at_most(generations, u64::MAX))?;
        }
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

/// A world on an engine.
pub struct Runner {
    pub engine: Box<dyn Engine>,
    pub options: Options,
    pub info: Info,
    /// What the user should be told, such as that no GPU was found.
    pub notices: Vec<String>,
    pub(super) pilot: auto::Pilot,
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
            pilot: auto::Pilot::default(),
        })
    }

    pub fn generation(&self) -> &BigUint {
        self.engine.generation()
    }

    /// Steps the present engine. A step is over only once its device has finished it; until the last of it has been
    /// asked for, the device is left to work on.
    pub(super) fn advance_engine(&mut self, left: &BigUint, budget: &Budget) -> Result<()> {
        let target = self.generation() + left;
        self.engine.advance(left, budget)?;
        if *self.generation() == target { self.engine.finish() } else { Ok(()) }
    }

    /// Steps towards generation `target`, and returns whether it is reached.
    pub fn advance_to(&mut self, target: &BigUint, budget: &Budget) -> Result<bool> {
        while self.generation() < target {
            let left = target - self.generation();
            if self.options.engine == EngineKind::Auto {
                self.advance_by_pilot(&left, budget)
            } else {
                self.advance_engine(&left, budget)
            }?;
            if budget.is_spent() {
                break;
            }
        }
        Ok(self.generation() >= target)
    }

    /// Steps all the way, whatever the deadline, unless cancelled.
    pub fn advance(&mut self, generations: impl Into<BigUint>, budget: &Budget) -> Result<()> {
        let target = self.generation() + generations.into();
        let reached = self.advance_to(&target, &Budget { deadline: None, ..budget.clone() })?;
        if reached { Ok(()) } else { Err(Error::interrupted("interrupted")) }
    }

    pub fn document(&mut self) -> Result<Document> {
        let Setup { rule, grid, generation, .. } = self.engine.setup().clone();
        Ok(Document { cells: self.engine.read(None)?, rule, grid, generation, info: self.info.clone() })
    }
}
