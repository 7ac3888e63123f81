//! What a job may use: memory, time, and whether it has been asked to stop. One budget is handed down through reading,
//! filling, tuning, stepping, analysis, drawing and saving, and each part takes a share of it.
//!
//! Memory is counted by estimates that are made before it is taken. Nothing measures the process.

use crate::error::{Error, Remedy, Result};
use crate::{memory, platform};
use std::sync::{Arc, OnceLock};
use web_time::{Duration, Instant};

/// What passing work may take beyond the ceiling, so that a tight ceiling on cells does not refuse a small file.
const SLACK: f64 = 32e6;
/// Less than this fits under any default ceiling, so small jobs never wait for the question to the system.
const SMALL: f64 = 64e6;
/// How long after a stop or a deadline a job's results may still be written.
const GRACE: Duration = Duration::from_millis(700);

/// A request to stop, which any thread can make. Clones are the same request.
#[derive(Clone, Debug, Default)]
pub struct Stop {
    asked: Arc<OnceLock<Instant>>,
    /// Each [`Hold`] has a weak reference to this.
    holds: Arc<()>,
}

/// While this exists, a process that is slow to stop is waited for, since it is saving what would be lost.
pub struct Hold {
    _held: std::sync::Weak<()>,
}

impl Stop {
    pub fn ask(&self) {
        self.asked.get_or_init(Instant::now);
    }

    /// When the stop was asked for, if it has been.
    pub fn asked(&self) -> Option<Instant> {
        self.asked.get().copied()
    }

    /// Blocks until the stop is asked for.
    pub fn wait(&self) {
        self.asked.wait();
    }

    pub fn hold(&self) -> Hold {
        Hold { _held: Arc::downgrade(&self.holds) }
    }

    pub fn is_held(&self) -> bool {
        Arc::weak_count(&self.holds) > 0
    }
}

#[derive(Clone, Debug)]
pub struct Budget {
    /// The whole job's ceiling in bytes, if the user named one.
    pub memory: Option<u64>,
    /// This part's room is `share` of the ceiling, plus `offset` bytes.
    share: f64,
    offset: f64,
    deadline: Option<Instant>,
    pub stop: Stop,
    /// How long work goes on after a stop.
    grace: Duration,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(None, Stop::default())
    }
}

impl Budget {
    pub fn new(memory: Option<u64>, stop: Stop) -> Budget {
        Budget { memory, share: 1.0, offset: 0.0, deadline: None, stop, grace: Duration::ZERO }
    }

    /// For work whose size is already bounded by something else.
    pub fn boundless() -> Budget {
        Budget::default().with_any_memory()
    }

    /// This budget's time alone.
    pub fn with_any_memory(&self) -> Budget {
        Budget { offset: f64::INFINITY, ..self.clone() }
    }

    /// This budget's memory alone, for work that only `stop` ends.
    pub fn until(&self, stop: &Stop) -> Budget {
        Budget { deadline: None, stop: stop.clone(), ..self.clone() }
    }

    /// This budget, with a fraction of its memory.
    pub fn share(&self, fraction: f64) -> Budget {
        Budget { share: self.share * fraction, offset: self.offset * fraction, ..self.clone() }
    }

    /// This budget, without memory that something else holds.
    pub fn less(&self, bytes: f64) -> Budget {
        Budget { offset: self.offset - bytes, ..self.clone() }
    }

    /// This budget for passing work, such as reading or drawing.
    pub fn with_slack(&self) -> Budget {
        self.less(-SLACK)
    }

    /// This budget, but for `time` at most.
    pub fn at_most(&self, time: Duration) -> Budget {
        Budget { deadline: self.deadline.into_iter().chain(Instant::now().checked_add(time)).min(), ..self.clone() }
    }

    /// This budget for writing a job's results. That goes on for a moment after a stop or the deadline.
    pub fn for_saving(&self) -> Budget {
        Budget {
            deadline: self.deadline.and_then(|deadline| deadline.checked_add(GRACE)),
            grace: GRACE,
            ..self.clone()
        }
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// The whole job's ceiling.
    pub fn ceiling(&self) -> u64 {
        self.memory.unwrap_or_else(memory::default_ceiling)
    }

    /// The bytes that this part may take.
    pub fn room(&self) -> f64 {
        (self.ceiling() as f64 * self.share + self.offset).max(0.0)
    }

    /// The ceiling under which this part would have room for `bytes`.
    fn ceiling_for(&self, bytes: f64) -> f64 {
        (bytes - self.offset) / self.share
    }

    pub fn fits(&self, bytes: f64) -> bool {
        let needed = self.ceiling_for(bytes);
        (self.memory.is_none() && needed < SMALL) || needed <= self.ceiling() as f64
    }

    /// The error for `what` needing `bytes` of this part. It gives the ceiling that would be enough.
    pub fn refusal(&self, what: &str, bytes: f64) -> Error {
        let remedy = (!platform::IS_BROWSER).then_some(Remedy::MoreMemory);
        memory::refusal(what, self.ceiling_for(bytes), self.ceiling()).or(remedy)
    }

    /// [`Self::check`], and then an error unless `what` can have `bytes`.
    pub fn check_memory(&self, what: &str, bytes: f64) -> Result<()> {
        self.check()?;
        if self.fits(bytes) { Ok(()) } else { Err(self.refusal(what, bytes)) }
    }

    pub fn is_cancelled(&self) -> bool {
        self.stop.asked().is_some_and(|asked| asked.elapsed() >= self.grace)
    }

    /// All long work asks this often, so it is also where a page's fibers take turns.
    pub fn is_spent(&self) -> bool {
        platform::take_turns();
        self.is_cancelled() || self.time_left().is_zero()
    }

    /// An error once the work should end.
    pub fn check(&self) -> Result<()> {
        match self.is_spent() {
            false => Ok(()),
            true if self.is_cancelled() => Err(Error::interrupted("interrupted")),
            true => Err(Error::out_of_time()),
        }
    }
}
