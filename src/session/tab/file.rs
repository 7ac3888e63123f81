//! Which file a tab's world belongs to, and which of its changes that file holds.

use super::Tab;
use super::history::Entry;
use super::keeping::Keeping;
use crate::count;
use crate::folders::name_of;
use crate::format::Format;
use crate::format::checkpoint::Decimal;
use crate::job::paths;
use crate::platform::IS_BROWSER;
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

/// How a world came by its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provenance {
    /// It was read from the file, just as it is there.
    Opened,
    /// It was read from the file, but with another rule or grid, or with a warning, or before a recovery.
    Altered,
    /// The user saved it there.
    Saved,
}

/// What tells whether a file has changed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Stamp {
    bytes: u64,
    /// Since 1970.
    seconds: u64,
    nanoseconds: u32,
}

impl Stamp {
    fn of(path: &Path) -> Option<Stamp> {
        let file = path.metadata().ok()?;
        let age = file.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Some(Stamp { bytes: file.len(), seconds: age.as_secs(), nanoseconds: age.subsec_nanos() })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub path: PathBuf,
    pub provenance: Provenance,
    /// The generation in the file.
    generation: Decimal,
    stamp: Option<Stamp>,
}

impl Link {
    fn rewrites_in_kind(&self) -> bool {
        Format::of(&self.path).is_ok_and(|(format, _)| format.rewrites_in_kind())
    }

    /// Whether saving may go to the file without a name being asked for.
    pub(super) fn is_writable(&self) -> bool {
        self.provenance == Provenance::Saved || self.rewrites_in_kind()
    }

    /// Whether opening the file gave the whole world, when it was last read or written.
    pub(super) fn holds_everything(&self) -> bool {
        let is_whole = match self.provenance {
            Provenance::Opened => true,
            Provenance::Saved => self.rewrites_in_kind(),
            Provenance::Altered => false,
        };
        // A page cannot open a file again by itself.
        is_whole && self.path.to_str().is_some() && !IS_BROWSER
    }

    /// Whether it still gives a world at `generation`.
    pub(super) fn is_at(&self, generation: &BigUint) -> bool {
        self.generation.0 == *generation && Stamp::of(&self.path) == self.stamp
    }

    /// What the file holds that saving a world at `generation` would lose, as a sentence.
    pub(super) fn reason_to_ask(&self, generation: &BigUint, is_same_world: bool) -> Option<String> {
        let name = name_of(&self.path);
        if Some(Stamp::of(&self.path)?) != self.stamp {
            Some(format!("{name} has been changed by something else since this world was read or saved."))
        } else if self.provenance == Provenance::Altered {
            Some(format!("{name} may hold something that this world does not, since it was not opened just as it is."))
        } else if !is_same_world {
            Some(format!("{name} holds another world than the one that undo or redo has led to."))
        } else if *generation != self.generation.0 {
            let [held, reached] = [&self.generation.0, generation].map(count::brief);
            Some(format!("{name} holds generation {held}, and the world is at generation {reached}."))
        } else {
            None
        }
    }
}

/// A world's changes up to some point, by their numbers. The default is no world's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Changes {
    pub world: u64,
    entry: u64,
    notes: u64,
}

#[derive(Default)]
pub(super) struct TabFile {
    pub link: Option<Link>,
    /// The changes that need no saving, since the file has them.
    pub saved: Changes,
    /// See [`Status::copy_of`](crate::session::Status::copy_of).
    pub copy_of: Option<String>,
    /// A world that needed no saving when it began, and now does.
    pub endangered: Option<u64>,
    pub keeping: Keeping,
}

impl Tab {
    pub fn path(&self) -> Option<&Path> {
        self.file.link.as_ref().map(|link| link.path.as_path())
    }

    pub(in crate::session) fn has_file(&self, path: &Path) -> bool {
        self.path().is_some_and(|own| paths::same(own, path))
    }

    fn changes_up_to(&self, entry: &Arc<Entry>) -> Changes {
        Changes { world: entry.world, entry: entry.number, notes: self.editor.context.notes.edit }
    }

    /// All that the timeline has. They need not be on show.
    pub(super) fn last_change(&self) -> Changes {
        self.changes_up_to(self.timeline.history.last_entry())
    }

    /// Whether the timeline has a change that is in no file of the user's.
    pub(in crate::session) fn is_unsaved(&self) -> bool {
        let last = self.last_change();
        let is_as_begun = self.timeline.history.last_entry().is_scratch() && last.notes == 0;
        let is_scratch = is_as_begun && self.file.link.is_none() && self.file.endangered != Some(last.world);
        last != self.file.saved && !is_scratch
    }

    /// Says that a file holds the world on show.
    pub(super) fn link(&mut self, path: &Path, provenance: Provenance) {
        self.file.link = Some(Link {
            path: std::path::absolute(path).unwrap_or_else(|_| path.into()),
            provenance,
            generation: Decimal(self.timeline.generation().clone()),
            stamp: Stamp::of(path),
        });
        self.file.saved = self.changes_up_to(self.timeline.history.latest());
        self.editor.context.title = None;
    }

    /// The world is now in no file, whatever it was in before.
    pub(in crate::session) fn set_unsaved(&mut self) {
        self.file.saved = Changes { world: self.file.saved.world, ..Changes::default() };
        self.file.endangered = Some(self.last_change().world);
    }

    /// Something else has been saved to its file.
    pub(in crate::session) fn lose_file(&mut self) {
        self.file.copy_of = self.file.link.take().map(|link| name_of(&link.path));
        self.set_unsaved();
    }
}
