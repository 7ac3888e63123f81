//! A finite grid in slabs of rows, each on a device or a rank of its own.
//!
//! The [`SplitEngine`] holds no cells. It is the *leader* of a crew of *workers*, and each of those steps one slab on
//! ordinary engines. Workers trade halos with each other. The leader only commands, and adds up their answers. So a job
//! runs in one process, whatever its crew, and only that one decides when to stop.

mod choice;
mod crew;
mod host;
mod layout;
mod leader;
mod letters;
mod mailbox;
#[cfg(feature = "mpi")]
pub mod ranks;
mod section;
mod sizing;
mod worker;

pub use choice::Ranks;
pub use crew::Crew;
pub use layout::{Plan, check_grid};
#[cfg(test)]
pub use {
    layout::{Layout, rows_to_cut},
    sizing::{Ability, cuts},
};

use super::gpu::WORTH_TUNING;
use super::{Drawable, Engine, EngineKind, Raster, Setup, Start, Stats, View, at_most};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::format::Document;
use crate::format::parts::{NewParts, Parts};
use crate::geom::{Rect, Span};
use crate::pattern::Pattern;
use crate::soup::Soup;
use leader::Leader;
use letters::{Answer, Command, Offer, Parcel};
use num_bigint::BigUint;
use std::path::Path;

/// The most commands to step that workers hold: one to carry out, and one to go on with.
const IN_FLIGHT: usize = 2;
/// About the seconds that one such command should take, and the most that a whole round may before it is cut up.
const USUAL_STEP: f64 = 0.04;
const LONGEST_STEP: f64 = 1.0;
/// Both, beside a window.
const INTERACTIVE_STEP: f64 = 0.01;
/// The generations in an engine's pass, under a rule of the 3×3 square.
const PASS: u64 = 12;

/// The fields that a pattern binds in each answer.
macro_rules! fields {
    ($answers:expr, $pattern:pat => $fields:expr) => {
        $answers.into_iter().map(|answer| match answer {
            $pattern => $fields,
            _ => unreachable!("each command has one kind of answer"),
        })
    };
}

pub struct SplitEngine {
    /// Its generation counts the steps that have been commanded.
    setup: Setup,
    leader: Leader,
    layout: layout::Layout,
    /// Each worker's, or `None` for the CPU.
    adapters: Vec<Option<String>>,
    kernel: String,
    /// The generations in the next command to step.
    stride: u64,
}

/// Each worker's speed. Those with the same hardware get the same, so that noise in a timing cannot set them apart.
fn speeds(leader: &mut Leader, offers: &[Offer], budget: &Budget) -> Result<Vec<f64>> {
    if offers.iter().all(|offer| offer.hardware == offers[0].hardware) {
        return Ok(vec![1.0; offers.len()]);
    }
    leader.send(|_| Command::Time)?;
    let measured: Vec<f64> = fields!(leader.collect(budget)?, Answer::Speed(speed) => speed).collect();
    let average = |offer: &Offer| {
        let alike = offers.iter().zip(&measured).filter(|(other, _)| other.hardware == offer.hardware);
        alike.clone().map(|(_, speed)| speed).sum::<f64>() / alike.count() as f64
    };
    Ok(offers.iter().map(average).collect())
}

impl SplitEngine {
    /// An empty engine that is about to be given `start`, and to run about `generations`.
    pub fn new(crew: Crew, setup: Setup, start: &Start, generations: &BigUint) -> Result<SplitEngine> {
        Self::planned(crew, setup, start, generations, None)
    }

    /// The same. Without a plan, the slabs are sized by what each worker can do.
    pub fn planned(
        crew: Crew,
        setup: Setup,
        start: &Start,
        generations: &BigUint,
        plan: Option<Plan>,
    ) -> Result<SplitEngine> {
        let Setup { rule, grid, generation, noise, budget, .. } = &setup;
        check_grid(grid)?;
        let mut leader = Leader::new(crew, budget.stop.clone());
        let world = Document { generation: generation.clone(), noise: *noise, ..Document::new(rule.clone(), *grid) };
        let is_full = !setup.skip || start.workload().mostly_fills(grid);
        leader.send(|_| Command::Offer { world: Parcel(Box::new(world.clone())), is_full })?;
        let offers: Vec<Offer> = fields!(leader.collect(budget)?, Answer::Offer(offer) => offer).collect();
        let plan = match plan {
            Some(plan) => plan,
            None => {
                let speeds = speeds(&mut leader, &offers, budget)?.into_iter();
                let abilities = speeds.zip(&offers).map(|(speed, offer)| sizing::Ability { speed, room: offer.room });
                Plan::new(rule, sizing::cuts(&abilities.collect::<Vec<_>>(), layout::rows_to_cut(grid)))
            }
        };
        // Workers have no deadline, so they must not take a job that has little time for one that is worth tuning.
        let has_time = budget.time_left().as_secs_f64() > WORTH_TUNING;
        let generations = if has_time { at_most(generations, u64::MAX) } else { 0 };
        leader.send(|_| Command::Start { plan: plan.clone(), generations })?;
        let kernel = fields!(leader.collect(budget)?, Answer::Started { kernel } => kernel).flatten().next();
        let mut engine = SplitEngine {
            layout: layout::Layout::new(plan, rule, grid),
            leader,
            adapters: offers.into_iter().map(|offer| offer.adapter).collect(),
            kernel: kernel.expect("some worker has a row"),
            stride: 0,
            setup,
        };
        engine.stride = engine.shortest_stride();
        Ok(engine)
    }

    fn shortest_stride(&self) -> u64 {
        let has_passes = self.setup.rule.range() == 1 && self.setup.noise.is_none();
        if has_passes { PASS.min(self.layout.plan.depth) } else { 1 }
    }

    /// Waits for the oldest command to step, and sizes later ones by its time. Whole rounds are best, and then whole passes.
    fn collect_step(&mut self) -> Result<()> {
        let answers = self.leader.collect(&Budget::boundless())?;
        let rates = fields!(answers, Answer::Stepped { generations, seconds } => generations as f64 / seconds);
        let rate = rates.fold(f64::MAX, f64::min);
        let (usual, longest) = match self.setup.interactive {
            true => (INTERACTIVE_STEP, INTERACTIVE_STEP),
            false => (USUAL_STEP, LONGEST_STEP),
        };
        let depth = self.layout.plan.depth;
        let in_whole = |seconds: f64, unit: u64| ((rate * seconds) as u64 / unit).max(1) * unit;
        let stride = match rate * longest >= depth as f64 {
            true => in_whole(usual, depth),
            false => in_whole(longest, self.shortest_stride()),
        };
        // A world may be about to wake up.
        self.stride = stride.min(4 * self.stride.max(depth));
        Ok(())
    }

    /// Has each worker carry out its command, once all have stepped. See [`Leader::collect`] for `budget`.
    fn ask_each(&mut self, command: impl FnMut(usize) -> Command, budget: &Budget) -> Result<Vec<Answer>> {
        self.finish()?;
        self.leader.send(command)?;
        self.leader.collect(budget)
    }

    fn ask(&mut self, command: Command) -> Result<Vec<Answer>> {
        self.ask_each(|_| command.clone(), &Budget::boundless())
    }

    /// A command that starts the world off, and is given up with it if the job's time ends.
    fn prepare(&mut self, command: Command) -> Result<()> {
        self.ask_each(|_| command.clone(), &self.setup.budget.clone()).map(drop)
    }

    /// Has each worker read its own rows from a checkpoint's parts.
    pub fn load(&mut self, parts: &Parts) -> Result<()> {
        self.prepare(Command::Load(parts.clone()))
    }

    /// Has each worker write its part, for the checkpoint at `path`. They count for nothing until its manifest lists them.
    pub fn save(&mut self, path: &Path) -> Result<NewParts> {
        self.finish()?;
        let mut parts = NewParts::beside(path, self.tiles())?;
        let answers = self.ask_each(|worker| Command::Save(parts.path_of(worker).into()), &Budget::boundless())?;
        fields!(answers, Answer::Saved(part) => part).for_each(|part| parts.add(part));
        Ok(parts)
    }
}

impl Drawable for SplitEngine {
    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn rasterise(&mut self, view: &View) -> Result<Raster> {
        self.finish()?;
        let mut raster = Raster::blank(view);
        for part in view.parts(&self.setup.grid) {
            let answers = self.ask(Command::Shade { blocks: part.blocks, scale: view.scale })?;
            for (blocks, values) in fields!(answers, Answer::Shades(shades) => shades).flatten() {
                let places = blocks.moved(part.at.0 - part.blocks.left, part.at.1 - part.blocks.top);
                places.points().zip(values).for_each(|((x, y), value)| raster.add(&part, x, y, value));
            }
        }
        Ok(raster)
    }
}

/// All of some patterns that do not overlap. They are joined in pairs, so that no cell is copied often.
fn joined(mut patterns: Vec<Pattern>, budget: &Budget) -> Result<Pattern> {
    patterns.retain(|cells| !cells.is_empty());
    while patterns.len() > 1 {
        budget.check_memory("a copy of this world", patterns.iter().map(Pattern::bytes).sum())?;
        let mut rest = std::mem::take(&mut patterns).into_iter();
        while let Some(first) = rest.next() {
            patterns.push(rest.next().map_or(first.clone(), |second| first.overlaid(&second)));
        }
    }
    Ok(patterns.pop().unwrap_or_default())
}

impl Engine for SplitEngine {
    fn kind(&self) -> EngineKind {
        if self.adapters.iter().any(Option::is_some) { EngineKind::Gpu } else { EngineKind::Cpu }
    }

    fn kernel(&self) -> String {
        self.kernel.clone()
    }

    fn adapter(&self) -> Option<String> {
        let names: Vec<String> = self.adapters.iter().flatten().cloned().collect();
        (!names.is_empty()).then(|| choice::counted(names))
    }

    fn limit(&mut self, budget: Budget) {
        self.leader.crew.limit(&budget);
        self.leader.stop = budget.stop.clone();
        self.setup.budget = budget;
    }

    fn bytes(&self) -> f64 {
        self.leader.bytes()
    }

    fn tiles(&self) -> usize {
        self.leader.tiles()
    }

    fn warm_up(&mut self, generations: u64) -> Result<()> {
        self.prepare(Command::WarmUp(generations))
    }

    fn advance(&mut self, generations: &BigUint, budget: &Budget) -> Result<()> {
        let target = &self.setup.generation + generations;
        while self.setup.generation < target {
            while self.leader.awaited >= IN_FLIGHT {
                self.collect_step()?;
            }
            let stride = at_most(&(&target - &self.setup.generation), self.stride);
            self.leader.send(|_| Command::Step(stride))?;
            self.setup.generation += stride;
            if budget.is_spent() || self.setup.budget.is_spent() {
                break;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        (0..self.leader.awaited).try_for_each(|_| self.collect_step())?;
        self.leader.check()
    }

    fn release(&mut self) -> Result<()> {
        self.leader.spoil(Error::failed("the world gave up its GPU memory to another that could not start"));
        self.leader.crew.join();
        Ok(())
    }

    fn write(&mut self, area: &Rect, cells: &Pattern) -> Result<()> {
        let anchor = self.setup.grid.anchor();
        let area = area.span_from(&anchor);
        let mut shares: Vec<Vec<(usize, Span, Parcel)>> = vec![Vec::new(); self.adapters.len()];
        for (index, section) in self.layout.sections.iter().enumerate() {
            for part in section.own_parts(area) {
                shares[section.worker].push((index, part, Parcel::of_cells(cells.cropped(&part.rect_from(&anchor)))));
            }
        }
        self.ask_each(|worker| Command::Write(std::mem::take(&mut shares[worker])), &Budget::boundless()).map(drop)
    }

    fn fill_plain(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        self.fill(area, soup)
    }

    fn fill(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
        self.prepare(Command::Fill { area: area.span_from(&self.setup.grid.anchor()), soup: *soup })
    }

    fn read_within(&mut self, area: Option<&Rect>, budget: &Budget) -> Result<Pattern> {
        let grid = self.setup.grid;
        budget.check()?;
        let answers = self.ask(Command::Read(area.map_or(grid.span(), |area| area.span_from(&grid.anchor()))))?;
        let parcels = fields!(answers, Answer::Cells(parcels) => parcels).flatten();
        joined(parcels.map(|parcel| parcel.0.cells).collect(), budget)
    }

    fn measure(&mut self, planes: usize) -> Result<Stats> {
        let anchor = self.setup.grid.anchor();
        let found = fields!(self.ask(Command::Measure(planes))?, Answer::Stats { population, bounds } => Stats {
            population: population.into(),
            bounds: bounds.map(|span| span.rect_from(&anchor)),
        });
        Ok(found.fold(Stats::default(), Stats::with))
    }

    fn computed_updates(&mut self) -> Result<Option<f64>> {
        Ok(Some(fields!(self.ask(Command::CountUpdates)?, Answer::Updates(count) => count).sum()))
    }

    fn slab_heights(&self) -> Vec<i64> {
        self.layout.slab_heights()
    }

    fn as_split(&mut self) -> Option<&mut SplitEngine> {
        Some(self)
    }
}
