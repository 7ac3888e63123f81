//! Records the dispatches of a pass: refill the ghosts, list the tiles that are awake, and step the list.

use super::atlas::{Atlas, Reads};
use super::layout::Layout;
use super::seams::Seams;
use super::{Shape, codegen};
use crate::device::Binding::{Read, Uniform, Write};
use crate::device::{Kernel, Stream};
use crate::engine::Setup;
use crate::error::Result;
use minijinja::context;
use rustc_hash::FxHashMap;

/// What one kind of pass needs: its length, its B0 phase, and whether it skips tiles and looks for changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kind {
    pub depth: u32,
    pub odd: bool,
    pub watch: bool,
}

/// A kind of pass, cut into dispatches of `chunk` tiles so that none takes long.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cut {
    pub kind: Kind,
    pub chunk: usize,
}

/// `Share` in `shaders/ring.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Share {
    grid: [u32; 2],
    first: u32,
    most: u32,
    generations: u32,
    padding: u32,
}

/// `Plan` in `shaders/plan.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Plan {
    dispatches: u32,
    tiles_in_dispatch: u32,
    tiles_in_workgroup: u32,
    generations: u32,
}

/// `Counters` in `shaders/plan.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Counters {
    listing: u32,
    pub listed: u32,
    pub computed: u64,
}
const _: () = assert!(size_of::<Share>() == 24 && size_of::<Plan>() == 16 && size_of::<Counters>() == 16);

/// A kernel with its buffers bound and its size known.
struct Dispatch {
    kernel: Kernel,
    group: wgpu::BindGroup,
    reads: Reads,
    workgroups: u32,
}

struct Pass {
    /// Runs before the first chunk.
    prelude: Vec<Dispatch>,
    step: Kernel,
    /// For as many chunks as the atlas could hold.
    chunks: Vec<wgpu::BindGroup>,
    /// The size of each chunk's dispatch over the tiles that are awake.
    sizes: wgpu::Buffer,
}

/// The passes over one atlas. A change of layout rewrites a list, and rebuilds them only if the seams change.
pub struct Passes {
    shape: Shape,
    /// Two work lists, each a count and then slots: every tile, and those that the device found awake.
    all: wgpu::Buffer,
    awake: wgpu::Buffer,
    pub tiles: usize,
    seams: Seams,
    /// The seams' ghosts, runs and patches, if there are any.
    seam_buffers: Option<[wgpu::Buffer; 3]>,
    built: FxHashMap<Cut, Pass>,
    /// Whether the layout has changed since [`Self::follow`].
    pub is_stale: bool,
}

impl Passes {
    pub fn new(atlas: &Atlas, shape: Shape) -> Result<Passes> {
        let [all, awake] = ["all tiles", "awake tiles"].map(|label| atlas.gpu.storage(label, 4 * atlas.capacity));
        let (seams, built) = Default::default();
        atlas.gpu.check().map(|()| Passes {
            shape,
            all,
            awake,
            tiles: 0,
            seams,
            seam_buffers: None,
            built,
            is_stale: true,
        })
    }

    /// Catches up with the layout. Returns whether the seams are new, and so know nothing of the ghosts' old values.
    pub fn follow(&mut self, atlas: &Atlas, layout: &Layout) -> Result<bool> {
        let (gpu, planes, stepped, seams) = (&atlas.gpu, atlas.geometry.planes, layout.stepped(), Seams::of(layout));
        seams.check(gpu, planes)?;
        gpu.write(&self.all, &[&[stepped.len() as u32], &stepped[..]].concat());
        let changed = seams != self.seams;
        let buffers = (changed && !seams.ghosts.is_empty()).then(|| {
            let patches = gpu.storage("patches", 16 * seams.ghosts.len() * planes);
            [gpu.storage_with("ghosts", &seams.ghosts), gpu.storage_with("runs", &seams.runs), patches]
        });
        gpu.check()?;
        (self.tiles, self.is_stale) = (stepped.len(), false);
        if changed {
            (self.seams, self.seam_buffers) = (seams, buffers);
            self.built.clear();
        }
        Ok(changed)
    }

    /// Builds a pass, unless it has been.
    pub fn build(
        &mut self,
        cut: Cut,
        atlas: &Atlas,
        setup: &Setup,
        stream: &Stream,
        counters: &wgpu::Buffer,
    ) -> Result<()> {
        if self.built.contains_key(&cut) {
            return Ok(());
        }
        let (gpu, Cut { kind, chunk }) = (&atlas.gpu, cut);
        let dispatch = |kernel: Kernel, buffers: &[&wgpu::Buffer], invocations: usize| Dispatch {
            group: kernel.bind(gpu, buffers),
            kernel,
            reads: Reads::Current,
            workgroups: invocations.div_ceil(64) as u32,
        };
        let mut prelude = Vec::new();
        if let Some([ghosts, runs, patches]) = &self.seam_buffers {
            let texels = self.seams.ghosts.len() * atlas.geometry.planes;
            let gather = atlas.kernel("seam_gather", context! { watch => kind.watch }, &[Read, Read, Write])?;
            prelude.push(dispatch(gather, &[ghosts, runs, patches], texels));
            let scatter = atlas.kernel("seam_scatter", context! {}, &[Read, Read])?;
            prelude.push(Dispatch { reads: Reads::Spare, ..dispatch(scatter, &[ghosts, patches], texels) });
        }
        let (work, dispatches) = (if kind.watch { &self.awake } else { &self.all }, atlas.capacity.div_ceil(chunk));
        let sizes = gpu.storage("dispatch sizes", 16 * dispatches);
        if kind.watch {
            let tiles_in_workgroup = self.shape.tiles_per_workgroup() as u32;
            let run: usize = if tiles_in_workgroup > 1 { 32 } else { 1 };
            let list = atlas.kernel("list", context! { run }, &[Uniform, Write, Write])?;
            let slots = gpu.uniform("slots", &(atlas.capacity as u32));
            prelude.push(dispatch(list, &[&slots, work, counters], atlas.capacity.div_ceil(run)));
            let close = atlas.kernel("plan", context! {}, &[Uniform, Write, Write, Write])?;
            let (dispatches, tiles_in_dispatch) = (dispatches as u32, chunk as u32);
            let plan = Plan { dispatches, tiles_in_dispatch, tiles_in_workgroup, generations: kind.depth };
            prelude.push(dispatch(close, &[&gpu.uniform("plan", &plan), work, counters, &sizes], 1));
        }
        let shape = self.shape.for_pass(kind.depth);
        let (name, values) = codegen::step_shader(&setup.rule, &setup.grid, &shape, kind.odd, kind.watch);
        let step = atlas.kernel(name, values, &[Uniform, Read, Write])?;
        let grid = [setup.grid.width() as u32, setup.grid.height() as u32];
        let share = |index: usize| Share {
            grid,
            first: (index * chunk) as u32,
            most: chunk as u32,
            generations: kind.depth,
            padding: 0,
        };
        let bind = |share: Share| step.bind(gpu, &[&gpu.uniform("share", &share), work, &stream.tally]);
        let chunks = (0..dispatches).map(share).map(bind).collect();
        gpu.check().map(|()| drop(self.built.insert(cut, Pass { prelude, step, chunks, sizes })))
    }

    /// Runs a pass's kernels with nothing to do, since some drivers compile a kernel only when it is first dispatched.
    pub fn rehearse(&self, cut: Cut, atlas: &Atlas) -> Result<()> {
        let (gpu, pass) = (&atlas.gpu, &self.built[&cut]);
        for kernel in pass.prelude.iter().map(|dispatch| &dispatch.kernel).chain([&pass.step]) {
            let zeros = |binding: &_| match binding {
                Uniform => gpu.uniform("nothing", &[0u32; 8]),
                _ => gpu.storage("nothing", 0),
            };
            let buffers: Vec<wgpu::Buffer> = kernel.bindings.iter().map(zeros).collect();
            let group = kernel.bind(gpu, &buffers.iter().collect::<Vec<_>>());
            gpu.compute("rehearsal", |encoder| {
                kernel.set(encoder, atlas.group(Reads::Current), &group);
                encoder.dispatch_workgroups(1, 1, 1);
            });
        }
        gpu.check()
    }

    pub fn chunks(&self, cut: Cut) -> usize {
        self.tiles.div_ceil(cut.chunk).max(1)
    }

    /// Records one chunk of a pass. After the last, the caller swaps the atlas.
    pub fn record(&self, cut: Cut, index: usize, atlas: &Atlas, encoder: &mut wgpu::ComputePass) {
        let pass = &self.built[&cut];
        for Dispatch { kernel, group, reads, workgroups } in pass.prelude.iter().filter(|_| index == 0) {
            kernel.set(encoder, atlas.group(*reads), group);
            let rows = workgroups.div_ceil(65_535);
            encoder.dispatch_workgroups(workgroups.div_ceil(rows), rows, 1);
        }
        #[cfg(test)]
        if atlas.gpu.sabotage.dispatch.goes_off() {
            return;
        }
        pass.step.set(encoder, atlas.group(Reads::Current), &pass.chunks[index]);
        if cut.kind.watch {
            encoder.dispatch_workgroups_indirect(&pass.sizes, 16 * index as u64);
        } else {
            let tiles = (self.tiles - index * cut.chunk).clamp(1, cut.chunk);
            encoder.dispatch_workgroups(tiles.div_ceil(self.shape.tiles_per_workgroup()) as u32, 1, 1);
        }
    }
}
