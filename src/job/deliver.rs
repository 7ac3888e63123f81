//! The end of a run. Each output is tried by itself, so that one failure loses nothing else.

use super::filming::STILL_SIDE;
use super::run::{Running, World, contents, job_of};
use super::{Out, Summary, paths};
use crate::budget::Budget;
use crate::engine::{Runner, Stats};
use crate::error::{Error, ErrorKind, Result};
use crate::format::{self, Document, Format, atomic};
use num_bigint::BigUint;
use std::path::Path;

impl World {
    fn split(&mut self) -> Option<&mut Runner> {
        match self {
            World::Live(runner) if runner.is_split() => Some(runner),
            World::Live(_) | World::Still(_) => None,
        }
    }

    /// The world without its cells.
    fn outline(&self) -> Document {
        match self {
            World::Still(world) => Document { cells: Default::default(), ..world.clone() },
            World::Live(runner) => runner.outline(),
        }
    }
}

impl Running<'_> {
    /// Writes a world that its own output could not take as macrocell, which holds any.
    fn rescue(&self, world: &Document, path: Option<&Path>, budget: &Budget) -> Result<String> {
        let Some(path) = path.map(|path| atomic::unused_beside(path, ".mc")) else {
            return self
                .client
                .pipe(&mut |out| Format::Macrocell.write(world, out, budget))
                .map(|()| "macrocell".into());
        };
        format::save(world, &path, budget).map(|()| path.display().to_string())
    }

    pub(super) fn tell_of_kept_source(&self, place: &str) {
        self.client.notice(&format!("the source is left as it was, and the world reached is in {place}"));
    }

    pub(super) fn write_cells(&self, world: &Document, is_whole: bool, budget: &Budget) -> Result<()> {
        let budget = &budget.less(world.cells.bytes());
        let (path, format) = match &self.job.out {
            Out::Cells(path, format) => (Some(path.as_path()), *format),
            _ => (None, Format::Rle),
        };
        // The same command must find the same source when it is run again.
        if !is_whole && path.zip(self.job.origin.file()).is_some_and(|(out, source)| paths::same(out, source)) {
            self.tell_of_kept_source(&self.rescue(world, path, budget)?);
            return Ok(());
        }
        let written = match path {
            Some(path) => match self.job.picture.region.as_ref().filter(|_| format.is_array()) {
                Some(region) => world.framed(region).and_then(|part| format::save(&part, path, budget)),
                None => format::save(world, path, budget),
            },
            None => self.client.pipe(&mut |out| format.write(world, out, budget)),
        };
        match written {
            Err(error) if error.kind() == ErrorKind::Limit => {
                let has_run = world.generation > self.state.span()?.0 && format != Format::Macrocell;
                let place = has_run.then(|| self.rescue(world, path, budget).ok()).flatten();
                let error =
                    error.and(place.map(|place| format!("; it was written as {place} instead")).unwrap_or_default());
                Err(path.iter().fold(error, |error, path| error.at(path.display())))
            }
            written => written,
        }
    }

    fn write_png(&self, world: &mut World, path: &Path, budget: &Budget) -> Result<()> {
        let mut started;
        let runner = match world {
            World::Live(runner) => runner,
            World::Still(world) => {
                started =
                    self.runner(world.clone().into(), &BigUint::ZERO, &self.options.with_budget(budget.clone()))?;
                &mut started
            }
        };
        let grid = runner.setup().grid;
        let life = runner.extent()?;
        self.job.picture.framing(&grid, life, STILL_SIDE)?.of_true_cells().save_png(runner.drawable(), budget, path)
    }

    #[cfg_attr(not(feature = "cli"), allow(unused_variables))]
    fn write_rows(&mut self, outline: &Document) {
        let Some(rows) = self.rows.as_mut().filter(|rows| rows.count > 0) else { return };
        self.failures.extend(self.job.stats.as_deref().and_then(|path| rows.save_table(path).err()));
        #[cfg(feature = "cli")]
        self.failures.extend(self.job.plot.as_deref().and_then(|path| rows.save_chart(outline, path).err()));
    }

    fn save_end(&mut self, world: &mut World, copy: &Result<Document>, finished: bool) {
        self.state.finished = finished;
        let Self { state, rows, options, .. } = self;
        match world.split() {
            Some(runner) => self.checkpoints.save_slabs(runner, || job_of(state, rows, options)),
            None => self.checkpoints.save(|| contents(state, rows, options, vec![copy.clone()?])),
        }
        self.hold = None;
    }

    fn summary(&self, world: &mut World, outline: &Document) -> Result<Summary> {
        let (stats, engine, adapter) = match world {
            World::Live(runner) => (runner.stats()?, Some(runner.engine().kind()), runner.engine().adapter()),
            World::Still(world) => (Stats::of(&world.reported_cells()?), None, None),
        };
        let rule = outline.rule_name();
        let generation = outline.generation.clone();
        Ok(Summary {
            generation,
            rule,
            density: stats.density(&outline.grid),
            stats,
            engine,
            adapter,
            seconds: self.seconds,
            slabs: world.split().map(|runner| runner.engine().slab_heights()),
            seed: self.state.seed,
            soup_density: self.state.soup_density(),
            noise: outline.noise,
            fate: self.state.fate.clone(),
        })
    }

    /// Writes all that can be written of a run that has ended, or that an error has `cut_short`.
    pub(super) fn deliver(mut self, mut world: World, cut_short: Option<Error>) -> Result<Summary> {
        let job = self.job;
        let outline = world.outline();
        let budget = self.options.budget.for_saving();
        let first = self.state.span()?.0;
        let is_whole = cut_short.is_none();
        // What has not been run is not worth an earlier result's place.
        let has_result = is_whole || outline.generation > first;
        let copy = match &mut world {
            World::Still(world) => Ok(world.clone()),
            World::Live(runner) if runner.is_split() => Ok(outline.clone()),
            World::Live(runner) if self.checkpoints.is_wanted() => runner.document(),
            World::Live(runner) if job.out.has_cells() && has_result => runner.document_within(&budget),
            World::Live(_) => Ok(outline.clone()),
        };
        // A job that is cut short may have only a moment left, and its checkpoint matters most.
        if !is_whole {
            self.save_end(&mut world, &copy, false);
        }
        if has_result {
            self.write_rows(&outline);
        }
        let summary = is_whole.then(|| self.summary(&mut world, &outline));
        let written = match &job.out {
            _ if !has_result => None,
            Out::Stream | Out::Cells(..) if let Some(runner) = world.split() => {
                Some(self.write_slabs(runner, is_whole, &budget))
            }
            Out::Stream | Out::Cells(..) => {
                // Writing may need the engine's room.
                world = World::Still(outline.clone());
                Some(copy.clone().and_then(|copy| self.write_cells(&copy, is_whole, &budget)))
            }
            Out::Png(path) => Some(self.write_png(&mut world, path, &budget)),
            Out::Nothing | Out::Gif(_) | Out::History(_) => None,
        };
        let is_saved = matches!(written, Some(Ok(())));
        self.failures.extend(written.and_then(Result::err));
        if is_whole {
            self.save_end(&mut world, &copy, self.failures.is_empty());
        }
        let mut failures = std::mem::take(&mut self.failures);
        failures.extend(self.checkpoints.failure.clone());
        let stopped = cut_short.or_else(|| failures.iter().find(|error| error.is_stop()).cloned()).map(|error| {
            // A failed device gives the same error to whatever asks it for cells.
            failures.retain(|failure| failure.to_string() != error.to_string());
            let place =
                format!("generation {}{}", outline.generation, if is_saved { ", which is what was saved" } else { "" });
            match error.kind() {
                ErrorKind::Interrupted => Error::interrupted(format!("interrupted at {place}")),
                _ if !has_result => error,
                _ => error.at(format!("stopped at {place}")),
            }
        });
        super::ending(stopped.map(|error| self.checkpoints.with_resume(error)), failures, self.client)?;
        summary.expect("a run that was cut short has ended with its error")
    }
}
