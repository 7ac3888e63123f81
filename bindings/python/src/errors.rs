//! The library's errors as the exceptions of `_errors.py`.

use pyo3::prelude::*;
use vastlife::ErrorKind;

pyo3::import_exception!(vastlife._errors, CancelledError);
pyo3::import_exception!(vastlife._errors, FailedError);
pyo3::import_exception!(vastlife._errors, InputError);
pyo3::import_exception!(vastlife._errors, LimitError);

pub fn raised(error: vastlife::Error) -> PyErr {
    match error.kind() {
        ErrorKind::Input => InputError::new_err(error.to_string()),
        ErrorKind::Limit => LimitError::new_err(error.to_string()),
        ErrorKind::Interrupted => CancelledError::new_err(error.to_string()),
        _ => FailedError::new_err(error.to_string()),
    }
}

pub fn warn(py: Python<'_>, message: &str) -> PyResult<()> {
    let category = py.import("vastlife._errors")?.getattr("LoadWarning")?;
    py.import("warnings")?.call_method1("warn", (message, category)).map(drop)
}
