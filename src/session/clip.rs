//! Copied cells, and how they are turned and pasted.

use crate::analysis;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::format::Document;
use crate::geom::{Grid, Point, Rect};
use crate::pattern::Pattern;
use crate::rule::{Orientation, Rule};
use num_bigint::BigInt;

/// What a paste does to the cells that are there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PasteMode {
    /// Its live cells are added.
    #[default]
    Or,
    /// Everything in its frame is replaced.
    Copy,
    /// Its live cells are toggled.
    Xor,
}

impl PasteMode {
    pub const ALL: [(PasteMode, &str); 3] = [(Self::Or, "or"), (Self::Copy, "copy"), (Self::Xor, "xor")];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn next(self) -> PasteMode {
        Self::ALL[(self as usize + 1) % Self::ALL.len()].0
    }
}

/// Cells with the rectangle that they were copied in.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    pub cells: Pattern,
    pub frame: Rect,
}

/// Where an area ends up when it is flipped or turned about its centre. Four quarter turns bring it back.
pub fn oriented_area(area: &Rect, orientation: Orientation) -> Rect {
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
        &Options { interactive: false, ..options.suited_to(crate::engine::Purpose::OneStep, &world.clone().into()) },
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

    /// Flipped or turned about its centre.
    pub fn oriented(&self, orientation: Orientation) -> Clip {
        let frame = oriented_area(&self.frame, orientation);
        let cells = self.cells.oriented(orientation, &self.frame).moved(&frame.corner().minus(&self.frame.corner()));
        Clip { cells, frame }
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
    pub fn laid_on(&self, under: &Pattern, mode: PasteMode, rule: &Rule) -> Pattern {
        let cells = self.cells.within_states(rule.states());
        match mode {
            PasteMode::Or => under.overlaid(&cells),
            PasteMode::Copy => under.without(&self.frame).overlaid(&cells),
            PasteMode::Xor => under.difference(&cells).within_states(rule.states()),
        }
    }
}
