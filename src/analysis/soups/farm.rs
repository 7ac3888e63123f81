//! A *farm* is the GPU's short cut for a census. It does all the work on the device, from the seeds to the counts.
//!
//! Thousands of soups grow at once, each in a *plot*. A round is ten passes over the tiles that are awake, and then three
//! kernels. `survey` sees which plots have settled, or have something small beyond a gap. `sift` looks their pieces up in
//! the [`Lexicon`]. `tend` lifts out ships, counts what has settled, and plants the next soups. A soup is left to the host
//! if it outgrows its plot, lives too long, comes near a lifted ship or leaves an unknown object.

use super::counter::Settled;
use super::lexicon::{Lexicon, MOST_CODES};
use super::shapes::{CLEARANCE, SHIP_PERIOD};
use super::watch::{FIRST_GROWTH_LOOK, Judge, STRIDE};
use crate::analysis::census::Census;
use crate::device::Binding::{Read, Uniform, Write};
use crate::device::{self, Gpu, Kernel, Receipt, Stream};
use crate::engine::gpu;
use crate::error::{ErrorKind, Result};
use crate::geom::Span;
use crate::ledger::Lease;
use crate::rule::Rule;
use minijinja::{Value, context};
use std::ops::Range;
use std::time::Instant;

/// The generations of a pass, which lets periods 1, 2 and 3 sleep, and the passes of a round.
const DEPTH: u64 = 6;
const PASSES: u32 = 10;
const _: () =
    assert!(STRIDE.is_multiple_of(DEPTH * PASSES as u64) && (DEPTH * PASSES as u64).is_multiple_of(SHIP_PERIOD as u64));
/// The most objects and lifted ships of one soup.
const MOST_FOUND: usize = 249;
const MOST_SHIPS: usize = 32;
/// The bytes of a plot's cells, of its `Plot`, and of its room in the lists.
const PLOT_BYTES: [usize; 3] = [1024 * 64, 4 * (143 + MOST_FOUND) + 32 * MOST_SHIPS, 1024 * 12];
/// Where a plot has the origin, which is in the middle of a tile.
const ORIGIN: i64 = 16 * 16 + 8;
const LARGEST_BED: f64 = 25.0;
/// The most soups in a batch, for each plot.
const CROPS: usize = 64;
const WORKGROUP: usize = 64;
const MOST_ROUNDS: usize = 16;
const BINDINGS: [device::Binding; 6] = [Write, Write, Write, Write, Read, Write];
const HARVEST_WORDS: usize = 2 + 2 * MOST_CODES;

/// The start of `Orders` in `shaders/farm.wgsl`.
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

pub struct Farm {
    stream: Stream,
    plots: usize,
    /// In tiles.
    bed: Span,
    layout: wgpu::BindGroupLayout,
    /// The cells, the plots and the lists.
    buffers: [wgpu::Buffer; 3],
    sow: Dispatch,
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

/// What fills the holes of the farm's shaders.
pub fn shader_values(rule: &Rule, bed: Span, plots: usize, invocations: usize) -> Value {
    context! {
        rule => gpu::plain_rule(rule), plots, invocations, bed => [bed.left, bed.top, bed.right, bed.bottom],
        depth => DEPTH, passes => PASSES, ship_period => SHIP_PERIOD, clearance => CLEARANCE,
        codes => MOST_CODES, found => MOST_FOUND, ships => MOST_SHIPS,
    }
}

impl Farm {
    /// A farm for about so many soups, if they and the device suit one.
    pub fn new(judge: &Judge, soups: u64) -> Result<Option<Farm>> {
        let gpu = judge.options.gpu()?;
        let bed = judge.recipe.area.moved(ORIGIN, ORIGIN).in_tiles(16, 16);
        let can_bind = gpu.device.limits().max_storage_buffers_per_shader_stage as usize >= BINDINGS.len();
        if !can_bind || bed.area() > LARGEST_BED {
            return Ok(None);
        }
        let sizes = [PLOT_BYTES[0] + CROPS * 32 * bed.area() as usize, PLOT_BYTES[1], PLOT_BYTES[2]];
        let most = if gpu.is_software() { 1024 } else { 8192 };
        let sowable = usize::from(u16::MAX) * WORKGROUP / (CROPS * 2 * bed.area() as usize);
        // A card's memory is its own, unless the user has set one ceiling for everything.
        let budget = &judge.options.budget;
        let has_own_memory = gpu.info.device_type == wgpu::DeviceType::DiscreteGpu && budget.memory.is_none();
        let room = if has_own_memory { gpu.default_ceiling().saturating_sub(gpu.held()) as f64 } else { budget.room() };
        let limits = [most, sowable, room as usize / sizes.iter().sum::<usize>(), gpu.largest_binding() / sizes[0]];
        let mut workgroups =
            (limits.into_iter().min().unwrap_or(0) / WORKGROUP).min(soups.div_ceil(4 * WORKGROUP as u64) as usize);
        while workgroups > 0 {
            match Self::with_plots(judge, bed, sizes, workgroups * WORKGROUP) {
                Err(error) if error.kind() == ErrorKind::Limit && !error.is_stop() => workgroups /= 2,
                farm => return farm,
            }
        }
        Ok(None)
    }

    /// `sizes` are the bytes that a plot takes in each buffer.
    fn with_plots(judge: &Judge, bed: Span, sizes: [usize; 3], plots: usize) -> Result<Option<Farm>> {
        let gpu: &Gpu = judge.options.gpu()?;
        let Ok(lease) = gpu.lease((plots * sizes.iter().sum::<usize>()) as u64, gpu.default_ceiling()) else {
            return Ok(None);
        };
        let buffers = sizes.map(|bytes| gpu.storage("farm", plots * bytes + 64));
        gpu.check_headroom()?;
        let sharing = if gpu.is_software() { 1 } else { 16 };
        let (invocations, layout) =
            (sharing * plots, device::layout(gpu, "farm", wgpu::ShaderStages::COMPUTE, &BINDINGS));
        let farm = shader_values(&judge.recipe.blank.rule, bed, plots, invocations);
        let dispatch = |name: &'static str, turn: u32, invocations: usize| -> Result<Dispatch> {
            let kernel = gpu.kernel(name, context! { farm }, Some(&layout), &[Uniform])?;
            Ok(Dispatch { turn: kernel.bind(gpu, &[&gpu.uniform("turn", &turn)]), kernel, invocations })
        };
        let passes = (0..PASSES).map(|turn| ("farm_step", turn, invocations));
        let rest = [("farm_survey", 0, plots), ("farm_sift", 0, invocations), ("farm_tend", 0, plots)];
        let round = passes.chain(rest).map(|(name, turn, invocations)| dispatch(name, turn, invocations));
        let (round, sow) = (round.collect::<Result<_>>()?, dispatch("farm_sow", 0, 0)?);
        let (stream, lexicon) = (Stream::new(gpu)?, Lexicon::default());
        Ok(Some(Farm { stream, plots, bed, layout, buffers, sow, round, lexicon, _lease: lease }))
    }

    /// See [`super::counter::Counter::batches`].
    pub fn batches(&self) -> (u64, u64) {
        (4 * self.plots as u64, (CROPS * self.plots) as u64)
    }

    fn orders(&self, soups: &Range<u64>, judge: &Judge) -> Vec<u32> {
        let (recipe, count) = (judge.recipe, (soups.end - soups.start) as u32);
        let (seed, share, most_age) =
            (recipe.soup.seed(), recipe.soup.share(), judge.most.min(FIRST_GROWTH_LOOK - STRIDE) as u32);
        let orders = Orders { seed, first: soups.start, soups: count, share, most_age, most_cells: judge.most_cells() };
        let first_image = recipe.symmetry.first_image(recipe.area);
        let cells = Span::sized(16 * self.bed.left, 16 * self.bed.top, 16 * self.bed.width(), 16 * self.bed.height());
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
        let (gpu, count) = (&self.stream.gpu, (soups.end - soups.start) as usize);
        let (orders, harvest) = (
            gpu.storage_with("orders", &self.orders(&soups, judge)),
            gpu.storage("harvest", 4 * (HARVEST_WORDS + count)),
        );
        let buffers = self.buffers.iter().chain([&harvest, &orders, &self.stream.tally]);
        let shared = device::bind_group(gpu, "farm", &self.layout, buffers.map(wgpu::Buffer::as_entire_binding));
        self.sow.invocations = 2 * self.bed.area() as usize * count;
        self.stream.submit("sow", 1, |pass| self.sow.record(pass, &shared), None)?;
        let submit = |rounds: usize| -> Result<Receipt> {
            let dispatches = || self.round.iter().cycle().take(rounds * self.round.len());
            let record =
                |pass: &mut wgpu::ComputePass| dispatches().for_each(|dispatch| dispatch.record(pass, &shared));
            self.stream.submit("farm", dispatches().count() as u32, record, Some((&harvest, 4)))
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
        let words: Vec<u32> = self.stream.read(&harvest, HARVEST_WORDS + count)?;
        for (code, &[found, soup]) in
            self.lexicon.codes().iter().zip(words[2..].as_chunks().0).filter(|(_, [found, _])| *found > 0)
        {
            census.add_object(code, found.into(), judge.recipe.sample(soups.start + u64::from(!soup)));
        }
        let ages = || soups.clone().zip(&words[HARVEST_WORDS..]);
        settled.extend(ages().filter(|(_, age)| **age > 0).map(|(soup, &age)| Settled {
            soup,
            age: age.into(),
            period: 0,
        }));
        Ok(ages().filter(|(_, age)| **age == 0).map(|(soup, _)| soup).collect())
    }
}
