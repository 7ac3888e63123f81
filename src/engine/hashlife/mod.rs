//! Bill Gosper's HashLife, on 32×32 leaves. It runs on the infinite plane, for any number of generations.

mod base;
mod fine;
mod handle;
mod lanes;
mod lookups;
mod shift;
mod step;
mod streams;
mod stride;
mod table;
mod team;
mod universe;

pub use team::Work;

use super::{Description, Drawable, Engine, EngineKind, Part, Raster, Setup, Stats, Storage, View};
use crate::budget::Budget;
use crate::error::Result;
use crate::geom::{Point, Rect, Span};
use crate::pattern::store::{EMPTY, Id, LEAF_LEVEL, Squares};
use crate::pattern::{Pattern, Populations, Square};
use crate::rule::{Circuits, Lowered};
use crate::soup::Soup;
use base::Packed;
use fearless_simd::Level;
use fine::SmallLeaves;
use num_bigint::{BigInt, BigUint};
use stride::{Pace, Stride};
use team::Team;
use universe::Universe;

/// The share of the memory that the fine tree has, where there is one.
const FINE_SHARE: f64 = 0.7;

enum Stepping {
    /// A circuit steps the world's own tree.
    Packed(Team<Packed, 32>),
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
    vectors: Level,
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
            Some(lookup) => Stepping::SmallLeaves(SmallLeaves::new(lookup, &setup, level).into()),
            None => Stepping::Packed(Team::new(Packed::new(&setup.rule, level), &setup)),
        };
        let budget = setup.budget.clone();
        let world = Universe::new(setup.rule.planes(), level);
        let mut engine = Self { world, stepping, vectors: level, populations: Populations::new(), setup };
        engine.limit(budget);
        Ok(engine)
    }

    /// How often garbage has been collected.
    pub fn collections(&self) -> u64 {
        self.world.collections
            + if let Stepping::SmallLeaves(fine) = &self.stepping { fine.universe.collections } else { 0 }
    }

    /// Uses so many threads from the first square on, whatever the machine has.
    #[cfg(test)]
    pub fn force_threads(&mut self, threads: usize) {
        match &mut self.stepping {
            Stepping::Packed(team) => team.force_threads(threads),
            Stepping::SmallLeaves(fine) => fine.team.force_threads(threads),
        }
    }

    fn square(&self) -> Square {
        Square::centred(self.world.root, self.world.level, &self.setup.grid.anchor())
    }

    /// Takes the first stride of `left` generations. `None` if the budget ran out first.
    fn stride(&mut self, left: &BigUint, budget: &Budget) -> Result<Option<Stride>> {
        let first = |level: u32| Stride::first_of(left, level, self.setup.rule.alternates(), self.setup.odd_phase());
        match &mut self.stepping {
            Stepping::Packed(team) => self.world.stride(team, first(LEAF_LEVEL), budget),
            Stepping::SmallLeaves(fine) => fine.stride(&mut self.world, first(lookups::LEVEL), budget),
        }
    }

    fn strides(&mut self, mut left: BigUint, budget: &Budget) -> Result<()> {
        while left.bits() > 0 {
            let Some(stride) = self.stride(&left, budget)? else { break };
            let length = stride.generations();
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
        for (quarter, child) in self.world.table.children(id).into_iter().enumerate() {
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
            raster.add(part, x, y, self.populations.density(&self.world.table, id, level, super::FULL.ilog2()).max(1));
        } else if level == LEAF_LEVEL {
            let planes = self.world.table.leaf(id);
            raster.add_square(part, (x, y), 32, planes.len(), |plane, row| planes[plane][row].into());
        } else {
            for (quarter, child) in (0..).zip(self.world.table.children(id)) {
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
        if let Stepping::Packed(_) = &self.stepping { super::vectors::name(self.vectors) } else { "scalar".into() }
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
        let fine = if let Stepping::SmallLeaves(fine) = &self.stepping { fine.universe.table.bytes() } else { 0 };
        (self.world.table.bytes() + fine) as f64
    }

    fn advance(&mut self, generations: &BigUint, budget: &Budget) -> Result<()> {
        let before = self.collections();
        let outcome = self.strides(generations.clone(), budget);
        if self.collections() != before {
            self.populations = Populations::new();
        }
        outcome
    }

    fn clear(&mut self, generation: &BigUint) -> bool {
        self.world.root = EMPTY;
        self.setup.generation = generation.clone();
        true
    }

    fn write(&mut self, area: &Rect, cells: &Pattern) -> Result<()> {
        self.setup.budget.check_memory("this world", 1.5 * cells.bytes())?;
        let before = self.world.table.len();
        self.world.root = self.square().masked(&mut self.world.table, area, false);
        let added = cells.add_centred(&mut self.world.table, &self.setup.grid.anchor(), self.world.level);
        while self.world.level < added.level {
            self.world.grow();
        }
        self.world.root = self.square().overlaid(&mut self.world.table, added.id);
        self.world.pace = Pace::new(self.world.table.len() - before);
        Ok(())
    }

    fn fill_plain(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        self.write(area, &soup.pattern(area.span_from(&Point::default()), &self.setup.budget.share(0.5))?)
    }

    fn read_within(&mut self, area: Option<&Rect>, _: &Budget) -> Result<Pattern> {
        self.world.shrink();
        let root = self.square();
        Ok(area.map_or_else(
            || Pattern::copy_of(&self.world.table, &root),
            |area| Pattern::cut_from(&self.world.table, &root, area),
        ))
    }

    fn hashed_work(&self) -> Option<Work> {
        Some(match &self.stepping {
            Stepping::Packed(team) => team.work,
            Stepping::SmallLeaves(fine) => fine.team.work,
        })
    }

    fn measure(&mut self, planes: usize) -> Result<Stats> {
        if planes < self.world.table.planes() {
            return Ok(Stats::of(&Pattern::low_planes_of(&self.world.table, &self.square(), planes)));
        }
        Ok(Stats {
            population: self.populations.of(&self.world.table, self.world.root, self.world.level),
            bounds: self.square().bounds(&self.world.table),
        })
    }
}
