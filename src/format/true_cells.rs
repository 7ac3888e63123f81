//! Under a B0 rule, engines and pattern files keep the cells inverted whenever the background is alive, as Golly does.
//! Arrays and images hold the cells as they truly are.

use super::Document;
use crate::error::{Error, Remedy, Result};
use crate::geom::{Grid, Rect, Topology};
use crate::pattern::Pattern;
use crate::rule::Rule;
use num_bigint::BigUint;

/// Refuses a rule whose true cells no array can hold.
pub fn check_true_cells(rule: &Rule) -> Result<()> {
    if rule.is_marked() && rule.is_inverted(&BigUint::ZERO) {
        let why = format!("{rule} keeps its cells inverted, so no array can hold the true cells with their marks");
        return Err(Error::input(why).or([Remedy::DropMarks(rule.unmarked().to_string())]));
    }
    Ok(())
}

impl Document {
    /// Refuses if the whole world has infinitely many true cells at a generation.
    pub fn check_finite_life(&self, generation: &BigUint) -> Result<()> {
        if self.rule.is_inverted(generation) && !self.grid.is_finite() {
            let why = format!("under {} all of the infinite background is alive at generation {generation}", self.rule);
            return Err(Error::limit(why).and(", so the true cells cannot be given").or([Remedy::FiniteGrid]));
        }
        Ok(())
    }

    /// Turns the cells of an area from the way that they are kept to the true ones, or back.
    pub fn true_cells_in(&self, area: &Rect) -> Result<Pattern> {
        match self.grid.part_of(area).filter(|_| self.rule.is_inverted(&self.generation)) {
            Some(area) => check_true_cells(&self.rule).map(|()| self.cells.inverted(&area)),
            None => Ok(self.cells.cropped(area)),
        }
    }

    pub fn true_cells(&self) -> Result<Pattern> {
        self.check_finite_life(&self.generation)?;
        match self.grid.rect().filter(|_| self.grid.is_finite()) {
            Some(whole) => self.true_cells_in(&whole),
            None => Ok(self.cells.clone()),
        }
    }

    /// The cells that the world's population is said to be.
    pub fn reported_cells(&self) -> Result<Pattern> {
        if self.info.reports_true_cells { self.true_cells() } else { Ok(self.live()) }
    }

    /// Takes the cells, which came from an array, to be the true ones.
    pub fn take_as_true(&mut self) -> Result<()> {
        if !self.rule.is_inverted(&1u8.into()) {
            return Ok(());
        }
        check_true_cells(&self.rule)?;
        if self.grid.topology() == Topology::Box && !self.grid.is_plane() {
            let why = format!("under {} the border of a box comes alive with the background", self.rule);
            return Err(
                Error::input(why).and(", so an array would not run as it does between dead borders; join its edges")
            );
        }
        self.cells = self.true_cells()?;
        self.info.reports_true_cells = true;
        Ok(())
    }

    /// The true cells in an area, as a world whose array covers just that.
    pub fn framed(&self, area: &Rect) -> Result<Document> {
        let rule = if self.rule.is_inverted(&self.generation) { Rule::life() } else { self.rule.clone() };
        let mut world = Document { cells: self.true_cells_in(area)?, rule, grid: Grid::PLANE, ..self.clone() };
        world.info.frame = Some(area.clone());
        Ok(world)
    }
}
