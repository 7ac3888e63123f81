//! Getting cells into and out of the GPU engine's textures, always in pieces of bounded size.

use super::GpuEngine;
use super::atlas::{Batch, JobKind, Reads};
use super::layout::{Place, Slot, pair};
use crate::device::Binding::{Read, Write};
use crate::engine::View;
use crate::error::{Error, Result};
use crate::geom::{Rect, Span, bit_range};
use crate::pattern::store::MOST_PLANES;
use crate::pattern::{LeafBuilder, Pattern};
use crate::soup::Soup;
use minijinja::context;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most bytes that cross to or from the device at once.
const PIECE_BYTES: usize = 16 << 20;
const NO_UPLOAD: u32 = u32::MAX;

/// `Job` in `shaders/edit.wgsl`: a slot, where its upload starts, and the rectangle to clear.
type Edit = [u32; 4];

/// A tile that holds life.
pub struct Occupied {
    slot: Slot,
    place: Place,
    pub population: u32,
    pub bounds: Span,
}

impl GpuEngine {
    fn tiles_per_piece(&self) -> usize {
        (PIECE_BYTES / (4 * self.atlas.geometry.tile_words())).clamp(1, self.atlas.tiles_per_submission)
    }

    /// Edits tiles into the spare textures and copies them back, since a texture cannot be read and written at once.
    fn edit(&mut self, jobs: &[Edit], uploads: &[u32]) -> Result<()> {
        if jobs.is_empty() {
            return Ok(());
        }
        self.stepping.disturb();
        (self.surveyed, self.horizon) = (false, 0);
        let kernel = self.atlas.kernel("edit", context! {}, &[Read, Read])?;
        let (uploads, rows) = (self.gpu().storage_with("uploads", uploads), self.atlas.geometry.height);
        self.atlas.run_jobs(JobKind::new(&kernel, rows), jobs, &[&uploads])?;
        let copies: Vec<Edit> = jobs.iter().map(|job| [job[0], NO_UPLOAD, 0, 0]).collect();
        self.atlas.run_jobs(JobKind { reads: Reads::Spare, ..JobKind::new(&kernel, rows) }, &copies, &[&uploads])
    }

    pub(super) fn clear(&mut self, slots: &[Slot]) -> Result<()> {
        let whole = pair(self.layout.tile.0, self.layout.tile.1);
        self.edit(&slots.iter().map(|&slot| [slot, NO_UPLOAD, 0, whole]).collect::<Vec<Edit>>(), &[])
    }

    pub(super) fn upload(&mut self, area: &Rect, cells: &Pattern) -> Result<()> {
        let anchor = self.setup.grid.anchor();
        cells.flat_bounds(&anchor)?;
        let cells = cells.aligned(&anchor, 5);
        if !self.setup.grid.is_finite() {
            self.check_room(cells.occupied_squares(self.layout.tile.0.max(self.layout.tile.1).ilog2()))?;
            let mut places = FxHashSet::default();
            cells.for_each_leaf(&anchor, |x, y, _| Ok(_ = places.insert(self.layout.place_of((x, y)))))?;
            self.provide(places, false)?;
        }
        let area = area.span_from(&anchor);
        let cleared = self.layout.touching(area).map(|(slot, place)| (slot, self.layout.corners(place, &area)));
        self.edit(&cleared.map(|(slot, [near, far])| [slot, NO_UPLOAD, near, far]).collect::<Vec<Edit>>(), &[])?;

        let (geometry, most) = (self.atlas.geometry, self.tiles_per_piece());
        let (mut starts, mut words) = (FxHashMap::<Slot, usize>::default(), Vec::<u32>::new());
        let flush = |engine: &mut Self, starts: &mut FxHashMap<Slot, usize>, words: &mut Vec<u32>| {
            let jobs: Vec<Edit> = starts.drain().map(|(slot, start)| [slot, start as u32 / 4, 0, 0]).collect();
            engine.edit(&jobs, &std::mem::take(words))
        };
        cells.for_each_leaf(&anchor, |x, y, leaf| {
            let slot = self.layout.slot_at(self.layout.place_of((x, y)));
            if starts.len() >= most && !starts.contains_key(&slot) {
                flush(self, &mut starts, &mut words)?;
            }
            let start = *starts.entry(slot).or_insert(words.len());
            words.resize(words.len().max(start + geometry.tile_words()), 0);
            let (x, y) = (x.rem_euclid(self.layout.tile.0) as usize, y.rem_euclid(self.layout.tile.1) as usize);
            for (plane, rows) in leaf.iter().enumerate().take(geometry.planes) {
                for (y, &bits) in (y..).zip(rows) {
                    words[start + (plane * geometry.height + y) * geometry.texels * 4 + x / 32] = bits;
                }
            }
            Ok(())
        })?;
        flush(self, &mut starts, &mut words)
    }

    pub(super) fn fill(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        let anchor = self.setup.grid.anchor();
        let area = area.span_from(&anchor);
        if !self.setup.grid.is_finite() {
            let places = area.in_tiles(self.layout.tile.0, self.layout.tile.1);
            self.check_room(places.area())?;
            self.provide(places.points().collect(), false)?;
        }
        self.stepping.wake_all();
        self.stepping.start_sprint();
        (self.surveyed, self.horizon) = (false, 0);
        let (anchor_x, anchor_y) = anchor.flat().expect("a grid's anchor is near the origin");
        let job = |(slot, place): (Slot, Place)| {
            let (tile, [near, far]) =
                (self.layout.span_of(place).moved(anchor_x, anchor_y), self.layout.corners(place, &area));
            [slot, tile.left as u32 % 32, (tile.left >> 5) as u32, tile.top as u32, near, far]
        };
        let jobs: Vec<[u32; 6]> = self.layout.touching(area).map(job).collect();
        let keys = self.gpu().storage_with("keys", &(0..16).map(|place| soup.keys(place)).collect::<Vec<_>>());
        let kernel = self.atlas.kernel("seed", context! {}, &[Read, Read])?;
        let batch = Batch { values: [soup.share(), 0], ..Batch::default() };
        self.atlas.run_jobs(
            JobKind { kernel: &kernel, reads: Reads::Spare, invocations: self.atlas.geometry.height, batch },
            &jobs,
            &[&keys],
        )
    }

    /// Rebuilds the density pyramid, if any cell has changed.
    fn build_pyramid(&mut self) -> Result<()> {
        if !self.surveyed {
            let slots: Vec<Slot> = self.layout.touching(self.setup.grid.span()).map(|(slot, _)| slot).collect();
            let kernel = self.atlas.kernel("survey", context! {}, &[Read, Write, Write])?;
            self.atlas.run_jobs(JobKind::new(&kernel, 1), &slots, &[&self.atlas.summaries, &self.atlas.blocks])?;
            self.surveyed = true;
        }
        Ok(())
    }

    pub(super) fn survey(&mut self) -> Result<Vec<Occupied>> {
        self.build_pyramid()?;
        let summaries: Vec<[u32; 4]> = self.gpu().read(&self.atlas.summaries, self.layout.slot_count())?;
        let tiles = self.layout.touching(self.setup.grid.span()).filter_map(|(slot, place)| {
            let (tile, [population, near, far, _]) = (self.layout.span_of(place), summaries[slot as usize]);
            let [left, top, right, bottom] = [near & 0xffff, near >> 16, far & 0xffff, far >> 16].map(i64::from);
            let bounds = Span { left, top, right, bottom }.moved(tile.left, tile.top);
            (population > 0).then_some(Occupied { slot, place, population, bounds })
        });
        Ok(tiles.collect())
    }

    pub(super) fn download(&mut self, area: Option<&Rect>) -> Result<Pattern> {
        let (anchor, grid, geometry) = (self.setup.grid.anchor(), self.setup.grid.span(), self.atlas.geometry);
        let wanted = area.map_or(grid, |area| area.span_from(&anchor).meet(&grid));
        // A small area is quicker to fetch than the whole world is to survey.
        let tiles: Vec<(Slot, Place)> = if wanted.area() < 1e7 {
            self.layout.touching(wanted).collect()
        } else {
            self.survey()?
                .iter()
                .filter(|tile| !tile.bounds.meet(&wanted).is_empty())
                .map(|tile| (tile.slot, tile.place))
                .collect()
        };
        let kernel = self.atlas.kernel("download", context! {}, &[Read, Write])?;
        let buffer =
            self.gpu().storage("download", 4 * geometry.tile_words() * tiles.len().min(self.tiles_per_piece()));
        let mut builder = LeafBuilder::new(geometry.planes);
        let mut leaf = [[0; 32]; MOST_PLANES];
        for piece in tiles.chunks(self.tiles_per_piece()) {
            let slots: Vec<Slot> = piece.iter().map(|tile| tile.0).collect();
            self.atlas.run_jobs(JobKind::new(&kernel, geometry.height), &slots, &[&buffer])?;
            let words: Vec<u32> = self.gpu().read(&buffer, piece.len() * geometry.tile_words())?;
            for (&(_, place), words) in piece.iter().zip(words.chunks(geometry.tile_words())) {
                let tile = self.layout.span_of(place);
                let part = wanted.meet(&tile).moved(-tile.left, -tile.top);
                for (column, band) in part.in_tiles(32, 32).points() {
                    let mask = bit_range(part.left - 32 * column, part.right - 32 * column) as u32;
                    for (plane, rows) in leaf[..geometry.planes].iter_mut().enumerate() {
                        for (y, row) in (32 * band..).zip(rows) {
                            let word =
                                words[(plane * geometry.height + y as usize) * geometry.texels * 4 + column as usize];
                            *row = if (part.top..part.bottom).contains(&y) { word & mask } else { 0 };
                        }
                    }
                    builder.add(tile.left / 32 + column, tile.top / 32 + band, &leaf[..geometry.planes]);
                }
            }
        }
        Ok(builder.finish().moved(&anchor))
    }

    /// The values of a [`crate::engine::Raster`], left on the device for the renderer. Nothing is read back.
    pub fn raster_on_device(&mut self, view: &View) -> Result<wgpu::Buffer> {
        let bytes = 4 * view.width as usize * view.height as usize;
        if bytes > self.gpu().largest_binding() {
            return Err(Error::limit(format!(
                "the picture is too large for {}; use a smaller scale",
                self.gpu().name()
            )));
        }
        let near = view.scale < 5;
        if !near {
            self.build_pyramid()?;
        }
        let (atlas, (width, height)) = (&self.atlas, self.layout.tile);
        let raster = atlas.gpu.storage("raster", bytes);
        let blocks = |side: i64| (side >> view.scale.min(63)).max(1) as usize;
        let (kernel, invocations, buffers) = if near {
            (
                atlas.kernel("near_view", context! { scale => view.scale }, &[Read, Write])?,
                atlas.geometry.texels * blocks(height),
                vec![&raster],
            )
        } else {
            let kernel = atlas.kernel("far_view", context! {}, &[Read, Write, Read, Read])?;
            (kernel, blocks(width) * blocks(height), vec![&raster, &atlas.summaries, &atlas.blocks])
        };
        for part in view.parts(&self.setup.grid) {
            let job = |(slot, place): (Slot, Place)| {
                let (x, y) = part.position(place.0 * width, place.1 * height, view.scale);
                [slot as i32, x as i32, y as i32]
            };
            let jobs: Vec<[i32; 3]> = self.layout.touching(part.cells(view.scale)).map(job).collect();
            let Span { left, top, right, bottom } = part.in_raster();
            let batch = Batch {
                values: [view.width, view.scale],
                clip: [left, top, right, bottom].map(|edge| edge as i32),
                ..Batch::default()
            };
            atlas.run_jobs(JobKind { batch, ..JobKind::new(&kernel, invocations) }, &jobs, &buffers)?;
        }
        Ok(raster)
    }
}
