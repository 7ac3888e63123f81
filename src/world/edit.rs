//! A world's cells in bulk: read, replaced, moved, combined and searched.

use super::{Array, Axis, Pattern, World, rect, sides};
use crate::engine::{Purpose, Runner};
use crate::error::{Error, Result};
use crate::format::Document;
use crate::geom::{Grid, Point, Rect};
use crate::pattern::{self, CellBuilder, Combine, array_height};
use crate::rule::Orientation;
use num_bigint::BigInt;

/// What is looked for must come back within so many generations, and never have more than so many times its cells.
const MOST_PHASES: usize = 4096;
const MOST_GROWTH: u32 = 64;

/// The other forms of a pattern that [`World::find_any`] looks for. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variants {
    /// Turned and flipped in all eight ways.
    pub orientations: bool,
    /// As it is in each generation of its period, under the world's rule.
    pub phases: bool,
}

fn at_origin(cells: &pattern::Pattern) -> pattern::Pattern {
    cells.moved(&Point::default().minus(&cells.bounds().map(|bounds| bounds.corner()).unwrap_or_default()))
}

/// Cells in bulk, in all their states, with the marks of a History or Super rule. An edit that fails changes nothing.
impl World {
    fn whole_area(&mut self) -> Result<Option<Rect>> {
        let grid = self.setup().grid;
        let frame = self.runner.info().frame.clone();
        let life = if grid.is_finite() { None } else { self.runner.extent()? };
        Ok(grid.whole_sides_around(Rect::around(life.into_iter().chain(frame))))
    }

    /// The inclusive `[left, top, right, bottom]` of the whole world: its grid if that is bounded. On the plane it is
    /// the bounds of the cells, together with any array that they came from, and `None` if there are neither.
    pub fn area(&mut self) -> Result<Option<[BigInt; 4]>> {
        Ok(self.whole_area()?.map(sides))
    }

    /// The states within an inclusive `[left, top, right, bottom]`, or else within the whole [area](Self::area).
    /// Under a B0 rule they are the true cells.
    pub fn to_array(&mut self, region: Option<[i64; 4]>) -> Result<Array> {
        if region.is_none() {
            self.runner.outline().check_finite_life(self.runner.generation())?;
        }
        let area = region.map_or_else(|| self.whole_area(), |region| rect(region).map(Some))?;
        let budget = self.budget();
        Array::of(area, &budget, |area| match self.setup().grid.part_of(area) {
            Some(part) => {
                let cells = self.runner.read_within(Some(&part), &budget)?;
                self.as_true(cells, &part)
            }
            None => Ok(Default::default()),
        })
    }

    /// Replaces a rectangle of cells, whose top-left is at (`left`, `top`), by states that are given row after row and
    /// `width` to a row. The rectangle must lie in the grid.
    pub fn set_array(&mut self, left: i64, top: i64, states: &[u8], width: usize) -> Result<()> {
        let corner = Point::new(left, top);
        let height = array_height(states, width)?;
        let cells = Pattern::from_array(states, width)?;
        let area = Rect::sized(&corner, width, height);
        if !self.setup().grid.holds(&area) {
            let array = format!("an array of {width}x{height} at ({left}, {top})");
            return Err(Error::input(format!("{array} does not fit on the grid of {}", self.rule())));
        }
        let cells = self.as_true(self.fitted(&cells.moved(left, top))?, &area)?;
        self.runner.write(&area, &cells, &self.budget())
    }

    /// A copy of all the cells.
    pub fn pattern(&mut self) -> Result<Pattern> {
        Ok(Pattern(self.document()?.cells))
    }

    /// Replaces all the cells, and keeps the generation. On a torus, what hangs over one edge comes in at the other;
    /// on any other grid, that is an error.
    pub fn set_pattern(&mut self, pattern: &Pattern) -> Result<()> {
        self.refill(self.fitted(pattern)?)
    }

    fn fitted(&self, pattern: &Pattern) -> Result<pattern::Pattern> {
        pattern.fitted(&self.setup().rule, &self.setup().grid)
    }

    fn refill(&mut self, cells: pattern::Pattern) -> Result<()> {
        self.runner.replace_cells(cells, &self.budget())
    }

    /// Moves all the cells so far to the right, and down. They must fit, as for [`Self::set_pattern`].
    pub fn shift(&mut self, dx: impl Into<i128>, dy: impl Into<i128>) -> Result<()> {
        let moved = self.pattern()?.moved(dx, dy);
        self.set_pattern(&moved)
    }

    fn orient(&mut self, orientation: Orientation) -> Result<()> {
        let Some(area) = self.whole_area()? else { return Ok(()) };
        let turned =
            if orientation.swap { Rect::sized(&area.corner(), area.height(), area.width()) } else { area.clone() };
        if !self.setup().grid.holds(&turned) {
            return Err(Error::input(format!("a quarter turn needs a square grid, unlike that of {}", self.rule())));
        }
        let cells = self.document()?.cells.oriented(orientation, &area);
        self.refill(cells)?;
        let mut info = self.runner.info().clone();
        info.frame = info.frame.map(|_| turned);
        self.runner.set_info(info);
        Ok(())
    }

    /// Turns the whole [area](Self::area) clockwise by so many quarters. Its top-left corner stays where it is.
    pub fn turn(&mut self, quarters: i32) -> Result<()> {
        self.orient(Orientation::turn(quarters))
    }

    /// Flips the whole [area](Self::area).
    pub fn flip(&mut self, axis: Axis) -> Result<()> {
        self.orient(axis.flip())
    }

    /// Clears everything outside an inclusive `[left, top, right, bottom]`.
    pub fn crop(&mut self, region: [i64; 4]) -> Result<()> {
        let kept = self.pattern()?.cropped(region)?;
        self.refill(kept.0)
    }

    /// Puts a pattern on the world. It must fit, as for [`Self::set_pattern`].
    pub fn combine(&mut self, pattern: &Pattern, how: Combine) -> Result<()> {
        let over = self.fitted(pattern)?;
        let touched = if how.reaches_everywhere() { self.runner.extent()? } else { over.bounds() };
        let Some(area) = touched else { return Ok(()) };
        self.runner.rewrite(&area, &self.budget(), |before| Ok(before.combined(&over, &area, how))).map(drop)
    }

    /// Every place where a pattern stands, as the top-left corner of its bounds, in reading order. All of its bounds must
    /// match, dead cells too, and `margin` cells around them must be dead. It is found across the edges of a torus.
    /// Marks are ignored.
    pub fn find(&mut self, pattern: &Pattern, margin: u32) -> Result<Vec<(i64, i64)>> {
        self.find_any(pattern, margin, Variants::default())
    }

    /// Every place where [`Self::find`] finds a pattern or one of its variants.
    pub fn find_any(&mut self, pattern: &Pattern, margin: u32, variants: Variants) -> Result<Vec<(i64, i64)>> {
        pattern.check_states(&self.setup().rule)?;
        let sought = pattern.0.low_planes(self.setup().rule.live_planes());
        sought.sought_area(margin)?;
        let world = self.document()?;
        let phases = if variants.phases { self.phases(sought, &world)? } else { vec![sought] };
        let turns = Orientation::all().take(if variants.orientations { 8 } else { 1 });
        let mut shapes = Vec::new();
        for shape in
            turns.flat_map(|turn| phases.iter().map(move |phase| at_origin(&Pattern(phase.clone()).oriented(turn).0)))
        {
            self.budget().check()?;
            if !shapes.contains(&shape) {
                shapes.push(shape);
            }
        }
        let mut places = Vec::new();
        for shape in &shapes {
            places.extend(self.places(&world, shape, margin)?);
        }
        places.sort_unstable_by_key(|&(x, y)| (y, x));
        places.dedup();
        Ok(places)
    }

    /// The shapes that some cells take alone on the plane, as they would be kept in the present generation of `world`.
    fn phases(&self, cells: pattern::Pattern, world: &Document) -> Result<Vec<pattern::Pattern>> {
        let rule = world.rule.unmarked();
        let blank = Document::new(rule.clone(), rule.fitted(Grid::PLANE)?);
        let mut phases = vec![at_origin(&cells)];
        let start = Document { cells, generation: world.generation.clone(), ..blank }.into();
        let mut runner = Runner::new(&start, &self.options().suited_to(Purpose::QuickStart, &start), &1u8.into())?;
        let stride = if rule.alternates() { 2u8 } else { 1 };
        while phases.len() <= MOST_PHASES {
            runner.advance(stride)?;
            let phase = at_origin(&runner.read(None)?);
            if phase == phases[0] {
                return Ok(phases);
            } else if phase.is_empty() || phase.population() > phases[0].population() * MOST_GROWTH {
                break;
            }
            phases.push(phase);
        }
        Err(Error::input(format!(
            "the pattern has no phases: under {rule} it does not come back within {MOST_PHASES} generations"
        )))
    }

    fn places(&self, world: &Document, sought: &pattern::Pattern, margin: u32) -> Result<Vec<(i64, i64)>> {
        let area = sought.sought_area(margin)?;
        let budget = self.budget().with_slack();
        let mut cells = world.live();
        let Some(whole) = world.grid.rect() else { return cells.find(sought, margin, &budget) };
        let bounds = area.grown(-i64::from(margin));
        if bounds.width() > whole.width() || bounds.height() > whole.height() {
            return Ok(Vec::new());
        }
        // The cells are given a border, in which a torus repeats.
        let wider = whole.grown(area.width().max(area.height()));
        for lap in world.grid.laps_in_view() {
            let copies = [lap.clone(), Point::default().minus(&lap)].map(|by| cells.moved(&by).cropped(&wider));
            cells = cells.overlaid(&copies[0].overlaid(&copies[1]));
        }
        let mut found = cells.find(sought, margin, &budget)?;
        let inside = whole.span_from(&Point::default());
        found.retain(|&(x, y)| inside.has(x, y));
        Ok(found)
    }

    /// Takes `old` away wherever it is [found](Self::find), and then puts `new` there, placed as it is placed beside
    /// `old`. Returns how many places there were.
    pub fn replace(&mut self, old: &Pattern, new: &Pattern, margin: u32) -> Result<usize> {
        let places = self.find(old, margin)?;
        let rule = self.setup().rule.clone();
        new.check_states(&rule)?;
        if !places.is_empty() {
            let old = Pattern(old.0.low_planes(rule.live_planes()));
            let back = Point::default().minus(&old.0.bounds().expect("an empty pattern is never found").corner());
            let [old, new] = [&old, new].map(|pattern| self.copies(&Pattern(pattern.0.moved(&back)), &places));
            let cells = self.document()?.cells.minus(&old?).overlaid(&new?);
            self.refill(cells)?;
        }
        Ok(places.len())
    }

    /// A pattern moved by each of `moves`, on the grid.
    fn copies(&self, pattern: &Pattern, moves: &[(i64, i64)]) -> Result<pattern::Pattern> {
        let cells = pattern.cells()?;
        let budget = self.budget().with_slack();
        let grid = self.setup().grid;
        let mut builder = CellBuilder::new(self.setup().rule.planes(), &budget);
        for &(dx, dy) in moves {
            budget.check()?;
            for &(x, y, state) in &cells {
                let (x, y) = grid.wrapped_flat(x + dx, y + dy);
                builder.add(x, y, state)?;
            }
        }
        self.fitted(&Pattern(builder.finish()?))
    }
}
