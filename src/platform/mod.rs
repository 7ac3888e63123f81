//! What differs between a desktop and a browser's page: background work, waiting, files, and memory for large tables.
//!
//! A desktop has threads. A page has *fibers*, which take turns on its one thread: a fiber that waits is suspended, and
//! the page goes on. So the same blocking code runs in both. No lock may be held across [`wait`] or [`take_turns`].

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
#[cfg(target_os = "linux")]
mod huge_pages;
#[cfg(not(target_os = "linux"))]
mod plain_pages;

#[cfg(target_family = "wasm")]
pub use browser::*;
#[cfg(not(target_family = "wasm"))]
pub use desktop::*;
#[cfg(target_os = "linux")]
pub use huge_pages::Pages;
#[cfg(not(target_os = "linux"))]
pub use plain_pages::Pages;

pub const IS_BROWSER: bool = cfg!(target_family = "wasm");

pub fn read_file(path: &std::path::Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut open(path)?, &mut bytes)?;
    Ok(bytes)
}
