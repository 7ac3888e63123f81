//! Getting cells into and out of the GPU engine's textures, always in pieces of bounded size.

use super::GpuEngine;
use super::atlas::{Atlas, Reads};
use super::jobs::Stage;
use super::layout::pair;
use crate::budget::Budget;
use crate::device::Binding::{Read, Write};
use crate::device::Transient;
use crate::engine::tile_map::Slot;
use crate::error::Result;
use crate::geom::{Rect, Span, bit_range};
use crate::pattern::store::MOST_PLANES;
use crate::pattern::{LeafBuilder, Pattern};
use crate::soup::Soup;
use minijinja::context;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most bytes that cross to or from the device at once.
pub(super) const PIECE_BYTES: usize = 16 << 20;
const NO_UPLOAD: u32 = u32::MAX;

/// `Job` in `shaders/edit.wgsl`: a slot, where its upload starts, and the rectangle to clear.
type Edit = [u32; 4];

/// `Soup` in `shaders/seed.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct SoupKeys {
    keys: [[u32; 2]; 16],
    share: u32,
    padding: u32,
}
const _: () = assert!(size_of::<SoupKeys>() == 136);

impl GpuEngine {
    fn tiles_per_piece(&self) -> usize {
        let geometry = self.atlas.geometry;
        (PIECE_BYTES / (4 * geometry.tile_words())).clamp(1, self.jobs_at_once(geometry.height))
    }

    /// Runs the edit kernel with each of an atlas's bind `groups` in turn.
    fn run_edits(&self, atlas: &Atlas, groups: &[&wgpu::BindGroup], jobs: &[Edit], uploads: &[u32]) -> Result<()> {
        if jobs.is_empty() {
            return Ok(());
        }
        let kernel = atlas.kernel("edit", context! {}, &[Read, Read])?;
        let invocations = atlas.geometry.height;
        let uploads = Transient(self.gpu().storage_with("uploads", uploads.as_chunks::<4>().0));
        let buffers = &[&uploads.0];
        let stages: Vec<Stage> =
            groups.iter().map(|textures| Stage { kernel: kernel.clone(), textures, invocations, buffers }).collect();
        self.run_jobs(&stages, jobs, None).map(drop)
    }

    /// Edits tiles into the spare textures and then back, since a texture cannot be read and written at once. Making an
    /// edit twice changes nothing.
    fn edit(&self, jobs: &[Edit], uploads: &[u32]) -> Result<()> {
        let groups = [Reads::Current, Reads::Spare].map(|reads| self.atlas.group(reads));
        self.run_edits(&self.atlas, &groups, jobs, uploads).map_err(|error| self.stream.spoil(error))
    }

    /// Empties slots and wakes them.
    pub(super) fn clear(&self, slots: &[Slot]) -> Result<()> {
        let whole = pair(self.layout.tile.0, self.layout.tile.1);
        self.edit(&slots.iter().map(|&slot| [slot, NO_UPLOAD, 0, whole]).collect::<Vec<Edit>>(), &[])
    }

    /// Copies the current cells to a larger atlas. A kernel does it, so that the stream's tally vouches for it.
    pub(super) fn copy_to(&self, larger: &Atlas) -> Result<()> {
        let jobs: Vec<Edit> = self.layout.map.all().map(|slot| [slot, NO_UPLOAD, 0, 0]).collect();
        self.run_edits(larger, &[&larger.group_from(&self.atlas)], &jobs, &[])
    }

    pub(super) fn upload(&mut self, area: &Rect, cells: &Pattern) -> Result<()> {
        let anchor = self.setup.grid.anchor();
        cells.flat_bounds(&anchor)?;
        let cells = cells.aligned(&anchor, 5);
        self.disturb();
        if self.reach.is_some() {
            self.check_room(cells.occupied_squares(self.layout.tile.0.max(self.layout.tile.1).ilog2()))?;
            let mut places = FxHashSet::default();
            cells.for_each_leaf(&anchor, |x, y, _| Ok(_ = places.insert(self.layout.place_of((x, y)))))?;
            self.provide(places.into_iter().collect())?;
        }
        let area = area.span_from(&anchor);
        let cleared = |slot: Slot| {
            let [near, far] = self.layout.corners(self.layout.map[slot].place, &area);
            [slot, NO_UPLOAD, near, far]
        };
        self.edit(&self.layout.touching(area).into_iter().map(cleared).collect::<Vec<Edit>>(), &[])?;

        let geometry = self.atlas.geometry;
        let most = self.tiles_per_piece();
        let mut starts = FxHashMap::<Slot, usize>::default();
        let mut words = Vec::<u32>::new();
        let flush = |starts: &mut FxHashMap<Slot, usize>, words: &mut Vec<u32>| {
            let jobs: Vec<Edit> = starts.drain().map(|(slot, start)| [slot, start as u32 / 4, 0, 0]).collect();
            self.edit(&jobs, &std::mem::take(words))
        };
        cells.for_each_leaf(&anchor, |x, y, leaf| {
            let slot = self.layout.map.slot_at(self.layout.place_of((x, y)));
            if starts.len() >= most && !starts.contains_key(&slot) {
                // Pieces would otherwise pile up in staging memory.
                self.stream.finish().map_err(|error| self.stream.spoil(error))?;
                flush(&mut starts, &mut words)?;
            }
            let start = *starts.entry(slot).or_insert(words.len());
            words.resize(words.len().max(start + geometry.tile_words()), 0);
            let x = x.rem_euclid(self.layout.tile.0) as usize;
            let y = y.rem_euclid(self.layout.tile.1) as usize;
            for (plane, rows) in leaf.iter().enumerate().take(geometry.planes) {
                for (y, &bits) in (y..).zip(rows) {
                    words[start + (plane * geometry.height + y) * geometry.texels * 4 + x / 32] = bits;
                }
            }
            Ok(())
        })?;
        flush(&mut starts, &mut words)
    }

    pub(super) fn fill(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        let anchor = self.setup.grid.anchor();
        let area = area.span_from(&anchor);
        self.disturb();
        if self.reach.is_some() {
            let places = self.layout.places(area);
            self.check_room(places.area())?;
            if self.is_mostly_full(places.area()) {
                self.provide_all()
            } else {
                self.provide(places.points().collect())
            }?;
        }
        self.wake_all();
        self.skipping.start_sprint();
        let (anchor_x, anchor_y) = anchor.flat().expect("a grid's anchor is near the origin");
        let job = |slot: Slot| {
            let place = self.layout.map[slot].place;
            let tile = self.layout.span_of(place).moved(anchor_x, anchor_y);
            let [near, far] = self.layout.corners(place, &area);
            [slot, tile.left as u32 % 32, (tile.left >> 5) as u32, soup.row(tile.top), near, far]
        };
        let jobs: Vec<[u32; 6]> = self.layout.touching(area).into_iter().map(job).collect();
        let keys = std::array::from_fn(|place| soup.keys(place as u32));
        let stage = Stage {
            kernel: self.atlas.kernel("seed", context! {}, &[Read, Read])?,
            textures: self.atlas.group(Reads::Spare),
            invocations: self.atlas.geometry.height,
            buffers: &[&self.gpu().storage_with("soup", &[SoupKeys { keys, share: soup.share(), padding: 0 }])],
        };
        self.run_jobs(&[stage], &jobs, None).map(drop).map_err(|error| self.stream.spoil(error))
    }

    pub(super) fn download(&mut self, area: Option<&Rect>, budget: &Budget) -> Result<Pattern> {
        let anchor = self.setup.grid.anchor();
        let grid = self.setup.grid.span();
        let geometry = self.atlas.geometry;
        let wanted = area.map_or(grid, |area| area.span_from(&anchor).meet(&grid));
        // A small area is quicker to fetch than the whole world is to survey.
        let slots: Vec<Slot> = if wanted.area() < 1e7 {
            self.layout.touching(wanted)
        } else {
            let occupied = self.occupied(geometry.planes)?.into_iter();
            occupied.filter(|(.., bounds)| !bounds.meet(&wanted).is_empty()).map(|(slot, ..)| slot).collect()
        };
        // Even that there are no cells is an answer only if the device is sound.
        if slots.is_empty() {
            self.stream.finish()?;
        }
        let kernel = self.atlas.kernel("download", context! {}, &[Read, Write])?;
        let tile_bytes = 4 * geometry.tile_words();
        let buffer = self.gpu().storage("download", tile_bytes * slots.len().min(self.tiles_per_piece()));
        let textures = self.atlas.group(Reads::Current);
        let stages = [Stage { kernel, textures, invocations: geometry.height, buffers: &[&buffer] }];
        let mut builder = LeafBuilder::new(geometry.planes, budget);
        for piece in slots.chunks(self.tiles_per_piece()) {
            let receipt = self.run_jobs(&stages, piece, Some((&buffer, piece.len() * tile_bytes)))?;
            for (&slot, words) in piece.iter().zip(self.stream.collect(receipt)?.chunks(geometry.tile_words())) {
                self.add_leaves(&mut builder, slot, words, &wanted)?;
            }
        }
        self.gpu().check()?;
        Ok(builder.finish()?.moved(&anchor))
    }

    /// Adds the cells of a downloaded tile that lie in `wanted`.
    fn add_leaves(&self, builder: &mut LeafBuilder, slot: Slot, words: &[u32], wanted: &Span) -> Result<()> {
        let tile = self.layout.span_of(self.layout.map[slot].place);
        let geometry = self.atlas.geometry;
        let part = wanted.meet(&tile).moved(-tile.left, -tile.top);
        let mut leaf = [[0; 32]; MOST_PLANES];
        for (column, band) in part.in_tiles(32, 32).points() {
            let mask = bit_range(part.left - 32 * column, part.right - 32 * column) as u32;
            for (plane, rows) in leaf[..geometry.planes].iter_mut().enumerate() {
                for (y, row) in (32 * band..).zip(rows) {
                    let word = words[(plane * geometry.height + y as usize) * geometry.texels * 4 + column as usize];
                    *row = if (part.top..part.bottom).contains(&y) { word & mask } else { 0 };
                }
            }
            builder.add(tile.left / 32 + column, tile.top / 32 + band, &leaf[..geometry.planes])?;
        }
        Ok(())
    }
}
