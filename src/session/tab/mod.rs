//! A tab is a timeline, its file and its editor. This file joins the three: whatever changes one and can be undone
//! passes through here.

mod editor;
mod file;
pub mod history;
mod keeping;
mod layer;
mod populations;
mod saving;
mod timeline;
mod world;

pub use file::{Link, Provenance};
pub use populations::Populations;

use super::{FirstView, Machine, Status, TabId, Time, next_number};
use crate::budget::Budget;
use crate::engine::{Options, Runner};
use crate::error::{Error, Result};
use crate::export::whole_area;
use crate::format::Document;
use crate::format::viewer::Script;
use crate::geom::{Point, Rect};
use crate::ledger::Lease;
use crate::render::Camera;
use crate::script::Viewport;
use crate::source::Opened;
use editor::Editor;
use file::TabFile;
use history::{Beginning, History, UndoPoint};
use num_bigint::{BigInt, BigUint};
use populations::Recorder;
use serde::{Deserialize, Serialize};
use std::path::Path;
use timeline::Timeline;
use web_time::{Duration, Instant};

/// The most of a ceiling that the user has set which the histories of all tabs may take.
const HISTORY_SHARE: f64 = 0.25;
/// So much of a history is not counted, so that a ceiling which is only meant for cells does not refuse a small world.
const UNCOUNTED_HISTORY: usize = 1 << 20;
/// How long closing waits for a world with unsaved edits to get where it is going.
const LAST_WORK: Duration = Duration::from_secs(3);

/// The most that the user has done in a tab, which says whether another world may take its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Usage {
    Untouched,
    Stepped,
    Edited,
}

pub struct Tab {
    pub id: TabId,
    pub timeline: Timeline,
    file: TabFile,
    editor: Editor,
    recorder: Recorder,
    pub(super) usage: Usage,
    /// Where the window last looked, if it has.
    pub(super) camera: Option<Camera>,
    pub(super) first_view: FirstView,
    /// See [`Status::aim`].
    aim: Option<(u64, Viewport)>,
    /// See [`Status::corner`].
    pub(super) corner: Point,
    /// For its engine, its history and its recorder.
    lease: Lease,
}

impl Tab {
    fn new(timeline: Timeline, editor: Editor, first_view: FirstView, machine: &Machine) -> Tab {
        Tab {
            id: TabId(next_number()),
            recorder: Recorder::new(&timeline.history),
            timeline,
            file: TabFile::default(),
            editor,
            usage: Usage::Untouched,
            camera: None,
            first_view,
            aim: None,
            corner: Point::default(),
            lease: machine.memory.ledger.empty_lease(),
        }
    }

    /// A tab for a world, which does as its viewer commands say. It takes its engine and speed from the tab `before` it,
    /// and that one's memory too if it is to replace it.
    pub(super) fn open(
        Opened { start, warnings, corner, shown_at, sight, .. }: Opened,
        file: Option<(&Path, Provenance)>,
        machine: &Machine,
        before: Option<(&mut Tab, bool)>,
    ) -> Result<Tab> {
        let speed = before.as_ref().map(|(tab, _)| tab.timeline.own_speed()).unwrap_or_default();
        let engine = before.as_ref().map(|(tab, _)| tab.timeline.runner.options().engine);
        // An engine that was chosen for one tab is no reason to refuse a world in another.
        let engine = engine.filter(|kind| kind.runs(&start.document.rule, &start.document.grid));
        let engine = engine.unwrap_or(machine.options.engine);
        let history = History::new(start.clone(), if file.is_some() { Beginning::Own } else { Beginning::Scratch });
        let runner = match before {
            Some((tab, true)) => tab.timeline.runner.successor(&start, engine, &speed.step())?,
            _ => {
                let options = machine.options.with_budget(machine.memory.free().less(Tab::counted(&history)));
                Runner::new(&start, &options.with_engine(engine), &speed.step())?
            }
        };
        let world = &start.document;
        let script = Script::of(&world.info);
        let editor = Editor::new(world.info.clone());
        let view = sight.map_or_else(|| FirstView::Fit(whole_area(&world.grid, world.cells.bounds())), FirstView::At);
        let mut tab = Tab::new(Timeline::new(runner, history, speed), editor, view, machine);
        tab.corner = corner;
        if let Some((path, provenance)) = file {
            tab.link(path, provenance);
        }
        warnings.into_iter().for_each(|warning| machine.notify(warning));
        if !script.faults.is_empty() {
            machine.notify(format!("in the viewer commands, {}", script.faults.join("; ")));
        }
        tab.timeline.obey(&script);
        let start_from = script.start_from.map(|generations| tab.timeline.generation() + generations);
        if let Some(generation) = shown_at.or(start_from) {
            tab.timeline.go_to(generation)?;
        }
        if script.starts {
            tab.start_by_itself();
        }
        Ok(tab)
    }

    /// A tab with the same world, history and selection, and no file.
    pub(super) fn duplicate(&mut self, machine: &Machine) -> Result<Tab> {
        let timeline = self.timeline.duplicate(machine.memory.free())?;
        let mut twin = Tab::new(timeline, self.editor.duplicate(), FirstView::Same, machine);
        twin.usage = self.usage.max(Usage::Stepped);
        twin.corner = self.corner.clone();
        let name = self.path().map(crate::folders::name_of).or(self.file.copy_of.clone());
        twin.file.copy_of = name.or(self.editor.context.notes.info.name.clone());
        twin.file.saved = twin.last_change();
        if self.is_unsaved() {
            twin.set_unsaved();
        }
        Ok(twin)
    }

    /// Runs it, and leaves it untouched.
    pub fn start_by_itself(&mut self) {
        let before = self.timeline.undo_point(self.editor.context.clone());
        self.timeline.history.remember(before);
        self.timeline.run();
    }

    pub(super) fn is_untouched(&self) -> bool {
        self.usage == Usage::Untouched && !self.is_unsaved()
    }

    pub(super) fn was_edited(&self) -> bool {
        self.usage == Usage::Edited || self.is_unsaved()
    }

    /// Whether its name, author or comments have been edited.
    pub(super) fn has_own_notes(&self) -> bool {
        self.editor.context.notes.edit != 0
    }

    /// The world with only the cells of an area, or with all.
    pub fn part(&mut self, area: Option<&Rect>) -> Result<Document> {
        let cells = self.timeline.runner.read(area)?;
        Ok(Document { cells, info: (*self.editor.context.notes.info).clone(), ..self.timeline.runner.outline() })
    }

    pub fn document(&mut self) -> Result<Document> {
        self.part(None)
    }

    /// Where undo should return to, from what is about to be done.
    pub(super) fn undo_point(&mut self) -> UndoPoint {
        self.timeline.undo_point(self.editor.context.clone())
    }

    fn remember(&mut self, point: UndoPoint, usage: Usage) {
        self.timeline.history.remember(point);
        self.usage = self.usage.max(usage);
    }

    pub(super) fn move_in_time(&mut self, command: Time, machine: &Machine) -> Result<()> {
        let speed = self.timeline.speed();
        match command {
            Time::Run(true) if self.timeline.is_running() => {}
            Time::Run(true) => {
                let before = self.undo_point();
                self.remember(before, Usage::Stepped);
                self.timeline.run();
            }
            Time::Run(false) => self.timeline.stop(),
            Time::ToggleRun => return self.move_in_time(Time::Run(self.timeline.is_resting()), machine),
            Time::StepOne => self.step(1u8.into()),
            Time::Step => self.step(self.timeline.step_length()),
            Time::Back => return self.go_by(&BigInt::from(-1), machine),
            Time::GoBy(generations) => return self.go_by(&generations, machine),
            Time::GoTo(generation) => return self.go_to(generation, true, machine),
            Time::Scrub { generation, starts } => return self.go_to(generation, starts, machine),
            Time::Reset => return self.go_to(self.timeline.history.first_generation().clone(), true, machine),
            Time::SetSpeed(speed) => self.timeline.set_speed(speed),
            Time::Faster => self.timeline.set_speed(speed.faster()),
            Time::Slower => self.timeline.set_speed(speed.slower()),
            Time::ToggleFlatOut => self.timeline.set_speed(speed.with_flat_out(!speed.flat_out)),
            Time::RunFreely => self.timeline.run_freely(),
        }
        Ok(())
    }

    /// A running world only stops.
    fn step(&mut self, generations: BigUint) {
        if self.timeline.is_running() {
            return self.timeline.stop();
        }
        let before = self.undo_point();
        self.timeline.step(generations);
        self.remember(before, Usage::Stepped);
    }

    /// It goes no further back than generation 0.
    fn go_by(&mut self, generations: &BigInt, machine: &Machine) -> Result<()> {
        let goal = BigInt::from(self.timeline.resting_place().generation) + generations;
        self.go_to(goal.try_into().unwrap_or_default(), true, machine)
    }

    fn go_to(&mut self, generation: BigUint, undoable: bool, machine: &Machine) -> Result<()> {
        let before = self.undo_point();
        // A recovery file is pictured by the world on show, which should have the edits.
        if self.timeline.would_leave_edits(&generation) {
            self.keep_if_behind(machine);
        }
        self.timeline.go_to(generation)?;
        if undoable && self.timeline.destination() != before.moment {
            self.remember(before, Usage::Stepped);
        }
        Ok(())
    }

    /// Goes to another tab's generation.
    pub(super) fn follow_to(&mut self, generation: BigUint) -> Result<()> {
        self.usage = self.usage.max(Usage::Stepped);
        self.timeline.go_to(generation)
    }

    pub(super) fn undo(&mut self, backwards: bool) -> Result<()> {
        let Some(to) = self.timeline.history.next_point(backwards).cloned() else { return Ok(()) };
        let from = self.undo_point();
        self.timeline.return_to(&to, from, backwards)?;
        self.editor.context = to.context;
        Ok(())
    }

    /// When the world or its recorder is next to be stepped, if ever.
    pub(super) fn next_step(&self) -> Option<Instant> {
        let recording = self.recorder.is_behind(&self.timeline).then(Instant::now);
        self.timeline.next_step().into_iter().chain(recording).min()
    }

    pub(super) fn next_work(&self, machine: &Machine) -> Option<Instant> {
        self.next_step().into_iter().chain(self.keeping_due(machine)).min()
    }

    pub(super) fn work(&mut self, time: Duration, machine: &mut Machine) -> Result<()> {
        self.timeline.work(time, machine)?;
        self.count_memory();
        // The world comes first.
        let time = if self.timeline.is_resting() { time } else { time / 2 };
        self.recorder.work(&self.timeline, time, machine);
        Ok(())
    }

    /// Stops the run. If the GPU has failed, the world is brought back on the CPU, and kept as unsaved work.
    pub(super) fn fail(&mut self, error: &Error, machine: &Machine) {
        machine.report(error.clone().at(format!("stopped at generation {}", self.timeline.generation())));
        match self.timeline.rescue(error) {
            Ok(true) => self.set_unsaved(),
            Ok(false) => {}
            Err(error) => machine.report(error),
        }
    }

    /// Gets ready to be kept for the next window. A lost device closes the window too, so its world is brought back.
    pub(super) fn finish(&mut self, machine: &mut Machine) {
        if let Err(error) = self.timeline.runner.finish() {
            self.fail(&error, machine);
        }
        if self.timeline.is_running() {
            self.timeline.stop();
        } else if self.is_unsaved() {
            self.timeline.work(LAST_WORK, machine).unwrap_or_else(|error| self.fail(&error, machine));
        }
    }

    pub(super) fn record_populations(&mut self, is_wanted: bool) {
        self.recorder.want(is_wanted);
    }

    /// How many generations' populations are known.
    pub(super) fn recorded(&self) -> usize {
        self.recorder.populations.series().counts.len()
    }

    /// What the world may take.
    pub(super) fn budget(&self) -> &Budget {
        &self.timeline.runner.options().budget
    }

    /// For work on a few cells that is over before the next command.
    pub(super) fn passing_options(&self, machine: &Machine) -> Options {
        Options { interactive: false, ..machine.options.with_budget(machine.memory.free().with_slack()) }
    }

    /// What it holds beside its world's engine.
    fn other_bytes(&self) -> f64 {
        Tab::counted(&self.timeline.history) + self.recorder.bytes()
    }

    fn counted(history: &History) -> f64 {
        history.bytes().saturating_sub(UNCOUNTED_HISTORY) as f64
    }

    fn count_memory(&mut self) {
        self.lease.resize((self.timeline.runner.claim() + self.other_bytes()) as u64);
    }

    /// Takes all the memory that nothing else holds as its budget. Its history is one of `tabs` that share their ceiling.
    pub(super) fn take_budget(&mut self, machine: &Machine, tabs: usize) {
        let whole = &machine.options.budget;
        let for_all = whole.memory.map_or(f64::MAX, |_| whole.with_slack().share(HISTORY_SHARE).room());
        let history = &mut self.timeline.history;
        // Snapshots give way, bit by bit, to a world that grows.
        let spare = (history.bytes() as f64 + machine.memory.free().room()) / 2.0 + UNCOUNTED_HISTORY as f64;
        history.set_ceiling((for_all.min(machine.history_bytes as f64) / tabs as f64).min(spare) as usize);
        self.count_memory();
        self.timeline.runner.limit(machine.memory.beside(&self.lease).less(self.other_bytes()));
    }

    /// Gives up what can be worked out again.
    pub(super) fn spare_memory(&mut self) {
        self.timeline.spare_memory();
        self.count_memory();
    }

    /// Says whether it need not come back in the next window.
    pub(super) fn set_dispensable(&mut self, is_dispensable: bool) {
        self.file.keeping.is_dispensable = is_dispensable;
    }

    pub(super) fn tidy(&mut self, machine: &Machine) {
        self.timeline.runner.take_notices().into_iter().for_each(|notice| machine.notify(notice));
        self.recorder.review(&self.timeline.history);
        self.count_memory();
        self.review_keeping();
    }

    pub fn status(&mut self) -> Status {
        let edits = self.timeline.edited_generations();
        let timeline = &self.timeline;
        let runner = &timeline.runner;
        Status {
            noise: self.timeline.setup().noise,
            id: self.id,
            version: timeline.version(),
            revision: timeline.history.latest().number,
            generation: timeline.generation().clone(),
            first_generation: timeline.history.first_generation().clone(),
            last_generation: timeline.last_generation().clone(),
            edits,
            heading_for: timeline.heading_for(),
            rule: timeline.setup().rule.clone(),
            grid: timeline.setup().grid,
            running: timeline.is_running(),
            speed: timeline.speed(),
            is_scripted: timeline.is_scripted(),
            asked_engine: runner.options().engine,
            engine: runner.engine().kind(),
            adapter: runner.engine().adapter(),
            info: self.editor.context.notes.info.clone(),
            corner: self.corner.clone(),
            path: self.path().map(Into::into),
            copy_of: self.file.copy_of.clone(),
            unsaved: self.is_unsaved(),
            #[cfg(target_family = "wasm")]
            is_untouched: self.is_untouched(),
            can_undo: timeline.history.next_point(true).is_some(),
            can_redo: timeline.history.next_point(false).is_some(),
            selection: self.selection().cloned(),
            first_view: self.first_view.clone(),
            aim: self.aim.clone(),
            title: self.editor.context.title.clone(),
            colours: self.editor.context.colours.clone(),
            populations: self.recorder.populations.clone(),
        }
    }
}
