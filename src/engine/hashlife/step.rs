//! Gosper's recursion: the centre of a square some generations on, remembered in the square's node.
//!
//! Threads all run it from the root. A thread claims a large square before it starts on it, and passes over those that
//! others have claimed. Where only such are left, it goes into one of them, and so shares that square's parts. Only at
//! the lowest level that has claims does it wait, and then for a thread that is not waiting.

use super::handle::{CLAIMED, Handle, Memo, UNKNOWN};
use super::stride::{Stride, Tally};
use crate::budget::Budget;
use crate::pattern::store::{EMPTY, Id, MOST_PLANES};
use bytemuck::must_cast;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// After so many squares a thread looks whether it should pause, and after so many it asks the budget too.
const BETWEEN_LOOKS: u64 = 64;
const BETWEEN_CLOCKS: u64 = 2048;
/// How often a waiting thread looks again before it lets another have its core.
const SPINS: u32 = 2000;

/// The bottom of the recursion, for leaves with so many words in a plane. Each thread has one.
pub trait Base<const WORDS: usize>: Send + Sized {
    /// A leaf is 2 to this power cells on a side.
    const LEVEL: u32;
    /// Squares from this level up are worth a claim.
    const SHARED_LEVEL: u32;

    /// One for another thread.
    fn twin(&self) -> Self;

    /// The middle of four leaves, NW, NE, SW and SE, up to half a leaf's side of generations on. `odd` is the phase of the first.
    fn step(&mut self, quad: [&[[u32; WORDS]]; 4], generations: usize, odd: bool, out: &mut [[u32; WORDS]]);

    /// Two words of the leaf that lies halfway between two others, from the same two words of those.
    fn between(west: [u32; 2], east: [u32; 2]) -> [u32; 2];

    /// A square's full result, if there is a way to it that needs no stepping.
    fn short_cut(_: &mut Stepper<Self, WORDS>, _id: Id, _level: u32) -> Result<Option<Id>, Paused> {
        Ok(None)
    }
}

/// What a thread keeps from one stride to the next.
#[repr(align(128))]
pub struct Scratch<B, const WORDS: usize> {
    pub base: B,
    pub quad: [[[u32; WORDS]; MOST_PLANES]; 4],
    pub leaf: [[u32; WORDS]; MOST_PLANES],
}

impl<B, const WORDS: usize> Scratch<B, WORDS> {
    pub fn new(base: B) -> Self {
        Scratch { base, quad: [[[0; WORDS]; MOST_PLANES]; 4], leaf: [[0; WORDS]; MOST_PLANES] }
    }
}

/// A step was abandoned. Everything finished so far stays remembered, so the same step can be tried again.
pub struct Paused;

/// What all the threads are to do.
pub struct Task<'a> {
    pub root: Id,
    pub level: u32,
    pub stride: Stride,
    pub budget: &'a Budget,
    /// The first thread pauses after working out so many squares.
    pub most_squares: u64,
    /// Set by the first thread that finishes or pauses, which ends the others' work too.
    pub is_over: AtomicBool,
}

/// What abandoned calls were working on.
#[derive(Default)]
pub struct Unfinished {
    pub squares: Vec<Id>,
    /// Squares whose streams were being shifted. A collection loses all of that work.
    pub half_shifted: Vec<Id>,
}

/// What one thread has made of a task.
pub struct Outcome {
    pub result: Option<Id>,
    pub tally: Tally,
    pub unfinished: Unfinished,
}

pub struct Stepper<'a, B, const WORDS: usize> {
    pub squares: Handle<'a, WORDS>,
    pub scratch: &'a mut Scratch<B, WORDS>,
    task: &'a Task<'a>,
    /// Which thread this is, from 0.
    thread: usize,
    /// See [`Stride::full_level`].
    pub full_level: u32,
    short_memo: Memo,
    pub tally: Tally,
    pub unfinished: Unfinished,
}

/// The 2×2 block at (x, y) of a square array that is `side` wide.
#[inline(always)]
pub fn quad(squares: &[Id], side: usize, x: usize, y: usize) -> [Id; 4] {
    [squares[y * side + x], squares[y * side + x + 1], squares[(y + 1) * side + x], squares[(y + 1) * side + x + 1]]
}

impl<'a, B: Base<WORDS>, const WORDS: usize> Stepper<'a, B, WORDS> {
    pub fn run(
        squares: Handle<'a, WORDS>,
        scratch: &'a mut Scratch<B, WORDS>,
        task: &'a Task<'a>,
        thread: usize,
    ) -> Outcome {
        let mut stepper = Stepper {
            squares,
            scratch,
            task,
            thread,
            full_level: task.stride.full_level(),
            short_memo: task.stride.short_memo(),
            tally: Tally::default(),
            unfinished: Unfinished::default(),
        };
        let result = stepper.results(&[task.root], task.level).ok().map(|[result]| result);
        task.is_over.store(true, Relaxed);
        Outcome { result, tally: stepper.tally, unfinished: stepper.unfinished }
    }

    #[inline(always)]
    fn memo(&self, level: u32) -> Memo {
        if level <= self.full_level { Memo::FULL } else { self.short_memo }
    }

    /// The order in which this thread takes up `N` parts of a square. Threads start at different ones.
    #[inline(always)]
    pub fn order<const N: usize>(&self, level: u32) -> impl Iterator<Item = usize> + use<B, WORDS, N> {
        let is_backwards = self.thread % 2 == 1;
        let first = self.thread / 2 * (level as usize % 3 + 1);
        (first..first + N).map(move |at| if is_backwards { N - 1 - at % N } else { at % N })
    }

    #[inline(always)]
    fn results<const N: usize>(&mut self, squares: &[Id; N], level: u32) -> Result<[Id; N], Paused> {
        if level >= B::SHARED_LEVEL {
            return self.shared_results(squares, level);
        }
        let memo = self.memo(level);
        let mut results = [EMPTY; N];
        for (result, &id) in results.iter_mut().zip(squares) {
            *result = self.squares.recall(id, memo);
        }
        for (&result, &id) in results.iter().zip(squares) {
            if result == UNKNOWN {
                self.squares.children(id).into_iter().for_each(|child| self.squares.prefetch(child));
            }
        }
        for (result, &id) in results.iter_mut().zip(squares) {
            if *result == UNKNOWN {
                // An earlier one may have been the same square.
                *result = self.squares.recall(id, memo);
                if *result == UNKNOWN {
                    *result = self.compute(id, level)?;
                }
            }
        }
        Ok(results)
    }

    fn shared_results<const N: usize>(&mut self, squares: &[Id; N], level: u32) -> Result<[Id; N], Paused> {
        let memo = self.memo(level);
        let start = self.tally.chain;
        let mut longest = start;
        let mut results = [CLAIMED; N];
        for helps in [false, true] {
            for at in self.order::<N>(level) {
                if results[at] != CLAIMED {
                    continue;
                }
                results[at] = self.squares.recall(squares[at], memo);
                if results[at] == UNKNOWN || (helps && results[at] == CLAIMED) {
                    self.tally.chain = start;
                    let result = self.take_up(squares[at], level, memo);
                    longest = longest.max(self.tally.chain);
                    self.tally.chain = longest;
                    results[at] = result?;
                }
            }
            if !results.contains(&CLAIMED) {
                break;
            }
        }
        Ok(results)
    }

    /// The result of a square that may be claimed. Two threads may both take the claim, and then share the square too.
    #[inline(always)]
    fn take_up(&mut self, id: Id, level: u32, memo: Memo) -> Result<Id, Paused> {
        if level == B::SHARED_LEVEL {
            self.wait_for(id, memo)?;
        }
        match self.squares.recall(id, memo) {
            UNKNOWN => self.squares.remember(id, memo, CLAIMED),
            CLAIMED => {}
            result => return Ok(result),
        }
        self.compute(id, level).inspect_err(|_| {
            if self.squares.recall(id, memo) == CLAIMED {
                self.squares.remember(id, memo, UNKNOWN);
            }
        })
    }

    #[inline(always)]
    fn wait_for(&self, id: Id, memo: Memo) -> Result<(), Paused> {
        let mut spins = 0;
        while self.squares.recall(id, memo) == CLAIMED {
            if self.task.is_over.load(Relaxed) {
                return Err(Paused);
            } else if spins < SPINS {
                spins += 1;
                std::hint::spin_loop();
            } else {
                std::thread::yield_now();
            }
        }
        Ok(())
    }

    /// To be called before each few dozen squares are added.
    #[inline(always)]
    pub fn check_room(&self) -> Result<(), Paused> {
        if self.squares.is_short_of_room { Err(Paused) } else { Ok(()) }
    }

    /// Counts a square that has been worked out and remembered. Pausing only then means that every try gets further.
    #[inline(always)]
    pub fn count(&mut self) -> Result<(), Paused> {
        self.tally.squares += 1;
        self.tally.chain += 1;
        if self.tally.squares.is_multiple_of(BETWEEN_LOOKS) && self.should_pause() {
            return Err(Paused);
        }
        self.check_room()
    }

    #[cold]
    fn should_pause(&self) -> bool {
        self.task.is_over.load(Relaxed)
            || (self.thread == 0 && self.tally.squares >= self.task.most_squares)
            || (self.tally.squares.is_multiple_of(BETWEEN_CLOCKS) && self.task.budget.is_spent())
    }

    #[inline(always)]
    fn compute(&mut self, id: Id, level: u32) -> Result<Id, Paused> {
        let result = if level == B::LEVEL + 1 {
            self.base_case(id)
        } else if level <= self.full_level {
            self.full_result(id, level)?
        } else {
            self.short_result(id, level)?
        };
        self.squares.remember(id, self.memo(level), result);
        self.count().map(|()| result)
    }

    /// Copies a node's four leaves to the scratch.
    #[inline(always)]
    pub fn read_leaves(&mut self, id: Id) {
        for (child, planes) in self.squares.children(id).into_iter().zip(&mut self.scratch.quad) {
            for (plane, words) in planes[..self.squares.planes].iter_mut().enumerate() {
                self.squares.read_plane(child, plane, words);
            }
        }
    }

    #[inline(never)]
    fn base_case(&mut self, id: Id) -> Id {
        let (generations, odd) = match self.task.stride {
            Stride::Few { generations, odd } => (generations.into(), odd),
            Stride::Power(_) => (1 << (B::LEVEL - 1), false),
        };
        self.read_leaves(id);
        let planes = self.squares.planes;
        let Scratch { base, quad: [nw, ne, sw, se], leaf } = &mut *self.scratch;
        base.step([&nw[..planes], &ne[..planes], &sw[..planes], &se[..planes]], generations, odd, &mut leaf[..planes]);
        self.squares.add_leaf(&leaf[..planes])
    }

    /// The leaf in the middle of four.
    #[inline(never)]
    fn middle_leaf(&mut self, leaves: [Id; 4]) -> Id {
        if leaves == [EMPTY; 4] {
            return EMPTY;
        }
        let leaf = &mut self.scratch.leaf[..self.squares.planes];
        let half = WORDS / 4;
        for (plane, words) in leaf.iter_mut().enumerate() {
            let [nw, ne, sw, se] = leaves.map(|id| self.squares.pairs(id, plane));
            let pairs = words.as_chunks_mut().0;
            for at in 0..half {
                pairs[at] = B::between(must_cast(nw[half + at].load(Relaxed)), must_cast(ne[half + at].load(Relaxed)));
                pairs[half + at] = B::between(must_cast(sw[at].load(Relaxed)), must_cast(se[at].load(Relaxed)));
            }
        }
        self.squares.add_leaf(leaf)
    }

    /// The children of four nodes, in reading order.
    #[inline(always)]
    pub fn grid(&self, [nw, ne, sw, se]: [Id; 4]) -> [Id; 16] {
        let a = self.squares.children(nw);
        let b = self.squares.children(ne);
        let c = self.squares.children(sw);
        let d = self.squares.children(se);
        [a[0], a[1], b[0], b[1], a[2], a[3], b[2], b[3], c[0], c[1], d[0], d[1], c[2], c[3], d[2], d[3]]
    }

    /// The nine overlapping squares of half a node's side, in reading order.
    #[inline(always)]
    pub fn ninths(&mut self, id: Id) -> [Id; 9] {
        let [nw, ne, sw, se] = self.squares.children(id);
        let grid = self.grid([nw, ne, sw, se]);
        let at = |x, y| quad(&grid, 4, x, y);
        let [n, w, centre, e, s] = self.squares.join_all([at(1, 0), at(0, 1), at(1, 1), at(2, 1), at(1, 2)]);
        [nw, n, ne, w, centre, e, sw, s, se]
    }

    /// Nine overlapping squares go half the way, and four more finish.
    #[inline(never)]
    fn full_result(&mut self, id: Id, level: u32) -> Result<Id, Paused> {
        self.check_room()?;
        if let Some(result) = B::short_cut(self, id, level)? {
            return Ok(result);
        }
        let ninths = self.ninths(id);
        let result = self
            .results(&ninths, level - 1)
            .and_then(|halfway| self.finish(&halfway, level).inspect_err(|_| self.tally.reached = level - 3));
        result.inspect_err(|_| self.unfinished.squares.extend(ninths))
    }

    /// Where the stride is short, the nine stand still.
    #[inline(never)]
    fn short_result(&mut self, id: Id, level: u32) -> Result<Id, Paused> {
        self.check_room()?;
        self.tally.overhead += 1;
        let grid = self.grid(self.squares.children(id));
        let blocks: [[Id; 4]; 9] = std::array::from_fn(|at| quad(&grid, 4, at % 3, at / 3));
        let middles = if level == B::LEVEL + 2 {
            blocks.map(|leaves| self.middle_leaf(leaves))
        } else {
            let inner =
                |block: [Id; 4]| std::array::from_fn(|quarter| self.squares.children(block[quarter])[3 - quarter]);
            self.squares.join_all(blocks.map(inner))
        };
        self.finish(&middles, level)
    }

    #[inline(always)]
    fn finish(&mut self, halfway: &[Id; 9], level: u32) -> Result<Id, Paused> {
        let at = |x, y| quad(halfway, 3, x, y);
        let quarters = self.squares.join_all([at(0, 0), at(1, 0), at(0, 1), at(1, 1)]);
        let results = self.results(&quarters, level - 1).inspect_err(|_| self.unfinished.squares.extend(quarters))?;
        Ok(self.squares.join(results))
    }
}
