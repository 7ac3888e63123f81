//! What can be asked of a session, and what it says back. Every command is about the tab on show, unless it names one.

use super::questions::Answer;
use super::{Clip, FilmPlan, Layout, Speed, TabId};
use crate::engine::EngineKind;
use crate::error::Error;
use crate::export::Scale;
use crate::geom::{Grid, Point, Rect};
use crate::pattern::Combine;
use crate::render::Theme;
use crate::rule::{Orientation, Rule};
use crate::script::{Ending, Hint, Question};
use crate::soup::Soup;
use crate::source::{Request, Sight};
use num_bigint::{BigInt, BigUint};
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub enum Command {
    Time(Time),
    Edit(Edit),
    Selection(OnSelection),
    Hand(OnHand),
    World(OnWorld),
    File(OnFile),
    Tabs(OnTabs),
    Script(OnScript),
    Undo,
    Redo,
    Select(Option<Rect>),
    SelectAll,
    /// Asks for a cell's state.
    Pick(Point),
    /// Changes the pattern in hand, or else the selection.
    Transform(Transform),
    /// Puts down a paste that has been nudged, or else runs or pauses.
    Confirm,
    /// Drops the pattern in hand, or else the selection, or else stops.
    Cancel,
    /// The bytes that the histories of all tabs may take.
    SetHistoryLimit(usize),
}

macro_rules! commands {
    ($($variant:ident($group:ty)),*) => {
        $(impl From<$group> for Command {
            fn from(command: $group) -> Self {
                Command::$variant(command)
            }
        })*
    };
}

commands!(Time(Time), Edit(Edit), Selection(OnSelection), Hand(OnHand), World(OnWorld), File(OnFile), Tabs(OnTabs));
commands!(Transform(Transform), Script(OnScript));

#[derive(Clone, Debug)]
pub enum Time {
    Run(bool),
    /// Runs, or stops running or travelling.
    ToggleRun,
    StepOne,
    /// One step at the present speed.
    Step,
    Back,
    GoTo(BigUint),
    /// So many generations on, or back.
    GoBy(BigInt),
    /// Goes to a generation. A whole drag along the timeline is undone at once.
    Scrub {
        generation: BigUint,
        starts: bool,
    },
    Reset,
    SetSpeed(Speed),
    Faster,
    Slower,
    ToggleFlatOut,
    /// Runs past the generations at which the file's viewer commands stop or loop.
    RunFreely,
}

/// A change of cells. The selection goes with the cells of an area that it covers exactly.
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
    Line {
        from: Point,
        to: Point,
        state: u8,
    },
    /// Gives `state` to a cell and to all that join it in its own state. If it has that already, they are erased.
    Flood {
        cell: Point,
        state: u8,
    },
    Paste(Clip, Combine),
    /// Moves an area's cells over the others, which come to no harm until something else changes.
    Move {
        area: Rect,
        by: Point,
        /// Whether it is undone together with the move before.
        continues: bool,
    },
    /// Moves all the cells.
    Shift(Point),
    /// Steps an area's cells by themselves. The generation stays as it is.
    Advance(Rect),
    AdvanceOutside(Rect),
    Clear(Rect),
    ClearOutside(Rect),
    Fill(Rect, Soup),
    Invert(Rect),
    /// Fills an area with copies of a clip, or else of its own cells, that are `gap` apart.
    Tile {
        area: Rect,
        with: Option<Clip>,
        gap: Point,
    },
    /// Flips or turns an area about its centre.
    Orient(Rect, Orientation),
}

#[derive(Clone, Debug)]
pub enum Transform {
    Orient(Orientation),
    Nudge(Point),
    /// The same, but with nothing in hand and nothing selected, it moves all the cells.
    Shift(Point),
    Advance,
}

#[derive(Clone, Debug)]
pub enum OnSelection {
    /// To the smallest rectangle that holds its cells.
    Shrink,
    Copy,
    Cut,
    Clear,
    ClearOutside,
    AdvanceOutside,
    Fill(Soup),
    Invert,
    /// With the pattern in hand, or else with its own cells.
    Tile {
        gap: Point,
    },
    /// See [`Edit::Move`].
    Drag {
        by: Point,
        continues: bool,
    },
    /// Opens its cells on a torus of its size.
    MakeTorus,
    SaveAs(PathBuf),
}

/// Where a pattern comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    File(PathBuf),
    BuiltIn(&'static str),
    /// The text of the system's clipboard: a pattern, or a link to one.
    Text(String),
}

#[derive(Clone, Debug)]
pub enum OnHand {
    /// An empty world takes the pattern's rule, and any other keeps its own. A pattern that is not from the clipboard
    /// stays in hand when it is put down.
    PickUp(Source),
    /// From one of the numbered clipboards.
    TakeCopy(usize),
    /// With `keeps` it stays in hand this once.
    PutDown {
        keeps: bool,
    },
    Drop,
    Keep(bool),
    SetMode(Combine),
    NextMode,
    NextGrip,
}

#[derive(Clone, Debug)]
pub enum OnWorld {
    /// Keeps the cells, as far as they fit.
    SetRule(Rule, Grid),
    /// Gives the rule the marks of History, or takes its marks away.
    ToggleHistory,
    SetEngine(EngineKind),
    /// Gives the present generation another number.
    SetGeneration(BigUint),
    SetNotes {
        name: String,
        author: String,
        comments: String,
    },
    Identify,
}

#[derive(Clone, Debug)]
pub enum OnFile {
    /// Saves to the tab's own file, unless the user must be asked first.
    Save {
        /// The file that the user has agreed to replace.
        agreed: Option<PathBuf>,
    },
    SaveAs(PathBuf),
    SavePicture(PathBuf, Picture),
    SaveFilm(PathBuf, FilmPlan),
    /// The population of each generation, as a table or a chart.
    SavePopulations(PathBuf),
    /// Asks for a link to the world on show.
    Share(Sight),
}

#[derive(Clone, Debug)]
pub enum OnTabs {
    /// An empty world with the same rule, on the plane if the rule can run there.
    New,
    /// In a new tab, unless the present one is untouched.
    Open(Source),
    /// In a new tab, even so.
    OpenBeside(Source),
    /// In a new tab, unless the present one has never been edited.
    Browse(PathBuf),
    /// In the present tab, unless that has a file or unsaved edits.
    Soup(Box<Request>),
    /// A recovery file.
    Restore(PathBuf),
    /// Asks for the recovery files that no window has open.
    ListRecoveries,
    /// Brings back the tabs of the windows that have closed, and lists any other unsaved work.
    Reopen {
        /// Whether the present tab is only there for want of any other.
        replaces: bool,
    },
    Duplicate,
    /// The present tab, if none is named. Unless its edits are to be `discarded`, it must be saved first.
    Close {
        tab: Option<TabId>,
        discarded: bool,
    },
    /// All but the present tab and those with unsaved edits.
    CloseOthers,
    Show(TabId),
    /// The tab so many places on, going round.
    ShowNext(isize),
    MoveTo(TabId, usize),
    /// Moves the present tab so many places on.
    MoveBy(isize),
    Arrange(Layout),
    /// Stacks the present tab on another.
    CompareWith(TabId),
}

#[derive(Clone, Debug)]
pub enum OnScript {
    Run(Box<ScriptLaunch>),
    /// To its question, or `None` to cancel that.
    Answer(Option<String>),
    /// A key or a click, as Golly spells it.
    Event(String),
}

/// A script, and what it is to know of the window.
#[derive(Clone, Debug)]
pub struct ScriptLaunch {
    pub path: PathBuf,
    pub clipboard: String,
    /// These have Golly's names.
    pub cursor: &'static str,
    pub preferences: Vec<(&'static str, i64)>,
}

/// A PNG.
#[derive(Clone, Debug)]
pub struct Picture {
    pub area: Rect,
    pub scale: Scale,
    pub theme: Theme,
}

/// What a command gives, if it does not fail.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Done,
    /// RLE for the system's clipboard.
    Copied(String),
    Picked(u8),
    /// `None` if the selection was empty.
    Shrunk(Option<Rect>),
    PasteMode(Combine),
    /// With its file, if it has one.
    Opened(Option<PathBuf>),
    Seeded(u64),
    Recoveries(Vec<PathBuf>),
    Saved(PathBuf),
    /// The fragment of a link.
    Shared(String),
    /// There was nothing to cancel, so the world has stopped.
    Stopped,
    NeedsSelection,
    /// The world was not saved, since it has no file that can be written.
    NeedsName,
    /// The world was not saved, since its file holds something else.
    NeedsConsent {
        path: PathBuf,
        why: String,
    },
    /// The tab was not closed, since it has unsaved edits. It is now on show.
    NeedsSaving(TabId),
}

/// What a session says besides its replies.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Notice(String),
    /// Of work that no command is waiting for.
    Failed(Error),
    /// How far a slow command has got.
    Progress(String),
    Answered(Answer),
    ScriptSaid(Hint),
    /// It waits for [`OnScript::Answer`].
    ScriptAsked(Question),
    ScriptEnded(Ending),
    /// A fate as names and values; empty if the search failed.
    Identified {
        /// See [`Status::revision`](super::Status::revision).
        revision: u64,
        fate: Vec<(&'static str, String)>,
    },
}
