//! The circuits of tables. A small table becomes gates, and any other is looked up.

use super::fed;
use crate::rule::circuit::{Builder, Circuit, Gates, Input, ONE, Signal, ZERO};
use crate::rule::life::Logic;
use crate::rule::synthesis::{Effort, synthesise};
use crate::rule::{Diagram, Lookup, TruthTable, planes_for};
use rustc_hash::FxHashMap;

/// With more gates than this, looking up is about as fast, and takes far less code and fewer registers.
const MOST_GATES: usize = 250;
/// The most truth tables that circuits are searched for.
const MOST_SEARCHES: usize = 6;
/// No diagram with more nodes makes few enough gates.
const MOST_NODES: usize = 400;

fn planes(diagram: &Diagram) -> std::ops::Range<usize> {
    0..planes_for(diagram.states)
}

/// The circuit that feeds a lookup: see [`super::Circuits::lookup`].
pub fn lookup(lookup: &Lookup) -> Circuit {
    let mut g = Builder::new();
    let planes = planes_for(lookup.states());
    let bits = lookup.order().iter().flat_map(|&position| (0..planes).map(move |plane| Input::Bit(position, plane)));
    let outputs: Vec<Signal> = bits.map(|bit| g.input(bit)).chain([ONE]).collect();
    g.finish(&outputs)
}

pub fn small(diagram: &Diagram, gates: Gates, effort: Effort) -> Option<Circuit> {
    if diagram.entries.len() > MOST_NODES * usize::from(diagram.states) {
        return None;
    }
    // Whether it is looked up must not depend on the kind of gates, and two states always have a circuit.
    let limit = if diagram.states == 2 { usize::MAX } else { MOST_GATES };
    match by_counting(diagram, Gates::Plain, effort).filter(|circuit| circuit.size() <= limit) {
        Some(plain) if gates == Gates::Plain => Some(plain),
        Some(_) => by_counting(diagram, gates, effort),
        None => Some(by_paths(diagram)).filter(|circuit| circuit.size() <= limit),
    }
}

/// The states that a level tells from state 0, if it tells nothing else apart.
fn told_apart(diagram: &Diagram, level: usize) -> Option<Vec<u8>> {
    let alike = |a: u8, b: u8| diagram.nodes(level).all(|(_, node)| node[usize::from(a)] == node[usize::from(b)]);
    let others: Vec<u8> = (0..diagram.states).map(|state| state as u8).filter(|&state| !alike(state, 0)).collect();
    others.iter().all(|&state| alike(state, others[0])).then_some(others)
}

/// For a table such as WireWorld, to which each neighbour is only on or off: the search that serves Life-like rules.
fn by_counting(diagram: &Diagram, gates: Gates, effort: Effort) -> Option<Circuit> {
    let mut g = Builder::new();
    let mut on = [const { Vec::new() }; 9];
    let mut mask = 0;
    for (level, &position) in diagram.order.iter().enumerate().filter(|(_, position)| **position != 4) {
        on[position] = told_apart(diagram, level)?;
        mask |= 256 >> position;
    }
    // The centre is in the sum of its row, which the rows above and below use too.
    on[4] = if diagram.states == 2 { vec![1] } else { on[3].clone() };
    let cells =
        std::array::from_fn(|position| g.is_among(position, diagram.states, |state| on[position].contains(&state)));
    let truth = |centre: Option<u8>, plane: usize| {
        TruthTable::from_fn(|index| {
            let mut square = std::array::from_fn(|position| {
                on[position].first().copied().filter(|_| index & (256 >> position) != 0).unwrap_or(0)
            });
            square[4] = centre.unwrap_or(square[4]);
            diagram.next(&square) >> plane & 1 == 1
        })
    };
    if diagram.states == 2 {
        let next = fed(&mut g, &synthesise(truth(None, 0), mask, gates, effort), &cells);
        return Some(g.finish(&[next]));
    }
    let never = TruthTable::default();
    let always = !TruthTable::default();
    let mut found = vec![(never, ZERO), (always, ONE)];
    let mut outputs = Vec::new();
    for plane in planes(diagram) {
        let truths: Vec<TruthTable> = (0..diagram.states).map(|centre| truth(Some(centre as u8), plane)).collect();
        for &truth in &truths {
            let opposite = found.iter().find(|(known, _)| *known == !truth).map(|&(_, signal)| signal);
            match opposite {
                _ if found.iter().any(|(known, _)| *known == truth) => {}
                Some(signal) => found.push((truth, g.and_not(ONE, signal))),
                None if found.len() >= 2 + MOST_SEARCHES => return None,
                None => found.push((truth, fed(&mut g, &synthesise(truth, mask, gates, effort), &cells))),
            }
        }
        outputs.push(found.iter().fold(ZERO, |any, &(truth, signal)| {
            let applies = g.is_among(4, diagram.states, |centre| truths[usize::from(centre)] == truth);
            let is_set = g.and(applies, signal);
            g.or(any, is_set)
        }));
    }
    Some(g.finish(&outputs))
}

/// A signal for each node, which is set where the cells lead to it.
fn by_paths(diagram: &Diagram) -> Circuit {
    let mut g = Builder::new();
    let mut reached = FxHashMap::from_iter([(diagram.root(), ONE)]);
    for (level, &position) in diagram.order.iter().enumerate() {
        let mut below: FxHashMap<u32, Signal> = FxHashMap::default();
        for (start, node) in diagram.nodes(level) {
            for (_, &child) in node.iter().enumerate().filter(|&(state, child)| !node[..state].contains(child)) {
                let leads = g.is_among(position, diagram.states, |state| node[usize::from(state)] == child);
                let path = g.and(reached[&start], leads);
                let others = below.entry(child).or_insert(ZERO);
                *others = g.or(*others, path);
            }
        }
        reached = below;
    }
    let bit = |plane: usize| {
        let states = (0..diagram.states.into()).filter(|state: &u32| state >> plane & 1 == 1);
        states.filter_map(|state| reached.get(&state)).fold(ZERO, |any, &signal| g.or(any, signal))
    };
    let outputs: Vec<Signal> = planes(diagram).map(bit).collect();
    g.finish(&outputs)
}
