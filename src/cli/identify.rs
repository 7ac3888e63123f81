//! `vastlife identify`.

use super::args::{self, EngineArgs, WorldArgs};
use super::output::{self, Terminal};
use crate::analysis::{Fate, Verdict, common_name};
use crate::count;
use crate::engine::Options;
use crate::error::{Error, ErrorKind, Result};
use crate::job::{self, Origin};
use crate::soup::fresh_seed;
use crate::source::Request;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  vastlife identify acorn
  vastlife identify xq4_153 --json
  vastlife identify guns/*.rle
  vastlife identify --size 256 --seed 1";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Give up after this many generations
    #[arg(short, long, value_name = "N", default_value = "1e6", value_parser = args::small_count)]
    generations: u64,
    /// Give up on each pattern after this long
    #[arg(long, default_value = "60", value_parser = args::positive)]
    seconds: f64,
    /// Print the answer as JSON, or for several patterns a list
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldArgs,
    /// More patterns, each to be identified by itself
    #[arg(value_name = "MORE")]
    more: Vec<PathBuf>,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: &Args) -> Result<()> {
    args.engine.check_used()?;
    if !args.world.is_described() && args.world.seed.is_none() && args.world.random.is_none() {
        return Err(Error::input("name a pattern to identify, or a soup with --size and --seed"));
    }
    if !args.more.is_empty() {
        return run_each(args);
    }
    let source = args.world.source.clone();
    let request = args.world.request();
    let json = args.json;
    let seed = request.seed.or_else(|| source.is_none().then(fresh_seed));
    let too_late = move || answer(None, seed, json).map_or_else(|error| output::exit_code(&error), |()| 0);
    let options = args.engine.checked_or(Some(args.seconds), too_late)?;
    options.check_not_split("identify")?;
    let origin = Origin::Named(source, Request { seed, ..request });
    let verdict = job::identify_source(&origin, args.generations, &options, &Terminal::new())?;
    answer(verdict.as_ref(), seed, json)
}

/// A pattern that cannot be read does not stop the others, but gives the exit code.
fn run_each(args: &Args) -> Result<()> {
    let options = args.engine.checked(None)?;
    options.check_not_split("identify")?;
    let time = Duration::from_secs_f64(args.seconds);
    let mut answers = Vec::new();
    let mut failures = Vec::new();
    for source in args.world.source.iter().chain(&args.more) {
        let options = Options { budget: options.budget.at_most(time), ..options.clone() };
        let origin = Origin::Named(Some(source.clone()), args.world.request());
        let name = source.to_string_lossy();
        let mut answer = match job::identify_source(&origin, args.generations, &options, &Terminal::new()) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            Err(error) => {
                output::tell(&output::worded(&error));
                json!({ "error": failures.push_mut(error).to_string() })
            }
            Ok(verdict) if args.json => as_json(verdict.as_ref(), None),
            Ok(verdict) => {
                let gap = if answers.len() > failures.len() { "\n" } else { "" };
                output::print(format!("{gap}{}\n{}", output::printable(&name), in_words(verdict.as_ref(), None)))?;
                json!({})
            }
        };
        answer["source"] = name.into();
        answers.push(answer);
    }
    let summary = format!("{} of the {} patterns could not be identified", failures.len(), answers.len());
    if args.json {
        output::print(Value::from(answers))?;
    }
    match failures.first().map(Error::kind) {
        None => Ok(()),
        Some(ErrorKind::Failed) => Err(Error::failed(summary)),
        Some(_) => Err(Error::input(summary)),
    }
}

fn answer(verdict: Option<&Verdict>, seed: Option<u64>, is_json: bool) -> Result<()> {
    if is_json { output::print(as_json(verdict, seed)) } else { output::print(in_words(verdict, seed)) }
}

fn as_json(verdict: Option<&Verdict>, seed: Option<u64>) -> Value {
    let fate = verdict.map_or(Fate::Undecided, |verdict| verdict.fate);
    let decided = verdict.filter(|_| fate != Fate::Undecided);
    let mechanism = decided.and_then(|verdict| verdict.mechanism);
    let cycle_stats = decided.and_then(|verdict| verdict.cycle_stats.as_ref());
    let mut answer = json!({
        "fate": fate.name(),
        "generation": decided.map(|verdict| count::json(&verdict.world.generation)),
        "period": decided.and_then(|verdict| verdict.period),
        "displacement": decided.and_then(|verdict| verdict.displacement),
        "population": decided.and_then(Verdict::population).map(|population| count::json(&population)),
        "apgcode": decided.and_then(|verdict| verdict.apgcode.as_ref()),
        "name": decided.and_then(|verdict| common_name(verdict.apgcode.as_ref()?, &verdict.world.rule)),
        "speed": decided.and_then(Verdict::speed),
        "growth": decided.and_then(Verdict::growth),
        "inferred": fate == Fate::Grows,
        "objects": decided.and_then(|verdict| verdict.objects.as_ref()),
        "searched_to": decided.is_none().then(|| verdict.map_or(0.into(), |verdict| count::json(&verdict.world.generation))),
        "kind": mechanism.map(|mechanism| mechanism.kind.name()),
        "mechanism_period": mechanism.and_then(|mechanism| mechanism.period),
        "mechanism_displacement": mechanism.and_then(|mechanism| mechanism.displacement()),
        "checked_to": decided.and_then(|verdict| verdict.checked_to.as_ref()).map(count::json),
        "heat": cycle_stats.map(|stats| stats.heat),
        "volatility": cycle_stats.map(|stats| stats.volatility),
        "mod": cycle_stats.map(|stats| stats.modulus),
        "bounding_box": cycle_stats.map(|stats| [count::json(&stats.size.0), count::json(&stats.size.1)]),
    });
    seed.into_iter().for_each(|seed| answer["seed"] = seed.into());
    answer
}

fn in_words(verdict: Option<&Verdict>, seed: Option<u64>) -> String {
    let fields = verdict.map_or_else(|| vec![("fate", Some(Fate::Undecided.name().into()))], Verdict::describe);
    let is_open = verdict.is_none_or(|verdict| verdict.fate == Fate::Undecided);
    let advice = is_open.then(|| "raise -g or --seconds to look further".into());
    output::fields(fields.into_iter().chain([("seed", seed.map(|seed| seed.to_string())), ("advice", advice)]))
}
