//! `vastlife sweep`.

use super::args::{self, CheckpointArgs, EngineArgs};
use super::output::{self, Terminal};
use crate::count;
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::job::Shard;
use crate::job::sweep::{Outputs, RuleChoice, Seeds, Sweep, Swept};
use crate::noise::Chance;
use crate::rule::Finder;
use crate::source::TOPOLOGIES;
use std::path::PathBuf;
use std::time::Instant;

const EXAMPLES: &str = "\
A list is values and ranges with commas between. A range is FIRST..LAST, or FIRST..LAST:STEP, and includes both ends.

Examples:
  vastlife sweep --random 0.05..0.95:0.05 --seed 1..20 --out density.csv --plot density.png
  vastlife sweep --rule B3/S23 HighLife B3/S23..B38/S238 --size 32,64,100x50
  vastlife sweep --rule all -g 256 --out rules.csv --plot rules.png
  parallel vastlife sweep --rule all --seed 1..8 --shard {}/8 --out part{}.csv ::: {1..8}
  vastlife sweep --merge part*.csv --out all.csv";

/// The most densities or sizes in a range.
const LONGEST_RANGE: u64 = 100_000;
/// A range's densities are rounded to this many decimal places, so that its steps add up as they were typed.
const DENSITY_PLACES: i32 = 12;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How many generations each soup runs [default: 1000]
    #[arg(short, long, value_name = "N", value_parser = args::small_count)]
    generations: Option<u64>,
    /// Write the rows to this CSV file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Chart the rows as a PNG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Run only share I of N. I runs from 1 to N, or from 0 to N-1
    #[arg(long, value_name = "I/N", value_parser = args::shard)]
    shard: Option<Shard>,
    /// Join the tables of several shards, in place of running soups
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["Lists", "generations", "shard", "checkpoint", "resume", "threads"])]
    merge: Vec<PathBuf>,
    /// The most threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// The most memory to use, such as 2G [default: three quarters of the machine's]
    #[arg(long, value_name = "SIZE", value_parser = args::bytes)]
    memory: Option<u64>,
    #[command(flatten)]
    lists: Lists,
    #[command(flatten)]
    long: CheckpointArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The soups")]
struct Lists {
    /// Rules, with blanks between. LEAST..MOST is every rule between two, and `all` every Life-like one [default: Life]
    #[arg(long, value_name = "RULE", num_args = 1..)]
    rule: Vec<String>,
    /// A folder to look for rule files in; may be given again
    #[arg(long, value_name = "FOLDER", value_parser = args::folder)]
    rules: Vec<PathBuf>,
    /// The grids' sizes [default: 64]
    #[arg(long, value_name = "LIST", value_delimiter = ',', num_args = 1.., value_parser = sizes)]
    size: Vec<Values<(u64, u64)>>,
    /// How the grids' edges join [default: torus]
    #[arg(long, value_parser = args::choice(TOPOLOGIES.iter().filter(|(_, edges)| edges.is_some()).map(|&(name, _)| (name, name))), ignore_case = true)]
    topology: Option<&'static str>,
    /// The soups' densities [default: 0.5]
    #[arg(long, visible_alias = "density", value_name = "LIST", value_delimiter = ',', num_args = 1.., value_parser = densities)]
    random: Vec<Values<f64>>,
    /// The soups' seeds [default: 1]
    #[arg(long, value_name = "LIST", value_delimiter = ',', num_args = 1.., value_parser = seeds)]
    seed: Vec<Seeds>,
    /// The probability that a cell takes its next state [default: 1]
    #[arg(long, value_name = "P", value_parser = args::chance)]
    update: Option<Chance>,
    /// The probability that a cell is then flipped [default: 0]
    #[arg(long, value_name = "P", value_parser = args::chance)]
    noise: Option<Chance>,
}

/// What one item of a list stands for.
#[derive(Clone)]
struct Values<T>(Vec<T>);

/// The first, the last and the step of a range. A single value is its own first and last.
fn range(text: &str) -> (&str, &str, Option<&str>) {
    let (ends, step) = text.split_once(':').map_or((text, None), |(ends, step)| (ends, Some(step.trim())));
    let (first, last) = ends.split_once("..").unwrap_or((ends, ends));
    (first.trim(), last.trim(), step)
}

fn bad_range() -> Error {
    Error::input("a range must start with its least, and have a step above 0")
}

fn check_length(count: u64) -> Result<()> {
    if count > LONGEST_RANGE {
        return Err(Error::limit(format!("a range is limited to {} values", count::grouped(LONGEST_RANGE))));
    }
    Ok(())
}

fn seeds(text: &str) -> Result<Seeds> {
    let number =
        |text: &str| u64::try_from(count::parse(text)?).map_err(|_| Error::limit("the limit here is 2^64 - 1"));
    let (first, last, step) = range(text);
    let first = number(first)?;
    let step = step.map_or(Ok(1), number)?;
    let steps = number(last)?.checked_sub(first).and_then(|length| length.checked_div(step)).ok_or_else(bad_range)?;
    Ok(Seeds { first, step, count: steps.saturating_add(1) })
}

fn sizes(text: &str) -> Result<Values<(u64, u64)>> {
    if !text.contains("..") {
        return Ok(Values(vec![args::size(text.trim())?]));
    }
    let Seeds { first, step, count } = seeds(text)?;
    check_length(count)?;
    Ok(Values((0..count).map(|index| first + index * step).map(|side| (side, side)).collect()))
}

fn densities(text: &str) -> Result<Values<f64>> {
    let scale = 10f64.powi(DENSITY_PLACES);
    let units = |text: &str| args::density(text).map(|density| (density * scale).round() as u64);
    let (first, last, step) = range(text);
    if first != last && step.is_none() {
        return Err(Error::input("a range of densities needs a step, as in 0.1..0.9:0.1"));
    }
    let first = units(first)?;
    let step = step.map_or(Ok(1), units)?;
    let steps = units(last)?.checked_sub(first).and_then(|length| length.checked_div(step)).ok_or_else(bad_range)?;
    check_length(steps + 1)?;
    Ok(Values((0..=steps).map(|index| (first + index * step) as f64 / scale).collect()))
}

fn flattened<T: Copy>(lists: &[Values<T>]) -> Vec<T> {
    lists.iter().flat_map(|values| values.0.iter().copied()).collect()
}

impl Args {
    fn job(&self) -> Result<Sweep> {
        let Lists { rule, rules, size, topology, random, seed, update, noise } = &self.lists;
        let finder = Finder::in_folders(rules);
        Ok(Sweep {
            sizes: flattened(size),
            rules: rule.iter().map(|text| RuleChoice::parse(text, &finder)).collect::<Result<_>>()?,
            densities: flattened(random),
            seeds: seed.clone(),
            topology: topology.map(String::from),
            generations: self.generations,
            update: *update,
            flip: *noise,
            shard: self.shard,
            outputs: Outputs { table: self.out.clone().filter(|path| path != "-"), chart: self.plot.clone() },
            checkpointing: self.long.checkpointing()?,
        })
    }
}

pub fn run(args: &Args) -> Result<()> {
    let job = args.job()?;
    let Args { threads, memory, .. } = *args;
    let engine = EngineArgs { engine: EngineKind::Cpu, adapter: None, threads, memory, no_skip: false, kernel: None };
    let options = engine.checked(args.long.seconds)?;
    let began = Instant::now();
    let Swept { rows, settled } = if args.merge.is_empty() {
        job.execute(&options, &Terminal::new())
    } else {
        job.outputs.merge(&args.merge, &options.budget, &Terminal::new())
    }?;
    if job.outputs.table.is_none() {
        return Ok(());
    }
    output::print(output::fields([
        ("rows", Some(count::grouped(rows))),
        ("in a cycle", Some(count::grouped(settled))),
        ("time", Some(format!("{:.2} s", began.elapsed().as_secs_f64()))),
    ]))
}
