//! A world that a person is working on: running, editing, history and files. It knows nothing of windows. The
//! window sends it [`Command`]s, and shows its [`Status`] and [`Event`]s.

mod clip;
mod command;
mod editing;
mod files;
mod film;
pub mod history;
mod jobs;
pub mod questions;
pub mod recovery;
pub mod settings;
mod sheet;
pub mod shelf;
mod speed;
mod tuner;
pub mod worker;

pub use clip::{Clip, PasteMode, oriented_area};
pub use command::{Command, Edit, Event, Picture, Status};
pub use film::{FilmPlan, FilmPreview};
pub use sheet::Provenance;
pub use speed::Speed;

use crate::engine::{EngineKind, Options, Runner, Setup, Start};
use crate::error::{Error, ErrorKind, Result};
use crate::format::Document;
use crate::geom::Grid;
use crate::job::{Origin, Out, PictureOptions, Run, Silent};
use crate::rule::{Finder, Marks, Rule, Rules};
use crate::source::{self, Opened, Request};
use history::{History, Mark, Moment, Move};
use num_bigint::BigUint;
use sheet::{Bookmark, Sheet};
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// About how long it takes to copy one tile out of an engine, and how many bytes the copy is.
const TILE_COPY: (f64, usize) = (3e-6, 600);
/// The most stepping that going back has to repeat, where snapshots are cheap.
const SNAPSHOT_SECONDS: f64 = 0.15;

/// How long closing waits for a world with unsaved edits to get where it is going.
const LAST_WORK: Duration = Duration::from_secs(3);

pub type Listener = Arc<dyn Fn(Event) + Send + Sync>;

pub struct Session {
    pub runner: Runner,
    history: History,
    tell: Listener,
    running: bool,
    pace: speed::Pace,
    /// What is left to do to reach the moment being gone to, or the end of the present step.
    route: VecDeque<Move>,
    /// Seconds of stepping since the last snapshot.
    unsaved_work: f64,
    /// The state that the present stroke draws.
    ink: u8,
    /// Whether the present edit has made its undo step.
    undo_step_open: bool,
    carried: Option<editing::Carried>,
    sheets: Vec<Sheet>,
    /// Where recovery files are kept.
    folder: Option<PathBuf>,
    /// When the oldest edit that is not in the recovery file was made.
    behind_since: Option<Instant>,
    pub recovery_delay: Duration,
    /// How long the last write of a recovery file took, and whether it failed.
    keeping_time: Duration,
    keeping_failed: bool,
    jobs: jobs::Jobs,
    pub tuner: tuner::Tuner,
    /// Where the rules of opened files are looked for.
    pub finder: Finder,
    /// Counts changes to the cells.
    pub version: u64,
}

impl Session {
    /// `history_bytes` is the ceiling on snapshots and undo, and `folder` is for recovery files.
    pub fn new(
        start: Start,
        options: &Options,
        history_bytes: usize,
        folder: Option<PathBuf>,
        tell: Listener,
    ) -> Result<Session> {
        let runner = Runner::new(&start, &Options { interactive: true, ..options.clone() }, &1u8.into())?;
        let (history, pace, jobs) = (History::new(start, history_bytes), speed::Pace::new(), jobs::Jobs::default());
        let mut session = Session {
            runner,
            sheets: vec![Sheet { saved: Bookmark::at(history.latest()), ..Sheet::default() }],
            history,
            tell,
            running: false,
            pace,
            route: VecDeque::new(),
            unsaved_work: 0.0,
            ink: 1,
            undo_step_open: false,
            carried: None,
            folder,
            behind_since: None,
            recovery_delay: files::RECOVERY_DELAY,
            keeping_time: Duration::ZERO,
            keeping_failed: false,
            jobs,
            tuner: tuner::Tuner::default(),
            finder: Finder::default(),
            version: 0,
        };
        session.limit_history(history_bytes);
        session.pass_on_notices();
        Ok(session)
    }

    /// History counts towards a ceiling that the user has put on all memory.
    fn limit_history(&mut self, bytes: usize) {
        let budget = &self.runner.options().budget;
        let most = budget.memory.map_or(f64::MAX, |_| budget.with_slack().share(0.25).room());
        self.history.set_ceiling(bytes.min(most as usize));
    }

    fn pass_on_notices(&mut self) {
        self.runner.take_notices().into_iter().for_each(|notice| (self.tell)(Event::Notice(notice)));
    }

    pub fn setup(&self) -> &Setup {
        self.runner.setup()
    }

    fn now(&self) -> Moment {
        self.history.moment(self.runner.generation().clone())
    }

    /// Where the world is, or will be once it gets where it is going.
    fn destination(&self) -> Moment {
        self.route.iter().fold(self.now(), Moment::after)
    }

    /// Where undo should return to, from what is about to be done.
    fn mark(&mut self) -> Mark {
        self.history.mark(if self.running { self.now() } else { self.destination() })
    }

    /// Carries out a command. An error is told to the listener, and leaves the world as it was.
    pub fn execute(&mut self, command: Command) {
        if let Err(error) = self.carry_out(command) {
            (self.tell)(Event::Error(error.to_string()));
        }
        self.review_recovery();
        self.pass_on_notices();
    }

    fn carry_out(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Run(true) if !self.running => {
                let mark = self.mark();
                self.history.remember(mark);
                self.running = true;
                self.pace.restart();
            }
            Command::Run(true) => {}
            Command::Run(false) => self.stop(),
            Command::ToggleRun => return self.carry_out(Command::Run(self.is_resting())),
            Command::StepOne => self.step(1u8.into()),
            Command::Step => self.step(self.pace.step()),
            Command::SetSpeed(speed) => self.pace.set(speed),
            Command::Faster => self.pace.set(self.pace.speed.faster()),
            Command::Slower => self.pace.set(self.pace.speed.slower()),
            Command::Back => {
                let now = self.destination().generation;
                return self.go_to(now.clone() - u8::from(now.bits() > 0), true);
            }
            Command::GoTo(generation) => return self.go_to(generation, true),
            Command::Scrub { generation, starts } => return self.go_to(generation, starts),
            Command::Reset => return self.go_to(self.history.span(self.runner.generation()).0, true),
            Command::Undo | Command::Redo => return self.undo(matches!(command, Command::Undo)),
            Command::Edit(edit) => return self.edit(edit),
            Command::Copy(area) => return self.copy(&area),
            Command::PickUp { pattern, frame, stays } => return self.pick_up(*pattern, frame, stays),
            Command::Pick(cell) => self.state_at(&cell).map(|state| (self.tell)(Event::Picked(state)))?,
            Command::Shrink(area) => (self.tell)(Event::Shrunk(self.runner.read(Some(&area))?.bounds())),
            Command::Extent => (self.tell)(Event::Extent(self.runner.extent()?)),
            Command::Ask(question) => self.answer(question),
            Command::Open(path) => return self.open(path),
            Command::OpenText(text) => return self.open_text(&text),
            Command::OpenBuiltIn(name) => {
                self.show(Request::default().place(crate::catalogue::read(name, &Rules::default())?)?, None)?;
            }
            Command::Restore(file) => return self.restore(file),
            Command::ListRecoveries => {
                (self.tell)(Event::Recoveries(self.folder.as_deref().map(recovery::left_behind).unwrap_or_default()));
            }
            Command::New => {
                let Setup { rule, grid, .. } = self.setup();
                let blank = Document::new(rule.clone(), rule.fitted(Grid::PLANE).unwrap_or(*grid));
                self.show(Opened { start: blank.into(), seed: None, warnings: Vec::new() }, None)?;
            }
            Command::Soup(request) => {
                let opened =
                    Request { budget: self.runner.options().budget.clone(), ..*request }.soup(source::DEFAULT_SIDE)?;
                let seed = opened.seed.unwrap_or_default();
                self.restart(opened.start, true)?;
                (self.tell)(Event::Seeded(seed));
            }
            Command::SetWorld(rule, grid) => return self.set_world(rule, grid),
            Command::ToggleHistory => {
                let Setup { rule, grid, .. } = self.setup();
                let other = if rule.is_marked() { Some(rule.unmarked()) } else { rule.with_marks(Marks::History) };
                let why = || {
                    Error::input(format!(
                        "{rule} cannot keep a history: that takes a two-state 3×3 rule whose background does not flash"
                    ))
                };
                return self.set_world(other.ok_or_else(why)?, *grid);
            }
            Command::SetEngine(kind) => return self.set_engine(kind),
            Command::SetHistoryLimit(bytes) => self.limit_history(bytes),
            Command::Save { agreed } => return self.save(agreed),
            Command::SaveAs(path) => return self.save_as(path),
            Command::Identify => return self.identify(),
            Command::SavePicture(path, Picture { area, scale, theme }) => {
                let picture =
                    PictureOptions { region: Some(area), scale: Some(scale), theme, ..PictureOptions::default() };
                let run = Run::new(Origin::World(self.runner.document()?), BigUint::ZERO);
                let run = Run { out: Out::Png(path.clone()), picture, ..run };
                self.write_apart(path, move |_, options| run.execute(options, &Silent).map(drop));
            }
            Command::SaveFilm(path, plan) => {
                let world = self.runner.document()?;
                self.write_apart(path, move |path, options| plan.save(&world, path, options));
            }
        }
        Ok(())
    }

    fn set_world(&mut self, rule: Rule, grid: Grid) -> Result<()> {
        let before = self.runner.document()?;
        let mut after = Document { grid: rule.fitted(grid)?, ..before.under(rule) };
        after.trim_to_grid();
        let (had, has) = (before.live().population(), after.live().population());
        let loses_marks = before.rule.is_marked() && !after.rule.is_marked() && after.cells != before.cells;
        // A world that has no file and no edits has nothing to save after this either.
        self.restart(after.into(), self.sheet().link.is_none() && !self.is_unsaved())?;
        if had > has {
            (self.tell)(Event::Notice(format!(
                "{} cells did not fit the new rule or grid; undo brings them back",
                had - has
            )));
        } else if loses_marks {
            (self.tell)(Event::Notice("the marks were dropped; undo brings them back".into()));
        }
        Ok(())
    }

    fn stop(&mut self) {
        self.running = false;
        self.route.clear();
    }

    fn step(&mut self, generations: BigUint) {
        if self.running {
            return self.stop();
        }
        let from = self.mark();
        self.route.extend(self.history.ahead(&from.moment, &from.moment.generation + generations));
        self.history.remember(from);
    }

    fn go_to(&mut self, generation: BigUint, undoable: bool) -> Result<()> {
        let from = self.mark();
        let to = self
            .history
            .on_timeline(generation)
            .map_err(|first| Error::input(format!("this world's history starts at generation {first}")))?;
        // A recovery file is pictured by the world on show, which should have the edits.
        if !self.history.has_edits_ahead() && !Arc::ptr_eq(&to.entry, self.history.latest()) {
            self.keep_edits(true);
        }
        self.travel(&to)?;
        if undoable && to != from.moment {
            self.history.remember(from);
        }
        self.settle()
    }

    fn undo(&mut self, backwards: bool) -> Result<()> {
        let (from, sheet) = (self.mark(), self.history.latest().sheet);
        let Some(to) = self.history.next_mark(backwards).map(|mark| mark.moment.clone()) else { return Ok(()) };
        if to.entry.sheet != sheet {
            self.keep_edits(true);
        }
        self.travel(&to)?;
        self.history.moved(from, backwards);
        self.set_aside(sheet);
        self.settle()
    }

    /// Starts on the shortest way to a moment.
    fn travel(&mut self, to: &Moment) -> Result<()> {
        self.follow(self.history.route(Some(&self.now()), to))
    }

    /// Makes the moves that need no stepping, so that no command finds the world between two edits of a generation.
    fn settle(&mut self) -> Result<()> {
        while let Some(next) = self.route.front() {
            match next {
                Move::Advance(generation) if generation > self.runner.generation() => break,
                Move::Advance(_) => {}
                Move::Redo(entry) | Move::Undo(entry) => {
                    let (area, cells) = entry.patch(matches!(next, Move::Redo(_)));
                    if let Err(error) = self.runner.write(area, cells, &self.runner.options().budget.clone()) {
                        self.stop();
                        self.history.reached(&self.now());
                        return Err(error);
                    }
                    self.history.resume_from(self.now().after(next).entry);
                    self.version += 1;
                }
            }
            self.route.pop_front();
        }
        Ok(())
    }

    /// Tells the user that a change has cut the timeline short.
    fn leave_later_edits(&self) {
        (self.tell)(Event::Notice(
            "changing the past drops the edits of later generations; undo brings them back".into(),
        ));
    }

    fn follow(&mut self, (restart, route): history::Route) -> Result<()> {
        if let Some((start, entry)) = restart {
            let step = self.pace.step();
            // An engine that was named may not suit an earlier world.
            self.runner
                .restart(&start, self.runner.options().engine, &step)
                .or_else(|_| self.runner.restart(&start, EngineKind::Auto, &step))?;
            self.history.resume_from(entry);
            (self.unsaved_work, self.version) = (0.0, self.version + 1);
        }
        (self.running, self.route) = (false, route);
        Ok(())
    }

    /// Begins a new timeline. With `unrelated` it is on a new sheet, and the old one's unsaved edits are set aside.
    fn restart(&mut self, start: Start, unrelated: bool) -> Result<()> {
        self.keep_edits(unrelated);
        let (now, old) = (self.now(), self.history.latest().sheet);
        self.runner.restart(&start, self.runner.options().engine, &self.pace.step())?;
        if !unrelated && self.history.has_edits_ahead() {
            self.leave_later_edits();
        }
        let mark = self.history.mark(now);
        self.history.remember(mark);
        self.history.begin(start, if unrelated { self.sheets.len() } else { old });
        self.sheets.extend(unrelated.then(|| Sheet { saved: Bookmark::at(self.history.latest()), ..Sheet::default() }));
        self.set_aside(old);
        (self.unsaved_work, self.version) = (0.0, self.version + 1);
        self.route.clear();
        Ok(())
    }

    fn set_engine(&mut self, kind: EngineKind) -> Result<()> {
        self.runner.change_engine(kind, &self.pace.step())?;
        self.version += 1;
        Ok(())
    }

    /// When [`Self::work`] next has something to do, if ever.
    pub fn next_work(&self) -> Option<Instant> {
        let stepping = if self.route.is_empty() { self.running.then(|| self.pace.due()) } else { Some(Instant::now()) };
        stepping.into_iter().chain(self.recovery_due()).min()
    }

    /// Does what is due, for about `time`. An error stops the run, and the world can still be saved.
    pub fn work(&mut self, time: Duration) {
        if self.running && self.route.is_empty() && Instant::now() >= self.pace.due() {
            self.route = self.history.ahead(&self.now(), self.runner.generation() + self.pace.begin_step());
        }
        if let Err(error) = self.step_and_tune(time) {
            self.fail(&error);
        }
        self.keep_edits(false);
    }

    fn step_and_tune(&mut self, time: Duration) -> Result<()> {
        if self.route.is_empty() {
            return Ok(());
        }
        let (began, turn) = (Instant::now(), self.tuner.turn());
        let held = turn.as_ref().map(|turn| turn.lock());
        self.follow_route(time)?;
        if held.is_some() {
            self.runner.finish()?;
        }
        drop(held);
        // A world that is slow to copy gets the new kernel when it is next started.
        if self.tuner.review(&self.runner, began.elapsed(), &self.tell) && self.copy_seconds() < 1.0 {
            self.set_engine(self.runner.options().engine)?;
        }
        Ok(())
    }

    /// Stops the run. If the GPU has failed, its cells are gone, so the CPU brings them back from the history.
    pub fn fail(&mut self, error: &Error) {
        self.stop();
        (self.tell)(Event::Error(format!("stopped at generation {}: {error}", self.runner.generation())));
        if error.kind() == ErrorKind::Failed && self.runner.engine().kind() == EngineKind::Gpu {
            self.runner.hand_over_to(EngineKind::Cpu);
            (self.sheet_mut().saved, self.sheet_mut().kept) = Default::default();
            let rescued = self.follow(self.history.route(None, &self.now()));
            rescued.unwrap_or_else(|error| (self.tell)(Event::Error(error.to_string())));
        }
    }

    /// Writes what would otherwise be lost. A lost device closes the window too, so its world is brought back first.
    pub fn close(&mut self) {
        if let Err(error) = self.runner.finish() {
            self.fail(&error);
        }
        if !self.running && self.is_unsaved() {
            self.work(LAST_WORK);
        }
        self.keep_edits(true);
    }

    pub fn is_resting(&self) -> bool {
        !self.running && self.route.is_empty()
    }

    fn follow_route(&mut self, time: Duration) -> Result<()> {
        let start = Instant::now();
        self.settle()?;
        while let Some(Move::Advance(generation)) = self.route.front() {
            let began = Instant::now();
            self.runner.advance_to(generation, time.saturating_sub(start.elapsed()))?;
            self.version += 1;
            self.settle()?;
            self.unsaved_work += began.elapsed().as_secs_f64();
            self.pace.worked(began.elapsed());
            if self.unsaved_work >= SNAPSHOT_SECONDS.max(20.0 * self.copy_seconds())
                && self.history.has_room(self.runner.engine().tiles() * TILE_COPY.1)
            {
                let began = Instant::now();
                self.history.add_snapshot(self.runner.document()?);
                // A tree's size is not known beforehand, so a slow copy puts the next one off.
                self.unsaved_work = -20.0 * began.elapsed().as_secs_f64();
            }
            if start.elapsed() >= time {
                break;
            }
        }
        if self.running {
            self.history.reached(&self.now());
        }
        Ok(())
    }

    fn copy_seconds(&self) -> f64 {
        self.runner.engine().tiles() as f64 * TILE_COPY.0
    }

    /// Everything but the statistics, which cost more.
    pub fn status(&mut self) -> Status {
        let Setup { rule, grid, generation, .. } = self.setup().clone();
        let (can_undo, can_redo) = (self.history.next_mark(true).is_some(), self.history.next_mark(false).is_some());
        Status {
            version: self.version,
            timeline: self.history.span(&generation),
            heading_for: (!self.running && !self.route.is_empty()).then(|| self.destination().generation),
            generation,
            rule,
            grid,
            running: self.running,
            speed: self.pace.speed,
            engine: (self.runner.options().engine, self.runner.engine().kind()),
            adapter: self.runner.engine().adapter(),
            info: self.runner.info().clone(),
            path: self.sheet().path().map(PathBuf::from),
            unsaved: self.is_unsaved(),
            can_undo,
            can_redo,
        }
    }
}
