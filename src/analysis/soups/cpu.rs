//! The CPU's short cut for a census. It runs small soups to their end, a few at a time, each in a [`SmallWorld`].
//!
//! Once the cells sleep and every ship is clear of them for good, the objects are read off their bits.

use super::shapes::Shapes;
use super::small_world::SmallWorld;
use super::watch::{End, Judge, Watch};
use crate::analysis::arena::{Kernel, PASS, ROOM};
use crate::analysis::census::{Census, Recipe};
use crate::engine::stencil::Stencil;
use crate::engine::vectors;
use crate::error::Result;
use crate::format::Document;

/// The soups that are stepped together. More would not stay in the first cache.
const SLOTS: usize = 8;

pub enum Outcome {
    /// With the age at which that was seen.
    Ended(End, u64),
    /// The arena can take it no further. An engine must go on from its cells.
    Outgrown(Box<Document>, Watch),
}

struct Slot {
    world: SmallWorld,
    /// The soup that is in it.
    running: Option<(u64, Watch)>,
    /// The age at which it next needs attention.
    due: u64,
}

/// What all the slots share.
struct Tools {
    kernel: Kernel,
    shapes: Shapes,
    /// By code, how many have been found since the last report, and the lowest soup that had one.
    found: Vec<(u64, u64)>,
    codes: Vec<usize>,
}

pub struct CpuCounter {
    slots: [Slot; SLOTS],
    tools: Tools,
}

impl CpuCounter {
    /// A counter, if the soups suit one.
    pub fn new(recipe: &Recipe) -> Result<Option<CpuCounter>> {
        let Some(rule) = recipe.blank.rule.as_map().filter(|map| map.states() == 2) else { return Ok(None) };
        let is_small = recipe.area.grown(ROOM.width() / 4).meet(&ROOM) == recipe.area.grown(ROOM.width() / 4);
        if !is_small || !recipe.blank.grid.is_plane() || rule.alternates() {
            return Ok(None);
        }
        let level = vectors::chosen()?;
        let kernel = Kernel::new(Stencil::of(&rule.stepping_table(false)), level);
        let slots = std::array::from_fn(|_| Slot { world: SmallWorld::new(level), running: None, due: 0 });
        let tools = Tools { kernel, shapes: Shapes::default(), found: Vec::new(), codes: Vec::new() };
        Ok(Some(CpuCounter { slots, tools }))
    }

    /// Runs soups until one comes to its outcome, and takes more as there is room. Returns nothing once all have ended.
    pub fn next(&mut self, soups: &mut impl Iterator<Item = u64>, judge: &mut Judge) -> Result<Option<(u64, Outcome)>> {
        for slot in self.slots.iter_mut().filter(|slot| slot.running.is_none()) {
            slot.running = soups.next().map(|soup| (soup, Watch::new(judge)));
            slot.due = if slot.running.is_some() { 0 } else { u64::MAX };
            match &slot.running {
                Some((soup, _)) => slot.world.fill(*soup, judge.recipe),
                None => slot.world.clear(),
            }
        }
        if self.slots.iter().all(|slot| slot.running.is_none()) {
            return Ok(None);
        }
        loop {
            let is_due = |slot: &Slot| u64::from(slot.world.age >= slot.due);
            let due = self.slots.iter().rev().fold(0, |due, slot| due << 1 | is_due(slot));
            for at in crate::geom::set_bits(due) {
                if let Some(ended) = self.tools.attend(&mut self.slots[at as usize], judge)? {
                    return Ok(Some(ended));
                }
            }
            self.tools.kernel.pass(&mut self.slots.each_mut().map(|slot| &mut slot.world.arena), PASS);
            self.slots.iter_mut().for_each(|slot| slot.world.age += PASS);
        }
    }

    /// A soup at its start, to be run by itself.
    pub fn world_of(&self, soup: u64, recipe: &Recipe) -> SmallWorld {
        let mut world = self.slots[0].world.clone();
        world.fill(soup, recipe);
        world
    }

    /// See [`SmallWorld::run_to`].
    pub fn run_to(&mut self, world: &mut SmallWorld, age: u64, judge: &Judge) -> Result<bool> {
        world.run_to(age, &mut self.tools.kernel, &mut self.tools.shapes, &judge.ash_finder.stepper)
    }

    /// Hands over the objects of the soups that ended as [`End::Counted`].
    pub fn report(&mut self, census: &mut Census, recipe: &Recipe) {
        let Tools { shapes, found, .. } = &mut self.tools;
        for (code, (count, soup)) in shapes.codes.iter().zip(found.drain(..)).filter(|(_, found)| found.0 > 0) {
            census.add_object(code, count, recipe.sample(soup));
        }
    }
}

impl Tools {
    /// Does what is due before a slot's next pass, and frees the slot if its soup can go no further there.
    fn attend(&mut self, slot: &mut Slot, judge: &mut Judge) -> Result<Option<(u64, Outcome)>> {
        let Slot { world, running, due } = slot;
        let Some((soup, watch)) = running else { return Ok(None) };
        let mut end = None;
        if world.age == watch.due {
            end = watch.look(judge, world.population(), world.is_at_home(), || world.cells())?;
        }
        if end.is_none() {
            if world.has_settled() {
                end = self.count(world, *soup, judge)?;
            } else if watch.due - world.age >= PASS && world.prepare(&mut self.shapes, &judge.ash_finder.stepper)? {
                *due = world.ready_until.min(watch.due - watch.due % PASS);
                return Ok(None);
            }
        }
        Ok(running.take().map(|(soup, watch)| match end {
            Some(end) => (soup, Outcome::Ended(end, world.age)),
            None => (soup, Outcome::Outgrown(world.document(judge.recipe).into(), watch)),
        }))
    }

    /// Counts the objects of a soup that has settled. The full proof takes over if some are not simple.
    fn count(&mut self, world: &mut SmallWorld, soup: u64, judge: &mut Judge) -> Result<Option<End>> {
        // A cell makes nine at most, and so many might count as an explosion at a later look.
        if 9 * world.arena.population() > judge.most_cells() {
            return Ok(None);
        }
        if !world.take_apart(&mut self.kernel, &mut self.shapes, &judge.ash_finder.stepper, &mut self.codes)? {
            return Ok(judge.ash_finder.settled(&world.cells(), false, PASS as i64)?.map(End::Settled));
        }
        self.found.resize(self.shapes.codes.len(), (0, u64::MAX));
        for &code in &self.codes {
            let (count, first) = &mut self.found[code];
            *count += 1;
            *first = soup.min(*first);
        }
        Ok(Some(End::Counted))
    }
}
