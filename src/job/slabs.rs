//! The checkpoint and the cells of a run whose world is split. No process holds all of it, if that can be helped.

use super::checkpoints::Checkpoints;
use super::run::Running;
use super::{Out, paths};
use crate::budget::Budget;
use crate::engine::{Runner, TILE_BYTES};
use crate::error::Result;
use crate::format::types::extension;
use crate::format::{Banded, Format, atomic, checkpoint};
use crate::geom::Rect;
use serde_json::Value;
use std::path::Path;

impl Checkpoints {
    /// Saves the state that `job` gives, and a part for each slab.
    pub fn save_slabs(&mut self, runner: &mut Runner, job: impl FnOnce() -> Result<Value>) {
        self.save_with(|path| checkpoint::write_split(path, job()?, &runner.outline(), runner.save_parts(path)?));
    }
}

impl Running<'_> {
    /// Refuses an output that needs the whole world in one place, unless there is room for that.
    pub(super) fn check_gathering(&self, runner: &Runner) -> Result<()> {
        let Out::Cells(path, format) = &self.job.out else { return Ok(()) };
        let engine = runner.engine();
        let own = if engine.kind().needs_device() { 0.0 } else { engine.bytes() };
        let budget = self.options.budget.with_slack().less(own);
        let bytes = 2.0 * TILE_BYTES * engine.tiles() as f64 * runner.setup().rule.planes() as f64;
        if format.takes_bands() || budget.fits(bytes) {
            return Ok(());
        }
        let error = budget.refusal("gathering the slabs for this format", bytes).at(path.display());
        Err(error.and("; .rle and arrays are written with no gathering"))
    }

    fn write_banded(&self, runner: &mut Runner, path: Option<&Path>, budget: &Budget) -> Result<()> {
        let outline = &runner.outline();
        let format = path.map_or(Ok(Format::Rle), |path| Format::of(path).map(|(format, _)| format))?;
        let area = if format.is_array() {
            self.job.picture.region.clone().or(outline.grid.rect())
        } else {
            runner.extent()?
        };
        let read = &mut |area: &Rect| runner.read_within(Some(area), budget);
        match path {
            Some(path) => Banded { outline, area, read }.save(path, budget),
            None => self
                .client
                .pipe(&mut |out| format.write_banded(Banded { outline, area: area.clone(), read }, out, budget)),
        }
    }

    /// Writes the cells, which are those of the run's end if it `is_whole`.
    pub(super) fn write_slabs(&self, runner: &mut Runner, is_whole: bool, budget: &Budget) -> Result<()> {
        runner.finish()?;
        let Out::Cells(path, format) = &self.job.out else { return self.write_banded(runner, None, budget) };
        if let Err(error) = self.check_gathering(runner) {
            let place = atomic::unused_beside(path, ".rle");
            self.write_banded(runner, Some(&place), budget)?;
            return Err(error.and(format!(", so it was written as {} instead", place.display())));
        } else if !format.takes_bands() {
            return self.write_cells(&runner.document_within(budget)?, is_whole, budget);
        }
        // The same command must find the same source when it is run again.
        if !is_whole && self.job.origin.file().is_some_and(|source| paths::same(path, source)) {
            let place = atomic::unused_beside(path, &format!(".{}", extension(path).0));
            self.write_banded(runner, Some(&place), budget)?;
            self.tell_of_kept_source(&place.display().to_string());
            return Ok(());
        }
        self.write_banded(runner, Some(path), budget)
    }
}
