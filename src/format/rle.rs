//! Run-length encoded files, with Golly's extensions for position, generation and more states.

use super::lines::{Line, Lines, too_long};
use super::naming::States;
use super::runs::{Cursor, Spelling, unexpected};
use super::{Document, Parsed, Placement};
use crate::error::{Error, Result, quoted};
use crate::geom::{Point, Rect};
use crate::pattern::Pattern;
use crate::rule::RuleName;
use crate::rule::table::RuleText;
use crate::text;
use std::io::Write;

const LINE_LENGTH: usize = 70;
const SEPARATORS: [char; 4] = [',', ';', ' ', '\t'];

/// The key of a leading `key = `, and what follows it.
fn field(text: &str) -> Option<(&str, &str)> {
    let (key, rest) = text.trim_start_matches(SEPARATORS).split_once('=')?;
    let key = key.trim_end();
    (!key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphabetic())).then(|| (key, rest.trim_start()))
}

fn is_header(text: &str) -> bool {
    field(text).is_some_and(|(key, _)| key.eq_ignore_ascii_case("x"))
}

/// Whether a line has only counts and the usual letters of RLE, and something that a title in capitals lacks.
pub fn could_be_cells(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_usual = |at: usize| match bytes[at] {
        b'p'..=b'y' => bytes.get(at + 1).is_some_and(u8::is_ascii_uppercase),
        byte => matches!(byte, b'0'..=b'9' | b'b' | b'o' | b'.' | b'A'..=b'X'),
    };
    let has_run = bytes.windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic());
    (0..bytes.len()).all(is_usual) && (has_run || text.contains(['b', 'o', '.']))
}

/// Whether a line shows by itself that a file with no header is RLE.
pub fn is_sure_sign(text: &str) -> bool {
    let (body, end) = text.split_at(text.find('!').unwrap_or(text.len()));
    let is_allowed =
        |byte: u8| matches!(byte, b'0'..=b'9' | b'$' | b'.' | b'b' | b'o'..=b'z' | b'A'..=b'X' | b' ' | b'\t');
    let has_live_cell = body.bytes().any(|byte| matches!(byte, b'o' | b'x'..=b'z' | b'A'..=b'X'));
    let is_plain = || could_be_cells(body.trim_end()) || body.bytes().all(|byte| b"ABO".contains(&byte));
    let has_dead_run = body.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1] == b'b');
    has_live_cell
        && body.bytes().all(is_allowed)
        && (body.contains('$') || ((!end.is_empty() || has_dead_run) && is_plain()))
}

/// The size after a leading `key = `, and what follows it. Sizes only place the cells, so one that is negative
/// counts as none, and one that is too long to hold just never fits.
fn size<'a>(text: &'a str, key: &str) -> Option<(u64, &'a str)> {
    let value = field(text).filter(|(found, _)| found.eq_ignore_ascii_case(key))?.1;
    let unsigned = value.trim_start_matches(['+', '-']);
    let (digits, rest) = unsigned.split_at(unsigned.find(|c: char| !c.is_ascii_digit()).unwrap_or(unsigned.len()));
    (!digits.is_empty()).then(|| (if value.starts_with('-') { 0 } else { digits.parse().unwrap_or(u64::MAX) }, rest))
}

/// Splits a rule from the fields, the viewer's script or the cells after it. A rule has commas and spaces of its own.
fn split_rule(text: &str) -> (&str, &str) {
    let ends = |&at: &usize| {
        let rest = text[at..].trim_start_matches(SEPARATORS);
        let word = rest.split(' ').next().unwrap_or(rest);
        // The padding of a MAP is no field, but it follows no separator.
        rest.starts_with("[[") || field(rest).is_some() || word.contains(['$', '!'])
    };
    let mut breaks = text.match_indices([',', ';', ' ', '\t', '[']).map(|(at, _)| at).take(100);
    text.split_at(breaks.find(ends).unwrap_or(text.len()))
}

/// Reads `x = 3, y = 3, rule = R`, passing over other programs' fields. Returns the height, and any cells that
/// follow on the same line.
fn read_header<'a>(text: &'a str, line: u64, parsed: &mut Parsed) -> Result<(u64, &'a str)> {
    let malformed =
        || Error::input(format!("the header {} should read like x = 3, y = 3, rule = B3/S23", quoted(text)));
    let (width, rest) = size(text, "x").ok_or_else(malformed)?;
    let (height, mut rest) = size(rest, "y").ok_or_else(malformed)?;
    if !matches!(parsed.placement, Placement::At(_)) {
        parsed.placement = Placement::Sized(width, height);
    }
    while let Some((key, value)) = field(rest) {
        if !key.eq_ignore_ascii_case("rule") {
            rest = &value[value.find(SEPARATORS).unwrap_or(value.len())..];
            continue;
        }
        let (rule, after) = split_rule(value);
        let rule = rule.trim_end_matches(SEPARATORS);
        // Golly reads one word, so what is no rule as a whole may be a rule and a remark.
        let word = rule.split_whitespace().next().unwrap_or(rule).trim_end_matches(SEPARATORS);
        let is_known = |name: &str| RuleName::parse(name).is_ok_and(|name| name.usual().is_some());
        let is_table = || !word.contains(['/', ',']) && RuleName::parse(word).is_ok();
        let remark = word != rule && !is_known(rule) && (is_known(word) || is_table());
        parsed.naming.name(if remark { word } else { rule }, line)?;
        if remark {
            parsed.add_comment(rule[word.len()..].trim_start_matches(SEPARATORS), line)?;
        }
        rest = after;
    }
    match rest.trim_start_matches(SEPARATORS) {
        script if script.starts_with("[[") => parsed.add_comment(script, line).map(|()| (height, "")),
        cells if cells.is_empty() || cells.contains(['$', '!']) => Ok((height, cells)),
        _ => Err(malformed()),
    }
}

/// Reads the headers and the comments among them, of which pasting leaves several. Returns the last height, and the
/// first cells.
fn read_headers(lines: &mut Lines, parsed: &mut Parsed) -> Result<(u64, String)> {
    let mut height = 0;
    let mut line = Line::default();
    while lines.next(&mut line)? {
        let text = line.text();
        if text.starts_with('#') {
            lines.put_back(std::mem::take(&mut line));
            parsed.read_hash_line(&lines.next_text()?.unwrap_or_default()[1..], lines.number())?;
        } else if !is_header(&text) && !text.is_empty() {
            return Ok((height, text));
        } else if line.unfinished && !text.is_empty() && !text.contains(['$', '!']) {
            return Err(too_long("header"));
        } else if !text.is_empty() {
            match read_header(&text, lines.number(), parsed)? {
                (rows, "") => height = rows,
                (rows, cells) => return Ok((rows, cells.into())),
            }
        }
    }
    Ok((height, String::new()))
}

struct Body {
    cursor: Cursor,
    spelling: Spelling,
    two_states: bool,
    /// Whether the file is in capitals, so that `B` and `O` are not states 2 and 15. The first cells decide.
    capitals: Option<bool>,
    /// A letter `p` to `y`: the first half of a high state, or in old files a live cell.
    prefix: Option<u8>,
}

impl Body {
    /// Once the pattern has ended, returns what follows it.
    fn feed(&mut self, bytes: &[u8]) -> Result<Option<String>> {
        if self.capitals.is_none() {
            let letters: Vec<u8> =
                bytes.iter().copied().take_while(|&b| b != b'!').filter(u8::is_ascii_alphabetic).collect();
            let capitals =
                self.two_states && letters.contains(&b'O') && letters.iter().all(|letter| b"BO".contains(letter));
            self.capitals = (!letters.is_empty()).then_some(capitals);
        }
        let capitals = self.capitals == Some(true);
        let mut rest = bytes;
        loop {
            if !capitals && self.prefix.is_none() {
                rest = &rest[self.cursor.short_runs(rest, &self.spelling)?..];
            }
            let Some(&byte) = rest.split_off_first() else { break };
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
                b'!' => return Ok(Some(text::decode(rest))),
                b'B' | b'O' if capitals => self.cursor.cells(u32::from(byte == b'O'))?,
                b'A'..=b'X' => self.cursor.cells(u32::from(byte - b'@'))?,
                b'p'..=b'y' => self.prefix = Some(byte),
                b'z' => self.old_live_cell(byte)?,
                b' ' | b'\t' => {}
                _ => return Err(unexpected(byte, "RLE")),
            }
        }
        self.cursor.check_memory().map(|()| None)
    }

    fn old_live_cell(&mut self, letter: u8) -> Result<()> {
        if self.two_states { self.cursor.cells(1) } else { Err(unexpected(letter, "multi-state RLE")) }
    }
}

/// Whether a byte is one that a tidy line of cells has. It takes no branch, so a whole line is tested in a few vectors.
fn is_in_cells(byte: u8) -> bool {
    (byte == b'$') | (byte.wrapping_sub(b'.') <= b'Z' - b'.') | (byte.wrapping_sub(b'a') <= b'z' - b'a')
}

pub fn read(lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    let (height, first) = read_headers(lines, parsed)?;
    let is_open = parsed.naming.may_follow();
    let cursor = Cursor::new(if is_open { States::any() } else { parsed.naming.states()? }, &parsed.budget);
    let spelling = cursor.spelling(&[(b'b', 0), (b'.', 0), (b'o', 1), (b'A', 1), (b'B', 2), (b'C', 3)]);
    let mut body = Body { cursor, spelling, two_states: parsed.naming.has_two_states(), capitals: None, prefix: None };
    let mut after = body.feed(first.as_bytes())?;
    let mut line = Line::default();
    // The highest state, and the first line that has it.
    let mut highest = (0, 0);
    loop {
        if body.cursor.highest > highest.0 {
            highest = (body.cursor.highest, lines.number());
        }
        if after.is_some() || !lines.next(&mut line)? {
            break;
        } else if RuleText::starts_with(&String::from_utf8_lossy(&line.bytes[..line.bytes.len().min(5)])) {
            lines.put_back(line);
            after = Some(String::new());
            break;
        }
        if line.continued || line.bytes.iter().fold(true, |all, &byte| all & is_in_cells(byte)) {
            after = body.feed(&line.bytes)?;
        } else if line.text().starts_with('#') {
            lines.put_back(std::mem::take(&mut line));
            parsed.read_tagged(&lines.next_text()?.unwrap_or_default()[1..], lines.number())?;
        } else {
            after = body.feed(line.text().as_bytes())?;
        }
    }
    // People leave the ! out, but a program that writes a position does not.
    let is_from_a_program = matches!(parsed.placement, Placement::At(_));
    let is_mid_run = body.cursor.is_counting();
    body.feed(b"!")?;
    let rows = body.cursor.rows();
    if after.is_none() && (rows < height || is_mid_run || is_from_a_program) {
        let of_all = if rows < height { format!(" of its {height}") } else { String::new() };
        return Err(Error::input(format!("the file is cut short: it ends with no ! in row {rows}{of_all}")));
    }
    parsed.cells = body.cursor.finish()?;
    after.map_or(Ok(()), |after| parsed.read_afterword(&after, lines))?;
    if is_open {
        let states = parsed.naming.states()?;
        let meaning = states.meaning(highest.0).map_err(|error| parsed.naming.blame(highest.1, error))?;
        parsed.cells = match u32::from(meaning) == highest.0 {
            true => parsed.cells.low_planes(states.planes()),
            false => parsed.cells.recoded(states.planes(), &|state| states.meaning(state.into()).unwrap_or(0)),
        };
    }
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

/// Takes a world's cells from the top, all at once or some rows at a time.
pub struct Writer<'a, W> {
    encoder: Encoder<'a, W>,
    world: &'a Document,
    corner: Point,
    /// Where the last run ended, counted from the corner.
    x: i64,
    y: i64,
}

impl<'a, W: Write> Writer<'a, W> {
    /// Writes the position, the comments and the header, for cells with these bounds.
    pub fn new(world: &'a Document, bounds: Option<Rect>, out: &'a mut W) -> Result<Self> {
        let corner = bounds.as_ref().map_or_else(Point::default, Rect::corner);
        let size = bounds.map(|bounds| bounds.span_from(&corner)).map_or((0, 0), |span| (span.width(), span.height()));
        writeln!(out, "#CXRLE Pos={},{} Gen={}", corner.x, corner.y, world.generation)?;
        world.info.write_tagged(out)?;
        Self::bare(world, corner, size, out)
    }

    /// Writes only the header, for cells that count from `corner`.
    pub fn bare(world: &'a Document, corner: Point, (width, height): (i64, i64), out: &'a mut W) -> Result<Self> {
        writeln!(out, "x = {width}, y = {height}, rule = {}", world.rule_name())?;
        Ok(Writer { encoder: Encoder { out, column: 0 }, world, corner, x: 0, y: 0 })
    }

    /// Adds cells that lie below all earlier ones.
    pub fn add(&mut self, cells: &Pattern) -> Result<()> {
        let Writer { encoder, x, y, .. } = self;
        let two_states = self.world.rule.states() == 2;
        cells.for_each_run(&self.corner, |run| {
            encoder.put(run.y - *y, b"$")?;
            encoder.put(run.x - if run.y == *y { *x } else { 0 }, if two_states { b"b" } else { b"." })?;
            (*x, *y) = (run.x + run.length, run.y);
            let letters = [b'o' + (run.state - 1) / 24, b'A' + (run.state - 1) % 24];
            encoder.put(run.length, if two_states { b"o" } else { &letters[usize::from(run.state <= 24)..] })
        })
    }

    pub fn finish(mut self) -> Result<()> {
        self.encoder.put(1, b"!")?;
        Ok(write!(self.encoder.out, "\n{}", self.world.rule.carried_file().unwrap_or_default())?)
    }
}

pub fn write(document: &Document, out: &mut impl Write) -> Result<()> {
    let bounds = document.cells.bounds();
    document.cells.flat_bounds(&bounds.as_ref().map_or_else(Point::default, Rect::corner))?;
    let mut writer = Writer::new(document, bounds, out)?;
    writer.add(&document.cells)?;
    writer.finish()
}
