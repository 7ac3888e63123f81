//! The kernel shape that a world gets with no trial. `scripts/kernel_cost.py` shows what the vendors' compilers make
//! of these shapes.

use super::codegen::has_terms;
use super::range;
use super::shape::{Method, Shape};
use crate::device::{INTEL, NVIDIA};
use crate::engine::{Setup, Start, thread_count};
use crate::geom::Grid;
use crate::rule::circuit::Gates;
use crate::rule::{Circuits, Lowered, Neighbourhood, Rule};

/// What [`Task::gates`] is for Life.
const LIFE_GATES: f64 = 26.0;
/// The most two-input gates in a block kernel's loop. More would outgrow the instruction cache. One plane under a long
/// circuit may have a few more, which lets its tiles be twice as wide.
const LONGEST_LOOP: usize = 2600;
const LONGEST_LOOP_OF_LONG_CIRCUIT: usize = 3200;
const LONG_CIRCUIT: usize = 64;
/// The most words that an invocation steps under any rule but Life. With more, some circuits spill.
const MOST_WORDS: u32 = 81;

/// A kind of adapter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Its integrated GPUs too, which have the registers and the instructions of its cards.
    Nvidia,
    /// A card with the registers of Intel's integrated GPUs.
    IntelCard,
    /// Any other card with memory of its own.
    Discrete,
    Integrated,
    /// A CPU that acts as a GPU.
    Software,
}

/// What a shape is chosen for.
#[derive(Clone, Debug)]
pub struct Task {
    pub rule: Rule,
    pub grid: Grid,
    /// The grid's size, or on an infinite one that of a square with as much life in it.
    pub size: (i64, i64),
    pub skip: bool,
    /// Whether the world is mostly empty. Memory and work then follow the tiles that life touches, so those are small.
    pub sparse: bool,
}

impl Task {
    pub fn new(start: &Start, setup: &Setup) -> Task {
        let rule = setup.rule.clone();
        let grid = setup.grid;
        let skip = setup.skip;
        let sparse = !grid.is_finite() || (skip && !start.workload().fills(&grid));
        Task { rule, grid, size: start.size(), skip, sparse }
    }

    /// A finite grid that is full of life.
    pub fn full(rule: Rule, grid: Grid, skip: bool) -> Task {
        Task { rule, grid, size: (grid.width(), grid.height()), skip, sparse: false }
    }

    pub fn cells(&self) -> f64 {
        self.size.0 as f64 * self.size.1 as f64
    }

    /// The invocations that a pass starts.
    pub fn invocations(&self, shape: &Shape) -> f64 {
        self.tiles(shape) * f64::from(shape.workgroup()) / shape.tiles_per_workgroup() as f64
    }

    pub fn tiles(&self, shape: &Shape) -> f64 {
        (self.size.0 as f64 / shape.width() as f64).ceil() * (self.size.1 as f64 / f64::from(shape.height)).ceil()
    }

    /// The two-input gates that step one word by itself.
    fn gates(&self) -> usize {
        self.rule.cost(&self.grid)
    }

    /// Whether its circuit adds up whole rows, and so makes one sum for the three rows that see it.
    fn shares_sums(&self) -> bool {
        self.rule.as_map().is_none_or(|map| map.neighbourhood() == Neighbourhood::Moore)
    }

    /// About how many registers an invocation of a block kernel takes, if it passes `terms` and has edge `flags`.
    fn registers(&self, shape: &Shape, rows: u32, terms: bool, circuits: &Circuits) -> u32 {
        let planes = self.rule.planes() as u32;
        // Registers beyond those for the cells. They hold the sums of the rows being stepped, or those rows' cells if
        // no sums are shared. With several planes they also hold each row's live cells, and the carries.
        let sums = match self.rule.lowered() {
            // A circuit that reads single cells beside the sums keeps both.
            Lowered::Map(_) if self.shares_sums() && planes == 1 && !has_terms(circuits) => 5 + rows,
            Lowered::Map(_) if self.shares_sums() => 5,
            Lowered::Map(_) => 4,
            Lowered::Circuit | Lowered::Lookup(_) | Lowered::Sums(_) => 7,
        };
        let sums = sums + 3 * u32::from(terms);
        let live = if planes > 1 { rows + 2 } else { 0 };
        // The planes of the rows above and below, and what the rule makes of them.
        let beyond = if circuits.read_states() { 4 * planes } else { 0 };
        shape.words() * (planes * rows + sums + live + beyond)
            + u32::from(circuits.need_flags()) * (shape.words() + rows)
    }

    /// The widest and tallest tile for a block kernel. Taller tiles take a few instructions less, but sleep later.
    fn largest_block(&self) -> (u32, u32) {
        match (self.sparse, self.skip) {
            (true, _) => (1, 128),
            (false, true) => (2, 256),
            (false, false) => (2, 1024),
        }
    }

    /// A shape that suits a full grid with no skipping, with its tiles cut down to suit this task.
    pub fn adapt(&self, target: Target, mut shape: Shape) -> Shape {
        if let Method::Block { .. } | Method::Range { .. } = shape.method {
            let (widest, tallest) = self.largest_block();
            return if shape.texels <= widest && shape.height <= tallest { shape } else { target.shape(self) };
        }
        if self.sparse {
            shape.texels = 1;
            shape.height = shape.height.min(128);
        }
        // A low grid, such as the rim of a slab, would leave most of a tall tile empty.
        while shape.height > 32 && i64::from(shape.height / 2) >= self.grid.span().height() {
            shape.height /= 2;
        }
        // Skipping needs tiles to choose between.
        while self.skip && shape.height > 32 && self.grid.span().area() < 64.0 * shape.tile_cells() {
            shape.height /= 2;
        }
        shape
    }

    /// A strip shape cut down to suit the rule: its compile time follows planes times gates times depth.
    pub fn lighten(&self, shape: Shape) -> Shape {
        let Method::Strip { unroll, workgroup } = shape.method else { return shape };
        let (depth, most_unroll) = match self.gates() * self.rule.planes().div_ceil(2) {
            ..=64 => (16, unroll),
            65..=160 => (8, 2),
            161..=400 => (4, 2),
            _ => (2, 2),
        };
        let method = Method::Strip { unroll: unroll.min(most_unroll), workgroup };
        Shape { method, ..shape }.at_depth(shape.depth.min(depth))
    }
}

impl Target {
    /// The kinds of real GPU whose shapes differ most.
    pub const REAL: [Target; 3] = [Target::Nvidia, Target::Discrete, Target::Integrated];

    pub fn of(info: &wgpu::AdapterInfo) -> Target {
        match info.device_type {
            wgpu::DeviceType::Cpu => Target::Software,
            _ if info.vendor == NVIDIA => Target::Nvidia,
            wgpu::DeviceType::DiscreteGpu if info.vendor == INTEL => Target::IntelCard,
            wgpu::DeviceType::DiscreteGpu => Target::Discrete,
            _ => Target::Integrated,
        }
    }

    /// A low guess at cell updates a second, which sizes the first submissions.
    pub fn speed(self, task: &Task) -> f64 {
        let life = match self {
            Target::Nvidia | Target::IntelCard | Target::Discrete => 2e12,
            Target::Integrated => 3e11,
            Target::Software => 2e10 * thread_count(None) as f64,
        };
        life / (task.gates() as f64 / LIFE_GATES).max(1.0)
    }

    pub fn shape(self, task: &Task) -> Shape {
        self.unsuited_shape(task).suited_to(&task.rule, &task.grid)
    }

    fn unsuited_shape(self, task: &Task) -> Shape {
        if let Some(rule) = task.rule.as_sums() {
            // A software adapter has few lanes to fill, so it can have larger tiles and more rows, and waste less on edges.
            let rows = range::rows_for(rule, if self == Target::Software { 96 } else { 1 }).min(256);
            let (texels, height) = if task.sparse || task.cells() < 1e6 { (1, 128) } else { (2, 256) };
            let grown = if task.sparse || task.cells() < 4e6 || task.skip && self != Target::Software { 1 } else { 2 };
            return Shape { texels: texels * grown, height: height * grown, depth: 1, method: Method::Range { rows } };
        } else if self != Target::Software {
            return self.blocks(task)[0];
        }
        // Tiles grow once there are enough of them to keep every core's vector lanes busy.
        let cells_per_tile = (task.cells() / (16 * thread_count(None)) as f64) as u64;
        let texels: u32 = 1 << (cells_per_tile.isqrt() / 128).clamp(1, 4).ilog2();
        let height = 1 << (cells_per_tile / (128 * u64::from(texels))).clamp(32, 1024).ilog2();
        let method = Method::Strip { unroll: if texels >= 2 { 4 } else { 2 }, workgroup: 8 };
        task.adapt(self, task.lighten(Shape { texels, height, depth: if height >= 128 { 16 } else { 8 }, method }))
    }

    /// The most registers for an invocation, by [`Task::registers`]. NVIDIA's and AMD's cards have 255. Intel's
    /// have 128, as may an integrated GPU, which also has less to hide its slower memory behind.
    pub fn register_budget(self) -> u32 {
        if matches!(self, Target::Nvidia | Target::Discrete) { 165 } else { 80 }
    }

    /// The block shapes within the register budget, the likeliest to be fast first. One row of one texel always counts.
    pub fn blocks(self, task: &Task) -> Vec<Shape> {
        let gates = if self == Target::Nvidia { Gates::Fused } else { Gates::Plain };
        let (widest, tallest) = task.largest_block();
        let size = task.gates();
        let circuits = Circuits::for_gates(&task.rule, &task.grid, gates);
        let cost = circuits.anywhere[0].cost(gates) as u32;
        let has_terms = has_terms(&circuits);
        let is_long = task.rule.planes() == 1 && size > LONG_CIRCUIT;
        let longest_loop = if is_long { LONGEST_LOOP_OF_LONG_CIRCUIT } else { LONGEST_LOOP };
        let mut shapes = Vec::new();
        for (texels, rows) in (1..=widest).flat_map(|texels| (1..=16).map(move |rows| (texels, rows))) {
            for height in (5..).map(|power| 1 << power).take_while(|&height| height <= tallest) {
                let shape = Shape { texels, height, depth: 16, method: Method::Block { rows, gates } };
                let terms = has_terms && shape.has_room_for_terms();
                let fits = task.registers(&shape, rows, terms, &circuits) <= self.register_budget()
                    && (task.rule.is_life() || shape.words() * rows <= MOST_WORDS)
                    && (shape.words() * rows) as usize * size <= longest_loop;
                if shape.is_valid() && (fits || texels * rows == 1) {
                    shapes.push((self.time(task, &shape, rows, cost, terms), shape));
                }
            }
        }
        shapes.sort_by(|a, b| a.0.total_cmp(&b.0));
        shapes.into_iter().map(|(_, shape)| shape).collect()
    }

    /// An estimate of a pass's time in instructions, if the circuit takes `cost` of them.
    fn time(self, task: &Task, shape: &Shape, rows: u32, cost: u32, terms: bool) -> f64 {
        // The lanes that run in step, the invocations that keep a large device busy, and what a row's sum takes.
        let (lanes, busy, sum) = match self {
            Target::Nvidia => (32, 49_152.0, 2),
            Target::IntelCard => (16, 49_152.0, 5),
            Target::Discrete => (64, 49_152.0, 5),
            Target::Integrated | Target::Software => (32, 8192.0, 5),
        };
        let sum = if task.shares_sums() { sum } else { 0 };
        let words = shape.words();
        let shifts = 2 * shape.texels + 2;
        let exchange = match terms {
            true => 8 * shape.texels + 20,
            false => 4 * shape.texels + 20 + 2 * (shifts + sum * words),
        };
        // Each row's sum is made once and used three times.
        let generation = rows * (words * cost.saturating_sub(2 * sum) + shifts) + exchange;
        let loads_and_stores = 150 + rows * task.rule.planes() as u32 * (45 + 10 * shape.texels);
        let each = f64::from(shape.depth * generation + loads_and_stores);
        let started = task.tiles(shape) * f64::from(shape.workgroup().next_multiple_of(lanes));
        each * started * (busy / task.invocations(shape)).max(1.0)
    }
}
