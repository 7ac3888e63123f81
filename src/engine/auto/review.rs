//! Whether a world should move between a tree and tiles, or between two engines of tiles.
//!
//! An engine of tiles shows its speed at once. HashLife starts slowly, and may then become any number of times faster.
//! So it is given *patience*: a share of the time that it may lose while it has the world, or spend on trials while it
//! has not. The closer it came when it was last measured, the larger the share.

use super::guess::cpu_seconds;
use super::trial::Trial;
use super::{Lap, Plan};
use crate::count::float;
use crate::engine::{Engine, EngineKind, Runner, Start};
use crate::error::Result;
use num_bigint::BigUint;
use web_time::Instant;

/// An engine must be so many times faster to be given the world.
const MARGIN: f64 = 1.25;
/// The shares of the time that HashLife is given at least and at most.
const LEAST_PATIENCE: f64 = 0.04;
const MOST_PATIENCE: f64 = 0.15;
/// The least share if it has had the world from the start, since its speed then says little of what it will be.
const FIRST_PATIENCE: f64 = 0.12;
/// It is given twice that while each lap is so many times faster than the best before.
const LEARNING: f64 = 1.2;
/// The share of the time so far that a trial of tiles may take against a tree, and against other tiles.
const CPU_TRIAL_SHARE: f64 = 0.02;
const TILE_TRIAL_SHARE: f64 = 0.1;
/// Tiles are tried against tiles while the job has so many times as long to go as it has had.
const LONG_TO_GO: f64 = 4.0;
/// The share of a stint that a copy of tiles may take.
const COPY_SHARE: f64 = 0.15;
/// The seconds that the CPU engine needs to show its speed.
const SHORTEST_CPU_TRIAL: f64 = 0.003;
/// Once it is warm, it is about so many times faster than in a trial. As the world changes it may be more.
const CPU_WARMING: f64 = 1.2;
const CPU_DOUBT: f64 = 4.0;
/// A job is left to finish once what remains would take only this share of the time so far.
const LAST_SHARE: f64 = 0.4;
/// Tiles that sleep are taken to make the CPU engine at most so many times faster than its estimate.
const GAIN_FROM_SLEEP: f64 = 16.0;
/// About what a look at a tile takes, and the extra pass that stopping for it costs.
const LOOK_SECONDS: f64 = 3e-7;
/// How many more steps like the present one an interactive world is taken to have.
const STEPS_AHEAD: f64 = 1000.0;
/// An interactive world is fast enough if a step takes this long, which is less than a frame.
const QUICK_STEP: f64 = 0.012;
/// The longest trial that an interactive world waits for.
const LONGEST_PAUSE: f64 = 0.25;

/// What reviews have measured.
#[derive(Default)]
pub struct Findings {
    /// The generations a second that tiles have reached, or at best might.
    tile_rate: Option<f64>,
    /// HashLife's speed as a share of that of tiles.
    tree_ratio: Option<f64>,
    /// The seconds by which HashLife has fallen behind tiles, since it took the world or was last ahead.
    loss: f64,
    /// The present engine's best generations a second, in the laps before this one.
    best_rate: f64,
    /// The seconds on the present engine.
    stint: f64,
}

impl Findings {
    pub fn start_stint(&mut self) {
        self.loss = 0.0;
        self.best_rate = 0.0;
        self.stint = 0.0;
    }
}

/// For HashLife's speed as a share of that of tiles, if it is known.
fn patience(tree_ratio: Option<f64>) -> f64 {
    tree_ratio.map_or(MOST_PATIENCE, |ratio| (ratio / 2.0).clamp(LEAST_PATIENCE, MOST_PATIENCE))
}

/// Where a run stands at a review.
struct Review<'a> {
    lap: Lap,
    /// The generations still to come.
    ahead: f64,
    /// The most generations that an engine is asked for at once.
    most: BigUint,
    /// Where the present step ends.
    target: &'a BigUint,
    plan: Option<Plan>,
}

impl Review<'_> {
    /// The present engine's speed as a share of another. A tree's is not known until a stride has ended.
    fn ratio_to(&self, rate: f64) -> Option<f64> {
        (self.lap.generations > 0.0).then(|| self.lap.rate() / rate)
    }
}

impl Runner {
    /// `target` is where the present `step` ends, and `last` where the job does.
    pub(super) fn review(&mut self, target: &BigUint, last: &BigUint, step: &BigUint) -> Result<()> {
        let lap = std::mem::take(&mut self.auto_state.lap);
        self.auto_state.spent += lap.seconds;
        self.auto_state.findings.stint += lap.seconds;
        self.auto_state.overhead = 0.0;
        let most = if self.options.interactive { step.clone() } else { last - self.generation() };
        let ahead = float(&most) * if self.options.interactive { STEPS_AHEAD } else { 1.0 };
        let review = Review { lap, ahead, most, target, plan: self.auto_state.plan.clone() };
        let tolerable =
            if self.options.interactive { STEPS_AHEAD * QUICK_STEP } else { LAST_SHARE * self.auto_state.spent };
        let outcome = if ahead / lap.rate() < tolerable {
            Ok(())
        } else if self.engine.kind().holds_tree() {
            self.review_tree(&review)
        } else {
            self.review_tiles(&review)
        };
        let findings = &mut self.auto_state.findings;
        if findings.stint > 0.0 {
            findings.best_rate = findings.best_rate.max(lap.rate());
        }
        outcome
    }

    fn may_move_to(&self, kind: EngineKind) -> bool {
        let setup = self.setup();
        kind != self.engine.kind() && kind.runs(&setup.rule, &setup.grid) && !self.auto_state.ruled_out.contains(&kind)
    }

    /// Whether HashLife has used up its patience, if tiles go at `tile_rate`. With that, its loss so far.
    fn judge_tree(&self, review: &Review, tile_rate: f64) -> (bool, f64) {
        let findings = &self.auto_state.findings;
        let loss = (findings.loss + review.lap.seconds - review.lap.generations / tile_rate).max(0.0);
        let so_far = if self.options.interactive { findings.stint } else { self.auto_state.spent };
        let whole = so_far + float(&review.most) / tile_rate;
        let is_learning = findings.best_rate > 0.0 && review.lap.rate() > LEARNING * findings.best_rate;
        let least = if findings.stint >= self.auto_state.spent { FIRST_PATIENCE } else { 0.0 };
        let allowed = patience(review.ratio_to(tile_rate)).max(least) * whole * if is_learning { 2.0 } else { 1.0 };
        (tile_rate > MARGIN * review.lap.rate() && loss > allowed, loss)
    }

    /// The generations a second that the CPU engine should reach if no tile slept.
    fn estimate(&self, start: &Start, plan: Option<&Plan>) -> f64 {
        let work = start.workload();
        let looking = plan.map_or(0.0, |plan| work.tiles * LOOK_SECONDS / float(&plan.every));
        1.0 / (cpu_seconds(self.setup(), &work, 1.0) + looking)
    }

    fn review_tree(&mut self, review: &Review) -> Result<()> {
        if !self.may_move_to(EngineKind::Cpu) {
            return Ok(());
        }
        // Nothing is copied while HashLife would keep the world even if tiles had become much faster.
        if let Some(tile_rate) = self.auto_state.findings.tile_rate
            && !self.judge_tree(review, CPU_DOUBT * tile_rate).0
        {
            self.auto_state.findings.loss = self.judge_tree(review, tile_rate).1;
            return Ok(());
        }
        let start = self.as_overhead(Runner::copy)?;
        let estimate = self.as_overhead(|runner| runner.estimate(&start, review.plan.as_ref()));
        let hope = GAIN_FROM_SLEEP * estimate;
        let mut tile_rate = hope;
        let mut rival = None;
        if self.judge_tree(review, hope).0 {
            let mut engine = self.as_overhead(|runner| runner.rival(EngineKind::Cpu, &start, &review.most))?;
            let seconds = SHORTEST_CPU_TRIAL.max(CPU_TRIAL_SHARE * self.auto_state.spent);
            tile_rate = CPU_WARMING * self.trial(&mut *engine, review, seconds)?;
            rival = Some(engine);
        }
        let (should_move, loss) = self.judge_tree(review, tile_rate);
        let findings = &mut self.auto_state.findings;
        findings.tile_rate = Some(tile_rate);
        findings.tree_ratio = review.ratio_to(tile_rate);
        findings.loss = loss;
        rival.filter(|_| should_move).map_or(Ok(()), |rival| self.move_to(rival, &start, review))
    }

    /// Opening a device and compiling its kernels takes seconds, and far more on a software adapter.
    fn device_may_pay(&self, review: &Review) -> bool {
        let stint = self.auto_state.findings.stint;
        self.engine.tiles() >= 256
            && review.ahead / review.lap.rate() > 5.0
            && stint > 0.5
            && self.options.affords_gpu(self.engine.bytes())
            && self.options.gpu().is_ok_and(|gpu| !gpu.is_software() || (stint > 30.0 && !self.options.interactive))
    }

    fn review_tiles(&mut self, review: &Review) -> Result<()> {
        let rate = review.lap.rate();
        let findings = &mut self.auto_state.findings;
        findings.tile_rate = Some(rate);
        let tree_time = patience(findings.tree_ratio) * review.lap.seconds;
        let tile_time = TILE_TRIAL_SHARE * findings.stint;
        let has_long_to_go = self.options.interactive || review.ahead / rate > LONG_TO_GO * findings.stint;
        let longest = if self.options.interactive { LONGEST_PAUSE } else { COPY_SHARE * findings.stint };
        if self.copy_time().as_secs_f64() > longest {
            return Ok(());
        }
        let mut rivals: Vec<EngineKind> = EngineKind::fast().rev().filter(|&kind| self.may_move_to(kind)).collect();
        rivals.retain(|kind| kind.holds_tree() || has_long_to_go);
        rivals.retain(|kind| !kind.needs_device() || self.device_may_pay(review));
        if rivals.is_empty() {
            return Ok(());
        }
        let start = self.as_overhead(Runner::copy)?;
        for kind in rivals {
            let Ok(mut rival) = self.as_overhead(|runner| runner.rival(kind, &start, &review.most)) else { continue };
            let seconds = if kind.holds_tree() { tree_time } else { tile_time };
            let ratio = self.trial(&mut *rival, review, seconds).unwrap_or(0.0) / rate;
            if kind.holds_tree() {
                self.auto_state.findings.tree_ratio = Some(ratio);
            }
            if ratio > MARGIN {
                return self.move_to(rival, &start, review);
            }
            if kind.needs_device() && ratio < 0.5 {
                self.auto_state.ruled_out.push(kind);
            }
            self.retire(rival);
        }
        Ok(())
    }

    /// An engine's generations a second, from a trial of about so many seconds.
    fn trial(&mut self, engine: &mut dyn Engine, review: &Review, seconds: f64) -> Result<f64> {
        let trial = Trial {
            most: &review.most,
            is_endless: self.options.interactive,
            plan: review.plan.as_ref(),
            seconds: if self.options.interactive { seconds.min(LONGEST_PAUSE) } else { seconds },
            // The caller's slice does not cut a trial short, or one made between two frames could never win.
            budget: &self.options.budget,
        };
        let start = Instant::now();
        let rate = trial.run(engine);
        self.auto_state.overhead += start.elapsed().saturating_sub(trial.longest()).as_secs_f64();
        rate
    }

    /// Gives the world to an engine that has had a trial from `start`. That trial's steps count, unless they went too far.
    fn move_to(&mut self, mut rival: Box<dyn Engine>, start: &Start, review: &Review) -> Result<()> {
        if rival.generation() > review.target {
            let kind = rival.kind();
            self.retire(rival);
            rival = self.rival(kind, start, &review.most)?;
        }
        self.adopt(rival);
        Ok(())
    }
}
