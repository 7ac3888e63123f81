//! Joined edges on the GPU. Before each pass, the cells just beyond an edge are filled with ghosts: copies of the
//! cells that show there. The topology is resolved here into a list of bit runs, so no shader knows about it.

use super::layout::Layout;
use crate::device::Gpu;
use crate::error::{Error, Remedy, Result};
use crate::geom::Span;

/// The tables that `shaders/seam_gather.wgsl` describes.
#[derive(Default, PartialEq, Eq)]
pub struct Seams {
    pub ghosts: Vec<[u32; 4]>,
    pub runs: Vec<[u32; 2]>,
}

impl Seams {
    /// Refuses at once a finite grid whose tables could not be bound if it had every tile.
    pub fn check_whole(gpu: &Gpu, layout: &Layout, planes: usize) -> Result<()> {
        let stored = layout.stored();
        let grid = layout.grid.span();
        let ghost_cells = stored.area() - grid.area();
        let bytes = (ghost_cells / grid.width().min(8) as f64 * 8.0).max(ghost_cells / 8.0 * 16.0 * planes as f64);
        // The estimate may be four times too high.
        check_bytes(gpu, bytes / 4.0)
    }

    /// Refuses tables that cannot be bound.
    pub fn check(&self, gpu: &Gpu, planes: usize) -> Result<()> {
        check_bytes(gpu, size_of_val(&*self.runs).max(16 * self.ghosts.len() * planes) as f64)
    }

    pub fn of(layout: &Layout) -> Seams {
        let mut seams = Seams::default();
        let grid = layout.grid.span();
        for slot in layout.map.all() {
            let tile = layout.span_of(layout.map[slot].place);
            let stored = tile.meet(&layout.stored());
            if stored == stored.meet(&grid) {
                continue;
            }
            for (texel, y) in stored.in_tiles(128, 1).points() {
                let mut cells = Span::sized(texel * 128, y, 128, 1).meet(&stored);
                // Ghosts to the left of the grid are in tiles of their own, so real cells always come first.
                let real = if cells.meet(&grid).is_empty() { 0 } else { cells.meet(&grid).width() };
                cells.left += real;
                if cells.is_empty() {
                    continue;
                }
                let first = seams.runs.len() as u32;
                for (word, _) in cells.in_tiles(32, 1).points() {
                    seams.add_runs(layout, Span::sized(word * 32, y, 32, 1).meet(&cells));
                }
                let position = (texel - tile.left / 128) | real << 2 | (y - tile.top) << 10;
                seams.ghosts.push([slot, position as u32, first, seams.runs.len() as u32]);
            }
        }
        seams
    }

    /// Adds the runs for ghost cells that lie in one word.
    fn add_runs(&mut self, layout: &Layout, cells: Span) {
        for piece in layout.grid.cover(cells, (32, layout.tile.1)) {
            let length = piece.span.width();
            let reversed = piece.across.0 + piece.across.1 < 0;
            let (x, y) = piece.source_at(if reversed { length - 1 } else { 0 }, 0);
            let slot = layout.map.slot_at(layout.place_of((x, y)));
            let (x, y) = (x.rem_euclid(layout.tile.0), y.rem_euclid(layout.tile.1));
            let fields = (x / 32)
                | (x % 32) << 4
                | y << 9
                | (length - 1) << 19
                | (piece.span.left & 127) << 24
                | i64::from(reversed) << 31;
            self.runs.push([slot | u32::from(piece.across.1 != 0) << 31, fields as u32]);
        }
    }
}

fn check_bytes(gpu: &Gpu, bytes: f64) -> Result<()> {
    if bytes <= gpu.largest_binding() as f64 {
        return Ok(());
    }
    Err(Error::limit(format!("the grid's edges are too long for {}", gpu.name())).or([Remedy::Engine("cpu")]))
}
