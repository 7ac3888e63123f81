//! `vastlife verify`.

use super::args::{self, EngineArgs, WorldArgs};
use super::output::{self, Terminal};
use crate::budget::Budget;
use crate::count;
use crate::engine::{EngineKind, Options};
use crate::error::{Error, Result};
use crate::job::verify::{self, Fault, Verification, Verified};
use crate::source::{Opened, Request};
use serde_json::{Value, json};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  vastlife verify\n  vastlife verify gun.rle -g 500 --engine gpu\n  vastlife verify --size 1000x777 --rule B2/S34H"
)]
pub struct Args {
    /// How many generations to compare
    #[arg(short, long, value_name = "N", default_value_t = verify::GENERATIONS, value_parser = args::small_count)]
    generations: u64,
    /// Give up after this long
    #[arg(long, value_parser = args::positive)]
    seconds: Option<f64>,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    /// The world that is described, or the suite if nothing but a seed is.
    fn worlds(&self, budget: &Budget) -> Result<Vec<Opened>> {
        let request = Request { budget: budget.clone(), ..self.world.request() };
        if self.world.source.is_some() {
            let (start, seed) = self.world.origin().open(budget, &Terminal::new())?;
            Ok(vec![Opened { seed, ..start.into() }])
        } else if self.world.is_described() {
            Ok(vec![request.soup(256)?])
        } else {
            verify::suite(&request)
        }
    }
}

/// The engine that is named, or under `auto` every one that this machine has.
fn engines(options: &Options) -> Vec<EngineKind> {
    match options.engine {
        EngineKind::Auto if options.gpu().is_ok() => EngineKind::fast().collect(),
        EngineKind::Auto => {
            let names: Vec<&str> = EngineKind::fast_on_host().map(EngineKind::name).collect();
            output::tell(&format!(
                "no GPU adapter was found, so only the {} engines are verified",
                names.join(" and ")
            ));
            EngineKind::fast_on_host().collect()
        }
        named => vec![named],
    }
}

fn fault_as_json(Fault { mismatch, engine, rule, seed }: &Fault) -> Value {
    json!({
        "engine": engine.name(),
        "rule": rule,
        "seed": seed,
        "generation": count::json(&mismatch.generation),
        "cell": [count::json(&mismatch.cell.x), count::json(&mismatch.cell.y)],
        "expected": mismatch.expected,
        "found": mismatch.found,
    })
}

fn as_json(Verified { cases, passed, generations, engines, adapter, fault }: &Verified) -> Value {
    json!({
        "ok": fault.is_none(),
        "cases": cases,
        "passed": passed,
        "generations": generations,
        "engines": engines,
        "adapter": adapter,
        "mismatch": fault.as_ref().map(fault_as_json),
    })
}

pub fn run(args: &Args) -> Result<()> {
    args.engine.check_used()?;
    let options = args.engine.checked(args.seconds)?;
    let worlds = args.worlds(&options.budget.share(0.2))?;
    if let [opened] = &worlds[..] {
        options.check_split(&opened.start.document)?;
    }
    let engines = engines(&options);
    let verification =
        Verification { worlds, engines, generations: args.generations, options, tries_all_shapes: false };
    let verified = verification.run(&Terminal::new())?;
    if args.json {
        output::print(as_json(&verified))?;
    } else if verified.fault.is_none() {
        output::print(&verified)?;
    }
    if verified.fault.is_some() { Err(Error::failed(verified.to_string())) } else { Ok(()) }
}
