//! The worlds that a person is working on, each in a tab. It knows nothing of windows, and starts no thread to serve
//! them: whoever holds a session gives it [`Command`]s and time to [`work`](Session::work), usually through a
//! [`pump::Pump`].

mod clip;
mod command;
mod film;
mod hand;
pub mod link;
mod machine;
pub mod news;
mod opening;
pub mod pump;
pub mod questions;
pub mod recovery;
pub mod roster;
mod scripting;
mod selection;
pub mod settings;
pub mod shelf;
mod speed;
mod status;
pub mod tab;
mod tabs;
pub mod tools;
mod tuner;
#[cfg(feature = "window")]
pub mod worker;

pub use clip::Clip;
pub use command::{
    Command, Edit, Event, OnFile, OnHand, OnScript, OnSelection, OnTabs, OnWorld, Picture, Reply, ScriptLaunch, Source,
    Time, Transform,
};
pub use film::{FilmPlan, FilmPreview};
pub use hand::{CLIPBOARDS, Copied, Hand, Held, PASTE_MODES, paste_mode_name};
pub use machine::{Host, Machine, Memory};
pub use speed::Speed;
pub use status::{FirstView, Overview, Status, TabId};
pub use tab::{Populations, Provenance};
pub use tabs::{Arrangement, Layout};

use crate::error::Result;
use crate::ledger::Lease;
use crate::source::Opened;
use roster::Roster;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use tab::Tab;
use web_time::{Duration, Instant};

/// A number above 0 and above any that was given before.
fn next_number() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

pub struct Session {
    /// There is always one at least.
    tabs: Vec<Tab>,
    current: usize,
    /// The tab that the current one is stacked on: the one that was current before it, unless another was chosen.
    compared: Option<TabId>,
    layout: Layout,
    hand: Hand,
    /// For the hand and its clipboards.
    hand_lease: Lease,
    roster: Roster,
    scripting: Option<scripting::Scripting>,
    pub machine: Machine,
}

impl Session {
    /// A session with one tab. `file` is where its world came from, and how.
    pub fn new(machine: Machine, opened: Opened, file: Option<(&Path, Provenance)>) -> Result<Session> {
        let tab = Tab::open(opened, file, &machine, None)?;
        let mut session = Session {
            tabs: vec![tab],
            current: 0,
            compared: None,
            layout: Layout::default(),
            hand: Hand::default(),
            hand_lease: machine.memory.ledger.empty_lease(),
            roster: Roster::default(),
            scripting: None,
            machine,
        };
        session.tidy();
        Ok(session)
    }

    pub fn tab(&self) -> &Tab {
        &self.tabs[self.current]
    }

    pub fn tab_mut(&mut self) -> &mut Tab {
        &mut self.tabs[self.current]
    }

    pub fn tabs(&mut self) -> &mut [Tab] {
        &mut self.tabs
    }

    /// Carries out a command. After an error the world is as it was.
    pub fn execute(&mut self, command: Command) -> Result<Reply> {
        self.make_room_for(self.current);
        let reply = self.beside_script(&command).unwrap_or_else(|| self.carry_out(command));
        self.tidy();
        reply
    }

    fn carry_out(&mut self, command: Command) -> Result<Reply> {
        let tab = &mut self.tabs[self.current];
        match command {
            Command::Time(time) => tab.move_in_time(time, &self.machine)?,
            Command::Edit(edit) => tab.edit(edit, &self.machine)?,
            Command::Selection(command) => return self.on_selection(command),
            Command::Hand(command) => return self.on_hand(command),
            Command::World(command) => tab.change_world(command, &mut self.machine)?,
            Command::File(command) => {
                let reply = tab.on_file(command, &mut self.machine)?;
                if let Reply::Saved(path) = &reply {
                    self.take_file_from_others(path, Some(self.tab().id));
                }
                return Ok(reply);
            }
            Command::Tabs(command) => return self.on_tabs(command),
            Command::Script(OnScript::Run(launch)) => self.start_script(*launch)?,
            // The script has ended meanwhile.
            Command::Script(OnScript::Answer(_) | OnScript::Event(_)) => {}
            Command::Undo => tab.undo(true)?,
            Command::Redo => tab.undo(false)?,
            Command::Select(area) => tab.select(area),
            Command::SelectAll => tab.select_all()?,
            Command::Pick(cell) => return tab.state_at(&cell).map(Reply::Picked),
            Command::Transform(transform) => return self.transform(transform),
            Command::Confirm if self.hand.is_parked() => return self.on_hand(OnHand::PutDown { keeps: false }),
            Command::Confirm => tab.move_in_time(Time::ToggleRun, &self.machine)?,
            Command::Cancel if self.hand.held.is_some() => self.hand.held = None,
            Command::Cancel if tab.selection().is_some() => tab.select(None),
            Command::Cancel => return tab.move_in_time(Time::Run(false), &self.machine).map(|()| Reply::Stopped),
            Command::SetHistoryLimit(bytes) => self.machine.history_bytes = bytes,
        }
        Ok(Reply::Done)
    }

    /// `path` has been written, so what any tab had there is now in no file. `owner` is the tab whose world it now
    /// holds, if it holds a whole one.
    fn take_file_from_others(&mut self, path: &Path, owner: Option<TabId>) {
        self.tabs.iter_mut().filter(|tab| Some(tab.id) != owner && tab.has_file(path)).for_each(Tab::lose_file);
    }

    /// Gives a tab all the memory that the others leave. If that is little, they give up what they can work out again.
    fn make_room_for(&mut self, index: usize) {
        if self.machine.memory.is_short() {
            let own = self.tabs[index].id;
            self.tabs.iter_mut().filter(|tab| tab.id != own).for_each(Tab::spare_memory);
        }
        let count = self.tabs.len();
        self.tabs[index].take_budget(&self.machine, count);
    }

    /// Brings up to date what follows from the tabs: their leases, their notices and the files that keep them.
    fn tidy(&mut self) {
        let is_dispensable = self.has_nothing_to_keep();
        for tab in &mut self.tabs {
            tab.set_dispensable(is_dispensable);
            tab.tidy(&self.machine);
        }
        self.hand_lease.resize(self.hand.bytes() as u64);
        self.review_roster();
    }

    /// When [`Self::work`] next has something to do, if ever.
    pub fn next_work(&self) -> Option<Instant> {
        let tabs = self.tabs.iter().filter_map(|tab| tab.next_work(&self.machine));
        let lagging = self.laggards().first().map(|_| Instant::now());
        tabs.chain(self.roster.due(&self.machine)).chain(lagging).chain(self.script_due()).min()
    }

    /// Does what is due in every tab, for about `time` in all. An error stops a tab's run, and it can still be saved.
    pub fn work(&mut self, time: Duration) {
        let busy = self.tabs.iter().filter(|tab| !tab.timeline.is_resting()).count();
        let share = time / busy.max(1) as u32;
        let followers = self.followers();
        let waits =
            self.tab().timeline.is_running() && followers.iter().any(|&at| !self.tabs[at].timeline.is_resting());
        if !waits {
            self.work_on(self.current, share);
        }
        self.bring_into_step();
        let current = self.current;
        for index in (0..self.tabs.len()).filter(|&index| index != current) {
            if !self.work_on(index, share) && followers.contains(&index) {
                self.layout.in_step = false;
            }
        }
        self.tidy();
        self.keep_tabs(false);
    }

    /// Works for up to `time`, if the current tab is on its way to a generation or others have to follow it.
    fn finish_step(&mut self, time: Duration) {
        if self.tab().timeline.heading_for().is_some() || !self.laggards().is_empty() {
            self.work(time);
        }
    }

    /// Returns whether it went well.
    fn work_on(&mut self, index: usize, time: Duration) -> bool {
        if self.tabs[index].next_step().is_none_or(|due| due > Instant::now()) {
            return true;
        }
        self.make_room_for(index);
        let tab = &mut self.tabs[index];
        let outcome = tab.work(time, &mut self.machine).inspect_err(|error| tab.fail(error, &self.machine));
        tab.tidy(&self.machine);
        outcome.is_ok()
    }

    /// Writes what would otherwise be lost.
    pub fn close(&mut self) {
        self.end_script();
        for index in 0..self.tabs.len() {
            self.make_room_for(index);
            self.tabs[index].finish(&mut self.machine);
        }
        self.tidy();
        self.keep_tabs(true);
    }

    pub fn overview(&mut self) -> Overview {
        Overview {
            tabs: self.tabs.iter_mut().map(Tab::status).collect(),
            current: self.current,
            shown: self.shown(),
            layout: self.layout,
            hand: self.hand.clone(),
            script: self.script_name(),
        }
    }
}
