//! What the window knows of a tab, besides its status.

use super::overlays::Minimap;
use crate::count;
use crate::engine::Stats;
use crate::format::Info;
use crate::format::viewer::Script;
use crate::render::{Colouring, Theme};
use crate::session::Status;
use num_bigint::BigUint;
use std::sync::Arc;

const MOST_SAMPLES: usize = 2000;

pub struct Known {
    pub stats: Stats,
    /// The version of the world that they are of, once there are any.
    pub surveyed: Option<u64>,
    pub minimap: Option<Minimap>,
    /// The generation and population of each survey.
    pub samples: Vec<[f64; 2]>,
    /// The viewer commands, and the comments that they were read from.
    pub script: Script,
    info: Arc<Info>,
    /// What they ask for, until the user says otherwise.
    pub colours: Option<(Theme, Colouring)>,
    pub grid_lines: Option<bool>,
    pub is_tracked: bool,
}

/// The nearest that vastlife has to one of LifeViewer's themes.
fn colours_of(theme: &str) -> (Theme, Colouring) {
    match theme {
        "0" | "MONO" | "GOLLY" => (Theme::Night, Colouring::State),
        "6" | "INVERSE" | "BOOK" => (Theme::Paper, Colouring::State),
        _ => (Theme::Night, Colouring::Trail),
    }
}

impl Known {
    pub fn new(status: &Status) -> Known {
        let script = Script::of(&status.info);
        Known {
            stats: Stats::default(),
            surveyed: None,
            minimap: None,
            samples: Vec::new(),
            colours: script.theme.as_deref().map(colours_of),
            grid_lines: script.grid_lines,
            is_tracked: script.track.is_some(),
            script,
            info: status.info.clone(),
        }
    }

    /// Reads the viewer commands again if the comments are others.
    pub fn review(&mut self, status: &Status) {
        if !Arc::ptr_eq(&self.info, &status.info) {
            self.script = Script::of(&status.info);
            self.info = status.info.clone();
        }
    }

    pub fn add_survey(&mut self, version: u64, generation: BigUint, stats: Stats) {
        let sample = [&generation, &stats.population].map(count::float);
        self.samples.truncate(self.samples.partition_point(|earlier| earlier[0] < sample[0]));
        self.samples.push(sample);
        if self.samples.len() > MOST_SAMPLES {
            self.samples = self.samples.iter().copied().step_by(2).collect();
        }
        self.surveyed = Some(version);
        self.stats = stats;
    }
}
