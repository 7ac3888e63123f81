//! Runs a rule's circuit on the CPU. Each instruction is applied to a block of words at a time, so the cost of reading
//! it is spread thin and the instruction itself is a vector loop.

mod columns;
mod decay;
mod lookup;
mod plan;

pub use columns::{Columns, Layout, WAYS, Words};

use super::stencil::{LANES, Row, Stencil, Window};
use crate::geom::{Grid, Topology};
use crate::rule::circuit::{Circuit, Gate, Gates, Input, Operation};
use crate::rule::{Circuits, Effort, Lookup, Lowered, Rule, edges_matter};
use decay::Decay;
use fearless_simd::{Level, dispatch};
use lookup::Outputs;
use plan::{Instruction, Operand, Plan, Source};
use std::ops::Range;
use std::sync::Arc;

/// Words handled per instruction.
pub const BLOCK: usize = 64;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Register([u64; BLOCK]);

/// One generation of a rule, ready to run.
pub enum Program {
    Stencil(Stencil, Level),
    Decay(Decay, Level),
    Circuit(Interpreter),
    /// Another program, after which the cells outside a box are cleared.
    Boxed(Box<Program>, Level),
}

pub struct Interpreter {
    plan: Plan,
    level: Level,
    /// Whether it reads which cells are in state 1.
    reads_alive: bool,
    /// Whether it reads the neighbours' whole states.
    reads_states: bool,
    /// See [`crate::rule::Circuits::lookup`].
    lookup: Option<Arc<Lookup>>,
}

/// Compiles an expression once for each operation, which it has as a constant.
macro_rules! compiled {
    ($operation:expr, $name:ident => $work:expr) => {
        compiled!($operation, $name => $work, And Or Xor AndNot)
    };
    ($operation:expr, $name:ident => $work:expr, $($each:ident)*) => {
        match $operation {
            $(Operation::$each => {
                const $name: Operation = Operation::$each;
                $work
            })*
        }
    };
}

/// About how many times as long as Life a rule takes on the CPU. It is found with no search for a circuit.
pub fn slowness(rule: &Rule) -> f64 {
    match rule.lowered() {
        _ if rule.is_life() => 1.0,
        Lowered::Map(map) => (Stencil::of(&map.stepping_table(false)).cost() / 4 + 2 * (rule.planes() - 1)) as f64,
        Lowered::Sums(_) => rule.cost(&Grid::PLANE) as f64 / 8.0,
        Lowered::Circuit | Lowered::Lookup(_) => {
            Circuits::compiled(rule, &Grid::PLANE, Gates::Plain, Effort::Draft).cost() as f64 / 8.0
        }
    }
}

impl Program {
    /// The programs for cells that see no edge, in even generations and in odd ones.
    pub fn inner(rule: &Rule, level: Level, effort: Effort) -> [Program; 2] {
        [false, true].map(|odd| {
            let stencil = rule.as_map().map(|map| Stencil::of(&map.stepping_table(odd)));
            // A table with no symmetry may still have a circuit that is quicker than its stencil.
            match (
                stencil.filter(|stencil| effort == Effort::Draft || !matches!(stencil, Stencil::Any(_))),
                rule.states(),
            ) {
                (Some(stencil), 2) => Program::Stencil(stencil, level),
                (Some(stencil), states) => Program::Decay(Decay { stencil, states }, level),
                (None, _) => {
                    let circuits = Circuits::compiled(rule, &Grid::PLANE, Gates::Plain, effort);
                    Self::of(&circuits.inner[usize::from(odd)], &circuits, level)
                }
            }
        })
    }

    /// The same for cells at an edge of the grid, if that makes a difference.
    pub fn at_edge(rule: &Rule, grid: &Grid, level: Level, effort: Effort) -> Option<[Program; 2]> {
        if !edges_matter(rule, grid) {
            return None;
        }
        if rule.as_map().is_some() && grid.topology() == Topology::Box {
            return Some(Self::inner(rule, level, effort).map(|program| Program::Boxed(Box::new(program), level)));
        }
        let circuits = Circuits::compiled(rule, grid, Gates::Plain, effort);
        circuits.need_flags().then(|| circuits.anywhere.each_ref().map(|circuit| Self::of(circuit, &circuits, level)))
    }

    /// See [`Stencil::is_light`].
    pub fn is_light(&self) -> bool {
        matches!(self, Program::Stencil(stencil, _) | Program::Decay(Decay { stencil, .. }, _) if stencil.is_light())
    }

    /// Whether it can step [`Layout::Interleaved`] cells. A lookup goes cell by cell, and would gain nothing.
    pub fn takes_interleaved(&self) -> bool {
        !matches!(self, Program::Circuit(Interpreter { lookup: Some(_), .. }))
    }

    fn of(circuit: &Circuit, circuits: &Circuits, level: Level) -> Program {
        let reads_alive = circuit.gates.iter().any(|gate| matches!(gate, Gate::Input(Input::Alive(_))));
        let reads_states = circuit.reads_states();
        let lookup = circuits.lookup.clone();
        Program::Circuit(Interpreter { plan: Plan::of(circuit), level, reads_alive, reads_states, lookup })
    }

    /// Steps `rows` by one generation, reading one more row on each side. It spoils the rows after them, and may spoil
    /// any bit that is not `wanted`. Except in the `first` step, it must read only rows and bits that the step before
    /// it made.
    #[inline]
    pub fn step(&self, columns: &mut Columns, rows: Range<usize>, wanted: u64, first: bool) {
        match self {
            // The sparse kernel's steps are short, so they go the shortest way.
            Program::Stencil(stencil, level) if columns.layout == Layout::Packed => {
                let Columns { planes, alive, spare, .. } = columns;
                std::mem::swap(&mut planes[0], alive);
                let window = Window::packed(&alive.rows()[rows.start - 1..rows.end + 1]);
                stencil.step(*level, &window, &mut planes[0].rows()[rows], spare);
            }
            _ => self.step_in_parts(columns, rows, wanted, first),
        }
    }

    #[inline(never)]
    fn step_in_parts(&self, columns: &mut Columns, rows: Range<usize>, wanted: u64, first: bool) {
        match self {
            Program::Stencil(stencil, level) => {
                let Columns { layout, planes, alive, spare, prefetcher, .. } = columns;
                std::mem::swap(&mut planes[0], alive);
                layout.for_each_part(alive, rows, stencil.rows_at_once(), |window, part| {
                    prefetcher.turn(*level);
                    stencil.step(*level, window, &mut planes[0].rows()[part], spare);
                });
            }
            Program::Decay(decay, level) => decay.step(*level, columns, rows, first),
            Program::Circuit(circuit) => dispatch!(circuit.level, _ => circuit.step(columns, rows, wanted, first)),
            Program::Boxed(program, level) => {
                // The cells are not those that the last step left.
                program.step(columns, rows.clone(), wanted, true);
                dispatch!(*level, _ => clear_outside(columns, rows));
            }
        }
    }
}

#[inline(always)]
fn clear_outside(columns: &mut Columns, rows: Range<usize>) {
    let [column_flags, row_flags] = &columns.flags;
    for part in columns.layout.columns(rows) {
        let span = part.start * LANES..part.end * LANES;
        for plane in &mut columns.planes {
            let flags = column_flags[span.clone()].iter().zip(&row_flags[span.clone()]);
            plane[span.clone()].iter_mut().zip(flags).for_each(|(cells, (column, row))| *cells &= !(column | row));
        }
    }
}

impl Interpreter {
    #[inline(always)]
    fn step(&self, columns: &mut Columns, rows: Range<usize>, wanted: u64, first: bool) {
        let layout = columns.layout;
        let read = rows.start - 1..rows.end + 1;
        columns.with_copies(if self.reads_states { columns.planes.len() } else { 0 });
        for part in layout.columns(read.clone()) {
            self.copy_sources(columns, part.start * LANES..part.end * LANES, first);
        }
        for column in 0..layout.columns(read).count() {
            self.step_column(columns, column, rows.clone(), wanted);
        }
    }

    /// Keeps what the circuit reads of some words, before they are stepped in place.
    #[inline(always)]
    fn copy_sources(&self, columns: &mut Columns, read: Range<usize>, first: bool) {
        let Columns { planes, alive, earlier, changed, .. } = columns;
        match &planes[..] {
            _ if !self.reads_alive => {}
            [low, high, higher @ ..] => {
                for ((alive, low), high) in
                    alive[read.clone()].iter_mut().zip(&low[read.clone()]).zip(&high[read.clone()])
                {
                    *alive = low & !high;
                }
                for plane in higher {
                    alive[read.clone()].iter_mut().zip(&plane[read.clone()]).for_each(|(alive, high)| *alive &= !high);
                }
            }
            _ => alive[read.clone()].copy_from_slice(&planes[0][read.clone()]),
        }
        for (copy, plane) in earlier.iter_mut().zip(&*planes).filter(|_| self.reads_states) {
            copy[read.clone()].copy_from_slice(&plane[read.clone()]);
        }
        changed.swap(0, 1);
        if let Some(lookup) = self.lookup.as_ref().filter(|_| first) {
            // It is as if the cells had just appeared in empty space.
            changed[0][read.clone()].fill(if lookup.next(&[0; 9]) == 0 { 0 } else { u64::MAX });
            for plane in &*planes {
                changed[0][read.clone()].iter_mut().zip(&plane[read.clone()]).for_each(|(any, word)| *any |= word);
            }
        }
    }

    #[inline(always)]
    fn step_column(&self, columns: &mut Columns, column: usize, rows: Range<usize>, wanted: u64) {
        let Columns { layout, planes, flags, alive, earlier, changed, registers, spare, .. } = columns;
        registers.resize(registers.len().max(self.plan.registers), Register([0; BLOCK]));
        let end = layout.at(column, rows.end) * LANES;
        for top in rows.step_by(BLOCK / LANES) {
            let start = layout.at(column, top) * LANES;
            let mut stirred = [0; BLOCK];
            if self.lookup.is_some() {
                for row in [start - LANES, start, start + LANES] {
                    let near = |word: &u64| (word << 1 | word | word >> 1) & wanted;
                    stirred.iter_mut().zip(&changed[0][row..row + BLOCK]).for_each(|(any, word)| *any |= near(word));
                }
                stirred[BLOCK.min(end - start)..].fill(0);
                changed[1][start..start + BLOCK].fill(0);
                if stirred.iter().fold(0, |any, word| any | word) == 0 {
                    continue;
                }
            }
            for (target, instruction) in &self.plan.instructions {
                let (before, rest) = registers.split_at_mut(*target);
                let (Register(out), after) = rest.split_first_mut().expect("registers are counted");
                let sources = Sources { before, after, alive, planes, flags, start };
                let words_of =
                    |source: &Source| if let Source::Plane(plane) = *source { &earlier[plane] } else { &*alive };
                let around = |source: &Source| layout.window(words_of(source), column, top..top + BLOCK / LANES);
                match instruction {
                    Instruction::Fill(word) => out.fill(*word),
                    Instruction::Copy(operand) => *out = *sources.block(operand),
                    Instruction::Load(source, position) => match layout {
                        Layout::Packed => neighbours(out, &words_of(source)[start - LANES..], *position),
                        _ => around(source).copy_neighbours(self.level, *position, out.as_chunks_mut().0),
                    },
                    Instruction::Stencil(source, stencil) => {
                        stencil.step(self.level, &around(source), out.as_chunks_mut().0, spare)
                    }
                    Instruction::Gate(operation, [a, b]) => {
                        let a = sources.block(a);
                        let b = sources.block(b);
                        compiled!(*operation, GATE => fill(out, |at| GATE.apply(a[at], b[at])))
                    }
                    Instruction::Pair([outer, inner], turned, [a, b, c]) => {
                        let a = sources.block(a);
                        let b = sources.block(b);
                        let c = sources.block(c);
                        compiled!(*inner, INNER => match turned {
                            true => fill(out, |at| c[at] & !INNER.apply(a[at], b[at])),
                            false => compiled!(*outer, OUTER => fill(out, |at| OUTER.apply(INNER.apply(a[at], b[at]), c[at]))),
                        })
                    }
                }
            }
            if let Some(lookup) = &self.lookup {
                let outputs = Outputs { registers, which: &self.plan.outputs };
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
                look_up(&outputs, lookup, &stirred, planes, &mut changed[1][start..], start);
                continue;
            }
            for (plane, &output) in planes.iter_mut().zip(&self.plan.outputs) {
                plane[start..start + BLOCK].copy_from_slice(&registers[output].0);
            }
        }
    }
}

/// All that an instruction can read.
struct Sources<'a> {
    /// The registers on either side of the one that it writes.
    before: &'a [Register],
    after: &'a [Register],
    alive: &'a Words,
    planes: &'a [Words],
    flags: &'a [Words; 2],
    start: usize,
}

impl Sources<'_> {
    #[inline(always)]
    fn block(&self, operand: &Operand) -> &[u64; BLOCK] {
        let words = match *operand {
            Operand::Register(index) if index < self.before.len() => return &self.before[index].0,
            Operand::Register(index) => return &self.after[index - self.before.len() - 1].0,
            Operand::Own(Source::Alive) => self.alive,
            Operand::Own(Source::Plane(plane)) => &self.planes[plane],
            Operand::ColumnFlags => &self.flags[0],
            Operand::RowFlags => &self.flags[1],
        };
        block_at(words, self.start)
    }
}

#[inline(always)]
fn block_at(words: &[u64], start: usize) -> &[u64; BLOCK] {
    words[start..].first_chunk().expect("there is a block of padding")
}

/// Loads the cells at a position of the 3×3 square, from packed words that start a row above the block.
#[inline(always)]
fn neighbours(out: &mut [u64; BLOCK], from: &[u64], position: usize) {
    let row = block_at(from, position / 3 * LANES);
    match position % 3 {
        0 => fill(out, |at| row[at] << 1),
        1 => *out = *row,
        _ => fill(out, |at| row[at] >> 1),
    }
}

/// A row is worked out before it is stored, so that the compiler need not fear that `out` overlaps what `word` reads.
#[inline(always)]
fn fill(out: &mut [u64; BLOCK], word: impl Fn(usize) -> u64) {
    for (row, out) in out.as_chunks_mut().0.iter_mut().enumerate() {
        let mut words: Row = [0; LANES];
        for (lane, new) in words.iter_mut().enumerate() {
            *new = word(row * LANES + lane);
        }
        *out = words;
    }
}
