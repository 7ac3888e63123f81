//! The commands that are about the selection, whatever that is when their turn comes.

use super::{Edit, OnSelection, Reply, Session, Transform};
use crate::error::Result;
use crate::format::Document;
use crate::geom::Grid;

impl Session {
    fn edit(&mut self, edit: Edit) -> Result<Reply> {
        self.tabs[self.current].edit(edit, &self.machine).map(|()| Reply::Done)
    }

    pub(super) fn on_selection(&mut self, command: OnSelection) -> Result<Reply> {
        let tab = &mut self.tabs[self.current];
        let Some(area) = tab.selection().cloned() else { return Ok(Reply::NeedsSelection) };
        match command {
            OnSelection::Shrink => {
                let bounds = tab.part(Some(&area))?.cells.bounds();
                tab.select(bounds.clone().or(Some(area)));
                Ok(Reply::Shrunk(bounds))
            }
            OnSelection::Copy => self.hand.copy(tab.part(Some(&area))?, &area).map(Reply::Copied),
            OnSelection::Cut => {
                let text = self.hand.copy(tab.part(Some(&area))?, &area)?;
                self.edit(Edit::Clear(area)).map(|_| Reply::Copied(text))
            }
            OnSelection::Clear => self.edit(Edit::Clear(area)),
            OnSelection::ClearOutside => self.edit(Edit::ClearOutside(area)),
            OnSelection::AdvanceOutside => self.edit(Edit::AdvanceOutside(area)),
            OnSelection::Fill(soup) => self.edit(Edit::Fill(area, soup)),
            OnSelection::Invert => self.edit(Edit::Invert(area)),
            OnSelection::Tile { gap } => {
                let with = self.hand.held.as_ref().map(|held| held.clip.clone());
                self.edit(Edit::Tile { area, with, gap })?;
                self.hand.held.take_if(|held| !held.stays);
                Ok(Reply::Done)
            }
            OnSelection::Drag { by, continues } => self.edit(Edit::Move { area, by, continues }),
            OnSelection::MakeTorus => self.open_as_torus(&area),
            OnSelection::SaveAs(path) => {
                let part = tab.part(Some(&area))?;
                let mut part = Document { grid: part.rule.fitted(Grid::PLANE).unwrap_or(part.grid), ..part };
                part.info.frame = Some(area);
                tab.write(&part, &path, &self.machine)?;
                self.take_file_from_others(&path, None);
                self.machine.notify(format!("wrote {}", path.display()));
                Ok(Reply::Done)
            }
        }
    }

    pub(super) fn transform(&mut self, transform: Transform) -> Result<Reply> {
        let tab = &self.tabs[self.current];
        if let Some(held) = &mut self.hand.held {
            return held
                .transform(transform, &tab.timeline.setup().rule, &tab.passing_options(&self.machine))
                .map(|()| Reply::Done);
        }
        match (transform, tab.selection().cloned()) {
            (Transform::Shift(by), None) => self.edit(Edit::Shift(by)),
            (_, None) => Ok(Reply::NeedsSelection),
            (Transform::Orient(orientation), Some(area)) => self.edit(Edit::Orient(area, orientation)),
            // A nudge against the grid's edge is no mistake to complain of.
            (Transform::Nudge(by), Some(area)) if !tab.timeline.setup().grid.holds(&area.moved(&by)) => Ok(Reply::Done),
            (Transform::Nudge(by) | Transform::Shift(by), Some(area)) => {
                self.edit(Edit::Move { area, by, continues: false })
            }
            (Transform::Advance, Some(area)) => self.edit(Edit::Advance(area)),
        }
    }
}
