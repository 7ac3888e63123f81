//! The generations at which a run is looked at.

use crate::error::{Error, Result};

/// The end of a run; or its start, every so many generations after that, and its end.
#[derive(Clone, Copy, Debug)]
pub struct Frames {
    pub generations: u64,
    pub every: Option<u64>,
}

impl Frames {
    pub fn new(generations: u64, every: Option<u64>) -> Result<Frames> {
        match every {
            Some(0) => Err(Error::input("the generations between frames must be 1 or more")),
            _ => Ok(Frames { generations, every }),
        }
    }

    pub fn count(&self) -> u64 {
        self.every.map_or(1, |every| self.generations.div_ceil(every).saturating_add(1))
    }

    /// The generations that are stepped before each frame.
    pub fn gaps(self) -> impl Iterator<Item = u64> {
        (0..self.count()).map(move |frame| match (self.every, frame) {
            (None, _) => self.generations,
            (Some(_), 0) => 0,
            (Some(every), _) => every.min(self.generations - (frame - 1) * every),
        })
    }
}
