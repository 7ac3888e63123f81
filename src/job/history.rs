//! Histories: a world's states at every frame of a run, as one array.

use super::run::{Running, Sampler};
use crate::budget::Budget;
use crate::engine::{Engine, Frames, Look, Runner};
use crate::error::{Error, Result};
use crate::format::{self, Document, Format, atomic, gzip};
use crate::geom::Rect;
use crate::pattern::{array_size, bands_of};
use flate2::Compression;
use flate2::write::GzEncoder;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

/// What `auto` does in its trials in place of writing a frame.
pub fn rehearsal(area: &Rect) -> Arc<Look> {
    let area = area.clone();
    Arc::new(move |engine: &mut dyn Engine| engine.read(Some(&area)).map(drop))
}

/// The area that holds every frame: the grid, or on an infinite side all that the cells and their array cover.
pub fn whole_area(runner: &mut Runner, frames: Frames, budget: &Budget) -> Result<Rect> {
    let world = runner.outline();
    let mut area = world.info.frame.clone();
    if !world.grid.is_finite() {
        let options = runner.options().with_budget(budget.with_slack().less(runner.engine().bytes()));
        let mut scout = Runner::new(&runner.document_within(budget)?.into(), &options, &frames.generations.into())?;
        for gap in frames.gaps() {
            scout.advance(gap)?;
            world.check_finite_life(scout.generation())?;
            area = Rect::around(area.into_iter().chain(scout.extent()?));
        }
    }
    world
        .grid
        .whole_sides_around(area)
        .ok_or_else(|| Error::input("the world has no cells, so a history needs a region"))
}

/// Writes the true states in an area, row after row.
pub fn write_frame(runner: &mut Runner, area: &Rect, out: &mut dyn Write, budget: &Budget) -> Result<()> {
    array_size(area.width(), area.height())?;
    for band in bands_of(area) {
        let part = runner.setup().grid.part_of(&band);
        let cells = part.map(|part| runner.look(|engine| engine.read_within(Some(&part), budget))).transpose()?;
        let world = Document { cells: cells.unwrap_or_default(), ..runner.outline() };
        world.true_cells_in(&band)?.for_each_row(&band, budget, |row| Ok(out.write_all(row)?))?;
    }
    Ok(())
}

/// The start of a file of so many frames, which is as long for any number.
fn header(frames: u64, area: &Rect, is_gzipped: bool) -> Result<Vec<u8>> {
    let header = format::npy_header(&[frames.into(), area.height(), area.width()]);
    if !is_gzipped {
        return Ok(header);
    }
    let mut member = GzEncoder::new(Vec::new(), Compression::none());
    member.write_all(&header)?;
    Ok(member.finish()?)
}

impl Running<'_> {
    fn frames(&self) -> Result<Frames> {
        let (first, last) = self.state.span()?;
        let generations =
            u64::try_from(last - first).map_err(|_| Error::limit("a history is limited to 2^64 generations"))?;
        Frames::new(generations, self.interval()?.map(|every| crate::engine::at_most(&every, u64::MAX)))
    }

    /// Steps while writing frames. However the stepping ends, the file is finished with the frames that it has.
    pub(super) fn write_history(&mut self, runner: &mut Runner, path: &Path) -> Result<()> {
        let frames = self.frames()?;
        let area =
            self.job.picture.region.clone().map_or_else(|| whole_area(runner, frames, &self.options.budget), Ok)?;
        array_size(area.width(), area.height())?;
        let (_, is_gzipped) = Format::of(path)?;
        let budget = self.options.budget.for_saving().with_slack();
        let mut stepped = Ok(());
        let mut fill = |out: &mut dyn Write| -> Result<u64> {
            let mut count = 0;
            let mut out = BufWriter::with_capacity(1 << 16, out);
            let mut written = Ok(());
            let take = &mut |runner: &mut Runner| {
                count += 1;
                written = write_frame(runner, &area, &mut out, &budget);
                written.clone()
            };
            stepped = self.step(runner, Some(Sampler { take, rehearse: rehearsal(&area) }));
            written?;
            Ok(out.flush().map(|()| count)?)
        };
        let written = atomic::write_revised(path, |file| {
            file.write_all(&header(frames.count(), &area, is_gzipped)?)?;
            let mut count = 0;
            let mut fill = |out: &mut dyn Write| fill(out).map(|written| count = written);
            if is_gzipped { gzip::write(file, fill) } else { fill(file) }?;
            (count < frames.count()).then(|| header(count, &area, is_gzipped)).transpose()
        });
        written.and(stepped)
    }
}
