//! Finds a cycle of any length in a world that was only looked at every [`STRIDE`] generations.
//!
//! If the world has been round a cycle, one of its next [`STRIDE`] generations equals a world that an earlier stride
//! ended on. So those generations are fingerprinted, and the strides are run again (Shanks's baby steps and giant
//! steps).

use crate::engine::{Runner, Stats};
use crate::error::Result;
use crate::format::Document;
use crate::geom::Point;
use num_bigint::BigInt;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// A multiple of the common periods.
pub const STRIDE: u64 = 120;
/// How many strides in a row must have the right outlines for the cells to be worth comparing.
const AGREEMENTS: u64 = 3;
const MOST_OUTLINES: usize = 1 << 20;

/// A hash of what two worlds must share before their cells are worth comparing.
pub fn outline(stats: &Stats) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&stats.population, stats.bounds.as_ref().map(|bounds| (bounds.width(), bounds.height()))).hash(&mut hasher);
    hasher.finish()
}

/// A hash of the live cells, wherever they are along an infinite side.
fn fingerprint(runner: &mut Runner) -> Result<u64> {
    let world = runner.document_within(&runner.options().budget.clone())?;
    let cells = world.live();
    let corner = cells.bounds().map(|bounds| bounds.corner()).unwrap_or_default();
    let along = |side: i64, edge: BigInt| if side == 0 { edge } else { BigInt::ZERO };
    let anchor = Point { x: along(world.grid.width(), corner.x), y: along(world.grid.height(), corner.y) };
    let mut hasher = DefaultHasher::new();
    cells.for_each_leaf(&anchor, |x, y, planes| {
        // Two trees of the same cells may differ in their empty planes.
        planes
            .iter()
            .enumerate()
            .filter(|(_, rows)| **rows != [0; 32])
            .for_each(|plane| (x, y, plane).hash(&mut hasher));
        Ok(())
    })?;
    Ok(hasher.finish())
}

/// The outline after each stride from the start, for as long as none is missing.
#[derive(Default)]
pub struct Trail(Vec<u64>);

impl Trail {
    pub fn note(&mut self, age: u64, stats: &Stats) {
        if age == self.0.len() as u64 * STRIDE && self.0.len() < MOST_OUTLINES {
            self.0.push(outline(stats));
        }
    }

    /// Whether an earlier stride may have ended on one of the next worlds. `ahead` has their outlines from `age` on.
    fn may_meet(&self, age: u64, ahead: &[u64]) -> bool {
        if (self.0.len() as u64) < age.div_ceil(STRIDE) {
            return true;
        }
        let outline_at =
            |time: u64| if time < age { self.0[(time / STRIDE) as usize] } else { ahead[(time - age) as usize] };
        let agrees = |earlier: u64, next: u64| {
            (0..AGREEMENTS)
                .all(|strides| outline_at(earlier + strides * STRIDE) == ahead[(next + strides * STRIDE) as usize])
        };
        (0..age).step_by(STRIDE as usize).any(|earlier| (0..STRIDE).any(|next| agrees(earlier, next)))
    }

    /// The fewest generations after which `world` seems to come back. It is `age` generations after `start`. `runner`
    /// starts a world, given the length of the strides in which it will be run.
    pub fn lap(
        &self,
        start: &Document,
        world: &Document,
        age: u64,
        runner: impl Fn(&Document, u64, u64) -> Result<Runner>,
    ) -> Result<Option<u64>> {
        let mut ahead = Vec::new();
        let mut stepper = runner(world, 1, AGREEMENTS * STRIDE)?;
        for _ in 0..AGREEMENTS * STRIDE {
            ahead.push(outline(&stepper.kept_stats()?));
            stepper.advance(1u8)?;
        }
        drop(stepper);
        if !self.may_meet(age, &ahead) {
            return Ok(None);
        }

        let mut next_worlds: HashMap<u64, Vec<u64>> = HashMap::new();
        let mut stepper = runner(world, 1, STRIDE)?;
        for next in 0..STRIDE {
            next_worlds.entry(fingerprint(&mut stepper)?).or_default().push(age + next);
            stepper.advance(1u8)?;
        }
        drop(stepper);

        let mut shortest = None;
        let mut strider = runner(start, STRIDE, age)?;
        for earlier in (0..age).step_by(STRIDE as usize) {
            if ahead[..STRIDE as usize].contains(&outline(&strider.look(|engine| engine.stats())?)) {
                let laps =
                    next_worlds.get(&fingerprint(&mut strider)?).into_iter().flatten().map(|later| later - earlier);
                shortest = laps.filter(|&lap| world.rule.keeps_phase(lap)).chain(shortest).min();
            }
            strider.advance(STRIDE)?;
        }
        Ok(shortest)
    }
}
