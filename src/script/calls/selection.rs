//! The selection and the clipboard.

use super::cells::{GIVEN_OUTSIDE, editable, holds, listed, xor};
use crate::error::{Error, Result};
use crate::format::{self, Document};
use crate::geom::{Point, Rect};
use crate::pattern::Pattern;
use crate::rule::{Orientation, Rules};
use crate::script::algorithm::Algorithm;
use crate::script::layer::clamped;
use crate::script::value::Args;
use crate::script::world::World;
use crate::script::{Dialect, Golly, Hint, Value};
use crate::soup::{Soup, fresh_seed};
use num_bigint::BigInt;
use num_integer::Integer;

pub struct Clipboard {
    text: String,
    /// The same as cells and their frame, once it has been read.
    read: Option<(Document, Rect)>,
}

impl Clipboard {
    pub fn new(text: String) -> Clipboard {
        Clipboard { text, read: None }
    }
}

fn has_header(text: &str) -> bool {
    text.lines().any(|line| line.replace(' ', "").starts_with("x="))
}

impl Golly {
    pub(super) fn selected(&mut self, args: Args) -> Result<Rect> {
        self.universe().settings.selection.clone().ok_or_else(|| args.error("no selection."))
    }

    fn rewrite(&mut self, area: &Rect, change: impl FnOnce(&Pattern) -> Pattern) -> Result<()> {
        let universe = self.universe();
        let mut is_changed = false;
        universe.world.rewrite(area, |before| {
            let after = change(before);
            is_changed = after != *before;
            after
        })?;
        if is_changed {
            universe.note_edit();
        }
        Ok(())
    }

    pub(super) fn select(&mut self, args: Args) -> Result<()> {
        let span = self.rectangle_or_none(args)?;
        self.universe().settings.selection = span.map(|span| span.rect_from(&Point::default()));
        Ok(())
    }

    pub(super) fn getselrect(&mut self, args: Args) -> Result<Vec<i64>> {
        listed(self.universe().settings.selection.as_ref()).ok_or_else(|| args.error("selection is too big."))
    }

    pub(super) fn shrink(&mut self, args: Args) -> Result<()> {
        let area = self.selected(args)?;
        let bounds = self.universe().world.read(Some(&area))?.bounds();
        self.universe().settings.selection = bounds.or((!args.flag_or(0, false)).then_some(area));
        Ok(())
    }

    pub(super) fn clear(&mut self, args: Args) -> Result<()> {
        let is_inside = args.int(0)? == 0;
        let area = self.selected(args)?;
        if is_inside {
            return self.rewrite(&area, |_| Pattern::default());
        }
        let all = self.universe().world.stats()?.bounds.clone();
        all.map_or(Ok(()), |all| self.rewrite(&all, |before| before.cropped(&area)))
    }

    pub(super) fn randfill(&mut self, args: Args) -> Result<()> {
        let percentage = args.int(0)?;
        if !(1..=100).contains(&percentage) {
            return Err(args.error("percentage must be from 1 to 100."));
        }
        let area = self.selected(args)?;
        let span = editable(&area).ok_or_else(|| args.error("selection is too big."))?;
        let seed = self.preferences.next_seed().unwrap_or_else(fresh_seed);
        let soup = Soup::new(seed, percentage as f64 / 100.0)?.under(self.universe().rule());
        let cells = soup.pattern(span, &self.options.budget.share(0.5))?;
        self.rewrite(&area, |_| cells)
    }

    pub(super) fn flip(&mut self, args: Args) -> Result<()> {
        let orientation = if args.int(0)? == 0 { Orientation::FLIP_X } else { Orientation::FLIP_Y };
        let area = self.selected(args)?;
        self.rewrite(&area, |before| before.oriented(orientation, &area))
    }

    pub(super) fn rotate(&mut self, args: Args) -> Result<()> {
        let orientation = if args.int(0)? == 0 { Orientation::CLOCKWISE } else { Orientation::ANTICLOCKWISE };
        let area = self.selected(args)?;
        // It turns about the middle cell, or the one above and to the left of the middle.
        let half = |first: &BigInt, last: &BigInt| (last - first).div_floor(&2.into());
        let lead = half(&area.left, &area.right) - half(&area.top, &area.bottom);
        let corner = area.corner().plus(&Point::new(lead.clone(), -lead));
        let turned = Rect::sized(&corner, area.height(), area.width());
        if !self.universe().world.outline().grid.holds(&turned) {
            return self.hint(Hint::Complaint("New selection would be outside grid boundary.".into()));
        }
        let cells =
            self.universe().world.read(Some(&area))?.oriented(orientation, &area).moved(&corner.minus(&area.corner()));
        self.rewrite(&area.union(&turned), |before| before.without(&area).without(&turned).overlaid(&cells))?;
        self.universe().settings.selection = Some(turned);
        Ok(())
    }

    pub(super) fn advance(&mut self, args: Args) -> Result<()> {
        let is_inside = args.int(0)? == 0;
        let generations = args.int(1)?;
        if generations <= 0 {
            return Ok(());
        }
        let area = self.selected(args)?;
        let part =
            |cells: &Pattern, is_inside: bool| if is_inside { cells.cropped(&area) } else { cells.without(&area) };
        let mut world = self.universe().world.document()?;
        let rest = part(&world.cells, !is_inside);
        world.cells = part(&world.cells, is_inside);
        let before = world.cells.bounds();
        for _ in 0..generations {
            if world.cells.is_empty() {
                break;
            }
            let mut apart = World::new(world.clone(), &self.options);
            self.run_apart(&mut apart, 1)?;
            world.cells = part(&apart.read(None)?, is_inside);
        }
        let changed = Rect::around(before.into_iter().chain(world.cells.bounds()));
        changed.map_or(Ok(()), |all| self.rewrite(&all, |_| world.cells.overlaid(&rest.cropped(&all))))
    }

    pub(super) fn copy(&mut self, args: Args) -> Result<()> {
        let area = self.selected(args)?;
        let world = &mut self.universe().world;
        let Document { rule, grid, .. } = world.outline().clone();
        let part = Document { cells: world.read(Some(&area))?, ..Document::new(rule, grid) };
        let text = format::framed_text(&part, &area)?;
        self.clipboard = Clipboard { text: text.clone(), read: Some((part, area)) };
        self.hint(Hint::Clipboard(text))
    }

    pub(super) fn cut(&mut self, args: Args) -> Result<()> {
        self.copy(args)?;
        let area = self.selected(args)?;
        self.rewrite(&area, |_| Pattern::default())
    }

    pub(super) fn getclipstr(&mut self, _: Args) -> Result<String> {
        Ok(self.clipboard.text.clone())
    }

    pub(super) fn setclipstr(&mut self, args: Args) -> Result<()> {
        self.clipboard = Clipboard::new(args.text(0)?);
        self.hint(Hint::Clipboard(self.clipboard.text.clone()))
    }

    /// The clipboard's cells, and their frame.
    fn clip(&mut self, args: Args) -> Result<(Document, Rect)> {
        if let Some(read) = &self.clipboard.read {
            return Ok(read.clone());
        }
        let text = &self.clipboard.text;
        if text.trim().is_empty() {
            return Err(args.error("no pattern in clipboard."));
        }
        let rules = Rules { chosen: None, finder: self.finder() };
        let parsed = format::read(text.as_bytes(), "the clipboard", &rules, &self.options.budget)?;
        let stated = parsed.frame();
        let corner = parsed.corner_on(&crate::geom::Grid::PLANE);
        let world = parsed.place(crate::geom::Grid::PLANE);
        // A header's corner counts, even where it gives no size.
        let corner = has_header(text).then(|| Rect::spanning(&corner, &corner));
        let frame =
            Rect::around([stated, corner, world.info.frame.clone(), world.cells.bounds()].into_iter().flatten());
        let frame = frame.ok_or_else(|| args.error("no pattern in clipboard."))?;
        Ok(self.clipboard.read.insert((world, frame)).clone())
    }

    pub(super) fn getclip(&mut self, args: Args) -> Result<Value> {
        let (world, frame) = self.clip(args)?;
        let span = editable(&frame).ok_or_else(|| args.error("pattern is too big."))?;
        // Cells with no header are taken to be of the algorithm's usual rule.
        let has_states = world.rule.states() > 2
            || (!has_header(&self.clipboard.text)
                && matches!(self.universe().settings.algorithm, Algorithm::Generations | Algorithm::VonNeumann));
        let cells = self.list_from(&world.cells, &frame.corner(), has_states)?;
        Ok(match args.dialect {
            Dialect::Lua => Value::Tuple(vec![span.width().into(), span.height().into(), cells.into()]),
            Dialect::Python => [vec![span.width(), span.height()], cells].concat().into(),
        })
    }

    pub(super) fn paste(&mut self, args: Args) -> Result<()> {
        let (x, y) = (args.int(0)?, args.int(1)?);
        let mode = args.text(2)?.to_lowercase();
        let (clip, frame) = self.clip(args)?;
        let Document { rule, grid, .. } = self.universe().world.outline().clone();
        if !holds(&grid, x, y) {
            return Err(Error::input(GIVEN_OUTSIDE));
        }
        let by = Point::new(x, y).minus(&frame.corner());
        let area = frame.moved(&by);
        let cells = clamped(&clip.cells, &rule).moved(&by);
        match &*mode {
            "or" => self.rewrite(&area, |before| before.overlaid(&cells)),
            "copy" => self.rewrite(&area, |_| cells),
            "and" => self.rewrite(&area, |before| before.minus(&before.xor(&cells))),
            "xor" if rule.states() == 2 => self.rewrite(&area, |before| before.xor(&cells)),
            "xor" => {
                let universe = self.universe();
                universe.note_edit();
                for (x, y, state) in universe.world.list(&cells)?.into_iter().filter(|&(x, y, _)| holds(&grid, x, y)) {
                    universe.world.change(x, y, |old| xor(old.into(), state.into(), rule.states().into()) as u8)?;
                }
                Ok(())
            }
            _ => Err(Error::input("Unknown mode.")),
        }
    }
}
