//! `vastlife bench`. `docs/performance.md` describes the method.

use super::args::{self, EngineArgs, WorldArgs};
use super::output::{self, Progress};
use crate::count;
use crate::engine::gpu::{naive::Naive, tune};
use crate::engine::{Budget, EngineKind, Options, Runner, Start, at_most};
use crate::error::{Error, Result};
use crate::export::plot::{Axis, Chart, short};
use crate::format::atomic;
use crate::render::{Camera, Colouring, Frame, Look, Renderer, Theme};
use crate::source::Request;
use serde::Serialize;
use serde_json::json;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const EXAMPLES: &str = "\
Examples:
  vastlife bench
  vastlife bench --size 65536 --engine gpu --tune
  vastlife bench --size 2048 -g 30000 --skip
  vastlife bench --sweep 32768 --plot speed.png";

/// How long one timing lasts when `-g` does not say.
const ROUND: Duration = Duration::from_millis(500);
/// Timings are of multiples of this many generations, which every kernel's depth divides.
const WHOLE_PASSES: u64 = 48;
const FRAMES: u32 = 30;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Generations to time [default: half a second's worth]. The baseline stops after half a second regardless
    #[arg(short, long, value_name = "N", value_parser = args::small_count)]
    generations: Option<u64>,
    /// Timings of each engine, taken in turn; the fastest is reported
    #[arg(long, value_name = "N", default_value = "5", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Skip settled tiles, as other commands do
    #[arg(long, conflicts_with = "no_skip")]
    skip: bool,
    /// Run the GPU's tuning trial again, even if one is remembered
    #[arg(long)]
    tune: bool,
    /// Measure square soups with sides doubling from 256 up to this
    #[arg(long, value_name = "SIDE", value_parser = args::small_count, conflicts_with_all = ["source", "size"])]
    sweep: Option<u64>,
    /// Chart the sweep as a PNG
    #[arg(long, value_name = "FILE", requires = "sweep")]
    plot: Option<PathBuf>,
    /// Time the window's frames in place of stepping: a pan over the whole paused world at 1280x720
    #[arg(long, conflicts_with = "sweep")]
    frames: bool,
    /// Print a JSON list
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(Clone, Serialize)]
struct Row {
    engine: &'static str,
    kernel: String,
    adapter: Option<String>,
    width: i64,
    height: i64,
    generations: u64,
    population: serde_json::Value,
    seconds: f64,
    /// Of cells that were really computed. `None` for HashLife, which computes few.
    cell_updates_per_second: Option<f64>,
    /// Of all the world's cells, computed, skipped or hashed.
    effective_updates_per_second: f64,
}

struct Bench<'a> {
    args: &'a Args,
    start: Start,
    options: Options,
    budget: &'a Budget,
}

impl Bench<'_> {
    fn row(
        &self,
        engine: EngineKind,
        kernel: String,
        generations: u64,
        seconds: f64,
        population: &impl ToString,
    ) -> Row {
        let (width, height) = self.start.size();
        let speed = width as f64 * height as f64 * generations as f64 / seconds;
        let adapter = (engine == EngineKind::Gpu).then(|| self.options.gpu().ok().map(|gpu| gpu.name())).flatten();
        let (engine, population) = (engine.name(), output::integer(population));
        Row {
            engine,
            kernel,
            adapter,
            width,
            height,
            generations,
            population,
            seconds,
            cell_updates_per_second: Some(speed),
            effective_updates_per_second: speed,
        }
    }

    /// Times a fresh world for `generations`, or if that is `None` for about a round.
    fn time(&self, kind: EngineKind, generations: Option<u64>) -> Result<Row> {
        let mut runner =
            Runner::new(&self.start, &self.options.with_engine(kind), &generations.unwrap_or(1 << 16).into())?;
        let (first, began) = (runner.generation().clone(), Instant::now());
        let mut done = 0;
        while generations.map_or(began.elapsed() < ROUND, |wanted| done < wanted) {
            let step = generations.unwrap_or((done / 4).max(1).next_multiple_of(WHOLE_PASSES));
            runner.advance(step, self.budget)?;
            done = at_most(&(runner.generation() - &first), u64::MAX);
        }
        let seconds = began.elapsed().as_secs_f64();
        let row = self.row(kind, runner.engine.kernel(), done, seconds, &runner.engine.stats()?.population);
        // Tiles hang over a ragged edge, and the cells that they compute there are not the grid's.
        let most = if self.start.document.grid.is_finite() { row.effective_updates_per_second } else { f64::MAX };
        Ok(Row {
            cell_updates_per_second: runner.engine.computed_updates()?.map(|updates| (updates / seconds).min(most)),
            ..row
        })
    }

    /// Times the baseline, and checks its population against the CPU engine's.
    fn time_baseline(&self) -> Result<Row> {
        let setup = self.options.setup(&self.start.document);
        let mut naive = Naive::new(self.options.gpu()?, &setup, &self.start.clone().into_document(&setup)?.cells)?;
        naive.advance(0)?;
        let (began, most) = (Instant::now(), self.args.generations.unwrap_or(u64::MAX));
        while naive.generations < most && began.elapsed() < ROUND {
            naive.advance((naive.generations / 4).clamp(1, 1000).min(most - naive.generations))?;
        }
        let row = self.row(
            EngineKind::Gpu,
            "naive".into(),
            naive.generations,
            began.elapsed().as_secs_f64(),
            &naive.population()?,
        );
        agree(&row, &self.time(EngineKind::Cpu, Some(row.generations))?).map(|()| row)
    }

    fn engines(&self) -> Vec<EngineKind> {
        let all = [EngineKind::Gpu, EngineKind::Cpu, EngineKind::HashLife].into_iter().filter(|&kind| match kind {
            EngineKind::Gpu => self
                .options
                .gpu()
                .inspect_err(|_| output::tell("no GPU adapter was found, so only the CPU is measured"))
                .is_ok(),
            EngineKind::HashLife => self.start.document.grid.is_plane(),
            _ => true,
        });
        if self.options.engine == EngineKind::Auto { all.collect() } else { vec![self.options.engine] }
    }

    fn measure(&self, progress: &mut Progress) -> Result<Vec<Row>> {
        let engines = self.engines();
        let mut baseline = false;
        if engines.contains(&EngineKind::Gpu) {
            let (gpu, size) = (self.options.gpu()?, self.start.size());
            Runner::new(&self.start, &self.options.with_engine(EngineKind::Gpu), &0u8.into())?;
            if self.options.shape.is_none() && (self.args.tune || tune::remembered(gpu, size).is_none()) {
                output::tell(&format!("tuning the GPU kernel for {}x{}; the result is remembered", size.0, size.1));
                tune::trial(gpu, size, self.budget)?;
            }
            baseline = Naive::suits(gpu, &self.options.setup(&self.start.document));
        }
        let mut best: Vec<Row> = Vec::new();
        for round in 0..self.args.repeat {
            progress.show(f64::from(round) / f64::from(self.args.repeat), || {
                format!("{}x{}", self.start.size().0, self.start.size().1)
            });
            let rows = baseline
                .then(|| self.time_baseline())
                .into_iter()
                .chain(engines.iter().map(|&kind| self.time(kind, self.args.generations)));
            for (index, row) in rows.enumerate() {
                let row = row?;
                best.iter().try_for_each(|other| agree(&row, other))?;
                match best.get_mut(index) {
                    Some(best) if row.effective_updates_per_second > best.effective_updates_per_second => *best = row,
                    Some(_) => {}
                    None => best.push(row),
                }
            }
        }
        Ok(best)
    }

    /// Every frame makes its raster anew, as if each pan had left the last one's margin.
    fn time_frames(&self) -> Result<()> {
        let mut renderer = Renderer::new(self.options.gpu()?, wgpu::TextureFormat::Rgba8Unorm)?;
        let (grid, look) =
            (self.start.document.grid, Look { theme: Theme::Night, colouring: Colouring::State, line_width: 1.0 });
        let (mut list, mut rows) = (Vec::new(), vec![["engine", "grid", "ms a frame"].map(String::from).to_vec()]);
        for kind in self.engines() {
            let mut runner = Runner::new(&self.start, &self.options.with_engine(kind), &0u8.into())?;
            let mut camera = Camera::new([1280.0, 720.0], 0.0);
            camera.fit(&crate::export::whole_area(&grid, runner.engine.stats()?.bounds));
            let mut round = || -> Result<f64> {
                let began = Instant::now();
                for _ in 0..FRAMES {
                    camera.pan([7.0, 3.0]);
                    camera.keep_near(&grid);
                    renderer.show(Frame::of(&mut *runner.engine, &camera.view(&grid))?, look.colouring)?;
                    renderer.draw_off_screen(&camera, &look)?;
                }
                Ok(began.elapsed().as_secs_f64() / f64::from(FRAMES))
            };
            let seconds =
                (0..self.args.repeat).try_fold(f64::MAX, |best, _| round().map(|seconds| seconds.min(best)))?;
            let (width, height) = self.start.size();
            list.push(json!({ "engine": kind.name(), "adapter": self.options.gpu()?.name(), "width": width, "height": height, "seconds_per_frame": seconds }));
            rows.push(vec![kind.name().into(), format!("{width}x{height}"), format!("{:.2}", seconds * 1e3)]);
        }
        if self.args.json { output::print(json!(list)) } else { output::print(output::table(&rows, &[2])) }
    }
}

/// A fast wrong answer is no result.
fn agree(a: &Row, b: &Row) -> Result<()> {
    if a.generations != b.generations || a.population == b.population {
        return Ok(());
    }
    let [a, b] = [a, b].map(|row| format!("{} ({}) has population {}", row.engine, row.kernel, row.population));
    Err(Error::failed(format!("the engines disagree: {a}, but {b}; run `vastlife verify`")))
}

fn print_table(rows: &[Row]) -> Result<()> {
    let header =
        ["engine", "kernel", "grid", "generations", "population", "seconds", "computed/s", "effective/s", "× naive"];
    let line = |row: &Row| {
        let naive =
            rows.iter().find(|other| other.kernel == "naive" && (other.width, other.height) == (row.width, row.height));
        vec![
            row.engine.into(),
            row.kernel.clone(),
            format!("{}x{}", row.width, row.height),
            count::grouped(row.generations),
            count::grouped(&row.population),
            format!("{:.3}", row.seconds),
            row.cell_updates_per_second.map(count::metric).unwrap_or_default(),
            count::metric(row.effective_updates_per_second),
            naive
                .zip(row.cell_updates_per_second)
                .map(|(naive, speed)| format!("{:.0}", speed / naive.effective_updates_per_second))
                .unwrap_or_default(),
        ]
    };
    let lines: Vec<Vec<String>> =
        [header.map(String::from).to_vec()].into_iter().chain(rows.iter().map(line)).collect();
    let adapter = rows.iter().find_map(|row| row.adapter.as_ref()).map(|adapter| format!("\nadapter: {adapter}"));
    output::print(output::table(&lines, &[3, 4, 5, 6, 7, 8]) + &adapter.unwrap_or_default())
}

fn chart(rows: &[Row]) -> Chart<'static> {
    let mut lines: Vec<(String, Vec<(f64, f64)>)> = Vec::new();
    for row in rows {
        let name = match (&row.adapter, row.kernel.as_str()) {
            (_, "naive") => "gpu, one cell per texel".into(),
            (Some(adapter), _) => format!("gpu on {adapter}"),
            (None, kernel) => format!("{} ({kernel})", row.engine),
        };
        let index = lines.iter().position(|line| line.0 == name).unwrap_or(lines.len());
        lines.extend((index == lines.len()).then(|| (name, Vec::new())));
        lines[index].1.push(((row.width as f64).log2(), row.cell_updates_per_second.unwrap_or(0.0) / 1e9));
    }
    let x = Axis {
        title: "side of the grid, in cells",
        label: &|power| if power.fract() == 0.0 { short(power.exp2()) } else { String::new() },
    };
    Chart {
        title: "Speed against grid size",
        x,
        y: Axis { title: "billion cell updates a second", label: &short },
        lines,
    }
}

pub fn run(args: &Args) -> Result<()> {
    args.plot.as_deref().map_or(Ok(()), atomic::check)?;
    if args.generations == Some(0) || args.sweep.is_some_and(|side| side < 256) {
        return Err(Error::input("there is nothing to time: -g must be 1 or more, and --sweep 256 or more"));
    }
    let request = args.world.request();
    let request = Request { seed: request.seed.or(args.world.source.is_none().then_some(1)), ..request };
    let sides = (8..32).map(|power| 1 << power).take_while(|side| Some(*side) <= args.sweep);
    let sizes: Vec<_> =
        if args.sweep.is_some() { sides.map(|side| Some((side, side))).collect() } else { vec![request.size] };
    let (options, budget) = (Options { skip: args.skip, ..args.engine.checked()? }, output::until_interrupted());
    let (mut rows, mut progress) = (Vec::new(), Progress::new());
    for size in sizes {
        let start = Request { size, ..request.clone() }.open(args.world.source.as_deref())?.start;
        let bench = Bench { args, start, options: options.clone(), budget: &budget };
        if args.frames {
            return bench.time_frames();
        }
        rows.extend(bench.measure(&mut progress)?);
    }
    drop(progress);
    args.plot.as_deref().map_or(Ok(()), |path| chart(&rows).save(path))?;
    if args.json { output::print(json!(rows)) } else { print_table(&rows) }
}
