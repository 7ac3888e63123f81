//! Follows a trend far ahead with HashLife, to see whether it lasts.

use super::trend::{Growth, is_sawtooth};
use crate::engine::{EngineKind, Options, Runner};
use crate::error::{ErrorKind, Result};
use crate::format::Document;
use num_bigint::{BigInt, BigUint};
use std::time::Duration;

/// The looks at the population while its age doubles. A power of two, as are the steps that HashLife is fast at.
const LOOKS: u64 = 32;
const LONGEST_TIME: Duration = Duration::from_secs(30);
const GLANCE: Duration = Duration::from_secs(1);
/// The teeth that make a sawtooth, where no trend has been seen to break.
pub const TEETH: usize = 3;
/// Where there is no HashLife, a trend is followed to this many times the age at which it was seen.
const SLOW_REACH: u64 = 4;

/// A trend, and the populations from `age` on that it was read from.
pub struct Trend<'a> {
    pub growth: Growth,
    pub age: u64,
    pub populations: &'a [i128],
}

pub enum Outlook {
    /// It held at every look up to this age.
    Holds(u64),
    /// Up to this age the population keeps falling back, and then rising higher.
    Sawtooth(u64),
    /// It is wrong at this age.
    Fails(u64),
}

/// The population of `start` at growing intervals, up to the age `last` or as far as the budget allows.
fn follow(start: &Document, last: u64, options: &Options) -> Result<Vec<(u64, BigUint)>> {
    let (mut looks, mut age) = (Vec::new(), 0);
    let followed = Runner::new(&start.clone().into(), options, &last.into()).and_then(|mut runner| {
        while age < last {
            let step = ((1 << age.max(1).ilog2()) / LOOKS).max(4).min(last - age);
            runner.advance(step)?;
            age += step;
            looks.push((age, runner.engine.stats()?.population));
        }
        Ok(())
    });
    followed.or_else(|error| if error.kind() == ErrorKind::Limit { Ok(()) } else { Err(error) }).map(|()| looks)
}

fn has_teeth(looks: &[(u64, BigUint)], teeth: usize) -> bool {
    is_sawtooth(
        &looks.iter().map(|(age, population)| (*age, crate::count::float(population))).collect::<Vec<_>>(),
        teeth,
    )
}

fn for_at_most(time: Duration, options: &Options) -> Options {
    options.with_budget(options.budget.at_most(time.min(options.budget.time_left() / 2)))
}

/// Runs `start` for `generations`, or as far as half the time and the memory allow.
pub fn of(start: &Document, trend: &Trend, generations: u64, options: &Options) -> Result<Outlook> {
    let options = for_at_most(LONGEST_TIME, options);
    let looks = if EngineKind::HashLife.runs(&start.rule, &start.grid) {
        follow(start, generations, &options.with_engine(EngineKind::HashLife))?
    } else {
        follow(start, generations.min(trend.age.saturating_mul(SLOW_REACH)), &options)?
    };
    let is_wrong = |(age, population): &&(u64, BigUint)| {
        *age >= trend.age
            && trend.growth.forecast(trend.populations, age - trend.age) != BigInt::from(population.clone())
    };
    let last = looks.last().map_or(0, |(age, _)| *age);
    Ok(match looks.iter().find(is_wrong) {
        None => Outlook::Holds(last.max(trend.age + trend.populations.len() as u64 - 1)),
        Some(_) if has_teeth(&looks, 2) => Outlook::Sawtooth(last),
        Some((age, _)) => Outlook::Fails(*age),
    })
}

/// Whether HashLife gets through all the `generations` in a moment, and finds a sawtooth in them.
pub fn shows_sawtooth(start: &Document, generations: u64, options: &Options) -> Result<bool> {
    if !EngineKind::HashLife.runs(&start.rule, &start.grid) {
        return Ok(false);
    }
    let looks = follow(start, generations, &for_at_most(GLANCE, options).with_engine(EngineKind::HashLife))?;
    Ok(looks.last().is_some_and(|(age, _)| *age == generations) && has_teeth(&looks, TEETH))
}
