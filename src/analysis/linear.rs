//! Takes a world that grows linearly apart into the things that grow, which get Catagolue's `yl` codes, and the rest.
//!
//! A growing thing is its restless cells, and what it has made: the objects that are found again a lap later, as far on
//! as it has moved. That split is then checked, by running each part alone for a lap.

use super::ash::{Ash, AshFinder, Tally, tally};
use super::growth::{Glance, OBJECT_PERIOD};
use super::island::{self, Cell};
use super::later;
use crate::engine::{Options, Purpose, Runner, at_most};
use crate::error::Result;
use crate::format::Document;
use crate::geom::{Point, Span};
use crate::pattern::Pattern;
use md5::{Digest, Md5};

/// A code's period is below this.
const PERIOD_LIMIT: usize = 4800;
/// The populations that are taken at first, and if those show no period. A period must fit in three times.
const SERIES: [usize; 2] = [1536, 3 * PERIOD_LIMIT];
/// How far around its restless cells a thing's own objects are sought, at first and then if those do not suffice.
const MARGINS: [i64; 2] = [0, 24];
/// Restless cells that move alike and are further apart than this may be two things, and get no code.
const ONE_THING: i64 = 64;

pub struct Growing {
    /// The code and the cells of each thing that grows.
    pub growers: Vec<(String, Vec<Cell>)>,
    pub rest: Ash,
}

impl Growing {
    pub fn codes(&self) -> impl Iterator<Item = &str> {
        self.growers.iter().map(|(code, _)| code.as_str()).chain(self.rest.objects(Span::EVERYTHING))
    }

    pub fn tally(&self) -> Tally {
        tally(self.codes())
    }
}

/// The code of a thing whose populations these are, if they have a period and grow.
fn code_of(populations: &[i64]) -> Option<String> {
    let gains = |span: usize| populations.iter().zip(&populations[span..]).map(|(before, after)| after - before);
    let has_period = |span: usize, period: usize| gains(span).zip(gains(span).skip(period)).all(|(a, b)| a == b);
    let period = (1..PERIOD_LIMIT.min(populations.len() / 3 + 1)).find(|&period| has_period(period, period))?;
    let shortest = (1..=period).find(|&shortest| period % shortest == 0 && has_period(period, shortest))?;
    let sum = |power: u32| {
        gains(shortest).take(period).fold(0i32, |sum, gain| sum.wrapping_add((gain as i32).wrapping_pow(power)))
    };
    let digest: String =
        Md5::digest(format!("{}#{}", sum(2), sum(3))).iter().map(|byte| format!("{byte:02x}")).collect();
    (sum(1) > 0).then(|| format!("yl{period}_{shortest}_{}_{digest}", sum(1)))
}

fn code(thing: &Document, options: &Options) -> Result<Option<String>> {
    let start = thing.clone().into();
    let mut runner = Runner::new(&start, &options.suited_to(Purpose::QuickStart, &start), &1u8.into())?;
    let mut populations = Vec::new();
    for length in SERIES {
        while populations.len() < length {
            populations.push(at_most(&runner.kept_stats()?.population, i64::MAX as u64) as i64);
            runner.advance(1u8)?;
        }
        if let Some(code) = code_of(&populations) {
            return Ok(Some(code));
        }
    }
    Ok(None)
}

/// The cells of each thing, and the rest.
fn split(glance: &Glance, objects: &Ash, margin: i64) -> Option<(Vec<Vec<Cell>>, Ash)> {
    let mut things = vec![Vec::new(); glance.parts.len()];
    for cell in &glance.restless {
        let part = glance.parts.iter().position(|part| part.squares.iter().any(|square| square.has(cell.0, cell.1)))?;
        things[part].push(*cell);
    }
    if things.iter().any(|cells| island::clusters(cells, ONE_THING).len() > 1) {
        return None;
    }
    let parts: Vec<usize> = (0..things.len()).filter(|&part| !things[part].is_empty()).collect();
    let rest = objects.without(|cells, is_ship| {
        let bounds = island::bounds(cells);
        let owner = parts.iter().copied().find(|&part| {
            let part = &glance.parts[part];
            let is_near = part.squares.iter().any(|square| !square.grown(margin).meet(&bounds).is_empty());
            is_near || ((is_ship || part.shift != (0, 0)) && glance.recurs(bounds.grown(1), part.shift))
        });
        owner.map(|owner| things[owner].extend(cells)).is_some()
    });
    things.retain(|cells| !cells.is_empty());
    Some((things, rest))
}

/// The parts of a world that a glance has seen to grow, if they keep to themselves and each grower has a code.
pub fn take_apart(
    world: &Document,
    glance: &Glance,
    ash_finder: &mut AshFinder,
    options: &Options,
) -> Result<Option<Growing>> {
    let odd = world.rule.odd_phase(&world.generation);
    let Some(objects) = ash_finder.split(&glance.settled_cells(), odd, OBJECT_PERIOD, Span::EVERYTHING)? else {
        return Ok(None);
    };
    let alone = |cells: &[Cell]| Document { cells: Pattern::from_cells(cells.iter().copied()), ..world.clone() };
    for margin in MARGINS {
        let Some((things, rest)) = split(glance, &objects, margin) else { break };
        let mut apart = rest.at(glance.lap as i64);
        for cells in &things {
            apart.extend(later(&alone(cells), glance.lap, options)?.cells.cells(&Point::default())?);
        }
        island::sort(&mut apart);
        if apart == glance.cells_then() && !rest.may_collide(&options.budget)? {
            let coded = |cells: Vec<Cell>| Ok(code(&alone(&cells), options)?.map(|code| (code, cells)));
            let growers: Option<Vec<_>> = things.into_iter().map(coded).collect::<Result<_>>()?;
            return Ok(growers.map(|growers| Growing { growers, rest }));
        }
    }
    Ok(None)
}
