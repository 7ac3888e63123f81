//! A session and its interface, for a page to turn and to draw.

use super::input::{FrameInput, Translator};
use super::stage::engine_named;
use super::{Stage, parsed};
use crate::app::painter::{Painter, Widgets};
use crate::app::settings_file::SettingsFile;
use crate::app::{Launch, Workbench};
use crate::budget::Stop;
use crate::catalogue;
use crate::engine::Options;
use crate::error::Result;
use crate::session::news::{Mailbox, Message};
use crate::session::pump::Pump;
use crate::session::settings::Settings;
use crate::session::{Event, Host, link};
use crate::source::{Opened, Request};
use serde::Serialize;
use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use web_time::{Duration, Instant};

/// The folder of the settings and the tabs.
const KEPT: &str = "kept";
/// A page may be left at any moment, with no time to write, so edits are kept sooner than on a desktop.
const RECOVERY_DELAY: Duration = Duration::from_millis(40);

/// The interface. It is never suspended.
struct Face {
    bench: Workbench,
    context: egui::Context,
    painter: Painter,
    translator: Translator,
    settings: SettingsFile,
}

/// The window, or an embedded pattern.
pub struct View {
    stage: Rc<Stage>,
    /// It stays borrowed while its fiber is suspended.
    pump: RefCell<Pump>,
    inbox: RefCell<Vec<Message>>,
    mailbox: Mailbox,
    face: RefCell<Face>,
}

/// What the page's script is told after a frame. `Output` in `bindings/web/site/view.js` is the other end.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    title: String,
    /// As egui names it.
    cursor: String,
    copied: Option<String>,
    /// Whether a text field has the keyboard.
    is_typing: bool,
    wants_clipboard: bool,
    wants_files: bool,
    wants_full_screen: bool,
    has_messages: bool,
    generation: String,
    population: String,
    engine: &'static str,
    is_moving: bool,
    /// Whether all that was asked for has been done, and counted.
    is_settled: bool,
    /// The latest error on show.
    error: Option<String>,
}

impl Stage {
    /// The options for the engine of that name. One that needs a device gives way to `auto` if there is none.
    fn options_for(&self, engine: &str, mailbox: &Mailbox) -> Result<Options> {
        let engine = engine_named(engine)?;
        match &self.lack {
            Some(why) if engine.needs_device() => {
                mailbox.tell(Event::Notice(format!("{why}, so this runs on the CPU")));
                Ok(self.options())
            }
            _ => Ok(self.options().with_engine(engine)),
        }
    }
}

fn mailbox(redraw: impl Fn(Duration) + Send + Sync + 'static) -> Mailbox {
    Mailbox::new(move || redraw(Duration::ZERO))
}

fn launch(opened: Option<Opened>, options: Options) -> Launch {
    Launch { opened, path: None, request: Request::default(), options, stop: Stop::default(), zoom: None, theme: None }
}

/// The world in an element: a link, a built-in pattern's name, or a file.
pub(super) fn embedded_world(bytes: &[u8], name: &str) -> Result<Opened> {
    let request = Request::default();
    let text = str::from_utf8(bytes).unwrap_or_default().trim();
    if link::is_link(text) {
        return link::open(text, &request);
    }
    let built_in = Some(text).filter(|text| !text.contains(['\n', '.'])).and_then(catalogue::find);
    request.place(built_in.map_or_else(|| request.reading().bytes(bytes, name), |entry| entry.read(&request.rules))?)
}

impl View {
    fn start(
        stage: &Rc<Stage>,
        launch: Launch,
        folder: Option<PathBuf>,
        mailbox: Mailbox,
        redraw: impl Fn(Duration) + Send + Sync + 'static,
    ) -> Result<View> {
        let settings = SettingsFile::load(folder.as_deref(), &mailbox);
        let host = Host { ledger: stage.ledger.clone(), ..Host::with_threads(folder, mailbox.clone()) };
        let (mut session, bench) = launch.start(host, settings.settings())?;
        session.machine.recovery_delay = RECOVERY_DELAY;
        let context = egui::Context::default();
        context.set_request_repaint_callback(move |request| redraw(request.delay));
        let face = Face { bench, context, painter: stage.painter(), translator: Translator::default(), settings };
        let pump = Pump::new(session).into();
        Ok(View { stage: stage.clone(), pump, inbox: RefCell::default(), mailbox, face: face.into() })
    }

    /// The whole window, with the tabs of earlier visits and the world of a `link`. `site` is the page's address, and
    /// `redraw` asks for a frame after so long. It must run in a fiber.
    pub fn window(
        stage: &Rc<Stage>,
        site: String,
        link: Option<String>,
        engine: &str,
        redraw: impl Fn(Duration) + Clone + Send + Sync + 'static,
    ) -> Result<View> {
        let mailbox = mailbox(redraw.clone());
        let complain = |error| mailbox.tell(Event::Failed(error));
        let options = stage.options_for(engine, &mailbox).map_err(complain).unwrap_or_else(|()| stage.options());
        let start = |opened| {
            View::start(stage, launch(opened, options.clone()), Some(KEPT.into()), mailbox.clone(), redraw.clone())
        };
        let linked = link.map(|link| start(Some(link::open(&link, &Request::default())?)));
        let view = linked.and_then(|view| view.map_err(complain).ok()).map_or_else(|| start(None), Ok)?;
        view.face.borrow_mut().bench.common.own_site = Some(site);
        stage.lack.iter().for_each(|why| mailbox.tell(Event::Notice(format!("{why}, so this runs on the CPU"))));
        Ok(view)
    }

    /// A pattern alone, which cannot be edited. `name` opens each error. It must run in a fiber.
    pub fn embedded(
        stage: &Rc<Stage>,
        bytes: &[u8],
        name: &str,
        engine: &str,
        redraw: impl Fn(Duration) + Clone + Send + Sync + 'static,
    ) -> Result<View> {
        let mailbox = mailbox(redraw.clone());
        let launch = launch(Some(embedded_world(bytes, name)?), stage.options_for(engine, &mailbox)?);
        let mut view = View::start(stage, launch, None, mailbox, redraw)?;
        let common = &mut view.face.get_mut().bench.common;
        common.is_embedded = true;
        common.settings = Settings::bare();
        Ok(view)
    }

    /// Turns the session, and returns how long it may rest if no message comes. It must run in a fiber.
    pub fn turn(&self) -> Option<Duration> {
        let due = self.pump.borrow_mut().turn(self.inbox.take())?;
        Some(due.saturating_duration_since(Instant::now()))
    }

    /// Whether leaving the page now could lose an edit.
    pub fn has_edits_to_keep(&self) -> bool {
        let is_unsaved = self.face.borrow().bench.common.overview.tabs.iter().any(|tab| tab.unsaved);
        self.pump.try_borrow().map_or(is_unsaved, |pump| pump.session.has_edits_to_keep())
    }

    /// Writes what is waiting to be kept. It must run in a fiber, between turns.
    pub fn keep(&self) {
        self.pump.borrow_mut().session.keep_now();
    }

    /// Stops all tabs and keeps them. It must run in a fiber, between turns.
    pub fn close(&self) {
        self.pump.borrow_mut().session.close();
    }

    /// Takes a frame's input as JSON, draws on the stage's canvas, and returns its output as JSON.
    pub fn frame(&self, input: &str) -> Result<String> {
        let input: FrameInput = parsed(input)?;
        let face = &mut *self.face.borrow_mut();
        let size = input.size.map(|pixels| pixels.clamp(1, self.stage.longest_side()));
        let is_seen = input.is_seen;
        let mut news = self.mailbox.take();
        let frames = std::mem::take(&mut news.frames);
        face.bench.absorb(news, &face.context);
        let shown = face.painter.show(frames, &face.bench);
        let (widgets, platform) = face.lay_out(input, size, self.stage.longest_side());
        self.inbox.borrow_mut().extend(face.bench.outbox.take());

        let target = is_seen.then(|| self.stage.target(size, face.bench.common.is_embedded)).transpose();
        let (target, failure) = target.map_or_else(|error| (None, Err(error)), |target| (target.flatten(), shown));
        face.painter.draw(target.as_ref().map(|target| &target.texture), &face.bench, widgets);
        target.into_iter().for_each(|target| self.stage.gpu.queue.present(target));
        if let Err(error) = failure.and(self.stage.gpu.check()) {
            face.bench.overlays.messages.complain(error.to_string());
        }
        let output = face.output(platform, !self.inbox.borrow().is_empty());
        Ok(serde_json::json!(output).to_string())
    }
}

impl Face {
    fn lay_out(&mut self, input: FrameInput, size: [u32; 2], longest_side: u32) -> (Widgets, egui::PlatformOutput) {
        let Face { bench, context, translator, .. } = self;
        let text_size = context.zoom_factor();
        let points = egui::Vec2::from(size.map(|pixels| pixels as f32)) / (input.density * text_size);
        let mut raw = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points)),
            max_texture_side: Some(longest_side as usize),
            time: Some(input.seconds),
            ..Default::default()
        };
        raw.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(input.density);
        for input in input.events {
            match translator.take(input, bench, text_size) {
                Ok(event) => raw.events.extend(event),
                Err(error) => bench.overlays.messages.complain(error.to_string()),
            }
        }
        bench.take_input(context, &mut raw.events);
        let output = context.run_ui(raw, |ui| bench.ui(ui));
        self.settings.update(bench, context);
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let widgets = Widgets { shapes, textures: output.textures_delta, pixels_per_point: output.pixels_per_point };
        (widgets, output.platform_output)
    }

    fn output(&mut self, platform: egui::PlatformOutput, has_messages: bool) -> Output {
        let copied = platform.commands.into_iter().rev().find_map(|command| match command {
            egui::OutputCommand::CopyText(text) => Some(text),
            _ => None,
        });
        copied.iter().for_each(|text| self.translator.copied.clone_from(text));
        let wants_files = std::mem::take(&mut self.bench.wants.files);
        let wants_full_screen = std::mem::take(&mut self.bench.wants.full_screen);
        let bench = &self.bench;
        let status = bench.common.status();
        let is_counted =
            if status.running { bench.common.known().surveyed.is_some() } else { bench.common.is_surveyed() };
        let error = bench.overlays.messages.last_error().map(String::from);
        Output {
            title: bench.title(),
            cursor: format!("{:?}", platform.cursor_icon),
            copied,
            is_typing: platform.ime.is_some(),
            wants_clipboard: bench.wants.clipboard.is_some(),
            wants_files,
            wants_full_screen,
            has_messages,
            generation: status.generation.to_string(),
            population: bench.common.stats().population.to_string(),
            engine: status.engine.name(),
            is_moving: status.is_moving(),
            is_settled: bench.has_heard_back() && status.heading_for.is_none() && (is_counted || error.is_some()),
            error,
        }
    }
}
