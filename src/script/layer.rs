//! Golly's layers. Each is a view of a universe, which its clones share.

use super::Change;
use super::algorithm::Algorithm;
use super::world::World;
use crate::engine::{Options, Start};
use crate::error::Result;
use crate::format::Document;
use crate::geom::{Point, Rect};
use crate::pattern::Pattern;
use crate::render::Camera;
use crate::rule::{Colour, Rule};
use num_bigint::BigUint;
use std::path::PathBuf;
use web_time::Instant;

/// The scale of a new pattern.
pub const USUAL_MAG: i64 = 4;
pub const UNTITLED: &str = "untitled";

#[derive(Clone, Debug, PartialEq)]
pub struct Viewport {
    pub centre: Point,
    /// Log₂ of the pixels that a cell takes.
    pub mag: i64,
}

impl Default for Viewport {
    fn default() -> Self {
        Viewport { centre: Point::default(), mag: USUAL_MAG }
    }
}

impl From<&Camera> for Viewport {
    fn from(camera: &Camera) -> Viewport {
        Viewport { centre: camera.centre.clone(), mag: camera.zoom.round() as i64 }
    }
}

/// The world that `reset` returns to, for a layer that has been run before the script.
#[derive(Clone)]
pub struct GivenStart {
    pub start: Start,
    /// The areas that were edited before it was run, each with its new cells.
    pub edits: Vec<(Rect, Pattern)>,
    /// Whether there have been none since.
    pub leads_here: bool,
}

/// A layer as a script finds it.
#[derive(Clone)]
pub struct Given {
    pub world: Document,
    pub start: Option<GivenStart>,
    pub name: String,
    pub path: Option<PathBuf>,
    pub selection: Option<Rect>,
    pub view: Viewport,
    /// The generations in a step.
    pub step: BigUint,
}

impl From<Document> for Given {
    fn from(world: Document) -> Given {
        let name = UNTITLED.into();
        Given { world, start: None, name, path: None, selection: None, view: Viewport::default(), step: 1u8.into() }
    }
}

#[derive(Clone)]
pub struct Layer {
    /// See [`SceneLayer::id`](super::SceneLayer::id).
    pub id: usize,
    /// Its index among the universes.
    pub universe: usize,
    pub name: String,
    pub view: Viewport,
    /// What `reset` brings back.
    pub first_name: String,
    pub first_view: Viewport,
    /// The option `autofit`.
    pub fits: bool,
    /// Whether the script has set the view since the last scene, and when the last that had one was shown.
    pub has_moved: bool,
    pub moved_at: Option<Instant>,
    /// Whether it has been in a scene.
    pub is_shown: bool,
}

/// What `reset` brings back beside the cells.
#[derive(Clone)]
pub struct Settings {
    pub algorithm: Algorithm,
    pub selection: Option<Rect>,
    pub base: i64,
    pub exponent: i64,
}

impl Settings {
    pub fn of(algorithm: Algorithm) -> Settings {
        Settings { algorithm, selection: None, base: algorithm.base(), exponent: 0 }
    }

    pub fn step(&self) -> BigUint {
        BigUint::from(self.base as u64).pow(self.exponent.max(0) as u32)
    }
}

enum StartCells {
    Kept(World),
    Given(GivenStart),
}

struct SavedStart {
    cells: StartCells,
    settings: Settings,
}

/// What has happened to a world since the last scene.
#[derive(Default)]
struct Unshown {
    is_stepped: bool,
    is_edited: bool,
    is_replaced: bool,
    is_new: bool,
}

pub struct Universe {
    pub world: World,
    pub settings: Settings,
    pub path: Option<PathBuf>,
    /// By state, if the script has set them.
    pub colours: Option<Vec<Colour>>,
    /// The step in the last scene.
    pub shown_step: BigUint,
    first_generation: BigUint,
    start: Option<Box<SavedStart>>,
    /// Whether the world is only its start, stepped.
    follows_start: bool,
    /// Whether the frontend has the same start, and the same run from it.
    shares_start: bool,
    unshown: Unshown,
}

/// The cells under a rule with fewer states. As in Golly, the highest state that is left takes those above it.
pub fn clamped(cells: &Pattern, rule: &Rule) -> Pattern {
    let highest = (rule.states() - 1) as u8;
    if cells.highest_state() <= highest {
        cells.clone()
    } else {
        cells.recoded(rule.planes(), &|state| state.min(highest))
    }
}

impl StartCells {
    fn world(&mut self, options: &Options) -> Result<World> {
        match self {
            StartCells::Kept(world) => world.copy(),
            StartCells::Given(GivenStart { start, edits, .. }) => {
                let mut world = start.clone().into_document(&options.budget)?;
                edits.iter().for_each(|(area, cells)| world.cells = world.cells.without(area).overlaid(cells));
                Ok(World::new(world, options))
            }
        }
    }
}

impl Universe {
    pub fn new(world: World, settings: Settings) -> Universe {
        Universe {
            first_generation: world.outline().generation.clone(),
            world,
            shown_step: settings.step(),
            settings,
            path: None,
            colours: None,
            start: None,
            follows_start: false,
            shares_start: false,
            unshown: Unshown::default(),
        }
    }

    pub fn given(given: Given, options: &Options) -> Universe {
        let mut settings = Settings::of(Algorithm::QuickLife.or_first_for(&given.world.rule));
        settings.selection = given.selection;
        // The window's steps are powers of two, unless a file has named another.
        if given.step > 1u8.into() && given.step.count_ones() == 1 {
            settings.base = 2;
            settings.exponent = given.step.bits() as i64 - 1;
        } else if let Ok(step @ 2..) = i32::try_from(&given.step) {
            settings.base = step.into();
            settings.exponent = 1;
        }
        let mut universe = Universe::new(World::new(given.world, options), settings.clone());
        universe.path = given.path;
        universe.shares_start = given.start.as_ref().is_none_or(|start| start.leads_here);
        if let Some(start) = given.start {
            universe.first_generation = start.start.document.generation.clone();
            universe.follows_start = start.leads_here;
            let cells = StartCells::Given(start);
            universe.start = Some(SavedStart { cells, settings }.into());
        }
        universe
    }

    pub fn duplicate(&mut self, options: &Options) -> Result<Universe> {
        let mut twin = Universe::new(self.world.copy()?, self.settings.clone());
        twin.colours = self.colours.clone();
        twin.first_generation = self.first_generation.clone();
        twin.follows_start = self.follows_start;
        if let Some(start) = &mut self.start {
            let cells = StartCells::Kept(start.cells.world(options)?);
            let settings = start.settings.clone();
            twin.start = Some(SavedStart { cells, settings }.into());
        }
        Ok(twin)
    }

    pub fn rule(&self) -> &Rule {
        &self.world.outline().rule
    }

    pub fn generation(&self) -> &BigUint {
        &self.world.outline().generation
    }

    #[inline]
    pub fn note_edit(&mut self) {
        self.unshown.is_edited = true;
        self.follows_start = false;
        self.shares_start = false;
    }

    /// The world under another rule, grid or generation.
    pub fn alter(&mut self, world: Document) {
        let is_at_start = *self.generation() == self.first_generation;
        if is_at_start || world.generation <= self.first_generation {
            self.first_generation = world.generation.clone();
        }
        self.world.replace(world);
        self.note_edit();
        self.unshown.is_replaced = true;
    }

    /// Begins a pattern that has nothing to do with the old one.
    pub fn renew(&mut self, world: Document, path: Option<PathBuf>) {
        self.settings = Settings::of(self.settings.algorithm.or_first_for(&world.rule));
        self.first_generation = world.generation.clone();
        self.alter(world);
        self.path = path;
        self.colours = None;
        self.start = None;
        self.unshown.is_new = true;
    }

    /// Keeps the world for `reset`, if it is about to leave its first generation. Returns whether it is.
    pub fn begin_run(&mut self) -> Result<bool> {
        let is_first = *self.generation() <= self.first_generation;
        if is_first {
            let cells = StartCells::Kept(self.world.copy()?);
            let settings = self.settings.clone();
            self.start = Some(SavedStart { cells, settings }.into());
            self.follows_start = true;
        }
        self.unshown.is_stepped = true;
        Ok(is_first)
    }

    /// Returns whether it had left its first generation.
    pub fn reset(&mut self, options: &Options) -> Result<bool> {
        let is_at_start = *self.generation() == self.first_generation;
        let Some(start) = self.start.as_mut().filter(|_| !is_at_start) else { return Ok(false) };
        let world = start.cells.world(options)?;
        if world.outline().rule != self.world.outline().rule {
            self.colours = None;
        }
        self.world = world;
        self.settings = start.settings.clone();
        self.follows_start = true;
        self.unshown.is_stepped = true;
        self.unshown.is_replaced |= !self.shares_start;
        Ok(true)
    }

    /// The world for a frontend that knows nothing of it yet.
    pub fn whole(&mut self, is_new: bool, options: &Options) -> Result<Change> {
        let has_start = self.follows_start && *self.generation() > self.first_generation;
        let start = self.start.as_mut().filter(|_| has_start);
        let start = start.map(|start| start.cells.world(options)?.document().map(Box::new)).transpose()?;
        Ok(Change::Replaced { world: self.world.document()?, start, is_new })
    }

    /// What has changed since this was last called.
    pub fn take_change(&mut self, options: &Options) -> Result<Option<Change>> {
        let Unshown { is_stepped, is_edited, is_replaced, is_new } = self.unshown;
        let change = match (is_stepped, is_edited) {
            _ if is_replaced => self.whole(is_new, options)?,
            (true, true) => self.whole(false, options)?,
            (true, false) => Change::Stepped(self.world.document()?),
            (false, true) => Change::Edited(self.world.document()?),
            (false, false) => return Ok(None),
        };
        self.unshown = Unshown::default();
        Ok(Some(change))
    }
}
