//! A world that a person is working on: running, editing, history and files. It knows nothing of windows. The
//! window sends it [`Command`]s, and shows its [`Status`] and [`Event`]s.

mod command;
mod editing;
pub mod history;
mod jobs;
pub mod recovery;
pub mod settings;
mod speed;
mod tuner;
pub mod worker;

pub use command::{Command, Edit, Event, Picture, Status};
pub use editing::oriented_area;
pub use speed::Speed;

use crate::engine::{Budget, EngineKind, Options, Runner, Setup, Start};
use crate::error::{Error, ErrorKind, Result};
use crate::format::{self, Document};
use crate::source::{self, Opened, Request};
use history::{History, Moment, Move};
use num_bigint::BigUint;
use recovery::Recovery;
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
    path: Option<PathBuf>,
    recovery: Recovery,
    jobs: jobs::Jobs,
    pub tuner: tuner::Tuner,
    /// Counts changes to the cells.
    pub version: u64,
}

impl Session {
    /// `history_bytes` is the ceiling on snapshots and undo.
    pub fn new(
        start: Start,
        options: &Options,
        history_bytes: usize,
        recovery: Recovery,
        tell: Listener,
    ) -> Result<Session> {
        let runner = Runner::new(&start, &Options { interactive: true, ..options.clone() }, &1u8.into())?;
        let (history, pace, jobs) = (History::new(start, history_bytes), speed::Pace::new(), jobs::Jobs::default());
        let mut session = Session {
            runner,
            history,
            tell,
            running: false,
            pace,
            route: VecDeque::new(),
            unsaved_work: 0.0,
            ink: 1,
            undo_step_open: false,
            path: None,
            recovery,
            jobs,
            tuner: tuner::Tuner::default(),
            version: 0,
        };
        session.pass_on_notices();
        Ok(session)
    }

    fn pass_on_notices(&mut self) {
        self.runner.notices.drain(..).for_each(|notice| (self.tell)(Event::Notice(notice)));
    }

    pub fn setup(&self) -> &Setup {
        self.runner.engine.setup()
    }

    fn now(&self) -> Moment {
        self.history.moment(self.runner.generation().clone())
    }

    /// Where the world is, or will be once it gets where it is going.
    fn destination(&self) -> Moment {
        self.route.iter().fold(self.now(), Moment::after)
    }

    /// Carries out a command. An error is told to the listener, and leaves the world as it was.
    pub fn execute(&mut self, command: Command) {
        if let Err(error) = self.carry_out(command) {
            (self.tell)(Event::Error(error.to_string()));
        }
        self.pass_on_notices();
    }

    fn carry_out(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Run(true) if !self.running => {
                self.history.remember(self.destination());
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
            Command::Undo | Command::Redo => {
                let (from, backwards) =
                    (if self.running { self.now() } else { self.destination() }, matches!(command, Command::Undo));
                let Some(moment) = self.history.next_moment(backwards) else { return Ok(()) };
                self.travel(&moment)?;
                self.history.moved(from, moment, backwards);
                self.recovery.revisited();
            }
            Command::Edit(edit) => return self.edit(edit),
            Command::Copy(area) => return self.copy(&area),
            Command::Pick(cell) => self.state_at(&cell).map(|state| (self.tell)(Event::Picked(state)))?,
            Command::Open(path) => {
                self.replace(Request::default().place(format::read_file(&path, None)?)?, Some(path))?
            }
            Command::OpenBuiltIn(name) => {
                let entry = crate::catalogue::find(name)
                    .ok_or_else(|| Error::input(format!("{name} is no built-in pattern")))?;
                self.replace(Request::default().place(entry.read(None)?)?, None)?;
            }
            Command::Restore(file) => {
                let (document, path) = recovery::read(&file)?;
                self.replace(Opened { start: document.into(), seed: None, warnings: Vec::new() }, path)?;
                self.recovery.adopt(file);
            }
            Command::New => {
                let blank = Document::new(self.setup().rule, self.setup().grid);
                self.replace(Opened { start: blank.into(), seed: None, warnings: Vec::new() }, None)?;
            }
            Command::Soup(request) => {
                let opened = request.soup(source::DEFAULT_SIDE)?;
                let seed = opened.seed.unwrap_or_default();
                self.restart(opened.start, &self.runner.options.clone(), true)?;
                self.path = None;
                (self.tell)(Event::Seeded(seed));
            }
            Command::SetWorld(rule, grid) => {
                let before = self.runner.document()?;
                let mut after =
                    Document { rule, grid, cells: before.cells.within_states(rule.states()), ..before.clone() };
                after.trim_to_grid();
                let dropped = before.cells.population() - after.cells.population();
                self.restart(after.into(), &self.runner.options.clone(), false)?;
                if dropped.bits() > 0 {
                    (self.tell)(Event::Notice(format!(
                        "{dropped} cells did not fit the new rule or grid; undo brings them back"
                    )));
                }
            }
            Command::SetEngine(kind) => return self.set_engine(kind),
            Command::SetHistoryLimit(bytes) => self.history.set_ceiling(bytes),
            Command::Name(path) => self.path = Some(path),
            Command::Save(path) => {
                format::save(&self.runner.document()?, &path)?;
                self.recovery.saved();
                (self.tell)(Event::Saved(self.path.insert(path).clone()));
            }
            Command::Identify => self.jobs.identify(self.runner.document()?, &self.runner.options, self.tell.clone()),
            Command::Export(picture) => {
                self.jobs.export(self.runner.document()?, picture, &self.runner.options, self.tell.clone())
            }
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
        let from = self.destination();
        self.route.push_back(Move::Advance(&from.generation + generations));
        self.history.remember(from);
    }

    fn go_to(&mut self, generation: BigUint, undoable: bool) -> Result<()> {
        let from = if self.running { self.now() } else { self.destination() };
        self.history.reached(&self.now());
        let to = self
            .history
            .on_timeline(generation)
            .map_err(|first| Error::input(format!("this world's history starts at generation {first}")))?;
        self.travel(&to)?;
        if undoable && to != from {
            self.history.remember(from);
        }
        Ok(())
    }

    /// Starts on the shortest way to a moment.
    fn travel(&mut self, to: &Moment) -> Result<()> {
        self.follow(self.history.route(Some(&self.now()), to))
    }

    /// A runner to take the present one's place. If that has to give up its GPU memory and the new one still cannot
    /// start, [`Self::fail`] brings the world back from the history.
    fn successor(&mut self, start: &Start, options: &Options) -> Result<Runner> {
        Runner::replacing(Some(&mut *self.runner.engine), start, options, &self.pace.step())
    }

    fn follow(&mut self, (restart, route): history::Route) -> Result<()> {
        if let Some((start, entry)) = restart {
            let options = self.runner.options.clone();
            // An engine that was named may not suit an earlier world.
            self.runner = self
                .successor(&start, &options)
                .or_else(|_| self.successor(&start, &options.with_engine(EngineKind::Auto)))?;
            self.history.resume_from(entry);
            (self.unsaved_work, self.version) = (0.0, self.version + 1);
        }
        (self.running, self.route) = (false, route);
        Ok(())
    }

    /// Begins a new timeline. With `unrelated`, edits to the old world that were never saved are set aside.
    fn restart(&mut self, start: Start, options: &Options, unrelated: bool) -> Result<()> {
        self.keep_edits(unrelated);
        let runner = self.successor(&start, options)?;
        if unrelated {
            self.recovery.set_aside();
        }
        self.history.remember(self.now());
        self.history.begin(start);
        (self.runner, self.unsaved_work, self.version) = (runner, 0.0, self.version + 1);
        self.route.clear();
        Ok(())
    }

    fn replace(&mut self, opened: Opened, path: Option<PathBuf>) -> Result<()> {
        let area = crate::export::whole_area(&opened.start.document.grid, opened.start.document.cells.bounds());
        self.restart(opened.start, &self.runner.options.clone(), true)?;
        self.runner.notices.extend(opened.warnings);
        (self.running, self.path) = (false, path.clone());
        (self.tell)(Event::Opened { area, path });
        Ok(())
    }

    fn set_engine(&mut self, kind: EngineKind) -> Result<()> {
        let (start, options) = (self.runner.document()?.into(), self.runner.options.with_engine(kind));
        self.runner = self.successor(&start, &options)?;
        self.version += 1;
        Ok(())
    }

    /// When [`Self::work`] next has something to do, if ever.
    pub fn next_work(&self) -> Option<Instant> {
        let stepping = if self.route.is_empty() { self.running.then(|| self.pace.due()) } else { Some(Instant::now()) };
        stepping.into_iter().chain(self.recovery.due(self.copy_seconds())).min()
    }

    /// Does what is due, for about `time`. An error stops the run, and the world can still be saved.
    pub fn work(&mut self, time: Duration) {
        if self.running && self.route.is_empty() && Instant::now() >= self.pace.due() {
            self.route.push_back(Move::Advance(self.runner.generation() + self.pace.begin_step()));
        }
        if let Err(error) = self.step_and_tune(time) {
            self.fail(&error);
        }
        self.keep_edits(false);
    }

    fn step_and_tune(&mut self, time: Duration) -> Result<()> {
        if self.route.is_empty() {
            return self.follow_route(&Budget::default());
        }
        let (began, turn) = (Instant::now(), self.tuner.turn());
        let held = turn.as_ref().map(|turn| turn.lock());
        self.follow_route(&Budget::default().at_most(time))?;
        if held.is_some() {
            self.runner.engine.finish()?;
        }
        drop(held);
        // A world that is slow to copy gets the new kernel when it is next started.
        if self.tuner.review(&self.runner, began.elapsed(), &self.tell) && self.copy_seconds() < 1.0 {
            self.set_engine(self.runner.options.engine)?;
        }
        Ok(())
    }

    /// Stops the run. If the GPU has failed, its cells are gone, so the CPU brings them back from the history.
    pub fn fail(&mut self, error: &Error) {
        self.stop();
        (self.tell)(Event::Error(format!("stopped at generation {}: {error}", self.runner.generation())));
        if error.kind() == ErrorKind::Failed && self.runner.engine.kind() == EngineKind::Gpu {
            self.runner.options.engine = EngineKind::Cpu;
            self.recovery.edited();
            let rescued = self.follow(self.history.route(None, &self.now()));
            rescued.unwrap_or_else(|error| (self.tell)(Event::Error(error.to_string())));
        }
    }

    /// Writes what would otherwise be lost. A lost device closes the window too, so its world is brought back first.
    pub fn close(&mut self) {
        if let Err(error) = self.runner.engine.finish() {
            self.fail(&error);
        }
        if !self.running && self.recovery.is_dirty() {
            self.work(LAST_WORK);
        }
        self.keep_edits(true);
    }

    pub fn is_resting(&self) -> bool {
        !self.running && self.route.is_empty()
    }

    fn follow_route(&mut self, budget: &Budget) -> Result<()> {
        while let Some(next) = self.route.front() {
            let began = Instant::now();
            let done = match next {
                Move::Advance(generation) => self.runner.advance_to(generation, budget)?,
                Move::Redo(entry) | Move::Undo(entry) => {
                    let (area, cells) = entry.patch(matches!(next, Move::Redo(_)));
                    self.runner.engine.write(area, cells)?;
                    self.history.resume_from(self.now().after(next).entry);
                    true
                }
            };
            self.unsaved_work += began.elapsed().as_secs_f64();
            self.pace.worked(began.elapsed());
            self.version += 1;
            if done {
                self.route.pop_front();
            }
            if self.unsaved_work >= SNAPSHOT_SECONDS.max(20.0 * self.copy_seconds())
                && self.history.has_room(self.runner.engine.tiles() * TILE_COPY.1)
            {
                let began = Instant::now();
                self.history.add_snapshot(self.runner.document()?);
                // A tree's size is not known beforehand, so a slow copy puts the next one off.
                self.unsaved_work = -20.0 * began.elapsed().as_secs_f64();
            }
            if budget.is_spent() {
                break;
            }
        }
        if self.running {
            self.history.reached(&self.now());
        }
        Ok(())
    }

    fn copy_seconds(&self) -> f64 {
        self.runner.engine.tiles() as f64 * TILE_COPY.0
    }

    /// Writes unsaved edits to the recovery file, if that is due or `now`.
    pub fn keep_edits(&mut self, now: bool) {
        if self.recovery.due(self.copy_seconds()).is_some_and(|due| now || Instant::now() >= due) {
            let written = self.recovery.write(self.runner.document(), self.path.as_deref());
            written.unwrap_or_else(|error| {
                (self.tell)(Event::Error(format!("unsaved edits cannot be kept safe: {error}")))
            });
        }
    }

    /// Everything but the statistics, which cost more.
    pub fn status(&mut self) -> Status {
        let Setup { rule, grid, generation, .. } = self.setup().clone();
        let (can_undo, can_redo) =
            (self.history.next_moment(true).is_some(), self.history.next_moment(false).is_some());
        Status {
            timeline: self.history.span(&generation),
            heading_for: (!self.running && !self.route.is_empty()).then(|| self.destination().generation),
            generation,
            rule,
            grid,
            running: self.running,
            speed: self.pace.speed,
            engine: (self.runner.options.engine, self.runner.engine.kind()),
            adapter: self.runner.engine.adapter(),
            info: self.runner.info.clone(),
            path: self.path.clone(),
            unsaved: self.recovery.is_dirty(),
            can_undo,
            can_redo,
        }
    }
}
