//! A world in time: running it, stepping it, and travelling to any moment of its history.

use super::editor::Context;
use super::history::{Beginning, History, Moment, Move, Route, UndoPoint};
use crate::budget::Budget;
use crate::engine::{EngineKind, Patch, Runner, Setup, Start, View};
use crate::error::{Error, ErrorKind, Result};
use crate::format::Document;
use crate::format::viewer::Script;
use crate::geom::Rect;
use crate::pattern::Pattern;
use crate::render::Frame;
use crate::session::speed::Pace;
use crate::session::{Machine, Speed, next_number};
use num_bigint::BigUint;
use std::collections::VecDeque;
use std::sync::Arc;
use web_time::{Duration, Instant};

/// The most stepping that going back has to repeat, where snapshots are cheap.
const SNAPSHOT_GAP: Duration = Duration::from_millis(150);
/// Any other snapshot waits for so many times as much stepping as it takes to make.
const SNAPSHOT_REST: u32 = 20;
/// About the bytes that a tile takes in a snapshot.
const SNAPSHOT_TILE_BYTES: usize = 600;
/// A world that is slower to copy gets a newly tuned kernel only when it is next started.
const QUICK_COPY: Duration = Duration::from_secs(1);
/// After a longer jump, the cells that were on show before it leave no trails.
const LONGEST_TRAILED_STEP: u8 = 8;

/// Where a file's viewer commands end a run.
#[derive(Clone, Default)]
struct Playback {
    stop_at: Option<BigUint>,
    loop_at: Option<BigUint>,
}

pub struct Timeline {
    pub runner: Runner,
    pub history: History,
    running: bool,
    pace: Pace,
    /// The speed that the user chose, while the file's viewer commands set another.
    speed_before_script: Option<Speed>,
    playback: Playback,
    /// What is left to do to reach the moment being gone to, or the end of the present step.
    route: VecDeque<Move>,
    /// The stepping since the last snapshot, and how long that took to make.
    since_snapshot: Duration,
    snapshot_time: Duration,
    /// See [`Status::version`](crate::session::Status::version).
    version: u64,
    /// See [`Frame::run`].
    run: u64,
    /// The engine's memory just after it last gave up its results.
    bytes_when_spared: f64,
    /// The edited generations, and the number of the last entry that they are for.
    edited: Option<(u64, Arc<Vec<BigUint>>)>,
}

impl Timeline {
    pub(super) fn new(runner: Runner, history: History, speed: Speed) -> Timeline {
        Timeline {
            runner,
            history,
            running: false,
            pace: Pace::new(speed),
            speed_before_script: None,
            playback: Playback::default(),
            route: VecDeque::new(),
            since_snapshot: Duration::ZERO,
            snapshot_time: Duration::ZERO,
            version: next_number(),
            run: next_number(),
            bytes_when_spared: 0.0,
            edited: None,
        }
    }

    /// A paused copy, within `budget`.
    pub(super) fn duplicate(&mut self, budget: Budget) -> Result<Timeline> {
        let options = self.runner.options().with_budget(budget);
        let runner = Runner::new(&self.runner.document()?.into(), &options, &self.pace.step())?;
        Ok(Timeline { playback: self.playback.clone(), ..Timeline::new(runner, self.history.clone(), self.speed()) })
    }

    pub fn setup(&self) -> &Setup {
        self.runner.setup()
    }

    pub fn generation(&self) -> &BigUint {
        self.runner.generation()
    }

    /// Where the timeline ends, which is never before the present.
    pub(super) fn last_generation(&self) -> &BigUint {
        self.history.last_generation().max(self.generation())
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn frame(&mut self, view: &View) -> Result<Frame> {
        Ok(Frame { run: self.run, ..Frame::of(self.runner.drawable(), view)? })
    }

    /// The cells have changed, and not by running on.
    fn note_jump(&mut self) {
        self.version = next_number();
        self.run = next_number();
    }

    pub(super) fn now(&self) -> Moment {
        self.history.moment(self.generation().clone())
    }

    /// Where the world is, or will be once it gets where it is going.
    pub fn destination(&self) -> Moment {
        self.route.iter().fold(self.now(), Moment::after)
    }

    /// The destination, or where a running world is.
    pub fn resting_place(&self) -> Moment {
        if self.running { self.now() } else { self.destination() }
    }

    /// The generation that a paused world is on its way to.
    pub fn heading_for(&self) -> Option<BigUint> {
        (!self.running && !self.route.is_empty()).then(|| self.destination().generation)
    }

    pub fn is_running(&self) -> bool {
        self.running
    }

    pub fn is_resting(&self) -> bool {
        !self.running && self.route.is_empty()
    }

    pub(super) fn edited_generations(&mut self) -> Arc<Vec<BigUint>> {
        let last = self.history.last_entry().number;
        self.edited.take_if(|(known, _)| *known != last);
        self.edited.get_or_insert_with(|| (last, self.history.edited_generations().into())).1.clone()
    }

    pub(super) fn speed(&self) -> Speed {
        self.pace.speed
    }

    /// The speed, unless a file has set it.
    pub(super) fn own_speed(&self) -> Speed {
        self.speed_before_script.unwrap_or(self.speed())
    }

    pub(super) fn set_speed(&mut self, speed: Speed) {
        self.pace.set(speed);
        self.speed_before_script = None;
    }

    pub(super) fn step_length(&self) -> BigUint {
        self.pace.step()
    }

    /// Takes the speed, the stop and the loop that a file asks for.
    pub(super) fn obey(&mut self, script: &Script) {
        if script.steps_a_second.is_some() || script.step.is_some() {
            self.speed_before_script = Some(self.own_speed());
            self.pace.set(Speed::exactly(script.steps_a_second, script.step.unwrap_or(1)));
        }
        let after = |generations: u64| self.history.first_generation() + generations;
        self.playback = Playback { stop_at: script.stop_at.map(after), loop_at: script.loop_at.map(after) };
    }

    pub(super) fn is_scripted(&self) -> bool {
        self.playback.stop_at.is_some() || self.playback.loop_at.is_some()
    }

    pub(super) fn run_freely(&mut self) {
        self.playback = Playback::default();
    }

    pub(super) fn run(&mut self) {
        self.running = true;
        self.pace.restart();
    }

    pub(super) fn stop(&mut self) {
        self.running = false;
        self.route.clear();
    }

    /// Gives up the way ahead, which may lead through edits that a new one replaces. A running world finds its way again.
    pub(super) fn halt(&mut self) {
        self.route.clear();
    }

    pub(super) fn step(&mut self, generations: BigUint) {
        if generations > LONGEST_TRAILED_STEP.into() {
            self.run = next_number();
        }
        let from = self.destination();
        self.route.extend(self.history.ahead(&from, &from.generation + generations));
    }

    pub(super) fn undo_point(&mut self, context: Context) -> UndoPoint {
        self.history.undo_point(self.resting_place(), context)
    }

    /// Whether the world has all its edits, and would not at a generation.
    pub(super) fn would_leave_edits(&self, generation: &BigUint) -> bool {
        !self.history.has_edits_ahead() && *generation < self.history.last_change().generation
    }

    pub(super) fn go_to(&mut self, generation: BigUint) -> Result<()> {
        self.history.reached(&self.resting_place());
        if generation > self.generation() + LONGEST_TRAILED_STEP {
            self.run = next_number();
        }
        let too_early = |first| Error::input(format!("this world's history starts at generation {first}"));
        let to = self.history.on_timeline(generation).map_err(too_early)?;
        self.set_out(self.history.route(Some(&self.now()), &to))?;
        self.settle()
    }

    /// Undoes or redoes one step.
    pub(super) fn return_to(&mut self, to: &UndoPoint, from: UndoPoint, backwards: bool) -> Result<()> {
        self.set_out(self.history.route(Some(&self.now()), &to.moment))?;
        self.history.moved(from, backwards);
        self.run = next_number();
        self.settle()
    }

    /// Goes to a moment from the history alone, whatever the engine holds.
    pub(super) fn replay_to(&mut self, to: &Moment) -> Result<()> {
        self.set_out(self.history.route(None, to))?;
        self.settle()
    }

    fn set_out(&mut self, Route { restart, moves }: Route) -> Result<()> {
        if let Some((start, entry)) = restart {
            let step = self.pace.step();
            let asked = self.runner.options().engine;
            // An engine that was named may not suit an earlier world.
            let restarted = self.runner.restart(&start, asked, &step);
            restarted.or_else(|_| self.runner.restart(&start, EngineKind::Auto, &step))?;
            self.history.resume_from(entry);
            self.since_snapshot = Duration::ZERO;
            self.note_jump();
        }
        self.running = false;
        self.route = moves;
        Ok(())
    }

    /// Makes the moves that need no stepping, so that no command finds the world between two edits of a generation.
    fn settle(&mut self) -> Result<()> {
        while let Some(next) = self.route.front() {
            match next {
                Move::Advance(generation) if generation > self.generation() => break,
                Move::Advance(_) => {}
                Move::Redo(entry) | Move::Undo(entry) => {
                    let (area, cells) = entry.patch(matches!(next, Move::Redo(_)));
                    if let Err(error) = self.runner.write(area, cells, &self.runner.options().budget.clone()) {
                        self.stop();
                        self.history.reached(&self.now());
                        return Err(error);
                    }
                    self.history.resume_from(self.now().after(next).entry);
                    self.note_jump();
                }
            }
            self.route.pop_front();
        }
        Ok(())
    }

    /// See [`Runner::rewrite`]. The edit becomes the timeline's last.
    pub(super) fn rewrite(&mut self, area: &Rect, change: impl FnOnce(&Pattern) -> Result<Pattern>) -> Result<()> {
        let budget = self.runner.options().budget.clone();
        let spare = budget.less(self.runner.claim()).with_slack();
        let patch: Option<Patch> = self.runner.rewrite(area, &budget, |before| {
            let after = change(before)?;
            spare.check_memory("the history of this edit", before.bytes() + after.bytes()).map(|()| after)
        })?;
        if let Some(patch) = patch {
            self.history.add_edit(self.generation().clone(), patch);
            self.note_jump();
        }
        Ok(())
    }

    /// Starts the engine on another world. [`Self::begin`] must follow.
    pub(super) fn restart(&mut self, start: &Start) -> Result<()> {
        self.runner.restart(start, self.runner.options().engine, &self.pace.step())
    }

    pub(super) fn begin(&mut self, start: Start, beginning: Beginning) {
        self.history.begin(start, beginning);
        self.since_snapshot = Duration::ZERO;
        self.route.clear();
        self.run_freely();
        self.note_jump();
    }

    /// Takes another generation of the same run, which has been worked out elsewhere.
    pub(super) fn arrive(&mut self, world: Document) -> Result<()> {
        self.restart(&world.into())?;
        // That run knew nothing of later edits.
        if self.history.has_edits_ahead() {
            self.history.end_at(self.now());
        }
        self.history.reached(&self.now());
        self.note_jump();
        Ok(())
    }

    pub(super) fn set_engine(&mut self, kind: EngineKind) -> Result<()> {
        self.runner.change_engine(kind, &self.pace.step())?;
        self.version = next_number();
        Ok(())
    }

    pub(super) fn next_step(&self) -> Option<Instant> {
        if self.route.is_empty() { self.running.then(|| self.pace.due()) } else { Some(Instant::now()) }
    }

    /// Sets out on a running world's next step.
    fn begin_step(&mut self) -> Result<()> {
        let step = self.pace.begin_step(self.runner.engine().kind().holds_tree());
        let mut goal = self.runner.generation() + step;
        if self.playback.loop_at.as_ref() == Some(self.generation()) {
            self.go_to(self.history.first_generation().clone())?;
            self.running = true;
            return Ok(());
        }
        let Playback { stop_at, loop_at } = &self.playback;
        for limit in stop_at.iter().chain(loop_at).filter(|limit| *limit > self.runner.generation()) {
            goal = goal.min(limit.clone());
        }
        self.running = stop_at.as_ref() != Some(&goal);
        self.route = self.history.ahead(&self.now(), goal);
        Ok(())
    }

    /// Does the stepping that is due, for about `time`.
    pub(super) fn work(&mut self, time: Duration, machine: &mut Machine) -> Result<()> {
        if self.running && self.route.is_empty() && Instant::now() >= self.pace.due() {
            self.begin_step()?;
        }
        if self.route.is_empty() {
            return Ok(());
        }
        let began = Instant::now();
        let turn = machine.tuner.turn();
        let held = turn.as_ref().map(|turn| turn.lock());
        self.follow_route(time)?;
        if held.is_some() {
            self.runner.finish()?;
        }
        drop(held);
        let mailbox = machine.mailbox().clone();
        if machine.tuner.review(&self.runner, began.elapsed(), &mailbox) && self.runner.copy_time() < QUICK_COPY {
            self.set_engine(self.runner.options().engine)?;
        }
        Ok(())
    }

    fn follow_route(&mut self, time: Duration) -> Result<()> {
        let start = Instant::now();
        self.settle()?;
        while let Some(Move::Advance(generation)) = self.route.front() {
            let began = Instant::now();
            let stepped = self.runner.advance_to(generation, time.saturating_sub(start.elapsed()));
            self.version = next_number();
            stepped?;
            self.settle()?;
            self.pace.worked(began.elapsed());
            self.since_snapshot += began.elapsed();
            self.take_snapshot_if_due()?;
            if start.elapsed() >= time {
                break;
            }
        }
        if self.running {
            self.history.reached(&self.now());
        }
        Ok(())
    }

    fn take_snapshot_if_due(&mut self) -> Result<()> {
        // A tree's size is not known beforehand, so a slow copy puts the next one off.
        let gap = SNAPSHOT_GAP.max(SNAPSHOT_REST * self.runner.copy_time().max(self.snapshot_time));
        let bytes = self.runner.engine().tiles() * SNAPSHOT_TILE_BYTES;
        if self.since_snapshot < gap || !self.history.has_room(bytes) {
            return Ok(());
        }
        let began = Instant::now();
        let world = self.runner.document()?;
        self.snapshot_time = began.elapsed();
        self.since_snapshot = Duration::ZERO;
        if self.runner.options().budget.fits(self.runner.claim() + world.cells.bytes()) {
            self.history.add_snapshot(world);
        }
        Ok(())
    }

    /// Stops after an error. If the GPU has failed, its cells are gone, so the CPU brings them back from the history.
    /// Returns whether it had to.
    pub(super) fn rescue(&mut self, error: &Error) -> Result<bool> {
        self.stop();
        if error.kind() != ErrorKind::Failed || !self.runner.engine().kind().needs_device() {
            return Ok(false);
        }
        self.runner.hand_over_to(EngineKind::Cpu);
        self.replay_to(&self.now()).map(|()| true)
    }

    /// Gives up the snapshots, and what the engine remembers if that has grown much since it last did.
    pub(super) fn spare_memory(&mut self) {
        self.history.drop_snapshots();
        // A stride that is under way would have to start again, and might then never end.
        if self.route.is_empty() && self.runner.engine().bytes() > 2.0 * self.bytes_when_spared {
            // If there is no room even for that, the world stays as it is.
            _ = self.runner.forget_results();
            self.bytes_when_spared = self.runner.engine().bytes();
        }
    }
}
