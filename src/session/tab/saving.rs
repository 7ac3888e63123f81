//! Writing a tab's world to the user's files.

use super::{Provenance, Tab, Usage};
use crate::error::Result;
use crate::folders::name_of;
use crate::format::{Document, Format};
use crate::job::{self, Origin, Out, PictureOptions, Run, Silent};
use crate::memory;
use crate::session::{Event, Machine, OnFile, Picture, Reply};
use num_bigint::BigUint;
use std::cell::Cell;
use std::path::{Path, PathBuf};
use web_time::{Duration, Instant};

/// How often a long save says how far it has got.
const PROGRESS_GAP: Duration = Duration::from_millis(100);

impl Tab {
    pub(in crate::session) fn on_file(&mut self, command: OnFile, machine: &mut Machine) -> Result<Reply> {
        match command {
            OnFile::Save { agreed } => return self.save(agreed, machine),
            OnFile::SaveAs(path) => return self.save_as(path, machine),
            OnFile::Share(sight) => return self.fragment(&sight).map(Reply::Shared),
            OnFile::SavePicture(path, Picture { area, scale, theme }) => {
                let picture =
                    PictureOptions { region: Some(area), scale: Some(scale), theme, ..PictureOptions::default() };
                let run = Run::new(Origin::World(self.document()?), BigUint::ZERO);
                let run = Run { out: Out::Png(path.clone()), picture, ..run };
                machine.spawn_writer(path, move |_, options| run.execute(options, &Silent).map(drop));
            }
            OnFile::SaveFilm(path, plan) => {
                let world = self.document()?;
                machine.spawn_writer(path, move |path, options| plan.save(&world, path, options));
            }
            OnFile::SavePopulations(path) => {
                let series = self.recorder.populations.series().clone();
                let title = self.status().name();
                machine.spawn_writer(path, move |path, _| series.save(path, &title));
            }
        }
        Ok(Reply::Done)
    }

    /// Writes a pattern file, and says how far it has got if that takes long.
    pub(in crate::session) fn write(&self, world: &Document, path: &Path, machine: &Machine) -> Result<()> {
        let last_told = Cell::new(Instant::now());
        job::save(world, path, self.budget(), &|bytes| {
            if last_told.get().elapsed() >= PROGRESS_GAP {
                last_told.set(Instant::now());
                let progress = format!("Saving {}: {} written", name_of(path), memory::describe(bytes as f64));
                machine.mailbox().tell(Event::Progress(progress));
            }
        })
    }

    fn save_as(&mut self, path: PathBuf, machine: &Machine) -> Result<Reply> {
        let world = self.document()?;
        self.write(&world, &path, machine)?;
        self.link(&path, Provenance::Saved);
        self.usage = self.usage.max(Usage::Stepped);
        if Format::of(&path)?.0.is_array() {
            machine.notify("that format has only the cells; .rle and .mc keep the rule and the grid");
        }
        if self.is_unsaved() {
            machine.notify("the edits of later generations are not in that file");
        }
        Ok(Reply::Saved(path))
    }

    /// Saves to the tab's own file, or says what the user must be asked first. `agreed` is a file that the user has been
    /// asked about, and it counts only if it is still this tab's.
    fn save(&mut self, agreed: Option<PathBuf>, machine: &Machine) -> Result<Reply> {
        let Some(link) = self.file.link.as_ref().filter(|link| link.is_writable()) else { return Ok(Reply::NeedsName) };
        let path = link.path.clone();
        let is_same_world = self.file.saved.world == self.last_change().world;
        match link.reason_to_ask(self.timeline.generation(), is_same_world) {
            Some(why) if agreed.as_ref() != Some(&path) => Ok(Reply::NeedsConsent { path, why }),
            _ => self.save_as(path, machine),
        }
    }
}
