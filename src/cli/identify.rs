//! `vastlife identify`.

use super::args::{self, EngineArgs, WorldArgs};
use super::output::{self, Terminal};
use crate::analysis::{Fate, Verdict};
use crate::error::{Error, Result};
use crate::{catalogue, count, job};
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
    let options = args.engine.checked(Some(args.seconds))?;
    let (verdict, seed) = job::identify_source(&args.world.origin(), args.generations, &options, &Terminal::new())?;
    let (verdict, fate) = (verdict.as_ref(), verdict.as_ref().map_or(Fate::Undecided, |verdict| verdict.fate));
    let decided = verdict.filter(|_| fate != Fate::Undecided);
    if args.json {
        let mut answer = json!({
            "fate": fate.name(),
            "generation": decided.map(|verdict| count::json(&verdict.world.generation)),
            "period": decided.and_then(|verdict| verdict.period),
            "displacement": decided.and_then(|verdict| verdict.displacement),
            "population": decided.map(|verdict| count::json(&verdict.world.cells.population())),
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
