//! Opening and saving, and keeping unsaved edits safe in between.

use super::history::Moment;
use super::recovery::{Kept, Recovery, Timeline};
use super::sheet::{Bookmark, Link, Provenance, Sheet};
use super::{Event, Session};
use crate::error::Result;
use crate::export::whole_area;
use crate::format::{self, Format};
use crate::geom::Rect;
use crate::job::{self, paths};
use crate::rule::Rules;
use crate::source::{Opened, Request};
use num_bigint::BigUint;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How long after an edit it is written to the recovery file, for a world that is quick to write.
pub const RECOVERY_DELAY: Duration = Duration::from_millis(200);
/// Any other waits this many times as long as writing it takes.
const REST: u32 = 10;

impl Session {
    pub(super) fn sheet(&self) -> &Sheet {
        &self.sheets[self.history.latest().sheet]
    }

    pub(super) fn sheet_mut(&mut self) -> &mut Sheet {
        &mut self.sheets[self.history.latest().sheet]
    }

    /// Whether the timeline has a change that is in no file of the user's. It need not be on show.
    pub(super) fn is_unsaved(&self) -> bool {
        !self.sheet().saved.is_at(&self.history.last_change().entry)
    }

    /// Says which file the present world came from.
    pub fn link(&mut self, path: &Path, provenance: Provenance) {
        self.sheet_mut().link = Some(Link::new(path, provenance, self.runner.generation().clone()));
    }

    /// Begins a sheet with another world.
    pub(super) fn show(&mut self, opened: Opened, path: Option<(PathBuf, Provenance)>) -> Result<()> {
        let area = whole_area(&opened.start.document.grid, opened.start.document.cells.bounds());
        self.show_in(area, opened, path)
    }

    fn show_in(&mut self, area: Rect, opened: Opened, path: Option<(PathBuf, Provenance)>) -> Result<()> {
        self.restart(opened.start, true)?;
        opened.warnings.into_iter().for_each(|warning| (self.tell)(Event::Notice(warning)));
        self.running = false;
        path.iter().for_each(|(path, provenance)| self.link(path, *provenance));
        (self.tell)(Event::Opened { area, path: path.map(|(path, _)| path) });
        Ok(())
    }

    fn request(&self) -> Request {
        let rules = Rules { chosen: None, finder: self.finder.clone() };
        Request { rules, budget: self.runner.options().budget.clone(), ..Request::default() }
    }

    pub(super) fn open_text(&mut self, text: &str) -> Result<()> {
        let request = self.request();
        self.show(
            request.place(format::read(text.as_bytes(), "the clipboard", &request.rules, &request.budget)?)?,
            None,
        )
    }

    pub(super) fn open(&mut self, path: PathBuf) -> Result<()> {
        let request = self.request();
        let opened = request.place(format::read_file(&path, &request.rules, &request.budget)?)?;
        let provenance = if opened.warnings.is_empty() { Provenance::Opened } else { Provenance::Altered };
        self.show(opened, Some((path, provenance)))
    }

    /// Makes the history of a sheet that has just begun with the first start of `kept`, and returns the moment to show. That
    /// has every edit.
    fn rebuild_history(&mut self, Kept { timelines, mut shown, .. }: Kept) -> Moment {
        let history = &mut self.history;
        let last = timelines.len() - 1;
        let mut generation = BigUint::ZERO;
        for (index, Timeline { start, edits, end }) in timelines.into_iter().enumerate() {
            if index > 0 {
                history.begin(start, history.latest().sheet);
            }
            let mut edits = edits.into_iter();
            for made in 0.. {
                if let Some((world, _)) = shown.take_if(|(_, behind)| index == last && *behind == made) {
                    generation = world.generation.clone();
                    history.add_snapshot(world);
                }
                let Some(edit) = edits.next() else { break };
                if edit.is_undo_step || made == 0 {
                    history.remember_run_to(&edit.generation);
                }
                history.add_edit(edit.generation, edit.area, edit.before, edit.after);
            }
            if index < last {
                history.remember_run_to(&end);
            }
            history.reached(&history.moment(end));
        }
        let last_change = history.last_change();
        if generation <= last_change.generation {
            return last_change;
        }
        history.remember_run_to(&last_change.generation);
        history.moment(generation)
    }

    pub(super) fn restore(&mut self, file: PathBuf) -> Result<()> {
        let kept = Kept::read(&file, &self.runner.options().budget)?;
        let start = kept.timelines[0].start.clone();
        let pictured = kept.shown.as_ref().map_or(&start.document, |(world, _)| world);
        let area = whole_area(&pictured.grid, pictured.cells.bounds());
        let path = kept.path.clone().map(|path| (path, Provenance::Altered));
        self.show_in(area, Opened { start, seed: None, warnings: Vec::new() }, path)?;
        let first = self.now();
        let to = self.rebuild_history(kept);
        if let Err(error) = self.follow(self.history.route(None, &to)).and_then(|()| self.settle()) {
            // The sheet stays as it began, with nothing to keep, and the file is left whole.
            self.history.resume_from(first.entry.clone());
            self.follow(self.history.route(None, &first))?;
            self.history.end_at(first);
            return Err(error);
        }
        let (kept, sheet) = (Bookmark::at(&to.entry), self.sheet_mut());
        (sheet.saved, sheet.kept, sheet.recovery) = (Bookmark::default(), kept, Recovery::adopt(file));
        Ok(())
    }

    pub(super) fn save_as(&mut self, path: PathBuf) -> Result<()> {
        job::save(&self.runner.document()?, &path, &self.runner.options().budget)?;
        // The file is now this world's alone, and any other that it held is in none.
        for sheet in self.sheets.iter_mut().filter(|sheet| sheet.path().is_some_and(|own| paths::same(own, &path))) {
            (sheet.link, sheet.saved) = Default::default();
        }
        self.link(&path, Provenance::Saved);
        self.sheet_mut().saved = Bookmark::at(self.history.latest());
        let (format, _) = Format::of(&path)?;
        (self.tell)(Event::Saved(path));
        if format.is_array() {
            (self.tell)(Event::Notice(
                "that format has only the cells; .rle and .mc keep the rule and the grid".into(),
            ));
        }
        if self.is_unsaved() {
            (self.tell)(Event::Notice("the edits of later generations are not in that file".into()));
        }
        Ok(())
    }

    /// Saves to the world's own file, or says what the user must be asked first. `agreed` is a file that the user has
    /// been asked about, and it counts only if it is still this world's.
    pub(super) fn save(&mut self, agreed: Option<PathBuf>) -> Result<()> {
        let Some(link) = self.sheet().link.as_ref().filter(|link| link.is_writable()) else {
            (self.tell)(Event::NeedsName);
            return Ok(());
        };
        let path = link.path.clone();
        match link.doubt(self.runner.generation()).filter(|_| agreed.as_ref() != Some(&path)) {
            Some(why) => (self.tell)(Event::NeedsConsent { path, why }),
            None => self.save_as(path)?,
        }
        Ok(())
    }

    /// Notes whether the recovery file has fallen behind, and removes one that is not needed.
    pub(super) fn review_recovery(&mut self) {
        if !self.is_unsaved() {
            let sheet = self.sheet_mut();
            sheet.recovery.discard();
            (sheet.kept, self.behind_since) = (Bookmark::default(), None);
        } else if !self.sheet().kept.is_at(&self.history.last_change().entry) && self.behind_since.is_none() {
            self.behind_since = Some(Instant::now());
        }
    }

    /// When to write the recovery file next. A world that is slow to write is written less often.
    pub(super) fn recovery_due(&self) -> Option<Instant> {
        let writing = self.keeping_time.max(Duration::from_secs_f64(self.copy_seconds()));
        Some(self.behind_since? + self.recovery_delay.max(REST * writing))
    }

    /// Writes unsaved edits to the recovery file, if that is due or `now`.
    pub fn keep_edits(&mut self, now: bool) {
        self.review_recovery();
        let is_behind = self.behind_since.is_some() || (self.keeping_failed && self.is_unsaved());
        if !(now && is_behind) && self.recovery_due().is_none_or(|due| Instant::now() < due) {
            return;
        }
        let began = Instant::now();
        let kept = Kept {
            timelines: self.history.timelines(),
            shown: self.runner.document().ok().map(|world| (world, self.history.edits_behind())),
            path: self.sheet().path().map(PathBuf::from),
        };
        let folder = self.folder.clone();
        let written = self.sheet_mut().recovery.write(folder.as_deref(), &kept);
        self.sheet_mut().kept = Bookmark::at(&self.history.last_change().entry);
        self.behind_since = None;
        self.keeping_failed = written.is_err();
        self.keeping_time = began.elapsed();
        written
            .unwrap_or_else(|error| (self.tell)(Event::Error(format!("unsaved edits cannot be kept safe: {error}"))));
    }

    /// Leaves the recovery file of a sheet that is no longer on show to be offered at the next start.
    pub(super) fn set_aside(&mut self, sheet: usize) {
        if sheet != self.history.latest().sheet {
            self.sheets[sheet].recovery.set_aside();
            // Another window may now discard the file.
            (self.sheets[sheet].kept, self.behind_since) = (Bookmark::default(), None);
        }
    }
}
