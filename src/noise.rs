//! Noise: coins that say which cells take their next state, and which are then flipped. A coin is a fixed function of
//! the seed, the generation and the position. `docs/batches.md` states it, and it never changes.

use crate::error::{Error, Remedy, Result};
use crate::geom::{Grid, Topology};
use crate::rule::Rule;
use crate::soup::{mix, split_mix};
use serde::{Deserialize, Serialize};
use std::fmt;

/// Probabilities are rounded to this many binary places.
pub const PLACES: u32 = 32;
/// What sets the inputs of one place's digits apart from those of the next.
pub const PLACE_STEP: u32 = 0x9e37_79b9;
/// Soups take the outputs of a seed's generator that come before this one.
const FIRST_KEY: u64 = 32;

/// A probability from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Chance(f64);

impl Chance {
    pub const NEVER: Chance = Chance(0.0);
    pub const ALWAYS: Chance = Chance(1.0);

    /// A coin shows heads if its number is below this.
    pub fn threshold(self) -> u64 {
        (self.0 * (1u64 << PLACES) as f64).round() as u64
    }
}

impl TryFrom<f64> for Chance {
    type Error = Error;

    fn try_from(probability: f64) -> Result<Chance> {
        if !(0.0..=1.0).contains(&probability) {
            return Err(Error::input(format!("a probability of {probability} is not between 0 and 1")));
        }
        let chance = Chance(probability);
        if chance.threshold() == 0 && probability > 0.0 {
            return Err(Error::limit(format!("a probability of {probability:e} is below the limit of 2^-{PLACES}")));
        }
        Ok(chance)
    }
}

impl From<Chance> for f64 {
    fn from(chance: Chance) -> f64 {
        chance.0
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Coin {
    /// Whether a cell takes its next state.
    Update,
    /// Whether it is then flipped.
    Flip,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Noise {
    pub seed: u64,
    pub update: Chance,
    pub flip: Chance,
}

impl Noise {
    /// `None` if such coins would change nothing.
    pub fn new(seed: u64, update: Chance, flip: Chance) -> Option<Noise> {
        (update != Chance::ALWAYS || flip != Chance::NEVER).then_some(Noise { seed, update, flip })
    }

    /// The noise of a batch's board.
    pub fn of_board(self, board: usize) -> Noise {
        Noise { seed: self.seed.wrapping_add(board as u64), ..self }
    }

    pub fn chance(&self, coin: Coin) -> Chance {
        match coin {
            Coin::Update => self.update,
            Coin::Flip => self.flip,
        }
    }

    /// What the seed gives a coin's keys.
    pub fn seed_keys(&self, coin: Coin) -> [u32; 2] {
        let key = split_mix(self.seed, FIRST_KEY + coin as u64);
        [key as u32, (key >> 32) as u32]
    }

    /// The keys of the step from a generation to the next.
    pub fn keys(&self, coin: Coin, generation: u64) -> [u32; 2] {
        self.seed_keys(coin).map(|key| mix(mix(key ^ generation as u32).wrapping_add((generation >> 32) as u32)))
    }

    /// Whether a cell's coin shows heads in the step from a generation. The cell counts from the grid's top-left.
    pub fn is_heads(&self, coin: Coin, generation: u64, x: u32, y: u32) -> bool {
        let [first, second] = self.keys(coin, generation);
        let of_word = mix(mix(y ^ first).wrapping_add(x / 32));
        let of_row = mix(y.wrapping_add(second));
        let digit = |place: u32| mix(of_word.wrapping_add(place.wrapping_mul(PLACE_STEP)) ^ of_row) >> (x % 32) & 1;
        let number = (0..PLACES).fold(0, |number, place| number << 1 | digit(place));
        u64::from(number) < self.chance(coin).threshold()
    }

    /// Refuses a world that cannot have noise.
    pub fn check_world(rule: &Rule, grid: &Grid) -> Result<()> {
        if !grid.is_finite() {
            return Err(Error::input("noise needs a bounded grid").or([Remedy::FiniteGrid]));
        }
        if grid.topology() == Topology::Box && rule.is_inverted(&1u8.into()) {
            let why = format!("under {rule} the border of a box comes alive with the background");
            return Err(Error::input(why).and(", so it cannot have noise; join its edges"));
        }
        Ok(())
    }

    /// The error for work that takes a world to be free of chance.
    pub fn rules_out(work: &str) -> Error {
        Error::input(format!("{work} cannot work under noise, where nothing repeats for certain"))
    }
}

impl fmt::Display for Noise {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let update = (self.update != Chance::ALWAYS).then(|| format!("update {}", self.update.0));
        let flip = (self.flip != Chance::NEVER).then(|| format!("noise {}", self.flip.0));
        out.write_str(&update.into_iter().chain(flip).collect::<Vec<_>>().join(", "))
    }
}

/// A generation as the coins take it, which is modulo 2⁶⁴.
pub fn coin_generation(generation: &num_bigint::BigUint) -> u64 {
    generation.iter_u64_digits().next().unwrap_or(0)
}
