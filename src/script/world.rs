//! The cells that a script works on.
//!
//! They are on a [`Runner`], as any other world's are. But scripts set and read cells one at a time, millions of times, so
//! the squares that they touch are kept here as bytes and written back together. A world that has only ever had such squares
//! needs no engine until it is large: a search that tries many small patterns starts none.

use crate::analysis::{Cell, FewCells};
use crate::engine::{EngineKind, Options, Runner, Stats, at_most};
use crate::error::Result;
use crate::format::Document;
use crate::geom::{Point, Rect, Span, set_bits};
use crate::pattern::store::{MOST_PLANES, state_at};
use crate::pattern::{Leaf, LeafBuilder, Pattern, lowest_bits};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use std::time::Duration;

const SIDE: usize = 32;
/// No more squares than this are kept.
const MOST_SQUARES: usize = 1 << 15;
/// Up to so many are written to an engine one by one, and any more as one area.
const FEW_SQUARES: usize = 64;
/// A world with more cells than this is stepped on an engine.
const FEW_CELLS: usize = 500;
/// About what a cell takes on its way into a script's list.
const LISTED_CELL_BYTES: f64 = 100.0;

#[derive(Clone)]
struct Square {
    states: [[u8; SIDE]; SIDE],
    is_changed: bool,
}

impl Square {
    fn empty() -> Box<Square> {
        Box::new(Square { states: [[0; SIDE]; SIDE], is_changed: false })
    }

    fn plane(&self, plane: usize) -> Leaf {
        let bits = |eight: &[u8; 8]| lowest_bits(u64::from_le_bytes(*eight) >> plane) as u8;
        self.states.map(|row| u32::from_le_bytes(std::array::from_fn(|byte| bits(&row.as_chunks().0[byte]))))
    }
}

fn span_of((column, row): (i64, i64)) -> Span {
    Span::sized(column * SIDE as i64, row * SIDE as i64, SIDE as i64, SIDE as i64)
}

pub struct World {
    /// It has the cells too, until there is a runner.
    still: Document,
    runner: Option<Box<Runner>>,
    /// By column and row.
    squares: FxHashMap<(i64, i64), Box<Square>>,
    /// Known until the next change.
    stats: Option<Stats>,
    options: Options,
}

impl World {
    pub fn new(world: Document, options: &Options) -> World {
        World { still: world, runner: None, squares: FxHashMap::default(), stats: None, options: options.clone() }
    }

    /// The rule, grid, generation and notes. Its cells are not the world's.
    pub fn outline(&self) -> &Document {
        &self.still
    }

    /// Becomes another world.
    pub fn replace(&mut self, world: Document) {
        self.still = world;
        self.runner = None;
        self.squares.clear();
        self.stats = None;
    }

    /// Whether the squares hold every cell.
    fn is_all_in_squares(&self) -> bool {
        self.runner.is_none() && self.still.cells.is_empty()
    }

    /// A copy that has no engine.
    pub fn copy(&mut self) -> Result<World> {
        if self.is_all_in_squares() {
            return Ok(World { squares: self.squares.clone(), ..World::new(self.still.clone(), &self.options) });
        }
        Ok(World::new(self.document()?, &self.options))
    }

    #[inline]
    pub fn state(&mut self, x: i64, y: i64) -> Result<u8> {
        let place = (x >> 5, y >> 5);
        let square = match self.squares.get(&place) {
            Some(square) => square,
            None if self.is_all_in_squares() => return Ok(0),
            None => &*self.load(place)?,
        };
        Ok(square.states[y as usize % SIDE][x as usize % SIDE])
    }

    /// Gives a cell of the grid the state that `change` makes of its own. Returns whether that is another.
    #[inline]
    pub fn change(&mut self, x: i64, y: i64, change: impl FnOnce(u8) -> u8) -> Result<bool> {
        let place = (x >> 5, y >> 5);
        let square = match self.squares.get_mut(&place) {
            Some(square) => square,
            None => self.load(place)?,
        };
        let state = &mut square.states[y as usize % SIDE][x as usize % SIDE];
        let old = *state;
        *state = change(old);
        let is_changed = *state != old;
        square.is_changed |= is_changed;
        if is_changed {
            self.stats = None;
        }
        Ok(is_changed)
    }

    #[cold]
    fn load(&mut self, place: (i64, i64)) -> Result<&mut Square> {
        if self.squares.len() >= MOST_SQUARES {
            self.drop_squares()?;
        }
        let mut square = Square::empty();
        if !self.is_all_in_squares() {
            let area = span_of(place).rect_from(&Point::default());
            self.read_as_written(Some(&area))?.for_each_leaf(&area.corner(), |_, _, planes| {
                square.states = std::array::from_fn(|y| std::array::from_fn(|x| state_at(planes, x as u32, y)));
                Ok(())
            })?;
        }
        Ok(self.squares.entry(place).or_insert(square))
    }

    /// The cells, without the changes that are only in the squares.
    fn read_as_written(&mut self, area: Option<&Rect>) -> Result<Pattern> {
        match (&mut self.runner, area) {
            (Some(runner), Some(area)) => {
                self.still.grid.part_of(area).map_or(Ok(Pattern::default()), |part| runner.read(Some(&part)))
            }
            (Some(runner), None) => runner.read(None),
            (None, Some(area)) => Ok(self.still.cells.cropped(area)),
            (None, None) => Ok(self.still.cells.clone()),
        }
    }

    /// The cells of some squares, and a pattern that covers those.
    fn pattern_of(&self, places: &[(i64, i64)]) -> Result<(Pattern, Pattern)> {
        let planes = self.still.rule.planes();
        let budget = self.options.budget.for_saving().with_slack();
        let mut cells = LeafBuilder::new(planes, &budget);
        let mut cover = LeafBuilder::new(1, &budget);
        for &(column, row) in places {
            let square = &self.squares[&(column, row)];
            let mut leaves = [Leaf::default(); MOST_PLANES];
            (0..planes).for_each(|plane| leaves[plane] = square.plane(plane));
            cells.add(column, row, &leaves[..planes])?;
            cover.add(column, row, &[[u32::MAX; SIDE]])?;
        }
        Ok((cells.finish()?, cover.finish()?))
    }

    /// Writes the changes that are only in the squares.
    fn write_back(&mut self) -> Result<()> {
        let changed: Vec<_> =
            self.squares.iter().filter(|(_, square)| square.is_changed).map(|(&place, _)| place).collect();
        let at_once = if self.runner.is_some() && changed.len() <= FEW_SQUARES { 1 } else { usize::MAX };
        for places in changed.chunks(at_once) {
            let (cells, cover) = self.pattern_of(places)?;
            let area = cover.bounds().expect("there is a square");
            self.rewrite_as_written(&area, |before| before.minus(&cover).overlaid(&cells))?;
        }
        changed.iter().for_each(|place| _ = self.squares.entry(*place).and_modify(|square| square.is_changed = false));
        Ok(())
    }

    fn drop_squares(&mut self) -> Result<()> {
        self.write_back()?;
        self.squares.clear();
        Ok(())
    }

    fn rewrite_as_written(&mut self, area: &Rect, change: impl FnOnce(&Pattern) -> Pattern) -> Result<()> {
        if let Some(runner) = &mut self.runner {
            return runner.rewrite(area, &self.options.budget.for_saving(), |before| Ok(change(before))).map(drop);
        }
        if let Some(area) = self.still.grid.part_of(area) {
            let after = change(&self.still.cells.cropped(&area)).cropped(&area);
            self.still.cells = self.still.cells.without(&area).overlaid(&after);
        }
        Ok(())
    }

    /// See [`Runner::rewrite`].
    pub fn rewrite(&mut self, area: &Rect, change: impl FnOnce(&Pattern) -> Pattern) -> Result<()> {
        self.drop_squares()?;
        self.stats = None;
        self.rewrite_as_written(area, change)
    }

    /// The cells in an area, or all of them.
    pub fn read(&mut self, area: Option<&Rect>) -> Result<Pattern> {
        if self.is_all_in_squares() {
            let (cells, _) = self.pattern_of(&Vec::from_iter(self.squares.keys().copied()))?;
            return Ok(area.map_or_else(|| cells.clone(), |area| cells.cropped(area)));
        }
        self.write_back()?;
        self.read_as_written(area)
    }

    pub fn document(&mut self) -> Result<Document> {
        Ok(Document { cells: self.read(None)?, ..self.still.clone() })
    }

    /// The cells of the squares that meet a span, in no order.
    fn for_each_kept(&self, span: Span, mut visit: impl FnMut(Cell)) {
        for (&place, square) in self.squares.iter().filter(|&(&place, _)| !span_of(place).meet(&span).is_empty()) {
            let Span { left, top, .. } = span_of(place);
            for (y, row) in (top..).zip(&square.states).filter(|(_, row)| **row != [0; SIDE]) {
                let filled = row.iter().rev().fold(0, |bits, &state| bits << 1 | u64::from(state != 0));
                set_bits(filled).for_each(|x| visit((left + i64::from(x), y, row[x as usize])));
            }
        }
    }

    /// The cells in a span, in reading order.
    pub fn cells(&mut self, span: Span) -> Result<Vec<Cell>> {
        if self.is_all_in_squares() && self.squares.len() <= FEW_SQUARES {
            let mut cells = Vec::new();
            self.for_each_kept(span, |cell| cells.extend(Some(cell).filter(|&(x, y, _)| span.has(x, y))));
            cells.sort_unstable_by_key(|&(x, y, _)| (y, x));
            return Ok(cells);
        }
        let cells = self.read(Some(&span.rect_from(&Point::default())))?;
        self.list(&cells)
    }

    /// Any cells in reading order, if there is room for a script to have them.
    pub fn list(&self, cells: &Pattern) -> Result<Vec<Cell>> {
        let bytes = crate::count::float(&cells.population()) * LISTED_CELL_BYTES;
        self.options.budget.with_slack().check_memory("a list of so many cells", bytes)?;
        cells.cells(&Point::default())
    }

    /// Of the cells in any state but 0. As in Golly, marks count.
    pub fn stats(&mut self) -> Result<&Stats> {
        let stats = match self.stats.take() {
            Some(stats) => stats,
            None if self.is_all_in_squares() => {
                let mut population = 0u64;
                let mut bounds: Option<Span> = None;
                self.for_each_kept(Span::EVERYTHING, |(x, y, _)| {
                    let cell = Span::sized(x, y, 1, 1);
                    population += 1;
                    bounds = Some(bounds.map_or(cell, |bounds| bounds.join(cell)));
                });
                Stats { population: population.into(), bounds: bounds.map(|span| span.rect_from(&Point::default())) }
            }
            None => {
                self.write_back()?;
                let planes = self.still.rule.planes();
                match &mut self.runner {
                    Some(runner) => runner.look(|engine| engine.measure(planes))?,
                    None => Stats::of(&self.still.cells),
                }
            }
        };
        Ok(self.stats.insert(stats))
    }

    pub fn population(&mut self) -> Result<BigUint> {
        if self.is_all_in_squares() {
            let count =
                |square: &Square| square.states.as_flattened().iter().map(|&state| u16::from(state != 0)).sum::<u16>();
            return Ok(self.squares.values().map(|square| u64::from(count(square))).sum::<u64>().into());
        }
        Ok(self.stats()?.population.clone())
    }

    pub fn is_empty(&mut self) -> Result<bool> {
        if self.is_all_in_squares() {
            return Ok(self.squares.values().all(|square| square.states == [[0; SIDE]; SIDE]));
        }
        Ok(self.stats()?.bounds.is_none())
    }

    /// Steps as far as that can be done with no engine.
    fn step_few(&mut self, generations: u64, few: &mut FewCells) -> Result<()> {
        let allows = matches!(self.options.engine, EngineKind::Auto | EngineKind::Cpu) && self.options.skip;
        if !allows || !self.is_all_in_squares() || self.squares.len() > FEW_SQUARES || !self.still.grid.is_plane() {
            return Ok(());
        }
        let mut cells = Vec::with_capacity(64);
        self.for_each_kept(Span::EVERYTHING, |cell| cells.push(cell));
        if cells.len() <= FEW_CELLS
            && let Some((cells, stepped)) = few.step(&self.still.rule, &cells, generations)?
        {
            self.squares.clear();
            self.still.generation += stepped;
            for (x, y, state) in cells {
                self.change(x, y, |_| state)?;
            }
        }
        Ok(())
    }

    /// Steps towards a generation for about `time`. Returns whether it is reached.
    pub fn advance_to(&mut self, target: &BigUint, time: Duration, few: &mut FewCells) -> Result<bool> {
        self.stats = None;
        self.step_few(at_most(&(target - &self.still.generation), u64::MAX), few)?;
        if self.still.generation == *target {
            return Ok(true);
        }
        self.drop_squares()?;
        let runner = match &mut self.runner {
            Some(runner) => runner,
            None => {
                let runner =
                    Runner::new(&self.still.clone().into(), &self.options, &(target - &self.still.generation))?;
                self.still.cells = Pattern::default();
                self.runner.insert(runner.into())
            }
        };
        let outcome = runner.advance_to(target, time);
        self.still.generation.clone_from(runner.generation());
        outcome
    }

    /// See [`Runner::take_notices`].
    pub fn take_notices(&mut self) -> Vec<String> {
        self.runner.as_mut().map(|runner| runner.take_notices()).unwrap_or_default()
    }
}
