//! Counts the objects in one world.

use super::ash::{AshFinder, MOST_CELLS, Tally, check_countable, tally};
use super::later;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::format::Document;
use crate::geom::Span;

/// The longest period of an object.
const LONGEST: i64 = 4096;
/// How far ahead objects are looked for, when some are so close that they cannot be told apart now.
const PARTING: [u64; 2] = [32, 256];

/// Whether walls make a difference to the live cells of a world over some generations.
pub fn is_held_by_walls(world: &Document, generations: u64, options: &Options) -> Result<bool> {
    Ok(world.has_walls()
        && later(world, generations, options)?.live() != later(&world.unmarked(), generations, options)?.cells)
}

/// What counts the objects of a world, unless it has too many cells for that.
fn finder_for(world: &Document, options: &Options) -> Result<AshFinder> {
    let population = world.live().population();
    if population > MOST_CELLS.into() {
        return Err(Error::limit(format!(
            "the world has more than the limit of {MOST_CELLS} cells for counting objects"
        )));
    }
    let ash_finder = AshFinder::new(world.rule.unmarked(), &options.budget.with_slack().less(world.cells.bytes()))?;
    ash_finder.check_room(crate::count::float(&population))?;
    Ok(ash_finder)
}

/// Refuses a world whose objects could not be counted.
pub fn check_fit_to_count(world: &Document, options: &Options) -> Result<()> {
    world.check_certain("a census")?;
    check_countable(&world.rule, &world.grid)?;
    finder_for(world, options).map(drop)
}

/// Counts the objects in a world as it stands, whether or not they will meet. `None` if part of it does not repeat.
pub fn objects_now(world: &Document, options: &Options) -> Result<Option<Tally>> {
    world.check_certain("a census")?;
    check_countable(&world.rule, &world.grid)?;
    if is_held_by_walls(world, 1, options)? {
        return Ok(None);
    }
    let world = world.unmarked();
    let population = world.cells.population();
    let mut ash_finder = finder_for(&world, options)?;
    let anchor = world.grid.anchor();
    let cells = world.cells.cells(&anchor)?;
    let odd = world.rule.odd_phase(&world.generation);
    let objects = ash_finder.objects(&cells, &world.grid, odd, LONGEST)?;
    if objects.is_some() || !world.grid.is_plane() {
        return Ok(objects);
    }
    // A ship may be just leaving something, and already do what it would do alone.
    for generations in PARTING {
        let then = later(&world, generations, options)?.cells;
        if then.population() > 4u8 * &population {
            break;
        }
        let ash = ash_finder.split(&then.cells(&anchor)?, odd, LONGEST, Span::EVERYTHING)?;
        if let Some(ash) = ash.filter(|ash| ash.at(-(generations as i64)) == cells) {
            return Ok(Some(tally(ash.objects(Span::EVERYTHING))));
        }
    }
    Ok(None)
}
