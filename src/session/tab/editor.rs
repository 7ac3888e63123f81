//! The selection, and edits. Each edit reads and writes only the area that it touches, and leaves an entry in the history.

use super::{Tab, Usage};
use crate::error::{Error, Result};
use crate::export::whole_area;
use crate::format::{Document, Info};
use crate::geom::{Point, Rect};
use crate::pattern::{Combine, Pattern};
use crate::rule::{Colour, Orientation};
use crate::session::clip::{self, Clip};
use crate::session::{Edit, Machine, tools};
use crate::soup::Soup;
use std::sync::Arc;

/// A stroke is written in pieces of this many cells, so that a long diagonal does not read a huge square.
const STROKE_PIECE: usize = 256;
/// The most cells that are filled, inverted or tiled at once.
const LARGEST_FILL: f64 = 4e9;
/// The share of a tab's memory that new cells may take before they are in its engine.
const FILL_SHARE: f64 = 0.3;
pub(super) const DROPS_LATER_EDITS: &str =
    "changing the past drops the edits of later generations; undo brings them back";

/// A world's name, author and comments.
#[derive(Clone)]
pub struct Notes {
    pub info: Arc<Info>,
    /// The number of the edit that last changed them, or 0.
    pub edit: u64,
}

/// What undo brings back besides the cells.
#[derive(Clone)]
pub struct Context {
    pub selection: Option<Rect>,
    pub notes: Notes,
    /// See [`Status::title`](crate::session::Status::title).
    pub title: Option<Arc<str>>,
    pub colours: Option<Arc<[Colour]>>,
}

impl PartialEq for Context {
    fn eq(&self, other: &Context) -> bool {
        self.selection == other.selection && self.notes.edit == other.notes.edit
    }
}

/// A selection that has been moved, and the cells that it hides. They come back when it moves on.
struct Carried {
    clip: Clip,
    hidden: Pattern,
    /// The world's version after the move. Any other change puts the selection down for good.
    version: u64,
}

pub struct Editor {
    pub context: Context,
    /// The state that the present stroke draws.
    ink: u8,
    /// Whether the present stroke or drag has made its undo step.
    has_undo_step: bool,
    carried: Option<Carried>,
}

impl Editor {
    pub fn new(info: Info) -> Editor {
        Editor::with(Context {
            selection: None,
            notes: Notes { info: info.into(), edit: 0 },
            title: None,
            colours: None,
        })
    }

    fn with(context: Context) -> Editor {
        Editor { context, ink: 1, has_undo_step: false, carried: None }
    }

    pub fn duplicate(&self) -> Editor {
        Editor::with(self.context.clone())
    }
}

fn check_fill(area: &Rect) -> Result<()> {
    if area.span_from(&area.corner()).area() > LARGEST_FILL {
        return Err(Error::limit("the selection is too large to fill: the limit is 4 billion cells"));
    }
    Ok(())
}

impl Tab {
    pub fn selection(&self) -> Option<&Rect> {
        self.editor.context.selection.as_ref()
    }

    pub(in crate::session) fn select(&mut self, area: Option<Rect>) {
        self.editor.context.selection = area.and_then(|area| self.timeline.setup().grid.part_of(&area));
    }

    /// All the cells, or all of a bounded grid that has none.
    pub(in crate::session) fn select_all(&mut self) -> Result<()> {
        let grid = self.timeline.setup().grid;
        let extent = self.timeline.runner.extent()?;
        self.select(extent.or_else(|| grid.is_finite().then(|| whole_area(&grid, None))));
        Ok(())
    }

    /// An area's cells have gone elsewhere, and the selection goes with them if it is that area.
    fn move_selection(&mut self, from: &Rect, to: Rect) {
        if self.selection() == Some(from) {
            self.select(Some(to));
        }
    }

    pub(in crate::session) fn state_at(&mut self, cell: &Point) -> Result<u8> {
        let cell = self.timeline.setup().grid.wrapped(cell);
        let found = self.timeline.runner.read(Some(&Rect::sized(&cell, 1, 1)))?.cells(&cell)?;
        Ok(found.first().map_or(0, |cell| cell.2))
    }

    /// The nearest state that the rule has.
    fn known_state(&self, state: u8) -> u8 {
        state.min((self.timeline.setup().rule.states() - 1) as u8)
    }

    /// What drawing `state` on a cell leaves there: it erases a cell that has that state already.
    fn ink_for(&mut self, cell: &Point, state: u8) -> Result<u8> {
        let state = self.known_state(state);
        Ok(if self.state_at(cell)? == state { 0 } else { state })
    }

    fn rewrite(&mut self, area: &Rect, change: impl FnOnce(&Pattern) -> Pattern) -> Result<()> {
        self.timeline.rewrite(area, |before| Ok(change(before)))
    }

    pub(in crate::session) fn edit(&mut self, edit: Edit, machine: &Machine) -> Result<()> {
        self.timeline.halt();
        let before = self.undo_point();
        let had_later_edits = self.timeline.history.has_edits_ahead();
        self.editor.has_undo_step &= matches!(edit, Edit::Stroke { .. } | Edit::Move { continues: true, .. });
        let outcome = self.apply(edit, machine);
        let has_changed_cells = self.timeline.now() != before.moment;
        if has_changed_cells && had_later_edits {
            machine.notify(DROPS_LATER_EDITS);
        }
        // A whole stroke or drag is one step to undo, taken when it first changes something.
        if (has_changed_cells || self.editor.context != before.context) && !self.editor.has_undo_step {
            self.editor.has_undo_step = true;
            self.remember(before, Usage::Edited);
        }
        outcome
    }

    fn apply(&mut self, edit: Edit, machine: &Machine) -> Result<()> {
        match edit {
            Edit::Touch { cell, state } => {
                self.editor.ink = self.ink_for(&cell, state)?;
                self.draw(vec![cell], self.editor.ink)
            }
            Edit::Stroke { from, to } => self.draw(tools::line(&from, &to)?, self.editor.ink),
            Edit::Line { from, to, state } => self.draw(tools::line(&from, &to)?, self.known_state(state)),
            Edit::Flood { cell, state } => self.flood(&cell, state),
            Edit::Paste(clip, mode) => self.paste(&clip, mode),
            Edit::Move { area, by, .. } => self.carry(area, &by),
            Edit::Shift(by) => self.shift(&by),
            Edit::Advance(area) => self.advance_inside(&area, machine),
            Edit::AdvanceOutside(area) => self.advance_outside(&area, machine),
            Edit::Clear(area) => self.rewrite(&area, |_| Pattern::default()),
            Edit::ClearOutside(area) => {
                let Some(all) = self.timeline.runner.extent()? else { return Ok(()) };
                self.rewrite(&all, |before| before.cropped(&area))
            }
            Edit::Fill(area, soup) => self.fill(&area, &soup),
            Edit::Invert(area) => {
                check_fill(&area)?;
                self.rewrite(&area, |before| tools::inverted(before, &area))
            }
            Edit::Tile { area, with, gap } => self.tile(&area, with, &gap),
            Edit::Orient(area, orientation) => self.orient(area, orientation),
        }
    }

    fn draw(&mut self, cells: Vec<Point>, ink: u8) -> Result<()> {
        let grid = self.timeline.setup().grid;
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

    /// It stays within the selection if it starts there, or else within a bounded grid, or else within the pattern.
    fn flood(&mut self, cell: &Point, state: u8) -> Result<()> {
        let setup = self.timeline.setup().clone();
        let start = &setup.grid.wrapped(cell);
        let bounds = match self.selection().filter(|area| area.has(start)) {
            Some(area) => Some(area.clone()),
            None => setup.grid.whole_sides_around(self.timeline.runner.extent()?),
        };
        let endless = || Error::input("the fill would have no end; start it within the pattern, or within a selection");
        let bounds = &bounds.ok_or_else(endless)?;
        let state = self.ink_for(start, state)?;
        let flood = tools::Flood { start, state, bounds, rule: &setup.rule, grid: &setup.grid };
        let area = flood.area().ok_or_else(endless)?;
        let budget = self.budget().with_slack();
        self.timeline.rewrite(&area, |before| flood.spread(before, &area, &budget))
    }

    fn paste(&mut self, clip: &Clip, mode: Combine) -> Result<()> {
        let setup = self.timeline.setup().clone();
        for copy in clip.on(&setup.grid) {
            self.rewrite(&copy.frame, |before| copy.laid_on(before, mode, &setup.rule))?;
        }
        Ok(())
    }

    fn carry(&mut self, area: Rect, by: &Point) -> Result<()> {
        let to = area.moved(by);
        if !self.timeline.setup().grid.holds(&to) {
            return Err(Error::input("the selection would leave the grid"));
        }
        let version = self.timeline.version();
        let carried = self.editor.carried.take().filter(|last| last.version == version && last.clip.frame == area);
        let (cells, uncovered) = match carried {
            Some(Carried { clip, hidden, .. }) => (clip.cells, hidden),
            None => (self.timeline.runner.read(Some(&area))?, Pattern::default()),
        };
        let clip = Clip { cells: cells.moved(by), frame: to.clone() };
        let mut hidden = Pattern::default();
        let mut lay_down = |rest: &Pattern| {
            hidden = rest.cropped(&to);
            rest.overlaid(&clip.cells)
        };
        if area.intersection(&to).is_some() {
            self.rewrite(&area.union(&to), |before| lay_down(&before.without(&area).overlaid(&uncovered)))?;
        } else {
            // The cells between the two may be far too many to read. If there is no room, none has been cleared yet.
            self.rewrite(&to, lay_down)?;
            self.rewrite(&area, |_| uncovered)?;
        }
        self.editor.carried = Some(Carried { clip, hidden, version: self.timeline.version() });
        self.move_selection(&area, to);
        Ok(())
    }

    fn shift(&mut self, by: &Point) -> Result<()> {
        let moved = tools::wrapped(&self.timeline.runner.read(None)?.moved(by), &self.timeline.setup().grid)?;
        let changed = Rect::around(self.timeline.runner.extent()?.into_iter().chain(moved.bounds()));
        changed.map_or(Ok(()), |all| self.rewrite(&all, |_| moved))
    }

    /// Steps an area's cells as if the others were not there. None leaves it.
    fn advance_inside(&mut self, area: &Rect, machine: &Machine) -> Result<()> {
        let next = clip::advanced(&self.part(Some(area))?, &self.passing_options(machine))?;
        self.rewrite(area, |_| next)
    }

    /// Steps the cells outside an area as if its own were not there. None enters it.
    fn advance_outside(&mut self, area: &Rect, machine: &Machine) -> Result<()> {
        let world = self.document()?;
        let outside = Document { cells: world.cells.without(area), ..world };
        let next = clip::advanced(&outside, &self.passing_options(machine))?;
        let changed = Rect::around(outside.cells.bounds().into_iter().chain(next.bounds()));
        changed.map_or(Ok(()), |all| self.rewrite(&all, |before| next.without(area).overlaid(&before.cropped(area))))
    }

    fn fill(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        check_fill(area)?;
        let soup = soup.under(&self.timeline.setup().rule);
        let cells = soup.pattern(area.span_from(&area.corner()), &self.budget().share(FILL_SHARE))?;
        self.rewrite(area, |_| cells.moved(&area.corner()))
    }

    fn tile(&mut self, area: &Rect, with: Option<Clip>, gap: &Point) -> Result<()> {
        check_fill(area)?;
        let states = self.timeline.setup().rule.states();
        let budget = self.budget().with_slack();
        self.timeline.rewrite(area, |before| {
            let tile = with.or_else(|| Clip::new(before.clone(), None));
            let tile = tile.ok_or_else(|| {
                Error::input("there is nothing to tile with: the selection is empty, and so is the hand")
            })?;
            Ok(tools::tiled(&tile, area, gap, &budget)?.within_states(states))
        })
    }

    fn orient(&mut self, area: Rect, orientation: Orientation) -> Result<()> {
        let inside = Clip { cells: self.timeline.runner.read(Some(&area))?, frame: area.clone() };
        let turned = inside.oriented(orientation, self.timeline.setup().rule.lattice())?;
        if !self.timeline.setup().grid.holds(&turned.frame) {
            return Err(Error::input("the selection would not fit in the grid if it were turned"));
        }
        self.rewrite(&area.union(&turned.frame), |before| before.without(&area).overlaid(&turned.cells))?;
        self.move_selection(&area, turned.frame);
        Ok(())
    }
}
