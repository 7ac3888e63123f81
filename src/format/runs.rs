//! What the run-based readers share: a cursor over the pattern, the limits, and the check of each state.

use super::naming::States;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::geom::FLAT_LIMIT;
use crate::pattern::{Pattern, RunBuilder};

pub fn past_flat_limit(what: &str) -> Error {
    Error::limit(format!("the {what} is too large: the limit is 2^{}", FLAT_LIMIT.ilog2()))
}

/// For each byte, [`DIGIT`] with its value, [`CELLS`] with their state, or else 0.
pub type Spelling = [u8; 256];
const DIGIT: u8 = 0x40;
const CELLS: u8 = 0x80;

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

    /// How each byte is read by [`Self::short_runs`], given the letters of the lowest states.
    pub fn spelling(&self, letters: &[(u8, u8)]) -> Spelling {
        let mut spelling = [0; 256];
        (0..10).for_each(|digit| spelling[usize::from(b'0' + digit)] = DIGIT | digit);
        for &(letter, state) in letters {
            spelling[usize::from(letter)] = self.code_of(state);
        }
        spelling
    }

    /// What a [`Spelling`] has for a letter that means `state`.
    pub fn code_of(&self, state: u8) -> u8 {
        let is_short = state < 4 && self.states.meaning(state.into()).is_ok_and(|meaning| meaning == state);
        if is_short { CELLS | state } else { 0 }
    }

    /// Reads short runs in the lowest states for as long as they last, and returns how many bytes they took. Soups are
    /// little else, and a branch on what comes next would be guessed wrong half the time, so there is none.
    pub fn short_runs(&mut self, bytes: &[u8], spelling: &Spelling) -> Result<usize> {
        if self.x > FLAT_LIMIT as u64 / 2 {
            return Ok(0);
        }
        let mut column = self.x / 32;
        let mut filled = self.x % 32;
        let mut count = self.count;
        let mut words = [0u64; 2];
        let mut highest = 0;
        let mut taken = 0;
        for &byte in bytes {
            let code = spelling[usize::from(byte)];
            if code == 0 || count > 32 {
                break;
            }
            let is_cells = u64::from(code / CELLS).wrapping_neg();
            let value = u64::from(code % DIGIT);
            let length = count.max(1) & is_cells;
            let run = ((1u64 << length) - 1) << filled;
            words = [words[0] | run & (value & 1).wrapping_neg(), words[1] | run & (value >> 1 & 1).wrapping_neg()];
            count = (count * 10 + value) & !is_cells;
            filled += length;
            highest = highest.max(value & is_cells);
            taken += 1;
            if filled >= 32 {
                self.builder.add_words(column, self.y, words.map(|word| word as u32))?;
                column += 1;
                filled -= 32;
                words = words.map(|word| word >> 32);
            }
        }
        self.x = 32 * column + filled;
        self.count = count;
        self.highest = self.highest.max(highest as u32);
        self.builder.add_words(column, self.y, words.map(|word| word as u32)).map(|()| taken)
    }

    /// Whether a count is waiting for its cells.
    pub fn is_counting(&self) -> bool {
        self.count > 0
    }

    pub fn end_row(&mut self) -> Result<()> {
        (self.x, self.y) = (0, self.y + std::mem::take(&mut self.count).max(1));
        if self.y > FLAT_LIMIT as u64 { Err(past_flat_limit("number of rows")) } else { Ok(()) }
    }

    /// How many cells the present row has.
    pub fn column(&self) -> u64 {
        self.x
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
