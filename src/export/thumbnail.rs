//! A small picture of a pattern that no engine holds.

use super::{Framing, Image, Scale};
use crate::budget::Budget;
use crate::engine::{Options, Purpose, Runner};
use crate::error::Result;
use crate::format::Document;
use crate::geom::{Grid, Rect};
use crate::render::Theme;
use crate::rule::Rule;

/// At most about `side` pixels each way. No rule is compiled for it, so it takes no longer under a large table.
pub fn thumbnail(world: &Document, side: u32, theme: Theme, budget: &Budget) -> Result<Image> {
    let area = world.cells.bounds().unwrap_or(Rect::centred(1, 1));
    let scale = Scale::fitting(&area, side);
    let (scale, purpose, rule, cells) = match scale {
        Scale::Pixels(pixels) if !world.rule.fills_space() => {
            (Scale::Pixels(pixels.min(side / 5)), Purpose::Sketch, world.rule.clone(), world.cells.clone())
        }
        _ if world.rule.states() == 2 => (scale, Purpose::Still, Rule::life(), world.cells.clone()),
        _ => (scale, Purpose::Still, Rule::life(), world.cells.recoded(1, &|_| 1)),
    };
    let start = Document { cells, ..Document::new(rule, Grid::PLANE) }.into();
    let options = Options::default().with_budget(budget.clone()).suited_to(purpose, &start);
    let mut runner = Runner::new(&start, &options, &0u8.into())?;
    Framing::new(&Grid::PLANE, &area, scale, theme)?.paint(runner.drawable(), budget)
}
