//! Starts the engine that was asked for, or under `auto` keeps a world on the fastest one.

use super::{Start, auto};
use crate::device::Gpu;
use crate::engine::cpu::CpuEngine;
use crate::engine::gpu::{GpuEngine, Shape, Tuning, tune};
use crate::engine::hashlife::HashLifeEngine;
use crate::engine::reference::ReferenceEngine;
use crate::engine::{Budget, Engine, EngineKind, Setup, at_most};
use crate::error::{Error, Result};
use crate::format::{Document, Info};
use num_bigint::BigUint;
use num_traits::ToPrimitive;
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
        let Options { threads, memory, skip, .. } = *self;
        Setup {
            rule: document.rule,
            grid: document.grid,
            generation: document.generation.clone(),
            threads,
            memory,
            skip,
        }
    }

    fn gpu_engine(&self, start: &Start, generations: &BigUint) -> Result<GpuEngine> {
        let (gpu, setup, size) = (self.gpu()?, self.setup(&start.document), start.size());
        let guess = tune::guessed(gpu, size);
        let seconds = size.0 as f64 * size.1 as f64 * generations.to_f64().unwrap_or(f64::MAX) / guess.speed;
        let tuned = match tune::remembered(gpu, size) {
            None if seconds > WORTH_TUNING && start.soup.is_some() && self.shape.is_none() && !self.interactive => {
                tune::trial(gpu, size, &Budget::default())?
            }
            found => found.unwrap_or(guess),
        };
        let sparse = !setup.grid.is_finite() || (setup.skip && !start.workload().fills(&setup.grid));
        let shape =
            self.shape.unwrap_or_else(|| if sparse { tuned.shape.sparse() } else { tuned.shape }.adapted(&setup));
        GpuEngine::new(gpu, setup, Tuning { shape, ..tuned })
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
        let mut notices = Vec::new();
        let engine = match options.engine {
            EngineKind::Auto => auto::first_engine(start, options, generations, &mut notices)?,
            named => options.build(named, start, generations)?,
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

    /// Steps towards generation `target`, and returns whether it is reached.
    pub fn advance_to(&mut self, target: &BigUint, budget: &Budget) -> Result<bool> {
        while self.generation() < target {
            let left = target - self.generation();
            if self.options.engine == EngineKind::Auto {
                self.advance_by_pilot(&left, budget)
            } else {
                self.engine.advance(&left, budget)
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
