//! The `auto` engine: a first guess from the job, then trials of the others while the job still has long to go.
//!
//! Trials take a sixth of the time spent so far, at intervals that double, so a right first guess costs little.

use super::{Options, Runner, Start, Workload};
use crate::count::float;
use crate::engine::gpu::tune;
use crate::engine::{Budget, Engine, EngineKind, Setup};
use crate::error::{ErrorKind, Result};
use crate::rule::Circuits;
use num_bigint::BigUint;
use std::time::{Duration, Instant};

/// About what one thread takes for a generation of Life on a 64×64 tile, and to move a tile between engines.
const TILE_SECONDS: f64 = 4e-8;
const MOVE_SECONDS: f64 = 2e-6;
const FIRST_REVIEW: f64 = 0.05;
/// How many more steps like the present one an interactive world is taken to have.
const STEPS_AHEAD: f64 = 1000.0;
/// The longest trial that an interactive world waits for.
const LONGEST_PAUSE: f64 = 0.25;

/// About how long the CPU engine would take, if nothing settled and nothing grew.
fn cpu_seconds(setup: &Setup, work: &Workload, generations: f64) -> f64 {
    let fits = work.flat && setup.check_memory(work.tiles * 2500.0 * setup.rule.planes() as f64, "").is_ok();
    let effort =
        if setup.rule.is_life() { 1.0 } else { Circuits::of(&setup.rule, &setup.grid).inner[0].size() as f64 / 8.0 };
    let threads = (setup.thread_count() as f64).min(work.tiles / 48.0).max(1.0);
    if fits { work.tiles.max(4.0) * generations * TILE_SECONDS * effort / threads } else { f64::INFINITY }
}

pub fn first_engine(
    start: &Start,
    options: &Options,
    generations: &BigUint,
    old: Option<&mut dyn Engine>,
    notices: &mut Vec<String>,
) -> Result<Box<dyn Engine>> {
    let (setup, work) = (options.setup(&start.document), start.workload());
    let seconds = cpu_seconds(&setup, &work, float(generations));
    // HashLife's work on a soup is wasted until the soup has long been ash.
    let hashing_pays =
        setup.grid.is_plane() && seconds > 0.003 && (!work.chaotic || generations.bits() > 20 || !work.flat);
    if hashing_pays {
        return options.build(EngineKind::HashLife, start, generations);
    }
    let fills_grid = !setup.grid.is_finite() || work.fills(&setup.grid);
    if work.tiles >= 256.0 && fills_grid && (options.interactive || options.adapter.is_some() || seconds > 0.2) {
        match options.gpu() {
            Ok(gpu) => {
                let cpu_speed = 4096.0 * work.tiles * float(generations).max(1.0)
                    / cpu_seconds(&setup, &work, float(generations).max(1.0));
                // A software adapter competes for the same cores, and counts only as what it has measured.
                let measured = tune::remembered(gpu, &options.task(start)).map(|tuning| tuning.speed > cpu_speed);
                if measured.unwrap_or(!gpu.is_software()) {
                    match options.build_over(EngineKind::Gpu, start, generations, old) {
                        Ok(engine) => return Ok(engine),
                        Err(error) => notices.push(format!("using the cpu engine, because {error}")),
                    }
                }
            }
            Err(_) => notices.push("no GPU adapter was found, so the cpu engine runs this".into()),
        }
    }
    options.build(EngineKind::Cpu, start, generations)
}

#[derive(Default)]
pub struct Pilot {
    /// Seconds of stepping on the present engine.
    stint: f64,
    /// Seconds and generations since the last review.
    recent: (f64, f64),
    /// The length of the stint at the last review.
    reviewed: f64,
    /// Engines that have run out of memory or lost a trial for good.
    ruled_out: Vec<EngineKind>,
}

impl Runner {
    pub(super) fn advance_by_pilot(&mut self, left: &BigUint, budget: &Budget) -> Result<()> {
        let due = (2.0 * self.pilot.reviewed).max(FIRST_REVIEW);
        let (before, start) = (self.generation().clone(), Instant::now());
        let outcome =
            self.advance_engine(left, &budget.at_most(Duration::from_secs_f64((due - self.pilot.stint).max(0.001))));
        let (seconds, done) = (start.elapsed().as_secs_f64(), self.generation() - &before);
        self.pilot.stint += seconds;
        self.pilot.recent = (self.pilot.recent.0 + seconds, self.pilot.recent.1 + float(&done));
        match outcome {
            Err(error) if error.kind() == ErrorKind::Limit => self.escape(left).then_some(()).ok_or(error),
            Ok(())
                if self.pilot.stint >= due && (self.options.interactive || done < *left) && !budget.is_cancelled() =>
            {
                self.review(&(before + left), left, budget)
            }
            outcome => outcome,
        }
    }

    fn adopt(&mut self, engine: Box<dyn Engine>) {
        self.engine = engine;
        // The next review waits as long as this one did, so that two close engines do not trade places often.
        self.pilot = Pilot {
            reviewed: self.pilot.reviewed / 2.0,
            ruled_out: std::mem::take(&mut self.pilot.ruled_out),
            ..Pilot::default()
        };
    }

    /// Moves to an engine that has not yet run out of memory. Returns whether there was one.
    fn escape(&mut self, left: &BigUint) -> bool {
        self.pilot.ruled_out.push(self.engine.kind());
        let Ok(start) = self.document().map(Start::from) else { return false };
        // A run of more generations than this would never end on the CPU engine.
        let usable =
            |kind: &EngineKind| !self.pilot.ruled_out.contains(kind) && (*kind != EngineKind::Cpu || left.bits() <= 32);
        let other = [EngineKind::Cpu, EngineKind::HashLife]
            .into_iter()
            .filter(usable)
            .find_map(|kind| self.options.build(kind, &start, left).ok());
        other.map(|engine| self.adopt(engine)).is_some()
    }

    fn review(&mut self, target: &BigUint, step: &BigUint, budget: &Budget) -> Result<()> {
        let (seconds, generations) = std::mem::take(&mut self.pilot.recent);
        let (stint, rate, interactive) = (self.pilot.stint, generations / seconds, self.options.interactive);
        self.pilot.reviewed = stint;
        let ahead = if interactive { float(step) * STEPS_AHEAD } else { float(&(target - self.generation())) };
        let (setup, current) = (self.engine.setup().clone(), self.engine.kind());
        let allowed = |kind: &EngineKind| *kind != current && !self.pilot.ruled_out.contains(kind);

        if current == EngineKind::HashLife {
            // A long stride shows no progress until it ends, so it is taken to be a third done.
            let expected = if interactive { ahead / rate } else { 2.0 * stint };
            let floor = Workload { tiles: 0.0, chaotic: false, flat: true };
            if allowed(&EngineKind::Cpu) && cpu_seconds(&setup, &floor, ahead) < expected {
                let start = Start::from(self.document()?);
                if cpu_seconds(&setup, &start.workload(), ahead) < expected
                    && (!interactive || expected > STEPS_AHEAD / 200.0)
                {
                    self.adopt(self.options.build(EngineKind::Cpu, &start, step)?);
                }
            }
            return Ok(());
        }

        let remaining = ahead / rate;
        let time = if interactive { stint.min(6.0 * LONGEST_PAUSE) } else { stint } / 6.0;
        let tiles = self.engine.tiles() as f64;
        // An interactive world is fast enough at fifty steps a second.
        let tolerable = if interactive { STEPS_AHEAD / 50.0 } else { 4.0 * stint };
        if remaining < tolerable || tiles * MOVE_SECONDS > time {
            return Ok(());
        }
        let mut rivals: Vec<EngineKind> =
            [EngineKind::HashLife, EngineKind::Cpu, EngineKind::Gpu].into_iter().filter(allowed).collect();
        // Opening a device and compiling its kernels takes seconds, and far more on a software adapter.
        let gpu_pays = || {
            tiles >= 256.0
                && remaining > 5.0
                && stint > 0.5
                && self.options.gpu().is_ok_and(|gpu| !gpu.is_software() || (stint > 30.0 && !interactive))
        };
        rivals.retain(|&kind| match kind {
            EngineKind::HashLife => setup.grid.is_plane(),
            EngineKind::Gpu => gpu_pays(),
            _ => true,
        });
        if rivals.is_empty() {
            return Ok(());
        }
        let start = Start::from(self.document()?);
        for kind in rivals {
            let most = if interactive { step.clone() } else { target - self.generation() };
            let Ok(mut rival) = self.options.build(kind, &start, &most) else { continue };
            let speed = trial(&mut *rival, &most, &budget_for_trial(budget, time)).unwrap_or(0.0);
            if speed > 1.25 * rate {
                let rival =
                    if rival.generation() <= target { rival } else { self.options.build(kind, &start, &most)? };
                self.adopt(rival);
                break;
            }
            if kind == EngineKind::Gpu && speed < rate / 2.0 {
                self.pilot.ruled_out.push(kind);
            }
        }
        Ok(())
    }
}

/// A trial is not cut short by the caller's deadline, or one made between two frames could never win.
fn budget_for_trial(budget: &Budget, seconds: f64) -> Budget {
    Budget { deadline: None, ..budget.clone() }.at_most(Duration::from_secs_f64(seconds))
}

/// The best speed, in generations a second, over steps that grow up to `most`.
fn trial(engine: &mut dyn Engine, most: &BigUint, budget: &Budget) -> Result<f64> {
    let (mut step, mut best) = (BigUint::from(64u8).min(most.clone()), 0f64);
    while !budget.is_spent() {
        let (before, start) = (engine.generation().clone(), Instant::now());
        engine.advance(&step, budget)?;
        engine.finish()?;
        best = best.max(float(&(engine.generation() - before)) / start.elapsed().as_secs_f64());
        if step.bits() + 2 < most.bits() {
            step <<= 2;
        }
    }
    Ok(best)
}
