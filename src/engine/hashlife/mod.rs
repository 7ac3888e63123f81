//! Bill Gosper's HashLife, on 32×32 leaves. It runs on the infinite plane, for any number of generations.

mod base;
mod step;

use super::{Engine, EngineKind, Part, Raster, Setup, Stats, View, at_most};
use crate::budget::Budget;
use crate::error::{Error, Remedy, Result};
use crate::geom::{Point, Rect, Span};
use crate::pattern::store::{EMPTY, Id, LEAF_LEVEL, PerSquare, Store, is_leaf};
use crate::pattern::{DEEPEST, Pattern, Populations, Square};
use crate::soup::Soup;
use base::Base;
use fearless_simd::Level;
use num_bigint::{BigInt, BigUint};
use step::{Memo, Pause, Stepper, Stride};

/// With no ceiling from the user, garbage is first collected at this size.
const FIRST_COLLECTION: u64 = 2 << 30;
/// The root is never smaller, so that its grandchildren are nodes.
const LEAST_LEVEL: u32 = LEAF_LEVEL + 3;

pub struct HashLifeEngine {
    setup: Setup,
    store: Store<Memo>,
    base: Base,
    /// Always centred on the plane's anchor.
    root: Id,
    level: u32,
    populations: Populations,
    /// The size at which garbage is next collected.
    most_bytes: u64,
    /// How often garbage has been collected.
    pub collections: u64,
}

impl HashLifeEngine {
    pub fn new(setup: Setup) -> Result<Self> {
        Self::at_level(setup, Level::new())
    }

    /// An engine held to the given vector instructions.
    pub fn at_level(setup: Setup, level: Level) -> Result<Self> {
        if !setup.grid.is_plane() {
            return Err(Error::input("the hashlife engine runs on the infinite plane only")
                .or(["cpu", "gpu"].map(Remedy::Engine)));
        }
        Ok(Self {
            store: Store::new(setup.rule.planes()),
            base: Base::new(&setup.rule, level),
            root: EMPTY,
            level: LEAST_LEVEL,
            populations: Populations::new(),
            most_bytes: Self::first_collection(&setup.budget),
            collections: 0,
            setup,
        })
    }

    /// The share of a budget that the store may fill. The rest is for the collector's marks and for populations.
    fn usable(budget: &Budget) -> u64 {
        budget.room() as u64 / 8 * 7
    }

    fn first_collection(budget: &Budget) -> u64 {
        Self::usable(budget).min(if budget.memory.is_some() { u64::MAX } else { FIRST_COLLECTION })
    }

    fn square(&self) -> Square {
        Square::centred(self.root, self.level, &self.setup.grid.anchor())
    }

    fn grow(&mut self) {
        let children = self.store.children(self.root);
        let corners = std::array::from_fn(|quarter| {
            let mut inner = [EMPTY; 4];
            inner[3 - quarter] = children[quarter];
            self.store.join(inner)
        });
        (self.root, self.level) = (self.store.join(corners), self.level + 1);
    }

    /// Halves the root for as long as that loses no cell.
    fn shrink(&mut self) {
        while self.level > LEAST_LEVEL {
            let inner = self.store.children(self.root).map(|child| self.store.children(child));
            if (0..16).any(|at| at % 4 != 3 - at / 4 && inner[at / 4][at % 4] != EMPTY) {
                break;
            }
            (self.root, self.level) =
                (self.store.join(std::array::from_fn(|quarter| inner[quarter][3 - quarter])), self.level - 1);
        }
    }

    /// The first stride of a run of `left` generations, and its length. Short ones go first, while a growing
    /// pattern is small; a B0 rule's long strides all start from an even generation.
    fn next_stride(&self, left: &BigUint) -> (Stride, BigUint) {
        let odd = self.setup.odd_phase();
        let left = match self.setup.rule.alternates() {
            true if odd || left.bits() == 1 => BigUint::from(1u8),
            true => left >> 1 << 1,
            false => left.clone(),
        };
        match left.trailing_zeros().unwrap_or(0) {
            ..4 => {
                let generations = at_most(&(left % 16u8), 16) as u8;
                (Stride::Few { generations, odd }, generations.into())
            }
            exponent => (Stride::Power(exponent as u32), BigUint::from(1u8) << exponent),
        }
    }

    /// Takes one stride. Returns false if the budget ran out first.
    fn stride(&mut self, stride: Stride, budget: &Budget) -> Result<bool> {
        self.shrink();
        // The result is the middle half of the root, and it must hold all that the cells can reach.
        let level = (self.level + 2).max(stride.level() + 1);
        if level > DEEPEST + 1 {
            return Err(Error::limit(format!("the pattern would pass the limit of 2^{DEEPEST} cells on a side")));
        }
        while self.level < level {
            self.grow();
        }
        loop {
            let mut stepper = Stepper {
                store: &mut self.store,
                base: &mut self.base,
                stride,
                budget,
                most_bytes: usize::try_from(self.most_bytes).unwrap_or(usize::MAX),
                unfinished: vec![self.root],
                finished: 0,
                leaf: Default::default(),
            };
            let (result, unfinished) = (stepper.result(self.root, self.level), stepper.unfinished);
            match result {
                Ok(root) => (self.root, self.level) = (root, self.level - 1),
                Err(Pause::Memory) => self.collect(unfinished)?,
                Err(Pause::Budget) => {}
            }
            if result.is_ok() || budget.is_spent() {
                return Ok(result.is_ok());
            }
        }
    }

    fn mark(&self, id: Id, with_results: bool, kept: &mut PerSquare<Id>) {
        let mut stack = vec![id];
        while let Some(id) = stack.pop() {
            if id != EMPTY && std::mem::replace(kept.get(id), 1) == 0 && !is_leaf(id) {
                stack.extend(self.store.children(id));
                stack.extend(self.store.node(id).memo.results().filter(|_| with_results));
            }
        }
    }

    /// Frees what `unfinished` does not need. The results of its descendants go too, if they leave too little room.
    fn collect(&mut self, mut unfinished: Vec<Id>) -> Result<()> {
        self.populations = Populations::new();
        self.collections += 1;
        let ceiling = Self::usable(&self.setup.budget);
        for with_results in [true, false] {
            let mut kept = PerSquare::new();
            for &id in &unfinished {
                std::iter::once(id)
                    .chain(self.store.node(id).memo.results())
                    .for_each(|id| self.mark(id, with_results, &mut kept));
            }
            self.store.compact(&mut kept, Memo::mend);
            unfinished.iter_mut().for_each(|id| *id = *kept.get(*id));
            self.root = *kept.get(self.root);
            let bytes = self.store.bytes() as u64;
            self.most_bytes = self.most_bytes.max(bytes * 3).min(ceiling);
            if bytes < self.most_bytes / 10 * if with_results { 7 } else { 9 } && !self.store.is_full() {
                return Ok(());
            }
        }
        Err(self
            .setup
            .budget
            .refusal("hashlife", self.bytes().max(self.setup.budget.room()))
            .or([Remedy::Engine("cpu")]))
    }

    /// Draws a square whose top-left block is at `at` in the raster.
    fn draw(&mut self, id: Id, level: u32, at: Point, raster: &mut Raster) {
        let (view, scale) = (&raster.view, raster.view.scale);
        let side = BigInt::from(1) << (level - scale);
        if id == EMPTY
            || Rect::sized(&at, side.clone(), side.clone())
                .intersection(&Rect::new(0, 0, view.width, view.height))
                .is_none()
        {
            return;
        }
        if let Some(at) = at.flat().filter(|_| level - scale < 32) {
            let part = Part { blocks: Span::sized(0, 0, view.width.into(), view.height.into()), at: (0, 0) };
            return self.draw_near(id, level, at, &part, raster);
        }
        for (quarter, child) in self.store.children(id).into_iter().enumerate() {
            let half: BigInt = &side >> 1;
            self.draw(child, level - 1, at.plus(&Point::new(&half * (quarter % 2), &half * (quarter / 2))), raster);
        }
    }

    /// [`Self::draw`] for a square that machine integers can place.
    fn draw_near(&mut self, id: Id, level: u32, (x, y): (i64, i64), part: &Part, raster: &mut Raster) {
        let scale = raster.view.scale;
        let side = 1 << (level - scale);
        if id == EMPTY || Span::sized(x, y, side, side).meet(&part.blocks).is_empty() {
        } else if level == scale {
            raster.add(part, x, y, self.populations.density(&self.store, id, level, super::FULL.ilog2()).max(1));
        } else if level == LEAF_LEVEL {
            let planes = self.store.leaf(id);
            raster.add_square(part, (x, y), 32, planes.len(), |plane, row| planes[plane][row].into());
        } else {
            for (quarter, child) in (0..).zip(self.store.children(id)) {
                self.draw_near(
                    child,
                    level - 1,
                    (x + quarter % 2 * side / 2, y + quarter / 2 * side / 2),
                    part,
                    raster,
                );
            }
        }
    }
}

impl Engine for HashLifeEngine {
    fn kind(&self) -> EngineKind {
        EngineKind::HashLife
    }

    fn kernel(&self) -> String {
        super::cpu::level_name(self.base.level)
    }

    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn limit(&mut self, budget: Budget) {
        (self.most_bytes, self.setup.budget) = (Self::first_collection(&budget), budget);
    }

    fn bytes(&self) -> f64 {
        self.store.bytes() as f64
    }

    fn advance(&mut self, generations: &BigUint, budget: &Budget) -> Result<()> {
        let mut left = generations.clone();
        while left.bits() > 0 {
            let (stride, length) = self.next_stride(&left);
            if !self.stride(stride, budget)? {
                break;
            }
            left -= &length;
            self.setup.generation += length;
            if self.store.bytes() as u64 > self.most_bytes {
                self.collect(vec![self.root])?;
            }
            if budget.is_spent() {
                break;
            }
        }
        Ok(())
    }

    fn write(&mut self, area: &Rect, cells: &Pattern) -> Result<()> {
        self.setup.budget.check_memory("this world", 1.5 * cells.bytes())?;
        self.root = self.store.masked(&self.square(), area, false);
        let added = self.store.add_centred(cells, &self.setup.grid.anchor(), self.level);
        while self.level < added.level {
            self.grow();
        }
        self.root = self.store.overlaid(self.root, added.id);
        Ok(())
    }

    fn seed(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        self.write(area, &soup.pattern(area.span_from(&Point::default()), &self.setup.budget.share(0.5))?)
    }

    fn read_within(&mut self, area: Option<&Rect>, _: &Budget) -> Result<Pattern> {
        self.shrink();
        let root = self.square();
        Ok(area
            .map_or_else(|| Pattern::copy_of(&self.store, &root), |area| Pattern::cut_from(&self.store, &root, area)))
    }

    fn stats(&mut self) -> Result<Stats> {
        Ok(Stats {
            population: self.populations.of(&self.store, self.root, self.level),
            bounds: self.store.bounds(&self.square()),
        })
    }

    fn rasterise(&mut self, view: &View) -> Result<Raster> {
        while self.level <= view.scale {
            self.grow();
        }
        let mut raster = Raster::blank(view);
        let corner = Square::centred(EMPTY, self.level - view.scale, &Point::default()).origin.minus(&view.corner);
        self.draw(self.root, self.level, corner, &mut raster);
        Ok(raster)
    }
}
