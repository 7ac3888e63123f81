//! Looks at the whole world on the device: the density pyramid, and the rasters made from it and from the cells.

use super::GpuEngine;
use super::atlas::Reads;
use super::jobs::Stage;
use super::layout::Layout;
use crate::device::Binding::{Read, Uniform, Write};
use crate::device::Receipt;
use crate::engine::View;
use crate::engine::tile_map::Slot;
use crate::error::{Error, Result};
use crate::geom::Span;
use minijinja::context;

/// A tile's entry in `shaders/summarise.wgsl`. That of a slot which is free or not stepped has no population.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Summary {
    pub population: u32,
    corners: [u16; 4],
    padding: u32,
}
const _: () = assert!(size_of::<Summary>() == 16);

impl Summary {
    /// The bounds of the tile's life, if it has any.
    pub fn bounds(&self, layout: &Layout, slot: Slot) -> Option<Span> {
        let tile = layout.span_of(layout.map[slot].place);
        let [left, top, right, bottom] = self.corners.map(i64::from);
        (self.population > 0).then(|| Span { left, top, right, bottom }.moved(tile.left, tile.top))
    }
}

/// `View` in `shaders/view.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct RasterShape {
    clip: [i32; 4],
    width: u32,
    scale: u32,
}
const _: () = assert!(size_of::<RasterShape>() == 24);

impl GpuEngine {
    /// Rebuilds the density pyramid if any cell has changed, and starts reading the summaries of the first `slots`. It
    /// counts the lowest `counted` planes. If that leaves some out, the pyramid is good for the summaries and not for
    /// drawing.
    fn build_pyramid(&mut self, slots: usize, counted: usize) -> Result<Receipt> {
        let is_whole = counted == self.atlas.geometry.planes;
        let atlas = &self.atlas;
        let stale = if self.surveyed && is_whole { Vec::new() } else { self.layout.stepped() };
        let stages = [
            Stage {
                kernel: atlas.kernel("survey", context! { counted }, &[Read, Write])?,
                textures: atlas.group(Reads::Current),
                invocations: atlas.geometry.pieces(),
                buffers: &[&atlas.pieces],
            },
            Stage {
                kernel: atlas.kernel("summarise", context! {}, &[Read, Read, Write])?,
                textures: atlas.group(Reads::Current),
                invocations: 1,
                buffers: &[&atlas.pieces, &atlas.summaries],
            },
        ];
        let receipt = self.run_jobs(&stages, &stale, Some((&atlas.summaries, slots * size_of::<Summary>())))?;
        self.surveyed = is_whole;
        Ok(receipt)
    }

    /// The receipt brings a [`Summary`] for each slot.
    pub(super) fn start_survey(&mut self) -> Result<Receipt> {
        self.build_pyramid(self.layout.map.slot_count(), self.atlas.geometry.planes)
    }

    /// Waits for the tiles that have cells in the lowest so many planes, with the populations and bounds of those.
    pub(super) fn occupied(&mut self, planes: usize) -> Result<Vec<(Slot, u32, Span)>> {
        let receipt = self.build_pyramid(self.layout.map.slot_count(), planes)?;
        let tiles = (0..).zip(self.stream.collect::<Summary>(receipt)?);
        Ok(tiles.filter_map(|(slot, tile)| Some((slot, tile.population, tile.bounds(&self.layout, slot)?))).collect())
    }

    /// The values of a [`crate::engine::Raster`], left on the device for the renderer. Nothing is read back.
    pub(super) fn raster_on_device(&mut self, view: &View) -> Result<wgpu::Buffer> {
        let bytes = 4 * view.width as usize * view.height as usize;
        if bytes > self.gpu().largest_binding() {
            let name = self.gpu().name();
            return Err(Error::limit(format!("the picture is too large for {name}; use a smaller scale")));
        }
        let near = view.scale < 5;
        if !near && !self.surveyed {
            self.build_pyramid(0, self.atlas.geometry.planes)?;
        }
        let atlas = &self.atlas;
        let (width, height) = self.layout.tile;
        let blocks = |side: i64| (side >> view.scale.min(63)).max(1) as usize;
        let (kernel, invocations, pyramid) = if near {
            let kernel = atlas.kernel("near_view", context! { scale => view.scale }, &[Read, Uniform, Write])?;
            (kernel, atlas.geometry.texels * blocks(height), Vec::new())
        } else {
            let kernel = atlas.kernel("far_view", context! {}, &[Read, Uniform, Write, Read, Read])?;
            (kernel, blocks(width) * blocks(height), vec![&atlas.summaries, &atlas.pieces])
        };
        let raster = atlas.gpu.storage("raster", bytes);
        for part in view.parts(&self.setup.grid) {
            let job = |slot: Slot| {
                let tile = self.layout.span_of(self.layout.map[slot].place);
                let (x, y) = part.position(tile.left, tile.top, view.scale);
                [slot as i32, x as i32, y as i32]
            };
            let jobs: Vec<[i32; 3]> = self.layout.touching(part.cells(view.scale)).into_iter().map(job).collect();
            let Span { left, top, right, bottom } = part.in_raster();
            let clip = [left, top, right, bottom].map(|edge| edge as i32);
            let shape = atlas.gpu.uniform("view", &RasterShape { clip, width: view.width, scale: view.scale });
            let textures = atlas.group(Reads::Current);
            let buffers = &[&[&shape, &raster], &pyramid[..]].concat();
            self.run_jobs(&[Stage { kernel: kernel.clone(), textures, invocations, buffers }], &jobs, None)?;
        }
        atlas.gpu.check().map(|()| raster)
    }
}
