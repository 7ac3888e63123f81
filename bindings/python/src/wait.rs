//! Long calls. Python handles Ctrl+C only on its main thread, so the work goes to a thread of its own, and the calling
//! one looks at signals and reports progress. Neither holds the GIL in between.

use crate::errors::{InputError, raised};
use pyo3::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;
use vastlife::Monitor;

const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
/// A main thread has as much, which is ample for the deepest tree.
const STACK_BYTES: usize = 8 << 20;

/// The watch over one call.
#[derive(Default)]
pub struct Watch {
    pub monitor: Monitor,
    /// The caller's function, and the bits of the share that it is to be given.
    progress: Option<(Py<PyAny>, Arc<AtomicU64>)>,
    /// Whether the work takes only a moment, which is not worth a thread.
    is_brief: bool,
}

impl Watch {
    pub fn new(progress: Option<Py<PyAny>>, seconds: Option<f64>) -> PyResult<Watch> {
        let mut monitor = Monitor::default();
        if let Some(seconds) = seconds {
            if seconds.is_nan() || seconds < 0.0 {
                return Err(InputError::new_err(format!("{seconds} is no number of seconds")));
            }
            monitor = monitor.time_limit(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        }
        let progress = progress.map(|function| (function, Arc::<AtomicU64>::default()));
        if let Some(share) = progress.as_ref().map(|(_, share)| share.clone()) {
            monitor = monitor.on_progress(move |done| share.store(done.to_bits(), Ordering::Relaxed));
        }
        Ok(Watch { monitor, progress, is_brief: false })
    }

    pub fn brief_if(self, is_brief: bool) -> Watch {
        Watch { is_brief, ..self }
    }

    fn look(&self, py: Python<'_>) -> PyResult<()> {
        py.check_signals()?;
        let Some((function, share)) = &self.progress else { return Ok(()) };
        function.call1(py, (f64::from_bits(share.load(Ordering::Relaxed)),)).map(drop)
    }

    /// Waits for work that the monitor can end. An exception from a signal or from `progress` ends it, and is raised
    /// once it has ended.
    pub fn wait<T: Send>(&self, py: Python<'_>, work: impl FnOnce() -> vastlife::Result<T> + Send) -> PyResult<T> {
        let outcome = py.detach(|| {
            if self.is_brief {
                return work().map_err(raised);
            }
            thread::scope(|scope| {
                let (working, end) = mpsc::channel::<()>();
                let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                    let _working = working;
                    work()
                })?;
                let mut looked = Ok(());
                while looked.is_ok() && end.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout) {
                    looked = Python::try_attach(|py| self.look(py)).unwrap_or(Ok(()));
                }
                if looked.is_err() {
                    self.monitor.cancel();
                }
                let outcome = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                looked.and(outcome.map_err(raised))
            })
        })?;
        if let Some((function, _)) = &self.progress {
            function.call1(py, (1.0,))?;
        }
        Ok(outcome)
    }
}
