//! The one list of engines, and which of them suits a purpose. Each engine describes itself in its own folder.

use super::{Engine, Options, Setup, Start, cpu, gpu, hashlife, reference};
use crate::error::{Error, Remedy, Result};
use crate::geom::Grid;
use crate::rule::Rule;
use num_bigint::BigUint;
use strum::VariantArray;

/// With fewer 32×32 squares than this, one generation is over before a fast engine has started.
const FEW_LEAVES: f64 = 50.0;
/// With fewer tiles than this, the CPU is the fastest at short steps.
const FEW_TILES: f64 = 1e4;

/// Where an engine keeps its cells, which says what holding and copying them costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Tiles,
    DeviceTiles,
    /// A quadtree among remembered results, which may be most of its memory.
    Tree,
}

/// What an engine is created from. It starts with no cells.
pub struct Order<'a> {
    pub setup: Setup,
    pub options: &'a Options,
    /// The cells that it is about to be given.
    pub start: &'a Start,
    /// About how far it will be run.
    pub generations: &'a BigUint,
}

/// An engine's row of the table.
pub struct Description {
    pub name: &'static str,
    /// Whether `auto` tries it, `bench` times it and `verify` holds it to the reference engine.
    pub is_fast: bool,
    pub storage: Storage,
    /// Why it does not run a rule on a grid, if it does not.
    pub objection: fn(&Rule, &Grid) -> Option<&'static str>,
    pub create: fn(Order) -> Result<Box<dyn Engine>>,
}

/// What `auto` falls back on runs everything.
const AUTO: Description = Description { name: "auto", is_fast: false, ..cpu::DESCRIPTION };

/// Which engine steps a world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, VariantArray)]
#[non_exhaustive]
pub enum EngineKind {
    /// Picks the fastest of the others for the job, and changes it when the run shows a better one.
    #[default]
    Auto,
    /// Compute shaders, through wgpu.
    Gpu,
    /// Vector instructions on all cores.
    Cpu,
    /// Memoised quadtrees, for regular patterns over very many generations. The infinite plane only.
    HashLife,
    /// One cell at a time. Slow, and the definition of the right answer.
    Reference,
}

impl EngineKind {
    pub(crate) const ALL: &[EngineKind] = Self::VARIANTS;

    pub(crate) fn description(self) -> &'static Description {
        match self {
            Self::Auto => &AUTO,
            Self::Gpu => &gpu::DESCRIPTION,
            Self::Cpu => &cpu::DESCRIPTION,
            Self::HashLife => &hashlife::DESCRIPTION,
            Self::Reference => &reference::DESCRIPTION,
        }
    }

    /// The name used on the command line.
    pub fn name(self) -> &'static str {
        self.description().name
    }

    /// See [`Description::is_fast`].
    pub(crate) fn fast() -> impl DoubleEndedIterator<Item = EngineKind> {
        Self::ALL.iter().copied().filter(|kind| kind.description().is_fast)
    }

    /// The fast engines that need no GPU.
    pub(crate) fn fast_on_host() -> impl Iterator<Item = EngineKind> {
        Self::fast().filter(|kind| !kind.needs_device())
    }

    pub(crate) fn needs_device(self) -> bool {
        self.description().storage == Storage::DeviceTiles
    }

    pub(crate) fn holds_tree(self) -> bool {
        self.description().storage == Storage::Tree
    }

    pub(crate) fn runs(self, rule: &Rule, grid: &Grid) -> bool {
        (self.description().objection)(rule, grid).is_none()
    }

    pub(crate) fn check_runs(self, rule: &Rule, grid: &Grid) -> Result<()> {
        let Some(why) = (self.description().objection)(rule, grid) else { return Ok(()) };
        let mut others: Vec<EngineKind> = Self::fast().filter(|other| other.runs(rule, grid)).collect();
        others.sort_by_key(|other| other.needs_device());
        let remedies = others.into_iter().map(|other| Remedy::Engine(other.name()));
        Err(Error::input(format!("the {} engine {why}", self.name())).or(remedies))
    }
}

/// What a world is wanted for, where that says more than `auto` could learn in time.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    /// It is drawn or measured, and never stepped.
    Still,
    /// A few cells are drawn, and their rule must not be compiled for that.
    Sketch,
    OneStep,
    /// It must start at once, and leave the device to others.
    QuickStart,
    /// It is looked at every few generations.
    ShortSteps,
    /// It is regular, and is to go very far.
    FarAhead,
}

impl Options {
    /// These options, with the engine that suits a purpose. An engine that the user has named stays wherever that user
    /// would look for it.
    pub fn suited_to(&self, purpose: Purpose, start: &Start) -> Options {
        let is_auto = self.engine == EngineKind::Auto;
        let can_hash = EngineKind::HashLife.runs(&start.document.rule, &start.document.grid);
        let is_small = || {
            let work = start.workload();
            work.flat && work.tiles < FEW_TILES
        };
        self.with_engine(match purpose {
            Purpose::Still if is_auto && can_hash && start.soup.is_none() => EngineKind::HashLife,
            Purpose::Sketch => EngineKind::Reference,
            Purpose::OneStep if start.document.cells.occupied_squares(5) < FEW_LEAVES => EngineKind::Reference,
            Purpose::OneStep => EngineKind::Auto,
            Purpose::QuickStart => EngineKind::Cpu,
            Purpose::ShortSteps if is_auto && is_small() => EngineKind::Cpu,
            Purpose::FarAhead if can_hash => EngineKind::HashLife,
            Purpose::Still | Purpose::ShortSteps | Purpose::FarAhead => self.engine,
        })
    }
}
