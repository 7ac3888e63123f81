//! One world's submissions, counted by the device itself.
//!
//! A driver may drop work and say nothing: on Metal a command buffer that failed counts as finished. So each
//! submission adds to a tally on the device (`shaders/tally.wgsl`), the host keeps the same sum, and every readback
//! brings the tally with it. Once the two differ, or a change is left half made, the stream only gives errors.

use super::readback::{Readback, values};
use super::{Binding, Gpu, Kernel, lost};
use crate::error::{Error, ErrorKind, Result};
use minijinja::context;
use std::cell::{Cell, OnceCell};

/// The bytes before a readback's values, which hold the tally.
const HEADER: u64 = 16;

pub struct Stream {
    pub gpu: Gpu,
    /// For kernels to add their own work to.
    pub tally: wgpu::Buffer,
    serial: wgpu::Buffer,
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
    serial: u32,
    expected: u32,
}

impl Stream {
    pub fn new(gpu: &Gpu) -> Result<Stream> {
        let kernel = gpu.kernel("tally", context! {}, None, &[Binding::Read, Binding::Write])?;
        let (serial, tally) = (gpu.storage("serial", 4), gpu.storage("tally", 4));
        let group = kernel.bind(gpu, &[&serial, &tally]);
        let (submitted, expected, proven, fault) = Default::default();
        gpu.check().map(|()| Stream {
            gpu: gpu.clone(),
            tally,
            serial,
            kernel,
            group,
            submitted,
            expected,
            proven,
            fault,
        })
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
        let staging = self.gpu.staging(HEADER + bytes)?;
        let serial = self.submitted.get().wrapping_add(1);
        let expected = self.expected.get().wrapping_add(serial).wrapping_add(work);
        self.submitted.set(serial);
        self.expected.set(expected);
        self.gpu.write(&self.serial, &[serial]);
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
        self.gpu.check().map(|()| Receipt { readback, serial, expected }).map_err(|error| self.spoil(error))
    }

    pub fn has_arrived(&self, receipt: &Receipt) -> Result<bool> {
        #[cfg(test)]
        if self.gpu.sabotage.slow.load(std::sync::atomic::Ordering::Relaxed) {
            return Ok(false);
        }
        self.gpu.has_arrived(&receipt.readback).map_err(|error| self.spoil(error))
    }

    /// Waits for a submission, checks the tally, and returns what was read.
    pub fn collect<T: bytemuck::Pod>(&self, Receipt { readback, serial, expected }: Receipt) -> Result<Vec<T>> {
        let checked = |bytes: &[u8]| match values::<u32>(bytes).next() == Some(expected) {
            true => Ok(values(&bytes[HEADER as usize..]).collect()),
            false => Err(lost("it did not run all the work that it was given")),
        };
        let values = self.gpu.collect(readback, checked).flatten().map_err(|error| self.spoil(error))?;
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
