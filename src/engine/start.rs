//! What a world starts from, and how much work it is.

use super::Engine;
use crate::budget::Budget;
use crate::error::Result;
use crate::format::Document;
use crate::geom::{Grid, Point, Rect};
use crate::pattern::Pattern;
use crate::soup::Soup;
use num_traits::ToPrimitive;

/// A document, or an empty one and a soup that the engine makes for itself.
#[derive(Clone, Debug)]
pub struct Start {
    pub document: Document,
    pub soup: Option<(Rect, Soup)>,
}

impl From<Document> for Start {
    fn from(document: Document) -> Self {
        Start { document, soup: None }
    }
}

impl Start {
    /// The document with the soup's cells in it, made without an engine.
    pub fn into_document(self, budget: &Budget) -> Result<Document> {
        let Some((area, soup)) = self.soup else { return Ok(self.document) };
        Ok(Document { cells: soup.pattern(area.span_from(&Point::default()), budget)?, ..self.document })
    }

    /// Puts the cells into an empty engine.
    pub(super) fn load(&self, engine: &mut dyn Engine) -> Result<()> {
        match &self.soup {
            Some((area, soup)) => engine.fill(area, soup),
            None => self.document.cells.bounds().map_or(Ok(()), |bounds| engine.write(&bounds, &self.document.cells)),
        }
    }

    /// The grid's size, or on an infinite one that of a square with as much life in it.
    pub fn size(&self) -> (i64, i64) {
        let grid = self.document.grid;
        if grid.is_finite() {
            return (grid.width(), grid.height());
        }
        let side = (self.workload().tiles.sqrt() * 64.0).min(1e9) as i64;
        (side.max(64), side.max(64))
    }

    pub fn workload(&self) -> Workload {
        match &self.soup {
            _ if self.document.noise.is_some() => {
                Workload { tiles: self.document.grid.span().in_tiles(64, 64).area(), chaotic: true, flat: true }
            }
            Some((area, _)) => {
                let tiles = area.span_from(&Point::default()).in_tiles(64, 64).area();
                Workload { tiles, chaotic: tiles >= 16.0, flat: true }
            }
            None => Workload::of(&self.document.cells),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Workload {
    /// The 64×64 tiles that hold life.
    pub tiles: f64,
    /// Whether it looks like a soup: large, dense, and with hardly a square repeated.
    pub chaotic: bool,
    /// Whether machine integers can hold its coordinates.
    pub flat: bool,
}

impl Workload {
    /// Whether life is spread over a good part of a finite grid.
    pub fn fills(&self, grid: &Grid) -> bool {
        self.tiles * 4096.0 * 16.0 >= grid.span().area()
    }

    pub fn of(cells: &Pattern) -> Workload {
        let leaves = cells.occupied_squares(5);
        // A machine may be as dense as a soup that has cooled, but a large one repeats its parts.
        let least_in_leaf = if leaves >= 16384.0 { 24.0 } else { 256.0 };
        let dense = || cells.population().to_f64().unwrap_or(0.0) >= least_in_leaf * leaves;
        Workload {
            tiles: cells.occupied_squares(6),
            chaotic: leaves >= 64.0 && cells.store().leaf_count() as f64 >= 0.9 * leaves && dense(),
            flat: cells.flat_bounds(&Point::default()).is_ok(),
        }
    }
}
