//! Finds an object again, in the soup that a census saw it in.

use super::watch::{End, Judge, LONG_PERIOD, Watch};
use crate::analysis::ash::Ash;
use crate::analysis::census::Census;
use crate::analysis::island::{self, Cell};
use crate::analysis::{Limits, identify};
use crate::engine::{EngineKind, Options, Runner, at_most};
use crate::error::{Error, Result, quoted};
use crate::format::Document;
use crate::geom::Point;
use crate::pattern::Pattern;

pub struct Sighting {
    pub soup: Document,
    /// The object's cells, and the generation at which they are there.
    pub cells: Pattern,
    pub generation: u64,
}

/// The cells of an object that a soup on the plane leaves, and the generation at which the census counted it.
fn on_plane(soup: &Document, code: &str, judge: &mut Judge) -> Result<(Option<Vec<Cell>>, u64)> {
    let mut runner = Runner::new(&soup.clone().into(), &judge.options, &judge.most.into())?;
    let mut watch = Watch::new(judge);
    loop {
        let age = watch.due;
        runner.advance(age - runner.generation())?;
        let cells = runner.read(None)?.cells(&Point::default())?;
        let find = |ash: &Ash| ash.cells_of(code, crate::geom::Span::EVERYTHING);
        let found = match watch.look(judge, cells.len() as u32, false, || cells)? {
            None => continue,
            Some(End::Settled(ash)) => find(&ash),
            Some(End::Growing(_, growing)) => {
                find(&growing.rest).or(growing.growers.into_iter().find(|(own, _)| own == code).map(|(_, cells)| cells))
            }
            Some(End::Counted | End::Unsettled(_)) => None,
        };
        return Ok((found, age));
    }
}

fn on_torus(soup: &Document, code: &str, judge: &mut Judge) -> Result<(Option<Vec<Cell>>, u64)> {
    let world = identify(soup, &judge.options, &Limits::of(judge.most), &mut |_| Ok(()))?.world;
    let age = at_most(&world.generation, u64::MAX);
    let anchor = world.grid.anchor();
    let odd = judge.odd(age);
    let ash = judge.ash_finder.ash_on(&world.cells.cells(&anchor)?, &world.grid, odd, LONG_PERIOD)?;
    let (left, top) = anchor.flat().expect("a grid's anchor is near the origin");
    let wrapped = |(x, y, state): Cell| {
        let (x, y) = world.grid.wrapped_flat(x, y);
        (x, y, state)
    };
    let cells = ash.and_then(|ash| ash.cells_of(code, world.grid.span()));
    Ok((cells.map(|cells| island::moved(&cells, left, top).map(wrapped).collect()), age))
}

impl Census {
    pub fn sighting(&self, code: &str, options: &Options) -> Result<Sighting> {
        let sample =
            self.samples.get(code).ok_or_else(|| Error::input(format!("the census has no object {}", quoted(code))))?;
        let recipe = self.settings.recipe()?;
        let budget = options.budget.with_slack().share(0.3);
        let options = options.with_engine(EngineKind::Cpu).with_budget(budget.clone());
        let soup = recipe.document(sample.soup, &budget)?;
        let mut judge = Judge::new(&recipe, self.settings.max_generations, options, budget)?;
        let (cells, generation) = if soup.grid.is_plane() { on_plane } else { on_torus }(&soup, code, &mut judge)?;
        let cells =
            cells.ok_or_else(|| Error::input(format!("soup {} does not leave {}", sample.soup, quoted(code))))?;
        Ok(Sighting { soup, cells: Pattern::from_cells(cells), generation })
    }
}
