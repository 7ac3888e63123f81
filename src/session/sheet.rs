//! A sheet is one world as a user thinks of it, through all its edits and rule changes. It knows the world's file, and
//! which entry of the history that file holds. Every entry names its sheet, so undo brings a world's file back with it.

use super::history::Entry;
use super::recovery::Recovery;
use crate::count;
use crate::format::Format;
use num_bigint::BigUint;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::SystemTime;

/// How a world came by its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// It was read from the file, just as it is there.
    Opened,
    /// It was read from the file, but with another rule or grid, or with a warning, or before a recovery.
    Altered,
    /// The user saved it there.
    Saved,
}

pub struct Link {
    pub path: PathBuf,
    provenance: Provenance,
    /// The generation in the file.
    generation: BigUint,
    stamp: Option<(u64, SystemTime)>,
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok()
}

impl Link {
    pub fn new(path: &Path, provenance: Provenance, generation: BigUint) -> Link {
        Link {
            path: std::path::absolute(path).unwrap_or_else(|_| path.into()),
            provenance,
            generation,
            stamp: stamp(path),
        }
    }

    /// A file that is only read, such as MCell or Life 1.05, is never written over in another format. Nor is an array,
    /// which would lose its headings or its type.
    pub fn is_writable(&self) -> bool {
        self.provenance == Provenance::Saved
            || Format::of(&self.path).is_ok_and(|(format, _)| format.rewrites_in_kind())
    }

    /// What the file holds that saving a world at `generation` would lose, as a sentence.
    pub fn doubt(&self, generation: &BigUint) -> Option<String> {
        let (now, name) = (stamp(&self.path)?, self.path.file_name().unwrap_or_default().display());
        if Some(now) != self.stamp {
            Some(format!("{name} has been changed by something else since this world was read or saved."))
        } else if self.provenance == Provenance::Altered {
            Some(format!("{name} may hold something that this world does not, since it was not opened just as it is."))
        } else if *generation != self.generation {
            let [held, reached] = [&self.generation, generation].map(count::brief);
            Some(format!("{name} holds generation {held}, and the world is at generation {reached}."))
        } else {
            None
        }
    }
}

/// Points to an entry without keeping it, or to none.
#[derive(Default)]
pub struct Bookmark(Weak<Entry>);

impl Bookmark {
    pub fn at(entry: &Arc<Entry>) -> Self {
        Self(Arc::downgrade(entry))
    }

    pub fn is_at(&self, entry: &Arc<Entry>) -> bool {
        self.0.as_ptr() == Arc::as_ptr(entry)
    }
}

#[derive(Default)]
pub struct Sheet {
    pub link: Option<Link>,
    /// The entry that needs no saving: the one in the file, or else the one that the world began with.
    pub saved: Bookmark,
    pub recovery: Recovery,
    /// The entry in the recovery file.
    pub kept: Bookmark,
}

impl Sheet {
    pub fn path(&self) -> Option<&Path> {
        self.link.as_ref().map(|link| link.path.as_path())
    }
}
