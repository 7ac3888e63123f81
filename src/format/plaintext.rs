//! Plaintext `.cells` files: `!` comments, then a character for each cell.

use super::lines::{Line, Lines};
use super::runs::{Cursor, unexpected};
use super::{Document, Parsed, info};
use crate::error::{Error, Result};
use crate::geom::Point;
use std::io::{Read, Write};

/// The largest bounding box that is written, in cells.
const LARGEST_AREA: f64 = (1u64 << 34) as f64;

pub fn read(lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    let mut cursor = Cursor::new(parsed);
    let mut line = Line::default();
    while lines.next(&mut line)? {
        let text = line.text();
        if !line.continued && text.starts_with(['!', '#']) {
            lines.put_back(std::mem::take(&mut line));
            parsed.read_comment(&lines.next_text()?.unwrap_or_default()[1..])?;
            continue;
        }
        for byte in text.bytes() {
            match byte {
                b'.' => cursor.cells(0)?,
                b'O' | b'o' | b'*' | b'X' => cursor.cells(1)?,
                _ => return Err(unexpected(byte, "plaintext")),
            }
        }
        cursor.check_memory()?;
        if !line.unfinished {
            cursor.end_row()?;
        }
    }
    parsed.cells = cursor.finish();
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
        return Err(Error::limit("the pattern is too large for plaintext; save it as .rle or .mc"));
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
