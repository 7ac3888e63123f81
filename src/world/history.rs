//! A world's run, with a look at each frame of it.

use super::{World, rect};
use crate::engine::{Engine, Frames, Plan, Stats};
use crate::error::Result;
use crate::job::{Client, history};
use crate::pattern::array_size;
use num_bigint::{BigInt, BigUint};
use std::sync::Arc;

/// The states of a rectangle of cells, in one frame after another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct History {
    /// The rectangle's inclusive `[left, top, right, bottom]`.
    pub region: [BigInt; 4],
    /// Cells in a row.
    pub width: usize,
    /// Rows in a frame.
    pub height: usize,
    /// The states, frame after frame and row after row.
    pub states: Vec<u8>,
}

/// Runs that have a *frame* at the start, `every` so many generations after it, and at the end. The world moves on, as
/// with [`World::advance`].
impl World {
    fn look_at_frames(&mut self, frames: Frames, mut look: impl FnMut(&mut World) -> Result<()>) -> Result<()> {
        let mut done = 0;
        let outcome = self.watched(|world| {
            frames.gaps().try_for_each(|gap| {
                let target = world.runner.generation() + gap;
                world
                    .run_to(&target, |left| (done as f64 + gap as f64 - left) / (frames.generations as f64).max(1.0))?;
                done += gap;
                look(world)
            })
        });
        self.runner.forget_plan();
        outcome.inspect(|()| self.monitor.progress(1.0, &String::new))
    }

    /// The states in each frame within an inclusive `[left, top, right, bottom]`, or else within all that the world's
    /// [area](Self::area) covers in any of them. On a bounded grid, a [`Batch`](crate::Batch) of one is faster.
    pub fn history(&mut self, generations: u64, every: u64, region: Option<[i64; 4]>) -> Result<History> {
        let frames = Frames::new(generations, Some(every))?;
        let budget = self.budget().with_slack();
        let area = region.map_or_else(|| history::whole_area(&mut self.runner, frames, &budget), rect)?;
        let (width, height) = array_size(area.width(), area.height())?;
        let bytes = frames.count() as f64 * width as f64 * height as f64;
        budget.less(self.runner.engine().bytes()).check_memory("the history", bytes)?;
        let mut states = Vec::with_capacity(bytes as usize);
        let look = history::rehearsal(&area);
        self.runner.plan(Plan { last: self.runner.generation() + generations, every: every.into(), look });
        self.look_at_frames(frames, |world| history::write_frame(&mut world.runner, &area, &mut states, &budget))?;
        Ok(History { region: super::sides(area), width, height, states })
    }

    /// The [population](Self::population) in each frame.
    pub fn populations(&mut self, generations: u64, every: u64) -> Result<Vec<BigUint>> {
        let frames = Frames::new(generations, Some(every))?;
        let bytes = frames.count() as f64 * 2.0 * size_of::<BigUint>() as f64;
        self.budget().with_slack().check_memory("the populations", bytes)?;
        let look = Arc::new(|engine: &mut dyn Engine| engine.stats().map(drop));
        self.runner.plan(Plan { last: self.runner.generation() + generations, every: every.into(), look });
        let info = self.runner.info().clone();
        let mut populations = Vec::new();
        self.look_at_frames(frames, |world| {
            world.runner.look(|engine| Stats::reported(engine, &info)).map(|stats| populations.push(stats.population))
        })?;
        Ok(populations)
    }
}
