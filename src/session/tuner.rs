//! Tunes the GPU kernel beside a world that has kept the device busy, once for each adapter, rule and size.

use super::Event;
use super::news::Mailbox;
use crate::budget::{Budget, Stop};
use crate::engine::gpu::{Task, tune};
use crate::engine::{Runner, Setup, Workload};
use crate::platform::IS_BROWSER;
use parking_lot::FairMutex;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

pub struct Tuner {
    /// The stepping on the GPU after which a trial is worth its time.
    pub patience: Duration,
    /// How long the trial may take.
    pub length: Duration,
    busy: Duration,
    trial: Option<JoinHandle<()>>,
    turn: Arc<FairMutex<()>>,
    stop: Stop,
}

impl Default for Tuner {
    fn default() -> Self {
        let (busy, trial, turn, stop) = Default::default();
        Tuner { patience: Duration::from_secs(30), length: tune::TRIAL_TIME, busy, trial, turn, stop }
    }
}

impl Drop for Tuner {
    fn drop(&mut self) {
        self.stop.ask();
        _ = self.trial.take().map(JoinHandle::join);
    }
}

impl Tuner {
    /// During a trial: what to hold while the world has work on the device, so that it stays out of the timings.
    pub fn turn(&self) -> Option<Arc<FairMutex<()>>> {
        self.trial.as_ref()?;
        Some(self.turn.clone())
    }

    /// Counts some stepping, and starts a trial if one is due. Returns whether one has found the world a better kernel.
    pub fn review(&mut self, runner: &Runner, stepping: Duration, mailbox: &Mailbox) -> bool {
        let engine = runner.engine();
        let options = runner.options();
        // Under noise there is only one kernel, and a split world has one for each section.
        let on_gpu = engine.kind().needs_device() && engine.setup().noise.is_none() && !runner.is_split();
        let Setup { ref rule, grid, skip, .. } = *engine.setup();
        let task = || Task::full(rule.clone(), grid, skip);
        if self.trial.is_some() {
            let has_ended = self.trial.take_if(|trial| trial.is_finished()).is_some();
            // The trial may have been for another tab's world.
            let found = || tune::remembered(options.gpu().ok()?, &task());
            return has_ended && on_gpu && found().is_some_and(|tuning| tuning.shape.to_string() != engine.kernel());
        }
        let fills = Workload { tiles: engine.tiles() as f64, chaotic: false, flat: true }.fills(&grid);
        // The trial's own worlds would count against a ceiling that the user has set, and a page has nowhere to keep its result.
        if IS_BROWSER || !on_gpu || !fills || options.shape.is_some() || options.budget.memory.is_some() {
            return false;
        }
        self.busy += stepping;
        if self.busy < self.patience {
            return false;
        }
        self.busy = Duration::ZERO;
        let task = task();
        if let Some(gpu) = options.gpu().ok().filter(|gpu| tune::remembered(gpu, &task).is_none()) {
            let gpu = gpu.clone();
            let turn = self.turn.clone();
            let budget = Budget::new(None, self.stop.clone()).at_most(self.length);
            mailbox.tell(Event::Notice("tuning the GPU kernel, which slows the world for a minute at most".into()));
            // Not again soon, if the result cannot be remembered.
            self.patience *= 2;
            self.trial = Some(std::thread::spawn(move || _ = tune::trial(&gpu, &task, &budget, &turn)));
        }
        false
    }
}
