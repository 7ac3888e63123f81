//! What the window has to say to the session, and which of its commands it has yet to hear back about.

use crate::geom::Point;
use crate::session::Command;
use crate::session::news::{CommandId, Message, Wanted};
use crate::session::questions::Question;
use web_time::{Duration, Instant};

#[derive(Default)]
pub struct Outbox {
    messages: Vec<Message>,
    last_sent: CommandId,
    /// Since when the session has owed a reply, if it does.
    owed_since: Option<Instant>,
    /// What the session was last told, which it is not told again.
    pointer: Option<Point>,
    wanted: Wanted,
}

impl Outbox {
    /// `pointer` is the cell that a pattern in hand is held at.
    pub fn send(&mut self, command: Command, pointer: Point) {
        if self.pointer.replace(pointer.clone()).as_ref() != Some(&pointer) {
            self.messages.push(Message::Point(pointer));
        }
        self.last_sent += 1;
        self.messages.push(Message::Command(self.last_sent, command.into()));
        self.owed_since.get_or_insert_with(Instant::now);
    }

    pub fn ask(&mut self, question: Question) {
        self.messages.push(Message::Ask(question.into()));
    }

    pub fn want(&mut self, wanted: Wanted) {
        if self.wanted != wanted {
            self.wanted = wanted.clone();
            self.messages.push(Message::Want(wanted));
        }
    }

    pub fn take(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.messages)
    }

    pub fn hear_back(&mut self, id: CommandId) {
        self.owed_since = (id < self.last_sent).then(Instant::now);
    }

    /// How long the session has been at one command, if any has no reply yet.
    pub fn waiting(&self) -> Option<Duration> {
        self.owed_since.map(|since| since.elapsed())
    }
}
