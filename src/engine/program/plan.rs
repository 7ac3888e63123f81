//! Turns a circuit into the interpreter's instructions. A part that reads only one 3×3 square of bits becomes a
//! [`Stencil`], which is compiled code. What is left is run two gates at a time where it can be.

use crate::engine::stencil::Stencil;
use crate::rule::TruthTable;
use crate::rule::circuit::{Circuit, Gate, Input, Operation, Signal};

/// The bits that neighbours are read from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Alive,
    Plane(usize),
}

/// `T` is a signal while planning, and then an [`Operand`].
#[derive(Clone)]
pub enum Instruction<T> {
    Fill(u64),
    Copy(T),
    /// The cells at a position of the 3×3 square.
    Load(Source, usize),
    Stencil(Source, Box<Stencil>),
    Gate(Operation, [T; 2]),
    /// The second operation of the first two operands, and then the first operation of that and the third. If the flag
    /// is set, the third comes first.
    Pair([Operation; 2], bool, [T; 3]),
}

/// Where a block of words is read.
#[derive(Clone, Copy)]
pub enum Operand {
    Register(usize),
    /// The cells themselves, which need no loading.
    Own(Source),
    ColumnFlags,
    RowFlags,
}

impl<T: Copy> Instruction<T> {
    fn operands(&self) -> &[T] {
        match self {
            Self::Copy(operand) => std::slice::from_ref(operand),
            Self::Gate(_, operands) => operands,
            Self::Pair(_, _, operands) => operands,
            Self::Fill(_) | Self::Load(..) | Self::Stencil(..) => &[],
        }
    }

    fn map<U>(self, change: impl Fn(T) -> U) -> Instruction<U> {
        match self {
            Self::Fill(word) => Instruction::Fill(word),
            Self::Copy(operand) => Instruction::Copy(change(operand)),
            Self::Load(source, position) => Instruction::Load(source, position),
            Self::Stencil(source, stencil) => Instruction::Stencil(source, stencil),
            Self::Gate(operation, operands) => Instruction::Gate(operation, operands.map(change)),
            Self::Pair(operations, turned, operands) => Instruction::Pair(operations, turned, operands.map(change)),
        }
    }
}

pub struct Plan {
    /// Each with the register that it writes, which is never one that it reads.
    pub instructions: Vec<(usize, Instruction<Operand>)>,
    /// The register of each of the circuit's outputs.
    pub outputs: Vec<usize>,
    pub registers: usize,
}

fn square_of(input: Input) -> Option<(Source, usize)> {
    match input {
        Input::Alive(position) => Some((Source::Alive, position)),
        Input::Bit(position, plane) => Some((Source::Plane(plane), position)),
        Input::ColumnFlag | Input::RowFlag => None,
    }
}

/// For each signal that reads one source at most, that source and the signal's table.
fn tables(circuit: &Circuit) -> Vec<Option<(Option<Source>, TruthTable)>> {
    let mut tables: Vec<Option<(Option<Source>, TruthTable)>> = Vec::new();
    for &gate in &circuit.gates {
        tables.push(match gate {
            Gate::Constant(value) => Some((None, TruthTable::from_fn(|_| value))),
            Gate::Input(input) => {
                square_of(input).map(|(source, position)| (Some(source), TruthTable::of_cell(position)))
            }
            Gate::Binary(operation, a, b) => tables[a]
                .zip(tables[b])
                .filter(|((a, _), (b, _))| a.zip(*b).is_none_or(|(a, b)| a == b))
                .map(|(a, b)| (a.0.or(b.0), operation.apply(a.1, b.1))),
        });
    }
    tables
}

/// How often each signal is read on the way to `outputs`.
fn readers(steps: &[Instruction<Signal>], outputs: &[Signal]) -> Vec<usize> {
    let mut readers = vec![0; steps.len()];
    outputs.iter().for_each(|&output| readers[output] += 1);
    for signal in (0..steps.len()).rev() {
        if readers[signal] > 0 {
            steps[signal].operands().iter().for_each(|&operand| readers[operand] += 1);
        }
    }
    readers
}

/// Puts stencils in place of the signals that the rest of the circuit reads, wherever that saves time.
fn find_stencils(circuit: &Circuit, steps: &mut [Instruction<Signal>]) {
    let tables = tables(circuit);
    let mut wanted = circuit.outputs.clone();
    wanted.extend(steps.iter().zip(&tables).filter(|(_, table)| table.is_none()).flat_map(|(step, _)| step.operands()));
    wanted.sort_unstable();
    wanted.dedup();
    for signal in wanted {
        let (Some((Some(source), table)), Instruction::Gate(..)) = (tables[signal], &steps[signal]) else { continue };
        let size = readers(&steps[..=signal], &[signal]).into_iter().filter(|&readers| readers > 0).count();
        let stencil = Stencil::of(&table);
        if size > stencil.cost() {
            steps[signal] = Instruction::Stencil(source, Box::new(stencil));
        }
    }
}

/// Merges each gate that only one other reads into that one.
fn pair_gates(steps: &mut [Instruction<Signal>], outputs: &[Signal]) {
    let readers = readers(steps, outputs);
    for signal in 0..steps.len() {
        let Instruction::Gate(outer, [a, b]) = steps[signal] else { continue };
        let pair = [(a, b, false), (b, a, outer == Operation::AndNot)].into_iter().find_map(|(own, third, turned)| {
            let Instruction::Gate(inner, [first, second]) = steps[own] else { return None };
            (readers[own] == 1).then_some(Instruction::Pair([outer, inner], turned, [first, second, third]))
        });
        pair.into_iter().for_each(|pair| steps[signal] = pair);
    }
}

impl Plan {
    pub fn of(circuit: &Circuit) -> Plan {
        let step = |(signal, gate): (Signal, &Gate)| match *gate {
            Gate::Constant(value) => Instruction::Fill(if value { u64::MAX } else { 0 }),
            Gate::Input(input) => match square_of(input) {
                Some((source, position)) if position != 4 => Instruction::Load(source, position),
                _ => Instruction::Copy(signal),
            },
            Gate::Binary(operation, a, b) => Instruction::Gate(operation, [a, b]),
        };
        let mut steps: Vec<Instruction<Signal>> = circuit.gates.iter().enumerate().map(step).collect();
        find_stencils(circuit, &mut steps);
        pair_gates(&mut steps, &circuit.outputs);
        let mut left = readers(&steps, &circuit.outputs);
        let mut free = Vec::new();
        let mut plan = Plan { instructions: Vec::new(), outputs: Vec::new(), registers: 0 };
        let mut places = vec![0; steps.len()];
        let operand = |signal: Signal, places: &[usize]| match circuit.gates[signal] {
            Gate::Input(Input::ColumnFlag) => Operand::ColumnFlags,
            Gate::Input(Input::RowFlag) => Operand::RowFlags,
            Gate::Input(Input::Alive(4)) => Operand::Own(Source::Alive),
            Gate::Input(Input::Bit(4, plane)) => Operand::Own(Source::Plane(plane)),
            _ => Operand::Register(places[signal]),
        };
        for (signal, step) in steps.into_iter().enumerate() {
            // What is read in place is copied to a register only to be an output.
            if left[signal] == 0 || matches!(step, Instruction::Copy(_)) && !circuit.outputs.contains(&signal) {
                continue;
            }
            places[signal] = free.pop().unwrap_or_else(|| {
                plan.registers += 1;
                plan.registers - 1
            });
            for &read in step.operands() {
                left[read] -= 1;
                if let (0, Operand::Register(register)) = (left[read], operand(read, &places)) {
                    free.push(register);
                }
            }
            plan.instructions.push((places[signal], step.map(|read| operand(read, &places))));
        }
        plan.outputs = circuit.outputs.iter().map(|&output| places[output]).collect();
        plan
    }
}
