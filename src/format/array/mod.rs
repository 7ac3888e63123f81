//! Arrays and images: files that give every cell of a rectangle, and no rule, grid or position.

pub mod banded;
pub mod matrix;
pub mod npy;
pub mod pbm;
pub mod png;

use super::board::Field;
use super::naming::Naming;
use super::{Content, Parsed, Placement, Reading, unreadable};
use crate::error::{Error, Remedy, Result, quoted};
use crate::geom::{Point, Rect};
use crate::pattern::{Pattern, array_height, array_size};
use crate::rule::Rule;
use std::fmt::Display;
use std::io::{self, Read};

/// A long row is read in pieces of this many cells, so that memory follows the data and not what a header claims.
const PIECE: usize = 1 << 16;

/// Which pixels of an image, or which symbol of a grid, are live cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alive {
    /// Those that are darker than mid-grey.
    #[default]
    Dark,
    /// The others.
    Light,
    /// The cells of a grid of two symbols that have this one.
    Symbol(char),
}

impl std::str::FromStr for Alive {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match (&*name.trim().to_ascii_lowercase(), Field::of(name).symbol()) {
            ("dark", _) => Ok(Alive::Dark),
            ("light", _) => Ok(Alive::Light),
            (_, Some(symbol)) => Ok(Alive::Symbol(symbol)),
            _ => Err(Error::input(format!("{} is no shade or symbol; use dark, light or one character", quoted(name)))),
        }
    }
}

impl Alive {
    fn state(self, is_dark: bool) -> u8 {
        u8::from(is_dark == (self == Alive::Dark))
    }
}

/// Reads the bytes of a binary format.
pub type Reader = fn(&mut dyn Read, &mut Parsed) -> Result<()>;

/// The reader of the binary format that starts with these four bytes.
pub fn binary_reader(head: &[u8]) -> Option<Reader> {
    match head {
        b"\x93NUM" => Some(npy::read),
        b"\x89PNG" => Some(png::read),
        [b'P', b'4', gap, next] if gap.is_ascii_whitespace() && b"0123456789# \r\n\t".contains(next) => {
            Some(pbm::read_raw)
        }
        [b'P', b'4', b'#', _] => Some(pbm::read_raw),
        _ => None,
    }
}

/// The state that a number stands for, if it is one of so many.
#[inline]
pub fn state_of(value: f64, states: u16) -> Option<u8> {
    (f64::from(value as u8) == value && value < states.into()).then_some(value as u8)
}

/// The error for a value that is no state of the rule.
pub fn no_state(value: impl Display, rule: &Rule) -> Error {
    let could_be_one = value.to_string().parse::<u8>().is_ok();
    Error::input(format!("{value} is no state of {rule}, which has 0 to {}", rule.states() - 1))
        .or(could_be_one.then_some(Remedy::NameRule))
}

/// The size in a header, unless it is empty or a side is too long. An array that is read whole has a lower limit.
fn checked_size(width: u64, height: u64) -> Result<(usize, usize)> {
    if width == 0 || height == 0 {
        return Err(Error::input(format!("it has no cells, since its size is {width}x{height}")));
    }
    array_size(width.max(height), 1u8).or_else(|_| array_size(width, height))?;
    Ok((width as usize, height as usize))
}

fn read_exact(input: &mut dyn Read, bytes: &mut [u8]) -> Result<()> {
    input.read_exact(bytes).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::input("the file is cut short"),
        _ => unreadable(error),
    })
}

/// Refuses what follows an array, but for blanks and padding.
fn check_nothing_follows(input: &mut dyn Read) -> Result<()> {
    let mut rest = Vec::new();
    input.take(PIECE as u64).read_to_end(&mut rest).map_err(unreadable)?;
    if rest.iter().all(|byte| byte.is_ascii_whitespace() || *byte == 0) {
        return Ok(());
    }
    Err(Error::input("more follows its cells than its header says; give each board its own file"))
}

impl Parsed {
    /// Notes that the cells are those of a rectangle of this size, which starts at (0, 0).
    pub(super) fn take_frame(&mut self, (width, height): (u64, u64), content: Content) {
        self.placement = Placement::Sized(width, height);
        self.info.frame = Some(Rect::sized(&Point::default(), width, height));
        self.content = content;
    }

    pub(super) fn take_array(&mut self, cells: Pattern, (width, height): (usize, usize)) {
        self.cells = cells;
        self.take_frame((width as u64, height as u64), Content::Array);
    }

    /// Which pixels are alive, if the user has said.
    fn alive_shade(&mut self) -> Option<Alive> {
        self.alive.take_if(|alive| !matches!(alive, Alive::Symbol(_)))
    }

    /// Which symbol is alive, if the user has said.
    pub(super) fn alive_symbol(&self) -> Option<char> {
        if let Some(Alive::Symbol(symbol)) = self.alive { Some(symbol) } else { None }
    }
}

impl Reading<'_> {
    /// Takes states that are given row after row, `width` to a row.
    pub fn array(self, states: &[u8], width: usize) -> Result<Parsed> {
        let mut parsed =
            Parsed::new(Naming::new(self.rules.clone(), "the array"), self.alive, self.budget.with_slack());
        parsed.finish()?;
        let height = array_height(states, width)?;
        let rule = &parsed.rule;
        let is_wrong = |state: u8| u16::from(state) >= rule.states();
        // The highest state is found far faster than the first wrong one.
        if is_wrong(states.iter().fold(0, |highest, &state| state.max(highest))) {
            let at = states.iter().position(|&state| is_wrong(state)).unwrap_or_default();
            return Err(no_state(states[at], rule).at(format!("element {:?}", [at / width, at % width])));
        }
        parsed.take_array(Pattern::from_array(states, width, rule.planes(), &parsed.budget)?, (width, height));
        Ok(parsed)
    }
}
