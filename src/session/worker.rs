//! Runs a session on a thread of its own, so that no frame ever waits for a step. The window sends commands and the
//! view that it wants, and collects whatever is newest.

use super::{Command, Event, Listener, Session, Status};
use crate::engine::{Stats, View};
use crate::error::Result;
use crate::export::{self, Framing, Image, Scale};
use crate::geom::Rect;
use crate::render::{Frame, Look, Theme};
use num_bigint::BigUint;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// How long the session works before it looks for commands again.
const SLICE: Duration = Duration::from_millis(12);
const FRAME_TIME: Duration = Duration::from_millis(14);
const MINIMAP_SIDE: u32 = 256;

/// What the window is showing.
#[derive(Clone, Debug, PartialEq)]
pub struct Wanted {
    pub view: View,
    /// Another look may need the frame again.
    pub look: Look,
    /// The minimap's colours, if it is on show.
    pub minimap: Option<Theme>,
}

/// What takes a look at the whole world, and so may lag behind a running one.
pub struct Survey {
    pub generation: BigUint,
    pub stats: Stats,
    /// A picture of all of it, and the cells that the picture covers.
    pub minimap: Option<(Image, Rect)>,
}

/// What has happened since the window last looked.
#[derive(Default)]
pub struct News {
    pub status: Option<Status>,
    pub survey: Option<Survey>,
    pub frame: Option<Frame>,
    pub events: Vec<Event>,
    /// How many [awaited](Command::is_awaited) commands have ended, well or badly.
    pub replies: usize,
}

enum Message {
    Command(Box<Command>),
    Want(Wanted),
}

/// Where news is left, and how to say that there is some.
#[derive(Clone)]
pub struct Mailbox {
    news: Arc<Mutex<News>>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Mailbox {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { news: Arc::default(), wake: Arc::new(wake) }
    }

    fn lock(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn post(&self, change: impl FnOnce(&mut News)) {
        change(&mut self.lock());
        (self.wake)();
    }

    pub fn listener(&self) -> Listener {
        let mailbox = self.clone();
        Arc::new(move |event| mailbox.post(|news| news.events.push(event)))
    }

    pub fn take(&self) -> News {
        std::mem::take(&mut self.lock())
    }
}

/// Dropping it writes any unsaved edits and ends the thread.
pub struct Worker {
    sender: Option<Sender<Message>>,
    thread: Option<JoinHandle<()>>,
    wanted: Option<Wanted>,
}

impl Worker {
    pub fn start(session: Session, mailbox: Mailbox) -> Worker {
        let (sender, receiver) = channel();
        let publisher = Publisher {
            mailbox,
            wanted: None,
            framed: None,
            surveyed: None,
            next_frame: Instant::now(),
            next_survey: Instant::now(),
        };
        let thread = std::thread::Builder::new()
            .name("session".into())
            .stack_size(16 << 20)
            .spawn(move || serve(session, &receiver, publisher));
        Worker { sender: Some(sender), thread: thread.ok(), wanted: None }
    }

    fn post(&self, message: Message) {
        // If the thread is gone, `is_alive` says so.
        if let Some(sender) = &self.sender {
            _ = sender.send(message);
        }
    }

    pub fn send(&self, command: Command) {
        self.post(Message::Command(command.into()));
    }

    pub fn want(&mut self, wanted: Wanted) {
        if self.wanted.replace(wanted.clone()).as_ref() != Some(&wanted) {
            self.post(Message::Want(wanted));
        }
    }

    pub fn is_alive(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.sender = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Publisher {
    mailbox: Mailbox,
    wanted: Option<Wanted>,
    /// What the last frame and the last survey were of.
    framed: Option<(u64, View, Look)>,
    surveyed: Option<(u64, Option<Theme>)>,
    next_frame: Instant,
    next_survey: Instant,
}

fn survey(session: &mut Session, minimap: Option<Theme>) -> Result<Survey> {
    let (mut stats, grid) = (session.runner.kept_stats()?, session.setup().grid);
    if session.runner.info().reports_true_cells && grid.is_finite() {
        stats.population = session.runner.stats()?.population;
    }
    // Fitting and selecting take in marks too.
    if session.setup().rule.is_marked() {
        stats.bounds = session.runner.extent()?;
    }
    let area = export::whole_area(&grid, stats.bounds.clone());
    let scale = Some(Scale::fitting(&area, MINIMAP_SIDE))
        .filter(|scale| matches!(scale, Scale::Density(_)))
        .unwrap_or(Scale::Pixels(1));
    let picture = |theme: Theme| {
        let framing = Framing::new(&grid, &area, scale, theme)?;
        Ok::<_, crate::error::Error>((
            framing.paint(session.runner.drawable(), &Default::default())?,
            framing.area(&grid),
        ))
    };
    let minimap = minimap.map(picture).transpose()?;
    Ok(Survey { generation: session.runner.generation().clone(), stats, minimap })
}

impl Publisher {
    /// Posts what is out of date. While the world runs, each kind of news is held to a share of the time.
    /// Returns when to call again, if something was held back.
    fn publish(&mut self, session: &mut Session, changed: bool) -> Result<Option<Instant>> {
        let Some(Wanted { view, look, minimap }) = self.wanted.clone() else {
            let status = session.status();
            self.mailbox.post(|news| news.status = Some(status));
            return Ok(None);
        };
        let resting = session.is_resting();
        let (mut frame, mut surveyed, mut again) = (None, None, None);
        let view = view.within(&session.setup().grid);
        if self.framed.as_ref() != Some(&(session.version, view.clone(), look)) {
            let began = Instant::now();
            // A frame that the window has not taken means that it is hidden or slow, and needs no other yet.
            if resting || (began >= self.next_frame && self.mailbox.lock().frame.is_none()) {
                self.framed = Some((session.version, view.clone(), look));
                frame = Some(Frame::of(session.runner.drawable(), &view)?);
                self.next_frame = began + FRAME_TIME.max(2 * began.elapsed());
            } else {
                again = Some(self.next_frame.max(began + FRAME_TIME / 2));
            }
        }
        if self.surveyed != Some((session.version, minimap)) {
            let began = Instant::now();
            if began >= self.next_survey && (resting || frame.is_some() || again.is_none()) {
                self.surveyed = Some((session.version, minimap));
                surveyed = Some(survey(session, minimap)?);
                self.next_survey = began + began.elapsed() * if resting { 2 } else { 12 };
            } else {
                again = again.or(Some(self.next_survey));
            }
        }
        if changed || frame.is_some() || surveyed.is_some() {
            let status = Some(session.status());
            self.mailbox.post(|news| {
                (news.status, news.frame, news.survey) =
                    (status, frame.or(news.frame.take()), surveyed.or(news.survey.take()))
            });
        }
        Ok(again)
    }
}

fn serve(mut session: Session, receiver: &Receiver<Message>, mut publisher: Publisher) {
    let mut changed = true;
    loop {
        let again = publisher.publish(&mut session, changed).unwrap_or_else(|error| {
            session.fail(&error);
            let status = session.status();
            publisher.mailbox.post(|news| news.status = Some(status));
            None
        });
        let first = match session.next_work().into_iter().chain(again).min() {
            Some(due) => receiver.recv_timeout(due.saturating_duration_since(Instant::now())),
            None => receiver.recv().map_err(|_| RecvTimeoutError::Disconnected),
        };
        if matches!(first, Err(RecvTimeoutError::Disconnected)) {
            return session.close();
        }
        changed = false;
        for message in first.into_iter().chain(receiver.try_iter()) {
            match message {
                Message::Command(command) if matches!(*command, Command::Ask(_)) => session.execute(*command),
                Message::Command(command) => {
                    let is_awaited = command.is_awaited();
                    session.execute(*command);
                    if is_awaited {
                        publisher.mailbox.post(|news| news.replies += 1);
                    }
                    // A short step is over before the next command, as the user who typed both expects.
                    session.work(4 * SLICE);
                    changed = true;
                }
                Message::Want(wanted) => publisher.wanted = Some(wanted),
            }
        }
        session.work(SLICE);
    }
}
