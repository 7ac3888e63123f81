//! Writes a matrix of states as text. `board` reads it.

use crate::error::Result;
use std::io::Write;

pub fn write_row(row: &[u8], separator: u8, out: &mut impl Write) -> Result<()> {
    for (column, &state) in row.iter().enumerate() {
        let end = if column + 1 < row.len() { separator } else { b'\n' };
        if state < 10 { out.write_all(&[b'0' + state, end]) } else { write!(out, "{state}{}", char::from(end)) }?;
    }
    Ok(())
}
