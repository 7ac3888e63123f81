//! Small objects, recognised by their bits.

use crate::analysis::island::{self, Cell, Cycle, Stepper};
use crate::error::Result;
use crate::geom::{Span, set_bits};
use rustc_hash::FxHashMap;

/// The short cuts follow only ships whose period divides this, as the glider's and the common ships' do.
pub const SHIP_PERIOD: i64 = 4;
/// Objects whose boxes are this far apart count as separate in the full proof too, which rounds a ship's box outwards.
pub const CLEARANCE: i64 = 4;
const MOST_REMEMBERED: usize = 1 << 13;

/// The cells of a square of 8×8, a byte for each row, with its corner at (x, y).
pub fn cells_at(bits: u64, (x, y): (i64, i64)) -> impl Iterator<Item = Cell> {
    set_bits(bits).map(move |bit| (x + i64::from(bit % 8), y + i64::from(bit / 8), 1))
}

/// A box that moves by `shift` every `SHIP_PERIOD` generations.
#[derive(Clone, Copy)]
pub struct Course {
    pub span: Span,
    pub shift: (i64, i64),
}

impl Course {
    /// The box of a cycle's phases over `SHIP_PERIOD` generations.
    pub fn of(cycle: &Cycle) -> Course {
        let cells: Vec<Cell> = (0..=SHIP_PERIOD).flat_map(|time| cycle.at(time)).collect();
        let laps: i64 = SHIP_PERIOD / cycle.period();
        Course { span: island::bounds(&cells), shift: (laps * cycle.shift.0, laps * cycle.shift.1) }
    }

    /// Whether the two are apart along an axis on which they never come closer.
    pub fn stays_clear_of(&self, other: &Course) -> bool {
        let is_ahead = |a: &Course, b: &Course| {
            (a.span.left >= b.span.right + CLEARANCE && a.shift.0 >= b.shift.0)
                || (a.span.top >= b.span.bottom + CLEARANCE && a.shift.1 >= b.shift.1)
        };
        is_ahead(self, other) || is_ahead(other, self)
    }
}

/// One object, in one phase and orientation.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Its index in [`Shapes::codes`].
    pub code: usize,
    /// From the corner of its square.
    pub course: Course,
}

#[derive(Default)]
pub struct Shapes {
    known: FxHashMap<[u64; 2], Option<Shape>>,
    pub codes: Vec<String>,
}

impl Shapes {
    /// The object that keeps to these two phases, or if the second is empty the ship that has the first.
    pub fn find(&mut self, phases: [u64; 2], stepper: &Stepper) -> Result<Option<Shape>> {
        if let Some(&shape) = self.known.get(&phases) {
            return Ok(shape);
        }
        let cells: Vec<Cell> = cells_at(phases[0], (0, 0)).collect();
        let fits = |cycle: &Cycle| match (cycle.shift, phases[1]) {
            ((0, 0), next) => cycle.period() <= 2 && cycle.at(1).eq(cells_at(next, (0, 0))),
            (_, next) => next == 0 && SHIP_PERIOD % cycle.period() == 0,
        };
        let shape = match stepper.cycle(&cells, false, SHIP_PERIOD)?.filter(fits) {
            Some(cycle) if stepper.objects(&cycle, false)?.len() == 1 => stepper
                .apgcode(&cycle, false)
                .map(|code| Shape { code: self.index_of(code), course: Course::of(&cycle) }),
            _ => None,
        };
        if self.known.len() >= MOST_REMEMBERED {
            self.known.clear();
        }
        self.known.insert(phases, shape);
        Ok(shape)
    }

    fn index_of(&mut self, code: String) -> usize {
        self.codes.iter().position(|known| *known == code).unwrap_or_else(|| {
            self.codes.push(code);
            self.codes.len() - 1
        })
    }
}
