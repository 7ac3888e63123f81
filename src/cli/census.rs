//! `vastlife census`.

use super::args::{self, CheckpointArgs, EngineArgs, WorldArgs};
use super::output::{self, Terminal};
use crate::analysis::census::{Census, Growers, Settings};
use crate::analysis::{Tally, common_name, commonest_first};
use crate::count;
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::job::{self, Counted, Shard, Soups};
use crate::rule::{Rule, RuleSpec};
use serde_json::json;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  vastlife census --soups 100000 --seed 1
  vastlife census --soups 1000 --rule B36/S23 --symmetry D4
  vastlife census --soups 100 --size 256 --topology torus
  vastlife census --soups 1000 --root k_example --symmetry D2_+1 --out census.json
  vastlife census acorn
  parallel vastlife census --soups 1e6 --seed 1 --shard {}/8 --out part{}.json ::: {1..8}
  vastlife census --merge part*.json";

/// An object is rare, and printed with a seed, if it is at most this share of all, or was seen once.
const RARE: f64 = 1e-4;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How many soups, over all shards. They are 16x16 on the plane unless told otherwise [default: 10000]
    #[arg(long, value_name = "N", value_parser = args::small_count, conflicts_with = "source")]
    soups: Option<u64>,
    /// Run Catagolue's soups, whose ids are this and then their numbers
    #[arg(long, conflicts_with_all = ["source", "merge"])]
    root: Option<String>,
    /// Give a soup up as unsettled after this many generations [default: 100000, or for a SOURCE 1e6]
    #[arg(short, long, value_name = "N", value_parser = args::small_count)]
    generations: Option<u64>,
    /// Count only share I of N. I runs from 1 to N, or from 0 to N-1
    #[arg(long, value_name = "I/N", value_parser = args::shard)]
    shard: Option<Shard>,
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

impl Args {
    /// Refuses options that a census of one world, or a merge, has no use for.
    fn check_used(&self) -> Result<()> {
        let CheckpointArgs { checkpoint, checkpoint_every, resume, .. } = &self.long;
        let for_soups = [
            ("--shard", self.shard.is_some()),
            ("--checkpoint", checkpoint.is_some()),
            ("--checkpoint-every", checkpoint_every.is_some()),
            ("--resume", resume.is_some()),
        ];
        args::check_used(for_soups, self.world.source.is_none() && self.merge.is_empty(), "a census of soups")?;
        if self.shard.is_some() && self.world.seed.is_none() && self.root.is_none() {
            return Err(Error::input("shards must have the same soups, so --shard needs --seed or --root"));
        }
        let EngineArgs { engine, adapter, no_skip, kernel, .. } = &self.engine;
        let for_stepping = [
            ("--engine", *engine != EngineKind::Auto),
            ("--adapter", adapter.is_some()),
            ("--no-skip", *no_skip),
            ("--kernel", kernel.is_some()),
        ];
        args::check_used(for_stepping, self.merge.is_empty(), "running soups")?;
        self.engine.check_used()
    }

    fn job(&self) -> Result<Soups> {
        let Args { soups, generations, shard, .. } = *self;
        Ok(Soups {
            request: self.world.request(),
            soups,
            generations,
            root: self.root.clone(),
            shard,
            out: self.out.clone(),
            checkpointing: self.long.checkpointing()?,
        })
    }
}

/// What a soup is made again from.
fn handle(settings: &Settings, seed: u64) -> String {
    format!("{}{seed}", settings.root.as_deref().unwrap_or_default())
}

fn handle_name(settings: &Settings) -> &'static str {
    if settings.root.is_some() { "id" } else { "seed" }
}

fn object_table(objects: &Tally, rule: &Rule, census: Option<&Census>) -> String {
    let total: f64 = objects.values().map(|&count| count as f64).sum();
    let sorted = commonest_first(objects);
    let row = |(code, &count): (&String, &u64)| {
        let sample =
            census.and_then(|census| census.samples.get(code)).filter(|_| count == 1 || count as f64 / total <= RARE);
        let name = common_name(code, rule).unwrap_or_default();
        let seed = census.zip(sample).map(|(census, sample)| handle(&census.settings, sample.seed));
        let code = code.chars().filter(char::is_ascii_graphic).collect();
        vec![
            count::grouped(count),
            format!("{:.3}%", 100.0 * count as f64 / total),
            name.into(),
            code,
            seed.unwrap_or_default(),
        ]
    };
    let header = ["count", "share", "name", "apgcode", census.map_or("", |census| handle_name(&census.settings))]
        .map(String::from)
        .to_vec();
    output::table(&[header].into_iter().chain(sorted.into_iter().map(row)).collect::<Vec<_>>(), &[0, 1])
}

fn report(census: &Census, pace: Option<String>) -> Result<String> {
    let settings = &census.settings;
    let spec = RuleSpec::parse(&census.settings.rule)?;
    settings.check()?;
    let name = handle_name(settings);
    let lives: Vec<String> = census
        .longest_lived
        .iter()
        .take(3)
        .map(|life| {
            format!("{} generations ({name} {})", count::grouped(life.generations), handle(settings, life.seed))
        })
        .collect();
    let seeds: Vec<String> =
        census.unsettled_samples.iter().take(3).map(|sample| handle(settings, sample.seed)).collect();
    let grower = |(kind, Growers { soups, sample }): (&String, &Growers)| {
        let kind: String = kind.chars().filter(char::is_ascii_graphic).collect();
        let plural = if *soups == 1 { "" } else { "s" };
        format!("{} {kind}{plural} ({name} {})", count::grouped(soups), handle(settings, sample.seed))
    };
    let growers: Vec<String> = census.growers.iter().map(grower).collect();
    let plane = if spec.grid.is_none() { " --topology infinite" } else { "" };
    let Settings { rule, width, height, density, symmetry, .. } = settings;
    let (origin, source) = match &settings.root {
        Some(root) => (format!("root {root}"), format!("hashsoup/{symmetry}/ID/{rule}")),
        None => (
            format!("seed {}", settings.seed),
            format!(
                "--rule {rule} --size {width}x{height}{plane} --random {density} --symmetry {symmetry} --seed SEED"
            ),
        ),
    };
    let summary = output::fields([
        ("soups", Some(format!("{} from {origin}", count::grouped(census.soups)))),
        (
            "unsettled",
            Some(if seeds.is_empty() {
                "0".into()
            } else {
                format!("{} ({name}s {})", count::grouped(census.unsettled), seeds.join(", "))
            }),
        ),
        ("growers", (!growers.is_empty()).then(|| growers.join(", "))),
        ("longest-lived", (!lives.is_empty()).then(|| lives.join(", "))),
        ("engine", pace),
        ("to see a soup", Some(format!("vastlife {source}"))),
    ]);
    Ok(format!("{}\n\n{summary}", object_table(&census.objects, &spec.rule, Some(census))))
}

pub fn run(args: &Args) -> Result<()> {
    args.check_used()?;
    let options = args.engine.checked(args.long.seconds)?;
    options.check_not_split("a census")?;
    let out = args.out.as_deref();
    if args.world.source.is_some() {
        let (objects, world, json) =
            job::count_world(&args.world.origin(), args.generations, out, &options, &Terminal::new())?;
        let table = || {
            format!("generation {}\n\n{}", count::grouped(&world.generation), object_table(&objects, &world.rule, None))
        };
        return if args.json { output::print(json) } else { output::print(table()) };
    }
    let (census, pace) = if args.merge.is_empty() {
        let Counted { census, engine, seconds, soups } = args.job()?.execute(&options, &Terminal::new())?;
        (census, Some(format!("{}, {seconds:.2} s, {:.0} soups a second", engine.name(), soups as f64 / seconds)))
    } else {
        (job::merge(&args.merge, out, &options.budget, &Terminal::new())?, None)
    };
    if args.json { output::print(json!(census)) } else { output::print(report(&census, pace)?) }
}
