//! Which tiles of a pass go to the dense kernel, and in which batches. The rest go to the sparse kernel.
//!
//! A *stack* is a few tiles on top of each other, and a *run* is stacks that stand side by side in the world. A batch is
//! runs from anywhere, with a gap at each end and between any two. Tall stacks have least halo, so they are made first,
//! and what they leave is tried again at half the height.
//!
//! Any schedule gives the right cells, so one is kept for a few passes while the work stays about the same.

use super::pass::Pass;
use super::tiles::{DEPTH, Rows, SIDE, Tiles, span_of};
use crate::engine::program::WAYS;
use crate::engine::stencil::LANES;
use crate::engine::tile_map::{Place, Slot};
use fearless_simd::dispatch;
use std::sync::OnceLock;

/// The stacks of a batch, with its gaps.
pub const STACKS: usize = WAYS * LANES;
/// About what a schedule and its targets take.
pub const BYTES_PER_TILE: usize = 128;

/// The time that the dense kernel takes for a row of a stack, in rows of the sparse kernel.
const ROW_COST: f64 = 1.15;
/// A schedule is made anew after so many passes, or when the cost of the work has changed by this share.
const LIFETIME: usize = 8;
const TOLERANCE: f64 = 0.2;

/// The most tiles in a stack, so that a batch stays near the size of an L2 cache.
pub fn tallest_stack(planes: usize) -> usize {
    if planes <= 2 { 4 } else { 2 }
}

/// About how many rows the sparse kernel would step for a tile, with their halos.
#[inline(always)]
fn sparse_cost(awake: &Rows) -> u32 {
    awake.iter().map(|&rows| if rows == 0 { 0 } else { rows.count_ones() + DEPTH as u32 }).sum()
}

#[inline(always)]
pub fn total_cost(awake: &[Rows]) -> f64 {
    awake.iter().map(|rows| u64::from(sparse_cost(rows))).sum::<u64>() as f64
}

#[derive(Clone, Copy)]
pub enum Stack {
    /// From this one down.
    Tiles(Place),
    /// Half of it is the halo of the stack before it, and half that of the one after it.
    Gap { before: Option<Place>, after: Option<Place> },
}

impl Stack {
    /// The places that it shows, `level` tiles below its top, each with the columns that it takes from there.
    #[inline]
    pub fn places(self, level: i64) -> [Option<(Place, u64)>; 2] {
        let shown = |side: i64, columns: u64| move |(column, row): Place| ((column + side, row + level), columns);
        match self {
            Stack::Tiles(top) => [Some(top).map(shown(0, u64::MAX)), None],
            Stack::Gap { before, after } => {
                [before.map(shown(1, u64::MAX >> 32)), after.map(shown(-1, u64::MAX << 32))]
            }
        }
    }
}

/// For each of [`Stack::places`] in a row of a batch's tiles, the slot that holds its cells as they are.
type Slots = [[Option<Slot>; 2]; STACKS];

pub struct Batch {
    pub stacks: [Stack; STACKS],
    /// In tiles.
    pub height: usize,
    /// Whether it needs the program for cells at an edge.
    pub is_flagged: bool,
    /// See [`Self::slots`].
    slots: OnceLock<Vec<Slots>>,
}

impl Batch {
    pub fn tiles(&self) -> usize {
        STACKS * self.height
    }

    /// From the row of tiles above it to the one below.
    pub fn slots(&self, tiles: &Tiles) -> &[Slots] {
        let slot = |shown: Option<(Place, u64)>| tiles.whole_tile(shown?.0);
        let row = |level: i64| self.stacks.map(|stack| stack.places(level).map(slot));
        self.slots.get_or_init(|| (-1..=self.height as i64).map(row).collect())
    }
}

/// Where in the batches a tile is.
#[derive(Clone, Copy)]
pub struct Seat {
    pub batch: u32,
    /// Counted row by row.
    pub tile: u32,
}

/// A tile that is awake.
#[derive(Clone, Copy)]
struct Tile {
    place: Place,
    slot: Slot,
    cost: u32,
}

/// The tiles of a stack that are awake.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    top: Place,
    is_flagged: bool,
    cost: u32,
    tiles: &'a [Tile],
}

impl Candidate<'_> {
    fn is_beside(&self, next: &Self) -> bool {
        (self.top.0 + 1, self.top.1) == next.top && self.is_flagged == next.is_flagged
    }
}

#[derive(Default)]
pub struct Schedule {
    /// The tallest first.
    pub batches: Vec<Batch>,
    /// By slot, unless there is no batch.
    seats: Vec<Option<Seat>>,
    /// The reach, the threads and the cost of the work that it was made for.
    basis: Option<(usize, usize, f64)>,
    /// The passes that it has served.
    age: usize,
    /// How many tiles there were when the batches' slots were found.
    tiles: usize,
}

impl Schedule {
    #[inline]
    pub fn seat(&self, slot: Slot) -> Option<Seat> {
        self.seats.get(slot as usize).copied().flatten()
    }

    /// This must be done whenever a tile is freed.
    pub fn clear(&mut self) {
        self.batches.clear();
        self.seats.clear();
        self.basis = None;
        self.age = 0;
    }

    /// Makes the schedule fit some work. A pass that is too deep for the sparse kernel must have every tile as its work.
    pub fn update(&mut self, pass: &Pass, work: &[Slot], awake: &[Rows], threads: usize) {
        let must_take_all = pass.depth > DEPTH;
        if work.len() < STACKS / 2 && !must_take_all {
            return self.clear();
        }
        let cost = dispatch!(pass.level, _ => total_cost(awake));
        self.age += 1;
        if std::mem::replace(&mut self.tiles, pass.tiles.map.count()) != self.tiles {
            self.batches.iter_mut().for_each(|batch| drop(batch.slots.take()));
        }
        if let Some((depth, old_threads, old_cost)) = self.basis
            && (depth, old_threads) == (reach(pass), threads)
            && (cost == old_cost || !must_take_all && self.age < LIFETIME && (cost / old_cost - 1.0).abs() < TOLERANCE)
        {
            return;
        }
        self.clear();
        self.basis = Some((reach(pass), threads, cost));
        let busy = awake.iter().filter(|rows| f64::from(sparse_cost(rows)) >= stack_cost(1)).count();
        if busy < STACKS / 2 && !must_take_all {
            return;
        }
        self.seats.resize(pass.tiles.map.slot_count(), None);
        let tile =
            |(&slot, rows): (&Slot, &Rows)| Tile { place: pass.tiles.map[slot].place, slot, cost: sparse_cost(rows) };
        let mut tiles: Vec<Tile> = work.iter().zip(awake).map(tile).collect();
        // Each thread should get a batch of the tallest stacks.
        let tallest = (busy / threads / STACKS).clamp(1, tallest_stack(pass.tiles.planes));
        for height in (0..=tallest.ilog2()).rev().map(|power| 1 << power) {
            self.add_batches(pass, &mut tiles, height, must_take_all && height == 1);
            tiles.retain(|tile| self.seats[tile.slot as usize].is_none());
        }
    }

    fn add_batches(&mut self, pass: &Pass, tiles: &mut [Tile], height: usize, must_take_all: bool) {
        let top = |tile: &Tile| (tile.place.0, tile.place.1 & !(height as i64 - 1));
        tiles.sort_by_key(|tile| (top(tile).1, tile.place.0));
        let stacks = tiles.chunk_by(|a, b| top(a) == top(b)).map(|tiles| {
            let mut halo = span_of(top(&tiles[0])).grown(reach(pass) as i64);
            halo.bottom += (height as i64 - 1) * SIDE;
            let is_flagged = pass.programs.at_edge.is_some() && halo.meet(&pass.tiles.grid.span()) != halo;
            Candidate { top: top(&tiles[0]), is_flagged, cost: tiles.iter().map(|tile| tile.cost).sum(), tiles }
        });
        let pays = |stacks: &[Candidate], width: usize| {
            must_take_all
                || stacks.iter().map(|stack| f64::from(stack.cost)).sum::<f64>() >= width as f64 * stack_cost(height)
        };
        let stacks: Vec<Candidate> = stacks.filter(|stack| stack.tiles.len() == height && pays(&[*stack], 1)).collect();
        let runs = stacks.chunk_by(Candidate::is_beside).filter(|run| pays(run, run.len() + 1));
        for is_flagged in [false, true] {
            let mut seated: Vec<Candidate> = Vec::new();
            // With the gap at its end.
            let mut width = 1;
            for stack in runs.clone().flatten().filter(|stack| stack.is_flagged == is_flagged) {
                let mut more = if seated.last().is_some_and(|last| last.is_beside(stack)) { 1 } else { 2 };
                if width + more > STACKS {
                    self.add_batch(&seated, height);
                    seated.clear();
                    width = 1;
                    more = 2;
                }
                seated.push(*stack);
                width += more;
            }
            // What is left of taller stacks makes fuller batches of shorter ones.
            if !seated.is_empty() && (height == 1 && pays(&seated, STACKS) || width >= STACKS * 7 / 8) {
                self.add_batch(&seated, height);
            }
        }
    }

    fn add_batch(&mut self, seated: &[Candidate], height: usize) {
        let mut stacks = [Stack::Gap { before: None, after: None }; STACKS];
        let mut before = None;
        let mut at = 0;
        for run in seated.chunk_by(Candidate::is_beside) {
            stacks[at] = Stack::Gap { before, after: Some(run[0].top) };
            for stack in run {
                at += 1;
                stacks[at] = Stack::Tiles(stack.top);
                before = Some(stack.top);
                for tile in stack.tiles {
                    let seat = (tile.place.1 - stack.top.1) as usize * STACKS + at;
                    self.seats[tile.slot as usize] = Some(Seat { batch: self.batches.len() as u32, tile: seat as u32 });
                }
            }
            at += 1;
        }
        stacks[at] = Stack::Gap { before, after: None };
        self.batches.push(Batch { stacks, height, is_flagged: seated[0].is_flagged, slots: OnceLock::new() });
    }
}

/// How far from its stacks a schedule allows a pass to see. Passes of about one depth can then share it.
fn reach(pass: &Pass) -> usize {
    pass.depth.next_multiple_of(DEPTH)
}

/// The time that the dense kernel takes for a stack, in rows of the sparse kernel.
fn stack_cost(height: usize) -> f64 {
    ROW_COST * (height * SIDE as usize + DEPTH) as f64
}
