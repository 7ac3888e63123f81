//! A character for each cell: plaintext `.cells` files, rows of digits, and grids as puzzles and terminals print them.
//!
//! Where dead cells are dots or blanks, a row may leave out those at its end, and an empty line is a dead row.

use super::field::{Field, is_emoji_selector};
use super::layout::Layout;
use super::outline::{Outline, several_boards, unclear_gap};
use super::symbols::undecided;
use crate::error::{Error, Result};
use crate::format::array::no_state;
use crate::format::lines::{Line, Lines};
use crate::format::runs::{Cursor, Spelling};
use crate::format::{Content, Parsed};
use crate::geom::{Point, Rect};
use crate::rule::Rule;

/// Unicode's block elements, which terminals print twice for a cell so that it looks square.
const BLOCKS: std::ops::RangeInclusive<char> = '\u{2580}'..='\u{259f}';

fn stray_count() -> Error {
    Error::input("a count in plaintext cells must be followed by . or O")
}

/// Whether all symbols are an even number of columns apart, so that the blanks between them may be only spacing.
fn may_be_spaced(rows: &[Vec<char>]) -> bool {
    let columns = |row: &Vec<char>| -> Vec<usize> { (0..row.len()).filter(|&at| !row[at].is_whitespace()).collect() };
    let rows: Vec<Vec<usize>> = rows.iter().map(columns).collect();
    let has_neighbours = rows.iter().any(|row| row.windows(2).any(|pair| pair[1] == pair[0] + 2));
    has_neighbours && [0, 1].into_iter().any(|side| rows.iter().flatten().all(|column| column % 2 == side))
}

/// Whether the characters come in pairs, while the rows do not.
fn is_doubled(rows: &[Vec<char>]) -> bool {
    fn is_paired<T: PartialEq>(items: &[T]) -> bool {
        items.chunks(2).all(|pair| matches!(pair, [a, b] if a == b))
    }
    rows.iter().any(|row| row.len() > 2) && rows.iter().all(|row| is_paired(row)) && !is_paired(rows)
}

struct Drawing {
    layout: Layout,
    rule: Rule,
    cursor: Cursor,
    outline: Outline,
    /// The state of each ASCII character that has been met.
    states: [Option<u8>; 128],
    /// The same, for reading many at once.
    spelling: Spelling,
    /// The characters to a cell.
    cell_width: usize,
    /// The blanks before a row that only indent it.
    margin: usize,
    /// The empty lines since the last row.
    empty_lines: u64,
    /// Whether some row ends in a dead cell that is written out, and whether blanks stand beside written ones.
    has_dead_ends: bool,
    has_blanks: bool,
}

impl Drawing {
    fn may_leave_out_dead(&self) -> bool {
        let symbols = self.layout.symbols;
        symbols.dead.map_or(symbols.live != Some('1') || self.has_blanks, |dead| dead == '.')
    }

    /// The state of a character, or `None` if it is a digit of a count.
    fn state_of(&mut self, character: char) -> Result<Option<u8>> {
        let symbols = &mut self.layout.symbols;
        let field = Field::of_character(character);
        let Some(symbol) = field.symbol() else {
            self.has_blanks = true;
            let is_dead = symbols.dead.is_none() || symbols.are_plaintext();
            return if is_dead { Ok(Some(0)) } else { Err(symbols.stranger(" ")) };
        };
        if field.is_number() && symbols.are_plaintext() && symbols.live.is_some() {
            return if symbol == '1' || self.cursor.is_counting() { Ok(None) } else { Err(symbols.stranger("0")) };
        }
        let is_alive = symbols.learn(symbol).ok_or_else(|| symbols.stranger(&character.to_string()))?;
        let state = match field {
            Field::Number(value) if value > 1.0 && !field.is_state(self.rule.states()) => {
                Err(no_state(value, &self.rule))
            }
            Field::Number(value) if value > 1.0 => Ok(value as u8),
            _ => Ok(is_alive.into()),
        }?;
        if character.is_ascii() {
            let byte = character as u8;
            self.states[usize::from(byte)] = Some(state);
            self.spelling[usize::from(byte)] = self.cursor.code_of(state);
        }
        Ok(Some(state))
    }

    /// Returns the last state.
    fn add_cells(&mut self, text: &str) -> Result<u8> {
        let is_plain = self.cell_width == 1 && !self.cursor.is_counting();
        let taken = if is_plain { self.cursor.short_runs(text.as_bytes(), &self.spelling)? } else { 0 };
        let mut last = text[..taken].bytes().last().and_then(|byte| self.states[usize::from(byte)]).unwrap_or(0);
        let mut characters = text[taken..].chars().filter(|&character| !is_emoji_selector(character));
        while let Some(character) = characters.next() {
            if self.cell_width == 2 && characters.next() != Some(character) {
                return Err(Error::input(
                    "the cells above this row are two characters wide, and one of its own is not",
                ));
            }
            let known = self.states.get(character as usize).copied().flatten();
            match known.map_or_else(|| self.state_of(character), |state| Ok(Some(state)))? {
                None => self.cursor.digit(character as u8)?,
                Some(_) if character.is_whitespace() && self.cursor.is_counting() => return Err(stray_count()),
                Some(state) => {
                    self.cursor.cells(state.into())?;
                    last = state;
                }
            }
        }
        self.cursor.check_memory().map(|()| last)
    }

    /// A row's characters, without the blanks that only indent it.
    fn row_text(&mut self, line: &Line) -> String {
        if line.continued {
            return line.untrimmed();
        }
        let text = if line.unfinished { line.untrimmed().trim_start().into() } else { line.text() };
        let symbols = self.layout.symbols;
        let indentation = line.indentation();
        if symbols.dead.is_some_and(|dead| text.starts_with(dead) || !symbols.are_plaintext()) {
            self.margin = indentation;
        }
        " ".repeat(indentation.saturating_sub(self.margin)) + &text
    }

    fn end_row(&mut self, last_state: u8, is_at_a_cut: bool) -> Result<()> {
        if self.cursor.is_counting() {
            return Err(stray_count());
        }
        let cells = self.cursor.column();
        let is_whole_board = self.has_dead_ends && self.outline.has_equal_rows() && self.outline.height > 1;
        if is_at_a_cut && is_whole_board && cells < self.outline.width {
            let width = self.outline.width;
            return Err(Error::input(format!("the file is cut short: its last row has {cells} of {width} cells")));
        }
        self.has_dead_ends |= last_state == 0;
        if self.may_leave_out_dead() {
            self.outline.add_row(cells, cells);
        } else {
            self.outline.add_equal_row(cells, cells)?;
        }
        self.cursor.end_row()
    }

    fn read_rows(&mut self, lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
        let mut line = Line::default();
        while lines.next(&mut line)? {
            if !line.continued && self.layout.is_comment(&line) {
                lines.put_back(std::mem::take(&mut line));
                parsed.read_comment(&lines.next_text()?.unwrap_or_default()[1..], lines.number())?;
                continue;
            }
            let text = self.row_text(&line);
            if !line.continued && !line.unfinished && text.trim().is_empty() {
                self.outline.add_empty_line(line.number);
                self.empty_lines += 1;
                continue;
            }
            let dead_rows = if self.may_leave_out_dead() { std::mem::take(&mut self.empty_lines) } else { 0 };
            (0..dead_rows).try_for_each(|_| self.cursor.end_row())?;
            let last_state = self.add_cells(&text)?;
            if !line.unfinished {
                self.end_row(last_state, line.lacks_ending)?;
            }
        }
        Ok(())
    }

    /// Refuses empty lines between rows where they could mean two things.
    fn check_gaps(&self, parsed: &mut Parsed) -> Result<()> {
        let Some((line, block)) = self.outline.gap() else { return Ok(()) };
        let writes_every_cell = self.has_dead_ends && self.outline.has_equal_rows();
        if !self.may_leave_out_dead() && block.is_some_and(|rows| rows > 1) {
            Err(parsed.naming.blame(line, several_boards()))
        } else if self.may_leave_out_dead() && writes_every_cell && !self.layout.symbols.are_plaintext() {
            Err(parsed.naming.blame(line, unclear_gap()))
        } else {
            Ok(())
        }
    }
}

/// `sample` is the starts of the first rows.
pub fn read(layout: Layout, sample: &[Line], lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    let rows = sample.iter().filter(|line| !layout.is_comment(line) && !line.text().is_empty());
    let rows: Vec<Vec<char>> = rows.map(|line| line.untrimmed().trim_end().chars().collect()).collect();
    let first_line = sample[0].number;
    if layout.symbols.dead.is_none() && may_be_spaced(&rows) {
        let why = "the blanks between these marks may be dead cells or only spacing; draw dead cells as dots";
        return Err(parsed.naming.blame(first_line, Error::input(why)));
    }
    let is_in_blocks = layout.symbols.live.is_some_and(|live| BLOCKS.contains(&live));
    let starts_dead = |line: &&Line| layout.symbols.dead.is_some_and(|dead| line.text().starts_with(dead));
    let mut drawing = Drawing {
        rule: parsed.naming.rule()?,
        cursor: Cursor::new(parsed.naming.states()?, &parsed.budget),
        outline: Outline::default(),
        states: [None; 128],
        spelling: [0; 256],
        cell_width: if is_in_blocks && is_doubled(&rows) { 2 } else { 1 },
        margin: sample.iter().find(starts_dead).map_or(0, Line::indentation),
        empty_lines: 0,
        has_dead_ends: false,
        has_blanks: layout.symbols.dead.is_none() && rows.iter().flatten().any(|symbol| symbol.is_whitespace()),
        layout,
    };
    drawing.read_rows(lines, parsed)?;
    drawing.check_gaps(parsed)?;

    let Drawing { layout, cursor, outline, has_blanks, .. } = drawing;
    let size = (outline.width, cursor.rows());
    parsed.cells = cursor.finish()?;
    if let Some(dead) = layout.symbols.dead.filter(|_| has_blanks && parsed.cells.is_empty()) {
        return Err(parsed.naming.blame(first_line, undecided(&[dead, ' '])));
    }
    let frame = Rect::sized(&Point::default(), size.0, size.1);
    // Plaintext is a pattern. It is a board too only if it draws a whole rectangle that is more than its cells.
    let is_board = outline.has_equal_rows() && size != (1, 1) && parsed.cells.bounds() != Some(frame);
    if !layout.symbols.are_plaintext() {
        parsed.take_frame(size, Content::Array);
    } else if is_board {
        parsed.take_frame(size, Content::Pattern);
    } else {
        parsed.place_by_own_size();
    }
    Ok(())
}
