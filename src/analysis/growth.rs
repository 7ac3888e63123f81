//! Finds what makes a world grow: the part that repeats, how it moves, and what it leaves behind.
//!
//! Whatever does not repeat by itself is *restless*. Two copies of the world, a multiple of its population's period
//! apart, are compared around their restless cells. The outermost of those say how far the mechanism may have moved.

use super::ash::{AshFinder, MOST_CELLS, Sorted};
use super::island::Cell;
use super::later;
use super::trend::Growth;
use super::verdict::{Kind, Mechanism};
use crate::engine::Options;
use crate::error::Result;
use crate::format::Document;
use crate::geom::{Point, Span};

/// The side of the squares that are compared, and how far around each.
const SQUARE: i64 = 16;
const MARGIN: i64 = 8;
/// The most periods of the population that the mechanism may take to repeat.
const MOST_LAPS: u64 = 12;
/// What repeats by itself within this period is an object, and not part of the mechanism.
const OBJECT_PERIOD: i64 = 128;

/// A world's live cells, in reading order.
struct Snapshot(Vec<Cell>);

impl Snapshot {
    fn of(world: &Document, ash_finder: &AshFinder) -> Result<Option<Snapshot>> {
        let cells = world.live();
        if cells.population() > MOST_CELLS.into() {
            return Ok(None);
        }
        ash_finder.check_room(crate::count::float(&cells.population()))?;
        Ok(Some(Snapshot(cells.cells(&Point::default())?)))
    }

    fn within(&self, span: Span) -> impl Iterator<Item = Cell> {
        let from = move |x: i64, y: i64| self.0.partition_point(|cell| (cell.1, cell.0) < (y, x));
        (span.top..span.bottom).flat_map(move |y| &self.0[from(span.left, y)..from(span.right, y)]).copied()
    }

    /// Whether the cells in `span` are found again in `then`, moved by `shift`.
    fn recurs(&self, span: Span, then: &Snapshot, (dx, dy): (i64, i64)) -> bool {
        self.within(span).map(|(x, y, state)| (x + dx, y + dy, state)).eq(then.within(span.moved(dx, dy)))
    }
}

/// The cell that is furthest out in each of eight directions.
fn outermost(cells: &[Cell]) -> Vec<Cell> {
    let ways = Span::sized(-1, -1, 3, 3).points().filter(|&way| way != (0, 0));
    ways.filter_map(|(dx, dy)| cells.iter().copied().max_by_key(|&(x, y, _)| (x * dx + y * dy, y, x))).collect()
}

/// A part of a world that is found again.
struct Match {
    period: u64,
    shift: (i64, i64),
    squares: Vec<Span>,
    /// How many of the restless squares recur in this period, by this shift or another.
    explained: usize,
    /// How many more cells there are by then that are in no known ship, and whether more are restless.
    left_behind: i64,
    makes_restless: bool,
}

impl Match {
    fn kind(&self) -> Kind {
        match (self.shift, self.left_behind) {
            ((0, 0), _) => Kind::Gun,
            (_, 1..) => Kind::Puffer,
            _ => Kind::Rake,
        }
    }
}

struct GrowthSearch<'a> {
    world: &'a Document,
    now: Snapshot,
    sorted: Sorted,
    /// Those with restless cells, each with its margin.
    squares: Vec<Span>,
    options: &'a Options,
}

impl<'a> GrowthSearch<'a> {
    fn of(world: &'a Document, ash_finder: &mut AshFinder, options: &'a Options) -> Result<Option<Self>> {
        let Some(now) = Snapshot::of(world, ash_finder)? else { return Ok(None) };
        let sorted = ash_finder.sort_out(&now.0, world.rule.odd_phase(&world.generation), OBJECT_PERIOD)?;
        let mut places: Vec<(i64, i64)> =
            sorted.restless.iter().map(|&(x, y, _)| (x.div_euclid(SQUARE), y.div_euclid(SQUARE))).collect();
        places.sort_unstable();
        places.dedup();
        let square = |(x, y): (i64, i64)| Span::sized(x * SQUARE, y * SQUARE, SQUARE, SQUARE).grown(MARGIN);
        Ok(Some(GrowthSearch { world, now, sorted, squares: places.into_iter().map(square).collect(), options }))
    }

    fn match_in(&self, then: &Snapshot, period: u64, ash_finder: &mut AshFinder) -> Result<Option<Match>> {
        let sorted = ash_finder.sort_out(&then.0, self.world.rule.odd_phase(&self.world.generation), OBJECT_PERIOD)?;
        let ends = outermost(&self.sorted.restless).into_iter().zip(outermost(&sorted.restless));
        let mut shifts: Vec<(i64, i64)> = ends.map(|(a, b)| (b.0 - a.0, b.1 - a.1)).chain([(0, 0)]).collect();
        shifts.sort_unstable();
        shifts.dedup();
        let (mut unexplained, mut parts) = (self.squares.clone(), Vec::new());
        for shift in shifts.into_iter().filter(|&shift| self.world.rule.keeps_lattice(shift)) {
            self.options.budget.check()?;
            let recurs = |square: &Span| self.now.recurs(*square, then, shift);
            unexplained.retain(|square| !recurs(square));
            parts.push((shift, self.squares.iter().copied().filter(recurs).collect::<Vec<_>>()));
        }
        // What moves comes first, since what stays may be only its product.
        parts.retain(|(_, squares)| !squares.is_empty());
        let part = parts.into_iter().max_by_key(|(shift, squares)| (*shift != (0, 0), squares.len()));
        let left_behind = (then.0.len() - sorted.flying) as i64 - (self.now.0.len() - self.sorted.flying) as i64;
        let makes_restless = sorted.restless.len() > self.sorted.restless.len();
        let explained = self.squares.len() - unexplained.len();
        Ok(part.map(|(shift, squares)| Match { period, shift, squares, explained, left_behind, makes_restless }))
    }

    fn after(&self, generations: u64, ash_finder: &AshFinder) -> Result<Option<Snapshot>> {
        Snapshot::of(&later(self.world, generations, self.options)?, ash_finder)
    }

    /// Whether ever more cells keep their places over several times `period`. Those of a large ship do not.
    fn leaves_lasting_cells(&self, period: u64, ash_finder: &AshFinder) -> Result<bool> {
        let (mut world, mut series) = (self.world.clone(), Vec::new());
        for _ in 0..5 {
            world = later(&world, 2 * period, self.options)?;
            let Some(snapshot) = Snapshot::of(&world, ash_finder)? else { return Ok(true) };
            series.push(snapshot);
        }
        let lasting = |series: &[Snapshot]| {
            let lasts =
                |&&(x, y, _): &&Cell| series.iter().all(|then| then.within(Span::sized(x, y, 1, 1)).count() > 0);
            series[0].0.iter().filter(lasts).count()
        };
        Ok(lasting(&series[1..]) > lasting(&series[..4]))
    }

    /// Divides a match's period for as long as its cells still recur.
    fn shorten(&self, found: &mut Match, ash_finder: &AshFinder) -> Result<()> {
        // A part of a gun may repeat sooner than its stream does, so as much as possible is compared.
        let (Some(all), Some(then)) =
            (found.squares.iter().copied().reduce(Span::join), self.after(found.period, ash_finder)?)
        else {
            return Ok(());
        };
        let wider = [found.period as i64 / 2, found.period as i64 / 4, 0].map(|margin| all.grown(margin));
        found.squares.extend(wider.into_iter().find(|&span| self.now.recurs(span, &then, found.shift)));
        for factor in super::prime_factors(found.period) {
            let (period, shift) =
                (found.period / factor, (found.shift.0 / factor as i64, found.shift.1 / factor as i64));
            if (shift.0 * factor as i64, shift.1 * factor as i64) == found.shift
                && self.world.rule.keeps_phase(period)
                && let Some(then) = self.after(period, ash_finder)?
                && found.squares.iter().all(|&square| self.now.recurs(square, &then, shift))
            {
                (found.period, found.shift) = (period, shift);
            }
        }
        Ok(())
    }
}

/// The mechanism of a world on the plane whose population follows `growth`, if cells bear it out.
pub fn mechanism(
    world: &Document,
    growth: Growth,
    ash_finder: &mut AshFinder,
    options: &Options,
) -> Result<Option<Mechanism>> {
    let Some(search) = GrowthSearch::of(world, ash_finder, options)? else { return Ok(None) };
    let (mut ahead, mut best) = (world.clone(), None::<Match>);
    for period in (1..=MOST_LAPS).map(|laps| laps * growth.period as u64) {
        ahead = later(&ahead, growth.period as u64, options)?;
        let Some(then) = Snapshot::of(&ahead, ash_finder)?.filter(|_| world.rule.keeps_phase(period)) else { continue };
        // A longer period must explain clearly more, since its edges fall differently.
        let is_better =
            |found: &Match| best.as_ref().is_none_or(|best| found.explained > best.explained + best.explained / 8);
        best = search.match_in(&then, period, ash_finder)?.filter(is_better).or(best);
        if best.as_ref().is_some_and(|best| best.explained == search.squares.len()) {
            break;
        }
    }
    let Some(mut found) = best else { return Ok(None) };
    search.shorten(&mut found, ash_finder)?;
    let kind = match found.kind() {
        _ if growth.degree > 1 => Kind::Breeder,
        Kind::Puffer if found.makes_restless && !search.leaves_lasting_cells(found.period, ash_finder)? => Kind::Rake,
        kind => kind,
    };
    Ok(Some(Mechanism { kind, period: Some(found.period), shift: found.shift }))
}

/// What kind of thing makes a world grow, if all that is restless in it is found again, with more cells about it, after a
/// multiple of the common periods. This needs no series of populations.
pub fn kind_at_a_glance(world: &Document, ash_finder: &mut AshFinder, options: &Options) -> Result<Option<Kind>> {
    const LAP: u64 = 128 * 45;
    let Some(search) = GrowthSearch::of(world, ash_finder, options)?.filter(|search| !search.squares.is_empty()) else {
        return Ok(None);
    };
    let Some(then) = search.after(LAP, ash_finder)?.filter(|then| then.0.len() > search.now.0.len()) else {
        return Ok(None);
    };
    let found = search.match_in(&then, LAP, ash_finder)?;
    Ok(found.filter(|found| found.explained == search.squares.len()).map(|found| found.kind()))
}
