//! A page's device, and the canvas that it draws on.

use super::parsed;
use crate::app::painter::{Painter, surface_config};
use crate::device::{Gpu, INTEL, NVIDIA};
use crate::engine::{EngineKind, Options};
use crate::error::{Error, Result, quoted};
use crate::ledger::Ledger;
use crate::platform;
use crate::render::Renderer;
use serde::Deserialize;
use std::cell::RefCell;
use std::sync::{Arc, OnceLock};
use wgpu::web_sys::HtmlCanvasElement;
use wgpu::{CurrentSurfaceTexture, DeviceType};

/// What the script has found of WebGPU.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum WebGpu {
    /// From the browser's `adapter.info`, most of which wgpu leaves out.
    Present { vendor: String, name: String, browser: String },
    /// Why it cannot be used.
    Missing(String),
}

/// The device and the memory that all the views of a page share.
pub struct Stage {
    pub(super) gpu: Gpu,
    surface: wgpu::Surface<'static>,
    config: RefCell<wgpu::SurfaceConfiguration>,
    /// Each view has its twin.
    renderer: Renderer,
    /// Why the GPU engine cannot run, if it cannot.
    pub(super) lack: Option<String>,
    pub(super) ledger: Ledger,
}

fn unusable(why: impl std::fmt::Display) -> Error {
    Error::failed(format!("this browser cannot draw with WebGPU or WebGL 2 ({why})"))
}

/// The GPU engine picks its kernels by the vendor, and by whether it has a card. A browser does not say the latter.
fn identify(info: &mut wgpu::AdapterInfo, vendor: &str) {
    const AMD: u32 = 0x1002;
    (info.vendor, info.device_type) = match vendor {
        _ if info.device_type == DeviceType::Cpu => return,
        "nvidia" => (NVIDIA, DeviceType::DiscreteGpu),
        "amd" => (AMD, DeviceType::DiscreteGpu),
        "intel" => (INTEL, DeviceType::IntegratedGpu),
        _ => (0, DeviceType::Other),
    };
}

pub(super) fn engine_named(name: &str) -> Result<EngineKind> {
    let names: Vec<&str> = EngineKind::ALL.iter().map(|kind| kind.name()).collect();
    let found = EngineKind::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| Error::input(format!("{} is no engine; there are {}", quoted(name), names.join(", "))))
}

impl Stage {
    /// Opens WebGPU if `web_gpu` says that there is one, and otherwise WebGL.
    pub async fn open(canvas: HtmlCanvasElement, web_gpu: &str) -> Result<Stage> {
        let web_gpu: WebGpu = parsed(web_gpu)?;
        let backends = match web_gpu {
            WebGpu::Present { .. } => wgpu::Backends::BROWSER_WEBGPU,
            WebGpu::Missing(_) => wgpu::Backends::GL,
        };
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas)).map_err(unusable)?;
        let wanted = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = instance.request_adapter(&wanted).await.map_err(unusable)?;
        let config = surface_config(&surface, &adapter).ok_or_else(|| unusable("its canvas has no usable format"))?;
        let mut gpu = Gpu::request(&adapter, adapter.limits()).await?;
        gpu.configure(&surface, &config)?;
        let lack = match web_gpu {
            WebGpu::Present { vendor, name, browser } => {
                identify(&mut gpu.info, &vendor);
                gpu.info.name = name;
                gpu.info.driver = browser;
                None
            }
            WebGpu::Missing(why) => Some(why),
        };
        let renderer = Renderer::new(&gpu, config.format)?;
        Ok(Stage { gpu, surface, config: config.into(), renderer, lack, ledger: Ledger::default() })
    }

    pub(super) fn options(&self) -> Options {
        let device = match &self.lack {
            Some(why) => Err(Error::input(why)),
            None => Ok(self.gpu.clone()),
        };
        let drawing_device = platform::can_wait().then(|| self.gpu.clone().into());
        Options { device: Arc::new(OnceLock::from(device)), drawing_device, ..Options::default() }
    }

    pub(super) fn painter(&self) -> Painter {
        Painter::new(&self.gpu, self.config.borrow().format, self.renderer.twin())
    }

    pub(super) fn longest_side(&self) -> u32 {
        self.gpu.device.limits().max_texture_dimension_2d
    }

    /// The canvas's texture for a picture of `size`. A canvas that `is_shared` only grows, so that its views need not
    /// resize it in turn.
    pub(super) fn target(&self, size: [u32; 2], is_shared: bool) -> Result<Option<wgpu::SurfaceTexture>> {
        let mut config = self.config.borrow_mut();
        let now = [config.width, config.height];
        let wanted = if is_shared { [0, 1].map(|axis| size[axis].max(now[axis])) } else { size };
        if wanted != now {
            [config.width, config.height] = wanted;
            self.gpu.configure(&self.surface, &config)?;
        }
        Ok(match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => Some(texture),
            _ => None,
        })
    }
}
