//! The ping-pong textures and the per-slot buffers, as `shaders/atlas.wgsl` describes them.

use super::Shape;
use super::layout::Tile;
use crate::device::{self, Binding, Gpu, Kernel, shaders};
use crate::engine::Setup;
use crate::error::{Error, Result};
use crate::memory;
use minijinja::{Value, context};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
/// Below the smallest limit that drivers put on one allocation.
const BANK_BYTES: usize = 1800 << 20;
const MOST_BANKS: u32 = 32;
/// The most invocations in one dispatch of 64-wide workgroups.
const MOST_INVOCATIONS: usize = 65_535 * 64;

/// `Batch` in `shaders/atlas.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Batch {
    pub first: u32,
    pub count: u32,
    pub values: [u32; 2],
    pub clip: [i32; 4],
}
const _: () = assert!(size_of::<Batch>() == 32);

/// The constants of `shaders/atlas.wgsl`.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Geometry {
    pub texels: usize,
    pub height: usize,
    pub planes: usize,
    /// Slots across a layer, rows of slots in a layer, and layers in a bank.
    pub columns: usize,
    pub rows: usize,
    pub layers: usize,
    pub banks: usize,
}

impl Geometry {
    pub fn new(limits: &wgpu::Limits, shape: &Shape, planes: usize, slots: usize) -> Geometry {
        let (texels, height) = (shape.texels as usize, shape.height as usize);
        let side = limits.max_texture_dimension_2d.min(8192) as usize;
        // A software adapter stores rows one after another, so a layer one workgroup wide reads as a plain stream.
        let widest = shape.workgroup.clamp(8, 64) as usize;
        let (columns, rows) = (1 << (side / 2 / (texels * planes)).clamp(1, widest).ilog2(), (side / height).max(1));
        let layers = (BANK_BYTES / (columns * rows * texels * height * planes * 16))
            .clamp(1, limits.max_texture_array_layers as usize);
        Geometry { texels, height, planes, columns, rows, layers, banks: slots.div_ceil(columns * rows * layers) }
    }

    /// The 32-bit words in one tile.
    pub fn tile_words(&self) -> usize {
        self.planes * self.height * self.texels * 4
    }

    /// The bytes of one tile's 32×32 populations.
    fn block_bytes(&self) -> usize {
        self.height / 32 * self.texels * 8
    }

    /// The source of a shader that includes the atlas.
    pub fn source(&self, name: &str, more: Value) -> String {
        shaders::source(name, context! { ..more, ..Value::from_serialize(self) })
    }
}

/// Which textures a dispatch reads; it writes the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reads {
    Current,
    Spare,
}

pub struct Atlas {
    pub gpu: Gpu,
    pub geometry: Geometry,
    pub capacity: usize,
    /// For each side, its banks.
    textures: [Vec<wgpu::Texture>; 2],
    /// Group `i` reads side `i`.
    groups: [wgpu::BindGroup; 2],
    group_layout: wgpu::BindGroupLayout,
    current: usize,
    pub table: wgpu::Buffer,
    pub awake: wgpu::Buffer,
    /// The density pyramid: see `shaders/survey.wgsl`.
    pub summaries: wgpu::Buffer,
    pub blocks: wgpu::Buffer,
    /// How many tiles a kernel may read or write in one submission.
    pub tiles_per_submission: usize,
}

impl Atlas {
    /// Refuses more slots than the device or the memory ceiling allows, before anything is allocated.
    pub fn check_room(gpu: &Gpu, setup: &Setup, shape: &Shape, slots: f64) -> Result<()> {
        let limits = gpu.device.limits();
        let geometry = Geometry::new(&limits, shape, setup.rule.planes(), 1);
        let bytes = slots * (geometry.tile_words() * 8 + geometry.block_bytes() + 160) as f64;
        let banks = limits
            .max_storage_textures_per_shader_stage
            .min(limits.max_sampled_textures_per_shader_stage)
            .min(MOST_BANKS);
        let most = banks as usize * geometry.columns * geometry.rows * geometry.layers;
        if slots > most.min(gpu.largest_binding() / geometry.block_bytes().max(size_of::<Tile>())) as f64 {
            return Err(Error::limit(format!(
                "this world needs {} of GPU memory, which exceeds the limits of {}; use a smaller grid, or --engine cpu or hashlife",
                memory::describe(bytes),
                gpu.name()
            )));
        }
        // A card with memory of its own says so when that runs out. Any other adapter would take the system's.
        if gpu.info.device_type == wgpu::DeviceType::DiscreteGpu && setup.memory.is_none() {
            return Ok(());
        }
        setup.check_memory(bytes, "use a smaller grid, or --engine cpu or hashlife")
    }

    pub fn new(gpu: &Gpu, shape: &Shape, planes: usize, slots: usize, tiles_per_submission: usize) -> Result<Atlas> {
        let geometry = Geometry::new(&gpu.device.limits(), shape, planes, slots);
        let Geometry { columns, rows, layers, banks, .. } = geometry;
        let slot_rows = slots.div_ceil(columns);
        // The GL backend makes a texture of one layer a plain 2D one, which the shaders could not bind.
        let fewest_layers = if gpu.info.backend == wgpu::Backend::Gl { 2 } else { 1 };
        let texture = |bank: usize| {
            let size = wgpu::Extent3d {
                width: (columns * geometry.texels * planes) as u32,
                height: (slot_rows.min(rows) * geometry.height) as u32,
                depth_or_array_layers: (slot_rows.div_ceil(rows) - bank * layers).min(layers).max(fewest_layers) as u32,
            };
            gpu.texture("cells", size, FORMAT, wgpu::TextureUsages::STORAGE_BINDING)
        };
        let textures: [Vec<wgpu::Texture>; 2] = std::array::from_fn(|_| (0..banks).map(texture).collect());
        let (table, awake) = (gpu.storage("tiles", slots * size_of::<Tile>()), gpu.storage("awake", slots * 4));
        let (summaries, blocks) =
            (gpu.storage("summaries", slots * 16), gpu.storage("blocks", slots * geometry.block_bytes()));
        gpu.check()?;

        let array = wgpu::TextureViewDimension::D2Array;
        let bindings = [
            &[Binding::Read, Binding::Write][..],
            &[Binding::Texture(array), Binding::Target(array, FORMAT)].repeat(banks),
        ]
        .concat();
        let group_layout = device::layout(gpu, "atlas", wgpu::ShaderStages::COMPUTE, &bindings);
        let view = |texture: &wgpu::Texture| {
            texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(array), ..Default::default() })
        };
        let groups = [0, 1].map(|side| {
            let views: Vec<_> =
                (0..banks).flat_map(|bank| [view(&textures[side][bank]), view(&textures[1 - side][bank])]).collect();
            let buffers = [table.as_entire_binding(), awake.as_entire_binding()];
            device::bind_group(
                gpu,
                "atlas",
                &group_layout,
                buffers.into_iter().chain(views.iter().map(wgpu::BindingResource::TextureView)),
            )
        });
        gpu.check()?;
        let gpu = gpu.clone();
        Ok(Atlas {
            gpu,
            geometry,
            capacity: slots,
            textures,
            groups,
            group_layout,
            current: 0,
            table,
            awake,
            summaries,
            blocks,
            tiles_per_submission,
        })
    }

    /// Takes the current cells of a smaller atlas.
    pub fn copy_from(&self, old: &Atlas) -> Result<()> {
        self.gpu.wait(self.gpu.submit("grow", |encoder| {
            for (from, to) in old.textures[old.current].iter().zip(&self.textures[self.current]) {
                encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
            }
        }))
    }

    pub fn swap(&mut self) {
        self.current ^= 1;
    }

    pub fn group(&self, reads: Reads) -> &wgpu::BindGroup {
        &self.groups[self.current ^ usize::from(reads == Reads::Spare)]
    }

    /// A kernel that includes the atlas. `buffers` are its bindings after the batch.
    pub fn kernel(&self, name: &'static str, values: Value, buffers: &[Binding]) -> Result<Kernel> {
        let own = [&[Binding::Uniform], buffers].concat();
        self.gpu.kernel(name, self.geometry.source(name, values), Some(&self.group_layout), &own)
    }

    pub fn bind(&self, kernel: &Kernel, batch: Batch, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        kernel.bind(&self.gpu, &[&[&self.gpu.uniform("batch", &batch)], buffers].concat())
    }

    /// Runs a kernel whose first buffer is a list of jobs, with `invocations` for each, in short submissions.
    pub fn run_jobs<T: bytemuck::Pod>(&self, job: JobKind, jobs: &[T], buffers: &[&wgpu::Buffer]) -> Result<()> {
        let JobKind { kernel, reads, invocations, batch } = job;
        let mut earlier = None;
        for jobs in jobs.chunks(self.tiles_per_submission.min(MOST_INVOCATIONS / invocations)) {
            let list = self.gpu.storage_with("jobs", jobs);
            let group = self.bind(kernel, Batch { count: jobs.len() as u32, ..batch }, &[&[&list], buffers].concat());
            earlier.take().map_or(Ok(()), |submission| self.gpu.wait(submission))?;
            earlier = Some(self.gpu.compute("jobs", |pass| {
                pass.set_pipeline(&kernel.pipeline);
                pass.set_bind_group(0, self.group(reads), &[]);
                pass.set_bind_group(1, &group, &[]);
                pass.dispatch_workgroups((jobs.len() * invocations).div_ceil(64) as u32, 1, 1);
            }));
        }
        self.gpu.check()
    }
}

/// How [`Atlas::run_jobs`] is to run a kernel.
pub struct JobKind<'a> {
    pub kernel: &'a Kernel,
    pub reads: Reads,
    pub invocations: usize,
    pub batch: Batch,
}

impl<'a> JobKind<'a> {
    pub fn new(kernel: &'a Kernel, invocations: usize) -> Self {
        Self { kernel, reads: Reads::Current, invocations, batch: Batch::default() }
    }
}
