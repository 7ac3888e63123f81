//! A small picture of a pattern that no engine holds.

use super::{Framing, Image, Scale};
use crate::budget::Budget;
use crate::engine::{EngineKind, Options, Runner};
use crate::error::Result;
use crate::format::Document;
use crate::geom::{Grid, Rect};
use crate::render::Theme;
use crate::rule::Rule;

/// At most about `side` pixels each way. No rule is compiled for it, so it takes no longer under a large table.
pub fn thumbnail(world: &Document, side: u32, theme: Theme, budget: &Budget) -> Result<Image> {
    let area = world.cells.bounds().unwrap_or(Rect::centred(1, 1));
    let (scale, engine, rule, cells) = match Scale::fitting(&area, side) {
        Scale::Pixels(pixels) if !world.rule.fills_space() => {
            (Scale::Pixels(pixels.min(side / 5)), EngineKind::Reference, world.rule.clone(), world.cells.clone())
        }
        scale if world.rule.states() == 2 => (scale, EngineKind::HashLife, Rule::life(), world.cells.clone()),
        scale => (scale, EngineKind::HashLife, Rule::life(), world.cells.recoded(1, &|_| 1)),
    };
    let options = Options { engine, budget: budget.clone(), ..Options::default() };
    let mut runner =
        Runner::new(&Document { cells, ..Document::new(rule, Grid::PLANE) }.into(), &options, &0u8.into())?;
    Framing::new(&Grid::PLANE, &area, scale, theme)?.paint(&mut *runner.engine, budget)
}
