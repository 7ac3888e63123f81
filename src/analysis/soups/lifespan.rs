//! The generation at which a soup settled. A census only knows a later one, at which it saw that.

use super::cpu::CpuCounter;
use super::small_world::SmallWorld;
use super::watch::{Judge, LONG_PERIOD, SHORT_PERIOD, STRIDE};
use crate::analysis::arena::PASS;
use crate::analysis::ash::Ash;
use crate::analysis::identify::{cycling, settling};
use crate::analysis::island::Cell;
use crate::analysis::later;
use crate::engine::{EngineKind, Runner, at_most};
use crate::error::{Error, Result};
use crate::format::Document;
use crate::geom::Point;

/// A soup that has settled by `age`, and on a torus a multiple of its period.
#[derive(Clone, Copy)]
pub struct Settled {
    pub soup: u64,
    pub age: u64,
    pub period: u64,
}

impl Settled {
    /// Its lifespan. One that is less than `record` may be left out.
    pub fn lifespan(self, record: u64, on_cpu: Option<&mut CpuCounter>, judge: &mut Judge) -> Result<Option<u64>> {
        let Some(on_cpu) = on_cpu.filter(|_| self.age.is_multiple_of(PASS)) else {
            return self.on_engine(None, judge).map(Some);
        };
        // Most soups are seen to have settled soon after they have. So there is a second stop near the end.
        let first_stop = record.saturating_sub(1);
        let mut world = on_cpu.world_of(self.soup, judge.recipe);
        let mut stops = Vec::new();
        for stop in [first_stop, first_stop.max(self.age.saturating_sub(STRIDE / 2)), self.age] {
            if !on_cpu.run_to(&mut world, stop, judge)? {
                return self.on_engine(Some(world.document(judge.recipe)), judge).map(Some);
            }
            stops.push(world.clone());
        }
        let ash = self.ash_of(&world.cells(), judge)?;
        let mut high = self.age;
        stops.pop();
        while let Some(stop) = stops.pop() {
            if !self.is_ash(&stop, &ash) {
                return self.between(stop, high, &ash, on_cpu, judge).map(Some);
            }
            high = stop.age;
        }
        Ok((high == 0).then_some(0))
    }

    fn ash_of(self, cells: &[Cell], judge: &mut Judge) -> Result<Ash> {
        let odd = judge.odd(self.age);
        let mut ash_finder = |longest: i64| judge.ash_finder.settled(cells, odd, longest).transpose();
        [SHORT_PERIOD, LONG_PERIOD].into_iter().find_map(&mut ash_finder).transpose()?.ok_or_else(|| {
            Error::failed(format!("soup {} came out differently on the cpu engine; please report this", self.soup))
        })
    }

    /// How long an age is after the one at which the ash was found.
    fn time_of(self, age: u64) -> i64 {
        age as i64 - self.age as i64
    }

    fn is_ash(self, world: &SmallWorld, ash: &Ash) -> bool {
        let time = self.time_of(world.age);
        world.population() as usize == ash.population_at(time) && world.cells() == ash.at(time)
    }

    /// The lifespan of a soup that has not settled in `before`, and has at the age `high`.
    fn between(
        self,
        mut before: SmallWorld,
        mut high: u64,
        ash: &Ash,
        on_cpu: &mut CpuCounter,
        judge: &Judge,
    ) -> Result<u64> {
        while high - before.age > PASS {
            let mut middle = before.clone();
            // It has been further than this, so it has room.
            on_cpu.run_to(&mut middle, before.age.midpoint(high), judge)?;
            if self.is_ash(&middle, ash) {
                high = middle.age;
            } else {
                before = middle;
            }
        }
        let options = judge.options.with_engine(EngineKind::Cpu);
        let mut runner = Runner::new(&before.document(judge.recipe).into(), &options, &PASS.into())?;
        for age in before.age + 1..high {
            runner.advance(1u8)?;
            let time = self.time_of(age);
            if runner.kept_stats()?.population == ash.population_at(time).into()
                && runner.read(None)?.cells(&Point::default())? == ash.at(time)
            {
                return Ok(age);
            }
        }
        Ok(high)
    }

    /// The lifespan with no short cut. `reached` is as far as an arena could take the soup.
    fn on_engine(self, reached: Option<Document>, judge: &mut Judge) -> Result<u64> {
        let options = judge.options.with_engine(EngineKind::Cpu);
        let start = judge.recipe.document(self.soup, &options.budget)?;
        let age_of = |world: &Document| at_most(&world.generation, u64::MAX);
        if self.period > 0 {
            return Ok(age_of(&cycling(&start, self.period, self.age, &options)?));
        }
        let reached = reached.unwrap_or_else(|| start.clone());
        let early = self.age.saturating_sub(self.age / 4 + 4 * STRIDE).max(age_of(&reached));
        let near = later(&reached, early - age_of(&reached), &options)?;
        let cells = later(&near, self.age - early, &options)?.cells.cells(&Point::default())?;
        let ash = self.ash_of(&cells, judge)?;
        let first = settling(&near, &ash, self.age - early, &options)?;
        if first.generation == near.generation {
            return Ok(age_of(&settling(&start, &ash, self.age, &options)?));
        }
        Ok(age_of(&first))
    }
}
