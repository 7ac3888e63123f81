//! Threads and files, as the system gives them.

use std::fs::TryLockError;
use std::io;
use std::path::{Path, PathBuf};

pub use std::fs::{File, remove_file};
pub use std::process::id as process_id;
pub use std::thread::{JoinHandle as Task, sleep as wait, spawn};

/// Ends the waits that a device's answer may have cut short. A thread just sleeps on.
pub fn wake() {}

/// Lets other work run, if this has had a long turn. Threads need no such help.
#[inline(always)]
pub fn take_turns() {}

pub fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn length(file: &File) -> io::Result<u64> {
    Ok(file.metadata()?.len())
}

pub fn is_file(path: &Path) -> bool {
    path.is_file()
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// It is held until it is dropped.
pub struct Lock {
    _file: File,
}

/// Takes the lock of that name, unless something has it. A file system that has no locks refuses nobody.
pub fn lock(path: &Path) -> Option<Lock> {
    let file = File::create(path).ok()?;
    let is_held = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    (!is_held).then_some(Lock { _file: file })
}
