//! Golly's calls, for a program that makes them itself.

use crate::error::Result;
use crate::format::Document;
use crate::geom::Grid;
use crate::rule::Rule;
use crate::script::{self, Console, Headless, Opening, Value};

/// The layers, selection and clipboard that Golly's `g.*` calls act on. `docs/scripts.md` says how the calls differ.
pub struct Golly(script::Golly);

impl Golly {
    /// One empty layer under Life.
    pub fn new(console: impl Console + 'static) -> Golly {
        let opening = Opening { layers: vec![Document::new(Rule::life(), Grid::PLANE).into()], ..Opening::default() };
        Golly(script::Golly::new(opening, Box::new(Headless::new(Box::new(console), Vec::new(), Vec::new()))))
    }

    /// The names of the calls.
    pub fn calls() -> Vec<&'static str> {
        script::names().collect()
    }

    /// Makes a call, as Golly's Python would. `exit` gives an error of the kind `Interrupted`, with its message.
    pub fn call(&mut self, name: &str, args: &[Value]) -> Result<Value> {
        self.0.call(name, args)
    }
}
