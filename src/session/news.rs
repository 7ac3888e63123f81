//! What passes between a window and its session: messages one way, and news the other.

use super::questions::Question;
use super::{Command, Event, Overview, Reply, TabId};
use crate::engine::Stats;
use crate::error::Result;
use crate::export::Image;
use crate::geom::{Point, Rect};
use crate::render::{Camera, Frame, Look, Theme};
use num_bigint::BigUint;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Commands are numbered in the order in which they are sent, and are replied to in that order.
pub type CommandId = u64;

pub enum Message {
    Command(CommandId, Box<Command>),
    /// The cell under the pointer, for the commands that follow.
    Point(Point),
    /// Its answer comes as an [`Event`], whenever it is ready.
    Ask(Box<Question>),
    Want(Wanted),
}

/// A tab on show.
#[derive(Clone, Debug, PartialEq)]
pub struct Pane {
    pub tab: TabId,
    pub camera: Camera,
    /// Another look may need the frame again.
    pub look: Look,
}

/// What the window is showing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wanted {
    pub panes: Vec<Pane>,
    /// The colours of the current tab's minimap, if that is on show.
    pub minimap: Option<Theme>,
    /// Whether its population graph is.
    pub graph: bool,
    /// While a script runs, the cell under the pointer and the state that the user draws.
    pub pointer: Option<Point>,
    pub pen: Option<u8>,
}

/// What takes a look at the whole of a world, and so may lag behind a running one.
pub struct Survey {
    /// See [`Status::version`](super::Status::version).
    pub version: u64,
    pub generation: BigUint,
    pub stats: Stats,
    /// A picture of all of it, and the cells that the picture covers.
    pub minimap: Option<(Image, Rect)>,
}

/// What has happened since the window last looked.
#[derive(Default)]
pub struct News {
    /// It is never older than the replies.
    pub overview: Option<Overview>,
    pub replies: Vec<(CommandId, Result<Reply>)>,
    pub events: Vec<Event>,
    pub surveys: FxHashMap<TabId, Survey>,
    pub frames: FxHashMap<TabId, Frame>,
}

/// Where news is left, and how to say that there is some. Clones are the same.
#[derive(Clone)]
pub struct Mailbox {
    news: Arc<Mutex<News>>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Mailbox {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { news: Arc::default(), wake: Arc::new(wake) }
    }

    pub(super) fn post(&self, change: impl FnOnce(&mut News)) {
        change(&mut self.news.lock());
        (self.wake)();
    }

    pub fn tell(&self, event: Event) {
        self.post(|news| news.events.push(event));
    }

    /// Whether the window has yet to take a tab's last frame.
    pub(super) fn has_frame(&self, tab: TabId) -> bool {
        self.news.lock().frames.contains_key(&tab)
    }

    pub fn take(&self) -> News {
        std::mem::take(&mut self.news.lock())
    }
}
