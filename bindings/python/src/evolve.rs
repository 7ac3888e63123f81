//! `vastlife.evolve`.

use crate::convert::Whole;
use crate::errors::{InputError, raised};
use crate::options::{self, Keywords};
use crate::wait::Watch;
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use std::path::PathBuf;

/// So many cell updates are over in a moment under a rule of the 3×3 square, and get no thread of their own.
const BRIEF_UPDATES: f64 = 2e7;

fn rules(rule: Option<&Bound<'_, PyAny>>) -> PyResult<Option<Vec<String>>> {
    let Some(rule) = rule else { return Ok(None) };
    let text = |rule: &Bound<'_, PyAny>| Ok(rule.extract::<PathBuf>()?.to_string_lossy().into_owned());
    match text(rule) {
        Ok(one) => Ok(Some(vec![one])),
        Err(_) => rule.try_iter()?.map(|rule| text(&rule?)).collect::<PyResult<_>>().map(Some),
    }
}

/// Steps one board of shape (h, w), or many of shape (n, h, w), and returns new ones of the same shape.
///
/// `rule` is one rule, by default Life, or one for each board. The boards are tori unless `topology` says otherwise.
///
/// With `every`, the result has a first axis more, for its frames: the start, every so many generations after it, and
/// the end. With `populations`, each board is given as its population. See `BatchOptions` for noise and the engine.
/// `progress` and `seconds` are as for `World.advance`.
#[pyfunction]
#[pyo3(
    signature = (cells, generations = Whole(1), rule = None, *, every = None, populations = false, progress = None, seconds = None, **options),
    text_signature = "(cells, generations=1, rule=None, *, every=None, populations=False, progress=None, seconds=None, **options)"
)]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn evolve<'py>(
    cells: &Bound<'py, PyAny>,
    generations: Whole<u64>,
    rule: Option<&Bound<'py, PyAny>>,
    every: Option<Whole<u64>>,
    populations: bool,
    progress: Option<Py<PyAny>>,
    seconds: Option<f64>,
    options: Option<&Keywords>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = cells.py();
    let generations = generations.0;
    let every = every.map(|every| every.0);
    let states: PyReadonlyArrayDyn<u8> =
        py.import("vastlife._arrays")?.call_method1("as_boards", (cells,))?.extract()?;
    let (boards, &[height, width]) =
        states.shape().split_last_chunk().ok_or_else(|| InputError::new_err("boards have rows"))?;
    let cells = states.as_slice()?;
    let rules = rules(rule)?;
    let is_brief = (cells.len() as f64).max(4096.0) * (generations as f64 + 1.0) < BRIEF_UPDATES;
    let watch = Watch::new(progress, seconds)?.brief_if(is_brief);
    let builder = options::batch_builder(options)?.monitor(&watch.monitor);
    let batch = py.detach(|| match &rules {
        Some(rules) => builder.batch_under(cells, width, height, rules),
        None => builder.batch(cells, width, height),
    });
    let batch = batch.map_err(raised)?;
    let frames = every.filter(|&every| every > 0).map(|every| generations.div_ceil(every).saturating_add(1) as usize);
    let mut shape: Vec<usize> = frames.into_iter().chain(boards.iter().copied()).collect();
    if populations {
        let counts = watch.wait(py, || batch.populations(generations, every))?;
        let counts = PyArray1::from_vec(py, counts.into_iter().map(u64::cast_signed).collect());
        return Ok(counts.reshape(shape)?.into_any());
    }
    shape.extend([height, width]);
    // NumPy's own memory has large pages, which are much quicker to fill.
    let length = batch.states_length(generations, every).map_err(raised)?;
    let out = py.import("numpy")?.call_method1("empty", (length, "uint8"))?.cast_into::<PyArray1<u8>>()?;
    let mut borrowed = out.readwrite();
    let slice = borrowed.as_slice_mut()?;
    watch.wait(py, || batch.write_states(generations, every, slice))?;
    Ok(out.reshape(shape)?.into_any())
}
