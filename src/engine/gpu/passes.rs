//! Records the dispatches of a pass: refill the ghosts, list the tiles that are awake, and step the list.

use super::atlas::{Atlas, Reads};
use super::layout::Layout;
use super::range::{self, Counting};
use super::seams::Seams;
use super::{Shape, codegen};
use crate::device::Binding::{self, Read, Uniform, Write};
use crate::device::{Gpu, Kernel, Stream};
use crate::engine::Setup;
use crate::error::Result;
use crate::rule::Circuits;
use minijinja::context;
use rustc_hash::FxHashMap;

/// What one kind of pass needs: its length, its B0 phase, and whether it skips tiles and looks for changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PassKind {
    pub depth: u32,
    pub odd: bool,
    pub watch: bool,
}

/// A kind of pass, cut into dispatches of `chunk` tiles so that none takes long.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cut {
    pub kind: PassKind,
    pub chunk: usize,
}

/// `Share` in `shaders/work.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Share {
    grid: [u32; 2],
    first: u32,
    most: u32,
    generations: u32,
    padding: u32,
}

/// `Plan` in `shaders/list.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Plan {
    dispatches: u32,
    tiles_in_dispatch: u32,
    parts_in_workgroup: u32,
    generations: u32,
    parts: [u32; 4],
    slots: u32,
    run: u32,
    padding: [u32; 2],
}

/// `Counters` in `shaders/list.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Counters {
    listing: u32,
    pub listed: u32,
    pub computed: u64,
}
const _: () = assert!(size_of::<Share>() == 24 && size_of::<Plan>() == 48 && size_of::<Counters>() == 16);

/// A kernel with its buffers bound and its size known.
struct Dispatch {
    kernel: Kernel,
    group: wgpu::BindGroup,
    reads: Reads,
    workgroups: u32,
}

/// The invocations of a workgroup that makes a work list by itself, and the most slots that an invocation lists.
const LISTERS: usize = 256;
const LONGEST_RUN: usize = 32;
/// The most kernels that step a chunk, one after another.
const MOST_STEPS: usize = 3;

struct Step {
    kernel: Kernel,
    parts: usize,
    /// For as many chunks as the atlas could hold.
    chunks: Vec<wgpu::BindGroup>,
}

struct Pass {
    /// Runs before the first chunk.
    prelude: Vec<Dispatch>,
    steps: Vec<Step>,
    /// The size of each chunk's dispatches over the tiles that are awake.
    sizes: wgpu::Buffer,
}

/// What a rule's kernels need beyond the tiles.
enum Tables {
    /// A diagram, if the rule is looked up.
    Circuit(Option<wgpu::Buffer>),
    /// With taps for even and odd generations.
    Range { entries: wgpu::TextureView, verdicts: wgpu::Buffer, taps: [wgpu::Buffer; 2] },
}

fn entries(gpu: &Gpu, size: wgpu::Extent3d) -> wgpu::TextureView {
    gpu.texture("entries", size, range::ENTRY, wgpu::TextureUsages::STORAGE_BINDING).create_view(&Default::default())
}

impl Tables {
    /// The tables, and the most tiles that they have room for.
    fn new(atlas: &Atlas, shape: Shape, setup: &Setup) -> (Tables, usize) {
        let gpu = &atlas.gpu;
        let Some(rule) = setup.rule.as_sums() else {
            let lookup = Circuits::of(&setup.rule, &setup.grid).lookup.clone();
            let diagram = lookup.as_ref().and_then(|lookup| lookup.diagram());
            return (Tables::Circuit(diagram.map(|diagram| gpu.storage_with("diagram", &diagram.entries))), usize::MAX);
        };
        let counting = Counting { rule, shape };
        let tiles = counting.most_tiles(&gpu.device.limits()).min(atlas.capacity);
        let entries = entries(gpu, counting.entries(tiles));
        let verdicts = gpu.storage("verdicts", counting.verdict_bytes(tiles));
        let taps = [false, true].map(|odd| gpu.storage_with("taps", &counting.tap_buffer(odd)));
        (Tables::Range { entries, verdicts, taps }, tiles)
    }

    /// What each kernel of a pass is given.
    fn resources(&self, odd: bool) -> Vec<Vec<wgpu::BindingResource<'_>>> {
        match self {
            Tables::Circuit(diagram) => vec![diagram.iter().map(wgpu::Buffer::as_entire_binding).collect()],
            Tables::Range { entries, verdicts, taps } => {
                let entries = wgpu::BindingResource::TextureView(entries);
                let verdicts = verdicts.as_entire_binding();
                let taps = taps[usize::from(odd)].as_entire_binding();
                vec![vec![entries.clone()], vec![entries, taps, verdicts.clone()], vec![verdicts]]
            }
        }
    }
}

/// The passes over one atlas. A change of layout rewrites a list, and rebuilds them only if the seams change.
pub struct Passes {
    shape: Shape,
    /// Two work lists, each a count and then slots: every tile, and those that the device found awake.
    all: wgpu::Buffer,
    awake: wgpu::Buffer,
    pub tiles: usize,
    /// The most tiles in a chunk.
    pub most_tiles: usize,
    tables: Tables,
    seams: Seams,
    /// The seams' ghosts, runs and patches, if there are any.
    seam_buffers: Option<[wgpu::Buffer; 3]>,
    built: FxHashMap<Cut, Pass>,
    /// Whether the layout has changed since [`Self::follow`].
    pub is_stale: bool,
}

impl Passes {
    pub fn new(atlas: &Atlas, shape: Shape, setup: &Setup) -> Result<Passes> {
        let (tables, most_tiles) = Tables::new(atlas, shape, setup);
        let [all, awake] = ["all tiles", "awake tiles"].map(|label| atlas.gpu.storage(label, 4 * atlas.capacity));
        let (seams, built) = Default::default();
        atlas.gpu.check().map(|()| Passes {
            shape,
            all,
            awake,
            tiles: 0,
            most_tiles,
            tables,
            seams,
            seam_buffers: None,
            built,
            is_stale: true,
        })
    }

    /// Catches up with the layout. Returns whether the seams are new, and so know nothing of the ghosts' old values.
    pub fn follow(&mut self, atlas: &Atlas, layout: &Layout) -> Result<bool> {
        let gpu = &atlas.gpu;
        let planes = atlas.geometry.planes;
        let stepped = layout.stepped();
        let seams = Seams::of(layout);
        seams.check(gpu, planes)?;
        gpu.write(&self.all, &[&[stepped.len() as u32], &stepped[..]].concat());
        let changed = seams != self.seams;
        let buffers = (changed && !seams.ghosts.is_empty()).then(|| {
            let patches = gpu.storage("patches", 16 * seams.ghosts.len() * planes);
            [gpu.storage_with("ghosts", &seams.ghosts), gpu.storage_with("runs", &seams.runs), patches]
        });
        gpu.check()?;
        self.tiles = stepped.len();
        self.is_stale = false;
        if changed {
            self.seams = seams;
            self.seam_buffers = buffers;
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
        let gpu = &atlas.gpu;
        let Cut { kind, chunk } = cut;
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
        let work = if kind.watch { &self.awake } else { &self.all };
        let dispatches = atlas.capacity.div_ceil(chunk);
        let sizes = gpu.storage("dispatch sizes", 16 * MOST_STEPS * dispatches);
        let steps = codegen::steps(&setup.rule, &setup.grid, &self.shape.for_pass(kind.depth), kind.odd, kind.watch);
        if kind.watch {
            let in_one = atlas.capacity <= LISTERS * LONGEST_RUN;
            let run = match (self.shape.tiles_per_workgroup() > 1, in_one) {
                // A long run keeps neighbours together, which suits a CPU's cache.
                (true, _) => LONGEST_RUN,
                (false, true) => atlas.capacity.div_ceil(LISTERS),
                (false, false) => 1,
            };
            let plan = Plan {
                dispatches: dispatches as u32,
                tiles_in_dispatch: chunk as u32,
                parts_in_workgroup: self.shape.parts_per_workgroup() as u32,
                generations: kind.depth,
                parts: std::array::from_fn(|at| steps.get(at).map_or(0, |step| step.parts as u32)),
                slots: atlas.capacity as u32,
                run: run as u32,
                padding: [0; 2],
            };
            let plan = gpu.uniform("plan", &plan);
            let parts = match in_one {
                true => vec![(context! { lists => true, closes => true, workgroup => LISTERS }, 1)],
                false => vec![
                    (context! { lists => true, closes => false, workgroup => 64 }, atlas.capacity.div_ceil(64 * run)),
                    (context! { lists => false, closes => true, workgroup => 1 }, 1),
                ],
            };
            for (values, workgroups) in parts {
                let kernel = atlas.table_kernel("list", values, &[Uniform, Write, Write, Write])?;
                let group = kernel.bind(gpu, &[&plan, work, counters, &sizes]);
                prelude.push(Dispatch { kernel, group, reads: Reads::NoCells, workgroups: workgroups as u32 });
            }
        }
        let grid = [setup.grid.width() as u32, setup.grid.height() as u32];
        let share = |index: usize| Share {
            grid,
            first: (index * chunk) as u32,
            most: chunk as u32,
            generations: kind.depth,
            padding: 0,
        };
        let shares: Vec<wgpu::Buffer> = (0..dispatches).map(|index| gpu.uniform("share", &share(index))).collect();
        let step = |(step, tables): (codegen::Step, Vec<wgpu::BindingResource>)| {
            let kernel = atlas.kernel(step.name, step.values, step.bindings)?;
            let bind = |share: &wgpu::Buffer| {
                let buffers = [share, work, &stream.tally].map(wgpu::Buffer::as_entire_binding);
                kernel.bind_resources(gpu, buffers.into_iter().chain(tables.iter().cloned()))
            };
            Ok(Step { chunks: shares.iter().map(bind).collect(), kernel, parts: step.parts })
        };
        let steps = steps.into_iter().zip(self.tables.resources(kind.odd)).map(step).collect::<Result<_>>()?;
        gpu.check().map(|()| drop(self.built.insert(cut, Pass { prelude, steps, sizes })))
    }

    /// Runs a pass's kernels with nothing to do, since some drivers compile a kernel only when it is first dispatched.
    pub fn rehearse(&self, cut: Cut, atlas: &Atlas) -> Result<()> {
        let gpu = &atlas.gpu;
        let pass = &self.built[&cut];
        let prelude = pass.prelude.iter().map(|dispatch| (&dispatch.kernel, dispatch.reads));
        for (kernel, reads) in prelude.chain(pass.steps.iter().map(|step| (&step.kernel, Reads::Current))) {
            let zeros = |binding: &_| match binding {
                Uniform => gpu.uniform("nothing", &[0u32; 12]),
                _ => gpu.storage("nothing", 0),
            };
            let buffers: Vec<wgpu::Buffer> = kernel.bindings.iter().map(zeros).collect();
            let is_texture = |binding: &Binding| matches!(binding, Binding::Texture(_) | Binding::Target(..));
            let texture = kernel.bindings.iter().any(is_texture).then(|| entries(gpu, Default::default()));
            let resources = kernel.bindings.iter().zip(&buffers).map(|(binding, buffer)| {
                texture
                    .as_ref()
                    .filter(|_| is_texture(binding))
                    .map_or(buffer.as_entire_binding(), wgpu::BindingResource::TextureView)
            });
            let group = kernel.bind_resources(gpu, resources);
            gpu.compute("rehearsal", |encoder| {
                kernel.set(encoder, atlas.group(reads), &group);
                encoder.dispatch_workgroups(1, 1, 1);
            });
        }
        gpu.check()
    }

    pub fn chunks(&self, cut: Cut) -> usize {
        self.tiles.div_ceil(cut.chunk).max(1)
    }

    /// The dispatches in a chunk that add to the stream's tally.
    pub fn steps(&self, cut: Cut) -> usize {
        self.built[&cut].steps.len()
    }

    /// Records one chunk of a pass. After the last, the caller swaps the atlas.
    pub fn record(&self, cut: Cut, index: usize, atlas: &Atlas, encoder: &mut wgpu::ComputePass) {
        let pass = &self.built[&cut];
        for Dispatch { kernel, group, reads, workgroups } in pass.prelude.iter().filter(|_| index == 0) {
            kernel.set(encoder, atlas.group(*reads), group);
            let rows = workgroups.div_ceil(65_535);
            encoder.dispatch_workgroups(workgroups.div_ceil(rows), rows, 1);
        }
        for (at, Step { kernel, parts, chunks }) in pass.steps.iter().enumerate() {
            #[cfg(test)]
            if atlas.gpu.sabotage.dispatch.goes_off() {
                continue;
            }
            kernel.set(encoder, atlas.group(Reads::Current), &chunks[index]);
            if cut.kind.watch {
                encoder.dispatch_workgroups_indirect(&pass.sizes, 16 * (MOST_STEPS * index + at) as u64);
            } else {
                let tiles = (self.tiles - index * cut.chunk).clamp(1, cut.chunk);
                encoder.dispatch_workgroups((tiles * parts).div_ceil(self.shape.parts_per_workgroup()) as u32, 1, 1);
            }
        }
    }
}
