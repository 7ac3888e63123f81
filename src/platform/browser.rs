//! Fibers and files, as a page's script gives them.

use parking_lot::Mutex;
use std::collections::BTreeSet;
use std::io::{self, Cursor, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// What vastlife needs of the page that it runs in. The parts of a file's name are joined by `/`.
pub trait Browser: Sync {
    /// Runs a job in a fiber of its own, soon.
    fn spawn(&self, job: Box<dyn FnOnce()>);

    /// Whether a fiber can be suspended. If not, it must never wait.
    fn can_wait(&self) -> bool;

    /// Suspends the fiber for so long, or until [`Self::wake`].
    fn wait(&self, time: Duration);

    /// Ends every wait.
    fn wake(&self);

    /// Suspends the fiber for a moment, if there is one and it has had a long turn.
    fn take_turns(&self);

    /// The most bytes for all worlds together.
    fn memory(&self) -> u64;

    /// The names of all the files.
    fn files(&self) -> Vec<String>;

    /// A file's contents, if there is one.
    fn read(&self, name: &str) -> Option<Vec<u8>>;

    /// A file in a folder is kept for the next visit. Any other is a download.
    fn write(&self, name: &str, bytes: &[u8]);

    /// Forgets a file.
    fn remove(&self, name: &str);
}

static BROWSER: OnceLock<&'static dyn Browser> = OnceLock::new();

/// Says which page this is. It comes before anything else.
pub fn install(browser: &'static dyn Browser) {
    BROWSER.get_or_init(|| browser);
}

fn browser() -> &'static dyn Browser {
    *BROWSER.get().expect("the page has installed itself")
}

/// Background work, and what it gives once it has finished.
pub struct Task<T>(Arc<Mutex<Option<T>>>);

impl<T> Task<T> {
    pub fn is_finished(&self) -> bool {
        self.0.lock().is_some()
    }

    /// It does not wait, since a page may be left at any moment anyway.
    pub fn join(self) -> Result<T, ()> {
        self.0.lock().take().ok_or(())
    }
}

pub fn spawn<T: 'static>(job: impl FnOnce() -> T + 'static) -> Task<T> {
    let outcome = Arc::new(Mutex::new(None));
    let task = Task(outcome.clone());
    browser().spawn(Box::new(move || {
        let value = job();
        *outcome.lock() = Some(value);
    }));
    task
}

pub fn can_wait() -> bool {
    browser().can_wait()
}

pub fn wait(time: Duration) {
    browser().wait(time);
}

pub fn wake() {
    browser().wake();
}

pub fn take_turns() {
    browser().take_turns();
}

pub fn memory() -> u64 {
    static MEMORY: OnceLock<u64> = OnceLock::new();
    *MEMORY.get_or_init(|| browser().memory())
}

/// A number that tells this page from the others that are open.
pub fn process_id() -> u32 {
    static ID: OnceLock<u32> = OnceLock::new();
    *ID.get_or_init(|| (wgpu::web_sys::js_sys::Math::random() * f64::from(u32::MAX)) as u32)
}

pub type File = Cursor<Vec<u8>>;

fn name_of(path: &Path) -> String {
    path.components().filter(|part| *part != Component::CurDir).collect::<PathBuf>().to_string_lossy().into()
}

pub fn open(path: &Path) -> io::Result<File> {
    browser().read(&name_of(path)).map(Cursor::new).ok_or(io::ErrorKind::NotFound.into())
}

pub fn length(file: &File) -> io::Result<u64> {
    Ok(file.get_ref().len() as u64)
}

pub fn is_file(path: &Path) -> bool {
    browser().files().contains(&name_of(path))
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    browser().files().into_iter().map(PathBuf::from).filter(|file| file.parent() == Some(folder)).collect()
}

/// A file that is being written. It fails when memory does, where a plain `Vec` would end the page.
struct Draft(Vec<u8>);

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.try_reserve(bytes.len()).map_err(|_| io::Error::other("it is too large for a browser's memory"))?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn write_file<E>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<(), E>) -> Result<(), E> {
    let mut draft = Draft(Vec::new());
    fill(&mut draft)?;
    browser().write(&name_of(path), &draft.0);
    Ok(())
}

pub fn remove_file(path: impl AsRef<Path>) -> io::Result<()> {
    browser().remove(&name_of(path.as_ref()));
    Ok(())
}

/// A page is given only the files that no other page has, so its locks need only be known to itself.
static LOCKS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

pub struct Lock(PathBuf);

impl Drop for Lock {
    fn drop(&mut self) {
        LOCKS.lock().remove(&self.0);
    }
}

pub fn lock(path: &Path) -> Option<Lock> {
    let is_free = LOCKS.lock().insert(path.into());
    is_free.then(|| Lock(path.into()))
}
