//! The interface's state, and the order in which its parts are laid out.

use super::action::Action;
use super::canvas::Canvas;
use super::dialog::Dialog;
use super::panels::{ExportForm, Library, Panel, WorldForm};
use super::style;
use crate::count;
use crate::engine::Stats;
use crate::geom::Rect;
use crate::render::{Look, Theme};
use crate::rule::Finder;
use crate::session::settings::Settings;
use crate::session::worker::{News, Survey, Wanted};
use crate::session::{Command, Event, Status};
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const NOTICE_TIME: Duration = Duration::from_secs(6);
const MOST_MESSAGES: usize = 3;
const MOST_GRAPH_POINTS: usize = 2000;

/// What only the shell can do.
#[derive(Default)]
pub struct Wants {
    pub clipboard: bool,
    pub full_screen: bool,
    pub quit: bool,
}

pub struct Message {
    pub text: String,
    /// When it goes by itself. An error stays until it is dismissed.
    pub until: Option<Instant>,
}

pub struct Workbench {
    pub status: Status,
    pub stats: Stats,
    pub settings: Settings,
    /// A theme from the command line, which is not saved.
    pub theme_for_now: Option<Theme>,
    pub canvas: Canvas,
    /// Commands for the session.
    pub outbox: Vec<Command>,
    pub wants: Wants,
    /// Files of unsaved edits that earlier windows left.
    pub recoveries: Vec<PathBuf>,
    pub form: WorldForm,
    /// Where a rule that is typed or pasted is looked for.
    pub finder: Finder,
    pub(super) panel: Option<Panel>,
    pub(super) dialog: Option<Dialog>,
    pub(super) library: Library,
    pub(super) export: ExportForm,
    pub(super) messages: Vec<Message>,
    pub(super) help: bool,
    pub(super) hint: bool,
    /// Whether a text field had the keyboard in the last frame.
    pub(super) typing: bool,
    pub(super) go_to: String,
    /// `Some(None)` while the search runs.
    pub(super) fate: Option<Option<Vec<(&'static str, String)>>>,
    pub(super) minimap: Option<(egui::TextureHandle, Rect)>,
    /// Generation and population.
    pub(super) graph: Vec<[f64; 2]>,
    /// Recent generations, with when they were seen.
    seen: VecDeque<(Instant, BigUint)>,
    surveyed: BigUint,
    styled: Option<Theme>,
}

impl Workbench {
    pub fn new(status: Status, settings: Settings) -> Self {
        Self {
            form: WorldForm::new(&status),
            surveyed: status.generation.clone(),
            status,
            stats: Stats::default(),
            settings,
            theme_for_now: None,
            canvas: Canvas::new(),
            outbox: Vec::new(),
            wants: Wants::default(),
            recoveries: Vec::new(),
            finder: Finder::default(),
            panel: None,
            dialog: None,
            library: Library::default(),
            export: ExportForm::default(),
            messages: Vec::new(),
            help: false,
            hint: true,
            typing: false,
            go_to: String::new(),
            fate: None,
            minimap: None,
            graph: Vec::new(),
            seen: VecDeque::new(),
            styled: None,
        }
    }

    pub fn theme(&self) -> Theme {
        self.theme_for_now.unwrap_or(self.settings.theme)
    }

    pub fn look(&self) -> Look {
        let line_width = if self.settings.grid_lines { self.canvas.pixels_per_point.round().max(1.0) } else { 0.0 };
        Look { theme: self.theme(), colouring: self.settings.colouring, line_width, icons: self.settings.icons }
    }

    pub fn wanted(&self) -> Wanted {
        Wanted {
            view: self.canvas.camera.view(&self.status.grid),
            minimap: self.settings.minimap.then(|| self.theme()),
        }
    }

    pub fn title(&self) -> String {
        let Status { path, info, unsaved, running, generation, heading_for, .. } = &self.status;
        let file = path.as_ref().and_then(|path| path.file_name()).map(|name| name.to_string_lossy().into_owned());
        let name: String = file
            .or(info.name.clone())
            .unwrap_or("untitled".into())
            .chars()
            .filter(|c| !c.is_control())
            .take(80)
            .collect();
        let state = match *running || heading_for.is_some() || self.surveyed != *generation {
            true => "running".into(),
            false => {
                format!("generation {}, population {}", count::brief(generation), count::brief(&self.stats.population))
            }
        };
        format!("{name}{} - {state} - vastlife", if *unsaved { "*" } else { "" })
    }

    /// Generations a second, lately.
    pub(super) fn rate(&self) -> Option<f64> {
        let ((then, first), (now, last)) =
            self.seen.front().zip(self.seen.back()).filter(|(first, last)| first.1 < last.1)?;
        Some((last - first).to_f64()? / (*now - *then).as_secs_f64())
    }

    fn add_message(&mut self, text: String, until: Option<Instant>) {
        self.messages.retain(|message| message.text != text);
        self.messages.push(Message { text, until });
        self.messages.drain(..self.messages.len().saturating_sub(MOST_MESSAGES));
    }

    pub fn notify(&mut self, text: String) {
        self.add_message(text, Some(Instant::now() + NOTICE_TIME));
    }

    pub fn complain(&mut self, text: String) {
        self.add_message(text, None);
    }

    fn absorb_survey(&mut self, Survey { generation, stats, minimap }: Survey, context: &egui::Context) {
        let point = [&generation, &stats.population].map(count::float);
        self.graph.truncate(self.graph.partition_point(|earlier| earlier[0] < point[0]));
        self.graph.push(point);
        if self.graph.len() > MOST_GRAPH_POINTS {
            self.graph = self.graph.iter().copied().step_by(2).collect();
        }
        self.minimap = minimap.map(|(image, area)| {
            let image = egui::ColorImage::from_rgb([image.width as usize, image.height as usize], &image.rgb());
            (
                context.load_texture(
                    "minimap",
                    image,
                    egui::TextureOptions {
                        magnification: egui::TextureFilter::Nearest,
                        ..egui::TextureOptions::LINEAR
                    },
                ),
                area,
            )
        });
        (self.surveyed, self.stats) = (generation, stats);
        if self.canvas.follows {
            self.canvas.follow(self.interesting());
        }
    }

    /// Takes in the session's news.
    pub fn absorb(&mut self, news: News, context: &egui::Context) {
        if let Some(status) = news.status {
            if (&status.rule, status.grid) != (&self.status.rule, self.status.grid) {
                self.canvas.pen = self.canvas.pen.min((status.rule.states() - 1) as u8);
                self.form.show(&status);
                self.canvas.selection = None;
            }
            if self.seen.back().is_none_or(|(_, generation)| *generation != status.generation) {
                self.seen.push_back((Instant::now(), status.generation.clone()));
            }
            while self.seen.len() > 2 && self.seen[1].0.elapsed() > Duration::from_secs(1)
                || (!status.running && !self.seen.is_empty())
            {
                self.seen.pop_front();
            }
            self.status = status;
        }
        for event in news.events {
            match event {
                Event::Notice(text) => self.notify(text),
                Event::Error(text) => self.complain(text),
                Event::Copied(text) => context.copy_text(text),
                Event::Picked(state) => self.canvas.picked(state),
                Event::Opened { area, path } => {
                    path.iter().for_each(|path| self.settings.add_recent(path));
                    (self.canvas.selection, self.fate) = (None, None);
                    self.messages.clear();
                    self.graph.clear();
                    self.canvas.fit(area);
                }
                Event::Seeded(seed) => (self.form.seed, self.fate) = (seed.to_string(), None),
                Event::Saved(path) => {
                    self.settings.add_recent(&path);
                    self.notify(format!("saved {}", path.display()));
                }
                Event::NeedsName => self.act(Action::SaveAs),
                Event::NeedsConsent { path, why } => self.dialog = Some(Dialog::Replace { path, why }),
                Event::Identified(fields) => self.fate = Some(Some(fields)),
            }
        }
        news.survey.into_iter().for_each(|survey| self.absorb_survey(survey, context));
    }

    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let context = ui.ctx().clone();
        if self.styled.replace(self.theme()) != Some(self.theme()) {
            style::apply(&context, self.theme());
            ui.set_style(context.global_style());
        }
        self.read_keys(&context);
        if let Some(path) = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_path_buf()))
        {
            self.act(Action::Do(Command::Open(path)));
        }
        egui::Panel::top("toolbar").show(ui, |ui| self.toolbar(ui));
        egui::Panel::bottom("status").show(ui, |ui| self.status_line(ui));
        if let Some(panel) = self.panel {
            egui::Panel::right("side").resizable(false).exact_size(320.0).show(ui, |ui| self.side_panel(panel, ui));
        }
        self.canvas.camera.hexagonal = self.status.rule.is_hexagonal();
        let area = egui::CentralPanel::no_frame()
            .show(ui, |ui| {
                self.canvas.ui(ui, &self.status.grid, &self.theme().palette_for(&self.status.rule), &mut self.outbox)
            })
            .inner;
        self.hint &= !context.input(|input| input.pointer.any_click() || input.pointer.is_decidedly_dragging());
        self.overlays(&context, area);
        self.show_dialog(&context);
        self.typing = context.text_edit_focused();
        if !self.typing && self.dialog.is_none() {
            context.memory_mut(|memory| memory.focused().into_iter().for_each(|id| memory.surrender_focus(id)));
        }
    }
}
