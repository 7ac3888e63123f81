//! The window: the only place for winit and egui. [`Workbench`] is the whole interface as plain egui, so tests can
//! drive it with no window; `shell` joins it to winit, the GPU and the session's thread.

mod action;
mod bars;
mod canvas;
pub mod dialog;
mod keys;
mod overlays;
mod panels;
mod screen;
mod shell;
mod style;
mod workbench;

pub use shell::run;
pub use workbench::Workbench;

use crate::budget::Stop;
use crate::engine::Options;
use crate::render::Theme;
use crate::source::{Opened, Request};

/// What the command line asks the window to show.
pub struct Launch {
    /// The source, if there is one; otherwise `request` describes a soup.
    pub opened: Option<Opened>,
    pub path: Option<std::path::PathBuf>,
    pub request: Request,
    pub options: Options,
    /// Closes the window.
    pub stop: Stop,
    /// Pixels a cell.
    pub zoom: Option<f64>,
    pub theme: Option<Theme>,
}
