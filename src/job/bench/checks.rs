//! What a report tries on a GPU, to see whether its kernels are right.

use crate::analysis::verify::verify;
use crate::budget::Budget;
use crate::engine::{EngineKind, Options, Runner, Start, View};
use crate::error::{Error, Result};
use crate::geom::Rect;
use crate::job::verify::{GENERATIONS, soup_of};
use crate::source::Request;

pub fn start(rule: &str) -> Result<Start> {
    Ok(soup_of(rule, &Request::default())?.start)
}

/// Steps a soup beside the reference engine.
pub fn check_cells(rule: &str, options: &Options) -> Result<()> {
    let subject = |start: &Start, budget: Budget| Runner::new(start, &options.with_budget(budget), &0u8.into());
    let mismatch = verify(&start(rule)?, GENERATIONS, &subject, &options.budget, &mut |_| ())?;
    mismatch.map_or(Ok(()), |found| Err(Error::failed(found.to_string())))
}

/// Uploads a world, and compares its statistics and its rasters at every kind of scale.
pub fn check_views(rule: &str, options: &Options) -> Result<()> {
    let mut judge = Runner::new(&start(rule)?, &options.with_engine(EngineKind::Reference), &0u8.into())?;
    judge.advance(5u8)?;
    let world = judge.document()?;
    let grid = world.grid;
    let mut subject = Runner::new(&world.into(), options, &0u8.into())?;
    let mut alike = subject.kept_stats()? == judge.kept_stats()?;
    for scale in 0..=9 {
        let view = View::around(&Rect::centred(300, 170), &grid, scale).within(&grid);
        alike &= subject.drawable().rasterise(&view)? == judge.drawable().rasterise(&view)?;
    }
    alike.then_some(()).ok_or_else(|| Error::failed("they differ from the reference engine's"))
}
