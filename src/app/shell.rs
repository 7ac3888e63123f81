//! The event loop. It sleeps until there is input or a message from the session, so a paused window uses no CPU.

use super::dialog::Dialog;
use super::screen::Screen;
use super::{Launch, Workbench, order};
use crate::budget::Stop;
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::folders;
use crate::render::{Colouring, Theme};
use crate::session::recovery;
use crate::session::settings::{self, Settings};
use crate::session::worker::{Mailbox, Worker};
use crate::session::{Command, Event, Provenance, Session};
use crate::source::{DEFAULT_SIDE, Request};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Fullscreen, WindowId};

/// Pixels a cell for a soup.
const SOUP_ZOOM: f64 = 4.0;

/// A request from any thread to draw a frame after this long.
struct Wake(Duration);

struct Open {
    /// First, so that unsaved edits are written before the device goes.
    worker: Worker,
    mailbox: Mailbox,
    bench: Workbench,
    input: egui_winit::State,
    /// How many of the session's replies the input is waiting for.
    awaited: usize,
    screen: Screen,
    /// Where the settings are kept, and what that file holds.
    stored: Option<(PathBuf, Settings)>,
    title: String,
}

struct Shell {
    launch: Option<Launch>,
    proxy: EventLoopProxy<Wake>,
    open: Option<Open>,
    failure: Option<Error>,
    due: Option<Instant>,
    stop: Stop,
}

impl Open {
    fn new(event_loop: &ActiveEventLoop, launch: Launch, proxy: EventLoopProxy<Wake>) -> Result<Open> {
        let screen = Screen::new(event_loop, launch.options.adapter.as_deref())?;
        _ = launch.options.device.set(Ok(screen.gpu.clone()));
        let context = egui::Context::default();
        let mailbox = Mailbox::new({
            let proxy = proxy.clone();
            move || _ = proxy.send_event(Wake(Duration::ZERO))
        });
        context.set_request_repaint_callback(move |request| _ = proxy.send_event(Wake(request.delay)));

        let folder = folders::data();
        let file = folder.as_ref().map(|folder| folder.join(settings::FILE));
        let loaded = file
            .as_deref()
            .map(Settings::load)
            .transpose()
            .inspect_err(|error| mailbox.listener()(Event::Error(error.to_string())));
        let stored = file.zip(loaded.ok().flatten());
        let mut settings = stored.as_ref().map(|(_, settings)| settings.clone()).unwrap_or_default();
        launch.path.iter().for_each(|path| settings.add_recent(path));

        // The default soup is smaller where thirty generations a second would be too much.
        let side = match launch.options.engine {
            EngineKind::Reference => 256,
            EngineKind::HashLife => 512,
            EngineKind::Gpu if screen.gpu.is_software() => 1024,
            _ => DEFAULT_SIDE,
        };
        // A soup with no cells is a blank board to draw on.
        let is_soup = launch.opened.is_none() && launch.request.density != Some(0.0);
        let opened = launch.opened.map_or_else(|| launch.request.soup(side), Ok)?;
        let area = crate::export::whole_area(&opened.start.document.grid, opened.start.document.cells.bounds());
        let mut session =
            Session::new(opened.start, &launch.options, settings.history_bytes(), folder.clone(), mailbox.listener())?;
        let Request { rules, size, topology, .. } = launch.request;
        session.finder = rules.finder.clone();
        let is_as_stored = rules.chosen.is_none() && size.is_none() && topology.is_none() && opened.warnings.is_empty();
        launch
            .path
            .iter()
            .for_each(|path| session.link(path, if is_as_stored { Provenance::Opened } else { Provenance::Altered }));
        session.execute(Command::Run(is_soup));

        let mut bench = Workbench::new(session.status(), settings);
        bench.overlays.messages.recoveries = folder.as_deref().map(recovery::left_behind).unwrap_or_default();
        (bench.common.theme_for_now, bench.common.finder) = (launch.theme, rules.finder);
        // The textbook picture has no trails.
        let is_textbook = launch.theme == Some(Theme::Classic) && bench.common.colouring() == Colouring::Trail;
        bench.common.colouring_for_now = is_textbook.then_some(Colouring::State);
        opened.seed.into_iter().for_each(|seed| bench.panels.world.seed = seed.to_string());
        opened.warnings.into_iter().for_each(|warning| mailbox.listener()(Event::Notice(warning)));
        match launch.zoom.or(is_soup.then_some(SOUP_ZOOM)) {
            Some(pixels) => bench.canvas.view.look_at(&area, pixels * screen.window.scale_factor()),
            None => bench.canvas.view.fit(area),
        }
        let (window, most) = (&screen.window, screen.gpu.device.limits().max_texture_dimension_2d as usize);
        let input = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            window,
            Some(window.scale_factor() as f32),
            None,
            Some(most),
        );
        Ok(Open {
            worker: Worker::start(session, mailbox.clone()),
            mailbox,
            bench,
            input,
            awaited: 0,
            screen,
            stored,
            title: String::new(),
        })
    }

    /// Runs the interface on the next part of the input.
    fn pass(&mut self, context: &egui::Context) -> egui::FullOutput {
        let mut input = self.input.take_egui_input(&self.screen.window);
        let taken = if self.awaited > 0 { 0 } else { order::for_one_pass(&input.events) };
        self.input.egui_input_mut().events = input.events.split_off(taken);
        let mut output = context.run_ui(input, |ui| self.bench.ui(ui));
        self.input.handle_platform_output(&self.screen.window, std::mem::take(&mut output.platform_output));
        // On Windows, egui would take Shift+Delete for a cut.
        self.input.set_clipboard_shortcuts(self.bench.is_typing(context));
        self.bench.take_clipboard(|| {
            context.request_repaint();
            self.input.clipboard_text().unwrap_or_default()
        });
        for command in self.bench.outbox.drain(..) {
            self.awaited += usize::from(command.is_awaited());
            self.worker.send(command);
        }
        output
    }

    fn frame(&mut self) -> Result<()> {
        if !self.worker.is_alive() {
            return Err(Error::failed(
                "the simulation has stopped for good; unsaved edits are offered at the next start",
            ));
        }
        let (context, window) = (self.input.egui_ctx().clone(), self.screen.window.clone());
        let mut news = self.mailbox.take();
        if news.events.iter().any(|event| matches!(event, Event::Opened { .. } | Event::Seeded(_))) {
            self.screen.renderer.forget();
        }
        if let Some(frame) = news.frame.take() {
            self.screen.renderer.show(frame, &self.bench.look())?;
        }
        self.awaited -= news.replies;
        self.bench.absorb(news, &context);
        let mut output = self.pass(&context);
        while self.awaited == 0 && !self.input.egui_input().events.is_empty() {
            output.append(self.pass(&context));
        }
        if let Some(Dialog::File(dialog)) = &mut self.bench.dialog {
            dialog.ask_system(&window, &context);
        }
        if std::mem::take(&mut self.bench.wants.full_screen) {
            window.set_fullscreen(window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
        }
        self.worker.want(self.bench.wanted());
        if self.title != self.bench.title() {
            self.title = self.bench.title();
            window.set_title(&self.title);
        }
        // A slider that is still being dragged is saved when it is let go.
        let dragging = context.input(|input| input.pointer.any_down());
        if let Some((file, stored)) =
            self.stored.as_mut().filter(|(_, stored)| *stored != self.bench.common.settings && !dragging)
        {
            *stored = self.bench.common.settings.clone();
            stored.save(file).unwrap_or_else(|error| self.bench.overlays.messages.complain(error.to_string()));
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        self.screen.draw(&self.bench, &shapes, output.textures_delta, output.pixels_per_point)
    }
}

impl Shell {
    fn end(&mut self, event_loop: &ActiveEventLoop, failure: Option<Error>) {
        (self.open, self.failure) = (None, failure);
        event_loop.exit();
    }
}

impl ApplicationHandler<Wake> for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.launch.take().map(|launch| Open::new(event_loop, launch, self.proxy.clone())) {
            Some(Ok(open)) => self.open.insert(open).screen.window.request_redraw(),
            Some(Err(error)) => self.end(event_loop, Some(error)),
            None => {}
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, Wake(delay): Wake) {
        if self.stop.asked().is_some() {
            // Closing writes unsaved edits, however long that takes.
            let _hold = self.stop.hold();
            return self.end(event_loop, Some(Error::interrupted("interrupted")));
        }
        self.due = self.due.into_iter().chain(Instant::now().checked_add(delay)).min();
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(open) = self.open.as_ref().filter(|_| self.due.take_if(|due| *due <= Instant::now()).is_some()) {
            open.screen.window.request_redraw();
        }
        event_loop.set_control_flow(self.due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.end(event_loop, None),
            WindowEvent::RedrawRequested => match open.frame() {
                Ok(()) if !open.bench.wants.quit => {}
                outcome => self.end(event_loop, outcome.err()),
            },
            event if open.input.on_window_event(&open.screen.window, &event).repaint => {
                open.screen.window.request_redraw()
            }
            _ => {}
        }
    }
}

pub fn run(launch: Launch) -> Result<()> {
    let no_display = |_| {
        Error::failed("there is no display to open a window on; set DISPLAY or WAYLAND_DISPLAY, or use `vastlife run`")
    };
    let event_loop = EventLoop::with_user_event().build().map_err(no_display)?;
    let (stop, proxy) = (launch.stop.clone(), event_loop.create_proxy());
    let mut shell =
        Shell { launch: Some(launch), proxy: proxy.clone(), open: None, failure: None, due: None, stop: stop.clone() };
    std::thread::spawn(move || {
        stop.wait();
        _ = proxy.send_event(Wake(Duration::ZERO));
    });
    event_loop.run_app(&mut shell).map_err(|error| Error::failed(format!("the window was lost: {error}")))?;
    shell.failure.map_or(Ok(()), Err)
}
