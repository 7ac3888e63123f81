//! Tells a text's format from its first lines. A header announces most formats, RLE and apgcodes are known by their
//! cells, and anything else is a [`board`].

use super::array::pbm;
use super::lines::{Line, Lines, strip_prefix};
use super::types::{FILE_TYPES, Reader};
use super::{Parsed, apgcode, board, life, rle, soup_address};
use crate::error::{Error, Result};
use crate::hashsoup;
use crate::rule::table::RuleText;

/// How many lines with text that is no comment are looked at, and how many bytes of each.
const HEAD_LINES: usize = 200;
const HEAD_WIDTH: usize = 4096;
/// The most characters that it takes to tell a header.
const HEADER_START: usize = 16;
/// A line counts once more for each so many bytes.
const LONG_LINE: usize = 400;
/// The most that is read ahead, comments and empty lines included.
const MOST_LINES_AHEAD: usize = 200_000;
const MOST_BYTES_AHEAD: usize = 20 << 20;

/// The reader for a line that announces a format.
fn announced(text: &str) -> Option<Reader> {
    let compact: String = text.chars().filter(|c| !c.is_whitespace()).take(HEADER_START).collect();
    let mut headers = FILE_TYPES.iter().flat_map(|file_type| file_type.headers);
    headers.find(|(start, _)| strip_prefix(&compact, start).is_some()).map(|(_, reader)| *reader)
}

/// Whether a line can only be the start of a pattern.
pub fn starts_pattern(text: &str) -> bool {
    announced(text).is_some() || apgcode::has_prefix(&text.to_ascii_lowercase())
}

/// The reader for a header that starts at the line `distance` ahead, which reads `text`.
fn header_at(lines: &mut Lines, distance: usize, text: &str) -> Result<Option<Reader>> {
    if strip_prefix(text, "#P ").is_some()
        && lines.look_ahead(distance + 1)?.is_some_and(|next| next.text().starts_with(['.', '*']))
    {
        return Ok(Some(life::read_blocks));
    }
    if text.starts_with("P1") && pbm::is_plain(lines, distance)? {
        return Ok(Some(pbm::read_plain));
    }
    Ok(announced(text))
}

/// The starts of the first lines, as far as a header; and the reader for that, if there is one.
pub(super) fn head(lines: &mut Lines) -> Result<(Vec<Line>, Option<Reader>)> {
    let mut head = Vec::new();
    let mut with_text = 0;
    let mut bytes = 0;
    for distance in 0..MOST_LINES_AHEAD {
        let Some(line) = lines.look_ahead(distance)?.filter(|_| bytes < MOST_BYTES_AHEAD) else { break };
        bytes += line.bytes.len();
        if line.continued {
            continue;
        }
        let text = head.push_mut(line.clipped(HEAD_WIDTH)).text();
        if let Some(reader) = header_at(lines, distance, &text)? {
            return Ok((head, Some(reader)));
        }
        let is_comment = text.starts_with(['#', '!']);
        if text.contains('\0') && (!is_comment || text[1..].starts_with('\0')) {
            let why = "found no pattern: this is not text, or is UTF-16 with no byte order mark; save it as UTF-8";
            return Err(Error::input(why));
        }
        if with_text == 0 && RuleText::starts_with(&text) {
            return Err(Error::input("this is a rule file and no pattern; give it as the rule"));
        }
        with_text += usize::from(!is_comment && !text.is_empty()) * (1 + text.len() / LONG_LINE);
        // Whatever follows the end of a pattern is not its header.
        if with_text >= HEAD_LINES || (text.contains('!') && rle::is_sure_sign(&text)) {
            break;
        }
    }
    Ok((head, None))
}

/// The index of the line at which an apgcode, a soup's address or RLE with no header starts, and its reader.
fn without_header(head: &[Line]) -> Option<(usize, Reader)> {
    head.iter().enumerate().find_map(|(at, line)| {
        let text = line.text();
        if apgcode::has_prefix(&text.to_ascii_lowercase()) {
            return Some((at, apgcode::read as Reader));
        }
        if hashsoup::is_address(&text) && head[at + 1..].iter().all(|line| line.text().is_empty()) {
            return Some((at, soup_address::read as Reader));
        }
        if !rle::is_sure_sign(&text) {
            return None;
        }
        let above = head[..at].iter().position(|line| rle::could_be_cells(&line.text()));
        Some((above.unwrap_or(at), rle::read))
    })
}

pub fn read(lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    let (head, reader) = head(lines)?;
    let found = reader.map(|reader| (head.len() - 1, reader)).or_else(|| without_header(&head));
    let Some((start, reader)) = found else { return board::read(&head, lines, parsed) };
    parsed.read_preamble(head[start].number, lines)?;
    reader(lines, parsed)
}
