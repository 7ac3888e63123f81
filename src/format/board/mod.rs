//! Cells as people and programs write them down with no header: a drawing, a matrix, or a list of positions.
//!
//! The first lines decide the [`Layout`]. Above its first row stand only comments, and titles that could not be rows.
//! From there on every line is a row, a comment or empty, and anything else is an error.

mod brackets;
mod drawing;
mod field;
mod layout;
mod matrix;
mod outline;
mod positions;
mod sample;
mod symbols;

use super::lines::{Line, Lines};
use super::{Parsed, detect};
use crate::error::{Error, Result, quoted};
pub use field::Field;
use field::Split;
use layout::Layout;
use positions::Columns;

fn no_pattern(head: &[Line]) -> Error {
    let first = head.iter().map(Line::text).find(|text| !text.is_empty());
    let found = first.map_or(String::new(), |text| format!(" (it begins {})", quoted(&text)));
    Error::input(format!(
        "found no pattern{found}; the formats are RLE, plaintext, Life 1.05 and 1.06, macrocell, MCell, apgcode, \
         .npy, PBM, PNG, a grid of states or of two symbols, and a list of positions"
    ))
}

/// Reads the file whose first lines are `head`.
pub fn read(head: &[Line], lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    parsed.take_stated_rule(head)?;
    let Some(start) = head.iter().position(|line| brackets::opens(&line.text())) else {
        return read_rows(head, lines, parsed);
    };
    // A list that opens below the first row is a bad row.
    if Layout::find(&head[..start], parsed).is_ok_and(|layout| layout.is_some()) {
        return read_rows(head, lines, parsed);
    }
    parsed.read_preamble(head[start].number, lines)?;
    brackets::unfold(lines, &parsed.budget)?;
    read_rows(&detect::head(lines)?.0, lines, parsed)
}

fn read_rows(head: &[Line], lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    if let Some(columns) = Columns::under_heading(head, lines, parsed)? {
        return columns.read(lines, parsed);
    }
    let layout = Layout::find(head, parsed)?.ok_or_else(|| no_pattern(head))?;
    let (above, rows) = head.split_at(layout.start);
    let has_titles = parsed.read_preamble(rows[0].number, lines)?;
    if let Some(columns) = Columns::of_pairs(&layout, above, rows, parsed)? {
        return columns.read(lines, parsed);
    }
    if parsed.alive_symbol().is_some() {
        parsed.alive = None;
    }
    let writes_dead = match layout.split {
        Split::Characters => drawing::read(layout, rows, lines, parsed).map(|()| false),
        _ => matrix::read(layout, above, rows, lines, parsed),
    }?;
    let highest = parsed.cells.highest_state();
    parsed.naming.states()?.meaning(highest.into())?;
    // A rule of dashes or a line of commas under some prose is no board.
    let is_table = writes_dead && parsed.array_size().is_some_and(|(_, height)| height > 1);
    if parsed.cells.is_empty() && has_titles && !is_table {
        return Err(parsed.naming.blame(head[0].number, no_pattern(head)));
    }
    Ok(())
}
