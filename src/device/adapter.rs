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

/// The adapter that `wanted` names by index or by part of its name.
fn named(found: &[wgpu::Adapter], wanted: &str) -> Result<wgpu::Adapter> {
    let matches =
        |adapter: &&wgpu::Adapter| describe(&adapter.get_info()).to_lowercase().contains(&wanted.to_lowercase());
    let chosen = wanted.parse().ok().and_then(|index: usize| found.get(index));
    // A small number is an index even if there is no such adapter; a large one is a model number.
    let chosen =
        chosen.or_else(|| found.iter().find(matches).filter(|_| wanted.parse::<usize>().map_or(true, |n| n > 99)));
    chosen
        .cloned()
        .ok_or_else(|| Error::input(format!("no adapter matches {}", quoted(wanted))).or([Remedy::ListAdapters]))
}

/// Calls `open` on the adapter that is `wanted`. If none is, it tries each until one opens, starting with this
/// process's own card. If all fail, it returns the first error. It returns `None` if there is no adapter.
pub fn first_that_opens<T>(
    instance: &wgpu::Instance,
    wanted: Option<&str>,
    mut open: impl FnMut(&wgpu::Adapter) -> Result<T>,
) -> Option<Result<T>> {
    let mut found = adapters(instance);
    if let Some(wanted) = wanted {
        return Some(named(&found, wanted).and_then(|adapter| open(&adapter)));
    }
    let own = Share::from_env().own_card(&found.iter().map(wgpu::Adapter::get_info).collect::<Vec<_>>());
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
}
