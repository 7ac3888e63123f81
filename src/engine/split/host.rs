//! What a worker runs its sections on: which engine, how much of the world that has room for, and how fast it is.

use super::layout::{HALO, Section};
use super::letters::Offer;
use crate::budget::Budget;
use crate::engine::{Engine, EngineKind, Options, Order, Setup, Start, gpu, vectors};
use crate::error::Result;
use crate::format::Document;
use crate::geom::{Grid, Topology};
use crate::soup::Soup;
use web_time::{Duration, Instant};

/// About the bytes for one plane of a cell: two generations of it, and the tables of its tile.
const CPU_CELL_BYTES: f64 = 0.32;
const GPU_CELL_BYTES: f64 = 0.28;
/// About how many rows a slab takes beyond its own, in rims, halos and rows on their way.
const SPARE_ROWS: i64 = 8 * HALO;
/// The sides of the torus that is timed: enough to fill a card, and for anything else.
const CARD_TRIAL: f64 = 16_384.0;
const SMALL_TRIAL: f64 = 2048.0;
const TRIAL_TIME: Duration = Duration::from_millis(200);

pub struct Host {
    pub options: Options,
    /// Without its cells.
    pub world: Document,
    /// Whether the cells fill the grid.
    is_full: bool,
}

impl Host {
    /// Under `auto`, it takes a GPU if there is one that is really a GPU, or that is named.
    pub fn new(options: &Options, world: Document, is_full: bool) -> Result<Host> {
        options.check_adapter()?;
        let has_card = || options.affords_gpu(0.0) && options.gpu().is_ok_and(|gpu| !gpu.is_software());
        let engine = match options.engine {
            EngineKind::Auto if options.adapter.is_some() => EngineKind::Gpu,
            EngineKind::Auto if EngineKind::Gpu.runs(&world.rule, &world.grid) && has_card() => EngineKind::Gpu,
            EngineKind::Auto => EngineKind::Cpu,
            named => named,
        };
        engine.check_runs(&world.rule, &world.grid)?;
        let pool = Some(options.pool.clone().unwrap_or_default());
        Ok(Host { options: Options { engine, pool, ..options.clone() }, world, is_full })
    }

    /// About what a row takes in an engine that holds every tile.
    pub fn row_bytes(&self) -> f64 {
        let cell_bytes = if self.options.engine.needs_device() { GPU_CELL_BYTES } else { CPU_CELL_BYTES };
        self.world.grid.width() as f64 * self.world.rule.planes() as f64 * cell_bytes
    }

    fn setup(&self, grid: Grid, budget: Budget) -> Setup {
        Setup { grid, budget, ..self.options.setup(&self.world) }
    }

    pub fn offer(&self, budget: &Budget) -> Result<Offer> {
        let height = self.world.grid.height() as f64;
        let wanted = if self.is_full { (height + SPARE_ROWS as f64) * self.row_bytes() } else { 0.0 };
        let gpu = self.options.engine.needs_device().then(|| self.options.gpu()).transpose()?;
        let free = match gpu {
            Some(gpu) => gpu::free_bytes(gpu, &self.setup(self.world.grid, budget.clone()), wanted)?,
            None => budget.room(),
        };
        let hardware = match gpu {
            Some(gpu) => gpu.name(),
            None => format!("{} threads, {}", self.options.thread_count(), vectors::name(vectors::chosen()?)),
        };
        let rows = (free / self.row_bytes() - SPARE_ROWS as f64).max(0.0);
        let room = if free + 1.0 >= wanted { 1.0 } else { rows / height };
        Ok(Offer { adapter: gpu.map(|gpu| gpu.name()), hardware, room })
    }

    /// An empty engine. Its kernel suits a soup if the world is full, and else a few cells.
    fn create(&self, setup: Setup, is_full: bool, generations: u64) -> Result<Box<dyn Engine>> {
        let soup = setup.grid.rect().filter(|_| is_full).zip(Soup::new(0, 0.5).ok());
        let start = &Start { soup, ..Document { grid: setup.grid, ..self.world.clone() }.into() };
        let options = &self.options.with_budget(setup.budget.clone());
        let order = Order { setup, options, start, generations: &generations.into() };
        let mut engine = (options.engine.description().create)(order)?;
        if is_full {
            engine.reserve_grid()?;
        }
        Ok(engine)
    }

    pub fn engine_for(&self, section: &Section, budget: Budget, generations: u64) -> Result<Box<dyn Engine>> {
        self.create(Setup { rows: section.row_map(), ..self.setup(section.grid, budget) }, self.is_full, generations)
    }

    /// Cell updates a second, on a soup.
    pub fn speed(&self, budget: &Budget) -> Result<f64> {
        let Document { rule, grid, .. } = &self.world;
        let is_card = self.options.engine.needs_device() && !self.options.gpu()?.is_software();
        let affordable = (budget.room() / 2.0 / rule.planes() as f64 / CPU_CELL_BYTES).min(grid.span().area()).sqrt();
        let side = affordable.min(if is_card { CARD_TRIAL } else { SMALL_TRIAL }).max(HALO as f64) as u64;
        let grid = rule.fitted(Grid::new(Topology::Torus, side / 64 * 64, side / 64 * 64)?)?;
        let mut engine = self.create(Setup { skip: false, ..self.setup(grid, budget.clone()) }, true, 0)?;
        engine.fill_plain(&grid.rect().expect("it is finite"), &Soup::new(0, 0.5)?)?;
        engine.warm_up(u64::MAX)?;
        let began = Instant::now();
        engine.advance(&u64::MAX.into(), &budget.at_most(TRIAL_TIME))?;
        engine.finish()?;
        let generations = crate::count::float(&(engine.generation() - &self.world.generation));
        Ok(grid.span().area() * generations.max(1.0) / began.elapsed().as_secs_f64())
    }
}
