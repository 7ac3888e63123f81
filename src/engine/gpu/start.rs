//! Which kernel shape a new engine gets: the one that was asked for, one that was tuned before, or a guess.

use super::{GpuEngine, Tuning, bytes_for, tune};
use crate::count;
use crate::engine::Order;
use crate::error::Result;

/// A job must be expected to last this many seconds before a tuning trial is run for it unasked.
pub const WORTH_TUNING: f64 = 300.0;
/// About the memory that a GPU's driver and shader compiler take for themselves.
pub const DRIVER_BYTES: f64 = 140e6;

pub(super) fn engine_for(Order { setup, options, start, generations }: Order) -> Result<GpuEngine> {
    let gpu = options.gpu()?;
    let task = options.task(start);
    let guess = tune::guessed(gpu, &task);
    let seconds = task.cells() * count::float(generations) / guess.speed;
    let seconds = seconds.min(options.budget.time_left().as_secs_f64());
    let is_long = seconds > WORTH_TUNING && start.soup.is_some() && !task.sparse;
    let mut tuned = tune::remembered(gpu, &task);
    if tuned.is_none() && is_long && options.shape.is_none() && !options.interactive {
        bytes_for(gpu, &setup, &guess.shape, task.tiles(&guess.shape))?;
        // The job itself says what is wrong, if no shape could be tried.
        tuned = tune::trial(gpu, &task, &options.budget, &Default::default()).ok();
    }
    let mut tuned = tuned.unwrap_or(guess);
    if options.budget.memory.is_some_and(|bytes| (bytes as f64) < 2.0 * DRIVER_BYTES) {
        tuned.shape = tuned.shape.cheap_to_compile();
    }
    GpuEngine::new(gpu, setup, Tuning { shape: options.shape.unwrap_or(tuned.shape), ..tuned })
}
