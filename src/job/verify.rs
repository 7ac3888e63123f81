//! Holds engines to the reference engine, on a list of worlds.

use super::Client;
use crate::analysis::verify::{Mismatch, verify};
use crate::budget::Budget;
use crate::engine::gpu::{Shape, Target, Task};
use crate::engine::{EngineKind, Options, Runner, Start};
use crate::error::Result;
use crate::rule::RuleName;
use crate::source::{Opened, Request};
use std::fmt;

/// How many generations are compared, unless the user says.
pub const GENERATIONS: u64 = 104;
/// The side of the grid that another GPU's shape is chosen for. It is the window's own.
const USUAL_SIDE: i64 = 4096;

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

/// A soup under a rule that names its grid, or is for the plane. `request` may give the seed and the density.
pub fn soup_of(rule: &str, request: &Request) -> Result<Opened> {
    let spec = RuleName::parse(rule)?;
    let topology = spec.grid.is_none().then_some(None);
    Request { rules: spec.into(), topology, seed: request.seed.or(Some(1)), ..request.clone() }.soup(100)
}

pub fn suite(request: &Request) -> Result<Vec<Opened>> {
    SUITE.into_iter().map(|rule| soup_of(rule, request)).collect()
}

pub struct Verification {
    pub worlds: Vec<Opened>,
    pub engines: Vec<EngineKind>,
    pub generations: u64,
    pub options: Options,
    /// Whether the worlds take turns at the shapes of each kind of real GPU, in place of this adapter's own.
    pub tries_all_shapes: bool,
}

/// Where an engine went wrong.
pub struct Fault {
    pub mismatch: Mismatch,
    pub engine: EngineKind,
    pub rule: String,
    pub seed: Option<u64>,
}

pub struct Verified {
    pub cases: usize,
    pub passed: usize,
    pub generations: u64,
    /// The names of those that ran some world.
    pub engines: Vec<&'static str>,
    pub adapter: Option<String>,
    /// The first, after which nothing more was run.
    pub fault: Option<Fault>,
}

impl fmt::Display for Verified {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Verified { passed, generations, .. } = self;
        if let Some(Fault { mismatch, engine, rule, seed }) = &self.fault {
            let seed = seed.map(|seed| format!(" with seed {seed}")).unwrap_or_default();
            return write!(out, "the {} engine is wrong under {rule}{seed}: {mismatch}", engine.name());
        }
        let engines = self.engines.join(", ");
        write!(
            out,
            "every cell matches the reference engine in {passed} runs of {generations} generations on {engines}"
        )?;
        self.adapter.iter().try_for_each(|adapter| write!(out, "; the adapter is {adapter}"))
    }
}

impl Verification {
    fn shape(&self, turn: usize, start: &Start) -> Option<Shape> {
        let target = Target::REAL[turn % Target::REAL.len()];
        let other = || target.shape(&Task { size: (USUAL_SIDE, USUAL_SIDE), ..self.options.task(start) });
        self.tries_all_shapes.then(other).or(self.options.shape)
    }

    /// Each engine with the index of each world that it runs. If that would be none, the one pair is tried anyway.
    fn cases(&self) -> Vec<(usize, EngineKind)> {
        let is_alone = self.worlds.len() == 1 && self.engines.len() == 1;
        let mut cases = Vec::new();
        for (index, opened) in self.worlds.iter().enumerate() {
            let world = &opened.start.document;
            let engines = self.engines.iter().filter(|engine| is_alone || engine.runs(&world.rule, &world.grid));
            cases.extend(engines.map(|&engine| (index, engine)));
        }
        cases
    }

    pub fn run(&self, client: &dyn Client) -> Result<Verified> {
        let cases = self.cases();
        let generations = self.generations;
        let mut fault = None;
        let mut passed = 0;
        for &(index, engine) in &cases {
            let Opened { start, seed, .. } = &self.worlds[index];
            let rule = start.document.rule_name();
            let shape = engine.needs_device().then(|| self.shape(index, start)).flatten();
            let options = Options { shape, ..self.options.with_engine(engine) };
            let mut show = |done: u64| {
                let share = (passed as f64 + done as f64 / generations as f64) / cases.len() as f64;
                client.progress(share, &|| rule.clone());
            };
            let subject = |start: &Start, budget: Budget| Runner::new(start, &options.with_budget(budget), &0u8.into());
            if let Some(mismatch) = verify(start, generations, &subject, &options.budget, &mut show)? {
                fault = Some(Fault { mismatch, engine, rule, seed: *seed });
                break;
            }
            passed += 1;
        }
        let used = self.engines.iter().filter(|&&kind| cases.iter().any(|&(_, engine)| engine == kind));
        let adapter =
            self.engines.iter().any(|kind| kind.needs_device()).then(|| self.options.adapter_names().ok()).flatten();
        let engines = used.map(|kind| kind.name()).collect();
        Ok(Verified { cases: cases.len(), passed, generations, engines, adapter, fault })
    }
}
