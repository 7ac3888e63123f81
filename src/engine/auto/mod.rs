//! The `auto` engine: a first guess from the job, then reviews that ask whether another engine would now be faster.
//!
//! A job that stops often to look at its world gives a [`Plan`], so that engines are judged on all of it, looks included.

mod guess;
mod review;
mod trial;

pub use guess::first_engine;

use super::{Runner, Start};
use crate::budget::Budget;
use crate::count::float;
use crate::engine::{COPY, Engine, EngineKind, Setup};
use crate::error::{Error, ErrorKind, Remedy, Result};
use num_bigint::BigUint;
use review::Findings;
use std::sync::Arc;
use web_time::{Duration, Instant};

/// The fewest seconds between reviews, and the most for an interactive world.
const SHORTEST_GAP: f64 = 0.02;
const LONGEST_GAP: f64 = 3.0;
/// Otherwise a gap is this share of the time so far, or so many times the overhead of the last review.
const GAP_SHARE: f64 = 0.4;
const GAP_PER_OVERHEAD: f64 = 12.0;
/// The share of the memory in which a tree's results may be kept while another engine has the world.
const RESTING_SHARE: f64 = 0.125;

/// What a job does with its world at each stop.
pub type Look = dyn Fn(&mut dyn Engine) -> Result<()> + Send + Sync;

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

/// A stretch of a run.
#[derive(Clone, Copy, Default)]
struct Lap {
    seconds: f64,
    generations: f64,
}

impl Lap {
    /// Generations a second.
    fn rate(self) -> f64 {
        self.generations / self.seconds
    }
}

/// What `auto` has learned about a world, by which it decides when to try another engine.
#[derive(Default)]
pub struct AutoState {
    plan: Option<Plan>,
    /// The seconds of stepping and looking before the last review, and the run since.
    spent: f64,
    lap: Lap,
    /// The seconds that the last review spent on copying the world, on starting engines and on trials that overran.
    overhead: f64,
    findings: Findings,
    /// An engine that had the world or a trial of it, with the results that it remembers.
    resting: Option<Box<dyn Engine>>,
    /// Engines that have run out of memory or lost a trial for good.
    ruled_out: Vec<EngineKind>,
}

impl AutoState {
    /// The seconds until the next review.
    fn time_left(&self, is_interactive: bool) -> f64 {
        let longest = if is_interactive { LONGEST_GAP } else { f64::INFINITY };
        let gap = (GAP_SHARE * self.spent).clamp(SHORTEST_GAP, longest);
        gap.max(GAP_PER_OVERHEAD * self.overhead) - self.lap.seconds
    }
}

impl Runner {
    pub fn plan(&mut self, plan: Plan) {
        self.auto_state.plan = Some(plan);
    }

    pub fn forget_plan(&mut self) {
        self.auto_state.plan = None;
    }

    /// Looks at the world. The time that takes counts against the engine.
    pub fn look<T>(&mut self, look: impl FnOnce(&mut dyn Engine) -> T) -> T {
        let start = Instant::now();
        let seen = look(&mut *self.engine);
        self.auto_state.lap.seconds += start.elapsed().as_secs_f64();
        seen
    }

    pub(super) fn advance_as_auto(&mut self, left: &BigUint, budget: &Budget) -> Result<()> {
        let time = Duration::from_secs_f64(self.auto_state.time_left(self.options.interactive).max(0.001));
        let before = self.generation().clone();
        let start = Instant::now();
        let outcome = self.advance_engine(left, &budget.at_most(time));
        self.auto_state.lap.seconds += start.elapsed().as_secs_f64();
        self.auto_state.lap.generations += float(&(self.generation() - &before));
        let is_due = self.auto_state.time_left(self.options.interactive) <= 0.0;
        match outcome {
            Err(error) if error.kind() == ErrorKind::Limit => self.switch_after_limit(left, error),
            Ok(()) if is_due && !self.options.budget.is_spent() => {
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

    /// Does a part of a review that is not stepping.
    fn as_overhead<T>(&mut self, work: impl FnOnce(&mut Runner) -> T) -> T {
        let start = Instant::now();
        let outcome = work(self);
        self.auto_state.overhead += start.elapsed().as_secs_f64();
        outcome
    }

    /// An engine for a copy of the world, in the memory that the present one leaves.
    fn rival(&mut self, kind: EngineKind, start: &Start, generations: &BigUint) -> Result<Box<dyn Engine>> {
        let on_host = self.counts_against_ceiling() || kind.needs_device();
        let room = self.options.budget.with_slack().less(if on_host { self.engine.bytes() } else { 0.0 });
        let options = self.options.with_budget(room);
        match self.auto_state.resting.take_if(|engine| engine.kind() == kind) {
            Some(engine) => options.reload(engine, start),
            None => options.build(kind, start, generations),
        }
    }

    /// Drops an engine that no longer has the world, unless it holds a tree and there is memory to spare.
    fn retire(&mut self, engine: Box<dyn Engine>) {
        let budget = &self.options.budget;
        let has_room = budget.memory.is_none() && budget.share(RESTING_SHARE).fits(engine.bytes());
        if engine.kind().holds_tree() && has_room && !self.options.interactive {
            self.auto_state.resting = Some(engine);
        }
    }

    fn adopt(&mut self, mut engine: Box<dyn Engine>) {
        engine.limit(self.options.engine_budget(&self.engine.setup().grid));
        let old = std::mem::replace(&mut self.engine, engine);
        self.retire(old);
        self.auto_state.lap = Lap::default();
        self.auto_state.findings.start_stint();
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
        let other = other.ok_or_else(|| error.only(|remedy| !matches!(remedy, Remedy::Engine(_))))?;
        self.adopt(other);
        self.auto_state.resting = None;
        Ok(())
    }
}
