//! Writes plaintext `.cells` files: `!` comments, then a character for each cell. `board` reads them.

use super::{Document, info};
use crate::error::{Error, Result};
use crate::geom::Point;
use std::io::{Read, Write};

/// The largest bounding box that is written, in cells.
const LARGEST_AREA: f64 = (1u64 << 34) as f64;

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
        let dead = std::io::repeat(b'.').take((run.x - x) as u64);
        let alive = std::io::repeat(b'O').take(run.length as u64);
        (x, y) = (run.x + run.length, run.y);
        Ok(std::io::copy(&mut dead.chain(alive), out).map(drop)?)
    })?;
    Ok(writeln!(out)?)
}
