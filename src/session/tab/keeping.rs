//! Keeping a tab safe through closing and crashes, and bringing it back.

use super::editor::{Editor, Notes};
use super::file::Changes;
use super::history::{Beginning, History, Moment};
use super::timeline::Timeline;
use super::{Provenance, Tab, Usage};
use crate::engine::{EngineKind, Runner};
use crate::error::Result;
use crate::export::whole_area;
use crate::format::checkpoint::Decimal;
use crate::format::viewer::Script;
use crate::session::recovery::{Need, Recovery, StoredTimeline, StoredWorld};
use crate::session::roster::Record;
use crate::session::{FirstView, Machine, Source, Speed, next_number};
use num_bigint::BigUint;
use std::path::Path;
use web_time::{Duration, Instant};

/// A world that is slow to write waits this many times as long as writing it takes.
const REST: u32 = 10;
/// Closing does not wait longer for a copy of a world that can be stepped again instead.
const LONGEST_COPY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Keeping {
    recovery: Recovery,
    /// What was last written.
    written: Option<(Changes, Need)>,
    /// When the oldest change that has not been written was made.
    behind_since: Option<Instant>,
    /// How long the last write took, and whether it failed.
    time: Duration,
    has_failed: bool,
    /// Whether the tab need not come back.
    pub is_dispensable: bool,
}

/// The history of a stored world, and the moment to show. That has every edit.
fn rebuilt_history(StoredWorld { timelines, mut shown, .. }: StoredWorld, editor: &Editor) -> (History, Moment) {
    let context = &editor.context;
    let mut history = History::new(timelines[0].start.clone(), Beginning::Own);
    let last = timelines.len() - 1;
    let mut generation = BigUint::ZERO;
    for (index, StoredTimeline { start, edits, end }) in timelines.into_iter().enumerate() {
        if index > 0 {
            history.begin(start, Beginning::Changed);
        }
        let mut edits = edits.into_iter();
        for made in 0.. {
            if let Some((world, _)) = shown.take_if(|(_, behind)| index == last && *behind == made) {
                generation = world.generation.clone();
                history.add_snapshot(world);
            }
            let Some(edit) = edits.next() else { break };
            if edit.is_undo_step || made == 0 {
                history.remember_run_to(&edit.generation, context);
            }
            history.add_edit(edit.generation, edit.patch);
        }
        if index < last {
            history.remember_run_to(&end, context);
        }
        history.reached(&history.moment(end));
    }
    let mut moment = history.last_change();
    if generation > moment.generation {
        history.remember_run_to(&moment.generation, context);
        moment = history.moment(generation);
    }
    (history, moment)
}

impl Tab {
    /// What has to be written for the tab to come back. `None` if opening its file again will do.
    fn need(&self, is_closing: bool) -> Option<Need> {
        if self.is_unsaved() {
            return Some(Need::Unsaved);
        } else if self.file.keeping.is_dispensable {
            return None;
        }
        let Some(link) = &self.file.link else { return Some(Need::Saved) };
        // A table may not be found again.
        let will_do = link.holds_everything() && self.timeline.setup().rule.file().is_none();
        let is_as_read = || link.is_at(self.timeline.generation()) && self.usage < Usage::Edited;
        (!will_do || (is_closing && !is_as_read())).then_some(Need::Saved)
    }

    /// Notes whether what was written has fallen behind, and removes what must not come back.
    pub(super) fn review_keeping(&mut self) {
        let wanted = self.need(false).map(|need| (self.last_change(), need));
        let keeping = &mut self.file.keeping;
        let is_unsaved = wanted.is_some_and(|(_, need)| need == Need::Unsaved);
        if keeping.written != wanted && !is_unsaved && keeping.written.take().is_some() {
            keeping.recovery.discard();
        }
        if keeping.written != wanted {
            keeping.behind_since.get_or_insert_with(Instant::now);
        } else {
            keeping.behind_since = None;
        }
    }

    /// When to write next. A world that is slow to write is written less often.
    pub(in crate::session) fn keeping_due(&self, machine: &Machine) -> Option<Instant> {
        let keeping = &self.file.keeping;
        let copying = if self.is_unsaved() { self.timeline.runner.copy_time() } else { Duration::ZERO };
        Some(keeping.behind_since? + machine.recovery_delay.max(REST * keeping.time.max(copying)))
    }

    /// Writes unsaved edits at once, if they have not been written.
    pub(super) fn keep_if_behind(&mut self, machine: &Machine) {
        self.review_keeping();
        let keeping = &self.file.keeping;
        if self.is_unsaved() && (keeping.behind_since.is_some() || keeping.has_failed) {
            self.keep(false, machine);
        }
    }

    pub(in crate::session) fn keep(&mut self, is_closing: bool, machine: &Machine) {
        let Some(need) = self.need(is_closing) else { return };
        let began = Instant::now();
        let is_pictured = need == Need::Unsaved || is_closing && self.timeline.runner.copy_time() < LONGEST_COPY;
        let shown = is_pictured.then(|| self.document().ok()).flatten();
        let notes = &self.editor.context.notes;
        let world = StoredWorld {
            timelines: self.timeline.history.timelines(),
            shown: shown.map(|world| (world, self.timeline.history.edits_behind())),
            notes: (notes.edit != 0).then(|| (*notes.info).clone()),
            path: self.path().map(Into::into),
        };
        let changes = self.last_change();
        let keeping = &mut self.file.keeping;
        let written = keeping.recovery.write(machine.folder(), &world, need);
        keeping.written = Some((changes, need));
        keeping.behind_since = None;
        keeping.has_failed = written.is_err();
        keeping.time = began.elapsed();
        // A tab with nothing to lose is not worth an error.
        if let (Err(error), Need::Unsaved) = (written, need) {
            machine.report(error.at("unsaved edits cannot be kept safe"));
        }
    }

    /// Ends the tab for good.
    pub(in crate::session) fn discard(mut self) {
        self.file.keeping.recovery.discard();
    }

    /// The tab that a recovery file holds. After an error the file is left whole.
    pub(in crate::session) fn restore(file: &Path, machine: &Machine) -> Result<Tab> {
        let (recovery, need) = Recovery::adopt(file)?;
        let stored = StoredWorld::read(file, &machine.memory.free())?;
        let last_start = &stored.timelines.last().expect("there is one at least").start.document;
        let pictured = stored.shown.as_ref().map_or(last_start, |(world, _)| world);
        let view = FirstView::Fit(whole_area(&pictured.grid, pictured.cells.bounds()));
        let mut editor = Editor::new(pictured.info.clone());
        if let Some(info) = &stored.notes {
            editor.context.notes = Notes { info: info.clone().into(), edit: next_number() };
        }
        let path = stored.path.clone();
        let (mut history, moment) = rebuilt_history(stored, &editor);
        let route = history.route(None, &moment);
        let (start, entry) = route.restart.expect("a route from nowhere has a start");
        let options = machine.options.with_budget(machine.memory.free().less(Tab::counted(&history)));
        let speed = Speed::default();
        // An engine that was named may not suit it.
        let runner = Runner::new(&start, &options, &speed.step());
        let runner = runner.or_else(|_| Runner::new(&start, &options.with_engine(EngineKind::Auto), &speed.step()))?;
        history.resume_from(entry);
        let mut tab = Tab::new(Timeline::new(runner, history, speed), editor, view, machine);
        tab.timeline.go_to(moment.generation)?;
        tab.timeline.obey(&Script::of(&tab.editor.context.notes.info));
        if let Some(path) = path {
            tab.link(&path, Provenance::Altered);
        }
        tab.usage = Usage::Stepped;
        tab.file.saved = tab.last_change();
        if need == Need::Unsaved {
            tab.set_unsaved();
        }
        tab.file.keeping = Keeping { recovery, written: Some((tab.last_change(), need)), ..Keeping::default() };
        Ok(tab)
    }

    /// What the list of tabs says of it. While it runs, that has the generation that it had `before`.
    pub(in crate::session) fn record(&self, before: Option<&Record>) -> Record {
        let now = Decimal(self.timeline.resting_place().generation);
        let before = before.filter(|_| self.timeline.is_running()).map(|record| record.generation.clone());
        Record {
            name: self.file.keeping.recovery.name().into(),
            link: self.file.link.clone().filter(|link| link.path.to_str().is_some()),
            copy_of: self.file.copy_of.clone(),
            usage: self.usage,
            generation: before.unwrap_or(now),
            selection: self.selection().map(Into::into),
            view: self.camera.as_ref().map(Into::into),
            corner: (&self.corner).into(),
        }
    }

    /// The tab of a record, from what was written of it in `folder`, or else from its own file. `None` if it has neither.
    pub(in crate::session) fn reopen(record: &Record, folder: &Path, machine: &Machine) -> Result<Option<Tab>> {
        let mut tab = match (Recovery::find(folder, &record.name), &record.link) {
            (Some(file), link) => {
                let mut tab = Tab::restore(&file, machine)?;
                // The file has the last word on which is the tab's own, since it is written at the same time as the edits.
                if link.as_ref().map(|link| link.path.as_path()) == tab.path() {
                    tab.file.link = link.clone();
                }
                tab.corner = record.corner.point()?;
                tab
            }
            (None, Some(link)) => {
                let request = machine.request();
                let opened = request.place(Source::File(link.path.clone()).read(&request)?)?;
                let provenance = Provenance::of(&opened);
                Tab::open(opened, Some((&link.path, provenance)), machine, None)?
            }
            (None, None) => return Ok(None),
        };
        tab.usage = record.usage;
        tab.file.copy_of = record.copy_of.clone();
        tab.select(record.selection.as_ref().map(|area| area.rect()).transpose()?);
        if let Some(camera) = record.view.as_ref().map(|view| view.camera()).transpose()? {
            tab.first_view = FirstView::Stored(camera.clone());
            tab.camera = Some(camera);
        }
        // It comes back paused, with all its edits on show.
        let earliest = tab.timeline.resting_place().generation;
        tab.timeline.go_to(record.generation.0.clone().max(earliest))?;
        Ok(Some(tab))
    }
}
