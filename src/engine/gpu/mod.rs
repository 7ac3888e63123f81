//! The GPU engine: bit-packed tiles in ping-pong textures, stepped many generations a pass from a list.
//!
//! A bounded grid is the full list. On an infinite one, tiles are added around life and freed behind it every
//! [`HORIZON`] generations. Skipping shortens the list on the device, under the same condition as the CPU engine's.

mod access;
mod atlas;
mod codegen;
mod layout;
pub mod naive;
mod passes;
mod seams;
mod shape;
mod stepping;
pub mod tune;

pub use shape::Shape;
#[cfg(test)]
pub use {atlas::Geometry, codegen::step_values};

use crate::device::Gpu;
use crate::engine::{Budget, Engine, EngineKind, Raster, Setup, Stats, Values, View};
use crate::error::{Error, Result};
use crate::geom::Rect;
use crate::pattern::Pattern;
use crate::soup::Soup;
use atlas::Atlas;
use layout::{Layout, Place};
use num_bigint::BigUint;
use seams::Seams;
use stepping::Stepping;

/// Generations between looks at where life has got to on an infinite grid. A multiple of every usual depth.
const HORIZON: u64 = 96;
/// How long a submission should take: far below the two seconds after which Windows resets a GPU.
const SUBMISSION_SECONDS: f64 = 0.02;

/// A kernel shape, with about how fast it runs Life on this device, in cell updates a second.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Tuning {
    pub shape: Shape,
    pub speed: f64,
}

pub struct GpuEngine {
    setup: Setup,
    shape: Shape,
    layout: Layout,
    atlas: Atlas,
    stepping: Stepping,
    /// Generations for which an infinite grid is sure to have every tile that it needs.
    horizon: u64,
    /// Whether the density pyramid matches the cells.
    surveyed: bool,
}

impl GpuEngine {
    pub fn new(gpu: &Gpu, setup: Setup, Tuning { shape, speed }: Tuning) -> Result<Self> {
        shape.check(gpu)?;
        let layout = Layout::new(setup.grid, shape.tile(), shape.depth);
        let stored = layout.stored().in_tiles(layout.tile.0, layout.tile.1);
        let slots = if setup.grid.is_finite() { stored.area() + 1.0 } else { 64.0 };
        Atlas::check_room(gpu, &setup, &shape, slots)?;
        if setup.grid.is_finite() && Seams::estimate(&layout, setup.rule.planes()) > 4.0 * gpu.largest_binding() as f64
        {
            return Err(Error::limit(format!("the grid's edges are too long for {}; use --engine cpu", gpu.name())));
        }
        let gates = crate::rule::Circuits::of(&setup.rule, &setup.grid).anywhere[0].size();
        let tile_updates =
            (shape.width() * i64::from(shape.height * shape.depth)) as f64 * (gates as f64 / 19.0).max(1.0);
        let workgroups =
            ((speed * SUBMISSION_SECONDS / tile_updates) as usize / shape.workgroup as usize).clamp(1, 65_535);
        // A power of two shares out evenly among the device's cores.
        let chunk = (1 << workgroups.ilog2()) * shape.workgroup as usize;
        let atlas = Atlas::new(gpu, &shape, setup.rule.planes(), slots as usize, 4 * chunk)?;
        let mut engine =
            Self { stepping: Stepping::new(gpu, chunk), setup, shape, layout, atlas, horizon: 0, surveyed: false };
        if engine.setup.grid.is_finite() {
            // The grid's own tiles come first, so that neighbours have neighbouring slots.
            let own = engine.setup.grid.span().in_tiles(shape.tile().0, shape.tile().1);
            engine.layout.add(own.points().chain(stored.points()));
            engine.upload_table();
        }
        Ok(engine)
    }

    pub fn gpu(&self) -> &Gpu {
        &self.atlas.gpu
    }

    fn upload_table(&mut self) {
        self.gpu().queue.write_buffer(&self.atlas.table, 0, bytemuck::cast_slice(&self.layout.table()));
        self.stepping.forget_layout();
        self.surveyed = false;
    }

    /// Makes empty tiles at those of `places` that have none. With `alone`, frees all others, which must be empty.
    fn provide(&mut self, places: rustc_hash::FxHashSet<Place>, alone: bool) -> Result<()> {
        if self.setup.grid.is_finite() {
            return Ok(());
        }
        // The layout changes only once the atlas has room, so that running out of memory loses nothing.
        let mut layout = self.layout.clone();
        let freed = alone && layout.keep_only(&places);
        let mut places: Vec<Place> = places.into_iter().collect();
        places.sort_unstable_by_key(|&(column, row)| (row, column));
        let added = layout.add(places);
        if !freed && added.is_empty() {
            return Ok(());
        }
        if layout.slot_count() > self.atlas.capacity {
            let (needed, roomy) = (layout.slot_count(), layout.slot_count() * 3 / 2);
            self.check_room(needed as f64)?;
            let slots = if self.check_room(roomy as f64).is_ok() { roomy } else { needed };
            let larger =
                Atlas::new(self.gpu(), &self.shape, self.setup.rule.planes(), slots, self.atlas.tiles_per_submission)?;
            larger.copy_from(&self.atlas)?;
            self.atlas = larger;
            self.stepping.wake_all();
        }
        self.layout = layout;
        self.upload_table();
        self.clear(&added)
    }

    fn check_room(&self, slots: f64) -> Result<()> {
        Atlas::check_room(self.gpu(), &self.setup, &self.shape, slots)
    }

    fn extend_horizon(&mut self) -> Result<()> {
        let life = self.survey()?.into_iter().map(|tile| tile.bounds);
        self.provide(self.layout.within_reach(life, HORIZON as i64), true)?;
        self.horizon = HORIZON;
        Ok(())
    }
}

impl Engine for GpuEngine {
    fn kind(&self) -> EngineKind {
        EngineKind::Gpu
    }

    fn kernel(&self) -> String {
        self.shape.to_string()
    }

    fn adapter(&self) -> Option<String> {
        Some(self.gpu().name())
    }

    fn warm_up(&mut self, generations: u64) -> Result<()> {
        self.rehearse(generations)
    }

    fn finish(&mut self) -> Result<()> {
        self.gpu().check()
    }

    fn draw(&mut self, view: &View) -> Result<Values> {
        self.raster_on_device(view).map(Values::Device)
    }

    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn advance(&mut self, generations: &BigUint, budget: &Budget) -> Result<()> {
        self.run(generations, budget)
    }

    fn write(&mut self, area: &Rect, cells: &Pattern) -> Result<()> {
        self.upload(area, cells)
    }

    fn seed(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        self.fill(area, soup)
    }

    fn read(&mut self, area: Option<&Rect>) -> Result<Pattern> {
        self.download(area)
    }

    fn stats(&mut self) -> Result<Stats> {
        let tiles = self.survey()?;
        let bounds = tiles.iter().map(|tile| tile.bounds).reduce(|a, b| a.join(b));
        let population: u64 = tiles.iter().map(|tile| u64::from(tile.population)).sum();
        Ok(Stats {
            population: population.into(),
            bounds: bounds.map(|span| span.rect_from(&self.setup.grid.anchor())),
        })
    }

    fn rasterise(&mut self, view: &View) -> Result<Raster> {
        let buffer = self.raster_on_device(view)?;
        Ok(Raster { view: view.clone(), values: self.gpu().read(&buffer, view.width as usize * view.height as usize)? })
    }

    fn tiles(&self) -> usize {
        self.layout.slot_count() * (self.shape.texels * self.shape.height / 32) as usize
    }

    fn computed_updates(&mut self) -> Result<Option<f64>> {
        let tile = self.shape.width() as f64 * f64::from(self.shape.height);
        Ok(Some(self.stepping.computed_tiles(self.gpu())? * tile))
    }
}
