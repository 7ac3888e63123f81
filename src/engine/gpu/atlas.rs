//! The ping-pong textures and the per-slot buffers, as `shaders/atlas.wgsl` describes them.

use super::geometry::Geometry;
use super::layout::Tile;
use crate::device::{self, Binding, Gpu, Kernel};
use crate::error::Result;
use crate::ledger::Lease;
use crate::platform::IS_BROWSER;
use minijinja::Value;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
const ARRAY: wgpu::TextureViewDimension = wgpu::TextureViewDimension::D2Array;

/// Which textures a dispatch reads; it writes the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reads {
    Current,
    Spare,
    /// It has only the table of tiles and their flags, so that wgpu has no textures to keep track of.
    NoCells,
}

pub struct Atlas {
    pub gpu: Gpu,
    pub geometry: Geometry,
    pub capacity: usize,
    pub lease: Lease,
    /// For each side, its banks.
    views: [Vec<wgpu::TextureView>; 2],
    /// Group `i` reads side `i`, and the third has no textures.
    groups: Vec<wgpu::BindGroup>,
    group_layout: wgpu::BindGroupLayout,
    table_layout: wgpu::BindGroupLayout,
    current: usize,
    pub table: wgpu::Buffer,
    pub awake: wgpu::Buffer,
    /// The two levels of the density pyramid: see `shaders/summarise.wgsl`.
    pub summaries: wgpu::Buffer,
    pub pieces: wgpu::Buffer,
}

/// See [`device::Transient`].
impl Drop for Atlas {
    fn drop(&mut self) {
        if IS_BROWSER {
            self.views.iter().flatten().for_each(|view| view.texture().destroy());
            self.pieces.destroy();
        }
    }
}

impl Atlas {
    pub fn new(gpu: &Gpu, geometry: Geometry, capacity: usize, lease: Lease) -> Result<Atlas> {
        let Geometry { columns, rows, layers, banks, .. } = geometry;
        let slot_rows = capacity.div_ceil(columns);
        // The GL backend makes a texture of one layer a plain 2D one, which the shaders could not bind.
        let fewest_layers = if gpu.info.backend == wgpu::Backend::Gl { 2 } else { 1 };
        let view = |bank: usize| {
            let size = wgpu::Extent3d {
                width: (columns * geometry.texels * geometry.planes) as u32,
                height: (slot_rows.min(rows) * geometry.height) as u32,
                depth_or_array_layers: (slot_rows.div_ceil(rows) - bank * layers).min(layers).max(fewest_layers) as u32,
            };
            gpu.texture("cells", size, FORMAT, wgpu::TextureUsages::STORAGE_BINDING)
                .create_view(&wgpu::TextureViewDescriptor { dimension: Some(ARRAY), ..Default::default() })
        };
        let textures = [Binding::Texture(ARRAY), Binding::Target(ARRAY, FORMAT)].repeat(banks);
        let bindings = [&[Binding::Read, Binding::Write][..], &textures].concat();
        let mut atlas = Atlas {
            gpu: gpu.clone(),
            geometry,
            capacity,
            lease,
            views: std::array::from_fn(|_| (0..banks).map(view).collect()),
            groups: Vec::new(),
            group_layout: device::layout(gpu, "atlas", wgpu::ShaderStages::COMPUTE, &bindings),
            table_layout: device::layout(gpu, "tiles", wgpu::ShaderStages::COMPUTE, &bindings[..2]),
            current: 0,
            table: gpu.storage("tiles", capacity * size_of::<Tile>()),
            awake: gpu.storage("awake", capacity * 4),
            summaries: gpu.storage("summaries", capacity * 16),
            pieces: gpu.storage("pieces", capacity * geometry.piece_bytes()),
        };
        atlas.groups = (0..2).map(|side| atlas.group_between(&atlas.views[side], 1 - side)).collect();
        let buffers = [&atlas.table, &atlas.awake].map(wgpu::Buffer::as_entire_binding);
        atlas.groups.push(device::bind_group(gpu, "tiles", &atlas.table_layout, buffers));
        gpu.check_headroom().map(|()| atlas)
    }

    fn group_between<'a>(
        &'a self,
        read: impl IntoIterator<Item = &'a wgpu::TextureView>,
        side: usize,
    ) -> wgpu::BindGroup {
        let views = read.into_iter().zip(&self.views[side]).flat_map(|(read, written)| [read, written]);
        let buffers = [self.table.as_entire_binding(), self.awake.as_entire_binding()];
        let resources = buffers.into_iter().chain(views.map(wgpu::BindingResource::TextureView));
        device::bind_group(&self.gpu, "atlas", &self.group_layout, resources)
    }

    /// A group that reads the current cells of a smaller atlas, and writes this one's.
    pub fn group_from(&self, old: &Atlas) -> wgpu::BindGroup {
        let unread = &self.views[self.current ^ 1][old.geometry.banks..];
        self.group_between(old.views[old.current].iter().chain(unread), self.current)
    }

    pub fn swap(&mut self) {
        self.current ^= 1;
    }

    pub fn group(&self, reads: Reads) -> &wgpu::BindGroup {
        match reads {
            Reads::Current => &self.groups[self.current],
            Reads::Spare => &self.groups[self.current ^ 1],
            Reads::NoCells => &self.groups[2],
        }
    }

    /// A kernel that includes the atlas, and is run with [`Reads::NoCells`].
    pub fn table_kernel(&self, name: &'static str, values: Value, bindings: &'static [Binding]) -> Result<Kernel> {
        self.gpu.kernel(name, self.geometry.values(values), Some(&self.table_layout), bindings)
    }

    /// A kernel that includes the atlas.
    pub fn kernel(&self, name: &'static str, values: Value, bindings: &'static [Binding]) -> Result<Kernel> {
        self.gpu.kernel(name, self.geometry.values(values), Some(&self.group_layout), bindings)
    }
}
