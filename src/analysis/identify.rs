//! Tells a pattern's fate. Every cycle is confirmed by comparing cells; only growth is inferred.
//!
//! The world runs in strides and is compared with a snapshot that is renewed at doubling ages, which finds any
//! cycle in the end (Brent's method). At each renewal it is also sieved for ash, and watched one generation at a
//! time for a while, which finds short cycles at once and shows regular growth.

use super::ash::{self, Ash, MOST_CELLS, Sieve};
use super::trend::Growth;
use super::{Fate, Verdict, earliest, later};
use crate::engine::{Budget, EngineKind, Options, Runner, Stats, Workload, at_most};
use crate::error::{Error, Result};
use crate::format::Document;
use crate::geom::{Point, Span};
use crate::pattern::Pattern;
use num_bigint::BigUint;

/// A multiple of the common periods.
const STRIDE: u64 = 120;
/// The most tile-generations, and generations, spent on watching one generation at a time.
const WATCH_WORK: f64 = 2e7;
const LONGEST_WATCH: u64 = 1 << 15;

pub struct Limits<'a> {
    /// How many generations after the start to give up.
    pub generations: u64,
    /// Its deadline gives `Undecided`; cancelling it gives an error.
    pub budget: Budget,
    /// A later state of the same world, from a search that was cut short.
    pub head_start: Option<&'a Document>,
}

/// How far `now` has moved from `then`, if it has the same cells. Only an infinite side allows a move.
fn displacement(then: &Document, now: &Pattern) -> Option<(i64, i64)> {
    let shift = now.bounds()?.corner().minus(&then.cells.bounds()?.corner());
    let (dx, dy) =
        shift.flat().filter(|&(dx, dy)| (dx == 0 || then.grid.width() == 0) && (dy == 0 || then.grid.height() == 0))?;
    (then.cells.moved(&shift) == *now).then_some((dx, dy))
}

/// What two worlds must share before their cells are worth comparing.
fn outline(stats: &Stats) -> (BigUint, Option<(BigUint, BigUint)>) {
    (stats.population.clone(), stats.bounds.as_ref().map(|bounds| (bounds.width(), bounds.height())))
}

struct Search<'a> {
    start: &'a Document,
    options: Options,
    budget: &'a Budget,
    sieve: Sieve,
}

/// `tick` is called often with the world that is being run, for progress and checkpoints.
pub fn identify(
    start: &Document,
    options: &Options,
    limits: &Limits,
    tick: &mut dyn FnMut(&mut Runner) -> Result<()>,
) -> Result<Verdict> {
    // Short strides suit the CPU engine best, unless the world is large.
    let work = Workload::of(&start.cells);
    let small = options.engine == EngineKind::Auto && work.flat && work.tiles < 1e4;
    let options =
        Options { interactive: false, ..options.with_engine(if small { EngineKind::Cpu } else { options.engine }) };
    let mut search = Search { start, options, budget: &limits.budget, sieve: Sieve::new(start.rule) };
    let mut mark = limits.head_start.unwrap_or(start).clone();
    let mut runner = Runner::new(&mark.clone().into(), &search.options, &(STRIDE * 100).into())?;
    let mut marked = outline(&Stats::of(&mark.cells));
    let mut renew_at = search.age(&mark.generation);
    loop {
        let (age, stats) = (search.age(runner.generation()), runner.engine.stats()?);
        if stats.bounds.is_none() {
            let dead = earliest(start, age, &search.options, search.budget, |world, _| Ok(world.cells.is_empty()))?;
            return Ok(Verdict::new(Fate::Dies, dead));
        }
        let lap = age - search.age(&mark.generation);
        let in_phase = lap > 0 && start.rule.keeps_phase(lap);
        if in_phase && outline(&stats) == marked && displacement(&mark, &runner.engine.read(None)?).is_some() {
            return search.cycle(&mark, lap);
        }
        let last = age >= limits.generations || limits.budget.is_spent();
        if age >= renew_at || last {
            (mark, marked, renew_at) = (runner.document()?, outline(&stats), (2 * age).max(4 * STRIDE));
            if let Some(verdict) = search.examine(&mark, age)? {
                return Ok(verdict);
            }
        }
        tick(&mut runner)?;
        if limits.budget.is_cancelled() {
            return Err(Error::interrupted("interrupted"));
        } else if last {
            return Ok(Verdict::new(Fate::Undecided, mark));
        }
        runner.advance_to(&(runner.generation() + STRIDE.min(limits.generations - age)), search.budget)?;
    }
}

impl Search<'_> {
    fn age(&self, generation: &BigUint) -> u64 {
        at_most(&(generation - &self.start.generation), u64::MAX)
    }

    fn repeats(&self, world: &Document, period: u64) -> Result<Option<(i64, i64)>> {
        Ok(displacement(world, &later(world, period, &self.options, self.budget)?.cells))
    }

    /// The cells of a world that is small enough to list.
    fn listed(&self, world: &Document) -> Option<Vec<(i64, i64, u8)>> {
        (world.cells.population() <= MOST_CELLS.into()).then(|| world.cells.cells(&Point::default()).ok())?
    }

    fn examine(&mut self, world: &Document, age: u64) -> Result<Option<Verdict>> {
        if self.budget.is_spent() {
            return Ok(None);
        }
        let (odd, longest) = (world.rule.odd_phase(&world.generation), (age as i64 / 8).clamp(64, 1024));
        let cells = world.grid.is_plane().then(|| self.listed(world)).flatten();
        if let Some(ash) = cells.and_then(|cells| self.sieve.settled(&cells, odd, longest)) {
            match ash.period() {
                Some(period) if ash.keeps_formation() && period < 1 << 20 => {
                    return self.cycle(world, period).map(Some);
                }
                _ => return self.stabilised(&ash, age).map(Some),
            }
        }
        let length = age.min(LONGEST_WATCH).min((WATCH_WORK / world.cells.occupied_squares(6)) as u64);
        let (populations, period) = self.watch(world, length, true)?;
        if let Some(period) = period {
            return self.cycle(world, period).map(Some);
        }
        let Some(growth) =
            Growth::of(&populations).filter(|_| !world.grid.is_finite() && 4 * length >= age.min(LONGEST_WATCH))
        else {
            return Ok(None);
        };
        // The series from the start shows when the trend began, if it is not too long to take.
        let overlap = ((growth.degree + 2) * growth.period) as u64;
        let history = if age <= 8 * length { self.watch(self.start, age + overlap, false)?.0 } else { Vec::new() };
        let onset = if history.len() as u64 > age + overlap { growth.onset(&history) as u64 } else { age };
        let world = later(self.start, onset, &self.options, self.budget)?;
        Ok(Some(Verdict {
            period: Some(growth.period as u64),
            degree: Some(growth.degree),
            ..Verdict::new(Fate::Grows, world)
        }))
    }

    /// The population at each of the next generations; and with `for_cycle`, the period if the world repeats.
    fn watch(&self, world: &Document, length: u64, for_cycle: bool) -> Result<(Vec<i128>, Option<u64>)> {
        let mut runner = Runner::new(&world.clone().into(), &self.options, &1u8.into())?;
        let first = Stats::of(&world.cells);
        let population = |stats: &Stats| i128::try_from(&stats.population).unwrap_or(0);
        let mut populations = vec![population(&first)];
        for time in 1..=length {
            runner.advance(1u8, self.budget)?;
            let stats = runner.engine.stats()?;
            let in_phase = for_cycle && world.rule.keeps_phase(time);
            if in_phase
                && outline(&stats) == outline(&first)
                && displacement(world, &runner.engine.read(None)?).is_some()
            {
                return Ok((populations, Some(time)));
            } else if self.budget.is_spent() {
                return Ok((Vec::new(), None));
            }
            populations.push(population(&stats));
        }
        Ok((populations, None))
    }

    /// The verdict on a world that is known to repeat after `multiple` generations.
    fn cycle(&mut self, world: &Document, multiple: u64) -> Result<Verdict> {
        let (mut period, mut unfactored, mut factor) = (multiple, multiple, 2);
        while unfactored > 1 {
            factor = (factor..).take_while(|f| f * f <= unfactored).find(|f| unfactored % f == 0).unwrap_or(unfactored);
            unfactored /= factor;
            if world.rule.keeps_phase(period / factor) && self.repeats(world, period / factor)?.is_some() {
                period /= factor;
            }
        }
        let shift = self
            .repeats(world, period)?
            .ok_or_else(|| Error::failed("a cycle did not repeat when run again; please report this"))?;
        let first = earliest(self.start, self.age(&world.generation), &self.options, self.budget, |world, _| {
            Ok(self.repeats(world, period)?.is_some())
        })?;
        let fate = match (period, shift) {
            (1, (0, 0)) => Fate::StillLife,
            (_, (0, 0)) => Fate::Oscillator,
            _ => Fate::Spaceship,
        };
        // On a bounded grid the code is given only if the cells would do the same on the plane.
        let (odd, stepper) = (first.rule.odd_phase(&first.generation), &self.sieve.stepper);
        let area = first.cells.flat_bounds(&Point::default()).ok().flatten().map_or(f64::MAX, |bounds| bounds.area());
        let cells = (area * period as f64 <= 1e8).then(|| self.listed(&first)).flatten();
        let alone = cells
            .and_then(|cells| stepper.cycle(&cells, odd, period as i64))
            .filter(|cycle| (cycle.period() as u64, cycle.shift) == (period, shift));
        let apgcode = alone.and_then(|cycle| stepper.apgcode(&cycle, odd));
        let objects = ash::objects_in(&first).ok().flatten();
        let displacement = (fate == Fate::Spaceship).then_some(shift);
        Ok(Verdict { period: Some(period), displacement, apgcode, objects, ..Verdict::new(fate, first) })
    }

    fn stabilised(&self, ash: &Ash, age: u64) -> Result<Verdict> {
        let world = settling(self.start, ash, age, &self.options, self.budget)?;
        let objects = (world.rule.states() == 2).then(|| ash::tally(ash.objects(Span::EVERYTHING)));
        Ok(Verdict { period: ash.period(), objects, ..Verdict::new(Fate::Stabilises, world) })
    }
}

/// The first world after `start` that is already the ash which it is known to be at `age`.
pub(super) fn settling(start: &Document, ash: &Ash, age: u64, options: &Options, budget: &Budget) -> Result<Document> {
    earliest(start, age, options, budget, |world, time| {
        Ok(world.cells.cells(&Point::default())? == ash.at(time as i64 - age as i64))
    })
}

/// The first world after `start` that comes back after `period` generations, as the one at `age` is known to.
pub(super) fn cycling(start: &Document, period: u64, age: u64, options: &Options, budget: &Budget) -> Result<Document> {
    earliest(start, age, options, budget, |world, _| Ok(later(world, period, options, budget)?.cells == world.cells))
}
