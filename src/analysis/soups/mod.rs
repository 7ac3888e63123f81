//! Shares a census's soups out among threads, in batches.

mod counter;
mod cpu;
mod gpu;
mod lexicon;
mod lifespan;
mod shapes;
mod sighting;
mod small_world;
mod watch;

#[cfg(test)]
pub use gpu::shader_values as census_shader_values;
pub use sighting::Sighting;

use super::census::{Census, Recipe};
use crate::budget::Budget;
use crate::engine::{EngineKind, Options};
use crate::error::{Remedy, Result};
use counter::{Counter, record_of};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use watch::Judge;
use web_time::{Duration, Instant};

/// About the bytes that a thread needs for each cell of a soup, most of them to sort its ash into objects.
const SOUP_CELL_BYTES: f64 = 24.0;
/// The least that is worth giving a thread, and each soup of a batch.
const THREAD_BYTES: f64 = 16e6;
const LANE_BYTES: f64 = 2e6;
/// The share of a thread's memory for each engine.
const ENGINE_SHARE: f64 = 0.15;
/// The share for finding ash.
const ASH_SHARE: f64 = 0.6;
/// A batch that takes less than this is followed by a larger one.
const BATCH_TIME: Duration = Duration::from_millis(60);
/// A GPU ends each batch half idle, so its batches may take a quarter of the time so far, within these limits.
const SHORTEST_GPU_BATCH: Duration = Duration::from_secs(1);
const LONGEST_GPU_BATCH: Duration = Duration::from_secs(20);

/// Under `auto`, a census of at least four times this many soups tries this many at a time on the CPU and on the GPU.
const TRIAL: u64 = if cfg!(test) { 256 } else { 16_384 };

/// What is called after each batch, with all that is counted so far.
type Tick<'a> = &'a mut (dyn FnMut(&Census) -> Result<()> + Send);

fn batch_time(engine: EngineKind, so_far: Duration) -> Duration {
    if engine == EngineKind::Gpu { (so_far / 4).clamp(SHORTEST_GPU_BATCH, LONGEST_GPU_BATCH) } else { BATCH_TIME }
}

/// The soups that run as one world: enough to fill a vector's lanes, or a whole GPU.
fn lanes(recipe: &Recipe, engine: EngineKind) -> u64 {
    let soups = if engine == EngineKind::Gpu { 4096.0 } else { 32.0 };
    if recipe.blank.grid.is_plane() { (soups * 1024.0 / recipe.area.area().max(1024.0)).ceil() as u64 } else { 1 }
}

/// The most threads that are allowed, and that `budget` has room for.
fn threads_within(options: &Options, recipe: &Recipe, budget: &Budget) -> usize {
    let bytes = (recipe.area.area() * SOUP_CELL_BYTES).max(THREAD_BYTES);
    (1..=options.setup(&recipe.blank).thread_count()).rfind(|&threads| budget.fits(bytes * threads as f64)).unwrap_or(1)
}

/// Runs `work` on so many threads, of which this one is number 0.
fn on_threads<T: Send>(threads: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    std::thread::scope(|scope| {
        let work = &work;
        let others: Vec<_> = (1..threads).map(|thread| scope.spawn(move || work(thread))).collect();
        let own = work(0);
        let others =
            others.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        [own].into_iter().chain(others).collect()
    })
}

/// Counts `soups` on one engine into `census`.
fn count_with(census: &mut Census, soups: Range<u64>, options: &Options, tick: Tick) -> Result<()> {
    let recipe = census.settings.recipe()?;
    let settings = census.settings.clone();
    // Fewer threads and smaller batches are used where there is no room for more.
    let budget = options.budget.with_slack();
    let bytes = recipe.area.area() * SOUP_CELL_BYTES;
    if !budget.fits(bytes) {
        return Err(budget.refusal("a census of such soups", bytes).or([Remedy::SmallerSize]));
    }
    let threads = if options.engine == EngineKind::Gpu { 1 } else { threads_within(options, &recipe, &budget) };
    let budget = budget.share(1.0 / threads as f64);
    let next = AtomicU64::new(0);
    let lanes = lanes(&recipe, options.engine).min((budget.room() / bytes.max(LANE_BYTES)) as u64).max(1);
    let workers = threads;
    let threads = if options.engine == EngineKind::Gpu { options.threads } else { Some(1) };
    let options = Options { threads, copies: false, ..options.with_budget(budget.share(ENGINE_SHARE)) };
    let shared = Mutex::new((census, tick));
    let lock = || shared.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let work = || -> Result<()> {
        let judge = Judge::new(&recipe, settings.max_generations, options.clone(), budget.share(ASH_SHARE))?;
        let mut counter = Counter::new(judge, lanes as usize, soups.end - soups.start)?;
        let (least, most) = counter.batches();
        let mut size = least;
        let start = Instant::now();
        loop {
            let first = soups.start.saturating_add(next.fetch_add(size, Ordering::Relaxed));
            if first >= soups.end {
                return Ok(());
            }
            let batch = first..soups.end.min(first.saturating_add(size));
            let began = Instant::now();
            let mut part = Census::new(settings.clone(), batch.clone());
            let record = record_of(lock().0);
            counter.count(batch, &mut part, record)?;
            let time = batch_time(options.engine, start.elapsed()).min(options.budget.time_left() / 4);
            size = if began.elapsed() < time { 2 * size } else { size - size / 4 }.clamp(least, most);
            let (census, tick) = &mut *lock();
            census.merge(part)?;
            tick(census)?;
        }
    };
    // One thread's error leaves no batches for the others.
    on_threads(workers, |_| work().inspect_err(|_| next.store(u64::MAX / 2, Ordering::Relaxed))).map(drop)
}

/// The ranges of `soups` that `census` does not have yet.
fn gaps(census: &Census, soups: &Range<u64>) -> Vec<Range<u64>> {
    let edges: Vec<u64> = census.ranges.iter().flatten().map(|&edge| edge.clamp(soups.start, soups.end)).collect();
    let edges = [&[soups.start], &edges[..], &[soups.end]].concat();
    edges.chunks(2).map(|gap| gap[0]..gap[1]).filter(|gap| !gap.is_empty()).collect()
}

/// Counts the first soups of a gap on each engine in turn, and returns the one that was faster.
fn faster_engine(census: &mut Census, first: u64, options: &Options, tick: Tick) -> Result<EngineKind> {
    let mut times = [Duration::ZERO; 3];
    // The GPU's first turn is spent compiling shaders, and does not count.
    for ((engine, time), turn) in
        [EngineKind::Cpu, EngineKind::Gpu, EngineKind::Gpu].into_iter().zip(&mut times).zip(0..)
    {
        let start = Instant::now();
        count_with(census, first + turn * TRIAL..first + (turn + 1) * TRIAL, &options.with_engine(engine), tick)?;
        *time = start.elapsed();
    }
    Ok(if times[2] < times[0] { EngineKind::Gpu } else { EngineKind::Cpu })
}

fn count_gaps(census: &mut Census, soups: &Range<u64>, options: &Options, tick: Tick) -> Result<()> {
    gaps(census, soups).into_iter().try_for_each(|gap| count_with(census, gap, options, tick))
}

/// Counts those of `soups` that `census` does not have yet, and returns the engine that did most of them.
/// After an error, `census` holds every batch that was finished. Under `auto`, the CPU takes over from a GPU that fails,
/// and `notice` is told why.
pub fn count_soups(
    census: &mut Census,
    soups: Range<u64>,
    options: &Options,
    tick: Tick,
    notice: &dyn Fn(&str),
) -> Result<EngineKind> {
    if options.engine != EngineKind::Auto {
        return count_gaps(census, &soups, options, tick).map(|()| options.engine);
    }
    if let Some(gap) = gaps(census, &soups).into_iter().find(|gap| gap.end - gap.start >= 4 * TRIAL)
        && census.settings.recipe()?.suits_gpu()
        && options.affords_gpu(0.0)
        && options.gpu().is_ok_and(|gpu| !gpu.is_software())
    {
        let counted = faster_engine(census, gap.start, options, tick)
            .and_then(|engine| count_gaps(census, &soups, &options.with_engine(engine), tick).map(|()| engine));
        match counted {
            Err(error) if !error.is_stop() => notice(&format!("using the cpu engine, because {error}")),
            counted => return counted,
        }
    }
    count_gaps(census, &soups, &options.with_engine(EngineKind::Cpu), tick).map(|()| EngineKind::Cpu)
}
