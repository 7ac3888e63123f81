//! What the window is shown of a session.

use super::{Hand, Layout, Populations, Speed};
use crate::engine::EngineKind;
use crate::folders::name_of;
use crate::format::Info;
use crate::geom::{Grid, Point, Rect};
use crate::noise::Noise;
use crate::render::Camera;
use crate::rule::{Colour, Rule};
use crate::script::Viewport;
use crate::source::Sight;
use num_bigint::BigUint;
use std::path::PathBuf;
use std::sync::Arc;

/// The most characters of a tab's name that are shown.
const LONGEST_NAME: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TabId(pub(super) u64);

/// How a tab is first looked at.
#[derive(Clone, Debug)]
pub enum FirstView {
    /// At all of an area, unless the file's viewer commands say otherwise.
    Fit(Rect),
    /// As its link says.
    At(Sight),
    /// As the tab before it was.
    Same,
    /// As it was when its window closed.
    Stored(Camera),
}

/// One tab, without its statistics, which cost more.
#[derive(Clone, Debug)]
pub struct Status {
    pub id: TabId,
    /// It is another whenever the cells are, and no two tabs share one.
    pub version: u64,
    /// It is another after an edit or a change of world, and the same after stepping.
    pub revision: u64,
    pub generation: BigUint,
    /// Where the timeline starts and ends.
    pub first_generation: BigUint,
    pub last_generation: BigUint,
    /// The generations in which the timeline has edits, in order.
    pub edits: Arc<Vec<BigUint>>,
    /// The generation that a paused world is on its way to.
    pub heading_for: Option<BigUint>,
    pub rule: Rule,
    pub noise: Option<Noise>,
    pub grid: Grid,
    pub running: bool,
    pub speed: Speed,
    /// Whether the file's viewer commands stop the run, or loop it.
    pub is_scripted: bool,
    pub asked_engine: EngineKind,
    pub engine: EngineKind,
    pub adapter: Option<String>,
    pub info: Arc<Info>,
    /// The top-left corner of the file that the world came from, which its labels count from.
    pub corner: Point,
    pub path: Option<PathBuf>,
    /// The name of the tab that it is a duplicate of.
    pub copy_of: Option<String>,
    pub unsaved: bool,
    /// Whether the user has neither stepped nor edited it.
    #[cfg(target_family = "wasm")]
    pub is_untouched: bool,
    pub can_undo: bool,
    pub can_redo: bool,
    pub selection: Option<Rect>,
    pub first_view: FirstView,
    /// Where a script last pointed the view, with a number that is another each time.
    pub aim: Option<(u64, Viewport)>,
    /// The name and the states' colours that a script has given it.
    pub title: Option<Arc<str>>,
    pub colours: Option<Arc<[Colour]>>,
    pub populations: Populations,
}

impl Status {
    /// The name of its file, or else of its pattern.
    pub fn name(&self) -> String {
        let copy = self.copy_of.as_ref().map(|name| format!("copy of {name}"));
        let name = self.title.as_deref().map(String::from).or(self.path.as_deref().map(name_of));
        let name = name.or(copy).or(self.info.name.clone()).unwrap_or("untitled".into());
        name.chars().filter(|c| !c.is_control()).take(LONGEST_NAME).collect()
    }

    pub fn is_moving(&self) -> bool {
        self.running || self.heading_for.is_some()
    }
}

/// The whole session.
#[derive(Clone, Debug)]
pub struct Overview {
    pub tabs: Vec<Status>,
    /// The index of the tab that commands are about.
    pub current: usize,
    /// The indices of the tabs that are on show. In a stack the current one is first.
    pub shown: Vec<usize>,
    pub layout: Layout,
    pub hand: Hand,
    /// The name of the script that is running, if one is.
    pub script: Option<String>,
}
