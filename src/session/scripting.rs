//! A script at work on the tabs.
//!
//! It runs on a thread of its own, on copies of the tabs' worlds, so that its calls wait for nothing. Now and then it leaves
//! a scene here, and the tabs take on what has changed. Meanwhile nothing else may change them.

use super::news::Wanted;
use super::tab::Tab;
use super::tab::history::UndoPoint;
use super::{Arrangement, Command, Event, OnScript, OnTabs, Reply, ScriptLaunch, Session, TabId};
use crate::budget::{Budget, Stop};
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::folders::name_of;
use crate::ledger::Lease;
use crate::platform::IS_BROWSER;
use crate::script::{self, Ending, Escape, Frontend, Golly, Hint, Opening, Question, Scene, Surroundings, Viewport};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::io::Write;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use web_time::{Duration, Instant};

/// How often the session looks for a script's reports.
const GLANCE: Duration = Duration::from_millis(8);
/// How long closing waits for a script to stop.
const LAST_WAIT: Duration = Duration::from_secs(2);

enum Report {
    Hint(Hint),
    Scene(Scene),
    Question(Question),
}

/// What the two threads leave for each other.
#[derive(Default)]
struct Exchange {
    reports: Vec<Report>,
    events: VecDeque<String>,
    surroundings: Surroundings,
}

struct WindowFrontend {
    exchange: Arc<Mutex<Exchange>>,
    answers: Receiver<Option<String>>,
}

impl Frontend for WindowFrontend {
    fn hint(&mut self, hint: Hint) -> Result<()> {
        if let Hint::Output(text) = &hint {
            // A window may have no terminal.
            _ = std::io::stdout().write_all(text.as_bytes());
            return Ok(());
        }
        let mut exchange = self.exchange.lock();
        if matches!(hint, Hint::Listens(_)) {
            exchange.events.clear();
        }
        // A search may say how far it is many times in a frame.
        if matches!((&hint, exchange.reports.last()), (Hint::Status(_), Some(Report::Hint(Hint::Status(_))))) {
            exchange.reports.pop();
        }
        exchange.reports.push(Report::Hint(hint));
        Ok(())
    }

    fn ask(&mut self, question: Question) -> Result<Option<String>> {
        self.exchange.lock().reports.push(Report::Question(question));
        Ok(self.answers.recv().ok().flatten())
    }

    fn next_event(&mut self, _: bool) -> Result<Option<String>> {
        Ok(self.exchange.lock().events.pop_front())
    }

    fn surroundings(&mut self) -> Surroundings {
        self.exchange.lock().surroundings.clone()
    }

    fn shows_scenes(&self) -> bool {
        true
    }

    fn is_behind(&self) -> bool {
        self.exchange.lock().reports.iter().any(|report| matches!(report, Report::Scene(_)))
    }

    fn show(&mut self, scene: Scene) {
        self.exchange.lock().reports.push(Report::Scene(scene));
    }
}

pub struct Scripting {
    name: String,
    thread: JoinHandle<Ending>,
    escape: Escape,
    /// Ends it for good.
    stop: Stop,
    exchange: Arc<Mutex<Exchange>>,
    /// Without it, every question is cancelled.
    answers: Option<Sender<Option<String>>>,
    /// By the ids of their layers.
    tabs: FxHashMap<usize, TabId>,
    /// Where undo is to lead, in each tab that has not changed yet.
    undo_points: FxHashMap<TabId, UndoPoint>,
    /// How many tabs there were at the start.
    given: usize,
    /// The layer that was current in the last scene.
    current: usize,
    _lease: Lease,
}

impl Session {
    pub(super) fn script_name(&self) -> Option<String> {
        self.scripting.as_ref().map(|scripting| scripting.name.clone())
    }

    /// Takes the commands that a running script changes the meaning of. `None` for one that is carried out as usual.
    pub(super) fn beside_script(&mut self, command: &Command) -> Option<Result<Reply>> {
        let scripting = self.scripting.as_ref()?;
        match command {
            Command::Cancel => scripting.escape.press(),
            Command::Script(OnScript::Answer(answer)) => _ = scripting.answers.as_ref()?.send(answer.clone()),
            Command::Script(OnScript::Event(event)) => scripting.exchange.lock().events.push_back(event.clone()),
            Command::Tabs(OnTabs::Show(_) | OnTabs::ShowNext(_) | OnTabs::Arrange(_))
            | Command::Pick(_)
            | Command::SetHistoryLimit(_) => return None,
            _ => return Some(Err(Error::input(format!("{} is running; Esc stops it", scripting.name)))),
        }
        Some(Ok(Reply::Done))
    }

    pub(super) fn start_script(&mut self, launch: ScriptLaunch) -> Result<()> {
        let ScriptLaunch { path, clipboard, cursor, mut preferences } = launch;
        if IS_BROWSER {
            return Err(Error::input("scripts do not run in a browser"));
        }
        script::check(&path)?;
        let layers = self.tabs.iter_mut().map(Tab::as_layer).collect::<Result<Vec<_>>>()?;
        let (stacks, tiles) = (Arrangement::Stacked, Arrangement::SideBySide);
        preferences.push(("stacklayers", (self.layout.arrangement == stacks).into()));
        preferences.push(("tilelayers", (self.layout.arrangement == tiles).into()));
        let stop = Stop::default();
        let (lease, budget): (Lease, Budget) = self.machine.memory.reserve(f64::MAX, stop.clone());
        let escape = Escape::default();
        let opening = Opening {
            layers,
            current: self.current,
            clipboard,
            cursor: Some(cursor),
            preferences,
            finder: self.machine.finder.clone(),
            options: Options { pool: None, budget, ..self.machine.options.clone() },
            escape: escape.clone(),
            ..Opening::default()
        };
        let exchange = Arc::<Mutex<Exchange>>::default();
        let (sender, answers) = channel();
        let golly = Golly::new(opening, Box::new(WindowFrontend { exchange: exchange.clone(), answers }));
        let name = name_of(&path);
        let builder = std::thread::Builder::new().name("script".into()).stack_size(script::STACK_BYTES);
        self.scripting = Some(Scripting {
            name,
            thread: builder.spawn(move || script::run(golly, &path).1)?,
            escape,
            stop,
            exchange,
            answers: Some(sender),
            tabs: self.tabs.iter().map(|tab| tab.id).enumerate().collect(),
            undo_points: self.tabs.iter_mut().map(|tab| (tab.id, tab.undo_point())).collect(),
            given: self.tabs.len(),
            current: self.current,
            _lease: lease,
        });
        Ok(())
    }

    /// Lets a script know what the window shows.
    pub(super) fn tell_script(&self, wanted: &Wanted) {
        let Some(scripting) = &self.scripting else { return };
        let camera_of = |id: TabId| wanted.panes.iter().find(|pane| pane.tab == id).map(|pane| &pane.camera);
        let views = scripting.tabs.iter().filter_map(|(&layer, &id)| Some((layer, Viewport::from(camera_of(id)?))));
        scripting.exchange.lock().surroundings = Surroundings {
            pointer: wanted.pointer.clone(),
            pen: wanted.pen,
            size: camera_of(self.tab().id).map(|camera| camera.size.map(|pixels| pixels as i64)),
            views: views.collect(),
        };
    }

    pub(super) fn script_due(&self) -> Option<Instant> {
        self.scripting.as_ref().map(|_| Instant::now() + GLANCE)
    }

    /// Takes in what a script has reported. Returns whether there was anything.
    pub(super) fn follow_script(&mut self) -> bool {
        let Some(mut scripting) = self.scripting.take() else { return false };
        let has_ended = scripting.thread.is_finished();
        let reports = std::mem::take(&mut scripting.exchange.lock().reports);
        let has_news = has_ended || !reports.is_empty();
        for report in reports {
            match report {
                Report::Scene(scene) => {
                    if let Err(error) = self.take_scene(scene, &mut scripting) {
                        self.machine.report(error.at(&scripting.name));
                        scripting.stop.ask();
                    }
                }
                Report::Hint(Hint::Option(name @ ("stacklayers" | "tilelayers"), value)) => {
                    let named = if name == "stacklayers" { Arrangement::Stacked } else { Arrangement::SideBySide };
                    self.layout.arrangement = if value == 0 { Arrangement::Single } else { named };
                    self.layout.links_views &= named == Arrangement::Stacked || value == 0;
                }
                Report::Hint(Hint::Option("syncviews", value)) => self.layout.links_views = value != 0,
                Report::Hint(hint) => self.machine.mailbox().tell(Event::ScriptSaid(hint)),
                Report::Question(question) => self.machine.mailbox().tell(Event::ScriptAsked(question)),
            }
        }
        if has_ended {
            let broke =
                |_| Ending::Failed(Error::failed("it has stopped for good; please report this").at(&scripting.name));
            self.machine.mailbox().tell(Event::ScriptEnded(scripting.thread.join().unwrap_or_else(broke)));
        } else {
            self.scripting = Some(scripting);
        }
        has_news
    }

    fn take_scene(&mut self, scene: Scene, scripting: &mut Scripting) -> Result<()> {
        // The tabs no longer keep to one generation, since the script steps each by itself.
        self.layout.in_step = false;
        let order: Vec<usize> = scene.layers.iter().map(|layer| layer.id).collect();
        for layer in scene.layers {
            let id = match scripting.tabs.entry(layer.id) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(place) => {
                    let tab = self.blank_tab()?;
                    let id = *place.insert(tab.id);
                    self.tabs.push(tab);
                    id
                }
            };
            let index = self.index_of(id)?;
            self.make_room_for(index);
            let before = layer.change.as_ref().and_then(|_| scripting.undo_points.remove(&id));
            self.tabs[index].take_layer(layer, before, &self.machine)?;
        }
        let mut shown = self.tab().id;
        let deleted: Vec<_> = scripting.tabs.extract_if(|layer, _| !order.contains(layer)).collect();
        for (layer, id) in deleted {
            let index = self.index_of(id)?;
            if layer < scripting.given && self.tabs[index].is_unsaved() {
                self.machine.notify("a tab that the script deleted stays open, since it has unsaved edits");
            } else {
                self.tabs.remove(index).discard();
            }
        }
        let place = |tab: &Tab| order.iter().position(|layer| scripting.tabs[layer] == tab.id).unwrap_or(usize::MAX);
        self.tabs.sort_by_key(place);
        let current = order[scene.current];
        if std::mem::replace(&mut scripting.current, current) != current || self.index_of(shown).is_err() {
            shown = scripting.tabs[&current];
        }
        self.current = self.index_of(shown)?;
        Ok(())
    }

    /// Stops a script, and takes in what it has made so far.
    pub(super) fn end_script(&mut self) {
        let began = Instant::now();
        while let Some(scripting) = self.scripting.as_mut().filter(|_| began.elapsed() < LAST_WAIT) {
            scripting.stop.ask();
            scripting.answers = None;
            std::thread::sleep(GLANCE);
            self.follow_script();
        }
    }
}

/// A session that is dropped leaves no script running.
impl Drop for Session {
    fn drop(&mut self) {
        self.scripting.iter().for_each(|scripting| scripting.stop.ask());
    }
}
