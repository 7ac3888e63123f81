//! Writes a matrix of states as text. `board` reads it.

use crate::budget::Budget;
use crate::error::Result;
use crate::geom::Rect;
use crate::pattern::Pattern;
use std::io::Write;

pub fn write(cells: &Pattern, area: &Rect, separator: u8, out: &mut impl Write, budget: &Budget) -> Result<()> {
    cells.for_each_row(area, budget, |row| {
        for (column, &state) in row.iter().enumerate() {
            let end = if column + 1 < row.len() { separator } else { b'\n' };
            if state < 10 { out.write_all(&[b'0' + state, end]) } else { write!(out, "{state}{}", char::from(end)) }?;
        }
        Ok(())
    })
}
