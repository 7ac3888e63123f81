//! Options by the names that the command line gives them.

use crate::catalogue::ENTRIES;
use crate::device;
use crate::engine::EngineKind;
use crate::error::{Error, Result, quoted};
use crate::source::TOPOLOGIES;
use std::str::FromStr;

/// The one of `choices` that `name` names, in any letter case.
pub fn chosen<'a, T>(what: &str, choices: impl IntoIterator<Item = (&'a str, T)>, name: &str) -> Result<T> {
    let choices: Vec<(&str, T)> = choices.into_iter().collect();
    let names = choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    let found = choices.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
    found
        .map(|(_, value)| value)
        .ok_or_else(|| Error::input(format!("{} is no {what}; use one of {names}", quoted(name))))
}

/// How the edges of a grid join. A rule's suffix can also give a shifted torus, or the other Klein bottle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Each edge joins the opposite one.
    Torus,
    /// Cells beyond the edges are dead.
    Box,
    /// A torus whose left and right edges join with a twist.
    Klein,
    /// Both pairs of edges join with a twist.
    Cross,
    /// The top joins the left edge, and the bottom the right. The grid is square.
    Sphere,
    /// The plane, which has no edges.
    Infinite,
}

impl Topology {
    /// In the order of [`TOPOLOGIES`].
    const ALL: [Topology; 6] = [Self::Torus, Self::Box, Self::Klein, Self::Cross, Self::Sphere, Self::Infinite];

    pub(super) fn edges(self) -> Option<crate::geom::Topology> {
        TOPOLOGIES[self as usize].1
    }
}

impl FromStr for Topology {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        chosen("topology", Self::ALL.map(|topology| (TOPOLOGIES[topology as usize].0, topology)), name)
    }
}

impl FromStr for EngineKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        chosen("engine", Self::ALL.iter().map(|&kind| (kind.name(), kind)), name)
    }
}

/// The GPU adapters, in the order in which they are tried. [`Builder::adapter`](crate::Builder::adapter) takes an
/// index into this list, or part of a name.
pub fn adapters() -> Vec<String> {
    device::adapters(&device::instance(None)).iter().map(|adapter| device::describe(&adapter.get_info())).collect()
}

/// The names of the built-in patterns, which [`Builder::open`](crate::Builder::open) takes.
pub fn patterns() -> Vec<String> {
    ENTRIES.iter().map(|entry| entry.name()).collect()
}
