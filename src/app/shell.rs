//! The event loop. It sleeps until there is input or a message from the session, so a paused window uses no CPU.

use super::dialog::Dialog;
use super::painter::Widgets;
use super::screen::Screen;
use super::settings_file::SettingsFile;
use super::{Launch, Workbench};
use crate::budget::Stop;
use crate::error::{Error, Result};
use crate::folders;
use crate::session::Host;
use crate::session::news::Mailbox;
use crate::session::pump::Pump;
use crate::session::worker::Worker;
use web_time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Fullscreen, WindowId};

/// A request from any thread to draw a frame after this long.
struct Wake(Duration);

struct Open {
    /// First, so that unsaved edits are written before the device goes.
    worker: Worker,
    mailbox: Mailbox,
    bench: Workbench,
    input: egui_winit::State,
    screen: Screen,
    settings: SettingsFile,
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
        let settings = SettingsFile::load(folder.as_deref(), &mailbox);
        let (session, bench) = launch.start(Host::with_threads(folder, mailbox.clone()), settings.settings())?;

        let window = &screen.window;
        let density = Some(window.scale_factor() as f32);
        let longest_side = Some(screen.gpu.device.limits().max_texture_dimension_2d as usize);
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, window, density, None, longest_side);
        Ok(Open {
            worker: Worker::start(Pump::new(session)),
            mailbox,
            bench,
            input,
            screen,
            settings,
            title: String::new(),
        })
    }

    /// Does what the interface has asked of the system.
    fn serve_requests(&mut self, context: &egui::Context) {
        let window = &self.screen.window;
        // On Windows, egui would take Shift+Delete for a cut.
        self.input.set_clipboard_shortcuts(self.bench.is_typing(context));
        self.bench.take_clipboard(|| self.input.clipboard_text().unwrap_or_default());
        if let Some(Dialog::File(dialog)) = &mut self.bench.dialog {
            dialog.ask_system(window, context);
        }
        if std::mem::take(&mut self.bench.wants.full_screen) {
            window.set_fullscreen(window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
        }
        if self.title != self.bench.title() {
            self.title = self.bench.title();
            window.set_title(&self.title);
        }
        self.settings.update(&mut self.bench, context);
    }

    fn frame(&mut self) -> Result<()> {
        if !self.worker.is_alive() {
            return Err(Error::failed("the simulation has stopped for good; the tabs come back at the next start"));
        }
        let context = self.input.egui_ctx().clone();
        let mut news = self.mailbox.take();
        let frames = std::mem::take(&mut news.frames);
        self.bench.absorb(news, &context);
        self.screen.painter.show(frames, &self.bench)?;
        let mut input = self.input.take_egui_input(&self.screen.window);
        self.bench.take_input(&context, &mut input.events);
        let output = context.run_ui(input, |ui| self.bench.ui(ui));
        self.input.handle_platform_output(&self.screen.window, output.platform_output);
        self.serve_requests(&context);
        self.bench.outbox.take().into_iter().for_each(|message| self.worker.send(message));
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let widgets = Widgets { shapes, textures: output.textures_delta, pixels_per_point: output.pixels_per_point };
        self.screen.draw(&self.bench, widgets)
    }
}

impl Shell {
    fn end(&mut self, event_loop: &ActiveEventLoop, failure: Option<Error>) {
        self.open = None;
        self.failure = failure;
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
    let stop = launch.stop.clone();
    let proxy = event_loop.create_proxy();
    let mut shell =
        Shell { launch: Some(launch), proxy: proxy.clone(), open: None, failure: None, due: None, stop: stop.clone() };
    std::thread::spawn(move || {
        stop.wait();
        _ = proxy.send_event(Wake(Duration::ZERO));
    });
    event_loop.run_app(&mut shell).map_err(|error| Error::failed(format!("the window was lost: {error}")))?;
    shell.failure.map_or(Ok(()), Err)
}
