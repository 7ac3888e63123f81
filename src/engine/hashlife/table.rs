//! HashLife's squares, each stored once, with what is known of their futures. This part owns the memory, and grows and
//! compacts it. Threads look squares up and add them through [`Handle`]s.
//!
//! Squares lie in an *arena* of 32-byte units, in blocks that are all nodes or all leaves. A node is one unit: its four
//! children, and two memos. Its id is that unit's number. A leaf is its planes, and its id counts in planes. The *index*
//! finds a square by its contents. An entry there is a 32-bit hash above an id, or 0, so a probe that misses reads no
//! square. Neither grows while a handle exists, so no thread takes a lock.

use super::handle::{
    BLOCK, Blocks, Counts, Handle, Memo, Room, UNIT_BYTES, hash_of_leaf, hash_of_node, is_square, put,
};
use crate::pattern::Leaf;
use crate::pattern::store::{EMPTY, Id, LEAF_TAG, Squares, index, is_leaf};
use crate::platform::Pages;
use fearless_simd::Level;
use rayon::ThreadPool;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use zerocopy::FromBytes;

/// The most units, and so squares, that a thread takes between running short of room and pausing.
const SLACK: usize = 4 * BLOCK;
/// The index is doubled when this many eighths of it are in use.
const FULLEST_INDEX: usize = 5;
/// Ids have 31 bits, and the hashes must tell the index's slots apart.
const MOST_UNITS: usize = (1 << 31) - (1 << 24);
/// How many entries of the index a thread moves at a time, when it grows.
const ENTRIES_AT_ONCE: usize = 1 << 16;

/// A unit as it is read while no thread writes.
type Unit = [u64; 4];

/// `WORDS` is the size of one plane of a leaf.
pub struct Table<const WORDS: usize> {
    planes: usize,
    level: Level,
    arena: Pages,
    index: Pages,
    counts: Counts,
    /// What each thread has taken and not yet filled.
    blocks: Vec<Blocks>,
    /// The units that were in use before a compaction, if their memory could not be given back.
    touched: usize,
    /// The bytes that it is never meant to pass.
    pub ceiling: usize,
}

fn atomics(pages: &mut Pages) -> &[AtomicU64] {
    let count = pages.len() / size_of::<AtomicU64>();
    <[AtomicU64]>::mut_from_prefix_with_elems(pages, count).expect("pages are aligned").0
}

/// Which squares a collection keeps. For the unit at which each starts, it has the square's id.
pub struct Kept<const WORDS: usize>(Vec<Id>);

impl<const WORDS: usize> Kept<WORDS> {
    /// The square's id, which after a compaction is its new one. [`EMPTY`] if it is not kept.
    pub fn get(&self, id: Id) -> Id {
        self.0[Table::<WORDS>::unit_of(id)]
    }
}

impl<const WORDS: usize> Table<WORDS> {
    const PLANE_UNITS: usize = size_of::<[u32; WORDS]>() / UNIT_BYTES;

    pub fn new(planes: usize, level: Level) -> Self {
        Table {
            planes,
            level,
            arena: Pages::zeroed(4 * SLACK * UNIT_BYTES),
            index: Pages::zeroed(4 * SLACK * size_of::<u64>()),
            // The first block stays blank, and so serves as the empty node and the empty leaf.
            counts: Counts::new(BLOCK, 0),
            blocks: Vec::new(),
            touched: 0,
            ceiling: 0,
        }
    }

    fn unit_of(id: Id) -> usize {
        if is_leaf(id) { index(id) * Self::PLANE_UNITS } else { id as usize }
    }

    fn units(&self) -> usize {
        self.counts.units.load(Relaxed)
    }

    /// About how many squares there are.
    pub fn len(&self) -> usize {
        self.counts.squares.load(Relaxed)
    }

    fn slots(&self) -> usize {
        self.index.len() / size_of::<u64>()
    }

    fn most_squares(&self) -> usize {
        self.slots() / 8 * FULLEST_INDEX
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.units().max(self.touched) * UNIT_BYTES + self.index.len()
    }

    /// The memory that it needs to hold so many squares. While the index is doubled, the old and the new one exist together.
    fn needs_for(&self, squares: usize) -> usize {
        self.units() * UNIT_BYTES + self.index.len() * if squares > self.most_squares() { 3 } else { 1 }
    }

    /// The memory that it needs to go on.
    pub fn needs(&self) -> usize {
        self.needs_for(self.len())
    }

    /// The same, if the index is to be doubled before long.
    pub fn needs_soon(&self) -> usize {
        self.needs_for(self.len() + self.len() / 8 + SLACK)
    }

    /// Whether ids have run out.
    pub fn is_full(&self) -> bool {
        self.units() > MOST_UNITS
    }

    /// Grows, if so many threads could not all start to add squares.
    #[inline]
    pub fn make_room(&mut self, threads: usize, pool: Option<&ThreadPool>) {
        let bytes = (self.units() + 2 * threads * SLACK) * UNIT_BYTES;
        if bytes > self.arena.len() {
            self.arena.grow(self.units() * UNIT_BYTES, bytes, self.ceiling.min(MOST_UNITS.saturating_mul(UNIT_BYTES)));
        }
        while self.len() > self.most_squares() || 4 * threads * SLACK > self.slots() {
            self.double_index(pool);
        }
    }

    /// A slot is given by the top bits of a hash, so both indexes are gone through in order.
    #[cold]
    fn double_index(&mut self, pool: Option<&ThreadPool>) {
        let mut larger = Pages::zeroed(2 * self.index.len());
        let slots = atomics(&mut larger);
        let entries: &[u64] = bytemuck::cast_slice(&self.index);
        let copy = |entries: &[u64], is_alone: bool| {
            entries.iter().filter(|&&entry| entry != 0).for_each(|&entry| put(slots, entry, is_alone));
        };
        match pool.filter(|_| entries.len() > ENTRIES_AT_ONCE) {
            Some(pool) => pool.install(|| entries.par_chunks(ENTRIES_AT_ONCE).for_each(|part| copy(part, false))),
            None => copy(entries, true),
        }
        self.index = larger;
    }

    /// A handle for each thread, after [`Self::make_room`]. They run short of room if the table passes `most_bytes`.
    #[inline]
    pub fn handles(&mut self, threads: usize, most_bytes: usize) -> impl Iterator<Item = Handle<'_, WORDS>> {
        if self.blocks.len() < threads {
            self.blocks.resize_with(threads, Blocks::default);
        }
        let allowed = most_bytes.saturating_sub(self.index.len()) / UNIT_BYTES;
        let units = (self.arena.len() / UNIT_BYTES - threads * SLACK).min(allowed).min(MOST_UNITS);
        let room = Room { counts: &self.counts, units, squares: self.most_squares() };
        let arena = atomics(&mut self.arena).as_chunks().0;
        let slots = atomics(&mut self.index);
        let planes = self.planes;
        let level = self.level;
        let open = move |blocks| Handle::new(arena, slots, planes, level, room, blocks, threads == 1);
        self.blocks[..threads].iter_mut().map(open)
    }

    /// A handle by which a few dozen squares can be added.
    #[inline]
    pub fn handle(&mut self) -> Handle<'_, WORDS> {
        self.make_room(1, None);
        self.handles(1, usize::MAX).next().expect("one was asked for")
    }

    #[inline(always)]
    fn unit(&self, id: Id) -> &Unit {
        bytemuck::from_bytes(&self.arena[id as usize * UNIT_BYTES..][..UNIT_BYTES])
    }

    #[inline(always)]
    pub fn children(&self, id: Id) -> [Id; 4] {
        let [north, south, ..] = *self.unit(id);
        bytemuck::must_cast([north, south])
    }

    #[inline(always)]
    pub fn planes_of(&self, id: Id) -> &[[u32; WORDS]] {
        let size = size_of::<[u32; WORDS]>();
        bytemuck::cast_slice(&self.arena[index(id) * size..][..self.planes * size])
    }

    /// The squares that a node's memos name.
    pub fn results(&self, id: Id) -> impl Iterator<Item = Id> {
        let [_, _, full, other] = *self.unit(id);
        [full, other].into_iter().map(|memo| memo as Id).filter(|&result| is_square(result))
    }

    /// Some squares and their descendants, and if `with_results` all the results of those too.
    pub fn reachable(&self, mut stack: Vec<Id>, with_results: bool) -> Kept<WORDS> {
        let mut kept = vec![EMPTY; self.units()];
        while let Some(id) = stack.pop() {
            if id != EMPTY && std::mem::replace(&mut kept[Self::unit_of(id)], id) == EMPTY && !is_leaf(id) {
                stack.extend(self.children(id));
                stack.extend(self.results(id).filter(|_| with_results));
            }
        }
        Kept(kept)
    }

    /// Drops every square that is not kept, in place, and forgets it where it is a result. All ids change.
    pub fn compact(&mut self, kept: &mut Kept<WORDS>) {
        self.touched = self.touched.max(self.units());
        self.blocks.clear();
        self.index = Pages::zeroed(size_of::<u64>());
        let leaf_units = self.planes * Self::PLANE_UNITS;
        let arena: &mut [Unit] = bytemuck::cast_slice_mut(&mut self.arena[..kept.0.len() * UNIT_BYTES]);
        let mut units = BLOCK;
        let mut squares = 0;
        for (old, id) in kept.0.iter_mut().enumerate().filter(|(_, id)| **id != EMPTY) {
            if is_leaf(*id) {
                units = units.next_multiple_of(Self::PLANE_UNITS);
                arena.copy_within(old..old + leaf_units, units);
                *id = LEAF_TAG | (units / Self::PLANE_UNITS) as Id;
                units += leaf_units;
            } else {
                arena[units] = arena[old];
                *id = units as Id;
                units += 1;
            }
            squares += 1;
        }
        for &id in kept.0.iter().filter(|&&id| id != EMPTY && !is_leaf(id)) {
            let [north, south, memos @ ..] = &mut arena[id as usize];
            let children: [Id; 4] = bytemuck::must_cast([*north, *south]);
            [*north, *south] = bytemuck::must_cast(children.map(|child| kept.get(child)));
            for memo in memos.iter_mut().filter(|memo| is_square(**memo as Id)) {
                let result = kept.get(*memo as Id);
                *memo = if result == EMPTY { Memo::BLANK } else { *memo >> 32 << 32 | u64::from(result) };
            }
        }
        self.counts = Counts::new(units.next_multiple_of(BLOCK), squares);
        let held = self.touched * UNIT_BYTES + size_of_val(&*kept.0);
        if self.arena.shrink(self.units() * UNIT_BYTES, self.ceiling.saturating_sub(held)) {
            self.touched = 0;
        }
        self.index_anew(kept);
    }

    fn index_anew(&mut self, kept: &Kept<WORDS>) {
        let count = (self.len() * 8 / FULLEST_INDEX + 1).max(4 * SLACK).next_power_of_two();
        let mut index = Pages::zeroed(count * size_of::<u64>());
        let slots = atomics(&mut index);
        for &id in kept.0.iter().filter(|&&id| id != EMPTY) {
            let hash = if is_leaf(id) { hash_of_leaf(self.planes_of(id)) } else { hash_of_node(self.children(id)) };
            put(slots, u64::from(hash) << 32 | u64::from(id), true);
        }
        self.index = index;
    }
}

impl Squares for Table<32> {
    fn planes(&self) -> usize {
        self.planes
    }

    #[inline(always)]
    fn leaf(&self, id: Id) -> &[Leaf] {
        self.planes_of(id)
    }

    #[inline(always)]
    fn children(&self, id: Id) -> [Id; 4] {
        Table::children(self, id)
    }

    fn add_leaf(&mut self, planes: &[Leaf]) -> Id {
        self.handle().add_leaf(planes)
    }

    fn join(&mut self, children: [Id; 4]) -> Id {
        self.handle().join(children)
    }
}
