//! What the two kernels of the CPU engine share: a pass, the tiles that it writes, and how its work is shared out.

use super::schedule::{Batch, Schedule};
use super::tiles::{Block, Changes, Rows, Tiles};
use super::{dense, sparse};
use crate::engine::Setup;
use crate::engine::program::{Columns, Program};
use crate::engine::tile_map::Slot;
use crate::rule::Effort;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use std::sync::Mutex;

/// A pass with fewer tiles than this for each thread is not worth sharing out.
pub const TILES_PER_THREAD: usize = 48;

/// A rule as the kernels run it. Each pair is for even generations, then odd ones.
pub struct Programs {
    pub inner: [Program; 2],
    /// For tiles at an edge, if the edge changes the circuit.
    pub at_edge: Option<[Program; 2]>,
    pub effort: Effort,
}

impl Programs {
    pub fn new(Setup { rule, grid, .. }: &Setup, level: Level, effort: Effort) -> Self {
        Self {
            inner: Program::inner(rule, level, effort),
            at_edge: Program::at_edge(rule, grid, level, effort),
            effort,
        }
    }
}

pub struct Pass<'a> {
    pub tiles: &'a Tiles,
    pub programs: &'a Programs,
    pub level: Level,
    pub depth: usize,
    pub odd: bool,
    /// Whether anything will read the changes.
    pub is_watched: bool,
}

/// A tile that is awake, and where its results go.
pub struct Target<'a> {
    pub slot: Slot,
    pub awake: Rows,
    pub cells: &'a mut [Block],
    pub changes: &'a mut Changes,
}

/// A thread's room for working.
pub struct Scratch {
    sparse: Columns,
    dense: Option<Columns>,
}

impl Scratch {
    pub fn free_dense(&mut self) {
        self.dense = None;
    }
}

enum Task<'a, 'b> {
    Dense { batch: &'a Batch, next: Option<&'a Batch>, targets: Vec<Option<Target<'b>>> },
    Sparse(&'a mut [Target<'b>]),
}

/// The targets of some slots, which are in ascending order.
pub fn targets<'a>(
    slots: &[Slot],
    awake: &[Rows],
    changes: &'a mut [Changes],
    cells: &'a mut [Block],
    planes: usize,
) -> impl Iterator<Item = Target<'a>> {
    let mut tiles = cells.chunks_exact_mut(planes);
    let mut passed = 0;
    slots.iter().zip(awake).zip(changes).map(move |((&slot, &awake), changes)| {
        let cells = tiles.nth((slot - passed) as usize).expect("slots ascend");
        passed = slot + 1;
        *changes = Changes::default();
        Target { slot, awake, cells, changes }
    })
}

impl Pass<'_> {
    /// The program for one of the pass's generations.
    #[inline(always)]
    pub fn program(&self, is_flagged: bool, done: usize) -> &Program {
        let programs = self.programs.at_edge.as_ref().filter(|_| is_flagged).unwrap_or(&self.programs.inner);
        &programs[usize::from(self.odd) ^ (done % 2)]
    }

    /// Steps the targets, and returns how many cells that took. `scratch` grows to one for each thread that took part.
    pub fn run<'a>(
        &self,
        schedule: &Schedule,
        targets: impl Iterator<Item = Target<'a>>,
        scratch: &mut Vec<Scratch>,
        pool: Option<&rayon::ThreadPool>,
    ) -> usize {
        let mut dense: Vec<Vec<Option<Target>>> =
            schedule.batches.iter().map(|batch| (0..batch.tiles()).map(|_| None).collect()).collect();
        let mut sparse = Vec::with_capacity(if dense.is_empty() { targets.size_hint().0 } else { 0 });
        for target in targets {
            match schedule.seat(target.slot) {
                Some(seat) => dense[seat.batch as usize][seat.tile as usize] = Some(target),
                None => sparse.push(target),
            }
        }
        let threads = pool.map_or(1, rayon::ThreadPool::current_num_threads);
        let shares = (sparse.len() / TILES_PER_THREAD).clamp(1, threads);
        let workers = threads.min(dense.len() + sparse.len() / TILES_PER_THREAD).max(1);
        let new_scratch = || Scratch { sparse: sparse::scratch(self.tiles.planes), dense: None };
        scratch.resize_with(workers.max(scratch.len()), new_scratch);

        let share = sparse.len().div_ceil(shares).max(1);
        let dense = dense.into_iter().enumerate().map(|(at, targets)| Task::Dense {
            batch: &schedule.batches[at],
            next: schedule.batches.get(at + workers),
            targets,
        });
        let tasks = dense.chain(sparse.chunks_mut(share).map(Task::Sparse));
        match pool.filter(|_| workers > 1) {
            None => tasks.map(|task| self.run_task(task, &mut scratch[0])).sum(),
            Some(pool) => {
                let tasks = Mutex::new(tasks);
                let next_task = || tasks.lock().expect("taking a task cannot panic").next();
                let work = |scratch: &mut Scratch| -> usize {
                    std::iter::from_fn(next_task).map(|task| self.run_task(task, scratch)).sum()
                };
                pool.install(|| scratch[..workers].par_iter_mut().map(work).sum())
            }
        }
    }

    fn run_task(&self, task: Task, scratch: &mut Scratch) -> usize {
        match task {
            Task::Sparse(targets) => {
                dispatch!(self.level, simd => sparse::step(simd, self, targets, &mut scratch.sparse))
            }
            Task::Dense { batch, next, mut targets } => {
                let scratch = scratch.dense.get_or_insert_with(|| dense::scratch(self.tiles.planes));
                dense::step(self, batch, next, &mut targets, scratch)
            }
        }
    }
}
