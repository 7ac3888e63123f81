//! The interface that every engine has, the engines, and the runner that starts and changes them.

mod auto;
pub mod boards;
pub mod cpu;
mod editing;
mod frames;
pub mod gpu;
pub mod hashlife;
mod options;
mod pool;
mod prefetch;
mod program;
mod raster;
pub mod reference;
mod runner;
pub mod split;
mod start;
pub mod stencil;
mod table;
mod tile_map;
mod transpose;
pub mod vectors;

pub use auto::{Look, Plan};
pub use editing::Patch;
pub use frames::Frames;
pub use options::Options;
pub use pool::Pool;
pub use raster::{FULL, Part, Raster, Values, View, shade};
pub use runner::{Runner, TILE_BYTES, time_to_copy};
pub use start::{Start, Unread, Workload};
pub use table::{Description, EngineKind, Order, Purpose, Storage};

use crate::budget::Budget;
use crate::count::float;
use crate::error::{Remedy, Result};
use crate::format::{Document, Info};
use crate::geom::{Grid, Point, Rect, RowMap, Span};
use crate::noise::Noise;
use crate::pattern::{BitRows, Pattern, bands_of};
use crate::rule::Rule;
use crate::soup::Soup;
use num_bigint::BigUint;
use split::SplitEngine;
use std::ops::Range;

/// About how much memory a copy of a world takes, as a share of what its engine holds.
pub const COPY: f64 = 0.8;

/// What an engine starts from. Its cells are written afterwards.
#[derive(Clone, Debug)]
pub struct Setup {
    pub rule: Rule,
    pub grid: Grid,
    pub generation: BigUint,
    pub noise: Option<Noise>,
    /// Which rows of a larger grid this one has, for the coins of its noise.
    pub rows: RowMap,
    /// A ceiling on threads; all cores if `None`.
    pub threads: Option<usize>,
    /// Threads that other worlds use too. Without them, an engine starts its own.
    pub pool: Option<Pool>,
    /// The memory that the engine may hold, and when loading it should give up.
    pub budget: Budget,
    /// Whether settled and empty tiles may be skipped.
    pub skip: bool,
    /// Whether a window shares the device, and must not be kept waiting.
    pub interactive: bool,
}

impl Setup {
    pub fn new(rule: Rule, grid: Grid) -> Self {
        Self {
            skip: !rule.fills_space(),
            rule,
            grid,
            generation: BigUint::ZERO,
            noise: None,
            rows: RowMap::default(),
            threads: None,
            pool: None,
            budget: Budget::default(),
            interactive: false,
        }
    }

    pub fn thread_count(&self) -> usize {
        thread_count(self.threads)
    }

    /// Refuses a world that would need more than the budget's memory. `other` is an engine that may need less.
    pub fn check_memory(&self, bytes: f64, other: EngineKind) -> Result<()> {
        if self.budget.fits(bytes) {
            Ok(())
        } else {
            Err(self.budget.refusal("this world", bytes).or(self.instead(other)))
        }
    }

    /// The advice to use another engine, if that one runs this world.
    fn instead(&self, other: EngineKind) -> Option<Remedy> {
        other.runs(&self.rule, &self.grid).then_some(Remedy::Engine(other.name()))
    }

    pub fn odd_phase(&self) -> bool {
        self.rule.odd_phase(&self.generation)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Of the cells in any state but 0, or under a rule with marks of the live ones.
    pub population: BigUint,
    pub bounds: Option<Rect>,
}

impl Stats {
    pub fn of(cells: &Pattern) -> Stats {
        Stats { population: cells.population(), bounds: cells.bounds() }
    }

    /// What users are told of an engine's world, which came with `info`.
    pub fn reported(engine: &mut dyn Engine, info: &Info) -> Result<Stats> {
        let Setup { rule, grid, generation, .. } = engine.setup().clone();
        if !info.reports_true_cells || !rule.is_inverted(&generation) {
            return engine.stats();
        }
        let world = Document { generation, ..Document::new(rule, grid) };
        if engine.as_split().is_none() {
            return Ok(Stats::of(&Document { cells: engine.read(None)?, ..world }.true_cells()?));
        }

        let mut stats = Stats::default();
        for band in grid.rect().iter().flat_map(bands_of) {
            let cells = Document { cells: engine.read(Some(&band))?, ..world.clone() }.true_cells_in(&band)?;
            stats = stats.with(Stats::of(&cells));
        }
        Ok(stats)
    }

    /// Those of these cells and some others together.
    pub fn with(self, other: Stats) -> Stats {
        let bounds = Rect::around(self.bounds.into_iter().chain(other.bounds));
        Stats { population: self.population + other.population, bounds }
    }

    /// The population's share of the grid if that is finite, and otherwise of the bounds.
    pub fn density(&self, grid: &Grid) -> f64 {
        let area = grid.rect().filter(|_| grid.is_finite()).or_else(|| self.bounds.clone());
        area.map_or(0.0, |area| float(&self.population) / float(&area.width()) / float(&area.height()))
    }
}

/// A world that can be drawn.
pub trait Drawable {
    /// The rule, the grid and the current generation.
    fn setup(&self) -> &Setup;

    fn rasterise(&mut self, view: &View) -> Result<Raster>;

    /// A raster for the renderer. An engine on a device leaves it there.
    fn draw(&mut self, view: &View) -> Result<Values> {
        Ok(Values::Host(self.rasterise(view)?.values))
    }
}

/// A world that can be stepped. After an error it still holds a whole generation, unless its device has failed, and
/// then it gives no cells at all.
pub trait Engine: Drawable + Send {
    fn kind(&self) -> EngineKind;

    /// What does the stepping, as `bench` prints it: a GPU kernel's shape, or a set of vector instructions.
    fn kernel(&self) -> String {
        "scalar".into()
    }

    /// The adapter's name, if the engine uses one.
    fn adapter(&self) -> Option<String> {
        None
    }

    /// Gives the engine another budget.
    fn limit(&mut self, budget: Budget);

    fn generation(&self) -> &BigUint {
        &self.setup().generation
    }

    /// Compiles what a run of about this length will use, so that the run's time is stepping alone.
    fn warm_up(&mut self, _generations: u64) -> Result<()> {
        Ok(())
    }

    /// Steps towards `generations` more, and returns early once the budget is spent. Every call does some work,
    /// and work towards a generation that was not reached is kept for the next call. A device may still be at work
    /// afterwards; whatever reads cells waits for it.
    fn advance(&mut self, generations: &BigUint, budget: &Budget) -> Result<()>;

    /// Waits for work that [`Self::advance`] left with a device, and reports it if that failed.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    /// Gives up any memory on a device, to make room for another world. An engine that had some has then failed.
    fn release(&mut self) -> Result<()> {
        Ok(())
    }

    /// Empties the world and sets its generation, if the engine has learned something that outlasts it. Returns whether it did.
    fn clear(&mut self, _generation: &BigUint) -> bool {
        false
    }

    /// Makes the cells in `area` those of `cells`, which has none outside it. The area lies within the grid.
    fn write(&mut self, area: &Rect, cells: &Pattern) -> Result<()>;

    /// [`Self::fill`] for a soup whose live cells are all in state 1.
    fn fill_plain(&mut self, area: &Rect, soup: &Soup) -> Result<()>;

    /// Fills an area of an empty world with a soup.
    fn fill(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        if soup.is_plain() {
            return self.fill_plain(area, soup);
        }
        self.write(area, &soup.pattern(area.span_from(&Point::default()), &self.setup().budget.share(0.5))?)
    }

    /// The cells in an area, or all of them. The copy takes at most [`COPY`] of the engine's own memory.
    fn read_within(&mut self, area: Option<&Rect>, budget: &Budget) -> Result<Pattern>;

    fn read(&mut self, area: Option<&Rect>) -> Result<Pattern> {
        self.read_within(area, &Budget::boundless())
    }

    /// Makes room for all of a finite grid at once, where growing bit by bit would take more memory.
    fn reserve_grid(&mut self) -> Result<()> {
        Ok(())
    }

    /// Whole rows of a finite grid.
    fn read_rows(&mut self, rows: Range<i64>) -> Result<BitRows> {
        let grid = self.setup().grid;
        let area = Span::of_rows(grid.width(), rows.clone()).rect_from(&grid.anchor());
        BitRows::of(&self.read(Some(&area))?, &grid, self.setup().rule.planes(), rows)
    }

    /// Replaces whole rows of a finite grid. After an error, only some may have been.
    fn write_rows(&mut self, cells: &BitRows) -> Result<()> {
        let grid = self.setup().grid;
        self.write(&cells.span().rect_from(&grid.anchor()), &cells.pattern(&grid, &Budget::boundless())?)
    }

    /// The statistics of the cells that have a bit in the lowest so many planes.
    fn measure(&mut self, planes: usize) -> Result<Stats>;

    fn stats(&mut self) -> Result<Stats> {
        self.measure(self.setup().rule.live_planes())
    }

    /// The bounds of all that there is to see, marks too.
    fn extent(&mut self) -> Result<Option<Rect>> {
        Ok(self.measure(self.setup().rule.planes())?.bounds)
    }

    /// About how many 64×64 tiles the engine holds flat; 0 if it holds a tree.
    fn tiles(&self) -> usize {
        0
    }

    /// About how much memory the engine holds.
    fn bytes(&self) -> f64;

    /// Cell updates really computed so far, without skipped or hashed ones. `None` where that is not known.
    fn computed_updates(&mut self) -> Result<Option<f64>> {
        Ok(None)
    }

    /// The rows in each slab, if the engine is split.
    fn slab_heights(&self) -> Vec<i64> {
        Vec::new()
    }

    /// For what only an engine of tiles on a device can do.
    fn as_gpu(&mut self) -> Option<&mut gpu::GpuEngine> {
        None
    }

    /// For what only a split engine can do.
    fn as_split(&mut self) -> Option<&mut SplitEngine> {
        None
    }

    /// The squares worked out so far, by an engine that remembers their futures.
    fn hashed_work(&self) -> Option<hashlife::Work> {
        None
    }
}

/// All cores, or so many at most.
fn thread_count(most: Option<usize>) -> usize {
    static CORES: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    most.map_or(*CORES, |threads| threads.clamp(1, *CORES))
}

/// `generations`, or `most` if that is fewer.
pub fn at_most(generations: &BigUint, most: u64) -> u64 {
    u64::try_from(generations).map_or(most, |generations| generations.min(most))
}
