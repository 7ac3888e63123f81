//! `vastlife.World`.

use crate::convert::{self, Region, Whole};
use crate::errors::{self, InputError};
use crate::options::{self, Keywords};
use crate::pattern::Pattern;
use crate::shared::Shared;
use crate::wait::Watch;
use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyTuple, PyType};
use std::path::PathBuf;
use vastlife::{BigUint, Builder, Combine, Picture, Variants};

/// About how many pixels a side a world has in a notebook.
const NOTEBOOK_SIDE: u32 = 512;
/// An array of so many cells goes in or out in a moment, and gets no thread of its own.
const FEW_CELLS: u64 = 1 << 16;

/// Cells on a grid under a rule, held by an engine.
///
/// `World(pattern, **options)` starts from a `Pattern`, or with none from no cells. See `Options` for what it and the
/// other constructors take. A bounded grid's top-left cell is at (-(width // 2), -(height // 2)), as in Golly.
///
/// Long calls release the GIL, and Ctrl+C ends them and leaves the world whole. Calls from several threads take turns.
/// A world pickles with its cells, rule, grid, generation, noise and engine options.
#[pyclass(frozen, module = "vastlife")]
pub struct World {
    shared: Shared,
    /// What a pickle must make the world with.
    engine_options: Py<PyDict>,
    /// The seed of the soup that it began as, or None.
    #[pyo3(get)]
    seed: Option<u64>,
}

impl World {
    fn made(
        py: Python<'_>,
        builder: Builder,
        options: Option<&Keywords>,
        make: impl FnOnce(&Builder) -> vastlife::Result<vastlife::World> + Send,
    ) -> PyResult<World> {
        Self::made_under(py, Watch::default(), builder, options, make)
    }

    fn made_under(
        py: Python<'_>,
        watch: Watch,
        builder: Builder,
        options: Option<&Keywords>,
        make: impl FnOnce(&Builder) -> vastlife::Result<vastlife::World> + Send,
    ) -> PyResult<World> {
        let builder = builder.monitor(&watch.monitor);
        let world = watch.wait(py, || make(&builder))?;
        world.warnings().iter().try_for_each(|warning| errors::warn(py, warning))?;
        Ok(World { shared: Shared::new(world), engine_options: options::engine_options(py, options)?, seed: None })
    }

    fn caption(&self, py: Python<'_>) -> PyResult<String> {
        self.shared.call(py, |world| {
            Ok(format!("{}, generation {}, population {}", world.rule(), world.generation(), world.population()?))
        })
    }
}

#[pymethods]
impl World {
    #[new]
    #[pyo3(signature = (pattern = None, **options))]
    fn new(py: Python<'_>, pattern: Option<&Pattern>, options: Option<&Keywords>) -> PyResult<World> {
        let cells = pattern.map(|pattern| pattern.0.clone()).unwrap_or_default();
        Self::made(py, options::builder(options)?, options, |builder| builder.pattern(&cells))
    }

    /// Opens a pattern file, an array or an image, a built-in pattern such as "glider", an apgcode, or the
    /// address of one of Catagolue's soups.
    ///
    /// One that names no grid runs on the plane. An array that is given a topology and no size keeps its own.
    #[classmethod]
    #[pyo3(signature = (source, **options))]
    pub fn open(class: &Bound<'_, PyType>, source: PathBuf, options: Option<&Keywords>) -> PyResult<World> {
        Self::made(class.py(), options::builder(options)?, options, |builder| builder.open(source))
    }

    /// Reads the contents of any file that `open` reads, such as "bo$2bo$3o!".
    #[classmethod]
    #[pyo3(signature = (contents, **options))]
    pub fn parse(
        class: &Bound<'_, PyType>,
        contents: &Bound<'_, PyAny>,
        options: Option<&Keywords>,
    ) -> PyResult<World> {
        let contents = convert::contents(contents)?;
        Self::made(class.py(), options::builder(options)?, options, |builder| builder.parse(contents))
    }

    /// A grid that is filled at random, by default a 4096x4096 torus.
    ///
    /// The same seed and density give the same cells on every engine and release, and on the command line.
    /// With no seed, one is drawn and kept in `seed`.
    #[classmethod]
    #[pyo3(signature = (seed = None, density = 0.5, **options))]
    fn soup(
        class: &Bound<'_, PyType>,
        seed: Option<Whole<u64>>,
        density: f64,
        options: Option<&Keywords>,
    ) -> PyResult<World> {
        let drawn = || class.py().import("secrets")?.call_method1("randbits", (32,))?.extract();
        let seed = seed.map_or_else(drawn, |seed| Ok(seed.0))?;
        let world = Self::made(class.py(), options::builder(options)?, options, |builder| builder.soup(seed, density))?;
        Ok(World { seed: Some(seed), ..world })
    }

    /// A world of an array's rows, whose values are booleans or whole numbers that the rule has as states.
    ///
    /// It is a torus of the array's shape unless the options say otherwise. On the plane the first cell is at (0, 0),
    /// and on a grid of another size the array is centred.
    #[classmethod]
    #[pyo3(signature = (cells, **options))]
    fn from_array(class: &Bound<'_, PyType>, cells: &Bound<'_, PyAny>, options: Option<&Keywords>) -> PyResult<World> {
        convert::with_states(cells, |states, width| {
            let has_size = options.map_or(Ok(false), |options| options.contains("size"))?;
            let watch = Watch::default().brief_if(states.len() as u64 <= FEW_CELLS && !has_size);
            Self::made_under(class.py(), watch, options::builder(options)?, options, |builder| {
                builder.array(states, width)
            })
        })
    }

    /// The world that `to_bytes` gave, on whatever `EngineOptions` are given.
    #[classmethod]
    #[pyo3(signature = (data, **options))]
    fn from_bytes(class: &Bound<'_, PyType>, data: &[u8], options: Option<&Keywords>) -> PyResult<World> {
        Self::made(class.py(), options::engine_builder(options)?, options, |builder| builder.restore(data))
    }

    /// Stored pickles call this, so its name and its arguments never change.
    #[classmethod]
    fn _unpickle(
        class: &Bound<'_, PyType>,
        data: &[u8],
        seed: Option<u64>,
        options: Option<&Keywords>,
    ) -> PyResult<World> {
        Ok(World { seed, ..Self::from_bytes(class, data, options)? })
    }

    /// Runs this many more generations.
    ///
    /// `progress` is called on this thread, about twenty times a second, with the share that is done. After `seconds`
    /// it raises LimitError. However it ends, `generation` tells how far the world has got.
    #[pyo3(
        signature = (generations = Whole(1u8.into()), *, progress = None, seconds = None),
        text_signature = "($self, generations=1, *, progress=None, seconds=None)"
    )]
    fn advance(
        &self,
        py: Python<'_>,
        generations: Whole<BigUint>,
        progress: Option<Py<PyAny>>,
        seconds: Option<f64>,
    ) -> PyResult<()> {
        let mut left = generations.0;
        if progress.is_none() && seconds.is_none() {
            left = self.shared.briefly(py, |world| world.advance_briefly(left))?;
            if left == BigUint::ZERO {
                return Ok(());
            }
        }
        self.shared.watched(py, &Watch::new(progress, seconds)?, |world| world.advance(left))
    }

    /// Runs this many more generations, and returns an array of frames x height x width states.
    ///
    /// There is a frame at the start, `every` so many generations after it, and at the end. Each has a region, or else
    /// all that `area` covers in any of them. On a bounded grid, `evolve` is faster.
    #[pyo3(
        signature = (generations, every = Whole(1), region = None, *, progress = None, seconds = None),
        text_signature = "($self, generations, every=1, region=None, *, progress=None, seconds=None)"
    )]
    fn history<'py>(
        &self,
        py: Python<'py>,
        generations: Whole<u64>,
        every: Whole<u64>,
        region: Option<Region>,
        progress: Option<Py<PyAny>>,
        seconds: Option<f64>,
    ) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let region = region.map(|region| region.0);
        let watch = Watch::new(progress, seconds)?;
        let history = self.shared.watched(py, &watch, |world| world.history(generations.0, every.0, region))?;
        let frames = history.states.len() / (history.width * history.height);
        PyArray1::from_vec(py, history.states).reshape([frames, history.height, history.width])
    }

    /// Runs this many more generations, and returns a list of the populations in the frames that `history` would have.
    #[pyo3(
        signature = (generations, every = Whole(1), *, progress = None, seconds = None),
        text_signature = "($self, generations, every=1, *, progress=None, seconds=None)"
    )]
    fn populations<'py>(
        &self,
        py: Python<'py>,
        generations: Whole<u64>,
        every: Whole<u64>,
        progress: Option<Py<PyAny>>,
        seconds: Option<f64>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let watch = Watch::new(progress, seconds)?;
        let populations = self.shared.watched(py, &watch, |world| world.populations(generations.0, every.0))?;
        populations.into_iter().map(|population| convert::int(py, population)).collect()
    }

    /// Makes the long call that is under way, if any, raise CancelledError. Call it from another thread or from `progress`.
    fn cancel(&self) {
        self.shared.cancel();
    }

    /// The `Identity` that tells what becomes of the world. The world itself does not move.
    ///
    /// The fate is "undecided" if `generations` or `seconds` run out first.
    #[pyo3(
        signature = (generations = Whole(1_000_000), *, progress = None, seconds = None),
        text_signature = "($self, generations=1000000, *, progress=None, seconds=None)"
    )]
    fn identify<'py>(
        &self,
        py: Python<'py>,
        generations: Whole<u64>,
        progress: Option<Py<PyAny>>,
        seconds: Option<f64>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let found = self.shared.watched(py, &Watch::new(progress, seconds)?, |world| world.identify(generations.0))?;
        convert::identity(py, found)
    }

    /// A Counter of the objects in the world as it stands, by apgcode. None if part of it is still changing.
    fn census<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.shared.call(py, |world| world.census())?.map(|objects| convert::counter(py, &objects)).transpose()
    }

    /// The present generation. Setting it leaves the cells as they are.
    #[getter]
    fn generation<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let generation = self.shared.hold(py)?.generation();
        convert::int(py, generation)
    }

    #[setter]
    fn set_generation(&self, py: Python<'_>, generation: Whole<BigUint>) -> PyResult<()> {
        self.shared.call(py, |world| world.set_generation(generation.0))
    }

    /// The number of cells in any state but 0. Under a History or Super rule, the number of live ones.
    #[getter]
    fn population<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::int(py, self.shared.briefly(py, |world| world.population())?)
    }

    /// The population's share of the grid if that is finite, and otherwise of the bounds.
    #[getter]
    fn density(&self, py: Python<'_>) -> PyResult<f64> {
        self.shared.briefly(py, |world| world.density())
    }

    /// The region that just holds the population, or None if there is none.
    #[getter]
    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        convert::bounds(py, self.shared.briefly(py, |world| world.bounds())?)
    }

    /// The region that `to_array` gives by default: the grid if it is bounded.
    ///
    /// On the plane it holds the cells and any array that they came from, and is None if there are neither.
    #[getter]
    fn area<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        convert::bounds(py, self.shared.briefly(py, |world| world.area())?)
    }

    /// The rule in its canonical spelling, with the grid's suffix.
    ///
    /// Setting it keeps the grid, unless the new one has a suffix. It is an InputError if a cell would be lost.
    #[getter]
    fn rule(&self, py: Python<'_>) -> PyResult<String> {
        Ok(self.shared.hold(py)?.rule())
    }

    #[setter]
    fn set_rule(&self, py: Python<'_>, rule: PathBuf) -> PyResult<()> {
        self.shared.call(py, |world| world.set_rule(&rule.to_string_lossy()))
    }

    /// The options (update, noise, noise_seed) that give its noise, or None if it has none.
    #[getter]
    fn noise(&self, py: Python<'_>) -> PyResult<Option<(f64, f64, u64)>> {
        Ok(self.shared.hold(py)?.noise())
    }

    /// How many states the rule has, with 0.
    #[getter]
    fn states(&self, py: Python<'_>) -> PyResult<u16> {
        Ok(self.shared.hold(py)?.states())
    }

    /// The grid's (width, height), or None on the plane. An infinite side is 0.
    #[getter]
    fn size(&self, py: Python<'_>) -> PyResult<Option<(u64, u64)>> {
        Ok(self.shared.hold(py)?.size())
    }

    /// The engine that holds the world now, which is never "auto".
    #[getter]
    fn engine(&self, py: Python<'_>) -> PyResult<&'static str> {
        Ok(self.shared.hold(py)?.engine().name())
    }

    /// The GPU that the engine is on, or None.
    #[getter]
    fn adapter(&self, py: Python<'_>) -> PyResult<Option<String>> {
        Ok(self.shared.hold(py)?.adapter())
    }

    /// All the cells, as a `Pattern`.
    ///
    /// Setting it replaces them. On a torus, what hangs over one edge comes in at the other; on any other grid, that
    /// is an InputError.
    #[getter]
    pub fn pattern(&self, py: Python<'_>) -> PyResult<Pattern> {
        self.shared.call(py, |world| world.pattern()).map(Pattern)
    }

    #[setter]
    fn set_pattern(&self, py: Python<'_>, pattern: &Pattern) -> PyResult<()> {
        self.shared.call(py, |world| world.set_pattern(&pattern.0))
    }

    /// The state of one cell.
    fn cell(&self, py: Python<'_>, x: Whole<i64>, y: Whole<i64>) -> PyResult<u8> {
        self.shared.briefly(py, |world| world.cell(x.0, y.0))
    }

    /// Sets one cell, which must lie in the grid.
    #[pyo3(signature = (x, y, state = Whole(1)), text_signature = "($self, x, y, state=1)")]
    fn set_cell(&self, py: Python<'_>, x: Whole<i64>, y: Whole<i64>, state: Whole<u8>) -> PyResult<()> {
        self.shared.briefly(py, |world| world.set_cell(x.0, y.0, state.0))
    }

    /// A new array of the states in a region, or else in the whole `area`, as rows of uint8.
    #[pyo3(signature = (region = None))]
    fn to_array<'py>(&self, py: Python<'py>, region: Option<Region>) -> PyResult<Bound<'py, PyArray2<u8>>> {
        let size = self.shared.hold(py)?.size().filter(|_| region.is_none());
        let is_small = size.is_some_and(|(width, height)| (1..=FEW_CELLS).contains(&(width * height)));
        let watch = Watch::default().brief_if(is_small);
        convert::array(py, self.shared.watched(py, &watch, |world| world.to_array(region.map(|region| region.0)))?)
    }

    /// Replaces a rectangle of cells by an array, whose first goes at (left, top). It must lie in the grid.
    fn set_array(&self, left: Whole<i64>, top: Whole<i64>, cells: &Bound<'_, PyAny>) -> PyResult<()> {
        convert::with_states(cells, |states, width| {
            self.shared.call(cells.py(), |world| world.set_array(left.0, top.0, states, width))
        })
    }

    /// Moves all the cells so far to the right, and down. They must fit, as when `pattern` is set.
    fn shift(&self, py: Python<'_>, dx: Whole<i128>, dy: Whole<i128>) -> PyResult<()> {
        self.shared.call(py, |world| world.shift(dx.0, dy.0))
    }

    /// Turns the whole `area` clockwise by so many quarters. Its top-left corner stays where it is.
    #[pyo3(signature = (quarters = Whole(1)), text_signature = "($self, quarters=1)")]
    fn turn(&self, py: Python<'_>, quarters: Whole<i32>) -> PyResult<()> {
        self.shared.call(py, |world| world.turn(quarters.0))
    }

    /// Flips the whole `area`. "x" swaps left and right, and "y" top and bottom.
    fn flip(&self, py: Python<'_>, axis: &str) -> PyResult<()> {
        let axis = convert::axis(axis)?;
        self.shared.call(py, |world| world.flip(axis))
    }

    /// Clears everything outside a region.
    fn crop(&self, py: Python<'_>, region: Region) -> PyResult<()> {
        self.shared.call(py, |world| world.crop(region.0))
    }

    /// Puts a pattern on the world by "or", "and", "xor" or "minus", as a `Pattern`'s |, &, ^ and - do.
    #[pyo3(signature = (pattern, how = "or"))]
    fn combine(&self, py: Python<'_>, pattern: &Pattern, how: &str) -> PyResult<()> {
        let how = match how {
            "or" => Combine::Or,
            "and" => Combine::And,
            "xor" => Combine::Xor,
            "minus" => Combine::Minus,
            _ => return Err(InputError::new_err(format!("{how:?} is not \"or\", \"and\", \"xor\" or \"minus\""))),
        };
        self.shared.call(py, |world| world.combine(&pattern.0, how))
    }

    /// Every place where a pattern stands, as the (x, y) of the top-left corner of its bounds, in reading order.
    ///
    /// All of its bounds must match, dead cells too, and `margin` cells around them must be dead. It is found across the
    /// edges of a torus. Marks are ignored. With `orientations` it is also sought turned and flipped, and with `phases`
    /// as it is in each generation of its period.
    #[pyo3(
        signature = (pattern, margin = Whole(1), *, orientations = false, phases = false),
        text_signature = "($self, pattern, margin=1, *, orientations=False, phases=False)"
    )]
    fn find(
        &self,
        py: Python<'_>,
        pattern: &Pattern,
        margin: Whole<u32>,
        orientations: bool,
        phases: bool,
    ) -> PyResult<Vec<(i64, i64)>> {
        self.shared.call(py, |world| world.find_any(&pattern.0, margin.0, Variants { orientations, phases }))
    }

    /// Takes `old` away wherever `find` finds it, puts `new` there, and returns how many places there were.
    ///
    /// `new` is placed as it is placed beside `old`, so `replace(p, p.moved(1, 0))` moves each to the right.
    #[pyo3(signature = (old, new, margin = Whole(1)), text_signature = "($self, old, new, margin=1)")]
    fn replace(&self, py: Python<'_>, old: &Pattern, new: &Pattern, margin: Whole<u32>) -> PyResult<usize> {
        self.shared.call(py, |world| world.replace(&old.0, &new.0, margin.0))
    }

    /// A world of its own with the same cells, generation and options.
    fn copy(&self, py: Python<'_>) -> PyResult<World> {
        let shared = Shared::new(self.shared.call(py, |world| world.try_clone())?);
        Ok(World { shared, engine_options: self.engine_options.clone_ref(py), seed: self.seed })
    }

    /// The world as RLE, with its position, generation, rule and grid.
    fn to_rle(&self, py: Python<'_>) -> PyResult<String> {
        self.shared.call(py, |world| world.to_rle())
    }

    /// The whole world as bytes for `from_bytes`, which every later release reads. They take about a bit a cell.
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.shared.call(py, |world| world.to_bytes())?))
    }

    /// A picture as an array of height x width x 3 bytes. See `PictureOptions`.
    #[pyo3(signature = (**picture))]
    fn to_image<'py>(&self, py: Python<'py>, picture: Option<&Keywords>) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let picture = options::picture(picture)?;
        let image = self.shared.call(py, |world| world.to_image(&picture))?;
        PyArray1::from_vec(py, image.rgb).reshape([image.height as usize, image.width as usize, 3])
    }

    /// A picture as the contents of a PNG file. See `PictureOptions`.
    #[pyo3(signature = (**picture))]
    fn to_png<'py>(&self, py: Python<'py>, picture: Option<&Keywords>) -> PyResult<Bound<'py, PyBytes>> {
        let picture = options::picture(picture)?;
        Ok(PyBytes::new(py, &self.shared.call(py, |world| world.to_png(&picture))?))
    }

    /// Writes a .rle, .mc, .cells or .lif file, or the whole `area` as .npy, .csv, .tsv, .dat or .pbm.
    ///
    /// It is gzipped if the name ends in .gz, and written atomically.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.shared.call(py, |world| world.save(path))
    }

    /// Writes a picture as a PNG file. See `PictureOptions`.
    #[pyo3(signature = (path, **picture))]
    fn save_png(&self, py: Python<'_>, path: PathBuf, picture: Option<&Keywords>) -> PyResult<()> {
        let picture = options::picture(picture)?;
        self.shared.call(py, |world| world.save_png(path, &picture))
    }

    /// Writes an animated GIF of the next generations, with a frame for every so many. The world itself does not move.
    #[pyo3(
        signature = (path, generations, every = Whole(1u8.into()), fps = 20.0, *, progress = None, **picture),
        text_signature = "($self, path, generations, every=1, fps=20.0, *, progress=None, **picture)"
    )]
    fn save_gif(
        this: &Bound<'_, Self>,
        path: PathBuf,
        generations: Whole<BigUint>,
        every: Whole<BigUint>,
        fps: f64,
        progress: Option<Py<PyAny>>,
        picture: Option<&Keywords>,
    ) -> PyResult<()> {
        let picture = options::picture(picture)?;
        let watch = Watch::new(progress, None)?;
        this.get()
            .shared
            .watched(this.py(), &watch, |world| world.save_gif(path, generations.0, every.0, fps, &picture))
    }

    /// `to_array()`, for NumPy. It is always a copy.
    #[pyo3(signature = (dtype = None, copy = None))]
    fn __array__<'py>(
        &self,
        py: Python<'py>,
        dtype: Option<Bound<'py, PyAny>>,
        copy: Option<bool>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if copy == Some(false) {
            return Err(InputError::new_err("a world's cells cannot be had without a copy"));
        }
        py.import("numpy")?.call_method1("asarray", (self.to_array(py, None)?, dtype))
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<World> {
        self.copy(py)
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, py: Python<'_>, _memo: &Bound<'_, PyAny>) -> PyResult<World> {
        self.copy(py)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyTuple>)> {
        let arguments = (self.to_bytes(py)?, self.seed, &self.engine_options).into_pyobject(py)?;
        Ok((py.get_type::<World>().getattr("_unpickle")?, arguments))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("<vastlife.World {}>", self.caption(py)?))
    }

    /// The picture that a notebook shows.
    fn _repr_png_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.shared.call(py, |world| world.to_png(&Picture::default().side(NOTEBOOK_SIDE)))?))
    }

    /// That picture, with a caption.
    fn _repr_html_(&self, py: Python<'_>) -> PyResult<String> {
        let picture =
            py.import("base64")?.call_method1("b64encode", (self._repr_png_(py)?,))?.call_method0("decode")?;
        let caption = py.import("html")?.call_method1("escape", (self.caption(py)?,))?;
        Ok(format!(
            "<figure><img src=\"data:image/png;base64,{picture}\" alt=\"{caption}\"><figcaption>{caption}</figcaption></figure>"
        ))
    }
}
