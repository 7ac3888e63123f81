//! The window: the only place for winit and egui. [`Workbench`] is the whole interface as plain egui, so tests can
//! drive it with no window; `shell` joins it to winit, the GPU and the session's thread.
//!
//! Each part of the interface owns its state. It reads the world from `Common`, and leaves there the actions that it
//! asks for, which the workbench carries out.

mod action;
mod asker;
mod canvas;
mod common;
pub mod dialog;
mod icons;
pub mod keys;
mod menus;
mod order;
mod overlays;
mod panels;
mod screen;
mod shell;
mod status_line;
mod style;
mod thumbnails;
mod toolbar;
mod widgets;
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
