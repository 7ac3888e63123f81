//! What the `cpu` and `gpu` engines are under noise: one board.

use super::{Boards, Cells, Rules, SHARED_CELLS, Stepper, pool_for};
use crate::budget::Budget;
use crate::engine::{Drawable, Engine, EngineKind, Order, Raster, Setup, Stats, View, at_most, shade, vectors};
use crate::error::{Error, Result};
use crate::geom::{Rect, Span};
use crate::noise::coin_generation;
use crate::pattern::store::LEAF_LEVEL;
use crate::pattern::store::MOST_PLANES;
use crate::pattern::{BitRows, LeafBuilder, Pattern};
use crate::soup::Soup;
use num_bigint::BigUint;
use std::ops::Range;

pub struct NoisyEngine {
    setup: Setup,
    /// It has the true cells, whereas an engine gives and takes them as Golly keeps them.
    board: Boards,
    computed: f64,
}

/// A board's cells as Golly keeps them.
struct Kept<'a> {
    cells: &'a Cells,
    is_inverted: bool,
}

impl Kept<'_> {
    /// A word of a row that may be below the board.
    fn word(&self, plane: usize, strip: i64, y: i64) -> u32 {
        let layout = &self.cells.layout;
        if y >= layout.grid.height() {
            return 0;
        }
        let inversion = if self.is_inverted { layout.mask(strip as usize) } else { 0 };
        self.cells.word(0, plane, strip as usize, y as usize) ^ inversion
    }

    /// The cells of such a word that have a bit in the lowest so many planes.
    fn any(&self, planes: usize, strip: i64, y: i64) -> u32 {
        (0..planes).fold(0, |any, plane| any | self.word(plane, strip, y))
    }
}

impl NoisyEngine {
    pub fn new(Order { setup, options, .. }: Order, kind: EngineKind) -> Result<NoisyEngine> {
        if options.shape.is_some() {
            return Err(Error::input("under noise the GPU has one kernel, which takes no shape"));
        }
        let Setup { grid, ref budget, .. } = setup;
        let rules = Rules::Same(setup.rule.clone());
        let mut board = if kind.needs_device() {
            Boards::on_gpu(grid, rules, 1, options.gpu()?, budget)
        } else {
            Boards::on_cpu(grid, rules, 1, pool_for(options, grid.span().area() >= SHARED_CELLS)?.as_ref(), budget)
        }?;
        board.noises.extend(setup.noise);
        board.rows = setup.rows;
        board.generation = coin_generation(&setup.generation);
        let mut engine = NoisyEngine { setup, board, computed: 0.0 };
        engine.edit(grid.span(), |_| Ok(()))?;
        Ok(engine)
    }

    /// The cells of a rule with marks are stepped as they are kept.
    fn is_inverted(&self) -> bool {
        !self.setup.rule.is_marked() && self.setup.rule.is_inverted(&self.setup.generation)
    }

    fn kept(&mut self) -> Result<Kept<'_>> {
        let is_inverted = self.is_inverted();
        Ok(Kept { cells: self.board.cells()?, is_inverted })
    }

    /// Clears an area, and lets `fill` put cells into it as they are kept.
    fn edit(&mut self, area: Span, fill: impl FnOnce(&mut Cells) -> Result<()>) -> Result<()> {
        let is_inverted = self.is_inverted();
        let cells = self.board.cells_mut()?;
        cells.rewrite(0, area, |_, _, _, _| 0);
        fill(cells)?;
        if is_inverted {
            cells.rewrite(0, area, |_, _, _, word| !word);
        }
        Ok(())
    }
}

impl Drawable for NoisyEngine {
    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn rasterise(&mut self, view: &View) -> Result<Raster> {
        let grid = self.setup.grid;
        let planes = self.setup.rule.planes();
        let kept = self.kept()?;
        let mut raster = Raster::blank(view);
        for part in view.parts(&grid) {
            for (strip, band) in part.cells(view.scale).meet(&grid.span()).in_tiles(32, 32).points() {
                let top = 32 * band;
                let (x, y) = part.position(32 * strip, top, view.scale);
                if view.scale >= LEAF_LEVEL {
                    let count = (top..top + 32).map(|y| kept.any(planes, strip, y).count_ones()).sum();
                    raster.add(&part, x, y, shade(count, view.scale));
                } else {
                    let word = |plane: usize, row: usize| kept.word(plane, strip, top + row as i64).into();
                    raster.add_square(&part, (x, y), 32, planes, word);
                }
            }
        }
        Ok(raster)
    }
}

impl Engine for NoisyEngine {
    fn kind(&self) -> EngineKind {
        self.board.kind()
    }

    fn kernel(&self) -> String {
        match &self.board.stepper {
            Stepper::Cpu { before, .. } => vectors::name(before.level),
            Stepper::Gpu(_) => "boards".into(),
        }
    }

    fn adapter(&self) -> Option<String> {
        match &self.board.stepper {
            Stepper::Cpu { .. } => None,
            Stepper::Gpu(device) => Some(device.adapter()),
        }
    }

    fn limit(&mut self, budget: Budget) {
        self.setup.budget = budget;
    }

    fn bytes(&self) -> f64 {
        2.0 * self.board.cells.layout.bytes()
    }

    fn advance(&mut self, generations: &BigUint, budget: &Budget) -> Result<()> {
        let mut left = at_most(generations, u64::MAX);
        while left > 0 {
            let done = self.board.step_some(left)?;
            self.setup.generation += done;
            self.computed += done as f64 * self.setup.grid.span().area();
            left -= done;
            if budget.is_spent() || self.setup.budget.is_spent() {
                break;
            }
        }
        Ok(())
    }

    fn write(&mut self, area: &Rect, cells: &Pattern) -> Result<()> {
        let anchor = self.setup.grid.anchor();
        cells.flat_bounds(&anchor)?;
        self.edit(area.span_from(&anchor), |board| board.add_pattern(0, cells))
    }

    fn fill_plain(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        let area = area.span_from(&self.setup.grid.anchor());
        self.edit(area, |board| {
            board.fill(0, area, soup);
            Ok(())
        })
    }

    fn read_within(&mut self, area: Option<&Rect>, budget: &Budget) -> Result<Pattern> {
        let grid = self.setup.grid;
        let planes = self.setup.rule.planes();
        let area = area.map_or(grid.span(), |area| area.span_from(&grid.anchor()).meet(&grid.span()));
        let kept = self.kept()?;
        let mut builder = LeafBuilder::new(planes, budget);
        let leaf = &mut [[0; 32]; MOST_PLANES][..planes];
        for (strip, band) in area.in_tiles(32, 32).points() {
            let mask = crate::geom::bit_range(area.left - 32 * strip, area.right - 32 * strip) as u32;
            for (plane, rows) in leaf.iter_mut().enumerate() {
                for (y, row) in (32 * band..).zip(rows) {
                    *row = if area.has(area.left, y) { kept.word(plane, strip, y) & mask } else { 0 };
                }
            }
            builder.add(strip, band, leaf)?;
        }
        Ok(builder.finish()?.moved(&grid.anchor()))
    }

    fn read_rows(&mut self, rows: Range<i64>) -> Result<BitRows> {
        let planes = self.setup.rule.planes();
        let mut cells = BitRows::blank(self.setup.grid.width(), planes, rows);
        let kept = self.kept()?;
        for (strip, y) in cells.span().in_tiles(32, 1).points() {
            for plane in 0..planes {
                cells.row_mut(y, plane)[strip as usize / 2] |=
                    u64::from(kept.word(plane, strip, y)) << (strip % 2 * 32);
            }
        }
        Ok(cells)
    }

    fn write_rows(&mut self, cells: &BitRows) -> Result<()> {
        self.edit(cells.span(), |board| {
            board.rewrite(0, cells.span(), |plane, strip, y, _| cells.half_word(strip, y, plane));
            Ok(())
        })
    }

    fn measure(&mut self, planes: usize) -> Result<Stats> {
        let grid = self.setup.grid;
        let kept = self.kept()?;
        let mut population = 0u64;
        let mut bounds = None::<Span>;
        for (strip, y) in grid.span().in_tiles(32, 1).points() {
            let word = kept.any(planes, strip, y);
            if word != 0 {
                population += u64::from(word.count_ones());
                let left = 32 * strip + i64::from(word.trailing_zeros());
                let cells = Span { left, top: y, right: 32 * strip + i64::from(word.ilog2()) + 1, bottom: y + 1 };
                bounds = Some(bounds.map_or(cells, |bounds| bounds.join(cells)));
            }
        }
        Ok(Stats { population: population.into(), bounds: bounds.map(|span| span.rect_from(&grid.anchor())) })
    }

    fn tiles(&self) -> usize {
        self.setup.grid.span().in_tiles(64, 64).area() as usize
    }

    fn computed_updates(&mut self) -> Result<Option<f64>> {
        Ok(Some(self.computed))
    }
}
