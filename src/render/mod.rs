//! From rasters to pixels: where the camera looks, the colours, and the render pass.

mod camera;
mod passes;
mod renderer;
mod theme;
pub mod tone;
mod words;

pub use camera::Camera;
pub use renderer::{Frame, Look, Renderer, stacked};
pub use theme::{Colour, Colouring, Palette, Theme};
