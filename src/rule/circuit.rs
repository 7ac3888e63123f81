//! Logic circuits of two-input gates, and a builder that folds constants and shares equal gates.

use super::life::{Logic, Sum};
use rustc_hash::FxHashMap;

/// The output of a gate: its index in the circuit.
pub type Signal = usize;

/// What a rule's circuit reads, one bit for each cell of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// Whether the cell at this position of the 3×3 square, counted row by row from NW, is in state 1.
    Alive(usize),
    /// One bit of the state of the cell at a position: the position, and the plane.
    Bit(usize, usize),
    /// The two flags of `Grid::edge_flags`.
    ColumnFlag,
    RowFlag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    And,
    Or,
    Xor,
    /// `a & !b`
    AndNot,
}

impl Operation {
    #[inline(always)]
    pub fn apply<W>(self, a: W, b: W) -> W
    where
        W: std::ops::BitAnd<Output = W> + std::ops::BitOr<Output = W> + std::ops::BitXor<Output = W>,
        W: std::ops::Not<Output = W>,
    {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::AndNot => a & !b,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    Constant(bool),
    Input(Input),
    Binary(Operation, Signal, Signal),
}

/// What a circuit is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gates {
    /// An instruction for each two-input gate, so the fewest gates are best.
    Plain,
    /// An instruction for any function of three inputs, as NVIDIA has. More gates are best, if they share less.
    Fused,
}

/// Gates in an order in which each reads only earlier ones, and one output for each bit of the next state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Circuit {
    pub gates: Vec<Gate>,
    pub outputs: Vec<Signal>,
}

impl Circuit {
    /// The circuit of just those gates that `outputs` need.
    pub fn needed_for(from: &[Gate], outputs: &[Signal]) -> Circuit {
        fn keep(from: &[Gate], signal: Signal, moved: &mut [Option<Signal>], to: &mut Vec<Gate>) -> Signal {
            if let Some(done) = moved[signal] {
                return done;
            }
            let gate = match from[signal] {
                Gate::Binary(operation, a, b) => {
                    Gate::Binary(operation, keep(from, a, moved, to), keep(from, b, moved, to))
                }
                leaf => leaf,
            };
            to.push(gate);
            *moved[signal].insert(to.len() - 1)
        }
        let mut moved = vec![None; from.len()];
        let mut gates = Vec::new();
        let outputs = outputs.iter().map(|&output| keep(from, output, &mut moved, &mut gates)).collect();
        Circuit { gates, outputs }
    }

    /// The number of two-input gates.
    pub fn size(&self) -> usize {
        self.gates.iter().filter(|gate| matches!(gate, Gate::Binary(..))).count()
    }

    /// Whether it needs more of the neighbours than which are in state 1.
    pub fn reads_states(&self) -> bool {
        self.gates.iter().any(|gate| matches!(gate, Gate::Input(Input::Bit(position, _)) if *position != 4))
    }

    /// About how many instructions the circuit takes. A compiler for [`Gates::Fused`] merges a gate into the one that
    /// reads it, if no other does and the two then have three inputs at most.
    pub fn cost(&self, gates: Gates) -> usize {
        if gates == Gates::Plain {
            return self.size();
        }
        let mut readers = vec![0; self.gates.len()];
        self.outputs.iter().for_each(|&output| readers[output] += 1);
        for gate in &self.gates {
            if let Gate::Binary(_, a, b) = *gate {
                [a, b].into_iter().for_each(|operand| readers[operand] += 1);
            }
        }
        // What each signal's instruction reads. An input or a constant has none.
        let mut reads: Vec<Vec<Signal>> = vec![Vec::new(); self.gates.len()];
        for (signal, gate) in self.gates.iter().enumerate() {
            let Gate::Binary(_, a, b) = *gate else { continue };
            let mut inputs = vec![a, b];
            for operand in [a, b].into_iter().filter(|&operand| readers[operand] == 1) {
                let new = reads[operand].iter().filter(|input| !inputs.contains(input)).count();
                if !reads[operand].is_empty() && inputs.len() - 1 + new <= 3 {
                    let theirs = std::mem::take(&mut reads[operand]);
                    inputs.retain(|input| *input != operand && !theirs.contains(input));
                    inputs.extend(theirs);
                }
            }
            reads[signal] = inputs;
        }
        reads.iter().filter(|inputs| !inputs.is_empty()).count()
    }
}

pub const ZERO: Signal = 0;
pub const ONE: Signal = 1;

#[derive(Clone)]
pub struct Builder {
    gates: Vec<Gate>,
    known: FxHashMap<Gate, Signal>,
}

impl Builder {
    pub fn new() -> Self {
        Self { gates: vec![Gate::Constant(false), Gate::Constant(true)], known: FxHashMap::default() }
    }

    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    fn add(&mut self, gate: Gate) -> Signal {
        *self.known.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            self.gates.len() - 1
        })
    }

    pub fn input(&mut self, input: Input) -> Signal {
        self.add(Gate::Input(input))
    }

    pub fn gate(&mut self, operation: Operation, a: Signal, b: Signal) -> Signal {
        use Operation::*;
        let (a, b) = if operation == AndNot { (a, b) } else { (a.min(b), a.max(b)) };
        match (operation, a, b) {
            (And | AndNot, ZERO, _) | (AndNot, _, ONE) => ZERO,
            (Or, ONE, _) => ONE,
            (And, ONE, other) | (Or | Xor, ZERO, other) | (AndNot, other, ZERO) => other,
            (And | Or, ..) if a == b => a,
            (Xor | AndNot, ..) if a == b => ZERO,
            _ => self.add(Gate::Binary(operation, a, b)),
        }
    }

    pub fn and_not(&mut self, a: Signal, b: Signal) -> Signal {
        self.gate(Operation::AndNot, a, b)
    }

    /// The sum of three cells, in two instructions of [`Gates::Fused`]: its digits have no gate in common.
    pub fn fused_sum(&mut self, a: Signal, b: Signal, c: Signal) -> Sum<Signal> {
        let differ = self.xor(a, b);
        let both = self.and(a, b);
        let either = self.or(a, b);
        let carry = self.and(either, c);
        Sum { ones: self.xor(differ, c), twos: self.or(both, carry) }
    }

    /// `a` where `condition` is set, and `b` elsewhere.
    pub fn choose(&mut self, condition: Signal, a: Signal, b: Signal) -> Signal {
        if a == b {
            return a;
        }
        let set = self.and(a, condition);
        let clear = if a == ONE { b } else { self.and_not(b, condition) };
        self.or(set, clear)
    }

    /// Whether the cell at a position is in one of the states that `wanted` picks, of the first so many.
    pub fn is_among(&mut self, position: usize, states: u16, wanted: impl Fn(u8) -> bool) -> Signal {
        let mut signals: Vec<Signal> = (0..states).map(|state| Signal::from(wanted(state as u8))).collect();
        if signals.iter().enumerate().all(|(state, &signal)| (signal == ONE) == (state == 1)) {
            return self.input(Input::Alive(position));
        }
        for plane in 0..super::planes_for(states) {
            let bit = self.input(Input::Bit(position, plane));
            // A state that does not exist can go either way.
            signals = signals.chunks(2).map(|pair| self.choose(bit, pair[pair.len() - 1], pair[0])).collect();
        }
        signals[0]
    }

    /// `(b, a)` where `swap` is set, and `(a, b)` elsewhere.
    pub fn exchange(&mut self, swap: Signal, a: Signal, b: Signal) -> (Signal, Signal) {
        let differ = self.xor(a, b);
        let change = self.and(differ, swap);
        (self.xor(a, change), self.xor(b, change))
    }

    /// Adds a copy of `circuit` with each input wired as `wire` says, and returns its outputs.
    pub fn splice(&mut self, circuit: &Circuit, wire: impl Fn(Input) -> Signal) -> Vec<Signal> {
        let mut signals: Vec<Signal> = Vec::new();
        for &gate in &circuit.gates {
            signals.push(match gate {
                Gate::Constant(value) => Signal::from(value),
                Gate::Input(input) => wire(input),
                Gate::Binary(operation, a, b) => self.gate(operation, signals[a], signals[b]),
            });
        }
        circuit.outputs.iter().map(|&output| signals[output]).collect()
    }

    pub fn finish(&self, outputs: &[Signal]) -> Circuit {
        Circuit::needed_for(&self.gates, outputs)
    }
}

impl Logic<Signal> for Builder {
    fn and(&mut self, a: Signal, b: Signal) -> Signal {
        self.gate(Operation::And, a, b)
    }
    fn or(&mut self, a: Signal, b: Signal) -> Signal {
        self.gate(Operation::Or, a, b)
    }
    fn xor(&mut self, a: Signal, b: Signal) -> Signal {
        self.gate(Operation::Xor, a, b)
    }
}
