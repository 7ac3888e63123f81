mod count;
mod error;
mod geom;
mod memory;
mod pattern;
mod rule;
mod soup;
