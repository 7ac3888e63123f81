//! Plaintext `.cells` files: `!` comments, then a character for each cell, which old files let a count repeat.

use super::lines::{Line, Lines};
use super::naming::States;
use super::runs::{Cursor, unexpected};
use super::{Document, Parsed, info};
use crate::error::{Error, Result};
use crate::geom::Point;
use std::io::{Read, Write};

/// The largest bounding box that is written, in cells.
const LARGEST_AREA: f64 = (1u64 << 34) as f64;
/// How many lines are looked through for the file's indentation.
const LOOK_AHEAD: usize = 100;

fn stray_count() -> Error {
    Error::input("a count in plaintext cells must be followed by . or O")
}

/// The indentation of the first row that starts with a dot. A file with none draws its dead cells as blanks.
fn first_margin(lines: &mut Lines) -> Result<usize> {
    for distance in 0..LOOK_AHEAD {
        if let Some(line) = lines.look_ahead(distance)?.filter(|line| line.text().starts_with('.')) {
            return Ok(line.indentation());
        }
    }
    Ok(0)
}

pub fn read(lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    let (mut cursor, mut margin) = (Cursor::new(States::two(), &parsed.budget), first_margin(lines)?);
    let mut line = Line::default();
    while lines.next(&mut line)? {
        let text = line.text();
        if !line.continued && text.starts_with(['!', '#']) {
            lines.put_back(std::mem::take(&mut line));
            parsed.read_comment(&lines.next_text()?.unwrap_or_default()[1..], lines.number())?;
            continue;
        }
        // Blanks are dead cells, but for those that only indent the row.
        if !line.continued && text.starts_with('.') {
            margin = line.indentation();
        }
        let indent = if line.continued { 0 } else { margin.min(line.indentation()) };
        let row = match line.continued || line.unfinished {
            true => line.bytes[indent..].to_vec(),
            false => [&line.bytes[indent..line.indentation()], text.as_bytes()].concat(),
        };
        for byte in row {
            match byte {
                b'0'..=b'9' => cursor.digit(byte)?,
                b'.' => cursor.cells(0)?,
                b' ' | b'\t' if !cursor.is_counting() => cursor.cells(0)?,
                b'O' | b'o' | b'*' | b'X' => cursor.cells(1)?,
                _ if cursor.is_counting() => return Err(stray_count()),
                _ => return Err(unexpected(byte, "plaintext")),
            }
        }
        if cursor.is_counting() && !line.unfinished {
            return Err(stray_count());
        }
        cursor.check_memory()?;
        if !line.unfinished {
            cursor.end_row()?;
        }
    }
    parsed.cells = cursor.finish()?;
    parsed.place_by_own_size();
    Ok(())
}

pub fn write(document: &Document, out: &mut impl Write) -> Result<()> {
    let corner = document.cells.bounds().map_or_else(Point::default, |bounds| bounds.corner());
    let Some(span) = document.cells.flat_bounds(&corner)? else {
        info::write_comments(document, None, "!", out)?;
        return Ok(writeln!(out, ".")?);
    };
    if span.area() > LARGEST_AREA {
        return Err(Error::limit("the pattern is too large for plaintext, unlike for .rle or .mc"));
    }
    let placed = corner != Point::default() || !document.grid.is_plane();
    info::write_comments(document, placed.then_some(&corner), "!", out)?;
    let (mut x, mut y) = (0, 0);
    document.cells.for_each_run(&corner, |run| {
        for row in y..run.y {
            out.write_all(if row == y { b"\n" } else { b".\n" })?;
            x = 0;
        }
        let (dead, alive) =
            (std::io::repeat(b'.').take((run.x - x) as u64), std::io::repeat(b'O').take(run.length as u64));
        (x, y) = (run.x + run.length, run.y);
        Ok(std::io::copy(&mut dead.chain(alive), out).map(drop)?)
    })?;
    Ok(writeln!(out)?)
}
