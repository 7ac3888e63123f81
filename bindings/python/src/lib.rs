//! `vastlife._native`, the compiled part of the Python module. It uses only vastlife's public API.
//!
//! The comments on classes and methods are their docstrings. Their types are in `python/vastlife/_native.pyi`.

mod census;
mod convert;
mod errors;
mod evolve;
mod golly;
mod options;
mod pattern;
mod shared;
mod wait;
mod world;

use pyo3::prelude::*;

/// The GPU adapters, in the order in which they are tried.
#[pyfunction]
fn adapters(py: Python<'_>) -> Vec<String> {
    py.detach(vastlife::adapters)
}

/// The names of the built-in patterns, which `World.open` and `Pattern.open` take.
#[pyfunction]
fn patterns() -> Vec<String> {
    vastlife::patterns()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<census::Census>()?;
    module.add_class::<golly::Golly>()?;
    module.add_class::<pattern::Pattern>()?;
    module.add_class::<world::World>()?;
    module.add_function(wrap_pyfunction!(adapters, module)?)?;
    module.add_function(wrap_pyfunction!(census::census, module)?)?;
    module.add_function(wrap_pyfunction!(evolve::evolve, module)?)?;
    module.add_function(wrap_pyfunction!(patterns, module)?)
}
