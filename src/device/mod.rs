//! The GPU as a device: choosing an adapter, catching its errors, and moving bytes to and from it.

mod kernel;
pub mod shaders;

pub use kernel::{Binding, Kernel, bind_group, layout};

use crate::error::{Error, Result, quoted};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, ThreadId};

const NO_ADAPTER: &str = "no GPU adapter was found; install a Vulkan driver (on Debian, mesa-vulkan-drivers), \
                          check WGPU_BACKEND, or use --engine cpu";

/// An instance that honours `WGPU_BACKEND`. The GL backend needs `display` to draw in a window.
pub fn instance(display: Option<Box<dyn wgpu::wgt::WgpuHasDisplayHandle>>) -> wgpu::Instance {
    // No flags: checking indirect dispatches costs a dispatch each, and ours come from our own shader.
    let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
    wgpu::Instance::new(
        wgpu::InstanceDescriptor { flags: wgpu::InstanceFlags::empty(), display, ..defaults }.with_env(),
    )
}

/// The adapters that can run compute shaders, the likeliest to be fast first.
pub fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    use wgpu::DeviceType::*;
    let mut found = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    found.retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    found.sort_by_cached_key(|adapter| {
        let info = adapter.get_info();
        let rank =
            [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu].iter().position(|&kind| kind == info.device_type);
        (info.device_type == Cpu, info.backend == wgpu::Backend::Gl, rank)
    });
    found
}

pub fn describe(info: &wgpu::AdapterInfo) -> String {
    format!("{} ({:?})", info.name, info.backend)
}

/// The adapter that `wanted` names by index or by part of its name, or else the first that `suits`.
pub fn choose(
    instance: &wgpu::Instance,
    wanted: Option<&str>,
    suits: impl Fn(&wgpu::Adapter) -> bool,
) -> Result<wgpu::Adapter> {
    let found = adapters(instance);
    let Some(wanted) = wanted else {
        return found.into_iter().find(suits).ok_or_else(|| Error::input(NO_ADAPTER));
    };
    let named =
        |adapter: &&wgpu::Adapter| describe(&adapter.get_info()).to_lowercase().contains(&wanted.to_lowercase());
    let chosen = wanted.parse().ok().and_then(|index: usize| found.get(index));
    // A small number is an index even if there is no such adapter; a large one is a model number.
    let chosen =
        chosen.or_else(|| found.iter().find(named).filter(|_| wanted.parse::<usize>().map_or(true, |n| n > 99)));
    chosen
        .cloned()
        .ok_or_else(|| Error::input(format!("no adapter matches {}; `vastlife adapters` lists them", quoted(wanted))))
}

/// What the device has reported.
#[derive(Default)]
struct Faults {
    /// The first error of each thread. wgpu reports it on the thread whose call failed, and only that one may take it.
    errors: FxHashMap<ThreadId, Error>,
    lost: Option<Error>,
}

/// An open device. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    faults: Arc<Mutex<Faults>>,
    kernels: Arc<Mutex<kernel::Cache>>,
    /// Held while submitting. wgpu refuses to configure a surface if another thread submits meanwhile.
    submitting: Arc<Mutex<()>>,
}

impl Gpu {
    /// Opens an adapter for work with no window.
    pub fn open(wanted: Option<&str>) -> Result<Gpu> {
        let adapter = choose(&instance(None), wanted, |_| true)?;
        Self::on(&adapter, adapter.limits())
    }

    pub fn on(adapter: &wgpu::Adapter, limits: wgpu::Limits) -> Result<Gpu> {
        let info = adapter.get_info();
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("vastlife"),
            required_features: adapter.features() & wgpu::Features::SUBGROUP,
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        });
        let failed =
            |error| Error::failed(format!("{} cannot be opened: {error}; try another --adapter", describe(&info)));
        let (device, queue) = pollster::block_on(request).map_err(failed)?;
        let faults: Arc<Mutex<Faults>> = Arc::default();
        let reported = faults.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            let error = match error {
                wgpu::Error::OutOfMemory { .. } => {
                    Error::limit("the GPU is out of memory; use a smaller grid, or --engine cpu")
                }
                other => Error::failed(format!("the GPU reported an error: {other}")),
            };
            reported
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .errors
                .entry(thread::current().id())
                .or_insert(error);
        }));
        let reported = faults.clone();
        device.set_device_lost_callback(move |_, why| {
            reported.lock().unwrap_or_else(PoisonError::into_inner).lost = Some(lost(&why));
        });
        Ok(Gpu { device, queue, info, faults, kernels: Arc::default(), submitting: Arc::default() })
    }

    pub fn name(&self) -> String {
        describe(&self.info)
    }

    /// Whether the adapter is really the CPU, as lavapipe and WARP are.
    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Takes any error that the device has reported. A lost device reports every time.
    pub fn check(&self) -> Result<()> {
        let faults = || self.faults.lock().unwrap_or_else(PoisonError::into_inner);
        let error = faults().errors.remove(&thread::current().id());
        // A lost device first shows as other errors. It is reported as lost only when it is polled.
        if error.is_some() {
            _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                self.device.poll(wgpu::PollType::wait_indefinitely())
            }));
        }
        faults().lost.clone().or(error).map_or(Ok(()), Err)
    }

    /// Submits what `record` records.
    pub fn submit(&self, label: &str, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> wgpu::SubmissionIndex {
        let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) });
        record(&mut encoder);
        let commands = encoder.finish();
        let _turn = self.submitting.lock().unwrap_or_else(PoisonError::into_inner);
        self.queue.submit([commands])
    }

    pub fn configure(&self, surface: &wgpu::Surface, config: &wgpu::SurfaceConfiguration) {
        let _turn = self.submitting.lock().unwrap_or_else(PoisonError::into_inner);
        surface.configure(&self.device, config);
    }

    /// Submits one compute pass.
    pub fn compute(&self, label: &str, record: impl FnOnce(&mut wgpu::ComputePass)) -> wgpu::SubmissionIndex {
        self.submit(label, |encoder| {
            record(
                &mut encoder
                    .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None }),
            );
        })
    }

    pub fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        self.check()?;
        // wgpu panics if the device is lost during a wait.
        let poll = || self.device.poll(wgpu::PollType::Wait { submission_index: Some(submission), timeout: None });
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(poll));
        self.check()?;
        outcome.map_err(|_| lost("it stopped answering"))?.map(drop).map_err(|error| lost(&error.to_string()))
    }

    /// A zeroed buffer for shaders, which can also be copied to and from.
    pub fn buffer(&self, label: &str, bytes: usize, more: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST | more;
        let size = bytes.max(64) as u64;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn storage(&self, label: &str, bytes: usize) -> wgpu::Buffer {
        self.buffer(label, bytes, wgpu::BufferUsages::empty())
    }

    pub fn storage_with<T: bytemuck::Pod>(&self, label: &str, values: &[T]) -> wgpu::Buffer {
        let buffer = self.storage(label, size_of_val(values));
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(values));
        buffer
    }

    pub fn uniform<T: bytemuck::Pod>(&self, label: &str, value: &T) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let size = size_of::<T>() as u64;
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        });
        self.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(value));
        buffer
    }

    /// A texture that can be sampled and copied, and used as `more` says.
    pub fn texture(
        &self,
        label: &str,
        size: wgpu::Extent3d,
        format: wgpu::TextureFormat,
        more: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING
                | wgpu::TextureUsages::COPY_SRC
                | wgpu::TextureUsages::COPY_DST
                | more,
            view_formats: &[],
        })
    }

    /// The most bytes that a shader can be given in one buffer.
    pub fn largest_binding(&self) -> usize {
        let limits = self.device.limits();
        usize::try_from(limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)).unwrap_or(usize::MAX)
    }

    /// Waits for the device, and returns the first `count` values in a buffer.
    pub fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer, count: usize) -> Result<Vec<T>> {
        let size = (count * size_of::<T>()) as u64;
        self.read_with(size, |encoder, staging| encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, size))
    }

    /// Waits for the device, and returns a texture of four-byte texels, row by row.
    pub fn read_texture(&self, texture: &wgpu::Texture) -> Result<Vec<u32>> {
        let pitch = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
        let padded: Vec<u32> = self.read_with(u64::from(pitch) * u64::from(texture.height()), |encoder, buffer| {
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
        })?;
        Ok(padded.chunks(pitch as usize / 4).flat_map(|row| &row[..texture.width() as usize]).copied().collect())
    }

    /// Returns the `size` bytes that `copy` puts in a staging buffer.
    fn read_with<T: bytemuck::Pod>(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<T>> {
        if size == 0 {
            return Ok(Vec::new());
        }
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size,
            usage,
            mapped_at_creation: false,
        });
        let submission = self.submit("readback", |encoder| copy(encoder, &staging));
        let (sender, mapped) = std::sync::mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        self.wait(submission)?;
        // Another thread's poll may be the one that runs the callback.
        mapped.recv().ok().and_then(Result::ok).ok_or_else(|| lost("a readback failed"))?;
        let bytes = staging.get_mapped_range(..).map_err(|error| lost(&error.to_string()))?;
        Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }
}

fn lost(why: &str) -> Error {
    let why = if why.is_empty() { "it was reset or removed" } else { why };
    Error::failed(format!(
        "the GPU device was lost ({why}); carry on from the last snapshot or checkpoint with --engine cpu"
    ))
}
