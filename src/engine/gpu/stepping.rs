//! Turns a number of generations into passes, and keeps the device fed with them.
//!
//! The host records the next submission while the device runs the last. What a submission sends back (its time, the
//! tally, how many tiles are awake, where life is) is collected later, and steers those not yet made.

use super::GpuEngine;
use super::codegen::TALLY_STEP;
use super::pace::Submitted;
use super::passes::{Counters, Cut, PassKind, Passes};
use super::skipping::PassNumber;
use crate::budget::Budget;
use crate::engine::at_most;
use crate::error::Result;
use num_bigint::BigUint;
use web_time::Instant;

/// The most submissions of passes that the device holds: one to run, and one to go on with.
const IN_FLIGHT: usize = 2;

/// What a receipt is for.
#[derive(Clone, Copy)]
pub enum Awaited {
    Passes(Submitted, PassNumber),
    Survey { at: u64 },
}

impl GpuEngine {
    /// Cells are about to be edited.
    pub(super) fn disturb(&mut self) {
        self.abandon_pass();
        self.forget_surveys();
        self.skipping.disturb();
        self.pace.disturb();
        self.surveyed = false;
    }

    pub(super) fn wake_all(&mut self) {
        self.skipping.last = None;
        self.split = None;
        self.skipping.disturb();
        self.pace.disturb();
    }

    /// Forgets a pass that is half done. It has not touched the current textures, but has used up the tiles' flags.
    pub(super) fn abandon_pass(&mut self) {
        if self.split.is_some() {
            self.wake_all();
        }
    }

    /// With a workgroup or two of tiles, keeping a list costs more than skipping could save.
    fn can_skip(&self) -> bool {
        self.setup.skip && (self.reach.is_some() || self.layout.map.count() > 2 * self.shape.tiles_per_workgroup())
    }

    fn next_kind(&self, left: u64, watch: bool) -> PassKind {
        PassKind { depth: self.shape.next_depth(left, watch), odd: self.setup.odd_phase(), watch }
    }

    /// Waits for the oldest receipt, and takes in what it brings.
    pub(super) fn collect_oldest(&mut self) -> Result<()> {
        let (receipt, awaited) = self.pending.pop_front().expect("something is awaited");
        match awaited {
            Awaited::Passes(submitted, number) => {
                let waited = !self.stream.has_arrived(&receipt)?;
                let counters: Vec<Counters> = self.stream.collect(receipt)?;
                self.pace.learn(submitted, waited, self.skipping.is_current(number));
                if submitted.kind.watch && submitted.passes > 0 {
                    self.skipping.learn(number, counters[0].listed as usize, submitted.tiles);
                }
            }
            Awaited::Survey { at } => {
                let survey = self.stream.collect(receipt)?;
                self.reach.as_mut().expect("a full grid is not surveyed").arrived = Some((at, survey));
            }
        }
        Ok(())
    }

    /// The submissions of passes that have not been seen to finish.
    pub fn in_flight(&self) -> usize {
        self.pending.iter().filter(|(_, awaited)| matches!(awaited, Awaited::Passes(..))).count()
    }

    /// Collects what has arrived, and waits only while the device has all the work that it may hold.
    fn make_way(&mut self) -> Result<()> {
        while let Some((receipt, _)) = self.pending.front()
            && (self.in_flight() >= IN_FLIGHT || self.stream.has_arrived(receipt)?)
        {
            self.collect_oldest()?;
        }
        Ok(())
    }

    pub(super) fn drain(&mut self) -> Result<()> {
        (0..self.pending.len()).try_for_each(|_| self.collect_oldest())?;
        self.stream.finish()
    }

    /// Builds what a pass of this kind needs.
    fn ready(&mut self, kind: PassKind) -> Result<Cut> {
        let passes = match &mut self.passes {
            Some(passes) => passes,
            none => none.insert(Passes::new(&self.atlas, self.shape, &self.setup)?),
        };
        let new_seams = passes.is_stale && passes.follow(&self.atlas, &self.layout)?;
        let cut = Cut { kind, chunk: self.pace.chunk(self.atlas.capacity).min(passes.most_tiles) };
        let built = passes.build(cut, &self.atlas, &self.setup, &self.stream, &self.counters);
        if new_seams {
            self.wake_all();
        }
        built.map(|()| cut)
    }

    /// Has the driver compile the kernels that a run will use.
    pub(super) fn rehearse(&mut self, generations: u64) -> Result<()> {
        self.look_ahead(1)?;
        let watches = self.can_skip() && generations > self.skipping.sprint * u64::from(self.shape.depth);
        // A few passes that look for changes may be followed by a sprint, to which they leave another remainder.
        let watched = 2 * u64::from(self.shape.next_depth(u64::MAX, true));
        let runs = [
            (!watches || self.skipping.sprint > 0).then_some((false, generations)),
            watches.then_some((true, generations)),
            (watches && self.reach.is_none()).then_some((false, generations.saturating_sub(watched))),
        ];
        for (watch, mut left) in runs.into_iter().flatten() {
            while left > 0 {
                let cut = self.ready(self.next_kind(left, watch))?;
                self.passes.as_ref().expect("readied").rehearse(cut, &self.atlas)?;
                left %= u64::from(cut.kind.depth);
            }
        }
        self.gpu().finish()
    }

    /// Runs a full pass that does not look for changes and two that do, whether or not that would pay.
    pub(super) fn run_each_kernel(&mut self) -> Result<()> {
        for watch in [false, true, true] {
            let kind = self.next_kind(u64::MAX, watch);
            let target = &self.setup.generation + kind.depth;
            self.start_passes(kind, kind.depth.into())?;
            self.run(&(target - &self.setup.generation), &Budget::default())?;
        }
        Ok(())
    }

    pub(super) fn run(&mut self, generations: &BigUint, budget: &Budget) -> Result<()> {
        let target = &self.setup.generation + generations;
        while self.setup.generation < target {
            self.make_way()?;
            let left = &target - &self.setup.generation;
            let steps = at_most(&left, u64::MAX);
            if let Some((cut, done)) = self.split.filter(|(cut, _)| u64::from(cut.kind.depth) <= steps) {
                self.submit(cut, done, 0)?;
            } else {
                self.abandon_pass();
                let kind = self.next_kind(steps, self.can_skip() && self.skipping.sprint == 0);
                if self.skipping.all_asleep && self.skipping.last == Some(kind) && self.repeats(kind) {
                    self.setup.generation = &target - left % kind.depth;
                } else {
                    self.start_passes(kind, steps)?;
                }
            }
            if budget.is_spent() {
                break;
            }
        }
        Ok(())
    }

    /// An odd pass of an alternating rule is followed by one of another kind.
    fn repeats(&self, kind: PassKind) -> bool {
        self.setup.rule.keeps_phase(kind.depth.into())
    }

    /// Submits as many passes as is wise, of those in `left` generations.
    fn start_passes(&mut self, kind: PassKind, left: u64) -> Result<()> {
        let mut most = left.min(self.look_ahead(kind.depth.into())?) / u64::from(kind.depth);
        let cut = self.ready(kind)?;
        if self.skipping.last != Some(kind) {
            self.wake_all();
            if kind.watch {
                self.gpu().write(&self.atlas.awake, &vec![1u32; self.atlas.capacity]);
                self.gpu().check()?;
            }
            self.skipping.last = Some(kind);
        }
        if !self.repeats(kind) {
            most = 1;
        } else if kind.watch || self.can_skip() {
            most = most.min(self.skipping.most_passes(kind).max(1));
        }
        let tiles = self.passes.as_ref().expect("readied").tiles;
        self.submit(cut, 0, most.min(self.pace.passes(kind, tiles)))
    }

    /// Submits some whole passes, or if `whole` is 0 the chunk that follows those `done`.
    fn submit(&mut self, cut: Cut, done: usize, whole: u64) -> Result<()> {
        let Self { atlas, stream, passes, counters, .. } = self;
        let passes = passes.as_ref().expect("readied");
        let all = passes.chunks(cut);
        let tiles = passes.tiles;
        let (chunks, turns) = if whole == 0 { (done..done + 1, 1) } else { (0..all, whole) };
        let completes = chunks.end == all;
        let work = TALLY_STEP.wrapping_mul((chunks.len() * passes.steps(cut)) as u32 * turns as u32);
        let record = |encoder: &mut wgpu::ComputePass| {
            for _ in 0..turns {
                chunks.clone().for_each(|index| passes.record(cut, index, atlas, encoder));
                if completes {
                    atlas.swap();
                }
            }
        };
        let at = Instant::now();
        let receipt = stream.submit("step", work, record, Some((counters, size_of::<Counters>())))?;
        let submitted = Submitted { at, kind: cut.kind, passes: turns * u64::from(completes), tiles };
        self.pending.push_back((receipt, Awaited::Passes(submitted, self.skipping.count_passes(submitted.passes))));
        self.split = (!completes).then_some((cut, chunks.end));

        let generations = submitted.passes * u64::from(cut.kind.depth);
        self.setup.generation += generations;
        self.surveyed &= generations == 0;
        self.reach.iter_mut().for_each(|reach| reach.stepped += generations);
        if !cut.kind.watch {
            self.unlisted += tiles as f64 * generations as f64;
        }
        Ok(())
    }
}
