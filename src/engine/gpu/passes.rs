//! Records the dispatches of a pass: refill the ghosts, list the tiles that are awake, and step the list.

use super::atlas::{Atlas, Batch, Reads};
use super::layout::Layout;
use super::seams::Seams;
use super::{Shape, codegen};
use crate::device::Binding::{Read, Write};
use crate::device::Kernel;
use crate::engine::Setup;
use crate::error::{Error, Result};
use minijinja::context;

/// A kernel with its buffers bound and its size known.
struct Dispatch {
    kernel: Kernel,
    group: wgpu::BindGroup,
    reads: Reads,
    workgroups: u32,
}

/// What one kind of pass needs: its length, its B0 phase, and whether it skips tiles and looks for changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kind {
    pub depth: u32,
    pub odd: bool,
    pub watch: bool,
}

/// The buffers that follow the layout.
pub struct Lists {
    /// Two work lists, each a count and then slots: every tile, and those that the device found awake.
    all: wgpu::Buffer,
    awake: wgpu::Buffer,
    /// The size of each chunk's dispatch over `awake`.
    sizes: wgpu::Buffer,
    /// The number of ghost texels, their tables and their values, if there are any.
    seams: Option<(usize, [wgpu::Buffer; 2], wgpu::Buffer)>,
    pub tiles: usize,
    /// Tiles in one dispatch, which bounds how long a submission can take.
    chunk: usize,
}

pub struct Pass {
    /// Runs before the first chunk.
    prelude: Vec<Dispatch>,
    watch: bool,
    chunks: Vec<Dispatch>,
}

impl Pass {
    /// Runs the kernels with nothing to do, since some drivers compile a kernel only when it is first dispatched.
    pub fn rehearse(&self, atlas: &Atlas) -> Result<()> {
        let kernels = self.prelude.iter().chain(&self.chunks[..1]).map(|dispatch| &dispatch.kernel);
        for kernel in kernels {
            let buffers: Vec<wgpu::Buffer> = (1..kernel.bindings).map(|_| atlas.gpu.storage("nothing", 0)).collect();
            let group = atlas.bind(kernel, Batch::default(), &buffers.iter().collect::<Vec<_>>());
            atlas.gpu.wait(atlas.gpu.compute("rehearsal", |pass| {
                pass.set_pipeline(&kernel.pipeline);
                pass.set_bind_group(0, atlas.group(Reads::Current), &[]);
                pass.set_bind_group(1, &group, &[]);
                pass.dispatch_workgroups(1, 1, 1);
            }))?;
        }
        Ok(())
    }
}

impl Lists {
    pub fn new(atlas: &Atlas, layout: &Layout, chunk: usize) -> Result<Lists> {
        let gpu = &atlas.gpu;
        let mut work: Vec<u32> =
            [0].into_iter().chain(layout.touching(layout.grid.span()).map(|(slot, _)| slot)).collect();
        let tiles = work.len() - 1;
        work[0] = tiles as u32;
        let sizes = gpu.buffer("dispatch sizes", 16 * tiles.div_ceil(chunk), wgpu::BufferUsages::INDIRECT);

        let seams = Seams::of(layout);
        let texels = seams.ghosts.len() * atlas.geometry.planes;
        if size_of_val(&*seams.runs).max(16 * texels) > gpu.largest_binding() {
            return Err(Error::limit(format!("the grid's edges are too long for {}; use --engine cpu", gpu.name())));
        }
        let seams = (texels > 0).then(|| {
            let tables = [gpu.storage_with("ghosts", &seams.ghosts), gpu.storage_with("runs", &seams.runs)];
            (seams.ghosts.len(), tables, gpu.storage("patches", 16 * texels))
        });
        Ok(Lists {
            all: gpu.storage_with("all tiles", &work),
            awake: gpu.storage("awake tiles", size_of_val(&*work)),
            sizes,
            seams,
            tiles,
            chunk,
        })
    }

    pub fn has_seams(&self) -> bool {
        self.seams.is_some()
    }

    pub fn chunks(&self) -> usize {
        self.tiles.div_ceil(self.chunk).max(1)
    }

    /// `counters` is `Counters` in `shaders/plan.wgsl`.
    pub fn pass(
        &self,
        atlas: &Atlas,
        setup: &Setup,
        shape: &Shape,
        kind: Kind,
        counters: &wgpu::Buffer,
    ) -> Result<Pass> {
        let dispatch = |kernel: &Kernel, batch: Batch, buffers: &[&wgpu::Buffer], workgroups: usize| Dispatch {
            kernel: kernel.clone(),
            group: atlas.bind(kernel, batch, buffers),
            reads: Reads::Current,
            workgroups: workgroups as u32,
        };
        let mut prelude = Vec::new();
        if let Some((count, [ghosts, runs], patches)) = &self.seams {
            let batch = Batch { count: *count as u32, ..Batch::default() };
            let workgroups = (count * atlas.geometry.planes).div_ceil(64);
            let gather = atlas.kernel("seam_gather", context! { watch => kind.watch }, &[Read, Read, Write])?;
            prelude.push(dispatch(&gather, batch, &[ghosts, runs, patches], workgroups));
            let scatter = atlas.kernel("seam_scatter", context! {}, &[Read, Read])?;
            prelude.push(Dispatch { reads: Reads::Spare, ..dispatch(&scatter, batch, &[ghosts, patches], workgroups) });
        }
        let work = if kind.watch { &self.awake } else { &self.all };
        if kind.watch {
            let batch = Batch { count: atlas.capacity as u32, ..Batch::default() };
            let list = atlas.kernel("list", context! {}, &[Write, Write])?;
            prelude.push(dispatch(&list, batch, &[work, counters], atlas.capacity.div_ceil(32 * 64)));
            let batch = Batch {
                first: kind.depth,
                count: self.chunks() as u32,
                values: [self.chunk as u32, shape.workgroup],
                ..batch
            };
            let plan = atlas.kernel("plan", context! {}, &[Write, Write, Write])?;
            prelude.push(dispatch(&plan, batch, &[work, counters, &self.sizes], 1));
        }
        let values = codegen::step_values(&setup.rule, &setup.grid, &shape.at_depth(kind.depth), kind.odd, kind.watch);
        let step = atlas.kernel("step", values, &[Read])?;
        let chunks = (0..self.chunks()).map(|index| {
            let first = index * self.chunk;
            let batch = Batch {
                first: first as u32,
                values: [setup.grid.width() as u32, setup.grid.height() as u32],
                ..Batch::default()
            };
            dispatch(&step, batch, &[work], self.chunk.min(self.tiles - first).div_ceil(shape.workgroup as usize))
        });
        Ok(Pass { prelude, watch: kind.watch, chunks: chunks.collect() })
    }

    /// Records one chunk of a pass. After the last, the caller swaps the atlas.
    pub fn record(&self, atlas: &Atlas, pass: &Pass, chunk: usize, encoder: &mut wgpu::ComputePass) {
        let bind = |encoder: &mut wgpu::ComputePass, dispatch: &Dispatch| {
            encoder.set_pipeline(&dispatch.kernel.pipeline);
            encoder.set_bind_group(0, atlas.group(dispatch.reads), &[]);
            encoder.set_bind_group(1, &dispatch.group, &[]);
        };
        for dispatch in pass.prelude.iter().filter(|_| chunk == 0) {
            bind(encoder, dispatch);
            let rows = dispatch.workgroups.div_ceil(65_535);
            encoder.dispatch_workgroups(dispatch.workgroups.div_ceil(rows), rows, 1);
        }
        bind(encoder, &pass.chunks[chunk]);
        if !pass.watch {
            encoder.dispatch_workgroups(pass.chunks[chunk].workgroups, 1, 1);
        } else {
            encoder.dispatch_workgroups_indirect(&self.sizes, 16 * chunk as u64);
        }
    }
}
