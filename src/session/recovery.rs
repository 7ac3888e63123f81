//! Unsaved edits are kept in a checkpoint file, so that they survive closing and a crash. A window locks a file
//! beside that of the world on show, so a file with no lock on it is one that a window left behind.

use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::format::{Document, checkpoint};
use serde_json::json;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const EXTENSION: &str = "unsaved";

/// One world's recovery file, if it has one.
#[derive(Default)]
pub struct Recovery {
    file: Option<PathBuf>,
    lock: Option<File>,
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
pub fn read(file: &Path, budget: &Budget) -> Result<(Document, Option<PathBuf>)> {
    let (job, mut worlds) = checkpoint::read(file, budget)?;
    Ok((
        worlds.pop().ok_or_else(|| Error::input("the recovery file holds no world"))?,
        job["path"].as_str().map(PathBuf::from),
    ))
}

impl Recovery {
    /// Takes over a file that was left behind.
    pub fn adopt(file: PathBuf) -> Self {
        Self { lock: lock(&file), file: Some(file) }
    }

    /// Locks the file again. If another window has taken it meanwhile, it is that window's.
    fn reclaim(&mut self) {
        self.lock = self.lock.take().or_else(|| lock(self.file.as_ref()?));
        self.file = self.file.take().filter(|_| self.lock.is_some());
    }

    /// `folder` is `None` where there is nowhere to keep files.
    pub fn write(&mut self, folder: Option<&Path>, world: &Document, source: Option<&Path>) -> Result<()> {
        let folder = folder.ok_or_else(|| Error::failed("there is no folder for them; set VASTLIFE_HOME"))?;
        self.reclaim();
        let file = self.file.get_or_insert_with(|| {
            let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            let file = folder.join(format!("{:020}-{}.{EXTENSION}", now.as_nanos(), std::process::id()));
            self.lock = lock(&file);
            file
        });
        checkpoint::write(file, json!({ "command": "window", "path": source.and_then(Path::to_str) }), &[world])
    }

    /// Leaves the file to be offered at the next start.
    pub fn set_aside(&mut self) {
        self.lock = None;
    }

    /// There is nothing to recover any more.
    pub fn discard(&mut self) {
        self.reclaim();
        std::mem::take(self).file.inspect(|file| discard(file));
    }
}
