//! What can be asked of a session, and what it says back.

use super::questions::{Answer, Question};
use super::{Clip, FilmPlan, PasteMode, Speed};
use crate::engine::EngineKind;
use crate::export::Scale;
use crate::format::{Document, Info};
use crate::geom::{Grid, Point, Rect};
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
    /// Asks for a pattern as a clip that suits the world's rule. An empty world takes the pattern's rule instead.
    PickUp {
        pattern: Box<Document>,
        frame: Option<Rect>,
        /// Whether the clip stays in hand when it is put down.
        stays: bool,
    },
    /// Asks for a cell's state.
    Pick(Point),
    /// Asks for the smallest rectangle that holds an area's cells.
    Shrink(Rect),
    /// Asks for the smallest rectangle that holds all of the world's cells.
    Extent,
    Ask(Question),
    Open(PathBuf),
    /// Opens the clipboard's text as a world of its own.
    OpenText(String),
    OpenBuiltIn(&'static str),
    /// A recovery file.
    Restore(PathBuf),
    /// Asks for the recovery files that no window has open.
    ListRecoveries,
    /// An empty world with the same rule, on the plane if the rule can run there.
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
    SavePicture(PathBuf, Picture),
    SaveFilm(PathBuf, FilmPlan),
}

impl Command {
    /// Whether its reply changes what the next key or click does, so that those must wait for it.
    pub fn is_awaited(&self) -> bool {
        use Command::{Copy, Extent, Pick, PickUp, Shrink};
        matches!(self, Copy(_) | Self::Edit(Edit::Cut(_)) | PickUp { .. } | Pick(_) | Shrink(_) | Extent)
    }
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
    Paste(Clip, PasteMode),
    /// Moves an area's cells over the others, which come to no harm until something else changes.
    Move {
        area: Rect,
        by: Point,
        /// Whether it is undone together with the move before.
        continues: bool,
    },
    /// Steps an area's cells by themselves. The generation stays as it is.
    Advance(Rect),
    AdvanceOutside(Rect),
    Clear(Rect),
    ClearOutside(Rect),
    /// Copies, then clears.
    Cut(Rect),
    Fill(Rect, Soup),
    /// Flips or turns an area about its centre.
    Orient(Rect, Orientation),
}

/// A PNG.
#[derive(Clone, Debug)]
pub struct Picture {
    pub area: Rect,
    pub scale: Scale,
    pub theme: Theme,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Notice(String),
    Error(String),
    /// RLE for the clipboard.
    Copied(String),
    PickedUp {
        clip: Clip,
        stays: bool,
    },
    Picked(u8),
    /// `None` if the area was empty.
    Shrunk(Option<Rect>),
    /// `None` if the world is empty.
    Extent(Option<Rect>),
    Answered(Answer),
    /// Another world, and the area that shows all of it.
    Opened {
        area: Rect,
        path: Option<PathBuf>,
    },
    Seeded(u64),
    Recoveries(Vec<PathBuf>),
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
    /// Counts changes to the cells.
    pub version: u64,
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
