//! A field for each cell: tables as spreadsheets, NumPy, pandas and R save them, or as people type them.

use super::field::{Field, Split, count_up, filled, unquoted};
use super::layout::Layout;
use super::outline::{Outline, several_boards, unclear_gap};
use super::symbols::Symbols;
use crate::error::{Error, Result, quoted};
use crate::format::array::{no_state, state_of};
use crate::format::lines::{Line, Lines};
use crate::format::{Content, Parsed};
use crate::pattern::{RowBuilder, array_size};
use crate::rule::Rule;

/// What stands around the cells.
#[derive(Default)]
struct Labels {
    /// Whether the first row numbers the columns, and whether each row starts with its name or number.
    has_numbered_columns: bool,
    has_labelled_rows: bool,
}

/// Whether the first of some columns' names is that of the rows' labels. Other names that stand out among numbered ones
/// show a table of records.
fn names_labels(names: &[&str]) -> Result<bool> {
    let is_numbered = |name: &&str| name.ends_with(|last: char| last.is_ascii_digit());
    if names.iter().copied().filter(is_numbered).count() < 2 {
        return Ok(false);
    }
    match names[1..].iter().copied().find(|name| !is_numbered(name)) {
        Some(name) => Err(Error::input(format!(
            "the column {} is not like the numbered ones, so the rows are records and not the rows of one board",
            quoted(name)
        ))),
        None => Ok(!is_numbered(&names[0])),
    }
}

impl Labels {
    /// `names` are the fields of the heading above `rows`, if there is one.
    fn of(rows: &[Vec<Field>], names: &[&str], states: u16) -> Result<Labels> {
        let Some((top, below)) = rows.split_first() else { return Ok(Labels::default()) };
        let starts = |rows: &[Vec<Field>]| -> Vec<Field> { rows.iter().map(|row| row[0]).collect() };
        // Numbers that count up are labels if the rule lacks the last, or if the heading has no field above them.
        let are_labels = |fields: &[Field]| count_up(fields) && !fields[fields.len() - 1].is_state(states);
        let is_cornered = |columns: usize, rows: &[Vec<Field>]| count_up(&starts(rows)) && columns + 1 == rows[0].len();
        let top = filled(top);
        let numbers = top.strip_prefix(&[Field::Word]).unwrap_or(&top);
        let has_numbered_columns =
            !below.is_empty() && (are_labels(numbers) || (count_up(numbers) && is_cornered(numbers.len(), below)));
        let (columns, rows) = if has_numbered_columns { (numbers.len(), below) } else { (names.len(), rows) };
        let starts = starts(rows);
        let is_name = |at: usize| match starts[at] {
            Field::Symbol(symbol) => starts.len() > 2 && !starts[..at].contains(&Field::Symbol(symbol)),
            field => field == Field::Word,
        };
        let has_labelled_rows = (names.len() == filled(&rows[0]).len() && names_labels(names)?)
            || are_labels(&starts)
            || (columns > 0 && is_cornered(columns, rows))
            || (starts.len() > 1 && (0..starts.len()).all(is_name));
        Ok(Labels { has_numbered_columns, has_labelled_rows })
    }
}

struct Matrix {
    layout: Layout,
    labels: Labels,
    rule: Rule,
    /// Whether dead cells are written out, so that empty rows and outer columns are only spacing. Otherwise they are dead.
    writes_dead: bool,
    /// The empty columns before each row.
    margin: usize,
    /// The state of each field of one byte that has been met.
    known: [Option<u8>; 256],
}

impl Matrix {
    fn state_of(&mut self, field: Field, text: &str) -> Result<u8> {
        let symbols = &mut self.layout.symbols;
        let is_alive = field.symbol().and_then(|symbol| symbols.learn(symbol));
        match (field, is_alive) {
            (Field::Number(value), Some(_)) if value != 0.0 && value != 1.0 => {
                state_of(value, self.rule.states()).ok_or_else(|| no_state(value, &self.rule))
            }
            (_, Some(is_alive)) => Ok(is_alive.into()),
            _ if matches!(symbols, Symbols { dead: None | Some('0'), live: None | Some('1') }) => {
                Err(no_state(quoted(unquoted(text)), &self.rule))
            }
            _ => Err(symbols.stranger(unquoted(text))),
        }
    }

    /// Reads a row's states, and returns how many there are up to the last that is written out.
    fn read_row(&mut self, row: &str, states: &mut Vec<u8>) -> Result<usize> {
        let labels = usize::from(self.labels.has_labelled_rows);
        let mut written = 0;
        states.clear();
        for (column, text) in self.layout.split.parts(row).enumerate().skip(labels) {
            let is_in_margin = column < labels + self.margin;
            let byte = if let [byte] = *text.as_bytes() { Some(usize::from(byte)) } else { None };
            if let Some(state) = byte.and_then(|byte| self.known[byte]).filter(|_| !is_in_margin) {
                states.push(state);
                written = states.len();
                continue;
            }
            let state = match Field::of(text) {
                Field::Empty if is_in_margin => continue,
                Field::Empty => Ok(0),
                _ if is_in_margin => Err(Error::input("this row starts further left than those above it")),
                field => {
                    written = states.len() + 1;
                    let state = self.state_of(field, text);
                    if let Some(byte) = byte {
                        self.known[byte] = state.as_ref().ok().copied();
                    }
                    state
                }
            };
            states.push(state.map_err(|error| error.at(format!("column {}", column + 1)))?);
        }
        Ok(written)
    }

    fn read_rows(&mut self, lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
        let mut builder = RowBuilder::new(self.rule.planes(), &parsed.budget);
        let mut outline = Outline::default();
        let mut line = Line::default();
        let mut states = Vec::new();
        let mut awaits_numbers = self.labels.has_numbered_columns;
        while lines.next_whole(&mut line, &parsed.budget)? {
            if self.layout.is_comment(&line) {
                parsed.read_comment(&line.text()[1..], line.number)?;
                continue;
            }
            if awaits_numbers {
                awaits_numbers = filled(&self.layout.split.fields(&line)).is_empty();
                continue;
            }
            let row = self.layout.split.row(&line);
            let written = self.read_row(&row, &mut states)? as u64;
            let fields = states.len() as u64;
            if row.is_empty() || (self.writes_dead && written == 0) {
                outline.add_empty_line(line.number);
                continue;
            }
            if self.writes_dead {
                outline.add_equal_row(written, fields)?;
            } else {
                outline.add_row(fields, fields);
            }
            builder.add(&states)?;
            builder.end_row()?;
        }
        match outline.gap() {
            None | Some((_, Some(1))) => {}
            Some((line, _)) if !self.writes_dead => return Err(parsed.naming.blame(line, unclear_gap())),
            Some((line, Some(_))) => return Err(parsed.naming.blame(line, several_boards())),
            Some((_, None)) => {}
        }
        parsed.take_array(builder.finish()?, array_size(outline.width.max(1), outline.height.max(1))?);
        if self.labels.has_numbered_columns || self.labels.has_labelled_rows {
            parsed.content = Content::LabelledArray;
        }
        Ok(())
    }
}

/// `sample` is the starts of the first rows. Returns whether dead cells are written out.
pub fn read(layout: Layout, above: &[Line], sample: &[Line], lines: &mut Lines, parsed: &mut Parsed) -> Result<bool> {
    let rule = parsed.naming.rule()?;
    let rows = layout.fields_of(sample);
    let heading = layout.heading(above).map(|line| layout.split.row(line)).unwrap_or_default();
    let names: Vec<&str> = layout.split.parts(&heading).map(unquoted).filter(|name| !name.is_empty()).collect();
    let heading_line = layout.heading(above).map_or(1, |line| line.number);
    let labels = Labels::of(&rows, &names, rule.states()).map_err(|error| parsed.naming.blame(heading_line, error))?;

    let rows = rows.iter().skip(labels.has_numbered_columns.into());
    let cells: Vec<&[Field]> = rows.map(|row| &row[labels.has_labelled_rows.into()..]).collect();
    let is_dead = |field: &Field| field.symbol().is_some_and(|symbol| layout.symbols.dead.unwrap_or('0') == symbol);
    let writes_dead = layout.split == Split::Blanks || cells.iter().any(|row| row.iter().any(is_dead));
    let indents = cells.iter().map(|row| row.iter().take_while(|&&field| field == Field::Empty).count());
    let margin = indents.min().filter(|_| writes_dead).unwrap_or(0);
    let mut matrix = Matrix { layout, labels, rule, writes_dead, margin, known: [None; 256] };
    matrix.read_rows(lines, parsed).map(|()| writes_dead)
}
