//! The selected rectangle, and what is known of the cells in it.

use crate::app::asker::Asker;
use crate::app::common::Common;
use crate::app::widgets::dimensions;
use crate::count;
use crate::geom::{Grid, Point, Rect};
use crate::session::questions::Question;
use crate::session::{Command, Edit};
use num_bigint::BigUint;

#[derive(Default)]
pub struct Selection {
    pub area: Option<Rect>,
    /// Its population, and what it is.
    pub contents: Asker<Option<(BigUint, Option<String>)>>,
}

impl Selection {
    /// Selects between two cells. A selection cannot cross a torus's edge, so it keeps to the lap that holds its middle.
    pub fn span(&mut self, from: &Point, to: &Point, grid: &Grid) {
        let area = Rect::spanning(from, to);
        let area = area.moved(&grid.wrapped(&area.middle()).minus(&area.middle()));
        self.area = grid.part_of(&area);
    }

    /// Moves the selection with its cells, unless it would leave the grid. Returns whether it moved.
    pub fn shift(&mut self, by: Point, continues: bool, common: &mut Common) -> bool {
        let fits = |area: &mut Rect| common.status.grid.holds(&area.moved(&by));
        let Some(area) = self.area.take_if(fits) else { return false };
        self.area = Some(area.moved(&by));
        common.send(Command::Edit(Edit::Move { area, by, continues }));
        true
    }

    pub fn review(&mut self, common: &mut Common) {
        self.contents.ask(self.area.clone().map(Question::Selection), common);
    }

    /// `3 × 3 · 5 cells · glider, period 4, c/4 diagonal`, as far as that is known.
    pub fn readout(&self, common: &Common) -> Option<String> {
        let (area, (population, name)) = (self.area.as_ref()?, self.contents.answer.clone().flatten().unzip());
        let is_all = common.stats.bounds.as_ref().is_some_and(|life| area.contains(life));
        let population = population.or(is_all.then(|| common.stats.population.clone()));
        let cells = population
            .map(|cells| format!("{} cell{}", count::brief(&cells), if cells == 1u8.into() { "" } else { "s" }));
        Some([Some(dimensions(area)), cells, name.flatten()].into_iter().flatten().collect::<Vec<_>>().join("  ·  "))
    }
}
