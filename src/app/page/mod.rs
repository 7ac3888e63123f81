//! The window in a browser. `bindings/web` joins this to a page's script, and nothing else should use it.
//!
//! A [`Stage`] is a page's one device and canvas. A [`View`] is a session with its interface: the whole window, or an
//! embedded pattern. The script gives a view its input and its frames, and turns its session in a fiber.

mod checks;
mod input;
mod stage;
mod view;

pub use crate::platform::{Browser, install};
pub use checks::Findings;
pub use stage::Stage;
pub use view::View;

use crate::error::{Error, Result};

/// Reads what the page's script has sent.
fn parsed<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| Error::failed(format!("the page's script is at fault: {error}")))
}
