//! Bill Gosper's HashLife, on 32×32 leaves. It runs on the infinite plane, for any number of generations.

mod base;
mod fine;
mod step;
mod universe;

use super::{Description, Drawable, Engine, EngineKind, Part, Raster, Setup, Stats, Storage, View};
use crate::budget::Budget;
use crate::error::Result;
use crate::geom::{Point, Rect, Span};
use crate::pattern::store::{EMPTY, Id, LEAF_LEVEL};
use crate::pattern::{Pattern, Populations, Square};
use crate::rule::{Circuits, Lowered};
use crate::soup::Soup;
use base::Packed;
use fearless_simd::Level;
use fine::SmallLeaves;
use num_bigint::{BigInt, BigUint};
use universe::{Universe, next_stride};

/// The share of the memory that the fine tree has, where there is one.
const FINE_SHARE: f64 = 0.7;

enum Stepping {
    /// A circuit steps the world's own tree.
    Packed(Box<Packed>),
    SmallLeaves(Box<SmallLeaves>),
}

pub const DESCRIPTION: Description = Description {
    name: "hashlife",
    is_fast: true,
    storage: Storage::Tree,
    objection: |rule, grid| match rule.lowered() {
        _ if !grid.is_plane() => Some("runs on the infinite plane only"),
        Lowered::Sums(_) => Some("does not run Larger than Life"),
        Lowered::Map(_) | Lowered::Circuit | Lowered::Lookup(_) => None,
    },
    create: |order| Ok(Box::new(HashLifeEngine::new(order.setup)?)),
};

pub struct HashLifeEngine {
    setup: Setup,
    world: Universe<32>,
    stepping: Stepping,
    populations: Populations,
}

impl HashLifeEngine {
    pub fn new(setup: Setup) -> Result<Self> {
        Self::at_level(setup, super::vectors::chosen()?)
    }

    /// An engine held to the given vector instructions.
    pub fn at_level(setup: Setup, level: Level) -> Result<Self> {
        EngineKind::HashLife.check_runs(&setup.rule, &setup.grid)?;
        let lookup = match setup.rule.lowered() {
            Lowered::Lookup(lookup) => (setup.rule.states() > 2).then(|| lookup.clone()),
            Lowered::Circuit => Circuits::of(&setup.rule, &setup.grid).lookup.clone(),
            Lowered::Map(_) | Lowered::Sums(_) => None,
        };
        let stepping = match lookup {
            Some(lookup) => Stepping::SmallLeaves(SmallLeaves::new(lookup).into()),
            None => Stepping::Packed(Packed::new(&setup.rule, level).into()),
        };
        let budget = setup.budget.clone();
        let world = Universe::new(setup.rule.planes(), setup.budget.clone());
        let mut engine = Self { world, stepping, populations: Populations::new(), setup };
        engine.limit(budget);
        Ok(engine)
    }

    /// How often garbage has been collected.
    pub fn collections(&self) -> u64 {
        self.world.collections
            + if let Stepping::SmallLeaves(fine) = &self.stepping { fine.universe.collections } else { 0 }
    }

    fn square(&self) -> Square {
        Square::centred(self.world.root, self.world.level, &self.setup.grid.anchor())
    }

    /// Takes the first stride of `left` generations. Returns its length, or `None` if the budget ran out first.
    fn stride(&mut self, left: &BigUint, budget: &Budget) -> Result<Option<BigUint>> {
        let next = |level: u32| next_stride(left, level, self.setup.rule.alternates(), self.setup.odd_phase());
        let (stride, length) =
            next(if matches!(self.stepping, Stepping::SmallLeaves(_)) { fine::LEVEL } else { LEAF_LEVEL });
        let is_done = match &mut self.stepping {
            Stepping::Packed(base) => self.world.stride(&mut **base, stride, budget),
            Stepping::SmallLeaves(fine) => fine.stride(&mut self.world, stride, budget),
        }?;
        Ok(is_done.then_some(length))
    }

    fn strides(&mut self, mut left: BigUint, budget: &Budget) -> Result<()> {
        while left.bits() > 0 {
            let Some(length) = self.stride(&left, budget)? else { break };
            left -= &length;
            self.setup.generation += length;
            self.world.tidy()?;
            if budget.is_spent() {
                break;
            }
        }
        Ok(())
    }

    /// Draws a square whose top-left block is at `at` in the raster.
    fn draw(&mut self, id: Id, level: u32, at: Point, raster: &mut Raster) {
        let view = &raster.view;
        let scale = raster.view.scale;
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
        for (quarter, child) in self.world.store.children(id).into_iter().enumerate() {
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
            raster.add(part, x, y, self.populations.density(&self.world.store, id, level, super::FULL.ilog2()).max(1));
        } else if level == LEAF_LEVEL {
            let planes = self.world.store.leaf(id);
            raster.add_square(part, (x, y), 32, planes.len(), |plane, row| planes[plane][row].into());
        } else {
            for (quarter, child) in (0..).zip(self.world.store.children(id)) {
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

impl Drawable for HashLifeEngine {
    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn rasterise(&mut self, view: &View) -> Result<Raster> {
        while self.world.level <= view.scale {
            self.world.grow();
        }
        let mut raster = Raster::blank(view);
        let corner =
            Square::centred(EMPTY, self.world.level - view.scale, &Point::default()).origin.minus(&view.corner);
        self.draw(self.world.root, self.world.level, corner, &mut raster);
        Ok(raster)
    }
}

impl Engine for HashLifeEngine {
    fn kind(&self) -> EngineKind {
        EngineKind::HashLife
    }

    fn kernel(&self) -> String {
        if let Stepping::Packed(base) = &self.stepping { super::vectors::name(base.level) } else { "scalar".into() }
    }

    fn limit(&mut self, budget: Budget) {
        match &mut self.stepping {
            Stepping::Packed(_) => self.world.limit(budget.clone()),
            Stepping::SmallLeaves(fine) => {
                fine.universe.limit(budget.share(FINE_SHARE));
                self.world.limit(budget.share(1.0 - FINE_SHARE));
            }
        }
        self.setup.budget = budget;
    }

    fn bytes(&self) -> f64 {
        let fine = if let Stepping::SmallLeaves(fine) = &self.stepping { fine.universe.store.bytes() } else { 0 };
        (self.world.store.bytes() + fine) as f64
    }

    fn advance(&mut self, generations: &BigUint, budget: &Budget) -> Result<()> {
        let before = self.collections();
        let outcome = self.strides(generations.clone(), budget);
        if self.collections() != before {
            self.populations = Populations::new();
        }
        outcome
    }

    fn write(&mut self, area: &Rect, cells: &Pattern) -> Result<()> {
        self.setup.budget.check_memory("this world", 1.5 * cells.bytes())?;
        self.world.root = self.world.store.masked(&self.square(), area, false);
        let added = self.world.store.add_centred(cells, &self.setup.grid.anchor(), self.world.level);
        while self.world.level < added.level {
            self.world.grow();
        }
        self.world.root = self.world.store.overlaid(self.world.root, added.id);
        Ok(())
    }

    fn fill_plain(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        self.write(area, &soup.pattern(area.span_from(&Point::default()), &self.setup.budget.share(0.5))?)
    }

    fn read_within(&mut self, area: Option<&Rect>, _: &Budget) -> Result<Pattern> {
        self.world.shrink();
        let root = self.square();
        Ok(area.map_or_else(
            || Pattern::copy_of(&self.world.store, &root),
            |area| Pattern::cut_from(&self.world.store, &root, area),
        ))
    }

    fn measure(&mut self, planes: usize) -> Result<Stats> {
        if planes < self.world.store.planes() {
            return Ok(Stats::of(&Pattern::low_planes_of(&self.world.store, &self.square(), planes)));
        }
        Ok(Stats {
            population: self.populations.of(&self.world.store, self.world.root, self.world.level),
            bounds: self.world.store.bounds(&self.square()),
        })
    }
}
