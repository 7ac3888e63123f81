//! What all tabs share: the device, the threads, the memory, the tuner, and the host that the session runs in.

use super::Event;
use super::news::Mailbox;
use super::tuner::Tuner;
use crate::budget::{Budget, Stop};
use crate::engine::{EngineKind, Options, Pool};
use crate::error::{Error, Result};
use crate::ledger::{Lease, Ledger};
use crate::platform::{self, Task};
use crate::rule::{Finder, Rules};
use crate::source::Request;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How long after an edit it is written to its recovery file, for a world that is quick to write.
const RECOVERY_DELAY: Duration = Duration::from_millis(200);
/// The most of the free memory that one piece of background work takes.
const BACKGROUND_SHARE: f64 = 0.5;
/// Memory is short once this share of the ceiling is held.
const SHORT_FROM: f64 = 0.5;

pub type Job = Box<dyn FnOnce() + Send>;

/// What a session needs from the program around it.
pub struct Host {
    /// Where tabs and unsaved edits are kept, if anywhere.
    pub folder: Option<PathBuf>,
    pub mailbox: Mailbox,
    /// Where its memory is counted, which other sessions may share.
    pub ledger: Ledger,
    /// Starts background work, and gives its thread if it has one.
    pub spawn: Box<dyn Fn(Job) -> Option<Task<()>> + Send>,
}

impl Host {
    /// A host that gives each piece of background work a thread, or in a page a fiber.
    pub fn with_threads(folder: Option<PathBuf>, mailbox: Mailbox) -> Host {
        Host { folder, mailbox, ledger: Ledger::default(), spawn: Box::new(|job| Some(platform::spawn(job))) }
    }
}

/// The one ceiling of all tabs and background work. Clones are the same.
#[derive(Clone, Debug)]
pub struct Memory {
    pub ledger: Ledger,
    whole: Budget,
}

impl Memory {
    /// What nothing holds.
    pub fn free(&self) -> Budget {
        self.whole.less(self.ledger.held() as f64)
    }

    /// What the holder of a lease may have in all.
    pub fn beside(&self, own: &Lease) -> Budget {
        self.whole.less(self.ledger.held().saturating_sub(own.bytes()) as f64)
    }

    pub(super) fn is_short(&self) -> bool {
        self.ledger.held() as f64 > SHORT_FROM * self.whole.room()
    }

    /// Sets aside up to `most` bytes for background work. Its budget has those, for as long as the lease is kept.
    pub fn reserve(&self, most: f64, stop: Stop) -> (Lease, Budget) {
        let bytes = most.min(BACKGROUND_SHARE * self.free().room());
        let mut lease = self.ledger.empty_lease();
        lease.resize(bytes as u64);
        (lease, Budget::new(self.whole.memory, stop).less(self.whole.room() - bytes))
    }
}

pub struct Machine {
    /// What a tab's world starts with, but for its budget.
    pub options: Options,
    pub memory: Memory,
    /// The ceiling on the snapshots and undo steps of all tabs.
    pub history_bytes: usize,
    /// Where the rules of opened files are looked for.
    pub finder: Finder,
    pub tuner: Tuner,
    pub recovery_delay: Duration,
    host: Host,
    /// Ends the background work.
    stop: Stop,
    threads: Vec<Task<()>>,
}

/// Waits for the background work, so that none is stopped with a file half written.
impl Drop for Machine {
    fn drop(&mut self) {
        self.stop.ask();
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

impl Machine {
    pub fn new(options: &Options, history_bytes: usize, host: Host) -> Machine {
        Machine {
            options: Options { interactive: true, pool: Some(Pool::default()), ..options.clone() },
            memory: Memory { ledger: host.ledger.clone(), whole: options.budget.clone() },
            history_bytes,
            finder: Finder::default(),
            tuner: Tuner::default(),
            recovery_delay: RECOVERY_DELAY,
            host,
            stop: Stop::default(),
            threads: Vec::new(),
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.host.folder.as_deref()
    }

    pub fn mailbox(&self) -> &Mailbox {
        &self.host.mailbox
    }

    pub fn notify(&self, notice: impl Into<String>) {
        self.mailbox().tell(Event::Notice(notice.into()));
    }

    pub fn report(&self, error: Error) {
        self.mailbox().tell(Event::Failed(error));
    }

    /// How a file is read.
    pub(super) fn request(&self) -> Request {
        let rules = Rules { chosen: None, finder: self.finder.clone() };
        Request { rules, budget: self.memory.free(), ..Request::default() }
    }

    /// Does a job in the background within `most` bytes, and tells the event that it ends with.
    pub(super) fn spawn(&mut self, most: f64, job: impl FnOnce(&Options) -> Event + Send + 'static) {
        let (lease, budget) = self.memory.reserve(most, self.stop.clone());
        // It has threads of its own, since it would hold up the tabs in theirs.
        let options = Options { interactive: false, pool: None, budget, ..self.options.with_engine(EngineKind::Auto) };
        let mailbox = self.mailbox().clone();
        let thread = (self.host.spawn)(Box::new(move || {
            let event = job(&options);
            drop(lease);
            mailbox.tell(event);
        }));
        self.threads.retain(|thread| !thread.is_finished());
        self.threads.extend(thread);
    }

    /// Writes a file in the background.
    pub(super) fn spawn_writer(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&Path, &Options) -> Result<()> + Send + 'static,
    ) {
        self.spawn(f64::MAX, move |options| match write(&path, options) {
            Ok(()) => Event::Notice(format!("wrote {}", path.display())),
            Err(error) => Event::Failed(error),
        });
    }
}
