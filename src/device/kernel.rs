//! Compute pipelines and their bindings.

use super::Gpu;
use crate::error::Result;
use rustc_hash::FxHashMap;

/// Compiled kernels by source, so that a new engine on the same device starts at once.
pub(super) type Cache = FxHashMap<String, Kernel>;
const MOST_CACHED: usize = 256;

/// What a binding holds. Bindings are numbered in the order in which they are listed.
#[derive(Clone, Copy)]
pub enum Binding {
    Uniform,
    Read,
    Write,
    /// A texture of unsigned integers that is read with `textureLoad`.
    Texture(wgpu::TextureViewDimension),
    /// A write-only storage texture.
    Target(wgpu::TextureViewDimension, wgpu::TextureFormat),
}

pub fn layout(gpu: &Gpu, label: &str, visibility: wgpu::ShaderStages, bindings: &[Binding]) -> wgpu::BindGroupLayout {
    let buffer = |ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let entry = |(binding, kind): (u32, &Binding)| {
        let ty = match *kind {
            Binding::Uniform => buffer(wgpu::BufferBindingType::Uniform),
            Binding::Read => buffer(wgpu::BufferBindingType::Storage { read_only: true }),
            Binding::Write => buffer(wgpu::BufferBindingType::Storage { read_only: false }),
            Binding::Texture(view_dimension) => wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Uint,
                view_dimension,
                multisampled: false,
            },
            Binding::Target(view_dimension, format) => wgpu::BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format,
                view_dimension,
            },
        };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    };
    let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

pub fn bind_group<'a>(
    gpu: &Gpu,
    label: &str,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
}

/// A compute pipeline whose entry point is `main`.
#[derive(Clone)]
pub struct Kernel {
    pub pipeline: wgpu::ComputePipeline,
    /// The layout of the kernel's own bind group, which follows any shared one.
    own: wgpu::BindGroupLayout,
    /// How many bindings that group has.
    pub bindings: usize,
    label: &'static str,
}

impl Kernel {
    pub fn bind(&self, gpu: &Gpu, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        self.bind_resources(gpu, buffers.iter().map(|buffer| buffer.as_entire_binding()))
    }

    pub fn bind_resources<'a>(
        &self,
        gpu: &Gpu,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        bind_group(gpu, self.label, &self.own, resources)
    }
}

impl Gpu {
    /// Compiles `source`, or finds it compiled.
    pub fn kernel(
        &self,
        label: &'static str,
        source: String,
        shared: Option<&wgpu::BindGroupLayout>,
        own: &[Binding],
    ) -> Result<Kernel> {
        let cache = || self.kernels.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(kernel) = cache().get(&source) {
            return Ok(kernel.clone());
        }
        let bindings = own.len();
        let own = layout(self, label, wgpu::ShaderStages::COMPUTE, own);
        let groups: Vec<_> = shared.into_iter().chain([&own]).map(Some).collect();
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts: &groups,
            immediate_size: 0,
        });
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(label),
            source: wgpu::ShaderSource::Wgsl(source.as_str().into()),
        };
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: Some(&layout),
            module: &self.device.create_shader_module(descriptor),
            entry_point: Some("main"),
            compilation_options: Default::default(),
            cache: None,
        });
        self.check()?;
        let (kernel, mut cache) = (Kernel { pipeline, own, bindings, label }, cache());
        if cache.len() >= MOST_CACHED {
            cache.clear();
        }
        cache.insert(source, kernel.clone());
        Ok(kernel)
    }
}
