//! Makes a sound device fail in the ways that real ones do, for the tests.

use super::Gpu;
use crate::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// A countdown to one injected failure. It fires once, when it has been checked so many times.
#[derive(Default)]
pub struct Fuse(AtomicU64);

impl Fuse {
    pub fn set(&self, looks: u64) {
        self.0.store(looks, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed) > 0
    }

    pub fn goes_off(&self) -> bool {
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)) == Ok(1)
    }
}

#[derive(Default)]
pub struct Sabotage {
    /// A submission is not run, and nothing is said.
    pub submission: Fuse,
    /// One dispatch of a step kernel is not run, though the rest of its submission is.
    pub dispatch: Fuse,
    /// A buffer or texture is refused for want of memory.
    pub allocation: Fuse,
    /// No submission is seen to finish until it is waited for.
    pub slow: AtomicBool,
    /// A step kernel does not compile.
    pub compilation: Fuse,
    pub buffers_made: AtomicU64,
}

impl Gpu {
    /// The same device, with a ledger and fuses that no other test shares.
    pub fn apart(&self) -> Gpu {
        Gpu { ledger: Default::default(), uploads: Default::default(), sabotage: Default::default(), ..self.clone() }
    }

    /// [`Self::apart`], described as a card with memory of its own.
    pub fn as_card(&self) -> Gpu {
        let info = wgpu::AdapterInfo {
            device_type: wgpu::DeviceType::DiscreteGpu,
            name: "a card".into(),
            ..self.info.clone()
        };
        Gpu { info, ceiling: Default::default(), ..self.apart() }
    }

    /// The same, with only so many bytes for worlds.
    pub fn with_ceiling(self, bytes: u64) -> Gpu {
        Gpu { ceiling: Arc::new(bytes.into()), ..self }
    }

    /// How many buffers have been made or written to.
    pub fn buffers_touched(&self) -> u64 {
        self.sabotage.buffers_made.load(Ordering::Relaxed) + self.uploads.load(Ordering::Relaxed)
    }

    /// Reports `error` as the driver would, if the fuse goes off.
    pub(super) fn fail_if(&self, fuse: &Fuse, error: impl FnOnce() -> Error) {
        if fuse.goes_off() {
            super::locked(&self.faults).errors.entry(std::thread::current().id()).or_insert_with(error);
        }
    }
}
