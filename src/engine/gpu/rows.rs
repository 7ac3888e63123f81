//! Whole rows into and out of the GPU engine. Only those rows cross to the host, and not their tiles. Between two engines
//! on one device, nothing does.

use super::GpuEngine;
use super::access::PIECE_BYTES;
use super::atlas::Reads;
use super::jobs::Stage;
use crate::device::Binding::{Read, Write};
use crate::device::{Receipt, Transient};
use crate::engine::tile_map::Slot;
use crate::error::Result;
use crate::geom::Span;
use crate::pattern::BitRows;
use minijinja::context;
use std::ops::Range;

/// `Job` in `shaders/rows.wgsl`.
type Job = [u32; 6];
const TEXEL_CELLS: i64 = 128;

impl GpuEngine {
    fn row_bytes(&self) -> usize {
        BitRows::row_bytes(self.setup.grid.width(), self.atlas.geometry.planes)
    }

    /// Some rows, in as many as go in one buffer.
    fn pieces(&self, rows: Range<i64>) -> impl Iterator<Item = Range<i64>> + use<> {
        let most = (PIECE_BYTES / self.row_bytes()).max(1);
        rows.clone().step_by(most).map(move |top| top..rows.end.min(top + most as i64))
    }

    fn row_jobs(&self, rows: Range<i64>) -> Vec<Job> {
        let area = Span::of_rows(self.setup.grid.width(), rows);
        let stride = area.in_tiles(TEXEL_CELLS, 1).width();
        let job = |slot: Slot| {
            let place = self.layout.map[slot].place;
            let tile = self.layout.span_of(place);
            let [near, far] = self.layout.corners(place, &area);
            [slot, stride as u32, (tile.left / TEXEL_CELLS) as u32, (tile.top - area.top) as u32, near, far]
        };
        self.layout.touching(area).into_iter().map(job).collect()
    }

    /// Copies some rows to a new buffer. The receipt brings them if they are `read_back`.
    fn rows_to_buffer(&self, rows: Range<i64>, read_back: bool) -> Result<(Transient, Receipt)> {
        let bytes = (rows.end - rows.start) as usize * self.row_bytes();
        let buffer = Transient(self.gpu().storage("rows", bytes));
        let stage = Stage {
            kernel: self.atlas.kernel("rows_read", context! {}, &[Read, Write])?,
            textures: self.atlas.group(Reads::Current),
            invocations: self.atlas.geometry.height,
            buffers: &[&buffer.0],
        };
        let receipt = self.run_jobs(&[stage], &self.row_jobs(rows), read_back.then_some((&buffer.0, bytes)))?;
        Ok((buffer, receipt))
    }

    /// As in an edit, the tiles go to the spare textures and then back.
    fn rows_from_buffer(&self, rows: Range<i64>, buffer: Transient) -> Result<()> {
        let kernel = self.atlas.kernel("rows_write", context! {}, &[Read, Read])?;
        let buffers = &[&buffer.0];
        let stages = [Reads::Current, Reads::Spare].map(|reads| Stage {
            kernel: kernel.clone(),
            textures: self.atlas.group(reads),
            invocations: self.atlas.geometry.height,
            buffers,
        });
        self.run_jobs(&stages, &self.row_jobs(rows), None).map(drop).map_err(|error| self.stream.spoil(error))
    }

    pub(super) fn download_rows(&mut self, rows: Range<i64>) -> Result<BitRows> {
        let mut cells = BitRows::blank(self.setup.grid.width(), self.atlas.geometry.planes, rows.clone());
        for piece in self.pieces(rows) {
            let place = cells.place_of(&piece);
            let (_buffer, receipt) = self.rows_to_buffer(piece, true)?;
            cells.words_mut()[place].copy_from_slice(&self.stream.collect(receipt)?);
        }
        Ok(cells)
    }

    pub(super) fn upload_rows(&mut self, cells: &BitRows) -> Result<()> {
        self.disturb();
        if self.reach.is_some() {
            let places = self.layout.places(cells.span()).points();
            let occupied = places.filter(|&place| cells.has_life_in(self.layout.span_of(place))).collect();
            self.provide(occupied)?;
        }
        for piece in self.pieces(cells.rows()) {
            let buffer = Transient(self.gpu().storage_with("rows", &cells.words()[cells.place_of(&piece)]));
            // Pieces would otherwise pile up in staging memory.
            self.stream.finish()?;
            self.rows_from_buffer(piece, buffer)?;
        }
        Ok(())
    }

    /// Whether rows can be [copied](Self::copy_rows) to it. The host would have to see them to know which tiles they need.
    pub fn has_every_tile(&self) -> bool {
        self.reach.is_none()
    }

    /// Replaces the rows from `top` on with some of another engine, which has the same device, width and rule. That one
    /// must be [finished](crate::engine::Engine::finish) before these cells are trusted.
    pub fn copy_rows(&mut self, source: &GpuEngine, rows: Range<i64>, top: i64) -> Result<()> {
        self.disturb();
        let down = top - rows.start;
        for piece in self.pieces(rows) {
            let (buffer, _) = source.rows_to_buffer(piece.clone(), false)?;
            self.rows_from_buffer(piece.start + down..piece.end + down, buffer)?;
        }
        Ok(())
    }
}
