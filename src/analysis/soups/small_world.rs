//! A soup under way in an [`Arena`].
//!
//! A ship is lifted out of the cells as soon as it is seen, and flies on as a mere position. If anything comes near, it
//! is put back. Each thing that needs checking says how long it is safe for, so most passes check nothing.

use super::shapes::{Course, SHIP_PERIOD, Shapes, cells_at};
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

/// Ships that fly close together are sought at this interval, among the cells outside the middle of the arena.
const CONVOY_SEARCH_EVERY: u64 = 64;
const MIDDLE: Span = Span { left: -170, top: -170, right: 170, bottom: 170 };
/// The longest side of a convoy's course, and the empty cells that it must have around it.
const CONVOY_SIDE: i64 = 21;
const CONVOY_GAP: i64 = 8;

/// A ship, or a convoy of them.
#[derive(Clone)]
struct Ship {
    /// From its corner.
    cells: Vec<(i64, i64)>,
    course: Course,
    /// See [`Shape::code`](super::shapes::Shape::code). A convoy has none.
    code: Option<usize>,
    /// Where its corner would have been at age 0.
    origin: (i64, i64),
    /// The age until which no cell can touch it.
    safe_until: u64,
}

impl Ship {
    fn corner(&self, age: u64) -> (i64, i64) {
        let passes = (age / PASS) as i64;
        let (dx, dy) = self.course.shift;
        (self.origin.0 + passes * dx, self.origin.1 + passes * dy)
    }

    fn course(&self, age: u64) -> Course {
        let (x, y) = self.corner(age);
        Course { span: self.course.span.moved(x, y), ..self.course }
    }

    fn cells_at(&self, age: u64) -> impl Iterator<Item = (i64, i64)> {
        let (left, top) = self.corner(age);
        self.cells.iter().map(move |(x, y)| (left + x, top + y))
    }

    /// Puts it in the arena or takes it out, unless it is too near the rim.
    fn flip_in(&self, arena: &mut Arena, age: u64) -> bool {
        let span = self.course(age).span;
        let fits = span.meet(&ROOM) == span;
        if fits {
            arena.flip(span, self.cells_at(age));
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
    /// The age of the next search for ships, and the earliest of one for convoys.
    search_due: u64,
    convoy_search_due: u64,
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
            convoy_search_due: 0,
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
        self.convoy_search_due = 0;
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
        self.arena.population() + self.ships.iter().map(|ship| ship.cells.len() as u32).sum::<u32>()
    }

    /// The world's cells, with those that have been taken out of the arena as ships or pieces.
    pub fn cells(&self) -> Vec<Cell> {
        let mut cells = self.arena.cells();
        cells.extend(self.ships.iter().flat_map(|ship| ship.cells_at(self.age)).map(|(x, y)| (x, y, 1)));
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
            let room = self.arena.room();
            if room > 0 {
                self.lift_ships(shapes, stepper)?;
            }
            if room < CONVOY_SEARCH_EVERY / PASS && self.age >= self.convoy_search_due {
                self.convoy_search_due = self.age + CONVOY_SEARCH_EVERY;
                self.lift_convoys(stepper)?;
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
            kernel.pass(&mut [&mut self.arena], PASS);
            self.age += PASS;
        }
        Ok(true)
    }

    fn lift_ships(&mut self, shapes: &mut Shapes, stepper: &Stepper) -> Result<()> {
        self.arena.find_movers(&mut self.movers);
        while let Some(Piece { corner, phases }) = self.movers.pop() {
            if let Some(shape) = shapes.find(phases, stepper)? {
                self.lift(corner, cells_at(phases[0], (0, 0)), shape.course, Some(shape.code));
            }
        }
        Ok(())
    }

    /// Without this, two gliders side by side would stretch the world until it outgrew the arena.
    fn lift_convoys(&mut self, stepper: &Stepper) -> Result<()> {
        let mut cells = self.arena.cells();
        cells.retain(|&(x, y, _)| !MIDDLE.has(x, y));
        island::sort(&mut cells);
        for cells in island::clusters(&cells, CONVOY_GAP) {
            let fits = |span: Span| span.width().max(span.height()) <= CONVOY_SIDE;
            if fits(island::bounds(&cells))
                && let Some(cycle) = stepper.cycle(&cells, false, SHIP_PERIOD)?
                && cycle.shift != (0, 0)
                && SHIP_PERIOD % cycle.period() == 0
                && fits(Course::of(&cycle).span)
            {
                self.lift((0, 0), cells.into_iter(), Course::of(&cycle), None);
            }
        }
        Ok(())
    }

    /// Takes a ship out of the arena, unless it may meet another. Its cells and course count from `corner`.
    fn lift(&mut self, corner: (i64, i64), cells: impl Iterator<Item = Cell>, course: Course, code: Option<usize>) {
        let age = self.age;
        let passes = (age / PASS) as i64;
        let origin = (corner.0 - passes * course.shift.0, corner.1 - passes * course.shift.1);
        let ship = Ship { cells: cells.map(|(x, y, _)| (x, y)).collect(), course, code, origin, safe_until: age };
        // A ship between two columns is found twice, and is then not clear of itself.
        let is_clear = self.ships.iter().all(|other| ship.course(age).stays_clear_of(&other.course(age)));
        if is_clear && ship.flip_in(&mut self.arena, age) {
            self.ships.push(ship);
        }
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
        if self.ships.iter().any(|ship| ship.code.is_none()) || !self.arena.take_apart(kernel, &mut self.pieces) {
            return Ok(false);
        }
        codes.clear();
        codes.extend(self.ships.iter().filter_map(|ship| ship.code));
        for piece in &self.pieces {
            let Some(shape) = shapes.find(piece.phases, stepper)?.filter(|_| piece.phases[1] != 0) else {
                return Ok(false);
            };
            codes.push(shape.code);
        }
        Ok(true)
    }
}
