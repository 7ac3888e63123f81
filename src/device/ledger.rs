//! The memory that worlds hold on a device, all of them together, and the ceiling on it.

use super::Gpu;
use crate::error::{ErrorKind, Result};
use crate::ledger::Lease;
use crate::memory;
use std::path::Path;

/// Where Linux lists its graphics cards.
const CARDS: &str = "/sys/class/drm";
/// What a world must leave free on a card. Uploads take the same memory, and one that is refused loses the device.
const HEADROOM: u64 = 256 << 20;
/// For an adapter that neither says how much memory it has nor refuses what it lacks.
const BLIND_CEILING: u64 = 2 << 30;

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

/// Whether the backend holds each allocation to the driver's own budget: see `instance`.
fn has_budget(info: &wgpu::AdapterInfo) -> bool {
    matches!(info.backend, wgpu::Backend::Vulkan | wgpu::Backend::Dx12)
}

/// The most bytes for worlds on an adapter, when the user names no ceiling.
pub fn default_ceiling(info: &wgpu::AdapterInfo, largest_buffer: u64, cards: &Path) -> u64 {
    let is_card = info.device_type == wgpu::DeviceType::DiscreteGpu;
    match (info.device_type, info.backend) {
        (wgpu::DeviceType::Cpu, _) => memory::default_ceiling(),
        // Metal sizes its largest buffer by what the device can keep in memory, and fails silently beyond that.
        (_, wgpu::Backend::Metal) => largest_buffer.min(memory::default_ceiling()),
        // A page's own ceiling is that of its 32-bit memory, which a card's is no part of.
        (_, wgpu::Backend::BrowserWebGpu) if is_card => BLIND_CEILING,
        _ if is_card && let Some(bytes) = card_memory(info, cards) => bytes / 10 * 9,
        _ if !has_budget(info) => BLIND_CEILING.min(memory::default_ceiling()),
        _ if is_card => u64::MAX,
        _ => memory::default_ceiling(),
    }
}

impl Gpu {
    pub fn default_ceiling(&self) -> u64 {
        *self.ceiling.get_or_init(|| default_ceiling(&self.info, self.device.limits().max_buffer_size, CARDS.as_ref()))
    }

    /// [`Self::check`] after large allocations. It also refuses them if they have left the device with no headroom.
    pub fn check_headroom(&self) -> Result<()> {
        if has_budget(&self.info) && !self.is_software() {
            // It is never used, so it is never cleared either.
            let bytes = HEADROOM.min(self.device.limits().max_buffer_size);
            drop(self.buffer("headroom", bytes, wgpu::BufferUsages::STORAGE));
        }
        self.check()
    }

    /// About how many of the `wanted` bytes could be had under a ceiling. A driver that keeps its own budget does not tell
    /// what that is, so it is asked for blocks until it refuses one.
    pub fn free_bytes(&self, wanted: u64, ceiling: u64) -> Result<u64> {
        let most = wanted.min(ceiling.saturating_sub(self.held()));
        if self.default_ceiling() != u64::MAX || most < HEADROOM {
            return Ok(most);
        }
        let block = HEADROOM.min(self.device.limits().max_buffer_size);
        let mut blocks = Vec::new();
        let mut granted = 0;
        while granted < most.saturating_add(HEADROOM) {
            blocks.push(self.buffer("probe", block, wgpu::BufferUsages::STORAGE));
            match self.check() {
                Err(error) if error.kind() == ErrorKind::Limit => break,
                outcome => outcome?,
            }
            granted += block;
        }
        drop(blocks);
        // The driver gets the blocks back only when the device is next polled.
        self.finish().map(|()| granted.saturating_sub(HEADROOM).min(most))
    }

    /// The bytes that are leased.
    pub fn held(&self) -> u64 {
        self.ledger.held()
    }

    /// Counts more bytes as held. If that would pass `ceiling`, the error is what is held already.
    pub fn lease(&self, bytes: u64, ceiling: u64) -> Result<Lease, u64> {
        self.ledger.lease(bytes, ceiling)
    }
}
