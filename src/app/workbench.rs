//! The parts of the interface, and the order in which they are laid out.

use super::action::Action;
use super::canvas::Canvas;
use super::common::Common;
use super::dialog::Dialog;
use super::input::Input;
use super::known::Known;
use super::outbox::Outbox;
use super::overlays::{self, Overlays};
use super::panels::{Panel, Panels};
use super::scripts::Scripts;
use super::status_line::StatusLine;
use super::thumbnails::Thumbnails;
use super::toolbar::Toolbar;
use super::{style, tab_bar};
use crate::count;
use crate::render::Theme;
use crate::rule::Finder;
use crate::session::news::Wanted;
use crate::session::settings::Settings;
use crate::session::{Layout, Memory, OnHand, OnTabs, Overview, Source, TabId};

/// What the system's clipboard is wanted for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clipboard {
    Paste,
    Open,
    Script,
}

/// What only the shell can do.
#[derive(Default)]
pub struct ShellRequests {
    pub clipboard: Option<Clipboard>,
    /// The browser's picker.
    pub files: bool,
    pub full_screen: bool,
    pub quit: bool,
}

/// What decides where things are, and so what a click lands on.
#[derive(PartialEq)]
struct Placing {
    current: TabId,
    tabs: usize,
    layout: Layout,
    panel: Option<Panel>,
    dialog: Option<std::mem::Discriminant<Dialog>>,
    shows_help: bool,
    text_size: f32,
}

pub struct Workbench {
    pub common: Common,
    pub canvas: Canvas,
    pub panels: Panels,
    pub overlays: Overlays,
    pub dialog: Option<Dialog>,
    pub(super) scripts: Scripts,
    toolbar: Toolbar,
    pub(super) status_line: StatusLine,
    pub(super) input: Input,
    pub outbox: Outbox,
    pub wants: ShellRequests,
    /// The tab that is to be closed once it has been saved.
    pub(super) closing: Option<TabId>,
    /// Whether the view is to be fitted once the world has been surveyed.
    pub(super) is_to_fit: bool,
    /// Whether a text field had the keyboard in the last frame.
    is_typing: bool,
    /// What the last frame was laid out for, and for how many frames that has been so.
    placed: Option<(Placing, u32)>,
    styled: Option<Theme>,
}

impl Workbench {
    pub fn new(overview: Overview, memory: Memory, settings: Settings) -> Self {
        let common = Common {
            known: overview.tabs.iter().map(|status| (status.id, Known::new(status))).collect(),
            overview,
            settings,
            theme_for_now: None,
            colouring_for_now: None,
            own_site: None,
            is_embedded: false,
            is_touched: false,
            finder: Finder::default(),
            thumbnails: Thumbnails::new(memory),
            actions: Vec::new(),
            questions: Vec::new(),
        };
        Self {
            canvas: Canvas::new(&common),
            panels: Panels::new(common.status()),
            common,
            overlays: Overlays::default(),
            dialog: None,
            scripts: Scripts::default(),
            toolbar: Toolbar::default(),
            status_line: StatusLine::default(),
            input: Input::default(),
            outbox: Outbox::default(),
            wants: ShellRequests::default(),
            closing: None,
            is_to_fit: false,
            is_typing: false,
            placed: None,
            styled: None,
        }
    }

    /// Whether the keys belong to a text field, a menu or a dialog.
    pub fn is_typing(&self, context: &egui::Context) -> bool {
        self.is_typing || self.dialog.is_some() || egui::Popup::is_any_open(context)
    }

    fn placing(&self) -> Placing {
        Placing {
            current: self.common.status().id,
            tabs: self.common.overview.tabs.len(),
            layout: self.common.overview.layout,
            panel: self.panels.open,
            dialog: self.dialog.as_ref().map(std::mem::discriminant),
            shows_help: self.overlays.shows_help,
            text_size: self.common.settings.text_size,
        }
    }

    /// Whether things are where the last frame put them. egui takes two frames to place a new area.
    pub(super) fn is_placed(&self) -> bool {
        let is_laid_out =
            self.placed.as_ref().is_some_and(|(placed, frames)| *placed == self.placing() && *frames >= 2);
        is_laid_out && self.wants.clipboard.is_none() && !self.canvas.view.is_aiming()
    }

    /// Whether there is nothing more to hear from the session of what the user has done.
    pub(super) fn has_heard_back(&self) -> bool {
        self.outbox.waiting().is_none() && !self.is_to_fit
    }

    /// Whether no input and no command is still on its way.
    pub fn is_idle(&self) -> bool {
        self.input.is_empty() && self.is_placed() && self.has_heard_back()
    }

    pub fn title(&self) -> String {
        let status = self.common.status();
        let known = self.common.known();
        let state = match status.is_moving() || !self.common.is_surveyed() {
            true => "running".into(),
            false => {
                let population = count::brief(&known.stats.population);
                format!("generation {}, population {population}", count::brief(&status.generation))
            }
        };
        let state = self.common.overview.script.as_ref().map_or(state, |name| format!("running {name}"));
        let name = self.scripts.title.clone().unwrap_or_else(|| status.name());
        format!("{name}{} - {state} - vastlife", if status.unsaved { "*" } else { "" })
    }

    /// Gives the system clipboard's text to whatever wanted it.
    pub fn take_clipboard(&mut self, text: impl FnOnce() -> String) {
        match self.wants.clipboard.take() {
            Some(Clipboard::Paste) => self.act(Action::send(OnHand::PickUp(Source::Text(text())))),
            Some(Clipboard::Open) => self.act(Action::send(OnTabs::Open(Source::Text(text())))),
            Some(Clipboard::Script) => self.launch_script(text()),
            None => {}
        }
    }

    /// Whether there is only the soup or the empty world that a window starts with.
    #[cfg(target_family = "wasm")]
    pub(super) fn shows_placeholder(&self) -> bool {
        let status = self.common.status();
        let is_anonymous = status.path.is_none() && status.info.name.is_none() && status.selection.is_none();
        let is_soup_or_empty = status.running || self.common.stats().bounds.is_none();
        status.is_untouched && is_anonymous && is_soup_or_empty && !self.is_typing && self.dialog.is_none()
    }

    fn take_dropped_files(&mut self, context: &egui::Context) {
        let dropped = context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
        self.act(Action::OpenFiles(dropped));
    }

    fn lay_out(&mut self, ui: &mut egui::Ui) {
        let context = ui.ctx().clone();
        let placing = self.placing();
        let frames = self.placed.take().filter(|(placed, _)| *placed == placing).map_or(0, |(_, frames)| frames);
        self.placed = Some((placing, frames.saturating_add(1)));
        let Self { common, canvas, panels, .. } = self;
        if !common.is_embedded {
            egui::Panel::top("toolbar").show(ui, |ui| {
                tab_bar::ui(ui, common, canvas);
                self.toolbar.ui(ui, common, canvas, panels.open);
            });
            egui::Panel::bottom("status").show(ui, |ui| self.status_line.ui(ui, common, canvas));
            panels.show(ui, common, canvas);
        }
        let area = egui::CentralPanel::no_frame().show(ui, |ui| canvas.ui(ui, common)).inner;
        self.overlays.show(&context, area, canvas, common, self.outbox.waiting());
        if let Some(name) = common.overview.script.clone() {
            overlays::show_script(&context, area, &name, &self.scripts.status, common);
        }
        if let Some(dialog) = self.dialog.take() {
            self.dialog = dialog.show(&context, common, canvas);
        }
    }

    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let context = ui.ctx().clone();
        let theme = self.common.theme();
        if self.styled.replace(theme) != Some(theme) {
            style::apply(&context, theme);
            ui.set_style(context.global_style());
        }
        self.take_dropped_files(&context);
        self.lay_out(ui);
        if !self.common.actions.is_empty() {
            context.request_repaint();
        }
        self.canvas.ask(&mut self.common);
        self.act_on_requests();
        let has_script = self.common.overview.script.is_some();
        self.outbox.want(Wanted {
            panes: self.canvas.panes(&self.common).into_iter().map(|shown| shown.pane).collect(),
            minimap: self.common.settings.minimap.then(|| self.common.look(1.0).theme),
            graph: self.common.settings.graph,
            pointer: self.canvas.hovered.clone().filter(|_| has_script),
            pen: has_script.then_some(self.canvas.pen),
        });
        self.common.thumbnails.tend(&self.common.finder, &context);
        context.set_zoom_factor(self.common.settings.text_size);
        self.is_typing = context.text_edit_focused();
        if !self.is_typing && self.dialog.is_none() {
            context.memory_mut(|memory| memory.focused().into_iter().for_each(|id| memory.surrender_focus(id)));
        }
        // A tab stays open if its save has failed, or the user has thought better of it.
        if self.dialog.is_none() && self.outbox.waiting().is_none() {
            self.closing = None;
        }
        // The session's reply brings a frame by itself.
        if !self.is_idle() && self.has_heard_back() {
            context.request_repaint();
        }
    }
}
