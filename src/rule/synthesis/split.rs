//! Finds some circuit for a table, by splitting it.
//!
//! The search asks whether one gate over the signals built so far gives the wanted function wherever it matters. If not,
//! it splits on a signal and solves the two halves, each of which matters in fewer places.

use super::Random;
use crate::rule::TruthTable;
use crate::rule::circuit::{Builder, Gate, Input, Operation, Signal};
use rustc_hash::FxHashMap;

/// A builder that knows the truth table of every signal.
#[derive(Clone)]
pub struct Search {
    pub builder: Builder,
    pub tables: Vec<TruthTable>,
}

impl Search {
    pub fn new(builder: Builder) -> Self {
        let mut search = Search { builder, tables: Vec::new() };
        search.tabulate();
        search
    }

    fn tabulate(&mut self) {
        for &gate in &self.builder.gates()[self.tables.len()..] {
            self.tables.push(match gate {
                Gate::Constant(value) => TruthTable::from_fn(|_| value),
                Gate::Input(Input::Alive(position)) => TruthTable::of_cell(position),
                Gate::Input(_) => unreachable!("a table reads only the nine cells"),
                Gate::Binary(operation, a, b) => operation.apply(self.tables[a], self.tables[b]),
            });
        }
    }

    fn gate(&mut self, operation: Operation, a: Signal, b: Signal) -> Signal {
        let signal = self.builder.gate(operation, a, b);
        self.tabulate();
        signal
    }

    /// A signal that equals `wanted` on `care`, if that takes one new gate at most.
    fn nearby(&mut self, wanted: TruthTable, care: TruthTable) -> Option<Signal> {
        let on = wanted & care;
        let off = !wanted & care;
        let tables = &self.tables;
        if let Some(signal) = tables.iter().position(|&table| table & care == on) {
            return Some(signal);
        }
        let those = |test: &dyn Fn(TruthTable) -> TruthTable| -> Vec<Signal> {
            (0..tables.len()).filter(|&signal| test(tables[signal]).is_zero()).collect()
        };
        let covering = those(&|t| on & !t);
        let inside = those(&|t| off & t);
        let avoiding = those(&|t| on & t);
        let pair = |operation: Operation, first: &[Signal], second: &[Signal]| {
            let mut pairs = first.iter().flat_map(|&a| second.iter().map(move |&b| (operation, a, b)));
            pairs.find(|&(_, a, b)| operation.apply(tables[a], tables[b]) & care == on)
        };
        let (operation, a, b) = pair(Operation::And, &covering, &covering)
            .or_else(|| pair(Operation::Or, &inside, &inside))
            .or_else(|| pair(Operation::AndNot, &covering, &avoiding))
            .or_else(|| {
                let seen: FxHashMap<TruthTable, Signal> =
                    tables.iter().enumerate().map(|(s, &t)| (t & care, s)).rev().collect();
                (0..tables.len()).find_map(|a| Some((Operation::Xor, a, *seen.get(&((tables[a] & care) ^ on))?)))
            })?;
        Some(self.gate(operation, a, b))
    }

    /// A signal that equals `wanted` on `care`. `splits` ends with all nine cells, so it cannot run out.
    pub fn solve(&mut self, wanted: TruthTable, care: TruthTable, splits: &[Signal], random: &mut Random) -> Signal {
        if let Some(signal) = self.nearby(wanted, care) {
            return signal;
        }
        let split = splits[0];
        let rest = &splits[1..];
        let set = care & self.tables[split];
        let clear = care & !self.tables[split];
        if set.is_zero() || clear.is_zero() {
            return self.solve(wanted, care, rest, random);
        }
        // Solve one half, then patch the other. A half that needs no gate goes first.
        let constant = |half: TruthTable| (wanted & half).is_zero() || (!wanted & half).is_zero();
        if (!wanted & set).is_zero() {
            let other = self.solve(wanted, clear, rest, random);
            return self.gate(Operation::Or, other, split);
        }
        let set_first = constant(set) || (!constant(clear) && random.below(2) == 0);
        let (first, second, gate) =
            if set_first { (set, clear, Operation::AndNot) } else { (clear, set, Operation::And) };
        let base = self.solve(wanted, first, rest, random);
        let wrong = wanted ^ self.tables[base];
        // A base that errs in one direction only takes a patch that is free wherever the base is right already.
        let (join, matters) = match ((wrong & second & wanted).is_zero(), (wrong & second & !wanted).is_zero()) {
            (true, _) => (Operation::AndNot, second & self.tables[base]),
            (_, true) => (Operation::Or, second & !self.tables[base]),
            _ => (Operation::Xor, second),
        };
        let patch = self.solve(wrong, matters, rest, random);
        let patch = self.gate(gate, patch, split);
        self.gate(join, base, patch)
    }
}
