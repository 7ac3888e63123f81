//! One thread's way into a [`Table`](super::table::Table), whose module has the layout.
//!
//! A new square is written to a block that only this thread has, and then published by one compare-and-swap in the
//! index. So equal squares have one id on any number of threads, and that id is all that passes between them.

use crate::engine::prefetch::prefetch;
use crate::pattern::store::{EMPTY, Id, LEAF_TAG, hash_leaf, hash_words, index, is_blank};
use bytemuck::must_cast;
use fearless_simd::Level;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

type Unit = [AtomicU64; 4];
pub const UNIT_BYTES: usize = size_of::<Unit>();
/// How many units a thread takes at a time.
pub const BLOCK: usize = 256;

/// The first block holds no square, so its numbers are free for other meanings. This is the result of a node that some
/// thread is working out.
pub const CLAIMED: Id = 1;
/// The result of a survey that found more than streams.
pub const NO_STREAMS: Id = 2;
/// This, or one of the next three, is the last child of a node that only stands for a splice along that axis.
pub const SPLICE: Id = 4;
/// The result of a node that has none yet.
pub const UNKNOWN: Id = 8;

pub fn is_square(id: Id) -> bool {
    id >= BLOCK as Id
}

/// One of a node's two memos, and what is wanted from it. A memo is a tag above a result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Memo {
    word: usize,
    tag: u32,
}

impl Memo {
    pub const BLANK: u64 = UNKNOWN as u64;
    /// The centre after 2^(level − 2) generations, the furthest that a square can see. This has a memo to itself.
    pub const FULL: Memo = Memo { word: 2, tag: 0 };
    /// The streams in the square.
    pub const SURVEY: Memo = Memo { word: 3, tag: u32::MAX };

    /// The centre after the shorter stride that `tag` names.
    pub fn short(tag: u32) -> Memo {
        Memo { word: 3, tag }
    }
}

/// The units that have been handed out, and the most squares that they hold.
#[repr(align(128))]
pub struct Counts {
    pub units: AtomicUsize,
    pub squares: AtomicUsize,
}

impl Counts {
    pub fn new(units: usize, squares: usize) -> Counts {
        Counts { units: units.into(), squares: squares.into() }
    }
}

/// The counts, and how high they may go before threads must pause.
#[derive(Clone, Copy)]
pub struct Room<'a> {
    pub counts: &'a Counts,
    pub units: usize,
    pub squares: usize,
}

/// A thread's unfilled units. It has cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
pub struct Blocks {
    nodes: Range<usize>,
    leaves: Range<usize>,
}

/// A hash's lowest bit tells a leaf from a node.
#[inline(always)]
pub fn hash_of_node(children: [Id; 4]) -> u32 {
    hash_words(&children) & !1
}

#[inline(always)]
pub fn hash_of_leaf<const WORDS: usize>(planes: &[[u32; WORDS]]) -> u32 {
    hash_leaf(planes) | 1
}

#[inline(always)]
fn first_slot(slots: &[AtomicU64], hash: u32) -> usize {
    ((u64::from(hash) * slots.len() as u64) >> 32) as usize
}

/// Fills a slot that was empty, and returns whether it still was.
#[inline(always)]
fn fill(slot: &AtomicU64, entry: u64, is_alone: bool) -> bool {
    if is_alone {
        slot.store(entry, Relaxed);
        return true;
    }
    slot.compare_exchange(0, entry, Release, Relaxed).is_ok()
}

/// Adds an entry that the index is known to lack.
#[inline(always)]
pub fn put(slots: &[AtomicU64], entry: u64, is_alone: bool) {
    let mut at = first_slot(slots, (entry >> 32) as u32);
    while slots[at].load(Relaxed) != 0 || !fill(&slots[at], entry, is_alone) {
        at = (at + 1) & (slots.len() - 1);
    }
}

pub struct Handle<'a, const WORDS: usize> {
    arena: &'a [Unit],
    slots: &'a [AtomicU64],
    pub planes: usize,
    level: Level,
    room: Room<'a>,
    blocks: &'a mut Blocks,
    is_alone: bool,
    /// Once this is set, only a few dozen more squares may be added.
    pub is_short_of_room: bool,
}

impl<'a, const WORDS: usize> Handle<'a, WORDS> {
    const PLANE_UNITS: usize = size_of::<[u32; WORDS]>() / UNIT_BYTES;

    #[inline(always)]
    pub fn new(
        arena: &'a [Unit],
        slots: &'a [AtomicU64],
        planes: usize,
        level: Level,
        room: Room<'a>,
        blocks: &'a mut Blocks,
        is_alone: bool,
    ) -> Self {
        Handle { arena, slots, planes, level, room, blocks, is_alone, is_short_of_room: false }
    }

    #[inline(always)]
    pub fn children(&self, id: Id) -> [Id; 4] {
        let unit = &self.arena[id as usize];
        must_cast([unit[0].load(Relaxed), unit[1].load(Relaxed)])
    }

    /// The words of one plane of a leaf, two at a time.
    #[inline(always)]
    pub fn pairs(&self, id: Id, plane: usize) -> &'a [AtomicU64] {
        self.arena[(index(id) + plane) * Self::PLANE_UNITS..][..Self::PLANE_UNITS].as_flattened()
    }

    #[inline(always)]
    pub fn read_plane(&self, id: Id, plane: usize, out: &mut [u32; WORDS]) {
        for (out, pair) in out.as_chunks_mut::<2>().0.iter_mut().zip(self.pairs(id, plane)) {
            *out = must_cast(pair.load(Relaxed));
        }
    }

    /// A node's result: a square, [`UNKNOWN`], or another of the numbers above. That of the empty node is empty.
    #[inline(always)]
    pub fn recall(&self, id: Id, memo: Memo) -> Id {
        let word = self.arena[id as usize][memo.word & 3].load(Acquire);
        if ((word >> 32) as u32 == memo.tag) | (id == EMPTY) { word as Id } else { UNKNOWN }
    }

    #[inline(always)]
    pub fn remember(&self, id: Id, memo: Memo, result: Id) {
        self.arena[id as usize][memo.word & 3].store(u64::from(memo.tag) << 32 | u64::from(result), Release);
    }

    /// Asks for a square ahead of its use.
    #[inline(always)]
    pub fn prefetch(&self, id: Id) {
        let start = self.arena.as_ptr().addr();
        if id & LEAF_TAG == 0 {
            return prefetch(self.level, start + id as usize * UNIT_BYTES);
        }
        let start = start + index(id) * size_of::<[u32; WORDS]>();
        (0..size_of::<[u32; WORDS]>()).step_by(64).for_each(|line| prefetch(self.level, start + line));
    }

    #[cold]
    fn take_block(&mut self, squares: usize) -> Range<usize> {
        let start = self.room.counts.units.fetch_add(BLOCK, Relaxed);
        let squares = self.room.counts.squares.fetch_add(squares, Relaxed) + squares;
        self.is_short_of_room |= start + BLOCK > self.room.units || squares > self.room.squares;
        start..start + BLOCK
    }

    #[inline(always)]
    pub fn join(&mut self, children: [Id; 4]) -> Id {
        if children == [EMPTY; 4] {
            return EMPTY;
        }
        self.find_or_add_node(children, hash_of_node(children))
    }

    /// Joins several nodes. Their waits for memory overlap.
    #[inline(always)]
    pub fn join_all<const N: usize>(&mut self, quads: [[Id; 4]; N]) -> [Id; N] {
        let mut hashes = [0; N];
        for (hash, &quad) in hashes.iter_mut().zip(&quads) {
            *hash = hash_of_node(quad);
            prefetch(self.level, self.slots.as_ptr().addr() + first_slot(self.slots, *hash) * size_of::<u64>());
        }
        for &hash in &hashes {
            let entry = self.slots[first_slot(self.slots, hash)].load(Relaxed);
            let likely = std::hint::select_unpredictable((entry >> 32) as u32 == hash, entry as Id, EMPTY);
            prefetch(self.level, self.arena.as_ptr().addr() + likely as usize * UNIT_BYTES);
        }
        let mut ids = [EMPTY; N];
        for at in 0..N {
            if quads[at] != [EMPTY; 4] {
                ids[at] = self.find_or_add_node(quads[at], hashes[at]);
            }
        }
        ids
    }

    #[inline(always)]
    fn find_or_add_node(&mut self, children: [Id; 4], hash: u32) -> Id {
        let [north, south]: [u64; 2] = must_cast(children);
        let mut at = first_slot(self.slots, hash);
        loop {
            let entry = self.slots[at].load(Acquire);
            if entry == 0 {
                if self.blocks.nodes.start == self.blocks.nodes.end {
                    self.blocks.nodes = self.take_block(BLOCK);
                }
                let fresh = self.blocks.nodes.start;
                for (word, value) in self.arena[fresh].iter().zip([north, south, Memo::BLANK, Memo::BLANK]) {
                    word.store(value, Relaxed);
                }
                if fill(&self.slots[at], u64::from(hash) << 32 | fresh as u64, self.is_alone) {
                    self.blocks.nodes.start += 1;
                    return fresh as Id;
                }
                // Another thread has just filled the slot, perhaps with this very square.
                continue;
            }
            if (entry >> 32) as u32 == hash {
                let unit = &self.arena[entry as Id as usize];
                if (unit[0].load(Relaxed) ^ north) | (unit[1].load(Relaxed) ^ south) == 0 {
                    return entry as Id;
                }
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    /// The id of the leaf with these planes, of which there must be as many as the table has.
    #[inline(always)]
    pub fn add_leaf(&mut self, planes: &[[u32; WORDS]]) -> Id {
        debug_assert_eq!(planes.len(), self.planes);
        if is_blank(planes) {
            return EMPTY;
        }
        let hash = hash_of_leaf(planes);
        let mut at = first_slot(self.slots, hash);
        loop {
            let entry = self.slots[at].load(Acquire);
            if entry == 0 {
                let fresh = self.write_leaf(planes);
                if fill(&self.slots[at], u64::from(hash) << 32 | u64::from(fresh), self.is_alone) {
                    self.blocks.leaves.start += planes.len() * Self::PLANE_UNITS;
                    return fresh;
                }
                continue;
            }
            if (entry >> 32) as u32 == hash && self.has_planes(entry as Id, planes) {
                return entry as Id;
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    #[inline(always)]
    fn has_planes(&self, id: Id, planes: &[[u32; WORDS]]) -> bool {
        planes.iter().enumerate().all(|(plane, words)| {
            let pairs = self.pairs(id, plane).iter().zip(words.as_chunks::<2>().0);
            pairs.fold(0, |differ, (pair, &words)| differ | pair.load(Relaxed) ^ must_cast::<_, u64>(words)) == 0
        })
    }

    /// Writes a leaf to the first unfilled units, and returns the id that it has there.
    #[inline(always)]
    fn write_leaf(&mut self, planes: &[[u32; WORDS]]) -> Id {
        let units = planes.len() * Self::PLANE_UNITS;
        if self.blocks.leaves.len() < units {
            self.blocks.leaves = self.take_block(BLOCK / units);
        }
        let id = LEAF_TAG | (self.blocks.leaves.start / Self::PLANE_UNITS) as Id;
        for (plane, words) in planes.iter().enumerate() {
            for (pair, &words) in self.pairs(id, plane).iter().zip(words.as_chunks::<2>().0) {
                pair.store(must_cast(words), Relaxed);
            }
        }
        id
    }
}
