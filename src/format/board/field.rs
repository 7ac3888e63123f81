//! How a row falls into fields, and what a field holds.

use crate::format::lines::Line;

/// What spreadsheets save for a formula that failed.
const FAULTS: [&str; 7] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"];
/// The words for states 0 and 1.
const WORDS: [&[&str]; 2] = [&["false", "dead", "off", "no"], &["true", "alive", "live", "on", "yes"]];

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Empty,
    Number(f64),
    Symbol(char),
    Word,
}

/// A field without its blanks and quotes.
pub fn unquoted(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '"' || c == '\'')
}

impl Field {
    pub fn of_character(character: char) -> Field {
        match character.to_digit(10) {
            Some(digit) => Field::Number(digit.into()),
            None if character.is_whitespace() || is_emoji_selector(character) => Field::Empty,
            None => Field::Symbol(character),
        }
    }

    #[inline]
    pub fn of(text: &str) -> Field {
        if let [digit @ b'0'..=b'9'] = text.as_bytes() {
            return Field::Number((digit - b'0').into());
        }
        let text = unquoted(text).trim_end_matches(is_emoji_selector);
        let mut characters = text.chars();
        match (characters.next(), characters.next()) {
            (None, _) => Field::Empty,
            (Some(only), None) => Field::of_character(only),
            _ => {
                let named = WORDS.iter().position(|words| words.iter().any(|word| word.eq_ignore_ascii_case(text)));
                let number = named.map(|state| state as f64).or_else(|| text.replace(',', ".").parse().ok());
                number.filter(|number| number.is_finite()).map_or(Field::Word, Field::Number)
            }
        }
    }

    /// Its symbol. All numbers but 0 count as the one symbol `1`.
    pub fn symbol(self) -> Option<char> {
        match self {
            Field::Number(value) => Some(if value == 0.0 { '0' } else { '1' }),
            Field::Symbol(symbol) => Some(symbol),
            Field::Empty | Field::Word => None,
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Field::Number(_))
    }

    pub fn is_state(&self, states: u16) -> bool {
        matches!(self, Field::Number(value) if crate::format::array::state_of(*value, states).is_some())
    }
}

/// It only says how the symbol before it is drawn.
pub fn is_emoji_selector(character: char) -> bool {
    matches!(character, '\u{fe0e}' | '\u{fe0f}')
}

pub fn filled(fields: &[Field]) -> Vec<Field> {
    fields.iter().copied().filter(|&field| field != Field::Empty).collect()
}

/// Whether fields go 0, 1, 2… or 1, 2, 3…, as the numbers of rows and columns do.
pub fn count_up(fields: &[Field]) -> bool {
    let from = |first: u32| fields.iter().zip(first..).all(|(&field, count)| field == Field::Number(count.into()));
    fields.len() > 1 && (from(0) || from(1))
}

/// Whether a line starts as a comment does. A formula that failed does not.
pub fn has_comment_prefix(text: &str) -> bool {
    let is_fault =
        FAULTS.iter().filter_map(|fault| text.strip_prefix(fault)).any(|rest| rest.starts_with([',', ';', '\t', ' ']));
    text.starts_with(['#', '!']) && !is_fault
}

#[derive(Clone, Copy, PartialEq)]
pub enum Split {
    At(char),
    /// At any run of blanks.
    Blanks,
    /// Each character is a field.
    Characters,
}

impl Split {
    /// In the order in which they are tried.
    pub const ALL: [Split; 6] =
        [Split::At(','), Split::At(';'), Split::At('\t'), Split::At('|'), Split::Blanks, Split::Characters];

    /// A line's text. The tabs at its ends are kept if they stand beside empty fields.
    pub fn row(self, line: &Line) -> String {
        if self == Split::At('\t') && line.bytes.contains(&b'\t') { line.untrimmed() } else { line.text() }
    }

    pub fn parts(self, row: &str) -> Box<dyn Iterator<Item = &str> + '_> {
        let mut in_quotes = false;
        let is_break = move |character: char| {
            in_quotes ^= character == '"';
            !in_quotes && (self == Split::At(character) || (self == Split::Blanks && character.is_whitespace()))
        };
        match self {
            Split::At(_) => Box::new(row.split(is_break)),
            Split::Blanks => Box::new(row.split(is_break).filter(|part| !part.is_empty())),
            Split::Characters => Box::new(row.matches(|character| !is_emoji_selector(character))),
        }
    }

    pub fn fields(self, line: &Line) -> Vec<Field> {
        let field = |part: &str| match part.chars().next().filter(|_| self == Split::Characters) {
            Some(character) => Field::of_character(character),
            None => Field::of(part),
        };
        self.parts(&self.row(line)).map(field).collect()
    }
}
