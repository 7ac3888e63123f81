//! The passes that add to a raster before it is drawn. A raster on the device goes through a compute shader. WebGL has
//! none, so there the raster stays in memory, and the same is done here.

use super::renderer::wrapped;
use super::{Frame, tone};
use crate::device::Binding::{Read, Uniform, Write};
use crate::device::{Gpu, Kernel, Transient};
use crate::engine::{Values, View, at_most};
use crate::error::Result;
use crate::geom::Topology;
use crate::rule::MapRule;
use bytemuck::{Pod, Zeroable};
use minijinja::context;

/// `ROWS` in `shaders/tone.wgsl`.
const TONE_ROWS: u32 = 16;

/// `Raster` in `shaders/tone.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Toning {
    size: [i32; 2],
    halo: f32,
}

/// `Change` in `shaders/age.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Change {
    size: [i32; 2],
    earlier_size: [i32; 2],
    offset: [i32; 2],
    laps: [i32; 2],
    generations: u32,
    keeps_trails: u32,
}

/// `Outlook` in `shaders/outlook.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Outlook {
    size: [i32; 2],
    laps: [i32; 2],
    table: [u32; 16],
    neighbours: u32,
    is_open: u32,
}

/// Runs a kernel that takes `uniform`, reads `rasters`, and writes another as large as the first.
fn run(gpu: &Gpu, kernel: &Kernel, uniform: &impl Pod, rasters: &[&Transient], (across, down): (u32, u32)) -> Values {
    let uniform = gpu.uniform("raster", uniform);
    let made = gpu.storage("raster", rasters[0].0.size() as usize);
    let read = rasters.iter().map(|raster| &raster.0);
    let group = kernel.bind(gpu, &[&uniform].into_iter().chain(read).chain([&made]).collect::<Vec<_>>());
    gpu.compute("raster", |pass| {
        pass.set_pipeline(&kernel.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(across.div_ceil(64), down, 1);
    });
    Values::Device(Transient(made))
}

fn size(view: &View) -> [i32; 2] {
    [view.width as i32, view.height as i32]
}

fn laps(frame: &Frame) -> [i32; 2] {
    let (across, down) = View::laps(&frame.grid, 0);
    [across as i32, down as i32]
}

/// A raster in memory, from each block's position and its value in another.
fn mapped(values: &[u32], [width, _]: [i32; 2], value: impl Fn([i32; 2], u32) -> u32) -> Values {
    let mut made = Vec::with_capacity(values.len());
    for (y, row) in (0..).zip(values.chunks(width.max(1) as usize)) {
        made.extend((0..).zip(row).map(|(x, &own)| value([x, y], own)));
    }
    Values::Host(made)
}

/// The value at a position that is at most one lap outside the raster, if the raster has it.
fn value_at(values: &[u32], size: [i32; 2], laps: [i32; 2], at: [i32; 2]) -> Option<u32> {
    let [x, y] = [0, 1].map(|axis| match at[axis] {
        at @ ..0 => at + laps[axis],
        at if at >= laps[axis] => at - laps[axis],
        at => at,
    });
    ((0..size[0]).contains(&x) && (0..size[1]).contains(&y)).then(|| values[(y * size[0] + x) as usize])
}

pub fn toned(gpu: &Gpu, view: &View, densities: &Values) -> Result<Values> {
    match densities {
        Values::Device(densities) => {
            let kernel = gpu.kernel("tone", context! {}, None, &[Uniform, Read, Write])?;
            let toning = Toning { size: size(view), halo: tone::halo(view.scale) };
            Ok(run(gpu, &kernel, &toning, &[densities], (view.width, view.height.div_ceil(TONE_ROWS))))
        }
        Values::Host(densities) if densities.is_empty() => Ok(Values::Host(Vec::new())),
        Values::Host(densities) => {
            let tones = tone::tones(densities, view.width as usize, view.scale);
            Ok(Values::Host(tones.into_iter().map(u32::from).collect()))
        }
    }
}

impl Change {
    fn between(earlier: Option<&Frame>, frame: &Frame) -> Change {
        let first = Change { size: size(&frame.view), laps: laps(frame), ..Change::zeroed() };
        let Some(earlier) = earlier else { return first };
        let offset = frame.view.corner.minus(&earlier.view.corner);
        Change {
            earlier_size: size(&earlier.view),
            offset: [wrapped(offset.x, first.laps[0].into()), wrapped(offset.y, first.laps[1].into())],
            generations: at_most(&(&frame.generation - &earlier.generation), 255) as u32,
            keeps_trails: (earlier.run == frame.run).into(),
            ..first
        }
    }

    /// `before` has the cell's earlier state and age.
    fn age(&self, state: u32, before: u32) -> u32 {
        let age = before >> 8;
        match (before & 255, state) {
            (1, 1) => (age + 4 * self.generations).min(255),
            _ if self.keeps_trails == 0 => 0,
            (0, 0) => age.saturating_sub(6 * self.generations.min(8)),
            (_, 0) if self.generations > 0 => 255,
            _ => 0,
        }
    }
}

/// Ages are kept for the cells on show, from one frame to the next, so they cost nothing to a world's size.
pub fn aged(gpu: &Gpu, frame: &Frame, states: &Values, last: Option<(&Frame, &Values)>) -> Result<Values> {
    let earlier =
        last.filter(|(last, _)| last.view.scale == 0 && last.grid == frame.grid && last.generation <= frame.generation);
    let change = Change::between(earlier.map(|(frame, _)| frame), frame);
    match (states, earlier.map_or(states, |(_, ages)| ages)) {
        (Values::Device(states), Values::Device(ages)) => {
            let kernel = gpu.kernel("age", context! {}, None, &[Uniform, Read, Read, Write])?;
            Ok(run(gpu, &kernel, &change, &[states, ages], (frame.view.width, frame.view.height)))
        }
        (Values::Host(states), Values::Host(ages)) => Ok(mapped(states, change.size, |[x, y], state| {
            let at = [x + change.offset[0], y + change.offset[1]];
            let before = value_at(ages, change.earlier_size, change.laps, at);
            state | before.map_or(0, |before| change.age(state, before)) << 8
        })),
        _ => unreachable!("a renderer keeps all its rasters in one place"),
    }
}

impl Outlook {
    /// The bits that say what is ahead of a cell, or none if not all of its neighbours are known.
    fn notes(&self, cells: &[u32], [x, y]: [i32; 2], state: u32) -> u32 {
        let mut square = 0;
        for index in 0..9 {
            let beside = value_at(cells, self.size, self.laps, [x + index % 3 - 1, y + index / 3 - 1]);
            if beside.is_none() && self.is_open == 0 {
                return 0;
            }
            square = square << 1 | u32::from(beside.is_some_and(|value| value & 255 == 1));
        }
        let lives = self.table[square as usize / 32] >> (square % 32) & 1;
        (square & self.neighbours).count_ones() << 16 | u32::from(state == 1 - lives) << 20
    }
}

/// Adds each cell's count of neighbours, and whether it is about to change.
pub fn with_outlook(gpu: &Gpu, frame: &Frame, rule: &MapRule, cells: &Values) -> Result<Values> {
    let table = rule.stepping_table(frame.rule.odd_phase(&frame.generation));
    let outlook = Outlook {
        size: size(&frame.view),
        laps: laps(frame),
        table: std::array::from_fn(|word| (0..32).map(|bit| u32::from(table.get(32 * word + bit)) << bit).sum()),
        neighbours: rule.neighbourhood().mask() as u32,
        is_open: (frame.grid.topology() == Topology::Box).into(),
    };
    match cells {
        Values::Device(cells) => {
            let kernel = gpu.kernel("outlook", context! {}, None, &[Uniform, Read, Write])?;
            Ok(run(gpu, &kernel, &outlook, &[cells], (frame.view.width, frame.view.height)))
        }
        Values::Host(cells) => Ok(mapped(cells, outlook.size, |at, own| own | outlook.notes(cells, at, own & 255))),
    }
}
