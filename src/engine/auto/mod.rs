//! The `auto` engine: a first guess from the job, then trials of the others while the job still has long to go.
//!
//! Trials take a sixth of the time spent so far, at intervals that double, so a right first guess costs little.
//! A job that stops often to look at its world gives a [`Plan`], so that engines are judged on all of it, looks included.

mod guess;

pub use guess::first_engine;

use super::{Runner, Start, Workload};
use crate::budget::Budget;
use crate::count::float;
use crate::engine::{COPY, Engine, EngineKind, Setup};
use crate::error::{Error, ErrorKind, Remedy, Result};
use guess::cpu_seconds;
use num_bigint::BigUint;
use std::sync::Arc;
use web_time::{Duration, Instant};

/// About what a look at a tile takes, and the extra pass that stopping for it costs.
const LOOK_SECONDS: f64 = 3e-7;
const FIRST_REVIEW: f64 = 0.05;
/// How many more steps like the present one an interactive world is taken to have.
const STEPS_AHEAD: f64 = 1000.0;
/// The longest trial that an interactive world waits for.
const LONGEST_PAUSE: f64 = 0.25;

/// What a job does with its world at each stop.
type Look = dyn Fn(&mut dyn Engine) -> Result<()> + Send + Sync;

/// A job that is run in many short steps.
#[derive(Clone)]
pub struct Plan {
    /// The generation at which it ends.
    pub last: BigUint,
    /// The length of a step.
    pub every: BigUint,
    /// Does what the job does after each step, and keeps nothing.
    pub look: Arc<Look>,
}

/// What `auto` has learned about a world, by which it decides when to try another engine.
#[derive(Default)]
pub struct AutoState {
    plan: Option<Plan>,
    /// Seconds of stepping on the present engine.
    stint: f64,
    /// Seconds and generations since the last review.
    recent_seconds: f64,
    recent_generations: f64,
    /// The length of the stint at the last review.
    reviewed: f64,
    /// Engines that have run out of memory or lost a trial for good.
    ruled_out: Vec<EngineKind>,
}

impl Runner {
    pub fn plan(&mut self, plan: Plan) {
        self.auto_state.plan = Some(plan);
    }

    /// Looks at the world. The time that takes counts against the engine.
    pub fn look<T>(&mut self, look: impl FnOnce(&mut dyn Engine) -> T) -> T {
        let start = Instant::now();
        let seen = look(&mut *self.engine);
        self.auto_state.stint += start.elapsed().as_secs_f64();
        self.auto_state.recent_seconds += start.elapsed().as_secs_f64();
        seen
    }

    pub(super) fn advance_as_auto(&mut self, left: &BigUint, budget: &Budget) -> Result<()> {
        let due = (2.0 * self.auto_state.reviewed).max(FIRST_REVIEW);
        let before = self.generation().clone();
        let start = Instant::now();
        let outcome = self
            .advance_engine(left, &budget.at_most(Duration::from_secs_f64((due - self.auto_state.stint).max(0.001))));
        let seconds = start.elapsed().as_secs_f64();
        let done = self.generation() - &before;
        self.auto_state.stint += seconds;
        self.auto_state.recent_seconds += seconds;
        self.auto_state.recent_generations += float(&done);
        match outcome {
            Err(error) if error.kind() == ErrorKind::Limit => self.switch_after_limit(left, error),
            Ok(()) if self.auto_state.stint >= due && !self.options.budget.is_spent() => {
                let target = before + left;
                let last = self.auto_state.plan.as_ref().map_or(&target, |plan| &plan.last).max(&target).clone();
                if !self.options.interactive && *self.generation() == last {
                    return Ok(());
                }
                // A review that runs out of time or memory leaves the world where it is.
                self.review(&target, &last, left)
                    .or_else(|error| if error.kind() == ErrorKind::Failed { Err(error) } else { Ok(()) })
            }
            outcome => outcome,
        }
    }

    /// An engine for a copy of the world, in the memory that the present one leaves.
    fn rival(&self, kind: EngineKind, start: &Start, generations: &BigUint) -> Result<Box<dyn Engine>> {
        let on_host = self.counts_against_ceiling() || kind.needs_device();
        let room = self.options.budget.with_slack().less(if on_host { self.engine.bytes() } else { 0.0 });
        self.options.with_budget(room).build(kind, start, generations)
    }

    fn adopt(&mut self, mut engine: Box<dyn Engine>) {
        engine.limit(self.options.engine_budget(&self.engine.setup().grid));
        self.engine = engine;
        // The next review waits as long as this one did, so that two close engines do not trade places often.
        let AutoState { reviewed, ruled_out, plan, .. } = std::mem::take(&mut self.auto_state);
        self.auto_state = AutoState { reviewed: reviewed / 2.0, ruled_out, plan, ..AutoState::default() };
    }

    /// A copy of the world, if there is room for one.
    fn copy(&mut self) -> Result<Start> {
        let budget = self.options.budget.with_slack();
        if self.counts_against_ceiling() {
            budget.check_memory("a copy of this world", self.engine.bytes() * (1.0 + COPY))?;
        }
        self.document_within(&budget).map(Start::from)
    }

    /// Moves to an engine that has not yet run out of memory. If there is none, `error` stands.
    fn switch_after_limit(&mut self, left: &BigUint, error: Error) -> Result<()> {
        self.auto_state.ruled_out.push(self.engine.kind());
        // A run of more generations than this would never end on an engine of tiles.
        let Setup { rule, grid, .. } = self.engine.setup();
        let usable = |kind: &EngineKind| {
            let ends = kind.holds_tree() || left.bits() <= 32;
            ends && kind.runs(rule, grid) && !self.auto_state.ruled_out.contains(kind)
        };
        let others: Vec<EngineKind> = EngineKind::fast_on_host().filter(usable).collect();
        let start = others.first().and_then(|_| self.copy().ok());
        let other = start.and_then(|start| others.into_iter().find_map(|kind| self.rival(kind, &start, left).ok()));
        other.map(|engine| self.adopt(engine)).ok_or_else(|| error.only(|remedy| !matches!(remedy, Remedy::Engine(_))))
    }

    /// `target` is where the present `step` ends, and `last` where the job does.
    fn review(&mut self, target: &BigUint, last: &BigUint, step: &BigUint) -> Result<()> {
        let seconds = std::mem::take(&mut self.auto_state.recent_seconds);
        let generations = std::mem::take(&mut self.auto_state.recent_generations);
        let stint = self.auto_state.stint;
        let rate = generations / seconds;
        let interactive = self.options.interactive;
        self.auto_state.reviewed = stint;
        let ahead = if interactive { float(step) * STEPS_AHEAD } else { float(&(last - self.generation())) };
        let plan = self.auto_state.plan.clone();
        let setup = self.engine.setup().clone();
        let current = self.engine.kind();
        let allowed = |kind: &EngineKind| *kind != current && !self.auto_state.ruled_out.contains(kind);

        if current.holds_tree() {
            // A long stride shows no progress until it ends, so it is taken to be a third done.
            let expected = if interactive || (plan.is_some() && rate > 0.0) { ahead / rate } else { 2.0 * stint };
            let looks = plan.map_or(0.0, |plan| ahead / float(&plan.every));
            let on_cpu = |work: &Workload| cpu_seconds(&setup, work, ahead) + looks * work.tiles * LOOK_SECONDS;
            if allowed(&EngineKind::Cpu) && on_cpu(&Workload { tiles: 0.0, chaotic: false, flat: true }) < expected {
                let start = self.copy()?;
                if on_cpu(&start.workload()) < expected && (!interactive || expected > STEPS_AHEAD / 200.0) {
                    self.adopt(self.rival(EngineKind::Cpu, &start, step)?);
                }
            }
            return Ok(());
        }

        let remaining = ahead / rate;
        let time = if interactive { stint.min(6.0 * LONGEST_PAUSE) } else { stint } / 6.0;
        let tiles = self.engine.tiles() as f64;
        // An interactive world is fast enough at fifty steps a second.
        let tolerable = if interactive { STEPS_AHEAD / 50.0 } else { 4.0 * stint };
        if remaining < tolerable || self.copy_time().as_secs_f64() > time {
            return Ok(());
        }
        let mut rivals: Vec<EngineKind> = EngineKind::fast().rev().filter(allowed).collect();
        // Opening a device and compiling its kernels takes seconds, and far more on a software adapter.
        let gpu_pays = || {
            tiles >= 256.0
                && remaining > 5.0
                && stint > 0.5
                && self.options.affords_gpu(self.engine.bytes())
                && self.options.gpu().is_ok_and(|gpu| !gpu.is_software() || (stint > 30.0 && !interactive))
        };
        rivals.retain(|&kind| kind.runs(&setup.rule, &setup.grid) && (!kind.needs_device() || gpu_pays()));
        if rivals.is_empty() {
            return Ok(());
        }
        let start = self.copy()?;
        for kind in rivals {
            let most = if interactive { step.clone() } else { last - self.generation() };
            let Ok(mut rival) = self.rival(kind, &start, &most) else { continue };
            // The caller's slice does not cut a trial short, or one made between two frames could never win.
            let budget = self.options.budget.at_most(Duration::from_secs_f64(time));
            let speed = trial(&mut *rival, &most, plan.as_ref(), &budget).unwrap_or(0.0);
            if speed > 1.25 * rate {
                if rival.generation() > target {
                    drop(rival);
                    rival = self.rival(kind, &start, &most)?;
                }
                self.adopt(rival);
                break;
            }
            if kind.needs_device() && speed < rate / 2.0 {
                self.auto_state.ruled_out.push(kind);
            }
        }
        Ok(())
    }
}

/// The best speed, in generations a second, over rounds that grow up to `most`. With a plan, a round is its steps.
fn trial(engine: &mut dyn Engine, most: &BigUint, plan: Option<&Plan>, budget: &Budget) -> Result<f64> {
    let mut round = BigUint::from(64u8).min(most.clone());
    let mut best = 0f64;
    while !budget.is_spent() {
        let before = engine.generation().clone();
        let start = Instant::now();
        while engine.generation() - &before < round && !budget.is_spent() {
            engine.advance(plan.map_or(&round, |plan| &plan.every), budget)?;
            engine.finish()?;
            plan.map_or(Ok(()), |plan| (plan.look)(engine))?;
        }
        best = best.max(float(&(engine.generation() - before)) / start.elapsed().as_secs_f64());
        if round.bits() + 2 < most.bits() {
            round <<= 2;
        }
    }
    Ok(best)
}
