//! The population of every generation. A world that runs in long steps skips most of them, so a second copy of it follows
//! the timeline one generation at a time, for as long as the graph is on show.

use super::history::{Entry, History, Moment, Move};
use super::timeline::Timeline;
use crate::count;
use crate::engine::{Options, Purpose, Runner};
use crate::error::{Error, Result};
#[cfg(feature = "cli")]
use crate::export::plot::Chart;
use crate::format::{atomic, types};
use crate::platform::IS_BROWSER;
use crate::session::Machine;
use num_bigint::BigUint;
use parking_lot::{Mutex, MutexGuard};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use web_time::{Duration, Instant};

const MOST_GENERATIONS: usize = 1_000_000;
/// A world with life in more 64×64 tiles is not followed.
const MOST_TILES: f64 = 20_000.0;
/// The share of the free memory that the copy may take.
const MEMORY_SHARE: f64 = 0.5;

#[derive(Clone, Debug, Default)]
pub struct Series {
    pub first: BigUint,
    /// From generation `first` on, with no gap.
    pub counts: Vec<u64>,
    /// Why there will be no more, if so.
    pub ending: Option<String>,
}

/// Clones are the same series, which grows as it is recorded.
#[derive(Clone, Debug, Default)]
pub struct Populations(Arc<Mutex<Series>>);

impl Populations {
    pub fn series(&self) -> MutexGuard<'_, Series> {
        self.0.lock()
    }
}

impl Series {
    /// The first generation that it lacks.
    fn end(&self) -> BigUint {
        &self.first + self.counts.len()
    }

    /// Writes a `.csv` table or a `.png` chart.
    #[cfg_attr(not(feature = "cli"), allow(unused_variables))]
    pub(super) fn save(&self, path: &Path, title: &str) -> Result<()> {
        if self.counts.is_empty() {
            return Err(Error::input("no population has been recorded; show the graph first"));
        }
        let rows = self.counts.iter().enumerate().map(|(index, count)| (&self.first + index, *count));
        match types::extension(path) {
            #[cfg(feature = "cli")]
            (extension, false) if extension == "png" => {
                let points = rows.map(|(generation, population)| Ok((count::float(&generation), population as f64)));
                Chart::of_populations(title, points, self.counts.len() as u64)?.save(path)
            }
            (extension, false) if extension == "csv" => atomic::write(path, |file| {
                let mut out = std::io::BufWriter::new(file);
                writeln!(out, "generation,population")?;
                for (generation, population) in rows {
                    writeln!(out, "{generation},{population}")?;
                }
                Ok(out.flush()?)
            }),
            _ if IS_BROWSER => Err(Error::input("in a browser, populations are saved as .csv").at(path.display())),
            _ => Err(Error::input("populations are saved as .csv or .png").at(path.display())),
        }
    }
}

/// The second copy of the world.
struct Follower {
    runner: Runner,
    entry: Arc<Entry>,
}

pub(super) struct Recorder {
    pub populations: Populations,
    is_wanted: bool,
    /// The last entry of the timeline that the series is of.
    last_entry: Arc<Entry>,
    follower: Option<Follower>,
}

impl Recorder {
    pub fn new(history: &History) -> Recorder {
        let populations = Populations::default();
        populations.series().first = history.first_generation().clone();
        Recorder { populations, is_wanted: false, last_entry: history.last_entry().clone(), follower: None }
    }

    pub fn want(&mut self, is_wanted: bool) {
        self.is_wanted = is_wanted;
        self.follower.take_if(|_| !is_wanted);
    }

    pub fn bytes(&self) -> f64 {
        let counts = self.populations.series().counts.capacity() * size_of::<u64>();
        counts as f64 + self.follower.as_ref().map_or(0.0, |follower| follower.runner.claim())
    }

    /// Forgets the generations that an edit or an undo has changed.
    pub fn review(&mut self, history: &History) {
        let Some(changed) = history.parts_from(&self.last_entry) else { return };
        let mut series = self.populations.series();
        series.first = history.first_generation().clone();
        let kept = changed.max(series.first.clone()) - &series.first;
        series.counts.truncate(kept.try_into().unwrap_or(usize::MAX));
        series.ending = None;
        self.last_entry = history.last_entry().clone();
    }

    pub fn is_behind(&self, timeline: &Timeline) -> bool {
        let series = self.populations.series();
        self.is_wanted && series.ending.is_none() && series.end() <= *timeline.last_generation()
    }

    pub fn work(&mut self, timeline: &Timeline, time: Duration, machine: &Machine) {
        self.review(&timeline.history);
        let began = Instant::now();
        while self.is_behind(timeline) && began.elapsed() < time {
            if let Err(error) = self.record_next(&timeline.history, time.saturating_sub(began.elapsed()), machine) {
                self.populations.series().ending = Some(error.to_string());
                self.follower = None;
            }
        }
    }

    /// Goes towards the first generation that the series lacks, and adds it if it gets there within `time`.
    fn record_next(&mut self, history: &History, time: Duration, machine: &Machine) -> Result<()> {
        if self.populations.series().counts.len() == MOST_GENERATIONS {
            return Err(Error::limit(format!(
                "only the first {} generations are recorded",
                count::grouped(MOST_GENERATIONS)
            )));
        }
        let Ok(to) = history.on_timeline(self.populations.series().end()) else { return Ok(()) };
        let place = |follower: &Follower| Moment {
            entry: follower.entry.clone(),
            generation: follower.runner.generation().clone(),
        };
        let route = history.route(self.follower.as_ref().map(place).as_ref(), &to);
        let own = self.follower.as_ref().map_or(0.0, |follower| follower.runner.claim());
        let budget = machine.memory.free().share(MEMORY_SHARE).less(-own);
        if let Some((start, entry)) = route.restart {
            self.follower = None;
            if start.workload().tiles > MOST_TILES {
                return Err(Error::limit("the world is too large to count in every generation"));
            }
            let options = Options { interactive: false, ..machine.options.with_budget(budget.clone()) };
            let runner = Runner::new(&start, &options.suited_to(Purpose::QuickStart, &start), &1u8.into())?;
            self.follower = Some(Follower { runner, entry });
        }
        let follower = self.follower.as_mut().expect("a route from nowhere has a start");
        follower.runner.limit(budget.clone());
        for next in route.moves {
            match &next {
                Move::Advance(generation) if follower.runner.advance_to(generation, time)? => {}
                Move::Advance(_) => return Ok(()),
                Move::Redo(entry) | Move::Undo(entry) => {
                    let (area, cells) = entry.patch(matches!(next, Move::Redo(_)));
                    follower.runner.write(area, cells, &budget)?;
                    follower.entry = place(follower).after(&next).entry;
                }
            }
        }
        let runner = &mut follower.runner;
        let stats = if runner.setup().grid.is_finite() { runner.stats()? } else { runner.kept_stats()? };
        self.populations.series().counts.push(stats.population.try_into().unwrap_or(u64::MAX));
        Ok(())
    }
}
