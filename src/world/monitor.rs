//! Cancellation, time limits and progress, for the library's long calls.

use crate::budget::Budget;
use crate::engine::Options;
use crate::job::Client;
use std::sync::Arc;
use std::time::Duration;

/// Watches long calls, and ends them early. Give it to [`Builder::monitor`](crate::Builder::monitor) or
/// [`World::set_monitor`](crate::World::set_monitor), and keep a clone to cancel with.
///
/// A call that is ended leaves its world whole: an edit is not made, and a run stays at the generation that it reached.
/// Long calls keep failing until the world is given another monitor.
///
/// ```
/// use vastlife::{EngineKind, ErrorKind, Monitor, World};
///
/// let mut world = World::builder().engine(EngineKind::Cpu).open("gosper-gun")?;
/// let monitor = Monitor::default();
/// world.set_monitor(&monitor);
/// std::thread::spawn(move || monitor.cancel());
/// assert_eq!(world.advance(u64::MAX).unwrap_err().kind(), ErrorKind::Interrupted);
///
/// world.set_monitor(&Monitor::default().on_progress(|share| println!("{:.0}%", 100.0 * share)));
/// world.advance(30u8)?;
/// # Ok::<(), vastlife::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Monitor {
    budget: Budget,
    progress: Option<Arc<dyn Fn(f64) + Send + Sync>>,
}

impl Monitor {
    /// Ends calls once this much time has passed from now, with an error of the kind [`Limit`](crate::ErrorKind::Limit).
    /// [`World::identify`](crate::World::identify) answers that it is undecided instead.
    pub fn time_limit(self, time: Duration) -> Self {
        Self { budget: self.budget.at_most(time), ..self }
    }

    /// Has runs, searches, censuses and GIFs report the share of their work that is done, from 0 to 1. `report` is called
    /// several times a second or more, and on any thread.
    pub fn on_progress(self, report: impl Fn(f64) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// Ends the calls that this monitor or any clone of it watches, with an error of the kind
    /// [`Interrupted`](crate::ErrorKind::Interrupted).
    pub fn cancel(&self) {
        self.budget.stop.ask();
    }

    /// `options`, for work that this monitor may end.
    pub(super) fn over(&self, options: &Options) -> Options {
        options.with_budget(self.budget_over(options))
    }

    pub(super) fn budget_over(&self, options: &Options) -> Budget {
        let mut budget = self.budget.clone();
        budget.memory = options.budget.memory;
        budget
    }

    /// How long a run goes on between reports.
    pub(super) fn interval(&self) -> Duration {
        if self.progress.is_some() { Duration::from_millis(100) } else { Duration::MAX }
    }
}

impl Client for Monitor {
    fn progress(&self, share: f64, _: &dyn Fn() -> String) {
        self.progress.iter().for_each(|report| report(share.min(1.0)));
    }
}
