//! Histories: a world's states at every frame of a run, as one array.

use super::run::Running;
use crate::budget::Budget;
use crate::engine::{Engine, Frames, Plan, Runner};
use crate::error::{Error, Result};
use crate::format::{self, Document, Format, atomic, gzip};
use crate::geom::Rect;
use crate::pattern::array_size;
use flate2::Compression;
use flate2::write::GzEncoder;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;
use web_time::Instant;

/// Tells `auto` that the world is read at each frame.
pub fn plan(runner: &mut Runner, frames: Frames, area: &Rect) {
    let area = area.clone();
    let look = Arc::new(move |engine: &mut dyn Engine| engine.read(Some(&area)).map(drop));
    let every = frames.every.unwrap_or(frames.generations).into();
    runner.plan(Plan { last: runner.generation() + frames.generations, every, look });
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
    let part = runner.setup().grid.part_of(area);
    let cells = part.map(|part| runner.look(|engine| engine.read_within(Some(&part), budget))).transpose()?;
    let world = Document { cells: cells.unwrap_or_default(), ..runner.outline() };
    world.true_cells_in(area)?.for_each_row(area, budget, |row| Ok(out.write_all(row)?))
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

    /// Steps so many generations, with progress.
    fn step_gap(&mut self, runner: &mut Runner, gap: u64, frames: Frames) -> Result<()> {
        let target = runner.generation() + gap;
        let first = self.state.span()?.0;
        while *runner.generation() < target {
            self.check_time(runner)?;
            let began = Instant::now();
            let outcome = runner.advance_to(&target, self.checkpoints.slice());
            self.seconds += began.elapsed().as_secs_f64();
            outcome?;
            let share = crate::count::float(&(runner.generation() - &first)) / frames.generations as f64;
            self.client.progress(share, &|| format!("generation {}", crate::count::brief(runner.generation())));
        }
        Ok(())
    }

    /// Steps while writing frames. However the stepping ends, the file is finished with the frames that it has.
    pub(super) fn write_history(&mut self, runner: &mut Runner, path: &Path) -> Result<()> {
        let frames = self.frames()?;
        let area =
            self.job.picture.region.clone().map_or_else(|| whole_area(runner, frames, &self.options.budget), Ok)?;
        array_size(area.width(), area.height())?;
        plan(runner, frames, &area);
        let (_, is_gzipped) = Format::of(path)?;
        let budget = self.options.budget.for_saving().with_slack();
        let mut stepped = Ok(());
        let mut fill = |out: &mut dyn Write| -> Result<u64> {
            let mut count = 0;
            let mut out = BufWriter::with_capacity(1 << 16, out);
            for gap in frames.gaps() {
                stepped = self.step_gap(runner, gap, frames);
                if stepped.is_err() {
                    break;
                }
                write_frame(runner, &area, &mut out, &budget)?;
                count += 1;
            }
            Ok(out.flush().map(|()| count)?)
        };
        let written = atomic::write_revised(path, |file| {
            file.write_all(&header(frames.count(), &area, is_gzipped)?)?;
            let mut count = 0;
            let mut fill = |out: &mut dyn Write| fill(out).map(|written| count = written);
            if is_gzipped { gzip::write(file, fill) } else { fill(file) }?;
            (count < frames.count()).then(|| header(count, &area, is_gzipped)).transpose()
        });
        stepped.and(written)
    }
}
