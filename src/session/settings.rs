//! The window's settings, in a versioned JSON file.

use crate::error::{Error, Result};
use crate::format::atomic;
use crate::render::{Colouring, Theme};
use crate::text;
use serde::{Deserialize, Serialize};
use std::io::BufReader;
use std::path::{Path, PathBuf};

pub const FILE: &str = "settings.json";
const VERSION: u32 = 1;
const MOST_RECENT: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    pub theme: Theme,
    pub colouring: Colouring,
    pub grid_lines: bool,
    pub icons: bool,
    pub minimap: bool,
    pub graph: bool,
    /// For soups and random fills.
    pub density: f64,
    /// The ceiling on snapshots and undo.
    pub history_megabytes: u32,
    /// The latest first.
    pub recent: Vec<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            version: VERSION,
            theme: Theme::default(),
            colouring: Colouring::default(),
            grid_lines: true,
            icons: true,
            minimap: true,
            graph: false,
            density: 0.5,
            history_megabytes: 512,
            recent: Vec::new(),
        }
    }
}

impl Settings {
    /// The defaults if there is no file. After an error the file should be left as it is.
    pub fn load(path: &Path) -> Result<Settings> {
        let unreadable = |why: String| {
            Error::input(format!("{}: {why}; the defaults are used, and the file is left as it is", path.display()))
        };
        let file = match std::fs::File::open(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Settings::default()),
            opened => BufReader::new(text::unmarked(opened.map_err(|error| unreadable(error.to_string()))?)),
        };
        match serde_json::from_reader::<_, Settings>(file).map_err(|error| unreadable(error.to_string()))? {
            settings if settings.version > VERSION => Err(unreadable("it is from a newer vastlife".into())),
            settings => Ok(Settings { density: settings.density.clamp(0.0, 1.0), ..settings }),
        }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        atomic::write(path, |file| Ok(serde_json::to_writer_pretty(file, self).map_err(std::io::Error::from)?))
    }

    pub fn history_bytes(&self) -> usize {
        (self.history_megabytes as usize).saturating_mul(1 << 20)
    }

    pub fn add_recent(&mut self, path: &Path) {
        // JSON cannot hold a name that is not text.
        let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some()) else { return };
        self.recent.retain(|other| *other != path);
        self.recent.insert(0, path);
        self.recent.truncate(MOST_RECENT);
    }
}
