//! Copied cells, and how they are turned and pasted.

use crate::analysis;
use crate::count;
use crate::engine::{Options, Purpose};
use crate::error::{Error, Result};
use crate::format::Document;
use crate::geom::{FLAT_LIMIT, Grid, Point, Rect};
use crate::pattern::{Combine, Pattern};
use crate::rule::{Lattice, Orientation, Rule};
use num_bigint::BigInt;

/// The most cells that are turned on a hexagonal lattice, where each is moved by itself.
const MOST_HEXAGONS: u32 = 5_000_000;

/// Cells with the rectangle that they were copied in.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    pub cells: Pattern,
    pub frame: Rect,
}

/// Where an area ends up when it is flipped or turned about its centre. Four quarter turns bring it back.
fn oriented_area(area: &Rect, orientation: Orientation) -> Rect {
    if !orientation.swap {
        return area.clone();
    }
    let half_difference = (BigInt::from(area.width()) - BigInt::from(area.height())) / 2;
    Rect::sized(&Point::new(&area.left + &half_difference, &area.top - &half_difference), area.height(), area.width())
}

/// The cells of a world one generation on, for an edit that leaves the generation as it is.
pub fn advanced(world: &Document, options: &Options) -> Result<Pattern> {
    if world.rule.alternates() {
        return Err(Error::input(format!("the background of {} flashes, so no part can advance alone", world.rule)));
    }
    Ok(analysis::later(
        world,
        1,
        &Options { interactive: false, ..options.suited_to(Purpose::OneStep, &world.clone().into()) },
    )?
    .cells)
}

impl Clip {
    /// The frame is made large enough to hold the cells. `None` if there is neither.
    pub fn new(cells: Pattern, frame: Option<Rect>) -> Option<Clip> {
        Some(Clip { frame: Rect::around(frame.into_iter().chain(cells.bounds()))?, cells })
    }

    pub fn moved(&self, by: &Point) -> Clip {
        Clip { cells: self.cells.moved(by), frame: self.frame.moved(by) }
    }

    /// Flipped or turned about its centre, in a way that the lattice has.
    pub fn oriented(&self, orientation: Orientation, lattice: Lattice) -> Result<Clip> {
        match lattice {
            Lattice::Square => Ok(self.oriented_squares(orientation)),
            Lattice::Hexagonal => self.oriented_hexagons(orientation),
            Lattice::Triangular => self.flipped_triangles(orientation),
        }
    }

    fn oriented_squares(&self, orientation: Orientation) -> Clip {
        let frame = oriented_area(&self.frame, orientation);
        let cells = self.cells.oriented(orientation, &self.frame).moved(&frame.corner().minus(&self.frame.corner()));
        Clip { cells, frame }
    }

    /// A turn is a sixth of a circle, and a flip is as it looks. No rectangle stays one, so the frame shrinks to the cells.
    fn oriented_hexagons(&self, orientation: Orientation) -> Result<Clip> {
        let place: fn(i64, i64) -> (i64, i64) = match orientation {
            Orientation::CLOCKWISE => |x, y| (x - y, x),
            Orientation::ANTICLOCKWISE => |x, y| (y, y - x),
            Orientation::FLIP_X => |x, y| (y - x, y),
            Orientation::FLIP_Y => |x, y| (x - y, -y),
            _ => return Err(Error::input("hexagons cannot be turned that way")),
        };
        let Some(bounds) = self.cells.bounds() else { return Ok(self.clone()) };
        if self.cells.population() > MOST_HEXAGONS.into()
            || bounds.width() + bounds.height() > (FLAT_LIMIT as u64).into()
        {
            return Err(Error::limit(format!(
                "at most {} hexagons can be turned, within 2^60 cells",
                count::grouped(MOST_HEXAGONS)
            )));
        }
        let placed = self.cells.cells(&bounds.middle())?.into_iter().map(|(x, y, state)| {
            let (x, y) = place(x, y);
            (x, y, state)
        });
        let cells = Pattern::from_cells(placed);
        let frame = cells.bounds().expect("there are as many cells as there were");
        let by = bounds.middle().minus(&frame.middle());
        Ok(Clip { cells, frame }.moved(&by))
    }

    /// A flip takes triangles to places that point the other way, unless it is one column over.
    fn flipped_triangles(&self, orientation: Orientation) -> Result<Clip> {
        let Rect { left, top, right, bottom } = &self.frame;
        let is_off = match orientation {
            Orientation::FLIP_X => (left + right).bit(0),
            Orientation::FLIP_Y => !(top + bottom).bit(0),
            _ => return Err(Error::input("triangles can be flipped, and not turned")),
        };
        // The second flip takes the same step back.
        let step = if left.bit(0) { -1 } else { 1 };
        Ok(self.oriented_squares(orientation).moved(&Point::new(if is_off { step } else { 0 }, 0)))
    }

    /// One generation on, alone on the plane. A frame with no margin keeps to the cells, and any other only grows.
    pub fn advanced(&self, rule: &Rule, options: &Options) -> Result<Clip> {
        let alone = Document { cells: self.cells.clone(), ..Document::new(rule.clone(), rule.fitted(Grid::PLANE)?) };
        let cells = advanced(&alone, options)?;
        let frame = Some(self.frame.clone()).filter(|frame| Some(frame) != self.cells.bounds().as_ref());
        Ok(Clip::new(cells, frame).unwrap_or(Clip { cells: Pattern::default(), frame: self.frame.clone() }))
    }

    /// The copies that a grid gets. On a torus, what hangs over one edge comes in at the other.
    pub fn on(&self, grid: &Grid) -> Vec<Clip> {
        grid.moves_onto(&self.frame).iter().map(|by| self.moved(by)).collect()
    }

    /// `under` with the clip pasted on it.
    pub fn laid_on(&self, under: &Pattern, mode: Combine, rule: &Rule) -> Pattern {
        under.combined(&self.cells.within_states(rule.states()), &self.frame, mode)
    }
}
