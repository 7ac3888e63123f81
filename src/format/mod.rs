//! Pattern files: bytes to a [`Document`] and back.

pub mod apgcode;
mod archive;
mod array;
pub mod atomic;
mod board;
pub mod checkpoint;
mod detect;
pub mod gzip;
mod info;
mod life;
mod lines;
mod macrocell;
mod mcell;
pub mod migration;
mod naming;
pub mod parts;
mod plaintext;
mod reading;
mod rle;
mod runs;
pub mod scratch;
mod soup_address;
mod true_cells;
pub mod types;
pub mod viewer;
mod writing;

pub use array::banded::ArrayFile;
pub use array::npy::header as npy_header;
pub use array::png::{SOFTWARE, picture_notes};
pub use array::{Alive, no_state};
pub use info::Info;
pub use lines::unreadable;
pub use reading::{Reading, content_of, in_archive, opening_comments, read, read_file};
pub use true_cells::check_true_cells;
pub use writing::{Banded, Format, framed_text, save, save_counting};

use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::geom::{Grid, Point, Rect};
use crate::noise::Noise;
use crate::pattern::Pattern;
use crate::rule::{Rule, WALL};
use naming::Naming;
use num_bigint::{BigInt, BigUint};

/// The most bytes in a file, before or after decompression.
pub const LARGEST_FILE: u64 = 64 << 30;
/// The most digits in a generation or a position.
pub const MOST_DIGITS: usize = 400;

/// Everything that a file says about a world.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub cells: Pattern,
    pub rule: Rule,
    pub grid: Grid,
    pub generation: BigUint,
    /// Only checkpoints store it.
    pub noise: Option<Noise>,
    pub info: Info,
}

impl Document {
    /// An empty world at generation 0.
    pub fn new(rule: Rule, grid: Grid) -> Self {
        Self { cells: Pattern::default(), rule, grid, generation: BigUint::ZERO, noise: None, info: Info::default() }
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
        let mut world = Document { cells, rule, ..self.clone() };
        world.info.reports_true_cells = false;
        world
    }

    /// The same cells at another generation.
    pub fn at_generation(self, generation: BigUint) -> Result<Document> {
        if self.rule.odd_phase(&self.generation) != self.rule.odd_phase(&generation) {
            let why = format!("odd and even generations of {} differ, so one cannot become the other", self.rule);
            return Err(Error::input(why));
        }
        check_digits(&generation, "generation")?;
        Ok(Document { generation, ..self })
    }

    /// Refuses noise that the world cannot have.
    pub fn check_noise(&self) -> Result<()> {
        self.noise.map_or(Ok(()), |_| Noise::check_world(&self.rule, &self.grid))
    }

    /// Refuses some `work` on a world that has noise.
    pub fn check_certain(&self, work: &str) -> Result<()> {
        self.noise.map_or(Ok(()), |_| Err(Noise::rules_out(work)))
    }

    /// Whether it has marks that kill. Other marks make no difference to the live cells.
    pub fn has_walls(&self) -> bool {
        self.rule.is_marked() && !self.cells.recoded(1, &|state| u8::from(state == WALL)).is_empty()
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

/// What a file gives its cells as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Pattern,
    /// Every cell of a rectangle, and nothing else.
    Array,
    /// The same, with the names or numbers of rows or columns.
    LabelledArray,
    Positions,
}

/// A file as read, before its grid is settled and its cells are placed on it.
pub struct Parsed {
    cells: Pattern,
    naming: Naming,
    /// Known once the whole file has been read.
    rule: Rule,
    generation: BigUint,
    info: Info,
    /// The number of the line that each comment came from.
    comment_lines: Vec<u64>,
    placement: Placement,
    /// What was wrong with a file that could still be read.
    pub warnings: Vec<String>,
    content: Content,
    /// Which cells the user has said are alive, until a reader takes that.
    alive: Option<Alive>,
    budget: Budget,
}

impl Parsed {
    fn new(naming: Naming, alive: Option<Alive>, budget: Budget) -> Self {
        Self {
            cells: Pattern::default(),
            naming,
            rule: Rule::life(),
            generation: BigUint::ZERO,
            info: Info::default(),
            comment_lines: Vec::new(),
            placement: Placement::Sized(0, 0),
            warnings: Vec::new(),
            content: Content::Pattern,
            alive,
            budget,
        }
    }

    fn finish(&mut self) -> Result<()> {
        if let Err((comment, error)) = self.info.check_script() {
            let line = self.comment_lines.get(comment).copied().unwrap_or(1);
            return Err(self.naming.blame(line, error));
        }
        self.rule = self.naming.rule()?;
        // The user may yet replace a grid that does not suit.
        self.naming.grid = self.naming.grid.map(|grid| self.rule.fitted(grid).unwrap_or(grid));
        Ok(())
    }

    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// Whether the file is an array or an image, and so holds the true cells under a B0 rule.
    pub fn is_array(&self) -> bool {
        matches!(self.content, Content::Array | Content::LabelledArray)
    }

    /// Whether the user has said which cells are alive, to a format that has no use for it.
    pub fn ignores_alive(&self) -> bool {
        self.alive.is_some()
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

    /// Where the file's top-left corner is on a grid, as in Golly.
    pub fn corner_on(&self, grid: &Grid) -> Point {
        let fits = |size: u64, side: i64| size != 0 && (side == 0 || size <= side as u64);
        let back_by_half =
            |width: BigUint, height: BigUint| Point::new(-BigInt::from(width / 2u8), -BigInt::from(height / 2u8));
        match self.placement {
            Placement::At(ref corner) => corner.clone(),
            _ if grid.is_plane() => Point::default(),
            Placement::Sized(w, h) if fits(w, grid.width()) && fits(h, grid.height()) => {
                back_by_half(w.into(), h.into())
            }
            Placement::Sized(..) => Point::new(-(grid.width() / 2), -(grid.height() / 2)),
            Placement::Board => {
                self.cells.bounds().map_or_else(Point::default, |b| back_by_half(b.width(), b.height()))
            }
        }
    }

    /// Places the cells. Some may lie outside the grid: see [`Document::trim_to_grid`].
    pub fn place(self, grid: Grid) -> Document {
        let corner = self.corner_on(&grid);
        Document {
            cells: self.cells.moved(&corner),
            rule: self.rule,
            grid,
            generation: self.generation,
            noise: None,
            info: self.info.moved(&corner),
        }
    }

    /// The width and height, if the file gives every cell of a rectangle.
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
