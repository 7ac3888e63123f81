//! Censuses: of many soups, of files that hold parts of one, and of a single world.

use super::checkpoints::Checkpoints;
use super::identity::{Cells, Identity, Task, check_option};
use super::paths::{FileKind, Paths};
use super::state::DEFAULT_PATIENCE;
use super::{Checkpointing, Client, Origin, Shard};
use crate::analysis::census::{Census, Settings};
use crate::analysis::{self, Fate, Limits, Tally, Verdict};
use crate::budget::Budget;
use crate::count;
use crate::engine::{EngineKind, Options};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::format::checkpoint::StoredRule;
use crate::format::{Document, atomic, unreadable};
use crate::geom::Grid;
use crate::hashsoup::HashSymmetry;
use crate::noise::Noise;
use crate::soup::{NamedSymmetry, fresh_seed};
use crate::source::{DEFAULT_DENSITY, Request};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::io::{BufWriter, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use web_time::Instant;

const DEFAULT_SOUPS: u64 = 10_000;
const DEFAULT_GENERATIONS: u64 = 100_000;
const DEFAULT_SIDE: u64 = 16;
const LARGEST_FILE: u64 = 1 << 30;
/// The most bytes in memory for a byte of a census file.
const EXPANSION: f64 = 16.0;

/// A census of soups.
#[derive(Default)]
pub struct Soups {
    /// Here a size alone is the soup's, on the plane.
    pub request: Request,
    /// Over all shards.
    pub soups: Option<u64>,
    /// When a soup is given up as unsettled.
    pub generations: Option<u64>,
    /// That of Catagolue's soups, if those are to be counted.
    pub root: Option<String>,
    pub shard: Option<Shard>,
    pub out: Option<PathBuf>,
    pub checkpointing: Checkpointing,
}

/// A finished census, and how it ran.
pub struct Counted {
    pub census: Census,
    pub engine: EngineKind,
    pub seconds: f64,
    /// The soups that were counted in that time.
    pub soups: u64,
}

/// A checkpoint's contents.
#[derive(Clone, Serialize, Deserialize)]
struct State {
    command: String,
    identity: Identity,
    census: Value,
    /// Whether the output has been written.
    finished: bool,
}

fn write_json(path: Option<&Path>, value: &impl Serialize) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    atomic::write(path, |file| {
        let mut out = BufWriter::new(file);
        serde_json::to_writer_pretty(&mut out, value).map_err(std::io::Error::from)?;
        Ok(writeln!(out).and_then(|()| out.flush())?)
    })
}

/// Tells the client how far a census of so many soups has got.
fn show(client: &dyn Client, census: &Census, soups: u64) {
    client.progress(census.soups as f64 / soups as f64, &|| format!("{} soups", count::grouped(census.soups)));
}

impl Soups {
    fn hashed_settings(&self, root: &str) -> Result<Settings> {
        let Request { size, topology, density, seed, symmetry, .. } = &self.request;
        let has_grid = size.is_some() || topology.flatten().is_some() || self.request.named_grid().is_some();
        if has_grid || density.is_some() || seed.is_some() {
            return Err(Error::input(
                "Catagolue's soups come from their root, so they take no seed, density, size or edges",
            ));
        }
        let symmetry = HashSymmetry::named(symmetry.map_or("C1", |named| named.name))?;
        let (width, height) = symmetry.soups().size();
        let rule = self.request.rule()?;
        let settings = Settings {
            rule: rule.unmarked().census_name(),
            seed: 0,
            width,
            height,
            density: DEFAULT_DENSITY,
            symmetry: symmetry.name.clone(),
            max_generations: self.generations.unwrap_or(DEFAULT_GENERATIONS),
            root: Some(root.into()),
        };
        analysis::check_countable(&rule, &Grid::PLANE)?;
        settings.check().map(|()| settings)
    }

    fn settings(&self) -> Result<Settings> {
        if self.request.noise.is_given() {
            return Err(Noise::rules_out("a census"));
        } else if let Some(root) = &self.root {
            return self.hashed_settings(root);
        }
        self.request.symmetry.iter().try_for_each(NamedSymmetry::check_seeded)?;
        // Catagolue's symmetric soups are made by mirroring or turning one of the usual size.
        let request = &self.request;
        let symmetry = self.request.symmetry;
        let small =
            symmetry.and_then(|named| named.size_near(2 * DEFAULT_SIDE)).unwrap_or((DEFAULT_SIDE, DEFAULT_SIDE));
        let named = request.named_grid();
        let rule = request.rule()?.unmarked();
        let size = request.size.or(named.is_none().then_some(small));
        let bounded = request.topology.flatten().is_some() || named.is_some();
        let grid = if bounded { Request { size, ..request.clone() }.grid(None, Grid::PLANE)? } else { Grid::PLANE };
        let (width, height) =
            if grid.is_plane() { size.unwrap_or(small) } else { (grid.width() as u64, grid.height() as u64) };
        analysis::check_countable(&rule, &grid)?;
        symmetry.iter().try_for_each(|named| named.check_size(width, height))?;
        let settings = Settings {
            rule: format!("{}{grid}", rule.census_name()),
            seed: request.seed.unwrap_or_else(fresh_seed),
            width,
            height,
            density: request.density.unwrap_or(DEFAULT_DENSITY),
            symmetry: symmetry.map(|named| named.symmetry).unwrap_or_default().name(),
            max_generations: self.generations.unwrap_or(DEFAULT_GENERATIONS),
            root: None,
        };
        settings.check().map(|()| settings)
    }

    fn afresh(&self) -> Result<Value> {
        let settings = self.settings()?;
        let soups = self.soups.unwrap_or(DEFAULT_SOUPS);
        let range = self.shard.unwrap_or_default().of(soups);
        let rule = StoredRule { name: settings.rule.clone(), file: None };
        let identity = Identity {
            task: Task::Census { soups, generations: settings.max_generations, range, root: self.root.clone() },
            cells: Cells::soup(&self.request, &rule.blank()?.grid),
            rule,
            noise: None,
        };
        Ok(json!(State {
            command: "census".into(),
            identity,
            census: json!(Census::new(settings, 0..0)),
            finished: false
        }))
    }

    /// Refuses any option that is not that of the job to be resumed.
    fn check_options(&self, job: &Identity, state: &Value) -> Result<()> {
        let Task::Census { soups, generations, range, ref root } = job.task else {
            return check_option("command", false);
        };
        check_option("number of soups", self.soups.is_none_or(|given| given == soups))?;
        check_option("number of generations", self.generations.is_none_or(|given| given == generations))?;
        check_option("shard", self.shard.is_none_or(|shard| shard.of(soups) == range))?;
        check_option("root", self.root.is_none() || self.root == *root)?;
        job.check_world(None, &self.request, state["census"]["settings"]["seed"].as_u64())
    }

    /// Where the census begins: at its first soup, or where a checkpoint of it left off.
    fn progress(&self, budget: &Budget, client: &dyn Client) -> Result<(State, Census)> {
        let no_census = |error| Error::input(format!("the checkpoint holds no census: {error}"));
        let resumed = self.checkpointing.resumed("census", budget, |job, state| self.check_options(job, state))?;
        let job = resumed.map_or_else(|| self.afresh(), |stored| Ok(stored.job))?;
        let identity = Identity::deserialize(&job["identity"]).map_err(no_census)?;
        let earlier = self.checkpointing.earlier_try(&identity, budget)?.map(|stored| stored.job);
        if let Some(earlier) = &earlier {
            client.notice(&format!(
                "carrying on from the checkpoint, after {} soups",
                count::grouped(&earlier["census"]["soups"])
            ));
        }
        let mut state: State = serde_json::from_value(earlier.unwrap_or(job)).map_err(no_census)?;
        Census::from_json(state.census.take()).map(|census| (state, census))
    }

    /// Counts a range of soups, with no file and no checkpoint.
    pub fn count(&self, soups: Range<u64>, options: &Options, client: &dyn Client) -> Result<Census> {
        if soups.end > i64::MAX as u64 {
            return Err(Error::limit("soups are numbered up to 2^63 - 1"));
        }
        let mut census = Census::new(self.settings()?, 0..0);
        let soups = soups.start..soups.end.max(soups.start);
        let mut tick = |census: &Census| {
            show(client, census, soups.end - soups.start);
            Ok(())
        };
        analysis::count_soups(&mut census, soups.clone(), options, &mut tick, &|text| client.notice(text))?;
        Ok(census)
    }

    pub fn execute(&self, options: &Options, client: &dyn Client) -> Result<Counted> {
        self.checkpointing
            .add_to(Paths::default().writes("the census", self.out.as_deref(), FileKind::Census))
            .check()?;
        let _claim = self.checkpointing.claim()?;
        let (state, mut census) = self.progress(&options.budget, client)?;
        let mut checkpoints = Checkpoints::new(&self.checkpointing);
        let Task::Census { range: [first, end], .. } = state.identity.task else {
            return Err(Error::input("the checkpoint holds no census"));
        };
        let before = census.soups;
        let began = Instant::now();
        let contents = |census: &Census, finished: bool| {
            Ok((json!(State { census: json!(census), finished, ..state.clone() }), Vec::new()))
        };
        checkpoints.save_on_the_way(client, || contents(&census, false));
        let hold = checkpoints.hold(&options.budget);
        let mut tick = |census: &Census| {
            show(client, census, end - first);
            if checkpoints.is_due() {
                checkpoints.save_on_the_way(client, || contents(census, false));
            }
            Ok(())
        };
        let counted =
            analysis::count_soups(&mut census, first..end.max(first), options, &mut tick, &|text| client.notice(text));
        let seconds = began.elapsed().as_secs_f64();
        // The file says which soups it covers, so part of a census is worth keeping.
        let out = self.out.as_deref().filter(|_| counted.is_ok() || census.soups > 0);
        let written = write_json(out, &census);
        let is_finished =
            counted.as_ref().map_or_else(|error| !error.is_stop() && census.soups == 0, |_| written.is_ok());
        checkpoints.save(|| contents(&census, is_finished));
        drop(hold);
        let place = format!(
            "{} soups{}",
            census.soups,
            if out.is_some() && written.is_ok() { ", which were saved" } else { "" }
        );
        let stopped = counted.as_ref().err().map(|error| match error.kind() {
            ErrorKind::Interrupted => checkpoints.with_resume(Error::interrupted(format!("interrupted after {place}"))),
            _ if is_finished => error.clone(),
            _ => checkpoints.with_resume(error.clone().at(format!("stopped after {place}"))),
        });
        super::ending(stopped, written.err().into_iter().chain(checkpoints.failure).collect(), client)?;
        Ok(Counted { engine: counted?, seconds, soups: census.soups - before, census })
    }
}

pub fn read_census(path: &Path, budget: &Budget) -> Result<Census> {
    let read = || {
        let file = std::fs::File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        if length > LARGEST_FILE {
            return Err(Error::limit("a census file is limited to 1 GiB"));
        }
        budget.with_slack().check_memory("this census", length as f64 * EXPANSION)?;
        Census::read(file.take(LARGEST_FILE))
    };
    read().map_err(|error| error.at(path.display()))
}

/// Saves a census, unless a file of another kind is there.
pub fn save_census(census: &Census, path: &Path) -> Result<()> {
    Paths::default().writes("the census", Some(path), FileKind::Census).check()?;
    write_json(Some(path), census)
}

/// Joins the files of several shards, of which there must be one at least.
pub fn merge(parts: &[PathBuf], out: Option<&Path>, budget: &Budget, client: &dyn Client) -> Result<Census> {
    let paths = parts.iter().fold(Paths::default(), |paths, part| paths.reads("a part", Some(part), FileKind::Census));
    paths.writes("the census", out, FileKind::Census).check()?;
    let mut all = read_census(&parts[0], budget)?;
    for path in &parts[1..] {
        all.merge(read_census(path, budget)?).map_err(|error| error.at(path.display()))?;
    }
    let ends = [0].into_iter().chain(all.ranges.iter().map(|range| range[1]));
    if let Some((end, next)) = ends.zip(&all.ranges).find(|(end, next)| *end < next[0]) {
        client.notice(&format!("warning: soups {end} to {} are in none of these files", next[0] - 1));
    }
    write_json(out, &all).map(|()| all)
}

/// Finds one world's fate, and counts the objects that it leaves. Returns the objects, the world that holds them, and
/// the JSON that is written to `out`.
pub fn count_world(
    origin: &Origin,
    generations: Option<u64>,
    out: Option<&Path>,
    options: &Options,
    client: &dyn Client,
) -> Result<(Tally, Document, Value)> {
    Paths::default()
        .reads("the source", origin.file(), FileKind::Pattern)
        .writes("the census", out, FileKind::Census)
        .check()?;
    let budget = options.budget.share(0.3);
    let start = origin.open(&budget, client)?.0.into_document(&budget)?;
    analysis::check_fit_to_count(&start, options)?;
    let limits = Limits::of(generations.unwrap_or(DEFAULT_PATIENCE));
    let (verdict, cut_short) = analysis::search(&start, options, &limits, &mut |runner| {
        super::identify::show(client, runner, &start.generation, limits.generations);
        Ok(())
    })?;
    cut_short.map_or(Ok(()), Err)?;
    let Verdict { fate, world, objects, .. } = verdict;
    let objects = match (fate, objects) {
        (Fate::Dies, _) => Tally::new(),
        (_, Some(objects)) => objects,
        (Fate::Grows | Fate::Undecided, None) => {
            return Err(Error::failed("the world does not settle into objects").or([Remedy::Identify]));
        }
        (_, None) => {
            // If the search had no room to count them, this says so.
            analysis::objects_now(&world, options)?;
            return Err(Error::failed(
                "the world repeats, but not as objects that would do the same alone on the plane",
            ));
        }
    };
    let json = json!({ "soups": 1, "objects": objects, "generation": count::json(&world.generation) });
    write_json(out, &json).map(|()| (objects, world, json))
}
