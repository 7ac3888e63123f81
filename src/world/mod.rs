//! The library's public face: a world that can be loaded or seeded, stepped, read and saved.

use crate::analysis::{self, Fate};
use crate::engine::{EngineKind, Options, Runner, Stats};
use crate::error::{Error, Result};
use crate::format::{self, Format};
use crate::geom::{Point, Rect};
use crate::job::{self, Silent};
use crate::pattern::Pattern;
use crate::rule::{RuleName, Rules};
use crate::source::{Opened, Request};
use num_bigint::{BigInt, BigUint};
use std::collections::BTreeMap;
use std::path::Path;

/// How to make a [`World`]. Whatever is not set comes from the pattern, or else from the command line's defaults.
#[derive(Clone, Default)]
pub struct Builder {
    rule: Option<String>,
    size: Option<(u64, u64)>,
    options: Options,
}

impl Builder {
    /// A rule in any spelling, with Golly's grid suffix if wanted: `"B36/S23"`, `"Brian's Brain"`, `"Life:K64*,64"`.
    /// A rule table is given by its name, or by the path of its file.
    pub fn rule(self, rule: &str) -> Self {
        Self { rule: Some(rule.into()), ..self }
    }

    /// A bounded grid of this size: a torus, unless the rule's suffix says otherwise.
    pub fn size(self, width: u64, height: u64) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    /// The engine. One that is named is never swapped for another.
    pub fn engine(self, engine: EngineKind) -> Self {
        Self { options: self.options.with_engine(engine), ..self }
    }

    fn build(&self, open: impl FnOnce(Request) -> Result<Opened>) -> Result<World> {
        let rules = self.rule.as_deref().map(RuleName::typed).transpose()?.map(Rules::from).unwrap_or_default();
        let opened = open(Request { rules, size: self.size, ..Request::default() })?;
        Ok(World { runner: Runner::new(&opened.start, &self.options, &1000u32.into())?, warnings: opened.warnings })
    }

    /// Opens a pattern file of any supported format, a built-in pattern such as `"glider"`, or an apgcode.
    pub fn open(&self, source: impl AsRef<Path>) -> Result<World> {
        self.build(|request| request.place(request.read(source.as_ref())?))
    }

    /// Reads the contents of a pattern file of any supported format.
    pub fn parse(&self, contents: impl AsRef<[u8]>) -> Result<World> {
        self.build(|request| {
            request.place(format::read(contents.as_ref(), "pattern", &request.rules, &request.budget)?)
        })
    }

    /// Fills the grid at random. The same seed and density give the same cells on every engine and release.
    pub fn soup(&self, seed: u64, density: f64) -> Result<World> {
        self.build(|request| Request { seed: Some(seed), density: Some(density), ..request }.open(None))
    }
}

/// What [`World::identify`] found. A field that does not apply to the fate is `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// What becomes of the world.
    pub fate: Fate,
    /// The generation at which that begins.
    pub generation: Option<BigUint>,
    /// The period of its cycle, or of its growth.
    pub period: Option<u64>,
    /// How far a spaceship moves in a period.
    pub displacement: Option<(i64, i64)>,
    /// The canonical apgcode of a still life, oscillator or spaceship.
    pub apgcode: Option<String>,
    /// How many of each object it settles into, by apgcode.
    pub objects: Option<BTreeMap<String, u64>>,
}

/// Cells on a grid under a rule, held by an engine. Coordinates are Golly's: x to the right, y down, and a bounded
/// grid's top-left cell at (−⌊w/2⌋, −⌊h/2⌋). Reading takes `&mut self`, since it may have to wait for a device.
pub struct World {
    runner: Runner,
    warnings: Vec<String>,
}

impl World {
    /// The start of every world.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Runs this many more generations.
    pub fn advance(&mut self, generations: impl Into<BigUint>) -> Result<()> {
        self.runner.advance(generations)
    }

    /// The present generation.
    pub fn generation(&self) -> BigUint {
        self.runner.generation().clone()
    }

    /// The rule in its canonical spelling, with the grid's suffix.
    pub fn rule(&self) -> String {
        format!("{}{}", self.runner.engine.setup().rule, self.runner.engine.setup().grid)
    }

    /// The engine that holds the world now; never [`EngineKind::Auto`].
    pub fn engine(&self) -> EngineKind {
        self.runner.engine.kind()
    }

    /// What a user should be told about loading, such as that cells lay outside the grid.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The number of cells in any state but 0. Under a History or Super rule, this and the readers below see only the
    /// live cells, each as state 1.
    pub fn population(&mut self) -> Result<BigUint> {
        Ok(self.runner.engine.stats()?.population)
    }

    /// The inclusive `[left, top, right, bottom]` of those cells, or `None` if there are none.
    pub fn bounds(&mut self) -> Result<Option<[BigInt; 4]>> {
        let Stats { bounds, .. } = self.runner.engine.stats()?;
        Ok(bounds.map(|Rect { left, top, right, bottom }| [left, top, right, bottom]))
    }

    /// The state of one cell: 0 dead, 1 alive, more if dying under a Generations rule; or its state in a table.
    pub fn cell(&mut self, x: i64, y: i64) -> Result<u8> {
        Ok(self.cells_in([x, y, x, y])?.first().map_or(0, |cell| cell.2))
    }

    /// The `(x, y, state)` of every non-zero cell within an inclusive `[left, top, right, bottom]`, row by row.
    pub fn cells_in(&mut self, [left, top, right, bottom]: [i64; 4]) -> Result<Vec<(i64, i64, u8)>> {
        if left > right || top > bottom {
            return Ok(Vec::new());
        }
        let cells = self.runner.engine.read(Some(&Rect::new(left, top, right, bottom)))?;
        cells.low_planes(self.runner.engine.setup().rule.live_planes()).cells(&Point::default())
    }

    /// Sets one cell, which must lie in the grid, to a state that the rule has.
    pub fn set_cell(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        let (setup, cell) = (self.runner.engine.setup(), Rect::new(x, y, x, y));
        if u16::from(state) >= setup.rule.states() || !setup.grid.holds(&cell) {
            return Err(Error::input(format!("{} has no cell ({x}, {y}) in state {state}", self.rule())));
        }
        self.runner.engine.write(&cell, &Pattern::from_cells([(0, 0, state)]).moved(&cell.corner()))
    }

    /// The world as RLE, with its position, generation, rule, grid and any marks.
    pub fn to_rle(&mut self) -> Result<String> {
        Format::Rle.text(&self.runner.document()?)
    }

    /// Writes a `.rle`, `.cells`, `.lif` or `.mc` file, gzipped if the name ends in `.gz`, atomically.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        job::save(&self.runner.document()?, path.as_ref(), &self.runner.options.budget)
    }

    /// Finds out what becomes of the world within this many generations. The world itself does not move.
    pub fn identify(&mut self, generations: u64) -> Result<Identity> {
        let verdict = job::identify(&self.runner.document()?, generations, &self.runner.options, &Silent)?;
        let analysis::Verdict { fate, world, period, displacement, apgcode, objects, .. } = verdict;
        Ok(Identity {
            fate,
            generation: (fate != Fate::Undecided).then_some(world.generation),
            period,
            displacement,
            apgcode,
            objects,
        })
    }

    /// Counts the objects in the world as it stands, by apgcode. `None` if part of it is still changing.
    pub fn census(&mut self) -> Result<Option<BTreeMap<String, u64>>> {
        analysis::objects_in(&self.runner.document()?, &self.runner.options.budget)
    }
}
