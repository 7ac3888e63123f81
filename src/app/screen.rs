//! The window's surface: the grid's render pass, with egui drawn over it.

use super::Workbench;
use super::canvas::Shown;
use crate::device::{self, Gpu};
use crate::error::{Error, Result};
use crate::render::{Frame, Renderer};
use crate::session::TabId;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

pub struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    /// It draws nothing, and each tab that has had a frame has its twin.
    renderer: Renderer,
    renderers: FxHashMap<TabId, Renderer>,
    instance: wgpu::Instance,
    /// `None` once it has been lost, until the next frame makes another.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface must be configured before it is drawn to.
    stale: bool,
    widgets: egui_wgpu::Renderer,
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
            surface.get_default_config(adapter, 1, 1).ok_or_else(|| unusable(format!("{name} cannot draw in it")))?;
        // Both renderers write sRGB values themselves.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        config.format = surface
            .get_capabilities(adapter)
            .formats
            .into_iter()
            .find(|format| plain.contains(format))
            .unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let gpu = Gpu::on(adapter, adapter.limits())?;
        let (width, height) = surface_size(window, &gpu);
        (config.width, config.height) = (width.max(1), height.max(1));
        gpu.configure(&surface, &config).map_err(|error| unusable(error.at(name)))?;
        let widgets = egui_wgpu::Renderer::new(
            &gpu.device,
            config.format,
            egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
        );
        let renderer = Renderer::new(&gpu, config.format)?;
        let window = window.clone();
        let instance = instance.clone();
        Ok(Screen {
            renderer,
            renderers: FxHashMap::default(),
            window,
            gpu,
            instance,
            surface: Some(surface),
            config,
            stale: false,
            widgets,
        })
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

    /// Takes the frames that later draws show, and lets go of those of the tabs that have closed.
    pub fn show(&mut self, frames: FxHashMap<TabId, Frame>, bench: &Workbench) -> Result<()> {
        self.renderers.retain(|tab, _| bench.common.known.contains_key(tab));
        let panes = bench.canvas.panes(&bench.common);
        for (tab, frame) in frames.into_iter().filter(|(tab, _)| bench.common.known.contains_key(tab)) {
            let shown = panes.iter().find(|shown| shown.pane.tab == tab);
            let look = shown.map_or_else(|| bench.common.look_of(tab, 1.0), |shown| shown.pane.look);
            self.renderers.entry(tab).or_insert_with(|| self.renderer.twin()).show(frame, &look)?;
        }
        Ok(())
    }

    fn draw_panes(&self, pass: &mut wgpu::RenderPass, bench: &Workbench) {
        let size = [self.config.width, self.config.height];
        for Shown { pane, corner, is_stacked } in bench.canvas.panes(&bench.common) {
            // In a window too small for its own toolbar, or in mid-resize, the canvas is not all there.
            let fits = (0..2).all(|axis| corner[axis] + pane.camera.size[axis] as u32 <= size[axis]);
            match self.renderers.get(&pane.tab).filter(|_| fits) {
                Some(renderer) if is_stacked => renderer.stack(pass, corner, &pane.camera, &pane.look),
                Some(renderer) => renderer.draw(pass, corner, &pane.camera, &pane.look),
                None => {}
            }
        }
    }

    pub fn draw(
        &mut self,
        bench: &Workbench,
        shapes: &[egui::ClippedPrimitive],
        mut textures: egui::TexturesDelta,
        pixels_per_point: f32,
    ) -> Result<()> {
        let Gpu { device, queue, .. } = self.gpu.clone();
        for (id, changes) in textures.set.drain() {
            changes.iter().for_each(|change| self.widgets.update_texture(&device, &queue, id, change));
        }
        if let Some(target) = self.acquire()? {
            let size = [self.config.width, self.config.height];
            let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: size, pixels_per_point };
            self.gpu.clone().submit("frame", |encoder| {
                self.widgets.update_buffers(&device, &queue, encoder, shapes, &screen);
                let mut pass = Renderer::begin(encoder, &target.texture, bench.common.theme().palette().outside);
                self.draw_panes(&mut pass, bench);
                self.widgets.render(&mut pass, shapes, &screen);
            });
            self.window.pre_present_notify();
            queue.present(target);
        } else {
            // What was uploaded for this frame is freed only after a submission.
            self.gpu.submit("unseen frame", |_| ());
        }
        textures.free.drain().for_each(|id| self.widgets.free_texture(&id));
        self.gpu.check()
    }
}
