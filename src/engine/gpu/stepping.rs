//! Turns a number of generations into passes, and passes into submissions of a few hundredths of a second.

use super::passes::{Kind, Lists, Pass};
use super::{GpuEngine, SUBMISSION_SECONDS};
use crate::device::Gpu;
use crate::engine::{Budget, at_most};
use crate::error::Result;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use std::time::Instant;

const MOST_PASSES_PER_SUBMISSION: u64 = 512;
/// Looking for changes costs about a quarter. So while most tiles are awake, this many passes at a time run
/// without looking; while most sleep, their number is checked after this many.
const SPRINT: u64 = 64;

pub struct Stepping {
    chunk: usize,
    /// Built when first needed after the layout changes.
    lists: Option<Lists>,
    passes: FxHashMap<Kind, Pass>,
    counters: wgpu::Buffer,
    /// Tiles times generations computed with no list on the device.
    unlisted: f64,
    /// The kind of the last pass, while the tiles that it left asleep may sleep on.
    last: Option<Kind>,
    /// Whether only edits have happened so far. Every tile that they did not wake is then empty in both textures.
    pristine: bool,
    /// The chunks of the next pass that are done. Until the last, the current textures are untouched.
    chunks_done: usize,
    /// How many passes fit in a submission; 0 if even one must be split.
    batch: u64,
    /// The time that the pass being split has taken so far.
    split_seconds: f64,
    /// Passes still to run without looking for changes.
    sprint: u64,
    /// Passes until the tiles that are awake are next counted.
    until_count: u64,
}

impl Stepping {
    pub fn new(gpu: &Gpu, chunk: usize) -> Self {
        let (counters, passes) = (gpu.storage("counters", 12), FxHashMap::default());
        Self {
            chunk,
            lists: None,
            passes,
            counters,
            unlisted: 0.0,
            last: None,
            pristine: true,
            chunks_done: 0,
            batch: 0,
            split_seconds: 0.0,
            sprint: 0,
            until_count: 0,
        }
    }

    /// Every tile is about to be busy.
    pub fn start_sprint(&mut self) {
        (self.sprint, self.until_count) = (SPRINT, 0);
    }

    pub fn wake_all(&mut self) {
        (self.last, self.pristine) = (None, false);
        self.disturb();
    }

    /// Cells have changed, so a pass that is half done must start again and the next may be slow.
    pub fn disturb(&mut self) {
        if std::mem::take(&mut self.chunks_done) > 0 {
            self.last = None;
        }
        (self.batch, self.split_seconds) = (0, 0.0);
    }

    pub fn forget_layout(&mut self) {
        let batch = self.batch;
        self.disturb();
        (self.lists, self.batch) = (None, batch);
        self.passes.clear();
    }

    pub fn computed_tiles(&self, gpu: &Gpu) -> Result<f64> {
        let counters: Vec<u32> = gpu.read(&self.counters, 3)?;
        Ok(self.unlisted + f64::from(counters[1]) + f64::from(counters[2]) * 2f64.powi(32))
    }
}

impl GpuEngine {
    /// The length of the next pass, with `left` generations to go. Few lengths are used, since each is a shader.
    fn next_depth(&self, left: u64) -> u32 {
        let full = if self.watches() { self.shape.watching_depth() } else { self.shape.depth };
        [full, 4].into_iter().find(|&depth| depth <= full && u64::from(depth) <= left).unwrap_or(1)
    }

    /// With a workgroup or two of tiles, keeping a list costs more than skipping could save.
    fn can_skip(&self) -> bool {
        self.setup.skip
            && (!self.setup.grid.is_finite() || self.layout.slot_count() > 2 * self.shape.workgroup as usize)
    }

    fn watches(&self) -> bool {
        self.can_skip() && self.stepping.sprint == 0
    }

    /// Decides, now and then, whether looking for changes pays. Returns whether every tile was found asleep.
    fn review_skipping(&mut self, kind: Kind, passes: u64) -> Result<bool> {
        let stepping = &mut self.stepping;
        stepping.sprint = stepping.sprint.saturating_sub(passes);
        stepping.until_count = stepping.until_count.saturating_sub(passes);
        if kind.watch && passes > 0 && stepping.until_count == 0 {
            let flags: Vec<u32> = self.atlas.gpu.read(&self.atlas.awake, self.layout.slot_count())?;
            let (all, awake) = self
                .layout
                .touching(self.setup.grid.span())
                .fold((0, 0), |(all, awake), (slot, _)| (all + 1, awake + flags[slot as usize]));
            stepping.until_count = SPRINT;
            if awake * 4 > all * 3 {
                stepping.start_sprint();
            }
            return Ok(awake == 0);
        }
        Ok(false)
    }

    /// Builds what a pass of this length needs, from the current generation.
    fn ready(&mut self, depth: u32) -> Result<Kind> {
        let kind = Kind { depth, odd: self.setup.odd_phase(), watch: self.watches() };
        let Self { setup, shape, layout, atlas, stepping, .. } = self;
        if stepping.lists.is_none() {
            let lists = stepping.lists.insert(Lists::new(atlas, layout, stepping.chunk)?);
            // New ghost tables know nothing of the ghosts' old values.
            stepping.last = stepping.last.filter(|_| !lists.has_seams());
        }
        let lists = stepping.lists.as_ref().expect("just built");
        if !stepping.passes.contains_key(&kind) {
            stepping.passes.insert(kind, lists.pass(atlas, setup, shape, kind, &stepping.counters)?);
        }
        Ok(kind)
    }

    /// Has the driver compile the kernels that a run will use, so that the run's time is stepping alone.
    pub(super) fn rehearse(&mut self, generations: u64) -> Result<()> {
        if !self.setup.grid.is_finite() {
            self.extend_horizon()?;
        }
        let sprint = self.stepping.sprint;
        let outlasts_sprint = generations > sprint * u64::from(self.shape.depth);
        for pretended in
            [Some(sprint), outlasts_sprint.then_some(0), outlasts_sprint.then_some(1)].into_iter().flatten()
        {
            self.stepping.sprint = pretended;
            // A pass that looks for changes is shorter, and so leaves another remainder to the sprint after it.
            let mut left =
                generations.saturating_sub(if pretended == 1 { self.shape.watching_depth().into() } else { 0 });
            while left > 0 {
                let kind = self.ready(self.next_depth(left))?;
                self.stepping.passes[&kind].rehearse(&self.atlas)?;
                left %= u64::from(kind.depth);
            }
        }
        self.stepping.sprint = sprint;
        Ok(())
    }

    pub(super) fn run(&mut self, generations: &BigUint, budget: &Budget) -> Result<()> {
        let (mut left, target) = (at_most(generations, u64::MAX), &self.setup.generation + generations);
        while left > 0 {
            let depth = self.next_depth(left);
            if !self.setup.grid.is_finite() && self.horizon < depth.into() {
                self.extend_horizon()?;
            }
            let reach = if self.setup.grid.is_finite() { left } else { left.min(self.horizon) };
            let kind = self.ready(depth)?;
            if self.stepping.last.replace(kind) != Some(kind) {
                (self.stepping.chunks_done, self.stepping.batch) = (0, 0);
                if !std::mem::take(&mut self.stepping.pristine) && kind.watch {
                    self.gpu().queue.write_buffer(
                        &self.atlas.awake,
                        0,
                        bytemuck::cast_slice(&vec![1u32; self.atlas.capacity]),
                    );
                }
            }
            // An odd pass of an alternating rule is followed by one of another kind.
            let repeats = if self.setup.rule.alternates() && depth % 2 == 1 { 1 } else { reach / u64::from(depth) };
            let most = if self.can_skip() && !kind.watch { repeats.min(self.stepping.sprint) } else { repeats };
            let passes = self.submit(kind, most)?;
            let done = passes * u64::from(depth);
            self.setup.generation += done;
            self.surveyed &= done == 0;
            (left, self.horizon) = (left - done, self.horizon.saturating_sub(done));
            if self.review_skipping(kind, passes)? && self.setup.odd_phase() == kind.odd {
                // Nothing will change in any further pass of this kind.
                left = at_most(&((&target - &self.setup.generation) % depth), u64::MAX);
                self.setup.generation = &target - left;
            }
            if budget.is_spent() {
                break;
            }
        }
        Ok(())
    }

    /// Runs one submission of at most `most` passes, and returns how many passes that completed.
    fn submit(&mut self, kind: Kind, most: u64) -> Result<u64> {
        let Self { atlas, stepping, .. } = self;
        let (gpu, lists, pass) =
            (atlas.gpu.clone(), stepping.lists.as_ref().expect("readied"), &stepping.passes[&kind]);
        let start = Instant::now();
        let (passes, chunks) = match stepping.batch {
            0 => (1, stepping.chunks_done..stepping.chunks_done + 1),
            batch => (batch.min(most), 0..lists.chunks()),
        };
        let completes = chunks.end == lists.chunks();
        gpu.wait(gpu.compute("step", |encoder| {
            for _ in 0..passes {
                chunks.clone().for_each(|chunk| lists.record(atlas, pass, chunk, encoder));
                if completes {
                    atlas.swap();
                }
            }
        }))?;
        stepping.split_seconds += start.elapsed().as_secs_f64();
        stepping.chunks_done = if completes { 0 } else { chunks.end };
        if !completes {
            return Ok(0);
        }
        let fit = SUBMISSION_SECONDS * passes as f64 / std::mem::take(&mut stepping.split_seconds);
        stepping.batch = ((fit + 0.5) as u64).min(4 * stepping.batch.max(1)).min(MOST_PASSES_PER_SUBMISSION);
        if !kind.watch {
            stepping.unlisted += (lists.tiles as u64 * passes * u64::from(kind.depth)) as f64;
        }
        Ok(passes)
    }
}
