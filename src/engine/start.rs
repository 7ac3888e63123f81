//! What a world starts from, and how much work it is.

use super::{Engine, EngineKind, Options};
use crate::budget::Budget;
use crate::error::Result;
use crate::format::parts::Parts;
use crate::format::{ArrayFile, Document};
use crate::geom::{Grid, Point, Rect};
use crate::pattern::Pattern;
use crate::platform::IS_BROWSER;
use crate::soup::Soup;
use num_traits::ToPrimitive;

/// Cells that are read from their files into an engine, a band at a time.
#[derive(Clone, Debug)]
pub enum Unread {
    /// It fills its document's frame.
    Array(ArrayFile),
    Parts(Parts),
}

/// A document, or an empty one and a soup that the engine makes for itself, or one whose cells are still to be read.
#[derive(Clone, Debug)]
pub struct Start {
    pub document: Document,
    pub soup: Option<(Rect, Soup)>,
    pub unread: Option<Unread>,
}

impl From<Document> for Start {
    fn from(document: Document) -> Self {
        Start { document, soup: None, unread: None }
    }
}

impl Start {
    /// The document with all its cells. A soup is made without an engine.
    pub fn into_document(self, budget: &Budget) -> Result<Document> {
        if self.unread.is_some() {
            let options = Options { copies: true, ..Options::default().with_budget(budget.clone()) };
            let cells = options.build(EngineKind::Cpu, &self, &0u8.into())?.read_within(None, budget)?;
            return Ok(Document { cells, ..self.document });
        }
        let Some((area, soup)) = self.soup else { return Ok(self.document) };
        Ok(Document { cells: soup.pattern(area.span_from(&Point::default()), budget)?, ..self.document })
    }

    /// Puts the cells into an empty engine.
    pub(super) fn load(&self, engine: &mut dyn Engine) -> Result<()> {
        if let Some((area, soup)) = &self.soup {
            return engine.fill(area, soup);
        }
        let world = &self.document;
        if self.unread.is_some() && self.workload().mostly_fills(&world.grid) {
            engine.reserve_grid()?;
        }
        world.cells.bounds().iter().try_for_each(|bounds| engine.write(bounds, &world.cells))?;
        let budget = engine.setup().budget.clone();
        match (&self.unread, engine.as_split()) {
            (None, _) => Ok(()),
            _ if IS_BROWSER => unreachable!("a page reads every file whole"),
            (Some(Unread::Array(file)), _) => file.read(world, &budget, |area, cells| engine.write(area, cells)),
            (Some(Unread::Parts(parts)), Some(split)) => split.load(parts),
            (Some(Unread::Parts(parts)), None) => {
                parts.read(world, world.grid.span().rows(), &budget, |cells| engine.write_rows(&cells))
            }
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
        let tiles_in = |area: &Rect| area.span_from(&Point::default()).in_tiles(64, 64).area();
        let busy = |tiles: f64| Workload { tiles, chaotic: tiles >= 16.0, flat: true };
        match (&self.soup, &self.unread) {
            _ if self.document.noise.is_some() => {
                Workload { tiles: self.document.grid.span().in_tiles(64, 64).area(), chaotic: true, flat: true }
            }
            (Some((area, _)), _) => busy(tiles_in(area)),
            (None, Some(Unread::Array(_))) => busy(self.document.info.frame.as_ref().map_or(0.0, tiles_in)),
            (None, Some(Unread::Parts(parts))) => busy(parts.manifest.tiles as f64),
            (None, None) => Workload::of(&self.document.cells),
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

    /// Whether it is in half of a finite grid's tiles, or more.
    pub fn mostly_fills(&self, grid: &Grid) -> bool {
        self.tiles * 4096.0 * 2.0 >= grid.span().area()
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
