//! The list of a window's tabs, in a versioned JSON file, so that the next window can bring them back. Their worlds are in
//! recovery files, or in the user's own.

use super::recovery::{self, lock};
use super::tab::{Link, Tab, Usage};
use super::{Layout, Machine, Session};
use crate::error::{Error, ErrorKind, Result, quoted};
use crate::format::checkpoint::Decimal;
use crate::format::{MOST_DIGITS, atomic, unreadable};
use crate::geom::{Point, Rect};
use crate::platform::{self, Lock};
use crate::render::Camera;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use web_time::Instant;

const VERSION: u32 = 1;
const EXTENSION: &str = "tabs";
/// The list changes with every pan, so it waits this many times as long as an edit does.
const PATIENCE: u32 = 3;

/// Big numbers are decimal strings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredPoint([String; 2]);

impl From<&Point> for StoredPoint {
    fn from(point: &Point) -> Self {
        StoredPoint([point.x.to_string(), point.y.to_string()])
    }
}

impl StoredPoint {
    pub fn point(&self) -> Result<Point> {
        let read = |text: &String| {
            let number = Some(text).filter(|text| text.len() <= MOST_DIGITS).and_then(|text| text.parse().ok());
            number.ok_or_else(|| Error::input(format!("{} is no coordinate", quoted(text))))
        };
        Ok(Point { x: read(&self.0[0])?, y: read(&self.0[1])? })
    }
}

/// Two opposite corners.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredRect([StoredPoint; 2]);

impl From<&Rect> for StoredRect {
    fn from(area: &Rect) -> Self {
        StoredRect([(&area.corner()).into(), (&area.far_corner()).into()])
    }
}

impl StoredRect {
    pub fn rect(&self) -> Result<Rect> {
        Ok(Rect::spanning(&self.0[0].point()?, &self.0[1].point()?))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredView {
    centre: StoredPoint,
    fraction: [f64; 2],
    zoom: f64,
}

impl From<&Camera> for StoredView {
    fn from(camera: &Camera) -> Self {
        StoredView { centre: (&camera.centre).into(), fraction: camera.fraction, zoom: camera.zoom }
    }
}

impl StoredView {
    pub fn camera(&self) -> Result<Camera> {
        let unplaced = Camera::new([1.0; 2], self.zoom.clamp(Camera::FURTHEST, Camera::CLOSEST));
        Ok(Camera {
            centre: self.centre.point()?,
            fraction: self.fraction.map(|share| share.clamp(0.0, 1.0)),
            ..unplaced
        })
    }
}

/// One tab.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// That of its recovery file, if it has one.
    pub name: String,
    pub link: Option<Link>,
    pub copy_of: Option<String>,
    pub usage: Usage,
    pub generation: Decimal,
    pub selection: Option<StoredRect>,
    pub view: Option<StoredView>,
    pub corner: StoredPoint,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Contents {
    version: u32,
    current: usize,
    layout: Layout,
    tabs: Vec<Record>,
}

impl Contents {
    fn read(file: &Path) -> Result<Contents> {
        let invalid = |error: serde_json::Error| Error::input(error.to_string());
        let bytes = platform::read_file(file).map_err(unreadable)?;
        let value: serde_json::Value = serde_json::from_slice(&bytes).map_err(invalid)?;
        if value["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
            return Err(Error::input("it is from a newer vastlife"));
        }
        serde_json::from_slice(&bytes).map_err(invalid)
    }
}

#[derive(Default)]
pub(super) struct Roster {
    /// The file and the lock on it, once it has been written.
    owned: Option<(PathBuf, Option<Lock>)>,
    /// What it should hold, and since when it has not.
    contents: Contents,
    behind_since: Option<Instant>,
    /// The tabs of earlier windows that could not be brought back this time, and are left for the next.
    waiting: Vec<Record>,
}

/// The lists that no open window owns, oldest first.
pub fn left_behind(folder: &Path) -> Vec<PathBuf> {
    recovery::unowned(folder, EXTENSION)
}

impl Roster {
    pub fn due(&self, machine: &Machine) -> Option<Instant> {
        Some(self.behind_since? + PATIENCE * machine.recovery_delay)
    }

    fn write(&mut self, folder: &Path) -> Result<()> {
        if self.contents.tabs.is_empty() {
            self.owned.take().map(|(file, _)| file).inspect(|file| recovery::discard(file));
            return Ok(());
        }
        let (file, _) = self.owned.get_or_insert_with(|| {
            let file = folder.join(recovery::fresh_name()).with_extension(EXTENSION);
            let lock = lock(&file);
            (file, lock)
        });
        atomic::write(file, |out| {
            let text = serde_json::to_vec_pretty(&self.contents).map_err(std::io::Error::from)?;
            Ok(out.write_all(&text)?)
        })
    }
}

impl Session {
    /// Whether there is only a tab such as a window opens with when it has no other.
    pub(super) fn has_nothing_to_keep(&self) -> bool {
        self.tabs.len() == 1 && self.tab().is_untouched() && self.tab().path().is_none()
    }

    pub(super) fn review_roster(&mut self) {
        let known = &self.roster.contents.tabs;
        let kept = self.tabs.iter().filter(|_| !self.has_nothing_to_keep());
        let records = kept.enumerate().map(|(index, tab)| tab.record(known.get(index)));
        let tabs = records.chain(self.roster.waiting.iter().cloned()).collect();
        let contents = Contents { version: VERSION, current: self.current, layout: self.layout, tabs };
        if contents != self.roster.contents {
            self.roster.contents = contents;
            self.roster.behind_since.get_or_insert_with(Instant::now);
        }
    }

    fn write_roster(&mut self) -> Result<()> {
        match (self.roster.behind_since.take(), self.machine.folder()) {
            (Some(_), Some(folder)) => self.roster.write(folder),
            _ => Ok(()),
        }
    }

    /// Whether an unsaved edit has yet to be written.
    #[cfg(target_family = "wasm")]
    pub fn has_edits_to_keep(&self) -> bool {
        self.tabs.iter().any(|tab| tab.is_unsaved() && tab.keeping_due(&self.machine).is_some())
    }

    /// Writes all that is waiting to be, and leaves the tabs running.
    #[cfg(target_family = "wasm")]
    pub fn keep_now(&mut self) {
        self.keep_those(|due| due.is_some(), false);
    }

    /// Writes what is due, or on closing all that there is.
    pub(super) fn keep_tabs(&mut self, is_closing: bool) {
        let now = Instant::now();
        self.keep_those(|due| is_closing || due.is_some_and(|due| due <= now), is_closing);
    }

    /// The list goes first, so that it names every file.
    fn keep_those(&mut self, is_due: impl Fn(Option<Instant>) -> bool, is_closing: bool) {
        let due: Vec<usize> =
            (0..self.tabs.len()).filter(|&at| is_due(self.tabs[at].keeping_due(&self.machine))).collect();
        if !due.is_empty() || is_due(self.roster.due(&self.machine)) {
            self.write_roster().unwrap_or_else(|error| self.machine.report(error.at("the tabs cannot be kept")));
        }
        for index in due {
            self.tabs[index].keep(is_closing, &self.machine);
        }
    }

    /// Brings back the tabs of the windows that have closed, before the one that there is. As with any world that is
    /// opened, that one takes the place of a current tab that is untouched. With `replaces` it gives way to them instead.
    pub(super) fn reopen_tabs(&mut self, replaces: bool) {
        let Some(folder) = self.machine.folder().map(PathBuf::from) else { return };
        let mut adopted = Vec::new();
        let mut current = None;
        let mut reopened = 0;
        for file in left_behind(&folder) {
            let Some(lock) = lock(&file) else { continue };
            let contents = match Contents::read(&file) {
                Ok(contents) => contents,
                Err(error) => {
                    self.machine.report(error.at(file.display()).and("; its tabs are not brought back"));
                    continue;
                }
            };
            for (index, record) in contents.tabs.into_iter().enumerate() {
                let Some(tab) = self.reopen_tab(record, &folder) else { continue };
                self.tabs.insert(reopened, tab);
                self.current += 1;
                if index <= contents.current {
                    current = Some(reopened);
                }
                reopened += 1;
            }
            self.layout = contents.layout;
            adopted.push((file, lock));
        }
        if reopened > 0 {
            let current = current.unwrap_or_default();
            if replaces && self.tab().is_untouched() {
                self.tabs.remove(self.current).discard();
                self.current = current;
            } else if self.tabs[current].is_untouched() {
                self.tabs.remove(current).discard();
                self.current -= 1;
            }
        }
        // The old lists go only once the new one is safe.
        self.tidy();
        match self.write_roster() {
            Ok(()) => adopted.into_iter().map(|(file, _)| file).for_each(|file| recovery::discard(&file)),
            Err(error) => self.machine.report(error.at("the tabs cannot be kept")),
        }
    }

    fn reopen_tab(&mut self, record: Record, folder: &Path) -> Option<Tab> {
        match Tab::reopen(&record, folder, &self.machine) {
            Ok(tab) => {
                let mut tab = tab?;
                tab.tidy(&self.machine);
                Some(tab)
            }
            Err(error) => {
                // It may fit next time. Unsaved edits are also offered by themselves.
                self.roster.waiting.extend((error.kind() != ErrorKind::Input).then_some(record));
                self.machine.report(error.at("a tab cannot be brought back"));
                None
            }
        }
    }
}
