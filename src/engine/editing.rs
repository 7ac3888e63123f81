//! Changing a runner's cells and its engine. The window and the library both edit through these.

use super::{EngineKind, Runner, Start};
use crate::budget::Budget;
use crate::error::{ErrorKind, Result};
use crate::format::Document;
use crate::geom::Rect;
use crate::pattern::Pattern;
use num_bigint::BigUint;

/// The cells of an area, before an edit and after it.
#[derive(Clone)]
pub struct Patch {
    pub area: Rect,
    pub before: Pattern,
    pub after: Pattern,
}

impl Runner {
    /// Makes the cells of an area in the grid those of `cells`, which has none outside it. Under `auto`, cells that are too
    /// many for this engine go to another, which is filled within `loading`. After an error no cell has changed.
    pub fn write(&mut self, area: &Rect, cells: &Pattern, loading: &Budget) -> Result<()> {
        loading.check()?;
        match self.engine.write(area, cells) {
            Err(error) if error.kind() == ErrorKind::Limit && self.options.engine == EngineKind::Auto => {
                let rest = self.document_within(loading)?.cells.without(area);
                self.replace_cells(rest.overlaid(cells), loading)
            }
            written => written,
        }
    }

    /// Replaces the cells in the grid's part of `area` with what `change` makes of them. `None` if none changed.
    pub fn rewrite(
        &mut self,
        area: &Rect,
        loading: &Budget,
        change: impl FnOnce(&Pattern) -> Result<Pattern>,
    ) -> Result<Option<Patch>> {
        let Some(area) = self.setup().grid.part_of(area) else { return Ok(None) };
        let before = self.read(Some(&area))?;
        let after = change(&before)?.cropped(&area);
        if after == before {
            return Ok(None);
        }
        self.write(&area, &after, loading)?;
        Ok(Some(Patch { area, before, after }))
    }

    /// Replaces all the cells. The engine is started afresh, so that `auto` picks one that suits them.
    pub fn replace_cells(&mut self, cells: Pattern, loading: &Budget) -> Result<()> {
        self.replace_world(Document { cells, ..self.outline() }, loading)
    }

    /// The same with any other change. After an error the world is as it was.
    pub fn replace_world(&mut self, world: Document, loading: &Budget) -> Result<()> {
        loading.check()?;
        let start = world.into();
        let mut next = Runner::new(&start, &self.options.with_budget(loading.clone()), &self.expected_run)?;
        next.limit(self.options.budget.clone());
        *self = next;
        Ok(())
    }

    /// Starts a world that is to replace this one, and to run for about `generations`. If the device cannot hold both,
    /// this one gives up its memory first. It is then lost, even if the new world fails to start.
    pub fn successor(&mut self, start: &Start, engine: EngineKind, generations: &BigUint) -> Result<Runner> {
        Runner::replacing(Some(&mut *self.engine), start, &self.options.with_engine(engine), generations)
    }

    /// Becomes its [`Self::successor`].
    pub fn restart(&mut self, start: &Start, engine: EngineKind, generations: &BigUint) -> Result<()> {
        *self = self.successor(start, engine, generations)?;
        Ok(())
    }

    /// Moves the world to an engine, or to a new one of the same kind.
    pub fn change_engine(&mut self, engine: EngineKind, generations: &BigUint) -> Result<()> {
        let start = self.document()?.into();
        self.restart(&start, engine, generations)
    }

    /// Leaves the world where it is, and lets `auto` move it if that is what `asked` is. Any other must be its engine.
    pub fn hand_over_to(&mut self, asked: EngineKind) {
        self.options.engine = asked;
    }

    /// Frees the results that an engine has remembered. It is slower until it has learned them again.
    pub fn forget_results(&mut self) -> Result<()> {
        let kind = self.engine.kind();
        if kind.holds_tree() {
            let start = self.document()?.into();
            self.engine = self.options.build(kind, &start, &BigUint::ZERO)?;
        }
        Ok(())
    }
}
