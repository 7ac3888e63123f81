//! How a matrix of states is written down. Nothing announces one, so that is worked out from its first lines.

use super::state_of;
use crate::error::Result;
use crate::format::lines::{Line, Lines};
use crate::format::{Parsed, detect, position};

/// How many lines are looked at to find the layout, and how many bytes of each.
const SAMPLE: (usize, usize) = (100, 4096);
/// A space stands for any run of blanks.
const SEPARATORS: [u8; 5] = *b",;\t| ";
/// What spreadsheets save for a formula that failed.
const FAULTS: [&str; 7] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"];

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Empty,
    Number(f64),
    Word,
}

impl Field {
    pub fn text(bytes: &[u8]) -> String {
        String::from_utf8_lossy(bytes).trim_matches(|c: char| c.is_whitespace() || c == '"' || c == '\'').into()
    }

    #[inline]
    pub fn of(bytes: &[u8]) -> Field {
        match bytes {
            [] => Field::Empty,
            [digit @ b'0'..=b'9'] => Field::Number((digit - b'0').into()),
            _ => match &*Field::text(bytes).to_ascii_lowercase() {
                "" => Field::Empty,
                "false" => Field::Number(0.0),
                "true" => Field::Number(1.0),
                text => text.replace(',', ".").parse().map_or(Field::Word, Field::Number),
            },
        }
    }

    fn is_number(&self) -> bool {
        matches!(self, Field::Number(_))
    }

    fn is_state(&self, states: u16) -> bool {
        matches!(self, Field::Number(value) if state_of(*value, states).is_some())
    }
}

/// Whether a line that looks like a comment is a row, whose first formula failed.
pub fn starts_with_fault(text: &str) -> bool {
    FAULTS.iter().filter_map(|fault| text.strip_prefix(fault)).any(|rest| rest.starts_with([',', ';', '\t']))
}

/// A line without the brackets of a printed array, or `None` if it is blank or a comment.
pub fn row_text(line: &Line, separator: u8) -> Option<Vec<u8>> {
    let text = line.text();
    match text.as_bytes().first() {
        Some(b'#' | b'!') if !starts_with_fault(&text) => None,
        Some(b'[' | b']') => Some(text.trim_start_matches(['[', ' ']).trim_end_matches([']', ',', ' ']).into())
            .filter(|_| text.len() > 2),
        // The tabs at a line's ends stand beside empty fields.
        _ if separator == b'\t' && line.bytes.contains(&b'\t') => Some(line.bytes.clone()),
        first => first.map(|_| text.clone().into()),
    }
}

pub fn split(row: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let mut in_quotes = false;
    let parts = row.split(move |&byte| {
        in_quotes ^= byte == b'"';
        !in_quotes && (byte == separator || (separator == b' ' && byte == b'\t'))
    });
    parts.filter(move |part| separator != b' ' || !part.is_empty())
}

pub fn fields(row: &[u8], separator: u8) -> Vec<Field> {
    split(row, separator).map(Field::of).collect()
}

pub fn filled(row: &[Field]) -> Vec<Field> {
    row.iter().copied().filter(|&field| field != Field::Empty).collect()
}

/// How many more of the fields are numbers than words.
fn numbers_over_words(row: &[Field]) -> isize {
    row.iter().map(|field| isize::from(field.is_number()) - isize::from(*field == Field::Word)).sum()
}

/// Whether fields go 0, 1, 2… or 1, 2, 3…, as the numbers of rows and columns do.
fn count_up(fields: &[Field]) -> bool {
    let from = |first: u32| fields.iter().zip(first..).all(|(&field, count)| field == Field::Number(count.into()));
    fields.len() > 1 && (from(0) || from(1))
}

/// The starts of the first lines.
struct Sample(Vec<Line>);

impl Sample {
    fn take(lines: &mut Lines, most: usize) -> Result<Sample> {
        let mut sample = Vec::new();
        for distance in 0..most {
            let Some(line) = lines.look_ahead(distance)? else { break };
            let (mut start, head) = (Line::default(), &line.bytes[..line.bytes.len().min(SAMPLE.1)]);
            let is_cut = head.len() < line.bytes.len();
            let end = head.iter().rposition(|byte| SEPARATORS.contains(byte)).filter(|_| is_cut);
            start.bytes = head[..end.unwrap_or(head.len())].into();
            sample.extend((!line.continued).then_some(start));
        }
        Ok(Sample(sample))
    }

    fn rows(&self, separator: u8) -> Vec<Vec<u8>> {
        self.0.iter().filter_map(|line| row_text(line, separator)).collect()
    }

    /// The separator that makes the most sense of the lines. Of two that make as much, the earlier.
    fn separator(&self) -> u8 {
        let is_used = |separator: &u8| *separator == b' ' || self.0.iter().any(|line| line.bytes.contains(separator));
        let sense = |&separator: &u8| {
            self.rows(separator).iter().map(|row| numbers_over_words(&fields(row, separator))).sum::<isize>()
        };
        SEPARATORS.into_iter().filter(is_used).rev().max_by_key(sense).unwrap_or(b' ')
    }
}

/// Whether a line could be a row, with or without a slip in it. Prose has more words than numbers.
fn is_row(row: &[Field], separator: u8) -> bool {
    match separator {
        b' ' => numbers_over_words(row) > 0,
        _ => row.iter().any(Field::is_number) || !row.contains(&Field::Word),
    }
}

/// Whether the lines, perhaps after a title, are each two numbers. If those cannot be states, it is enough that most are.
fn look_like_positions(lines: &[String], are_states: bool) -> bool {
    let lines = &lines[usize::from(lines.len() > 1)..];
    let others = lines.iter().filter(|line| position(line).is_err()).count();
    others == 0 || (!are_states && 2 * others < lines.len())
}

/// How a matrix is written down.
pub struct Layout {
    /// `None` if each digit is a cell.
    pub separator: Option<u8>,
    /// Whether the first row numbers the columns, and whether each row starts with its name or number.
    pub numbered_columns: bool,
    pub labelled_rows: bool,
    /// Whether dead cells are written as 0, so that empty rows and columns are only spacing. Otherwise they are dead.
    pub writes_zeros: bool,
    /// The empty columns before each row.
    pub margin: usize,
}

impl Layout {
    /// The layout, if a matrix starts at the next line. `above` is the line of words before that, if there is one.
    pub fn find(lines: &mut Lines, above: Option<&str>, parsed: &mut Parsed) -> Result<Option<Layout>> {
        let first = Sample::take(lines, 1)?;
        if !first.rows(first.separator()).iter().any(|row| is_row(&fields(row, first.separator()), first.separator())) {
            return Ok(None);
        }
        let sample = Sample::take(lines, SAMPLE.0)?;
        let (separator, is_sheet) = (sample.separator(), parsed.naming.is_spreadsheet());
        let texts = sample.rows(separator);
        let all: Vec<Vec<Field>> = texts.iter().map(|row| fields(row, separator)).collect();
        let texts: Vec<String> = texts.iter().map(|row| String::from_utf8_lossy(row).trim().into()).collect();
        let is_other_format = |(row, text): (&Vec<Field>, &String)| !is_row(row, separator) && detect::has_cells(text);
        if all.first().is_none_or(|row| !is_row(row, separator)) || all.iter().zip(&texts).any(is_other_format) {
            return Ok(None);
        }
        let states = parsed.naming.rule()?.states();
        let rows: Vec<&[Field]> = all.iter().map(Vec::as_slice).filter(|row| !filled(row).is_empty()).collect();
        if rows.is_empty() {
            return Ok((is_sheet && separator != b' ').then_some(Layout::plain(Some(separator))));
        } else if rows[0].contains(&Field::Word) && rows.iter().take(2).any(|row| !is_row(row, separator)) {
            // The headings are still to come.
            return Ok(None);
        }

        // Two numbers a line are the positions of live cells, unless the file shows that it is a sheet.
        let are_states = rows.iter().flat_map(|row| filled(row)).all(|field| field.is_state(states));
        let has_gaps = separator != b' ' && rows.iter().any(|row| row[..row.len().min(2)].contains(&Field::Empty));
        if look_like_positions(&texts, are_states) {
            let is_matrix = match are_states {
                true => is_sheet || has_gaps || position(&texts[0]).is_err(),
                false => is_sheet && has_gaps,
            };
            if !is_matrix {
                return Ok(None);
            } else if all.iter().all(|row| row.len() == 2) {
                let warning = "its two columns were read as states; positions need a first line #Life 1.06";
                parsed.warnings.push(warning.into());
            }
        }
        let is_digits = |text: &String| text.bytes().all(|byte| byte.is_ascii_digit());
        let is_column = is_sheet && are_states && texts.iter().all(|text| text.len() == 1 || !text.starts_with('0'));
        if separator == b' ' && is_digits(&texts[0]) && all.iter().all(|row| row.len() == 1) && !is_column {
            return Ok(Some(Layout { writes_zeros: true, ..Layout::plain(None) }));
        }
        Ok(Layout::of_table(rows, separator, above, states))
    }

    /// The labels and margins of a table, from its first rows that are not empty. `None` if it starts further down.
    fn of_table(mut rows: Vec<&[Field]>, separator: u8, above: Option<&str>, states: u16) -> Option<Layout> {
        // Numbers that count up are labels if the rule lacks the last, or if the heading has no field above them.
        let top = filled(rows[0]);
        let numbers = top.strip_prefix(&[Field::Word]).unwrap_or(&top);
        let starts = |rows: &[&[Field]]| rows.iter().map(|row| row[0]).collect::<Vec<Field>>();
        let are_labels = |fields: &[Field]| count_up(fields) && !fields[fields.len() - 1].is_state(states);
        let is_cornered = |heading: usize, rows: &[&[Field]]| count_up(&starts(rows)) && heading + 1 == rows[0].len();
        let numbered_columns =
            rows.len() > 1 && (are_labels(numbers) || (count_up(numbers) && is_cornered(numbers.len(), &rows[1..])));
        let heading = match numbered_columns {
            true => rows.remove(0).len().min(numbers.len()),
            false => above.map_or(0, |text| filled(&fields(text.as_bytes(), separator)).len()),
        };
        let labelled_rows = are_labels(&starts(&rows))
            || (heading > 0 && is_cornered(heading, &rows))
            || (rows.len() > 1 && starts(&rows).iter().all(|&field| field == Field::Word));

        let rows: Vec<&[Field]> = rows.iter().map(|row| &row[usize::from(labelled_rows)..]).collect();
        let writes_zeros = rows.iter().any(|row| row.contains(&Field::Number(0.0)));
        // A note such as `generation,5` stands above the rows, where a row with a slip in it would be as long as they are.
        let is_note = writes_zeros && rows.get(1).is_some_and(|next| filled(next).len() != filled(rows[0]).len());
        if is_note && rows[0].contains(&Field::Word) {
            return None;
        }
        let indents = rows.iter().map(|row| row.iter().take_while(|&&field| field == Field::Empty).count());
        let margin = indents.min().filter(|_| writes_zeros).unwrap_or(0);
        Some(Layout { separator: Some(separator), numbered_columns, labelled_rows, writes_zeros, margin })
    }

    fn plain(separator: Option<u8>) -> Layout {
        Layout { separator, numbered_columns: false, labelled_rows: false, writes_zeros: false, margin: 0 }
    }
}
