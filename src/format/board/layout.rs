//! How a board is written down, and so which lines are its rows.

use super::field::{Field, Split, count_up, filled, has_comment_prefix};
use super::sample::Sample;
use super::symbols::{PLAINTEXT_LIVE, Symbols, undecided};
use crate::error::Result;
use crate::format::Parsed;
use crate::format::lines::Line;

/// What starts a terminal's code for a colour.
const ESCAPE: u8 = 0x1b;

pub struct Layout {
    pub split: Split,
    pub symbols: Symbols,
    /// The index of the first row among the lines that were looked at.
    pub start: usize,
    /// How many fields of a row are not empty, going by the last of those.
    width: usize,
}

impl Layout {
    /// The layout of the board that starts among these lines, if one does.
    pub fn find(head: &[Line], parsed: &mut Parsed) -> Result<Option<Layout>> {
        let states =
            parsed.naming.is_spreadsheet().then(|| parsed.naming.rule()).transpose()?.map(|rule| rule.states());
        let column = states.and_then(|states| Sample::of_one_column(head, states));
        let Some(sample) = column.or_else(|| Sample::of(head)) else { return Ok(None) };
        let has_plaintext_comments = head.iter().any(|line| line.text().starts_with('!'));
        let found = sample.symbols(has_plaintext_comments);
        // With one symbol, the blanks between are the dead cells.
        let is_on_blanks =
            sample.split == Split::Blanks && matches!(found[..], [only] if only != '1' && !Symbols::is_dead(only));
        // In a `.cells` file, both would be alive.
        let may_be_mixed = has_plaintext_comments && sample.split == Split::Characters && found.len() == 2;
        let symbols = match parsed.alive_symbol() {
            None if may_be_mixed && found.iter().all(|&symbol| PLAINTEXT_LIVE.contains(symbol)) => {
                Err(undecided(&found))
            }
            chosen => Symbols::of(&found, is_on_blanks || sample.has_empty_cells(), chosen),
        };
        let symbols = symbols.map_err(|error| parsed.naming.blame(sample.rows[0].number, error))?;
        let split = if is_on_blanks { Split::Characters } else { sample.split };
        let width = sample.rows.last().map_or(0, |line| filled(&split.fields(line)).len());
        let layout = Layout { split, symbols, start: 0, width };
        Ok(layout.first_row(head).map(|start| Layout { start, ..layout }))
    }

    fn first_row(&self, head: &[Line]) -> Option<usize> {
        let is_no_title = |line: &Line| !self.is_comment(line) && (self.could_be_row(line) || self.may_hide_row(line));
        let first = head.iter().position(is_no_title).unwrap_or(head.len());
        // Where dead cells are empty fields, so are whole rows.
        let is_dead_row = |line: &&Line| {
            let fields = self.split.fields(line);
            self.symbols.dead.is_none() && fields.len() > 1 && filled(&fields).is_empty()
        };
        let start = first - head[..first].iter().rev().take_while(is_dead_row).count();
        (start < head.len()).then_some(start)
    }

    /// Until a live cell has been seen, a `#` may be one.
    fn has_symbol(&self, symbol: char) -> bool {
        self.symbols.meaning(symbol).is_some() || (symbol == '#' && self.symbols.live.is_none())
    }

    /// Whether a line is a row, or would be but for a slip or a note in it. Only other lines can be titles.
    fn could_be_row(&self, line: &Line) -> bool {
        let fields = filled(&self.split.fields(line));
        let symbols =
            fields.iter().filter(|field| matches!(field, Field::Symbol(symbol) if self.has_symbol(*symbol))).count();
        let numbers = fields.iter().filter(|field| field.is_number()).count();
        let Symbols { dead, live } = self.symbols;
        let is_as_wide = fields.len() == self.width;
        if self.split == Split::Characters {
            let has_digits = [dead, live].iter().flatten().any(char::is_ascii_digit);
            let has_counts = self.symbols.are_plaintext() && symbols > 0;
            let cells = symbols + if has_digits || has_counts { numbers } else { 0 };
            let has_dead = dead.is_some_and(|dead| fields.iter().any(|field| field.symbol() == Some(dead)));
            return cells > 0 && (2 * cells >= fields.len() || (is_as_wide && has_dead));
        }
        let has_numbers = dead.is_some() || live.is_none_or(|live| live == '1') || count_up(&fields);
        let cells = symbols + if has_numbers { numbers } else { 0 };
        // No heading has one name for all its columns, and no title is one character.
        let row = self.split.row(line);
        let mut parts = self.split.parts(&row).map(str::trim).filter(|part| !part.is_empty());
        let is_one_thing = parts.next().is_some_and(|first| parts.all(|part| part == first));
        let is_slip = is_one_thing && (matches!(fields[..], [Field::Symbol(_), ..]) || (is_as_wide && self.width > 1));
        // A sentence may have as many words by chance.
        let fits = is_as_wide && (self.split != Split::Blanks || 2 * cells == fields.len());
        is_slip || (cells > 0 && (2 * cells > fields.len() || fits || dead.is_none()))
    }

    /// Whether a field is alive, or `None` if it is no cell.
    fn meaning(&self, field: &Field) -> Option<bool> {
        field.symbol().and_then(|symbol| self.symbols.meaning(symbol))
    }

    /// Whether a line has a whole row among its words, or colours that may be those of cells.
    fn may_hide_row(&self, line: &Line) -> bool {
        let fields = self.split.fields(line);
        let has_row = if self.split == Split::Characters {
            let is_cell = |field: &Field| self.meaning(field).is_some() && (!field.is_number() || field.is_state(2));
            let has_life = |word: &[Field]| word.iter().any(|field| self.meaning(field) == Some(true));
            let is_row = |word: &[Field]| word.len() == self.width && word.iter().all(is_cell) && has_life(word);
            self.width > 2 && fields.split(|&field| field == Field::Empty).any(is_row)
        } else {
            let runs = fields.split(|field| !field.is_number() && self.meaning(field).is_none());
            // Two numbers after a word are more likely a size.
            let looked_at = if self.width > 2 { fields.len() } else { 1 };
            self.width > 1 && runs.take(looked_at).any(|run| run.len() == self.width)
        };
        has_row || line.bytes.contains(&ESCAPE)
    }

    /// Whether a line would be a row if `#` were a third symbol.
    fn has_third_symbol(&self, line: &Line) -> bool {
        let fields = self.split.fields(line);
        let cells = fields.iter().filter(|field| self.meaning(field).is_some()).count();
        let symbols = fields.iter().filter(|&&field| field == Field::Symbol('#')).count();
        cells > 0 && cells + symbols == self.width && fields.len() == self.width
    }

    pub fn is_comment(&self, line: &Line) -> bool {
        if memchr::memchr2(b'#', b'!', &line.bytes).is_none() {
            return false;
        }
        let text = line.text();
        let is_row = || text.starts_with(|symbol| self.has_symbol(symbol)) && self.could_be_row(line);
        has_comment_prefix(&text) && !is_row() && !self.has_third_symbol(line)
    }

    /// The fields of those lines that are no comments and have something in them.
    pub fn fields_of(&self, lines: &[Line]) -> Vec<Vec<Field>> {
        let rows = lines.iter().filter(|line| !self.is_comment(line)).map(|line| self.split.fields(line));
        rows.filter(|row| !filled(row).is_empty()).collect()
    }

    /// The last title above the rows, which may name their columns.
    pub fn heading<'a>(&self, above: &'a [Line]) -> Option<&'a Line> {
        above.iter().rfind(|line| !self.is_comment(line) && !filled(&self.split.fields(line)).is_empty())
    }
}
