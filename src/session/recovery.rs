//! A tab's world is kept in a checkpoint file, as its start and its edits, so that all of its past survives closing and a
//! crash. A window locks a file beside each, so one with no lock on it is one that a window left behind.

use crate::budget::Budget;
use crate::engine::{Patch, Start};
use crate::error::{Error, Result};
use crate::format::checkpoint::{self, Decimal, Stored};
use crate::format::{Document, Info};
use crate::geom::Grid;
use crate::job::Recipe;
use crate::platform::{self, Lock};
use crate::rule::RuleSpec;
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::{Path, PathBuf};
use web_time::SystemTime;

/// Why a world is kept, which its file's extension says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// It has edits that are in no other file.
    Unsaved,
    /// Only so that its tab comes back.
    Saved,
}

impl Need {
    const ALL: [Need; 2] = [Need::Unsaved, Need::Saved];

    fn extension(self) -> &'static str {
        match self {
            Need::Unsaved => "unsaved",
            Need::Saved => "tab",
        }
    }
}

pub struct StoredEdit {
    pub generation: BigUint,
    pub patch: Patch,
    /// Whether undo stops before it. It does not within a stroke.
    pub is_undo_step: bool,
}

/// A world under one rule and grid.
pub struct StoredTimeline {
    pub start: Start,
    pub edits: Vec<StoredEdit>,
    /// The furthest generation that it has been at.
    pub end: BigUint,
}

/// What a recovery file holds.
pub struct StoredWorld {
    /// There is one at least. A change of rule or grid lies between each and the next.
    pub timelines: Vec<StoredTimeline>,
    /// The world on show, with how many of the last timeline's edits it has come through. It only saves a replay.
    pub shown: Option<(Document, usize)>,
    /// Its name, author and comments, if they have been edited.
    pub notes: Option<Info>,
    /// The file that it was opened from.
    pub path: Option<PathBuf>,
}

/// The job of the checkpoint. Its worlds are the one on show if there is one; and then for each timeline, the start unless
/// that is a soup, and two for each edit, whose frame is its area; and last an empty one with any notes.
#[derive(Serialize, Deserialize)]
struct Contents {
    command: String,
    path: Option<String>,
    shown: Option<usize>,
    timelines: Vec<TimelineContents>,
    #[serde(default)]
    has_notes: bool,
}

#[derive(Serialize, Deserialize)]
struct TimelineContents {
    soup: Option<Recipe>,
    /// Whether each is an undo step.
    edits: Vec<bool>,
    end: Decimal,
}

impl StoredWorld {
    fn write(&self, file: &Path) -> Result<()> {
        // Any states fit this rule, and it is short, which a table is not.
        let blank = Document::new(RuleSpec::parse("//256")?.rule, Grid::PLANE);
        let mut worlds: Vec<Document> = self.shown.iter().map(|(world, _)| world.clone()).collect();
        let mut timelines = Vec::new();
        for StoredTimeline { start, edits, end } in &self.timelines {
            worlds.extend(start.soup.is_none().then(|| start.document.clone()));
            for (edit, cells) in edits.iter().flat_map(|edit| [(edit, &edit.patch.before), (edit, &edit.patch.after)]) {
                let world = worlds.push_mut(Document {
                    cells: cells.clone(),
                    generation: edit.generation.clone(),
                    ..blank.clone()
                });
                world.info.frame = Some(edit.patch.area.clone());
            }
            let edits = edits.iter().map(|edit| edit.is_undo_step).collect();
            timelines.push(TimelineContents { soup: Recipe::of(start), edits, end: Decimal(end.clone()) });
        }
        let path = self.path.as_deref().and_then(Path::to_str).map(String::from);
        worlds.extend(self.notes.clone().map(|info| Document { info, ..blank }));
        let shown = self.shown.as_ref().map(|(_, edits)| *edits);
        let contents = Contents { command: "window".into(), path, shown, timelines, has_notes: self.notes.is_some() };
        checkpoint::write(file, json!(contents), &worlds.iter().collect::<Vec<_>>())
    }

    pub fn read(file: &Path, budget: &Budget) -> Result<StoredWorld> {
        let damaged = || Error::input("the recovery file lacks part of its world").at(file.display());
        let (job, worlds) = checkpoint::read(file, budget)?;
        let contents: Contents = serde_json::from_value(job).map_err(|_| damaged())?;
        let mut worlds = worlds.into_iter();
        let mut next = || worlds.next().ok_or_else(damaged);
        let shown = contents.shown.map(|edits| next().map(|world| (world, edits))).transpose()?;
        let mut timelines = Vec::new();
        for TimelineContents { soup, edits, end } in contents.timelines {
            let start = soup.map_or_else(|| next().map(Start::from), |soup| soup.start())?;
            let edit = |is_undo_step: bool| {
                let Document { cells: before, generation, info, .. } = next()?;
                let patch = Patch { area: info.frame.ok_or_else(damaged)?, before, after: next()?.cells };
                Ok(StoredEdit { generation, patch, is_undo_step })
            };
            timelines.push(StoredTimeline {
                start,
                edits: edits.into_iter().map(edit).collect::<Result<_>>()?,
                end: end.0,
            });
        }
        if timelines.is_empty() {
            return Err(damaged());
        }
        let notes = contents.has_notes.then(next).transpose()?.map(|world| world.info);
        Ok(StoredWorld { timelines, shown, notes, path: contents.path.map(PathBuf::from) })
    }
}

/// Takes the lock that goes with a file, unless a window has it.
pub(super) fn lock(file: &Path) -> Option<Lock> {
    platform::lock(&file.with_extension("lock"))
}

/// The files with an extension that no open window owns, oldest first.
pub(super) fn unowned(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = platform::files_in(folder);
    files.retain(|file| file.extension().is_some_and(|own| own == extension) && lock(file).is_some());
    files.sort();
    files
}

/// The files of unsaved edits that no open window owns, oldest first.
pub fn left_behind(folder: &Path) -> Vec<PathBuf> {
    unowned(folder, Need::Unsaved.extension())
}

/// Removes a file and its lock. One that will not go is only offered again.
pub fn discard(file: &Path) {
    _ = platform::remove_file(file);
    _ = platform::remove_file(file.with_extension("lock"));
}

/// A name that no other file of any window has. Later ones sort later.
pub(super) fn fresh_name() -> String {
    let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    format!("{:020}-{}-{}", now.as_nanos(), platform::process_id(), super::next_number())
}

/// A world to picture a recovery file by, and the file that it was first opened from.
pub fn preview(file: &Path, budget: &Budget) -> Result<(Document, Option<PathBuf>)> {
    let (job, mut worlds) = Stored::open(file, budget)?.only_first().read(budget)?;
    let world = worlds.pop().ok_or_else(|| Error::input("the recovery file holds no world"))?;
    Ok((world, job["path"].as_str().map(PathBuf::from)))
}

/// One tab's recovery file, which need not exist yet.
pub struct Recovery {
    /// Without its folder and extension.
    name: String,
    /// The file as it was last written, and the lock on it.
    owned: Option<(PathBuf, Option<Lock>)>,
}

impl Default for Recovery {
    fn default() -> Self {
        Recovery { name: fresh_name(), owned: None }
    }
}

impl Recovery {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file of that name, if there is one.
    pub fn find(folder: &Path, name: &str) -> Option<PathBuf> {
        Need::ALL
            .into_iter()
            .map(|need| folder.join(name).with_extension(need.extension()))
            .find(|file| platform::is_file(file))
    }

    /// Takes over a file that was left behind.
    pub fn adopt(file: &Path) -> Result<(Recovery, Need)> {
        let lock =
            lock(file).ok_or_else(|| Error::input("another tab or window has that work open").at(file.display()))?;
        let is_saved = file.extension().is_some_and(|extension| extension == Need::Saved.extension());
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into();
        let recovery = Recovery { name, owned: Some((file.into(), Some(lock))) };
        Ok((recovery, if is_saved { Need::Saved } else { Need::Unsaved }))
    }

    /// `folder` is `None` where there is nowhere to keep files.
    pub fn write(&mut self, folder: Option<&Path>, world: &StoredWorld, need: Need) -> Result<()> {
        let folder = folder.ok_or_else(|| Error::failed("there is no folder for them; set VASTLIFE_HOME"))?;
        let (last, _) = self.owned.get_or_insert_with(|| {
            let file = folder.join(&self.name).with_extension(need.extension());
            let lock = lock(&file);
            (file, lock)
        });
        let file = last.with_extension(need.extension());
        world.write(&file)?;
        if *last != file {
            _ = platform::remove_file(std::mem::replace(last, file));
        }
        Ok(())
    }

    /// There is nothing to recover any more.
    pub fn discard(&mut self) {
        if let Some((file, lock)) = self.owned.take() {
            drop(lock);
            discard(&file);
        }
    }
}
