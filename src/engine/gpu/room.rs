//! Finding room for tiles: the limits on an atlas, growing it, and giving tiles their slots.

use super::atlas::Atlas;
use super::geometry::Geometry;
use super::seams::Seams;
use super::{GpuEngine, Method, Shape};
use crate::device::Gpu;
use crate::engine::tile_map::{MISSING, Place, Slot};
use crate::engine::{EngineKind, Setup};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::memory;

/// An atlas that has to grow at all grows to this many slots.
const FEWEST_SLOTS: usize = 64;

fn ceiling(gpu: &Gpu, setup: &Setup) -> u64 {
    setup.budget.memory.unwrap_or_else(|| gpu.default_ceiling())
}

fn advised(error: Error, setup: &Setup) -> Error {
    error.or([Remedy::SmallerSize]).or(EngineKind::fast_on_host().filter_map(|kind| setup.instead(kind)))
}

/// The bytes that so many slots take. Refuses more than the device or the ceiling would allow to a world on its own.
pub fn bytes_for(gpu: &Gpu, setup: &Setup, shape: &Shape, slots: f64) -> Result<u64> {
    let mut limits = gpu.device.limits();
    // A range rule's kernels have a texture of their own.
    let own = u32::from(matches!(shape.method, Method::Range { .. }));
    limits.max_storage_textures_per_shader_stage -= own;
    limits.max_sampled_textures_per_shader_stage -= own;
    let geometry = Geometry::new(&limits, shape, setup.rule.planes(), 1);
    let bytes = slots * geometry.slot_bytes() as f64;
    if slots > geometry.most_slots(&limits, gpu.largest_binding()) as f64 {
        let needed = memory::describe(bytes);
        let name = gpu.name();
        Err(advised(
            Error::limit(format!("this world needs {needed} of GPU memory, which exceeds the limits of {name}")),
            setup,
        ))
    } else if bytes > ceiling(gpu, setup) as f64 {
        Err(advised(memory::refusal("this world", bytes, ceiling(gpu, setup)), setup))
    } else if ceiling(gpu, setup) == setup.budget.ceiling() && !setup.budget.fits(bytes) {
        // Unless the device has a ceiling of its own, it shares the job's with whatever the host holds.
        Err(setup.budget.refusal("this world", bytes).or([Remedy::SmallerSize]))
    } else {
        Ok(bytes as u64)
    }
}

/// About how many of the `wanted` bytes a new world could have on a device.
pub fn free_bytes(gpu: &Gpu, setup: &Setup, wanted: f64) -> Result<f64> {
    let free = gpu.free_bytes(wanted as u64, ceiling(gpu, setup))? as f64;
    let is_shared = ceiling(gpu, setup) == setup.budget.ceiling();
    Ok(if is_shared { free.min(setup.budget.room()) } else { free })
}

/// An empty atlas. It counts towards the ceiling together with every other on the device, of which `own` bytes are
/// this world's.
pub fn new_atlas(gpu: &Gpu, setup: &Setup, shape: &Shape, slots: usize, own: u64) -> Result<Atlas> {
    let bytes = bytes_for(gpu, setup, shape, slots as f64)?;
    let ceiling = ceiling(gpu, setup);
    let crowded = gpu.held() > own;
    let lease = gpu
        .lease(bytes, ceiling)
        .map_err(|held| advised(memory::refusal("this world", (held + bytes) as f64, ceiling), setup));
    let geometry = Geometry::new(&gpu.device.limits(), shape, setup.rule.planes(), slots);
    lease
        .and_then(|lease| Atlas::new(gpu, geometry, slots, lease))
        .map_err(|error| if error.kind() == ErrorKind::Limit { error.crowded(crowded) } else { error })
}

/// Whether there was room. Any other error is passed on.
fn fits(outcome: Result<()>) -> Result<bool> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::Limit => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

impl GpuEngine {
    /// Refuses more tiles than could ever be held, before any is listed.
    pub(super) fn check_room(&self, tiles: f64) -> Result<()> {
        bytes_for(self.gpu(), &self.setup, &self.shape, tiles).map(drop)
    }

    /// Moves the cells to a larger atlas. The old one is kept until that has worked, so a failure loses nothing.
    fn grow(&mut self, slots: usize) -> Result<()> {
        if slots > self.atlas.capacity {
            let larger = new_atlas(self.gpu(), &self.setup, &self.shape, slots, self.atlas.lease.bytes())?;
            self.copy_to(&larger)?;
            self.atlas = larger;
            self.passes = None;
            self.wake_all();
            self.layout_changed()?;
        }
        Ok(())
    }

    /// Whether a finite grid with so many tiles is better off with all of them, and no surveys.
    pub(super) fn is_mostly_full(&self, tiles: f64) -> bool {
        self.setup.grid.is_finite() && 2.0 * tiles >= self.layout.places(self.setup.grid.span()).area()
    }

    /// Gives a finite grid every tile, for good.
    pub(super) fn provide_all(&mut self) -> Result<()> {
        let [own, stored] = [self.setup.grid.span(), self.layout.stored()].map(|cells| self.layout.places(cells));
        self.check_room(stored.area() + 1.0)?;
        Seams::check_whole(self.gpu(), &self.layout, self.setup.rule.planes())?;
        self.grow(stored.area() as usize + 1)?;
        self.forget_surveys();
        self.reach = None;
        self.wake_all();
        // The grid's own tiles come first, so that neighbours have neighbouring slots.
        let used = self.layout.map.slot_count() as Slot;
        let mut added = self.insert(own.points().chain(stored.points()))?;
        added.retain(|&slot| slot < used);
        self.clear(&added)
    }

    /// Makes empty tiles at those of `places` that have none.
    pub(super) fn provide(&mut self, mut places: Vec<Place>) -> Result<()> {
        places.retain(|&place| self.layout.map.slot_at(place) == MISSING);
        places.sort_unstable_by_key(|&(column, row)| (row, column));
        places.dedup();
        let tiles = self.layout.map.count() + places.len();
        if places.is_empty() || (self.is_mostly_full(tiles as f64) && fits(self.provide_all())?) {
            return Ok(());
        }
        if tiles >= self.atlas.capacity && !fits(self.grow((tiles * 3 / 2).max(FEWEST_SLOTS)))? {
            self.grow(tiles + 1)?;
        }
        let added = self.insert(places)?;
        self.clear(&added)
    }

    fn insert(&mut self, places: impl IntoIterator<Item = Place>) -> Result<Vec<Slot>> {
        let map = &mut self.layout.map;
        let mut added = Vec::new();
        for place in places {
            if map.slot_at(place) == MISSING {
                added.push(map.insert(place));
            }
        }
        self.layout_changed().map(|()| added)
    }

    pub(super) fn layout_changed(&mut self) -> Result<()> {
        self.abandon_pass();
        self.surveyed = false;
        if let Some(passes) = &mut self.passes {
            passes.is_stale = true;
        }
        self.gpu().write(&self.atlas.table, &self.layout.table());
        self.gpu().check().map_err(|error| self.stream.spoil(error))
    }
}
