//! Follows a trend to the end of the budget, to see whether it lasts. HashLife does that where it can.

use super::identify::Tick;
use super::trend::{Growth, is_sawtooth};
use crate::count;
use crate::engine::{EngineKind, Options, Purpose, Runner};
use crate::error::{ErrorKind, Result};
use crate::format::Document;
use num_bigint::{BigInt, BigUint};
use std::time::Duration;

/// The looks at the population while its age doubles. A power of two, as are the steps that HashLife is fast at.
const LOOKS: u64 = 32;
/// How long a world is followed to see if it is a sawtooth: when nothing suggests one, and when a trend has broken.
const GLANCE: Duration = Duration::from_secs(1);
const LONG_LOOK: Duration = Duration::from_secs(30);
/// How long it runs between two ticks.
const SLICE: Duration = Duration::from_millis(100);
/// The teeth that make a sawtooth, where no trend has been seen to break.
pub const TEETH: usize = 3;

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
    /// It is wrong at this age, or could not be followed that far for want of memory.
    Fails(u64),
}

/// All the time that is left, but for a little in which to give the verdict.
pub fn rest_of_time(options: &Options) -> Duration {
    let left = options.budget.time_left();
    left - left / 20
}

/// A world that is run ahead of the search.
pub struct Scout {
    pub runner: Runner,
    first: BigUint,
}

impl Scout {
    /// For so many `generations`. `None` if there is no room.
    pub fn new(start: &Document, generations: u64, options: &Options) -> Result<Option<Scout>> {
        let cells = start.clone().into();
        let runner = Runner::new(&cells, &options.suited_to(Purpose::FarAhead, &cells), &generations.into());
        runner.map(|runner| Some(Scout { runner, first: start.generation.clone() })).or_else(super::unless_spent)
    }

    /// Runs to an age, unless the time of `options` ends first. Returns whether it got there, or `None` if memory ran out.
    pub fn reach(&mut self, age: u64, options: &Options, tick: &mut Tick) -> Result<Option<bool>> {
        let target = &self.first + age;
        loop {
            match options
                .budget
                .check()
                .and_then(|()| self.runner.advance_to(&target, SLICE.min(options.budget.time_left())))
            {
                Ok(true) => return Ok(Some(true)),
                Ok(false) => tick(&mut self.runner)?,
                Err(error) if error.is_out_of_time() => return Ok(Some(false)),
                Err(error) if error.kind() == ErrorKind::Limit => return Ok(None),
                Err(error) => return Err(error),
            }
        }
    }
}

/// The population of a world at growing intervals.
pub struct Looks {
    /// `None` once there is no room to go on.
    scout: Option<Scout>,
    populations: Vec<(u64, BigUint)>,
    /// The age of the last look that there is to be.
    last: u64,
    options: Options,
}

impl Looks {
    pub fn new(start: &Document, last: u64, options: &Options) -> Result<Looks> {
        Ok(Looks { scout: Scout::new(start, last, options)?, populations: Vec::new(), last, options: options.clone() })
    }

    fn age(&self) -> u64 {
        self.populations.last().map_or(0, |(age, _)| *age)
    }

    /// Goes on for `time` at most. Returns the age of a look that `is_wrong`, at which it stops.
    fn take(
        &mut self,
        time: Duration,
        is_wrong: impl Fn(u64, &BigUint) -> bool,
        tick: &mut Tick,
    ) -> Result<Option<u64>> {
        let options = self.options.with_budget(self.options.budget.at_most(time));
        while self.age() < self.last {
            let age = self.last.min(self.age() + ((1 << self.age().max(1).ilog2()) / LOOKS).max(4));
            let Some(scout) = &mut self.scout else { break };
            match scout.reach(age, &options, tick)? {
                None => self.scout = None,
                Some(false) => break,
                Some(true) => {
                    let (_, population) = self.populations.push_mut((age, scout.runner.kept_stats()?.population));
                    if is_wrong(age, population) {
                        return Ok(Some(age));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Whether HashLife gets to the end within `time`, and finds so many teeth on the way.
    fn show_teeth(&mut self, teeth: usize, time: Duration) -> Result<bool> {
        if self.scout.as_ref().is_none_or(|scout| !scout.runner.engine().kind().holds_tree()) {
            return Ok(false);
        }
        self.take(time.min(self.options.budget.time_left() / 2), |_, _| false, &mut |_| Ok(()))?;
        let looks: Vec<(u64, f64)> =
            self.populations.iter().map(|(age, population)| (*age, count::float(population))).collect();
        Ok(self.age() == self.last && is_sawtooth(&looks, teeth))
    }

    /// Follows a trend on, for `time` at most.
    pub fn follow(&mut self, trend: &Trend, time: Duration, tick: &mut Tick) -> Result<Outlook> {
        let watched_to = trend.age + trend.populations.len() as u64 - 1;
        if watched_to >= self.last {
            return Ok(Outlook::Holds(watched_to));
        }
        let is_wrong = |age: u64, population: &BigUint| {
            age >= trend.age
                && trend.growth.forecast(trend.populations, age - trend.age) != BigInt::from(population.clone())
        };
        Ok(match self.take(time, is_wrong, tick)? {
            None if self.scout.is_none() => Outlook::Fails(self.last),
            None => Outlook::Holds(self.age().max(watched_to)),
            Some(_) if self.show_teeth(2, LONG_LOOK)? => Outlook::Sawtooth(self.last),
            Some(age) => Outlook::Fails(age),
        })
    }
}

/// Whether HashLife gets through all the `generations` in a moment, and finds a sawtooth in them.
pub fn shows_sawtooth(start: &Document, generations: u64, options: &Options) -> Result<bool> {
    Ok(EngineKind::HashLife.runs(&start.rule, &start.grid)
        && Looks::new(start, generations, options)?.show_teeth(TEETH, GLANCE)?)
}
