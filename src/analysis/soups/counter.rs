//! Counts batches of soups on one thread.
//!
//! For small soups the `cpu` engine has a [`CpuCounter`], and the `gpu` engine a [`GpuCounter`], which leaves its rare
//! remainders to the CPU. Any other soups on the plane run side by side, too far apart to meet, as one world on the
//! engine itself.

use super::cpu::{CpuCounter, Outcome};
use super::gpu::GpuCounter;
use super::lifespan::Settled;
use super::watch::{End, Judge, LONG_PERIOD, STRIDE, Watch};
use crate::analysis::census::{Census, Growers, KEPT, Life, Sample};
use crate::analysis::island::{self, Cell};
use crate::budget::Budget;
use crate::engine::{EngineKind, Options, Runner, at_most};
use crate::error::Result;
use crate::format::Document;
use crate::geom::{Point, Rect, Span, set_bits};
use crate::pattern::store::state_at;
use crate::pattern::{Leaf, Pattern};
use std::ops::Range;

/// How many soups are run on the host first, to show the GPU the common objects.
const PRIMERS: usize = 128;

pub struct Counter<'a> {
    judge: Judge<'a>,
    /// The most soups that run as one world.
    lanes: usize,
    /// It counts only for the `cpu` engine, but finds lifespans for any.
    on_cpu: Option<CpuCounter>,
    on_gpu: Option<GpuCounter>,
    settled: Vec<Settled>,
}

impl<'a> Counter<'a> {
    /// A counter for about so many soups.
    pub fn new(judge: Judge<'a>, lanes: usize, soups: u64) -> Result<Self> {
        let engine = judge.options.engine;
        let on_cpu = CpuCounter::new(judge.recipe)?;
        let suits_gpu = on_cpu.is_some() && judge.recipe.suits_gpu();
        let on_gpu = if engine == EngineKind::Gpu && suits_gpu { GpuCounter::new(&judge, soups)? } else { None };
        Ok(Counter { on_cpu, judge, lanes, on_gpu, settled: Vec::new() })
    }

    /// The soups in the smallest batch that is worth counting, and in the largest.
    pub fn batches(&self) -> (u64, u64) {
        match (&self.on_gpu, &self.on_cpu) {
            (Some(on_gpu), _) => on_gpu.batches(),
            (_, Some(_)) if self.judge.options.engine == EngineKind::Cpu => (self.lanes as u64, 1 << 12),
            _ => (self.lanes as u64, self.lanes as u64),
        }
    }

    fn record(&mut self, soup: u64, end: End, age: u64, census: &mut Census) {
        let sample = self.judge.recipe.sample(soup);
        match end {
            End::Settled(ash) => ash.objects(Span::EVERYTHING).for_each(|code| census.add_object(code, 1, sample)),
            End::Counted => {}
            End::Growing(kind, growing) => {
                growing.codes().for_each(|code| census.add_object(code, 1, sample));
                return census.add_growers(kind.name(), Growers { soups: 1, sample });
            }
            End::Unsettled(kind) => {
                kind.into_iter().for_each(|kind| census.add_growers(kind.name(), Growers { soups: 1, sample }));
                return census.add_unsettled(1, [sample]);
            }
        }
        self.settled.push(Settled { soup, age, period: 0 });
    }

    fn count_on_cpu(&mut self, on_cpu: &mut CpuCounter, soups: &[u64], census: &mut Census) -> Result<()> {
        let mut soups = soups.iter().copied();
        while let Some((soup, outcome)) = on_cpu.next(&mut soups, &mut self.judge)? {
            match outcome {
                Outcome::Ended(end, age) => self.record(soup, end, age, census),
                Outcome::Outgrown(world, watch) => self.watch(*world, &[soup], vec![Some(watch)], census)?,
            }
        }
        on_cpu.report(census, self.judge.recipe);
        Ok(())
    }

    /// How far apart the soups of one world lie.
    fn spacing(&self) -> i64 {
        let side = self.judge.recipe.area.width().max(self.judge.recipe.area.height()) as u64;
        (2 * self.judge.most + side + 256).next_power_of_two() as i64
    }

    fn count_as_one_world(&mut self, soups: &[u64], census: &mut Census) -> Result<()> {
        let recipe = self.judge.recipe;
        let spacing = self.spacing();
        let cells = (0..)
            .zip(soups)
            .flat_map(|(lane, &soup)| recipe.cells(soup).into_iter().map(move |(x, y)| (x + lane * spacing, y, 1)));
        let start = match soups {
            &[soup] => recipe.document(soup, &self.judge.options.budget)?,
            _ => Document { cells: Pattern::from_cells(cells), ..recipe.blank.clone() },
        };
        self.watch(start, soups, soups.iter().map(|_| Some(Watch::new(&self.judge))).collect(), census)
    }

    /// Runs a world of soups until each has ended. `running` has their watches.
    fn watch(
        &mut self,
        world: Document,
        soups: &[u64],
        mut running: Vec<Option<Watch>>,
        census: &mut Census,
    ) -> Result<()> {
        let recipe = self.judge.recipe;
        let spacing = self.spacing();
        let mut age = at_most(&world.generation, u64::MAX);
        let mut runner = Runner::new(&world.into(), &self.judge.options, &STRIDE.into())?;
        let mut leaves = vec![Vec::<PlacedLeaf>::new(); soups.len()];
        while let Some(due) = running.iter().flatten().map(|watch| watch.due).next() {
            runner.advance(due - std::mem::replace(&mut age, due))?;
            leaves.iter_mut().for_each(Vec::clear);
            runner.read(None)?.for_each_leaf(&recipe.blank.grid.anchor(), |x, y, planes| {
                let lane = (x + spacing / 2) / spacing;
                leaves[lane as usize].push((x - lane * spacing, y, planes.to_vec()));
                Ok(())
            })?;
            for (lane, (place, leaves)) in running.iter_mut().zip(&leaves).enumerate() {
                let Some(watch) = place else { continue };
                let population: u32 = leaves.iter().flat_map(|leaf| occupied(&leaf.2)).map(u32::count_ones).sum();
                let Some(end) = watch.look(&mut self.judge, population, false, || cells_of(leaves))? else { continue };
                self.record(soups[lane], end, age, census);
                *place = None;
                let corner = Point::new(lane as i64 * spacing - spacing / 2, -spacing / 2);
                runner.write(&Rect::sized(&corner, spacing, spacing), &Pattern::default(), &Budget::boundless())?;
            }
        }
        Ok(())
    }

    /// A torus has settled once all of it repeats.
    fn count_on_torus(&mut self, soup: u64, census: &mut Census) -> Result<Option<Settled>> {
        let mut earlier = self.judge.recipe.document(soup, &self.judge.options.budget)?;
        let most = census.settings.max_generations;
        let mut runner = Runner::new(&earlier.clone().into(), &self.judge.options, &STRIDE.into())?;
        let mut earlier_age = 0;
        let mut population = earlier.cells.population();
        for age in (STRIDE..=most).step_by(STRIDE as usize) {
            runner.advance(STRIDE)?;
            let now = runner.kept_stats()?.population;
            if now == population && runner.read(None)? == earlier.cells {
                self.judge.ash_finder.check_room(crate::count::float(&now))?;
                let cells = earlier.cells.cells(&earlier.grid.anchor())?;
                let Some(objects) = self.judge.ash_finder.objects(&cells, &earlier.grid, false, LONG_PERIOD)? else {
                    break;
                };
                objects
                    .iter()
                    .for_each(|(code, &count)| census.add_object(code, count, self.judge.recipe.sample(soup)));
                return Ok(Some(Settled { soup, age: earlier_age, period: age - earlier_age }));
            }
            if age >= earlier_age + earlier_age / 2 {
                earlier = runner.document()?;
                earlier_age = age;
                population = now;
            }
        }
        census.add_unsettled(1, [self.judge.recipe.sample(soup)]);
        Ok(None)
    }

    fn count_on_host(&mut self, soups: Vec<u64>, census: &mut Census) -> Result<()> {
        let Some(mut on_cpu) = self.on_cpu.take_if(|_| self.judge.options.engine == EngineKind::Cpu) else {
            return soups.chunks(self.lanes).try_for_each(|soups| self.count_as_one_world(soups, census));
        };
        self.count_on_cpu(&mut on_cpu, &soups, census).map(|()| self.on_cpu = Some(on_cpu))
    }

    /// Counts the GPU's remainders with the `cpu` engine, on all the threads that there is room for.
    fn count_remainders(&self, soups: &[u64], census: &mut Census) -> Result<Vec<Settled>> {
        let Judge { recipe, most, options, sifting, .. } = &self.judge;
        let threads = super::threads_within(options, recipe, sifting).min(soups.len().div_ceil(16)).max(1);
        let share = 1.0 / threads as f64;
        let blank = Census::new(census.settings.clone(), 0..0);
        let options =
            Options { engine: EngineKind::Cpu, threads: Some(1), ..options.with_budget(options.budget.share(share)) };
        let parts = super::on_threads(threads, |thread| {
            let judge = Judge::new(recipe, *most, options.clone(), sifting.share(share))?;
            let mut counter = Counter::new(judge, 1, 0)?;
            let mut part = blank.clone();
            counter.count_on_host(soups.iter().copied().skip(thread).step_by(threads).collect(), &mut part)?;
            Ok((part, counter.settled))
        })?;
        let (parts, settled): (Vec<Census>, Vec<Vec<Settled>>) = parts.into_iter().unzip();
        parts.into_iter().try_for_each(|part| census.merge(part)).map(|()| settled.concat())
    }

    fn count_on_gpu(&mut self, on_gpu: &mut GpuCounter, soups: Range<u64>, census: &mut Census) -> Result<()> {
        let learn = |on_gpu: &mut GpuCounter, judge: &Judge, found: &Census| {
            found.objects.keys().try_for_each(|code| on_gpu.lexicon.learn(code, &judge.ash_finder.stepper))
        };
        if on_gpu.lexicon.codes().is_empty() {
            let mut trial = Census::new(census.settings.clone(), 0..0);
            self.count_remainders(&soups.clone().take(PRIMERS).collect::<Vec<_>>(), &mut trial)?;
            learn(on_gpu, &self.judge, &trial)?;
        }
        let rest = on_gpu.count(soups, &self.judge, census, &mut self.settled)?;
        self.settled.extend(self.count_remainders(&rest, census)?);
        learn(on_gpu, &self.judge, census)
    }

    /// Counts a batch. Only soups that may have lived `record` generations are timed exactly.
    pub fn count(&mut self, soups: Range<u64>, census: &mut Census, record: u64) -> Result<()> {
        if let Some(mut on_gpu) = self.on_gpu.take() {
            self.count_on_gpu(&mut on_gpu, soups, census)?;
            self.on_gpu = Some(on_gpu);
        } else if self.judge.recipe.blank.grid.is_plane() {
            self.count_on_host(soups.collect(), census)?;
        } else {
            for soup in soups {
                let settled = self.count_on_torus(soup, census)?;
                self.settled.extend(settled);
            }
        }
        self.settled.retain(|soup| soup.age >= record);
        self.settled.sort_by_key(|soup| std::cmp::Reverse(soup.age));
        for settled in std::mem::take(&mut self.settled) {
            let record = record.max(record_of(census));
            if settled.age >= record
                && let Some(generations) = settled.lifespan(record, self.on_cpu.as_mut(), &mut self.judge)?
            {
                let Sample { soup, seed } = self.judge.recipe.sample(settled.soup);
                census.add_lives([Life { generations, soup, seed }]);
            }
        }
        Ok(())
    }
}

/// The lifespan that a soup needs for a place among the longest-lived.
pub fn record_of(census: &Census) -> u64 {
    census.longest_lived.get(KEPT - 1).map_or(0, |life| life.generations)
}

/// A leaf's left, top and planes.
type PlacedLeaf = (i64, i64, Vec<Leaf>);

/// The cells of a leaf that are in any state but 0.
fn occupied(planes: &[Leaf]) -> Leaf {
    std::array::from_fn(|y| planes.iter().fold(0, |any, plane| any | plane[y]))
}

fn cells_of(leaves: &[PlacedLeaf]) -> Vec<Cell> {
    let mut cells = Vec::new();
    for (left, top, planes) in leaves {
        for (y, row) in occupied(planes).into_iter().enumerate() {
            cells.extend(set_bits(row.into()).map(|x| (left + i64::from(x), top + y as i64, state_at(planes, x, y))));
        }
    }
    island::sort(&mut cells);
    cells
}
