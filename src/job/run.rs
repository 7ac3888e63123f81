//! A run: a world stepped to a generation or until it is stable, and sampled and saved on the way.

use super::checkpoints::Checkpoints;
use super::paths::{FileKind, Paths};
use super::rows::{self, Rows};
use super::state::{Recipe, State};
use super::{Checkpointing, Client, Origin, PictureOptions};
use crate::analysis::{self, Fate, Limits};
use crate::budget::{Budget, Hold};
use crate::count;
use crate::engine::{Engine, EngineKind, Look, Options, Plan, Purpose, Runner, Start, Stats, at_most};
use crate::error::{Error, Remedy, Result};
use crate::export::Film;
use crate::format::{Document, Format};
use crate::noise::Noise;
use num_bigint::BigUint;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use web_time::{Duration, Instant};

/// About how many copies' time it takes to write a world as a pattern file.
const WRITING: u32 = 10;

/// Where a run's result goes.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Out {
    #[default]
    Nothing,
    /// RLE, to the client's stream.
    Stream,
    Cells(PathBuf, Format),
    /// Every sample, as one `.npy` array.
    History(PathBuf),
    Png(PathBuf),
    Gif(PathBuf),
}

impl Out {
    /// The output that a file's extension asks for.
    pub fn named(path: &Path) -> Result<Out> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "png" => Ok(Out::Png(path.into())),
            Some(extension) if extension == "gif" => Ok(Out::Gif(path.into())),
            _ => Ok(Out::Cells(path.into(), Format::of(path).map_err(|error| error.and(", or .png or .gif"))?.0)),
        }
    }

    pub(super) fn has_cells(&self) -> bool {
        matches!(self, Out::Stream | Out::Cells(..))
    }
}

pub struct Run {
    pub origin: Origin,
    /// How many generations; with `until_stable`, the most.
    pub generations: Option<BigUint>,
    pub until_stable: bool,
    pub out: Out,
    /// Whether RGB frames go to the client's stream.
    pub raw_frames: bool,
    /// A table of statistics, and a chart of it.
    pub stats: Option<PathBuf>,
    pub plot: Option<PathBuf>,
    /// The generations between samples.
    pub every: Option<BigUint>,
    pub picture: PictureOptions,
    pub checkpointing: Checkpointing,
}

/// How a run that reached its end came out.
pub struct Summary {
    pub generation: BigUint,
    /// With the grid's suffix.
    pub rule: String,
    pub stats: Stats,
    pub density: f64,
    /// `None` if no engine was needed.
    pub engine: Option<EngineKind>,
    pub adapter: Option<String>,
    /// The rows in each, if the world was split.
    pub slabs: Option<Vec<i64>>,
    /// Stepping alone.
    pub seconds: f64,
    /// Of the soup that the world began as, and of its noise.
    pub seed: Option<u64>,
    pub soup_density: Option<f64>,
    pub noise: Option<Noise>,
    pub fate: Option<String>,
}

/// A run's world.
pub(super) enum World {
    Still(Document),
    Live(Runner),
}

/// A run under way.
pub(super) struct Running<'a> {
    pub job: &'a Run,
    pub options: Options,
    pub client: &'a dyn Client,
    pub checkpoints: Checkpoints,
    /// Taken once there is work that the checkpoint lacks.
    pub hold: Option<Hold>,
    pub state: State,
    pub rows: Option<Rows>,
    pub seconds: f64,
    /// What has gone wrong with outputs so far.
    pub failures: Vec<Error>,
}

impl Run {
    /// A run that writes nothing.
    pub fn new(origin: Origin, generations: BigUint) -> Run {
        let (out, stats, plot, every, picture, checkpointing) = Default::default();
        Run {
            origin,
            generations: Some(generations),
            until_stable: false,
            out,
            raw_frames: false,
            stats,
            plot,
            every,
            picture,
            checkpointing,
        }
    }

    pub(super) fn records(&self) -> bool {
        self.stats.is_some() || self.plot.is_some()
    }

    pub(super) fn films(&self) -> bool {
        self.raw_frames || matches!(self.out, Out::Gif(_))
    }

    /// Finds every unusable output before any work is done.
    /// Refuses outputs that do not go together, or that could not be written.
    pub fn check(&self) -> Result<()> {
        if self.films() && self.checkpointing.path().is_some() {
            return Err(Error::input(
                "a GIF or raw frames cannot be resumed, so they cannot be used with a checkpoint",
            ));
        } else if matches!(self.out, Out::History(_)) && self.checkpointing.path().is_some() {
            return Err(Error::input("a history cannot be resumed, so it cannot be used with a checkpoint"));
        } else if self.raw_frames && matches!(self.out, Out::Gif(_) | Out::Stream) {
            return Err(Error::input("raw frames cannot be used with a GIF, or with cells on the same stream"));
        }
        let (out, kind) = match &self.out {
            Out::Cells(path, format) => (Some(path.as_path()), FileKind::of(*format)),
            Out::History(path) => (Some(path.as_path()), FileKind::History),
            Out::Png(path) | Out::Gif(path) => (Some(path.as_path()), FileKind::Picture),
            Out::Nothing | Out::Stream => (None, FileKind::Pattern),
        };
        let paths =
            Paths::default().reads("the source", self.origin.file(), FileKind::Pattern).writes("the result", out, kind);
        let paths = paths.reads("the rule", self.origin.rule_file(), FileKind::Rule);
        let paths = paths.writes("the statistics", self.stats.as_deref(), FileKind::Statistics);
        self.checkpointing.add_to(paths.writes("the chart", self.plot.as_deref(), FileKind::Picture)).check()
    }

    pub fn execute(&self, options: &Options, client: &dyn Client) -> Result<Summary> {
        self.check()?;
        let _claim = self.checkpointing.claim()?;
        let (mut state, start, head_start) = self.progress(options, client)?;
        options.check_split(&start.document)?;
        let is_split = options.is_split()?;
        if state.searching && is_split {
            return Err(Error::input(
                "a run until the world is stable needs all of it in one place, so it cannot be split",
            ));
        } else if state.searching {
            start.document.check_certain("a run until the world is stable")?;
        }
        if let Out::Cells(path, format) = &self.out {
            format.check_rule(&start.document.rule).map_err(|error| error.at(path.display()))?;
        }
        let writes_whole_array =
            matches!(self.out, Out::Cells(_, format) if format.is_array()) && self.picture.region.is_none();
        if !state.searching && (writes_whole_array || start.document.info.reports_true_cells) {
            start.document.check_finite_life(&state.span()?.1)?;
        }
        let is_drawn = matches!(&self.origin, Origin::Named(_, request) if request.seed.is_none());
        if let Some(seed) = state.seed.filter(|_| is_drawn && (self.raw_frames || self.out == Out::Stream)) {
            client.notice(&format!("the seed is {seed}"));
        }
        let rows = state.rows.take().map(Rows::new).transpose()?;
        let checkpoints = Checkpoints::new(&self.checkpointing);
        // A GIF's frame takes the room that a copy would.
        let is_copied = self.out.has_cells() || matches!(self.out, Out::History(_)) || checkpoints.is_wanted();
        let copies = (is_copied && !is_split) || matches!(self.out, Out::Gif(_));
        let options = Options { copies, ..options.clone() };
        Running { job: self, options, client, checkpoints, hold: None, state, rows, seconds: 0.0, failures: Vec::new() }
            .run(start, head_start)
    }
}

/// What makes a frame of a film or of a history, at each of a run's samples.
pub(super) struct Sampler<'a> {
    pub take: &'a mut dyn FnMut(&mut Runner) -> Result<()>,
    /// Does the same work and keeps nothing, for `auto`'s trials.
    pub rehearse: Arc<Look>,
}

/// What a checkpoint holds beside its worlds.
pub(super) fn job_of(state: &State, rows: &mut Option<Rows>, options: &Options) -> Result<Value> {
    let rows = rows.as_mut().map(|rows| rows.listed(&options.budget)).transpose()?;
    Ok(json!(State { rows, ..state.clone() }))
}

/// A checkpoint's contents.
pub(super) fn contents(
    state: &State,
    rows: &mut Option<Rows>,
    options: &Options,
    worlds: Vec<Document>,
) -> Result<(Value, Vec<Document>)> {
    Ok((job_of(state, rows, options)?, worlds))
}

impl Running<'_> {
    fn samples(&self) -> bool {
        self.job.films() || self.rows.is_some() || matches!(self.job.out, Out::History(_))
    }

    fn run(mut self, mut start: Start, head_start: Option<Document>) -> Result<Summary> {
        if !self.state.searching {
            self.interval()?;
        }
        self.check_picture(&start.document.grid)?;
        self.save_start(&start);
        let mut cut_short = None;
        if self.state.searching {
            let first =
                start.into_document(&self.options.budget.share(0.3)).map_err(|error| self.before_work(error))?;
            let reached;
            (reached, cut_short) = self.search(&first, head_start.as_ref())?;
            match cut_short {
                Some(error) if error.is_stop() || !self.samples() => {
                    return self.deliver(World::Still(reached), Some(error));
                }
                // Samples are taken by running again, now that the end is known.
                _ => start = if self.samples() { first } else { reached }.into(),
            }
        }
        let length = self.state.span()?.1.max(start.document.generation.clone()) - &start.document.generation;
        let is_looked_at = self.state.fate.is_some() || self.samples() || matches!(self.job.out, Out::Png(_));
        let needs_engine = is_looked_at || self.options.is_split()?;
        if length.bits() == 0 && !needs_engine && !self.checkpoints.is_wanted() {
            let world = start.into_document(&self.options.budget)?;
            return self.deliver(World::Still(world), None);
        }
        let mut runner = self.runner(start, &length, &self.options).map_err(|error| self.before_work(error))?;
        if runner.is_split() {
            self.check_gathering(&runner).map_err(|error| self.before_work(error))?;
        }
        self.hold = self.checkpoints.hold(&self.options.budget);
        let stepped = match &self.job.out {
            Out::History(path) => self.write_history(&mut runner, path),
            _ if self.job.films() => self.film(&mut runner),
            _ => self.step(&mut runner, None),
        };
        self.deliver(World::Live(runner), stepped.err().or(cut_short))
    }

    /// Starts an engine, and lets go of the cells that it started from.
    pub fn runner(&self, start: Start, length: &BigUint, options: &Options) -> Result<Runner> {
        // A picture of a pattern that is not stepped needs no grid in memory, only its tree.
        let options = if length.bits() == 0 { options.suited_to(Purpose::Still, &start) } else { options.clone() };
        let mut runner = Runner::new(&start, &options, length)?;
        runner.take_notices().iter().for_each(|notice| self.client.notice(notice));
        Ok(runner)
    }

    /// The error for a job that ended before it stepped. If it could not start at all, its checkpoint holds nothing that
    /// another job need spare.
    fn before_work(&mut self, error: Error) -> Error {
        if error.is_stop() {
            return self.checkpoints.with_resume(error);
        }
        if !self.state.is_restored && self.seconds == 0.0 {
            self.checkpoints.discard();
        }
        error
    }

    /// Saves the job before its engine is started, which may take long.
    fn save_start(&mut self, start: &Start) {
        // Cells that are still in their file are first saved from the engine.
        if self.state.is_restored || start.unread.is_some() {
            return;
        }
        let state = State { soup: Recipe::of(start).filter(Recipe::is_large), ..self.state.clone() };
        self.checkpoints.save_on_the_way(self.client, || {
            let world = state.soup.is_none().then(|| start.clone().into_document(&Budget::boundless())).transpose()?;
            contents(&state, &mut self.rows, &self.options, world.into_iter().collect())
        });
    }

    /// Searches for the generation at which the world becomes stable, and returns the world there. If the search is cut
    /// short, it is saved, and this returns the world that it reached and the cause.
    fn search(&mut self, start: &Document, head_start: Option<&Document>) -> Result<(Document, Option<Error>)> {
        let (first, last) = self.state.span()?;
        let began = Instant::now();
        let limits =
            Limits { generations: at_most(&(last - &first), u64::MAX), head_start, keeps_world: self.options.copies };
        self.hold = self.checkpoints.hold(&self.options.budget);
        let Self { options, client, checkpoints, state, rows, .. } = self;
        let (verdict, cut_short) = analysis::search(start, options, &limits, &mut |runner| {
            super::identify::show(*client, runner, &first, limits.generations);
            if checkpoints.is_due() {
                checkpoints.save_on_the_way(*client, || {
                    contents(state, rows, options, vec![start.clone(), runner.document()?])
                });
            }
            Ok(())
        })?;
        self.seconds += began.elapsed().as_secs_f64();
        match verdict.fate {
            _ if cut_short.is_some() => {
                checkpoints.save(|| contents(state, rows, options, vec![start.clone(), verdict.world.clone()]));
                checkpoints.seal();
            }
            Fate::Grows => client
                .notice("the population keeps growing, so it seems never to become stable; stopping where that begins"),
            Fate::Undecided => client
                .notice("the world had not become stable by the last generation; more generations would look further"),
            _ => {}
        }
        state.searching = false;
        state.fate = Some(verdict.fate.name().into());
        state.last = verdict.world.generation.to_string();
        Ok((verdict.world, cut_short))
    }

    /// The generations between samples, if any are taken.
    pub fn interval(&self) -> Result<Option<BigUint>> {
        let (first, last) = self.state.span()?;
        let (usual, most) = match (self.job.films(), self.job.raw_frames) {
            _ if !self.samples() => return Ok(None),
            (true, true) => (500u32, u64::MAX),
            (true, false) => (500, Film::MOST_FRAMES),
            (false, _) => (10_000, rows::MOST_ROWS),
        };
        let length = last - first;
        let every = self.job.every.clone().or_else(|| self.state.every());
        let every = every.unwrap_or_else(|| (&length + usual - 1u8) / usual).max(1u8.into());
        let samples = length / &every;
        if samples > most.into() {
            let error = Error::limit(format!("that is more than the limit of {} samples", count::grouped(most)));
            return Err(error.or([Remedy::FewerSamples]));
        } else if self.checkpoints.is_wanted() {
            rows::check_storable(count::float(&samples), 40.0 * count::float(&samples), &self.options.budget)?;
        }
        Ok(Some(every))
    }

    /// Tells `auto` what the job does between its steps.
    fn plan(&self, runner: &mut Runner, last: &BigUint, every: &BigUint, rehearse: Option<Arc<Look>>) {
        let records = self.rows.is_some();
        let info = runner.info().clone();
        let look = move |engine: &mut dyn Engine| {
            if records {
                rows::row(engine, &info)?;
            }
            rehearse.as_ref().map_or(Ok(()), |rehearse| rehearse(engine))
        };
        runner.plan(Plan { last: last.clone(), every: every.clone(), look: Arc::new(look) });
    }

    /// An error once the job should stop. It stops early enough for its results to be written by the deadline.
    pub fn check_time(&self, runner: &Runner) -> Result<()> {
        let copies = u32::from(self.checkpoints.is_wanted()) + WRITING * u32::from(self.job.out.has_cells());
        let is_late = self.options.budget.time_left().saturating_add(Duration::from_millis(500))
            < runner.longest_copy_time() * copies;
        self.options.budget.check().and(if is_late { Err(Error::out_of_time()) } else { Ok(()) })
    }

    /// Steps to the job's last generation, sampling and saving on the way.
    pub(super) fn step(&mut self, runner: &mut Runner, mut sampler: Option<Sampler>) -> Result<()> {
        let (first, last) = self.state.span()?;
        let every = self.interval()?;
        if let Some(every) = &every {
            self.plan(runner, &last, every, sampler.as_ref().map(|sampler| sampler.rehearse.clone()));
        }
        let info = runner.info().clone();
        let mut sampled = None;
        let float = |generation: &BigUint| count::float(&(generation - &first));
        loop {
            let now = runner.generation().clone();
            let into = every.as_ref().map(|every| (&now - &first) % every);
            if into.as_ref().is_some_and(|into| into.bits() == 0 || now == last)
                && sampled.replace(now.clone()).as_ref() != Some(&now)
            {
                if let Some(rows) = self.rows.as_mut().filter(|rows| !rows.has(&now)) {
                    rows.push(runner.look(|engine| rows::row(engine, &info))?)?;
                }
                if let Some(sampler) = &mut sampler {
                    (sampler.take)(runner)?;
                }
            }
            if now >= last {
                return Ok(());
            }
            self.check_time(runner)?;
            if self.checkpoints.is_due() {
                let Self { state, rows, options, .. } = self;
                self.checkpoints.on_the_way(self.client, |checkpoints| match runner.is_split() {
                    true => checkpoints.save_slabs(runner, || job_of(state, rows, options)),
                    false => checkpoints.save(|| contents(state, rows, options, vec![runner.document()?])),
                });
            }
            let stop =
                every.as_ref().zip(into).map_or(last.clone(), |(every, into)| (&now + every - into).min(last.clone()));
            let began = Instant::now();
            let outcome = runner.advance_to(&stop, self.checkpoints.slice());
            self.seconds += began.elapsed().as_secs_f64();
            outcome?;
            self.client.progress(float(runner.generation()) / float(&last), &|| {
                format!("generation {}", count::brief(runner.generation()))
            });
        }
    }
}
