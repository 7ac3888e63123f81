//! The window's settings, in a versioned JSON file.

use crate::error::{Error, Result};
use crate::format::atomic;
use crate::platform;
use crate::render::{Colouring, Theme};
use crate::text;
use serde::{Deserialize, Serialize};
use std::io::BufReader;
use std::path::{Path, PathBuf};

pub const FILE: &str = "settings.json";
pub const TEXT_SIZES: [f32; 6] = [0.85, 1.0, 1.15, 1.3, 1.5, 2.0];
const VERSION: u32 = 1;
/// Where the README's command serves the page.
const LOCAL_SITE: &str = "http://localhost:8000/";
const MOST_RECENT: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    pub theme: Theme,
    pub colouring: Colouring,
    pub grid_lines: bool,
    pub icons: bool,
    /// Whether large cells show their counts of neighbours.
    pub counts: bool,
    /// Whether the object under the pointer is named.
    pub names: bool,
    pub minimap: bool,
    pub graph: bool,
    pub tab_bar: bool,
    /// Whether large numbers are shown with all their digits.
    pub exact_numbers: bool,
    /// The size of text and controls, as a multiple of the usual.
    pub text_size: f32,
    /// How many generations ahead a floating paste is previewed; 0 for not at all.
    pub preview: u64,
    /// For soups and random fills.
    pub density: f64,
    /// The ceiling on the snapshots and undo steps of all tabs.
    pub history_megabytes: u32,
    /// The latest first.
    pub recent: Vec<PathBuf>,
    /// The folders that the user has added to the library.
    pub folders: Vec<PathBuf>,
    /// The address of the page that a desktop's links lead to.
    pub site: String,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            version: VERSION,
            theme: Theme::default(),
            colouring: Colouring::default(),
            grid_lines: true,
            icons: true,
            counts: false,
            names: true,
            minimap: true,
            graph: false,
            tab_bar: true,
            exact_numbers: false,
            text_size: 1.0,
            preview: 60,
            density: 0.5,
            history_megabytes: 512,
            recent: Vec::new(),
            folders: Vec::new(),
            site: LOCAL_SITE.into(),
        }
    }
}

impl Settings {
    /// For a pattern that is embedded in a page.
    #[cfg(target_family = "wasm")]
    pub fn bare() -> Settings {
        Settings { names: false, minimap: false, colouring: Colouring::State, ..Settings::default() }
    }

    /// The defaults if there is no file. After an error the file should be left as it is.
    pub fn load(path: &Path) -> Result<Settings> {
        let unreadable = |why: String| {
            Error::input(format!("{}: {why}; the defaults are used, and the file is left as it is", path.display()))
        };
        let file = match platform::open(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Settings::default()),
            opened => BufReader::new(text::unmarked(opened.map_err(|error| unreadable(error.to_string()))?)),
        };
        match serde_json::from_reader::<_, Settings>(file).map_err(|error| unreadable(error.to_string()))? {
            settings if settings.version > VERSION => Err(unreadable("it is from a newer vastlife".into())),
            settings => Ok(Settings {
                density: settings.density.clamp(0.0, 1.0),
                text_size: settings.text_size.clamp(TEXT_SIZES[0], TEXT_SIZES[TEXT_SIZES.len() - 1]),
                ..settings
            }),
        }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        atomic::write(path, |file| Ok(serde_json::to_writer_pretty(file, self).map_err(std::io::Error::from)?))
    }

    pub fn history_bytes(&self) -> usize {
        (self.history_megabytes as usize).saturating_mul(1 << 20)
    }

    /// Adds a folder to the library, and returns the name that it has there.
    pub fn add_folder(&mut self, folder: &Path) -> Result<PathBuf> {
        let usable = std::path::absolute(folder).ok().filter(|folder| folder.is_dir() && folder.to_str().is_some());
        let folder =
            usable.ok_or_else(|| Error::input("this is no folder, or its name is not text").at(folder.display()))?;
        if !self.folders.contains(&folder) {
            self.folders.push(folder.clone());
        }
        Ok(folder)
    }

    pub fn add_recent(&mut self, path: &Path) {
        // JSON cannot hold a name that is not text.
        let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some()) else { return };
        self.recent.retain(|other| *other != path);
        self.recent.insert(0, path);
        self.recent.truncate(MOST_RECENT);
    }
}
