//! Steps a few cells on the plane in an arena. An engine would spend longer starting than this does running.

use super::arena::{Arena, Kernel, PASS, ROOM};
use super::island::{self, Cell};
use crate::engine::stencil::Stencil;
use crate::engine::vectors;
use crate::error::Result;
use crate::rule::Rule;

/// The most generations at a time, which take a few milliseconds.
const LONGEST: u64 = 1 << 13;

#[derive(Default)]
pub struct FewCells {
    /// For the last rule.
    ready: Option<(Rule, Kernel, Arena)>,
}

impl FewCells {
    /// Steps as far towards so many generations as there is room. Gives the cells in no order, and how far that was. It
    /// gives nothing if the rule or the cells do not suit.
    pub fn step(&mut self, rule: &Rule, cells: &[Cell], generations: u64) -> Result<Option<(Vec<Cell>, u64)>> {
        let Some(map) = rule.as_map().filter(|map| map.states() == 2 && !rule.alternates()) else { return Ok(None) };
        let bounds = island::bounds(cells);
        if bounds.width().max(bounds.height()) > ROOM.width() / 2 || generations > LONGEST {
            return Ok(None);
        }
        let (_, kernel, arena) = match &mut self.ready {
            Some(ready) if ready.0 == *rule => ready,
            stale => {
                let level = vectors::chosen()?;
                stale.insert((
                    rule.clone(),
                    Kernel::new(Stencil::of(&map.stepping_table(false)), level),
                    Arena::new(level),
                ))
            }
        };
        let dx = -bounds.left - bounds.width() / 2;
        let dy = -bounds.top - bounds.height() / 2;
        let bounds = bounds.moved(dx, dy);
        arena.clear();
        arena.flip(bounds, island::moved(cells, dx, dy).map(|(x, y, _)| (x, y)));
        let mut age = generations % PASS;
        if age > 0 {
            kernel.pass(&mut [arena], age);
            // What was still in a short pass may not be in a whole one, so everything is woken again.
            arena.flip(bounds.grown(age as i64), std::iter::empty());
        }
        while age < generations && !arena.is_asleep() {
            let passes = arena.room().min((generations - age) / PASS);
            if passes == 0 {
                break;
            }
            (0..passes).for_each(|_| kernel.pass(&mut [arena], PASS));
            age += passes * PASS;
        }
        let mut cells = arena.cells();
        cells.iter_mut().for_each(|(x, y, _)| (*x, *y) = (*x - dx, *y - dy));
        Ok(Some((cells, if arena.is_asleep() { generations } else { age })))
    }
}
