//! The options of a world, and the ways to start one.

use super::names::chosen;
use super::{Batch, Census, Monitor, Pattern, Topology, World};
use crate::engine::{EngineKind, Options, boards};
use crate::error::{Error, Result, quoted};
use crate::format::{Alive, Document, checkpoint};
use crate::geom::Grid;
use crate::hashsoup;
use crate::job::Soups;
use crate::noise::Chance;
use crate::pattern::array_size;
use crate::rule::{Finder, RuleName, Rules};
use crate::source::{AskedNoise, Opened, Request};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// How to make a [`World`]. Whatever is not set comes from the pattern, or else from the command line's defaults.
/// An option that makes no sense is an error when a world is made.
///
/// The worlds of one builder and its clones share a GPU device, with its compiled kernels.
#[derive(Clone, Default)]
pub struct Builder {
    rule: Option<String>,
    rules_folders: Vec<PathBuf>,
    size: Option<(u64, u64)>,
    topology: Option<Topology>,
    symmetry: Option<String>,
    alive: Option<Alive>,
    update: Option<f64>,
    noise: Option<f64>,
    noise_seed: Option<u64>,
    kernel: Option<String>,
    options: Options,
    monitor: Monitor,
}

/// The world's options.
impl Builder {
    /// A rule in any spelling, with Golly's grid suffix if wanted: `"B36/S23"`, `"Brian's Brain"`, `"Life:K64*,64"`.
    /// A rule table is given by its name, or by the path of its file.
    pub fn rule(self, rule: &str) -> Self {
        Self { rule: Some(rule.into()), ..self }
    }

    /// One more folder to look for rule files in.
    pub fn rules_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.rules_folders.push(folder.into());
        self
    }

    /// A bounded grid of this size: a torus, unless the topology or the rule's suffix says otherwise.
    /// On the infinite plane it is the size of a soup.
    pub fn size(self, width: u64, height: u64) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    /// How the grid's edges join. With no size, an array or an image keeps its own.
    pub fn topology(self, topology: Topology) -> Self {
        Self { topology: Some(topology), ..self }
    }

    /// The symmetry of soups: `"C2"` or `"C4"` for turns; `"D2"`, `"D2x"`, `"D4"`, `"D4x"` or `"D8"` for mirrors; or one of
    /// Catagolue's names, such as `"D2_+1"`.
    pub fn symmetry(self, name: &str) -> Self {
        Self { symmetry: Some(name.into()), ..self }
    }

    /// Which pixels of a PNG or PBM image are live cells, or which symbol of a grid of two.
    pub fn alive(self, alive: Alive) -> Self {
        Self { alive: Some(alive), ..self }
    }

    /// On a bounded grid, the probability that a cell takes its next state. Otherwise it stays as it is.
    pub fn update(self, probability: f64) -> Self {
        Self { update: Some(probability), ..self }
    }

    /// On a bounded grid, the probability that a cell is then flipped: a live one to state 0, and any other to state 1.
    pub fn noise(self, probability: f64) -> Self {
        Self { noise: Some(probability), ..self }
    }

    /// The seed of the coins for those two. The default is a soup's own, and otherwise one is drawn. Board `i` of a batch
    /// has this seed plus `i`.
    pub fn noise_seed(self, seed: u64) -> Self {
        Self { noise_seed: Some(seed), ..self }
    }
}

/// The engine's options. None of them changes any cell.
impl Builder {
    /// The engine. One that is named is never swapped for another.
    pub fn engine(self, engine: EngineKind) -> Self {
        Self { options: self.options.with_engine(engine), ..self }
    }

    /// A GPU adapter, by its index in [`adapters`](crate::adapters) or part of its name. Several with commas between them,
    /// or `"all"`, split a bounded grid into slabs.
    pub fn adapter(self, adapter: &str) -> Self {
        let unopened = Options { device: Default::default(), other_devices: Default::default(), ..self.options };
        Self { options: Options { adapter: Some(adapter.into()), ..unopened }, ..self }
    }

    /// The most threads to use. The default is all cores.
    pub fn threads(mut self, threads: usize) -> Self {
        self.options.threads = Some(threads);
        self
    }

    /// The most bytes that a world, or any one call, may take. The default is three quarters of the machine's memory.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.options.budget.memory = Some(bytes);
        self
    }

    /// Whether settled and empty parts of the world are skipped, as they are by default.
    pub fn skip(mut self, skip: bool) -> Self {
        self.options.skip = skip;
        self
    }

    /// A GPU kernel shape, such as `"256x256,k16,r9"`, in place of the tuned one.
    pub fn kernel(self, shape: &str) -> Self {
        Self { kernel: Some(shape.into()), ..self }
    }

    /// Watches the making of worlds, and then those worlds.
    pub fn monitor(self, monitor: &Monitor) -> Self {
        Self { monitor: monitor.clone(), ..self }
    }
}

/// The ways to start.
impl Builder {
    fn options(&self) -> Result<Options> {
        let options = Options { shape: self.kernel.as_deref().map(str::parse).transpose()?, ..self.options.clone() };
        if options.threads == Some(0) {
            return Err(Error::input("the number of threads must be 1 or more"));
        }
        options.check_adapter().map(|()| options)
    }

    fn request(&self) -> Result<Request> {
        if let Some(folder) = self.rules_folders.iter().find(|folder| !folder.is_dir()) {
            return Err(Error::input("there is no such folder").at(folder.display()));
        }
        let rule = self.rule.as_deref();
        let finder = Finder::in_folders(&self.rules_folders);
        let symmetry = |name: &str| chosen("symmetry", hashsoup::with_named().map(|named| (named.name, named)), name);
        Ok(Request {
            rules: Rules { chosen: rule.map(RuleName::typed).transpose()?, finder },
            size: self.size,
            topology: self.topology.map(Topology::edges),
            symmetry: self.symmetry.as_deref().map(symmetry).transpose()?,
            alive: self.alive,
            noise: AskedNoise {
                update: self.update.map(Chance::try_from).transpose()?,
                flip: self.noise.map(Chance::try_from).transpose()?,
                seed: self.noise_seed,
            },
            budget: self.monitor.over(&self.options).budget,
            ..Request::default()
        })
    }

    /// The options of a census.
    fn census_options(&self) -> Result<Options> {
        let options = self.options()?;
        options.check_not_split("a census").map(|()| self.monitor.over(&options))
    }

    fn build(&self, open: impl FnOnce(Request) -> Result<Opened>) -> Result<World> {
        let options = self.options()?;
        let request = self.request()?;
        let finder = request.rules.finder.clone();
        let Opened { start, warnings, .. } = open(request)?;
        options.check_split(&start.document)?;
        Ok(World { warnings, finder, ..World::new(&start, &options, &self.monitor)? })
    }

    /// Opens a file of any supported format, a built-in pattern such as `"glider"`, an apgcode, or the address
    /// of one of Catagolue's soups.
    pub fn open(&self, source: impl AsRef<Path>) -> Result<World> {
        self.build(|request| request.place(request.read(source.as_ref())?))
    }

    /// Reads the contents of a file of any supported format.
    pub fn parse(&self, contents: impl AsRef<[u8]>) -> Result<World> {
        self.build(|request| request.place(request.reading().bytes(contents.as_ref(), "pattern")?))
    }

    /// Fills the grid at random. The same seed and density give the same cells on every engine and release.
    pub fn soup(&self, seed: u64, density: f64) -> Result<World> {
        self.build(|request| Request { seed: Some(seed), density: Some(density), ..request }.open(None))
    }

    /// A world of these states, given row after row and `width` to a row. It is a torus of their size unless the
    /// options say otherwise. On the plane, the first is at (0, 0); on a grid of another size, they are centred.
    pub fn array(&self, states: &[u8], width: usize) -> Result<World> {
        self.build(|mut request| {
            if request.named_grid().is_none() {
                request.topology.get_or_insert(Topology::Torus.edges());
            }
            request.place(request.reading().array(states, width)?)
        })
    }

    /// A world of these cells, where they are. It is on the plane unless the options say otherwise. The default pattern
    /// gives an empty world.
    pub fn pattern(&self, pattern: &Pattern) -> Result<World> {
        self.build(|request| {
            let rule = request.rule()?;
            let blank = Document::new(rule.clone(), rule.fitted(request.grid(None, Grid::PLANE)?)?);
            let cells = pattern.fitted(&blank.rule, &blank.grid)?;
            Ok(Document { cells, noise: request.noise.noise(None)?, ..blank }.into())
        })
    }

    /// The world that [`World::to_bytes`] gave, with its own rule, grid and noise. Only the engine's options apply.
    pub fn restore(&self, bytes: &[u8]) -> Result<World> {
        self.build(|request| Ok(checkpoint::from_bytes(bytes, &request.budget)?.into()))
    }

    /// Runs the numbered `soups` of a seed until each settles or reaches `generations`, and counts what they leave.
    /// They are 16×16 on the plane, unless the options give a size or a topology. Censuses of different ranges merge.
    pub fn soup_census(&self, seed: u64, density: f64, soups: Range<u64>, generations: u64) -> Result<Census> {
        let request = Request { seed: Some(seed), density: Some(density), ..self.request()? };
        let job = Soups { request, generations: Some(generations), ..Soups::default() };
        job.count(soups, &self.census_options()?, &self.monitor).map(Census)
    }

    /// The same for Catagolue's soups, whose ids are `root` and then their numbers.
    pub fn root_census(&self, root: &str, soups: Range<u64>, generations: u64) -> Result<Census> {
        let job = Soups {
            request: self.request()?,
            root: Some(root.into()),
            generations: Some(generations),
            ..Soups::default()
        };
        job.count(soups, &self.census_options()?, &self.monitor).map(Census)
    }

    /// Boards of `width` by `height` states, given board after board and row after row. They are tori unless the topology or
    /// the rule's suffix says otherwise.
    pub fn batch<'a>(&self, states: &'a [u8], width: usize, height: usize) -> Result<Batch<'a>> {
        Builder { rule: None, ..self.clone() }.batch_under(
            states,
            width,
            height,
            &[self.rule.as_deref().unwrap_or("Life")],
        )
    }

    /// The same, with one rule for each board, or one for all.
    pub fn batch_under<'a>(
        &self,
        states: &'a [u8],
        width: usize,
        height: usize,
        rules: &[impl AsRef<str>],
    ) -> Result<Batch<'a>> {
        let request = self.request()?;
        array_size(width, height)?;
        if self.rule.is_some() || self.size.is_some() || self.symmetry.is_some() || self.alive.is_some() {
            return Err(Error::input(
                "these boards have their own cells, size and rules, so they take no option for them",
            ));
        } else if width == 0 || height == 0 || !states.len().is_multiple_of(width * height) {
            return Err(Error::input(format!("{} states do not make whole boards of {width}x{height}", states.len())));
        } else if rules.len() != 1 && rules.len() != states.len() / (width * height) {
            let boards = states.len() / (width * height);
            return Err(Error::input(format!(
                "there are {boards} boards and {} rules; give one rule, or one for each",
                rules.len()
            )));
        }
        let edges = request.topology.unwrap_or(Topology::Torus.edges());
        let edges = edges.ok_or_else(|| Error::input("boards keep their size, so they cannot be infinite"))?;
        let usual = Grid::new(edges, width as u64, height as u64)?;
        let noise = request.noise.noise(None)?;
        let mut boards = boards::Batch { states, grid: usual, rules: Vec::new(), rule_indices: Vec::new(), noise };
        let mut known = FxHashMap::default();
        for text in rules.iter().map(AsRef::as_ref) {
            if !known.contains_key(text) {
                request.budget.check()?;
                let spec = RuleName::typed(text)?.find(&request.rules.finder)?;
                let grid = spec.grid.unwrap_or(usual);
                let is_free = known.is_empty() && self.topology.is_none() && grid.span() == usual.span();
                if grid != boards.grid && !is_free {
                    return Err(Error::input(format!(
                        "the rule {} is for another grid than these boards'",
                        quoted(text)
                    )));
                }
                boards.grid = grid;
                known.insert(text, boards.rules.len());
                boards.rules.push(spec.rule);
            }
            boards.rule_indices.push(known[text]);
        }
        boards.check()?;
        Ok(Batch { boards, options: self.options()?, monitor: self.monitor.clone() })
    }
}
