//! The lines at the start of a file that look like rows, and the separator and the symbols that most of them have.

use super::field::{Field, Split, count_up, filled, has_comment_prefix};
use super::symbols::{PLAINTEXT_LIVE, Symbols};
use crate::format::lines::Line;
use std::cmp::Reverse;

pub struct Sample<'a> {
    pub split: Split,
    pub rows: Vec<&'a Line>,
}

fn distinct(symbols: impl Iterator<Item = char>) -> Vec<char> {
    let mut symbols: Vec<char> = symbols.collect();
    symbols.sort_unstable();
    symbols.dedup();
    symbols
}

fn symbols_in(fields: &[Field]) -> Vec<char> {
    distinct(fields.iter().filter_map(|field| field.symbol()))
}

fn letters_in(fields: &[Field]) -> impl Iterator<Item = char> {
    fields.iter().filter(|field| !field.is_number()).filter_map(|field| field.symbol())
}

/// Whether a line, taken by itself, is numbers and at most two other symbols. A label may stand before them.
fn looks_like_row(split: Split, line: &Line) -> bool {
    let fields = split.fields(line);
    let is_drawing = split == Split::Characters;
    let cells = match &fields[..] {
        [] => return false,
        [_] if !is_drawing => return false,
        [Field::Word | Field::Symbol(_), cells @ ..] if !is_drawing && filled(cells).len() > 1 => cells,
        cells => cells,
    };
    let letters = letters_in(cells).map(|letter| if PLAINTEXT_LIVE.contains(letter) { 'O' } else { letter });
    !cells.contains(&Field::Word) && distinct(letters).len() <= 2
}

/// Whether a line that starts as a comment does may be a row with `#` for a live cell, beside rows of `others`.
fn may_be_drawn(text: &str, others: &[char]) -> bool {
    let Some(rest) = text.strip_prefix('#') else { return false };
    let has_room = others.len() < 2 || others.contains(&'#');
    match distinct(rest.chars().filter(|&symbol| !symbol.is_whitespace() && !"#,;|".contains(symbol)))[..] {
        [dead] if Symbols::is_dead(dead) => {
            others.is_empty() || others.contains(&dead) || (has_room && rest.contains('#'))
        }
        ref symbols => has_room && symbols.iter().all(|symbol| others.contains(symbol)),
    }
}

impl<'a> Sample<'a> {
    /// Each line counts for the first split under which it looks like a row. In a tie the lowest line decides, since
    /// titles are at the top.
    fn by_majority(lines: &[&'a Line]) -> Option<Sample<'a>> {
        let split_of = |line: &&Line| Split::ALL.into_iter().find(|&split| looks_like_row(split, line));
        let votes: Vec<Split> = lines.iter().filter_map(split_of).collect();
        let count = |split: Split| votes.iter().filter(|&&vote| vote == split).count();
        let split = Split::ALL
            .into_iter()
            .max_by_key(|&split| (count(split), votes.iter().rposition(|&vote| vote == split)))?;
        let rows = lines.iter().copied().filter(|line| looks_like_row(split, line)).collect();
        (!votes.is_empty()).then_some(Sample { split, rows })
    }

    pub fn of(head: &'a [Line]) -> Option<Sample<'a>> {
        let uncommented: Vec<&Line> = head.iter().filter(|line| !has_comment_prefix(&line.text())).collect();
        let others = Self::by_majority(&uncommented).map_or(Vec::new(), |sample| symbols_in(&sample.cells().concat()));
        let counts = |line: &&Line| !has_comment_prefix(&line.text()) || may_be_drawn(&line.text(), &others);
        Self::by_majority(&head.iter().filter(counts).collect::<Vec<_>>())
    }

    /// The sample of a file that has just one of so many states on each line, perhaps under a title.
    pub fn of_one_column(head: &'a [Line], states: u16) -> Option<Sample<'a>> {
        let is_title = |line: &&Line| {
            line.text().chars().all(|symbol| symbol.is_alphabetic() || symbol == ' ')
                && !Field::of(&line.text()).is_number()
        };
        let is_state = |line: &&Line| {
            let text = line.text();
            let is_padded = text.starts_with('0') && text[1..].starts_with(|next: char| next.is_ascii_digit());
            Field::of(&text).is_state(states) && !is_padded && !line.bytes.iter().any(|byte| b",\t".contains(byte))
        };
        let with_text = head.iter().filter(|line| !line.text().is_empty() && !has_comment_prefix(&line.text()));
        let rows: Vec<&Line> = with_text.skip_while(is_title).collect();
        (!rows.is_empty() && rows.iter().all(is_state)).then_some(Sample { split: Split::At(','), rows })
    }

    /// The fields of the rows, without what may be the names or numbers of rows and columns.
    fn cells(&self) -> Vec<Vec<Field>> {
        let mut rows: Vec<Vec<Field>> = self.rows.iter().map(|line| self.split.fields(line)).collect();
        if self.split == Split::Characters {
            return rows;
        }
        if let [top, below @ ..] = &rows[..] {
            let below = symbols_in(&below.concat());
            let is_numbered = count_up(&filled(top)) || count_up(&filled(&top[1..]));
            let is_named =
                distinct(letters_in(top)).len() > 1 && symbols_in(top).iter().all(|name| !below.contains(name));
            if !below.is_empty() && (is_numbered || is_named) {
                rows.remove(0);
            }
        }
        let starts: Vec<Field> = rows.iter().map(|row| row[0]).collect();
        if count_up(&starts) || distinct(letters_in(&starts)).len() > 2 {
            rows.iter_mut().for_each(|row| _ = row.remove(0));
        }
        rows
    }

    /// Whether some dead cells seem to be empty fields or blanks.
    pub fn has_empty_cells(&self) -> bool {
        let is_uneven = self.rows.iter().any(|line| line.indentation() != self.rows[0].indentation());
        // A separator at the end of a row is only a habit.
        let has_empty = |row: &Vec<Field>| row.iter().rev().skip(1).any(|&field| field == Field::Empty);
        self.cells().iter().any(has_empty) || (self.split == Split::Characters && is_uneven)
    }

    /// Whether most rows have a number that is neither 0 nor 1.
    fn is_of_numbers(&self) -> bool {
        let rows = self.cells();
        let count = rows.iter().filter(|row| row.iter().any(|field| field.is_number() && !field.is_state(2))).count();
        self.split != Split::Characters && 2 * count > rows.len()
    }

    /// The two symbols that are in most rows. Of those that are in as many, a known one wins, and then the lowest.
    pub fn symbols(&self, has_plaintext_comments: bool) -> Vec<char> {
        let rows: Vec<Vec<char>> = self.cells().iter().map(|row| symbols_in(row)).collect();
        let mut ranked = distinct(rows.iter().flatten().copied());
        ranked.sort_by_cached_key(|symbol| {
            let count = rows.iter().filter(|row| row.contains(symbol)).count();
            Reverse((count, Symbols::is_known(*symbol), rows.iter().rposition(|row| row.contains(symbol))))
        });
        let has_dots = ranked.contains(&'.');
        let may_be_plaintext = self.split == Split::Characters && (has_plaintext_comments || has_dots);
        let live = ranked.iter().copied().find(|&symbol| PLAINTEXT_LIVE.contains(symbol));
        if let Some(live) = live.filter(|_| may_be_plaintext) {
            // Its digits are counts, unless all are 0. Beside dots, its other live letters mean the same.
            let has_counts = has_dots || ranked.contains(&'1');
            ranked.retain(|&symbol| !(has_counts && symbol.is_ascii_digit()));
            ranked.retain(|&symbol| symbol == live || !(has_dots && PLAINTEXT_LIVE.contains(symbol)));
        }
        if self.is_of_numbers() {
            ranked.retain(|&symbol| symbol == '1' || Symbols::is_dead(symbol));
        }
        // A letter's two cases are two symbols only if there is nothing else.
        let ignores_case = ranked.len() > 2 || self.has_empty_cells();
        let is_new = |&(at, symbol): &(usize, &char)| {
            !(ignores_case && ranked[..at].iter().any(|earlier| earlier.eq_ignore_ascii_case(symbol)))
        };
        ranked.iter().enumerate().filter(is_new).map(|(_, &symbol)| symbol).take(2).collect()
    }
}
