//! Proves, on cells, that a world has settled: it falls into islands that each repeat and that can never meet.

use super::island::{self, Cell, Cycle, Sets, Stepper, WHAT};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::geom::{Grid, Span, Topology};
use crate::rule::Rule;
use num_integer::Integer;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Cells further apart than this have no neighbour in common.
const TOUCH: i64 = 2;
/// Cells that do not repeat by themselves may be part of an oscillator with gaps, so they join those this near.
const REACHES: [i64; 3] = [4, MIDDLE_REACH, 16];
const MIDDLE_REACH: i64 = 8;
/// The most bytes of shapes that an [`AshFinder`] remembers.
const MOST_REMEMBERED: f64 = 64e6;
/// About the most bytes for each cell of a world that is being sieved.
const CELL_BYTES: f64 = 280.0;
/// How much of a torus is repeated around it, so that an object across an edge is seen whole.
const TORUS_MARGIN: i64 = 64;

/// A shape that repeats, with its top-left at (0, 0).
pub struct Species {
    cycle: Cycle,
    /// A box that holds every phase if it moves steadily at the cycle's speed.
    envelope: Span,
    /// The apgcode of each object in it, with that object's cells.
    objects: Vec<(String, Vec<Cell>)>,
}

struct Island {
    cells: Vec<Cell>,
    bounds: Span,
    species: Option<Rc<Species>>,
}

impl Island {
    fn new(mut cells: Vec<Cell>) -> Island {
        island::sort(&mut cells);
        Island { bounds: island::bounds(&cells), cells, species: None }
    }
}

/// A settled world: each island's species, and where it is now.
pub struct Ash(Vec<(Rc<Species>, (i64, i64))>);

impl Ash {
    /// The apgcodes of the objects whose first cell is in `area`.
    pub fn objects(&self, area: Span) -> impl Iterator<Item = &str> {
        self.placed_objects(area).map(|(code, ..)| code)
    }

    /// Those objects' codes, their cells, and how far those are moved.
    fn placed_objects(&self, area: Span) -> impl Iterator<Item = (&str, &[Cell], (i64, i64))> {
        self.0.iter().flat_map(move |&(ref species, (x, y))| {
            let inside = species.objects.iter().filter(move |(_, cells)| area.has(x + cells[0].0, y + cells[0].1));
            inside.map(move |(code, cells)| (code.as_str(), &cells[..], (x, y)))
        })
    }

    /// The cells of the first of those objects that has this code.
    pub fn cells_of(&self, code: &str, area: Span) -> Option<Vec<Cell>> {
        let (_, cells, (x, y)) = self.placed_objects(area).find(|(own, ..)| *own == code)?;
        Some(island::moved(cells, x, y).collect())
    }

    /// Without the islands that are taken. `takes` is given one's cells, and whether it is a ship.
    pub fn without(&self, mut takes: impl FnMut(&[Cell], bool) -> bool) -> Ash {
        let left = self.0.iter().filter(|(species, (x, y))| {
            let cells: Vec<Cell> = island::moved(&species.cycle.phases[0], *x, *y).collect();
            !takes(&cells, species.cycle.shift != (0, 0))
        });
        Ash(left.cloned().collect())
    }

    /// The cells that the islands would be some generations earlier or later.
    pub fn at(&self, time: i64) -> Vec<Cell> {
        let mut cells: Vec<Cell> = self
            .0
            .iter()
            .flat_map(|(species, (dx, dy))| species.cycle.at(time).map(move |(x, y, state)| (x + dx, y + dy, state)))
            .collect();
        island::sort(&mut cells);
        cells
    }

    pub fn population_at(&self, time: i64) -> usize {
        self.0
            .iter()
            .map(|(species, _)| species.cycle.phases[time.rem_euclid(species.cycle.period()) as usize].len())
            .sum()
    }

    /// The generations after which every island is in its present phase again, if 64 bits hold that.
    pub fn period(&self) -> Option<u64> {
        let period = |all: u64, own: u64| (all / all.gcd(&own)).checked_mul(own);
        self.0.iter().try_fold(1, |all, (species, _)| period(all, species.cycle.period() as u64))
    }

    /// Whether all islands move together, or none moves.
    pub fn keeps_formation(&self) -> bool {
        self.0.iter().all(|(species, _)| closing_speed(&species.cycle, &self.0[0].0.cycle) == (0, 0))
    }

    /// Whether two islands of different speeds might ever come near. It errs towards yes.
    pub fn may_collide(&self, budget: &Budget) -> Result<bool> {
        for (a, at) in self.0.iter().filter(|(species, _)| species.cycle.shift != (0, 0)) {
            budget.check()?;
            let meets = self.0.iter().any(|(b, bt)| {
                let speed = closing_speed(&a.cycle, &b.cycle);
                let ours = a.envelope.moved(at.0, at.1).grown(TOUCH);
                let theirs = b.envelope.moved(bt.0, bt.1);
                // The times, in units of both periods, at which the boxes overlap along one axis.
                let overlap = |speed: i64, near: i64, far: i64| match speed {
                    0 if near < 0 && far > 0 => (f64::MIN, f64::MAX),
                    0 => (f64::MAX, f64::MIN),
                    ..0 => (far as f64 / speed as f64, near as f64 / speed as f64),
                    _ => (near as f64 / speed as f64, far as f64 / speed as f64),
                };
                let x = overlap(speed.0, theirs.left - ours.right, theirs.right - ours.left);
                let y = overlap(speed.1, theirs.top - ours.bottom, theirs.bottom - ours.top);
                speed != (0, 0) && x.0.max(y.0).max(0.0) <= x.1.min(y.1)
            });
            if meets {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// How far `a` moves relative to `b` in the product of their periods.
fn closing_speed(a: &Cycle, b: &Cycle) -> (i64, i64) {
    (a.shift.0 * b.period() - b.shift.0 * a.period(), a.shift.1 * b.period() - b.shift.1 * a.period())
}

fn look_now_and_then(budget: &Budget, turn: usize) -> Result<()> {
    if turn.is_multiple_of(1024) { budget.check() } else { Ok(()) }
}

/// Groups cells, given in reading order, that are linked by steps of [`TOUCH`] at most.
fn islands(cells: &[Cell], budget: &Budget) -> Result<Vec<Island>> {
    let mut sets = Sets::new(cells.len());
    let mut cursors = [0; TOUCH as usize + 1];
    for (at, &(x, y, _)) in cells.iter().enumerate() {
        look_now_and_then(budget, at)?;
        for (row, cursor) in (y - TOUCH..).zip(&mut cursors) {
            while (cells[*cursor].1, cells[*cursor].0) < (row, x - TOUCH) {
                *cursor += 1;
            }
            (*cursor..at)
                .take_while(|&other| (cells[other].1, cells[other].0) <= (row, x + TOUCH))
                .for_each(|other| sets.merge(at, other));
        }
    }
    regroup(cells.iter().map(std::slice::from_ref), &mut sets, budget)
}

fn regroup<'a>(
    parts: impl ExactSizeIterator<Item = &'a [Cell]>,
    sets: &mut Sets,
    budget: &Budget,
) -> Result<Vec<Island>> {
    let mut group_of = vec![0; parts.len()];
    let mut groups = Vec::<Vec<Cell>>::new();
    for (at, part) in parts.enumerate() {
        look_now_and_then(budget, at)?;
        let set = sets.find(at);
        if set == at {
            group_of[at] = groups.len();
            groups.push(Vec::new());
        }
        groups[group_of[set]].extend_from_slice(part);
    }
    Ok(groups.into_iter().map(Island::new).collect())
}

/// The cells of a world that has not settled.
#[derive(Default)]
pub struct Sorted {
    /// Those that are in no object which repeats by itself.
    pub restless: Vec<Cell>,
    /// How many are in ships.
    pub flying: usize,
}

/// Finds ash. What it remembers makes it faster and never changes an answer.
pub struct AshFinder {
    pub stepper: Stepper,
    /// By shape and phase: its species, or the longest period that it was found not to have.
    known: FxHashMap<(Vec<Cell>, bool), Result<Rc<Species>, i64>>,
    known_bytes: f64,
    /// The bytes of the species that the present islands have, remembered or not.
    species_bytes: f64,
    /// For the cells and their islands. The rest is the stepper's, and for what is remembered.
    budget: Budget,
}

impl AshFinder {
    pub fn new(rule: Rule, budget: &Budget) -> Result<Self> {
        let stepper = Stepper::new(rule, budget.share(0.25))?;
        Ok(Self {
            stepper,
            known: FxHashMap::default(),
            known_bytes: 0.0,
            species_bytes: 0.0,
            budget: budget.share(0.6),
        })
    }

    /// Refuses so many cells, before they are listed, if they could not be sieved.
    pub fn check_room(&self, cells: f64) -> Result<()> {
        self.budget.check_memory(WHAT, cells * CELL_BYTES)
    }

    fn species(&self, cycle: Cycle, odd: bool) -> Result<Species> {
        let drift = |time: i64, shift: i64| {
            (Integer::div_floor(&(time * shift), &cycle.period()), Integer::div_ceil(&(time * shift), &cycle.period()))
        };
        let boxes = (0..).zip(&cycle.phases).map(|(time, cells)| {
            let x = drift(time, cycle.shift.0);
            let y = drift(time, cycle.shift.1);
            let own = island::bounds(cells);
            Span { left: own.left - x.1, top: own.top - y.1, right: own.right - x.0, bottom: own.bottom - y.0 }
        });
        let envelope = boxes.reduce(Span::join).expect("a cycle has a phase");
        let name = |object: &Cycle| Some((self.stepper.apgcode(object, odd)?, object.phases[0].clone()));
        Ok(Species { objects: self.stepper.objects(&cycle, odd)?.iter().filter_map(name).collect(), envelope, cycle })
    }

    /// The objects in a cycle, however far apart their parts are.
    pub fn objects_of(&self, cycle: Cycle, odd: bool) -> Result<Tally> {
        Ok(tally(self.species(cycle, odd)?.objects.iter().map(|(code, _)| code.as_str())))
    }

    fn species_of(&mut self, island: &Island, odd: bool, longest: i64) -> Result<Option<Rc<Species>>> {
        let key = (island::moved(&island.cells, -island.bounds.left, -island.bounds.top).collect(), odd);
        match self.known.get(&key) {
            Some(Ok(species)) => return Ok((species.cycle.period() <= longest).then(|| species.clone())),
            Some(Err(tried)) if *tried >= longest => return Ok(None),
            _ => {}
        }
        let species =
            self.stepper.cycle(&key.0, odd, longest)?.map(|cycle| self.species(cycle, odd)).transpose()?.map(Rc::new);
        let phases: usize =
            species.iter().flat_map(|species| &species.cycle.phases).map(|cells| cells.capacity() + 1).sum();
        self.species_bytes += (phases * size_of::<Cell>()) as f64;
        self.stepper.budget.check_memory(WHAT, self.species_bytes)?;
        self.known_bytes += ((key.0.len() + phases + 6) * size_of::<Cell>()) as f64;
        if self.known_bytes > MOST_REMEMBERED || !self.budget.fits(4.0 * self.known_bytes) {
            (self.known, self.known_bytes) = Default::default();
        } else {
            self.known.insert(key, species.clone().ok_or(longest));
        }
        Ok(species)
    }

    /// Splits cells into islands that each repeat within `longest` generations. No two islands of the same speed ever
    /// touch.
    ///
    /// An island that does not repeat is dropped if it lies outside `core`. Otherwise there is no answer.
    pub fn split(&mut self, cells: &[Cell], odd: bool, longest: i64, core: Span) -> Result<Option<Ash>> {
        self.check_room(cells.len() as f64)?;
        self.species_bytes = 0.0;
        let mut all = islands(cells, &self.budget)?;
        loop {
            let mut at = 0;
            while at < all.len() {
                look_now_and_then(&self.budget, at)?;
                let mut reaches = REACHES.into_iter();
                while all[at].species.is_none() {
                    all[at].species = self.species_of(&all[at], odd, longest)?;
                    if all[at].species.is_some() || all[at].bounds.meet(&core).is_empty() {
                        break;
                    }
                    let near = |reach: i64| -> Vec<usize> {
                        (0..all.len())
                            .filter(|&other| !all[other].bounds.meet(&all[at].bounds.grown(reach)).is_empty())
                            .collect()
                    };
                    let Some(group) = reaches.by_ref().map(near).find(|group| group.len() > 1) else { return Ok(None) };
                    let mut cells = Vec::new();
                    for &other in group.iter().rev() {
                        self.budget.check()?;
                        cells.append(&mut all.remove(other).cells);
                    }
                    at = group[0];
                    all.insert(at, Island::new(cells));
                }
                at += 1;
            }
            all.retain(|island| island.species.is_some());
            let ash = Ash(all
                .iter()
                .filter_map(|island| Some((island.species.clone()?, (island.bounds.left, island.bounds.top))))
                .collect());
            let Some(mut sets) = touching(&ash, &self.budget)? else { return Ok(Some(ash)) };
            all = regroup(all.iter().map(|island| &island.cells[..]), &mut sets, &self.budget)?;
        }
    }

    /// The ash of cells on the plane, if they have settled for good.
    pub fn settled(&mut self, cells: &[Cell], odd: bool, longest: i64) -> Result<Option<Ash>> {
        let Some(ash) = self.split(cells, odd, longest, Span::EVERYTHING)? else { return Ok(None) };
        Ok((!ash.may_collide(&self.budget)?).then_some(ash))
    }

    /// Tells the objects that repeat within `longest` generations from the rest, whether or not any will meet.
    pub fn sort_out(&mut self, cells: &[Cell], odd: bool, longest: i64) -> Result<Sorted> {
        let mut sorted = Sorted::default();
        let mut rest = Vec::new();
        let flying = |species: &Species| if species.cycle.shift == (0, 0) { 0 } else { species.cycle.phases[0].len() };
        self.species_bytes = 0.0;
        for island in islands(cells, &self.budget)? {
            match self.species_of(&island, odd, longest)? {
                Some(species) => sorted.flying += flying(&species),
                None => rest.extend(island.cells),
            }
        }
        island::sort(&mut rest);
        // What is left may still be objects with gaps in them.
        for part in island::clusters(&rest, MIDDLE_REACH) {
            match self.split(&part, odd, longest, Span::EVERYTHING)? {
                Some(Ash(islands)) => {
                    sorted.flying += islands.iter().map(|(species, _)| flying(species)).sum::<usize>()
                }
                None => sorted.restless.extend(part),
            }
        }
        Ok(sorted)
    }

    /// The objects in a world as it stands, whether or not they will meet. `cells` count from the grid's anchor.
    pub fn objects(&mut self, cells: &[Cell], grid: &Grid, odd: bool, longest: i64) -> Result<Option<Tally>> {
        Ok(self.ash_on(cells, grid, odd, longest)?.map(|ash| tally(ash.objects(grid.span()))))
    }

    /// The same as islands, among which are copies beyond a torus's edges.
    pub fn ash_on(&mut self, cells: &[Cell], grid: &Grid, odd: bool, longest: i64) -> Result<Option<Ash>> {
        let core = grid.span().meet(&Span::EVERYTHING);
        let laps = |side: i64| if side == 0 { 0 } else { Integer::div_ceil(&TORUS_MARGIN, &side) };
        let across = laps(grid.width());
        let down = laps(grid.height());
        let kept = core.grown(TORUS_MARGIN);
        self.check_room(cells.len() as f64 * if grid.is_plane() { 1.0 } else { kept.area() / core.area() })?;
        let copies = Span { left: -across, top: -down, right: across + 1, bottom: down + 1 }.points();
        let copies = copies.flat_map(|(i, j)| island::moved(cells, i * grid.width(), j * grid.height()));
        let mut cells: Vec<Cell> = copies.filter(|&(x, y, _)| kept.has(x, y)).collect();
        island::sort(&mut cells);
        self.split(&cells, odd, longest, core)
    }
}

/// The islands of equal speed that come within [`TOUCH`] of each other in some phase, if there are any.
fn touching(ash: &Ash, budget: &Budget) -> Result<Option<Sets>> {
    let boxes: Vec<Span> = ash.0.iter().map(|(species, (x, y))| species.envelope.moved(*x, *y)).collect();
    let mut order: Vec<usize> = (0..boxes.len()).collect();
    order.sort_unstable_by_key(|&at| boxes[at].top);
    let mut sets = None;
    for (rank, &a) in order.iter().enumerate() {
        look_now_and_then(budget, 64 * rank)?;
        let reach = boxes[a].grown(TOUCH);
        for &b in order[rank + 1..]
            .iter()
            .take_while(|&&b| boxes[b].top < reach.bottom)
            .filter(|&&b| !boxes[b].meet(&reach).is_empty())
        {
            let (ours, at) = &ash.0[a];
            let (theirs, bt) = &ash.0[b];
            let near = |(x, y, _): Cell, (u, v, _): Cell| {
                (x + at.0 - u - bt.0).abs().max((y + at.1 - v - bt.1).abs()) <= TOUCH
            };
            let meets =
                |time: i64| ours.cycle.at(time).any(|cell| theirs.cycle.at(time).any(|other| near(cell, other)));
            if closing_speed(&ours.cycle, &theirs.cycle) == (0, 0)
                && (0..ours.cycle.period().lcm(&theirs.cycle.period())).any(meets)
            {
                sets.get_or_insert_with(|| Sets::new(boxes.len())).merge(a, b);
            }
        }
    }
    Ok(sets)
}

/// Refuses worlds whose objects cannot be named.
pub fn check_countable(rule: &Rule, grid: &Grid) -> Result<()> {
    if rule.live_map().is_none() {
        return Err(Error::input(format!(
            "a census needs a Life-like, isotropic, Generations or MAP rule, and {rule} is none"
        )));
    }
    if !grid.is_plane() && (grid.topology() != Topology::Torus || grid.shift() != (0, 0) || !grid.is_finite()) {
        return Err(Error::input("a census runs on the infinite plane or on a plain torus"));
    }
    Ok(())
}

/// The most cells that are listed one by one for a search.
pub const MOST_CELLS: u32 = 20_000_000;

/// How many there are of each object, by apgcode.
pub type Tally = BTreeMap<String, u64>;

pub fn tally<'a>(codes: impl Iterator<Item = &'a str>) -> Tally {
    let mut counts: BTreeMap<&str, u64> = BTreeMap::new();
    codes.for_each(|code| *counts.entry(code).or_default() += 1);
    counts.into_iter().map(|(code, count)| (code.into(), count)).collect()
}
