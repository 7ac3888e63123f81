//! Getting cells into and out of the CPU engine's tiles.

use super::tiles::{Tiles, bounds_of, place_of, span_of};
use crate::budget::Budget;
use crate::engine::tile_map::{Place, Slot};
use crate::engine::{Raster, Stats, View, shade};
use crate::error::Result;
use crate::geom::{Rect, Span, bit_range};
use crate::pattern::store::MOST_PLANES;
use crate::pattern::{BitRows, LeafBuilder, Pattern};
use crate::soup::Soup;
use std::ops::Range;

const EVERY_SIDE: u16 = 0x1ff;

impl Tiles {
    fn span(&self, slot: Slot) -> Span {
        span_of(self.map[slot].place)
    }

    /// The part of `area` in a tile, as a mask of columns and a range of rows.
    fn part(&self, slot: Slot, area: &Span) -> (u64, Range<usize>) {
        let tile = self.span(slot);
        let part = area.meet(&tile).moved(-tile.left, -tile.top);
        (bit_range(part.left, part.right), part.top as usize..part.bottom as usize)
    }

    /// The tiles around each leaf of `cells` must have been woken.
    pub fn write(&mut self, area: &Rect, cells: &Pattern) -> Result<()> {
        let anchor = self.grid.anchor();
        let area = area.span_from(&anchor);
        for slot in self.touching(area) {
            let (columns, rows) = self.part(slot, &area);
            let mut cleared = 0;
            for row in self.cells_mut(slot).iter_mut().flat_map(|plane| &mut plane[rows.clone()]) {
                cleared |= *row & columns;
                *row &= !columns;
            }
            self.wake(slot, if cleared == 0 { 0 } else { EVERY_SIDE });
        }
        cells.for_each_leaf(&anchor, |x, y, leaf| {
            let slot = self.ensure(place_of((x, y)));
            for (plane, bits) in self.cells_mut(slot).iter_mut().zip(leaf) {
                plane[(y & 32) as usize..]
                    .iter_mut()
                    .zip(bits)
                    .for_each(|(row, &bits)| *row |= u64::from(bits) << (x & 32));
            }
            Ok(())
        })
    }

    pub fn read_rows(&self, rows: Range<i64>) -> BitRows {
        let mut cells = BitRows::blank(self.grid.width(), self.planes, rows);
        let area = cells.span();
        for slot in self.touching(area) {
            let column = self.map[slot].place.0 as usize;
            for (plane, block) in self.cells(slot).iter().enumerate() {
                for y in area.meet(&self.span(slot)).rows() {
                    cells.row_mut(y, plane)[column] = block[y as usize % 64];
                }
            }
        }
        cells
    }

    /// Takes those of `cells` that lie in the tile at a place. If that changes any, it wakes all within `reach` of them.
    pub fn write_rows(&mut self, place: Place, cells: &BitRows, reach: (i64, i64)) {
        let part = cells.span().meet(&span_of(place));
        let word = |y: i64, plane: usize| cells.row(y, plane)[place.0 as usize];
        let mut planes = self.cells(self.map.slot_at(place)).iter().enumerate();
        if planes.all(|(plane, block)| part.rows().all(|y| block[y as usize % 64] == word(y, plane))) {
            return;
        }
        self.wake_within_range(part, reach);
        let slot = self.map.slot_at(place);
        for (plane, block) in self.cells_mut(slot).iter_mut().enumerate() {
            part.rows().for_each(|y| block[y as usize % 64] = word(y, plane));
        }
    }

    /// Fills a tile's part of `area`, which counts from `anchor`.
    pub fn fill(&mut self, slot: Slot, area: &Span, soup: &Soup, anchor: (i64, i64)) {
        let tile = self.span(slot).moved(anchor.0, anchor.1);
        let (columns, rows) = self.part(slot, area);
        for y in rows {
            self.cells_mut(slot)[0][y] = soup.cells(tile.left, tile.top + y as i64) & columns;
        }
    }

    pub fn read(&self, area: Option<&Rect>, budget: &Budget) -> Result<Pattern> {
        let anchor = self.grid.anchor();
        let area = area.map_or(self.grid.span(), |area| area.span_from(&anchor));
        let mut builder = LeafBuilder::new(self.planes, budget);
        let mut leaf = [[0; 32]; MOST_PLANES];
        for slot in self.touching(area) {
            let (columns, rows) = self.part(slot, &area);
            let tile = self.span(slot);
            for (x, y) in [(0, 0), (32, 0), (0, 32), (32, 32)] {
                for (bits, plane) in leaf.iter_mut().zip(self.cells(slot)) {
                    *bits = std::array::from_fn(|row| {
                        if rows.contains(&(y + row)) { ((plane[y + row] & columns) >> x) as u32 } else { 0 }
                    });
                }
                builder.add((tile.left + x) >> 5, (tile.top + y as i64) >> 5, &leaf[..self.planes])?;
            }
        }
        Ok(builder.finish()?.moved(&anchor))
    }

    #[inline(always)]
    pub fn occupied_rows(&self, slot: Slot, planes: usize) -> [u64; 64] {
        let mut rows = self.cells(slot)[0];
        for plane in &self.cells(slot)[1..planes] {
            rows.iter_mut().zip(plane).for_each(|(row, more)| *row |= more);
        }
        rows
    }

    #[inline(always)]
    pub fn stats(&self, planes: usize) -> Stats {
        let mut population = 0u64;
        let mut bounds = None::<Span>;
        for slot in self.map.all() {
            let rows = self.occupied_rows(slot, planes);
            let tile = self.span(slot);
            let count: u64 = rows.iter().map(|row| u64::from(row.count_ones())).sum();
            population += count;
            if count > 0 && bounds.is_none_or(|bounds| bounds.join(tile) != bounds) {
                let cells = bounds_of(&rows).moved(tile.left, tile.top);
                bounds = Some(bounds.map_or(cells, |bounds| bounds.join(cells)));
            }
        }
        Stats { population: population.into(), bounds: bounds.map(|span| span.rect_from(&self.grid.anchor())) }
    }

    /// `quarters` keeps the populations of 32×32 squares between calls, so that a far view reads no cells.
    #[inline(always)]
    pub fn rasterise(&self, view: &View, quarters: &mut Option<Vec<[u16; 4]>>) -> Raster {
        let mut raster = Raster::blank(view);
        if view.scale >= 5 && quarters.is_none() {
            let counts = quarters.insert(Vec::with_capacity(self.map.slot_count()));
            for slot in 0..self.map.slot_count() as Slot {
                let rows = self.occupied_rows(slot, self.planes);
                let count = |top: usize, left: u32| {
                    rows[top..top + 32].iter().map(|row| ((row >> left) as u32).count_ones()).sum::<u32>() as u16
                };
                counts.push([count(0, 0), count(0, 32), count(32, 0), count(32, 32)]);
            }
        }
        for part in view.parts(&self.grid) {
            for slot in self.touching(part.cells(view.scale)) {
                let tile = self.span(slot);
                match quarters.as_ref().filter(|_| view.scale >= 5) {
                    Some(quarters) => {
                        for (quarter, &count) in (0..).zip(&quarters[slot as usize]) {
                            let (x, y) =
                                part.position(tile.left + quarter % 2 * 32, tile.top + quarter / 2 * 32, view.scale);
                            raster.add(&part, x, y, shade(count.into(), view.scale));
                        }
                    }
                    None => {
                        let planes = self.cells(slot);
                        raster.add_square(
                            &part,
                            part.position(tile.left, tile.top, view.scale),
                            64,
                            planes.len(),
                            |plane, y| planes[plane][y],
                        );
                    }
                }
            }
        }
        raster
    }
}
