//! The shapes that the builder's tools make. Each is worked out from cells alone.

use super::Clip;
use crate::budget::Budget;
use crate::count;
use crate::error::{Error, Result};
use crate::geom::{Grid, Point, Rect};
use crate::pattern::Pattern;
use crate::rule::{Lattice, Rule};
use num_bigint::BigInt;

const LONGEST_LINE: i64 = 100_000;
/// A flood reaches this far from where it starts, at most.
pub const FLOOD_REACH: i64 = 2048;

/// The cells of a straight line, with no gaps.
pub fn line(from: &Point, to: &Point) -> Result<Vec<Point>> {
    let offset = to.minus(from).flat().filter(|(dx, dy)| dx.abs().max(dy.abs()) <= LONGEST_LINE);
    let too_long = || Error::limit(format!("a line can have {} cells; zoom in to draw", count::grouped(LONGEST_LINE)));
    let (dx, dy) = offset.ok_or_else(too_long)?;
    let steps = dx.abs().max(dy.abs()).max(1);
    let along = |length: i64, step: i64| (2 * length * step + steps).div_euclid(2 * steps);
    Ok((0..=steps).map(|step| from.plus(&Point::new(along(dx, step), along(dy, step)))).collect())
}

/// Dead cells come alive, and cells in any other state die.
pub fn inverted(cells: &Pattern, area: &Rect) -> Pattern {
    Pattern::default().inverted(area).minus(cells)
}

/// The cells as a grid holds them. It is an error if any would be lost.
pub fn wrapped(cells: &Pattern, grid: &Grid) -> Result<Pattern> {
    cells.wrapped_onto(grid).ok_or_else(|| Error::input("some cells would leave the grid"))
}

/// Copies of a tile all over an area, `gap` apart, with the first in its top-left corner.
pub fn tiled(tile: &Clip, area: &Rect, gap: &Point, budget: &Budget) -> Result<Pattern> {
    if gap.x < BigInt::ZERO || gap.y < BigInt::ZERO {
        return Err(Error::input("the gap between tiles cannot be negative"));
    }
    let mut cells = tile.cells.moved(&area.corner().minus(&tile.frame.corner())).cropped(area);
    let across = Point::new(BigInt::from(tile.frame.width()) + &gap.x, 0);
    let down = Point::new(0, BigInt::from(tile.frame.height()) + &gap.y);
    // Each round doubles the copies, so the rounds are few however large the area is.
    for mut step in [across, down] {
        while area.has(&area.corner().plus(&step)) {
            budget.check_memory("tiling the selection", 6.0 * cells.bytes())?;
            cells = cells.overlaid(&cells.moved(&step).cropped(area));
            step = step.plus(&step);
        }
    }
    Ok(cells)
}

/// The cells that share a side with one.
fn touching(lattice: Lattice, points_up: bool) -> &'static [(i64, i64)] {
    match lattice {
        Lattice::Square => &[(-1, 0), (1, 0), (0, -1), (0, 1)],
        Lattice::Hexagonal => &[(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, 1)],
        Lattice::Triangular if points_up => &[(-1, 0), (1, 0), (0, 1)],
        Lattice::Triangular => &[(-1, 0), (1, 0), (0, -1)],
    }
}

/// A flood fill, which stays within `bounds`.
pub struct Flood<'a> {
    pub start: &'a Point,
    pub state: u8,
    pub bounds: &'a Rect,
    pub rule: &'a Rule,
    pub grid: &'a Grid,
}

impl Flood<'_> {
    /// The cells that it can reach. `None` if it starts outside its bounds.
    pub fn area(&self) -> Option<Rect> {
        let reach = Rect::spanning(self.start, self.start).grown(FLOOD_REACH);
        reach.intersection(self.bounds).filter(|area| area.has(self.start))
    }

    /// What becomes of the cells of [`Self::area`].
    pub fn spread(&self, cells: &Pattern, area: &Rect, budget: &Budget) -> Result<Pattern> {
        let corner = area.corner();
        let inside = area.span_from(&corner);
        let bounds = self.bounds.span_from(&corner);
        let mut states = Vec::new();
        cells.for_each_row(area, budget, |row| {
            states.extend_from_slice(row);
            Ok(())
        })?;
        let index = |x: i64, y: i64| (y * inside.width() + x) as usize;
        let (x, y) = self.start.minus(&corner).flat().expect("the start is in the area");
        let old = std::mem::replace(&mut states[index(x, y)], self.state);
        let mut front = std::collections::VecDeque::from_iter((old != self.state).then_some((x, y)));
        let lattice = self.rule.lattice();
        let corner_points_up = self.rule.points_up(self.grid, &corner);
        while let Some((x, y)) = front.pop_front() {
            let points_up = corner_points_up == ((x + y) % 2 == 0);
            for (x, y) in touching(lattice, points_up).iter().map(|(dx, dy)| (x + dx, y + dy)) {
                if !inside.has(x, y) && bounds.has(x, y) {
                    let reach = count::grouped(FLOOD_REACH);
                    return Err(Error::limit(format!(
                        "the fill would reach more than {reach} cells from where it starts"
                    )));
                } else if inside.has(x, y) && states[index(x, y)] == old {
                    states[index(x, y)] = self.state;
                    front.push_back((x, y));
                }
            }
        }
        Ok(Pattern::from_array(&states, inside.width() as usize, self.rule.planes(), budget)?.moved(&corner))
    }
}
