//! A batch: boards that are given as arrays of states, and come back as such or as populations.

use super::{Boards, LANES, Layout, Rules, boards_at_once, check_fit, pool_for, slices};
use crate::device::Gpu;
use crate::engine::program::slowness;
use crate::engine::{EngineKind, Frames, Options};
use crate::error::{Error, Remedy, Result};
use crate::format::no_state;
use crate::geom::Grid;
use crate::noise::Noise;
use crate::rule::Rule;
use rayon::ThreadPool;
use rayon::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// About how many of Life's cell updates take as long as loading or storing a cell.
const COPY_COST: f64 = 10.0;
/// The cell updates that are worth starting threads for, and those for each thread that are worth opening a GPU for.
const WORTH_THREADS: f64 = 3e7;
const WORTH_DEVICE: f64 = 3e10;
/// A GPU is only worth it with so many generations between frames, and so many cells at once.
const DEVICE_GAP: u64 = 64;
const DEVICE_CELLS: f64 = 4e6;
/// The bytes of a generation that a GPU is given at a time, unless one board has more.
const DEVICE_BYTES: f64 = 64e6;
const SHARES_PER_THREAD: usize = 4;
/// Threads take a stretch of the frames each, if stepping to the next costs no more than so many generations of Life.
const CHEAP_GAP: f64 = 2.0;

/// What a frame holds for each board.
pub trait Reading: Send + Sized {
    fn per_board(grid: &Grid) -> usize;

    /// `members` has the place in `frame` of each of the boards.
    fn read(boards: &mut Boards, members: &[usize], frame: &mut [Self]) -> Result<()>;
}

/// States.
impl Reading for u8 {
    fn per_board(grid: &Grid) -> usize {
        (grid.width() * grid.height()) as usize
    }

    fn read(boards: &mut Boards, members: &[usize], frame: &mut [u8]) -> Result<()> {
        let area = Self::per_board(&boards.cells.layout.grid);
        members
            .iter()
            .enumerate()
            .try_for_each(|(board, member)| boards.store(board, &mut frame[member * area..][..area]))
    }
}

/// Populations.
impl Reading for u64 {
    fn per_board(_: &Grid) -> usize {
        1
    }

    fn read(boards: &mut Boards, members: &[usize], frame: &mut [u64]) -> Result<()> {
        members.iter().zip(boards.populations()?).for_each(|(&member, population)| frame[member] = population);
        Ok(())
    }
}

pub struct Batch<'a> {
    /// Board after board, and row after row.
    pub states: &'a [u8],
    pub grid: Grid,
    pub rules: Vec<Rule>,
    /// Each board's index in `rules`. One that has none takes the first.
    pub rule_indices: Vec<usize>,
    /// That of the first board.
    pub noise: Option<Noise>,
}

/// A batch under way.
struct Running<'a> {
    batch: &'a Batch<'a>,
    frames: Frames,
    options: &'a Options,
    gpu: Option<&'a Gpu>,
    pool: Option<Arc<ThreadPool>>,
    /// For each rule, the first that it can share a pack with.
    groups: Vec<usize>,
    /// The generations of single boards so far.
    done: AtomicU64,
    progress: &'a (dyn Fn(f64) + Sync),
}

impl Batch<'_> {
    pub fn count(&self) -> usize {
        self.states.len() / u8::per_board(&self.grid)
    }

    pub fn check(&self) -> Result<()> {
        self.rules.iter().try_for_each(|rule| check_fit(rule, &self.grid))
    }

    fn rule_index(&self, board: usize) -> usize {
        self.rule_indices.get(board).copied().unwrap_or(0)
    }

    /// How many values a run gives, if that can be counted.
    pub fn length<T: Reading>(&self, frames: Frames) -> Option<usize> {
        usize::try_from(frames.count()).ok()?.checked_mul(self.count() * T::per_board(&self.grid))
    }

    /// Fills `out` with each frame in turn, and each board in turn within it.
    pub fn run<T: Reading>(
        &self,
        frames: Frames,
        out: &mut [T],
        options: &Options,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<()> {
        if self.length::<T>(frames) != Some(out.len()) {
            return Err(Error::input(format!(
                "{} values are not what {} frames of these boards take",
                out.len(),
                frames.count()
            )));
        } else if options.shape.is_some() {
            return Err(Error::input("boards have one GPU kernel, which takes no shape"));
        } else if !matches!(options.engine, EngineKind::Auto | EngineKind::Cpu | EngineKind::Gpu) {
            let why = format!("the {} engine does not run batches", options.engine.name());
            return Err(Error::input(why).or([Remedy::Engine("cpu"), Remedy::Engine("gpu")]));
        } else if out.is_empty() {
            return Ok(());
        }
        options.check_not_split("a batch")?;
        let stepping = frames.generations as f64 * slowness(&self.rules[0]);
        let work = self.states.len() as f64 * (stepping + COPY_COST * (frames.count() as f64 + 1.0));
        let first_life_like = self.rules.iter().position(|rule| Rules::life_like(rule).is_some());
        let group = |(index, rule): (usize, &Rule)| Rules::life_like(rule).and(first_life_like).unwrap_or(index);
        let groups = self.rules.iter().enumerate().map(group).collect();
        let mut running =
            Running { batch: self, frames, options, gpu: None, pool: None, groups, done: AtomicU64::new(0), progress };
        if options.engine == EngineKind::Gpu {
            return Running { gpu: Some(options.gpu()?), ..running }.run(out);
        }
        let suits_device = options.engine == EngineKind::Auto
            && work > WORTH_DEVICE * options.thread_count() as f64
            && frames.every.unwrap_or(frames.generations) >= DEVICE_GAP
            && self.states.len() as f64 >= DEVICE_CELLS
            && options.affords_gpu(0.0);
        running.gpu = suits_device.then(|| options.gpu().ok().filter(|gpu| !gpu.is_software())).flatten();
        if running.gpu.is_some() {
            match running.run(out) {
                Err(error) if !error.is_stop() => running = Running { gpu: None, done: AtomicU64::new(0), ..running },
                outcome => return outcome,
            }
        }
        Running { pool: pool_for(options, work >= WORTH_THREADS)?, ..running }.run(out)
    }
}

impl Running<'_> {
    fn run<T: Reading>(&self, out: &mut [T]) -> Result<()> {
        let count = self.batch.count();
        let gap = self.frames.every.map_or(f64::MAX, |every| every as f64 * slowness(&self.batch.rules[0]));
        let is_mostly_copying = gap <= CHEAP_GAP && self.batch.noise.is_none() && T::per_board(&self.batch.grid) > 1;
        if let Some(pool) = self.pool.as_ref().filter(|_| count == 1 && is_mostly_copying) {
            return self.run_stretches(out, pool);
        }
        let wanted = self.pool.as_ref().map_or(1, |pool| SHARES_PER_THREAD * pool.current_num_threads());
        let size = count.div_ceil(wanted).next_multiple_of(self.at_once_on_cpu());
        let per_board = T::per_board(&self.batch.grid);
        // For each share of the boards, its part of each frame.
        let mut shares: Vec<Vec<&mut [T]>> = (0..count.div_ceil(size)).map(|_| Vec::new()).collect();
        for frame in out.chunks_mut(count * per_board) {
            shares.iter_mut().zip(frame.chunks_mut(size * per_board)).for_each(|(share, part)| share.push(part));
        }
        let run =
            |(index, parts): (usize, &mut Vec<&mut [T]>)| self.run_share(index * size, 0, parts, self.pool.as_ref());
        match &self.pool {
            Some(pool) => pool.install(|| shares.par_iter_mut().enumerate().try_for_each(run)),
            None => shares.iter_mut().enumerate().try_for_each(run),
        }
    }

    /// Each thread steps the one board from its start, and fills only its own stretch of the frames.
    fn run_stretches<T: Reading>(&self, out: &mut [T], pool: &ThreadPool) -> Result<()> {
        let mut frames: Vec<&mut [T]> = out.chunks_mut(T::per_board(&self.batch.grid)).collect();
        let length = frames.len().div_ceil(pool.current_num_threads());
        let stretches = frames.par_chunks_mut(length).enumerate();
        pool.install(|| stretches.try_for_each(|(index, parts)| self.run_share(0, index * length, parts, None)))
    }

    /// How many boards are stepped together.
    fn at_once(&self, rule: &Rule) -> usize {
        let grid = self.batch.grid;
        match self.gpu {
            Some(_) => (DEVICE_BYTES * LANES as f64 / Layout::new(grid, rule.planes(), LANES, 1).bytes()) as usize + 1,
            None => self.at_once_on_cpu(),
        }
    }

    /// Enough to be sliced, if they can be and each thread then has some.
    fn at_once_on_cpu(&self) -> usize {
        let Batch { grid, rules, noise, .. } = self.batch;
        let threads = self.pool.as_ref().map_or(1, |pool| pool.current_num_threads());
        let is_plain = noise.is_none() && matches!(&rules[..], [rule] if rule.as_map().is_some() && rule.states() == 2);
        let is_long = self.frames.every.unwrap_or(self.frames.generations) >= *slices::STRETCH.start();
        let are_many = self.batch.count() >= threads * slices::BOARDS;
        if is_plain && is_long && are_many && slices::suits(grid) { slices::BOARDS } else { boards_at_once(grid) }
    }

    /// Runs the boards from `first` on that `parts` have room for. Those are the frames after the `skipped` ones.
    fn run_share<T: Reading>(
        &self,
        first: usize,
        skipped: usize,
        parts: &mut [&mut [T]],
        pool: Option<&Arc<ThreadPool>>,
    ) -> Result<()> {
        let batch = self.batch;
        let group = |member: &usize| self.groups[batch.rule_index(first + member)];
        let mut members: Vec<usize> = (0..parts[0].len() / T::per_board(&batch.grid)).collect();
        members.sort_by_key(group);
        let mut last = None;
        for alike in members.chunk_by(|a, b| group(a) == group(b)) {
            for members in alike.chunks(self.at_once(&batch.rules[group(&alike[0])])) {
                let boards = self.load(first, members, pool, &mut last)?;
                let tell = |generations: u64| {
                    let more = generations * members.len() as u64;
                    let done = self.done.fetch_add(more, Ordering::Relaxed) + more;
                    (self.progress)(done as f64 / self.frames.generations as f64 / batch.count() as f64);
                };
                boards.advance(self.frames.gaps().take(skipped).sum(), &self.options.budget, &|_| ())?;
                for (gap, part) in self.frames.gaps().skip(skipped).zip(&mut *parts) {
                    boards.advance(gap, &self.options.budget, &tell)?;
                    T::read(boards, members, part)?;
                }
            }
        }
        Ok(())
    }

    /// Boards that hold some of the batch. Those in `last` are used again if they suit.
    fn load<'a>(
        &self,
        first: usize,
        members: &[usize],
        pool: Option<&Arc<ThreadPool>>,
        last: &'a mut Option<Boards>,
    ) -> Result<&'a mut Boards> {
        let batch = self.batch;
        let budget = self.options.budget.with_slack();
        budget.check()?;
        let rules: Vec<&Rule> = members.iter().map(|member| &batch.rules[batch.rule_index(first + member)]).collect();
        let shared = Rules::of(&rules);
        last.take_if(|boards| boards.cells.layout.boards != members.len() || !boards.change_rules(&shared));
        let boards = match (last.take(), self.gpu) {
            (Some(boards), _) => boards,
            (None, Some(gpu)) => Boards::on_gpu(batch.grid, shared, members.len(), gpu, &budget)?,
            (None, None) => Boards::on_cpu(batch.grid, shared, members.len(), pool, &budget)?,
        };
        let boards = last.insert(boards);
        boards.generation = 0;
        boards.noises = members.iter().filter_map(|member| Some(batch.noise?.of_board(first + member))).collect();
        let cells = boards.cells_mut()?;
        let area = u8::per_board(&batch.grid);
        for (board, (member, rule)) in members.iter().zip(rules).enumerate() {
            let states = &batch.states[(first + member) * area..];
            let highest = cells.load(board, states);
            if u16::from(highest) >= rule.states() {
                let at = states.iter().position(|&state| state == highest).unwrap_or(0);
                let place = format!("row {}, column {}", at / cells.layout.width(), at % cells.layout.width());
                return Err(no_state(highest, rule).at(format!("board {}, {place}", first + member)));
            }
        }
        Ok(boards)
    }
}
