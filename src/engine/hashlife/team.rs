//! The threads that step one table.

use super::step::{Base, Outcome, Scratch, Stepper, Task};
use super::table::Table;
use crate::engine::{Pool, Setup};
use crate::error::Result;
use rayon::ThreadPool;
use std::sync::Arc;

/// A stride's first thread works out this many squares alone, so that a small job starts no thread and wakes none.
const SQUARES_ALONE: u64 = 1 << 13;
/// A table with less room than this for each thread has fewer threads.
const THREAD_BYTES: usize = 256 << 10;

/// How much HashLife has worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    pub squares: u64,
    /// The most of them that threads would have to do one after another. It is counted only on one thread.
    pub longest_chain: Option<u64>,
}

pub struct Team<B, const WORDS: usize> {
    /// One for each thread that has worked.
    scratches: Vec<Scratch<B, WORDS>>,
    most_threads: usize,
    squares_alone: u64,
    pool: Pool,
    started: Option<Arc<ThreadPool>>,
    /// The first thread's squares in this stride, and in the last one.
    in_this_stride: u64,
    in_last_stride: u64,
    pub work: Work,
}

impl<B: Base<WORDS>, const WORDS: usize> Team<B, WORDS> {
    pub fn new(base: B, setup: &Setup) -> Self {
        Team {
            scratches: vec![Scratch::new(base)],
            most_threads: setup.thread_count(),
            squares_alone: SQUARES_ALONE,
            pool: setup.pool.clone().unwrap_or_default(),
            started: None,
            in_this_stride: 0,
            in_last_stride: 0,
            work: Work { squares: 0, longest_chain: Some(0) },
        }
    }

    /// Uses so many threads from the first square on, whatever the machine has.
    #[cfg(test)]
    pub fn force_threads(&mut self, threads: usize) {
        self.most_threads = threads;
        self.squares_alone = 0;
    }

    /// Works on a task until it is done or a thread pauses. The tally is the first thread's.
    pub fn run(&mut self, table: &mut Table<WORDS>, mut task: Task, most_bytes: usize) -> Result<Outcome> {
        let threads = self.most_threads.min(most_bytes / THREAD_BYTES).max(1);
        let is_large = self.in_this_stride.max(self.in_last_stride) >= self.squares_alone;
        if threads > 1 && !is_large {
            task.most_squares = task.most_squares.min(self.squares_alone - self.in_this_stride);
        }
        let outcome = if threads > 1 && is_large {
            self.run_together(table, &task, most_bytes, threads)?
        } else {
            table.make_room(1, None);
            let handle = table.handles(1, most_bytes).next().expect("one was asked for");
            Stepper::run(handle, &mut self.scratches[0], &task, 0)
        };
        self.work.squares += outcome.tally.squares;
        self.work.longest_chain = self.work.longest_chain.map(|chain| chain + outcome.tally.chain);
        self.in_this_stride += outcome.tally.squares;
        if outcome.result.is_some() {
            self.in_last_stride = std::mem::take(&mut self.in_this_stride);
        }
        Ok(outcome)
    }

    fn run_together(
        &mut self,
        table: &mut Table<WORDS>,
        task: &Task,
        most_bytes: usize,
        threads: usize,
    ) -> Result<Outcome> {
        let pool = match &self.started {
            Some(pool) => pool,
            None => self.started.insert(self.pool.started(self.most_threads)?),
        };
        while self.scratches.len() < threads {
            self.scratches.push(Scratch::new(self.scratches[0].base.twin()));
        }
        table.make_room(threads, Some(pool));
        let mut helped: Vec<Option<Outcome>> = (1..threads).map(|_| None).collect();
        let mut members = table.handles(threads, most_bytes).zip(&mut self.scratches);
        let (handle, scratch) = members.next().expect("there are several");
        let mut outcome = pool.in_place_scope(|scope| {
            for (((handle, scratch), outcome), thread) in members.zip(&mut helped).zip(1..) {
                scope.spawn(move |_| *outcome = Some(Stepper::run(handle, scratch, task, thread)));
            }
            Stepper::run(handle, scratch, task, 0)
        });
        for helper in helped.into_iter().flatten() {
            outcome.result = outcome.result.or(helper.result);
            outcome.unfinished.squares.extend(helper.unfinished.squares);
            outcome.unfinished.half_shifted.extend(helper.unfinished.half_shifted);
            self.work.squares += helper.tally.squares;
        }
        self.work.longest_chain = None;
        Ok(outcome)
    }
}
