//! When a soup on the plane is checked for having settled or for growing. That depends only on its age and its cells, so every
//! engine and every way of sharding gives the same counts.

use crate::analysis::GrowthKind;
use crate::analysis::ash::{Ash, AshFinder};
use crate::analysis::census::Recipe;
use crate::analysis::growth::Glance;
use crate::analysis::island::Cell;
use crate::analysis::linear::{self, Growing};
use crate::analysis::replicator;
use crate::budget::Budget;
use crate::engine::Options;
use crate::error::Result;
use crate::format::Document;
use crate::pattern::Pattern;

/// Soups are looked at after multiples of this, a multiple of the common periods.
pub const STRIDE: u64 = 120;
/// A soup whose population has been the same at three looks is sieved for periods up to this.
pub const SHORT_PERIOD: i64 = 32;
/// Every soup is searched for periods up to [`LONG_PERIOD`] at this age, and again whenever its age has doubled. From
/// the second search on, an unsettled soup is also tested for being a gun, a puffer or a rake.
const FIRST_LONG_LOOK: u64 = 7680;
pub const FIRST_GROWTH_LOOK: u64 = 2 * FIRST_LONG_LOOK;
pub const LONG_PERIOD: i64 = 512;
/// From this age, whatever has strayed far from a soup is tested now and then for being a replicator.
const FIRST_STRAY_LOOK: u64 = 1920;

/// What a thread needs to look at soups.
pub struct Judge<'a> {
    pub recipe: &'a Recipe,
    /// The age at which a soup is given up.
    pub most: u64,
    pub options: Options,
    pub ash_finder: AshFinder,
    /// What the ash finder was given.
    pub sifting: Budget,
}

impl<'a> Judge<'a> {
    pub fn new(recipe: &'a Recipe, most: u64, options: Options, sifting: Budget) -> Result<Self> {
        Ok(Judge { recipe, most, options, ash_finder: AshFinder::new(recipe.blank.rule.clone(), &sifting)?, sifting })
    }

    /// A soup with more cells than this is exploding, and is given up.
    pub fn most_cells(&self) -> u32 {
        (self.recipe.area.area() * 2.0 + 20_000.0) as u32
    }

    pub fn odd(&self, age: u64) -> bool {
        !self.recipe.blank.rule.keeps_phase(age)
    }
}

pub enum End {
    Settled(Ash),
    /// It has settled, and whatever ran it has its objects.
    Counted,
    /// It grows linearly, and the rest of it has settled.
    Growing(GrowthKind, Growing),
    /// With the kind of thing that keeps it growing, if that is known.
    Unsettled(Option<GrowthKind>),
}

pub struct Watch {
    /// The age of the next look.
    pub due: u64,
    long_look: u64,
    stray_look: u64,
    /// At the last two looks.
    populations: [Option<u32>; 2],
}

fn next_look(age: u64, most: u64) -> u64 {
    (age + STRIDE * (1 + age / (16 * STRIDE))).min(most)
}

impl Watch {
    pub fn new(judge: &Judge) -> Watch {
        let due = next_look(0, judge.most);
        Watch { due, long_look: FIRST_LONG_LOOK, stray_look: FIRST_STRAY_LOOK, populations: [None; 2] }
    }

    /// Looks at a soup whose age is `due`. `is_near` says that only ships are further off than [`replicator::FAR`].
    pub fn look(
        &mut self,
        judge: &mut Judge,
        population: u32,
        is_near: bool,
        cells: impl FnOnce() -> Vec<Cell>,
    ) -> Result<Option<End>> {
        judge.options.budget.check()?;
        let age = self.due;
        let is_long = age >= self.long_look;
        let is_stray = age >= self.stray_look;
        let is_last = age == judge.most;
        let is_steady = self.populations == [Some(population); 2];
        self.due = next_look(age, judge.most);
        self.populations = [self.populations[1], Some(population)];
        self.long_look <<= u32::from(is_long);
        self.stray_look += if is_stray { self.stray_look / 4 } else { 0 };
        if population > judge.most_cells() {
            return Ok(Some(End::Unsettled(None)));
        }
        let sieves = is_steady || is_long || is_last;
        let seeks_strays = is_stray && !is_near;
        if !sieves && !seeks_strays {
            return Ok(None);
        }
        judge.ash_finder.check_room(population.into())?;
        let cells = cells();
        let odd = judge.odd(age);
        let longest = if is_long || is_last { LONG_PERIOD } else { SHORT_PERIOD };
        if sieves && let Some(ash) = judge.ash_finder.settled(&cells, odd, longest)? {
            return Ok(Some(End::Settled(ash)));
        }
        let blank = Document { generation: age.into(), ..judge.recipe.blank.clone() };
        let home = judge.recipe.area.grown(replicator::FAR);
        if seeks_strays && replicator::among(&blank, &cells, home, &mut judge.ash_finder, &judge.options)?.is_some() {
            return Ok(Some(End::Unsettled(Some(GrowthKind::Replicator))));
        }
        if is_long && age >= FIRST_GROWTH_LOOK {
            let world = Document { cells: Pattern::from_cells(cells), ..blank };
            if let Some(glance) = Glance::at(&world, Glance::USUAL_LAP, &mut judge.ash_finder, &judge.options)? {
                let growing = linear::take_apart(&world, &glance, &mut judge.ash_finder, &judge.options)?;
                let kind = glance.kind;
                return Ok(Some(growing.map_or(End::Unsettled(Some(kind)), |growing| End::Growing(kind, growing))));
            }
        }
        Ok(is_last.then_some(End::Unsettled(None)))
    }
}
