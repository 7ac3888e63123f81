//! A soup under way in an [`Arena`].
//!
//! A ship is lifted out of the cells as soon as it is seen, and flies on as a mere position. If anything comes near, it
//! is put back. Each thing that needs checking says how long it is safe for, so most passes check nothing.

use super::shapes::{Course, Shape, Shapes, cells_at};
use crate::analysis::arena::{Arena, Kernel, PASS, Piece, ROOM};
use crate::analysis::census::Recipe;
use crate::analysis::island::{self, Cell, Stepper};
use crate::error::Result;
use crate::format::Document;
use crate::geom::Span;
use crate::pattern::Pattern;
use fearless_simd::Level;

/// The generations between searches for ships.
const SEARCH_EVERY: u64 = 32;
/// Cells that are further than this from a ship's course cannot touch it within a pass.
const BERTH: i64 = PASS as i64 + 1;

#[derive(Clone)]
struct Ship {
    bits: u64,
    shape: Shape,
    /// Where its corner would have been at age 0.
    origin: (i64, i64),
    /// The age until which no cell can touch it.
    safe_until: u64,
}

impl Ship {
    fn corner(&self, age: u64) -> (i64, i64) {
        let passes = (age / PASS) as i64;
        let (dx, dy) = self.shape.course.shift;
        (self.origin.0 + passes * dx, self.origin.1 + passes * dy)
    }

    fn course(&self, age: u64) -> Course {
        let (x, y) = self.corner(age);
        Course { span: self.shape.course.span.moved(x, y), ..self.shape.course }
    }

    /// Puts it in the arena or takes it out, unless it is too near the rim.
    fn flip_in(&self, arena: &mut Arena, age: u64) -> bool {
        let span = self.course(age).span;
        let fits = span.meet(&ROOM) == span;
        if fits {
            arena.flip(span, cells_at(self.bits, self.corner(age)).map(|(x, y, _)| (x, y)));
        }
        fits
    }

    /// How many passes it is safe for, even if the arena's cells come at the speed of light. They are all in `extent`.
    fn safe_passes(&self, arena: &Arena, extent: Span, age: u64) -> u64 {
        let Course { span, shift: (dx, dy) } = self.course(age);
        let near = span.grown(BERTH);
        let gaps = [
            (near.left - extent.right, dx),
            (extent.left - near.right, -dx),
            (near.top - extent.bottom, dy),
            (extent.top - near.bottom, -dy),
        ];
        let (gap, retreat) = gaps.into_iter().max().expect("a box has sides");
        if gap >= PASS as i64 {
            return 1 + (gap / (PASS as i64 - retreat).max(1)) as u64;
        }
        let next = near.moved(dx, dy).grown(PASS as i64);
        if next.height() < 32 && !arena.has_cells_in(next) {
            return 2;
        }
        u64::from(!arena.has_cells_in(near))
    }
}

#[derive(Clone)]
pub struct SmallWorld {
    pub arena: Arena,
    /// Where the arena's origin is in the world.
    centre: (i64, i64),
    pub age: u64,
    /// The age until which passes can be run with no call of [`SmallWorld::prepare`].
    pub ready_until: u64,
    /// The age of the next search for ships.
    search_due: u64,
    /// While the cells sleep, their box with room for their other phases, once that has been asked for.
    ash: Option<Option<Span>>,
    ships: Vec<Ship>,
    movers: Vec<Piece>,
    /// What has been taken out of the arena to be counted.
    pieces: Vec<Piece>,
}

impl SmallWorld {
    pub fn new(level: Level) -> SmallWorld {
        SmallWorld {
            arena: Arena::new(level),
            centre: (0, 0),
            age: 0,
            ready_until: 0,
            search_due: 0,
            ash: None,
            ships: Vec::new(),
            movers: Vec::new(),
            pieces: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        self.arena.clear();
        self.centre = (0, 0);
        self.age = 0;
        self.ready_until = 0;
        self.search_due = SEARCH_EVERY;
        self.ash = None;
        self.ships.clear();
        self.pieces.clear();
    }

    pub fn fill(&mut self, soup: u64, recipe: &Recipe) {
        self.clear();
        self.arena.flip(recipe.area, recipe.cells(soup).into_iter());
    }

    /// Whether the arena is still where the soup began.
    pub fn is_at_home(&self) -> bool {
        self.centre == (0, 0)
    }

    pub fn population(&self) -> u32 {
        self.arena.population() + self.ships.iter().map(|ship| ship.bits.count_ones()).sum::<u32>()
    }

    /// The world's cells, with those that have been taken out of the arena as ships or pieces.
    pub fn cells(&self) -> Vec<Cell> {
        let mut cells = self.arena.cells();
        cells.extend(self.ships.iter().flat_map(|ship| cells_at(ship.bits, ship.corner(self.age))));
        cells.extend(self.pieces.iter().flat_map(|piece| cells_at(piece.phases[0], piece.corner)));
        let mut cells: Vec<Cell> = island::moved(&cells, self.centre.0, self.centre.1).collect();
        island::sort(&mut cells);
        cells
    }

    pub fn document(&self, recipe: &Recipe) -> Document {
        Document { cells: Pattern::from_cells(self.cells()), generation: self.age.into(), ..recipe.blank.clone() }
    }

    /// Gets ready for a pass at least. Returns false, with the world as it was, if life has spread too far.
    pub fn prepare(&mut self, shapes: &mut Shapes, stepper: &Stepper) -> Result<bool> {
        if self.age >= self.search_due {
            self.search_due = self.age + SEARCH_EVERY;
            if self.arena.room() > 0 {
                self.lift_ships(shapes, stepper)?;
            }
        }
        Ok(self.make_way() || (self.recentre() && self.make_way()))
    }

    /// Runs by itself as near to `age` as whole passes come. Returns false if the arena is too small for that.
    pub fn run_to(&mut self, age: u64, kernel: &mut Kernel, shapes: &mut Shapes, stepper: &Stepper) -> Result<bool> {
        while self.age + PASS <= age {
            if self.age >= self.ready_until && !self.prepare(shapes, stepper)? {
                return Ok(false);
            }
            kernel.pass(&mut [&mut self.arena]);
            self.age += PASS;
        }
        Ok(true)
    }

    fn lift_ships(&mut self, shapes: &mut Shapes, stepper: &Stepper) -> Result<()> {
        let age = self.age;
        self.arena.find_movers(&mut self.movers);
        while let Some(Piece { corner: (x, y), phases }) = self.movers.pop() {
            let Some(shape) = shapes.find(phases, stepper)? else { continue };
            let passes = (age / PASS) as i64;
            let origin = (x - passes * shape.course.shift.0, y - passes * shape.course.shift.1);
            let ship = Ship { bits: phases[0], shape, origin, safe_until: age };
            // A ship between two columns is found twice, and is then not clear of itself.
            if self.ships.iter().all(|other| ship.course(age).stays_clear_of(&other.course(age)))
                && ship.flip_in(&mut self.arena, age)
            {
                self.ships.push(ship);
            }
        }
        Ok(())
    }

    /// Puts back the ships that cells are near, and works out how long all is safe. Returns whether that is a pass.
    fn make_way(&mut self) -> bool {
        let age = self.age;
        let mut extent = None;
        let mut at = 0;
        while let Some(ship) = self.ships.get_mut(at) {
            if ship.safe_until <= age {
                let extent = *extent.get_or_insert_with(|| self.arena.extent());
                let passes = extent.map_or(u32::MAX.into(), |extent| ship.safe_passes(&self.arena, extent, age));
                ship.safe_until = age + PASS * passes;
            }
            if ship.safe_until > age {
                at += 1;
                continue;
            }
            if !ship.flip_in(&mut self.arena, age) {
                return false;
            }
            self.ships.swap_remove(at);
            // The others took no account of these cells.
            self.ships.iter_mut().for_each(|ship| ship.safe_until = age);
            self.ash = None;
            extent = None;
            at = 0;
        }
        let limit = self.search_due.min(age + PASS * self.arena.room());
        self.ready_until = self.ships.iter().map(|ship| ship.safe_until).fold(limit, u64::min);
        self.ready_until > age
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
        self.ships.iter_mut().for_each(|ship| ship.origin = (ship.origin.0 - dx, ship.origin.1 - dy));
        self.centre = (self.centre.0 + dx, self.centre.1 + dy);
        self.ash = None;
        true
    }

    /// Whether the cells sleep, and every ship is clear of them for good.
    pub fn has_settled(&mut self) -> bool {
        if !self.arena.is_asleep() {
            return false;
        }
        if self.ships.is_empty() {
            return true;
        }
        let span = *self.ash.get_or_insert_with(|| self.arena.bounds().map(|span| span.grown(PASS as i64)));
        let ash = span.map(|span| Course { span, shift: (0, 0) });
        ash.is_none_or(|ash| self.ships.iter().all(|ship| ship.course(self.age).stays_clear_of(&ash)))
    }

    /// Lists the codes of a world that has settled, and returns whether they are all of it. It can run no further.
    pub fn take_apart(
        &mut self,
        kernel: &mut Kernel,
        shapes: &mut Shapes,
        stepper: &Stepper,
        codes: &mut Vec<usize>,
    ) -> Result<bool> {
        if !self.arena.take_apart(kernel, &mut self.pieces) {
            return Ok(false);
        }
        codes.clear();
        codes.extend(self.ships.iter().map(|ship| ship.shape.code));
        for piece in &self.pieces {
            let Some(shape) = shapes.find(piece.phases, stepper)?.filter(|_| piece.phases[1] != 0) else {
                return Ok(false);
            };
            codes.push(shape.code);
        }
        Ok(true)
    }
}
