//! The engine that `auto` starts on, guessed from the job.

use crate::count::float;
use crate::engine::gpu::tune;
use crate::engine::program::slowness;
use crate::engine::{Engine, EngineKind, Options, Setup, Start, Workload};
use crate::error::Result;
use crate::platform::IS_BROWSER;
use num_bigint::BigUint;

/// About what one thread takes for a generation of Life on a 64×64 tile.
const TILE_SECONDS: f64 = 4e-8;

/// About how long the CPU engine would take, if nothing settled and nothing grew.
pub fn cpu_seconds(setup: &Setup, work: &Workload, generations: f64) -> f64 {
    let fits = work.flat && setup.budget.fits(work.tiles * 2500.0 * setup.rule.planes() as f64);
    let threads = (setup.thread_count() as f64).min(work.tiles / 48.0).max(1.0);
    if fits {
        work.tiles.max(4.0) * generations * TILE_SECONDS * slowness(&setup.rule) / threads
    } else {
        f64::INFINITY
    }
}

/// The GPU engine, on one card or else split over all.
fn on_cards(
    start: &Start,
    options: &Options,
    generations: &BigUint,
    old: Option<&mut dyn Engine>,
) -> Result<Box<dyn Engine>> {
    match options.build_over(EngineKind::Gpu, start, generations, old) {
        Err(error) if error.is_too_large() => options.build_on_all_cards(start, generations).unwrap_or(Err(error)),
        built => built,
    }
}

pub fn first_engine(
    start: &Start,
    options: &Options,
    generations: &BigUint,
    old: Option<&mut dyn Engine>,
    notices: &mut Vec<String>,
) -> Result<Box<dyn Engine>> {
    if options.is_split()? && options.check_split(&start.document).is_ok() {
        return options.build_over(EngineKind::Auto, start, generations, old);
    }
    let setup = options.setup(&start.document);
    let work = start.workload();
    let seconds = cpu_seconds(&setup, &work, float(generations));
    // HashLife's work on a soup is wasted until the soup has long been ash.
    let hashing_pays = EngineKind::HashLife.runs(&setup.rule, &setup.grid)
        && seconds > 0.003
        && (!work.chaotic || generations.bits() > 20 || !work.flat);
    if hashing_pays {
        return options.build(EngineKind::HashLife, start, generations);
    }
    let fills_grid = !setup.grid.is_finite() || work.fills(&setup.grid);
    let is_long = options.interactive || options.adapter.is_some() || seconds > 0.2;
    let suits_gpu = work.tiles >= 256.0 && fills_grid && EngineKind::Gpu.runs(&setup.rule, &setup.grid);
    if suits_gpu && is_long && options.affords_gpu(0.0) {
        match options.gpu() {
            Ok(gpu) => {
                let cpu_speed = 4096.0 * work.tiles * float(generations).max(1.0)
                    / cpu_seconds(&setup, &work, float(generations).max(1.0));
                // A software adapter competes for the same cores, and counts only as what it has measured.
                let measured = tune::remembered(gpu, &options.task(start)).map(|tuning| tuning.speed > cpu_speed);
                if measured.unwrap_or(!gpu.is_software()) {
                    match on_cards(start, options, generations, old) {
                        Ok(engine) => return Ok(engine),
                        Err(error) if error.is_stop() => return Err(error),
                        Err(error) => notices.push(format!("using the cpu engine, because {error}")),
                    }
                }
            }
            // A page says so once, when it opens.
            Err(_) if IS_BROWSER => {}
            Err(_) => notices.push("no GPU adapter was found, so the cpu engine runs this".into()),
        }
    }
    options.build(EngineKind::Cpu, start, generations)
}
