//! The circuits of rules that go by which cells are alive.

use super::fed;
use crate::rule::circuit::{Builder, Circuit, Gates, Input, ONE, Signal, ZERO};
use crate::rule::life::Logic;
use crate::rule::synthesis::{Effort, synthesise};
use crate::rule::{MapRule, Marks, WALL, planes_for};

/// Whether a cell lives next, given those that live now.
fn lives(g: &mut Builder, rule: &MapRule, odd: bool, gates: Gates, effort: Effort, cells: &[Signal; 9]) -> Signal {
    fed(g, &synthesise(rule.stepping_table(odd), rule.neighbourhood().mask(), gates, effort), cells)
}

pub fn plain(rule: &MapRule, odd: bool, gates: Gates, effort: Effort) -> Circuit {
    let mut g = Builder::new();
    let cells = std::array::from_fn(|position| g.input(Input::Alive(position)));
    let lives = lives(&mut g, rule, odd, gates, effort, &cells);
    let planes = if rule.states() == 2 { vec![lives] } else { decay(&mut g, rule, lives, cells[4]) };
    g.finish(&planes)
}

pub fn with_history(rule: &MapRule, gates: Gates, effort: Effort) -> Circuit {
    let mut g = Builder::new();
    let states = Marks::History.states();
    let cells = std::array::from_fn(|position| g.input(Input::Bit(position, 0)));
    let lives = lives(&mut g, rule, false, gates, effort, &cells);
    let mut walled = ZERO;
    for position in (0..9).filter(|position| rule.neighbourhood().mask() & (256 >> position) != 0) {
        let is_wall = g.is_among(position, states, |state| state == WALL);
        walled = g.or(walled, is_wall);
    }
    let killed = g.and(walled, cells[4]);
    let lives = g.and_not(lives, killed);
    let planes = [0, 1, 2].map(|plane| {
        // Whatever its live neighbours' marks, a cell is born as it would be of unmarked ones.
        let [living, dead] = [true, false]
            .map(|lives| g.is_among(4, states, |state| Marks::next(state, lives, 1 << 1) >> plane & 1 == 1));
        g.choose(lives, living, dead)
    });
    g.finish(&planes)
}

/// The next state under a Generations rule: a cell that does not live on counts up to the last state, then to 0.
fn decay(g: &mut Builder, rule: &MapRule, lives: Signal, alive: Signal) -> Vec<Signal> {
    let planes: Vec<Signal> = (0..planes_for(rule.states())).map(|plane| g.input(Input::Bit(4, plane))).collect();
    let dying = planes[1..].iter().fold(ZERO, |any, &plane| g.or(any, plane));
    let lives = g.and_not(lives, dying);
    let fails = g.and_not(alive, lives);
    // Counting past a power of two reaches 0 by itself. No state is above the last, so its set bits identify it.
    let last = usize::from(rule.states() - 1);
    let bits_of_last = (0..planes.len()).filter(|bit| last >> bit & 1 == 1);
    let ends =
        if rule.states().is_power_of_two() { ZERO } else { bits_of_last.fold(ONE, |all, bit| g.and(all, planes[bit])) };
    let counting = g.and_not(dying, ends);
    let mut carry = ONE;
    let mut next: Vec<Signal> = Vec::new();
    for &plane in &planes {
        let sum = g.xor(plane, carry);
        next.push(if carry == ONE { g.and_not(counting, plane) } else { g.and(sum, counting) });
        carry = g.and(plane, carry);
    }
    next[0] = g.or(next[0], lives);
    next[1] = g.or(next[1], fails);
    next
}
