//! Nested lists, as Python, NumPy, JSON and C print them. Each innermost list is a row, wherever the lines break.

use crate::budget::Budget;
use crate::error::{Error, Result, quoted};
use crate::format::lines::{Line, Lines};

const OPENING: [char; 3] = ['[', '(', '{'];
const CLOSING: [char; 3] = [']', ')', '}'];

/// A first line without the `array` or the `board =` before its list.
fn unnamed(text: &str) -> &str {
    let (name, list) = text.split_at(text.find(OPENING).unwrap_or(0));
    if name.trim_end().ends_with('=') || name.ends_with("array") { list } else { text }
}

/// Whether a list of cells starts on a line.
pub fn opens(text: &str) -> bool {
    let list = unnamed(text);
    let inside = list.trim_start_matches(|symbol: char| OPENING.contains(&symbol) || symbol.is_whitespace());
    let is_truth = |word: &str| inside.to_ascii_lowercase().starts_with(word);
    let has_value = inside.starts_with(|first: char| first.is_ascii_digit() || "-\"'".contains(first));
    !text.starts_with(['#', '!'])
        && list.starts_with(OPENING)
        && (inside.is_empty() || has_value || is_truth("true") || is_truth("false"))
}

#[derive(Default)]
struct Lists {
    rows: Vec<Line>,
    /// The text since the last bracket, and the number of that bracket's line.
    text: String,
    number: u64,
    depth: usize,
    /// Whether the last bracket opened a list.
    is_in_row: bool,
    /// Whether the list that holds the rows has been closed.
    has_ended: bool,
}

impl Lists {
    /// Refuses anything between lists but punctuation, and the type that NumPy prints after them.
    fn check_between(&mut self) -> Result<()> {
        let text = std::mem::take(&mut self.text);
        let rest = text.trim_matches(|symbol: char| symbol.is_whitespace() || ",;".contains(symbol));
        if rest.is_empty() || (self.has_ended && rest.starts_with("dtype=")) {
            return Ok(());
        }
        Err(Error::input(format!("{} stands outside the rows of the list", quoted(rest))))
    }

    fn open(&mut self, number: u64) -> Result<()> {
        self.check_between()?;
        if self.has_ended {
            return Err(Error::input("another board starts here; give each its own file"));
        }
        self.depth += 1;
        self.is_in_row = true;
        self.number = number;
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        self.depth = self.depth.checked_sub(1).ok_or_else(|| Error::input("a bracket closes that was never opened"))?;
        if std::mem::take(&mut self.is_in_row) {
            self.rows.push(Line::whole(std::mem::take(&mut self.text).trim(), self.number));
            return Ok(());
        }
        self.check_between()?;
        self.has_ended = true;
        Ok(())
    }
}

/// Replaces the rest of the file by its rows, one to a line.
pub fn unfold(lines: &mut Lines, budget: &Budget) -> Result<()> {
    let mut lists = Lists::default();
    let mut line = Line::default();
    let mut bytes = 0;
    while lines.next_whole(&mut line, budget)? {
        let text = line.text();
        let text = if bytes == 0 { unnamed(&text) } else { &text };
        for symbol in text.chars().filter(|_| !text.starts_with(['#', '!'])) {
            match symbol {
                _ if OPENING.contains(&symbol) => lists.open(line.number)?,
                _ if CLOSING.contains(&symbol) => lists.close()?,
                _ => lists.text.push(symbol),
            }
        }
        lists.text.push(' ');
        if !lists.is_in_row {
            lists.check_between()?;
        }
        bytes += line.bytes.len() + 1;
        budget.check_memory("this list", (2 * bytes + size_of_val(&*lists.rows)) as f64)?;
    }
    if lists.depth > 0 {
        return Err(Error::input("the file is cut short: a bracket is not closed"));
    }
    lists.rows.into_iter().rev().for_each(|row| lines.put_back(row));
    Ok(())
}
