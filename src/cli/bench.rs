//! `vastlife bench`. `docs/performance.md` describes the method.

use super::args::{self, EngineArgs, WorldArgs};
use super::output::{self, Terminal};
use crate::count;
use crate::engine::gpu::tune;
use crate::engine::{EngineKind, Options, Runner};
use crate::error::{Error, ErrorKind, Result};
use crate::export::plot::{Axis, Chart, short};
use crate::format::atomic;
use crate::job::bench::{Bench, Row, report};
use crate::job::paths::{FileKind, Paths};
use crate::render::{Camera, Frame, Look, Renderer, Theme};
use crate::source::Request;
use serde_json::json;
use std::path::{Path, PathBuf};
use web_time::{Duration, Instant};

const EXAMPLES: &str = "\
Examples:
  vastlife bench
  vastlife bench --report my-gpu.md
  vastlife bench --size 65536 --engine gpu --tune
  vastlife bench --size 2048 -g 30000 --skip
  vastlife bench --sweep 32768 --plot speed.png";

const FRAMES: u32 = 30;
/// This leaves a minute of the five for work that has begun.
const REPORT_SECONDS: u16 = 240;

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
    /// Verify, tune and measure the GPU, and write one page about it that can be sent to us
    #[arg(long, value_name = "FILE", conflicts_with_all = ["WorldArgs", "generations", "skip", "sweep", "frames", "kernel", "engine"])]
    report: Option<PathBuf>,
    /// Start no more of the report after this long [default: 240], or else no more of the tuning trial [at most 40]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u16).range(1..))]
    seconds: Option<u16>,
    /// Print a JSON list
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Bench {
    fn engines(&self) -> Vec<EngineKind> {
        let has_device = || {
            let opened = self.options.gpu();
            opened.inspect_err(|_| output::tell("no GPU adapter was found, so only the CPU is measured")).is_ok()
        };
        let world = &self.start.document;
        let all = EngineKind::fast()
            .filter(|kind| kind.runs(&world.rule, &world.grid) && (!kind.needs_device() || has_device()));
        if self.options.engine == EngineKind::Auto { all.collect() } else { vec![self.options.engine] }
    }

    /// Runs the GPU's tuning trial, if none is remembered or it is to be run `again`.
    fn tune(&self, again: bool, time: Duration) -> Result<()> {
        let gpu = self.options.gpu()?;
        let task = self.options.task(&self.start);
        // A world that does not fit is refused before the trial.
        Runner::new(&self.start, &self.options.with_engine(EngineKind::Gpu), &0u8.into())?;
        let has_shapes = self.options.shape.is_none() && self.start.document.noise.is_none();
        if has_shapes && (again || tune::remembered(gpu, &task).is_none()) {
            output::tell(&format!(
                "tuning the GPU kernel for {}x{}; the result is remembered",
                task.size.0, task.size.1
            ));
            match tune::trial(gpu, &task, &self.options.budget.at_most(time), &Default::default()) {
                Err(error) if error.kind() == ErrorKind::Limit => {
                    output::tell(&format!("not tuned: {}", output::worded(&error)))
                }
                tuned => tuned.map(drop)?,
            }
        }
        Ok(())
    }

    /// Every frame makes its raster anew, as if each pan had left the last one's margin.
    fn time_frames(&self, as_json: bool) -> Result<()> {
        let mut renderer = Renderer::new(self.options.gpu()?, wgpu::TextureFormat::Rgba8Unorm)?;
        let grid = self.start.document.grid;
        let look = Look::plain(Theme::Night);
        let mut list = Vec::new();
        let mut rows = vec![["engine", "grid", "ms a frame"].map(String::from).to_vec()];
        for kind in self.engines() {
            let mut runner = Runner::new(&self.start, &self.options.with_engine(kind), &0u8.into())?;
            let mut camera = Camera::new([1280.0, 720.0], 0.0);
            camera.fit(&crate::export::whole_area(&grid, runner.extent()?));
            let mut round = || -> Result<f64> {
                let began = Instant::now();
                for _ in 0..FRAMES {
                    camera.pan([7.0, 3.0]);
                    camera.keep_near(&grid);
                    renderer.show(Frame::of(runner.drawable(), &camera.view(&grid))?, &look)?;
                    renderer.draw_off_screen(&camera, &look)?;
                }
                Ok(began.elapsed().as_secs_f64() / f64::from(FRAMES))
            };
            let seconds = (0..self.repeat).try_fold(f64::MAX, |best, _| round().map(|seconds| seconds.min(best)))?;
            let (width, height) = self.start.size();
            list.push(json!({ "engine": kind.name(), "adapter": self.options.gpu()?.name(), "width": width, "height": height, "seconds_per_frame": seconds }));
            rows.push(vec![kind.name().into(), format!("{width}x{height}"), format!("{:.2}", seconds * 1e3)]);
        }
        if as_json { output::print(json!(list)) } else { output::print(output::table(&rows, &[2])) }
    }
}

fn table(rows: &[Row]) -> String {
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
    output::table(&lines, &[3, 4, 5, 6, 7, 8])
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
        style: crate::export::plot::Style::Lines,
        title: "Speed against grid size",
        x,
        y: Axis { title: "billion cell updates a second", label: &short },
        lines,
    }
}

fn write_report(path: &Path, options: &Options, time: Duration, as_json: bool) -> Result<()> {
    let report = report::run(options, time, &Terminal::new())?;
    atomic::write(path, |out| Ok(out.write_all(report.page.as_bytes())?))?;
    if as_json { output::print(json!(report.rows)) } else { output::print(report.page.trim_end()) }?;
    match report.faults.first() {
        _ if options.budget.is_cancelled() => {
            Err(Error::interrupted(format!("interrupted; {} has what was done", path.display())))
        }
        Some(fault) => Err(Error::failed(format!("{fault}; please send us {}", path.display()))),
        None => Ok(()),
    }
}

pub fn run(args: &Args) -> Result<()> {
    let paths = Paths::default().reads("the source", args.world.source.as_deref(), FileKind::Pattern);
    paths
        .writes("the chart", args.plot.as_deref(), FileKind::Picture)
        .writes("the report", args.report.as_deref(), FileKind::Report)
        .check()?;
    let time = Duration::from_secs(args.seconds.unwrap_or(REPORT_SECONDS).into());
    if let Some(path) = &args.report {
        let options = args.engine.options();
        options.check_not_split("a report")?;
        return write_report(path, &options, time, args.json);
    }
    if args.generations == Some(0) || args.sweep.is_some_and(|side| side < 256) {
        return Err(Error::input("there is nothing to time: -g must be 1 or more, and --sweep 256 or more"));
    }
    if !args.frames {
        args.engine.check_used()?;
    }
    let may_tune = !args.frames
        && args.engine.kernel.is_none()
        && matches!(args.engine.engine, EngineKind::Auto | EngineKind::Gpu);
    args::check_used([("--tune", args.tune)], may_tune, "timing the gpu engine with no --kernel")?;
    args::check_used([("-g", args.generations.is_some())], !args.frames, "timing steps")?;
    let request = args.world.request();
    let request = Request { seed: request.seed.or(args.world.source.is_none().then_some(1)), ..request };
    let sides = (8..32).map(|power| 1 << power).take_while(|side| Some(*side) <= args.sweep);
    let sizes: Vec<_> =
        if args.sweep.is_some() { sides.map(|side| Some((side, side))).collect() } else { vec![request.size] };
    let options = Options { skip: args.skip, ..args.engine.checked(None)? };
    let mut rows = Vec::new();
    let terminal = Terminal::new();
    for size in sizes {
        let start = Request { size, budget: options.budget.share(0.3), ..request.clone() }
            .open(args.world.source.as_deref())?
            .start;
        options.check_split(&start.document)?;
        let bench = Bench {
            generations: args.generations,
            repeat: args.repeat,
            options: options.with_budget(options.budget.less(start.document.cells.bytes())),
            start,
        };
        if args.frames {
            return bench.time_frames(args.json);
        }
        let engines = bench.engines();
        if engines.contains(&EngineKind::Gpu) {
            bench.tune(args.tune, time)?;
        }
        rows.extend(bench.measure(&engines, &terminal)?);
    }
    drop(terminal);
    args.plot.as_deref().map_or(Ok(()), |path| chart(&rows).save(path))?;
    let adapter = rows.iter().find_map(|row| row.adapter.as_ref()).map(|adapter| format!("\nadapter: {adapter}"));
    if args.json { output::print(json!(rows)) } else { output::print(table(&rows) + &adapter.unwrap_or_default()) }
}
