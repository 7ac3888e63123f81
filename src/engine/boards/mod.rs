//! Boards: bounded grids of one size that are stepped together, every cell of them in every generation.
//!
//! The engines of tiles gain by sleeping and by deep passes. Neither helps a board that is smaller than a tile, one that is
//! looked at in each generation, or one under noise. So batches, sweeps and noisy worlds run here, on the CPU or a GPU.

mod batch;
mod cells;
mod coins;
mod device;
mod kernel;
mod layout;
mod noisy;
mod slices;
mod sums;

pub use batch::{Batch, Reading};
pub use cells::Cells;
#[cfg(feature = "cli")]
pub use device::shader_for;
#[cfg(test)]
pub use device::shader_values;
pub use kernel::Rules;
pub use layout::{LANES, Layout};
pub use noisy::NoisyEngine;

use super::{EngineKind, Options, vectors};
use crate::budget::Budget;
use crate::device::Gpu;
use crate::error::{Error, Remedy, Result};
use crate::geom::{Grid, RowMap};
use crate::noise::Noise;
use crate::rule::Rule;
use coins::Disturbance;
use device::OnDevice;
use fearless_simd::dispatch;
use kernel::{Kernel, Scratch};
use layout::{Halos, Words};
use rayon::ThreadPool;
use rayon::prelude::*;
use slices::Slices;
use std::sync::Arc;

/// A generation of fewer cells than this is not worth a second thread.
const SHARED_CELLS: f64 = 1e6;
/// Boards of more cells than this are stepped one by one, and smaller ones a pack at a time.
const SMALL_BOARD: f64 = 256.0 * 256.0;
/// About how many cell updates are made between two looks at the budget.
const BETWEEN_LOOKS: f64 = 2e6;

/// How many boards on a grid the CPU steps together.
pub fn boards_at_once(grid: &Grid) -> usize {
    if grid.span().area() > SMALL_BOARD { 1 } else { LANES }
}

/// Refuses a rule that cannot run on boards of a grid, as their true cells.
pub fn check_fit(rule: &Rule, grid: &Grid) -> Result<()> {
    if !grid.is_finite() {
        return Err(Error::input("boards are bounded, so they cannot be infinite on any side"));
    }
    let fitted = rule.fitted(*grid)?;
    if fitted != *grid {
        return Err(Error::input(format!("{rule} needs boards of {0}x{0} at least", 2 * rule.range())));
    }
    crate::format::check_true_cells(rule)
}

/// Threads for work on boards, if there is enough of it.
pub fn pool_for(options: &Options, is_worth_it: bool) -> Result<Option<Arc<ThreadPool>>> {
    let threads = options.thread_count();
    (threads > 1 && is_worth_it).then(|| options.pool.clone().unwrap_or_default().started(threads)).transpose()
}

enum Stepper {
    Cpu { kernel: Box<Kernel>, halos: Box<Halos>, before: Cells, scratches: Vec<Scratch>, slices: Option<Box<Slices>> },
    Gpu(Box<OnDevice>),
}

pub struct Boards {
    cells: Cells,
    rules: Rules,
    /// Each board's, or none at all.
    pub noises: Vec<Noise>,
    /// The generation as the coins take it.
    pub generation: u64,
    /// The rows as the coins take them.
    pub rows: RowMap,
    stepper: Stepper,
    pool: Option<Arc<ThreadPool>>,
}

impl Boards {
    /// The layout of so many boards, for the threads that will share their generations.
    fn layout(grid: Grid, rules: &Rules, count: usize, threads: usize) -> Layout {
        Layout::new(grid, rules.planes(), count, threads)
    }

    /// So many empty boards on the CPU. Large ones are shared out among the threads of a `pool`.
    pub fn on_cpu(
        grid: Grid,
        rules: Rules,
        count: usize,
        pool: Option<&Arc<ThreadPool>>,
        budget: &Budget,
    ) -> Result<Boards> {
        let pool = pool.filter(|_| grid.span().area() * count as f64 >= SHARED_CELLS).cloned();
        let threads = pool.as_ref().map_or(1, |pool| pool.current_num_threads());
        let layout = Self::layout(grid, &rules, count, threads);
        check_room(2.0 * layout.bytes() + layout.halo_bytes(), budget)?;
        let level = vectors::chosen()?;
        let stepper = Stepper::Cpu {
            kernel: Box::new(Kernel::new(&rules, &layout, level)),
            halos: Box::new(layout.halos()),
            before: Cells::new(layout, level),
            scratches: (0..threads).map(|_| Scratch::default()).collect(),
            slices: None,
        };
        let cells = Cells::new(layout, level);
        Ok(Boards { cells, rules, noises: Vec::new(), generation: 0, rows: RowMap::default(), stepper, pool })
    }

    pub fn on_gpu(grid: Grid, rules: Rules, count: usize, gpu: &Gpu, budget: &Budget) -> Result<Boards> {
        let layout = Self::layout(grid, &rules, count, 1);
        // The host has the cells, and twice more while they are read back.
        check_room(3.0 * layout.bytes(), budget)?;
        let stepper = Stepper::Gpu(Box::new(OnDevice::new(gpu, layout, &rules)?));
        let cells = Cells::new(layout, vectors::chosen()?);
        Ok(Boards { cells, rules, noises: Vec::new(), generation: 0, rows: RowMap::default(), stepper, pool: None })
    }

    pub fn kind(&self) -> EngineKind {
        match self.stepper {
            Stepper::Cpu { .. } => EngineKind::Cpu,
            Stepper::Gpu(_) => EngineKind::Gpu,
        }
    }

    /// Gives boards on the CPU other rules, if those have as many planes. Returns whether it did.
    pub fn change_rules(&mut self, rules: &Rules) -> bool {
        let Cells { layout, level, .. } = self.cells;
        let Stepper::Cpu { kernel, .. } = &mut self.stepper else { return false };
        if rules.planes() != layout.planes {
            return false;
        }
        if *rules != self.rules {
            **kernel = Kernel::new(rules, &layout, level);
            self.rules = rules.clone();
        }
        true
    }

    /// The present generation, which may have to be read back.
    pub fn cells(&mut self) -> Result<&Cells> {
        if let Stepper::Gpu(device) = &mut self.stepper {
            device.download(&mut self.cells)?;
        }
        Ok(&self.cells)
    }

    pub fn cells_mut(&mut self) -> Result<&mut Cells> {
        if let Stepper::Gpu(device) = &mut self.stepper {
            device.download(&mut self.cells)?;
            device.forget();
        }
        Ok(&mut self.cells)
    }

    pub fn populations(&mut self) -> Result<Vec<u64>> {
        let planes = self.rules.live_planes();
        Ok(self.cells()?.populations(planes))
    }

    /// Fills `states` with a board's, row after row.
    pub fn store(&mut self, board: usize, states: &mut [u8]) -> Result<()> {
        self.cells()?;
        let Boards { cells, pool, .. } = self;
        let Some(pool) = pool else {
            cells.store(board, 0, states);
            return Ok(());
        };
        let rows = cells.layout.height().div_ceil(pool.current_num_threads());
        let parts = states.par_chunks_mut(rows * cells.layout.width()).enumerate();
        pool.install(|| parts.for_each(|(part, states)| cells.store(board, part * rows, states)));
        Ok(())
    }

    fn step_on_cpu(&mut self) {
        let Boards { cells, noises, pool, .. } = self;
        let Stepper::Cpu { kernel, halos, before, scratches, .. } = &mut self.stepper else { return };
        dispatch!(cells.level, _ => halos.refresh(cells.words_mut()));
        std::mem::swap(cells, before);
        let layout = before.layout;
        let live_planes = self.rules.live_planes();
        let disturbance = Disturbance { noises, generation: self.generation, rows: self.rows, live_planes };
        let share = layout.packs().div_ceil(scratches.len());
        let step_share = |(index, (next, scratch)): (usize, (&mut [Words], &mut Scratch))| {
            for (pack, next) in (index * share..).zip(next.chunks_mut(layout.pack_rows())) {
                kernel.step(before, pack, next, scratch);
                if !disturbance.noises.is_empty() {
                    disturbance.apply(before, pack, next);
                }
            }
        };
        let rows: &mut [Words] = cells.words_mut().as_chunks_mut().0;
        match pool {
            Some(pool) => {
                let shares = rows.par_chunks_mut(share * layout.pack_rows()).zip(scratches).enumerate();
                pool.install(|| shares.for_each(step_share))
            }
            None => step_share((0, (rows, &mut scratches[0]))),
        }
        self.generation = self.generation.wrapping_add(1);
    }

    /// Steps the boards sliced, if that is quicker. Returns how many generations.
    fn step_sliced(&mut self, most: u64) -> Option<u64> {
        let layout = self.cells.layout;
        let Stepper::Cpu { kernel, slices, .. } = &mut self.stepper else { return None };
        if most < *slices::STRETCH.start() || !self.noises.is_empty() || !slices::pays(&layout) {
            return None;
        }
        let stencil = kernel.stencil()?;
        let generations = most.min(*slices::STRETCH.end());
        slices.get_or_insert_with(|| Slices::new(layout).into()).advance(&mut self.cells, &stencil, generations);
        self.generation = self.generation.wrapping_add(generations);
        Some(generations)
    }

    /// Steps one generation or more, for a moment, and `most` at most. Returns how many.
    pub fn step_some(&mut self, most: u64) -> Result<u64> {
        if let Stepper::Gpu(device) = &mut self.stepper {
            let done = device.step_some(&self.cells, &self.noises, self.generation, self.rows, most)?;
            self.generation = self.generation.wrapping_add(done);
            return Ok(done);
        }
        if let Some(done) = self.step_sliced(most) {
            return Ok(done);
        }
        let layout = self.cells.layout;
        let cells = 32.0 * layout.bytes() / size_of::<u32>() as f64;
        let generations = most.min((BETWEEN_LOOKS / cells) as u64 + 1);
        (0..generations).for_each(|_| self.step_on_cpu());
        Ok(generations)
    }

    /// Steps all the way, and tells of each stretch. It is an error if the budget is spent first.
    pub fn advance(&mut self, generations: u64, budget: &Budget, tell: &dyn Fn(u64)) -> Result<()> {
        let mut left = generations;
        while left > 0 {
            budget.check()?;
            let done = self.step_some(left)?;
            tell(done);
            left -= done;
        }
        Ok(())
    }
}

fn check_room(bytes: f64, budget: &Budget) -> Result<()> {
    if budget.fits(bytes) {
        Ok(())
    } else {
        Err(budget.refusal("a grid of this size", bytes).or([Remedy::SmallerSize]))
    }
}
