//! Takes in what the session says: its overview, its replies, its events and its surveys.

use super::action::Action;
use super::dialog::{Dialog, Purpose, ShareDialog};
use super::known::Known;
use super::overlays::Minimap;
use super::{Workbench, thumbnails};
use crate::session::news::{News, Survey};
use crate::session::questions::Answer;
use crate::session::{Event, OnTabs, Overview, Reply, TabId, paste_mode_name};

impl Workbench {
    /// The frames are left to the screen.
    pub fn absorb(&mut self, news: News, context: &egui::Context) {
        if let Some(overview) = news.overview {
            self.absorb_overview(overview);
        }
        for (id, reply) in news.replies {
            self.outbox.hear_back(id);
            self.overlays.progress = None;
            match reply {
                Ok(reply) => self.absorb_reply(reply, context),
                Err(error) => self.overlays.messages.complain(error.to_string()),
            }
        }
        news.events.into_iter().for_each(|event| self.absorb_event(event, context));
        news.surveys.into_iter().for_each(|(tab, survey)| self.absorb_survey(tab, survey, context));
        self.fit_if_surveyed();
    }

    /// Fitting a world at rest waits for the bounds of what has just been done to it.
    pub(super) fn fit_if_surveyed(&mut self) {
        if self.is_to_fit && (self.common.is_surveyed() || self.common.status().is_moving()) {
            self.is_to_fit = false;
            self.canvas.view.fit(self.common.interesting());
        }
    }

    fn absorb_overview(&mut self, overview: Overview) {
        let common = &mut self.common;
        let before = std::mem::replace(&mut common.overview, overview);
        let last = &before.tabs[before.current];
        common.known.retain(|id, _| common.overview.tabs.iter().any(|status| status.id == *id));
        for status in &common.overview.tabs {
            common.known.entry(status.id).or_insert_with(|| Known::new(status)).review(status);
        }
        self.canvas.review(last, common);
        let status = common.status();
        if status.id != last.id || status.rule != last.rule || status.grid != last.grid {
            self.panels.world.show(status);
        }
        if status.id != last.id {
            self.status_line = Default::default();
        }
        self.status_line.note(status);
    }

    fn absorb_reply(&mut self, reply: Reply, context: &egui::Context) {
        let Self { common, overlays, .. } = self;
        let messages = &mut overlays.messages;
        match reply {
            Reply::Done => {}
            Reply::Copied(text) => context.copy_text(text),
            Reply::Picked(state) => self.canvas.picked(state),
            Reply::Shrunk(None) => messages.notify("the selection is empty".into()),
            Reply::Shrunk(Some(_)) => self.act(Action::FitSelection),
            Reply::PasteMode(mode) => {
                messages.clear_notices();
                messages.notify(format!("the paste mode is {}", paste_mode_name(mode)));
            }
            Reply::Opened(path) => {
                path.iter().for_each(|path| common.settings.add_recent(path));
                messages.clear_errors();
            }
            Reply::Seeded(seed) => self.panels.world.seed = seed.to_string(),
            Reply::Recoveries(files) if files.is_empty() => messages.notify("there is no unsaved work".into()),
            Reply::Recoveries(files) => messages.recoveries = files,
            Reply::Saved(path) => {
                common.settings.add_recent(&path);
                messages.notify(format!("saved {}", path.display()));
                if let Some(tab) = self.closing.take() {
                    self.act(Action::send(OnTabs::Close { tab: Some(tab), discarded: false }));
                }
            }
            Reply::Shared(fragment) => self.dialog = Some(Dialog::Share(ShareDialog::new(fragment, context, common))),
            Reply::Stopped => messages.clear(),
            Reply::NeedsSelection => messages.notify("select some cells first: F4 and drag, or Ctrl+A".into()),
            Reply::NeedsName => self.act(Action::Choose(Purpose::Save)),
            Reply::NeedsConsent { path, why } => self.dialog = Some(Dialog::Replace { path, why }),
            Reply::NeedsSaving(tab) => self.dialog = Some(Dialog::Close(tab)),
        }
    }

    fn absorb_event(&mut self, event: Event, context: &egui::Context) {
        match event {
            Event::Notice(text) => self.overlays.messages.notify(text),
            Event::Failed(error) => {
                // It may be the survey that has failed.
                self.is_to_fit = false;
                self.overlays.messages.complain(error.to_string());
            }
            Event::Progress(text) => self.overlays.progress = self.outbox.waiting().map(|_| text),
            Event::Answered(Answer::Object(object)) => self.canvas.pointed.hear(object),
            Event::Answered(Answer::Selection(contents)) => self.canvas.selected.hear(contents),
            Event::Answered(Answer::Future(cells)) => self.canvas.future.hear(cells),
            Event::Answered(Answer::Film(preview)) => self.panels.export.preview.hear(preview),
            Event::ScriptSaid(hint) => self.hear_script(hint, context),
            Event::ScriptAsked(question) => self.ask_for_script(question),
            Event::ScriptEnded(ending) => self.hear_ending(ending),
            Event::Identified { revision, fate } => self.panels.info.hear(revision, fate),
        }
    }

    fn absorb_survey(
        &mut self,
        tab: TabId,
        Survey { version, generation, stats, minimap }: Survey,
        context: &egui::Context,
    ) {
        let Some(known) = self.common.known.get_mut(&tab) else { return };
        known.add_survey(version, generation, stats);
        known.minimap = minimap.map(|(image, area)| Minimap { texture: thumbnails::texture(context, &image), area });
        if tab == self.common.status().id && self.canvas.view.follows {
            self.canvas.view.follow(self.common.interesting());
        }
    }
}
