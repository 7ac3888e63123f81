//! One section's engine, spoken to in the coordinates of the whole grid.

use super::layout::{Layout, Section, Transfer};
use crate::budget::Budget;
use crate::engine::{Engine, FULL, Part, View, shade};
use crate::error::Result;
use crate::geom::{Grid, Point, Rect, Span};
use crate::pattern::{BitRows, Pattern, band_height, bands};
use crate::soup::Soup;
use num_traits::ToPrimitive;
use std::ops::Range;

/// Rasters are exact up to this scale.
const EXACT_SCALE: u32 = FULL.ilog2() / 2;
/// The most blocks on a side of a raster that is made at once.
const RASTER_SIDE: i64 = 2048;

pub struct SectionEngine {
    pub index: usize,
    pub section: Section,
    pub engine: Box<dyn Engine>,
    pub incoming: Vec<Transfer>,
    pub outgoing: Vec<Transfer>,
    whole: Grid,
    halo: i64,
}

impl SectionEngine {
    pub fn new(index: usize, layout: &Layout, whole: Grid, engine: Box<dyn Engine>) -> SectionEngine {
        SectionEngine {
            index,
            section: layout.sections[index].clone(),
            engine,
            incoming: layout.transfers_to(index),
            outgoing: layout.transfers_from(index),
            whole,
            halo: layout.plan.halo,
        }
    }

    /// An area that lies in one held stretch, as the engine knows it.
    fn local(&self, area: Span) -> Rect {
        area.moved(0, self.section.local(area.top) - area.top).rect_from(&self.section.grid.anchor())
    }

    pub fn read_rows(&mut self, rows: &Range<i64>) -> Result<BitRows> {
        Ok(self.engine.read_rows(self.section.local_rows(rows))?.moved_to(rows.start))
    }

    pub fn write_rows(&mut self, cells: BitRows) -> Result<()> {
        let top = self.section.local(cells.rows().start);
        self.engine.write_rows(&cells.moved_to(top))
    }

    /// Takes rows from another section of the same worker.
    pub fn copy_rows(&mut self, source: &mut SectionEngine, rows: &Range<i64>) -> Result<()> {
        match (self.engine.as_gpu(), source.engine.as_gpu()) {
            (Some(to), Some(from)) if to.has_every_tile() => {
                to.copy_rows(from, source.section.local_rows(rows), self.section.local(rows.start))
            }
            _ => self.write_rows(source.read_rows(rows)?),
        }
    }

    /// Empties the halo, so that what the engine measures and draws is the section's own.
    pub fn clear_halo(&mut self) -> Result<()> {
        let planes = self.engine.setup().rule.planes();
        for transfer in self.incoming.clone() {
            self.write_rows(BitRows::blank(self.whole.width(), planes, transfer.rows))?;
        }
        Ok(())
    }

    pub fn fill(&mut self, area: Span, soup: &Soup) -> Result<()> {
        for part in self.section.own_parts(area) {
            let soup = soup.raised(self.section.rise(part.top, &self.whole));
            // An engine makes a plain soup for itself. Any other is made as a pattern, which must stay small.
            let most = if soup.is_plain() { self.whole.height() } else { band_height(part.width()) };
            for rows in bands(part.rows(), most) {
                let band = self.local(Span { top: rows.start, bottom: rows.end, ..part });
                self.engine.fill(&band, &soup)?;
            }
        }
        Ok(())
    }

    pub fn write(&mut self, area: Span, cells: &Pattern) -> Result<()> {
        let rise = self.section.rise(area.top, &self.whole);
        self.engine.write(&self.local(area), &cells.moved(&Point::new(0, -rise)))
    }

    /// Its own cells in an area, a pattern for each stretch.
    pub fn read(&mut self, area: Span, budget: &Budget) -> Result<Vec<Pattern>> {
        let mut patterns = Vec::new();
        for part in self.section.own_parts(area) {
            let cells = self.engine.read_within(Some(&self.local(part)), budget)?;
            let rise = self.section.rise(part.top, &self.whole);
            patterns.push(cells.moved(&Point::new(0, rise)));
        }
        Ok(patterns)
    }

    /// The population and bounds, once the halo is clear.
    pub fn measure(&mut self, planes: usize) -> Result<(u64, Option<Span>)> {
        let stats = self.engine.measure(planes)?;
        let map = self.section.row_map();
        let in_whole =
            |span: Span| Span { top: map.in_whole(span.top), bottom: map.in_whole(span.bottom - 1) + 1, ..span };
        let bounds = stats.bounds.map(|bounds| in_whole(bounds.span_from(&self.section.grid.anchor())));
        Ok((stats.population.to_u64().expect("a finite grid has fewer cells"), bounds))
    }

    /// What its cells add to some blocks of a raster, once the halo is clear. There is an entry for each stretch.
    pub fn shade(&mut self, blocks: Span, scale: u32) -> Result<Vec<(Span, Vec<u32>)>> {
        let shown = Part { blocks, at: (0, 0) }.cells(scale);
        let stretches =
            self.section.held.iter().map(|rows| shown.meet(&Span::of_rows(self.whole.width(), rows.clone())));
        let stretches: Vec<Span> = stretches.filter(|cells| !cells.is_empty()).collect();
        stretches.into_iter().map(|cells| self.shade_stretch(cells, scale)).collect()
    }

    /// The engine counts its blocks from its own top. So it is asked for the largest that lie within those of the whole
    /// grid, and these are added up.
    fn shade_stretch(&mut self, cells: Span, scale: u32) -> Result<(Span, Vec<u32>)> {
        let offset = cells.top - self.section.local(cells.top);
        // A block that is no taller than the halo cannot have own cells from two stretches.
        let largest = if self.section.held.len() == 1 { EXACT_SCALE } else { self.halo.ilog2() };
        let fine_scale = scale.min(largest).min(offset.trailing_zeros());
        let fine = cells.moved(0, -offset).in_tiles(1 << fine_scale, 1 << fine_scale);
        let shift = scale.min(62);
        let blocks = cells.in_tiles(1 << shift, 1 << shift);
        let mut counts = vec![0u64; blocks.area() as usize];
        for (column, row) in fine.in_tiles(RASTER_SIDE, RASTER_SIDE).points() {
            let part = fine.meet(&Span::sized(column * RASTER_SIDE, row * RASTER_SIDE, RASTER_SIDE, RASTER_SIDE));
            let corner = Point::new(part.left, part.top);
            let view = View { corner, scale: fine_scale, width: part.width() as u32, height: part.height() as u32 };
            let raster = self.engine.rasterise(&view)?;
            for (y, values) in part.rows().zip(raster.values.chunks(part.width() as usize)) {
                let first = ((((y << fine_scale) + offset) >> shift) - blocks.top) * blocks.width() - blocks.left;
                for (x, &value) in (part.left..).zip(values) {
                    counts[(first + (x << fine_scale >> shift)) as usize] += count_in(value, fine_scale, scale);
                }
            }
        }
        Ok((blocks, counts.into_iter().map(|count| value_of(count, scale)).collect()))
    }
}

/// The cells in a block of `fine_scale` that has a value. In a raster of single cells, it is the state.
fn count_in(value: u32, fine_scale: u32, scale: u32) -> u64 {
    match (fine_scale, scale) {
        (0, 0) => value,
        (0, _) => value.min(1),
        _ => value / shade(1, fine_scale),
    }
    .into()
}

/// The inverse of [`count_in`], for a block of the raster that is wanted.
fn value_of(count: u64, scale: u32) -> u32 {
    match scale {
        0 => count as u32,
        1..=EXACT_SCALE => shade(count as u32, scale),
        _ => count.unbounded_shr(2 * (scale - EXACT_SCALE)).max(count.min(1)) as u32,
    }
}
