//! How far a run has got, as its checkpoint stores it.

use super::identity::{Cells, Identity, Task, check_option};
use super::{Client, Origin, Run};
use crate::budget::Budget;
use crate::count;
use crate::engine::{Options, Start, Unread};
use crate::error::{Error, Result};
use crate::format::checkpoint::{Decimal, Stored, StoredRule};
use crate::format::{self, Document};
use crate::geom::{Grid, Rect};
use crate::noise::Noise;
use crate::platform::IS_BROWSER;
use crate::soup::Soup;
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

/// How far a search for stability looks if it is not told.
pub const DEFAULT_PATIENCE: u64 = 1_000_000;
/// A soup of up to this many 32×32 squares is made and saved at once.
const SMALL_SOUP: f64 = 20_000.0;

/// A soup that has not been made yet. It stands in for a large one in a job's first checkpoint.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recipe {
    rule: StoredRule,
    size: (u64, u64),
    seed: u64,
    density: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    noise: Option<Noise>,
}

impl Recipe {
    pub fn of(start: &Start) -> Option<Recipe> {
        let (area, soup) = start.soup.as_ref()?;
        let size = (area.width().try_into().ok()?, area.height().try_into().ok()?);
        Some(Recipe {
            rule: StoredRule::of(&start.document),
            size,
            seed: soup.seed(),
            density: soup.density(),
            noise: start.document.noise,
        })
    }

    pub(super) fn is_large(&self) -> bool {
        self.size.0.div_ceil(32) as f64 * self.size.1.div_ceil(32) as f64 > SMALL_SOUP
    }

    pub fn start(&self) -> Result<Start> {
        let document = Document { noise: self.noise, ..self.rule.blank()? };
        let area = Rect::centred(self.size.0, self.size.1);
        let sides = 1..=Grid::LONGEST_SIDE;
        if !sides.contains(&self.size.0) || !sides.contains(&self.size.1) || !document.grid.holds(&area) {
            return Err(Error::input("the checkpoint's soup does not fit its grid"));
        }
        let soup = Soup::new(self.seed, self.density)?.under(&document.rule);
        Ok(Start { soup: Some((area, soup)), ..document.into() })
    }
}

/// The part of a checkpoint that is not a world. Big numbers are decimal strings.
#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    pub command: String,
    pub identity: Identity,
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
    pub finished: bool,
    /// Whether it came from a checkpoint.
    #[serde(skip)]
    pub is_restored: bool,
}

/// A run's state, its world, and how far an interrupted search had got.
pub type Progress = (State, Start, Option<Document>);

impl State {
    /// The density that the soup was asked to have, if the job began with one.
    pub fn soup_density(&self) -> Option<f64> {
        if let Cells::Soup { density, .. } = self.identity.cells { Some(density) } else { None }
    }

    /// The generations between samples, if the job was told that when it began.
    pub fn every(&self) -> Option<BigUint> {
        if let Task::Run { every: Some(every), .. } = &self.identity.task { Some(every.0.clone()) } else { None }
    }

    /// The first and last generations.
    pub fn span(&self) -> Result<(BigUint, BigUint)> {
        let span = self.first.parse().ok().zip(self.last.parse().ok()).filter(|(first, last)| first <= last);
        span.ok_or_else(|| Error::input("the checkpoint has no valid generations"))
    }
}

impl Run {
    /// An array stays in its file if the world is to be split, or if it is too large to hold and `auto` can split it.
    fn open(&self, options: &Options, client: &dyn Client) -> Result<(Start, Option<u64>)> {
        let budget = &options.budget;
        if options.is_split()? {
            return self.origin.open_unread(budget)?.map_or_else(|| self.origin.open(budget, client), Ok);
        }
        match self.origin.open(budget, client) {
            Err(error) if !IS_BROWSER && error.is_too_large() => {
                let unread = self.origin.open_unread(budget).ok().flatten();
                unread.filter(|(start, _)| options.all_cards(&start.document.grid).is_some()).ok_or(error)
            }
            opened => opened,
        }
    }

    fn afresh(&self, options: &Options, client: &dyn Client) -> Result<Progress> {
        let (start, seed) = self.open(options, client)?;
        let first = &start.document.generation;
        let generations = self.generations.clone().unwrap_or(DEFAULT_PATIENCE.into());
        let last = first + &generations;
        format::check_digits(&last, "last generation")?;
        let every = self.every.clone().map(Decimal);
        let identity = Identity {
            task: Task::Run { generations: Decimal(generations), until_stable: self.until_stable, every },
            rule: StoredRule::of(&start.document),
            cells: Cells::of(&self.origin, &start, self.checkpointing.path().is_some())?,
            noise: self.origin.noise(),
        };
        let state = State {
            command: "run".into(),
            identity,
            seed,
            soup: None,
            first: first.to_string(),
            last: last.to_string(),
            searching: self.until_stable,
            fate: None,
            rows: self.records().then(Vec::new),
            finished: false,
            is_restored: false,
        };
        Ok((state, start, None))
    }

    fn restored(&self, mut stored: Stored, budget: &Budget) -> Result<Progress> {
        let unread = stored.take_parts()?.map(Unread::Parts);
        let (job, worlds) = stored.read(budget)?;
        let no_run = || Error::input("the checkpoint holds no run");
        let mut state: State = serde_json::from_value(job).map_err(|_| no_run())?;
        let mut worlds = worlds.into_iter();
        let start = match (worlds.next(), state.soup.take()) {
            (Some(world), _) => Start { unread, ..world.into() },
            (None, soup) => soup.ok_or_else(no_run)?.start()?,
        };
        if self.records() && state.rows.is_none() {
            return Err(Error::input("the checkpoint was made with no statistics, so it has no earlier rows"));
        } else if start.document.generation < state.span()?.0 {
            return Err(no_run());
        }
        Ok((State { finished: false, is_restored: true, ..state }, start, worlds.next()))
    }

    /// Refuses any option that is not that of the job to be resumed, whose soup has `seed` if it has one.
    fn check_options(&self, job: &Identity, seed: Option<u64>) -> Result<()> {
        let Task::Run { generations, until_stable, every } = &job.task else { return check_option("command", false) };
        check_option("number of generations", self.generations.as_ref().is_none_or(|given| *given == generations.0))?;
        check_option("way to end", *until_stable || !self.until_stable)?;
        check_option("interval", self.every.is_none() || self.every.clone().map(Decimal) == *every)?;
        match &self.origin {
            Origin::Named(source, request) => job.check_world(source.as_deref(), request, seed),
            Origin::World(_) => Ok(()),
        }
    }

    /// Where the run begins: at its origin, or where a checkpoint of it left off.
    pub(super) fn progress(&self, options: &Options, client: &dyn Client) -> Result<Progress> {
        // A page's jobs have no checkpoints, and this leaves the code for them out of it.
        if IS_BROWSER {
            return self.afresh(options, client);
        }
        let budget = &options.budget;
        let resumed =
            self.checkpointing.resumed("run", budget, |job, state| self.check_options(job, state["seed"].as_u64()))?;
        let progress = resumed.map_or_else(|| self.afresh(options, client), |stored| self.restored(stored, budget))?;
        let Some(stored) = self.checkpointing.earlier_try(&progress.0.identity, budget)? else { return Ok(progress) };
        drop(progress);
        let progress = self.restored(stored, budget)?;
        let reached = count::grouped(&progress.2.as_ref().unwrap_or(&progress.1.document).generation);
        client.notice(&format!("carrying on from the checkpoint, at generation {reached}"));
        Ok(progress)
    }
}
