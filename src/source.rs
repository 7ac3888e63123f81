//! From what a user asks for (a file or a soup, a rule, a size, a topology) to the world that it means.

use crate::budget::Budget;
use crate::engine::{Start, Unread};
use crate::error::{Error, Remedy, Result, quoted};
use crate::format::{self, Alive, Document, Parsed, Reading, apgcode};
use crate::geom::{Grid, Point, Rect, Topology};
use crate::noise::{Chance, Noise};
use crate::rule::{Rule, Rules};
use crate::soup::{NamedSymmetry, Soup, Symmetry, fresh_seed};
use crate::{catalogue, hashsoup};
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use std::path::Path;

pub const DEFAULT_SIDE: u64 = 4096;
pub const DEFAULT_DENSITY: f64 = 0.5;

/// The topologies by their names on the command line. `None` is the infinite plane.
pub const TOPOLOGIES: [(&str, Option<Topology>); 6] = [
    ("torus", Some(Topology::Torus)),
    ("box", Some(Topology::Box)),
    ("klein", Some(Topology::KleinColumns)),
    ("cross", Some(Topology::Cross)),
    ("sphere", Some(Topology::Sphere)),
    ("infinite", None),
];

/// The noise that the user asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AskedNoise {
    pub update: Option<Chance>,
    pub flip: Option<Chance>,
    /// If it is not the soup's.
    pub seed: Option<u64>,
}

impl AskedNoise {
    pub fn is_given(&self) -> bool {
        self.update.is_some() || self.flip.is_some()
    }

    /// With no seed of its own it takes `usual_seed`, and failing that one is drawn.
    pub fn noise(&self, usual_seed: Option<u64>) -> Result<Option<Noise>> {
        if self.seed.is_some() && !self.is_given() {
            return Err(Error::input("a seed for noise has no effect without a probability of updating or flipping"));
        }
        let seed = self.seed.or(usual_seed).unwrap_or_else(fresh_seed);
        Ok(Noise::new(seed, self.update.unwrap_or(Chance::ALWAYS), self.flip.unwrap_or(Chance::NEVER)))
    }
}

impl From<Noise> for AskedNoise {
    fn from(noise: Noise) -> Self {
        AskedNoise { update: Some(noise.update), flip: Some(noise.flip), seed: Some(noise.seed) }
    }
}

/// What the user asked for. Whatever is `None` comes from the source, or else from the defaults.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub rules: Rules,
    pub size: Option<(u64, u64)>,
    pub topology: Option<Option<Topology>>,
    pub density: Option<f64>,
    pub seed: Option<u64>,
    pub symmetry: Option<NamedSymmetry>,
    pub alive: Option<Alive>,
    pub noise: AskedNoise,
    /// The code of an object, if the source is a census that has it.
    pub object: Option<String>,
    /// What reading the source, or making a symmetric soup, may take.
    pub budget: Budget,
}

pub struct Opened {
    pub start: Start,
    /// The seed, if the world is a soup or has noise.
    pub seed: Option<u64>,
    pub warnings: Vec<String>,
    /// Where the top-left corner of its file is.
    pub corner: Point,
    /// The generation at which a window first shows it, and where that looks, if its source says.
    pub shown_at: Option<BigUint>,
    pub sight: Option<Sight>,
}

/// Where a window looks, whatever its size.
#[derive(Clone, Debug, PartialEq)]
pub struct Sight {
    pub centre: Point,
    /// The points that a cell takes.
    pub scale: f64,
}

impl From<Start> for Opened {
    fn from(start: Start) -> Self {
        Opened { start, seed: None, warnings: Vec::new(), corner: Point::default(), shown_at: None, sight: None }
    }
}

impl From<Document> for Opened {
    fn from(world: Document) -> Self {
        Start::from(world).into()
    }
}

fn no_use_for_alive(source: &Path) -> Error {
    let why = "only an image can be told whether dark or light is alive, and only a grid of symbols which symbol is";
    Error::input(why).at(source.display())
}

impl Request {
    /// Whether an option says how the world is to differ from its source, or from the default soup.
    pub fn alters_world(&self) -> bool {
        let Request { rules, size, topology, density, seed, symmetry, alive, noise, object, budget: _ } = self;
        let shapes = rules.chosen.is_some() || size.is_some() || topology.is_some() || alive.is_some();
        let is_soup = density.is_some() || seed.is_some() || symmetry.is_some();
        shapes || is_soup || noise.is_given() || object.is_some()
    }

    pub fn reading(&self) -> Reading<'_> {
        Reading { rules: &self.rules, alive: self.alive, budget: &self.budget }
    }

    /// Reads a file, standard input for `-`, a built-in pattern, a soup's address or an apgcode, in that order of preference.
    pub fn read(&self, source: &Path) -> Result<Parsed> {
        let name = source.to_string_lossy();
        if name == "-" {
            self.reading().bytes(std::io::stdin().lock(), "standard input")
        } else if (source.exists() && !source.is_dir()) || format::in_archive(source).is_some() {
            self.reading().file(source)
        } else if let Some(entry) = catalogue::find(&name).filter(|_| !name.contains(['/', '\\', '.'])) {
            if self.alive.is_some() { Err(no_use_for_alive(source)) } else { entry.read(&self.rules) }
        } else if hashsoup::is_address(&name) {
            self.reading().bytes(name.as_bytes(), "Catagolue's soup")
        } else if apgcode::has_prefix(&name) && !name.contains('.') {
            self.reading().bytes(name.as_bytes(), "apgcode")
        } else if source.is_dir() {
            Err(Error::input(format!("{} is a folder, not a pattern file", quoted(&name))))
        } else {
            Err(Error::input(format!("{} is no file and no built-in pattern", quoted(&name)))
                .or([Remedy::ListPatterns]))
        }
    }

    /// The rule of a soup.
    pub fn rule(&self) -> Result<Rule> {
        self.rules.chosen.as_ref().map_or(Ok(Rule::life()), |name| Ok(name.find(&self.rules.finder)?.rule))
    }

    /// The grid in the suffix of the rule that the user has named.
    pub fn named_grid(&self) -> Option<Grid> {
        self.rules.chosen.as_ref()?.grid
    }

    /// The grid, given the one that the source names and the one to use if nobody names any.
    pub fn grid(&self, source: Option<Grid>, default: Grid) -> Result<Grid> {
        let named = self.named_grid().or(source);
        let bounded = named.filter(|grid| !grid.is_plane());
        let sides = bounded.map(|grid| (grid.width() as u64, grid.height() as u64));
        match (self.topology, self.size, bounded) {
            (Some(None), ..) => Ok(Grid::PLANE),
            (Some(Some(topology)), size, _) => {
                let (width, height) = size.or(sides).unwrap_or((DEFAULT_SIDE, DEFAULT_SIDE));
                Grid::new(topology, width, height)
            }
            (None, Some((width, height)), Some(grid)) => grid.resized(width, height),
            (None, Some((width, height)), None) => Grid::new(Topology::Torus, width, height),
            (None, None, _) => Ok(named.unwrap_or(default)),
        }
    }

    /// A soup on a torus of `side` unless told otherwise.
    pub fn soup(&self, side: u64) -> Result<Opened> {
        self.symmetry.iter().try_for_each(NamedSymmetry::check_seeded)?;
        let is_sized = self.size.is_some() || self.named_grid().is_some_and(|grid| !grid.is_plane());
        if let Some(size) = self.symmetry.and_then(|named| named.size_near(side)).filter(|_| !is_sized) {
            let topology = self.topology.or(self.named_grid().map(|_| None));
            return Request { size: Some(size), topology, ..self.clone() }.soup(side);
        }
        let rule = self.rule()?;
        let grid = rule.fitted(self.grid(None, Grid::new(Topology::Torus, side, side)?)?)?;
        let (width, height) = if grid.is_plane() {
            self.size.unwrap_or((side, side))
        } else {
            (grid.width() as u64, grid.height() as u64)
        };
        if width.max(height) > Grid::LONGEST_SIDE {
            return Err(Error::limit(format!(
                "a soup of {width}x{height} is too large: the limit for a side is {}",
                Grid::LONGEST_SIDE
            )));
        }
        // On a strip with an infinite side, the soup is square.
        let area = Rect::centred(if width == 0 { height } else { width }, if height == 0 { width } else { height });
        let soup =
            Soup::new(self.seed.unwrap_or_else(fresh_seed), self.density.unwrap_or(DEFAULT_DENSITY))?.under(&rule);
        let mut start =
            Start::from(Document { noise: self.noise.noise(Some(soup.seed()))?, ..Document::new(rule, grid) });
        start.document.check_noise()?;
        match self.symmetry.map_or(Symmetry::C1, |named| named.symmetry) {
            Symmetry::C1 => start.soup = Some((area, soup)),
            symmetry => {
                let area = area.span_from(&Point::default());
                self.symmetry
                    .iter()
                    .try_for_each(|named| named.check_size(area.width() as u64, area.height() as u64))?;
                symmetry.check(&area)?;
                start.document.cells = symmetry.pattern(soup, area, &self.budget)?;
            }
        }
        Ok(Opened { seed: Some(soup.seed()), ..start.into() })
    }

    /// Places what was read on its grid.
    pub fn place(&self, mut parsed: Parsed) -> Result<Opened> {
        // An array that is given edges and no size keeps its own.
        let own = parsed
            .array_size()
            .filter(|_| self.topology.is_some() && self.named_grid().is_none_or(|grid| grid.is_plane()));
        let grid = Request { size: self.size.or(own), ..self.clone() }.grid(parsed.grid(), Grid::PLANE)?;
        let grid = parsed.rule().fitted(grid)?;
        let mut warnings = std::mem::take(&mut parsed.warnings);
        let is_array = parsed.is_array();
        let corner = parsed.corner_on(&grid);
        let mut document = parsed.place(grid);
        if document.overhangs() {
            self.budget.with_slack().check_memory("cutting the pattern to its grid", 2.5 * document.cells.bytes())?;
        }
        let dropped = document.trim_to_grid();
        warnings.extend((dropped.bits() > 0).then(|| format!("{dropped} cells lie outside the grid and were dropped")));
        if is_array {
            document.take_as_true()?;
        }
        document.noise = self.noise.noise(self.seed)?;
        document.check_noise()?;
        Ok(Opened { warnings, corner, seed: document.noise.map(|noise| noise.seed), ..document.into() })
    }

    /// Refuses options that do not go with a source.
    fn check_for_source(&self) -> Result<()> {
        let seeds_soup = self.seed.is_some() && !self.noise.is_given();
        if self.density.is_some() || seeds_soup || self.symmetry.is_some() {
            Err(Error::input("a density, a seed or a symmetry makes a soup, so it cannot be used with a SOURCE"))
        } else if self.size.is_some() && self.topology == Some(None) {
            Err(Error::input("on the infinite plane a size is that of a soup, so it cannot be used with a SOURCE"))
        } else {
            Ok(())
        }
    }

    fn place_source(&self, parsed: Parsed, source: &Path) -> Result<Opened> {
        if parsed.ignores_alive() { Err(no_use_for_alive(source)) } else { self.place(parsed) }
    }

    pub fn open(&self, source: Option<&Path>) -> Result<Opened> {
        match source {
            _ if self.object.is_some() => Err(Error::input("an object's soup cannot be opened here")),
            None => self.soup(DEFAULT_SIDE),
            Some(source) => {
                self.check_for_source()?;
                self.place_source(self.read(source)?, source)
            }
        }
    }

    /// What [`Self::open`] gives, but with the cells left in the file. `None` unless that is an array which can be read
    /// in bands, and a finite grid holds all of it.
    pub fn open_unread(&self, source: &Path) -> Result<Option<Opened>> {
        if self.object.is_some() || source == "-" || !source.is_file() {
            return Ok(None);
        }
        self.check_for_source()?;
        let Some((parsed, file)) = self.reading().array_header(source)? else { return Ok(None) };
        let mut opened = self.place_source(parsed, source)?;
        let world = &opened.start.document;
        let fits = world.grid.is_finite() && world.info.frame.as_ref().is_some_and(|frame| world.grid.holds(frame));
        opened.start.unread = Some(Unread::Array(file));
        Ok(fits.then_some(opened))
    }
}
