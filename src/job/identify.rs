//! A search for a world's fate.

use super::{Client, Origin};
use crate::analysis::{self, Limits, Verdict};
use crate::count;
use crate::engine::{Options, Runner, at_most};
use crate::error::Result;
use crate::format::Document;
use num_bigint::BigUint;

/// Tells the client how far a search has got that began at generation `first`.
pub(super) fn show(client: &dyn Client, runner: &Runner, first: &BigUint, generations: u64) {
    let age = at_most(&(runner.generation() - first), u64::MAX);
    client.progress(age as f64 / generations as f64, &|| format!("generation {}", count::brief(runner.generation())));
}

/// The fate within so many generations, or `Undecided` if they or the budget's time end first.
pub fn identify(world: &Document, generations: u64, options: &Options, client: &dyn Client) -> Result<Verdict> {
    analysis::identify(world, options, &Limits::of(generations), &mut |runner| {
        show(client, runner, &world.generation, generations);
        Ok(())
    })
}

/// [`identify`] for a world that has yet to be read or made. There is no verdict if time ends before the world is there.
pub fn identify_source(
    origin: &Origin,
    generations: u64,
    options: &Options,
    client: &dyn Client,
) -> Result<Option<Verdict>> {
    let budget = options.budget.share(0.3);
    match origin.open(&budget, client).and_then(|(start, _)| start.into_document(&budget)) {
        Err(error) if error.is_out_of_time() => Ok(None),
        world => identify(&world?, generations, options, client).map(Some),
    }
}
