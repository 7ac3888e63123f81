//! Finds a small circuit for any table over the 3×3 square.
//!
//! The search starts from adders that count neighbours. It asks whether one gate over the signals built so far
//! gives the wanted function wherever it matters; if not, it splits on a signal and solves the two halves, each of
//! which matters in fewer places. Several orders of splitting are tried, from a fixed seed, and the smallest wins.

use super::circuit::{Builder, Circuit, Gate, Gates, Input, Operation, Signal};
use super::life::{self, Logic, Sum};
use super::{MapRule, TruthTable};
use rustc_hash::FxHashMap;

const TRIES: usize = 150;
/// Large circuits are slow to find and gain little from more tries, so the search ends after this many gates.
const EFFORT: usize = 6000;

/// A builder that knows the truth table of every signal.
#[derive(Clone)]
struct Search {
    builder: Builder,
    tables: Vec<TruthTable>,
}

impl Search {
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
        let (on, off) = (wanted & care, !wanted & care);
        let tables = &self.tables;
        if let Some(signal) = tables.iter().position(|&table| table & care == on) {
            return Some(signal);
        }
        let those = |test: &dyn Fn(TruthTable) -> TruthTable| -> Vec<Signal> {
            (0..tables.len()).filter(|&signal| test(tables[signal]).is_zero()).collect()
        };
        let (covering, inside, avoiding) = (those(&|t| on & !t), those(&|t| off & t), those(&|t| on & t));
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
    fn solve(&mut self, wanted: TruthTable, care: TruthTable, splits: &[Signal], random: &mut u64) -> Signal {
        if let Some(signal) = self.nearby(wanted, care) {
            return signal;
        }
        let (split, rest) = (splits[0], &splits[1..]);
        let (set, clear) = (care & self.tables[split], care & !self.tables[split]);
        if set.is_zero() || clear.is_zero() {
            return self.solve(wanted, care, rest, random);
        }
        // Solve one half, then patch the other. A half that needs no gate goes first.
        let constant = |half: TruthTable| (wanted & half).is_zero() || (!wanted & half).is_zero();
        if (!wanted & set).is_zero() {
            let other = self.solve(wanted, clear, rest, random);
            return self.gate(Operation::Or, other, split);
        }
        let set_first = constant(set) || (!constant(clear) && draw(random, 2) == 0);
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

fn draw(state: &mut u64, below: usize) -> usize {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    (*state >> 33) as usize % below
}

fn shuffled(signals: &[Signal], random: &mut u64) -> Vec<Signal> {
    let mut signals = signals.to_vec();
    for last in (1..signals.len()).rev() {
        signals.swap(last, draw(random, last + 1));
    }
    signals
}

/// Signals that together give the sum of three two-bit numbers: the adders' own outputs, and the binary digits.
fn count(g: &mut Builder, [a, b, c]: [Sum<Signal>; 3], gates: Gates) -> [Vec<Signal>; 2] {
    let [ones, twos] = [[a.ones, b.ones, c.ones], [a.twos, b.twos, c.twos]].map(|[a, b, c]| match gates {
        Gates::Plain => life::line(g, a, b, c).all,
        Gates::Fused => g.fused_sum(a, b, c),
    });
    let (digit1, carry) = (g.xor(ones.twos, twos.ones), g.and(ones.twos, twos.ones));
    let (digit2, digit3) = (g.xor(carry, twos.twos), g.and(carry, twos.twos));
    [vec![ones.ones, ones.twos, twos.ones, twos.twos], vec![ones.ones, digit1, digit2, digit3]]
}

/// Life in three fused gates, from its cell and the adders' outputs for the sum of all nine.
fn fused_life(g: &mut Builder, cell: Signal, adders: &[Signal]) -> Signal {
    let &[one, two, other_two, four] = adders else { unreachable!("two adders have four outputs") };
    let (one_two, six) = (g.xor(two, other_two), g.and(two, four));
    let near = g.or(one_two, six);
    let (five, parity) = (g.and(one, four), g.xor(one, near));
    let (wrong, enough) = (g.or(five, parity), g.or(cell, near));
    g.and_not(enough, wrong)
}

/// A circuit from [`Input::Alive`] to the value of `table`, which reads only the cells in `mask` and the centre.
pub fn synthesise(table: TruthTable, mask: usize, gates: Gates) -> Circuit {
    let mut g = Builder::new();
    let cells: Vec<Signal> = (0..9).map(|position| g.input(Input::Alive(position))).collect();
    let seen = |position: usize| if mask & (256 >> position) == 0 { super::circuit::ZERO } else { cells[position] };
    // Rows are added first, so that a kernel which steps several rows can use each row's sum three times.
    let lines = [0, 3, 6].map(|row| [seen(row), if row == 3 { cells[4] } else { seen(row + 1) }, seen(row + 2)]);
    let is_life = table == MapRule::life().table;
    let sums = match gates {
        Gates::Fused => lines.map(|[west, middle, east]| g.fused_sum(west, east, middle)),
        Gates::Plain => {
            let [above, own, below] = lines.map(|[west, middle, east]| life::line(&mut g, west, middle, east));
            if is_life {
                let next = life::next(&mut g, above.all, own, below.all);
                return g.finish(&[next]);
            }
            [above.all, own.ends, below.all]
        }
    };
    let [adders, digits] = count(&mut g, sums, gates);
    if is_life {
        let next = fused_life(&mut g, cells[4], &adders);
        return g.finish(&[next]);
    }
    let by_count = Search { builder: g.clone(), tables: Vec::new() };
    // Isotropic rules are often short in terms of how many corners and how many sides are alive.
    let mut quarters: Vec<Signal> = Vec::new();
    for [a, b, c, d] in [[0, 2, 6, 8], [3, 5, 1, 7]].map(|group| group.map(seen)) {
        let (first, second) = (life::line(&mut g, a, a, b).ends, life::line(&mut g, c, c, d).ends);
        let twos = g.and(first.ones, second.ones);
        let twos = life::line(&mut g, first.twos, twos, second.twos).all;
        quarters.extend([g.xor(first.ones, second.ones), twos.ones, twos.twos]);
    }
    let by_quarters = Search { builder: g, tables: Vec::new() };
    let mut starts = [(by_count.clone(), adders), (by_count, digits), (by_quarters, quarters)];
    starts.iter_mut().for_each(|(search, _)| search.tabulate());

    let mut random = 1;
    let attempts = (0..TRIES).map(|attempt| {
        let (start, sums) = &starts[attempt % 3];
        let mut splits = shuffled(&[sums.as_slice(), &[cells[4]]].concat(), &mut random);
        // A table with no structure does better with few sums, or none.
        splits.truncate(if attempt % 5 == 4 { draw(&mut random, 3) } else { usize::MAX });
        splits.extend(shuffled(&cells, &mut random));
        let mut search = start.clone();
        let output = search.solve(table, !TruthTable::default(), &splits, &mut random);
        search.builder.finish(&[output])
    });
    let mut spent = 0;
    let attempts = attempts.take_while(|circuit| {
        spent += circuit.size();
        spent <= EFFORT
    });
    attempts.min_by_key(|circuit| circuit.cost(gates)).expect("there is at least one try")
}
