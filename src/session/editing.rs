//! Edits. Each reads and writes only the area that it touches, and leaves an entry in the history.

use super::clip::{self, Clip, PasteMode};
use super::{Edit, Event, Session};
use crate::count;
use crate::engine::Setup;
use crate::error::{Error, Result};
use crate::format::{self, Document};
use crate::geom::{Grid, Point, Rect};
use crate::pattern::Pattern;

const LONGEST_STROKE: i64 = 100_000;
/// A stroke is written in pieces of this many cells, so that a long diagonal does not read a huge square.
const STROKE_PIECE: usize = 256;
const LARGEST_FILL: f64 = 4e9;
/// The most 32×32 squares that are copied to the clipboard.
const LARGEST_COPY: f64 = 1e5;

/// A selection that has been moved, and the cells that it hides. They come back when it moves on.
pub struct Carried {
    clip: Clip,
    hidden: Pattern,
    /// The session's version after the move. Any other change puts the selection down for good.
    version: u64,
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
        Ok(self.runner.read(Some(&Rect::sized(&cell, 1, 1)))?.cells(&cell)?.first().map_or(0, |cell| cell.2))
    }

    /// Replaces the cells in the grid's part of `area` with what `change` makes of them.
    fn rewrite(&mut self, area: &Rect, change: impl FnOnce(&Pattern) -> Pattern) -> Result<()> {
        let Some(area) = self.setup().grid.part_of(area) else {
            return Ok(());
        };
        let before = self.runner.read(Some(&area))?;
        let after = change(&before).cropped(&area);
        if after != before {
            self.runner.write(&area, &after, &self.runner.options().budget.clone())?;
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
            self.rewrite(&area, |before| if ink == 0 { before.minus(&stroke) } else { before.overlaid(&stroke) })?;
        }
        Ok(())
    }

    fn paste(&mut self, clip: &Clip, mode: PasteMode) -> Result<()> {
        let rule = self.setup().rule.clone();
        for copy in clip.on(&self.setup().grid) {
            self.rewrite(&copy.frame, |before| copy.laid_on(before, mode, &rule))?;
        }
        Ok(())
    }

    /// The present world, with other cells.
    pub(super) fn holding(&self, cells: Pattern) -> Document {
        let Setup { rule, grid, generation, .. } = self.setup().clone();
        Document { cells, generation, ..Document::new(rule, grid) }
    }

    pub(super) fn copy(&mut self, area: &Rect) -> Result<()> {
        let cells = self.runner.read(Some(area))?;
        if cells.occupied_squares(5) > LARGEST_COPY {
            return Err(Error::limit("the selection is too large for the clipboard; save the world to a file instead"));
        }
        (self.tell)(Event::Copied(format::framed_text(&Document { grid: Grid::PLANE, ..self.holding(cells) }, area)?));
        Ok(())
    }

    /// An empty world takes the pattern's rule, as in Golly, unless that would only lose its history.
    pub(super) fn pick_up(&mut self, pattern: Document, frame: Option<Rect>, stays: bool) -> Result<()> {
        let Setup { rule, grid, .. } = self.setup().clone();
        if pattern.rule != rule && pattern.rule != rule.unmarked() && self.runner.extent()?.is_none() {
            // If the rule cannot run on this grid, the cells can still be pasted.
            self.set_world(pattern.rule.clone(), grid)
                .unwrap_or_else(|error| (self.tell)(Event::Error(error.to_string())));
        }
        let rule = self.setup().rule.clone();
        let adopted = pattern.under(rule.clone());
        let dropped = pattern.live().population() - adopted.live().population().min(pattern.live().population());
        if pattern.rule.unmarked() != rule.unmarked() {
            let mut notice = format!("this pattern is for {}, and the world's rule is {rule}", pattern.rule);
            if dropped.bits() > 0 {
                notice += &format!("; {} cells in states that it lacks are left out", count::grouped(dropped));
            }
            (self.tell)(Event::Notice(notice));
        }
        if let Some(clip) = Clip::new(adopted.cells, frame) {
            (self.tell)(Event::PickedUp { clip, stays });
        }
        Ok(())
    }

    fn carry(&mut self, area: Rect, by: &Point) -> Result<()> {
        let to = area.moved(by);
        if !self.setup().grid.holds(&to) {
            return Err(Error::input("the selection would leave the grid"));
        }
        let carried = self.carried.take().filter(|last| last.version == self.version && last.clip.frame == area);
        let (clip, hidden) = match carried {
            Some(Carried { clip, hidden, .. }) => (clip, hidden),
            None => (Clip { cells: self.runner.read(Some(&area))?, frame: area.clone() }, Pattern::default()),
        };
        self.rewrite(&area, |_| hidden)?;
        let (clip, mut hidden) = (clip.moved(by), Pattern::default());
        self.rewrite(&to, |before| {
            hidden = before.clone();
            before.overlaid(&clip.cells)
        })?;
        self.carried = Some(Carried { clip, hidden, version: self.version });
        Ok(())
    }

    /// Steps an area's cells as if the others were not there. None leaves it.
    fn advance_inside(&mut self, area: &Rect) -> Result<()> {
        let part = self.runner.read(Some(area))?;
        let next = clip::advanced(&self.holding(part), self.runner.options())?;
        self.rewrite(area, |_| next)
    }

    /// Steps the cells outside an area as if its own were not there. None enters it.
    fn advance_outside(&mut self, area: &Rect) -> Result<()> {
        let part = self.runner.read(None)?.without(area);
        let next = clip::advanced(&self.holding(part.clone()), self.runner.options())?;
        let changed = Rect::around(part.bounds().into_iter().chain(next.bounds()));
        changed.map_or(Ok(()), |all| self.rewrite(&all, |before| next.without(area).overlaid(&before.cropped(area))))
    }

    pub(super) fn edit(&mut self, edit: Edit) -> Result<()> {
        // The way ahead may lead through edits that this one replaces. A running world finds its way again.
        self.route.clear();
        let before = self.mark();
        self.undo_step_open &= matches!(edit, Edit::Stroke { .. } | Edit::Move { continues: true, .. });
        let outcome = match edit {
            Edit::Touch { cell, state } => {
                let state = state.min((self.setup().rule.states() - 1) as u8);
                self.ink = if self.state_at(&cell)? == state { 0 } else { state };
                self.draw(vec![cell])
            }
            Edit::Stroke { from, to } => line(&from, &to).and_then(|cells| self.draw(cells)),
            Edit::Paste(clip, mode) => self.paste(&clip, mode),
            Edit::Move { area, by, .. } => self.carry(area, &by),
            Edit::Advance(area) => self.advance_inside(&area),
            Edit::AdvanceOutside(area) => self.advance_outside(&area),
            Edit::ClearOutside(area) => {
                self.runner.extent()?.map_or(Ok(()), |all| self.rewrite(&all, |before| before.cropped(&area)))
            }
            Edit::Clear(area) => self.rewrite(&area, |_| Pattern::default()),
            Edit::Cut(area) => self.copy(&area).and_then(|()| self.rewrite(&area, |_| Pattern::default())),
            Edit::Fill(area, soup) => {
                let span = area.span_from(&area.corner());
                if span.area() > LARGEST_FILL {
                    return Err(Error::limit(
                        "the selection is too large to fill; make a new soup from the World panel instead",
                    ));
                }
                let cells = soup.under(&self.setup().rule).pattern(span, &self.runner.options().budget.share(0.3))?;
                self.rewrite(&area, |_| cells.moved(&area.corner()))
            }
            Edit::Orient(area, orientation) => {
                let to = clip::oriented_area(&area, orientation);
                if !self.setup().grid.holds(&to) {
                    return Err(Error::input("the selection would not fit in the grid if it were turned"));
                }
                self.rewrite(&area.union(&to), |before| {
                    let inside = Clip { cells: before.cropped(&area), frame: area.clone() };
                    before.difference(&inside.cells).overlaid(&inside.oriented(orientation).cells)
                })
            }
        };
        // A whole stroke or drag is one step to undo, taken when it first changes a cell.
        if self.now() != before.moment && !std::mem::replace(&mut self.undo_step_open, true) {
            self.history.remember(before);
        }
        outcome
    }
}
