//! An array of words for `shaders/draw.wgsl`. It is a buffer, or under WebGL, which has none, the rows of a texture.

use crate::device::{Binding, Gpu};
use crate::engine::Values;

/// The texels in a row, on a device that has room for them.
const ROW: u32 = 4096;

#[derive(Clone)]
pub enum Words {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
}

impl Words {
    pub fn binding(gpu: &Gpu) -> Binding {
        if gpu.computes() { Binding::Read } else { Binding::Texture(wgpu::TextureViewDimension::D2) }
    }

    pub fn upload(gpu: &Gpu, label: &str, words: &[u32]) -> Words {
        if gpu.computes() {
            return Words::Buffer(gpu.storage_with(label, words));
        }
        let width = ROW.min(gpu.device.limits().max_texture_dimension_2d);
        let height = (words.len() as u32).div_ceil(width).max(1);
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let texture = gpu.texture(label, size, wgpu::TextureFormat::R32Uint, wgpu::TextureUsages::empty());
        let mut rows = words.to_vec();
        rows.resize((width * height) as usize, 0);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * width), rows_per_image: None };
        gpu.queue.write_texture(texture.as_image_copy(), bytemuck::cast_slice(&rows), layout, size);
        Words::Texture(texture.create_view(&Default::default()))
    }

    pub fn of(gpu: &Gpu, raster: &Values) -> Words {
        match raster {
            Values::Device(buffer) => Words::Buffer(buffer.0.clone()),
            Values::Host(values) => Words::upload(gpu, "raster", values),
        }
    }

    pub fn resource(&self) -> wgpu::BindingResource<'_> {
        match self {
            Words::Buffer(buffer) => buffer.as_entire_binding(),
            Words::Texture(view) => wgpu::BindingResource::TextureView(view),
        }
    }
}
