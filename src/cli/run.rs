//! `vastlife run`.

use super::args::{self, CheckpointArgs, EngineArgs, WorldArgs};
use super::output::{self, Terminal};
use super::ranks::Launch;
use crate::count;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::export::Scale;
use crate::format::Format;
use crate::format::types::written_extensions;
use crate::geom::Rect;
use crate::job::{Out, PictureOptions, Run, Summary};
use crate::render::Theme;
use num_bigint::BigUint;
use serde_json::json;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  vastlife run gun.rle -g 1000 --out later.rle
  vastlife run old.lif -g 0 --out new.mc.gz
  vastlife run --size 8192 --seed 1 -g 1e4 --stats soup.csv --every 100 --plot soup.png
  vastlife run gosper-gun -g 120 --out gun.gif --scale 8
  vastlife run start.npy --topology torus -g 100 --out end.npy
  vastlife run --size 256 --seed 1 --noise 1e-4 -g 100 --every 1 --out history.npy
  vastlife run acorn --until-stable --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How many generations to run: 1000, 1e9, 2^40. 0 converts a file
    #[arg(short, long, value_name = "N", value_parser = count::parse, required_unless_present_any = ["until_stable", "resume"])]
    generations: Option<BigUint>,
    /// Stop when the world dies, repeats or settles into ash; -g is then the most to run [default: 1e6]
    #[arg(long)]
    until_stable: bool,
    #[arg(short, long, value_name = "FILE", help = out_help())]
    out: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// Run a job of its own, though started by mpirun or srun as one of several
    #[arg(long)]
    alone: bool,
    /// Write population, density and bounds over time as CSV
    #[arg(long, value_name = "FILE", help_heading = "Recording")]
    stats: Option<PathBuf>,
    /// Chart the population over time as a PNG
    #[arg(long, value_name = "FILE", help_heading = "Recording")]
    plot: Option<PathBuf>,
    /// Generations between rows of statistics, and between frames. With only a .npy file to write, that gets every frame [default: 1, or more to keep to 10,000 rows or 500 frames]
    #[arg(long, value_name = "N", value_parser = count::parse, help_heading = "Recording")]
    every: Option<BigUint>,
    /// Write RGB frames to standard output, for ffmpeg -f rawvideo -pixel_format rgb24
    #[arg(long, conflicts_with = "json", help_heading = "Recording")]
    raw_frames: bool,
    /// The cells to picture, or to write as an array [default: the grid, or all the life]
    #[arg(long, value_name = "LEFT,TOP,RIGHT,BOTTOM", value_parser = args::region, allow_hyphen_values = true, help_heading = "Recording")]
    region: Option<Rect>,
    /// Pixels a cell, such as 4 or 1/16 [default: to fit]
    #[arg(long, value_parser = args::scale, help_heading = "Recording")]
    scale: Option<Scale>,
    /// The colours of pictures [default: night]
    #[arg(long, value_parser = args::themes(), ignore_case = true, help_heading = "Recording")]
    theme: Option<Theme>,
    /// A GIF's frames a second [default: 20]
    #[arg(long, value_parser = args::positive, help_heading = "Recording")]
    fps: Option<f64>,
    #[command(flatten)]
    world: WorldArgs,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    long: CheckpointArgs,
}

fn out_help() -> String {
    let formats = written_extensions();
    format!("Write the result: {formats} (each with .gz if wanted), .png, .gif, or - for RLE on standard output")
}

impl Args {
    /// Whether --every has a use beside --out. A checkpoint may hold statistics that are to be written later.
    fn records(&self) -> bool {
        self.raw_frames || self.stats.is_some() || self.plot.is_some() || self.long.resume.is_some()
    }

    /// Refuses options that no output has a use for.
    fn check_used(&self, out: &Out) -> Result<()> {
        let is_gif = matches!(out, Out::Gif(_));
        let has_pictures = is_gif || self.raw_frames || matches!(out, Out::Png(_));
        let is_history = matches!(out, Out::History(_));
        let has_array = is_history || matches!(out, Out::Cells(_, format) if format.is_array());
        let has_samples = is_gif || is_history || self.records();
        args::check_used(
            [("--every", self.every.is_some())],
            has_samples,
            "--stats, --plot, a GIF, a .npy file and --raw-frames",
        )?;
        args::check_used([("--region", self.region.is_some())], has_pictures || has_array, "pictures and arrays")?;
        args::check_used(
            [("--scale", self.scale.is_some()), ("--theme", self.theme.is_some())],
            has_pictures,
            "pictures",
        )?;
        args::check_used([("--fps", self.fps.is_some())], is_gif, "a GIF")?;
        self.engine.check_used()
    }

    fn job(&self) -> Result<Run> {
        let out = match self.out.as_deref() {
            None => Out::Nothing,
            Some(path) if path.as_os_str() == "-" => Out::Stream,
            Some(path) => Out::named(path)?,
        };
        let out = match out {
            Out::Cells(path, Format::Npy) if self.every.is_some() && !self.records() => Out::History(path),
            Out::Cells(ref path, Format::Npy) if self.every.is_some() => {
                output::tell(&format!("--every is for the other outputs here, so {} gets no history", path.display()));
                out
            }
            _ => out,
        };
        if out == Out::Stream && (self.json || self.raw_frames) {
            return Err(Error::input(
                "--out - takes standard output, so it cannot be used with --json or --raw-frames",
            ));
        } else if self.every.as_ref().is_some_and(|every| every.bits() == 0) {
            return Err(Error::input("--every must be 1 or more"));
        }
        self.check_used(&out)?;
        let usual = PictureOptions::default();
        Ok(Run {
            origin: self.world.origin(),
            generations: self.generations.clone(),
            until_stable: self.until_stable,
            out,
            raw_frames: self.raw_frames,
            stats: self.stats.clone(),
            plot: self.plot.clone(),
            every: self.every.clone(),
            picture: PictureOptions {
                region: self.region.clone(),
                scale: self.scale,
                theme: self.theme.unwrap_or(usual.theme),
                frames_a_second: self.fps.unwrap_or(usual.frames_a_second),
            },
            checkpointing: self.long.checkpointing()?,
        })
    }
}

fn print_json(summary: Summary) -> Result<()> {
    let mut json = json!({
        "generation": count::json(&summary.generation),
        "population": count::json(&summary.stats.population),
        "density": summary.density,
        "bounds": output::bounds(summary.stats.bounds.as_ref()),
        "rule": summary.rule,
        "engine": summary.engine.map(|engine| engine.name()),
        "adapter": summary.adapter,
        "seconds": summary.seconds,
    });
    summary.seed.into_iter().for_each(|seed| json["seed"] = seed.into());
    summary.soup_density.into_iter().for_each(|density| json["soup_density"] = density.into());
    if let Some(noise) = summary.noise {
        json["update"] = json!(noise.update);
        json["noise"] = json!(noise.flip);
    }
    summary.slabs.into_iter().for_each(|slabs| json["slabs"] = slabs.into());
    summary.fate.into_iter().for_each(|fate| json["fate"] = fate.into());
    output::print(json)
}

fn slabs_in_words(heights: &[i64]) -> String {
    let [lowest, tallest] = [heights.iter().min(), heights.iter().max()].map(|rows| count::grouped(rows.unwrap_or(&0)));
    let rows = if lowest == tallest { lowest } else { format!("{lowest} to {tallest}") };
    format!("{} of {rows} rows", heights.len())
}

fn print_fields(summary: Summary) -> Result<()> {
    let bounds = summary.stats.bounds.map(|b| format!("({}, {}) to ({}, {})", b.left, b.top, b.right, b.bottom));
    let place = summary.adapter.map(|adapter| format!(" on {adapter}")).unwrap_or_default();
    output::print(output::fields([
        ("generation", Some(count::grouped(&summary.generation))),
        ("population", Some(count::grouped(&summary.stats.population))),
        ("bounds", bounds),
        ("rule", Some(summary.rule)),
        ("coins", summary.noise.map(|noise| noise.to_string())),
        ("seed", summary.seed.map(|seed| seed.to_string())),
        ("fate", summary.fate),
        ("slabs", summary.slabs.as_deref().map(slabs_in_words)),
        ("engine", summary.engine.map(|engine| format!("{}{place}, {:.3} s", engine.name(), summary.seconds))),
    ]))
}

fn execute(args: &Args, job: &Run, options: &Options) -> Result<()> {
    let summary = job.execute(options, &Terminal::new())?;
    match args.json {
        _ if job.out == Out::Stream || job.raw_frames => Ok(()),
        true => print_json(summary),
        false => print_fields(summary),
    }
}

pub fn run(args: &Args) -> Result<()> {
    match Launch::from_env().filter(|_| !args.alone) {
        Some(launch) => launch.run(&args.engine, args.long.seconds, |options| execute(args, &args.job()?, options)),
        None => execute(args, &args.job()?, &args.engine.checked(args.long.seconds)?),
    }
}
