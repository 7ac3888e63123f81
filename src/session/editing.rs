//! Edits. Each reads and writes only the area that it touches, and leaves an entry in the history.

use super::{Edit, Event, Session};
use crate::error::{Error, Result};
use crate::format::{Document, Format};
use crate::geom::{Grid, Point, Rect};
use crate::pattern::Pattern;
use crate::rule::Orientation;
use num_bigint::BigInt;

const LONGEST_STROKE: i64 = 100_000;
/// A stroke is written in pieces of this many cells, so that a long diagonal does not read a huge square.
const STROKE_PIECE: usize = 256;
const LARGEST_FILL: f64 = 4e9;
/// The most 32×32 squares that are copied to the clipboard.
const LARGEST_COPY: f64 = 1e5;

/// Where an area ends up when it is flipped or turned about its centre. Four quarter turns bring it back.
pub fn oriented_area(area: &Rect, orientation: Orientation) -> Rect {
    if !orientation.swap {
        return area.clone();
    }
    let half_difference = (BigInt::from(area.width()) - BigInt::from(area.height())) / 2;
    Rect::sized(&Point::new(&area.left + &half_difference, &area.top - &half_difference), area.height(), area.width())
}

/// The cells of a straight line, with no gaps.
fn line(from: &Point, to: &Point) -> Result<Vec<Point>> {
    let offset = to.minus(from).flat().filter(|(dx, dy)| dx.abs().max(dy.abs()) <= LONGEST_STROKE);
    let (dx, dy) = offset.ok_or_else(|| Error::input("zoom in to draw"))?;
    let steps = dx.abs().max(dy.abs()).max(1);
    let along = |length: i64, step: i64| (2 * length * step + steps).div_euclid(2 * steps);
    Ok((0..=steps).map(|step| from.plus(&Point::new(along(dx, step), along(dy, step)))).collect())
}

impl Session {
    pub(super) fn state_at(&mut self, cell: &Point) -> Result<u8> {
        let cell = self.setup().grid.wrapped(cell);
        Ok(self.runner.engine.read(Some(&Rect::sized(&cell, 1, 1)))?.cells(&cell)?.first().map_or(0, |cell| cell.2))
    }

    /// Replaces the cells in the grid's part of `area` with what `change` makes of them.
    fn rewrite(&mut self, area: &Rect, change: impl FnOnce(&Pattern) -> Pattern) -> Result<()> {
        let Some(area) = self.setup().grid.rect().map_or(Some(area.clone()), |grid| grid.intersection(area)) else {
            return Ok(());
        };
        let before = self.runner.engine.read(Some(&area))?;
        let after = change(&before).cropped(&area);
        if after != before {
            self.runner.engine.write(&area, &after)?;
            if self.history.has_edits_ahead() {
                self.leave_later_edits();
            }
            self.history.add_edit(self.runner.generation().clone(), area, before, after);
            self.version += 1;
        }
        Ok(())
    }

    fn draw(&mut self, cells: Vec<Point>) -> Result<()> {
        let (grid, ink) = (self.setup().grid, self.ink);
        let cells: Vec<Point> = cells.iter().map(|cell| grid.wrapped(cell)).collect();
        let touch = |a: &Point, b: &Point| a.minus(b).flat().is_some_and(|(dx, dy)| dx.abs().max(dy.abs()) <= 1);
        for piece in cells.chunk_by(touch).flat_map(|unbroken| unbroken.chunks(STROKE_PIECE)) {
            let offsets = piece.iter().filter_map(|cell| cell.minus(&piece[0]).flat());
            let stroke = Pattern::from_cells(offsets.map(|(x, y)| (x, y, ink.max(1)))).moved(&piece[0]);
            let area = stroke.bounds().expect("a piece has a cell");
            self.rewrite(&area, |before| {
                if ink == 0 { before.overlaid(&stroke).difference(&stroke) } else { before.overlaid(&stroke) }
            })?;
        }
        Ok(())
    }

    /// On a torus, what hangs over one edge comes in at the other.
    fn paste(&mut self, cells: &Pattern) -> Result<()> {
        let (grid, cells) = (self.setup().grid, cells.within_states(self.setup().rule.states()));
        let Some(bounds) = cells.bounds() else { return Ok(()) };
        let cells = cells.moved_to(&grid.wrapped(&bounds.corner()));
        let laps = |wraps: bool, side: i64| if wraps { vec![0, -side] } else { vec![0] };
        for dy in laps(grid.wraps_in_view().1, grid.height()) {
            for copy in
                laps(grid.wraps_in_view().0, grid.width()).into_iter().map(|dx| cells.moved(&Point::new(dx, dy)))
            {
                self.rewrite(&copy.bounds().unwrap_or(bounds.clone()), |before| before.overlaid(&copy))?;
            }
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, area: &Rect) -> Result<()> {
        let cells = self.runner.engine.read(Some(area))?;
        if cells.occupied_squares(5) > LARGEST_COPY {
            return Err(Error::limit("the selection is too large for the clipboard; save the world to a file instead"));
        }
        let clip = Document {
            cells: cells.moved_to(&Point::default()),
            ..Document::new(self.setup().rule.clone(), Grid::PLANE)
        };
        // The first line is a position, which means nothing to whatever pastes this.
        let text = Format::Rle.text(&clip)?;
        (self.tell)(Event::Copied(text.split_once('\n').map_or(&*text, |(_, rest)| rest).into()));
        Ok(())
    }

    pub(super) fn edit(&mut self, edit: Edit) -> Result<()> {
        // The way ahead may lead through edits that this one replaces. A running world finds its way again.
        self.route.clear();
        let before = self.mark();
        self.undo_step_open &= matches!(edit, Edit::Stroke { .. });
        let outcome = match edit {
            Edit::Touch { cell, state } => {
                let state = state.min((self.setup().rule.states() - 1) as u8);
                self.ink = if self.state_at(&cell)? == state { 0 } else { state };
                self.draw(vec![cell])
            }
            Edit::Stroke { from, to } => line(&from, &to).and_then(|cells| self.draw(cells)),
            Edit::Paste(cells) => self.paste(&cells),
            Edit::Clear(area) => self.rewrite(&area, |_| Pattern::default()),
            Edit::Cut(area) => self.copy(&area).and_then(|()| self.rewrite(&area, |_| Pattern::default())),
            Edit::Fill(area, soup) => {
                let span = area.span_from(&area.corner());
                if span.area() > LARGEST_FILL {
                    return Err(Error::limit(
                        "the selection is too large to fill; make a new soup from the World panel instead",
                    ));
                }
                let cells = soup.under(&self.setup().rule).pattern(span, &self.runner.options.budget.share(0.3))?;
                self.rewrite(&area, |_| cells.moved(&area.corner()))
            }
            Edit::Orient(area, orientation) => {
                let to = oriented_area(&area, orientation);
                if self.setup().grid.rect().is_some_and(|grid| !grid.contains(&to)) {
                    return Err(Error::input("the selection would not fit in the grid if it were turned"));
                }
                self.rewrite(&area.union(&to), |before| {
                    let inside = before.cropped(&area);
                    before
                        .difference(&inside)
                        .overlaid(&inside.oriented(orientation, &area).moved(&to.corner().minus(&area.corner())))
                })
            }
        };
        // A whole stroke is one step to undo, taken when it first changes a cell.
        if self.now() != before.moment && !std::mem::replace(&mut self.undo_step_open, true) {
            self.history.remember(before);
        }
        outcome
    }
}
