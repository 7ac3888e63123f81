//! How fast a world runs, from one generation a second to flat out.

use crate::count;
use num_bigint::BigUint;
use web_time::{Duration, Instant};

/// Steps a second at the slow levels, where a step has its set length. Above them the step doubles instead.
const RATES: [u32; 7] = [1, 2, 5, 10, 15, 30, 60];
const HIGHEST_LEVEL: u32 = 900;
/// Flat out, steps grow or shrink until each takes about this long.
const FLAT_OUT_STEP: Duration = Duration::from_millis(25);
/// The same on a tree, where each step walks through the whole world however short it is.
const FLAT_OUT_TREE_STEP: Duration = Duration::from_millis(125);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Speed {
    level: u32,
    /// The generations in a step, before it doubles.
    unit: u64,
    /// Steps a second, in place of the level's.
    own_rate: Option<u32>,
    pub flat_out: bool,
}

impl Default for Speed {
    /// Thirty generations a second.
    fn default() -> Self {
        Speed { level: 5, unit: 1, own_rate: None, flat_out: false }
    }
}

impl Speed {
    /// So many steps a second, from 1 to 60, or else 60. Each is of `step` generations.
    pub fn exactly(rate: Option<f64>, step: u64) -> Speed {
        let fastest = RATES[RATES.len() - 1];
        let rate = rate.map_or(fastest, |rate| (rate.round() as u32).clamp(1, fastest));
        let level = RATES.partition_point(|&slower| slower <= rate) as u32 - 1;
        Speed { level, unit: step, own_rate: Some(rate).filter(|rate| !RATES.contains(rate)), flat_out: false }
    }

    pub fn faster(self) -> Speed {
        Speed { level: (self.level + u32::from(!self.flat_out)).min(HIGHEST_LEVEL), own_rate: None, ..self }
    }

    pub fn slower(self) -> Speed {
        let is_at_level = !self.flat_out && self.own_rate.is_none();
        Speed { level: self.level.saturating_sub(is_at_level.into()), own_rate: None, flat_out: false, ..self }
    }

    pub fn with_flat_out(self, flat_out: bool) -> Speed {
        Speed { flat_out, ..self }
    }

    /// Steps of just so many generations.
    pub fn with_step(self, generations: u64) -> Speed {
        Speed { level: self.level.min(RATES.len() as u32 - 1), unit: generations.max(1), flat_out: false, ..self }
    }

    pub fn step(self) -> BigUint {
        BigUint::from(self.unit) << self.exponent()
    }

    fn rate(self) -> u32 {
        self.own_rate.unwrap_or(RATES[(self.level as usize).min(RATES.len() - 1)])
    }

    /// How many times the step has doubled.
    fn exponent(self) -> u32 {
        self.level.saturating_sub(RATES.len() as u32 - 1)
    }
}

impl std::fmt::Display for Speed {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.exponent() {
            _ if self.flat_out => write!(out, "flat out"),
            0 if self.unit == 1 => write!(out, "{} gen/s", self.rate()),
            0 => write!(out, "{} × {}/s", count::brief(self.unit), self.rate()),
            exponent @ 13.. if self.unit == 1 => write!(out, "step 2^{exponent}"),
            _ => write!(out, "step {}", count::brief(self.step())),
        }
    }
}

/// When the next step is due, and how long it is.
pub struct Pace {
    pub speed: Speed,
    due: Instant,
    /// Log₂ of the step when flat out, and the time that the last step took.
    exponent: u32,
    worked: Duration,
    /// Whether the world's engine holds a tree.
    is_on_tree: bool,
}

impl Pace {
    pub fn new(speed: Speed) -> Self {
        Self { speed, due: Instant::now(), exponent: 0, worked: Duration::ZERO, is_on_tree: false }
    }

    pub fn set(&mut self, speed: Speed) {
        self.speed = speed;
        self.exponent = 0;
        self.restart();
    }

    pub fn restart(&mut self) {
        self.due = Instant::now();
        self.worked = self.flat_out_step();
    }

    fn flat_out_step(&self) -> Duration {
        if self.is_on_tree { FLAT_OUT_TREE_STEP } else { FLAT_OUT_STEP }
    }

    pub fn due(&self) -> Instant {
        self.due
    }

    pub fn worked(&mut self, time: Duration) {
        self.worked += time;
    }

    pub fn step(&self) -> BigUint {
        match (self.speed.flat_out, self.exponent) {
            (false, _) => self.speed.step(),
            // Multiples of twelve let settled tiles sleep from one step to the next.
            (true, exponent @ 3..20) if !self.is_on_tree => BigUint::from(3u8) << (exponent - 1),
            (true, exponent) => BigUint::from(1u8) << exponent,
        }
    }

    /// The length of the step that starts now.
    pub fn begin_step(&mut self, is_on_tree: bool) -> BigUint {
        self.is_on_tree = is_on_tree;
        let now = Instant::now();
        let worked = std::mem::take(&mut self.worked);
        if !self.speed.flat_out {
            // A late step does not delay the next, but missed steps are not caught up on.
            self.due = (self.due + Duration::from_secs(1) / self.speed.rate()).max(now);
        } else if worked < self.flat_out_step() / 2 {
            // A world that costs nothing would otherwise pass any generation in the blink of an eye.
            self.exponent = (self.exponent + 1).min(HIGHEST_LEVEL);
            self.due = now + FLAT_OUT_STEP / 2;
        } else if worked > self.flat_out_step() * 2 {
            self.exponent = self.exponent.saturating_sub(1);
        }
        self.step()
    }
}
