//! Changes to a tab's world as a whole: its rule, grid, engine, generation and notes.

use super::editor::{DROPS_LATER_EDITS, Notes};
use super::history::Beginning;
use super::{Tab, Usage};
use crate::count;
use crate::engine::{Setup, Start};
use crate::error::{Error, Result};
use crate::format::Document;
use crate::geom::Grid;
use crate::job::{self, DEFAULT_PATIENCE, Silent};
use crate::rule::{Marks, Rule};
use crate::session::{Event, Machine, OnWorld, next_number};
use num_bigint::BigUint;
use std::time::Duration;

/// How long a fate is looked for.
const SEARCH_TIME: Duration = Duration::from_secs(30);

impl Tab {
    pub(in crate::session) fn change_world(&mut self, command: OnWorld, machine: &mut Machine) -> Result<()> {
        match command {
            OnWorld::SetRule(rule, grid) => self.set_rule(rule, grid, machine),
            OnWorld::ToggleHistory => self.toggle_history(machine),
            OnWorld::SetEngine(kind) => self.timeline.set_engine(kind),
            OnWorld::SetGeneration(generation) => self.set_generation(generation, machine),
            OnWorld::SetNotes { name, author, comments } => self.set_notes(&name, &author, &comments),
            OnWorld::Identify => self.identify(machine),
        }
    }

    /// Whether it has no file and nothing to save.
    pub(in crate::session) fn is_scratch(&self) -> bool {
        self.path().is_none() && !self.is_unsaved()
    }

    /// Begins a new timeline. Undo leads back to the old one.
    fn begin(&mut self, start: Start, beginning: Beginning, machine: &Machine) -> Result<()> {
        let before = self.timeline.history.undo_point(self.timeline.now(), self.editor.context.clone());
        self.keep_if_behind(machine);
        let old_grid = self.timeline.setup().grid;
        self.timeline.restart(&start)?;
        if beginning == Beginning::Changed && self.timeline.history.has_edits_ahead() {
            machine.notify(DROPS_LATER_EDITS);
        }
        self.remember(before, if beginning == Beginning::Changed { Usage::Edited } else { Usage::Untouched });
        let context = &mut self.editor.context;
        let edit = if beginning == Beginning::Changed { context.notes.edit } else { 0 };
        context.notes = Notes { info: start.document.info.clone().into(), edit };
        context.colours = None;
        context.title.take_if(|_| beginning != Beginning::Changed);
        context.selection.take_if(|_| start.document.grid != old_grid);
        self.timeline.begin(start, beginning);
        Ok(())
    }

    /// Takes another world that needs no saving, in place of one that needs none either.
    pub(in crate::session) fn begin_scratch(&mut self, start: Start, machine: &Machine) -> Result<()> {
        self.begin(start, Beginning::Scratch, machine)?;
        self.file.copy_of = None;
        Ok(())
    }

    /// A world that has no file and no edits has nothing to save after this either.
    fn begin_changed(&mut self, world: Document, machine: &Machine) -> Result<()> {
        let beginning = if self.is_scratch() { Beginning::Scratch } else { Beginning::Changed };
        self.begin(world.into(), beginning, machine)
    }

    pub(in crate::session) fn set_rule(&mut self, rule: Rule, grid: Grid, machine: &Machine) -> Result<()> {
        let before = self.document()?;
        let mut after = Document { grid: rule.fitted(grid)?, ..before.under(rule) };
        after.trim_to_grid();
        let had = before.live().population();
        let has = after.live().population();
        let loses_marks = before.rule.is_marked() && !after.rule.is_marked() && after.cells != before.cells;
        self.begin_changed(after, machine)?;
        if had > has {
            let lost = count::grouped(had - has);
            machine.notify(format!("{lost} cells did not fit the new rule or grid; undo brings them back"));
        } else if loses_marks {
            machine.notify("the marks were dropped; undo brings them back");
        }
        Ok(())
    }

    fn toggle_history(&mut self, machine: &Machine) -> Result<()> {
        let Setup { rule, grid, .. } = self.timeline.setup();
        let other = if rule.is_marked() { Some(rule.unmarked()) } else { rule.with_marks(Marks::History) };
        let why = "that takes a two-state 3×3 rule whose background does not flash";
        let other = other.ok_or_else(|| Error::input(format!("{rule} cannot keep a history: {why}")))?;
        self.set_rule(other, *grid, machine)
    }

    fn set_generation(&mut self, generation: BigUint, machine: &Machine) -> Result<()> {
        if generation == *self.timeline.generation() {
            return Ok(());
        }
        let world = self.document()?.at_generation(generation)?;
        self.begin_changed(world, machine)
    }

    fn set_notes(&mut self, name: &str, author: &str, comments: &str) -> Result<()> {
        let old = &self.editor.context.notes.info;
        let info = old.with_notes(name, author, comments)?;
        if info != **old {
            let before = self.undo_point();
            self.remember(before, Usage::Edited);
            self.editor.context.notes = Notes { info: info.into(), edit: next_number() };
        }
        Ok(())
    }

    fn identify(&mut self, machine: &mut Machine) -> Result<()> {
        let revision = self.timeline.history.latest().number;
        let world = self.document();
        let mailbox = machine.mailbox().clone();
        machine.spawn(f64::MAX, move |options| {
            let options = options.with_budget(options.budget.at_most(SEARCH_TIME));
            let verdict = world.and_then(|world| job::identify(&world, DEFAULT_PATIENCE, &options, &Silent));
            let fields = verdict.map_err(|error| mailbox.tell(Event::Failed(error))).map(|verdict| verdict.describe());
            let fate = fields.unwrap_or_default().into_iter().filter_map(|(name, value)| Some((name, value?)));
            Event::Identified { revision, fate: fate.collect() }
        });
        Ok(())
    }
}
