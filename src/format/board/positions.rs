//! A line for each live cell, with its x and y and perhaps its state. A heading says which column is which.

use super::field::{Field, Split, filled, has_comment_prefix, unquoted};
use super::layout::Layout;
use crate::error::{Error, Result, quoted};
use crate::format::array::{no_state, state_of};
use crate::format::lines::{Line, Lines};
use crate::format::runs::past_flat_limit;
use crate::format::{Content, Parsed, Placement};
use crate::geom::{FLAT_LIMIT, Point};
use crate::pattern::CellBuilder;
use crate::rule::Rule;

/// A heading with more names than this is that of a spreadsheet's lettered columns.
const MOST_COLUMNS: usize = 8;
/// Up to here, a float holds every whole number.
const LARGEST_FLOAT: f64 = (1u64 << 53) as f64;

#[derive(Clone, Copy, PartialEq)]
enum Column {
    X,
    Y,
    State,
    /// The line's own name or number.
    Label,
}

const NAMES: [(Column, &[&str]); 4] = [
    (Column::X, &["x", "col", "cols", "column"]),
    (Column::Y, &["y", "row", "rows"]),
    (Column::State, &["state", "value", "alive", "live"]),
    (Column::Label, &["id", "index", "unnamed"]),
];

impl Column {
    /// By any word of its name, as in `cell_x`.
    fn named(name: &str) -> Option<Column> {
        let has_word = |known: &&str| {
            name.split(|symbol: char| !symbol.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case(known))
        };
        NAMES.iter().find(|(_, words)| words.iter().any(has_word)).map(|(column, _)| *column)
    }
}

pub struct Columns {
    split: Split,
    /// One for each field that is not empty.
    columns: Vec<Column>,
}

fn filled_parts(split: Split, row: &str) -> Vec<&str> {
    split.parts(row).map(unquoted).filter(|part| !part.is_empty()).collect()
}

/// Whether a point or a comma in a number may stand for thousands.
fn may_be_grouped(text: &str) -> bool {
    let parts = text.trim_start_matches(['-', '+']).split_once(['.', ',']);
    parts.is_some_and(|(whole, rest)| whole != "0" && whole.len() <= 3 && rest == "000")
}

fn coordinate(text: &str) -> Result<i64> {
    if may_be_grouped(text) {
        return Err(Error::input(format!("{} may be in thousands or not; write it with digits alone", quoted(text))));
    }
    let value = match (text.parse::<i128>(), Field::of(text)) {
        (Ok(value), _) => value,
        (_, Field::Number(value)) if value.fract() == 0.0 && value.abs() <= LARGEST_FLOAT => value as i128,
        _ => return Err(Error::input(format!("{} is no valid coordinate", quoted(text)))),
    };
    if value.unsigned_abs() < FLAT_LIMIT as u128 { Ok(value as i64) } else { Err(past_flat_limit("coordinate")) }
}

impl Columns {
    /// The columns, if `heading` names one x and one y, and suits the first `row`.
    fn named(heading: &str, row: Option<&Line>, split: Split) -> Option<Result<Columns>> {
        let names = filled_parts(split, heading.trim_start_matches('#'));
        let has_one = |column: Column| names.iter().filter(|name| Column::named(name) == Some(column)).count() == 1;
        let fields = row.map(|line| filled(&split.fields(line)));
        let width = fields.as_ref().map_or(names.len(), Vec::len);
        if width < names.len() && names.iter().any(|name| Column::named(name).is_none()) {
            return None;
        }
        // pandas and R give the labels of the rows no name.
        let labels = width.saturating_sub(names.len());
        let has_numbers = fields.is_none_or(|fields| fields.iter().any(Field::is_number));
        if !has_one(Column::X) || !has_one(Column::Y) || names.len() > MOST_COLUMNS || labels > 1 || !has_numbers {
            return None;
        }
        let unknown = |name: &str| {
            Error::input(format!("a list of positions has x, y and a state, and no column {}", quoted(name)))
        };
        let columns = names.iter().map(|name| Column::named(name).ok_or_else(|| unknown(name)));
        let columns: Result<Vec<Column>> = (0..labels).map(|_| Ok(Column::Label)).chain(columns).collect();
        Some(columns.map(|columns| Columns { split, columns }))
    }

    /// The columns, if a title or a `#` comment above all numbers is their heading. Then all above the rows is read.
    pub fn under_heading(head: &[Line], lines: &mut Lines, parsed: &mut Parsed) -> Result<Option<Columns>> {
        let splits = Split::ALL.into_iter().filter(|&split| split != Split::Characters);
        let is_row = |line: &&Line| !has_comment_prefix(&line.text()) && line.text().contains(char::is_alphanumeric);
        for (at, line) in head.iter().enumerate() {
            let is_numbers =
                |split: Split| matches!(filled(&split.fields(line))[..], [Field::Number(_), Field::Number(_), ..]);
            if splits.clone().any(is_numbers) {
                break;
            }
            let text = line.text();
            if text.starts_with('!') || Column::named(&text).is_none() {
                continue;
            }
            let row = head[at + 1..].iter().find(is_row);
            let Some(columns) = splits.clone().find_map(|split| Columns::named(&text, row, split)) else { continue };
            let row = row.ok_or_else(|| Error::input("there are no positions under this heading"));
            let columns = columns.map_err(|error| parsed.naming.blame(line.number, error))?;
            let row = row.map_err(|error| parsed.naming.blame(line.number, error))?;
            parsed.read_preamble(line.number, lines)?;
            lines.next_text()?;
            parsed.read_preamble(row.number, lines)?;
            return Ok(Some(columns));
        }
        Ok(None)
    }

    /// The columns, if the rows in `sample` are pairs of numbers that are not two columns of cells.
    pub fn of_pairs(layout: &Layout, above: &[Line], sample: &[Line], parsed: &mut Parsed) -> Result<Option<Columns>> {
        let rows = layout.fields_of(sample);
        let is_pair =
            |row: &&Vec<Field>| matches!(row[..], [Field::Number(_), Field::Number(_), ..]) && filled(row).len() == 2;
        if layout.split == Split::Characters || 2 * rows.iter().filter(is_pair).count() <= rows.len() {
            return Ok(None);
        }
        let states = parsed.naming.rule()?.states();
        if rows.iter().flat_map(|row| filled(row)).all(|field| field.is_state(states)) {
            // No list has a cell twice.
            let is_matrix = (0..rows.len()).any(|at| rows[..at].contains(&rows[at]) || !is_pair(&&rows[at]));
            if !is_matrix && parsed.naming.is_spreadsheet() {
                parsed.warnings.push("its two columns were read as states; positions need a first line x,y".into());
            }
            if is_matrix || parsed.naming.is_spreadsheet() {
                return Ok(None);
            }
        }
        let is_name = |field: &Field| {
            matches!(field, Field::Symbol(_)) || (*field == Field::Word && layout.split != Split::Blanks)
        };
        let names = layout.heading(above).map(|line| (line.number, filled(&layout.split.fields(line))));
        if let Some((line, _)) = names.filter(|(_, names)| names.len() == 2 && names.iter().all(is_name)) {
            let why = "this heading does not say which column is x and which is y; call them x and y, or col and row";
            return Err(parsed.naming.blame(line, Error::input(why)));
        }
        Ok(Some(Columns { split: layout.split, columns: vec![Column::X, Column::Y] }))
    }

    fn cell(&self, row: &str, rule: &Rule) -> Result<Option<(i64, i64, u8)>> {
        let parts = filled_parts(self.split, row);
        if parts.is_empty() {
            return Ok(None);
        }
        if parts.len() != self.columns.len() {
            return Err(Error::input(format!("expected {} values, found {}", self.columns.len(), quoted(row))));
        }
        let mut cell = (0, 0, 1);
        for (column, text) in self.columns.iter().zip(parts) {
            match (column, Field::of(text)) {
                (Column::X, _) => cell.0 = coordinate(text)?,
                (Column::Y, _) => cell.1 = coordinate(text)?,
                (Column::State, Field::Number(value)) => {
                    cell.2 = state_of(value, rule.states()).ok_or_else(|| no_state(value, rule))?;
                }
                (Column::State, _) => return Err(no_state(quoted(text), rule)),
                (Column::Label, _) => {}
            }
        }
        Ok(Some(cell))
    }

    pub fn read(&self, lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
        let rule = parsed.naming.rule()?;
        let mut cells = CellBuilder::new(rule.planes(), &parsed.budget);
        while let Some(text) = lines.next_text()? {
            if has_comment_prefix(&text) {
                parsed.read_comment(&text[1..], lines.number())?;
            } else if let Some((x, y, state)) = self.cell(&text, &rule)? {
                cells.add(x, y, state)?;
            }
        }
        parsed.cells = cells.finish()?;
        parsed.placement = Placement::At(Point::default());
        parsed.content = Content::Positions;
        Ok(())
    }
}
