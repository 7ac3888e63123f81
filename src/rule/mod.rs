//! Rules: what they say, how they are spelled, and the logic circuits that the fast engines run.

pub mod circuit;
mod compile;
pub mod life;
mod map;
mod orientation;
mod synthesis;
mod truth;

pub use compile::Circuits;
pub use map::{CENTRE, NAMED_RULES, Neighbourhood, Rule, RuleSpec};
pub use orientation::Orientation;
pub use truth::TruthTable;
