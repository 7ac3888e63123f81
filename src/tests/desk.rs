//! A session with no window and no thread, in a folder of its own.

use super::*;
use crate::error::Result;
use crate::pattern::Combine;
use crate::session::news::Mailbox;
use crate::session::{Clip, Command, Edit, Event, Host, Machine, OnTabs, Reply, Session, Source, Status};
use std::path::Path;
use std::time::{Duration, Instant};

pub const HISTORY_BYTES: usize = 1 << 26;

pub struct Desk {
    pub session: Session,
    pub folder: tempfile::TempDir,
}

/// It does background work at once.
pub fn host(folder: &Path) -> Host {
    let spawn = |job: Box<dyn FnOnce() + Send>| {
        job();
        None
    };
    Host { spawn: Box::new(spawn), ..Host::with_threads(Some(folder.into()), Mailbox::new(|| ())) }
}

pub fn stamp(name: &str, x: i64, y: i64) -> Edit {
    Edit::Paste(Clip::new(built_in(name).cells.moved(&Point::new(x, y)), None).unwrap(), Combine::Or)
}

pub fn open(path: impl Into<std::path::PathBuf>) -> Command {
    OnTabs::Open(Source::File(path.into())).into()
}

pub fn touch(x: i64, y: i64) -> Edit {
    Edit::Touch { cell: Point::new(x, y), state: 1 }
}

impl Desk {
    pub fn with(world: Document, options: &Options) -> Desk {
        let folder = tempfile::tempdir().unwrap();
        let machine = Machine::new(options, HISTORY_BYTES, host(folder.path()));
        Desk { session: Session::new(machine, world.into(), None).unwrap(), folder }
    }

    pub fn new(world: Document) -> Desk {
        Desk::with(world, &options())
    }

    /// Waits as a window does until all is kept, and is then killed; or else quits at once. Then another session starts in
    /// the same folder, with only an empty tab so far.
    pub fn ended(mut self, is_killed: bool) -> Desk {
        if is_killed {
            self.session.machine.recovery_delay = Duration::ZERO;
            while let Some(due) = self.session.next_work() {
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
                self.session.work(Duration::from_secs(1));
            }
        } else {
            self.session.close();
        }
        let Desk { session, folder } = self;
        drop(session);
        let machine = Machine::new(&options(), HISTORY_BYTES, host(folder.path()));
        Desk { session: Session::new(machine, blank("Life").into(), None).unwrap(), folder }
    }

    /// The same, with the tabs brought back.
    pub fn restarted(self, is_killed: bool) -> Desk {
        let mut desk = self.ended(is_killed);
        desk.ask(OnTabs::Reopen { replaces: true });
        desk
    }

    /// Carries out a command to its end.
    pub fn reply(&mut self, command: impl Into<Command>) -> Result<Reply> {
        let reply = self.session.execute(command.into());
        while self.session.tabs().iter().any(|tab| tab.timeline.heading_for().is_some()) {
            self.session.work(Duration::from_millis(5));
        }
        reply
    }

    /// The same for one that must not fail. Returns the world.
    pub fn ask(&mut self, command: impl Into<Command>) -> Document {
        self.reply(command).unwrap();
        self.world()
    }

    /// Why a command fails. It must leave the world as it was.
    pub fn refusal(&mut self, command: impl Into<Command>) -> String {
        let before = self.world();
        let error = self.reply(command).unwrap_err();
        assert_eq!(self.world(), before);
        error.to_string()
    }

    pub fn edit(&mut self, edit: Edit) -> Pattern {
        self.ask(edit).cells
    }

    pub fn world(&mut self) -> Document {
        self.session.tab_mut().document().unwrap()
    }

    pub fn status(&mut self) -> Status {
        self.session.tab_mut().status()
    }

    /// What the session has said since this was last called.
    pub fn events(&self) -> Vec<Event> {
        self.session.machine.mailbox().take().events
    }

    pub fn heard(&self, wanted: impl Fn(&Event) -> bool) -> bool {
        self.events().iter().any(wanted)
    }

    /// The first failure among those.
    pub fn failure(&self) -> String {
        let error = |event| if let Event::Failed(error) = event { Some(error.to_string()) } else { None };
        self.events().into_iter().find_map(error).unwrap()
    }
}
