//! The public API: a world that can be loaded or seeded, stepped, read and saved.

mod batch;
mod builder;
mod cells;
mod census;
mod edit;
mod golly;
mod history;
mod monitor;
mod names;
mod picture;

pub use batch::Batch;
pub use builder::Builder;
pub use cells::{Array, Axis, Pattern};
pub use census::Census;
pub use edit::Variants;
pub use golly::Golly;
pub use history::History;
pub use monitor::Monitor;
pub use names::{Topology, adapters, patterns};
pub use picture::{Image, Picture};

use crate::analysis::{self, Fate, common_name};
use crate::budget::Budget;
use crate::count::float;
use crate::engine::{EngineKind, Options, Runner, Setup, Start};
use crate::error::{Error, Result};
use crate::format::{Document, Format, checkpoint};
use crate::geom::Rect;
use crate::job::{self, Client};
use crate::rule::{Finder, RuleName};
use num_bigint::{BigInt, BigUint};
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

/// How far a new world is taken to be run, for `auto`'s first guess. It changes engines if a run proves that wrong.
const USUAL_RUN: u32 = 1000;
/// The time for [`World::advance_briefly`], and the most tiles that it steps.
const MOMENT: Duration = Duration::from_millis(2);
const FEW_TILES: usize = 256;

fn rect(region @ [left, top, right, bottom]: [i64; 4]) -> Result<Rect> {
    if left > right || top > bottom {
        return Err(Error::input(format!("the region {region:?} is empty; give its left, top, right and bottom")));
    }
    Ok(Rect::new(left, top, right, bottom))
}

fn sides(Rect { left, top, right, bottom }: Rect) -> [BigInt; 4] {
    [left, top, right, bottom]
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
    /// What people call it, if it is a common object.
    pub name: Option<String>,
    /// The speed of a spaceship, or of what makes it grow, such as `c/4 diagonal`.
    pub speed: Option<String>,
    /// What makes it grow: `gun`, `puffer`, `rake`, `breeder`, `replicator` or `sawtooth`.
    pub kind: Option<String>,
}

/// Cells on a grid under a rule, held by an engine. Coordinates are Golly's: x to the right, y down, and a bounded
/// grid's top-left cell at (−⌊w/2⌋, −⌊h/2⌋). Reading takes `&mut self`, since it may have to wait for a device.
pub struct World {
    /// Its own budget is never spent, so that no edit is left half done.
    runner: Runner,
    monitor: Monitor,
    warnings: Vec<String>,
    /// Where another rule is looked for.
    finder: Finder,
}

impl World {
    /// The start of every world.
    pub fn builder() -> Builder {
        Builder::default()
    }

    fn new(start: &Start, options: &Options, monitor: &Monitor) -> Result<World> {
        let watched = monitor.over(options);
        watched.budget.check()?;
        let mut runner = Runner::new(start, &watched, &USUAL_RUN.into())?;
        runner.limit(options.budget.clone());
        Ok(World { runner, monitor: monitor.clone(), warnings: Vec::new(), finder: Finder::default() })
    }

    fn setup(&self) -> &Setup {
        self.runner.setup()
    }

    /// The options of work that the monitor may end.
    fn options(&self) -> Options {
        self.monitor.over(self.runner.options())
    }

    fn budget(&self) -> Budget {
        self.monitor.budget_over(self.runner.options())
    }

    fn document(&mut self) -> Result<Document> {
        self.runner.document_within(&self.budget())
    }

    /// Has this monitor watch the world's long calls from now on.
    pub fn set_monitor(&mut self, monitor: &Monitor) {
        self.monitor = monitor.clone();
    }

    /// A world of its own with the same cells, generation, options and monitor.
    pub fn try_clone(&mut self) -> Result<World> {
        let twin = World::new(&self.document()?.into(), self.runner.options(), &self.monitor)?;
        Ok(World { warnings: self.warnings.clone(), finder: self.finder.clone(), ..twin })
    }

    /// Runs this many more generations.
    pub fn advance(&mut self, generations: impl Into<BigUint>) -> Result<()> {
        let generations = generations.into();
        let target = self.runner.generation() + &generations;
        self.watched(|world| world.run_to(&target, |left| 1.0 - left / float(&generations).max(1.0)))
    }

    /// Runs as many of these generations as take a moment, and returns those that are left. A caller that hands long work
    /// to another thread can try this first. A large world does not move at all.
    pub fn advance_briefly(&mut self, generations: impl Into<BigUint>) -> Result<BigUint> {
        let target = self.runner.generation() + generations.into();
        if self.is_small() {
            self.runner.advance_to(&target, MOMENT)?;
        }
        Ok(target - self.runner.generation())
    }

    fn is_small(&self) -> bool {
        let engine = self.runner.engine();
        engine.kind() != EngineKind::Reference && engine.tiles() <= FEW_TILES / self.setup().rule.range() as usize
    }

    /// Does work whose stepping the monitor may end.
    fn watched<T>(&mut self, work: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
        let own = self.runner.options().budget.clone();
        self.runner.limit(self.budget());
        let outcome = work(self);
        self.runner.limit(own);
        outcome
    }

    /// `share` tells the share of the work that is done from the generations that are left.
    fn run_to(&mut self, target: &BigUint, share: impl Fn(f64) -> f64) -> Result<()> {
        loop {
            self.runner.options().budget.check()?;
            let is_reached = self.runner.advance_to(target, self.monitor.interval())?;
            self.monitor.progress(share(float(&(target - self.runner.generation()))), &String::new);
            if is_reached {
                return Ok(());
            }
        }
    }

    /// Gives the cells another generation. Under a B0 rule whose background flashes, an odd one stays odd.
    pub fn set_generation(&mut self, generation: impl Into<BigUint>) -> Result<()> {
        let world = self.document()?.at_generation(generation.into())?;
        self.runner.replace_world(world, &self.budget())
    }

    /// Puts the cells under another rule, as [`Builder::rule`] takes it. The grid stays, unless the rule has a suffix.
    /// Marks that the rule lacks are dropped. It is an error if any other cell would be lost.
    pub fn set_rule(&mut self, rule: &str) -> Result<()> {
        let spec = RuleName::typed(rule)?.find(&self.finder)?;
        let mut before = self.document()?;
        let is_array = before.info.frame.is_some();
        if before.info.reports_true_cells {
            before.cells = before.true_cells()?;
        }
        let grid = spec.rule.fitted(spec.grid.unwrap_or(before.grid))?;
        let mut after = Document { grid, ..before.under(spec.rule) };
        if after.overhangs() || after.cells.population() < before.live().population() {
            return Err(Error::input(format!("some cells have no state or no place under {}", after.rule_name())));
        } else if is_array {
            after.take_as_true()?;
        }
        self.runner.replace_world(after, &self.budget())
    }

    /// The probabilities of updating and of flipping a cell, and the seed of their coins, if the world has noise.
    pub fn noise(&self) -> Option<(f64, f64, u64)> {
        self.setup().noise.map(|noise| (noise.update.into(), noise.flip.into(), noise.seed))
    }

    /// The present generation.
    pub fn generation(&self) -> BigUint {
        self.runner.generation().clone()
    }

    /// The rule in its canonical spelling, with the grid's suffix.
    pub fn rule(&self) -> String {
        format!("{}{}", self.setup().rule, self.setup().grid)
    }

    /// How many states the rule has, with 0.
    pub fn states(&self) -> u16 {
        self.setup().rule.states()
    }

    /// The grid's width and height, or `None` on the plane. An infinite side is 0.
    pub fn size(&self) -> Option<(u64, u64)> {
        let grid = self.setup().grid;
        (!grid.is_plane()).then(|| (grid.width() as u64, grid.height() as u64))
    }

    /// The engine that holds the world now; never [`EngineKind::Auto`].
    pub fn engine(&self) -> EngineKind {
        self.runner.engine().kind()
    }

    /// The GPU adapter that the engine is on, if any.
    pub fn adapter(&self) -> Option<String> {
        self.runner.engine().adapter()
    }

    /// What a user should be told about loading, such as that cells lay outside the grid.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The number of cells in any state but 0. Under a History or Super rule, this, `density` and `bounds` see only the live
    /// cells.
    ///
    /// Under a B0 rule, a world that began as an array gives and takes the true cells, in these and in `cell`, `cells_in`
    /// and `set_cell`. Any other has them as Golly does, inverted whenever the background is alive.
    pub fn population(&mut self) -> Result<BigUint> {
        Ok(self.runner.stats()?.population)
    }

    /// The population's share of the grid if that is finite, and otherwise of the bounds.
    pub fn density(&mut self) -> Result<f64> {
        Ok(self.runner.stats()?.density(&self.setup().grid))
    }

    /// The inclusive `[left, top, right, bottom]` of the population, or `None` if there is none.
    pub fn bounds(&mut self) -> Result<Option<[BigInt; 4]>> {
        Ok(self.runner.stats()?.bounds.map(sides))
    }

    /// The state of one cell: 0 dead, 1 alive, more if dying under a Generations rule; or its mark, or its state
    /// in a table.
    pub fn cell(&mut self, x: i64, y: i64) -> Result<u8> {
        Ok(self.cells_in([x, y, x, y])?.first().map_or(0, |cell| cell.2))
    }

    /// The `(x, y, state)` of every non-zero cell within an inclusive `[left, top, right, bottom]`, row by row.
    pub fn cells_in(&mut self, [left, top, right, bottom]: [i64; 4]) -> Result<Vec<(i64, i64, u8)>> {
        if left > right || top > bottom {
            return Ok(Vec::new());
        }
        let area = Rect::new(left, top, right, bottom);
        let cells = self.runner.read(Some(&area))?;
        Pattern(self.as_reported(cells, &area)?).cells()
    }

    /// Turns the cells of an area from the way that they are kept to the true ones, or back.
    fn as_true(&self, cells: crate::pattern::Pattern, area: &Rect) -> Result<crate::pattern::Pattern> {
        Document { cells, ..self.runner.outline() }.true_cells_in(area)
    }

    /// [`Self::as_true`], if the world began as an array.
    fn as_reported(&self, cells: crate::pattern::Pattern, area: &Rect) -> Result<crate::pattern::Pattern> {
        if self.runner.info().reports_true_cells { self.as_true(cells, area) } else { Ok(cells) }
    }

    /// Sets one cell, which must lie in the grid, to a state that the rule has.
    pub fn set_cell(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        let setup = self.setup();
        let cell = Rect::new(x, y, x, y);
        if u16::from(state) >= setup.rule.states() || !setup.grid.holds(&cell) {
            return Err(Error::input(format!("{} has no cell ({x}, {y}) in state {state}", self.rule())));
        }
        let cells = crate::pattern::Pattern::from_cells([(0, 0, state)]).moved(&cell.corner());
        let cells = self.as_reported(cells, &cell)?;
        self.runner.write(&cell, &cells, &self.runner.options().budget.clone())
    }

    /// The world as RLE, with its position, generation, rule, grid and any marks.
    pub fn to_rle(&mut self) -> Result<String> {
        Format::Rle.text(&self.document()?)
    }

    /// The whole world as bytes for [`Builder::restore`], which every later release reads. They take about a bit a
    /// cell, and far less where cells repeat.
    pub fn to_bytes(&mut self) -> Result<Vec<u8>> {
        checkpoint::to_bytes(&self.document()?)
    }

    /// Writes a `.rle`, `.cells`, `.lif` or `.mc` file, or the whole [area](Self::area) as `.npy`, `.csv`, `.tsv`, `.dat` or
    /// `.pbm`. It is gzipped if the name ends in `.gz`, and written atomically.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        job::save(&self.document()?, path.as_ref(), &self.budget(), &|_| ())
    }

    /// Finds out what becomes of the world within this many generations. The world itself does not move.
    pub fn identify(&mut self, generations: u64) -> Result<Identity> {
        let verdict = job::identify(&self.document()?, generations, &self.options(), &self.monitor)?;
        let name = verdict.apgcode.as_ref().and_then(|code| common_name(code, &verdict.world.rule)).map(String::from);
        let speed = verdict.speed();
        let kind = verdict.mechanism.map(|mechanism| mechanism.kind.name());
        let analysis::Verdict { fate, world, period, displacement, apgcode, objects, .. } = verdict;
        Ok(Identity {
            fate,
            generation: (fate != Fate::Undecided).then_some(world.generation),
            period,
            displacement,
            apgcode,
            objects,
            name,
            speed,
            kind,
        })
    }

    /// Counts the objects in the world as it stands, by apgcode. `None` if part of it is still changing.
    pub fn census(&mut self) -> Result<Option<BTreeMap<String, u64>>> {
        analysis::objects_now(&self.document()?, &self.options())
    }
}
