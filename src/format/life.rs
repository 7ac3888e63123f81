//! Life 1.05 (blocks of `.` and `*`) and Life 1.06 (one cell a line).

use super::lines::{Lines, strip_prefix};
use super::runs::{past_flat_limit, unexpected};
use super::writing::too_large_for;
use super::{Document, LARGEST_FILE, Parsed, Placement, info, position};
use crate::error::Result;
use crate::geom::Point;
use crate::pattern::CellBuilder;
use std::io::Write;

fn flat_position(text: &str) -> Result<(i64, i64)> {
    position(text)?.flat().ok_or_else(|| past_flat_limit("coordinate"))
}

/// Reads the `#` lines that both formats share, and hands every other line to `cell_line`.
fn read(
    lines: &mut Lines,
    parsed: &mut Parsed,
    mut cell_line: impl FnMut(&str, &mut CellBuilder) -> Result<()>,
) -> Result<()> {
    let mut cells = CellBuilder::new(1, &parsed.budget);
    while let Some(text) = lines.next_text()? {
        if let Some(rule) = strip_prefix(&text, "#R") {
            parsed.naming.name(rule, lines.number())?;
        } else if let Some(comment) = strip_prefix(&text, "#D").or_else(|| strip_prefix(&text, "#C")) {
            parsed.read_comment(comment.strip_prefix(' ').unwrap_or(comment), lines.number())?;
        } else if !text.starts_with('#') || strip_prefix(&text, "#P").is_some() {
            cell_line(&text, &mut cells)?;
        } else if strip_prefix(&text, "#Life").is_none() {
            parsed.read_tagged(&text[1..], lines.number())?;
        }
    }
    parsed.cells = cells.finish()?;
    parsed.placement = Placement::At(Point::default());
    Ok(())
}

pub fn read_blocks(lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    let mut left = 0;
    let mut y = 0;
    read(lines, parsed, |text, cells| {
        if let Some(corner) = strip_prefix(text, "#P") {
            (left, y) = if corner.is_empty() { (0, 0) } else { flat_position(corner)? };
            return Ok(());
        }
        for (x, byte) in (left..).zip(text.bytes()) {
            match byte {
                b'*' | b'O' | b'o' => cells.add(x, y, 1)?,
                b'.' => {}
                _ => return Err(unexpected(byte, "Life 1.05")),
            }
        }
        // A dead row is written as one dot, so a blank line is only spacing.
        y += i64::from(!text.is_empty());
        Ok(())
    })
}

pub fn read_points(lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    read(lines, parsed, |text, cells| {
        if !text.is_empty() {
            let (x, y) = flat_position(text)?;
            cells.add(x, y, 1)?;
        }
        Ok(())
    })
}

pub fn write(document: &Document, out: &mut impl Write) -> Result<()> {
    // The shortest line is "0 0".
    if document.cells.population() > (LARGEST_FILE / 4).into() {
        return Err(too_large_for("for Life 1.06"));
    }
    writeln!(out, "#Life 1.06")?;
    info::write_comments(document, None, "#D ", out)?;
    document.cells.for_each_run(&Point::default(), |run| {
        (run.x..run.x + run.length).try_for_each(|x| Ok(writeln!(out, "{x} {}", run.y)?))
    })
}
