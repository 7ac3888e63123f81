//! Writes a file so that it is either whole or untouched.

use super::scratch::{self, Listed};
use super::types::extension;
use crate::error::{Error, Result};
use crate::folders::folder_of;
use same_file::Handle;
use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::NamedTempFile;

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;
/// On Windows a file cannot be replaced while a program has it open, as a virus scanner does for a moment.
const TRIES_TO_REPLACE: u32 = 8;
const PAUSE: Duration = Duration::from_millis(100);

/// The path, and then each one that its links lead to, whether or not a file is at the end.
fn chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_path_buf()), follow).take(MOST_LINKS)
}

/// The file that writing to `path` would make or replace.
pub fn target(path: &Path) -> PathBuf {
    let last = chain(path).last().unwrap_or_default();
    let real = folder_of(&last).canonicalize().ok().zip(last.file_name());
    real.map(|(folder, name)| folder.join(name)).unwrap_or(last)
}

/// Gives a draft the owner, group and mode of the file that it replaces, as far as this user may.
fn inherit(draft: &File, old: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        _ = fchown(draft, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(draft, None, Some(old.gid())));
    }
    _ = draft.set_permissions(old.permissions());
}

/// A temporary file beside `target`, with the permissions that the target should end up with.
fn draft(target: &Path) -> io::Result<(NamedTempFile, Listed)> {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut builder = tempfile::Builder::new();
    let old = match target.metadata() {
        Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) if old.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        old => old.ok(),
    };
    #[cfg(unix)]
    if old.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let (file, listed) = scratch::draft(&builder, folder_of(target))?;
    old.inspect(|old| inherit(file.as_file(), old));
    Ok((file, listed))
}

/// A path like `path` with another `ending`, such as `.mc`, at which there is no file.
pub fn unused_beside(path: &Path, ending: &str) -> PathBuf {
    let plain = if extension(path).1 { path.with_extension("") } else { path.into() };
    let numbered = |number: u64| {
        let mut name = plain.file_stem().unwrap_or_default().to_owned();
        name.push(if number == 1 { ending.into() } else { format!("-{number}{ending}") });
        plain.with_file_name(name)
    };
    (1..).map(numbered).find(|path| path.symlink_metadata().is_err()).expect("some number is unused")
}

/// Puts a finished draft in the target's place, or failing that beside it.
fn replace(mut draft: NamedTempFile, target: &Path) -> Result<()> {
    let mut tries = 1;
    let failure = loop {
        match draft.persist(target) {
            Ok(_) => return Ok(()),
            Err(failure) if tries == TRIES_TO_REPLACE => break failure,
            Err(failure) => draft = failure.file,
        }
        tries += 1;
        std::thread::sleep(PAUSE);
    };
    let (own, is_gzipped) = extension(target);
    let ending = format!("{}{own}{}", if own.is_empty() { "" } else { "." }, if is_gzipped { ".gz" } else { "" });
    let place = unused_beside(target, &ending);
    let kept =
        failure.file.persist_noclobber(&place).map(|_| format!("; it was written as {} instead", place.display()));
    Err(Error::from(failure.error).and(kept.unwrap_or_default()))
}

/// Where output goes that is not a file to replace.
enum Stream {
    Output,
    Messages,
    /// A pipe, a device, or another file that the shell opened for us.
    Other,
}

fn stream(path: &Path) -> Option<Stream> {
    if !path.metadata().is_ok_and(|found| found.is_file()) {
        return (path.exists() && !path.is_dir()).then_some(Stream::Other);
    }
    let is = |ours: io::Result<Handle>| Handle::from_path(path).is_ok_and(|file| ours.is_ok_and(|ours| ours == file));
    let descriptors = Path::new("/dev/fd").canonicalize().ok();
    if is(Handle::stdout()) {
        Some(Stream::Output)
    } else if is(Handle::stderr()) {
        Some(Stream::Messages)
    } else {
        let inherited = |step: PathBuf| descriptors.is_some() && folder_of(&step).canonicalize().ok() == descriptors;
        chain(path).any(inherited).then_some(Stream::Other)
    }
}

/// Whether writing to `path` adds to something and replaces nothing.
pub fn is_stream(path: &Path) -> bool {
    stream(path).is_some()
}

fn unwritable(path: &Path, error: io::Error) -> Error {
    let cause =
        if error.kind() == io::ErrorKind::NotFound { "its folder does not exist".into() } else { error.to_string() };
    Error::input(format!("{}: cannot be written: {cause}; choose another path", path.display()))
}

/// Finds out now whether [`write`] could create the file later.
#[cfg(not(target_family = "wasm"))]
pub fn check(path: &Path) -> Result<()> {
    if is_stream(path) { Ok(()) } else { draft(&target(path)).map(drop).map_err(|error| unwritable(path, error)) }
}

#[cfg(target_family = "wasm")]
pub fn check(_: &Path) -> Result<()> {
    Ok(())
}

/// Bytes to put in place of the first that were written, if those have turned out wrong.
pub type Revision = Option<Vec<u8>>;

fn unrevised(revision: Revision) -> Result<()> {
    revision.map_or(Ok(()), |_| {
        Err(Error::failed("it ends before its header says, and that cannot be changed in a stream"))
    })
}

pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    write_revised(path, |out| fill(out).map(|()| None))
}

/// A page is given a file only once it is whole, so until then it must fit in memory.
#[cfg(target_family = "wasm")]
pub fn write_revised(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<Revision>) -> Result<()> {
    crate::platform::write_file(path, |out| fill(out).and_then(unrevised))
        .map_err(|error| error.in_output(path.display()))
}

#[cfg(not(target_family = "wasm"))]
pub fn write_revised(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<Revision>) -> Result<()> {
    let written = if let Some(stream) = stream(path) {
        let mut out: Box<dyn Write> = match stream {
            Stream::Output => Box::new(io::stdout().lock()),
            Stream::Messages => Box::new(io::stderr()),
            Stream::Other => {
                Box::new(File::options().append(true).open(path).map_err(|error| unwritable(path, error))?)
            }
        };
        fill(&mut out).and_then(unrevised).and_then(|()| Ok(out.flush()?))
    } else {
        let target = target(path);
        scratch::sweep(folder_of(&target));
        let (mut file, _listed) = draft(&target).map_err(|error| unwritable(path, error))?;
        fill(file.as_file_mut()).and_then(|revision| {
            if let Some(start) = revision {
                io::Seek::rewind(&mut file)?;
                file.write_all(&start)?;
            }
            file.as_file().sync_all()?;
            replace(file, &target)
        })
    };
    written.map_err(|error| error.in_output(path.display()))
}
