//! `vastlife identify`.

use super::args::{self, EngineArgs, WorldArgs};
use super::output::{self, Progress};
use crate::analysis::{self, Fate, Limits};
use crate::engine::at_most;
use crate::error::{Error, Result};
use crate::{catalogue, count};
use serde_json::json;
use std::time::Duration;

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
    let (opened, options) = (args.world.open()?, args.engine.checked()?);
    let setup = options.setup(&opened.start.document);
    let start = opened.start.into_document(&setup)?;
    let budget = output::until_interrupted().at_most(Duration::from_secs_f64(args.seconds));
    let mut progress = Progress::new();
    let verdict = analysis::identify(
        &start,
        &options,
        &Limits { generations: args.generations, budget, head_start: None },
        &mut |runner| {
            let age = at_most(&(runner.generation() - &start.generation), u64::MAX);
            progress.show(age as f64 / args.generations as f64, || {
                format!("generation {}", count::brief(runner.generation()))
            });
            Ok(())
        },
    )?;
    drop(progress);
    let (decided, world) = (verdict.fate != Fate::Undecided, &verdict.world);
    let name = verdict.apgcode.as_deref().and_then(|code| catalogue::common_name(code, &world.rule));
    if args.json {
        let mut answer = json!({
            "fate": verdict.fate.name(),
            "generation": decided.then(|| output::integer(&world.generation)),
            "period": verdict.period,
            "displacement": verdict.displacement,
            "population": decided.then(|| output::integer(&world.cells.population())),
            "apgcode": verdict.apgcode,
            "name": name,
            "speed": verdict.speed(),
            "growth": verdict.growth(),
            "inferred": verdict.fate == Fate::Grows,
            "objects": verdict.objects,
            "searched_to": (!decided).then(|| output::integer(&world.generation)),
        });
        opened.seed.into_iter().for_each(|seed| answer["seed"] = seed.into());
        return output::print(answer);
    }
    let advice = (!decided).then(|| ("advice", Some("raise -g or --seconds to look further".into())));
    output::print(output::fields(
        verdict.describe().into_iter().chain([("seed", opened.seed.map(|seed| seed.to_string()))]).chain(advice),
    ))
}
