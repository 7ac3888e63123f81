//! Writes a file so that it is either whole or untouched.

use crate::error::{Error, Result};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// A temporary file beside the real target of `path`, with the permissions that the target should end up with.
fn draft(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
    let mut builder = tempfile::Builder::new();
    builder.prefix(".vastlife-");
    match target.metadata() {
        Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) if old.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
        Ok(old) => drop(builder.permissions(old.permissions())),
        #[cfg(unix)]
        Err(_) => drop(builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666))),
        #[cfg(not(unix))]
        Err(_) => {}
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    Ok((builder.tempfile_in(folder).map_err(|error| error.kind())?, target))
}

/// Pipes and devices cannot be replaced, so they are written in place.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn unwritable(path: &Path, error: io::Error) -> Error {
    let cause =
        if error.kind() == io::ErrorKind::NotFound { "its folder does not exist".into() } else { error.to_string() };
    Error::input(format!("{}: cannot be written: {cause}; choose another path", path.display()))
}

/// Finds out now whether [`write`] could create the file later.
pub fn check(path: &Path) -> Result<()> {
    if is_stream(path) { Ok(()) } else { draft(path).map(drop).map_err(|error| unwritable(path, error)) }
}

pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if is_stream(path) {
        let mut stream = std::fs::File::create(path).map_err(|error| unwritable(path, error))?;
        return fill(&mut stream).map_err(|error| error.in_output(path.display()));
    }
    let (mut file, target) = draft(path).map_err(|error| unwritable(path, error))?;
    let written = fill(file.as_file_mut()).and_then(|()| {
        file.as_file().sync_all()?;
        Ok(file.persist(target).map(drop).map_err(|error| error.error)?)
    });
    written.map_err(|error| error.in_output(path.display()))
}
