//! Numbers, regions and arrays, between Python and the library.

use crate::errors::{InputError, LimitError};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyInt, PyTuple};
use std::collections::BTreeMap;
use vastlife::{Array, Axis, BigInt, Identity};

/// Numbers go up to about 10³⁰⁰, as on the command line.
const MOST_BITS: u64 = 997;

/// A Python or NumPy integer, or a float that is whole, such as `1e9`.
pub struct Whole<T>(pub T);

impl<T: TryFrom<BigInt>> FromPyObject<'_, '_> for Whole<T> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let number = match (value.extract::<i64>(), value.cast::<PyFloat>()) {
            (Ok(small), _) => BigInt::from(small),
            // Python would take 1e23 for 99999999999999991611392, and Rust prints the digits that were typed.
            (_, Ok(float)) => (float.value().to_string().parse())
                .map_err(|_| InputError::new_err(format!("{} is no whole number", float.value())))?,
            _ => {
                let large = value.py().import("operator")?.call_method1("index", (value,))?;
                if large.call_method0("bit_length")?.extract::<u64>()? > MOST_BITS {
                    return Err(LimitError::new_err("a number is past the limit of 10^300"));
                }
                large.str()?.to_cow()?.parse().expect("an int is printed as digits")
            }
        };
        let why = if number < BigInt::ZERO { "is negative, or too far below 0" } else { "is too large" };
        T::try_from(number.clone()).map(Whole).map_err(|_| InputError::new_err(format!("{number} {why} here")))
    }
}

pub fn int(py: Python<'_>, number: impl Into<BigInt>) -> PyResult<Bound<'_, PyAny>> {
    py.get_type::<PyInt>().call1((number.into().to_string(),))
}

/// An inclusive (left, top, right, bottom).
pub struct Region(pub [i64; 4]);

impl FromPyObject<'_, '_> for Region {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let sides = wholes(&value)?.try_into();
        sides.map(Region).map_err(|_| InputError::new_err("a region is four numbers: left, top, right and bottom"))
    }
}

/// The numbers in anything that can be iterated over.
pub fn wholes<T: TryFrom<BigInt>>(values: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
    values.try_iter()?.map(|value| Ok(value?.extract::<Whole<T>>()?.0)).collect()
}

pub fn bounds(py: Python<'_>, sides: Option<[BigInt; 4]>) -> PyResult<Option<Bound<'_, PyTuple>>> {
    let tuple = |sides: [BigInt; 4]| {
        PyTuple::new(py, sides.map(|side| int(py, side)).into_iter().collect::<PyResult<Vec<_>>>()?)
    };
    sides.map(tuple).transpose()
}

pub fn axis(name: &str) -> PyResult<Axis> {
    match name {
        "x" => Ok(Axis::X),
        "y" => Ok(Axis::Y),
        _ => Err(InputError::new_err(format!(
            "{name:?} is no axis; \"x\" swaps left and right, and \"y\" top and bottom"
        ))),
    }
}

/// The contents of a file, as text or as bytes.
pub fn contents(value: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
    value.cast::<PyBytes>().map_or_else(|_| Ok(value.extract::<String>()?.into()), |bytes| Ok(bytes.as_bytes().into()))
}

/// Lends `take` the states of anything that NumPy takes for an array, and its width.
pub fn with_states<T>(cells: &Bound<'_, PyAny>, take: impl FnOnce(&[u8], usize) -> PyResult<T>) -> PyResult<T> {
    let states = cells.py().import("vastlife._arrays")?.call_method1("as_states", (cells,))?;
    let states: PyReadonlyArray2<u8> = states.extract()?;
    take(states.as_slice()?, states.dims()[1])
}

/// NumPy takes the states over, with no copy.
pub fn array(py: Python<'_>, Array { width, height, states, .. }: Array) -> PyResult<Bound<'_, PyArray2<u8>>> {
    PyArray1::from_vec(py, states).reshape([height, width])
}

pub fn counter<'py>(py: Python<'py>, counts: &BTreeMap<String, u64>) -> PyResult<Bound<'py, PyAny>> {
    py.import("collections")?.call_method1("Counter", (counts,))
}

/// A `vastlife.Identity`.
pub fn identity(py: Python<'_>, found: Identity) -> PyResult<Bound<'_, PyAny>> {
    let fields = PyDict::new(py);
    fields.set_item("fate", found.fate.name())?;
    fields.set_item("generation", found.generation.map(|generation| int(py, generation)).transpose()?)?;
    fields.set_item("period", found.period)?;
    fields.set_item("displacement", found.displacement)?;
    fields.set_item("speed", found.speed)?;
    fields.set_item("apgcode", found.apgcode)?;
    fields.set_item("name", found.name)?;
    fields.set_item("kind", found.kind)?;
    fields.set_item("objects", found.objects.map(|objects| counter(py, &objects)).transpose()?)?;
    py.import("vastlife._types")?.call_method("Identity", (), Some(&fields))
}
