//! How fast an engine runs a copy of the world.

use super::Plan;
use crate::budget::Budget;
use crate::count::float;
use crate::engine::Engine;
use crate::error::Result;
use num_bigint::BigUint;
use web_time::{Duration, Instant};

/// The generations in the first round. A multiple of it lets HashLife remember, and one of twelve lets tiles sleep.
const FIRST_TREE_ROUND: u32 = 32;
const FIRST_TILE_ROUND: u32 = 12;
/// No trial is shorter.
const LEAST_SECONDS: f64 = 0.001;
/// While each round is so many times faster than those before it, a trial may take so many times its seconds.
const IMPROVEMENT: f64 = 1.2;
const EXTENSION: f64 = 3.0;

pub struct Trial<'a> {
    /// The generations that the job has left, or if it `is_endless` those of each of its steps.
    pub most: &'a BigUint,
    pub is_endless: bool,
    pub plan: Option<&'a Plan>,
    pub seconds: f64,
    pub budget: &'a Budget,
}

impl Trial<'_> {
    fn usual(&self) -> Duration {
        Duration::from_secs_f64(self.seconds.max(LEAST_SECONDS))
    }

    /// An engine that cannot stop within a pass may still take longer.
    pub fn longest(&self) -> Duration {
        self.usual().mul_f64(if self.is_endless { 1.0 } else { EXTENSION })
    }

    /// The best speed, in generations a second, over rounds that double. It is infinite if the job's end is reached.
    pub fn run(&self, engine: &mut dyn Engine) -> Result<f64> {
        let usual = self.budget.at_most(self.usual());
        let extended = self.budget.at_most(self.longest());
        let last = engine.generation() + self.most;
        let holds_tree = engine.kind().holds_tree();
        let mut round = BigUint::from(if holds_tree { FIRST_TREE_ROUND } else { FIRST_TILE_ROUND });
        let mut budget = &usual;
        let mut best = 0f64;
        while !budget.is_spent() {
            let left = if self.is_endless { self.most.clone() } else { &last - engine.generation() };
            // A tree's rounds end where its strides through the whole job would, so that those meet the same squares.
            let length =
                if holds_tree && !self.is_endless { (&left - 1u8) % &round + 1u8 } else { left.min(round.clone()) };
            let rate = self.round(engine, &length, budget)?;
            // In the first round of tiles none of them sleeps, and their memory is new.
            let is_improving = rate > IMPROVEMENT * best && (best > 0.0 || !holds_tree);
            budget = if is_improving { &extended } else { &usual };
            best = best.max(rate);
            if !self.is_endless && *engine.generation() >= last {
                return Ok(f64::INFINITY);
            }
            if round < *self.most {
                round <<= 1;
            }
        }
        Ok(best)
    }

    /// The speed over so many generations. With a plan, they are taken in its steps.
    fn round(&self, engine: &mut dyn Engine, length: &BigUint, budget: &Budget) -> Result<f64> {
        let before = engine.generation().clone();
        let start = Instant::now();
        while engine.generation() - &before < *length && !budget.is_spent() {
            engine.advance(self.plan.map_or(length, |plan| &plan.every), budget)?;
            engine.finish()?;
            self.plan.map_or(Ok(()), |plan| (plan.look)(engine))?;
        }
        Ok(float(&(engine.generation() - before)) / start.elapsed().as_secs_f64())
    }
}
