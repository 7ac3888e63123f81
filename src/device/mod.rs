//! The GPU as a device: opening an adapter, catching its errors, and moving bytes to and from it.

mod adapter;
mod kernel;
mod ledger;
mod readback;
#[cfg(test)]
mod sabotage;
pub mod shaders;
mod sharing;
mod stream;

use crate::platform::IS_BROWSER;
#[cfg(feature = "mpi")]
pub use adapter::own_of;
pub use adapter::{adapters, describe, first_that_opens, instance, may_be_list};
pub use kernel::{Binding, Kernel, bind_group, layout};
pub use sharing::NVIDIA;
pub use stream::{Receipt, SUBMISSION_TIME, Stream};
#[cfg(test)]
pub use {
    adapter::{listed, missing_adapter, rank},
    ledger::default_ceiling,
    sabotage::Fuse,
    sharing::Share,
};

use crate::error::{Error, Remedy, Result};
use crate::ledger::Ledger;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, ThreadId};
use wgpu::BufferUsages;

pub const INTEL: u32 = 0x8086;

/// Held while an instance or a device is made. NVIDIA's driver can crash if two threads do that at once.
static OPENING: Mutex<()> = Mutex::new(());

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
    /// Whether the device also draws a window.
    presents: Arc<AtomicBool>,
    /// Counts the writes to buffers.
    uploads: Arc<AtomicU64>,
    ledger: Ledger,
    ceiling: Arc<OnceLock<u64>>,
    #[cfg(test)]
    pub sabotage: Arc<sabotage::Sabotage>,
}

/// A buffer that no clone or bind group uses after it is dropped. A browser would otherwise free it only with its script's
/// garbage, which can be gigabytes later.
pub struct Transient(pub wgpu::Buffer);

impl Drop for Transient {
    fn drop(&mut self) {
        if IS_BROWSER {
            self.0.destroy();
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gpu {
    pub fn on(adapter: &wgpu::Adapter, limits: wgpu::Limits) -> Result<Gpu> {
        let _turn = locked(&OPENING);
        pollster::block_on(Gpu::request(adapter, limits))
    }

    pub async fn request(adapter: &wgpu::Adapter, limits: wgpu::Limits) -> Result<Gpu> {
        let info = adapter.get_info();
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("vastlife"),
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        });
        let failed =
            |error| Error::failed(format!("{} cannot be opened: {error}", describe(&info))).or([Remedy::OtherAdapter]);
        let (device, queue) = request.await.map_err(failed)?;
        let faults: Arc<Mutex<Faults>> = Arc::default();
        let reported = faults.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            let error = match error {
                wgpu::Error::OutOfMemory { .. } => out_of_memory(),
                other => Error::failed(format!("the GPU reported an error: {other}")),
            };
            locked(&reported).errors.entry(thread::current().id()).or_insert(error);
        }));
        let reported = faults.clone();
        device.set_device_lost_callback(move |_, why| locked(&reported).lost = Some(lost(&why)));
        Ok(Gpu {
            device,
            queue,
            info,
            faults,
            kernels: Arc::default(),
            submitting: Arc::default(),
            presents: Arc::default(),
            uploads: Arc::default(),
            ledger: Ledger::default(),
            ceiling: Arc::default(),
            #[cfg(test)]
            sabotage: Arc::default(),
        })
    }

    pub fn name(&self) -> String {
        describe(&self.info)
    }

    /// Whether the adapter is really the CPU, as lavapipe and WARP are.
    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Whether it has compute shaders and their buffers. WebGL has neither.
    pub fn computes(&self) -> bool {
        self.device.limits().max_storage_buffers_per_shader_stage > 0
    }

    /// Takes any error that the device has reported. A lost device reports every time.
    pub fn check(&self) -> Result<()> {
        let error = locked(&self.faults).errors.remove(&thread::current().id());
        // A lost device first shows as other errors. It is reported as lost only when it is polled.
        if error.is_some() {
            _ = self.try_poll(wgpu::PollType::wait_indefinitely());
        }
        locked(&self.faults).lost.clone().or(error).map_or(Ok(()), Err)
    }

    fn try_poll(&self, how: wgpu::PollType) -> Result<()> {
        // wgpu panics if the device is lost during a poll.
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.device.poll(how)));
        outcome.map_err(|_| lost("it stopped answering"))?.map(drop).map_err(|error| lost(&error.to_string()))
    }

    fn poll(&self, how: wgpu::PollType) -> Result<()> {
        self.check()?;
        let outcome = self.try_poll(how);
        self.check().and(outcome)
    }

    /// Submits what `record` records.
    pub fn submit(&self, label: &str, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> wgpu::SubmissionIndex {
        let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) });
        record(&mut encoder);
        let commands = Some(encoder.finish());
        #[cfg(test)]
        let commands = commands.filter(|_| !self.sabotage.submission.goes_off());
        let _turn = locked(&self.submitting);
        self.queue.submit(commands)
    }

    /// Submits one compute pass.
    pub fn compute(&self, label: &str, record: impl FnOnce(&mut wgpu::ComputePass)) {
        self.submit(label, |encoder| record(&mut compute_pass(encoder, label)));
    }

    /// After an error, wgpu would panic if the surface were asked for a texture.
    pub fn configure(&self, surface: &wgpu::Surface, config: &wgpu::SurfaceConfiguration) -> Result<()> {
        self.presents.store(true, Ordering::Relaxed);
        let _turn = locked(&self.submitting);
        surface.configure(&self.device, config);
        self.check()
    }

    fn buffer(&self, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        #[cfg(test)]
        self.fail_if(&self.sabotage.allocation, out_of_memory);
        #[cfg(test)]
        self.sabotage.buffers_made.fetch_add(1, Ordering::Relaxed);
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    /// A zeroed buffer for shaders, which can also be copied and dispatched from.
    pub fn storage(&self, label: &str, bytes: usize) -> wgpu::Buffer {
        let copied = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.buffer(label, bytes.max(64) as u64, BufferUsages::STORAGE | BufferUsages::INDIRECT | copied)
    }

    /// A buffer of just these values, so that a shader can ask how many there are.
    pub fn storage_with<T: bytemuck::Pod>(&self, label: &str, values: &[T]) -> wgpu::Buffer {
        let bytes = size_of_val(values).max(size_of::<T>());
        let buffer = self.buffer(label, bytes as u64, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        self.write(&buffer, values);
        buffer
    }

    pub fn uniform<T: bytemuck::Pod>(&self, label: &str, value: &T) -> wgpu::Buffer {
        let bytes = size_of::<T>().next_multiple_of(16);
        let buffer = self.buffer(label, bytes as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        self.write(&buffer, &[*value]);
        buffer
    }

    /// Puts values at the start of a buffer, after all that has been submitted and before all that will be.
    pub fn write<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer, values: &[T]) {
        self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(values));
        self.uploads.fetch_add(1, Ordering::Relaxed);
    }

    /// A texture that can be sampled and copied, and used as `more` says.
    pub fn texture(
        &self,
        label: &str,
        size: wgpu::Extent3d,
        format: wgpu::TextureFormat,
        more: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        #[cfg(test)]
        self.fail_if(&self.sabotage.allocation, out_of_memory);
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
}

fn compute_pass<'a>(encoder: &'a mut wgpu::CommandEncoder, label: &str) -> wgpu::ComputePass<'a> {
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None })
}

fn out_of_memory() -> Error {
    Error::limit("the GPU is out of memory").or([Remedy::SmallerSize, Remedy::Engine("cpu")])
}

fn lost(why: &str) -> Error {
    let why = if why.is_empty() { "it was reset or removed" } else { why };
    Error::failed(format!("the GPU device was lost ({why})")).or([Remedy::Engine("cpu")])
}
