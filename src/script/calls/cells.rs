//! Single cells, rectangles and cell lists.

use crate::error::{Error, Result};
use crate::format::Document;
use crate::geom::{Grid, Point, Rect, Span};
use crate::pattern::Pattern;
use crate::script::Golly;
use crate::script::cell_list::{self, Affine, cells_of, has_states, list_of};
use crate::script::value::Args;
use crate::script::world::World;

/// Golly gives no rectangle that reaches further from the origin.
const LIMIT: i64 = 1_000_000_000;
const OUTSIDE: &str = "Cell is outside grid boundary.";
pub(super) const GIVEN_OUTSIDE: &str = "Given cell is outside grid boundary.";

/// Whether a cell is in a grid, and has a position of 32 bits.
#[inline]
pub(super) fn holds(grid: &Grid, x: i64, y: i64) -> bool {
    let within = |at: i64, side: i64| match side {
        0 => i32::try_from(at).is_ok(),
        _ => (-(side / 2)..side - side / 2).contains(&at),
    };
    within(x, grid.width()) && within(y, grid.height())
}

/// A rectangle in machine integers, if Golly could edit it.
pub(super) fn editable(area: &Rect) -> Option<Span> {
    let span = area.span_from(&Point::default());
    (span.meet(&Span::sized(0, 0, 1, 1).grown(LIMIT)) == span).then_some(span)
}

/// `x, y, width, height`, or nothing.
pub(super) fn listed(area: Option<&Rect>) -> Option<Vec<i64>> {
    let Some(area) = area else { return Some(Vec::new()) };
    editable(area).map(|span| vec![span.left, span.top, span.width(), span.height()])
}

/// Golly's exclusive or of two states.
pub(super) fn xor(old: i64, new: i64, states: i64) -> i64 {
    if old ^ new < states { old ^ new } else { old }
}

impl Golly {
    fn grid(&mut self) -> &Grid {
        &self.universe().world.outline().grid
    }

    pub(super) fn has_states(&mut self) -> bool {
        self.universe().rule().states() > 2
    }

    /// The rectangle that the first argument is, which must be in the grid.
    pub(super) fn rectangle(&mut self, args: Args) -> Result<Span> {
        let &[x, y, width, height] = args.list(0)? else { return Err(args.error("array must have 4 integers.")) };
        if width <= 0 {
            Err(Error::input("Rectangle width must be > 0."))
        } else if height <= 0 {
            Err(Error::input("Rectangle height must be > 0."))
        } else if !holds(self.grid(), x, y) || !holds(self.grid(), x + width - 1, y + height - 1) {
            Err(Error::input("Rectangle is outside grid boundary."))
        } else {
            Ok(Span::sized(x, y, width, height))
        }
    }

    /// The same, where an empty list is no rectangle.
    pub(super) fn rectangle_or_none(&mut self, args: Args) -> Result<Option<Span>> {
        match args.list(0)?.len() {
            0 => Ok(None),
            4 => self.rectangle(args).map(Some),
            _ => Err(args.error("array must be {} or {x,y,wd,ht}.")),
        }
    }

    #[inline]
    fn cell(&mut self, x: i64, y: i64) -> Result<i64> {
        let world = &mut self.universe().world;
        if !holds(&world.outline().grid, x, y) {
            return Err(Error::input(OUTSIDE));
        }
        world.state(x, y).map(i64::from)
    }

    #[inline]
    fn set_cell(&mut self, x: i64, y: i64, state: i64) -> Result<()> {
        let universe = self.universe();
        if !holds(&universe.world.outline().grid, x, y) {
            return Err(Error::input(GIVEN_OUTSIDE));
        } else if !(0..universe.rule().states().into()).contains(&state) {
            return Err(Error::input("State value is out of range."));
        }
        if universe.world.change(x, y, |_| state as u8)? {
            universe.note_edit();
        }
        Ok(())
    }

    pub(super) fn getcell(&mut self, args: Args) -> Result<i64> {
        self.cell(args.int(0)?, args.int(1)?)
    }

    pub(super) fn setcell(&mut self, args: Args) -> Result<()> {
        self.set_cell(args.int(0)?, args.int(1)?, args.int(2)?)
    }

    /// `None` if the call must be made the usual way.
    #[inline]
    pub fn getcell_quickly(&mut self, x: i64, y: i64) -> Option<i64> {
        self.may_hurry().then(|| self.cell(x, y).ok())?
    }

    #[inline]
    pub fn setcell_quickly(&mut self, x: i64, y: i64, state: i64) -> Option<()> {
        self.may_hurry().then(|| self.set_cell(x, y, state).ok())?
    }

    pub(super) fn getcells(&mut self, args: Args) -> Result<Vec<i64>> {
        let Some(span) = self.rectangle_or_none(args)? else { return Ok(Vec::new()) };
        Ok(list_of(self.universe().world.cells(span)?, self.has_states()))
    }

    /// The cells before a bad one stay, as in Golly.
    pub(super) fn putcells(&mut self, args: Args) -> Result<()> {
        let list = args.list(0)?;
        let affine = Affine::of(args, 1)?;
        let mode = args.text_or(7, "or")?.to_lowercase();
        // The state that a cell gets, from its own, the list's and the number of states.
        let blend: fn(i64, i64, i64) -> i64 = match &*mode {
            "or" => |old, new, _| if new == 0 { old } else { new },
            "copy" => |_, new, _| new,
            "not" if has_states(list) => |_, new, states| states - 1 - new,
            "not" => |_, _, _| 0,
            "and" if self.universe().world.is_empty()? => return Ok(()),
            "and" => |old, new, _| if old == new { old } else { 0 },
            "xor" if has_states(list) => xor,
            "xor" => |old, _, _| 1 - old,
            _ => return Err(args.error("unknown mode.")),
        };
        let universe = self.universe();
        let grid = universe.world.outline().grid;
        let states = universe.rule().states().into();
        for (x, y, new) in cells_of(list).map(|cell| affine.apply(cell)) {
            if !holds(&grid, x, y) {
                return Err(Error::input(OUTSIDE));
            }
            let state = blend(universe.world.state(x, y)?.into(), new, states);
            if !(0..states).contains(&state) {
                return Err(args.error("state value is out of range."));
            } else if universe.world.change(x, y, |_| state as u8)? {
                universe.note_edit();
            }
        }
        Ok(())
    }

    pub(super) fn getrect(&mut self, args: Args) -> Result<Vec<i64>> {
        listed(self.universe().world.stats()?.bounds.as_ref()).ok_or_else(|| args.error("pattern is too big."))
    }

    pub(super) fn hash(&mut self, args: Args) -> Result<i64> {
        let span = self.rectangle(args)?;
        let has_states = self.has_states();
        let mix = |hash: i32, number: i64| hash.wrapping_mul(1_000_003) ^ number as i32;
        let hash = self.universe().world.cells(span)?.into_iter().fold(31_415_962, |hash, (x, y, state)| {
            let hash = mix(mix(hash, y - span.top), x - span.left);
            if has_states { mix(hash, state.into()) } else { hash }
        });
        Ok(hash.into())
    }

    /// A world of the current layer's kind, with only the cells of the first argument.
    pub(super) fn world_of_list(&mut self, args: Args) -> Result<World> {
        let Document { rule, grid, .. } = self.universe().world.outline();
        let blank = Document::new(rule.clone(), *grid);
        let (grid, states) = (blank.grid, blank.rule.states());
        let mut world = World::new(blank, &self.options);
        for (x, y, state) in cells_of(args.list(0)?) {
            if !holds(&grid, x, y) {
                return Err(Error::input(OUTSIDE));
            } else if !(0..states.into()).contains(&state) {
                return Err(args.error("state value is out of range."));
            }
            world.change(x, y, |_| state as u8)?;
        }
        Ok(world)
    }

    pub(super) fn evolve(&mut self, args: Args) -> Result<Vec<i64>> {
        let generations = u64::try_from(args.int(1)?).map_err(|_| args.error("number of generations is negative."))?;
        let mut world = self.world_of_list(args)?;
        self.run_apart(&mut world, generations)?;
        Ok(list_of(world.cells(Span::EVERYTHING)?, self.has_states()))
    }

    /// Cells from a file or the clipboard as a list, counted from a corner.
    pub(super) fn list_from(&mut self, cells: &Pattern, corner: &Point, has_states: bool) -> Result<Vec<i64>> {
        let cells = cells.moved(&Point::default().minus(corner));
        Ok(list_of(self.universe().world.list(&cells)?, has_states))
    }

    pub(super) fn join(&mut self, args: Args) -> Result<Vec<i64>> {
        let (first, second) = (args.list(0)?, args.list(1)?);
        Ok(list_of(cells_of(first).chain(cells_of(second)), has_states(first) || has_states(second)))
    }

    pub(super) fn transform(&mut self, args: Args) -> Result<Vec<i64>> {
        let list = args.list(0)?;
        args.int(1).and(args.int(2))?;
        let affine = Affine::of(args, 1)?;
        Ok(list_of(cells_of(list).map(|cell| affine.apply(cell)), has_states(list)))
    }

    pub(super) fn parse(&mut self, args: Args) -> Result<Vec<i64>> {
        let (cells, has_states) = cell_list::parse(&args.text(0)?)?;
        let affine = Affine::of(args, 1)?;
        Ok(list_of(cells.into_iter().map(|cell| affine.apply(cell)), has_states))
    }
}
