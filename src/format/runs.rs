//! What the run-based readers share: a cursor over the pattern, the limits, and the check of each state.

use super::naming::States;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::geom::FLAT_LIMIT;
use crate::pattern::{Pattern, RunBuilder};

pub fn past_flat_limit(what: &str) -> Error {
    Error::limit(format!("the {what} is too large: the limit is 2^{}", FLAT_LIMIT.ilog2()))
}

/// Builds a pattern from counts, cells and row ends.
pub struct Cursor {
    builder: RunBuilder,
    states: States,
    /// The highest state so far, as the file has it.
    pub highest: u32,
    x: u64,
    y: u64,
    /// The digits read since the last cell. A count may be split across lines.
    count: u64,
}

impl Cursor {
    pub fn new(states: States, budget: &Budget) -> Self {
        Self { builder: RunBuilder::new(states.planes(), budget), states, highest: 0, x: 0, y: 0, count: 0 }
    }

    #[inline]
    pub fn digit(&mut self, byte: u8) -> Result<()> {
        self.count = self.count * 10 + u64::from(byte - b'0');
        if self.count > FLAT_LIMIT as u64 { Err(past_flat_limit("count")) } else { Ok(()) }
    }

    #[inline]
    pub fn cells(&mut self, state: u32) -> Result<()> {
        let length = std::mem::take(&mut self.count).max(1);
        if self.x + length > FLAT_LIMIT as u64 {
            return Err(past_flat_limit("row"));
        }
        if state != 0 {
            self.highest = self.highest.max(state);
            self.builder.add(self.x, self.y, length, self.states.meaning(state)?)?;
        }
        self.x += length;
        Ok(())
    }

    /// Whether a count is waiting for its cells.
    pub fn is_counting(&self) -> bool {
        self.count > 0
    }

    pub fn end_row(&mut self) -> Result<()> {
        (self.x, self.y) = (0, self.y + std::mem::take(&mut self.count).max(1));
        if self.y > FLAT_LIMIT as u64 { Err(past_flat_limit("number of rows")) } else { Ok(()) }
    }

    /// How many rows have been begun.
    pub fn rows(&self) -> u64 {
        self.y + u64::from(self.x > 0)
    }

    pub fn check_memory(&self) -> Result<()> {
        self.builder.check()
    }

    pub fn finish(self) -> Result<Pattern> {
        self.builder.finish()
    }
}

pub fn unexpected(byte: u8, format: &str) -> Error {
    let shown = if byte.is_ascii_graphic() { format!("'{}'", char::from(byte)) } else { format!("0x{byte:02x}") };
    Error::input(format!("the character {shown} has no meaning in {format} cells"))
}
