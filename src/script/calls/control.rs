//! Running, generations, rules and algorithms.

use super::{punctuated, separated};
use crate::error::{Error, Result};
use crate::format::{Document, check_digits};
use crate::geom::Grid;
use crate::rule::{RuleName, RuleSpec};
use crate::script::algorithm::Algorithm;
use crate::script::layer::clamped;
use crate::script::value::Args;
use crate::script::world::World;
use crate::script::{Golly, Hint};
use num_bigint::{BigInt, BigUint};
use std::time::Duration;

/// How long a run goes on before it looks for a request to stop.
const SLICE: Duration = Duration::from_millis(40);
const LOWEST_EXPONENT: i64 = -4;
/// No generation may have more digits than this, so no step does.
const MOST_STEP_DIGITS: f64 = crate::format::MOST_DIGITS as f64;

impl Golly {
    /// An empty world stays at its generation, as in Golly.
    fn run_for(&mut self, generations: BigUint) -> Result<()> {
        let index = self.layer().universe;
        let universe = &mut self.universes[index];
        let can_stir = universe.world.outline().noise.is_some();
        if generations.bits() == 0 || (universe.world.is_empty()? && !can_stir) {
            return Ok(());
        }
        let target = universe.generation() + generations;
        if universe.begin_run()? {
            for layer in self.layers.iter_mut().filter(|layer| layer.universe == index) {
                layer.first_name.clone_from(&layer.name);
                layer.first_view.clone_from(&layer.view);
            }
        }
        while !self.universes[index].world.advance_to(&target, SLICE, &mut self.few_cells)? {
            self.poll_fully()?;
            // A scene may have been shown on the way.
            self.universes[index].begin_run()?;
        }
        self.universes[index].world.take_notices().into_iter().try_for_each(|text| self.hint(Hint::Complaint(text)))
    }

    /// Runs a world that is in no layer.
    pub(super) fn run_apart(&mut self, world: &mut World, generations: u64) -> Result<()> {
        let target = &world.outline().generation + generations;
        while !world.advance_to(&target, SLICE, &mut self.few_cells)? {
            self.poll_fully()?;
        }
        Ok(())
    }

    pub(super) fn run(&mut self, args: Args) -> Result<()> {
        self.run_for((args.int(0)?.max(0) as u64).into())
    }

    pub(super) fn step(&mut self, _: Args) -> Result<()> {
        let step = self.universe().settings.step();
        self.run_for(step)
    }

    fn set_step(&mut self, base: i64, exponent: i64) {
        let settings = &mut self.universe().settings;
        settings.base = base.clamp(2, 2_000_000_000);
        settings.exponent = exponent.clamp(LOWEST_EXPONENT, (MOST_STEP_DIGITS / (settings.base as f64).log10()) as i64);
    }

    pub(super) fn setstep(&mut self, args: Args) -> Result<()> {
        let base = self.universe().settings.base;
        args.int(0).map(|exponent| self.set_step(base, exponent))
    }

    pub(super) fn setbase(&mut self, args: Args) -> Result<()> {
        let exponent = self.universe().settings.exponent;
        args.int(0).map(|base| self.set_step(base, exponent))
    }

    pub(super) fn getstep(&mut self, _: Args) -> Result<i64> {
        Ok(self.universe().settings.exponent)
    }

    pub(super) fn getbase(&mut self, _: Args) -> Result<i64> {
        Ok(self.universe().settings.base)
    }

    pub(super) fn reset(&mut self, _: Args) -> Result<()> {
        let index = self.layer().universe;
        if self.universes[index].reset(&self.options)? {
            for layer in self.layers.iter_mut().filter(|layer| layer.universe == index) {
                layer.name.clone_from(&layer.first_name);
                layer.view.clone_from(&layer.first_view);
                layer.has_moved = true;
            }
        }
        Ok(())
    }

    pub(super) fn setgen(&mut self, args: Args) -> Result<()> {
        let text = args.text(0)?;
        check_digits(&text.replace(|c: char| !c.is_ascii_digit(), ""), "generation")?;
        let number = punctuated(&text)
            .ok_or_else(|| Error::input("Alphabetic character is not allowed in generation string."))?;
        let universe = self.universe();
        let from = if text.starts_with(['+', '-']) { universe.generation().clone().into() } else { BigInt::ZERO };
        let generation: BigUint = (from + number).try_into().unwrap_or_default();
        if generation != *universe.generation() {
            let world = universe.world.document()?;
            universe.alter(Document { generation, ..world });
        }
        Ok(())
    }

    pub(super) fn getgen(&mut self, args: Args) -> Result<String> {
        separated(self.universe().generation(), args)
    }

    pub(super) fn getpop(&mut self, args: Args) -> Result<String> {
        separated(self.universe().world.population()?, args)
    }

    pub(super) fn empty(&mut self, _: Args) -> Result<bool> {
        self.universe().world.is_empty()
    }

    pub(super) fn numstates(&mut self, _: Args) -> Result<i64> {
        Ok(self.universe().rule().states().into())
    }

    pub(super) fn numalgos(&mut self, _: Args) -> Result<usize> {
        Ok(Algorithm::ALL.len())
    }

    pub(super) fn getalgo(&mut self, args: Args) -> Result<&'static str> {
        if !args.has(0) {
            return Ok(self.universe().settings.algorithm.name());
        }
        let index = args.int(0)?;
        let algorithm = usize::try_from(index).ok().and_then(|index| Algorithm::ALL.get(index));
        algorithm.map(|algorithm| algorithm.name()).ok_or_else(|| args.error(&format!("bad index ({index})")))
    }

    fn change_algorithm(&mut self, algorithm: Algorithm) {
        let universe = self.universe();
        if universe.settings.algorithm != algorithm {
            universe.settings.algorithm = algorithm;
            universe.colours = None;
            self.set_step(algorithm.base(), 0);
        }
    }

    pub(super) fn setalgo(&mut self, args: Args) -> Result<()> {
        let algorithm = Algorithm::named(&args.text(0)?).ok_or_else(|| Error::input("Unknown algorithm."))?;
        if !algorithm.runs(self.universe().rule()) {
            let grid = Some(self.universe().world.outline().grid);
            self.change_rule(RuleSpec { grid, ..RuleSpec::parse(algorithm.usual_rule())? })?;
        }
        self.change_algorithm(algorithm);
        Ok(())
    }

    fn change_rule(&mut self, RuleSpec { rule, grid }: RuleSpec) -> Result<()> {
        let grid = rule.fitted(grid.unwrap_or(Grid::PLANE))?;
        let universe = self.universe();
        universe.colours = None;
        if rule == *universe.rule() && grid == universe.world.outline().grid {
            return Ok(());
        }
        let old = universe.world.document()?;
        let mut world = Document { cells: clamped(&old.cells, &rule), rule, grid, ..old };
        world.info.reports_true_cells = false;
        world.check_noise()?;
        world.trim_to_grid();
        universe.alter(world);
        universe.settings.selection = universe.settings.selection.take().and_then(|area| grid.part_of(&area));
        Ok(())
    }

    pub(super) fn setrule(&mut self, args: Args) -> Result<()> {
        let text = args.text(0)?;
        let algorithm = self.universe().settings.algorithm;
        let text = if text.is_empty() { algorithm.usual_rule() } else { &text };
        let spec = RuleName::parse(text).and_then(|name| name.find(&self.finder()));
        let spec = spec.map_err(|why| Error::input(format!("Given rule is not valid in any algorithm.\n({why})")))?;
        let algorithm = algorithm.or_first_for(&spec.rule);
        self.change_rule(spec)?;
        self.change_algorithm(algorithm);
        Ok(())
    }

    pub(super) fn getrule(&mut self, _: Args) -> Result<String> {
        Ok(self.universe().world.outline().rule_name())
    }

    pub(super) fn getwidth(&mut self, _: Args) -> Result<i64> {
        Ok(self.universe().world.outline().grid.width())
    }

    pub(super) fn getheight(&mut self, _: Args) -> Result<i64> {
        Ok(self.universe().world.outline().grid.height())
    }
}
