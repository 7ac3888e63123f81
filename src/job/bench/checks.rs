//! What a report tries on a GPU, to see whether its kernels are right.

use crate::analysis::verify::verify;
use crate::budget::Budget;
use crate::engine::{EngineKind, Options, Runner, Start, View};
use crate::error::{Error, Result};
use crate::geom::Rect;
use crate::job::verify::{GENERATIONS, SUITE, soup_of};
use crate::job::{Silent, Soups};
use crate::noise::Noise;
use crate::platform::IS_BROWSER;
use crate::rule::RuleName;
use crate::source::Request;

const VIEWED: [&str; 2] = ["B3/S23:T300,170", "345/2/4"];
/// One for each form of the kernel for boards.
const NOISY: [&str; 4] = ["B3/S23:T130,67", "B2-a/S12:K66*,40", "WireWorld:P65,33", "R2,C4,S3-6,B4-5,NN:T70,45"];
/// The first is tall enough for slabs with rims.
const SPLIT: [&str; 2] = ["B3/S23:T130,2100", "345/2/4:K66*,300"];
const COUNTED: [&str; 1] = ["B3/S23"];
const SOUPS: u64 = 256;

type Check = fn(&str, &Options) -> Result<()>;

/// Each check with its name and a rule to make it under, the most telling first. A page has no slabs and no census.
pub fn all() -> impl Iterator<Item = (&'static str, Check, &'static str)> {
    let mut kinds: Vec<(&str, Check, &[&str])> =
        vec![("views", check_views, &VIEWED), ("cells", check_cells, &SUITE), ("noise", check_noise, &NOISY)];
    if !IS_BROWSER {
        kinds.push(("slabs", check_slabs, &SPLIT));
        kinds.push(("a census", check_census, &COUNTED));
    }
    kinds.into_iter().flat_map(|(name, check, rules)| rules.iter().map(move |&rule| (name, check, rule)))
}

pub fn start(rule: &str) -> Result<Start> {
    Ok(soup_of(rule, &Request::default())?.start)
}

/// Steps a world beside the reference engine.
fn check_steps(start: &Start, options: &Options) -> Result<()> {
    let subject = |start: &Start, budget: Budget| Runner::new(start, &options.with_budget(budget), &0u8.into());
    let mismatch = verify(start, GENERATIONS, &subject, &options.budget, &mut |_| ())?;
    mismatch.map_or(Ok(()), |found| Err(Error::failed(found.to_string())))
}

fn check_cells(rule: &str, options: &Options) -> Result<()> {
    check_steps(&start(rule)?, options)
}

fn check_noise(rule: &str, options: &Options) -> Result<()> {
    let mut start = start(rule)?;
    start.document.noise = Noise::new(1, 0.9.try_into()?, 0.01.try_into()?);
    check_steps(&start, options)
}

fn check_slabs(rule: &str, options: &Options) -> Result<()> {
    check_steps(&start(rule)?, &options.with_device_twice()?)
}

/// Counts the same soups on the device and on the CPU.
fn check_census(rule: &str, options: &Options) -> Result<()> {
    let request = Request { rules: RuleName::parse(rule)?.into(), seed: Some(1), ..Request::default() };
    let job = Soups { request, ..Soups::default() };
    let count = |options: &Options| job.count(0..SOUPS, options, &Silent);
    let alike = count(options)? == count(&options.with_engine(EngineKind::Cpu))?;
    alike.then_some(()).ok_or_else(|| Error::failed("it differs from the cpu engine's"))
}

/// Uploads a world, and compares its statistics and its rasters at every kind of scale.
fn check_views(rule: &str, options: &Options) -> Result<()> {
    let mut judge = Runner::new(&start(rule)?, &options.with_engine(EngineKind::Reference), &0u8.into())?;
    judge.advance(5u8)?;
    let world = judge.document()?;
    let grid = world.grid;
    let mut subject = Runner::new(&world.into(), options, &0u8.into())?;
    let mut alike = subject.kept_stats()? == judge.kept_stats()?;
    for scale in 0..=9 {
        let view = View::around(&Rect::centred(300, 170), &grid, scale).within(&grid);
        alike &= subject.drawable().rasterise(&view)? == judge.drawable().rasterise(&view)?;
    }
    alike.then_some(()).ok_or_else(|| Error::failed("they differ from the reference engine's"))
}
