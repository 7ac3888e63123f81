//! Which card is this process's own, on a node that several share. Vulkan itself ignores what a scheduler says of that.

use std::path::{Path, PathBuf};

pub const NVIDIA: u32 = 0x10de;
/// Where Linux has NVIDIA's driver, if that is loaded.
pub(super) const NVIDIA_DRIVER: &str = "/proc/driver/nvidia";
/// Where launchers put a task's number among those on its node: Open MPI, MPICH, MVAPICH, torchrun and Slurm.
const LOCAL_RANKS: [&str; 5] =
    ["OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK", "LOCAL_RANK", "SLURM_LOCALID"];

/// What a process has been told of its share of the node.
pub struct Share {
    /// `CUDA_VISIBLE_DEVICES`: NVIDIA's cards, by their order on the bus or the start of their UUIDs.
    pub visible: String,
    pub local_rank: usize,
    pub nvidia_driver: PathBuf,
}

impl Share {
    pub fn from_env() -> Share {
        Share {
            visible: std::env::var("CUDA_VISIBLE_DEVICES").unwrap_or_default(),
            local_rank: LOCAL_RANKS.iter().find_map(|name| std::env::var(name).ok()?.parse().ok()).unwrap_or(0),
            nvidia_driver: NVIDIA_DRIVER.into(),
        }
    }

    /// The ranked adapters that this process may use: the visible cards, or all that are like the best.
    pub fn cards(&self, ranked: &[wgpu::AdapterInfo]) -> Vec<usize> {
        if ranked.first().is_none_or(|best| best.device_type != wgpu::DeviceType::DiscreteGpu) {
            return vec![0];
        }
        let kind = |at: usize| (ranked[at].backend, ranked[at].device_type);
        let cards: Vec<usize> = (0..ranked.len()).filter(|&at| kind(at) == kind(0)).collect();
        let mut by_bus: Vec<usize> = cards.iter().copied().filter(|&at| ranked[at].vendor == NVIDIA).collect();
        by_bus.sort_by_key(|&at| &ranked[at].device_pci_bus_id);
        let named = |name: &str| match name.parse::<usize>() {
            Ok(number) => by_bus.get(number).copied(),
            Err(_) => by_bus.iter().copied().find(|&at| has_uuid(&self.nvidia_driver, &ranked[at], name)),
        };
        // As in CUDA, the list ends at the first entry that names no card.
        let visible: Vec<usize> = self.visible.split(',').map_while(|name| named(name.trim())).collect();
        if visible.is_empty() || ranked[0].vendor != NVIDIA { cards } else { visible }
    }

    /// The one of some ranked adapters to try first. Tasks take turns at the [`Self::cards`] of the best one's maker.
    pub fn own_card(&self, ranked: &[wgpu::AdapterInfo]) -> usize {
        let mut cards = self.cards(ranked);
        cards.retain(|&at| at == 0 || ranked[at].vendor == ranked[0].vendor);
        cards[self.local_rank % cards.len()]
    }
}

fn has_uuid(driver: &Path, card: &wgpu::AdapterInfo, start: &str) -> bool {
    let file = driver.join("gpus").join(&card.device_pci_bus_id).join("information");
    let information = std::fs::read_to_string(file).unwrap_or_default();
    let uuid = information.lines().find_map(|line| line.strip_prefix("GPU UUID:"));
    !start.is_empty() && uuid.is_some_and(|uuid| uuid.trim().starts_with(start))
}
