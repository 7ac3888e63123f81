//! When a job is saved, and which saved job it carries on from.

use super::Client;
use super::identity::Identity;
use super::paths::{self, FileKind, Paths};
use crate::budget::{Budget, Hold};
use crate::error::{Error, Remedy, Result};
use crate::format::checkpoint::{self, Stored};
use crate::format::scratch::Claim;
use crate::format::{Document, atomic, parts};
use crate::platform::IS_BROWSER;
use serde::Deserialize;
use serde_json::Value;
use std::path::{Path, PathBuf};
use web_time::{Duration, Instant};

/// How long an engine runs between looks at progress and checkpoints.
const SLICE: Duration = Duration::from_millis(100);

/// Where a job saves its checkpoint, how often, and which one it resumes.
#[derive(Clone, Debug, Default)]
pub struct Checkpointing {
    pub checkpoint: Option<PathBuf>,
    pub every: Duration,
    /// A checkpoint whose job is to be finished.
    pub resume: Option<PathBuf>,
}

impl Checkpointing {
    /// The file that the job is saved to.
    pub(super) fn path(&self) -> Option<&Path> {
        self.checkpoint.as_deref().or(self.resume.as_deref())
    }

    pub(super) fn add_to<'a>(&'a self, paths: Paths<'a>) -> Paths<'a> {
        // What is wrong with a file to resume is said when it is read.
        let saved = self.checkpoint.as_deref();
        paths.reads("the checkpoint", self.resume.as_deref(), FileKind::Checkpoint).writes(
            "the checkpoint",
            saved,
            FileKind::Checkpoint,
        )
    }

    /// Makes the checkpoint this process's alone, for as long as the claim is kept.
    pub(super) fn claim(&self) -> Result<Option<Claim>> {
        let Some(path) = self.path().filter(|path| !atomic::is_stream(path)) else { return Ok(None) };
        atomic::check(path)?;
        let why = "another process is running a job with this checkpoint; wait for that, or choose another path";
        Claim::on(&atomic::target(path))?.map(Some).ok_or_else(|| Error::input(why).at(path.display()))
    }

    /// The checkpoint to resume, if it is of this command and `check` finds that the options agree with it.
    pub(super) fn resumed(
        &self,
        command: &str,
        budget: &Budget,
        check: impl FnOnce(&Identity, &Value) -> Result<()>,
    ) -> Result<Option<Stored>> {
        let Some(path) = &self.resume else { return Ok(None) };
        let stored = Stored::open(path, budget)?;
        let checked = match Identity::deserialize(&stored.job["identity"]) {
            _ if stored.job["command"] != command => {
                Err(Error::input(format!("this is a checkpoint of {}, not of {command}", stored.job["command"])))
            }
            Ok(identity) => check(&identity, &stored.job),
            Err(error) => Err(Error::input(format!("the checkpoint holds no job: {error}"))),
        };
        checked.map(|()| Some(stored)).map_err(|error| error.at(path.display()))
    }

    /// What an earlier try at a job left in the checkpoint. Another job's unfinished work there is an error.
    pub(super) fn earlier_try(&self, job: &Identity, budget: &Budget) -> Result<Option<Stored>> {
        let is_resumed = |path: &Path| self.resume.as_deref().is_some_and(|resumed| paths::same(resumed, path));
        let Some(path) = self.checkpoint.as_deref().filter(|path| paths::has_contents(path) && !is_resumed(path))
        else {
            return Ok(None);
        };
        let stored = Stored::open(path, budget)?;
        if stored.job["finished"] == true {
            Ok(None)
        } else if Identity::deserialize(&stored.job["identity"]).is_ok_and(|earlier| job.is_same(&earlier)) {
            Ok(Some(stored))
        } else {
            let why =
                "this checkpoint holds another job that is unfinished; resume that, delete it, or choose another path";
            Err(Error::input(why).at(path.display()))
        }
    }
}

/// Saves a running job. A failure does not stop the work, since the job's other outputs may still be written.
pub(super) struct Checkpoints {
    path: Option<PathBuf>,
    every: Duration,
    due: Instant,
    /// Why the last save failed, if it did.
    pub failure: Option<Error>,
    /// Whether it is to stay as it is.
    sealed: bool,
    /// Whether this job has tried to save it.
    is_used: bool,
}

impl Checkpoints {
    pub fn new(checkpointing: &Checkpointing) -> Self {
        Self {
            path: checkpointing.path().map(Path::to_path_buf),
            every: checkpointing.every,
            due: Instant::now(),
            failure: None,
            sealed: false,
            is_used: false,
        }
    }

    pub fn is_wanted(&self) -> bool {
        self.path.is_some()
    }

    pub fn is_due(&self) -> bool {
        self.is_wanted() && Instant::now() >= self.due
    }

    /// How long to run before asking again.
    pub fn slice(&self) -> Duration {
        if self.is_wanted() { SLICE.min(self.every) } else { SLICE }
    }

    /// Keeps the process alive through a stop, for work that is to be saved.
    pub fn hold(&self, budget: &Budget) -> Option<Hold> {
        self.is_wanted().then(|| budget.stop.hold())
    }

    /// Saves with `write`, if there is a checkpoint.
    pub fn save_with(&mut self, write: impl FnOnce(&Path) -> Result<()>) {
        let Some(path) = self.path.as_ref().filter(|_| !IS_BROWSER && !self.sealed) else { return };
        self.failure = write(path).err();
        self.is_used = true;
        self.due = Instant::now() + self.every;
    }

    /// Saves the state and the worlds that `contents` gives.
    pub fn save(&mut self, contents: impl FnOnce() -> Result<(Value, Vec<Document>)>) {
        self.save_with(|path| {
            let (job, worlds) = contents()?;
            checkpoint::write(path, job, &worlds.iter().collect::<Vec<_>>())?;
            parts::remove_all(path);
            Ok(())
        });
    }

    /// Has `save` save a job that goes on. The client is told when saving begins to fail.
    pub fn on_the_way(&mut self, client: &dyn Client, save: impl FnOnce(&mut Self)) {
        let worked = self.failure.is_none();
        save(self);
        if let Some(error) = self.failure.as_ref().filter(|_| worked) {
            client.notice(&format!("warning: {error}; the job goes on, and will try again"));
        }
    }

    /// [`Self::save`], [on the way](Self::on_the_way).
    pub fn save_on_the_way(&mut self, client: &dyn Client, contents: impl FnOnce() -> Result<(Value, Vec<Document>)>) {
        self.on_the_way(client, |checkpoints| checkpoints.save(contents));
    }

    pub fn seal(&mut self) {
        self.sealed = true;
    }

    /// Removes a checkpoint that has just been saved, and holds no work.
    pub fn discard(&self) {
        if let Some(path) =
            self.path.as_ref().filter(|path| self.is_used && self.failure.is_none() && paths::has_contents(path))
        {
            // One that stays only has to be deleted by hand.
            _ = std::fs::remove_file(atomic::target(path));
        }
    }

    /// `error`, with the way to carry on if there is one.
    pub fn with_resume(&self, error: Error) -> Error {
        error.or(self.path.clone().filter(|path| paths::has_contents(path)).map(Remedy::Resume))
    }
}
