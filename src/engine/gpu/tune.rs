//! Picks a kernel shape by a short timed trial, and remembers it for the adapter, driver, rule and size of grid.

use super::{GpuEngine, Method, Shape, Target, Task, Tuning};
use crate::budget::Budget;
use crate::device::Gpu;
use crate::engine::cpu::CpuEngine;
use crate::engine::reference::ReferenceEngine;
use crate::engine::{Drawable, Engine, Setup};
use crate::error::{Error, Result};
use crate::geom::{Grid, Topology};
use crate::rule::Rule;
use crate::rule::circuit::Gates;
use crate::soup::Soup;
use crate::{folders, format};
use parking_lot::FairMutex;
use std::collections::BTreeMap;
use web_time::{Duration, Instant};

/// The trial stops trying new shapes after this long. Most of it goes on compiling them.
pub const TRIAL_TIME: Duration = Duration::from_secs(40);
/// About how long a shape is timed for at once.
const BURST_SECONDS: f64 = 0.05;
/// A shape must win by this much to count as faster.
const MARGIN: f64 = 1.03;
/// Raise the number when the kernels change enough to outdate old results.
const CACHE_FILE: &str = "tuning-2.json";
/// A multiple of every depth that is tried.
pub const WHOLE_PASSES: u64 = 48;

/// The values that the trial may give each parameter of a strip shape.
pub const DEPTHS: [u32; 4] = [4, 8, 12, 16];
pub const TEXELS: [u32; 3] = [1, 2, 4];
pub const HEIGHTS: [u32; 6] = [32, 64, 128, 256, 512, 1024];
pub const UNROLLS: [u32; 4] = [1, 2, 4, 8];
/// The most texels times rows times generations in one turn of the loop. More compiles too slowly on some drivers.
pub const LARGEST_KERNEL: u32 = 256;
pub const WORKGROUPS: [u32; 6] = [8, 16, 32, 64, 128, 256];
/// How many block shapes are tried, of those that look best for a register budget.
const BLOCKS: usize = 10;

/// At a longer range the reference engine would take minutes over a check, and the CPU engine stands in for it.
const LONGEST_REFERENCE_RANGE: i64 = 10;

/// The full torus that stands for a task in the trial. Whether it skips limits its tiles; no timing skips.
fn stand_in(gpu: &Gpu, task: &Task) -> Task {
    let most = if gpu.is_software() { 8192 } else { 32_768 };
    let side = |side: i64| side.clamp(1, most) as u64;
    let grid = Grid::new(Topology::Torus, side(task.size.0), side(task.size.1));
    Task::full(task.rule.clone(), grid.expect("the sides are within the limit"), task.skip)
}

fn key(gpu: &Gpu, task: &Task) -> String {
    let task = stand_in(gpu, task);
    let info = &gpu.info;
    let ragged = if matches!(task.grid.laps((512, 1024)), (0, _) | (_, 0)) { " ragged" } else { "" };
    let skipping = if task.skip { " skipping" } else { "" };
    format!(
        "{} {} {} {} 2^{:.0}{ragged}{skipping}",
        gpu.name(),
        info.driver,
        info.driver_info,
        task.rule,
        task.cells().log2()
    )
}

/// Tests inside the crate remember nothing, so that none changes another's kernels, or a user's.
fn cache_file() -> Option<std::path::PathBuf> {
    Some(folders::cache().filter(|_| !cfg!(test))?.join(CACHE_FILE))
}

fn cache() -> BTreeMap<String, Tuning> {
    let text = cache_file().and_then(|file| std::fs::read(file).ok());
    text.and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default()
}

/// What an earlier trial found for a task like this, made to suit it.
pub fn remembered(gpu: &Gpu, task: &Task) -> Option<Tuning> {
    let mut all = cache();
    let found = all.remove(&key(gpu, task)).or_else(|| all.remove(&key(gpu, &Task { skip: false, ..task.clone() })));
    let found = found.filter(|tuning| tuning.shape.is_valid() && tuning.speed > 0.0)?;
    Some(Tuning { shape: task.adapt(Target::of(&gpu.info), found.shape), ..found })
}

/// A sound choice without a trial.
pub fn guessed(gpu: &Gpu, task: &Task) -> Tuning {
    let target = Target::of(&gpu.info);
    Tuning { shape: target.shape(task), speed: target.speed(task) }
}

/// The shapes to try against `best`, the most promising first.
pub fn rivals(target: Target, task: &Task, best: Shape) -> Vec<Shape> {
    let beside = |values: &[u32], value: u32| {
        [values.iter().copied().find(|&other| other > value), values.iter().copied().rfind(|&other| other < value)]
    };
    let mut shapes: Vec<Shape> = match best.method {
        // One step in one parameter.
        Method::Strip { unroll, workgroup } => {
            let strip = |unroll: u32, workgroup: u32| Shape { method: Method::Strip { unroll, workgroup }, ..best };
            let steps = [
                beside(&HEIGHTS, best.height).map(|height| Some(Shape { height: height?, ..best })),
                beside(&TEXELS, best.texels).map(|texels| Some(Shape { texels: texels?, ..best })),
                beside(&UNROLLS, unroll).map(|unroll| Some(strip(unroll?, workgroup))),
                beside(&DEPTHS, best.depth).map(|depth| Some(best.at_depth(depth?))),
                beside(&WORKGROUPS, workgroup).map(|workgroup| Some(strip(unroll, workgroup?))),
            ];
            let is_light = |shape: &Shape| {
                matches!(shape.method, Method::Strip { unroll, .. } if shape.texels * unroll * shape.depth <= LARGEST_KERNEL)
                    && task.lighten(*shape) == *shape
            };
            steps.into_iter().flatten().flatten().filter(is_light).collect()
        }
        Method::Range { rows } => {
            let rows = [rows * 2, rows / 2].map(|rows| Some(Shape { method: Method::Range { rows }, ..best }));
            let heights = beside(&HEIGHTS, best.height).map(|height| Some(Shape { height: height?, ..best }));
            let texels = beside(&TEXELS, best.texels).map(|texels| Some(Shape { texels: texels?, ..best }));
            [rows, heights, texels].into_iter().flatten().flatten().collect()
        }
        // Rows and height only make sense together, so these come from the estimate, for this budget and the other.
        Method::Block { rows, gates } => {
            let other = if target.register_budget() == Target::Integrated.register_budget() {
                Target::Discrete
            } else {
                Target::Integrated
            };
            let other_gates = if gates == Gates::Plain { Gates::Fused } else { Gates::Plain };
            let likely = target.blocks(task).into_iter().take(BLOCKS).chain(other.blocks(task).into_iter().take(3));
            let with_gates = |shape: Shape| match shape.method {
                Method::Block { rows, .. } => Shape { method: Method::Block { rows, gates }, ..shape },
                _ => shape,
            };
            let regated = Shape { method: Method::Block { rows, gates: other_gates }, ..best };
            [regated].into_iter().chain(likely.map(with_gates)).chain([best.at_depth(12), best.at_depth(8)]).collect()
        }
    };
    shapes.retain(|shape| shape.is_valid() && *shape != best && shape.suited_to(&task.rule, &task.grid) == *shape);
    shapes
}

fn with_soup<E: Engine>(mut engine: E) -> Result<E> {
    let area = engine.setup().grid.rect().expect("a torus is bounded");
    engine.fill(&area, &Soup::new(1, 0.5)?.under(&engine.setup().rule)).map(|()| engine)
}

/// Checks that this device's driver has compiled a shape correctly, with skipping and without: a ragged soup of
/// several tiles must come out as it does on the reference engine.
pub fn check(gpu: &Gpu, rule: &Rule, tuning: Tuning) -> Result<()> {
    let (width, height) = tuning.shape.tile();
    let setup = Setup::new(rule.clone(), Grid::new(Topology::Torus, width as u64 + 43, height as u64 + 38)?);
    let mut judge: Box<dyn Engine> = match rule.range() {
        ..=LONGEST_REFERENCE_RANGE => Box::new(with_soup(ReferenceEngine::new(setup.clone()))?),
        _ => Box::new(with_soup(CpuEngine::new(setup.clone())?)?),
    };
    let mut subject = with_soup(GpuEngine::new(gpu, Setup { skip: false, ..setup }, tuning)?)?;
    subject.run_each_kernel()?;
    judge.advance(subject.generation(), &Budget::default())?;
    if subject.read(None)? == judge.read(None)? {
        return Ok(());
    }
    Err(Error::failed(format!("the kernel {} gives wrong cells under {rule} on {}", tuning.shape, gpu.name())))
}

/// An engine in the trial, and the best speed that it has shown.
struct Entrant {
    engine: GpuEngine,
    tuning: Tuning,
}

impl Entrant {
    fn new(gpu: &Gpu, task: &Task, tuning: Tuning, budget: &Budget) -> Result<Entrant> {
        let mut engine = with_soup(GpuEngine::new(
            gpu,
            Setup { skip: false, budget: budget.clone(), ..Setup::new(task.rule.clone(), task.grid) },
            tuning,
        )?)?;
        engine.warm_up(WHOLE_PASSES).map(|()| Entrant { engine, tuning })
    }

    /// Cell updates a second over a short burst, with the device to itself.
    fn burst(&mut self, turn: &FairMutex<()>) -> Result<f64> {
        let cells = self.engine.setup().grid.span().area();
        let depth = u64::from(self.tuning.shape.depth);
        let passes = ((self.tuning.speed * BURST_SECONDS / cells) as u64 / depth).clamp(2, 1024);
        let _turn = turn.lock();
        self.engine.finish()?;
        let start = Instant::now();
        self.engine.advance(&(passes * depth).into(), &Budget::default())?;
        self.engine.finish()?;
        self.tuning.speed = cells * (passes * depth) as f64 / start.elapsed().as_secs_f64();
        Ok(self.tuning.speed)
    }
}

/// The new champion, if `tuning` is faster than the old one and also right on this very device.
fn challenge(
    gpu: &Gpu,
    task: &Task,
    tuning: Tuning,
    mut champion: Option<&mut Entrant>,
    turn: &FairMutex<()>,
    budget: &Budget,
) -> Result<Option<Entrant>> {
    let mut challenger = Entrant::new(gpu, task, tuning, budget)?;
    // The two take turns, so that whatever else the machine is doing slows both.
    let mut theirs = 0f64;
    let mut ours = 0f64;
    for _ in 0..4 {
        if budget.is_cancelled() || (budget.is_spent() && champion.is_some()) {
            budget.check()?;
        }
        theirs = theirs.max(challenger.burst(turn)?);
        ours = ours.max(champion.as_mut().map_or(Ok(0.0), |champion| champion.burst(turn))?);
    }
    challenger.tuning.speed = theirs;
    if let Some(champion) = champion {
        champion.tuning.speed = ours;
    }
    if theirs > ours * MARGIN { check(gpu, &task.rule, challenger.tuning).map(|()| Some(challenger)) } else { Ok(None) }
}

/// Starts from the guessed shape, and moves to a faster one until there is none or the time is up. It skips any shape
/// that does not compile, fit or give the right cells. Other users of the device hold `turn` while they work, which
/// keeps them out of the timings.
pub fn trial(gpu: &Gpu, task: &Task, budget: &Budget, turn: &FairMutex<()>) -> Result<Tuning> {
    let asked = task;
    let task = &stand_in(gpu, asked);
    let budget = budget.at_most(TRIAL_TIME);
    let target = Target::of(&gpu.info);
    // The champion and a challenger are held at once, each in two textures of a bit for every cell and plane.
    let bytes = task.cells() / 2.0 * task.rule.planes() as f64;
    if !budget.fits(bytes) {
        return Err(budget.refusal("tuning", bytes));
    }
    let guess = guessed(gpu, task);
    let mut champion = None::<Entrant>;
    let mut failure = None;
    let mut next = Some(guess);
    let mut tried = Vec::new();
    while let Some(tuning) = next {
        tried.push(tuning.shape);
        match challenge(gpu, task, tuning, champion.as_mut(), turn, &budget) {
            Ok(winner) => champion = winner.or(champion),
            Err(error) => {
                gpu.check()?;
                failure.get_or_insert(error);
            }
        }
        let best = champion.as_ref().map_or(guess, |champion| champion.tuning);
        let rival = rivals(target, task, best.shape).into_iter().find(|shape| !tried.contains(shape));
        let is_over = if champion.is_some() { budget.is_spent() } else { budget.is_cancelled() };
        next = rival.filter(|_| !is_over).map(|shape| Tuning { shape, ..best });
    }
    let best =
        champion.map(|champion| champion.tuning).ok_or_else(|| failure.expect("the first shape won or failed"))?;
    if let Some(file) = cache_file().filter(|_| !budget.is_cancelled()) {
        let mut all = cache();
        all.insert(key(gpu, task), best);
        // Losing the cache costs only another trial.
        _ = format::atomic::write(&file, |out| {
            Ok(serde_json::to_writer_pretty(out, &all).map_err(std::io::Error::from)?)
        });
    }
    Ok(Tuning { shape: asked.adapt(target, best.shape), ..best })
}
