//! Runs a rule's circuit on the CPU. Each instruction is applied to a block of words at a time, so the cost of reading
//! it is spread thin and the instruction itself is a vector loop.

mod decay;
mod lookup;
mod plan;

use super::law::{LANES, Law, Row};
use crate::geom::{Grid, Topology};
use crate::rule::circuit::{Circuit, Gate, Input, Operation};
use crate::rule::{Circuits, Diagram, Rule};
use decay::Decay;
use fearless_simd::{Level, dispatch, prelude::*, u64x4, u64x8};
use lookup::Outputs;
use plan::{Instruction, Operand, Plan, Source};
use std::ops::Range;
use std::sync::Arc;

#[inline(always)]
fn transpose_quarter<S: Simd>(a: u64x4<S>, b: u64x4<S>, c: u64x4<S>, d: u64x4<S>) -> [u64x4<S>; 4] {
    let ((p, q), (r, s)) = (a.interleave(b), c.interleave(d));
    let (p, q, r, s) = (p.split(), q.split(), r.split(), s.split());
    [p.0.combine(r.0), p.1.combine(r.1), q.0.combine(s.0), q.1.combine(s.1)]
}

/// Turns an 8×8 matrix of words about its diagonal.
#[inline(always)]
pub fn transpose<S: Simd>(mut v: [u64x8<S>; 8]) -> [u64x8<S>; 8] {
    if S::u64s::LEN < 8 {
        let [a, b, c, d, e, f, g, h] = v;
        let [a, b, c, d, e, f, g, h] =
            [a.split(), b.split(), c.split(), d.split(), e.split(), f.split(), g.split(), h.split()];
        let (nw, ne) = (transpose_quarter(a.0, b.0, c.0, d.0), transpose_quarter(e.0, f.0, g.0, h.0));
        let (sw, se) = (transpose_quarter(a.1, b.1, c.1, d.1), transpose_quarter(e.1, f.1, g.1, h.1));
        for row in 0..4 {
            (v[row], v[row + 4]) = (nw[row].combine(ne[row]), sw[row].combine(se[row]));
        }
        return v;
    }
    for _ in 0..3 {
        let [(a, b), (c, d), (e, f), (g, h)] =
            [v[0].interleave(v[4]), v[1].interleave(v[5]), v[2].interleave(v[6]), v[3].interleave(v[7])];
        v = [a, b, c, d, e, f, g, h];
    }
    v
}

/// Words handled per instruction.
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

impl Words {
    #[inline(always)]
    pub fn rows(&mut self) -> &mut [Row] {
        self.as_chunks_mut().0
    }
}

/// One generation of a rule, ready to run.
pub enum Program {
    Law(Law, Level),
    Decay(Decay, Level),
    Circuit(Interpreter),
}

pub struct Interpreter {
    plan: Plan,
    level: Level,
    /// Whether it reads which cells are in state 1, and whether it reads the neighbours' whole states.
    reads: (bool, bool),
    /// See [`crate::rule::Circuits::lookup`].
    lookup: Option<Arc<Diagram>>,
}

/// Columns of cells, 64 wide, [`LANES`] of them side by side: row `y` of column `i` is word `y * LANES + i`.
/// Cells at the left and right end of a word see dead neighbours, so each generation spoils one more of them.
pub struct Columns {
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
    pub fn new(planes: usize, rows: usize) -> Self {
        let words = || Words(vec![Register([0; BLOCK]); ((rows + 1) * LANES).div_ceil(BLOCK) + 1]);
        Self {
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

impl Program {
    /// The programs for cells that see no edge, in even generations and in odd ones.
    pub fn inner(rule: &Rule, level: Level) -> [Program; 2] {
        [false, true].map(|odd| {
            let law = if let Rule::Map(map) = rule { Some(Law::of(&map.stepping_table(odd))) } else { None };
            // A table with no symmetry may still have a circuit that is quicker than its law.
            match (law.filter(|law| !matches!(law, Law::Any(_))), rule.states()) {
                (Some(law), 2) => Program::Law(law, level),
                (Some(law), states) => Program::Decay(Decay { law, states }, level),
                (None, _) => {
                    let circuits = Circuits::of(rule, &Grid::PLANE);
                    Self::of(&circuits.inner[usize::from(odd)], &circuits, level)
                }
            }
        })
    }

    /// The same for cells at an edge of the grid, if that makes a difference.
    pub fn at_edge(rule: &Rule, grid: &Grid, level: Level) -> Option<[Program; 2]> {
        let circuits = (!grid.is_plane() && grid.topology() != Topology::Torus).then(|| Circuits::of(rule, grid))?;
        circuits.need_flags().then(|| circuits.anywhere.each_ref().map(|circuit| Self::of(circuit, &circuits, level)))
    }

    fn of(circuit: &Circuit, circuits: &Circuits, level: Level) -> Program {
        let reads_alive = circuit.gates.iter().any(|gate| matches!(gate, Gate::Input(Input::Alive(_))));
        let (reads, lookup) = ((reads_alive, circuit.reads_states()), circuits.lookup.clone());
        Program::Circuit(Interpreter { plan: Plan::of(circuit), level, reads, lookup })
    }

    /// Steps `rows` by one generation, reading one more row on each side. Rows after them are spoilt, and so may be
    /// any bit that is not `wanted`. Unless this is the `first` step of these cells, the last one must have had what
    /// this one reads among its own rows and wanted bits.
    pub fn step(&self, columns: &mut Columns, rows: Range<usize>, wanted: u64, first: bool) {
        match self {
            Program::Law(law, level) => {
                let Columns { planes, alive, .. } = columns;
                std::mem::swap(&mut planes[0], alive);
                law.step(*level, &alive.rows()[rows.start - 1..rows.end + 1], &mut planes[0].rows()[rows]);
            }
            Program::Decay(decay, level) => decay.step(*level, columns, rows, first),
            Program::Circuit(circuit) => dispatch!(circuit.level, _ => circuit.step(columns, rows, wanted, first)),
        }
    }
}

impl Interpreter {
    #[inline(always)]
    fn step(&self, columns: &mut Columns, rows: Range<usize>, wanted: u64, first: bool) {
        let Columns { planes, column_flags, row_flags, alive, earlier, changed, registers } = columns;
        registers.resize(registers.len().max(self.plan.registers), Register([0; BLOCK]));
        let read = (rows.start - 1) * LANES..(rows.end + 1) * LANES;
        match &planes[..] {
            _ if !self.reads.0 => {}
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
        let end = rows.end * LANES;
        for start in (rows.start * LANES..end).step_by(BLOCK) {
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
                let sources = Sources { before, after, alive, planes, flags: [column_flags, row_flags], start };
                let around = |source: &Source| match *source {
                    Source::Alive => &alive[start - LANES..start + BLOCK + LANES],
                    Source::Plane(plane) => &earlier[plane][start - LANES..start + BLOCK + LANES],
                };
                match instruction {
                    Instruction::Fill(word) => out.fill(*word),
                    Instruction::Copy(operand) => *out = *sources.block(operand),
                    Instruction::Load(source, position) => neighbours(out, around(source), *position),
                    Instruction::Law(source, law) => {
                        law.step(self.level, around(source).as_chunks().0, out.as_chunks_mut().0)
                    }
                    Instruction::Gate(operation, [a, b]) => {
                        let (a, b) = (sources.block(a), sources.block(b));
                        compiled!(*operation, GATE => fill(out, |at| GATE.apply(a[at], b[at])))
                    }
                    Instruction::Pair([outer, inner], turned, [a, b, c]) => {
                        let (a, b, c) = (sources.block(a), sources.block(b), sources.block(c));
                        compiled!(*inner, INNER => match turned {
                            true => fill(out, |at| c[at] & !INNER.apply(a[at], b[at])),
                            false => compiled!(*outer, OUTER => fill(out, |at| OUTER.apply(INNER.apply(a[at], b[at]), c[at]))),
                        })
                    }
                }
            }
            if let Some(diagram) = &self.lookup {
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
                look_up(&outputs, diagram, &stirred, planes, &mut changed[1][start..], start);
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
    flags: [&'a Words; 2],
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
            Operand::ColumnFlags => self.flags[0],
            Operand::RowFlags => self.flags[1],
        };
        block_at(words, self.start)
    }
}

#[inline(always)]
fn block_at(words: &[u64], start: usize) -> &[u64; BLOCK] {
    words[start..].first_chunk().expect("there is a block of padding")
}

/// Loads the cells at a position of the 3×3 square, from words that start a row above the block.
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
