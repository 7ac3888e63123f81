//! What becomes of a pattern, and what soups leave behind.

mod arena;
mod ash;
pub mod census;
mod cycle_stats;
mod few_cells;
pub mod glance;
mod growth;
mod identify;
mod island;
mod laps;
mod linear;
mod names;
mod objects;
mod outlook;
mod replicator;
mod soups;
pub mod sweep;
mod trend;
mod verdict;
pub mod verify;

pub use ash::{Tally, check_countable};
pub use few_cells::FewCells;
pub use identify::{Limits, identify, search};
pub use island::Cell;
pub use names::common_name;
pub use objects::{check_fit_to_count, objects_now};
#[cfg(test)]
pub use soups::census_shader_values;
pub use soups::{Sighting, count_soups};
pub use verdict::{Fate, GrowthKind, Verdict, commonest_first};

use crate::engine::{Options, Runner};
use crate::error::{Error, ErrorKind, Result};
use crate::format::Document;
use num_bigint::BigUint;

/// Runs a document on, and returns what it has become.
pub fn later(document: &Document, generations: u64, options: &Options) -> Result<Document> {
    if generations == 0 {
        return Ok(document.clone());
    }
    let mut runner = Runner::new(&document.clone().into(), options, &BigUint::from(generations))?;
    runner.advance(generations)?;
    runner.document_within(&options.budget)
}

/// Nothing, if `error` only says that the time or the memory for some work was too little.
fn unless_spent<T>(error: Error) -> Result<Option<T>> {
    if error.kind() == ErrorKind::Limit { Ok(None) } else { Err(error) }
}

/// Finds the earliest world after `start` for which `holds` is true. `holds` is given a world and its age. It must be
/// true at the age `known`, and stay true once it is.
fn earliest(
    start: &Document,
    known: u64,
    options: &Options,
    mut holds: impl FnMut(&Document, u64) -> Result<bool>,
) -> Result<Document> {
    if known == 0 || holds(start, 0)? {
        return Ok(start.clone());
    }
    let mut before = start.clone();
    let mut low = 0;
    let mut high = known;
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        let world = later(&before, middle - low, options)?;
        if holds(&world, middle)? {
            high = middle;
        } else {
            before = world;
            low = middle;
        }
    }
    later(&before, 1, options)
}

/// The prime factors of a number, each as often as it divides it.
fn prime_factors(mut number: u64) -> impl Iterator<Item = u64> {
    let mut factor = 2;
    std::iter::from_fn(move || {
        (number > 1).then(|| {
            factor = (factor..).take_while(|f| f * f <= number).find(|f| number.is_multiple_of(*f)).unwrap_or(number);
            number /= factor;
            factor
        })
    })
}
