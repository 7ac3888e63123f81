//! The compute passes that add to a raster before it is drawn.

use super::renderer::wrapped;
use super::{Frame, tone};
use crate::device::Binding::{Read, Uniform, Write};
use crate::device::{Gpu, Kernel};
use crate::engine::{View, at_most};
use crate::error::Result;
use crate::geom::Topology;
use crate::rule::MapRule;
use minijinja::context;
use wgpu::Buffer;

/// `ROWS` in `shaders/tone.wgsl`.
const TONE_ROWS: u32 = 16;

/// Runs a kernel that takes `words`, reads `rasters`, and writes another as large as the first.
fn run(gpu: &Gpu, kernel: &Kernel, words: &[u32; 24], rasters: &[&Buffer], (across, down): (u32, u32)) -> Buffer {
    let uniform = gpu.uniform("raster", words);
    let made = gpu.storage("raster", rasters[0].size() as usize);
    let group = kernel.bind(gpu, &[&[&uniform], rasters, &[&made]].concat());
    gpu.compute("raster", |pass| {
        pass.set_pipeline(&kernel.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(across.div_ceil(64), down, 1);
    });
    made
}

/// A uniform that starts with the view's size.
fn words(view: &View, rest: impl IntoIterator<Item = u32>) -> [u32; 24] {
    let mut given = [view.width, view.height].into_iter().chain(rest);
    std::array::from_fn(|_| given.next().unwrap_or(0))
}

pub fn toned(gpu: &Gpu, view: &View, densities: &Buffer) -> Result<Buffer> {
    let kernel = gpu.kernel("tone", context! {}, None, &[Uniform, Read, Write])?;
    let words = words(view, [tone::halo(view.scale).to_bits()]);
    Ok(run(gpu, &kernel, &words, &[densities], (view.width, view.height.div_ceil(TONE_ROWS))))
}

/// Ages are kept for the cells on show, from one frame to the next, so they cost nothing to a world's size.
pub fn aged(gpu: &Gpu, frame: &Frame, states: &Buffer, last: Option<(&Frame, &Buffer)>) -> Result<Buffer> {
    let view = &frame.view;
    let laps = View::laps(&frame.grid, 0);
    let earlier =
        last.filter(|(last, _)| last.view.scale == 0 && last.grid == frame.grid && last.generation <= frame.generation);
    let (place, generations) = earlier.map_or(([0; 4], 0), |(earlier, _)| {
        let offset = view.corner.minus(&earlier.view.corner);
        let (x, y) = (wrapped(offset.x, laps.0) as u32, wrapped(offset.y, laps.1) as u32);
        ([earlier.view.width, earlier.view.height, x, y], at_most(&(&frame.generation - &earlier.generation), 255))
    });
    let keeps_trails = earlier.is_some_and(|(earlier, _)| earlier.run == frame.run);
    let rest = [laps.0 as u32, laps.1 as u32, generations as u32, keeps_trails.into()];
    let words = words(view, place.into_iter().chain(rest));
    let kernel = gpu.kernel("age", context! {}, None, &[Uniform, Read, Read, Write])?;
    Ok(run(gpu, &kernel, &words, &[states, earlier.map_or(states, |(_, ages)| ages)], (view.width, view.height)))
}

/// Adds each cell's count of neighbours, and whether it is about to change.
pub fn with_outlook(gpu: &Gpu, frame: &Frame, rule: &MapRule, cells: &Buffer) -> Result<Buffer> {
    let view = &frame.view;
    let laps = View::laps(&frame.grid, 0);
    let table = rule.stepping_table(frame.rule.odd_phase(&frame.generation));
    let table = (0..16).map(|word| (0..32).map(|bit| u32::from(table.get(32 * word + bit)) << bit).sum());
    let rest = [rule.neighbourhood().mask() as u32, u32::from(frame.grid.topology() == Topology::Box)];
    let words = words(view, [laps.0 as u32, laps.1 as u32].into_iter().chain(table).chain(rest));
    let kernel = gpu.kernel("outlook", context! {}, None, &[Uniform, Read, Write])?;
    Ok(run(gpu, &kernel, &words, &[cells], (view.width, view.height)))
}
