//! Pattern files: bytes to a [`Document`] and back.

pub mod apgcode;
mod archive;
mod array;
pub mod atomic;
pub mod checkpoint;
mod detect;
mod gzip;
mod info;
mod life;
mod lines;
mod macrocell;
mod mcell;
mod naming;
mod plaintext;
mod rle;
mod runs;

pub use array::{Alive, no_state};
pub use info::Info;
pub use lines::unreadable;

use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::geom::{Grid, Point, Rect};
use crate::pattern::{Pattern, array_size};
use crate::rule::{Rule, Rules};
use lines::Lines;
use naming::Naming;
use num_bigint::{BigInt, BigUint};
use std::io::{BufReader, Read, Write};
use std::path::Path;

/// The most bytes in a file, before or after decompression.
pub const LARGEST_FILE: u64 = 64 << 30;
/// The most digits in a generation or a position.
pub const MOST_DIGITS: usize = 400;
/// The most 32×32 squares that a flat format will write.
const MOST_FLAT_LEAVES: f64 = (1u64 << 26) as f64;

/// Everything that a file says about a world.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub cells: Pattern,
    pub rule: Rule,
    pub grid: Grid,
    pub generation: BigUint,
    pub info: Info,
}

impl Document {
    /// An empty world at generation 0.
    pub fn new(rule: Rule, grid: Grid) -> Self {
        Self { cells: Pattern::default(), rule, grid, generation: BigUint::ZERO, info: Info::default() }
    }

    /// The rule with its grid, as Golly spells it.
    pub fn rule_name(&self) -> String {
        format!("{}{}", self.rule, self.grid)
    }

    /// The cells that count in the population, which are all but those that are only marked.
    pub fn live(&self) -> Pattern {
        self.cells.low_planes(self.rule.live_planes())
    }

    /// The same world under another rule, without the cells and marks that it has no states for.
    pub fn under(&self, rule: Rule) -> Document {
        let cells = match self.rule.marks() {
            _ if self.rule.states() <= rule.states() => self.cells.clone(),
            marks => self.cells.recoded(rule.planes(), &|state| rule.adopted(state, marks).unwrap_or(0)),
        };
        Document { cells, rule, ..self.clone() }
    }

    pub fn unmarked(&self) -> Document {
        Document { cells: self.live(), rule: self.rule.unmarked(), ..self.clone() }
    }

    /// Refuses numbers that no reader here would take back.
    fn check_numbers(&self) -> Result<()> {
        check_digits(&self.generation, "generation")?;
        let corners =
            self.cells.bounds().map(|bounds| bounds.corner()).into_iter().chain([self.cells.root().origin.clone()]);
        corners.flat_map(|Point { x, y }| [x, y]).try_for_each(|at| check_digits(&at, "coordinate"))
    }

    /// The cells in an area, as a world whose array covers just that.
    pub fn framed(&self, area: &Rect) -> Document {
        let mut world = Document { cells: self.cells.cropped(area), grid: Grid::PLANE, ..self.clone() };
        world.info.frame = Some(area.clone());
        world
    }

    /// Whether any cell lies outside the grid.
    pub fn overhangs(&self) -> bool {
        self.grid.rect().zip(self.cells.bounds()).is_some_and(|(grid, bounds)| !grid.contains(&bounds))
    }

    /// Drops the cells outside the grid, and returns how many there were.
    pub fn trim_to_grid(&mut self) -> BigUint {
        let Some(rect) = self.grid.rect().filter(|_| self.overhangs()) else { return BigUint::ZERO };
        let before = self.cells.population();
        self.cells = self.cells.cropped(&rect);
        before - self.cells.population()
    }
}

/// Where a file's cells go.
#[derive(Clone, Debug, PartialEq)]
enum Placement {
    /// The file gave a position.
    At(Point),
    /// The file gave a size, or its cells imply one.
    Sized(u64, u64),
    /// On an MCell board, the cells move by half their own size.
    Board,
}

/// A file as read, before its grid is settled and its cells are placed on it.
pub struct Parsed {
    cells: Pattern,
    naming: Naming,
    /// Known once the whole file has been read.
    rule: Rule,
    generation: BigUint,
    info: Info,
    placement: Placement,
    /// What was wrong with a file that could still be read.
    pub warnings: Vec<String>,
    alive: Alive,
    budget: Budget,
}

impl Parsed {
    fn new(naming: Naming, alive: Alive, budget: Budget) -> Self {
        Self {
            cells: Pattern::default(),
            naming,
            rule: Rule::life(),
            generation: BigUint::ZERO,
            info: Info::default(),
            placement: Placement::Sized(0, 0),
            warnings: Vec::new(),
            alive,
            budget,
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.rule = self.naming.rule()?;
        // The user may yet replace a grid that does not suit.
        self.naming.grid = self.naming.grid.map(|grid| self.rule.fitted(grid).unwrap_or(grid));
        Ok(())
    }

    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// Has the cells, which start at (0, 0), centred on a bounded grid as if a header gave their size.
    fn place_by_own_size(&mut self) {
        if let (Placement::Sized(..), Some(bounds)) = (&self.placement, self.cells.bounds()) {
            let size = |last: BigInt| u64::try_from(last + 1).unwrap_or(u64::MAX);
            self.placement = Placement::Sized(size(bounds.right), size(bounds.bottom));
        }
    }

    /// The same, to be centred on a bounded grid whatever the header said.
    pub fn centred(mut self) -> Self {
        self.place_by_own_size();
        self
    }

    /// The grid that the file names.
    pub fn grid(&self) -> Option<Grid> {
        self.naming.grid
    }

    /// Places the cells as Golly does. Some may lie outside the grid: see [`Document::trim_to_grid`].
    pub fn place(self, grid: Grid) -> Document {
        let fits = |size: u64, side: i64| size != 0 && (side == 0 || size <= side as u64);
        let back_by_half =
            |width: BigUint, height: BigUint| Point::new(-BigInt::from(width / 2u8), -BigInt::from(height / 2u8));
        let corner = match self.placement {
            Placement::At(corner) => corner,
            _ if grid.is_plane() => Point::default(),
            Placement::Sized(w, h) if fits(w, grid.width()) && fits(h, grid.height()) => {
                back_by_half(w.into(), h.into())
            }
            Placement::Sized(..) => Point::new(-(grid.width() / 2), -(grid.height() / 2)),
            Placement::Board => {
                self.cells.bounds().map_or_else(Point::default, |b| back_by_half(b.width(), b.height()))
            }
        };
        Document {
            cells: self.cells.moved(&corner),
            rule: self.rule,
            grid,
            generation: self.generation,
            info: self.info.moved(&corner),
        }
    }

    /// The width and height, if the file is an array or an image.
    pub fn array_size(&self) -> Option<(u64, u64)> {
        let frame = self.info.frame.as_ref()?;
        frame.width().try_into().ok().zip(frame.height().try_into().ok())
    }

    /// The rectangle that the file's header gives its cells, where they lie on the plane.
    pub fn frame(&self) -> Option<Rect> {
        match self.placement {
            Placement::Sized(width @ 1.., height @ 1..) => Some(Rect::sized(&Point::default(), width, height)),
            _ => None,
        }
    }

    /// The document on the file's own grid.
    pub fn into_document(self) -> Document {
        let grid = self.grid().unwrap_or(Grid::PLANE);
        self.place(grid)
    }
}

/// What the user has said about how to read a file, and what reading it may take.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub rules: &'a Rules,
    pub alive: Alive,
    pub budget: &'a Budget,
}

impl Reading<'_> {
    /// Reads any supported format, told by its content. `name` opens each error.
    pub fn bytes(self, bytes: impl Read, name: &str) -> Result<Parsed> {
        match lines::peek(bytes).map_err(|error| error.at(name))? {
            (head, bytes) if head == archive::MAGIC => archive::read(bytes, name, None, self),
            (_, bytes) => self.plain(bytes, name, false),
        }
    }

    /// Reads what is not an archive. Bytes that are `summed` have a checksum at their end.
    fn plain(self, bytes: impl Read, name: &str, summed: bool) -> Result<Parsed> {
        let (bytes, gzipped) = lines::unpacked(bytes).map_err(|error| error.at(name))?;
        let (head, bytes) = lines::peek(bytes).map_err(|error| error.at(format!("{name}:1")))?;
        let mut parsed = Parsed::new(Naming::new(self.rules.clone(), name), self.alive, self.budget.with_slack());
        let (mut bytes, mut place) = (BufReader::new(bytes), name.to_owned());
        let outcome = if let Some(read) = array::binary_reader(&head) {
            read(&mut bytes, &mut parsed)
                .and_then(|()| Lines::new(bytes, self.budget, summed || gzipped).check_ending())
        } else {
            let mut lines = Lines::new(bytes, self.budget, summed || gzipped);
            let outcome = detect::read(&mut lines, &mut parsed).and_then(|()| lines.check_ending());
            place = format!("{name}:{}", lines.number());
            outcome
        };
        outcome.and_then(|()| parsed.finish()).map_err(|error| match parsed.naming.blamed {
            None => error.at(place),
            Some(Some(line)) => error.at(format!("{name}:{line}")),
            Some(None) => error,
        })?;
        parsed.warnings.iter_mut().for_each(|warning| *warning = format!("{name}: {warning}"));
        Ok(parsed)
    }

    /// Reads a file, or one in a zip archive. Its rule may be beside it.
    pub fn file(self, path: &Path) -> Result<Parsed> {
        let (path, inner) = in_archive(path).map_or((path, None), |(archive, inner)| (archive, Some(inner)));
        let name = path.display().to_string();
        let rules = &Rules { finder: self.rules.finder.beside(path), ..self.rules.clone() };
        let unreadable = |error: std::io::Error| lines::unreadable(error).at(&name);
        let file = std::fs::File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > LARGEST_FILE {
            return Err(lines::too_large().at(&name));
        }
        match inner {
            Some(inner) => archive::read(file, &name, Some(&inner), Reading { rules, ..self }),
            None => Reading { rules, ..self }.bytes(file, &name),
        }
    }
}

/// [`Reading::bytes`], where dark is alive.
pub fn read(bytes: impl Read, name: &str, rules: &Rules, budget: &Budget) -> Result<Parsed> {
    Reading { rules, alive: Alive::Dark, budget }.bytes(bytes, name)
}

/// [`Reading::file`], where dark is alive.
pub fn read_file(path: &Path, rules: &Rules, budget: &Budget) -> Result<Parsed> {
    Reading { rules, alive: Alive::Dark, budget }.file(path)
}

/// The archive that a path leads into, and the rest of the path.
pub fn in_archive(path: &Path) -> Option<(&Path, String)> {
    let archive = path.ancestors().skip(1).find(|above| above.is_file())?;
    Some((archive, path.strip_prefix(archive).ok()?.to_string_lossy().replace('\\', "/")))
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

/// What a file's name ends in before any `.gz`, in lower case, and whether it has that.
pub fn extension(path: &Path) -> (String, bool) {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let plain = name.strip_suffix(".gz").unwrap_or(&name);
    (plain.rsplit_once('.').map_or("", |(_, extension)| extension).into(), plain != name)
}

impl Format {
    /// The format that a file name asks for, and whether it is gzipped.
    pub fn of(path: &Path) -> Result<(Format, bool)> {
        let (extension, is_gzipped) = extension(path);
        let format = match &*extension {
            "rle" => Format::Rle,
            "cells" | "txt" => Format::Plaintext,
            "lif" | "life" => Format::Life106,
            "mc" => Format::Macrocell,
            "npy" => Format::Npy,
            "csv" => Format::Matrix(b','),
            "tsv" => Format::Matrix(b'\t'),
            "dat" => Format::Matrix(b' '),
            "pbm" => Format::Pbm,
            _ => {
                let advice = "the extension names no format; use .rle, .cells, .lif, .mc, .npy, .csv, .tsv, .dat or .pbm, \
                              each with or without .gz";
                return Err(Error::input(advice).at(path.display()));
            }
        };
        Ok((format, is_gzipped))
    }

    /// Whether it holds only which cells are alive.
    pub fn has_two_states(self) -> bool {
        matches!(self, Format::Plaintext | Format::Life106 | Format::Pbm)
    }

    /// Whether it holds only a rectangle of cells, with no rule, grid, position or generation.
    pub fn is_array(self) -> bool {
        matches!(self, Format::Npy | Format::Matrix(_) | Format::Pbm)
    }

    /// Refuses a rule that the format cannot hold.
    pub fn check_rule(self, rule: &Rule) -> Result<()> {
        if self.has_two_states() && rule.live_planes() > 1 {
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
        if self.has_two_states() && document.rule.is_marked() {
            return self.write(&document.unmarked(), out, budget);
        }
        if self != Format::Macrocell && document.cells.occupied_squares(5) > MOST_FLAT_LEAVES {
            return Err(too_large_for("to write out flat"));
        }
        let (cells, slack) = (&document.cells, &budget.with_slack());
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

/// The comment lines that a file starts with, as far as `most` bytes. The cells are not read.
pub fn opening_comments(path: &Path, most: usize) -> Result<String> {
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let (mut lines, mut line, mut text) =
        (Lines::new(lines::unpacked(file)?.0, &Budget::boundless(), false), lines::Line::default(), String::new());
    while text.len() < most && lines.next(&mut line)? {
        match line.bytes.first() {
            Some(b'#' | b'!' | b'[' | b'x') | None => text.extend([&line.text(), "\n"]),
            Some(_) => break,
        }
    }
    Ok(text)
}

fn too_large_for(purpose: &str) -> Error {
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

/// Writes a file atomically, in the format that its name asks for.
pub fn save(document: &Document, path: &Path, budget: &Budget) -> Result<()> {
    let (format, gzipped) = Format::of(path)?;
    let write = |out: &mut dyn Write| format.write(document, out, budget);
    atomic::write(path, |file| if gzipped { gzip::write(file, write) } else { write(file) })
}

/// Refuses a generation or coordinate that is too long to read back.
pub fn check_digits(number: &impl ToString, what: &str) -> Result<()> {
    if number.to_string().len() > MOST_DIGITS {
        return Err(Error::limit(format!("the {what} is longer than the limit of {MOST_DIGITS} digits")));
    }
    Ok(())
}

/// A whole number of any size up to the limit, with the sign and thousands commas that people type.
fn number<T: TryFrom<BigInt>>(text: &str, what: &str) -> Result<T> {
    let digits = text.trim().replace(',', "");
    check_digits(&digits, what)?;
    let value = digits.parse::<BigInt>().ok().and_then(|value| T::try_from(value).ok());
    value.ok_or_else(|| Error::input(format!("{} is no valid {what}", crate::error::quoted(text.trim()))))
}

/// `x,y` or `x y`.
fn position(text: &str) -> Result<Point> {
    match text.split([',', ';', ' ', '\t']).filter(|part| !part.is_empty()).collect::<Vec<_>>()[..] {
        [x, y] => Ok(Point { x: number(x, "coordinate")?, y: number(y, "coordinate")? }),
        _ => Err(Error::input(format!("expected two coordinates, found {}", crate::error::quoted(text.trim())))),
    }
}
