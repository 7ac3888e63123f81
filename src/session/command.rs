//! What can be asked of a session, and what it says back.

use super::Speed;
use crate::engine::EngineKind;
use crate::export::Scale;
use crate::format::Info;
use crate::geom::{Grid, Point, Rect};
use crate::pattern::Pattern;
use crate::render::Theme;
use crate::rule::{Orientation, Rule};
use crate::soup::Soup;
use crate::source::Request;
use num_bigint::BigUint;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub enum Command {
    Run(bool),
    /// Runs, or stops running or travelling.
    ToggleRun,
    StepOne,
    /// One step at the present speed.
    Step,
    SetSpeed(Speed),
    Faster,
    Slower,
    Back,
    GoTo(BigUint),
    /// Goes to a generation. A whole drag along the timeline is undone at once.
    Scrub {
        generation: BigUint,
        starts: bool,
    },
    Reset,
    Undo,
    Redo,
    Edit(Edit),
    Copy(Rect),
    /// Asks for a cell's state.
    Pick(Point),
    Open(PathBuf),
    OpenBuiltIn(&'static str),
    /// A recovery file.
    Restore(PathBuf),
    /// An empty world with the same rule and grid.
    New,
    Soup(Box<Request>),
    /// Keeps the cells, as far as they fit.
    SetWorld(Rule, Grid),
    /// Gives the rule the marks of History, or takes its marks away.
    ToggleHistory,
    SetEngine(EngineKind),
    SetHistoryLimit(usize),
    /// Saves to the world's own file, unless the user must be asked first.
    Save {
        /// The file that the user has agreed to replace.
        agreed: Option<PathBuf>,
    },
    SaveAs(PathBuf),
    Identify,
    Export(Picture),
}

#[derive(Clone, Debug)]
pub enum Edit {
    /// Starts a stroke. It draws `state`, unless the cell has that already: then it erases.
    Touch {
        cell: Point,
        state: u8,
    },
    /// Carries the stroke on, with no gap.
    Stroke {
        from: Point,
        to: Point,
    },
    /// Lays cells over the world.
    Paste(Pattern),
    Clear(Rect),
    /// Copies, then clears.
    Cut(Rect),
    Fill(Rect, Soup),
    /// Flips or turns an area about its centre.
    Orient(Rect, Orientation),
}

/// A PNG, or with more frames a GIF.
#[derive(Clone, Debug)]
pub struct Picture {
    pub path: PathBuf,
    pub area: Rect,
    pub scale: Scale,
    pub theme: Theme,
    pub frames: u32,
    pub every: BigUint,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Notice(String),
    Error(String),
    /// RLE for the clipboard.
    Copied(String),
    Picked(u8),
    /// Another world, and the area that shows all of it.
    Opened {
        area: Rect,
        path: Option<PathBuf>,
    },
    Seeded(u64),
    Saved(PathBuf),
    /// The world was not saved, since it has no file that can be written.
    NeedsName,
    /// The world was not saved, since its file holds something else.
    NeedsConsent {
        path: PathBuf,
        why: String,
    },
    /// A fate as names and values; empty if the search failed.
    Identified(Vec<(&'static str, String)>),
}

#[derive(Clone, Debug)]
pub struct Status {
    pub generation: BigUint,
    /// The first and last generation of the timeline.
    pub timeline: (BigUint, BigUint),
    /// The generation that a paused world is on its way to.
    pub heading_for: Option<BigUint>,
    pub rule: Rule,
    pub grid: Grid,
    pub running: bool,
    pub speed: Speed,
    /// The engine asked for, and the one in use.
    pub engine: (EngineKind, EngineKind),
    pub adapter: Option<String>,
    pub info: Info,
    pub path: Option<PathBuf>,
    pub unsaved: bool,
    pub can_undo: bool,
    pub can_redo: bool,
}
