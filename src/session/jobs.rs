//! Work on a copy of the world that may take long, and so has a thread of its own.

use super::{Event, Session};
use crate::budget::{Budget, Stop};
use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::job::{self, Silent};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

const PATIENCE: (u64, Duration) = (1_000_000, Duration::from_secs(30));

#[derive(Default)]
pub struct Jobs {
    stop: Stop,
    threads: Vec<JoinHandle<()>>,
}

/// Waits for the threads, so that none is stopped with a file half written.
impl Drop for Jobs {
    fn drop(&mut self) {
        self.stop.ask();
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

impl Session {
    /// Does a job on another thread, and tells the event that it ends with.
    pub(super) fn apart(&mut self, job: impl FnOnce(&Options) -> Event + Send + 'static) {
        let budget = Budget::new(self.runner.options().budget.memory, self.jobs.stop.clone());
        let options = Options { interactive: false, budget, ..self.runner.options().with_engine(EngineKind::Auto) };
        let tell = self.tell.clone();
        self.jobs.threads.retain(|thread| !thread.is_finished());
        self.jobs.threads.push(std::thread::spawn(move || tell(job(&options))));
    }

    pub(super) fn identify(&mut self) -> Result<()> {
        let (world, tell) = (self.runner.document()?, self.tell.clone());
        self.apart(move |options| {
            let verdict =
                job::identify(&world, PATIENCE.0, &options.with_budget(options.budget.at_most(PATIENCE.1)), &Silent)
                    .inspect_err(|error| tell(Event::Error(error.to_string())));
            let fields = verdict.map(|verdict| verdict.describe()).unwrap_or_default();
            Event::Identified(fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
        });
        Ok(())
    }

    pub(super) fn write_apart(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&Path, &Options) -> Result<()> + Send + 'static,
    ) {
        self.apart(move |options| match write(&path, options) {
            Ok(()) => Event::Notice(format!("wrote {}", path.display())),
            Err(error) => Event::Error(error.to_string()),
        });
    }
}
