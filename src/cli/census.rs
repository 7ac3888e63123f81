//! `vastlife census`.

use super::args::{self, CheckpointArgs, EngineArgs, WorldArgs};
use super::output::{self, Checkpoints, Progress};
use crate::analysis::census::{Census, Settings};
use crate::analysis::{self, Fate, Limits};
use crate::error::{Error, Result};
use crate::format::atomic;
use crate::geom::Grid;
use crate::rule::{Rule, RuleSpec};
use crate::soup::fresh_seed;
use crate::source::Request;
use crate::{catalogue, count};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  vastlife census --soups 100000 --seed 1
  vastlife census --soups 1000 --rule B36/S23 --symmetry D4
  vastlife census --soups 100 --size 256 --topology torus
  vastlife census acorn
  parallel vastlife census --soups 1e6 --seed 1 --shard {}/8 --out part{}.json ::: {1..8}
  vastlife census --merge part*.json";

const DEFAULT_SOUPS: u64 = 10_000;
const DEFAULT_GENERATIONS: u64 = 100_000;
const DEFAULT_SIDE: u64 = 16;
const LARGEST_FILE: u64 = 1 << 30;
/// An object is rare, and printed with a seed, if it is at most this share of all, or was seen once.
const RARE: f64 = 1e-4;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How many soups, over all shards. They are 16x16 on the plane unless told otherwise [default: 10000]
    #[arg(long, value_name = "N", value_parser = args::small_count, conflicts_with = "source")]
    soups: Option<u64>,
    /// Give a soup up as unsettled after this many generations [default: 100000]
    #[arg(short, long, value_name = "N", value_parser = args::small_count)]
    generations: Option<u64>,
    /// Count only share I of N. I runs from 1 to N, or from 0 to N-1
    #[arg(long, value_name = "I/N", value_parser = shard, requires = "seed")]
    shard: Option<(u64, u64)>,
    /// Join the files of several shards, in place of running soups
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["WorldArgs", "soups", "generations", "shard", "checkpoint", "resume"])]
    merge: Vec<PathBuf>,
    /// Write the census as a JSON file that --merge reads
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print that JSON in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldArgs,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    long: CheckpointArgs,
}

/// A checkpoint's contents.
#[derive(Serialize, Deserialize)]
struct Job {
    command: String,
    given: BTreeMap<String, String>,
    /// The soups to count, as `[first, end)`.
    range: [u64; 2],
    census: Value,
}

fn shard(text: &str) -> Result<(u64, u64)> {
    let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    numbers
        .filter(|&(index, count)| count > 0 && index <= count)
        .ok_or_else(|| Error::input("expected a share and a number of shares, such as 3/8"))
}

fn read_census(path: &Path) -> Result<Census> {
    let unreadable = |error: std::io::Error| Error::input(format!("cannot be read: {error}"));
    let file = std::fs::File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > LARGEST_FILE {
        return Err(Error::limit("a census file is limited to 1 GiB"));
    }
    let json = serde_json::from_reader(std::io::BufReader::new(crate::format::text::unmarked(file.take(LARGEST_FILE))));
    Census::from_json(json.map_err(|error| Error::input(format!("this is not a whole census file: {error}")))?)
}

fn merged(paths: &[PathBuf]) -> Result<Census> {
    let mut all = read_census(&paths[0]).map_err(|error| error.at(paths[0].display()))?;
    for path in &paths[1..] {
        read_census(path).and_then(|part| all.merge(part)).map_err(|error| error.at(path.display()))?;
    }
    let ends = [0].into_iter().chain(all.ranges.iter().map(|range| range[1]));
    if let Some((end, next)) = ends.zip(&all.ranges).find(|(end, next)| *end < next[0]) {
        output::tell(&format!("warning: soups {end} to {} are in none of these files", next[0] - 1));
    }
    Ok(all)
}

impl Args {
    fn given(&self) -> BTreeMap<String, String> {
        let mut given = self.world.given();
        given.extend(self.soups.map(|soups| ("--soups".into(), soups.to_string())));
        given.extend(self.generations.map(|generations| ("-g".into(), generations.to_string())));
        given.extend(self.shard.map(|(index, count)| ("--shard".into(), format!("{index}/{count}"))));
        given
    }

    fn job(&self) -> Result<Job> {
        if let Some((job, _)) = Checkpoints::resumed(&self.long, "census", &self.given())? {
            return serde_json::from_value(job)
                .map_err(|error| Error::input(format!("the checkpoint holds no census: {error}")));
        }
        // Here a size alone is the soup's, on the plane.
        let request = self.world.request();
        let (bounded, small) = (
            request.topology.flatten().is_some() || request.rule.is_some_and(|spec| spec.grid.is_some()),
            (DEFAULT_SIDE, DEFAULT_SIDE),
        );
        let size = request.size.or(request.rule.and_then(|spec| spec.grid).is_none().then_some(small));
        let grid = if bounded { Request { size, ..request.clone() }.grid(None, Grid::PLANE)? } else { Grid::PLANE };
        let (width, height) =
            if grid.is_plane() { size.unwrap_or(small) } else { (grid.width() as u64, grid.height() as u64) };
        let settings = Settings {
            rule: format!("{}{grid}", request.rule().portable_name()),
            seed: request.seed.unwrap_or_else(fresh_seed),
            width,
            height,
            density: request.density.unwrap_or(0.5),
            symmetry: request.symmetry.unwrap_or_default().name(),
            max_generations: self.generations.unwrap_or(DEFAULT_GENERATIONS),
        };
        settings.check()?;
        let (index, count) = self.shard.unwrap_or((1, 1));
        let edge = |share: u64| {
            (u128::from(self.soups.unwrap_or(DEFAULT_SOUPS)) * u128::from(share) / u128::from(count)) as u64
        };
        let share = index.checked_sub(1).unwrap_or(count - 1);
        Ok(Job {
            command: "census".into(),
            given: self.given(),
            range: [edge(share), edge(share + 1)],
            census: json!(Census::new(settings, 0..0)),
        })
    }

    /// The census, and a line on how it ran.
    fn count(&self) -> Result<(Census, String)> {
        let (mut checkpoints, mut job, options) = (Checkpoints::new(&self.long)?, self.job()?, self.engine.checked()?);
        let (mut census, [first, end]) = (Census::from_json(job.census.take())?, job.range);
        let (budget, mut progress, began, before) =
            (output::until_interrupted(), Progress::new(), Instant::now(), census.soups);
        let mut save = |checkpoints: &mut Checkpoints, census: &Census| {
            job.census = json!(census);
            checkpoints.save(json!(job), &[])
        };
        save(&mut checkpoints, &census)?;
        let counted = analysis::count_soups(&mut census, first..end.max(first), &options, &budget, &mut |census| {
            progress
                .show(census.soups as f64 / (end - first) as f64, || format!("{} soups", count::grouped(census.soups)));
            if checkpoints.is_due() { save(&mut checkpoints, census) } else { Ok(()) }
        });
        let saved = save(&mut checkpoints, &census);
        let engine = counted.map_err(|error| match &saved {
            Ok(()) if budget.is_cancelled() => checkpoints.interrupted(&format!("after {} soups", census.soups)),
            Ok(()) => error,
            Err(unsaved) => unsaved.clone(),
        })?;
        let seconds = began.elapsed().as_secs_f64();
        let pace = format!(
            "{}, {seconds:.2} s, {:.0} soups a second",
            engine.name(),
            (census.soups - before) as f64 / seconds
        );
        saved.map(|()| (census, pace))
    }

    fn deliver(&self, json: &Value, text: impl FnOnce() -> Result<String>) -> Result<()> {
        self.out.as_deref().map_or(Ok(()), |path| atomic::write(path, |file| Ok(writeln!(file, "{json:#}")?)))?;
        if self.json { output::print(json) } else { output::print(text()?) }
    }

    /// Counts one world's objects, after letting it settle if it has not.
    fn count_source(&self) -> Result<()> {
        let (opened, options) = (self.world.open()?, self.engine.checked()?);
        let mut world = opened.start.document;
        let mut objects = analysis::objects_in(&world)?;
        if objects.is_none() {
            let limits = Limits {
                generations: self.generations.unwrap_or(DEFAULT_GENERATIONS),
                budget: output::until_interrupted(),
                head_start: None,
            };
            let verdict = analysis::identify(&world, &options, &limits, &mut |_| Ok(()))?;
            (objects, world) =
                (if verdict.fate == Fate::Dies { Some(BTreeMap::new()) } else { verdict.objects }, verdict.world);
        }
        let objects = objects.ok_or_else(|| {
            Error::failed("the world does not settle into separate objects; `vastlife identify` tells what it does")
        })?;
        let json = json!({ "soups": 1, "objects": objects, "generation": output::integer(&world.generation) });
        self.deliver(&json, || {
            Ok(format!(
                "generation {}\n\n{}",
                count::grouped(&world.generation),
                object_table(&objects, &world.rule, None)
            ))
        })
    }
}

fn object_table(objects: &BTreeMap<String, u64>, rule: &Rule, census: Option<&Census>) -> String {
    let total: f64 = objects.values().map(|&count| count as f64).sum();
    let mut sorted: Vec<(&String, &u64)> = objects.iter().collect();
    sorted.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let row = |(code, &count): (&String, &u64)| {
        let sample =
            census.and_then(|census| census.samples.get(code)).filter(|_| count == 1 || count as f64 / total <= RARE);
        let (name, seed) =
            (catalogue::common_name(code, rule).unwrap_or_default(), sample.map(|sample| sample.seed.to_string()));
        let code = code.chars().filter(char::is_ascii_graphic).collect();
        vec![
            count::grouped(count),
            format!("{:.3}%", 100.0 * count as f64 / total),
            name.into(),
            code,
            seed.unwrap_or_default(),
        ]
    };
    let header =
        ["count", "share", "name", "apgcode", if census.is_some() { "seed" } else { "" }].map(String::from).to_vec();
    output::table(&[header].into_iter().chain(sorted.into_iter().map(row)).collect::<Vec<_>>(), &[0, 1])
}

fn report(census: &Census, pace: Option<String>) -> Result<String> {
    let (settings, spec) = (&census.settings, RuleSpec::parse(&census.settings.rule)?);
    settings.check()?;
    let lives: Vec<String> = census
        .longest_lived
        .iter()
        .take(3)
        .map(|life| format!("{} generations (seed {})", count::grouped(life.generations), life.seed))
        .collect();
    let seeds: Vec<String> = census.unsettled_samples.iter().take(3).map(|sample| sample.seed.to_string()).collect();
    let plane = if spec.grid.is_none() { " --topology infinite" } else { "" };
    let Settings { rule, width, height, density, symmetry, .. } = settings;
    let summary = output::fields([
        ("soups", Some(format!("{} from seed {}", count::grouped(census.soups), settings.seed))),
        (
            "unsettled",
            Some(if seeds.is_empty() {
                "0".into()
            } else {
                format!("{} (seeds {})", count::grouped(census.unsettled), seeds.join(", "))
            }),
        ),
        ("longest-lived", (!lives.is_empty()).then(|| lives.join(", "))),
        ("engine", pace),
        (
            "to see a soup",
            Some(format!(
                "vastlife --rule {rule} --size {width}x{height}{plane} --random {density} --symmetry {symmetry} --seed SEED"
            )),
        ),
    ]);
    Ok(format!("{}\n\n{summary}", object_table(&census.objects, &spec.rule, Some(census))))
}

pub fn run(args: &Args) -> Result<()> {
    args.out.as_deref().map_or(Ok(()), atomic::check)?;
    if args.world.source.is_some() {
        return args.count_source();
    }
    let (census, pace) = if args.merge.is_empty() {
        args.count().map(|(census, pace)| (census, Some(pace)))?
    } else {
        (merged(&args.merge)?, None)
    };
    args.deliver(&json!(census), || report(&census, pace))
}
