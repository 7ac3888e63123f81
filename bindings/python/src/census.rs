//! `vastlife.census` and `vastlife.Census`.

use crate::convert::{self, Whole};
use crate::errors::{InputError, raised};
use crate::options::{self, Keywords};
use crate::wait::Watch;
use pyo3::prelude::*;
use pyo3::types::{PyRange, PyType};
use std::ops::Range;
use std::path::PathBuf;

fn numbers(soups: &Bound<'_, PyAny>) -> PyResult<Range<u64>> {
    if !soups.is_instance_of::<PyRange>() {
        return Ok(0..soups.extract::<Whole<u64>>()?.0);
    } else if soups.getattr("step")?.ne(1)? {
        return Err(InputError::new_err("a range of soups must have a step of 1"));
    }
    Ok(soups.getattr("start")?.extract::<Whole<u64>>()?.0..soups.getattr("stop")?.extract::<Whole<u64>>()?.0)
}

/// Runs random soups until they settle, and counts the objects that they leave.
///
/// `soups` is how many, or a range of their numbers, so that several processes can each count a share of one seed's.
/// They are 16x16 on the plane unless the `Options` give a size or a topology. One that has not settled after
/// `generations` is counted as unsettled. `progress` and `seconds` are as for `World.advance`.
///
/// With a `root` in place of a seed they are Catagolue's soups, whose ids are that and then their numbers.
#[pyfunction]
#[pyo3(
    signature = (soups, seed = None, density = 0.5, generations = Whole(100_000), *, root = None, progress = None, seconds = None, **options),
    text_signature = "(soups, seed=None, density=0.5, generations=100000, *, root=None, progress=None, seconds=None, **options)"
)]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn census(
    soups: &Bound<'_, PyAny>,
    seed: Option<Whole<u64>>,
    density: f64,
    generations: Whole<u64>,
    root: Option<&str>,
    progress: Option<Py<PyAny>>,
    seconds: Option<f64>,
    options: Option<&Keywords>,
) -> PyResult<Census> {
    let watch = Watch::new(progress, seconds)?;
    let numbers = numbers(soups)?;
    let builder = options::builder(options)?.monitor(&watch.monitor);
    let counted = match (seed, root) {
        (Some(seed), None) => watch.wait(soups.py(), || builder.soup_census(seed.0, density, numbers, generations.0)),
        (None, Some(root)) if density == 0.5 => {
            watch.wait(soups.py(), || builder.root_census(root, numbers, generations.0))
        }
        _ => Err(InputError::new_err("a census takes a seed and perhaps a density, or else a root")),
    };
    counted.map(Census)
}

/// What many soups left behind. It holds just what the file of `vastlife census` does, and it pickles.
///
/// `World.soup(seed, size=16, topology="infinite")` makes one of the usual soups again from a seed that is kept here.
#[pyclass(frozen, eq, module = "vastlife")]
#[derive(PartialEq)]
pub struct Census(vastlife::Census);

#[pymethods]
impl Census {
    /// Reads a census file.
    #[classmethod]
    fn open(class: &Bound<'_, PyType>, path: PathBuf) -> PyResult<Census> {
        class.py().detach(|| vastlife::Census::open(path)).map(Census).map_err(raised)
    }

    /// Reads the text of a census file.
    #[classmethod]
    fn from_json(_class: &Bound<'_, PyType>, text: &str) -> PyResult<Census> {
        vastlife::Census::from_json(text).map(Census).map_err(raised)
    }

    /// The census of all the parts' soups, just as if one run had counted them.
    ///
    /// Their settings must be the same, and their ranges must not overlap.
    #[classmethod]
    fn merge(_class: &Bound<'_, PyType>, parts: &Bound<'_, PyAny>) -> PyResult<Census> {
        let mut all: Option<vastlife::Census> = None;
        for part in parts.try_iter()? {
            let part = part?.cast_into::<Census>()?;
            let part = &part.get().0;
            all = Some(all.map_or_else(|| Ok(part.clone()), |all| all.merged(part)).map_err(raised)?);
        }
        all.map(Census).ok_or_else(|| InputError::new_err("there are no censuses to merge"))
    }

    /// How many soups were run.
    #[getter]
    fn soups(&self) -> u64 {
        self.0.soups()
    }

    /// How many of them did not settle. Their objects are not counted.
    #[getter]
    fn unsettled(&self) -> u64 {
        self.0.unsettled()
    }

    /// A Counter of the objects, by apgcode.
    #[getter]
    fn objects<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::counter(py, self.0.objects())
    }

    /// The (seed, generations) of the ten soups that took longest to settle, the longest first.
    #[getter]
    fn longest_lived(&self) -> Vec<(u64, u64)> {
        self.0.longest_lived()
    }

    /// What people call an object, or None if it is not a common one.
    fn name_of(&self, apgcode: &str) -> Option<&'static str> {
        self.0.name_of(apgcode)
    }

    /// The seed of the first soup that left an object, or None if none did. Under a root it is the soup's number.
    fn seed_of(&self, apgcode: &str) -> Option<u64> {
        self.0.seed_of(apgcode)
    }

    /// The text of its file, which also has its settings and the soups that grow for ever.
    fn to_json(&self) -> String {
        self.0.to_json()
    }

    /// Writes its file, atomically.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(raised)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<Census>().getattr("from_json")?, (self.to_json(),)))
    }

    fn __repr__(&self) -> String {
        format!("<vastlife.Census of {} soups, with {} kinds of object>", self.0.soups(), self.0.objects().len())
    }
}
