//! Runs a census's soups until they settle.
//!
//! Soups on the plane run in batches, side by side and too far apart to meet, so any engine can run a batch as one
//! world. When a soup is looked at depends only on its age, so every engine and every cut gives the same counts.

use super::ash::{Ash, Sieve};
use super::census::{Census, KEPT, Life, Recipe};
use super::identify::{cycling, settling};
use super::island::{self, Cell};
use super::later;
use crate::engine::{EngineKind, Options, Runner, at_most};
use crate::error::{Error, Remedy, Result};
use crate::format::Document;
use crate::geom::{Point, Rect, set_bits};
use crate::pattern::{Leaf, Pattern};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

/// Soups are looked at after multiples of this, a multiple of the common periods.
const STRIDE: u64 = 120;
/// A soup whose population is what it was at the last look is sieved for periods up to this.
const SHORT_PERIOD: i64 = 32;
/// At doubling ages from this one, every soup is sieved for periods up to [`LONG_PERIOD`].
const FIRST_LONG_LOOK: u64 = 7680;
const LONG_PERIOD: i64 = 512;
/// About the bytes that a thread needs for each cell of a soup, most of them to sieve its ash.
const SOUP_CELL_BYTES: f64 = 24.0;
/// The least that is worth giving a thread, and each soup of a batch.
const THREAD_BYTES: f64 = 16e6;
const LANE_BYTES: f64 = 2e6;
/// The share of a thread's memory for each engine, and for its sieve.
const SHARES: (f64, f64) = (0.15, 0.6);

/// A soup that has settled by `age`, and on a torus a multiple of its period.
#[derive(Clone, Copy)]
struct Settled {
    soup: u64,
    age: u64,
    period: u64,
}

struct Counter<'a> {
    recipe: &'a Recipe,
    options: Options,
    sieve: Sieve,
}

fn next_look(age: u64, most: u64) -> u64 {
    (age + STRIDE * (1 + age / (16 * STRIDE))).min(most)
}

impl Counter<'_> {
    /// A soup with more cells than this is exploding, and is given up.
    fn most_cells(&self) -> u32 {
        (self.recipe.area.area() * 2.0 + 20_000.0) as u32
    }

    fn odd(&self, age: u64) -> bool {
        !self.recipe.blank.rule.keeps_phase(age)
    }

    fn count_on_plane(&mut self, soups: Range<u64>, census: &mut Census) -> Result<Vec<Settled>> {
        let (recipe, most) = (self.recipe, census.settings.max_generations);
        let spacing = (2 * most + census.settings.width.max(census.settings.height) + 256).next_power_of_two() as i64;
        let cells = soups
            .clone()
            .zip(0..)
            .flat_map(|(soup, lane)| recipe.cells(soup).map(move |(x, y)| (x + lane * spacing, y, 1)));
        let start = match soups.end - soups.start {
            1 => recipe.document(soups.start, &self.options.budget)?,
            _ => Document { cells: Pattern::from_cells(cells), ..recipe.blank.clone() },
        };
        let mut runner = Runner::new(&start.into(), &self.options, &STRIDE.into())?;
        // For each soup still running, its population at the last look.
        let mut running: Vec<Option<u32>> = soups.clone().map(|_| Some(u32::MAX)).collect();
        let mut leaves: Vec<Vec<(i64, i64, Leaf)>> = vec![Vec::new(); running.len()];
        let (mut settled, mut age, mut long_look) = (Vec::new(), 0, FIRST_LONG_LOOK);
        while running.iter().any(Option::is_some) {
            let next = next_look(age, most);
            runner.advance(next - age)?;
            age = next;
            let thorough = age >= long_look || age == most;
            long_look <<= u32::from(age >= long_look);
            let anchor = recipe.blank.grid.anchor();
            leaves.iter_mut().for_each(Vec::clear);
            runner.engine.read(None)?.for_each_leaf(&anchor, |x, y, planes| {
                let lane = (x + spacing / 2) / spacing;
                leaves[lane as usize].push((x - lane * spacing, y, planes[0]));
                Ok(())
            })?;
            for (lane, (before, leaves)) in
                running.iter_mut().zip(&leaves).enumerate().filter(|(_, (before, _))| before.is_some())
            {
                let population: u32 = leaves.iter().flat_map(|leaf| &leaf.2).map(|row| row.count_ones()).sum();
                let (steady, exploding) =
                    (before.replace(population) == Some(population), population > self.most_cells());
                let longest = if thorough { LONG_PERIOD } else { SHORT_PERIOD };
                let odd = self.odd(age);
                let ash = if (steady || thorough) && !exploding {
                    self.sieve.check_room(population.into())?;
                    self.sieve.settled(&cells_of(leaves), odd, longest)?
                } else {
                    None
                };
                let (soup, area) = (soups.start + lane as u64, crate::geom::Span::EVERYTHING);
                if let Some(ash) = ash {
                    ash.objects(area).for_each(|code| census.add_object(code, 1, recipe.sample(soup)));
                    settled.push(Settled { soup, age, period: 0 });
                } else if exploding || age == most {
                    census.add_unsettled(1, [recipe.sample(soup)]);
                } else {
                    continue;
                }
                *before = None;
                let corner = Point::new(lane as i64 * spacing - spacing / 2, -spacing / 2);
                runner.engine.write(&Rect::sized(&corner, spacing, spacing), &Pattern::default())?;
            }
        }
        Ok(settled)
    }

    /// A torus has settled once all of it repeats.
    fn count_on_torus(&mut self, soup: u64, census: &mut Census) -> Result<Option<Settled>> {
        let (mut mark, most) = (self.recipe.document(soup, &self.options.budget)?, census.settings.max_generations);
        let mut runner = Runner::new(&mark.clone().into(), &self.options, &STRIDE.into())?;
        let (mut marked, mut population) = (0, mark.cells.population());
        for age in (STRIDE..=most).step_by(STRIDE as usize) {
            runner.advance(STRIDE)?;
            let now = runner.engine.stats()?.population;
            if now == population && runner.engine.read(None)? == mark.cells {
                self.sieve.check_room(crate::count::float(&now))?;
                let cells = mark.cells.cells(&mark.grid.anchor())?;
                let Some(objects) = self.sieve.objects(&cells, &mark.grid, false, LONG_PERIOD)? else { break };
                objects.iter().for_each(|(code, &count)| census.add_object(code, count, self.recipe.sample(soup)));
                return Ok(Some(Settled { soup, age: marked, period: age - marked }));
            }
            if age >= marked + marked / 2 {
                (mark, marked, population) = (runner.document()?, age, now);
            }
        }
        census.add_unsettled(1, [self.recipe.sample(soup)]);
        Ok(None)
    }

    /// The generation at which a soup settled.
    fn lifespan(&mut self, Settled { soup, age, period }: Settled) -> Result<Life> {
        let (start, options) =
            (self.recipe.document(soup, &self.options.budget)?, self.options.with_engine(EngineKind::Cpu));
        let first = if period > 0 {
            cycling(&start, period, age, &options)?
        } else {
            let (cells, odd) = (later(&start, age, &options)?.cells.cells(&Point::default())?, self.odd(age));
            let mut sieve = |longest: i64| self.sieve.settled(&cells, odd, longest).transpose();
            let ash: Option<Ash> = [SHORT_PERIOD, LONG_PERIOD].into_iter().find_map(&mut sieve).transpose()?;
            let ash = ash.ok_or_else(|| {
                Error::failed(format!("soup {soup} came out differently on the cpu engine; please report this"))
            })?;
            settling(&start, &ash, age, &options)?
        };
        Ok(Life { generations: at_most(&first.generation, u64::MAX), soup, seed: self.recipe.sample(soup).seed })
    }

    /// Counts a batch. Only soups that may have lived `record` generations are timed exactly.
    fn count(&mut self, soups: Range<u64>, census: &mut Census, record: u64) -> Result<()> {
        let mut settled = if self.recipe.blank.grid.is_plane() {
            self.count_on_plane(soups, census)?
        } else {
            soups.filter_map(|soup| self.count_on_torus(soup, census).transpose()).collect::<Result<_>>()?
        };
        settled.sort_by_key(|soup| std::cmp::Reverse(soup.age));
        for soup in settled {
            if soup.age >= record.max(record_of(census)) {
                census.add_lives([self.lifespan(soup)?]);
            }
        }
        Ok(())
    }
}

/// The lifespan that a soup needs for a place among the longest-lived.
fn record_of(census: &Census) -> u64 {
    census.longest_lived.get(KEPT - 1).map_or(0, |life| life.generations)
}

fn cells_of(leaves: &[(i64, i64, Leaf)]) -> Vec<Cell> {
    let mut cells = Vec::new();
    for (left, top, rows) in leaves {
        (*top..)
            .zip(rows)
            .for_each(|(y, &row)| cells.extend(set_bits(row.into()).map(|x| (left + i64::from(x), y, 1))));
    }
    island::sort(&mut cells);
    cells
}

/// Soups in one batch: enough to fill a vector's lanes, or a whole GPU.
fn batch_size(recipe: &Recipe, engine: EngineKind) -> u64 {
    let soups = if engine == EngineKind::Gpu { 4096.0 } else { 32.0 };
    if recipe.blank.grid.is_plane() { (soups * 1024.0 / recipe.area.area().max(1024.0)).ceil() as u64 } else { 1 }
}

/// Counts `soups` on one engine into `census`. `tick` is called after each batch, with all that is counted so far.
fn count_with(
    census: &mut Census,
    soups: Range<u64>,
    options: &Options,
    tick: &mut (dyn FnMut(&Census) -> Result<()> + Send),
) -> Result<()> {
    let (recipe, settings) = (census.settings.recipe()?, census.settings.clone());
    let threads = if options.engine == EngineKind::Gpu { 1 } else { options.setup(&recipe.blank).thread_count() };
    // Fewer threads and smaller batches are used where there is no room for more.
    let (budget, bytes) = (options.budget.with_slack(), recipe.area.area() * SOUP_CELL_BYTES);
    if !budget.fits(bytes) {
        return Err(budget.refusal("a census of such soups", bytes).or([Remedy::SmallerSize]));
    }
    let threads = (1..=threads).rfind(|&threads| budget.fits(bytes.max(THREAD_BYTES) * threads as f64)).unwrap_or(1);
    let (budget, next) = (budget.share(1.0 / threads as f64), AtomicU64::new(0));
    let size = batch_size(&recipe, options.engine).min((budget.room() / bytes.max(LANE_BYTES)) as u64).max(1);
    let options = Options { threads: Some(1), copies: false, ..options.with_budget(budget.share(SHARES.0)) };
    let shared = Mutex::new((census, tick));
    let lock = || shared.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let work = || -> Result<()> {
        let mut counter = Counter {
            recipe: &recipe,
            options: options.clone(),
            sieve: Sieve::new(recipe.blank.rule.clone(), &budget.share(SHARES.1)),
        };
        loop {
            let first = soups.start.saturating_add(next.fetch_add(size, Ordering::Relaxed));
            if first >= soups.end {
                return Ok(());
            }
            let batch = first..soups.end.min(first + size);
            let (mut part, record) = (Census::new(settings.clone(), batch.clone()), record_of(lock().0));
            counter.count(batch, &mut part, record)?;
            let (census, tick) = &mut *lock();
            census.merge(part)?;
            tick(census)?;
        }
    };
    // One thread's error leaves no batches for the others.
    let work = || work().inspect_err(|_| next.store(u64::MAX / 2, Ordering::Relaxed));
    std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
        let own = work();
        others
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .fold(own, Result::and)
    })
}

/// Counts those of `soups` that `census` does not have yet, and returns the engine that did most of them.
/// After an error, `census` holds every batch that was finished.
pub fn count_soups(
    census: &mut Census,
    soups: Range<u64>,
    options: &Options,
    tick: &mut (dyn FnMut(&Census) -> Result<()> + Send),
) -> Result<EngineKind> {
    /// Under `auto`, a census of at least four times this many soups tries this many on the GPU and on the CPU.
    const TRIAL: u64 = 16_384;
    let mut engine = if options.engine == EngineKind::Auto { EngineKind::Cpu } else { options.engine };
    let edges: Vec<u64> = census.ranges.iter().flatten().map(|&edge| edge.clamp(soups.start, soups.end)).collect();
    for gap in [&[soups.start], &edges[..], &[soups.end]].concat().chunks(2) {
        let mut gap = gap[0]..gap[1];
        if options.engine == EngineKind::Auto
            && gap.end - gap.start >= 4 * TRIAL
            && options.affords_gpu(0.0)
            && options.gpu().is_ok_and(|gpu| !gpu.is_software())
        {
            let mut best = f64::MAX;
            for rival in [EngineKind::Cpu, EngineKind::Gpu] {
                let start = Instant::now();
                count_with(census, gap.start..gap.start + TRIAL, &options.with_engine(rival), tick)?;
                gap.start += TRIAL;
                if start.elapsed().as_secs_f64() < best {
                    (best, engine) = (start.elapsed().as_secs_f64(), rival);
                }
            }
        }
        if !gap.is_empty() {
            count_with(census, gap, &options.with_engine(engine), tick)?;
        }
    }
    Ok(engine)
}
