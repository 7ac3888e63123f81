//! Conway's Game of Life and its family of rules, on the GPU, on all cores, or by HashLife.
//!
//! Every engine gives the same cells, so a [`World`] makes an exact oracle for other projects' headless tests.
//! It needs no display, and with [`EngineKind::Auto`] no GPU either.
//!
//! ```
//! use vastlife::{Fate, World};
//!
//! let mut world = World::builder().parse("bo$2bo$3o!")?;
//! world.advance(400u32)?;
//! assert_eq!(world.cells_in([0, 0, 200, 100])?, [(101, 100, 1)]);
//! assert_eq!(world.identify(1000)?.fate, Fate::Spaceship);
//!
//! let mut soup = World::builder().rule("HighLife").size(256, 256).soup(7, 0.5)?;
//! soup.advance(100u32)?;
//! println!("{} cells under {}", soup.population()?, soup.rule());
//!
//! let mut blinker = World::builder().array(&[0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], 5)?;
//! blinker.advance(1u8)?;
//! assert_eq!(blinker.to_array(None)?.states[..10], [0, 1, 0, 0, 0, 0, 1, 0, 0, 0]);
//! # Ok::<(), vastlife::Error>(())
//! ```
//!
//! A [`Builder`] has the options, and also makes a [`Batch`] of boards or runs a [`Census`] of soups.
//! A [`Pattern`] is cells to move, turn and combine,
//! a [`Picture`] says how to draw a world, and a [`Monitor`] follows or cancels a long call.
//!
//! The default features `cli` and `window` are only for the `vastlife` command. A program that uses the library should
//! set `default-features = false`.

// Much of what the command and the window call lives in the layers below them. The full build finds dead code.
#![cfg_attr(not(all(feature = "window", feature = "lua")), allow(dead_code, unused_imports))]

mod analysis;
#[cfg(feature = "interface")]
mod app;
mod budget;
mod catalogue;
#[cfg(feature = "cli")]
mod cli;
mod count;
mod device;
mod engine;
mod error;
mod export;
mod folders;
mod format;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod geom;
mod hashsoup;
mod job;
mod ledger;
mod memory;
mod noise;
mod pattern;
mod platform;
mod render;
mod rule;
mod script;
#[cfg(feature = "interface")]
mod session;
mod soup;
mod source;
mod text;
mod world;

#[cfg(all(test, feature = "window"))]
mod tests;

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;

pub use analysis::Fate;
#[cfg(all(feature = "interface", target_family = "wasm"))]
#[doc(hidden)]
pub use app::page;
pub use engine::EngineKind;
pub use error::{Error, ErrorKind, Result};
pub use format::Alive;
pub use num_bigint::{BigInt, BigUint};
pub use pattern::Combine;
pub use script::{Console, Value};
pub use world::{
    Array, Axis, Batch, Builder, Census, Golly, History, Identity, Image, Monitor, Pattern, Picture, Topology,
    Variants, World, adapters, patterns,
};

/// Runs the `vastlife` command with this process's arguments. It is the whole of the binary.
#[cfg(feature = "cli")]
pub fn command_line() -> std::process::ExitCode {
    cli::main()
}
