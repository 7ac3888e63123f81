//! What the leader and the workers of a split engine tell each other. Spans count from the whole grid's anchor.

use super::Plan;
use crate::budget::Budget;
use crate::error::Reported;
use crate::format::parts::{Part, Parts};
use crate::format::{Document, checkpoint};
use crate::geom::{Grid, Span};
use crate::pattern::{BitRows, Pattern};
use crate::rule::Rule;
use crate::soup::Soup;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use std::ffi::OsString;

/// A world or some cells. Between processes it travels as a checkpoint.
#[derive(Clone)]
pub struct Parcel(pub Box<Document>);

impl Parcel {
    pub fn of_cells(cells: Pattern) -> Parcel {
        Parcel(Box::new(Document { cells, ..Document::new(Rule::life(), Grid::PLANE) }))
    }
}

impl Serialize for Parcel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&checkpoint::to_bytes(&self.0).map_err(ser::Error::custom)?)
    }
}

impl<'a> Deserialize<'a> for Parcel {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Parcel, D::Error> {
        let world = checkpoint::from_bytes(Deserialize::deserialize(deserializer)?, &Budget::boundless());
        world.map(|world| Parcel(Box::new(world))).map_err(de::Error::custom)
    }
}

/// Every worker gets each command, and answers it once.
#[derive(Clone)]
#[cfg_attr(feature = "mpi", derive(Serialize, Deserialize))]
pub enum Command {
    /// The first: the world without its cells, and whether those will fill its grid.
    Offer {
        world: Parcel,
        is_full: bool,
    },
    /// Measure the device's speed under the world's rule.
    Time,
    /// Start empty engines, for a run of about this length.
    Start {
        plan: Plan,
        generations: u64,
    },
    WarmUp(u64),
    Fill {
        area: Span,
        soup: Soup,
    },
    /// Each area lies in one stretch of the own rows of the section with that index.
    Write(Vec<(usize, Span, Parcel)>),
    Load(Parts),
    Step(u64),
    Read(Span),
    /// The statistics of so many planes.
    Measure(usize),
    /// A raster's values for some blocks in the grid.
    Shade {
        blocks: Span,
        scale: u32,
    },
    /// Write the slab to this file.
    Save(OsString),
    CountUpdates,
}

impl Command {
    /// Whether the world is still whole if this fails.
    pub fn only_looks(&self) -> bool {
        matches!(self, Self::Read(_) | Self::Save(_) | Self::CountUpdates)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Offer {
    /// `None` for the CPU.
    pub adapter: Option<String>,
    /// Workers with the same hardware are equally fast.
    pub hardware: String,
    /// The share of the world that it has memory for.
    pub room: f64,
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Done,
    Offer(Offer),
    /// Cell updates a second.
    Speed(f64),
    Started {
        kernel: Option<String>,
    },
    Stepped {
        generations: u64,
        seconds: f64,
    },
    Cells(Vec<Parcel>),
    Stats {
        population: u64,
        bounds: Option<Span>,
    },
    /// Some of the blocks, with what this worker's cells add to each.
    Shades(Vec<(Span, Vec<u32>)>),
    Saved(Part),
    Updates(f64),
    /// A command that [only looks](Command::only_looks) has failed.
    Refused(Reported),
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub worker: usize,
    pub answer: Answer,
    /// What its engines hold now.
    pub bytes: f64,
    pub tiles: usize,
    /// Whether a signal has asked its process to stop.
    pub is_asked_to_stop: bool,
}

#[cfg_attr(feature = "mpi", derive(Serialize, Deserialize))]
pub enum Letter {
    Command(Command),
    /// Rows for the halo of the section with this index.
    Halo(usize, BitRows),
    /// The world is no longer wanted.
    End,
    Reply(Reply),
    /// The worker with this index has lost its slab, and has ended.
    Failure(usize, Reported),
}
