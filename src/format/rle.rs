//! Run-length encoded files, with Golly's extensions for position, generation and more states.

use super::lines::{Line, Lines, strip_prefix};
use super::runs::{Cursor, unexpected};
use super::{Document, Parsed, Placement};
use crate::error::{Error, Result, quoted};
use crate::geom::Point;
use std::io::Write;

const LINE_LENGTH: usize = 70;

/// Reads `x = 3, y = 3, rule = R`. Returns any cells that follow on the same line, or `None` if this is no header.
fn read_header<'a>(text: &'a str, parsed: &mut Parsed) -> Result<Option<&'a str>> {
    let value_of = |text: &'a str, key: &str| -> Option<&'a str> {
        let rest = strip_prefix(text.trim_start_matches([',', ';', ' ', '\t']), key)?;
        Some(rest.trim_start().strip_prefix('=')?.trim_start())
    };
    // A size that is wrong does no harm, so one that is too long to hold just never fits.
    let size = |text: &'a str| -> Option<(u64, &'a str)> {
        let text = text.trim_start_matches('+');
        let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        (!digits.is_empty()).then(|| (digits.parse().unwrap_or(u64::MAX), rest))
    };
    let Some(rest) = value_of(text, "x") else { return Ok(None) };
    let malformed =
        || Error::input(format!("the header {} should read like x = 3, y = 3, rule = B3/S23", quoted(text)));
    let (width, rest) = size(rest).ok_or_else(malformed)?;
    let (height, rest) = value_of(rest, "y").and_then(size).ok_or_else(malformed)?;
    if !matches!(parsed.placement, Placement::At(_)) {
        parsed.placement = Placement::Sized(width, height);
    }
    let Some(rule) = value_of(rest, "rule") else {
        let rest = rest.trim_start_matches([',', ';', ' ', '\t']);
        return if rest.is_empty() || rest.contains(['$', '!']) { Ok(Some(rest)) } else { Err(malformed()) };
    };
    let (rule, cells) = rule.split_once(' ').filter(|(_, cells)| cells.contains(['$', '!'])).unwrap_or((rule, ""));
    parsed.name_rule(rule.trim_end_matches([',', ';', ' ', '\t']))?;
    Ok(Some(cells))
}

struct Body {
    cursor: Cursor,
    two_states: bool,
    /// Whether the file is in capitals, so that `B` and `O` are not states 2 and 15. The first cells decide.
    capitals: Option<bool>,
    /// A letter `p` to `y`: the first half of a high state, or in old files a live cell.
    prefix: Option<u8>,
}

impl Body {
    /// Returns whether the pattern has ended.
    fn feed(&mut self, bytes: &[u8]) -> Result<bool> {
        if self.capitals.is_none() {
            let letters: Vec<u8> =
                bytes.iter().copied().take_while(|&b| b != b'!').filter(u8::is_ascii_alphabetic).collect();
            let capitals =
                self.two_states && letters.contains(&b'O') && letters.iter().all(|letter| b"BO".contains(letter));
            self.capitals = (!letters.is_empty()).then_some(capitals);
        }
        let capitals = self.capitals == Some(true);
        for &byte in bytes {
            if let Some(prefix) = self.prefix.take_if(|_| !byte.is_ascii_whitespace()) {
                if let b'A'..=b'X' = byte {
                    self.cursor.cells(24 * u32::from(prefix - b'o') + u32::from(byte - b'@'))?;
                    continue;
                }
                self.old_live_cell(prefix)?;
            }
            match byte {
                b'0'..=b'9' => self.cursor.digit(byte)?,
                b'b' | b'.' => self.cursor.cells(0)?,
                b'o' => self.cursor.cells(1)?,
                b'$' => self.cursor.end_row()?,
                b'!' => return Ok(true),
                b'B' | b'O' if capitals => self.cursor.cells(u32::from(byte == b'O'))?,
                b'A'..=b'X' => self.cursor.cells(u32::from(byte - b'@'))?,
                b'p'..=b'y' => self.prefix = Some(byte),
                b'z' => self.old_live_cell(byte)?,
                b' ' | b'\t' => {}
                _ => return Err(unexpected(byte, "RLE")),
            }
        }
        self.cursor.check_memory().map(|()| false)
    }

    fn old_live_cell(&mut self, letter: u8) -> Result<()> {
        if self.two_states { self.cursor.cells(1) } else { Err(unexpected(letter, "multi-state RLE")) }
    }
}

pub fn read(lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    let mut line = Line::default();
    lines.next(&mut line)?;
    let first = line.text();
    let cells = read_header(&first, parsed)?.unwrap_or(&first);
    let two_states = parsed.spec.rule.states() == 2 && !parsed.spec.history;
    let mut body = Body { cursor: Cursor::new(parsed), two_states, capitals: None, prefix: None };
    let mut ended = body.feed(cells.as_bytes())?;
    while !ended && lines.next(&mut line)? {
        if line.continued || line.bytes.iter().all(|byte| matches!(byte, b'$' | b'.'..=b'Z' | b'a'..=b'z')) {
            ended = body.feed(&line.bytes)?;
        } else if line.text().starts_with('#') {
            lines.put_back(std::mem::take(&mut line));
            parsed.info.read_tagged(&lines.next_text()?.unwrap_or_default()[1..])?;
        } else {
            ended = body.feed(line.text().as_bytes())?;
        }
    }
    body.feed(b"!")?;
    parsed.cells = body.cursor.finish();
    Ok(())
}

struct Encoder<'a, W> {
    out: &'a mut W,
    column: usize,
}

impl<W: Write> Encoder<'_, W> {
    fn put(&mut self, count: i64, tag: &[u8]) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let length = tag.len() + if count == 1 { 0 } else { count.ilog10() as usize + 1 };
        if self.column + length > LINE_LENGTH {
            self.out.write_all(b"\n")?;
            self.column = 0;
        }
        self.column += length;
        match count {
            1 => {}
            2..=9 => self.out.write_all(&[b'0' + count as u8])?,
            _ => write!(self.out, "{count}")?,
        }
        Ok(self.out.write_all(tag)?)
    }
}

pub fn write(document: &Document, out: &mut impl Write) -> Result<()> {
    let corner = document.cells.bounds().map_or_else(Point::default, |bounds| bounds.corner());
    let (width, height) = document.cells.flat_bounds(&corner)?.map_or((0, 0), |span| (span.width(), span.height()));
    writeln!(out, "#CXRLE Pos={},{} Gen={}", corner.x, corner.y, document.generation)?;
    document.info.write_tagged(out)?;
    writeln!(out, "x = {width}, y = {height}, rule = {}", document.rule_name())?;
    let two_states = document.rule.states() == 2;
    let mut encoder = Encoder { out, column: 0 };
    let (mut x, mut y) = (0, 0);
    document.cells.for_each_run(&corner, |run| {
        encoder.put(run.y - y, b"$")?;
        encoder.put(run.x - if run.y == y { x } else { 0 }, if two_states { b"b" } else { b"." })?;
        (x, y) = (run.x + run.length, run.y);
        let letters = [b'o' + (run.state - 1) / 24, b'A' + (run.state - 1) % 24];
        encoder.put(run.length, if two_states { b"o" } else { &letters[usize::from(run.state <= 24)..] })
    })?;
    encoder.put(1, b"!")?;
    Ok(writeln!(out)?)
}
