//! The formats that can be written, what each can hold, and the saving of a file.

use super::types::{FileType, extension, written_extensions};
use super::{Document, LARGEST_FILE, array, atomic, gzip, life, lines, macrocell, plaintext, rle};
use crate::budget::Budget;
use crate::error::{Error, Remedy, Result};
use crate::geom::{Point, Rect};
use crate::pattern::array_size;
use crate::rule::Rule;
use std::io::Write;
use std::path::Path;

/// The most 32×32 squares that a flat format will write.
const MOST_FLAT_LEAVES: f64 = (1u64 << 26) as f64;

/// The formats that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Rle,
    Plaintext,
    Life106,
    Macrocell,
    Npy,
    /// Rows of states, with this between them.
    Matrix(u8),
    Pbm,
}

impl Format {
    /// The format that a file name asks for, and whether it is gzipped.
    pub fn of(path: &Path) -> Result<(Format, bool)> {
        let format = FileType::of(path).and_then(|file_type| file_type.written_as).ok_or_else(|| {
            let advice =
                format!("the extension names no format; use {}, each with or without .gz", written_extensions());
            Error::input(advice).at(path.display())
        })?;
        Ok((format, extension(path).1))
    }

    /// Whether it holds only which cells are alive.
    pub fn has_two_states(self) -> bool {
        match self {
            Format::Plaintext | Format::Life106 | Format::Pbm => true,
            Format::Rle | Format::Macrocell | Format::Npy | Format::Matrix(_) => false,
        }
    }

    /// Whether it holds only a rectangle of cells, with no rule, grid, position or generation.
    pub fn is_array(self) -> bool {
        match self {
            Format::Npy | Format::Matrix(_) | Format::Pbm => true,
            Format::Rle | Format::Plaintext | Format::Life106 | Format::Macrocell => false,
        }
    }

    /// Whether a file of its extension that was read can be written back as it was. A `.lif` file may be Life 1.05, and
    /// an array would lose its headings or its type.
    pub fn rewrites_in_kind(self) -> bool {
        match self {
            Format::Rle | Format::Plaintext | Format::Macrocell => true,
            Format::Life106 | Format::Npy | Format::Matrix(_) | Format::Pbm => false,
        }
    }

    /// Refuses a rule that the format cannot hold.
    pub fn check_rule(self, rule: &Rule) -> Result<()> {
        if self.has_two_states() && rule.is_marked() {
            let why = format!("this format cannot hold the marks of {rule}, unlike .rle and .mc");
            return Err(Error::input(why).or([Remedy::DropMarks(rule.unmarked().to_string())]));
        } else if self.has_two_states() && rule.states() > 2 {
            return Err(Error::input(format!("this format has two states and {rule} has more; save as .rle or .mc")));
        } else if self.has_two_states() && !self.is_array() && rule.carried_file().is_some() {
            return Err(Error::input(format!("this format cannot carry the table of {rule}; save as .rle or .mc")));
        }
        Ok(())
    }

    /// Whatever a format cannot hold is an error of kind `Limit`. `budget` is what is left beside the document.
    pub fn write(self, document: &Document, out: &mut dyn Write, budget: &Budget) -> Result<()> {
        self.check_rule(&document.rule)?;
        document.check_numbers()?;
        if self != Format::Macrocell && document.cells.occupied_squares(5) > MOST_FLAT_LEAVES {
            return Err(too_large_for("to write out flat"));
        }
        let cells = &if self.is_array() { document.true_cells()? } else { document.cells.clone() };
        let slack = &budget.with_slack();
        // Not every reader of arrays takes an empty one.
        let area = || {
            let life = Rect::around(cells.bounds().into_iter().chain(document.info.frame.clone()));
            let area = document.grid.whole_sides_around(life).unwrap_or(Rect::centred(1, 1));
            array_size(area.width(), area.height()).map(|_| area)
        };
        let mut out = std::io::BufWriter::with_capacity(1 << 16, Bounded { out, budget, bytes: 0 });
        match self {
            Format::Rle => rle::write(document, &mut out),
            Format::Plaintext => plaintext::write(document, &mut out),
            Format::Life106 => life::write(document, &mut out),
            Format::Macrocell => macrocell::write(document, &mut out, slack),
            Format::Npy => array::npy::write(cells, &area()?, &mut out, slack),
            Format::Matrix(separator) => array::matrix::write(cells, &area()?, separator, &mut out, slack),
            Format::Pbm => array::pbm::write(cells, &area()?, &mut out, slack),
        }?;
        Ok(out.flush()?)
    }

    pub fn text(self, document: &Document) -> Result<String> {
        let mut bytes = Vec::new();
        self.write(document, &mut bytes, &Budget::default())?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// RLE with no position, whose size is that of `frame`. So the cells keep their margin when they are pasted.
pub fn framed_text(document: &Document, frame: &Rect) -> Result<String> {
    let size = Point::new(frame.width(), frame.height()).flat().ok_or_else(|| too_large_for("to copy"))?;
    let mut bytes = Vec::new();
    rle::write_cells(document, &frame.corner(), size, &mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(super) fn too_large_for(purpose: &str) -> Error {
    Error::limit(format!("the pattern is too large {purpose}, and only .mc holds it"))
}

/// A writer that fails once its budget is spent, or once it has more than a reader would take.
struct Bounded<'a> {
    out: &'a mut dyn Write,
    budget: &'a Budget,
    bytes: u64,
}

impl Write for Bounded<'_> {
    fn write(&mut self, buffer: &[u8]) -> std::io::Result<usize> {
        let allowed =
            if self.bytes + buffer.len() as u64 > LARGEST_FILE { Err(lines::too_large()) } else { self.budget.check() };
        allowed.map_err(std::io::Error::other)?;
        self.out.write(buffer).inspect(|&count| self.bytes += count as u64)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.out.flush()
    }
}

/// A writer that tells how many bytes it has passed on.
struct Counting<'a> {
    out: &'a mut dyn Write,
    bytes: u64,
    tell: &'a dyn Fn(u64),
}

impl Write for Counting<'_> {
    fn write(&mut self, buffer: &[u8]) -> std::io::Result<usize> {
        let count = self.out.write(buffer)?;
        self.bytes += count as u64;
        (self.tell)(self.bytes);
        Ok(count)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.out.flush()
    }
}

/// Writes a file atomically, in the format that its name asks for.
pub fn save(document: &Document, path: &Path, budget: &Budget) -> Result<()> {
    save_counting(document, path, budget, &|_| ())
}

/// [`save`], which tells now and then how many bytes the file has.
pub fn save_counting(document: &Document, path: &Path, budget: &Budget, tell: &dyn Fn(u64)) -> Result<()> {
    let (format, gzipped) = Format::of(path)?;
    let write = |out: &mut dyn Write| format.write(document, out, budget);
    atomic::write(path, |out| {
        let file = &mut Counting { out, bytes: 0, tell };
        if gzipped { gzip::write(file, write) } else { write(file) }
    })
}
