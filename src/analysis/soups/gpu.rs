//! The GPU's short cut for a census. It does all the work on the device, from the seeds to the counts.
//!
//! Thousands of soups run at once, each in a *slot*. A round is ten passes over the tiles that are awake, and then three
//! kernels. `survey` sees which slots have settled, or have something small beyond a gap. `sift` looks their pieces up in
//! the [`Lexicon`]. `finish` lifts out ships, counts what has settled, and starts the next soups. A soup is left to the host
//! if it outgrows its slot, lives too long, comes near a lifted ship or leaves an unknown object.

use super::lexicon::{Lexicon, MOST_CODES};
use super::lifespan::Settled;
use super::shapes::{CLEARANCE, SHIP_PERIOD};
use super::watch::{FIRST_GROWTH_LOOK, Judge, STRIDE};
use crate::analysis::census::Census;
use crate::device::Binding::{Read, Uniform, Write};
use crate::device::{self, Gpu, Kernel, Receipt, Stream};
use crate::engine::gpu;
use crate::error::Result;
use crate::geom::Span;
use crate::ledger::Lease;
use crate::rule::Rule;
use minijinja::{Value, context};
use std::ops::Range;
use web_time::Instant;

/// The generations of a pass, which lets periods 1, 2 and 3 sleep, and the passes of a round.
const DEPTH: u64 = 6;
const PASSES: u32 = 10;
const _: () =
    assert!(STRIDE.is_multiple_of(DEPTH * PASSES as u64) && (DEPTH * PASSES as u64).is_multiple_of(SHIP_PERIOD as u64));
/// The most objects and lifted ships of one soup.
const MOST_FOUND: usize = 249;
const MOST_SHIPS: usize = 32;
/// The bytes of a slot's cells.
const CELL_BYTES: usize = 1024 * 64;
/// The bytes of a `Slot` in `shaders/census.wgsl`.
const SLOT_BYTES: usize = 4 * (143 + MOST_FOUND) + 32 * MOST_SHIPS;
/// The bytes of a slot's room in the lists of tiles.
const LIST_BYTES: usize = 1024 * 12;
/// Where a slot has the origin, which is in the middle of a tile.
const ORIGIN: i64 = 16 * 16 + 8;
/// The most tiles that a soup may start in.
const MOST_START_TILES: f64 = 25.0;
/// The most soups in a batch, for each slot.
const SOUPS_PER_SLOT: usize = 64;
const WORKGROUP: usize = 64;
const MOST_ROUNDS: usize = 16;
const BINDINGS: [device::Binding; 6] = [Write, Write, Write, Write, Read, Write];
const RESULT_WORDS: usize = 2 + 2 * MOST_CODES;

/// The start of `Orders` in `shaders/census.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Orders {
    seed: u64,
    first: u64,
    soups: u32,
    share: u32,
    most_age: u32,
    most_cells: u32,
}

pub struct GpuCounter {
    stream: Stream,
    slots: usize,
    /// The tiles that a soup starts in.
    start: Span,
    layout: wgpu::BindGroupLayout,
    /// The cells, the slots and the lists.
    buffers: [wgpu::Buffer; 3],
    fill: Dispatch,
    round: Vec<Dispatch>,
    pub lexicon: Lexicon,
    _lease: Lease,
}

struct Dispatch {
    kernel: Kernel,
    turn: wgpu::BindGroup,
    invocations: usize,
}

impl Dispatch {
    fn record(&self, pass: &mut wgpu::ComputePass, shared: &wgpu::BindGroup) {
        self.kernel.set(pass, shared, &self.turn);
        pass.dispatch_workgroups(self.invocations.div_ceil(WORKGROUP) as u32, 1, 1);
    }
}

/// What fills the holes of the census's shaders.
pub fn shader_values(rule: &Rule, start: Span, slots: usize, invocations: usize) -> Value {
    context! {
        rule => gpu::plain_rule(rule), slots, invocations, start => [start.left, start.top, start.right, start.bottom],
        depth => DEPTH, passes => PASSES, ship_period => SHIP_PERIOD, clearance => CLEARANCE,
        codes => MOST_CODES, found => MOST_FOUND, ships => MOST_SHIPS,
    }
}

impl GpuCounter {
    /// A counter for about so many soups, if they and the device suit one.
    pub fn new(judge: &Judge, soups: u64) -> Result<Option<GpuCounter>> {
        let gpu = judge.options.gpu()?;
        let start = judge.recipe.area.moved(ORIGIN, ORIGIN).in_tiles(16, 16);
        let can_bind = gpu.device.limits().max_storage_buffers_per_shader_stage as usize >= BINDINGS.len();
        if !can_bind || start.area() > MOST_START_TILES {
            return Ok(None);
        }
        let sizes = [CELL_BYTES + SOUPS_PER_SLOT * 32 * start.area() as usize, SLOT_BYTES, LIST_BYTES];
        let most = if gpu.is_software() { 1024 } else { 8192 };
        let fillable = usize::from(u16::MAX) * WORKGROUP / (SOUPS_PER_SLOT * 2 * start.area() as usize);
        // A card's memory is its own, unless the user has set one ceiling for everything.
        let budget = &judge.options.budget;
        let has_own_memory = gpu.info.device_type == wgpu::DeviceType::DiscreteGpu && budget.memory.is_none();
        let room = if has_own_memory { gpu.default_ceiling().saturating_sub(gpu.held()) as f64 } else { budget.room() };
        let limits = [most, fillable, room as usize / sizes.iter().sum::<usize>(), gpu.largest_binding() / sizes[0]];
        let mut workgroups =
            (limits.into_iter().min().unwrap_or(0) / WORKGROUP).min(soups.div_ceil(4 * WORKGROUP as u64) as usize);
        while workgroups > 0 {
            match Self::with_slots(judge, start, sizes, workgroups * WORKGROUP) {
                Err(error) if error.is_too_large() => workgroups /= 2,
                counter => return counter,
            }
        }
        Ok(None)
    }

    /// `sizes` are the bytes that a slot takes in each buffer.
    fn with_slots(judge: &Judge, start: Span, sizes: [usize; 3], slots: usize) -> Result<Option<GpuCounter>> {
        let gpu: &Gpu = judge.options.gpu()?;
        let Ok(lease) = gpu.lease((slots * sizes.iter().sum::<usize>()) as u64, gpu.default_ceiling()) else {
            return Ok(None);
        };
        let buffers = sizes.map(|bytes| gpu.storage("census", slots * bytes + 64));
        gpu.check_headroom()?;
        let sharing = if gpu.is_software() { 1 } else { 16 };
        let invocations = sharing * slots;
        let layout = device::layout(gpu, "census", wgpu::ShaderStages::COMPUTE, &BINDINGS);
        let census = shader_values(&judge.recipe.blank.rule, start, slots, invocations);
        let dispatch = |name: &'static str, turn: u32, invocations: usize| -> Result<Dispatch> {
            let kernel = gpu.kernel(name, context! { census }, Some(&layout), &[Uniform])?;
            Ok(Dispatch { turn: kernel.bind(gpu, &[&gpu.uniform("turn", &turn)]), kernel, invocations })
        };
        let passes = (0..PASSES).map(|turn| ("census_step", turn, invocations));
        let rest = [("census_survey", 0, slots), ("census_sift", 0, invocations), ("census_finish", 0, slots)];
        let round = passes.chain(rest).map(|(name, turn, invocations)| dispatch(name, turn, invocations));
        let round = round.collect::<Result<_>>()?;
        let fill = dispatch("census_fill", 0, 0)?;
        let stream = Stream::new(gpu)?;
        let lexicon = Lexicon::default();
        Ok(Some(GpuCounter { stream, slots, start, layout, buffers, fill, round, lexicon, _lease: lease }))
    }

    /// See [`super::counter::Counter::batches`].
    pub fn batches(&self) -> (u64, u64) {
        (4 * self.slots as u64, (SOUPS_PER_SLOT * self.slots) as u64)
    }

    fn orders(&self, soups: &Range<u64>, judge: &Judge) -> Vec<u32> {
        let recipe = judge.recipe;
        let count = (soups.end - soups.start) as u32;
        let seed = recipe.soup.seed();
        let share = recipe.soup.share();
        let most_age = judge.most.min(FIRST_GROWTH_LOOK - STRIDE) as u32;
        let orders = Orders { seed, first: soups.start, soups: count, share, most_age, most_cells: judge.most_cells() };
        let first_image = recipe.symmetry.first_image(recipe.area);
        let cells =
            Span::sized(16 * self.start.left, 16 * self.start.top, 16 * self.start.width(), 16 * self.start.height());
        let models = cells.moved(-ORIGIN, -ORIGIN).points().map(|(x, y)| {
            let (x, y) = if recipe.area.has(x, y) { first_image(x, y) } else { (i16::MIN.into(), i16::MIN.into()) };
            u32::from(x as u16) | u32::from(y as u16) << 16
        });
        let mut words: Vec<u32> = bytemuck::cast_slice(&[orders]).iter().copied().chain(models).collect();
        words.extend(bytemuck::cast_slice::<_, u32>(&self.lexicon.entries()));
        words
    }

    /// Counts a batch, and returns the soups that it has left out.
    pub fn count(
        &mut self,
        soups: Range<u64>,
        judge: &Judge,
        census: &mut Census,
        settled: &mut Vec<Settled>,
    ) -> Result<Vec<u64>> {
        let gpu = &self.stream.gpu;
        let count = (soups.end - soups.start) as usize;
        let orders = gpu.storage_with("orders", &self.orders(&soups, judge));
        let results = gpu.storage("results", 4 * (RESULT_WORDS + count));
        let buffers = self.buffers.iter().chain([&results, &orders, &self.stream.tally]);
        let shared = device::bind_group(gpu, "census", &self.layout, buffers.map(wgpu::Buffer::as_entire_binding));
        self.fill.invocations = 2 * self.start.area() as usize * count;
        self.stream.submit("fill", 1, |pass| self.fill.record(pass, &shared), None)?;
        let submit = |rounds: usize| -> Result<Receipt> {
            let dispatches = || self.round.iter().cycle().take(rounds * self.round.len());
            let record =
                |pass: &mut wgpu::ComputePass| dispatches().for_each(|dispatch| dispatch.record(pass, &shared));
            self.stream.submit("census", dispatches().count() as u32, record, Some((&results, 4)))
        };
        // One submission is always waiting behind the one that runs.
        let mut running = submit(1)?;
        let mut rounds = 1;
        loop {
            let began = Instant::now();
            let next = submit(rounds)?;
            if self.stream.collect::<u32>(std::mem::replace(&mut running, next))?[0] as usize >= count {
                break;
            }
            judge.options.budget.check()?;
            // Young soups cost more in each round as they spread, so submissions grow slowly and shrink quickly.
            rounds = if began.elapsed() < device::SUBMISSION_TIME {
                MOST_ROUNDS.min(rounds + 1)
            } else {
                rounds.div_ceil(2)
            };
        }
        let words: Vec<u32> = self.stream.read(&results, RESULT_WORDS + count)?;
        for (code, &[found, soup]) in
            self.lexicon.codes().iter().zip(words[2..].as_chunks().0).filter(|(_, [found, _])| *found > 0)
        {
            census.add_object(code, found.into(), judge.recipe.sample(soups.start + u64::from(!soup)));
        }
        let ages = || soups.clone().zip(&words[RESULT_WORDS..]);
        settled.extend(ages().filter(|(_, age)| **age > 0).map(|(soup, &age)| Settled {
            soup,
            age: age.into(),
            period: 0,
        }));
        Ok(ages().filter(|(_, age)| **age == 0).map(|(soup, _)| soup).collect())
    }
}
