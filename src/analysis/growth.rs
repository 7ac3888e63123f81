//! Finds what makes a world grow: the part that repeats, how it moves, and what it leaves behind.
//!
//! Whatever does not repeat by itself is *restless*. Two copies of the world, a multiple of its population's period
//! apart, are compared around their restless cells. The outermost of those say how far the mechanism may have moved.

use super::ash::{AshFinder, MOST_CELLS, Sorted};
use super::island::{self, Cell};
use super::later;
use super::trend::Growth;
use super::verdict::{GrowthKind, Mechanism};
use crate::engine::Options;
use crate::error::Result;
use crate::format::Document;
use crate::geom::{Point, Span};
use crate::pattern::Pattern;

/// The side of the squares that are compared, and how far around each.
const SQUARE: i64 = 16;
const MARGIN: i64 = 8;
/// The most periods of the population that the mechanism may take to repeat.
const MOST_LAPS: u64 = 12;
/// What repeats by itself within this period is an object, and not part of the mechanism.
pub const OBJECT_PERIOD: i64 = 128;
/// How many moments of a period are tried for one at which something is restless.
const MOMENTS: u64 = 64;
/// How far behind the head of a stream it may be cut, and at how many gaps.
const HEAD_LENGTH: i64 = 96;
const CUTS: usize = 8;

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

/// Some squares of a world that are found again.
pub struct Part {
    pub shift: (i64, i64),
    pub squares: Vec<Span>,
    /// Those of them that are not also found where they were.
    fronts: Vec<Span>,
}

/// What is found again after a period.
struct Match {
    period: u64,
    /// What moves comes first, since what stays may be only its product.
    parts: Vec<Part>,
    /// How many of the restless squares recur in this period, by this shift or another.
    explained: usize,
    /// How many more cells there are by then that are in no known ship, and whether more are restless.
    left_behind: i64,
    makes_restless: bool,
}

impl Match {
    fn kind(&self, part: &Part) -> GrowthKind {
        match (part.shift, self.left_behind) {
            ((0, 0), _) => GrowthKind::Gun,
            (_, 1..) => GrowthKind::Puffer,
            _ => GrowthKind::Rake,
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
        let mut unexplained = self.squares.clone();
        let mut parts = Vec::new();
        for shift in shifts.into_iter().filter(|&shift| self.world.rule.keeps_lattice(shift)) {
            self.options.budget.check()?;
            let recurs = |square: &Span| self.now.recurs(*square, then, shift);
            unexplained.retain(|square| !recurs(square));
            let squares: Vec<Span> = self.squares.iter().copied().filter(recurs).collect();
            let fronts = squares.iter().copied().filter(|&square| !self.now.recurs(square, then, (0, 0))).collect();
            parts.extend((!squares.is_empty()).then_some(Part { shift, squares, fronts }));
        }
        parts.sort_by_key(|part| (part.shift != (0, 0), part.squares.len()));
        parts.reverse();
        let left_behind = (then.0.len() - sorted.flying) as i64 - (self.now.0.len() - self.sorted.flying) as i64;
        let makes_restless = sorted.restless.len() > self.sorted.restless.len();
        let explained = self.squares.len() - unexplained.len();
        Ok((!parts.is_empty()).then_some(Match { period, parts, explained, left_behind, makes_restless }))
    }

    /// Whether a moving part is only a stream of ships. Sparks or escorts can keep such ships from being recognised.
    /// The test cuts the head off at a gap: that of a stream flies on and leaves nothing behind.
    fn is_stream(&self, part: &Part, period: u64) -> Result<bool> {
        let (dx, dy) = part.shift;
        let Some(head) = part.fronts.iter().copied().reduce(Span::join) else { return Ok(part.shift != (0, 0)) };
        let along = |&(x, y, _): &Cell| x * dx.signum() + y * dy.signum();
        let rear = self.sorted.restless.iter().filter(|cell| part.fronts.iter().any(|front| front.has(cell.0, cell.1)));
        let rear = rear.map(along).min().unwrap_or(i64::MAX);
        let cells: Vec<Cell> = self.now.within(head.grown(HEAD_LENGTH)).collect();
        let mut places: Vec<i64> = cells.iter().map(along).filter(|&place| place <= rear).collect();
        places.sort_unstable();
        let gaps = places.windows(2).filter(|pair| pair[1] > pair[0] + 2).map(|pair| pair[1]);
        for cut in gaps.rev().take(CUTS).chain([i64::MIN]) {
            let cells = Pattern::from_cells(cells.iter().copied().filter(|cell| along(cell) >= cut));
            let piece = Document { cells, ..self.world.clone() };
            if later(&piece, period, self.options)?.cells == piece.cells.moved(&Point::new(dx, dy)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the largest restless thing keeps getting larger, as a wick does.
    fn stretches_wick(&self, period: u64, ash_finder: &mut AshFinder) -> Result<bool> {
        let largest = |restless: &[Cell]| island::clusters(restless, 2).iter().map(Vec::len).max();
        let mut sizes = vec![largest(&self.sorted.restless)];
        for laps in [4, 8] {
            let Some(then) = self.after(laps * period, ash_finder)? else { return Ok(false) };
            let odd = self.world.rule.odd_phase(&self.world.generation);
            sizes.push(largest(&ash_finder.sort_out(&then.0, odd, OBJECT_PERIOD)?.restless));
        }
        Ok(sizes.is_sorted_by(|earlier, later| earlier < later))
    }

    fn after(&self, generations: u64, ash_finder: &AshFinder) -> Result<Option<Snapshot>> {
        Snapshot::of(&later(self.world, generations, self.options)?, ash_finder)
    }

    /// Whether ever more cells keep their places over several times `period`. Those of a large ship do not.
    fn leaves_lasting_cells(&self, period: u64, ash_finder: &AshFinder) -> Result<bool> {
        let mut world = self.world.clone();
        let mut series = Vec::new();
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

    /// Divides the period of a part, and its shift, for as long as its cells still recur. Returns the period.
    fn shorten(&self, part: &mut Part, mut period: u64, ash_finder: &AshFinder) -> Result<u64> {
        // A part of a gun may repeat sooner than its stream does, so as much as possible is compared.
        let (Some(all), Some(then)) =
            (part.squares.iter().copied().reduce(Span::join), self.after(period, ash_finder)?)
        else {
            return Ok(period);
        };
        let wider = [period as i64 / 2, period as i64 / 4, 0].map(|margin| all.grown(margin));
        part.squares.extend(wider.into_iter().find(|&span| self.now.recurs(span, &then, part.shift)));
        for factor in super::prime_factors(period) {
            let shift = (part.shift.0 / factor as i64, part.shift.1 / factor as i64);
            if (shift.0 * factor as i64, shift.1 * factor as i64) == part.shift
                && self.world.rule.keeps_phase(period / factor)
                && let Some(then) = self.after(period / factor, ash_finder)?
                && part.squares.iter().all(|&square| self.now.recurs(square, &then, shift))
            {
                period /= factor;
                part.shift = shift;
            }
        }
        Ok(period)
    }
}

/// The mechanism of a world on the plane whose population follows `growth`, if cells bear it out.
pub fn mechanism(
    world: &Document,
    growth: Growth,
    ash_finder: &mut AshFinder,
    options: &Options,
) -> Result<Option<Mechanism>> {
    // A slow gun may be nothing but still lifes and gliders for most of its period.
    let mut world = world.clone();
    for _ in 0..MOMENTS {
        match GrowthSearch::of(&world, ash_finder, options)? {
            Some(search) if search.squares.is_empty() => {}
            Some(search) => return mechanism_in(&search, growth, ash_finder),
            None => break,
        }
        world = later(&world, (growth.period as u64).div_ceil(MOMENTS), options)?;
    }
    Ok(None)
}

fn mechanism_in(search: &GrowthSearch, growth: Growth, ash_finder: &mut AshFinder) -> Result<Option<Mechanism>> {
    let GrowthSearch { world, options, .. } = *search;
    let mut ahead = world.clone();
    let mut best = None::<Match>;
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
    for mut part in std::mem::take(&mut found.parts) {
        if search.is_stream(&part, found.period)? {
            continue;
        }
        let period = search.shorten(&mut part, found.period, ash_finder)?;
        let kind = match found.kind(&part) {
            _ if growth.degree > 1 => GrowthKind::Breeder,
            GrowthKind::Puffer | GrowthKind::Rake
                if found.makes_restless && search.stretches_wick(period, ash_finder)? =>
            {
                GrowthKind::Puffer
            }
            GrowthKind::Puffer if found.makes_restless && !search.leaves_lasting_cells(period, ash_finder)? => {
                GrowthKind::Rake
            }
            kind => kind,
        };
        return Ok(Some(Mechanism { kind, period: Some(period), shift: part.shift }));
    }
    Ok(None)
}

/// A world whose restless cells are all found again a lap later, with more cells around them.
pub struct Glance {
    pub kind: GrowthKind,
    pub lap: u64,
    pub parts: Vec<Part>,
    pub restless: Vec<Cell>,
    now: Snapshot,
    then: Snapshot,
}

impl Glance {
    /// A multiple of the common periods.
    pub const USUAL_LAP: u64 = 128 * 45;

    /// A quick test for what makes a world grow, which needs no series of populations.
    pub fn at(world: &Document, lap: u64, ash_finder: &mut AshFinder, options: &Options) -> Result<Option<Glance>> {
        let Some(search) = GrowthSearch::of(world, ash_finder, options)?.filter(|search| !search.squares.is_empty())
        else {
            return Ok(None);
        };
        let Some(then) = search.after(lap, ash_finder)?.filter(|then| then.0.len() > search.now.0.len()) else {
            return Ok(None);
        };
        let found = search.match_in(&then, lap, ash_finder)?.filter(|found| found.explained == search.squares.len());
        let GrowthSearch { now, sorted: Sorted { mut restless, .. }, .. } = search;
        island::sort(&mut restless);
        Ok(found.map(|found| Glance {
            kind: found.kind(&found.parts[0]),
            lap,
            parts: found.parts,
            restless,
            now,
            then,
        }))
    }

    /// The cells that are not restless.
    pub fn settled_cells(&self) -> Vec<Cell> {
        let is_restless =
            |&(x, y, _): &Cell| self.restless.binary_search_by_key(&(y, x), |cell| (cell.1, cell.0)).is_ok();
        self.now.0.iter().copied().filter(|cell| !is_restless(cell)).collect()
    }

    pub fn cells_then(&self) -> &[Cell] {
        &self.then.0
    }

    /// Whether the cells in `span` are found again after the lap, moved by `shift`.
    pub fn recurs(&self, span: Span, shift: (i64, i64)) -> bool {
        self.now.recurs(span, &self.then, shift)
    }
}
