//! The desktop's window, and its surface.

use super::Workbench;
use super::painter::{Painter, Widgets, surface_config};
use crate::device::{self, Gpu};
use crate::error::{Error, Result};
use crate::render::Renderer;
use std::sync::Arc;
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

pub struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    pub painter: Painter,
    instance: wgpu::Instance,
    /// `None` once it has been lost, until the next frame makes another.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface must be configured before it is drawn to.
    stale: bool,
}

fn unusable(why: impl std::fmt::Display) -> Error {
    Error::failed(format!("the window cannot be opened: {why}; `vastlife run` needs none"))
}

fn new_surface(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    instance.create_surface(window.clone()).map_err(|_| unusable("no graphics driver can draw in it"))
}

/// The size of a window's surface on a device.
fn surface_size(window: &Window, gpu: &Gpu) -> (u32, u32) {
    let size = window.inner_size();
    let most = gpu.device.limits().max_texture_dimension_2d;
    (size.width.min(most), size.height.min(most))
}

impl Screen {
    pub fn new(event_loop: &ActiveEventLoop, adapter: Option<&str>) -> Result<Screen> {
        let attributes = Window::default_attributes()
            .with_title("vastlife")
            .with_inner_size(winit::dpi::LogicalSize::new(1280, 720));
        let window = Arc::new(event_loop.create_window(attributes).map_err(unusable)?);
        let instance = device::instance(Some(Box::new(event_loop.owned_display_handle())));
        device::first_that_opens(&instance, adapter, |adapter| Self::on(&window, &instance, adapter))
            .unwrap_or_else(|| Err(unusable("there is no GPU adapter; install a Vulkan driver")))
    }

    /// An adapter may claim a surface that it then cannot configure, as when another card drives the display.
    fn on(window: &Arc<Window>, instance: &wgpu::Instance, adapter: &wgpu::Adapter) -> Result<Screen> {
        let surface = new_surface(instance, window)?;
        let name = device::describe(&adapter.get_info());
        let mut config =
            surface_config(&surface, adapter).ok_or_else(|| unusable(format!("{name} cannot draw in it")))?;
        let gpu = Gpu::on(adapter, adapter.limits())?;
        let (width, height) = surface_size(window, &gpu);
        (config.width, config.height) = (width.max(1), height.max(1));
        gpu.configure(&surface, &config).map_err(|error| unusable(error.at(name)))?;
        let painter = Painter::new(&gpu, config.format, Renderer::new(&gpu, config.format)?);
        let window = window.clone();
        let instance = instance.clone();
        Ok(Screen { painter, window, gpu, instance, surface: Some(surface), config, stale: false })
    }

    /// The next texture to draw in, or `None` if the window cannot be seen just now.
    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let size = surface_size(&self.window, &self.gpu);
        if size.0 == 0 || size.1 == 0 || self.window.is_minimized() == Some(true) {
            return Ok(None);
        }
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => lost.insert(new_surface(&self.instance, &self.window)?),
        };
        if std::mem::take(&mut self.stale) || size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.gpu.configure(surface, &self.config)?;
        }
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => return Ok(Some(texture)),
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.stale = true;
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Occluded => return Ok(None),
            CurrentSurfaceTexture::Timeout => {}
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => self.stale = true,
            // A window can have one surface only, so the old one goes first.
            CurrentSurfaceTexture::Lost => {
                self.surface = None;
                self.stale = true;
            }
        }
        self.window.request_redraw();
        Ok(None)
    }

    pub fn draw(&mut self, bench: &Workbench, widgets: Widgets) -> Result<()> {
        let target = self.acquire()?;
        self.painter.draw(target.as_ref().map(|target| &target.texture), bench, widgets);
        if let Some(target) = target {
            self.window.pre_present_notify();
            self.gpu.queue.present(target);
        }
        self.gpu.check()
    }
}
