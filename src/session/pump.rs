//! One turn of a session: it takes messages, works for a moment, and posts its news. A thread or a frame loop turns it.

use super::news::{Mailbox, Message, Pane, Survey, Wanted};
use super::tab::Tab;
use super::{Session, TabId};
use crate::engine::{Runner, View};
use crate::error::Result;
use crate::export::{self, Framing, Scale};
use crate::render::{Frame, Look, Theme};
use rustc_hash::FxHashMap;
use web_time::{Duration, Instant};

/// How long the session works before it looks for messages again.
const SLICE: Duration = Duration::from_millis(12);
/// A step that takes no longer is over before the next command, as the user who typed both expects.
const SHORT_STEP: Duration = Duration::from_millis(48);
const FRAME_TIME: Duration = Duration::from_millis(14);
const MINIMAP_SIDE: u32 = 256;
/// The next survey is so many times as long after the last as that took, for a world at rest and for one that moves.
const RESTING_SURVEY_GAP: u32 = 2;
const MOVING_SURVEY_GAP: u32 = 12;

/// What the window was last sent of a tab, and when it may be sent more.
struct Sent {
    frame: Option<(u64, View, Look)>,
    survey: Option<(u64, Option<Theme>)>,
    next_frame: Instant,
    next_survey: Instant,
}

/// What is to be posted of a tab.
#[derive(Default)]
struct Update {
    frame: Option<Frame>,
    survey: Option<Survey>,
    /// When to look again, if something was held back.
    again: Option<Instant>,
}

pub struct Pump {
    pub session: Session,
    wanted: Wanted,
    sent: FxHashMap<TabId, Sent>,
    /// What the tabs were doing when the last overview was posted.
    activity: Vec<Activity>,
}

/// What can change in a tab's status with no command.
#[derive(PartialEq)]
struct Activity {
    is_resting: bool,
    recorded: usize,
}

fn survey(runner: &mut Runner, version: u64, minimap: Option<Theme>) -> Result<Survey> {
    let grid = runner.setup().grid;
    let mut stats = runner.kept_stats()?;
    if runner.info().reports_true_cells && grid.is_finite() {
        stats.population = runner.stats()?.population;
    }
    // Fitting and selecting take in marks too.
    if runner.setup().rule.is_marked() {
        stats.bounds = runner.extent()?;
    }
    let generation = runner.generation().clone();
    let Some(theme) = minimap else { return Ok(Survey { version, generation, stats, minimap: None }) };
    let area = export::whole_area(&grid, stats.bounds.clone());
    let scale = match Scale::fitting(&area, MINIMAP_SIDE) {
        Scale::Pixels(_) => Scale::Pixels(1),
        density => density,
    };
    let framing = Framing::new(&grid, &area, scale, theme)?;
    let picture = framing.paint(runner.drawable(), &Default::default())?;
    Ok(Survey { version, generation, stats, minimap: Some((picture, framing.area(&grid))) })
}

impl Sent {
    fn nothing() -> Sent {
        Sent { frame: None, survey: None, next_frame: Instant::now(), next_survey: Instant::now() }
    }

    /// Makes what is out of date. While the world moves, frames and surveys are each held to a share of the time.
    fn update(&mut self, tab: &mut Tab, pane: &Pane, minimap: Option<Theme>, mailbox: &Mailbox) -> Result<Update> {
        let mut update = Update::default();
        let timeline = &mut tab.timeline;
        let is_resting = timeline.is_resting();
        let grid = timeline.setup().grid;
        let view = pane.camera.view(&grid).within(&grid);
        let frame = Some((timeline.version(), view.clone(), pane.look));
        if self.frame != frame {
            let began = Instant::now();
            // A frame that the window has not taken means that it is hidden or slow, and needs no other yet.
            if is_resting || (began >= self.next_frame && !mailbox.has_frame(pane.tab)) {
                self.frame = frame;
                update.frame = Some(timeline.frame(&view)?);
                self.next_frame = began + FRAME_TIME.max(2 * began.elapsed());
            } else {
                update.again = Some(self.next_frame.max(began + FRAME_TIME / 2));
            }
        }
        if self.survey != Some((timeline.version(), minimap)) {
            let began = Instant::now();
            if began >= self.next_survey && update.again.is_none() {
                let version = timeline.version();
                self.survey = Some((version, minimap));
                update.survey = Some(survey(&mut timeline.runner, version, minimap)?);
                let gap = if is_resting { RESTING_SURVEY_GAP } else { MOVING_SURVEY_GAP };
                self.next_survey = began + began.elapsed() * gap;
            } else {
                update.again = update.again.or(Some(self.next_survey));
            }
        }
        Ok(update)
    }
}

impl Pump {
    pub fn new(session: Session) -> Pump {
        Pump { session, wanted: Wanted::default(), sent: FxHashMap::default(), activity: Vec::new() }
    }

    /// Returns when the next turn is due, if no message comes first.
    pub fn turn(&mut self, messages: impl IntoIterator<Item = Message>) -> Option<Instant> {
        for message in messages {
            self.take(message);
        }
        let current = self.session.tab().id;
        for tab in self.session.tabs() {
            tab.record_populations(self.wanted.graph && tab.id == current);
        }
        self.session.tell_script(&self.wanted);
        let has_news = self.session.follow_script();
        self.session.work(SLICE);
        let again = self.publish(has_news);
        self.session.next_work().into_iter().chain(again).min()
    }

    fn take(&mut self, message: Message) {
        let session = &mut self.session;
        match message {
            Message::Command(id, command) => {
                let reply = session.execute(*command);
                session.finish_step(SHORT_STEP);
                let overview = session.overview();
                session.machine.mailbox().post(|news| {
                    news.overview = Some(overview);
                    news.replies.push((id, reply));
                });
            }
            Message::Point(cell) => session.point_at(cell),
            Message::Ask(question) => session.answer(*question),
            Message::Want(wanted) => {
                for tab in session.tabs() {
                    if let Some(pane) = wanted.panes.iter().find(|pane| pane.tab == tab.id) {
                        tab.camera = Some(pane.camera.clone());
                    }
                }
                self.sent.retain(|id, _| wanted.panes.iter().any(|pane| pane.tab == *id));
                self.wanted = wanted;
            }
        }
    }

    /// Posts what is out of date. Returns when to call again, if something was held back.
    fn publish(&mut self, mut has_news: bool) -> Option<Instant> {
        let session = &mut self.session;
        let mailbox = session.machine.mailbox().clone();
        let current = session.tab().id;
        let mut updates = Vec::new();
        for pane in &self.wanted.panes {
            let Some(tab) = session.tabs.iter_mut().find(|tab| tab.id == pane.tab) else { continue };
            let minimap = self.wanted.minimap.filter(|_| pane.tab == current);
            let sent = self.sent.entry(pane.tab).or_insert_with(Sent::nothing);
            let update = sent.update(tab, pane, minimap, &mailbox).unwrap_or_else(|error| {
                tab.fail(&error, &session.machine);
                has_news = true;
                Update::default()
            });
            has_news |= update.frame.is_some() || update.survey.is_some();
            updates.push((pane.tab, update));
        }
        let again = updates.iter().filter_map(|(_, update)| update.again).min();
        let activity = |tab: &Tab| Activity { is_resting: tab.timeline.is_resting(), recorded: tab.recorded() };
        let activity: Vec<Activity> = session.tabs.iter().map(activity).collect();
        if has_news || activity != self.activity {
            self.activity = activity;
            let overview = session.overview();
            mailbox.post(|news| {
                news.overview = Some(overview);
                for (tab, Update { frame, survey, .. }) in updates {
                    news.frames.extend(frame.map(|frame| (tab, frame)));
                    news.surveys.extend(survey.map(|survey| (tab, survey)));
                }
            });
        }
        again
    }
}
