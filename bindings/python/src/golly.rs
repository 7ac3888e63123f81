//! What the module `golly` is made from.

use pyo3::exceptions::{PyEOFError, PyRuntimeError, PySystemExit};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyString, PyTuple};
use std::sync::{Arc, Mutex, PoisonError};
use vastlife::{Console, ErrorKind, Value};

/// Python's own streams. It keeps an exception that they raise, such as Ctrl+C's, to be raised in place of the call's error.
#[derive(Clone, Default)]
struct Streams(Arc<Mutex<Option<PyErr>>>);

impl Streams {
    fn with<T>(&self, work: impl FnOnce(Python<'_>) -> PyResult<T>) -> vastlife::Result<T> {
        Python::attach(work).map_err(|error| {
            *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
            std::io::Error::other("Python raised an exception").into()
        })
    }

    fn send(&self, stream: &str, text: &str) -> vastlife::Result<()> {
        self.with(|py| py.import("sys")?.getattr(stream)?.call_method1("write", (text,)).map(drop))
    }
}

impl Console for Streams {
    fn write(&mut self, text: &str) -> vastlife::Result<()> {
        self.send("stdout", text)
    }

    fn complain(&mut self, text: &str) {
        _ = self.send("stderr", &format!("{text}\n"));
    }

    fn read_line(&mut self, prompt: &str) -> vastlife::Result<Option<String>> {
        self.with(|py| match py.import("builtins")?.call_method1("input", (prompt,)) {
            Err(error) if error.is_instance_of::<PyEOFError>(py) => Ok(None),
            line => line?.extract(),
        })
    }

    fn check(&mut self) -> vastlife::Result<()> {
        self.with(|py| py.check_signals())
    }
}

fn from_python(value: &Bound<'_, PyAny>) -> Value {
    if value.is_none() {
        Value::Nothing
    } else if let Ok(flag) = value.cast::<PyBool>() {
        Value::Bool(flag.is_true())
    } else if let Ok(text) = value.cast::<PyString>() {
        Value::Text(text.to_string_lossy().into())
    } else if let Ok(number) = value.extract() {
        Value::Int(number)
    } else if let Ok(numbers) = value.extract() {
        Value::List(numbers)
    } else if let Ok(numbers) = value.extract::<Vec<f64>>() {
        let whole = |&number: &f64| (number.fract() == 0.0).then_some(number as i64);
        numbers.iter().map(whole).collect::<Option<_>>().map_or(Value::Unusable("list of other things"), Value::List)
    } else if let Ok(number) = value.extract() {
        Value::Float(number)
    } else if let Ok(path) = value.extract::<std::path::PathBuf>() {
        Value::Text(path.to_string_lossy().into())
    } else {
        Value::Unusable("another type")
    }
}

fn to_python(value: Value, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    use pyo3::IntoPyObjectExt;
    match value {
        Value::Nothing | Value::Unusable(_) => Ok(py.None().into_bound(py)),
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::Int(number) => number.into_bound_py_any(py),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::List(numbers) => numbers.into_bound_py_any(py),
        Value::Texts(texts) => texts.into_bound_py_any(py),
        Value::Tuple(values) => {
            let values = values.into_iter().map(|value| to_python(value, py)).collect::<PyResult<Vec<_>>>()?;
            PyTuple::new(py, values).map(Bound::into_any)
        }
    }
}

/// The layers that the calls of the module `golly` act on.
#[pyclass(module = "vastlife._native")]
pub struct Golly {
    calls: Mutex<vastlife::Golly>,
    streams: Streams,
}

#[pymethods]
impl Golly {
    #[new]
    fn new() -> Golly {
        let streams = Streams::default();
        Golly { calls: vastlife::Golly::new(streams.clone()).into(), streams }
    }

    /// The names of the calls.
    #[staticmethod]
    fn calls() -> Vec<&'static str> {
        vastlife::Golly::calls()
    }

    /// Makes a call. Its errors are RuntimeErrors, as in Golly.
    fn call<'py>(&mut self, name: &str, args: Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let values: Vec<Value> = args.iter().map(|value| from_python(&value)).collect();
        let calls = self.calls.get_mut().unwrap_or_else(PoisonError::into_inner);
        let outcome = args.py().detach(|| calls.call(name, &values));
        if let Some(error) = self.streams.0.lock().unwrap_or_else(PoisonError::into_inner).take() {
            return Err(error);
        }
        match outcome {
            Ok(value) => to_python(value, args.py()),
            Err(error) if error.kind() != ErrorKind::Interrupted => Err(PyRuntimeError::new_err(error.to_string())),
            Err(error) => Err(PySystemExit::new_err((Some(error.to_string()).filter(|text| !text.is_empty()),))),
        }
    }
}
