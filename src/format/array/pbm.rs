//! Netpbm's bitmaps, in which 1 is black: `P1` with a digit for each pixel, and `P4` with a bit.

use super::{Alive, PIECE, check_nothing_follows, checked_size, read_exact};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::format::Parsed;
use crate::format::lines::{Line, Lines};
use crate::format::runs::unexpected;
use crate::geom::Rect;
use crate::pattern::{Pattern, RowBuilder, array_size, spread};
use std::io::{Read, Write};

/// The most bytes in a header, with its comments.
const LONGEST_HEADER: usize = 1 << 20;
/// How many lines of comment may stand above the size of a `P1` file.
const LOOK_AHEAD: usize = 1000;

/// Whether a `P1` file starts so many lines ahead. A pattern's title may be "P1" too, but no numbers follow that.
pub fn is_plain(lines: &mut Lines, start: usize) -> Result<bool> {
    let mut words: Vec<String> = Vec::new();
    for distance in start..start + LOOK_AHEAD {
        let Some(text) = lines.look_ahead(distance)?.map(Line::text) else { break };
        words.extend(text.split('#').next().unwrap_or_default().split_whitespace().take(2).map(String::from));
        match &words[..] {
            [first, ..] if first != "P1" => break,
            [_, width, ..] => return Ok(width.bytes().all(|byte| byte.is_ascii_digit())),
            [] => break,
            _ => {}
        }
    }
    Ok(false)
}

/// Reads the magic number, the size, and the one blank that follows it, from the bytes that `next` gives.
fn read_size(mut next: impl FnMut() -> Result<u8>) -> Result<(usize, usize)> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut in_comment = false;
    for _ in 0..LONGEST_HEADER {
        match next()? {
            b'#' => in_comment = true,
            byte if in_comment && !b"\r\n".contains(&byte) => {}
            byte if byte.is_ascii_whitespace() => {
                in_comment = false;
                words.extend(Some(std::mem::take(&mut word)).filter(|word| !word.is_empty()));
            }
            byte => word.push(byte.into()),
        }
        if let [_, width, height] = &words[..] {
            let Some((width, height)) = width.parse().ok().zip(height.parse().ok()) else { break };
            return checked_size(width, height);
        }
    }
    Err(Error::input("a PBM file must give its width and its height after its first line"))
}

/// Reads the header of a `P4` file, and returns the size.
pub fn read_raw_header(input: &mut dyn Read) -> Result<(usize, usize)> {
    let mut byte = [0];
    read_size(|| read_exact(input, &mut byte).map(|()| byte[0]))
}

/// Reads the next rows of a `P4` file. The cells count from (0, 0).
pub fn read_raw_rows(
    input: &mut dyn Read,
    width: usize,
    height: usize,
    alive: Alive,
    budget: &Budget,
) -> Result<Pattern> {
    let mut builder = RowBuilder::new(1, budget);
    let mut bytes = Vec::new();
    let mut states = Vec::new();
    let flip = 0xff * alive.state(false);
    for _ in 0..height {
        for length in (0..width).step_by(PIECE).map(|start| (width - start).min(PIECE)) {
            bytes.resize(length.div_ceil(8), 0);
            read_exact(input, &mut bytes)?;
            states.clear();
            // The leftmost pixel is the highest bit.
            states.extend(bytes.iter().flat_map(|byte| spread(byte ^ flip).to_be_bytes()));
            builder.add(&states[..length])?;
            budget.check()?;
        }
        builder.end_row()?;
    }
    builder.finish()
}

pub fn read_raw(input: &mut dyn Read, parsed: &mut Parsed) -> Result<()> {
    let (width, height) = read_raw_header(input)?;
    array_size(width, height)?;
    let alive = parsed.alive_shade().unwrap_or_default();
    let cells = read_raw_rows(input, width, height, alive, &parsed.budget)?;
    parsed.take_array(cells, (width, height));
    check_nothing_follows(input)
}

/// The bytes of a text, with a line feed for each line's end.
struct Bytes<'a, 'b> {
    lines: &'a mut Lines<'b>,
    piece: std::vec::IntoIter<u8>,
}

impl Bytes<'_, '_> {
    fn next(&mut self) -> Result<Option<u8>> {
        let mut line = Line::default();
        while self.piece.len() == 0 && self.lines.next(&mut line)? {
            let is_whole = !line.continued && !line.unfinished;
            let mut bytes = if is_whole { line.text().into_bytes() } else { std::mem::take(&mut line.bytes) };
            bytes.extend((!line.unfinished).then_some(b'\n'));
            self.piece = bytes.into_iter();
        }
        Ok(self.piece.next())
    }

    /// Whether the next pixel is black, if there is one.
    fn pixel(&mut self) -> Result<Option<bool>> {
        loop {
            match self.next()? {
                None => return Ok(None),
                Some(digit @ (b'0' | b'1')) => return Ok(Some(digit == b'1')),
                Some(b'#') => while self.next()?.is_some_and(|byte| byte != b'\n') {},
                Some(byte) if byte.is_ascii_whitespace() => {}
                Some(byte) => return Err(unexpected(byte, "PBM")),
            }
        }
    }
}

pub fn read_plain(lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    let mut bytes = Bytes { lines, piece: Default::default() };
    let cut_short = || Error::input("the file is cut short");
    let (width, height) = read_size(|| bytes.next()?.ok_or_else(cut_short))?;
    array_size(width, height)?;
    let mut builder = RowBuilder::new(1, &parsed.budget);
    let mut states = Vec::new();
    let alive = parsed.alive_shade().unwrap_or_default();
    for _ in 0..height {
        for start in (0..width).step_by(PIECE) {
            states.clear();
            for _ in start..width.min(start + PIECE) {
                states.push(alive.state(bytes.pixel()?.ok_or_else(cut_short)?));
            }
            builder.add(&states)?;
        }
        builder.end_row()?;
    }
    if bytes.pixel()?.is_some() {
        return Err(Error::input(format!("there are more pixels than the {width}x{height} that the header gives")));
    }
    parsed.take_array(builder.finish()?, (width, height));
    Ok(())
}

pub fn header(area: &Rect) -> Vec<u8> {
    format!("P4\n{} {}\n", area.width(), area.height()).into_bytes()
}

pub fn write_row(row: &[u8], out: &mut impl Write) -> Result<()> {
    let byte = |eight: &[u8]| eight.iter().fold(0, |byte, state| byte << 1 | state) << (8 - eight.len());
    Ok(out.write_all(&row.chunks(8).map(byte).collect::<Vec<u8>>())?)
}
