//! How far a run has got, as its checkpoint stores it.

use super::{Client, Given, Run};
use crate::budget::Budget;
use crate::count;
use crate::engine::Start;
use crate::error::{Error, Result};
use crate::format::checkpoint::{self, Stored};
use crate::format::{self, Document};
use crate::geom::{Grid, Rect};
use crate::rule::RuleSpec;
use crate::soup::Soup;
use crate::source::DEFAULT_DENSITY;
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// How far a search for stability looks if it is not told.
pub const DEFAULT_PATIENCE: u64 = 1_000_000;
/// A soup of up to this many 32×32 squares is made and saved at once.
const SMALL_SOUP: f64 = 20_000.0;

/// A large soup that has not been made yet. It stands in for the world in a job's first checkpoint.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recipe {
    /// With the grid's suffix.
    rule: String,
    /// A table's rule file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rule_file: Option<String>,
    size: (u64, u64),
    seed: u64,
    density: f64,
}

impl Recipe {
    pub fn of(start: &Start) -> Option<Recipe> {
        let ((area, soup), Document { rule, grid, .. }) = (start.soup.as_ref()?, &start.document);
        if area.span_from(&Default::default()).in_tiles(32, 32).area() <= SMALL_SOUP {
            return None;
        }
        let size = (area.width().try_into().ok()?, area.height().try_into().ok()?);
        Some(Recipe {
            rule: format!("{}{grid}", rule.stored_name()),
            rule_file: rule.file().map(String::from),
            size,
            seed: soup.seed(),
            density: soup.density(),
        })
    }

    fn start(&self) -> Result<Start> {
        let (spec, area) =
            (RuleSpec::parse_stored(&self.rule, self.rule_file.as_deref())?, Rect::centred(self.size.0, self.size.1));
        let document = Document::new(spec.rule.clone(), spec.rule.fitted(spec.grid.unwrap_or(Grid::PLANE))?);
        let sides = 1..=Grid::LONGEST_SIDE;
        if !sides.contains(&self.size.0) || !sides.contains(&self.size.1) || !document.grid.holds(&area) {
            return Err(Error::input("the checkpoint's soup does not fit its grid"));
        }
        Ok(Start { document, soup: Some((area, Soup::new(self.seed, self.density)?.under(&spec.rule))) })
    }
}

/// The part of a checkpoint that is not a world. Big numbers are decimal strings.
#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    pub command: String,
    pub given: Given,
    /// The fingerprint of the source's world.
    pub source: Option<String>,
    pub seed: Option<u64>,
    pub soup: Option<Recipe>,
    /// The generation at which the job began, and the one at which it ends.
    pub first: String,
    pub last: String,
    /// Whether `last` is still only a limit on the search for stability. The worlds are then the first and the latest.
    pub searching: bool,
    pub fate: Option<String>,
    /// Rows of statistics, if they are being kept.
    pub rows: Option<Vec<String>>,
    /// Whether every output has been written.
    pub finished: Option<bool>,
    /// Whether it came from a checkpoint.
    #[serde(skip)]
    pub is_restored: bool,
}

/// A run's state, its world, and how far an interrupted search had got.
pub type Progress = (State, Start, Option<Document>);

impl State {
    /// The density that the soup was asked to have, if the job began with one.
    pub fn soup_density(&self) -> Option<f64> {
        self.seed.map(|_| self.given.get("--random").and_then(|given| given.parse().ok()).unwrap_or(DEFAULT_DENSITY))
    }

    /// The first and last generations.
    pub fn span(&self) -> Result<(BigUint, BigUint)> {
        let span = self.first.parse().ok().zip(self.last.parse().ok()).filter(|(first, last)| first <= last);
        span.ok_or_else(|| Error::input("the checkpoint has no valid generations"))
    }
}

impl Run {
    fn afresh(&self, budget: &Budget, client: &dyn Client) -> Result<Progress> {
        let (start, seed) = self.origin.open(budget, client)?;
        let first = &start.document.generation;
        let last = first + self.generations.clone().unwrap_or(DEFAULT_PATIENCE.into());
        format::check_digits(&last, "last generation")?;
        // A soup is known by its options, and by the rule that they turned out to mean.
        let blank = || Document { cells: Default::default(), ..start.document.clone() };
        let known = self
            .checkpointing
            .path()
            .map(|_| if self.origin.source().is_some() { start.document.clone() } else { blank() });
        let state = State {
            command: "run".into(),
            given: self.checkpointing.given.clone(),
            source: known.as_ref().map(checkpoint::fingerprint).transpose()?,
            seed,
            soup: None,
            first: first.to_string(),
            last: last.to_string(),
            searching: self.until_stable,
            fate: None,
            rows: self.records().then(Vec::new),
            finished: Some(false),
            is_restored: false,
        };
        Ok((state, start, None))
    }

    fn restored(&self, stored: Stored, budget: &Budget) -> Result<Progress> {
        let (job, worlds) = stored.read(budget)?;
        let no_run = || Error::input("the checkpoint holds no run");
        let (mut state, mut worlds): (State, _) =
            (serde_json::from_value(job).map_err(|_| no_run())?, worlds.into_iter());
        let start = match (worlds.next(), state.soup.take()) {
            (Some(world), _) => world.into(),
            (None, soup) => soup.ok_or_else(no_run)?.start()?,
        };
        if self.records() && state.rows.is_none() {
            return Err(Error::input("the checkpoint was made with no statistics, so it has no earlier rows"));
        } else if start.document.generation < state.span()?.0 {
            return Err(no_run());
        }
        Ok((State { finished: Some(false), is_restored: true, ..state }, start, worlds.next()))
    }

    /// Where the run begins: at its origin, or where a checkpoint of it left off.
    pub(super) fn progress(&self, budget: &Budget, client: &dyn Client) -> Result<Progress> {
        let resumed = self.checkpointing.resumed("run", budget)?;
        let progress = resumed.map_or_else(|| self.afresh(budget, client), |stored| self.restored(stored, budget))?;
        let State { command, given, source, .. } = &progress.0;
        let job = json!({ "command": command, "given": given, "source": source });
        let Some(stored) = self.checkpointing.earlier_try(&job, budget)? else { return Ok(progress) };
        drop(progress);
        let progress = self.restored(stored, budget)?;
        let reached = count::grouped(&progress.2.as_ref().unwrap_or(&progress.1.document).generation);
        client.notice(&format!("carrying on from the checkpoint, at generation {reached}"));
        Ok(progress)
    }
}
