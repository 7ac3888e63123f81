//! The formats that can be written, what each can hold, and the saving of a file.

use super::types::{FileType, extension, written_extensions};
use super::{Document, LARGEST_FILE, array, atomic, gzip, life, lines, macrocell, plaintext, rle};
use crate::budget::Budget;
use crate::error::{Error, Remedy, Result};
use crate::geom::{Point, Rect};
use crate::pattern::{Pattern, array_size, bands_of};
use crate::rule::Rule;
use std::io::{BufWriter, Write};
use std::path::Path;

/// The most 32×32 squares that a flat format will write.
const MOST_FLAT_LEAVES: f64 = (1u64 << 26) as f64;

/// A world on a finite grid, which is never held whole.
pub struct Banded<'a> {
    /// The world without its cells.
    pub outline: &'a Document,
    /// What an array is to cover, or for a pattern the bounds of its cells.
    pub area: Option<Rect>,
    /// Gives the cells in a part of the grid.
    pub read: &'a mut dyn FnMut(&Rect) -> Result<Pattern>,
}

impl Banded<'_> {
    /// Writes a file atomically, in the format that its name asks for.
    pub fn save(self, path: &Path, budget: &Budget) -> Result<()> {
        save_with(path, &|_| (), |format, out| format.write_banded(self, out, budget))
    }
}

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
        let mut out = Bounded::buffered(out, budget, LARGEST_FILE);
        match self {
            Format::Rle => rle::write(document, &mut out),
            Format::Plaintext => plaintext::write(document, &mut out),
            Format::Life106 => life::write(document, &mut out),
            Format::Macrocell => macrocell::write(document, &mut out, slack),
            Format::Npy | Format::Matrix(_) | Format::Pbm => {
                let area = area()?;
                out.write_all(&self.array_header(&area))?;
                cells.for_each_row(&area, slack, |row| self.write_row(row, &mut out))
            }
        }?;
        Ok(out.flush()?)
    }

    /// What comes before the rows of an array.
    fn array_header(self, area: &Rect) -> Vec<u8> {
        match self {
            Format::Npy => array::npy::header(&[area.height(), area.width()]),
            Format::Pbm => array::pbm::header(area),
            Format::Matrix(_) | Format::Rle | Format::Plaintext | Format::Life106 | Format::Macrocell => Vec::new(),
        }
    }

    fn write_row(self, row: &[u8], out: &mut impl Write) -> Result<()> {
        match self {
            Format::Npy => Ok(out.write_all(row)?),
            Format::Matrix(separator) => array::matrix::write_row(row, separator, out),
            Format::Pbm => array::pbm::write_row(row, out),
            Format::Rle | Format::Plaintext | Format::Life106 | Format::Macrocell => unreachable!("it is no array"),
        }
    }

    /// Whether it can be written a band of rows at a time.
    pub fn takes_bands(self) -> bool {
        self == Format::Rle || self.is_array()
    }

    /// What [`Self::write`] gives, for a format that [takes bands](Self::takes_bands).
    pub fn write_banded(self, world: Banded, out: &mut dyn Write, budget: &Budget) -> Result<()> {
        let Banded { outline, area, read } = world;
        self.check_rule(&outline.rule)?;
        outline.check_numbers()?;
        // These two are also read in bands, at any size.
        let most_bytes = if matches!(self, Format::Npy | Format::Pbm) { u64::MAX } else { LARGEST_FILE };
        let mut out = Bounded::buffered(out, budget, most_bytes);
        let mut cells_in = |band: &Rect| outline.grid.part_of(band).map_or(Ok(Pattern::default()), |part| read(&part));
        if let Some(area) = area.as_ref().filter(|_| self.is_array()) {
            array_size(area.width().max(area.height()), 1u8)?;
            out.write_all(&self.array_header(area))?;
            for band in bands_of(area) {
                let cells = Document { cells: cells_in(&band)?, ..outline.clone() }.true_cells_in(&band)?;
                cells.for_each_row(&band, &budget.with_slack(), |row| self.write_row(row, &mut out))?;
            }
        } else {
            let mut writer = rle::Writer::new(outline, area.clone(), &mut out)?;
            area.iter().flat_map(bands_of).try_for_each(|band| writer.add(&cells_in(&band)?))?;
            writer.finish()?;
        }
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
    let mut writer = rle::Writer::bare(document, frame.corner(), size, &mut bytes)?;
    writer.add(&document.cells)?;
    writer.finish()?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(super) fn too_large_for(purpose: &str) -> Error {
    Error::limit(format!("the pattern is too large {purpose}, and only .mc holds it"))
}

/// A writer that fails once its budget is spent, or once it has more than a reader would take.
struct Bounded<'a> {
    out: &'a mut dyn Write,
    budget: &'a Budget,
    bytes_left: u64,
}

impl<'a> Bounded<'a> {
    fn buffered(out: &'a mut dyn Write, budget: &'a Budget, most_bytes: u64) -> BufWriter<Self> {
        BufWriter::with_capacity(1 << 16, Bounded { out, budget, bytes_left: most_bytes })
    }
}

impl Write for Bounded<'_> {
    fn write(&mut self, buffer: &[u8]) -> std::io::Result<usize> {
        let allowed = if buffer.len() as u64 > self.bytes_left { Err(lines::too_large()) } else { self.budget.check() };
        allowed.map_err(std::io::Error::other)?;
        self.out.write(buffer).inspect(|&count| self.bytes_left -= count as u64)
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
    save_with(path, tell, |format, out| format.write(document, out, budget))
}

/// Has `write` fill a file in the format that its name asks for, and gzips that if it asks.
fn save_with(path: &Path, tell: &dyn Fn(u64), write: impl FnOnce(Format, &mut dyn Write) -> Result<()>) -> Result<()> {
    let (format, gzipped) = Format::of(path)?;
    let write = |out: &mut dyn Write| write(format, out);
    atomic::write(path, |out| {
        let file = &mut Counting { out, bytes: 0, tell };
        if gzipped { gzip::write(file, write) } else { write(file) }
    })
}
