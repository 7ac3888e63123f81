//! The window: the only place for winit and egui. [`Workbench`] is the whole interface as plain egui, so tests can
//! drive it with no window; `shell` joins it to winit, the GPU and the session's thread, and `page` to a browser.
//!
//! Each part of the interface owns its state. It reads the world from `Common`, and leaves there the actions that it
//! asks for, which the workbench carries out.

pub mod action;
mod asker;
mod canvas;
mod commands;
mod common;
pub mod dialog;
mod icons;
mod input;
pub mod keys;
mod known;
mod launch;
mod menus;
mod news;
mod outbox;
mod overlays;
#[cfg(target_family = "wasm")]
pub mod page;
mod painter;
mod panels;
#[cfg(feature = "window")]
mod screen;
mod scripts;
mod settings_file;
#[cfg(feature = "window")]
mod shell;
mod status_line;
mod style;
mod tab_bar;
mod thumbnails;
mod toolbar;
mod widgets;
mod workbench;

pub use launch::Launch;
#[cfg(feature = "window")]
pub use shell::run;
pub use workbench::Workbench;
