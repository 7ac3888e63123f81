//! The size of a board as its rows come in, and the empty lines between them.

use crate::error::{Error, Result};

#[derive(Default)]
pub struct Outline {
    /// The most cells that a row has had.
    pub width: u64,
    pub height: u64,
    /// The fewest fields that a row has had.
    shortest: Option<u64>,
    /// The rows since the last empty line, and those of each block above that. Equal heights are listed once.
    block: u64,
    blocks: Vec<u64>,
    /// The number of the first empty line below a row.
    first_gap: u64,
}

impl Outline {
    /// Adds a row of so many `fields`, of which the last that is written out is the `cells`th.
    pub fn add_row(&mut self, cells: u64, fields: u64) {
        self.width = self.width.max(cells);
        self.shortest = Some(self.shortest.map_or(fields, |shortest| shortest.min(fields)));
        self.height += 1;
        self.block += 1;
    }

    /// [`Self::add_row`], unless the row has another length than those above it.
    pub fn add_equal_row(&mut self, cells: u64, fields: u64) -> Result<()> {
        if self.shortest.is_some_and(|shortest| cells > shortest || fields < self.width) {
            return Err(Error::input(format!("this row has {cells} cells, and those above it have {}", self.width)));
        }
        self.add_row(cells, fields);
        Ok(())
    }

    pub fn has_equal_rows(&self) -> bool {
        self.shortest.is_none_or(|shortest| shortest >= self.width)
    }

    pub fn add_empty_line(&mut self, number: u64) {
        if self.blocks.is_empty() {
            self.first_gap = number;
        }
        if self.block > 0 && self.blocks.len() < 2 && !self.blocks.contains(&self.block) {
            self.blocks.push(self.block);
        }
        self.block = 0;
    }

    /// The number of the first empty line that stands between rows, and the height of the blocks that such lines part,
    /// if they all have the same.
    pub fn gap(&self) -> Option<(u64, Option<u64>)> {
        let &first = self.blocks.first().filter(|&&first| first < self.height)?;
        let are_equal = self.blocks.len() == 1 && [0, first].contains(&self.block);
        Some((self.first_gap, are_equal.then_some(first)))
    }
}

pub fn several_boards() -> Error {
    Error::input("this empty line parts boards of one size; give each its own file, or take the line out")
}

pub fn unclear_gap() -> Error {
    Error::input("this empty line may be a dead row or only a gap; write the row out, or take the line out")
}
