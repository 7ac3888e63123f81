//! Bytes on their way back from the device, to be collected later.

use super::{Gpu, Transient, lost};
use crate::error::Result;
use crate::platform;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use web_time::{Duration, Instant};

/// The shortest and longest sleep between two looks at a device that also draws a window.
const SHORTEST_SLEEP: Duration = Duration::from_micros(50);
const LONGEST_SLEEP: Duration = Duration::from_millis(1);

pub struct Readback {
    pub(super) staging: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    /// Whether the buffer could be mapped. Any thread's poll may be the one that sets it.
    mapped: Arc<OnceLock<bool>>,
}

impl Gpu {
    /// A buffer to read back through. It reports any earlier failure to allocate too, while nothing has changed.
    pub fn staging(&self, bytes: u64) -> Result<wgpu::Buffer> {
        let staging = self.buffer("readback", bytes, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        self.check().map(|()| staging)
    }

    /// Submits what `record` records, which includes filling `staging`. It does not wait.
    pub fn read_later(
        &self,
        label: &str,
        staging: wgpu::Buffer,
        record: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Readback {
        let submission = self.submit(label, |encoder| record(encoder, &staging));
        let mapped = Arc::<OnceLock<bool>>::default();
        let set = mapped.clone();
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| {
            _ = set.set(outcome.is_ok());
            platform::wake();
        });
        Readback { staging, submission, mapped }
    }

    /// Whether [`Self::collect`] would not have to wait.
    pub fn has_arrived(&self, readback: &Readback) -> Result<bool> {
        self.poll(wgpu::PollType::Poll)?;
        Ok(readback.mapped.get().is_some())
    }

    /// Waits for a readback, and returns what `take` makes of its bytes.
    pub fn collect<T>(&self, readback: Readback, take: impl FnOnce(&[u8]) -> T) -> Result<T> {
        // A wait inside wgpu holds a lock that presenting a frame needs, so beside a window this thread sleeps instead.
        if !self.presents.load(Ordering::Relaxed) {
            self.poll(wgpu::PollType::Wait { submission_index: Some(readback.submission.clone()), timeout: None })?;
        }
        let began = Instant::now();
        while !self.has_arrived(&readback)? {
            platform::wait((began.elapsed() / 8).clamp(SHORTEST_SLEEP, LONGEST_SLEEP));
        }
        if readback.mapped.get() == Some(&false) {
            return Err(lost("a readback failed"));
        }
        let bytes = readback.staging.get_mapped_range(..).map_err(|_| lost("a readback failed"))?;
        Ok(take(&bytes))
    }

    /// Waits for everything that has been submitted.
    pub fn finish(&self) -> Result<()> {
        let readback =
            self.read_later("finish", self.staging(4)?, |encoder, staging| encoder.clear_buffer(staging, 0, None));
        self.collect(readback, |_| ())
    }

    /// Waits for the device, and returns a texture of four-byte texels, row by row.
    pub fn read_texture(&self, texture: &wgpu::Texture) -> Result<Vec<u32>> {
        let pitch = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
        let staging = Transient(self.staging(u64::from(pitch) * u64::from(texture.height()))?);
        let readback = self.read_later("texture", staging.0.clone(), |encoder, buffer| {
            let target = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
        });
        self.collect(readback, |bytes| {
            bytes.chunks(pitch as usize).flat_map(|row| values(&row[..4 * texture.width() as usize])).collect()
        })
    }
}

pub(super) fn values<T: bytemuck::Pod>(bytes: &[u8]) -> impl Iterator<Item = T> {
    bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned)
}
