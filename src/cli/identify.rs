//! `vastlife identify`.

use super::args::{self, EngineArgs, WorldArgs};
use super::output::{self, Terminal};
use crate::analysis::{Fate, Verdict};
use crate::error::{Error, Result};
use crate::job::{self, Origin};
use crate::soup::fresh_seed;
use crate::source::Request;
use crate::{catalogue, count};
use serde_json::json;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  vastlife identify acorn\n  vastlife identify xq4_153 --json\n  vastlife identify --size 256 --seed 1"
)]
pub struct Args {
    /// Give up after this many generations
    #[arg(short, long, value_name = "N", default_value = "1e6", value_parser = args::small_count)]
    generations: u64,
    /// Give up after this long
    #[arg(long, default_value = "60", value_parser = args::positive)]
    seconds: f64,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: &Args) -> Result<()> {
    if args.world.given().is_empty() {
        return Err(Error::input("name a pattern to identify, or a soup with --size and --seed"));
    }
    let (source, request, json) = (args.world.source.clone(), args.world.request(), args.json);
    let seed = request.seed.or_else(|| source.is_none().then(fresh_seed));
    let too_late = move || answer(None, seed, json).map_or_else(|error| output::exit_code(&error), |()| 0);
    let (options, origin) =
        (args.engine.checked_or(Some(args.seconds), too_late)?, Origin::Named(source, Request { seed, ..request }));
    let verdict = job::identify_source(&origin, args.generations, &options, &Terminal::new())?;
    answer(verdict.as_ref(), seed, json)
}

fn answer(verdict: Option<&Verdict>, seed: Option<u64>, as_json: bool) -> Result<()> {
    let fate = verdict.map_or(Fate::Undecided, |verdict| verdict.fate);
    let decided = verdict.filter(|_| fate != Fate::Undecided);
    if as_json {
        let mut answer = json!({
            "fate": fate.name(),
            "generation": decided.map(|verdict| count::json(&verdict.world.generation)),
            "period": decided.and_then(|verdict| verdict.period),
            "displacement": decided.and_then(|verdict| verdict.displacement),
            "population": decided.map(|verdict| count::json(&verdict.world.live().population())),
            "apgcode": decided.and_then(|verdict| verdict.apgcode.as_ref()),
            "name": decided.and_then(|verdict| catalogue::common_name(verdict.apgcode.as_ref()?, &verdict.world.rule)),
            "speed": decided.and_then(Verdict::speed),
            "growth": decided.and_then(Verdict::growth),
            "inferred": fate == Fate::Grows,
            "objects": decided.and_then(|verdict| verdict.objects.as_ref()),
            "searched_to": decided.is_none().then(|| verdict.map_or(0.into(), |verdict| count::json(&verdict.world.generation))),
        });
        seed.into_iter().for_each(|seed| answer["seed"] = seed.into());
        return output::print(answer);
    }
    let fields = verdict.map_or_else(|| vec![("fate", Some(fate.name().into()))], Verdict::describe);
    let advice = decided.is_none().then(|| "raise -g or --seconds to look further".into());
    output::print(output::fields(
        fields.into_iter().chain([("seed", seed.map(|seed| seed.to_string())), ("advice", advice)]),
    ))
}
