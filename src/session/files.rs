//! Opening and saving, and keeping unsaved edits safe in between.

use super::history::Move;
use super::recovery::{self, Recovery};
use super::sheet::{Bookmark, Link, Provenance, Sheet};
use super::{Event, Session};
use crate::engine::{EngineKind, Options, Runner};
use crate::error::Result;
use crate::format::{self, Document, Format};
use crate::job::{self, paths};
use crate::rule::Rules;
use crate::source::{Opened, Request};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How long after an edit it is written to the recovery file, for a world that is quick to copy.
const DELAY_SECONDS: f64 = 1.0;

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
        let area = crate::export::whole_area(&opened.start.document.grid, opened.start.document.cells.bounds());
        self.restart(opened.start, true)?;
        self.runner.notices.extend(opened.warnings);
        self.running = false;
        path.iter().for_each(|(path, provenance)| self.link(path, *provenance));
        (self.tell)(Event::Opened { area, path: path.map(|(path, _)| path) });
        Ok(())
    }

    fn request(&self) -> Request {
        let rules = Rules { chosen: None, finder: self.finder.clone() };
        Request { rules, budget: self.runner.options.budget.clone(), ..Request::default() }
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

    pub(super) fn restore(&mut self, file: PathBuf) -> Result<()> {
        let (world, path) = recovery::read(&file, &self.runner.options.budget)?;
        self.show(world.into(), path.map(|path| (path, Provenance::Altered)))?;
        let (kept, sheet) = (Bookmark::at(self.history.latest()), self.sheet_mut());
        (sheet.saved, sheet.kept, sheet.recovery) = (Bookmark::default(), kept, Recovery::adopt(file));
        Ok(())
    }

    pub(super) fn save_as(&mut self, path: PathBuf) -> Result<()> {
        job::save(&self.runner.document()?, &path, &self.runner.options.budget)?;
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

    /// When to write the recovery file next. A world that is slow to copy is written less often, and one that is on
    /// its way to its last edit is waited for.
    pub(super) fn recovery_due(&self) -> Option<Instant> {
        let since = self.behind_since.filter(|_| self.route.is_empty() || !self.history.has_edits_ahead())?;
        Some(since + Duration::from_secs_f64(DELAY_SECONDS.max(10.0 * self.copy_seconds())))
    }

    /// The world with every edit of its timeline.
    fn edited_world(&mut self) -> Result<Document> {
        let (Some((start, _)), moves) = self.history.route(None, &self.history.last_change()) else {
            unreachable!("a route from no world starts with one")
        };
        let options = Options { interactive: false, ..self.runner.options.with_engine(EngineKind::Auto) };
        let length = self.history.last_change().generation - &start.document.generation;
        let mut runner = Runner::new(&start, &options, &length)?;
        for next in moves {
            match next {
                Move::Advance(generation) => runner.advance(generation - runner.generation()),
                Move::Redo(entry) | Move::Undo(entry) => runner.engine.write(entry.patch(true).0, entry.patch(true).1),
            }?;
        }
        runner.document()
    }

    /// Writes unsaved edits to the recovery file, if that is due or `now`.
    pub fn keep_edits(&mut self, now: bool) {
        self.review_recovery();
        let is_behind = self.behind_since.is_some() || (self.keeping_failed && self.is_unsaved());
        if !(now && is_behind) && self.recovery_due().is_none_or(|due| Instant::now() < due) {
            return;
        }
        let world = if self.history.has_edits_ahead() { self.edited_world() } else { self.runner.document() };
        let (folder, kept) = (self.folder.clone(), Bookmark::at(&self.history.last_change().entry));
        let Sheet { link, recovery, .. } = self.sheet_mut();
        let written =
            world.and_then(|world| recovery.write(folder.as_deref(), &world, link.as_ref().map(|link| &*link.path)));
        (self.sheet_mut().kept, self.behind_since, self.keeping_failed) = (kept, None, written.is_err());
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
