//! Recognises cells that make copies of themselves.

use super::ash::AshFinder;
use super::identify::Tick;
use super::island::{self, Cell};
use super::later;
use super::outlook::{Scout, rest_of_time};
use super::verdict::{GrowthKind, Mechanism};
use crate::engine::{Options, Purpose, Runner};
use crate::error::Result;
use crate::format::Document;
use crate::geom::{Point, Span};
use crate::pattern::Pattern;
use rustc_hash::FxHashSet;

/// The longest side of the cells that are tried, and the generations that they are given for each cell of it.
const LONGEST_SIDE: i64 = 160;
const PATIENCE: u64 = 16;
/// Cells are tried apart from the rest if so many empty ones lie between. The parts of a ship are nearer than that.
const GAP: i64 = 32;
/// What repeats within this period is not tried.
const ASH_PERIOD: i64 = 64;
/// A replicator that is this far from where a world began is taken to have escaped it.
pub const FAR: i64 = 256;
const MOST_TRIED: usize = 4;

pub struct Replicator {
    pub mechanism: Mechanism,
    cells: Pattern,
    period: u64,
    /// How far each of its copies is from it after a period.
    shifts: Vec<(i64, i64)>,
}

impl Replicator {
    /// Runs the replicator's `world` for so many generations, or until the time is nearly up. Returns the generations
    /// that were run, if one of the outermost copies is then where it should be.
    pub fn follow(
        &self,
        world: &Document,
        generations: u64,
        options: &Options,
        tick: &mut Tick,
    ) -> Result<Option<u64>> {
        let Some(mut scout) = Scout::new(world, generations, options)? else { return Ok(None) };
        let options = options.with_budget(options.budget.at_most(rest_of_time(options)));
        let last = generations / self.period;
        let mut laps = 0;
        while laps < last {
            let next = (2 * laps).clamp(1, last);
            match scout.reach(next * self.period, &options, tick)? {
                None => return Ok(None),
                Some(false) => break,
                Some(true) => laps = next,
            }
            let mut is_there = false;
            for &(dx, dy) in self.shifts.iter().filter(|&&shift| shift != (0, 0)) {
                let copy =
                    self.cells.moved(&Point::new(i128::from(laps) * i128::from(dx), i128::from(laps) * i128::from(dy)));
                is_there |= copy.minus(&scout.runner.read(copy.bounds().as_ref())?).is_empty();
            }
            if !is_there {
                return Ok(None);
            }
        }
        Ok(Some(laps * self.period))
    }
}

/// How far each copy has moved, if `now` is nothing but copies of `cells`.
fn copies(cells: &[Cell], now: &[Cell]) -> Option<Vec<(i64, i64)>> {
    let mut left: FxHashSet<Cell> = now.iter().copied().collect();
    let mut shifts = Vec::new();
    for first in now {
        if left.contains(first) {
            let (dx, dy) = (first.0 - cells[0].0, first.1 - cells[0].1);
            shifts.push(island::moved(cells, dx, dy).all(|cell| left.remove(&cell)).then_some((dx, dy))?);
        }
    }
    Some(shifts)
}

/// The replicator, if `cells` alone in `blank` become several copies of themselves, and keep doing so twice as far off
/// after twice as long.
pub fn of(blank: &Document, cells: &[Cell], options: &Options) -> Result<Option<Replicator>> {
    let side = island::bounds(cells).width().max(island::bounds(cells).height());
    if cells.is_empty() || side > LONGEST_SIDE {
        return Ok(None);
    }
    let world = Document { cells: Pattern::from_cells(cells.iter().copied()), ..blank.clone() };
    let start = world.clone().into();
    let options = options.suited_to(Purpose::QuickStart, &start);
    let mut runner = Runner::new(&start, &options, &1u8.into())?;
    for period in 1..=(PATIENCE * side as u64).clamp(256, 1024) {
        runner.advance(1u8)?;
        let stats = runner.kept_stats()?;
        let Some(bounds) =
            stats.bounds.filter(|bounds| bounds.width().max(bounds.height()) <= (8 * LONGEST_SIDE as u64).into())
        else {
            break;
        };
        let population = usize::try_from(&stats.population).unwrap_or(0);
        let is_likely =
            population > cells.len() && population.is_multiple_of(cells.len()) && population <= 32 * cells.len();
        if !is_likely || !world.rule.keeps_phase(period) {
            continue;
        }
        let Some(shifts) = copies(cells, &runner.read(Some(&bounds))?.cells(&Point::default())?) else {
            continue;
        };
        let shift = shifts.iter().copied().max_by_key(|&(dx, dy)| (dx * dx + dy * dy, dy, dx)).unwrap_or_default();
        let goes_on = |times: u64| -> Result<bool> {
            let (dx, dy) = (times as i64 * shift.0, times as i64 * shift.1);
            let place = island::bounds(cells).moved(dx, dy).rect_from(&Point::default());
            let then = later(&world, times * period, &options)?.cells;
            Ok(then.population() > cells.len().into() && then.cropped(&place) == world.cells.moved(&Point::new(dx, dy)))
        };
        if goes_on(2)? && goes_on(4)? && goes_on(8)? {
            let mechanism = Mechanism { kind: GrowthKind::Replicator, period: Some(period), shift };
            return Ok(Some(Replicator { mechanism, cells: world.cells, period, shifts }));
        }
    }
    Ok(None)
}

/// The first replicator among those parts of `cells` that lie apart from the rest, and outside `home`.
pub fn among(
    blank: &Document,
    cells: &[Cell],
    home: Span,
    ash_finder: &mut AshFinder,
    options: &Options,
) -> Result<Option<Replicator>> {
    let mut parts = island::clusters(cells, GAP);
    parts.retain(|part| {
        let bounds = island::bounds(part);
        bounds.meet(&home).is_empty() && bounds.width().max(bounds.height()) <= LONGEST_SIDE
    });
    parts.sort_by_key(|part| std::cmp::Reverse(part[0].0.abs().max(part[0].1.abs())));
    let mut tried = 0;
    let odd = blank.rule.odd_phase(&blank.generation);
    for part in parts {
        if tried < MOST_TRIED && !ash_finder.sort_out(&part, odd, ASH_PERIOD)?.restless.is_empty() {
            tried += 1;
            if let Some(found) = of(blank, &part, options)? {
                return Ok(Some(found));
            }
        }
    }
    Ok(None)
}
