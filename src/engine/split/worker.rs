//! A worker: it holds one slab, does what the leader commands, and trades halos with the other workers.

use super::crew::{Address, Envelope, Post};
use super::host::Host;
use super::layout::{Layout, Plan, Transfer};
use super::letters::{Answer, Command, Letter, Parcel, Reply};
use super::mailbox::Mailbox;
use super::section::SectionEngine;
use crate::budget::Budget;
use crate::engine::{Engine, Options};
use crate::error::{Error, Result};
use crate::format::parts::{self, Parts};
use crate::geom::Span;
use crate::pattern::BitRows;
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use web_time::Instant;

pub struct Worker {
    index: usize,
    options: Options,
    /// What its engines may hold together.
    memory: Arc<Mutex<Budget>>,
    post: Post,
    mailbox: Mailbox,
    host: Option<Host>,
    /// The core comes first.
    sections: Vec<SectionEngine>,
    /// By section of the whole layout, its worker.
    owners: Vec<usize>,
    /// See [`Plan::depth`].
    depth: u64,
    /// The generations that the halos will still last. It is the same in every worker.
    fresh_for: u64,
    are_halos_clear: bool,
}

impl Worker {
    pub fn new(
        index: usize,
        options: Options,
        memory: Arc<Mutex<Budget>>,
        post: Post,
        letters: Receiver<Envelope>,
    ) -> Worker {
        Worker {
            index,
            options,
            memory,
            post,
            mailbox: Mailbox::new(letters),
            host: None,
            sections: Vec::new(),
            owners: Vec::new(),
            depth: 0,
            fresh_for: 0,
            are_halos_clear: true,
        }
    }

    /// Answers commands until the end, or until its slab is lost. Others wait for its halos, so even a panic is reported.
    pub fn serve(mut self) {
        let served = catch_unwind(AssertUnwindSafe(|| self.answer_commands()));
        let outcome = served.unwrap_or_else(|_| Err(Error::failed("its worker crashed; please report this")));
        if let Some(error) = outcome.err().filter(|_| !self.mailbox.has_ended()) {
            self.post.send(Address::Leader, Letter::Failure(self.index, error.into()));
        }
    }

    fn answer_commands(&mut self) -> Result<()> {
        while let Some(command) = self.mailbox.command() {
            let only_looks = command.only_looks();
            self.share_memory();
            let answer = match self.carry_out(command) {
                Err(error) if only_looks => Answer::Refused(error.into()),
                outcome => outcome?,
            };
            let reply = Reply {
                worker: self.index,
                answer,
                bytes: self.bytes(),
                tiles: self.sections.iter().map(|section| section.engine.tiles()).sum(),
                is_asked_to_stop: self.options.budget.stop.asked().is_some(),
            };
            self.post.send(Address::Leader, Letter::Reply(reply));
        }
        Ok(())
    }

    fn budget(&self) -> Budget {
        self.memory.lock().clone()
    }

    fn host(&self) -> &Host {
        self.host.as_ref().expect("the first command is for an offer")
    }

    /// What its engines hold together.
    fn bytes(&self) -> f64 {
        self.sections.iter().map(|section| section.engine.bytes()).sum()
    }

    /// Gives each engine what the others leave.
    fn share_memory(&mut self) {
        let budget = self.budget();
        let held = self.bytes();
        for SectionEngine { engine, .. } in &mut self.sections {
            engine.limit(budget.less(held - engine.bytes()));
        }
    }

    fn carry_out(&mut self, command: Command) -> Result<Answer> {
        let done = |()| Answer::Done;
        match command {
            Command::Offer { world, is_full } => {
                self.mailbox.heed_delay()?;
                self.host = Some(Host::new(&self.options, *world.0, is_full)?);
                self.host().offer(&self.budget()).map(Answer::Offer)
            }
            Command::Time => self.host().speed(&self.budget()).map(Answer::Speed),
            Command::Start { plan, generations } => self.start(plan, generations),
            Command::WarmUp(generations) => {
                let round = generations.min(self.depth);
                self.engines().try_for_each(|engine| engine.warm_up(round)).map(done)
            }
            Command::Fill { area, soup } => self.edit(|section| section.fill(area, &soup)).map(done),
            Command::Write(parts) => self.write(&parts).map(done),
            Command::Load(parts) => self.load(&parts).map(done),
            Command::Step(generations) => self.step(generations),
            Command::Read(area) => self.read(area),
            Command::Measure(planes) => self.measure(planes),
            Command::Shade { blocks, scale } => {
                let shades = self.look(|section| section.shade(blocks, scale))?;
                Ok(Answer::Shades(shades.into_iter().flatten().collect()))
            }
            Command::Save(path) => self.save(path.as_ref()),
            Command::CountUpdates => {
                let counts = self.engines().map(|engine| engine.computed_updates().map(Option::unwrap_or_default));
                counts.sum::<Result<f64>>().map(Answer::Updates)
            }
        }
    }

    fn engines(&mut self) -> impl Iterator<Item = &mut Box<dyn Engine>> {
        self.sections.iter_mut().map(|section| &mut section.engine)
    }

    fn start(&mut self, plan: Plan, generations: u64) -> Result<Answer> {
        let host = self.host();
        let world = &host.world;
        let layout = Layout::new(plan, &world.rule, &world.grid);
        let mut budget = self.budget();
        // Halos travel with every cell, however empty the world is.
        let halo_bytes = layout.plan.halo as f64 * BitRows::row_bytes(world.grid.width(), world.rule.planes()) as f64;
        budget.with_slack().check_memory("trading this grid's halos", 12.0 * halo_bytes)?;
        let mut sections = Vec::new();
        for index in layout.sections_of(self.index) {
            let generations = if sections.is_empty() { generations } else { 0 };
            let engine = host.engine_for(&layout.sections[index], budget.clone(), generations)?;
            budget = budget.less(engine.bytes());
            sections.push(SectionEngine::new(index, &layout, world.grid, engine));
        }
        self.sections = sections;
        self.owners = layout.sections.iter().map(|section| section.worker).collect();
        self.depth = layout.plan.depth;
        Ok(Answer::Started { kernel: self.sections.first().map(|core| core.engine.kernel()) })
    }

    /// Changes own rows, which leaves every halo out of date.
    fn edit(&mut self, mut change: impl FnMut(&mut SectionEngine) -> Result<()>) -> Result<()> {
        self.fresh_for = 0;
        for at in 0..self.sections.len() {
            self.share_memory();
            change(&mut self.sections[at])?;
        }
        Ok(())
    }

    fn write(&mut self, parts: &[(usize, Span, Parcel)]) -> Result<()> {
        self.edit(|section| {
            let index = section.index;
            let mut own = parts.iter().filter(|part| part.0 == index);
            own.try_for_each(|(_, area, cells)| section.write(*area, &cells.0.cells))
        })
    }

    fn load(&mut self, parts: &Parts) -> Result<()> {
        let world = self.host().world.clone();
        let budget = self.budget();
        self.edit(|section| {
            let mut own = section.section.own.clone().into_iter();
            own.try_for_each(|rows| parts.read(&world, rows, &budget, |cells| section.write_rows(cells)))
        })
    }

    /// Posts the rows that other workers hold, and then copies those that its own sections need of each other.
    fn hand_out_halos(&mut self) -> Result<()> {
        let mut own = Vec::new();
        for section in &mut self.sections {
            for transfer in section.outgoing.clone() {
                match self.owners[transfer.to] {
                    worker if worker == self.index => own.push(transfer),
                    worker => {
                        let rows = section.read_rows(&transfer.rows)?;
                        self.post.send(Address::Worker(worker), Letter::Halo(transfer.to, rows));
                    }
                }
            }
        }
        for Transfer { from, to, rows } in own {
            // A worker's sections have consecutive indices.
            let places = [from, to].map(|index| index - self.sections[0].index);
            let [source, target] = self.sections.get_disjoint_mut(places).expect("no section sends to itself");
            target.copy_rows(source, &rows)?;
        }
        Ok(())
    }

    /// Steps every section, for no more generations than a halo lasts. The core waits for no other worker.
    fn round(&mut self, generations: u64) -> Result<()> {
        let renews = self.fresh_for < generations;
        if renews {
            self.hand_out_halos()?;
            self.fresh_for = self.depth;
            self.are_halos_clear = false;
        }
        let budget = self.budget();
        for section in &mut self.sections {
            let is_awaited = |transfer: &Transfer| renews && self.owners[transfer.from] != self.index;
            for transfer in section.incoming.clone().into_iter().filter(is_awaited) {
                section.write_rows(self.mailbox.halo(section.index, transfer.rows.start)?)?;
            }
            let target = section.engine.generation() + generations;
            while *section.engine.generation() < target {
                budget.check()?;
                section.engine.advance(&(&target - section.engine.generation()), &budget)?;
            }
        }
        self.fresh_for -= generations;
        Ok(())
    }

    fn step(&mut self, generations: u64) -> Result<Answer> {
        let began = Instant::now();
        for done in (0..generations).step_by(self.depth as usize) {
            self.round(self.depth.min(generations - done))?;
        }
        self.engines().try_for_each(|engine| engine.finish())?;
        Ok(Answer::Stepped { generations, seconds: began.elapsed().as_secs_f64() })
    }

    fn read(&mut self, area: Span) -> Result<Answer> {
        let budget = self.budget().with_any_memory();
        let mut parcels = Vec::new();
        for section in &mut self.sections {
            parcels.extend(section.read(area, &budget)?.into_iter().map(Parcel::of_cells));
        }
        Ok(Answer::Cells(parcels))
    }

    /// Looks at each section with nothing in its halo.
    fn look<T>(&mut self, look: impl FnMut(&mut SectionEngine) -> Result<T>) -> Result<Vec<T>> {
        if !self.are_halos_clear {
            self.edit(SectionEngine::clear_halo)?;
            self.are_halos_clear = true;
        }
        self.sections.iter_mut().map(look).collect()
    }

    fn measure(&mut self, planes: usize) -> Result<Answer> {
        let found = self.look(|section| section.measure(planes))?;
        let population = found.iter().map(|(population, _)| population).sum();
        Ok(Answer::Stats { population, bounds: found.iter().filter_map(|&(_, bounds)| bounds).reduce(Span::join) })
    }

    fn save(&mut self, path: &Path) -> Result<Answer> {
        let width = self.host().world.grid.width();
        let rows = self.sections.iter().flat_map(|section| section.section.own.clone()).collect();
        let read = |rows: std::ops::Range<i64>| {
            let owns = |section: &&mut SectionEngine| section.section.own.iter().any(|own| own.contains(&rows.start));
            self.sections.iter_mut().find(owns).expect("a band lies in one stretch").read_rows(&rows)
        };
        parts::write(path, width, rows, read).map(Answer::Saved)
    }
}
