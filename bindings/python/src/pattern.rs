//! `vastlife.Pattern`.

use crate::convert::{self, Region, Whole, wholes};
use crate::errors::{InputError, raised};
use crate::options::Keywords;
use crate::world::World;
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple, PyType};
use std::path::PathBuf;
use vastlife::Combine;

/// Cells with no rule or grid. A pattern never changes; its methods give new ones.
///
/// `Pattern(cells)` takes (x, y) or (x, y, state) for each cell. Patterns combine like sets: `a | b` has the cells of
/// both, with b's states where they meet; `a & b` and `a - b` have those of a that b has and lacks; `a ^ b` has those
/// in just one. Two are equal if they have the same states at the same positions.
#[pyclass(frozen, eq, module = "vastlife")]
#[derive(PartialEq)]
pub struct Pattern(pub vastlife::Pattern);

fn cell(value: &Bound<'_, PyAny>) -> PyResult<(i64, i64, u8)> {
    match wholes(value)?[..] {
        [x, y] => Ok((x, y, 1)),
        [x, y, state @ 0..=255] => Ok((x, y, state as u8)),
        _ => Err(InputError::new_err(format!("{value} is not (x, y), or (x, y, state) with a state from 0 to 255"))),
    }
}

impl Pattern {
    fn made(py: Python<'_>, make: impl FnOnce() -> vastlife::Result<vastlife::Pattern> + Send) -> PyResult<Pattern> {
        py.detach(make).map(Pattern).map_err(raised)
    }

    fn combined(&self, py: Python<'_>, other: &Pattern, how: Combine) -> Pattern {
        Pattern(py.detach(|| self.0.combined(&other.0, how)))
    }
}

#[pymethods]
impl Pattern {
    #[new]
    #[pyo3(signature = (cells = None))]
    fn new(py: Python<'_>, cells: Option<&Bound<'_, PyAny>>) -> PyResult<Pattern> {
        let listed =
            |cells: &Bound<'_, PyAny>| cells.try_iter()?.map(|each| cell(&each?)).collect::<PyResult<Vec<_>>>();
        let cells = cells.map(listed).transpose()?.unwrap_or_default();
        Self::made(py, || vastlife::Pattern::from_cells(cells))
    }

    /// The cells of a file, a built-in pattern or an apgcode, as `World.open` reads them.
    #[classmethod]
    #[pyo3(signature = (source, **options))]
    fn open(class: &Bound<'_, PyType>, source: PathBuf, options: Option<&Keywords>) -> PyResult<Pattern> {
        World::open(class, source, options)?.pattern(class.py())
    }

    /// The cells in the contents of a file, such as "bo$2bo$3o!".
    #[classmethod]
    #[pyo3(signature = (contents, **options))]
    fn parse(class: &Bound<'_, PyType>, contents: &Bound<'_, PyAny>, options: Option<&Keywords>) -> PyResult<Pattern> {
        World::parse(class, contents, options)?.pattern(class.py())
    }

    /// The cells of an array of states. Its first is at (0, 0).
    #[classmethod]
    fn from_array(class: &Bound<'_, PyType>, cells: &Bound<'_, PyAny>) -> PyResult<Pattern> {
        convert::with_states(cells, |states, width| {
            Self::made(class.py(), || vastlife::Pattern::from_array(states, width))
        })
    }

    /// The pattern that `to_bytes` gave.
    #[classmethod]
    fn from_bytes(class: &Bound<'_, PyType>, data: &[u8]) -> PyResult<Pattern> {
        Self::made(class.py(), || vastlife::Pattern::from_bytes(data))
    }

    /// The number of cells in any state but 0.
    #[getter]
    fn population<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::int(py, py.detach(|| self.0.population()))
    }

    /// The region that just holds the cells, or None if there are none.
    #[getter]
    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        convert::bounds(py, self.0.bounds())
    }

    /// An array with a row of (x, y, state) for each cell, in reading order.
    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i64>>> {
        let cells = py.detach(|| self.0.cells()).map_err(raised)?;
        let numbers = cells.iter().flat_map(|&(x, y, state)| [x, y, state.into()]).collect();
        PyArray1::from_vec(py, numbers).reshape([cells.len(), 3])
    }

    /// The states in a region, or else in the bounds, as rows of uint8.
    #[pyo3(signature = (region = None))]
    fn to_array<'py>(&self, py: Python<'py>, region: Option<Region>) -> PyResult<Bound<'py, PyArray2<u8>>> {
        convert::array(py, py.detach(|| self.0.to_array(region.map(|region| region.0))).map_err(raised)?)
    }

    /// The cells as RLE, which `parse` reads back. It names `rule`, or else Life, or a Generations rule with enough states.
    #[pyo3(signature = (rule = None))]
    fn to_rle(&self, py: Python<'_>, rule: Option<&str>) -> PyResult<String> {
        py.detach(|| self.0.to_rle(rule)).map_err(raised)
    }

    /// Bytes for `from_bytes`, which every later release reads.
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &py.detach(|| self.0.to_bytes()).map_err(raised)?))
    }

    /// Moved so far to the right, and down.
    fn moved(&self, dx: Whole<i128>, dy: Whole<i128>) -> Pattern {
        Pattern(self.0.moved(dx.0, dy.0))
    }

    /// Turned clockwise by so many quarters. The top-left corner of the bounds stays where it is.
    #[pyo3(signature = (quarters = Whole(1)), text_signature = "($self, quarters=1)")]
    fn turned(&self, py: Python<'_>, quarters: Whole<i32>) -> Pattern {
        Pattern(py.detach(|| self.0.turned(quarters.0)))
    }

    /// Flipped within its bounds. "x" swaps left and right, and "y" top and bottom.
    fn flipped(&self, py: Python<'_>, axis: &str) -> PyResult<Pattern> {
        convert::axis(axis).map(|axis| Pattern(py.detach(|| self.0.flipped(axis))))
    }

    /// The cells within a region.
    fn cropped(&self, py: Python<'_>, region: Region) -> PyResult<Pattern> {
        Self::made(py, || self.0.cropped(region.0))
    }

    fn __or__(&self, py: Python<'_>, other: &Pattern) -> Pattern {
        self.combined(py, other, Combine::Or)
    }

    fn __and__(&self, py: Python<'_>, other: &Pattern) -> Pattern {
        self.combined(py, other, Combine::And)
    }

    fn __xor__(&self, py: Python<'_>, other: &Pattern) -> Pattern {
        self.combined(py, other, Combine::Xor)
    }

    fn __sub__(&self, py: Python<'_>, other: &Pattern) -> Pattern {
        self.combined(py, other, Combine::Minus)
    }

    fn __bool__(&self) -> bool {
        self.0.bounds().is_some()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Bound<'py, PyBytes>,))> {
        Ok((py.get_type::<Pattern>().getattr("from_bytes")?, (self.to_bytes(py)?,)))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let place = self.bounds(py)?.map(|bounds| format!(" in {bounds}")).unwrap_or_default();
        Ok(format!("<vastlife.Pattern of {} cells{place}>", self.0.population()))
    }
}
