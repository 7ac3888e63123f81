//! How an oscillator or a ship changes in the course of its period.

use crate::count;
use crate::engine::{Options, Runner};
use crate::error::Result;
use crate::format::Document;
use crate::geom::{Point, Rect};
use crate::pattern::Pattern;
use crate::rule::Orientation;
use num_bigint::BigUint;

/// The most squares of 32×32 cells, over all phases, that are compared.
const MOST_WORK: f64 = 2e6;

#[derive(Clone, Debug, PartialEq)]
pub struct CycleStats {
    /// How many cells change in a generation, on average.
    pub heat: f64,
    /// The share of the cells that ever live which do not keep one state throughout.
    pub volatility: f64,
    /// The generations after which it first looks the same again, if turned or mirrored.
    pub modulus: u64,
    /// The box that holds every phase of an oscillator, or any one phase of a ship.
    pub size: (BigUint, BigUint),
}

/// Steps a world through its period, unless that would take too long.
pub fn of(world: &Document, period: u64, moves: bool, options: &Options) -> Result<Option<CycleStats>> {
    let first = world.live();
    let Some(frame) = first.bounds().filter(|_| period as f64 * (8.0 + first.occupied_squares(5)) <= MOST_WORK) else {
        return Ok(None);
    };
    let at_origin = |cells: &Pattern| cells.moved_to(&Point::default());
    let turns = Orientation::all().filter(|&turn| world.rule.has_symmetry(turn));
    let images: Vec<Pattern> = turns.map(|turn| at_origin(&first.oriented(turn, &frame))).collect();
    let mut runner = Runner::new(&world.clone().into(), options, &1u8.into())?;
    let mut before = first.clone();
    let mut rotor = Pattern::default();
    let mut changes = BigUint::ZERO;
    let mut modulus = period;
    let mut reach = frame.clone();
    let mut size = (frame.width(), frame.height());
    for time in 1..=period {
        runner.advance(1u8)?;
        let now = runner.document_within(&options.budget)?.live();
        let change = now.xor(&before);
        changes += change.population();
        rotor = rotor.overlaid(&change);
        if let Some(bounds) = now.bounds() {
            reach = if moves { bounds } else { Rect::union(&reach, &bounds) };
            size = (size.0.max(reach.width()), size.1.max(reach.height()));
        }
        if time < modulus
            && period.is_multiple_of(time)
            && world.rule.keeps_phase(time)
            && images.contains(&at_origin(&now))
        {
            modulus = time;
        }
        before = now;
    }
    let share = count::float(&rotor.population()) / count::float(&rotor.overlaid(&first).population());
    let heat = count::float(&changes) / period as f64;
    let volatility = if moves { 1.0 } else { share };
    Ok(Some(CycleStats { heat, volatility, modulus, size }))
}
