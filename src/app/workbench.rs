//! The parts of the interface, the session's events that each is given, and the order in which they are laid out.

use super::action::Action;
use super::canvas::Canvas;
use super::common::Common;
use super::dialog::Dialog;
use super::overlays::{Minimap, Overlays};
use super::panels::Panels;
use super::status_line::StatusLine;
use super::toolbar::Toolbar;
use super::{keys, style, thumbnails};
use crate::count;
use crate::folders::name_of;
use crate::render::{Look, Theme};
use crate::session::questions::Answer;
use crate::session::settings::Settings;
use crate::session::worker::{News, Survey, Wanted};
use crate::session::{Command, Event, Status};
use num_bigint::BigUint;

/// What the system's clipboard is wanted for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clipboard {
    Paste,
    Open,
}

/// What only the shell can do.
#[derive(Default)]
pub struct ShellRequests {
    pub clipboard: Option<Clipboard>,
    pub full_screen: bool,
    pub quit: bool,
}

pub struct Workbench {
    pub common: Common,
    pub canvas: Canvas,
    pub panels: Panels,
    pub overlays: Overlays,
    pub dialog: Option<Dialog>,
    toolbar: Toolbar,
    status_line: StatusLine,
    /// Commands for the session.
    pub outbox: Vec<Command>,
    pub wants: ShellRequests,
    /// Whether a text field had the keyboard in the last frame.
    is_typing: bool,
    /// The generation that the statistics are of.
    surveyed: BigUint,
    styled: Option<Theme>,
}

impl Workbench {
    pub fn new(status: Status, settings: Settings) -> Self {
        let (stats, theme_for_now, colouring_for_now, finder, thumbnails, actions) = Default::default();
        let (overlays, dialog, toolbar, status_line, outbox, wants) = Default::default();
        Self {
            panels: Panels::new(&status),
            surveyed: status.generation.clone(),
            common: Common { status, stats, settings, theme_for_now, colouring_for_now, finder, thumbnails, actions },
            canvas: Canvas::new(),
            overlays,
            dialog,
            toolbar,
            status_line,
            outbox,
            wants,
            is_typing: false,
            styled: None,
        }
    }

    pub fn look(&self) -> Look {
        self.common.look(self.canvas.view.density.round().max(1.0))
    }

    pub fn wanted(&self) -> Wanted {
        Wanted {
            view: self.canvas.view.camera.view(&self.common.status.grid),
            look: self.look(),
            minimap: self.common.settings.minimap.then(|| self.common.theme()),
        }
    }

    /// Whether the keys belong to a text field, a menu or a dialog.
    pub fn is_typing(&self, context: &egui::Context) -> bool {
        self.is_typing || self.dialog.is_some() || egui::Popup::is_any_open(context)
    }

    pub fn title(&self) -> String {
        let Status { path, info, unsaved, generation, .. } = &self.common.status;
        let file = path.as_deref().map(name_of);
        let name: String = file
            .or(info.name.clone())
            .unwrap_or("untitled".into())
            .chars()
            .filter(|c| !c.is_control())
            .take(80)
            .collect();
        let state = match self.common.is_moving() || self.surveyed != *generation {
            true => "running".into(),
            false => {
                format!(
                    "generation {}, population {}",
                    count::brief(generation),
                    count::brief(&self.common.stats.population)
                )
            }
        };
        format!("{name}{} - {state} - vastlife", if *unsaved { "*" } else { "" })
    }

    /// Gives the system clipboard's text to whatever wanted it.
    pub fn take_clipboard(&mut self, text: impl FnOnce() -> String) {
        match self.wants.clipboard.take() {
            Some(Clipboard::Paste) => self.act(Action::PasteText(text())),
            Some(Clipboard::Open) => self.outbox.push(Command::OpenText(text())),
            None => {}
        }
    }

    fn absorb_survey(&mut self, Survey { generation, stats, minimap }: Survey, context: &egui::Context) {
        self.overlays.graph.add(&generation, &stats.population);
        self.overlays.minimap =
            minimap.map(|(image, area)| Minimap { texture: thumbnails::texture(context, &image), area });
        (self.surveyed, self.common.stats) = (generation, stats);
        if self.canvas.view.follows {
            self.canvas.view.follow(self.common.interesting());
        }
    }

    fn absorb_event(&mut self, event: Event, context: &egui::Context) {
        let Self { common, canvas, panels, overlays, .. } = self;
        match event {
            Event::Notice(text) => overlays.messages.notify(text),
            Event::Error(text) => overlays.messages.complain(text),
            Event::Copied(text) => {
                // What the session wrote is read back with no error, and the system has the copy in any case.
                _ = self.read_clip(&text);
                context.copy_text(text);
            }
            Event::PickedUp { clip, stays } => {
                let at = canvas.hovered.clone().unwrap_or(canvas.view.camera.centre.clone());
                canvas.hand.take(clip, at, stays);
            }
            Event::Picked(state) => canvas.picked(state),
            Event::Shrunk(None) => overlays.messages.notify("the selection is empty".into()),
            Event::Shrunk(area) => {
                canvas.selection.area = area;
                self.act(Action::FitSelection);
            }
            Event::Extent(area) => {
                canvas.selection.area = area.or_else(|| common.status.grid.is_finite().then(|| common.whole()))
            }
            Event::Answered(Answer::Object(object)) => canvas.pointed.hear(object),
            Event::Answered(Answer::Selection(contents)) => canvas.selection.contents.hear(contents),
            Event::Answered(Answer::Future(cells)) => canvas.hand.future.hear(cells),
            Event::Answered(Answer::Film(film_preview)) => panels.export.preview.hear(film_preview),
            Event::Opened { area, path } => {
                path.iter().for_each(|path| common.settings.add_recent(path));
                (canvas.selection.area, panels.info, overlays.graph) = Default::default();
                overlays.messages.clear();
                canvas.view.fit(area);
            }
            Event::Seeded(seed) => (panels.world.seed, panels.info) = (seed.to_string(), Default::default()),
            Event::Saved(path) => {
                common.settings.add_recent(&path);
                overlays.messages.notify(format!("saved {}", path.display()));
            }
            Event::Recoveries(files) if files.is_empty() => overlays.messages.notify("there is no unsaved work".into()),
            Event::Recoveries(files) => overlays.messages.recoveries = files,
            Event::NeedsName => self.act(Action::SaveAs),
            Event::NeedsConsent { path, why } => self.dialog = Some(Dialog::Replace { path, why }),
            Event::Identified(fields) => panels.info.hear(fields),
        }
    }

    /// Takes in the session's news.
    pub fn absorb(&mut self, news: News, context: &egui::Context) {
        if let Some(status) = news.status {
            if (&status.rule, status.grid) != (&self.common.status.rule, self.common.status.grid) {
                self.canvas.pen = self.canvas.pen.min((status.rule.states() - 1) as u8);
                self.panels.world.show(&status);
                self.canvas.selection.area = None;
            }
            self.status_line.note(&status);
            self.common.status = status;
        }
        news.events.into_iter().for_each(|event| self.absorb_event(event, context));
        news.survey.into_iter().for_each(|survey| self.absorb_survey(survey, context));
    }

    fn read_input(&mut self, context: &egui::Context) {
        if !self.is_typing(context) {
            keys::read(context, |action| {
                self.overlays.has_begun = true;
                self.act(action);
                self.dialog.is_none()
            });
        }
        if let Some(path) = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_path_buf()))
        {
            self.act(if path.is_dir() { Action::AddFolder(path) } else { Action::Do(Command::Open(path)) });
        }
    }

    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let (context, theme) = (ui.ctx().clone(), self.common.theme());
        if self.styled.replace(theme) != Some(theme) {
            style::apply(&context, theme);
            ui.set_style(context.global_style());
        }
        self.read_input(&context);
        let Self { common, canvas, panels, .. } = self;
        egui::Panel::top("toolbar").show(ui, |ui| self.toolbar.ui(ui, common, canvas, panels.open));
        egui::Panel::bottom("status").show(ui, |ui| self.status_line.ui(ui, common, canvas));
        panels.show(ui, common, canvas);
        let area = egui::CentralPanel::no_frame().show(ui, |ui| canvas.ui(ui, common)).inner;
        self.overlays.show(&context, area, canvas, common);
        self.dialog = self.dialog.take().and_then(|dialog| dialog.show(&context, common));
        if common.actions.iter().any(|action| !matches!(action, Action::Do(_))) {
            context.request_repaint();
        }
        self.act_on_requests();
        self.canvas.ask(&mut self.common);
        self.act_on_requests();
        self.common.thumbnails.tend(&self.common.finder, &context);
        context.set_zoom_factor(self.common.settings.text_size);
        self.is_typing = context.text_edit_focused();
        if !self.is_typing && self.dialog.is_none() {
            context.memory_mut(|memory| memory.focused().into_iter().for_each(|id| memory.surrender_focus(id)));
        }
    }
}
