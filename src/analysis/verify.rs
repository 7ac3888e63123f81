//! Steps an engine beside the reference engine, and compares every cell.

use crate::budget::Budget;
use crate::engine::{EngineKind, Options, Runner, Start};
use crate::error::{Remedy, Result};
use crate::format::Document;
use crate::geom::{Point, Rect};
use crate::pattern::Pattern;
use num_bigint::BigUint;

/// Uneven strides, so that long passes, short ones and remainders are all tried.
const STRIDES: [u64; 6] = [1, 16, 37, 2, 48, 100];

/// The share of the memory for each engine. Two run at once, beside copies of the world.
const ENGINE_SHARE: f64 = 0.25;

/// The first cell, in reading order, of the first generation at which an engine is wrong.
#[derive(Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub generation: BigUint,
    pub cell: Point,
    pub expected: u8,
    pub found: u8,
}

impl std::fmt::Display for Mismatch {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Mismatch { generation, cell: Point { x, y }, expected, found } = self;
        write!(out, "at generation {generation}, cell ({x}, {y}) is {found} and should be {expected}")
    }
}

fn compare(expected: &Document, found: &Pattern) -> Result<Option<Mismatch>> {
    let difference = expected.cells.xor(found);
    let Some(bounds) = difference.bounds() else { return Ok(None) };
    let top_row = difference.cropped(&Rect { bottom: bounds.top.clone(), ..bounds });
    let cell = top_row.bounds().map(|row| row.corner()).unwrap_or_default();
    let state =
        |cells: &Pattern| Ok(cells.cropped(&Rect::sized(&cell, 1, 1)).cells(&cell)?.first().map_or(0, |cell| cell.2));
    let expected_state: Result<u8> = state(&expected.cells);
    let found: Result<u8> = state(found);
    Ok(Some(Mismatch { generation: expected.generation.clone(), expected: expected_state?, found: found?, cell }))
}

/// Runs `generations` on the engine that `candidate` starts within a budget. `progress` is told how many have matched.
pub fn verify(
    start: &Start,
    generations: u64,
    candidate: &dyn Fn(&Start, Budget) -> Result<Runner>,
    budget: &Budget,
    progress: &mut dyn FnMut(u64),
) -> Result<Option<Mismatch>> {
    let share = || budget.with_slack().share(ENGINE_SHARE);
    let plain = Options::default().with_engine(EngineKind::Reference).with_budget(share());
    let reference = |start: &Start| Runner::new(start, &plain, &BigUint::ZERO);
    let candidate = |start: &Start| candidate(start, share());
    // The reference engine is the first to refuse a large world.
    let mut judge = reference(start).map_err(|error| error.only(|remedy| !matches!(remedy, Remedy::Engine(_))))?;
    let mut subject = candidate(start)?;
    let mut agreed = judge.document_within(budget)?;
    let mut done = 0;
    for stride in [0].into_iter().chain(STRIDES.into_iter().cycle()) {
        let stride = stride.min(generations - done);
        judge.advance(stride)?;
        subject.advance(stride)?;
        let expected = judge.document_within(budget)?;
        if let Some(mismatch) = compare(&expected, &subject.read(None)?)? {
            // Go back to the last agreement, and try each shorter stride from there.
            drop((judge, subject));
            let from = Start::from(agreed);
            let mut judge = reference(&from)?;
            for shorter in 1..stride {
                let mut subject = candidate(&from)?;
                judge.advance(1u8)?;
                subject.advance(shorter)?;
                if let Some(earlier) = compare(&judge.document()?, &subject.read(None)?)? {
                    return Ok(Some(earlier));
                }
            }
            return Ok(Some(mismatch));
        }
        agreed = expected;
        done += stride;
        progress(done);
        if done == generations {
            break;
        }
    }
    Ok(None)
}
