//! Unsaved edits are kept in a checkpoint file, so that they survive closing and a crash. Each window locks a file
//! beside its own, so a file with no lock on it is one that a window left behind.

use crate::error::{Error, Result};
use crate::format::{Document, checkpoint};
use serde_json::json;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

const EXTENSION: &str = "unsaved";
/// How long after an edit it is written, for a world that is quick to copy.
const DELAY_SECONDS: f64 = 1.0;

pub struct Recovery {
    /// `None` where there is nowhere to keep files.
    folder: Option<PathBuf>,
    /// This window's file, and its lock.
    file: Option<(PathBuf, Option<File>)>,
    dirty: bool,
    ever_edited: bool,
    /// When the oldest edit that is not in the file was made.
    behind_since: Option<Instant>,
}

fn lock(file: &Path) -> Option<File> {
    File::create(file.with_extension("lock"))
        .ok()
        .filter(|lock| !matches!(lock.try_lock(), Err(std::fs::TryLockError::WouldBlock)))
}

/// The files that no open window owns, oldest first.
pub fn left_behind(folder: &Path) -> Vec<PathBuf> {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> =
        files.filter(|file| file.extension().is_some_and(|e| e == EXTENSION) && lock(file).is_some()).collect();
    files.sort();
    files
}

pub fn discard(file: &Path) {
    // One that will not go is only offered again.
    _ = std::fs::remove_file(file).and_then(|()| std::fs::remove_file(file.with_extension("lock")));
}

/// The world in a recovery file, and the file that it was first opened from.
pub fn read(file: &Path) -> Result<(Document, Option<PathBuf>)> {
    let (job, mut worlds) = checkpoint::read(file)?;
    Ok((
        worlds.pop().ok_or_else(|| Error::input("the recovery file holds no world"))?,
        job["path"].as_str().map(PathBuf::from),
    ))
}

impl Recovery {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, file: None, dirty: false, ever_edited: false, behind_since: None }
    }

    pub fn is_dirty(&self) -> bool {
        self.dirty
    }

    pub fn edited(&mut self) {
        (self.dirty, self.ever_edited) = (true, true);
        self.behind_since.get_or_insert_with(Instant::now);
    }

    /// Undo or redo may have taken edits away or brought them back.
    pub fn revisited(&mut self) {
        if self.ever_edited {
            self.edited();
        }
    }

    /// When to write next. A world that is slow to copy is written less often.
    pub fn due(&self, copy_seconds: f64) -> Option<Instant> {
        self.behind_since.map(|since| since + Duration::from_secs_f64(DELAY_SECONDS.max(10.0 * copy_seconds)))
    }

    pub fn write(&mut self, world: Result<Document>, source: Option<&Path>) -> Result<()> {
        self.behind_since = None;
        let folder =
            self.folder.as_ref().ok_or_else(|| Error::failed("there is no folder for them; set VASTLIFE_HOME"))?;
        let (file, _) = self.file.get_or_insert_with(|| {
            let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            let file = folder.join(format!("{:020}-{}.{EXTENSION}", now.as_nanos(), std::process::id()));
            (file.clone(), lock(&file))
        });
        checkpoint::write(file, json!({ "command": "window", "path": source.and_then(Path::to_str) }), &[&world?])
    }

    /// Takes over a file that was left behind, whose world is now the one on show.
    pub fn adopt(&mut self, file: PathBuf) {
        (self.dirty, self.ever_edited, self.file) = (true, true, Some((file.clone(), lock(&file))));
    }

    /// Leaves the file behind, to be offered at the next start.
    pub fn set_aside(&mut self) {
        (self.dirty, self.behind_since, self.file) = (false, None, None);
    }

    /// The edits are safe in the user's own file.
    pub fn saved(&mut self) {
        self.file.take().into_iter().for_each(|(file, _)| discard(&file));
        self.set_aside();
    }
}
