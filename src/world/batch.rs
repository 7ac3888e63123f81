//! Many small worlds at once, as the library gives them.

use super::Monitor;
use crate::engine::boards::{self, Reading};
use crate::engine::{Frames, Options};
use crate::error::{Error, Result};
use crate::job::Client;

/// Boards of one size, each under its own rule if wanted, which are stepped together. See
/// [`Builder::batch`](crate::Builder::batch). It borrows their states, and never changes them.
///
/// Every result lists the boards in the order in which they were given, and has their true cells under a B0 rule.
///
/// ```
/// use vastlife::World;
///
/// let blinker = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
/// let boards = [blinker, blinker].concat();
/// let batch = World::builder().batch_under(&boards, 5, 5, &["B3/S23", "B/S2"])?;
/// assert_eq!(batch.evolve(2)?[..25], blinker);
/// assert_eq!(batch.populations(2, Some(1))?, [3, 3, 3, 1, 3, 0]);
/// # Ok::<(), vastlife::Error>(())
/// ```
pub struct Batch<'a> {
    pub(super) boards: boards::Batch<'a>,
    pub(super) options: Options,
    pub(super) monitor: Monitor,
}

impl Batch<'_> {
    fn fill<T: Reading>(&self, frames: Frames, out: &mut [T]) -> Result<()> {
        let progress = |share: f64| self.monitor.progress(share, &String::new);
        self.boards.run(frames, out, &self.monitor.over(&self.options), &progress)
    }

    fn length<T: Reading>(&self, frames: Frames) -> Result<usize> {
        let length = self.boards.length::<T>(frames).ok_or_else(|| Error::limit("the result is too large to count"))?;
        self.options.budget.with_slack().check_memory("the result", length as f64 * size_of::<T>() as f64)?;
        Ok(length)
    }

    fn gather<T: Reading + Default + Clone>(&self, frames: Frames) -> Result<Vec<T>> {
        let mut out = vec![T::default(); self.length::<T>(frames)?];
        self.fill(frames, &mut out).map(|()| out)
    }

    /// The states after so many generations, laid out as they were given.
    pub fn evolve(&self, generations: u64) -> Result<Vec<u8>> {
        self.gather(Frames::new(generations, None)?)
    }

    /// One *frame* of all the states after another: at the start, `every` so many generations after it, and at the end.
    pub fn history(&self, generations: u64, every: u64) -> Result<Vec<u8>> {
        self.gather(Frames::new(generations, Some(every))?)
    }

    /// Each board's population at the end, or with `every` in each frame of the [history](Self::history).
    pub fn populations(&self, generations: u64, every: Option<u64>) -> Result<Vec<u64>> {
        self.gather(Frames::new(generations, every)?)
    }

    /// How many states [`Self::write_states`] gives. It is an error if they would pass the memory ceiling.
    pub fn states_length(&self, generations: u64, every: Option<u64>) -> Result<usize> {
        self.length::<u8>(Frames::new(generations, every)?)
    }

    /// [`Self::evolve`], or with `every` [`Self::history`], into memory of the caller's own.
    pub fn write_states(&self, generations: u64, every: Option<u64>, out: &mut [u8]) -> Result<()> {
        self.fill(Frames::new(generations, every)?, out)
    }
}
