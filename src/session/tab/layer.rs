//! A tab as one of a script's layers.

use super::editor::Notes;
use super::history::{Beginning, Move, UndoPoint};
use super::{Tab, Usage};
use crate::error::Result;
use crate::script::{Change, Given, GivenStart, SceneLayer, Viewport};
use crate::session::{Machine, Speed, next_number};

impl Tab {
    /// Stops it, and copies what a script needs.
    pub(in crate::session) fn as_layer(&mut self) -> Result<Given> {
        self.timeline.stop();
        Ok(Given {
            world: self.document()?,
            start: self.given_start(),
            name: self.status().name(),
            path: self.path().map(Into::into),
            selection: self.selection().cloned(),
            view: self.camera.as_ref().map(Viewport::from).unwrap_or_default(),
            step: self.timeline.step_length(),
        })
    }

    /// The world in its first generation, if it has left that.
    fn given_start(&self) -> Option<GivenStart> {
        let history = &self.timeline.history;
        let first = history.first_generation();
        let moment = history.on_timeline(first.clone()).ok().filter(|_| first != self.timeline.generation())?;
        let route = history.route(None, &moment);
        let edits = route.moves.iter().filter_map(|next| match next {
            Move::Redo(entry) => Some(entry.patch(true)).map(|(area, cells)| (area.clone(), cells.clone())),
            Move::Advance(_) | Move::Undo(_) => None,
        });
        let leads_here = history.last_change().generation == *first;
        Some(GivenStart { edits: edits.collect(), start: route.restart?.0, leads_here })
    }

    /// Takes on what a script has made of it. `before` is where undo is to lead, if this is the script's first change.
    pub(in crate::session) fn take_layer(
        &mut self,
        layer: SceneLayer,
        before: Option<UndoPoint>,
        machine: &Machine,
    ) -> Result<()> {
        if let Some(before) = before {
            self.keep_if_behind(machine);
            self.remember(before, Usage::Stepped);
        }
        layer.change.map_or(Ok(()), |change| self.take_change(change))?;
        self.select(layer.selection);
        if layer.name != self.status().name() {
            self.editor.context.title = Some(layer.name.into());
        }
        self.editor.context.colours = layer.colours.map(Into::into);
        if let Some(view) = layer.view {
            self.aim = Some((next_number(), view));
        }
        if let Some(step) = layer.step.and_then(|step| u64::try_from(step).ok()).filter(|&step| step > 1) {
            self.timeline.set_speed(Speed::exactly(None, step));
        }
        Ok(())
    }

    fn take_change(&mut self, change: Change) -> Result<()> {
        match change {
            Change::Stepped(world) => return self.timeline.arrive(world),
            Change::Edited(world) => {
                let Some(area) = self.timeline.runner.read(None)?.xor(&world.cells).bounds() else { return Ok(()) };
                self.timeline.rewrite(&area, |_| Ok(world.cells.cropped(&area)))?;
            }
            Change::Replaced { world, start, is_new } => {
                let beginning = match is_new {
                    true if world.cells.is_empty() => Beginning::Scratch,
                    true => Beginning::Own,
                    false => Beginning::Changed,
                };
                if is_new {
                    self.editor.context.notes = Notes { info: world.info.clone().into(), edit: 0 };
                }
                let first = start.map_or(world.clone(), |start| *start);
                self.timeline.restart(&world.into())?;
                self.timeline.begin(first.into(), beginning);
                let now = self.timeline.now();
                self.timeline.history.reached(&now);
            }
        }
        self.usage = Usage::Edited;
        Ok(())
    }
}
