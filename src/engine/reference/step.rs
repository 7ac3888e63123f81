//! One generation, a cell at a time.

use super::{Cell, PAGE, PAGE_BYTES, Page, ReferenceEngine, page_of};
use crate::engine::{EngineKind, Setup};
use crate::error::Result;
use crate::geom::{Grid, Span, Topology};
use crate::noise::{Coin, Noise, coin_generation};
use crate::rule::{MapRule, Marks, RangeRule, Rule, Square, TableRule};
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_ANSWERS: usize = 1 << 18;

/// The cell that stands at (u, v), which is at most one step outside the grid, or any way outside a box or a plain
/// torus. Counts from the top-left cell.
fn across_edge(grid: &Grid, u: i64, v: i64) -> Option<Cell> {
    let (w, h) = (grid.width(), grid.height());
    let left = w > 0 && u < 0;
    let right = w > 0 && u >= w;
    let above = h > 0 && v < 0;
    let below = h > 0 && v >= h;
    let sideways = left || right;
    let upright = above || below;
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

/// The next state of a cell that is only dead, alive or dying.
fn aged(state: u8, lives: bool, states: u16) -> u8 {
    match state {
        0 => u8::from(lives),
        1 if lives => 1,
        _ => ((u16::from(state) + 1) % states) as u8,
    }
}

/// Whether a cell lives next, for each neighbourhood of live cells in an even or an odd generation.
fn lives(rule: &MapRule, odd: bool) -> [bool; 512] {
    // Under B0, cells are stored inverted in every generation whose true background is alive.
    let [before, after] = [odd, !odd].map(|odd| rule.lives(0) && (rule.lives(511) || odd));
    std::array::from_fn(|alive| rule.lives(if before { 511 - alive } else { alive }) != after)
}

/// A page's cells in the grid, inside a margin of their neighbours as the grid's edges join them.
struct Window {
    /// The page's cells in the grid.
    inside: Span,
    margin: usize,
    width: usize,
    states: Vec<u8>,
}

impl Window {
    /// The states from so far above and to the left of the page's cell (x, y), rightwards.
    fn row(&self, x: usize, y: usize) -> &[u8] {
        &self.states[y * self.width + x..]
    }

    fn square(&self, x: usize, y: usize) -> Square {
        std::array::from_fn(|position| self.row(x, y + position / 3)[position % 3])
    }

    /// The page that `next` makes, given each cell's place in it.
    fn page(&self, mut next: impl FnMut(usize, usize) -> u8) -> Page {
        let mut page = Page::default();
        for (y, row) in page.iter_mut().enumerate().take(self.inside.height() as usize) {
            row.iter_mut().enumerate().take(self.inside.width() as usize).for_each(|(x, state)| *state = next(x, y));
        }
        page
    }

    fn under_map(&self, lives: &[bool; 512], states: u16) -> Page {
        // A column of the 3×3 square, as the bits of its eastern one. The square then moves east a cell at a time.
        let column = |x: usize, y: usize| (y..y + 3).fold(0, |bits, y| bits << 3 | usize::from(self.row(x, y)[0] == 1));
        let mut alive = 0;
        self.page(|x, y| {
            let before = if x == 0 { column(0, y) << 1 | column(1, y) } else { alive };
            alive = before << 1 & 0b110_110_110 | column(x + 2, y);
            aged(self.row(x, y + 1)[1], lives[alive], states)
        })
    }

    fn under_marks(&self, lives: &[bool; 512], rule: &MapRule) -> Page {
        self.page(|x, y| {
            let square = self.square(x, y);
            let alive = square.iter().fold(0, |bits, state| bits << 1 | usize::from(state % 2));
            let neighbours = (0..9).filter(|position| rule.neighbourhood().mask() & (256 >> position) != 0);
            Marks::next(square[4], lives[alive], neighbours.fold(0, |near, position| near | 1 << square[position]))
        })
    }

    fn under_table(&self, table: &TableRule, answers: &mut FxHashMap<Square, u8>) -> Page {
        if answers.len() > MOST_ANSWERS {
            answers.clear();
        }
        self.page(|x, y| *answers.entry(self.square(x, y)).or_insert_with_key(|square| table.next(square)))
    }

    /// `weights` has each weight that is not 0, with its offset.
    fn under_range(&self, rule: &RangeRule, weights: &[(i64, i64, i64)], grid: &Grid, odd: bool) -> Page {
        let [before, after] = [odd, !odd].map(|odd| rule.inversion(odd));
        let margin = self.margin as i64;
        self.page(|x, y| {
            let state = |dx: i64, dy: i64| {
                self.row(x + (margin + dx) as usize, y + (margin + dy) as usize)[0] ^ u8::from(before)
            };
            let flip =
                if rule.is_upside_down(grid, self.inside.left + x as i64, self.inside.top + y as i64) { -1 } else { 1 };
            let sum = weights.iter().map(|&(dx, dy, weight)| weight * rule.value(state(dx, dy * flip))).sum();
            aged(state(0, 0), rule.lives(state(0, 0) == 1, sum), rule.states()) ^ u8::from(after)
        })
    }
}

impl ReferenceEngine {
    fn window(&self, page: Cell) -> Window {
        let inside = self.cells_of(page);
        let margin = self.setup.rule.range();
        let own = self.pages.get(&page);
        let all = inside.grown(margin);
        let beyond = |x: i64, y: i64| across_edge(&self.setup.grid, x, y).map_or(0, |cell| self.state(cell));
        let mut states = Vec::with_capacity(all.area() as usize);
        for y in all.top..all.bottom {
            let own = own
                .filter(|_| inside.has(inside.left, y))
                .map(|own| &own[(y - inside.top) as usize][..inside.width() as usize]);
            states.extend((all.left..inside.left).map(|x| beyond(x, y)));
            match own {
                Some(own) => states.extend(own),
                None => states.extend((inside.left..inside.right).map(|x| beyond(x, y))),
            }
            states.extend((inside.right..all.right).map(|x| beyond(x, y)));
        }
        Window { inside, margin: margin as usize, width: all.width() as usize, states }
    }

    /// The pages that can hold a non-zero cell next time, unless the whole job's time ends first.
    fn pages_near_life(&self) -> Result<Option<FxHashSet<Cell>>> {
        let grid = &self.setup.grid;
        let range = self.setup.rule.range();
        let check = |pages: f64| self.setup.check_memory(pages * PAGE_BYTES, EngineKind::Auto);
        if self.setup.rule.fills_space() || self.setup.noise.is_some() {
            let all = grid.span().in_tiles(PAGE, PAGE);
            return check(all.area()).map(|()| Some(all.points().collect()));
        }
        // Being within range is mutual, so they are those that the cells at the pages' edges can see.
        let mut near: FxHashSet<Cell> = self.pages.keys().copied().collect();
        let well_inside = |at: i64, side: i64| (1..PAGE - 1).contains(&at.rem_euclid(PAGE)) && at != side - 1;
        let at_edges =
            self.non_zero().filter(|&(x, y, _)| !(well_inside(x, grid.width()) && well_inside(y, grid.height())));
        let sources: Box<dyn Iterator<Item = Span>> = match range {
            1 => Box::new(at_edges.map(|(x, y, _)| Span::sized(x, y, 1, 1))),
            _ => Box::new(self.pages.keys().map(|&page| self.cells_of(page))),
        };
        for source in sources {
            if self.setup.budget.is_spent() {
                return Ok(None);
            }
            near.extend(source.grown(range).points().filter_map(|(x, y)| across_edge(grid, x, y)).map(page_of));
        }
        check(near.len() as f64).map(|()| Some(near))
    }

    /// What noise makes of a page, to which the rule alone gives the states in `stepped`.
    fn disturbed(&self, noise: &Noise, window: &Window, stepped: &Page) -> Page {
        let Setup { rule, generation, .. } = &self.setup;
        // A cell that stays as it is must be stored the other way if the background has changed.
        let inversion = u8::from(rule.is_inverted(generation) != rule.is_inverted(&(generation + 1u8)));
        window.page(|x, y| {
            let (u, v) = (window.inside.left as u32 + x as u32, window.inside.top as u32 + y as u32);
            let is_heads = |coin: Coin| noise.is_heads(coin, coin_generation(generation), u, v);
            let old = window.row(x + window.margin, y + window.margin)[0] ^ inversion;
            let state = if is_heads(Coin::Update) { stepped[y][x] } else { old };
            let is_live = if rule.is_marked() { state % 2 == 1 } else { state != 0 };
            if is_heads(Coin::Flip) { u8::from(!is_live) } else { state }
        })
    }

    /// Steps one generation, or none if the whole job's time ends first.
    pub(super) fn step(&mut self) -> Result<()> {
        let Some(near) = self.pages_near_life()? else { return Ok(()) };
        let odd = self.setup.generation.bit(0);
        let mut next = FxHashMap::default();
        let mut computed = 0.0;
        let mut table = [false; 512];
        let mut weights = Vec::new();
        match &self.setup.rule {
            Rule::Map(map) | Rule::Marked(map, _) => table = lives(map, odd),
            Rule::Range(rule) => {
                let all = Span::sized(0, 0, 1, 1).grown(rule.reach().0).points();
                weights.extend(all.map(|(x, y)| (x, y, rule.weight(x, y))).filter(|&(.., weight)| weight != 0));
            }
            Rule::Table(_) => {}
        }
        for &page in &near {
            if self.setup.budget.is_spent() {
                return Ok(());
            }
            let window = self.window(page);
            let states = match &self.setup.rule {
                Rule::Map(map) => window.under_map(&table, map.states()),
                Rule::Marked(map, _) => window.under_marks(&table, map),
                Rule::Table(rule) => window.under_table(rule, &mut self.answers),
                Rule::Range(rule) => window.under_range(rule, &weights, &self.setup.grid, odd),
            };
            let states = self.setup.noise.map_or(states, |noise| self.disturbed(&noise, &window, &states));
            if states != Page::default() {
                next.insert(page, Box::new(states));
            }
            computed += window.inside.area();
        }
        self.pages = next;
        self.computed += computed;
        self.setup.generation += 1u8;
        Ok(())
    }
}
