//! Runs, searches and censuses, as the command line, the window and the library ask for them.
//!
//! A job checks all of its paths before any work, keeps to one budget, and writes every output that it can however it
//! ends. It prints nothing: what it has to say goes to its [`Client`].

pub mod bench;
mod census;
mod checkpoints;
mod deliver;
mod filming;
mod find;
pub mod history;
mod identify;
mod identity;
pub mod paths;
mod rows;
mod run;
mod slabs;
mod state;
#[cfg(feature = "cli")]
pub mod sweep;
pub mod verify;

pub use census::{Counted, Soups, count_world, merge, read_census, save_census};
pub use checkpoints::Checkpointing;
pub use filming::{PictureOptions, STILL_SIDE};
pub use find::open;
pub use identify::{identify, identify_source};
pub use run::{Out, Run, Summary};
pub use state::{DEFAULT_PATIENCE, Recipe};

use crate::budget::Budget;
use crate::engine::Start;
use crate::error::{Error, Result};
use crate::format::{self, Document, Format};
use crate::source::{AskedNoise, Opened, Request};
use paths::{FileKind, Paths};
use std::io::Write;
use std::path::{Path, PathBuf};

/// Whoever asked for a job.
pub trait Client: Sync {
    /// Something that the user should be told.
    fn notice(&self, _text: &str) {}

    /// The share of the work that is done. It is called often, and `text` is only worth making now and then.
    fn progress(&self, _share: f64, _text: &dyn Fn() -> String) {}

    /// Lends `fill` the stream that results go to when they go to no file.
    fn pipe(&self, _fill: &mut dyn FnMut(&mut dyn Write) -> Result<()>) -> Result<()> {
        Err(Error::input("there is no stream to write to"))
    }
}

/// A client that only wants the result.
pub struct Silent;

impl Client for Silent {}

/// One of several shares of a job.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// From 1, or from 0.
    pub index: u64,
    pub count: u64,
}

impl Default for Shard {
    fn default() -> Self {
        Shard { index: 1, count: 1 }
    }
}

impl Shard {
    /// Its share of so many things, as `[first, end)`.
    fn of(self, things: u64) -> [u64; 2] {
        let share = self.index.checked_sub(1).unwrap_or(self.count - 1);
        [share, share + 1].map(|share| (u128::from(things) * u128::from(share) / u128::from(self.count)) as u64)
    }
}

/// The world that a job starts from.
#[derive(Clone, Debug)]
pub enum Origin {
    /// A file or a name, or with neither a soup.
    Named(Option<PathBuf>, Request),
    World(Document),
}

impl Origin {
    fn source(&self) -> Option<&Path> {
        match self {
            Origin::Named(source, _) => source.as_deref(),
            Origin::World(_) => None,
        }
    }

    /// Where the source is read from. Standard input may be a file too.
    fn file(&self) -> Option<&Path> {
        self.source().map(|source| if source == "-" { "/dev/stdin".as_ref() } else { source })
    }

    fn rule_file(&self) -> Option<&Path> {
        match self {
            Origin::Named(_, request) => request.rules.chosen.as_ref()?.path(),
            Origin::World(_) => None,
        }
    }

    /// The noise as it was asked for, with its seed unless that is to be drawn.
    fn noise(&self) -> Option<AskedNoise> {
        match self {
            Origin::Named(_, Request { noise, seed, .. }) => {
                noise.is_given().then_some(AskedNoise { seed: noise.seed.or(*seed), ..*noise })
            }
            Origin::World(world) => world.noise.map(AskedNoise::from),
        }
    }

    /// What [`Self::open`] gives, if the cells can be left in their file: see [`Request::open_unread`].
    fn open_unread(&self, budget: &Budget) -> Result<Option<(Start, Option<u64>)>> {
        let Origin::Named(Some(source), request) = self else { return Ok(None) };
        let opened = Request { budget: budget.clone(), ..request.clone() }.open_unread(source)?;
        Ok(opened.map(|opened| (opened.start, opened.seed)))
    }

    /// The world, and the seed if it is a soup or has noise.
    pub fn open(&self, budget: &Budget, client: &dyn Client) -> Result<(Start, Option<u64>)> {
        match self {
            Origin::World(world) => Ok((world.clone().into(), None)),
            Origin::Named(source, request) => {
                let Opened { start, seed, warnings, .. } =
                    open(source.as_deref(), &Request { budget: budget.clone(), ..request.clone() })?;
                warnings.iter().for_each(|warning| client.notice(&format!("warning: {warning}")));
                Ok((start, seed))
            }
        }
    }
}

/// Saves a world as a pattern file, unless a file of another kind is there. `tell` is given the bytes so far.
pub fn save(world: &Document, path: &Path, budget: &Budget, tell: &dyn Fn(u64)) -> Result<()> {
    Paths::default().writes("the pattern", Some(path), FileKind::of(Format::of(path)?.0)).check()?;
    format::save_counting(world, path, &budget.less(world.cells.bytes()), tell)
}

/// How a job ends: with what cut it short, or else with its first failure. The client is told of the other failures.
fn ending(cut_short: Option<Error>, failures: Vec<Error>, client: &dyn Client) -> Result<()> {
    let mut errors = cut_short.into_iter().chain(failures);
    let first = errors.next();
    errors.for_each(|error| client.notice(&error.to_string()));
    first.map_or(Ok(()), Err)
}
