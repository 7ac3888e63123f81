//! The CPU's short cut for a census. It runs small soups to their end in an [`Arena`], one after another.
//!
//! A ship is lifted out of the cells as soon as it is seen, and flies on as a mere position. If anything comes near, it
//! is put back. Once the cells sleep and every ship is clear of them for good, the objects are read off their bits.

use super::arena::{Arena, PASS, ROOM};
use super::shapes::{Course, Shape, Shapes, cells_at};
use super::watch::{End, Judge, Watch};
use crate::analysis::census::{Census, Recipe};
use crate::analysis::island::{self, Cell};
use crate::engine::stencil::Stencil;
use crate::engine::vectors;
use crate::error::Result;
use crate::format::Document;
use crate::geom::Span;
use crate::pattern::Pattern;

/// The generations between searches for ships.
const SEARCH_EVERY: u64 = 32;
/// Cells that are further than this from a ship's course cannot touch it within a pass.
const BERTH: i64 = PASS as i64 + 1;

struct Ship {
    bits: u64,
    corner: (i64, i64),
    shape: Shape,
}

impl Ship {
    fn course(&self) -> Course {
        Course { span: self.shape.course.span.moved(self.corner.0, self.corner.1), ..self.shape.course }
    }

    /// Puts it in the arena or takes it out, unless it is too near the rim.
    fn flip_in(&self, arena: &mut Arena) -> bool {
        let span = self.course().span;
        let fits = span.meet(&ROOM) == span;
        if fits {
            arena.flip(span, cells_at(self.bits, self.corner).map(|(x, y, _)| (x, y)));
        }
        fits
    }
}

pub enum Outcome {
    Ended(End),
    /// The arena can take it no further. An engine must go on from its cells.
    Outgrown(Watch),
}

pub struct CpuCounter {
    arena: Arena,
    /// Where the arena's origin is in the world.
    centre: (i64, i64),
    age: u64,
    /// While the cells sleep, their box with room for their other phases, once that has been asked for.
    ash: Option<Option<Span>>,
    ships: Vec<Ship>,
    shapes: Shapes,
    /// By code, how many have been found since the last report, and the lowest soup that had one.
    found: Vec<(u64, u64)>,
    movers: Vec<((i64, i64), u64)>,
    pieces: Vec<((i64, i64), [u64; 2])>,
}

impl CpuCounter {
    /// A counter, if the soups suit one.
    pub fn new(recipe: &Recipe) -> Result<Option<CpuCounter>> {
        let Some(rule) = recipe.blank.rule.as_map().filter(|map| map.states() == 2) else { return Ok(None) };
        let is_small = recipe.area.grown(ROOM.width() / 4).meet(&ROOM) == recipe.area.grown(ROOM.width() / 4);
        if !is_small || !recipe.blank.grid.is_plane() || rule.alternates() {
            return Ok(None);
        }
        let arena = Arena::new(Stencil::of(&rule.stepping_table(false)), vectors::chosen()?);
        let (ships, shapes, found, movers, pieces) = Default::default();
        Ok(Some(CpuCounter { arena, centre: (0, 0), age: 0, ash: None, ships, shapes, found, movers, pieces }))
    }

    fn fill(&mut self, soup: u64, recipe: &Recipe) {
        self.arena.clear();
        self.ships.clear();
        self.pieces.clear();
        self.arena.flip(recipe.area, recipe.cells(soup).into_iter());
        (self.age, self.centre, self.ash) = Default::default();
    }

    pub fn run(&mut self, soup: u64, judge: &mut Judge) -> Result<Outcome> {
        self.fill(soup, judge.recipe);
        let mut watch = Watch::new(judge);
        loop {
            if self.age == watch.due {
                let flying: u32 = self.ships.iter().map(|ship| ship.bits.count_ones()).sum();
                let population = self.arena.population() + flying;
                let is_near = self.centre == (0, 0);
                if let Some(end) = watch.look(judge, population, is_near, || self.cells())? {
                    return Ok(Outcome::Ended(end));
                }
            }
            if self.has_settled() {
                return Ok(self.count(soup, judge)?.map_or(Outcome::Outgrown(watch), Outcome::Ended));
            }
            if watch.due - self.age < PASS || !self.advance(judge)? {
                return Ok(Outcome::Outgrown(watch));
            }
        }
    }

    /// Runs a soup with no looks, as near to `age` as the arena allows.
    pub fn run_towards(&mut self, soup: u64, age: u64, judge: &Judge) -> Result<()> {
        self.fill(soup, judge.recipe);
        while self.age + PASS <= age && self.advance(judge)? {}
        Ok(())
    }

    pub fn age(&self) -> u64 {
        self.age
    }

    /// The soup as it is now.
    pub fn world(&self, recipe: &Recipe) -> Document {
        Document { cells: Pattern::from_cells(self.cells()), generation: self.age.into(), ..recipe.blank.clone() }
    }

    /// Runs a pass, if there is room.
    fn advance(&mut self, judge: &Judge) -> Result<bool> {
        if self.age > 0 && self.age.is_multiple_of(SEARCH_EVERY) && !self.arena.is_at_rim() {
            self.lift_ships(judge)?;
        }
        Ok(self.pass() || (self.recentre() && self.pass()))
    }

    /// Moves the cells to the middle of the arena. Returns whether that leaves them room.
    fn recentre(&mut self) -> bool {
        let cells = self.arena.cells();
        let bounds = island::bounds(&cells);
        let (dx, dy) = ((bounds.left + bounds.right) / 2, (bounds.top + bounds.bottom) / 2);
        if bounds.width().max(bounds.height()) > ROOM.width() - 16 {
            return false;
        }
        self.arena.clear();
        self.arena.flip(bounds.moved(-dx, -dy), cells.into_iter().map(|(x, y, _)| (x - dx, y - dy)));
        self.ships.iter_mut().for_each(|ship| ship.corner = (ship.corner.0 - dx, ship.corner.1 - dy));
        self.centre = (self.centre.0 + dx, self.centre.1 + dy);
        true
    }

    /// Whether the cells sleep, and every ship is clear of them for good.
    fn has_settled(&mut self) -> bool {
        self.arena.is_asleep() && {
            let span = *self.ash.get_or_insert_with(|| self.arena.bounds().map(|span| span.grown(PASS as i64)));
            let is_clear = |span: Span| {
                self.ships.iter().all(|ship| ship.course().stays_clear_of(&Course { span, shift: (0, 0) }))
            };
            span.is_none_or(is_clear)
        }
    }

    /// The world's cells, with those that have been taken out of the arena as ships or pieces.
    fn cells(&self) -> Vec<Cell> {
        let mut cells = self.arena.cells();
        cells.extend(self.ships.iter().flat_map(|ship| cells_at(ship.bits, ship.corner)));
        cells.extend(self.pieces.iter().flat_map(|&(corner, phases)| cells_at(phases[0], corner)));
        let mut cells: Vec<Cell> = island::moved(&cells, self.centre.0, self.centre.1).collect();
        island::sort(&mut cells);
        cells
    }

    fn lift_ships(&mut self, judge: &Judge) -> Result<()> {
        self.arena.find_movers(&mut self.movers);
        while let Some((corner, bits)) = self.movers.pop() {
            let Some(shape) = self.shapes.find([bits, 0], &judge.ash_finder.stepper)? else { continue };
            // A ship between two columns is found twice, and is then not clear of itself.
            let ship = Ship { bits, corner, shape };
            if self.ships.iter().all(|other| ship.course().stays_clear_of(&other.course()))
                && ship.flip_in(&mut self.arena)
            {
                self.ships.push(ship);
            }
        }
        Ok(())
    }

    /// Returns false, with the world as it was, if life is too near the rim.
    fn pass(&mut self) -> bool {
        let mut has_room = true;
        self.ships.retain(|ship| {
            let is_crowded = self.arena.has_cells_in(ship.course().span.grown(BERTH));
            let has_landed = is_crowded && ship.flip_in(&mut self.arena);
            has_room &= is_crowded == has_landed;
            !has_landed
        });
        if !has_room || self.arena.is_at_rim() {
            return false;
        }
        for Ship { corner, shape, .. } in &mut self.ships {
            *corner = (corner.0 + shape.course.shift.0, corner.1 + shape.course.shift.1);
        }
        if !self.arena.is_asleep() {
            self.arena.pass();
            self.ash = None;
        }
        self.age += PASS;
        true
    }

    /// Counts the objects of a soup that has settled. The full proof takes over if some are not simple.
    fn count(&mut self, soup: u64, judge: &mut Judge) -> Result<Option<End>> {
        // A cell makes nine at most, and so many might count as an explosion at a later look.
        if 9 * self.arena.population() > judge.most_cells() {
            return Ok(None);
        }
        let mut is_simple = self.arena.take_apart(&mut self.pieces);
        let mut codes: Vec<usize> = self.ships.iter().map(|ship| ship.shape.code).collect();
        for &(_, phases) in &self.pieces {
            let shape = self.shapes.find(phases, &judge.ash_finder.stepper)?.filter(|_| phases[1] != 0);
            is_simple &= shape.is_some();
            codes.extend(shape.map(|shape| shape.code));
        }
        if !is_simple {
            return Ok(judge.ash_finder.settled(&self.cells(), false, PASS as i64)?.map(End::Settled));
        }
        self.found.resize(self.shapes.codes.len(), (0, u64::MAX));
        codes.into_iter().for_each(|code| self.found[code] = (self.found[code].0 + 1, self.found[code].1.min(soup)));
        Ok(Some(End::Counted))
    }

    /// Hands over the objects of the soups that ended as [`End::Counted`].
    pub fn report(&mut self, census: &mut Census, recipe: &Recipe) {
        for (code, (count, soup)) in self.shapes.codes.iter().zip(self.found.drain(..)).filter(|(_, found)| found.0 > 0)
        {
            census.add_object(code, count, recipe.sample(soup));
        }
    }
}
