//! The render pass that draws a raster, to a surface or off screen.

use super::words::Words;
use super::{Camera, Colour, Colouring, Palette, Theme, passes};
use crate::device::Binding::Uniform;
use crate::device::{self, Gpu, Transient, shaders};
use crate::engine::{Drawable, Values, View};
use crate::error::Result;
use crate::geom::{Grid, Point};
use crate::rule::{ICON_SIDE, Rule};
use minijinja::context;
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::ToPrimitive;
use std::sync::{Arc, OnceLock};

/// One view of a world at one generation.
pub struct Frame {
    pub view: View,
    pub values: Values,
    pub grid: Grid,
    pub rule: Rule,
    pub generation: BigUint,
    /// Frames with the same number are of one unbroken run, so each takes its trails from the last.
    pub run: u64,
}

impl Frame {
    pub fn of(engine: &mut dyn Drawable, view: &View) -> Result<Frame> {
        let values = engine.draw(view)?;
        let setup = engine.setup();
        Ok(Frame {
            view: view.clone(),
            values,
            grid: setup.grid,
            rule: setup.rule.clone(),
            generation: setup.generation.clone(),
            run: 0,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub theme: Theme,
    pub colouring: Colouring,
    /// The width of the lines between cells, in pixels; 0 for none.
    pub line_width: f32,
    /// Whether a rule's icons are shown, where cells are large enough.
    pub icons: bool,
    /// Whether every tenth line is bold.
    pub bold_lines: bool,
    /// Whether cells show their counts of neighbours, where they are large enough.
    pub counts: bool,
    /// Whether all is in greys, so that a picture can be [stacked](Renderer::stack) on another.
    pub greys: bool,
    /// In place of the theme's: those of dead and live cells, and of the first and last dying states.
    pub own_colours: Option<[Colour; 4]>,
}

impl Look {
    /// The colours of the states, with lines and icons.
    pub fn plain(theme: Theme) -> Look {
        Look {
            theme,
            colouring: Colouring::State,
            line_width: 1.0,
            icons: true,
            bold_lines: true,
            counts: false,
            greys: false,
            own_colours: None,
        }
    }

    pub fn palette(&self, rule: &Rule) -> Palette {
        match self.own_colours.filter(|_| rule.looks().is_none()) {
            _ if self.greys => self.theme.greys(),
            Some(colours) => self.theme.palette_with(colours),
            None => self.theme.palette_for(rule),
        }
    }
}

/// How much of the red, green and blue of a stack comes from the picture on top. Where the two agree they stay grey.
const TOP_SHARES: [f64; 3] = [1.0, 0.5, 0.0];

/// The colour that a stack has where its top and its bottom have these.
pub fn stacked(top: Colour, bottom: Colour) -> Colour {
    std::array::from_fn(|at| {
        (f64::from(top[at]) * TOP_SHARES[at] + f64::from(bottom[at]) * (1.0 - TOP_SHARES[at])) as u8
    })
}

/// The fewest pixels a cell at which icons are shown.
const ICONS_FROM: f64 = 7.5;
/// The same for counts of neighbours.
const COUNTS_FROM: f64 = 13.5;

/// `Picture` in `shaders/draw.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Picture {
    centre: [f32; 2],
    fraction: [f32; 2],
    block: [i32; 2],
    size: [i32; 2],
    laps: [i32; 2],
    step: f32,
    shear: f32,
    grid: [i32; 4],
    tens: [i32; 4],
    lap: [i32; 4],
    step_down: f32,
    mode: u32,
    dying_states: f32,
    line_strength: f32,
    line_width: f32,
    inked: u32,
    bold_width: f32,
    dot: f32,
    colours: [[f32; 4]; 10],
}
const _: () = assert!(size_of::<Picture>() == 288);

/// The frame on show, with its values on the device.
struct Shown {
    frame: Frame,
    /// Without the outlook, for the next frame to take its ages from.
    values: Values,
    /// With it, if the look has one.
    _outlook: Option<Values>,
    inks: Words,
    group: wgpu::BindGroup,
}

/// The pipelines for squares, and for hexagons.
type Pipelines = [wgpu::RenderPipeline; 2];

pub struct Renderer {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    pipelines: Pipelines,
    /// For the top of a stack, once there has been one.
    blending: Arc<OnceLock<Pipelines>>,
    layout: wgpu::BindGroupLayout,
    picture: wgpu::Buffer,
    shown: Option<Shown>,
}

/// Far enough to be off any screen, and near enough to add to safely.
fn near(blocks: BigInt) -> i32 {
    blocks.clamp((-2_100_000_000).into(), 2_100_000_000.into()).to_i32().unwrap_or(0)
}

/// A position in the first lap of an axis that wraps, or as it is if `lap` is 0.
pub(super) fn wrapped(blocks: BigInt, lap: i64) -> i32 {
    near(if lap == 0 { blocks } else { blocks.mod_floor(&lap.into()) })
}

fn pipelines(gpu: &Gpu, layout: &wgpu::BindGroupLayout, target: wgpu::ColorTargetState) -> Pipelines {
    let descriptor =
        wgpu::PipelineLayoutDescriptor { label: Some("draw"), bind_group_layouts: &[Some(layout)], immediate_size: 0 };
    let pipeline_layout = gpu.device.create_pipeline_layout(&descriptor);
    let targets = &[Some(target)];
    ["false", "true"].map(|hexagons| {
        let source =
            shaders::source("draw", &context! { hexagons, icon_side => ICON_SIDE, has_buffers => gpu.computes() });
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("draw"), source });
        let compilation_options = wgpu::PipelineCompilationOptions::default();
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("draw"),
            layout: Some(&pipeline_layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("corner"),
                compilation_options: compilation_options.clone(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState { module, entry_point: Some("paint"), compilation_options, targets }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    })
}

fn blank_picture(gpu: &Gpu) -> wgpu::Buffer {
    gpu.uniform("picture", &<Picture as bytemuck::Zeroable>::zeroed())
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Renderer> {
        let words = Words::binding(gpu);
        let layout = device::layout(gpu, "draw", wgpu::ShaderStages::FRAGMENT, &[Uniform, words, words]);
        let pipelines = pipelines(gpu, &layout, format.into());
        let picture = blank_picture(gpu);
        gpu.check()?;
        Ok(Renderer { gpu: gpu.clone(), format, pipelines, blending: Arc::default(), layout, picture, shown: None })
    }

    /// A renderer for another world, which compiles nothing again.
    pub fn twin(&self) -> Renderer {
        Renderer {
            gpu: self.gpu.clone(),
            format: self.format,
            pipelines: self.pipelines.clone(),
            blending: self.blending.clone(),
            layout: self.layout.clone(),
            picture: blank_picture(&self.gpu),
            shown: None,
        }
    }

    /// Takes the frame that later draws show.
    pub fn show(&mut self, mut frame: Frame, look: &Look) -> Result<()> {
        let gpu = &self.gpu;
        let mut values = match std::mem::replace(&mut frame.values, Values::Host(Vec::new())) {
            Values::Host(values) if gpu.computes() => Values::Device(Transient(gpu.storage_with("raster", &values))),
            values => values,
        };
        if frame.view.scale > 0 {
            values = passes::toned(gpu, &frame.view, &values)?;
        } else if matches!(look.colouring, Colouring::Age | Colouring::Trail) {
            let last = self.shown.as_ref().map(|shown| (&shown.frame, &shown.values));
            values = passes::aged(gpu, &frame, &values, last)?;
        }
        let looks_ahead = frame.view.scale == 0 && (look.counts || look.colouring == Colouring::Change);
        let rule = frame.rule.as_map().filter(|_| looks_ahead);
        let outlook = rule.map(|rule| passes::with_outlook(gpu, &frame, rule, &values)).transpose()?;
        let drawn = Words::of(gpu, outlook.as_ref().unwrap_or(&values));
        let known = self.shown.as_ref().filter(|shown| shown.frame.rule == frame.rule);
        let inks = known.map_or_else(|| self.inks(&frame.rule), |shown| shown.inks.clone());
        let resources = [self.picture.as_entire_binding(), drawn.resource(), inks.resource()];
        let group = device::bind_group(gpu, "draw", &self.layout, resources);
        self.shown = Some(Shown { frame, values, _outlook: outlook, inks, group });
        Ok(())
    }

    /// `inks` in `shaders/draw.wgsl`.
    fn inks(&self, rule: &Rule) -> Words {
        let mut inks = vec![[0; 4]; 256];
        if let Some(looks) = rule.looks() {
            inks.iter_mut().zip(&looks.colours).for_each(|(ink, colour)| ink[..3].copy_from_slice(colour));
            inks.extend(looks.icons.iter().flatten());
        }
        Words::upload(&self.gpu, "inks", &inks.into_iter().map(u32::from_le_bytes).collect::<Vec<_>>())
    }

    /// Draws the camera's picture with its top-left at `corner` of the pass's target. A frame made for an earlier
    /// camera is moved and scaled to suit, so a pan never waits for the engine.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, corner: [u32; 2], camera: &Camera, look: &Look) {
        self.draw_with(&self.pipelines, pass, corner, camera, look);
    }

    /// Draws over another picture, so that the two are coloured where they differ. Both should be in greys.
    pub fn stack(&self, pass: &mut wgpu::RenderPass, corner: [u32; 2], camera: &Camera, look: &Look) {
        let blending = self.blending.get_or_init(|| {
            let color = wgpu::BlendComponent {
                src_factor: wgpu::BlendFactor::Constant,
                dst_factor: wgpu::BlendFactor::OneMinusConstant,
                operation: wgpu::BlendOperation::Add,
            };
            let blend = Some(wgpu::BlendState { color, alpha: wgpu::BlendComponent::REPLACE });
            pipelines(&self.gpu, &self.layout, wgpu::ColorTargetState { blend, ..self.format.into() })
        });
        let [r, g, b] = TOP_SHARES;
        pass.set_blend_constant(wgpu::Color { r, g, b, a: 1.0 });
        self.draw_with(blending, pass, corner, camera, look);
    }

    fn draw_with(
        &self,
        pipelines: &Pipelines,
        pass: &mut wgpu::RenderPass,
        corner: [u32; 2],
        camera: &Camera,
        look: &Look,
    ) {
        let Some(Shown { frame: Frame { view, grid, rule, .. }, group, .. }) = &self.shown else { return };
        let per_block = f64::from(view.scale).exp2();
        let centre = camera.centre.minus(&grid.anchor());
        let block = Point::new(&centre.x >> view.scale, &centre.y >> view.scale);
        let fraction = |cell: &BigInt, block: &BigInt, more: f64| {
            (((cell - (block << view.scale)).to_f64().unwrap_or(0.0) + more) / per_block) as f32
        };
        let edges = |side: i64, start: &BigInt| match side {
            0 => [i32::MIN, i32::MAX],
            _ => [near(-start), near(((side - 1) >> view.scale.min(63)) + 1 - start)],
        };
        let [left, right] = edges(grid.width(), &view.corner.x);
        let [top, bottom] = edges(grid.height(), &view.corner.y);
        // A stale frame may be of a very different scale, and f32 must still hold the steps.
        let steps =
            |pixels: [f64; 2]| camera.world_from_screen(pixels).map(|cells| (cells / per_block).min(1e4) as f32);
        let [step, _] = steps([1.0, 0.0]);
        let [shear, step_down] = steps([0.0, 1.0]);
        let palette = look.palette(rule);
        let laps = View::laps(grid, view.scale);
        let pixels = camera.zoom.exp2();
        let colour = |colour: Colour| [colour[0], colour[1], colour[2], 255].map(|channel| f32::from(channel) / 255.0);
        let own = grid.wrapped(&camera.centre);
        let wraps = grid.wraps_in_view();
        let lap = |wraps: bool, at: &BigInt, side: i64| match wraps {
            true => [near(-(side / 2) - at), near(side - side / 2 - at)],
            false => [i32::MIN, i32::MAX],
        };
        let across = lap(wraps.0, &own.x, grid.width());
        let down = lap(wraps.1, &own.y, grid.height());
        let picture = Picture {
            centre: [0, 1].map(|axis| corner[axis] as f32 + (camera.size[axis] / 2.0) as f32),
            fraction: [
                fraction(&centre.x, &block.x, camera.fraction[0]),
                fraction(&centre.y, &block.y, camera.fraction[1]),
            ],
            block: [wrapped(&block.x - &view.corner.x, laps.0), wrapped(&block.y - &view.corner.y, laps.1)],
            size: [view.width as i32, view.height as i32],
            laps: [laps.0 as i32, laps.1 as i32],
            step: step.max(1e-6),
            shear,
            grid: [left, top, right, bottom],
            tens: [own.x, own.y, grid.width().into(), grid.height().into()].map(|cells| wrapped(cells, 10)),
            lap: [across[0], down[0], across[1], down[1]],
            step_down: step_down.max(1e-6),
            mode: if view.scale > 0 { 4 } else { look.colouring as u32 },
            dying_states: f32::from(rule.states().max(4) - 3),
            line_strength: if view.scale > 0 || look.line_width == 0.0 {
                0.0
            } else {
                (pixels as f32 / look.line_width / 3.0 - 5.0 / 3.0).clamp(0.0, 1.0)
            },
            line_width: look.line_width,
            inked: rule.looks().filter(|_| !look.greys).map_or(0, |looks| {
                1 + u32::from(look.icons && !looks.icons.is_empty() && view.scale == 0 && pixels >= ICONS_FROM)
            }),
            bold_width: if look.bold_lines { palette.bold_width() as f32 * look.line_width } else { 0.0 },
            dot: if look.counts && view.scale == 0 && pixels >= COUNTS_FROM {
                ((pixels - 1.5) / 9.0) as u32 as f32
            } else {
                0.0
            },
            colours: [
                palette.dead,
                palette.alive,
                palette.middle,
                palette.dying[0],
                palette.dying[1],
                palette.lines,
                palette.outside,
                palette.bold,
                palette.born,
                palette.doomed,
            ]
            .map(colour),
        };
        self.gpu.queue.write_buffer(&self.picture, 0, bytemuck::bytes_of(&picture));
        pass.set_pipeline(&pipelines[usize::from(camera.hexagonal && view.scale == 0 && pixels >= 3.0)]);
        pass.set_bind_group(0, group, &[]);
        pass.set_scissor_rect(corner[0], corner[1], camera.size[0] as u32, camera.size[1] as u32);
        pass.draw(0..3, 0..1);
    }

    /// Opens a pass that starts by filling `target` with one colour.
    pub fn begin(
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        fill: Colour,
    ) -> wgpu::RenderPass<'static> {
        let [r, g, b] = fill.map(|channel| f64::from(channel) / 255.0);
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }),
            store: wgpu::StoreOp::Store,
        };
        let view = &target.create_view(&Default::default());
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })];
        encoder
            .begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("picture"),
                color_attachments,
                ..Default::default()
            })
            .forget_lifetime()
    }

    /// Draws into a new texture, for a renderer made for `Rgba8Unorm`, and waits for it.
    pub fn draw_off_screen(&self, camera: &Camera, look: &Look) -> Result<wgpu::Texture> {
        let size =
            wgpu::Extent3d { width: camera.size[0] as u32, height: camera.size[1] as u32, depth_or_array_layers: 1 };
        let target =
            self.gpu.texture("picture", size, wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::RENDER_ATTACHMENT);
        self.gpu
            .submit("picture", |encoder| self.draw(&mut Self::begin(encoder, &target, [0; 3]), [0; 2], camera, look));
        self.gpu.finish().map(|()| target)
    }
}
