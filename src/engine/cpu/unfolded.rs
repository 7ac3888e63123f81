//! Reading the CPU engine's cells anywhere on the unfolded plane, and so beyond the grid's edges too.

use super::tiles::{Block, SIDE, Tiles, place_of, span_of};
use crate::engine::tile_map::{Place, Slot};
use crate::geom::{Piece, bit_range};
use std::ops::Range;

impl Tiles {
    /// The rows of a piece, each with its leftmost cell in bit 0.
    pub fn rows_of(&self, piece: &Piece, plane: usize) -> impl Iterator<Item = u64> {
        let block = &self.cells(self.map.slot_at(place_of(piece.source)))[plane];
        let width = piece.span.width();
        (0..piece.span.height()).map(move |dy| {
            let (u, v) = piece.source_at(0, dy);
            let u = u & 63;
            let v = v & 63;
            let cells = match piece.across {
                (1, _) => block[v as usize] >> u,
                (-1, _) => block[v as usize].reverse_bits() >> (63 - u),
                (_, step) => (0..width).map(|dx| (block[(v + dx * step) as usize] >> u & 1) << dx).sum(),
            };
            cells & bit_range(0, width)
        })
    }

    /// The slot that holds all the cells at a place, as they are, if one does.
    pub fn whole_tile(&self, place: Place) -> Option<Slot> {
        let place = self.map.beside(place, 4);
        let tile = span_of(place);
        (tile.meet(&self.grid.span()) == tile).then(|| self.map.slot_at(place))
    }

    /// At least some rows of the tile at any place, as far as they are within `reach` of the grid.
    pub fn unfolded(&self, place: Place, plane: usize, rows: Range<usize>, reach: usize) -> Block {
        let tile = span_of(place);
        let mut wanted = tile;
        wanted.top = tile.top + rows.start as i64;
        wanted.bottom = tile.top + rows.end as i64;
        let mut block = [0; SIDE as usize];
        for piece in self.grid.cover(wanted.meet(&self.grid.span().grown(reach as i64)), (SIDE, SIDE)) {
            let words = block[(piece.span.top - tile.top) as usize..].iter_mut();
            words
                .zip(self.rows_of(&piece, plane))
                .for_each(|(word, cells)| *word |= cells << (piece.span.left - tile.left));
        }
        block
    }

    /// The column flags of the 64 cells from `left` on.
    pub fn column_flags(&self, left: i64) -> u64 {
        let grid = self.grid.span();
        if grid.left <= left && left + 64 <= grid.right {
            return 0;
        }
        (0..64).map(|bit| u64::from(self.grid.edge_flags(left + bit, 0).0) << bit).sum()
    }

    /// The row flag of row `y`, in every bit.
    pub fn row_flags(&self, y: i64) -> u64 {
        let grid = self.grid.span();
        if !(grid.top..grid.bottom).contains(&y) && self.grid.edge_flags(0, y).1 { u64::MAX } else { 0 }
    }
}
