//! The keyword options of `_types.py`, as the library's builders.

use crate::convert::{Region, Whole, wholes};
use crate::errors::{InputError, raised};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};
use vastlife::{Builder, Picture};

pub type Keywords<'py> = Bound<'py, PyDict>;

const ENGINE_OPTIONS: [&str; 6] = ["engine", "adapter", "threads", "memory", "skip", "kernel"];
const WORLD_OPTIONS: [&str; 6] = ["rule", "rules", "size", "topology", "symmetry", "alive"];
const NOISE_OPTIONS: [&str; 3] = ["update", "noise", "noise_seed"];
const BATCH_OPTIONS: [&str; 6] = ["rules", "topology", "engine", "adapter", "threads", "memory"];
const PICTURE_OPTIONS: [&str; 4] = ["region", "scale", "side", "theme"];

/// The options that are not None, each of which must be `known`.
fn given<'py>(keywords: Option<&Keywords<'py>>, known: &[&str]) -> PyResult<BTreeMap<String, Bound<'py, PyAny>>> {
    let mut all: BTreeMap<String, Bound<'py, PyAny>> =
        keywords.map(|all| all.extract()).transpose()?.unwrap_or_default();
    if let Some(name) = all.keys().find(|name| !known.contains(&name.as_str())) {
        return Err(PyTypeError::new_err(format!("there is no option {name:?} here, only {}", known.join(", "))));
    }
    all.retain(|_, value| !value.is_none());
    Ok(all)
}

/// A builder whose GPU device is shared by all worlds on that adapter, since opening one and compiling for it is slow.
fn on_adapter(adapter: Option<String>) -> Builder {
    // A forked process cannot use its parent's devices.
    static BUILDERS: Mutex<BTreeMap<(u32, Option<String>), Builder>> = Mutex::new(BTreeMap::new());
    let fresh = || adapter.iter().fold(Builder::default(), |builder, name| builder.adapter(name));
    let mut builders = BUILDERS.lock().unwrap_or_else(PoisonError::into_inner);
    builders.entry((std::process::id(), adapter.clone())).or_insert_with(fresh).clone()
}

fn named<T: FromStr<Err = vastlife::Error>>(value: &Bound<'_, PyAny>) -> PyResult<T> {
    value.extract::<String>()?.parse().map_err(raised)
}

fn size(value: &Bound<'_, PyAny>) -> PyResult<(u64, u64)> {
    let sides = if value.try_iter().is_ok() { wholes(value)? } else { vec![value.extract::<Whole<u64>>()?.0; 2] };
    match sides[..] {
        [width, height] if (width, height) != (0, 0) => Ok((width, height)),
        _ => Err(InputError::new_err("a size is a width and a height, or one number above 0")),
    }
}

fn builder_of(keywords: Option<&Keywords>, known: &[&str]) -> PyResult<Builder> {
    let mut given = given(keywords, known)?;
    let adapter = given.remove("adapter").map(|adapter| adapter.to_string());
    given.iter().try_fold(on_adapter(adapter), |builder, (name, value)| {
        Ok(match name.as_str() {
            "rule" => builder.rule(&value.extract::<PathBuf>()?.to_string_lossy()),
            "rules" => {
                let folders = value.extract::<PathBuf>().map(|one| vec![one]).or_else(|_| value.extract())?;
                folders.into_iter().fold(builder, Builder::rules_folder)
            }
            "size" => size(value).map(|(width, height)| builder.size(width, height))?,
            "topology" => builder.topology(named(value)?),
            "symmetry" => builder.symmetry(&value.extract::<String>()?),
            "alive" => builder.alive(named(value)?),
            "update" => builder.update(value.extract()?),
            "noise" => builder.noise(value.extract()?),
            "noise_seed" => builder.noise_seed(value.extract::<Whole<_>>()?.0),
            "engine" => builder.engine(named(value)?),
            "threads" => builder.threads(value.extract::<Whole<_>>()?.0),
            "memory" => builder.memory(value.extract::<Whole<_>>()?.0),
            "skip" => builder.skip(value.extract()?),
            "kernel" => builder.kernel(&value.extract::<String>()?),
            _ => unreachable!("every known option is above"),
        })
    })
}

/// The builder of `Options`.
pub fn builder(keywords: Option<&Keywords>) -> PyResult<Builder> {
    builder_of(keywords, &[&WORLD_OPTIONS[..], &NOISE_OPTIONS, &ENGINE_OPTIONS].concat())
}

/// The builder of `BatchOptions`.
pub fn batch_builder(keywords: Option<&Keywords>) -> PyResult<Builder> {
    builder_of(keywords, &[&BATCH_OPTIONS[..], &NOISE_OPTIONS].concat())
}

/// The builder of `EngineOptions`.
pub fn engine_builder(keywords: Option<&Keywords>) -> PyResult<Builder> {
    builder_of(keywords, &ENGINE_OPTIONS)
}

/// The `EngineOptions` among some `Options`.
pub fn engine_options(py: Python<'_>, keywords: Option<&Keywords>) -> PyResult<Py<PyDict>> {
    let kept = PyDict::new(py);
    for (name, value) in keywords.into_iter().flatten() {
        if ENGINE_OPTIONS.contains(&&*name.to_string()) {
            kept.set_item(name, value)?;
        }
    }
    Ok(kept.unbind())
}

/// The picture of `PictureOptions`.
pub fn picture(keywords: Option<&Keywords>) -> PyResult<Picture> {
    given(keywords, &PICTURE_OPTIONS)?.iter().try_fold(Picture::default(), |picture, (name, value)| {
        Ok(match name.as_str() {
            "region" => picture.region(value.extract::<Region>()?.0),
            "scale" => picture.scale(value.extract()?),
            "side" => picture.side(value.extract::<Whole<_>>()?.0),
            "theme" => picture.theme(&value.extract::<String>()?),
            _ => unreachable!("every known option is above"),
        })
    })
}
