//! The CPU engine: bit-packed tiles, stepped twelve generations at a time with vector instructions on all cores.
//!
//! A row of half a tile sleeps when nothing within its halo changed in the last pass. It would then come out the
//! same again, provided that the next pass is of the same length and B0 phase; any other pass wakes everything.
//!
//! Two kernels step the same tiles, and each pass shares them out anew (`schedule`). Busy tiles that lie together go to
//! the `dense` kernel. The waking rows of the other tiles go to the `sparse` one. A world that is busy all over
//! *sprints*: for a while nothing looks for what might sleep, and a light rule takes passes twice as deep.
//!
//! A range rule has passes of one generation, and a kernel of its own.

mod access;
mod dense;
mod pass;
mod range;
mod schedule;
mod sparse;
mod tiles;
mod unfolded;

use super::boards::NoisyEngine;
use super::tile_map::{MISSING, Slot};
use super::{Description, Drawable, Engine, EngineKind, Raster, Setup, Stats, Storage, View, at_most, vectors};
use crate::budget::Budget;
use crate::error::{Error, Remedy, Result};
use crate::geom::{Rect, Span};
use crate::pattern::store::LEAF_LEVEL;
use crate::pattern::{BitRows, Pattern};
use crate::rule::Effort;
use crate::soup::Soup;
use fearless_simd::{Level, dispatch};
use num_bigint::BigUint;
use pass::{Pass, Programs, Scratch, TILES_PER_THREAD};
use range::Counter;
use schedule::Schedule;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use tiles::{Changes, DEPTH, EVERY_ROW, Rows, SIDE, Tiles};
use web_time::{Duration, Instant};

/// A better circuit is sought once so many cell updates have been made with a draft, which take about as long.
const DRAFT_UPDATES: f64 = 1e9;
/// The passes of a sprint.
const SPRINT: usize = 8;
/// A world sprints if it has this share of the sparse kernel's greatest cost.
const BUSY_SHARE: f64 = 0.7;
/// A smaller world would leave the dense kernel's batches too empty.
const LEAST_TILES_TO_SPRINT: usize = 4 * schedule::STACKS;

pub const DESCRIPTION: Description = Description {
    name: "cpu",
    is_fast: true,
    storage: Storage::Tiles,
    objection: |_, _| None,
    create: |order| match order.setup.noise {
        Some(_) => Ok(Box::new(NoisyEngine::new(order, EngineKind::Cpu)?)),
        None => Ok(Box::new(CpuEngine::new(order.setup)?)),
    },
};

/// Runs `job` in the pool while the other threads keep looking for work. Left alone they would sleep between two
/// passes, and waking one takes a good part of a small world's pass.
fn with_eager_threads<T: Send>(pool: &rayon::ThreadPool, job: impl FnOnce() -> T + Send) -> T {
    const PATIENCE: Duration = Duration::from_millis(2);
    let done = &AtomicBool::new(false);
    pool.scope(|scope| {
        let leader = rayon::current_thread_index();
        scope.spawn_broadcast(move |_, thread| {
            let mut busy = Instant::now();
            while Some(thread.index()) != leader && !done.load(Ordering::Relaxed) && busy.elapsed() < PATIENCE {
                if rayon::yield_now() == Some(rayon::Yield::Executed) {
                    busy = Instant::now();
                } else {
                    std::thread::yield_now();
                }
            }
        });
        let outcome = job();
        done.store(true, Ordering::Relaxed);
        outcome
    })
}

enum Kernel {
    Circuit(Box<Programs>),
    Range(Counter),
}

pub struct CpuEngine {
    setup: Setup,
    tiles: Tiles,
    kernel: Kernel,
    level: Level,
    pub threads: usize,
    pool: Option<std::sync::Arc<rayon::ThreadPool>>,
    work: Vec<Slot>,
    rows: Vec<Rows>,
    changes: Vec<Changes>,
    schedule: Schedule,
    scratch: Vec<Scratch>,
    /// The passes that are left of a sprint.
    sprint: usize,
    /// The length and phase of the last pass.
    last_pass: Option<(usize, bool)>,
    /// The number of tiles at which empty ones are next freed.
    sweep_at: usize,
    /// The population of each quarter of each slot, while no cell has changed.
    quarters: Option<Vec<[u16; 4]>>,
    computed: f64,
}

impl CpuEngine {
    pub fn new(setup: Setup) -> Result<Self> {
        Self::at_level(setup, vectors::chosen()?)
    }

    /// An engine held to the given vector instructions.
    pub fn at_level(setup: Setup, level: Level) -> Result<Self> {
        let kernel = if let Some(rule) = setup.rule.as_sums() {
            Kernel::Range(Counter::new(rule.clone(), setup.budget.with_slack().share(0.3), setup.thread_count()))
        } else {
            Kernel::Circuit(Box::new(Programs::new(&setup, level, Effort::Draft)))
        };
        let mut engine = Self {
            tiles: Tiles::new(setup.grid, setup.rule.planes()),
            kernel,
            level,
            threads: setup.thread_count(),
            pool: None,
            work: Vec::new(),
            rows: Vec::new(),
            changes: Vec::new(),
            schedule: Schedule::default(),
            scratch: Vec::new(),
            sprint: 0,
            last_pass: None,
            sweep_at: 0,
            quarters: None,
            computed: 0.0,
            setup,
        };
        if engine.keeps_every_tile() {
            engine.provide(engine.setup.grid.span(), |_, _| {})?;
        }
        Ok(engine)
    }

    fn keeps_every_tile(&self) -> bool {
        !self.setup.skip && self.setup.grid.is_finite()
    }

    /// Refuses if the tiles, and so many more, would not fit.
    fn check_room(&self, more: f64) -> Result<()> {
        self.setup.check_memory(self.tiles.bytes() + more * self.tiles.bytes_per_tile(), EngineKind::HashLife)
    }

    /// Makes every tile of an area, and hands each to `fill`.
    fn provide(&mut self, area: Span, mut fill: impl FnMut(&mut Tiles, Slot)) -> Result<()> {
        let places = area.in_tiles(SIDE, SIDE);
        let smaller = |error: Error| error.only(|remedy| *remedy == Remedy::MoreMemory).or([Remedy::SmallerSize]);
        // A tile at an edge has a list of pieces too, which is about as large as the tile.
        let at_edges = if self.setup.grid.is_plane() { 0 } else { 3 * (places.width() + places.height()) };
        self.check_room(places.area() + at_edges as f64 - self.tiles.map.count() as f64).map_err(smaller)?;
        for place in places.points() {
            let slot = self.tiles.ensure(place);
            fill(&mut self.tiles, slot);
            self.setup.budget.check()?;
            self.check_room(0.0).map_err(smaller)?;
        }
        Ok(())
    }

    /// Wakes every tile, and makes those that life could reach in a pass.
    fn wake_all(&mut self) -> Result<()> {
        for slot in self.tiles.map.all().collect::<Vec<_>>() {
            match &self.kernel {
                Kernel::Circuit(..) => self.tiles.wake_near_life(slot, DEPTH),
                Kernel::Range(counter) => self.tiles.wake_within_range_of_life(slot, counter.rule.reach()),
            }
            self.check_room(0.0)?;
        }
        Ok(())
    }

    /// Whether the rule suits the dense kernel, and its scratch space fits beside the tiles.
    fn has_dense_kernel(&self) -> bool {
        let Kernel::Circuit(programs) = &self.kernel else { return false };
        let scratch = self.threads * dense::scratch_bytes(self.tiles.planes);
        let more = scratch + self.tiles.map.count() * schedule::BYTES_PER_TILE;
        programs.inner[0].takes_interleaved() && self.setup.budget.fits(self.tiles.bytes() + more as f64)
    }

    /// Whether a pass may step every tile to any depth. A tile at an edge knows only of those within [`DEPTH`] of it, so a
    /// grid must have them all.
    fn can_sprint(&self) -> bool {
        let count = self.tiles.map.count();
        let places = self.setup.grid.span().in_tiles(SIDE, SIDE);
        let is_whole = count as f64 == places.area() && places.width().min(places.height()) >= 4;
        count >= LEAST_TILES_TO_SPRINT && (is_whole || self.setup.grid.is_plane()) && self.has_dense_kernel()
    }

    /// Runs a pass of every tile, and looks at no changes. Nothing is known to sleep after it.
    fn blind_pass(&mut self, depth: usize) -> Result<()> {
        self.last_pass = None;
        self.sprint = self.sprint.saturating_sub(1);
        if self.setup.grid.is_plane() {
            let map = &self.tiles.map;
            for slot in map.all().filter(|&slot| map[slot].around.contains(&MISSING)).collect::<Vec<_>>() {
                self.tiles.wake_near_life(slot, depth);
                self.check_room(0.0)?;
            }
        }
        self.take_every_tile();
        self.compute(depth, false);
        Ok(())
    }

    fn take_every_tile(&mut self) {
        self.work.clear();
        self.work.extend(self.tiles.map.all());
        self.rows.clear();
        self.rows.resize(self.work.len(), EVERY_ROW);
    }

    /// Runs one pass, and wakes what its changes can reach. Returns false if every tile slept through it.
    fn pass(&mut self, depth: usize) -> Result<bool> {
        let odd = self.setup.odd_phase();
        if self.last_pass.take() != Some((depth, odd)) {
            self.wake_all()?;
        }
        if self.tiles.map.count() >= self.sweep_at && !self.keeps_every_tile() {
            self.tiles.sweep();
            self.schedule.clear();
            self.sweep_at = self.tiles.map.count() * 5 / 4 + 64;
        }
        self.tiles.take_awake(&mut self.work, &mut self.rows);
        if !self.setup.skip {
            self.take_every_tile();
        }
        if !self.compute(depth, true) {
            return Ok(true);
        }
        // If waking runs out of room, the next pass starts by waking everything, and reports that.
        let spread = (2 * self.setup.rule.range() / SIDE + 3).pow(2) as f64;
        let room =
            if self.setup.budget.fits(spread * self.tiles.bytes()) { f64::MAX } else { self.setup.budget.room() };
        let all_woken = match &self.kernel {
            Kernel::Circuit(..) => self.work.iter().zip(&self.changes).all(|(&slot, changes)| {
                self.tiles.wake_near_changes(slot, changes);
                self.tiles.bytes() <= room
            }),
            Kernel::Range(counter) => counter.changes().all(|cells| {
                self.tiles.wake_within_range(cells, counter.rule.reach());
                self.tiles.bytes() <= room
            }),
        };
        self.last_pass = all_woken.then_some((depth, odd));
        if depth == DEPTH && self.can_sprint() {
            let cost = dispatch!(self.level, _ => schedule::total_cost(self.tiles.awake_rows()));
            let greatest = schedule::total_cost(&[EVERY_ROW]) * self.tiles.map.count() as f64;
            self.sprint = if cost >= BUSY_SHARE * greatest { SPRINT } else { 0 };
        }
        Ok(!self.work.is_empty())
    }

    /// Steps the tiles in `work`. Returns false, and changes none, if the whole job's time ends first.
    fn compute(&mut self, depth: usize, is_watched: bool) -> bool {
        // Only the dense kernel can take a deep pass. Its room was checked, before a few more tiles were made.
        let has_dense_kernel = depth > DEPTH || self.has_dense_kernel();
        let mut back = std::mem::take(&mut self.tiles.back);
        let pool = self.pool.as_deref();
        let odd = self.setup.odd_phase();
        let cells = match &mut self.kernel {
            Kernel::Circuit(programs) => {
                let pass = Pass { tiles: &self.tiles, programs, level: self.level, depth, odd, is_watched };
                if has_dense_kernel {
                    self.schedule.update(&pass, &self.work, &self.rows, pool.map_or(1, |_| self.threads));
                } else {
                    self.schedule = Schedule::default();
                    self.scratch.iter_mut().for_each(Scratch::free_dense);
                }
                self.changes.resize(self.work.len(), Changes::default());
                let targets = pass::targets(&self.work, &self.rows, &mut self.changes, &mut back, self.tiles.planes);
                pass.run(&self.schedule, targets, &mut self.scratch, pool)
            }
            Kernel::Range(counter) => {
                let pass = range::Pass { tiles: &self.tiles, odd, level: self.level, budget: &self.setup.budget };
                if !counter.step(&pass, &self.work, &mut back, pool) {
                    self.tiles.back = back;
                    return false;
                }
                self.work.len() * (SIDE * SIDE) as usize
            }
        };
        self.tiles.back = std::mem::replace(&mut self.tiles.front, back);
        self.computed += (cells * depth) as f64;
        self.setup.generation += depth;
        self.quarters = None;
        true
    }

    /// Runs passes until the target, the budget's end, or the world outgrows a single thread.
    fn passes(&mut self, target: &BigUint, budget: &Budget) -> Result<()> {
        let mut left = at_most(&(target - &self.setup.generation), u64::MAX);
        let full = if matches!(self.kernel, Kernel::Range(_)) { 1 } else { DEPTH as u64 };
        while left > 0 {
            if let Kernel::Circuit(programs) = &mut self.kernel
                && programs.effort == Effort::Draft
                && self.computed > DRAFT_UPDATES
            {
                **programs = Programs::new(&self.setup, self.level, Effort::Full);
            }
            let sprints = (self.keeps_every_tile() || self.sprint > 0) && self.can_sprint();
            // A deeper pass moves the cells less often, and has more halo to step.
            let is_light = matches!(&self.kernel, Kernel::Circuit(programs) if programs.inner[0].is_light());
            let depth = left.min(if sprints && is_light { dense::MOST_DEPTH as u64 } else { full });
            left -= depth;
            if sprints {
                self.blind_pass(depth as usize)?;
            } else if !self.pass(depth as usize)? && depth == full {
                // Nothing will change in any further pass of this length.
                left = at_most(&((target - &self.setup.generation) % full), u64::MAX);
                self.setup.generation = target - left;
            }
            if budget.is_spent() || self.wants_pool() {
                break;
            }
        }
        Ok(())
    }

    /// The most threads that a pass has been shared out to.
    #[cfg(test)]
    pub fn most_shares(&self) -> usize {
        self.scratch.len()
    }

    /// The height of each batch that the dense kernel had in the last pass.
    #[cfg(test)]
    pub fn batch_heights(&self) -> Vec<usize> {
        self.schedule.batches.iter().map(|batch| batch.height).collect()
    }

    #[cfg(test)]
    pub fn effort(&self) -> Option<Effort> {
        let Kernel::Circuit(programs) = &self.kernel else { return None };
        Some(programs.effort)
    }

    fn wants_pool(&self) -> bool {
        self.pool.is_none() && self.threads > 1 && self.tiles.map.count() >= 2 * TILES_PER_THREAD
    }
}

impl Drawable for CpuEngine {
    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn rasterise(&mut self, view: &View) -> Result<Raster> {
        Ok(dispatch!(self.level, _ => self.tiles.rasterise(view, &mut self.quarters)))
    }
}

impl Engine for CpuEngine {
    fn kind(&self) -> EngineKind {
        EngineKind::Cpu
    }

    fn kernel(&self) -> String {
        vectors::name(self.level)
    }

    fn limit(&mut self, budget: Budget) {
        self.setup.budget = budget;
    }

    fn bytes(&self) -> f64 {
        self.tiles.bytes()
    }

    fn advance(&mut self, generations: &BigUint, budget: &Budget) -> Result<()> {
        let target = &self.setup.generation + generations;
        loop {
            if self.wants_pool() {
                self.pool = Some(self.setup.pool.clone().unwrap_or_default().started(self.threads)?);
            }
            match self.pool.clone().filter(|_| at_most(generations, u64::MAX) > DEPTH as u64) {
                Some(pool) => with_eager_threads(&pool, || self.passes(&target, budget)),
                None => self.passes(&target, budget),
            }?;
            if self.setup.generation == target || budget.is_spent() || self.setup.budget.is_spent() {
                return Ok(());
            }
        }
    }

    fn write(&mut self, area: &Rect, cells: &Pattern) -> Result<()> {
        let anchor = self.setup.grid.anchor();
        cells.flat_bounds(&anchor)?;
        self.check_room(if self.keeps_every_tile() { 0.0 } else { cells.occupied_squares(6) })?;
        let cells = cells.aligned(&anchor, LEAF_LEVEL);
        // The tiles come first, so that running out of room changes no cell.
        cells.for_each_leaf(&anchor, |x, y, _| {
            self.tiles.wake_around_leaf(x, y);
            self.setup.budget.check().and_then(|()| self.check_room(0.0))
        })?;
        self.quarters = None;
        // An edit wakes only the tiles beside it, which is not all that a range rule reaches.
        self.last_pass.take_if(|_| matches!(self.kernel, Kernel::Range(_)));
        self.tiles.write(area, &cells)
    }

    fn fill_plain(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        let area = area.span_from(&self.setup.grid.anchor());
        let anchor = self.setup.grid.anchor().flat().expect("a grid's anchor is near the origin");
        self.quarters = None;
        self.last_pass = None;
        self.provide(area, |tiles, slot| tiles.fill(slot, &area, soup, anchor))
    }

    fn read_within(&mut self, area: Option<&Rect>, budget: &Budget) -> Result<Pattern> {
        self.tiles.read(area, budget)
    }

    fn read_rows(&mut self, rows: Range<i64>) -> Result<BitRows> {
        Ok(self.tiles.read_rows(rows))
    }

    fn write_rows(&mut self, cells: &BitRows) -> Result<()> {
        let reach = match &self.kernel {
            Kernel::Circuit(..) => (DEPTH as i64, DEPTH as i64),
            Kernel::Range(counter) => counter.rule.reach(),
        };
        self.quarters = None;
        for place in cells.span().in_tiles(SIDE, SIDE).points() {
            self.tiles.write_rows(place, cells, reach);
            self.check_room(0.0)?;
        }
        Ok(())
    }

    fn measure(&mut self, planes: usize) -> Result<Stats> {
        Ok(dispatch!(self.level, _ => self.tiles.stats(planes)))
    }

    fn tiles(&self) -> usize {
        self.tiles.map.count()
    }

    fn computed_updates(&mut self) -> Result<Option<f64>> {
        Ok(Some(self.computed))
    }
}
