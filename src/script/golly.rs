//! All that a script's calls act on, and what happens between two of them: being stopped, and showing the layers.

use super::calls::{self, Clipboard, Preferences};
use super::layer::{Given, Layer, Universe};
use super::value::Args;
use super::{Ending, Frontend, Hint, Question, Scene, SceneLayer, Value};
use crate::analysis::FewCells;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::rule::Finder;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use web_time::{Duration, Instant};

/// What a script that is being stopped gets as its error. Scripts compare with these words.
pub const ABORT: &str = "GOLLY: ABORT SCRIPT";
/// Scenes come at least this far apart, and so many times what the last took to make.
const SCENE_GAP: Duration = Duration::from_millis(15);
const SCENE_REST: u32 = 4;
/// The share of the memory that one layer's engine may take.
const LAYER_SHARE: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Lua,
    Python,
}

/// Counts the user's requests to stop. A script may go on after one, to tidy up. Clones are the same.
#[derive(Clone, Debug, Default)]
pub struct Escape(Arc<AtomicU64>);

impl Escape {
    pub fn press(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    pub fn presses(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// What a script starts with.
#[derive(Clone, Default)]
pub struct Opening {
    /// There must be one at least.
    pub layers: Vec<Given>,
    pub current: usize,
    pub clipboard: String,
    pub cursor: Option<&'static str>,
    /// Those of Golly's options that do not have their usual values.
    pub preferences: Vec<(&'static str, i64)>,
    pub finder: Finder,
    pub options: Options,
    /// The program that runs Python, in place of the usual one.
    pub python: Option<PathBuf>,
    /// That of `randfill`, if it is to give the same cells each time.
    pub seed: Option<u64>,
    pub escape: Escape,
}

pub struct Golly {
    pub(super) layers: Vec<Layer>,
    pub(super) current: usize,
    pub(super) universes: Vec<Universe>,
    /// How many layers there have ever been.
    pub(super) ids: usize,
    pub(super) clipboard: Clipboard,
    pub(super) preferences: Preferences,
    pub(super) finder: Finder,
    pub(super) options: Options,
    pub(super) few_cells: FewCells,
    pub(super) frontend: Box<dyn Frontend>,
    pub(super) python: Option<PathBuf>,
    /// The language and folder of the script, and of each that it has opened and that has not ended.
    pub(super) under_way: Vec<(Dialect, PathBuf)>,
    /// A script that the last call has opened, and that is to be run now.
    pub(super) opened_script: Option<PathBuf>,
    pub(super) began: Instant,

    pub(super) escape: Escape,
    heeded_presses: u64,
    /// Counts the calls in a hurry. Each time that it comes round, one goes the long way.
    hurried: u8,
    /// Whether the script lets itself be stopped.
    pub(super) checks: bool,
    /// Whether every call fails, until `continue`.
    pub(super) is_aborting: bool,
    pub(super) ending: Option<Ending>,

    pub(super) listens: bool,
    /// Whether there has been a call since the last `getevent`, other than those that a waiting script makes.
    pub(super) has_worked: bool,
    /// How many times in a row it has found no event and no such call.
    pub(super) idle_polls: u64,
    pub(super) updates_always: bool,
    /// Whether the frontend is owed a scene, and when it may next have one.
    pub(super) owes_scene: bool,
    next_scene: Instant,
}

impl Golly {
    pub fn new(opening: Opening, frontend: Box<dyn Frontend>) -> Golly {
        let options =
            Options { copies: true, ..opening.options.with_budget(opening.options.budget.share(LAYER_SHARE)) };
        let fits = opening.preferences.contains(&("autofit", 1));
        let layer = |(id, given): (usize, &Given)| Layer {
            id,
            universe: id,
            name: given.name.clone(),
            view: given.view.clone(),
            first_name: given.name.clone(),
            first_view: given.view.clone(),
            fits,
            has_moved: false,
            moved_at: None,
            is_shown: true,
        };
        Golly {
            layers: opening.layers.iter().enumerate().map(layer).collect(),
            current: opening.current,
            ids: opening.layers.len(),
            universes: opening.layers.into_iter().map(|given| Universe::given(given, &options)).collect(),
            clipboard: Clipboard::new(opening.clipboard),
            preferences: Preferences::new(opening.cursor, &opening.preferences, opening.seed),
            finder: opening.finder,
            options,
            few_cells: FewCells::default(),
            frontend,
            python: opening.python,
            under_way: Vec::new(),
            opened_script: None,
            began: Instant::now(),
            escape: opening.escape,
            heeded_presses: 0,
            hurried: 0,
            checks: true,
            is_aborting: false,
            ending: None,
            listens: false,
            has_worked: false,
            idle_polls: 0,
            updates_always: false,
            owes_scene: false,
            next_scene: Instant::now(),
        }
    }

    pub(super) fn layer(&mut self) -> &mut Layer {
        &mut self.layers[self.current]
    }

    #[inline]
    pub(super) fn universe(&mut self) -> &mut Universe {
        &mut self.universes[self.layers[self.current].universe]
    }

    /// With no script under way, the calls come from a notebook.
    pub(super) fn dialect(&self) -> Dialect {
        self.under_way.last().map_or(Dialect::Python, |(dialect, _)| *dialect)
    }

    /// The current layer's world.
    pub fn document(&mut self) -> Result<crate::format::Document> {
        self.universe().world.document()
    }

    /// Makes a call by its name, for a caller that is no script of ours. That may go on after `exit` or a stop.
    pub fn call(&mut self, name: &str, args: &[Value]) -> Result<Value> {
        let index = calls::names().position(|own| own == name);
        let outcome = self.call_numbered(index.ok_or_else(|| Error::input(format!("Golly has no call {name}")))?, args);
        if let Some(path) = self.opened_script.take() {
            return Err(
                Error::input("a script cannot be opened from here; run it with `vastlife script`").at(path.display())
            );
        }
        match self.ending.take() {
            Some(Ending::Stopped(error)) => Err(error),
            Some(Ending::Exited(message)) => Err(Error::interrupted(message)),
            Some(Ending::Finished) => Err(Error::interrupted("")),
            Some(Ending::Failed(_)) | None => outcome,
        }
    }

    #[inline]
    pub(super) fn call_numbered(&mut self, index: usize, values: &[Value]) -> Result<Value> {
        let call = &calls::CALLS[index];
        if call.name != "continue" {
            self.check_aborting()?;
            self.poll()?;
        }
        self.has_worked |= call.is_work;
        self.owes_scene |= self.updates_always && call.is_work;
        match (call.make)(self, Args { call: call.name, values, dialect: self.dialect() }) {
            Err(error) if error.is_stop() && self.ending.is_none() => Err(self.abort(Ending::Stopped(error))),
            outcome => outcome,
        }
    }

    /// Whether a call of `getcell` or `setcell` may go without what [`Self::call_numbered`] does around it.
    #[inline]
    pub(super) fn may_hurry(&mut self) -> bool {
        self.has_worked = true;
        self.hurried = self.hurried.wrapping_add(1);
        self.hurried != 0 && !self.is_aborting && !self.updates_always
    }

    fn check_aborting(&self) -> Result<()> {
        if self.is_aborting { Err(Error::interrupted(ABORT)) } else { Ok(()) }
    }

    /// The error that unwinds a script. Lua must say `continue` to make any more calls; Python has `finally`.
    pub(super) fn abort(&mut self, ending: Ending) -> Error {
        self.is_aborting = self.dialect() == Dialect::Lua;
        self.ending.take_if(|earlier| *earlier == Ending::Finished);
        self.ending.get_or_insert(ending);
        Error::interrupted(ABORT)
    }

    /// The user has cancelled.
    pub(super) fn stop(&mut self) -> Error {
        self.abort(Ending::Stopped(Error::interrupted("the script was stopped")))
    }

    /// Heeds a request to stop, and shows a scene that is due.
    #[inline]
    pub(super) fn poll(&mut self) -> Result<()> {
        let presses = self.escape.presses();
        // A second press stops even a script that has asked not to be.
        if presses > self.heeded_presses + u64::from(!self.checks) {
            self.heeded_presses = presses;
            return Err(self.stop());
        }
        if let Err(error) = self.options.budget.check() {
            return Err(self.abort(Ending::Stopped(error)));
        }
        if self.owes_scene && Instant::now() >= self.next_scene && !self.frontend.is_behind() {
            self.show_scene()?;
        }
        Ok(())
    }

    /// [`Self::poll`], in the middle of a long call.
    pub(super) fn poll_fully(&mut self) -> Result<()> {
        self.poll()?;
        self.frontend.check().map_err(|error| self.abort(Ending::Stopped(error)))
    }

    pub(super) fn hint(&mut self, hint: Hint) -> Result<()> {
        self.frontend.hint(hint)
    }

    /// The user sees the layers as they are while a question is open.
    pub(super) fn ask(&mut self, question: Question) -> Result<Option<String>> {
        self.show_scene()?;
        let answer = self.frontend.ask(question)?;
        self.poll().map(|()| answer)
    }

    fn show_scene(&mut self) -> Result<()> {
        self.owes_scene = false;
        if !self.frontend.shows_scenes() {
            return Ok(());
        }
        let began = Instant::now();
        let mut layers = Vec::new();
        let changes = self.universes.iter_mut().map(|universe| universe.take_change(&self.options));
        let changes = changes.collect::<Result<Vec<_>>>()?;
        for layer in &mut self.layers {
            let universe = &mut self.universes[layer.universe];
            let is_shown = std::mem::replace(&mut layer.is_shown, true);
            let has_moved = std::mem::take(&mut layer.has_moved) || !is_shown;
            layer.moved_at = if has_moved { Some(began) } else { layer.moved_at };
            layers.push(SceneLayer {
                id: layer.id,
                name: layer.name.clone(),
                change: if is_shown {
                    changes[layer.universe].clone()
                } else {
                    Some(universe.whole(true, &self.options)?)
                },
                selection: universe.settings.selection.clone(),
                view: has_moved.then(|| layer.view.clone()),
                step: Some(universe.settings.step()).filter(|step| *step != universe.shown_step || !is_shown),
                colours: universe.colours.clone(),
            });
        }
        self.universes.iter_mut().for_each(|universe| universe.shown_step = universe.settings.step());
        self.frontend.show(Scene { layers, current: self.current });
        self.next_scene = Instant::now() + SCENE_GAP.max(SCENE_REST * began.elapsed());
        Ok(())
    }

    /// Shows the last scene. `outcome` is how the interpreter ended.
    pub(super) fn end(&mut self, outcome: Result<()>) -> Ending {
        let shown = self.show_scene();
        let ending = match (self.ending.take(), outcome.and(shown)) {
            (_, Err(error)) if !error.is_stop() => Ending::Failed(error),
            (Some(ending), _) => ending,
            (None, Err(error)) => Ending::Stopped(error),
            (None, Ok(())) => Ending::Finished,
        };
        self.is_aborting = false;
        ending
    }
}
