//! One world's submissions, counted by the device itself.
//!
//! A driver may drop work and say nothing: on Metal a command buffer that failed counts as finished. So each
//! submission adds to a tally on the device (`shaders/tally.wgsl`), the host keeps the same sum, and every readback
//! brings the tally with it. Once the two differ, or a change is left half made, the stream only gives errors.
//!
//! Stepping a full grid makes no buffer and uploads nothing, so it goes on even if another program has filled the card.

use super::readback::{Readback, values};
use super::{Binding, Gpu, Kernel, Transient, lost};
use crate::error::{Error, ErrorKind, Result};
use minijinja::context;
use std::cell::{Cell, OnceCell, RefCell};
use std::sync::atomic::Ordering;
use std::time::Duration;

/// How long a submission should take: far below the two seconds after which Windows resets a GPU.
pub const SUBMISSION_TIME: Duration = Duration::from_millis(20);
/// The bytes before a readback's values, which hold the tally.
const HEADER: u64 = 16;
/// The size of the readback buffers that are used again and again.
const SMALL: u64 = 64;

pub struct Stream {
    pub gpu: Gpu,
    /// For kernels to add their own work to.
    pub tally: wgpu::Buffer,
    /// What each submission adds to the tally, on the device and here. It is renewed after any upload, and in the same
    /// way, so that a lost upload shows too.
    stamp: (wgpu::Buffer, Cell<u32>),
    /// The device's count of uploads when the stamp was last renewed.
    uploads: Cell<Option<u64>>,
    spare_staging: RefCell<Vec<wgpu::Buffer>>,
    kernel: Kernel,
    group: wgpu::BindGroup,
    submitted: Cell<u32>,
    expected: Cell<u32>,
    /// The serial number of the last receipt that was collected.
    proven: Cell<u32>,
    fault: OnceCell<Error>,
}

/// Proof to come that a submission, and every one before it, has run.
pub struct Receipt {
    readback: Readback,
    /// How many were read, after the header.
    bytes: u64,
    serial: u32,
    expected: u32,
}

impl Stream {
    pub fn new(gpu: &Gpu) -> Result<Stream> {
        let kernel = gpu.kernel("tally", context! {}, None, &[Binding::Read, Binding::Write])?;
        let stamp = gpu.storage("stamp", 4);
        let tally = gpu.storage("tally", 4);
        let group = kernel.bind(gpu, &[&stamp, &tally]);
        gpu.check().map(|()| Stream {
            gpu: gpu.clone(),
            tally,
            stamp: (stamp, Cell::default()),
            uploads: Cell::default(),
            spare_staging: RefCell::default(),
            kernel,
            group,
            submitted: Cell::default(),
            expected: Cell::default(),
            proven: Cell::default(),
            fault: OnceCell::new(),
        })
    }

    fn staging(&self, bytes: u64) -> Result<wgpu::Buffer> {
        match self.spare_staging.borrow_mut().pop_if(|_| bytes <= SMALL) {
            Some(staging) => self.gpu.check().map(|()| staging),
            None => self.gpu.staging(bytes.max(SMALL)),
        }
    }

    /// The stamp of the submission with this serial number.
    fn stamp(&self, serial: u32) -> u32 {
        let (buffer, stamp) = &self.stamp;
        let uploads = self.gpu.uploads.load(Ordering::Relaxed);
        if self.uploads.replace(Some(uploads)) != Some(uploads) {
            // Odd, so that no number of submissions adds nothing.
            stamp.set(serial << 1 | 1);
            self.gpu.queue.write_buffer(buffer, 0, &stamp.get().to_le_bytes());
        }
        stamp.get()
    }

    /// Gives up on the world: `error` came at a point after which its cells cannot be trusted.
    pub fn spoil(&self, error: Error) -> Error {
        let fatal = || if error.kind() == ErrorKind::Failed { error } else { lost(&error.to_string()) };
        self.fault.get_or_init(fatal).clone()
    }

    /// Submits a compute pass whose kernels add `work` to the tally, and reads back the first bytes of a buffer after
    /// it. It does not wait.
    pub fn submit(
        &self,
        label: &str,
        work: u32,
        record: impl FnOnce(&mut wgpu::ComputePass),
        read: Option<(&wgpu::Buffer, usize)>,
    ) -> Result<Receipt> {
        self.fault.get().cloned().map_or(Ok(()), Err)?;
        let bytes = read.map_or(0, |(_, bytes)| bytes as u64);
        let staging = self.staging(HEADER + bytes)?;
        let serial = self.submitted.get().wrapping_add(1);
        let expected = self.expected.get().wrapping_add(self.stamp(serial)).wrapping_add(work);
        self.submitted.set(serial);
        self.expected.set(expected);
        let readback = self.gpu.read_later(label, staging, |encoder, staging| {
            // One pass for both, since wgpu gives each pass a command buffer of its own.
            let mut pass = super::compute_pass(encoder, label);
            record(&mut pass);
            pass.set_pipeline(&self.kernel.pipeline);
            pass.set_bind_group(0, &self.group, &[]);
            pass.dispatch_workgroups(1, 1, 1);
            drop(pass);
            encoder.copy_buffer_to_buffer(&self.tally, 0, staging, 0, HEADER);
            if let Some((buffer, 1..)) = read {
                encoder.copy_buffer_to_buffer(buffer, 0, staging, HEADER, bytes);
            }
        });
        self.gpu.check().map(|()| Receipt { readback, bytes, serial, expected }).map_err(|error| self.spoil(error))
    }

    pub fn has_arrived(&self, receipt: &Receipt) -> Result<bool> {
        #[cfg(test)]
        if self.gpu.sabotage.slow.load(Ordering::Relaxed) {
            return Ok(false);
        }
        self.gpu.has_arrived(&receipt.readback).map_err(|error| self.spoil(error))
    }

    /// Waits for a submission, checks the tally, and returns what was read.
    pub fn collect<T: bytemuck::Pod>(&self, Receipt { readback, bytes, serial, expected }: Receipt) -> Result<Vec<T>> {
        let checked = |read: &[u8]| match values::<u32>(read).next() == Some(expected) {
            true => Ok(values(&read[HEADER as usize..][..bytes as usize]).collect()),
            false => Err(lost("it did not run all the work that it was given")),
        };
        let staging = readback.staging.clone();
        let values = self.gpu.collect(readback, checked).flatten().map_err(|error| self.spoil(error))?;
        if staging.size() == SMALL {
            staging.unmap();
            self.spare_staging.borrow_mut().push(staging);
        } else {
            drop(Transient(staging));
        }
        self.proven.set(serial);
        Ok(values)
    }

    pub fn wait(&self, receipt: Receipt) -> Result<()> {
        self.collect::<u32>(receipt).map(drop)
    }

    /// Waits for the device, and returns the first `count` values in a buffer.
    pub fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer, count: usize) -> Result<Vec<T>> {
        self.collect(self.submit("readback", 0, |_| (), Some((buffer, count * size_of::<T>())))?)
    }

    /// Waits for everything that has been submitted, and checks that it ran.
    pub fn finish(&self) -> Result<()> {
        if self.proven == self.submitted && self.fault.get().is_none() {
            return self.gpu.check();
        }
        self.wait(self.submit("finish", 0, |_| (), None)?)
    }
}
