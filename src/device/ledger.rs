//! The memory that worlds hold on a device, all of them together, and the ceiling on it.

use super::Gpu;
use crate::memory;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Where Linux lists its graphics cards.
const CARDS: &str = "/sys/class/drm";

/// Bytes that count as held until this is dropped.
pub struct Lease {
    pub bytes: u64,
    held: Arc<AtomicU64>,
}

impl Lease {
    pub fn end(&mut self) {
        self.held.fetch_sub(std::mem::take(&mut self.bytes), Ordering::Relaxed);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.end();
    }
}

/// A card's own memory, where its kernel driver publishes that, as AMD's does.
fn card_memory(info: &wgpu::AdapterInfo, cards: &Path) -> Option<u64> {
    cards.read_dir().ok()?.flatten().find_map(|card| {
        let read = |name: &str| std::fs::read_to_string(card.path().join("device").join(name)).ok();
        let is = |name: &str, id: u32| read(name).is_some_and(|text| text.trim() == format!("{id:#06x}"));
        read("mem_info_vram_total")
            .filter(|_| is("vendor", info.vendor) && is("device", info.device))?
            .trim()
            .parse()
            .ok()
    })
}

/// The most bytes for worlds on an adapter, when the user names no ceiling.
pub fn default_ceiling(info: &wgpu::AdapterInfo, cards: &Path) -> u64 {
    if info.device_type != wgpu::DeviceType::DiscreteGpu {
        return memory::default_ceiling();
    }
    match card_memory(info, cards) {
        Some(bytes) => bytes / 10 * 9,
        // These backends hold each allocation to the driver's own budget: see `instance`.
        None if matches!(info.backend, wgpu::Backend::Vulkan | wgpu::Backend::Dx12) => u64::MAX,
        None => memory::default_ceiling(),
    }
}

impl Gpu {
    pub fn default_ceiling(&self) -> u64 {
        *self.ceiling.get_or_init(|| default_ceiling(&self.info, CARDS.as_ref()))
    }

    /// The bytes that are leased.
    pub fn held(&self) -> u64 {
        self.held.load(Ordering::Relaxed)
    }

    /// Counts more bytes as held. If that would pass `ceiling`, the error is what is held already.
    pub fn lease(&self, bytes: u64, ceiling: u64) -> Result<Lease, u64> {
        let add = |held: u64| held.checked_add(bytes).filter(|&total| total <= ceiling);
        self.held.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add)?;
        Ok(Lease { bytes, held: self.held.clone() })
    }
}
