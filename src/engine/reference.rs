//! The reference engine: the definition of the right answer. It steps one cell at a time, and shares no stepping,
//! circuit or edge code with the other engines.

use super::{Engine, EngineKind, Raster, Setup, Stats, View, at_most, shade};
use crate::budget::Budget;
use crate::error::Result;
use crate::geom::{Grid, Point, Rect, Span, Topology};
use crate::pattern::{CellBuilder, Pattern};
use crate::soup::Soup;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

type Cell = (i64, i64);

/// Cells are kept in square pages of bytes, so that only the neighbourhood of life takes memory.
const PAGE: i64 = 16;
type Page = [[u8; PAGE as usize]; PAGE as usize];
const PAGE_BYTES: f64 = 4.0 * size_of::<Page>() as f64;

/// The cell that stands at (u, v), which is at most one step outside the grid. Counts from the top-left cell.
fn across_edge(grid: &Grid, u: i64, v: i64) -> Option<Cell> {
    let (w, h) = (grid.width(), grid.height());
    let (left, right, above, below) = (w > 0 && u < 0, w > 0 && u >= w, h > 0 && v < 0, h > 0 && v >= h);
    let (sideways, upright) = (left || right, above || below);
    let wrap =
        |u: i64, v: i64| Some((if w > 0 { u.rem_euclid(w) } else { u }, if h > 0 { v.rem_euclid(h) } else { v }));
    let (shift_x, shift_y) = grid.shift();
    match grid.topology() {
        _ if !sideways && !upright => Some((u, v)),
        Topology::Box => None,
        Topology::Torus => {
            let crossed = |back: bool, on: bool| i64::from(on) - i64::from(back);
            wrap(u + shift_x * crossed(above, below), v + shift_y * crossed(left, right))
        }
        Topology::KleinRows => wrap(if upright { w - 1 - shift_x - u } else { u }, v),
        Topology::KleinColumns => wrap(u, if sideways { h - 1 - shift_y - v } else { v }),
        Topology::Cross | Topology::Sphere if sideways && upright => Some((u.clamp(0, w - 1), v.clamp(0, h - 1))),
        Topology::Cross if upright => wrap(w - 1 - u, v),
        Topology::Cross => wrap(u, h - 1 - v),
        Topology::Sphere if above => Some((0, u)),
        Topology::Sphere if below => Some((w - 1, u)),
        Topology::Sphere if left => Some((v, 0)),
        Topology::Sphere => Some((v, h - 1)),
    }
}

pub struct ReferenceEngine {
    setup: Setup,
    /// By page position. Cells count from the grid's anchor, which on a bounded side is its top-left cell.
    pages: FxHashMap<Cell, Box<Page>>,
    computed: f64,
}

fn page_of((x, y): Cell) -> Cell {
    (x.div_euclid(PAGE), y.div_euclid(PAGE))
}

fn put(pages: &mut FxHashMap<Cell, Box<Page>>, (x, y): Cell, state: u8) {
    pages.entry(page_of((x, y))).or_default()[y.rem_euclid(PAGE) as usize][x.rem_euclid(PAGE) as usize] = state;
}

impl ReferenceEngine {
    pub fn new(setup: Setup) -> Self {
        Self { setup, pages: FxHashMap::default(), computed: 0.0 }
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

    /// The cell at each position of the 3×3 square around (x, y), row by row.
    fn around(&self, x: i64, y: i64) -> impl Iterator<Item = Option<Cell>> {
        (0..9).map(move |position| across_edge(&self.setup.grid, x + position % 3 - 1, y + position / 3 - 1))
    }

    /// Whether a cell lives next, for each neighbourhood of live cells in this generation.
    fn lives(&self) -> [bool; 512] {
        let rule = &self.setup.rule;
        // Under B0, cells are stored inverted in every generation whose true background is alive.
        let odd = self.setup.generation.bit(0);
        let [before, after] = [odd, !odd].map(|odd| rule.lives(0) && (rule.lives(511) || odd));
        std::array::from_fn(|alive| rule.lives(if before { 511 - alive } else { alive }) != after)
    }

    fn next_state(&self, state: u8, lives: bool) -> u8 {
        match state {
            0 => u8::from(lives),
            1 if lives => 1,
            _ => ((u16::from(state) + 1) % self.setup.rule.states()) as u8,
        }
    }

    /// A page's cells in the grid, inside a ring of their neighbours as the grid's edges join them.
    fn with_ring(&self, page: Cell) -> [[u8; PAGE as usize + 2]; PAGE as usize + 2] {
        let (inside, mut seen) = (self.cells_of(page), [[0; PAGE as usize + 2]; PAGE as usize + 2]);
        for (row, own) in seen[1..].iter_mut().zip(self.pages.get(&page).into_iter().flat_map(|own| own.iter())) {
            row[1..=PAGE as usize].copy_from_slice(own);
        }
        let Span { left, top, right, bottom } = inside;
        let rows = (left - 1..=right).flat_map(|x| [(x, top - 1), (x, bottom)]);
        for (x, y) in rows.chain((top..bottom).flat_map(|y| [(left - 1, y), (right, y)])) {
            seen[(y - top + 1) as usize][(x - left + 1) as usize] =
                across_edge(&self.setup.grid, x, y).map_or(0, |cell| self.state(cell));
        }
        seen
    }

    /// Steps one generation, or none if the whole job's time ends first.
    fn step(&mut self) -> Result<()> {
        // Being a neighbour is mutual, so only the pages around non-zero cells can hold any next time.
        let mut near: rustc_hash::FxHashSet<Cell> = self.pages.keys().copied().collect();
        let well_inside = |at: i64, side: i64| (1..PAGE - 1).contains(&at.rem_euclid(PAGE)) && at != side - 1;
        let inner =
            |x: i64, y: i64| well_inside(x, self.setup.grid.width()) && well_inside(y, self.setup.grid.height());
        for (x, y, _) in self.non_zero().filter(|&(x, y, _)| !inner(x, y)) {
            if self.setup.budget.is_spent() {
                return Ok(());
            }
            near.extend(self.around(x, y).flatten().map(page_of));
        }
        self.setup.check_memory(near.len() as f64 * PAGE_BYTES, EngineKind::Auto)?;
        let (lives, mut next, mut computed) = (self.lives(), FxHashMap::default(), 0.0);
        for &page in &near {
            if self.setup.budget.is_spent() {
                return Ok(());
            }
            let (seen, inside, mut states) = (self.with_ring(page), self.cells_of(page), Page::default());
            for (rows, states) in seen.windows(3).zip(&mut states).take(inside.height() as usize) {
                // A column of the 3×3 square, as the bits of its eastern one. The square then moves east a cell at a time.
                let column = |x: usize| rows.iter().fold(0, |bits, row| bits << 3 | usize::from(row[x] == 1));
                let mut alive = column(0) << 1 | column(1);
                for (x, state) in states.iter_mut().enumerate().take(inside.width() as usize) {
                    alive = alive << 1 & 0b110_110_110 | column(x + 2);
                    *state = self.next_state(rows[1][x + 1], lives[alive]);
                }
            }
            if states != Page::default() {
                next.insert(page, Box::new(states));
            }
            computed += inside.area();
        }
        self.pages = next;
        self.computed += computed;
        self.setup.generation += 1u8;
        Ok(())
    }
}

impl Engine for ReferenceEngine {
    fn kind(&self) -> EngineKind {
        EngineKind::Reference
    }

    fn setup(&self) -> &Setup {
        &self.setup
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

    fn seed(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        let span = area.span_from(&Point::default());
        self.setup.check_memory(span.in_tiles(PAGE, PAGE).area() * PAGE_BYTES, EngineKind::Auto)?;
        self.write(area, &soup.pattern(span, &self.setup.budget)?)
    }

    fn read_within(&mut self, area: Option<&Rect>, budget: &Budget) -> Result<Pattern> {
        let (anchor, mut builder): (Point, _) =
            (self.setup.grid.anchor(), CellBuilder::new(self.setup.rule.planes(), budget));
        let area = area.map(|area| area.span_from(&anchor));
        for (x, y, state) in self.non_zero().filter(|&(x, y, _)| area.is_none_or(|area| area.has(x, y))) {
            builder.add(x, y, state)?;
        }
        Ok(builder.finish()?.moved(&anchor))
    }

    fn stats(&mut self) -> Result<Stats> {
        let cells = self.non_zero().map(|(x, y, _)| Span::sized(x, y, 1, 1));
        let bounds = cells.reduce(|a, b| a.join(b)).map(|span| span.rect_from(&self.setup.grid.anchor()));
        Ok(Stats { population: self.non_zero().count().into(), bounds })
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

    fn computed_updates(&mut self) -> Result<Option<f64>> {
        Ok(Some(self.computed))
    }
}
