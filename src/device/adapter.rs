//! Finding adapters, and putting them in the order in which to try them.

use super::sharing::{NVIDIA_DRIVER, Share};
use super::{OPENING, locked};
use crate::error::{Error, Remedy, Result, quoted};
use wgpu::{DeviceType, PowerPreference};

/// The share of its memory budget, in percent, past which a driver is to refuse memory. It might page it out instead.
const BUDGET_PERCENT: u8 = 95;

/// An instance that honours `WGPU_BACKEND`. The GL backend needs `display` to draw in a window.
pub fn instance(display: Option<Box<dyn wgpu::wgt::WgpuHasDisplayHandle>>) -> wgpu::Instance {
    // No flags: checking indirect dispatches costs a dispatch each, and ours come from our own shader.
    let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
    let mut descriptor =
        wgpu::InstanceDescriptor { flags: wgpu::InstanceFlags::empty(), display, ..defaults }.with_env();
    // After `with_env`, which resets it.
    descriptor.memory_budget_thresholds.for_resource_creation = Some(BUDGET_PERCENT);
    let _turn = locked(&OPENING);
    wgpu::Instance::new(descriptor)
}

/// Adapters with a lower rank are tried first.
pub fn rank(info: &wgpu::AdapterInfo, preference: Option<PowerPreference>) -> impl Ord + use<> {
    let kind = match info.device_type {
        DeviceType::IntegratedGpu if preference == Some(PowerPreference::LowPower) => 0,
        DeviceType::DiscreteGpu => 1,
        DeviceType::IntegratedGpu => 2,
        DeviceType::VirtualGpu => 3,
        DeviceType::Other | DeviceType::Cpu => 4,
    };
    (info.device_type == DeviceType::Cpu, info.backend == wgpu::Backend::Gl, kind)
}

/// The adapters that can run compute shaders, the likeliest to be fast first, unless `WGPU_POWER_PREF` is `low`.
pub fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let _turn = locked(&OPENING);
    let mut found = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    found.retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    found.sort_by_cached_key(|adapter| rank(&adapter.get_info(), PowerPreference::from_env()));
    found
}

pub fn describe(info: &wgpu::AdapterInfo) -> String {
    format!("{} ({:?})", info.name, info.backend)
}

/// What stands for all of a process's cards.
const ALL: &str = "all";

fn infos(found: &[wgpu::Adapter]) -> Vec<wgpu::AdapterInfo> {
    found.iter().map(wgpu::Adapter::get_info).collect()
}

/// The index of the adapter that `wanted` names by that index or by part of its name.
fn named(found: &[wgpu::AdapterInfo], wanted: &str) -> Result<usize> {
    let matches = |info: &wgpu::AdapterInfo| describe(info).to_lowercase().contains(&wanted.to_lowercase());
    // A small number is an index even if there is no such adapter; a large one is a model number.
    let chosen = match wanted.parse::<usize>() {
        Ok(index) if index < found.len() => Some(index),
        Ok(..=99) => None,
        _ => found.iter().position(matches),
    };
    chosen.ok_or_else(|| Error::input(format!("no adapter matches {}", quoted(wanted))).or([Remedy::ListAdapters]))
}

/// Whether [`listed`] could find more than one. It takes no adapter to tell.
pub fn may_be_list(wanted: &str) -> bool {
    wanted.contains(',') || wanted.eq_ignore_ascii_case(ALL)
}

/// The indices of the adapters that `wanted` names: one, several with commas between them, or `all`.
pub fn listed(found: &[wgpu::AdapterInfo], wanted: &str, share: &Share) -> Result<Vec<usize>> {
    let item = |item: &str| match item.trim() {
        "" => Err(Error::input(format!("the list of adapters {} has an empty entry", quoted(wanted)))),
        item => named(found, item),
    };
    match named(found, wanted) {
        _ if wanted.eq_ignore_ascii_case(ALL) && !found.is_empty() => Ok(share.cards(found)),
        // One adapter's name may have a comma too.
        Ok(index) if wanted.contains(char::is_alphabetic) || !wanted.contains(',') => Ok(vec![index]),
        _ => wanted.split(',').map(item).collect(),
    }
}

/// What names the one adapter that this process has of those in `wanted`, among the tasks of its node.
#[cfg(feature = "mpi")]
pub fn own_of(wanted: &str) -> Result<String> {
    let share = Share::from_env();
    let all = listed(&infos(&adapters(&instance(None))), wanted, &share)?;
    Ok(all[share.local_rank % all.len()].to_string())
}

/// Calls `open` on the first adapter that is `wanted`. If none is, it tries each until one opens, starting with this
/// process's own card. If all fail, it returns the first error. It returns `None` if there is no adapter.
pub fn first_that_opens<T>(
    instance: &wgpu::Instance,
    wanted: Option<&str>,
    mut open: impl FnMut(&wgpu::Adapter) -> Result<T>,
) -> Option<Result<T>> {
    let mut found = adapters(instance);
    let share = Share::from_env();
    if let Some(wanted) = wanted {
        return Some(listed(&infos(&found), wanted, &share).and_then(|all| open(&found[all[0]])));
    }
    let own = share.own_card(&infos(&found));
    found.get_mut(..=own)?.rotate_right(1);
    let mut outcomes = found.iter().map(open);
    let first = outcomes.next()?;
    Some(first.or_else(|error| outcomes.find_map(Result::ok).ok_or(error)))
}

/// The error for a machine with no adapter. Where NVIDIA's driver is loaded, Mesa would only add a CPU that acts as one.
pub fn missing_adapter(has_nvidia_driver: bool) -> Error {
    let advice = match has_nvidia_driver {
        true => {
            "NVIDIA's Vulkan driver needs libvulkan1, libegl1 and libxext6, and in a container \
             NVIDIA_DRIVER_CAPABILITIES must include graphics"
        }
        false => "on Debian, mesa-vulkan-drivers has Vulkan drivers",
    };
    Error::input(format!("no GPU adapter was found (check WGPU_BACKEND; {advice})")).or([Remedy::Engine("cpu")])
}

impl super::Gpu {
    /// Opens an adapter for work with no window.
    pub fn open(wanted: Option<&str>) -> Result<Self> {
        first_that_opens(&instance(None), wanted, |adapter| Self::on(adapter, adapter.limits()))
            .unwrap_or_else(|| Err(missing_adapter(std::path::Path::new(NVIDIA_DRIVER).exists())))
    }

    /// Opens the adapters that are `wanted` beside the one that [`Self::open`] gives. If none is named, those are this
    /// process's other cards.
    pub fn open_others(wanted: Option<&str>) -> Result<Vec<Self>> {
        let found = adapters(&instance(None));
        let infos = infos(&found);
        let share = Share::from_env();
        let others = match wanted {
            Some(wanted) => listed(&infos, wanted, &share)?.split_off(1),
            None => share.cards(&infos).into_iter().filter(|&card| card != share.own_card(&infos)).collect(),
        };
        others.into_iter().map(|index| Self::on(&found[index], found[index].limits())).collect()
    }
}
