//! The hidden files that a process keeps beside its outputs: drafts, and claims on checkpoints. It holds a lock on each, so
//! one with no lock was left by a process that was killed.

use crate::error::{Error, Result};
use crate::folders::folder_of;
use same_file::Handle;
use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use tempfile::NamedTempFile;

const PREFIX: &str = ".vastlife-";
const DRAFT_SUFFIX: &str = ".draft";
/// Not every shared file system shows one machine's locks to another, so another machine's draft must be this old.
const FOREIGN_AGE: Duration = Duration::from_secs(24 * 3600);
/// A folder is not swept again until this many times as long as its sweep took.
const REST: u32 = 100;

static OWN_PREFIX: LazyLock<String> = LazyLock::new(|| {
    let host = sysinfo::System::host_name().unwrap_or_default();
    format!("{PREFIX}{:08x}-", checksum(host.as_bytes()))
});

fn checksum(bytes: &[u8]) -> u32 {
    let mut sum = flate2::Crc::new();
    sum.update(bytes);
    sum.sum()
}

/// Those that this process has now.
fn listed() -> MutexGuard<'static, Vec<PathBuf>> {
    static LISTED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    LISTED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes them all, for a process that is about to exit in the middle of its work. No other is made.
pub fn abandon() {
    let listed = listed();
    listed.iter().for_each(|path| _ = std::fs::remove_file(path));
    std::mem::forget(listed);
}

/// Keeps a path in [`listed`].
pub struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        listed().retain(|path| *path != self.0);
    }
}

/// Whether `path` still names `file`. Another process may have removed it just before it was locked.
fn is_at(file: &File, path: &Path) -> bool {
    let ours = file.try_clone().and_then(Handle::from_file);
    Handle::from_path(path)
        .map_or_else(|error| error.kind() != io::ErrorKind::NotFound, |found| ours.is_ok_and(|ours| ours == found))
}

/// Takes the lock. A file system that has no locks refuses nobody.
fn lock(file: &File) -> bool {
    !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}

/// A new draft in a folder, with the permissions that `builder` gives it.
pub fn draft(builder: &tempfile::Builder, folder: &Path) -> io::Result<(NamedTempFile, Listed)> {
    loop {
        let mut listed = listed();
        let file = builder
            .clone()
            .prefix(&*OWN_PREFIX)
            .suffix(DRAFT_SUFFIX)
            .tempfile_in(folder)
            .map_err(|error| error.kind())?;
        if lock(file.as_file()) && file.path().exists() {
            listed.push(file.path().into());
            let entry = Listed(file.path().into());
            return Ok((file, entry));
        }
    }
}

fn remove_if_abandoned(entry: &std::fs::DirEntry) -> Option<()> {
    let name =
        entry.file_name().into_string().ok().filter(|name| name.starts_with(PREFIX) && name.ends_with(DRAFT_SUFFIX))?;
    let age = entry.metadata().ok().filter(|found| found.is_file())?.modified().ok()?.elapsed().unwrap_or_default();
    let file = File::open(entry.path()).ok().filter(|_| name.starts_with(&*OWN_PREFIX) || age > FOREIGN_AGE)?;
    file.try_lock_shared().ok()?;
    std::fs::remove_file(entry.path()).ok()
}

/// Removes the drafts that killed processes have left in a folder.
pub fn sweep(folder: &Path) {
    static RESTING: LazyLock<Mutex<HashMap<PathBuf, Instant>>> = LazyLock::new(Mutex::default);
    let began = Instant::now();
    let mut resting = RESTING.lock().unwrap_or_else(PoisonError::into_inner);
    resting.retain(|_, until| *until > began);
    resting.entry(folder.into()).or_insert_with(|| {
        folder.read_dir().into_iter().flatten().flatten().for_each(|entry| _ = remove_if_abandoned(&entry));
        began + REST * began.elapsed()
    });
}

/// While this exists, no other process can claim the same file. The file itself is replaced at each save, and so cannot
/// hold the lock.
pub struct Claim {
    listed: Listed,
    _lock: File,
}

impl Claim {
    /// `None` if another process has it.
    pub fn on(target: &Path) -> Result<Option<Claim>> {
        let name = target.file_name().unwrap_or_default().as_encoded_bytes();
        let path = folder_of(target).join(format!("{PREFIX}{:08x}.lock", checksum(name)));
        loop {
            let mut listed = listed();
            let file = File::create(&path).map_err(|error| Error::from(error).at(target.display()))?;
            if !lock(&file) {
                return Ok(None);
            } else if is_at(&file, &path) {
                listed.push(path.clone());
                return Ok(Some(Claim { listed: Listed(path), _lock: file }));
            }
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // One that stays is empty, and is used again.
        _ = std::fs::remove_file(&self.listed.0);
    }
}
