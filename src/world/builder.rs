//! The options of a world, and the ways to start one.

use super::names::chosen;
use super::{Census, Monitor, Pattern, Topology, World};
use crate::engine::{EngineKind, Options};
use crate::error::{Error, Result};
use crate::format::{Alive, Document, checkpoint};
use crate::geom::Grid;
use crate::job::Soups;
use crate::rule::{Finder, RuleName, Rules};
use crate::soup::NamedSymmetry;
use crate::source::{Opened, Request};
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
}

/// The engine's options. None of them changes any cell.
impl Builder {
    /// The engine. One that is named is never swapped for another.
    pub fn engine(self, engine: EngineKind) -> Self {
        Self { options: self.options.with_engine(engine), ..self }
    }

    /// A GPU adapter, by its index in [`adapters`](crate::adapters) or part of its name.
    pub fn adapter(self, adapter: &str) -> Self {
        Self { options: Options { adapter: Some(adapter.into()), device: Default::default(), ..self.options }, ..self }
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
        let symmetry = |name: &str| chosen("symmetry", NamedSymmetry::ALL.map(|named| (named.name, named)), name);
        Ok(Request {
            rules: Rules { chosen: rule.map(RuleName::typed).transpose()?, finder },
            size: self.size,
            topology: self.topology.map(Topology::edges),
            symmetry: self.symmetry.as_deref().map(symmetry).transpose()?,
            alive: self.alive,
            budget: self.monitor.over(&self.options).budget,
            ..Request::default()
        })
    }

    fn build(&self, open: impl FnOnce(Request) -> Result<Opened>) -> Result<World> {
        let options = self.options()?;
        let Opened { start, warnings, .. } = open(self.request()?)?;
        Ok(World { warnings, ..World::new(&start, &options, &self.monitor)? })
    }

    /// Opens a file of any supported format, a built-in pattern such as `"glider"`, or an apgcode.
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
            Ok(Document { cells: pattern.fitted(&blank.rule, &blank.grid)?, ..blank }.into())
        })
    }

    /// The world that [`World::to_bytes`] gave, with its own rule and grid. Only the engine's options apply.
    pub fn restore(&self, bytes: &[u8]) -> Result<World> {
        self.build(|request| Ok(checkpoint::from_bytes(bytes, &request.budget)?.into()))
    }

    /// Runs the numbered `soups` of a seed until each settles or reaches `generations`, and counts what they leave.
    /// They are 16×16 on the plane, unless the options give a size or a topology. Censuses of different ranges merge.
    pub fn soup_census(&self, seed: u64, density: f64, soups: Range<u64>, generations: u64) -> Result<Census> {
        let request = Request { seed: Some(seed), density: Some(density), ..self.request()? };
        let job = Soups { request, generations: Some(generations), ..Soups::default() };
        job.count(soups, &self.monitor.over(&self.options()?), &self.monitor).map(Census)
    }
}
