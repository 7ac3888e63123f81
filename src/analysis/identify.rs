//! Tells a pattern's fate. Every cycle is confirmed by comparing cells; only growth is inferred.
//!
//! The world runs in strides and is compared with a snapshot that is renewed at doubling ages, which finds any
//! cycle in the end (Brent's method). At each renewal it is also sieved for ash, and watched one generation at a
//! time for a while, which finds short cycles at once and shows regular growth. `laps` finds the long ones in time.

use super::ash::{self, Ash, AshFinder, MOST_CELLS, Tally};
use super::growth::Glance;
use super::laps::{STRIDE, Trail, outline};
use super::objects::{is_held_by_walls, objects_now};
use super::outlook::{self, Looks, Outlook, Trend};
use super::trend::{Growth, is_sawtooth};
use super::verdict::Mechanism;
use super::{
    Fate, GrowthKind, Verdict, cycle_stats, earliest, growth, later, linear, prime_factors, replicator, unless_spent,
};
use crate::budget::Budget;
use crate::count;
use crate::engine::{Engine, EngineKind, Options, Plan, Purpose, Runner, Stats, at_most};
use crate::error::{Error, ErrorKind, Result};
use crate::format::Document;
use crate::geom::{Point, Span};
use crate::pattern::Pattern;
use num_bigint::BigUint;
use std::sync::Arc;
use std::time::Duration;

/// The most tile-generations, and generations, spent on watching one generation at a time.
const WATCH_WORK: f64 = 2e7;
const LONGEST_WATCH: u64 = 1 << 15;
/// A world that is still undecided at this age is tried once for being a sawtooth, whose teeth may be far off.
const SAWTOOTH_AGE: u64 = 30_000;
/// How long a trend is followed before its mechanism is sought. Most that end do so by then.
const FIRST_LOOK: Duration = Duration::from_secs(2);
/// The parts of a growing world must keep to themselves for so many generations at least.
const SHORTEST_LAP: u64 = 1000;
/// The share of the memory for each engine. Two run at once, beside several copies of the world.
const ENGINE_SHARE: f64 = 0.17;
/// A world that takes longer than this to copy is not copied once time is up, unless it is to be kept.
const QUICK_COPY: Duration = Duration::from_millis(100);

pub struct Limits<'a> {
    /// How many generations after the start to give up.
    pub generations: u64,
    /// A later state of the same world, from a search that was cut short.
    pub head_start: Option<&'a Document>,
    /// Whether a search that is cut short must give the very world that it reached.
    pub keeps_world: bool,
}

impl Limits<'_> {
    pub fn of(generations: u64) -> Self {
        Limits { generations, head_start: None, keeps_world: false }
    }
}

/// Called often with the world that is being run, for progress and checkpoints.
pub type Tick<'a> = dyn FnMut(&mut Runner) -> Result<()> + 'a;

struct Search<'a> {
    start: &'a Document,
    options: Options,
    /// The engine that was asked for. Under `auto`, only long runs are left to choose theirs.
    asked: EngineKind,
    /// What is left for listing and sieving cells.
    sifting: Budget,
    ash_finder: AshFinder,
    /// The snapshot that the running world is compared with.
    mark: Document,
    trail: Trail,
    has_walls: bool,
    /// How many generations after the start to give up.
    generations: u64,
    /// Any trend that is seen before this age is known to end.
    trends_end: u64,
    /// Whether the start has been tested for being a replicator.
    has_tried_start: bool,
}

/// The fate, or `Undecided` if the generations or the budget's time end first.
pub fn identify(start: &Document, options: &Options, limits: &Limits, tick: &mut Tick) -> Result<Verdict> {
    let (verdict, cut_short) = search(start, options, limits, tick)?;
    cut_short.filter(|error| !error.is_out_of_time()).map_or(Ok(verdict), Err)
}

/// The fate. If the budget cuts the search short, it is `Undecided` with the world reached, and the error says why.
pub fn search(
    start: &Document,
    options: &Options,
    limits: &Limits,
    tick: &mut Tick,
) -> Result<(Verdict, Option<Error>)> {
    start.check_certain("a search for a pattern's fate")?;
    let has_walls = start.has_walls();
    let needed = |world: &Document| if has_walls || limits.keeps_world { world.clone() } else { world.unmarked() };
    let start = &needed(start);
    let engine = options.suited_to(Purpose::ShortSteps, &start.clone().into()).engine;
    let budget = options.budget.clone();
    // Under a tight ceiling the copies fit in the slack, and an engine can have all of it.
    let tight = budget.memory.is_some() && budget.room() < budget.with_slack().share(ENGINE_SHARE).room();
    let for_engine = if tight { budget.clone() } else { budget.with_slack().share(ENGINE_SHARE) };
    let asked = options.engine;
    let options = Options { engine, interactive: false, copies: false, ..options.with_budget(for_engine) };
    let mark = needed(limits.head_start.unwrap_or(start));
    let sifting = budget.with_slack().share(0.6);
    let ash_finder = AshFinder::new(start.rule.unmarked(), &sifting)?;
    let generations = limits.generations;
    let mut search = Search {
        start,
        options,
        asked,
        ash_finder,
        sifting,
        mark,
        trail: Trail::default(),
        has_walls,
        generations,
        trends_end: 0,
        has_tried_start: false,
    };
    let mut runner = None;
    let outcome =
        search.runner(&search.mark, STRIDE, generations).and_then(|started| search.run(runner.insert(started), tick));
    match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::Limit | ErrorKind::Interrupted) => {
            let runner = runner.as_mut().filter(|runner| limits.keeps_world || runner.longest_copy_time() < QUICK_COPY);
            let world = runner.map_or(Ok(search.mark), Runner::document)?;
            Ok((Verdict::new(Fate::Undecided, world), Some(error)))
        }
        outcome => Ok((outcome?, None)),
    }
}

/// What `found` holds, unless there was no room to find it.
fn if_room<T>(found: Result<Option<T>>) -> Result<Option<T>> {
    found.or_else(|error| if error.is_stop() { Err(error) } else { Ok(None) })
}

impl Search<'_> {
    /// A runner for up to so many generations, whose statistics are read at each `stride`.
    fn runner(&self, world: &Document, stride: u64, generations: u64) -> Result<Runner> {
        let mut runner = Runner::new(&world.clone().into(), &self.options, &generations.min(100 * stride).into())?;
        let look = Arc::new(|engine: &mut dyn Engine| engine.stats().map(drop));
        runner.plan(Plan { last: &world.generation + generations, every: stride.into(), look });
        runner.hand_over_to(self.asked);
        Ok(runner)
    }

    fn run(&mut self, runner: &mut Runner, tick: &mut Tick) -> Result<Verdict> {
        let start = self.start;
        let generations = self.generations;
        let budget = self.options.budget.clone();
        let mut looks: Vec<(u64, f64)> = Vec::new();
        let mut marked = outline(&Stats::of(&self.mark.live()));
        let mut renew_at = self.age(&self.mark.generation);
        loop {
            let age = self.age(runner.generation());
            let stats = runner.look(|engine| engine.stats())?;
            if stats.bounds.is_none() && !start.rule.fills_space() && !start.info.reports_true_cells {
                let dead = earliest(start, age, &self.options, |world, _| Ok(world.live().is_empty()))?;
                return Ok(Verdict::new(Fate::Dies, dead));
            }
            self.trail.note(age, &stats);
            if looks.last().is_none_or(|&(last, _)| age - last >= age / 64) {
                looks.push((age, count::float(&stats.population)));
            }
            let lap = age - self.age(&self.mark.generation);
            let alike = lap > 0 && start.rule.keeps_phase(lap) && outline(&stats) == marked;
            if alike && self.displacement(&self.mark, &runner.document_within(&budget)?.cells).is_some() {
                return self.cycle(&self.mark.clone(), lap);
            }
            if age >= renew_at || age >= generations {
                if lap > 0 {
                    self.mark = runner.document_within(&budget)?;
                }
                marked = outline(&stats);
                renew_at = (2 * age).max(4 * STRIDE);
                if let Some(verdict) = self.examine(&self.mark.clone(), age, tick)? {
                    return Ok(verdict);
                }
                let is_due = (SAWTOOTH_AGE..2 * SAWTOOTH_AGE).contains(&age);
                if is_due && outlook::shows_sawtooth(start, generations, &self.options)? {
                    return Ok(self.sawtooth(generations));
                }
            }
            tick(runner)?;
            if age >= generations && !start.grid.is_finite() && is_sawtooth(&looks, outlook::TEETH) {
                return Ok(self.sawtooth(age));
            } else if age >= generations {
                return Ok(Verdict::new(Fate::Undecided, self.mark.clone()));
            }
            runner.advance(STRIDE.min(generations - age))?;
        }
    }

    fn age(&self, generation: &BigUint) -> u64 {
        at_most(&(generation - &self.start.generation), u64::MAX)
    }

    /// How far `now` has moved from `then`, if it has the same live cells. Only an infinite side allows a move.
    fn displacement(&self, then: &Document, now: &Pattern) -> Option<(i64, i64)> {
        let before = then.live();
        let now = now.low_planes(then.rule.live_planes());
        let corner = |cells: &Pattern| cells.bounds().map(|bounds| bounds.corner()).unwrap_or_default();
        let shift = corner(&now).minus(&corner(&before));
        let is_free = |side: i64| side == 0 && !self.has_walls;
        let allowed = |&(dx, dy): &(i64, i64)| {
            (dx == 0 || is_free(then.grid.width()))
                && (dy == 0 || is_free(then.grid.height()))
                && then.rule.keeps_lattice((dx, dy))
        };
        shift.flat().filter(allowed).filter(|_| before.moved(&shift) == now)
    }

    fn repeats(&self, world: &Document, period: u64) -> Result<Option<(i64, i64)>> {
        Ok(self.displacement(world, &later(world, period, &self.options)?.cells))
    }

    /// The live cells of a world that is small enough to list, and whose parts can be stepped by themselves.
    fn listed(&self, world: &Document) -> Option<Vec<(i64, i64, u8)>> {
        if self.has_walls || !self.ash_finder.stepper.can_step() || world.rule.fills_space() {
            return None;
        }
        let cells = world.live();
        let population = count::float(&cells.population());
        let fits = population <= MOST_CELLS.into() && self.ash_finder.check_room(population).is_ok();
        fits.then(|| cells.cells(&Point::default()).ok())?
    }

    fn examine(&mut self, world: &Document, age: u64, tick: &mut Tick) -> Result<Option<Verdict>> {
        let odd = world.rule.odd_phase(&world.generation);
        let longest = (age as i64 / 8).clamp(64, 1024);
        let cells = world.grid.is_plane().then(|| self.listed(world)).flatten();
        if let Some(ash) =
            if_room(cells.as_ref().map_or(Ok(None), |cells| self.ash_finder.settled(cells, odd, longest)))?
        {
            match ash.period() {
                Some(period) if ash.keeps_formation() && period < 1 << 20 => {
                    return self.cycle(world, period).map(Some);
                }
                _ => return self.stabilised(&ash, age).map(Some),
            }
        }
        let length = age.min(LONGEST_WATCH).min((WATCH_WORK / world.cells.occupied_squares(6)) as u64);
        let (populations, period) = self.watch(world, length, true)?;
        let is_due = length < age && (age >= LONGEST_WATCH || age >= self.generations);
        if let Some(period) = if period.is_none() && is_due { self.long_period(world, age)? } else { period } {
            return self.cycle(world, period).map(Some);
        }
        if let Some(verdict) =
            if_room(cells.as_ref().filter(|_| age > 0).map_or(Ok(None), |cells| self.replicator(world, cells, tick)))?
        {
            return Ok(Some(verdict));
        }
        let is_telling = !world.grid.is_finite() && 4 * length >= age.min(LONGEST_WATCH) && age >= self.trends_end;
        let Some(growth) = Growth::of(&populations).filter(|_| is_telling) else { return Ok(None) };
        let trend = Trend { growth, age, populations: &populations };
        let mut looks = Looks::new(self.start, self.generations, &self.options)?;
        let mut outlook = looks.follow(&trend, FIRST_LOOK.min(self.options.budget.time_left() / 4), tick)?;
        let mut verdict = None;
        if matches!(outlook, Outlook::Holds(_)) {
            // The rest of the check may take all the time that there is, so it comes last.
            verdict = Some(self.growing(world, &trend, cells.is_some())?);
            outlook = looks.follow(&trend, outlook::rest_of_time(&self.options), tick)?;
        }
        Ok(match outlook {
            Outlook::Holds(age) => {
                verdict.map(|verdict| Verdict { checked_to: Some(&self.start.generation + age), ..verdict })
            }
            Outlook::Sawtooth(age) => Some(self.sawtooth(age)),
            Outlook::Fails(age) => {
                self.trends_end = age - age / 16;
                None
            }
        })
    }

    /// A number of generations after which a world repeats, if it has done so once by now.
    fn long_period(&self, world: &Document, age: u64) -> Result<Option<u64>> {
        let runner = |world: &Document, stride: u64, generations: u64| self.runner(world, stride, generations);
        let Some(lap) = if_room(self.trail.lap(self.start, world, age, runner))? else { return Ok(None) };
        Ok(self.repeats(world, lap)?.map(|_| lap))
    }

    /// The verdict on a world whose trend lasts. If it `is_listed`, its mechanism is sought.
    fn growing(&mut self, world: &Document, trend: &Trend, is_listed: bool) -> Result<Verdict> {
        let Trend { growth, age, populations } = *trend;
        let sparing = self.sparing();
        let found = is_listed.then(|| growth::mechanism(&world.unmarked(), growth, &mut self.ash_finder, &sparing));
        let mechanism = found.unwrap_or(Ok(None)).or_else(unless_spent)?;
        // The series from the start shows when the trend began, if it is not too long to take.
        let overlap = ((growth.degree + 2) * growth.period) as u64;
        let history = if age <= 8 * populations.len() as u64 {
            self.watch(self.start, age + overlap, false)?.0
        } else {
            Vec::new()
        };
        let onset = if history.len() as u64 > age + overlap { growth.onset(&history) as u64 } else { age };
        let period = mechanism.and_then(|mechanism| mechanism.period).filter(|_| growth.degree == 1);
        let objects = period.map_or(Ok(None), |period| self.growing_objects(world, period)).or_else(unless_spent)?;
        let only = objects.as_ref().filter(|objects| objects.values().sum::<u64>() == 1);
        let world = later(self.start, onset, &self.options)?;
        Ok(Verdict {
            apgcode: only.and_then(|objects| objects.keys().next().cloned()),
            objects,
            period: Some(growth.period as u64),
            degree: Some(growth.degree),
            mechanism: mechanism.or((growth.degree > 1).then_some(Mechanism::only(GrowthKind::Breeder))),
            ..Verdict::new(Fate::Grows, world)
        })
    }

    /// The objects of a world that grows linearly, with codes for those that grow.
    fn growing_objects(&mut self, world: &Document, period: u64) -> Result<Option<Tally>> {
        if ash::check_countable(&world.rule, &world.grid).is_err() {
            return Ok(None);
        }
        let world = &world.unmarked();
        let options = &self.sparing();
        let lap = SHORTEST_LAP.next_multiple_of(2 * period);
        let Some(glance) = Glance::at(world, lap, &mut self.ash_finder, options)? else { return Ok(None) };
        Ok(linear::take_apart(world, &glance, &mut self.ash_finder, options)?.map(|growing| growing.tally()))
    }

    /// The options for work that only adds to a verdict, and must leave the time to give it.
    fn sparing(&self) -> Options {
        self.options.with_budget(self.options.budget.at_most(self.options.budget.time_left() / 2))
    }

    fn sawtooth(&self, checked: u64) -> Verdict {
        Verdict {
            mechanism: Some(Mechanism::only(GrowthKind::Sawtooth)),
            checked_to: Some(&self.start.generation + checked),
            ..Verdict::new(Fate::Grows, self.start.clone())
        }
    }

    /// The verdict if the start is a replicator, or else if one has come out of it.
    fn replicator(&mut self, world: &Document, cells: &[(i64, i64, u8)], tick: &mut Tick) -> Result<Option<Verdict>> {
        let mut found = None;
        if !std::mem::replace(&mut self.has_tried_start, true)
            && let Some(cells) = self.listed(self.start)
        {
            found = replicator::of(&self.start.unmarked(), &cells, &self.options)?.map(|found| (found, self.start));
        }
        // A machine may hold a replicator in check, so only one that has left it behind counts.
        if found.is_none()
            && let Ok(Some(home)) = self.start.live().flat_bounds(&Point::default())
        {
            let home = home.grown(replicator::FAR);
            let stray = replicator::among(&world.unmarked(), cells, home, &mut self.ash_finder, &self.options)?;
            found = stray.map(|found| (found, world));
        }
        let Some((replicator, world)) = found else { return Ok(None) };
        let generations = self.generations.saturating_sub(self.age(&world.generation));
        let lasted = replicator.follow(&world.unmarked(), generations, &self.options, tick)?;
        Ok(lasted.map(|generations| Verdict {
            mechanism: Some(replicator.mechanism),
            checked_to: Some(&world.generation + generations),
            ..Verdict::new(Fate::Grows, world.clone())
        }))
    }

    /// The population at each of the next generations; and with `for_cycle`, the period if the world repeats.
    fn watch(&self, world: &Document, length: u64, for_cycle: bool) -> Result<(Vec<i128>, Option<u64>)> {
        if length == 0 {
            return Ok((Vec::new(), None));
        }
        let mut runner = self.runner(world, 1, length)?;
        let first = Stats::of(&world.live());
        let population = |stats: &Stats| i128::try_from(&stats.population).unwrap_or(0);
        let mut populations = vec![population(&first)];
        for time in 1..=length {
            runner.advance(1u8)?;
            let stats = runner.look(|engine| engine.stats())?;
            let in_phase = for_cycle && world.rule.keeps_phase(time);
            if in_phase && outline(&stats) == outline(&first) && self.displacement(world, &runner.read(None)?).is_some()
            {
                return Ok((populations, Some(time)));
            }
            populations.push(population(&stats));
        }
        Ok((populations, None))
    }

    /// The verdict on a world that is known to repeat after `multiple` generations.
    fn cycle(&mut self, world: &Document, multiple: u64) -> Result<Verdict> {
        let mut period = multiple;
        for factor in prime_factors(multiple) {
            if world.rule.keeps_phase(period / factor) && self.repeats(world, period / factor)?.is_some() {
                period /= factor;
            }
        }
        let shift = self
            .repeats(world, period)?
            .ok_or_else(|| Error::failed("a cycle did not repeat when run again; please report this"))?;
        let first = earliest(self.start, self.age(&world.generation), &self.options, |world, _| {
            Ok(self.repeats(world, period)?.is_some())
        })?;
        let fate = match (period, shift) {
            (1, (0, 0)) => Fate::StillLife,
            (_, (0, 0)) => Fate::Oscillator,
            _ => Fate::Spaceship,
        };
        // On a bounded grid the code is given only if the cells would do the same on the plane.
        let odd = first.rule.odd_phase(&first.generation);
        let stepper = &self.ash_finder.stepper;
        let area = first.live().flat_bounds(&Point::default()).ok().flatten().map_or(f64::MAX, |bounds| bounds.area());
        let cells = (area * period as f64 <= 1e8).then(|| self.listed(&first)).flatten();
        let alone = if_room(cells.map_or(Ok(None), |cells| stepper.cycle(&cells, odd, period as i64)))?
            .filter(|cycle| (cycle.period() as u64, cycle.shift) == (period, shift));
        let apgcode = alone.as_ref().and_then(|cycle| stepper.apgcode(cycle, odd));
        let mut objects = if_room(objects_now(&first, &self.options.with_budget(self.sifting.clone())))?;
        if is_held_by_walls(&first, period, &self.options)? {
            objects = None;
        } else if let Some(cycle) = alone.filter(|_| objects.is_none() && apgcode.is_some()) {
            // A gun and a far eater are one object, though no part of them repeats by itself.
            objects = if_room(self.ash_finder.objects_of(cycle, odd).map(Some))?;
        }
        let displacement = (fate == Fate::Spaceship).then_some(shift);
        let cycle_stats =
            cycle_stats::of(&first, period, displacement.is_some(), &self.sparing()).or_else(unless_spent)?;
        Ok(Verdict { period: Some(period), displacement, apgcode, cycle_stats, objects, ..Verdict::new(fate, first) })
    }

    fn stabilised(&self, ash: &Ash, age: u64) -> Result<Verdict> {
        let world = settling(self.start, ash, age, &self.options)?;
        let objects =
            ash::check_countable(&world.rule, &world.grid).is_ok().then(|| ash::tally(ash.objects(Span::EVERYTHING)));
        Ok(Verdict { period: ash.period(), objects, ..Verdict::new(Fate::Stabilises, world) })
    }
}

/// The first world after `start` that is already the ash which it is known to be at `age`.
pub(super) fn settling(start: &Document, ash: &Ash, age: u64, options: &Options) -> Result<Document> {
    earliest(start, age, options, |world, time| {
        let cells = ash.at(time as i64 - age as i64);
        let live = world.live();
        Ok(live.population() == cells.len().into() && live.cells(&Point::default())? == cells)
    })
}

/// The first world after `start` that comes back after `period` generations, as the one at `age` is known to.
pub(super) fn cycling(start: &Document, period: u64, age: u64, options: &Options) -> Result<Document> {
    earliest(start, age, options, |world, _| Ok(later(world, period, options)?.cells == world.cells))
}
