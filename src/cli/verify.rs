//! `vastlife verify`.

use super::args::{self, EngineArgs, WorldArgs};
use super::output::{self, Terminal};
use crate::analysis::verify::verify;
use crate::budget::Budget;
use crate::count;
use crate::engine::{EngineKind, Options, Runner, Start};
use crate::error::{Error, Result};
use crate::job::Client;
use crate::rule::RuleName;
use crate::source::{Opened, Request};
use serde_json::json;

/// Sizes on both sides of word, texel and tile boundaries, with each family of rules and each topology.
pub const SUITE: [&str; 34] = [
    "B3/S23:T1,1",
    "B3/S23:T7,5",
    "B3/S23:T129,33",
    "B3/S23:T256,128",
    "B3/S23:T641,387",
    "B3/S23:T3,16385",
    "B3/S23:P130,67",
    "B3/S23:T100+7,65",
    "B3/S23:K66*+1,130",
    "B3/S23:K127,64*",
    "B3/S23:C70,33",
    "B3/S23:S131",
    "B3/S23:T0,50",
    "B3/S23",
    "B36/S23:T200,100",
    "B2/S",
    "B013/S2:T99,70",
    "B0123478/S01234678:P64,65",
    "B2/S013V:C65,64",
    "B2/S34H:K90*,45",
    "B2/S34H:S45",
    "B3/S2-i34q:T131,97",
    "345/2/4:T129,64",
    "2345/23/21",
    "LifeHistory:T130,67",
    "B2/S34HSuper:K66*,40",
    "WireWorld:P129,33",
    "Langtons-Ant:S45",
    "JvN29:C70,33",
    "Nobili32",
    "R5,C0,M1,S34..58,B34..45,NM:T141,70",
    "R2,C4,S3-6,B4-5,NN:P130,67",
    "R3,C2,S8-17,B11-14,NB",
    "R2,C2,S2,4-5,B3-4,6,NL:T65,34",
];

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  vastlife verify\n  vastlife verify gun.rle -g 500 --engine gpu\n  vastlife verify --size 1000x777 --rule B2/S34H"
)]
pub struct Args {
    /// How many generations to compare
    #[arg(short, long, value_name = "N", default_value = "104", value_parser = args::small_count)]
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

/// A soup under a rule that names its grid, or is for the plane. `request` may give the seed and the density.
pub fn soup_of(rule: &str, request: &Request) -> Result<Opened> {
    let spec = RuleName::parse(rule)?;
    let topology = spec.grid.is_none().then_some(None);
    Request { rules: spec.into(), topology, seed: request.seed.or(Some(1)), ..request.clone() }.soup(100)
}

impl Args {
    /// Each world with its seed: the one described, or the suite if nothing but a seed is.
    fn worlds(&self, budget: &Budget) -> Result<Vec<(Start, Option<u64>)>> {
        let request = Request { budget: budget.clone(), ..self.world.request() };
        let described = self.world.is_described();
        let opened = match (&self.world.source, described) {
            (Some(_), _) => return Ok(vec![self.world.origin().open(budget, &Terminal::new())?]),
            (None, true) => vec![request.soup(256)?],
            (None, false) => SUITE.into_iter().map(|rule| soup_of(rule, &request)).collect::<Result<_>>()?,
        };
        Ok(opened.into_iter().map(|opened| (opened.start, opened.seed)).collect())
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

pub fn run(args: &Args) -> Result<()> {
    args.engine.check_used()?;
    let options = args.engine.checked(args.seconds)?;
    let worlds = args.worlds(&options.budget.share(0.2))?;
    let engines = engines(&options);
    // An engine is left out where it does not run, unless that would leave nothing to verify.
    let suits = |&((start, _), engine): &(&(Start, _), EngineKind)| {
        engine.runs(&start.document.rule, &start.document.grid) || (worlds.len(), engines.len()) == (1, 1)
    };
    let cases: Vec<_> =
        worlds.iter().flat_map(|world| engines.iter().map(move |&engine| (world, engine))).filter(suits).collect();
    let terminal = Terminal::new();
    let mut mismatch = None;
    let mut passed = 0;
    for &((start, seed), engine) in &cases {
        let rule = start.document.rule_name();
        let options = options.with_engine(engine);
        let mut show = |done: u64| {
            terminal.progress((passed as f64 + done as f64 / args.generations as f64) / cases.len() as f64, &|| {
                rule.clone()
            })
        };
        let subject = |start: &Start, budget: Budget| Runner::new(start, &options.with_budget(budget), &0u8.into());
        if let Some(found) = verify(start, args.generations, &subject, &options.budget, &mut show)? {
            mismatch = Some((found, engine.name(), rule, *seed));
            break;
        }
        passed += 1;
    }
    drop(terminal);
    let names: Vec<&str> =
        engines.iter().filter(|&&kind| cases.iter().any(|case| case.1 == kind)).map(|kind| kind.name()).collect();
    let adapter = engines.contains(&EngineKind::Gpu).then(|| options.gpu().ok().map(|gpu| gpu.name())).flatten();
    if args.json {
        let mismatch = mismatch.as_ref().map(|(found, engine, rule, seed)| {
let generation = count::json(&found.generation);
let cell = [&found.cell.x, &found.cell.y].map(count::json);
            json!({ "engine": engine, "rule": rule, "seed": seed, "generation": generation, "cell": cell, "expected": found.expected, "found": found.found })
        });
        let outcome = json!({ "ok": mismatch.is_none(), "cases": cases.len(), "passed": passed, "generations": args.generations, "engines": names, "adapter": adapter, "mismatch": mismatch });
        output::print(outcome)?;
    } else if mismatch.is_none() {
        let adapter = adapter.map(|adapter| format!("; the adapter is {adapter}")).unwrap_or_default();
        output::print(format!(
            "every cell matches the reference engine in {passed} runs of {} generations on {}{adapter}",
            args.generations,
            names.join(", ")
        ))?;
    }
    let Some((found, engine, rule, seed)) = mismatch else { return Ok(()) };
    let seed = seed.map(|seed| format!(" with seed {seed}")).unwrap_or_default();
    Err(Error::failed(format!("the {engine} engine is wrong under {rule}{seed}: {found}")))
}
