//! A stream of lines, however the file was saved: in any encoding, with any line ends.

use super::{LARGEST_FILE, gzip};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::text;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Cursor, Read};

/// A longer line comes in pieces of this size.
const PIECE: usize = 1 << 16;
/// What pasting and old editors leave at the ends of lines: two spaces of no width, and DOS's end of file.
const INVISIBLE: [char; 3] = ['\u{feff}', '\u{200b}', '\u{1a}'];

/// A line without its ending, or a piece of a long one.
#[derive(Clone, Default)]
pub struct Line {
    pub bytes: Vec<u8>,
    /// Whether the piece before this one was part of the same line.
    pub continued: bool,
    /// Whether the next piece is.
    pub unfinished: bool,
    /// Whether the file ends here, with no line ending.
    pub lacks_ending: bool,
    pub number: u64,
}

impl Line {
    pub fn whole(text: &str, number: u64) -> Line {
        Line { bytes: text.into(), number, ..Line::default() }
    }

    /// The first `most` bytes or so, up to a separator if there is one.
    pub fn clipped(&self, most: usize) -> Line {
        let mut end = self.bytes.len();
        if end > most {
            let last =
                |is_end: fn(&u8) -> bool| self.bytes[..=most].iter().rposition(is_end).filter(|&at| at > most / 2);
            end = last(|byte| b",;\t| ".contains(byte)).or(last(|byte| byte & 0xc0 != 0x80)).unwrap_or(most);
        }
        Line { bytes: self.bytes[..end].into(), number: self.number, ..Line::default() }
    }

    /// How many blanks the line starts with.
    pub fn indentation(&self) -> usize {
        let blanks = self.bytes.iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        if self.bytes.get(blanks).is_none_or(u8::is_ascii) {
            return blanks;
        }
        self.untrimmed().chars().take_while(|c| c.is_whitespace()).count()
    }

    pub fn untrimmed(&self) -> String {
        // Millions of lines of cells would be slow to put through the detector.
        str::from_utf8(&self.bytes)
            .ok()
            .filter(|text| text.is_ascii())
            .map_or_else(|| text::decode(&self.bytes), String::from)
    }

    /// The text without indentation, trailing blanks or a forum's `[code]` tags.
    pub fn text(&self) -> String {
        let text = self.untrimmed();
        let blank = |c: char| c.is_whitespace() || INVISIBLE.contains(&c);
        let mut text = text.trim_matches(blank);
        text = strip_prefix(text, "[code]").unwrap_or(text).trim_matches(blank);
        if !text.starts_with(['#', '!']) && text.ends_with(']') {
            text = text.to_ascii_lowercase().strip_suffix("[/code]").map_or(text, |rest| &text[..rest.len()]);
        }
        if text.starts_with("```") { String::new() } else { text.trim_matches(blank).to_owned() }
    }
}

/// What follows `prefix`, in any letter case.
pub fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len()).filter(|(head, _)| head.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

pub fn too_large() -> Error {
    Error::limit(format!("the file is larger than the limit of {} GiB", LARGEST_FILE >> 30))
}

pub fn too_long(what: &str) -> Error {
    Error::limit(format!("the {what} is longer than the limit of {PIECE} bytes"))
}

pub fn unreadable(error: io::Error) -> Error {
    Error::input(format!("cannot be read: {error}"))
}

/// The first few bytes, and a reader that still starts with them.
pub fn peek<'a>(mut bytes: impl Read + 'a) -> Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut head = Vec::new();
    bytes.by_ref().take(4).read_to_end(&mut head).map_err(unreadable)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(bytes))))
}

/// The bytes that a file holds, and whether they were gzipped.
pub fn unpacked<'a>(bytes: impl Read + 'a) -> Result<(Box<dyn Read + 'a>, bool)> {
    let (head, bytes) = peek(bytes)?;
    let gzipped = head.starts_with(&[0x1f, 0x8b]);
    Ok((if gzipped { Box::new(gzip::Expanding::new(bytes)) } else { bytes }, gzipped))
}

pub struct Lines<'a> {
    source: BufReader<Box<dyn Read + 'a>>,
    /// Whether the bytes end with a checksum.
    summed: bool,
    /// Lines that were read and put back.
    ahead: VecDeque<Line>,
    /// Of the last piece taken from `source`.
    last_number: u64,
    last_was_unfinished: bool,
    after_return: bool,
    total: u64,
    number: u64,
    budget: Budget,
}

impl<'a> Lines<'a> {
    pub fn new(bytes: impl Read + 'a, budget: &Budget, summed: bool) -> Self {
        Self {
            source: BufReader::with_capacity(PIECE, Box::new(text::unmarked(bytes)) as Box<dyn Read>),
            summed,
            ahead: VecDeque::new(),
            last_number: 0,
            last_was_unfinished: false,
            after_return: false,
            total: 0,
            number: 1,
            budget: budget.clone(),
        }
    }

    /// The number of the line last handed out.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Moves the next line or piece into `line`. False at the end.
    pub fn next(&mut self, line: &mut Line) -> Result<bool> {
        match self.ahead.pop_front() {
            Some(next) => *line = next,
            None if self.read(line)? => {}
            None => return Ok(false),
        }
        self.number = line.number;
        Ok(true)
    }

    /// [`Self::next`] for a line in one piece, however long, if there is room for a few copies of it.
    pub fn next_whole(&mut self, line: &mut Line, budget: &Budget) -> Result<bool> {
        let is_there = self.next(line)?;
        let mut piece = Line::default();
        while is_there && line.unfinished && self.next(&mut piece)? {
            line.bytes.append(&mut piece.bytes);
            line.unfinished = piece.unfinished;
            budget.check_memory("this line", 6.0 * line.bytes.len() as f64)?;
        }
        Ok(is_there)
    }

    /// The next line as [`Line::text`]. Only a comment may be longer than one piece, and it is then broken up.
    pub fn next_text(&mut self) -> Result<Option<String>> {
        let mut line = Line::default();
        if !self.next(&mut line)? {
            return Ok(None);
        }
        let text = line.text();
        if line.unfinished {
            let Some(marker) = ["#C", "#D", "!"].into_iter().find(|marker| strip_prefix(&text, marker).is_some())
            else {
                return Err(too_long("line"));
            };
            if self.next(&mut line)? {
                line.bytes.splice(..0, marker.bytes().chain([b' ']));
                self.put_back(Line { continued: false, ..line });
            }
        }
        Ok(Some(text))
    }

    pub fn put_back(&mut self, line: Line) {
        self.ahead.push_front(line);
    }

    /// The line `distance` after the next, without taking it.
    pub fn look_ahead(&mut self, distance: usize) -> Result<Option<&Line>> {
        while self.ahead.len() <= distance {
            let mut line = Line::default();
            if !self.read(&mut line)? {
                break;
            }
            self.ahead.push_back(line);
        }
        Ok(self.ahead.get(distance))
    }

    /// Reads a compressed file to its end, where its checksum is.
    pub fn check_ending(&mut self) -> Result<()> {
        let mut line = Line::default();
        while self.summed && self.read(&mut line)? {}
        Ok(())
    }

    fn read(&mut self, line: &mut Line) -> Result<bool> {
        line.bytes.clear();
        line.continued = self.last_was_unfinished;
        line.lacks_ending = false;
        line.unfinished = loop {
            let buffer = self.source.fill_buf().map_err(unreadable)?;
            if buffer.is_empty() && line.bytes.is_empty() {
                return Ok(false);
            } else if buffer.is_empty() {
                line.lacks_ending = true;
                break false;
            } else if std::mem::take(&mut self.after_return) && buffer[0] == b'\n' {
                self.source.consume(1);
                continue;
            }
            // A full piece takes three bytes more at most, so that it does not end inside a character.
            let rest = usize::from(line.bytes.len() < PIECE + 3 && buffer[0] & 0xc0 == 0x80);
            let room = &buffer[..buffer.len().min(PIECE.saturating_sub(line.bytes.len()).max(rest))];
            let end = memchr::memchr2(b'\n', b'\r', room);
            line.bytes.extend_from_slice(&room[..end.unwrap_or(room.len())]);
            self.after_return = end.is_some_and(|end| room[end] == b'\r');
            let taken = end.map_or(room.len(), |end| end + 1);
            self.source.consume(taken);
            self.total += taken as u64;
            if end.is_some() || taken == 0 {
                break end.is_none();
            }
        };
        line.number = self.last_number + u64::from(!line.continued);
        self.last_number = line.number;
        self.last_was_unfinished = line.unfinished;
        if self.total > LARGEST_FILE { Err(too_large()) } else { self.budget.check().map(|()| true) }
    }
}
