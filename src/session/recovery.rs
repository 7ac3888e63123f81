//! A world with unsaved edits is kept in a checkpoint file, as its start and those edits, so that all of its past survives
//! closing and a crash. A window locks a file beside that of the world on show, so a file with no lock on it is one that a
//! window left behind.

use crate::budget::Budget;
use crate::engine::Start;
use crate::error::{Error, Result};
use crate::format::Document;
use crate::format::checkpoint::{self, Decimal, Stored};
use crate::geom::{Grid, Rect};
use crate::job::Recipe;
use crate::pattern::Pattern;
use crate::rule::RuleSpec;
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const EXTENSION: &str = "unsaved";

/// An edit, as the cells of an area before and after it.
pub struct Written {
    pub generation: BigUint,
    pub area: Rect,
    pub before: Pattern,
    pub after: Pattern,
    /// Whether undo stops before it. It does not within a stroke.
    pub is_undo_step: bool,
}

/// A world under one rule and grid.
pub struct Timeline {
    pub start: Start,
    pub edits: Vec<Written>,
    /// The furthest generation that it has been at.
    pub end: BigUint,
}

/// What a recovery file holds.
pub struct Kept {
    /// There is one at least. A change of rule or grid lies between each and the next.
    pub timelines: Vec<Timeline>,
    /// The world on show, with how many of the last timeline's edits it has come through. It only saves a replay.
    pub shown: Option<(Document, usize)>,
    /// The file that it was opened from.
    pub path: Option<PathBuf>,
}

/// The job of the checkpoint. Its worlds are the one on show if there is one; and then for each timeline, the start unless
/// that is a soup, and two for each edit, whose frame is its area.
#[derive(Serialize, Deserialize)]
struct Contents {
    command: String,
    path: Option<String>,
    shown: Option<usize>,
    timelines: Vec<TimelineContents>,
}

#[derive(Serialize, Deserialize)]
struct TimelineContents {
    soup: Option<Recipe>,
    /// Whether each is an undo step.
    edits: Vec<bool>,
    end: Decimal,
}

impl Kept {
    fn write(&self, file: &Path) -> Result<()> {
        // Any states fit this rule, and it is short, which a table is not.
        let blank = Document::new(RuleSpec::parse("//256")?.rule, Grid::PLANE);
        let mut worlds: Vec<Document> = self.shown.iter().map(|(world, _)| world.clone()).collect();
        let mut timelines = Vec::new();
        for Timeline { start, edits, end } in &self.timelines {
            worlds.extend(start.soup.is_none().then(|| start.document.clone()));
            for (edit, cells) in edits.iter().flat_map(|edit| [(edit, &edit.before), (edit, &edit.after)]) {
                let world = worlds.push_mut(Document {
                    cells: cells.clone(),
                    generation: edit.generation.clone(),
                    ..blank.clone()
                });
                world.info.frame = Some(edit.area.clone());
            }
            let edits = edits.iter().map(|edit| edit.is_undo_step).collect();
            timelines.push(TimelineContents { soup: Recipe::of(start), edits, end: Decimal(end.clone()) });
        }
        let path = self.path.as_deref().and_then(Path::to_str).map(String::from);
        let contents =
            Contents { command: "window".into(), path, shown: self.shown.as_ref().map(|(_, edits)| *edits), timelines };
        checkpoint::write(file, json!(contents), &worlds.iter().collect::<Vec<_>>())
    }

    pub fn read(file: &Path, budget: &Budget) -> Result<Kept> {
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
                Ok(Written {
                    generation,
                    area: info.frame.ok_or_else(damaged)?,
                    before,
                    after: next()?.cells,
                    is_undo_step,
                })
            };
            timelines.push(Timeline { start, edits: edits.into_iter().map(edit).collect::<Result<_>>()?, end: end.0 });
        }
        if timelines.is_empty() {
            return Err(damaged());
        }
        Ok(Kept { timelines, shown, path: contents.path.map(PathBuf::from) })
    }
}

/// One world's recovery file, if it has one.
#[derive(Default)]
pub struct Recovery {
    file: Option<PathBuf>,
    lock: Option<File>,
}

fn lock(file: &Path) -> Option<File> {
    File::create(file.with_extension("lock")).ok().filter(crate::format::scratch::lock)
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

/// A world to picture a recovery file by, and the file that it was first opened from.
pub fn preview(file: &Path, budget: &Budget) -> Result<(Document, Option<PathBuf>)> {
    let (job, mut worlds) = Stored::open(file, budget)?.only_first().read(budget)?;
    let world = worlds.pop().ok_or_else(|| Error::input("the recovery file holds no world"))?;
    Ok((world, job["path"].as_str().map(PathBuf::from)))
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
    pub fn write(&mut self, folder: Option<&Path>, kept: &Kept) -> Result<()> {
        let folder = folder.ok_or_else(|| Error::failed("there is no folder for them; set VASTLIFE_HOME"))?;
        self.reclaim();
        let file = self.file.get_or_insert_with(|| {
            let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            let file = folder.join(format!("{:020}-{}.{EXTENSION}", now.as_nanos(), std::process::id()));
            self.lock = lock(&file);
            file
        });
        kept.write(file)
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
