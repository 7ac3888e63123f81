//! `vastlife run`.

use super::args::{self, CheckpointArgs, EngineArgs, WorldArgs};
use super::output::{self, Checkpoints, Progress};
use super::recording;
use crate::analysis::{self, Fate, Limits};
use crate::count;
use crate::engine::{Budget, EngineKind, Options, Runner, Start, Stats, at_most};
use crate::error::{Error, ErrorKind, Result};
use crate::export::{self, Film, Framing, Scale};
use crate::format::{self, Document, Format, atomic};
use crate::geom::Rect;
use crate::render::Theme;
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  vastlife run gun.rle -g 1000 --out later.rle
  vastlife run old.lif -g 0 --out new.mc.gz
  vastlife run --size 8192 --seed 1 -g 1e4 --stats soup.csv --every 100 --plot soup.png
  vastlife run gosper-gun -g 120 --out gun.gif --scale 8
  vastlife run acorn --until-stable --json";

/// How far `--until-stable` looks if `-g` does not say.
const DEFAULT_PATIENCE: u64 = 1_000_000;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How many generations to run: 1000, 1e9, 2^40. 0 converts a file
    #[arg(short, long, value_name = "N", value_parser = count::parse, required_unless_present_any = ["until_stable", "resume"])]
    generations: Option<BigUint>,
    /// Stop when the world dies, repeats or settles into ash; -g is then the most to run [default: 1e6]
    #[arg(long)]
    until_stable: bool,
    /// Write the result: .rle, .cells, .lif or .mc (each with .gz if wanted), .png, .gif, or - for RLE on standard output
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// Write population, density and bounds over time as CSV
    #[arg(long, value_name = "FILE", help_heading = "Recording")]
    stats: Option<PathBuf>,
    /// Chart the population over time as a PNG
    #[arg(long, value_name = "FILE", help_heading = "Recording")]
    plot: Option<PathBuf>,
    /// Generations between rows of statistics, and between frames [default: 1, or more to keep to 10,000 rows or 500 frames]
    #[arg(long, alias = "frame-step", value_name = "N", value_parser = count::parse, help_heading = "Recording")]
    every: Option<BigUint>,
    /// Write RGB frames to standard output, for ffmpeg -f rawvideo -pixel_format rgb24
    #[arg(long, conflicts_with = "json", help_heading = "Recording")]
    raw_frames: bool,
    /// The cells to picture [default: the grid, or all the life]
    #[arg(long, value_name = "LEFT,TOP,RIGHT,BOTTOM", value_parser = args::region, allow_hyphen_values = true, help_heading = "Recording")]
    region: Option<Rect>,
    /// Pixels a cell, such as 4 or 1/16 [default: to fit]
    #[arg(long, value_parser = args::scale, help_heading = "Recording")]
    scale: Option<Scale>,
    /// The colours of pictures
    #[arg(long, default_value = "night", value_parser = args::themes(), ignore_case = true, help_heading = "Recording")]
    theme: Theme,
    /// A GIF's frames a second
    #[arg(long, default_value = "20", value_parser = args::positive, help_heading = "Recording")]
    fps: f64,
    #[command(flatten)]
    world: WorldArgs,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    long: CheckpointArgs,
}

/// What `--out` asks for.
#[derive(Clone, Copy, PartialEq)]
enum Out<'a> {
    Nothing,
    Stdout,
    Cells(&'a Path, Format),
    Png(&'a Path),
    Gif(&'a Path),
}

/// The part of a checkpoint that is not a world. Big numbers are decimal strings.
#[derive(Serialize, Deserialize)]
struct Job {
    command: String,
    given: BTreeMap<String, String>,
    seed: Option<u64>,
    /// The generation at which the job began, and the one at which it ends.
    first: String,
    last: String,
    /// Whether `last` is still only a limit on the search for stability. The worlds are then the first and the latest.
    searching: bool,
    fate: Option<String>,
    /// Rows of statistics, if they are being kept.
    rows: Option<Vec<String>>,
}

struct Run<'a> {
    args: &'a Args,
    options: Options,
    budget: Budget,
    checkpoints: Checkpoints,
    job: Job,
    seconds: f64,
}

impl Args {
    /// Finds every unusable output before any work is done.
    fn checked_out(&self) -> Result<Out<'_>> {
        let has_extension = |path: &Path, wanted: &str| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
        };
        let out = match self.out.as_deref() {
            None => Out::Nothing,
            Some(path) if path.as_os_str() == "-" => Out::Stdout,
            Some(path) if has_extension(path, "png") => Out::Png(path),
            Some(path) if has_extension(path, "gif") => Out::Gif(path),
            Some(path) => {
                Out::Cells(path, Format::of(path).map_err(|error| Error::input(format!("{error}, or .png or .gif")))?.0)
            }
        };
        if out == Out::Stdout && (self.json || self.raw_frames) {
            return Err(Error::input(
                "--out - takes standard output, so it cannot be used with --json or --raw-frames",
            ));
        } else if self.films(out) && (self.long.checkpoint.is_some() || self.long.resume.is_some()) {
            return Err(Error::input(
                "a GIF or raw frames cannot be resumed, so they cannot be used with a checkpoint",
            ));
        } else if self.raw_frames && matches!(out, Out::Gif(_)) {
            return Err(Error::input("choose either a GIF or --raw-frames"));
        } else if self.every.as_ref().is_some_and(|every| every.bits() == 0) {
            return Err(Error::input("--every must be 1 or more"));
        }
        let files = self.out.iter().filter(|_| out != Out::Stdout).chain(&self.stats).chain(&self.plot);
        files.map(PathBuf::as_path).try_for_each(atomic::check).map(|()| out)
    }

    fn films(&self, out: Out) -> bool {
        self.raw_frames || matches!(out, Out::Gif(_))
    }

    fn given(&self) -> BTreeMap<String, String> {
        let mut given = self.world.given();
        given.extend(self.generations.iter().map(|count| ("-g".into(), count.to_string())));
        given.extend(self.every.iter().map(|count| ("--every".into(), count.to_string())));
        given.extend(self.until_stable.then(|| ("--until-stable".into(), String::new())));
        given
    }

    /// The job, its first world, and how far an interrupted search had got.
    fn job(&self) -> Result<(Job, Start, Option<Document>)> {
        let records = self.stats.is_some() || self.plot.is_some();
        if let Some((job, worlds)) = Checkpoints::resumed(&self.long, "run", &self.given())? {
            let mut worlds = worlds.into_iter();
            let (job, world): (Job, _) = serde_json::from_value(job)
                .ok()
                .zip(worlds.next())
                .ok_or_else(|| Error::input("the checkpoint holds no run"))?;
            if records && job.rows.is_none() {
                return Err(Error::input(
                    "the checkpoint was made without --stats or --plot, so it has no earlier rows",
                ));
            }
            return Ok((job, world.into(), worlds.next()));
        }
        let opened = self.world.open()?;
        let first = &opened.start.document.generation;
        let last = first + self.generations.clone().unwrap_or(DEFAULT_PATIENCE.into());
        let (first, last, rows) = (first.to_string(), last.to_string(), records.then(Vec::new));
        let job = Job {
            command: "run".into(),
            given: self.given(),
            seed: opened.seed,
            first,
            last,
            searching: self.until_stable,
            fate: None,
            rows,
        };
        Ok((job, opened.start, None))
    }
}

impl Run<'_> {
    fn span(&self) -> Result<(BigUint, BigUint)> {
        let span = self.job.first.parse().ok().zip(self.job.last.parse().ok()).filter(|(first, last)| first <= last);
        span.ok_or_else(|| Error::input("the checkpoint has no valid generations"))
    }

    /// Ends the job where the world becomes stable, and returns the world there.
    fn search(&mut self, start: &Document, head_start: Option<&Document>) -> Result<Document> {
        let ((first, last), mut progress, began) = (self.span()?, Progress::new(), Instant::now());
        let limits =
            Limits { generations: at_most(&(last - &first), u64::MAX), budget: self.budget.clone(), head_start };
        let verdict = analysis::identify(start, &self.options, &limits, &mut |runner| {
            let age = at_most(&(runner.generation() - &first), u64::MAX);
            progress.show(age as f64 / limits.generations as f64, || {
                format!("generation {}", count::brief(runner.generation()))
            });
            if self.checkpoints.is_due() || (self.checkpoints.is_wanted() && self.budget.is_cancelled()) {
                self.checkpoints.save(json!(self.job), &[start, &runner.document()?])?;
            }
            Ok(())
        });
        let verdict = verdict.map_err(|error| {
            if self.budget.is_cancelled() { self.checkpoints.interrupted("in the search") } else { error }
        })?;
        self.seconds += began.elapsed().as_secs_f64();
        match verdict.fate {
            Fate::Grows => output::tell(
                "the population grows regularly, so it seems never to become stable; stopping where that begins",
            ),
            Fate::Undecided => {
                output::tell("the world had not become stable by the last generation; -g raises the limit")
            }
            _ => {}
        }
        (self.job.searching, self.job.fate, self.job.last) =
            (false, Some(verdict.fate.name().into()), verdict.world.generation.to_string());
        Ok(verdict.world)
    }

    /// The generations between samples, if any are taken.
    fn interval(&self, filming: bool) -> Result<Option<BigUint>> {
        let (first, last) = self.span()?;
        let (usual, most) = if filming {
            (500u32, if self.args.raw_frames { u64::MAX } else { Film::MOST_FRAMES })
        } else {
            (10_000, recording::MOST_ROWS)
        };
        let length = last - first;
        let every =
            self.job.given.get("--every").and_then(|every| count::parse(every).ok()).filter(|every| every.bits() > 0);
        let every = every.unwrap_or_else(|| ((&length + usual - 1u8) / usual).max(1u8.into()));
        if (filming || self.job.rows.is_some()) && length / &every > most.into() {
            return Err(Error::limit(format!(
                "that is more than the limit of {} samples; raise --every",
                count::grouped(most)
            )));
        }
        Ok((filming || self.job.rows.is_some()).then_some(every))
    }

    fn save(&mut self, runner: &mut Runner) -> Result<()> {
        if self.checkpoints.is_wanted() {
            self.checkpoints.save(json!(self.job), &[&runner.document()?])
        } else {
            Ok(())
        }
    }

    /// Steps to the job's last generation, sampling and saving on the way.
    fn step(&mut self, runner: &mut Runner, mut film: Option<(&mut Film, &Framing)>) -> Result<()> {
        let ((first, last), every) = (self.span()?, self.interval(film.is_some())?);
        let (mut progress, mut sampled) = (Progress::new(), None);
        let float = |generation: &BigUint| count::float(&(generation - &first));
        loop {
            let now = runner.generation().clone();
            let into = every.as_ref().map(|every| (&now - &first) % every);
            if into.as_ref().is_some_and(|into| into.bits() == 0 || now == last)
                && sampled.replace(now.clone()).as_ref() != Some(&now)
            {
                // A checkpoint may have been saved just after its generation's row.
                if let Some(rows) = self
                    .job
                    .rows
                    .as_mut()
                    .filter(|rows| rows.last().is_none_or(|row| !row.starts_with(&format!("{now},"))))
                {
                    rows.push(recording::row(&mut *runner.engine)?);
                }
                if let Some((film, framing)) = &mut film {
                    film.add(&framing.paint(&mut *runner.engine)?)?;
                }
            }
            if now >= last || self.budget.is_cancelled() || self.checkpoints.is_due() {
                self.save(runner)?;
            }
            if now >= last {
                return Ok(());
            } else if self.budget.is_cancelled() {
                return Err(self.checkpoints.interrupted(&format!("at generation {now}")));
            }
            let stop =
                every.as_ref().zip(into).map_or(last.clone(), |(every, into)| (&now + every - into).min(last.clone()));
            let began = Instant::now();
            let outcome = runner.advance_to(&stop, &self.budget.at_most(self.checkpoints.slice()));
            self.seconds += began.elapsed().as_secs_f64();
            outcome?;
            progress.show(float(runner.generation()) / float(&last), || {
                format!("generation {}", count::brief(runner.generation()))
            });
        }
    }

    fn framing(&self, runner: &mut Runner, more: Option<Rect>, side: u32) -> Result<Framing> {
        let (grid, bounds) = (runner.engine.setup().grid, runner.engine.stats()?.bounds);
        let area =
            self.args.region.clone().unwrap_or_else(|| {
                export::whole_area(&grid, bounds.into_iter().chain(more).reduce(|a, b| a.union(&b)))
            });
        // A still picture keeps every cell for as long as that is a sensible size.
        let fitted = Some(Scale::fitting(&area, side.min(1024))).filter(|scale| matches!(scale, Scale::Pixels(_)));
        Framing::new(
            &grid,
            &area,
            self.args.scale.or(fitted).unwrap_or_else(|| Scale::fitting(&area, side)),
            self.args.theme,
        )
    }

    /// Steps while writing frames. On an infinite grid a first run finds how far the picture must reach.
    fn film(&mut self, runner: &mut Runner, out: Out) -> Result<()> {
        let mut reach = None;
        self.interval(true)?;
        if self.args.region.is_none() && !runner.engine.setup().grid.is_finite() {
            let length = self.span()?.1 - runner.generation();
            let mut scout = Runner::new(&runner.document()?.into(), &self.options, &length)?;
            for part in 0..16u8 {
                scout.advance((&length + part) / 16u8, &self.budget)?;
                reach = scout.engine.stats()?.bounds.into_iter().chain(reach).reduce(|a, b| a.union(&b));
            }
        }
        let framing = self.framing(runner, reach, 720)?;
        let fps = self.args.fps;
        let mut shoot = |mut film: Film| self.step(runner, Some((&mut film, &framing))).and_then(|()| film.finish());
        if let Out::Gif(path) = out {
            return atomic::write(path, |file| shoot(Film::gif(&mut std::io::BufWriter::new(file), fps)));
        }
        output::tell(&format!("frames are rgb24, {}x{}", framing.size().0, framing.size().1));
        output::to_stdout(|stdout| shoot(Film::Raw(stdout)))
    }

    fn summary(&self, document: &Document, stats: &Stats, mut runner: Option<&mut Runner>) -> Result<()> {
        let (engine, adapter) = (
            runner.as_ref().map(|runner| runner.engine.kind().name()),
            runner.as_mut().and_then(|runner| runner.engine.adapter()),
        );
        if self.args.json {
            let mut summary = json!({
                "generation": output::integer(&document.generation),
                "population": output::integer(&stats.population),
                "bounds": output::bounds(stats.bounds.as_ref()),
                "rule": document.rule_name(),
                "engine": engine,
                "adapter": adapter,
                "seconds": self.seconds,
            });
            self.job.seed.into_iter().for_each(|seed| summary["seed"] = seed.into());
            self.job.fate.iter().for_each(|fate| summary["fate"] = fate.as_str().into());
            return output::print(summary);
        }
        let bounds = stats.bounds.as_ref().map(|b| format!("({}, {}) to ({}, {})", b.left, b.top, b.right, b.bottom));
        let place = adapter.map(|adapter| format!(" on {adapter}")).unwrap_or_default();
        output::print(output::fields([
            ("generation", Some(count::grouped(&document.generation))),
            ("population", Some(count::grouped(&stats.population))),
            ("bounds", bounds),
            ("rule", Some(document.rule_name())),
            ("seed", self.job.seed.map(|seed| seed.to_string())),
            ("fate", self.job.fate.clone()),
            ("engine", engine.map(|engine| format!("{engine}{place}, {:.3} s", self.seconds))),
        ]))
    }
}

fn write_cells(document: &Document, out: Out) -> Result<()> {
    match out {
        Out::Stdout => output::to_stdout(|stdout| Format::Rle.write(document, stdout)),
        Out::Cells(path, _) => format::save(document, path),
        _ => Ok(()),
    }
}

pub fn run(args: &Args) -> Result<()> {
    let (out, checkpoints) = (args.checked_out()?, Checkpoints::new(&args.long)?);
    let (job, mut start, head_start) = args.job()?;
    if let Out::Cells(path, format) = out {
        format.check_rule(&start.document.rule).map_err(|error| error.at(path.display()))?;
    }
    let mut run = Run {
        args,
        options: args.engine.checked()?,
        budget: output::until_interrupted(),
        checkpoints,
        job,
        seconds: 0.0,
    };
    let (setup, quiet) = (run.options.setup(&start.document), out == Out::Stdout || args.raw_frames);
    if let Some(seed) = run.job.seed.filter(|_| quiet && args.world.seed.is_none()) {
        output::tell(&format!("the seed is {seed}"));
    }
    let samples = args.films(out) || run.job.rows.is_some();
    if run.job.searching {
        let first = start.into_document(&setup)?;
        let stable = run.search(&first, head_start.as_ref())?;
        start = if samples { first } else { stable }.into();
    }
    let length = run.span()?.1.max(start.document.generation.clone()) - &start.document.generation;
    let converts = length.bits() == 0
        && !args.until_stable
        && !samples
        && !matches!(out, Out::Png(_))
        && !run.checkpoints.is_wanted();
    if converts {
        let document = start.into_document(&setup)?;
        write_cells(&document, out)?;
        return if quiet { Ok(()) } else { run.summary(&document, &Stats::of(&document.cells), None) };
    }

    // A picture of a pattern that is not stepped needs no grid in memory, only its tree or its tiles.
    let still = length.bits() == 0
        && run.options.engine == EngineKind::Auto
        && start.document.grid.is_plane()
        && start.soup.is_none();
    let mut runner = Runner::new(
        &start,
        &if still { run.options.with_engine(EngineKind::HashLife) } else { run.options.clone() },
        &length,
    )?;
    let mut document = Document { cells: Default::default(), ..start.document };
    runner.notices.drain(..).for_each(|notice| output::tell(&notice));
    if matches!(out, Out::Png(_)) && (args.region.is_some() || document.grid.is_finite()) {
        run.framing(&mut runner, None, 4096)?;
    }
    let stepped = if args.films(out) { run.film(&mut runner, out) } else { run.step(&mut runner, None) };
    // A world that ran out of memory is still whole, so it is saved as far as it got.
    let stopped = match stepped {
        Err(error)
            if error.kind() == ErrorKind::Limit && runner.generation() > &document.generation && !args.films(out) =>
        {
            Some(error)
        }
        stepped => stepped.map(|()| None)?,
    };
    document.generation = runner.generation().clone();
    match out {
        Out::Png(path) => run.framing(&mut runner, None, 4096)?.paint(&mut *runner.engine)?.save_png(path)?,
        Out::Stdout | Out::Cells(..) => write_cells(&runner.document()?, out)?,
        Out::Nothing | Out::Gif(_) => {}
    }
    let rows = run.job.rows.as_deref().unwrap_or_default();
    args.stats.as_deref().map_or(Ok(()), |path| recording::save_table(rows, path))?;
    let title = document.info.name.clone().unwrap_or_else(|| document.rule_name());
    args.plot.as_deref().map_or(Ok(()), |path| recording::save_chart(rows, &title, path))?;
    if let Some(error) = stopped {
        run.save(&mut runner)?;
        let saved = if out == Out::Nothing && !run.checkpoints.is_wanted() { "" } else { ", which is what was saved" };
        return Err(error.at(format!("stopped at generation {}{saved}", document.generation)));
    }
    if quiet { Ok(()) } else { run.summary(&document, &runner.engine.stats()?, Some(&mut runner)) }
}
