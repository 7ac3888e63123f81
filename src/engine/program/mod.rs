//! Runs a rule's circuit on the CPU. Each gate is applied to a block of words at a time, so the cost of reading
//! the circuit is spread thin and the gates themselves are vector loops.

mod lookup;

use crate::rule::Diagram;
use crate::rule::circuit::{Circuit, Gate, Input, Operation};
use fearless_simd::{prelude::*, u64x8};
use lookup::Outputs;
use std::ops::Range;
use std::sync::Arc;

/// Turns an 8×8 matrix of words about its diagonal.
#[inline(always)]
pub fn transpose<S: Simd>(mut v: [u64x8<S>; 8]) -> [u64x8<S>; 8] {
    for _ in 0..3 {
        let [(a, b), (c, d), (e, f), (g, h)] =
            [v[0].interleave(v[4]), v[1].interleave(v[5]), v[2].interleave(v[6]), v[3].interleave(v[7])];
        v = [a, b, c, d, e, f, g, h];
    }
    v
}

/// Words handled per gate.
pub const BLOCK: usize = 64;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Register([u64; BLOCK]);

/// Words that start on a cache line.
#[derive(Clone)]
pub struct Words(Vec<Register>);

impl std::ops::Deref for Words {
    type Target = [u64];
    #[inline(always)]
    fn deref(&self) -> &[u64] {
        bytemuck::must_cast_slice(&self.0)
    }
}

impl std::ops::DerefMut for Words {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        bytemuck::must_cast_slice_mut(&mut self.0)
    }
}

#[derive(Clone, Copy)]
enum Instruction {
    Fill(u64),
    Load(Input),
    Gate(Operation, usize, usize),
}

/// A circuit with its signals given registers.
pub struct Program {
    /// Each with the register that it writes, which is never one that it reads.
    instructions: Vec<(usize, Instruction)>,
    outputs: Vec<usize>,
    registers: usize,
    /// Whether it reads which cells are in state 1, and whether it reads the neighbours' whole states.
    reads: (bool, bool),
    /// See [`crate::rule::Circuits::lookup`].
    lookup: Option<Arc<Diagram>>,
}

/// Columns of cells, 64 wide, `stride` of them side by side: row `y` of column `i` is word `y * stride + i`.
/// Cells at the left and right end of a word see dead neighbours, so each generation spoils one more of them.
pub struct Columns {
    stride: usize,
    /// One array of words for each bit of the state. Each has a block of padding after its last row.
    pub planes: Vec<Words>,
    pub column_flags: Words,
    pub row_flags: Words,
    alive: Words,
    /// A copy of the planes, since they are stepped in place.
    earlier: Vec<Words>,
    /// For a lookup: the cells that changed in the last generation, and in this one.
    changed: [Words; 2],
    registers: Vec<Register>,
}

impl Columns {
    pub fn new(planes: usize, rows: usize, stride: usize) -> Self {
        let words = || Words(vec![Register([0; BLOCK]); ((rows + 1) * stride).div_ceil(BLOCK) + 1]);
        Self {
            stride,
            planes: vec![words(); planes],
            column_flags: words(),
            row_flags: words(),
            alive: words(),
            earlier: vec![words(); planes],
            changed: [words(), words()],
            registers: Vec::new(),
        }
    }
}

impl Program {
    pub fn new(circuit: &Circuit, lookup: Option<Arc<Diagram>>) -> Program {
        let mut last_use: Vec<usize> = (0..circuit.gates.len()).collect();
        for (index, gate) in circuit.gates.iter().enumerate() {
            if let Gate::Binary(_, a, b) = *gate {
                (last_use[a], last_use[b]) = (index, index);
            }
        }
        circuit.outputs.iter().for_each(|&output| last_use[output] = usize::MAX);
        let (mut instructions, mut free, mut registers) = (Vec::<(usize, Instruction)>::new(), Vec::new(), 0);
        for (index, gate) in circuit.gates.iter().enumerate() {
            let target = free.pop().unwrap_or_else(|| {
                registers += 1;
                registers - 1
            });
            let instruction = match *gate {
                Gate::Constant(value) => Instruction::Fill(if value { u64::MAX } else { 0 }),
                Gate::Input(input) => Instruction::Load(input),
                Gate::Binary(operation, a, b) => {
                    free.extend(
                        [a, b]
                            .into_iter()
                            .filter(|&signal| last_use[signal] == index)
                            .map(|signal| instructions[signal].0),
                    );
                    Instruction::Gate(operation, instructions[a].0, instructions[b].0)
                }
            };
            instructions.push((target, instruction));
        }
        Program {
            outputs: circuit.outputs.iter().map(|&output| instructions[output].0).collect(),
            instructions,
            registers,
            reads: (
                circuit.gates.iter().any(|gate| matches!(gate, Gate::Input(Input::Alive(_)))),
                circuit.reads_states(),
            ),
            lookup,
        }
    }

    /// Steps `rows` by one generation, reading one more row on each side. Rows after them are spoilt, and so may be
    /// any bit that is not `wanted`. Unless this is the `first` step of these cells, the last one must have had what
    /// this one reads among its own rows and wanted bits.
    /// Inlined so that it is compiled for the caller's vector instructions.
    #[inline(always)]
    pub fn step(&self, columns: &mut Columns, rows: Range<usize>, wanted: u64, first: bool) {
        let Columns { stride, planes, column_flags, row_flags, alive, earlier, changed, registers } = columns;
        registers.resize(registers.len().max(self.registers), Register([0; BLOCK]));
        let read = (rows.start - 1) * *stride..(rows.end + 1) * *stride;
        if self.reads.0 {
            alive[read.clone()].copy_from_slice(&planes[0][read.clone()]);
            for plane in &planes[1..] {
                alive[read.clone()].iter_mut().zip(&plane[read.clone()]).for_each(|(alive, high)| *alive &= !high);
            }
        }
        for (copy, plane) in earlier.iter_mut().zip(&*planes).filter(|_| self.reads.1) {
            copy[read.clone()].copy_from_slice(&plane[read.clone()]);
        }
        changed.swap(0, 1);
        if let Some(diagram) = self.lookup.as_ref().filter(|_| first) {
            // It is as if the cells had just appeared in empty space.
            changed[0][read.clone()].fill(if diagram.next(&[0; 9]) == 0 { 0 } else { u64::MAX });
            for plane in &*planes {
                changed[0][read.clone()].iter_mut().zip(&plane[read.clone()]).for_each(|(any, word)| *any |= word);
            }
        }
        let end = rows.end * *stride;
        for start in (rows.start * *stride..end).step_by(BLOCK) {
            let mut stirred = [0; BLOCK];
            if self.lookup.is_some() {
                for row in [start - *stride, start, start + *stride] {
                    let near = |word: &u64| (word << 1 | word | word >> 1) & wanted;
                    stirred.iter_mut().zip(&changed[0][row..row + BLOCK]).for_each(|(any, word)| *any |= near(word));
                }
                stirred[BLOCK.min(end - start)..].fill(0);
                changed[1][start..start + BLOCK].fill(0);
                if stirred.iter().fold(0, |any, word| any | word) == 0 {
                    continue;
                }
            }
            for &(target, instruction) in &self.instructions {
                let (before, rest) = registers.split_at_mut(target);
                let (Register(out), after) = rest.split_first_mut().expect("registers are counted");
                let register =
                    |index: usize| if index < target { &before[index].0 } else { &after[index - target - 1].0 };
                match instruction {
                    Instruction::Fill(word) => out.fill(word),
                    Instruction::Load(Input::Bit(4, plane)) => map(out, &planes[plane][start..], |word| word),
                    Instruction::Load(Input::ColumnFlag) => map(out, &column_flags[start..], |word| word),
                    Instruction::Load(Input::RowFlag) => map(out, &row_flags[start..], |word| word),
                    Instruction::Load(Input::Bit(position, plane)) => {
                        neighbours(out, &earlier[plane][start - *stride..], *stride, position)
                    }
                    Instruction::Load(Input::Alive(position)) => {
                        neighbours(out, &alive[start - *stride..], *stride, position)
                    }
                    Instruction::Gate(Operation::And, a, b) => zip(out, register(a), register(b), Operation::And),
                    Instruction::Gate(Operation::Or, a, b) => zip(out, register(a), register(b), Operation::Or),
                    Instruction::Gate(Operation::Xor, a, b) => zip(out, register(a), register(b), Operation::Xor),
                    Instruction::Gate(Operation::AndNot, a, b) => zip(out, register(a), register(b), Operation::AndNot),
                }
            }
            if let Some(diagram) = &self.lookup {
                let outputs = Outputs { registers, which: &self.outputs };
                let look_up = match planes.len() {
                    1 => Outputs::look_up::<1>,
                    2 => Outputs::look_up::<2>,
                    3 => Outputs::look_up::<3>,
                    4 => Outputs::look_up::<4>,
                    5 => Outputs::look_up::<5>,
                    6 => Outputs::look_up::<6>,
                    7 => Outputs::look_up::<7>,
                    _ => Outputs::look_up::<8>,
                };
                look_up(&outputs, diagram, &stirred, planes, &mut changed[1][start..], start);
                continue;
            }
            for (plane, &output) in planes.iter_mut().zip(&self.outputs) {
                plane[start..start + BLOCK].copy_from_slice(&registers[output].0);
            }
        }
    }
}

/// Loads the cells at a position of the 3×3 square, from words that start a row above the block.
#[inline(always)]
fn neighbours(out: &mut [u64; BLOCK], from: &[u64], stride: usize, position: usize) {
    let row = &from[position / 3 * stride..];
    match position % 3 {
        0 => map(out, row, |word| word << 1),
        1 => map(out, row, |word| word),
        _ => map(out, row, |word| word >> 1),
    }
}

#[inline(always)]
fn map(out: &mut [u64; BLOCK], from: &[u64], change: impl Fn(u64) -> u64) {
    out.iter_mut().zip(&from[..BLOCK]).for_each(|(out, &word)| *out = change(word));
}

#[inline(always)]
fn zip(out: &mut [u64; BLOCK], a: &[u64; BLOCK], b: &[u64; BLOCK], operation: Operation) {
    for word in 0..BLOCK {
        out[word] = operation.apply(a[word], b[word]);
    }
}
