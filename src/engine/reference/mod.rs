//! The reference engine: the definition of the right answer. It steps one cell at a time, and shares no stepping,
//! circuit or edge code with the other engines.

mod step;

use super::{Description, Drawable, Engine, EngineKind, Raster, Setup, Stats, Storage, View, at_most, shade};
use crate::budget::Budget;
use crate::error::Result;
use crate::geom::{Point, Rect, Span};
use crate::pattern::{CellBuilder, Pattern};
use crate::rule::Square;
use crate::soup::Soup;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

type Cell = (i64, i64);

/// Cells are kept in square pages of bytes, so that only the neighbourhood of life takes memory.
const PAGE: i64 = 16;
type Page = [[u8; PAGE as usize]; PAGE as usize];
const PAGE_BYTES: f64 = 4.0 * size_of::<Page>() as f64;

pub const DESCRIPTION: Description = Description {
    name: "reference",
    is_fast: false,
    storage: Storage::Tiles,
    objection: |_, _| None,
    create: |order| Ok(Box::new(ReferenceEngine::new(order.setup))),
};

pub struct ReferenceEngine {
    setup: Setup,
    /// By page position. Cells count from the grid's anchor, which on a bounded side is its top-left cell.
    pages: FxHashMap<Cell, Box<Page>>,
    computed: f64,
    /// What a table has made of the squares that it has been asked about.
    answers: FxHashMap<Square, u8>,
}

fn page_of((x, y): Cell) -> Cell {
    (x.div_euclid(PAGE), y.div_euclid(PAGE))
}

fn put(pages: &mut FxHashMap<Cell, Box<Page>>, (x, y): Cell, state: u8) {
    pages.entry(page_of((x, y))).or_default()[y.rem_euclid(PAGE) as usize][x.rem_euclid(PAGE) as usize] = state;
}

impl ReferenceEngine {
    pub fn new(setup: Setup) -> Self {
        Self { setup, pages: FxHashMap::default(), computed: 0.0, answers: FxHashMap::default() }
    }

    fn state(&self, (x, y): Cell) -> u8 {
        self.pages
            .get(&page_of((x, y)))
            .map_or(0, |page| page[y.rem_euclid(PAGE) as usize][x.rem_euclid(PAGE) as usize])
    }

    /// The cells of a page that lie in the grid.
    fn cells_of(&self, page: Cell) -> Span {
        Span::sized(page.0 * PAGE, page.1 * PAGE, PAGE, PAGE).meet(&self.setup.grid.span())
    }

    fn non_zero(&self) -> impl Iterator<Item = (i64, i64, u8)> {
        self.pages.iter().flat_map(|(&(column, row), page)| {
            let cells = (0..).zip(page.as_flattened()).filter(|(_, state)| **state != 0);
            cells.map(move |(at, &state): (i64, _)| (column * PAGE + at % PAGE, row * PAGE + at / PAGE, state))
        })
    }
}

impl Drawable for ReferenceEngine {
    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn rasterise(&mut self, view: &View) -> Result<Raster> {
        let mut raster = Raster::blank(view);
        for part in view.parts(&self.setup.grid) {
            let shown = part.cells(view.scale);
            for (x, y, state) in self.non_zero().filter(|&(x, y, _)| shown.has(x, y)) {
                let (x, y) = part.position(x, y, view.scale);
                raster.add(&part, x, y, if view.scale == 0 { state.into() } else { shade(1, view.scale) });
            }
        }
        Ok(raster)
    }
}

impl Engine for ReferenceEngine {
    fn kind(&self) -> EngineKind {
        EngineKind::Reference
    }

    fn limit(&mut self, budget: Budget) {
        self.setup.budget = budget;
    }

    fn bytes(&self) -> f64 {
        self.pages.len() as f64 * PAGE_BYTES
    }

    fn advance(&mut self, generations: &BigUint, budget: &Budget) -> Result<()> {
        for _ in 0..at_most(generations, u64::MAX) {
            self.step()?;
            if budget.is_spent() || self.setup.budget.is_spent() {
                break;
            }
        }
        Ok(())
    }

    fn write(&mut self, area: &Rect, cells: &Pattern) -> Result<()> {
        let anchor = self.setup.grid.anchor();
        self.setup.check_memory(4.0 * cells.occupied_squares(5) * PAGE_BYTES, EngineKind::Auto)?;
        cells.flat_bounds(&anchor)?;
        let area = area.span_from(&anchor);
        for (x, y, _) in self.non_zero().filter(|&(x, y, _)| area.has(x, y)).collect::<Vec<_>>() {
            put(&mut self.pages, (x, y), 0);
        }
        cells.for_each_run(&anchor, |run| {
            (run.x..run.x + run.length).try_for_each(|x| {
                put(&mut self.pages, (x, run.y), run.state);
                if x % PAGE == 0 { self.setup.budget.check() } else { Ok(()) }
            })
        })
    }

    fn fill_plain(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        let span = area.span_from(&Point::default());
        self.setup.check_memory(span.in_tiles(PAGE, PAGE).area() * PAGE_BYTES, EngineKind::Auto)?;
        self.write(area, &soup.pattern(span, &self.setup.budget)?)
    }

    fn read_within(&mut self, area: Option<&Rect>, budget: &Budget) -> Result<Pattern> {
        let anchor: Point = self.setup.grid.anchor();
        let mut builder = CellBuilder::new(self.setup.rule.planes(), budget);
        let area = area.map(|area| area.span_from(&anchor));
        for (x, y, state) in self.non_zero().filter(|&(x, y, _)| area.is_none_or(|area| area.has(x, y))) {
            builder.add(x, y, state)?;
        }
        Ok(builder.finish()?.moved(&anchor))
    }

    fn measure(&mut self, planes: usize) -> Result<Stats> {
        let counted = || self.non_zero().filter(|&(.., state)| u32::from(state) % (1 << planes) != 0);
        let bounds = counted().map(|(x, y, _)| Span::sized(x, y, 1, 1)).reduce(Span::join);
        Ok(Stats {
            population: counted().count().into(),
            bounds: bounds.map(|span| span.rect_from(&self.setup.grid.anchor())),
        })
    }

    fn computed_updates(&mut self) -> Result<Option<f64>> {
        Ok(Some(self.computed))
    }
}
