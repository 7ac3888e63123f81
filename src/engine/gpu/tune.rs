//! Picks a kernel shape by a short timed trial, and remembers it for the adapter, driver and size of grid.

use super::{GpuEngine, Shape, Tuning};
use crate::device::Gpu;
use crate::engine::reference::ReferenceEngine;
use crate::engine::{Budget, Engine, Setup};
use crate::error::{ErrorKind, Result};
use crate::geom::{Grid, Topology};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::soup::Soup;
use crate::{folders, format};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// The trial stops trying new shapes after this long. Most of it goes on compiling them.
const TRIAL_TIME: Duration = Duration::from_secs(40);
/// A shape must win by this much to count as faster.
const MARGIN: f64 = 1.03;
/// Raise the number when the kernel changes enough to outdate old results.
const CACHE_FILE: &str = "tuning-1.json";

/// The values that the trial may give each parameter.
pub const DEPTHS: [u32; 4] = [4, 8, 12, 16];
pub const TEXELS: [u32; 3] = [1, 2, 4];
pub const HEIGHTS: [u32; 6] = [32, 64, 128, 256, 512, 1024];
pub const UNROLLS: [u32; 4] = [1, 2, 4, 8];
/// The most texels times rows times generations in one turn of the loop. More compiles too slowly on some drivers.
pub const LARGEST_KERNEL: u32 = 256;
pub const WORKGROUPS: [u32; 6] = [8, 16, 32, 64, 128, 256];

/// The torus that stands for a world of this size in the trial.
fn stand_in(gpu: &Gpu, (width, height): (i64, i64)) -> Grid {
    let most = if gpu.is_software() { 8192 } else { 65_536 };
    let side = |side: i64| side.clamp(1, most) as u64;
    Grid::new(Topology::Torus, side(width), side(height)).expect("the sides are within the limit")
}

fn key(gpu: &Gpu, grid: &Grid) -> String {
    let ragged = if grid.laps((512, 1024)).0 == 0 || grid.laps((512, 1024)).1 == 0 { " ragged" } else { "" };
    format!("{} {} {} 2^{:.0}{ragged}", gpu.name(), gpu.info.driver, gpu.info.driver_info, grid.span().area().log2())
}

fn cache() -> BTreeMap<String, Tuning> {
    let text = folders::cache().and_then(|folder| std::fs::read(folder.join(CACHE_FILE)).ok());
    text.and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default()
}

/// What an earlier trial found for a world of about this size.
pub fn remembered(gpu: &Gpu, size: (i64, i64)) -> Option<Tuning> {
    cache()
        .remove(&key(gpu, &stand_in(gpu, size)))
        .filter(|tuning| tuning.shape.check(gpu).is_ok() && tuning.speed > 0.0)
}

/// A sound choice without a trial. The speed is a low guess, since it sizes the first submissions.
pub fn guessed(gpu: &Gpu, (width, height): (i64, i64)) -> Tuning {
    let speed = match gpu.info.device_type {
        wgpu::DeviceType::DiscreteGpu => 2e12,
        wgpu::DeviceType::Cpu => 2e10 * std::thread::available_parallelism().map_or(1.0, |cores| cores.get() as f64),
        _ => 3e11,
    };
    Tuning { shape: Shape::untuned(gpu, width as f64 * height as f64), speed }
}

/// The shapes one step from `shape` in one parameter, for each parameter and direction.
pub fn neighbours(shape: Shape) -> Vec<Option<Shape>> {
    let beside = |values: &[u32], value: u32| {
        [values.iter().copied().find(|&other| other > value), values.iter().copied().rfind(|&other| other < value)]
    };
    let shapes = [
        beside(&HEIGHTS, shape.height).map(|height| Some(Shape { height: height?, ..shape })),
        beside(&TEXELS, shape.texels).map(|texels| Some(Shape { texels: texels?, ..shape })),
        beside(&UNROLLS, shape.unroll).map(|unroll| Some(Shape { unroll: unroll?, ..shape })),
        beside(&DEPTHS, shape.depth).map(|depth| Some(shape.at_depth(depth?))),
        beside(&WORKGROUPS, shape.workgroup).map(|workgroup| Some(Shape { workgroup: workgroup?, ..shape })),
        [Some(Shape { shuffle: !shape.shuffle, ..shape }), None],
    ];
    shapes
        .into_iter()
        .flatten()
        .map(|shape| shape.filter(|s| s.texels * s.unroll * s.depth <= LARGEST_KERNEL))
        .collect()
}

fn start(gpu: &Gpu, grid: Grid, tuning: Tuning) -> Result<GpuEngine> {
    let mut engine = GpuEngine::new(gpu, Setup { skip: false, ..Setup::new(Rule::life(), grid) }, tuning)?;
    engine.seed(&grid.rect().expect("a torus is bounded"), &Soup::new(1, 0.5)?)?;
    engine.advance(&tuning.shape.depth.into(), &Budget::default())?;
    Ok(engine)
}

/// A ragged soup some passes on, for telling whether a driver has compiled a shape correctly.
fn sample(engine: impl FnOnce(Setup) -> Result<Box<dyn Engine>>) -> Result<Pattern> {
    let grid = Grid::new(Topology::Torus, 555, 70)?;
    let mut engine = engine(Setup { skip: false, ..Setup::new(Rule::life(), grid) })?;
    engine.seed(&grid.rect().expect("a torus is bounded"), &Soup::new(1, 0.5)?)?;
    engine.advance(&48u8.into(), &Budget::default())?;
    engine.read(None)
}

/// Cell updates a second over a short burst.
fn burst(engine: &mut GpuEngine) -> Result<f64> {
    let (before, start) = (engine.generation().clone(), Instant::now());
    while *engine.generation() == before {
        engine.advance(&u32::MAX.into(), &Budget::default().at_most(Duration::from_millis(60)))?;
    }
    let generations = crate::engine::at_most(&(engine.generation() - before), u64::MAX);
    Ok(engine.setup().grid.span().area() * generations as f64 / start.elapsed().as_secs_f64())
}

/// Climbs from the guessed shape, one parameter at a time, until no step gains or time is up.
/// A shape wins only if it also gives the reference engine's cells on this very device.
pub fn trial(gpu: &Gpu, size: (i64, i64), budget: &Budget) -> Result<Tuning> {
    let (grid, budget) = (stand_in(gpu, size), budget.at_most(TRIAL_TIME));
    let mut best = guessed(gpu, (grid.width(), grid.height()));
    let mut champion = start(gpu, grid, best)?;
    best.speed = burst(&mut champion)?;
    let mut tried = vec![best.shape];
    let expected = sample(|setup| Ok(Box::new(ReferenceEngine::new(setup))))?;
    while let Some(shape) =
        neighbours(best.shape).into_iter().flatten().find(|s| !tried.contains(s) && s.check(gpu).is_ok())
    {
        if budget.is_spent() {
            break;
        }
        tried.push(shape);
        let mut challenger = match start(gpu, grid, Tuning { shape, ..best }) {
            Err(error) if error.kind() == ErrorKind::Limit => continue,
            started => started?,
        };
        // The two take turns, so that whatever else the machine is doing slows both.
        let (mut theirs, mut ours) = (0f64, 0f64);
        for _ in 0..4 {
            (theirs, ours) = (theirs.max(burst(&mut challenger)?), ours.max(burst(&mut champion)?));
        }
        if theirs > ours * MARGIN
            && sample(|setup| Ok(Box::new(GpuEngine::new(gpu, setup, Tuning { shape, ..best })?)))? == expected
        {
            (best, champion) = (Tuning { shape, speed: theirs }, challenger);
        }
    }
    if let Some(folder) = folders::cache().filter(|_| !budget.is_cancelled()) {
        let mut all = cache();
        all.insert(key(gpu, &grid), best);
        // Losing the cache costs only another trial.
        _ = format::atomic::write(&folder.join(CACHE_FILE), |out| {
            Ok(serde_json::to_writer_pretty(out, &all).map_err(std::io::Error::from)?)
        });
    }
    Ok(best)
}
