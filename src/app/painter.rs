//! Draws a frame on a device: the grid's render pass, with egui over it.

use super::Workbench;
use super::canvas::Shown;
use crate::device::Gpu;
use crate::error::Result;
use crate::render::{Frame, Renderer};
use crate::session::TabId;
use rustc_hash::FxHashMap;

pub struct Painter {
    gpu: Gpu,
    /// It draws nothing, and each tab that has had a frame has its twin.
    renderer: Renderer,
    renderers: FxHashMap<TabId, Renderer>,
    widgets: egui_wgpu::Renderer,
}

/// What egui has to draw in a frame.
pub struct Widgets {
    pub shapes: Vec<egui::ClippedPrimitive>,
    pub textures: egui::TexturesDelta,
    pub pixels_per_point: f32,
}

/// How a surface of one pixel is set up for a painter, if the adapter can draw on it.
pub fn surface_config(surface: &wgpu::Surface, adapter: &wgpu::Adapter) -> Option<wgpu::SurfaceConfiguration> {
    let mut config = surface.get_default_config(adapter, 1, 1)?;
    // Both renderers write sRGB values themselves.
    let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
    let formats = surface.get_capabilities(adapter).formats;
    config.format = formats.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
    config.present_mode = wgpu::PresentMode::AutoVsync;
    Some(config)
}

impl Painter {
    /// `renderer` was made for that device and format.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, renderer: Renderer) -> Painter {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let widgets = egui_wgpu::Renderer::new(&gpu.device, format, options);
        Painter { gpu: gpu.clone(), renderer, renderers: FxHashMap::default(), widgets }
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

    fn draw_panes(&self, pass: &mut wgpu::RenderPass, size: [u32; 2], bench: &Workbench) {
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

    /// Draws on `target`. With none, it only keeps egui's textures up to date.
    pub fn draw(&mut self, target: Option<&wgpu::Texture>, bench: &Workbench, widgets: Widgets) {
        let Widgets { shapes, mut textures, pixels_per_point } = widgets;
        let Gpu { device, queue, .. } = self.gpu.clone();
        for (id, changes) in textures.set.drain() {
            changes.iter().for_each(|change| self.widgets.update_texture(&device, &queue, id, change));
        }
        // Even with no target, since what was uploaded for this frame is freed only after a submission.
        self.gpu.clone().submit("frame", |encoder| {
            let Some(target) = target else { return };
            let size = [target.width(), target.height()];
            let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: size, pixels_per_point };
            self.widgets.update_buffers(&device, &queue, encoder, &shapes, &screen);
            let mut pass = Renderer::begin(encoder, target, bench.common.theme().palette().outside);
            self.draw_panes(&mut pass, size, bench);
            self.widgets.render(&mut pass, &shapes, &screen);
        });
        textures.free.drain().for_each(|id| self.widgets.free_texture(&id));
    }
}
