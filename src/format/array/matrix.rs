//! A matrix of states as text: CSV as spreadsheets, NumPy, pandas and R save it, or rows as people type them.

use super::layout::{Field, Layout, fields, filled, row_text, split};
use super::{no_state, state_of};
use crate::budget::Budget;
use crate::error::{Error, Result, quoted};
use crate::format::Parsed;
use crate::format::lines::{Line, Lines};
use crate::geom::Rect;
use crate::pattern::{Pattern, RowBuilder, array_size};
use crate::rule::Rule;
use std::io::Write;

impl Layout {
    /// Reads a row's states, and returns how many there are up to the last that is written out.
    fn read_row(&self, text: &[u8], rule: &Rule, states: &mut Vec<u8>) -> Result<usize> {
        let parts: Box<dyn Iterator<Item = &[u8]>> = match self.separator {
            Some(separator) => Box::new(split(text, separator)),
            None => Box::new(text.chunks(1)),
        };
        let (mut written, first, count) = (0, usize::from(self.labelled_rows) + self.margin, rule.states());
        states.clear();
        for (column, part) in parts.enumerate().skip(self.labelled_rows.into()) {
            let state = match Field::of(part) {
                Field::Empty if column < first => continue,
                Field::Empty => Ok(0),
                _ if column < first => Err(Error::input("this row starts further left than those above it")),
                Field::Word => Err(no_state(quoted(&Field::text(part)), rule)),
                Field::Number(value) => {
                    written = states.len() + 1;
                    state_of(value, count).ok_or_else(|| no_state(value, rule))
                }
            };
            states.push(state.map_err(|error| error.at(format!("column {}", column + 1)))?);
        }
        Ok(written)
    }

    pub fn read(mut self, lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
        let (rule, separator) = (parsed.naming.rule()?, self.separator.unwrap_or(b' '));
        let (mut builder, mut line, mut states) =
            (RowBuilder::new(rule.planes(), &parsed.budget), Line::default(), Vec::new());
        // The least and the most columns that the rows so far allow.
        let (mut width, mut widest, mut height) = (0, usize::MAX, 0);
        while lines.next_whole(&mut line, &parsed.budget)? {
            let Some(text) = row_text(&line, separator) else { continue };
            if self.numbered_columns {
                self.numbered_columns = filled(&fields(&text, separator)).is_empty();
                continue;
            }
            let written = self.read_row(&text, &rule, &mut states)?;
            if !self.writes_zeros {
                width = width.max(states.len());
            } else if written == 0 {
                continue;
            } else if written > widest || states.len() < width {
                return Err(Error::input(format!("this row has {written} cells, and those above it have {width}")));
            } else {
                (width, widest) = (width.max(written), widest.min(states.len()));
            }
            height += 1;
            builder.add(&states).and_then(|()| builder.end_row())?;
        }
        parsed.take_array(builder.finish()?, array_size(width.max(1), height.max(1usize))?);
        Ok(())
    }
}

pub fn write(cells: &Pattern, area: &Rect, separator: u8, out: &mut impl Write, budget: &Budget) -> Result<()> {
    cells.for_each_row(area, budget, |row| {
        for (column, &state) in row.iter().enumerate() {
            let end = if column + 1 < row.len() { separator } else { b'\n' };
            if state < 10 { out.write_all(&[b'0' + state, end]) } else { write!(out, "{state}{}", char::from(end)) }?;
        }
        Ok(())
    })
}
