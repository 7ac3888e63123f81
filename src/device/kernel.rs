//! Compute pipelines and their bindings.

use super::{Gpu, locked, shaders};
use crate::error::Result;
use minijinja::Value;
use rustc_hash::FxHashMap;

/// Compiled kernels by name and parameters, so that asking for one again renders and compiles nothing.
pub(super) type Cache = FxHashMap<(&'static str, Value), Kernel>;
const MOST_CACHED: usize = 1024;

/// What a binding holds. Bindings are numbered in the order in which they are listed.
#[derive(Clone, Copy, Debug)]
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
    pub bindings: &'static [Binding],
    label: &'static str,
}

impl Kernel {
    pub fn bind(&self, gpu: &Gpu, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        self.bind_resources(gpu, buffers.iter().map(|buffer| buffer.as_entire_binding()))
    }

    /// Makes this the pass's kernel, with a shared bind group and its own.
    pub fn set(&self, pass: &mut wgpu::ComputePass, shared: &wgpu::BindGroup, own: &wgpu::BindGroup) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, shared, &[]);
        pass.set_bind_group(1, own, &[]);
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
    /// Compiles a shader with its holes filled from `values`, or finds it compiled.
    pub fn kernel(
        &self,
        label: &'static str,
        values: Value,
        shared: Option<&wgpu::BindGroupLayout>,
        bindings: &'static [Binding],
    ) -> Result<Kernel> {
        #[cfg(test)]
        if label == "block" || label == "strip" {
            self.fail_if(&self.sabotage.compilation, || crate::error::Error::failed("the shader was refused"));
            self.check()?;
        }
        let key = (label, values);
        if let Some(kernel) = locked(&self.kernels).get(&key) {
            return Ok(kernel.clone());
        }
        let own = layout(self, label, wgpu::ShaderStages::COMPUTE, bindings);
        let groups: Vec<_> = shared.into_iter().chain([&own]).map(Some).collect();
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts: &groups,
            immediate_size: 0,
        });
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(label),
            source: wgpu::ShaderSource::Wgsl(shaders::source(label, &key.1).into()),
        };
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: Some(&layout),
            module: &self.device.create_shader_module(descriptor),
            entry_point: Some("main"),
            // Our kernels write workgroup memory before they read it.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        self.check()?;
        let kernel = Kernel { pipeline, own, bindings, label };
        let mut cache = locked(&self.kernels);
        if cache.len() >= MOST_CACHED {
            cache.clear();
        }
        cache.insert(key, kernel.clone());
        Ok(kernel)
    }
}
