//! The GPU engine: bit-packed tiles in ping-pong textures, stepped many generations a pass from a list.
//!
//! A finite grid that is mostly full has every tile. Any other world has those that life can reach (`reach`).
//! Skipping shortens the list on the device, under the same condition as the CPU engine's.

mod access;
mod atlas;
mod codegen;
mod defaults;
mod geometry;
mod jobs;
mod layout;
pub mod naive;
mod pace;
mod passes;
mod range;
mod reach;
mod room;
mod rows;
mod seams;
mod shape;
mod skipping;
mod start;
mod stepping;
mod survey;
pub mod tune;

use crate::device::Transient;
pub use codegen::{Step, TALLY_STEP, plain_rule, steps};
pub use defaults::{Target, Task};
pub use geometry::Geometry;
pub use room::{bytes_for, free_bytes};
pub use shape::{Method, Shape};
pub use start::{DRIVER_BYTES, WORTH_TUNING};

use crate::budget::Budget;
use crate::device::{Gpu, Receipt, Stream};
use crate::engine::boards::NoisyEngine;
use crate::engine::{Description, Drawable, Engine, EngineKind, Raster, Setup, Stats, Storage, Values, View};
use crate::error::{Error, Result};
use crate::geom::{Rect, Span};
use crate::pattern::{BitRows, Pattern};
use crate::rule::Lowered;
use crate::soup::Soup;
use atlas::Atlas;
use layout::Layout;
use num_bigint::BigUint;
use pace::Pace;
use passes::{Counters, Cut, Passes};
use reach::Reach;
use skipping::Skipping;
use std::collections::VecDeque;
use std::ops::Range;
use stepping::Awaited;

/// A kernel shape, with about how fast it runs the world's rule on this device, in cell updates a second.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Tuning {
    pub shape: Shape,
    pub speed: f64,
}

pub const DESCRIPTION: Description = Description {
    name: "gpu",
    is_fast: true,
    storage: Storage::DeviceTiles,
    objection: |rule, _| match rule.lowered() {
        Lowered::Lookup(lookup) if lookup.diagram().is_none() => {
            Some("does not run a table that is too large to write out")
        }
        Lowered::Map(_) | Lowered::Circuit | Lowered::Lookup(_) | Lowered::Sums(_) => None,
    },
    create: |order| match order.setup.noise {
        Some(_) => Ok(Box::new(NoisyEngine::new(order, EngineKind::Gpu)?)),
        None => Ok(Box::new(start::engine_for(order)?)),
    },
};

pub struct GpuEngine {
    /// Its generation counts the passes that have been submitted.
    setup: Setup,
    shape: Shape,
    stream: Stream,
    /// Receipts that have not been collected, oldest first.
    pending: VecDeque<(Receipt, Awaited)>,
    layout: Layout,
    atlas: Atlas,
    /// `None` once the grid has every tile.
    reach: Option<Reach>,
    /// Built when first needed for an atlas.
    passes: Option<Passes>,
    /// A pass that is half done, and how many of its chunks are.
    split: Option<(Cut, usize)>,
    pace: Pace,
    skipping: Skipping,
    counters: wgpu::Buffer,
    /// Tiles times generations computed with no list on the device.
    unlisted: f64,
    /// Whether the density pyramid matches the cells.
    surveyed: bool,
}

impl GpuEngine {
    pub fn new(gpu: &Gpu, setup: Setup, tuning: Tuning) -> Result<Self> {
        EngineKind::Gpu.check_runs(&setup.rule, &setup.grid)?;
        let shape = tuning.shape.checked()?.suited_to(&setup.rule, &setup.grid);
        let mut engine = Self {
            shape,
            stream: Stream::new(gpu)?,
            pending: VecDeque::new(),
            layout: Layout::new(setup.grid, shape.tile(), i64::from(shape.depth) * setup.rule.range()),
            counters: gpu.storage("counters", size_of::<Counters>()),
            atlas: room::new_atlas(gpu, &setup, &shape, 1, 0)?,
            reach: Some(Reach::default()),
            passes: None,
            split: None,
            pace: Pace::new(Tuning { shape, ..tuning }, setup.interactive),
            skipping: Skipping::default(),
            unlisted: 0.0,
            surveyed: false,
            setup,
        };
        if engine.setup.grid.is_finite() && !engine.setup.skip {
            engine.provide_all()?;
        }
        Ok(engine)
    }

    fn gpu(&self) -> &Gpu {
        &self.stream.gpu
    }
}

impl Drawable for GpuEngine {
    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn rasterise(&mut self, view: &View) -> Result<Raster> {
        let buffer = Transient(self.raster_on_device(view)?);
        Ok(Raster {
            view: view.clone(),
            values: self.stream.read(&buffer.0, view.width as usize * view.height as usize)?,
        })
    }

    fn draw(&mut self, view: &View) -> Result<Values> {
        self.raster_on_device(view).map(Transient).map(Values::Device)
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

    fn limit(&mut self, budget: Budget) {
        self.setup.budget = budget;
    }

    fn bytes(&self) -> f64 {
        self.atlas.lease.bytes() as f64
    }

    fn warm_up(&mut self, generations: u64) -> Result<()> {
        self.rehearse(generations)
    }

    fn advance(&mut self, generations: &BigUint, budget: &Budget) -> Result<()> {
        self.run(generations, budget)
    }

    fn finish(&mut self) -> Result<()> {
        self.drain()
    }

    fn release(&mut self) -> Result<()> {
        let gpu = self.gpu().clone();
        let tuning = Tuning { shape: self.shape, speed: 1.0 };
        // What holds no cells must never pass for an empty world.
        let error = Error::failed("the world gave up its GPU memory to another that could not start");
        self.stream.spoil(error.clone());
        self.atlas.lease.resize(0);
        *self = Self::new(&gpu, Setup { skip: true, ..self.setup.clone() }, tuning)?;
        self.stream.spoil(error);
        // The driver gets memory back only once the work that used it is done.
        gpu.finish()
    }

    fn write(&mut self, area: &Rect, cells: &Pattern) -> Result<()> {
        self.upload(area, cells)
    }

    fn fill_plain(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        self.fill(area, soup)
    }

    fn read_within(&mut self, area: Option<&Rect>, budget: &Budget) -> Result<Pattern> {
        self.download(area, budget)
    }

    fn reserve_grid(&mut self) -> Result<()> {
        if self.reach.is_some() { self.provide_all() } else { Ok(()) }
    }

    fn read_rows(&mut self, rows: Range<i64>) -> Result<BitRows> {
        self.download_rows(rows)
    }

    fn write_rows(&mut self, cells: &BitRows) -> Result<()> {
        self.upload_rows(cells)
    }

    fn as_gpu(&mut self) -> Option<&mut GpuEngine> {
        Some(self)
    }

    fn measure(&mut self, planes: usize) -> Result<Stats> {
        let tiles = self.occupied(planes)?;
        let bounds = tiles.iter().map(|&(.., bounds)| bounds).reduce(Span::join);
        let population: u64 = tiles.iter().map(|&(_, population, _)| u64::from(population)).sum();
        Ok(Stats {
            population: population.into(),
            bounds: bounds.map(|span| span.rect_from(&self.setup.grid.anchor())),
        })
    }

    fn tiles(&self) -> usize {
        self.layout.map.slot_count() * self.atlas.geometry.pieces()
    }

    fn computed_updates(&mut self) -> Result<Option<f64>> {
        let listed = self.stream.read::<Counters>(&self.counters, 1)?[0].computed;
        Ok(Some((self.unlisted + listed as f64) * self.shape.tile_cells()))
    }
}
