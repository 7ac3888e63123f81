//! What makes two jobs the same job.

use super::Origin;
use crate::engine::Start;
use crate::error::{Error, Result};
use crate::format::checkpoint::{self, Decimal, StoredRule};
use crate::format::{Alive, Document, unreadable};
use crate::geom::Grid;
use crate::source::{AskedNoise, DEFAULT_DENSITY, Request};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// It holds what the options turned out to mean, so their spelling makes no difference.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub task: Task,
    pub rule: StoredRule,
    pub cells: Cells,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<AskedNoise>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Run {
        generations: Decimal,
        until_stable: bool,
        every: Option<Decimal>,
    },
    Census {
        /// Over all shards.
        soups: u64,
        generations: u64,
        /// This shard's soups, as `[first, end)`.
        range: [u64; 2],
        /// That of Catagolue's soups.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        root: Option<String>,
    },
    /// All that decides its rows.
    Sweep(serde_json::Value),
}

/// The cells that a job starts from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cells {
    Source {
        name: String,
        /// Of the world that was read, and of the bytes of its file.
        fingerprint: Option<String>,
        checksum: Option<u32>,
        /// Which of an image's pixels are alive, where there is no fingerprint to tell.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        light_is_alive: bool,
    },
    Soup {
        /// Only on the plane, since any other grid says it.
        extent: Option<(u64, u64)>,
        density: f64,
        /// `None` if it was drawn.
        seed: Option<u64>,
        symmetry: Option<String>,
    },
}

/// `None` if the source is no file that can be read again.
fn checksum(source: &Path) -> Result<Option<u32>> {
    if !source.is_file() {
        return Ok(None);
    }
    let mut sum = flate2::CrcWriter::new(std::io::sink());
    let copied = std::fs::File::open(source).and_then(|mut file| std::io::copy(&mut file, &mut sum));
    copied.map(|_| Some(sum.crc().sum())).map_err(|error| unreadable(error).at(source.display()))
}

/// Refuses an option that was given again to a job that is resumed, unless it `agrees` with that job.
pub fn check_option(what: &str, agrees: bool) -> Result<()> {
    if agrees {
        return Ok(());
    }
    Err(Error::input(format!("the checkpoint was made with another {what}; leave that option out to resume it")))
}

impl Cells {
    pub fn soup(request: &Request, grid: &Grid) -> Cells {
        Cells::Soup {
            extent: request.size.filter(|_| grid.is_plane()),
            density: request.density.unwrap_or(DEFAULT_DENSITY),
            seed: request.seed,
            symmetry: request.symmetry.map(|named| named.name.into()),
        }
    }

    /// `start` is what `origin` gave. A source is only fingerprinted if the job `is_saved`, and its cells have been read.
    pub fn of(origin: &Origin, start: &Start, is_saved: bool) -> Result<Cells> {
        let world = &start.document;
        if let Origin::Named(None, request) = origin {
            return Ok(Cells::soup(request, &world.grid));
        }
        let source = origin.source().unwrap_or("".as_ref());
        Ok(Cells::Source {
            name: source.display().to_string(),
            fingerprint: (is_saved && start.unread.is_none()).then(|| checkpoint::fingerprint(world)).transpose()?,
            checksum: if is_saved { checksum(source)? } else { None },
            light_is_alive: matches!(origin, Origin::Named(_, request) if request.alive == Some(Alive::Light)),
        })
    }

    /// A source is known by its cells where both have those, or else by its bytes, and otherwise by its name.
    fn are_same(&self, other: &Cells) -> bool {
        match (self, other) {
            (Cells::Source { fingerprint: Some(ours), .. }, Cells::Source { fingerprint: Some(theirs), .. }) => {
                ours == theirs
            }
            (Cells::Source { light_is_alive: ours, .. }, Cells::Source { light_is_alive: theirs, .. })
                if ours != theirs =>
            {
                false
            }
            (Cells::Source { checksum: Some(ours), .. }, Cells::Source { checksum: Some(theirs), .. }) => {
                ours == theirs
            }
            (Cells::Source { name: ours, .. }, Cells::Source { name: theirs, .. }) => ours == theirs,
            _ => self == other,
        }
    }

    fn are_from(&self, source: &Path) -> Result<bool> {
        let Cells::Source { name, checksum: stored, .. } = self else { return Ok(false) };
        Ok(match stored.zip(checksum(source)?) {
            Some((stored, found)) => stored == found,
            None => *name == source.display().to_string(),
        })
    }
}

impl Identity {
    pub fn is_same(&self, other: &Identity) -> bool {
        self.task == other.task
            && self.rule == other.rule
            && self.noise == other.noise
            && self.cells.are_same(&other.cells)
    }

    /// Refuses any option of the world that is not this job's. `drawn_seed` is its soup's, whether or not it was given.
    pub fn check_world(&self, source: Option<&Path>, request: &Request, drawn_seed: Option<u64>) -> Result<()> {
        let Document { rule, grid, .. } = self.rule.blank()?;
        if let Some(source) = source {
            check_option("source", self.cells.are_from(source)?)?;
        }
        if request.rules.chosen.is_some() {
            let chosen = request.rule()?;
            let is_census = matches!(self.task, Task::Census { .. });
            let agrees = if is_census { chosen.unmarked().census_name() == rule.to_string() } else { chosen == rule };
            check_option("rule", agrees)?;
        }
        let (extent, density, symmetry) = match &self.cells {
            Cells::Soup { extent, density, symmetry, .. } => (*extent, Some(*density), symmetry.as_deref()),
            Cells::Source { .. } => (None, None, None),
        };
        // On the plane a size is the soup's.
        let size = request.size.filter(|&size| Some(size) != extent);
        let asked = Request { size, ..request.clone() }.grid(Some(grid), grid).and_then(|grid| rule.fitted(grid));
        let is_size_unused = size.is_some() && grid.is_plane();
        check_option("size or topology", asked.is_ok_and(|asked| asked == grid) && !is_size_unused)?;
        let noise = self.noise.unwrap_or_default();
        check_option("probability of updating", request.noise.update.is_none_or(|given| Some(given) == noise.update))?;
        check_option("noise", request.noise.flip.is_none_or(|given| Some(given) == noise.flip))?;
        check_option("density", request.density.is_none_or(|given| Some(given) == density))?;
        check_option("seed", request.seed.is_none_or(|given| Some(given) == drawn_seed))?;
        check_option("symmetry", request.symmetry.is_none_or(|given| Some(given.name) == symmetry))
    }
}
