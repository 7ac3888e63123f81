//! Storage for quadtrees in which equal squares are stored once.
//!
//! A square of level `n` is 2ⁿ cells on a side. Level [`LEAF_LEVEL`] is a leaf of bits; every higher level is a
//! node with four children. [`EMPTY`] stands for the empty square of any level.

pub type Id = u32;
pub const EMPTY: Id = 0;
/// Set in the id of every leaf.
pub const LEAF_TAG: Id = 1 << 31;
pub const LEAF_LEVEL: u32 = 5;

/// One bit plane of a 32×32 square: a word for each row, the leftmost cell in bit 0.
pub type Leaf = [u32; 32];
/// The most planes that a state needs.
pub const MOST_PLANES: usize = 8;

/// Where squares are kept: a [`Store`], or HashLife's table.
pub trait Squares {
    fn planes(&self) -> usize;

    fn leaf(&self, id: Id) -> &[Leaf];

    /// In the order NW, NE, SW, SE.
    fn children(&self, id: Id) -> [Id; 4];

    /// The id of the leaf with these planes, of which there must be [`Self::planes`].
    fn add_leaf(&mut self, planes: &[Leaf]) -> Id;

    /// The id of the node with these children.
    fn join(&mut self, children: [Id; 4]) -> Id;
}

/// An open-addressing table. An entry is a 32-bit hash above an id, or 0, so a probe that misses reads no square.
#[derive(Clone, Default)]
struct Index {
    entries: Vec<u64>,
    used: usize,
}

impl Index {
    /// The id that `matches`, or else `fresh`, which is then recorded.
    #[inline(always)]
    fn find_or_add(&mut self, hash: u32, fresh: Id, matches: impl Fn(Id) -> bool) -> Id {
        if self.used * 8 >= self.entries.len() * 5 {
            self.grow();
        }
        let mask = self.entries.len() - 1;
        let mut slot = hash as usize & mask;
        loop {
            let entry = self.entries[slot];
            if entry == 0 {
                self.entries[slot] = u64::from(hash) << 32 | u64::from(fresh);
                self.used += 1;
                return fresh;
            }
            if (entry >> 32) as u32 == hash && matches(entry as Id) {
                return entry as Id;
            }
            slot = (slot + 1) & mask;
        }
    }

    #[cold]
    fn grow(&mut self) {
        let mut larger = vec![0; (self.entries.len() * 2).max(16)];
        let mask = larger.len() - 1;
        for &entry in self.entries.iter().filter(|&&entry| entry != 0) {
            let mut slot = (entry >> 32) as usize & mask;
            while larger[slot] != 0 {
                slot = (slot + 1) & mask;
            }
            larger[slot] = entry;
        }
        self.entries = larger;
    }

    /// Bytes in use, counting the next doubling if it is near: the old and new tables then exist together.
    fn bytes(&self) -> usize {
        self.entries.len() * if self.used * 16 >= self.entries.len() * 9 { 24 } else { 8 }
    }
}

#[inline(always)]
fn folded_product(a: u64, b: u64) -> u64 {
    if cfg!(target_family = "wasm") {
        // WebAssembly has no wide product, so the upper halves get a product of their own.
        return a.wrapping_mul(b) ^ (a >> 32).wrapping_mul(b.rotate_left(32)).rotate_left(32);
    }
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
pub fn hash_words(words: &[u32]) -> u32 {
    const KEYS: [u64; 2] = [0x243f_6a88_85a3_08d3, 0x9e37_79b9_7f4a_7c15];
    let pair = |words: &[u32]| u64::from(words[0]) | u64::from(words[1]) << 32;
    let sum = words.chunks_exact(4).zip(1u64..).fold(0u64, |sum, (four, position)| {
        let keys = KEYS.map(|key| key.wrapping_mul(2 * position + 1));
        sum.wrapping_add(folded_product(pair(four) ^ keys[0], pair(&four[2..]) ^ keys[1]))
    });
    (sum ^ sum >> 32) as u32
}

#[derive(Clone)]
pub struct Store {
    planes: usize,
    /// `planes` entries for each leaf. Leaf 0 and node 0 are empty.
    leaves: Vec<Leaf>,
    nodes: Vec<[Id; 4]>,
    leaf_index: Index,
    node_index: Index,
}

/// How many values of a [`PerSquare`] are allocated together.
const PAGE: usize = 256;

type Pages<T> = Vec<Option<Box<[T; PAGE]>>>;

/// A value for every square. Those that are never asked for take next to no memory.
pub struct PerSquare<T> {
    leaves: Pages<T>,
    nodes: Pages<T>,
}

impl<T: Copy + Default> PerSquare<T> {
    pub fn new() -> Self {
        Self { leaves: Vec::new(), nodes: Vec::new() }
    }

    #[inline]
    pub fn get(&mut self, id: Id) -> &mut T {
        let pages = if is_leaf(id) { &mut self.leaves } else { &mut self.nodes };
        let page = index(id) / PAGE;
        if page >= pages.len() {
            pages.resize(page + 1, None);
        }
        &mut pages[page].get_or_insert_with(blank_page)[index(id) % PAGE]
    }
}

#[cold]
fn blank_page<T: Copy + Default>() -> Box<[T; PAGE]> {
    Box::new([T::default(); PAGE])
}

pub fn is_leaf(id: Id) -> bool {
    id & LEAF_TAG != 0
}

/// An id without its tag.
pub fn index(id: Id) -> usize {
    (id & !LEAF_TAG) as usize
}

impl Store {
    pub fn new(planes: usize) -> Self {
        let leaves = vec![[0; 32]; planes];
        let nodes = vec![[EMPTY; 4]];
        Self { planes, leaves, nodes, leaf_index: Index::default(), node_index: Index::default() }
    }

    /// The number of distinct leaves.
    pub fn leaf_count(&self) -> usize {
        self.leaves.len() / self.planes - 1
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.leaves) + size_of_val(&*self.nodes) + self.leaf_index.bytes() + self.node_index.bytes()
    }

    /// Adds a square from elsewhere, to a store that is only read afterwards. Its parts are distinct already, so the copy
    /// needs no index.
    pub(super) fn copy_from(&mut self, from: &impl Squares, id: Id, copies: &mut PerSquare<Id>) -> Id {
        if id != EMPTY && *copies.get(id) == EMPTY {
            *copies.get(id) = if is_leaf(id) {
                self.leaves.extend_from_slice(from.leaf(id));
                LEAF_TAG | self.leaf_count() as Id
            } else {
                let children = from.children(id).map(|child| self.copy_from(from, child, copies));
                self.nodes.push(children);
                self.nodes.len() as Id - 1
            };
        }
        *copies.get(id)
    }

    /// Frees what only adding squares needs. No square may be added afterwards.
    pub(super) fn freeze(&mut self) {
        self.leaf_index = Index::default();
        self.node_index = Index::default();
        self.leaves.shrink_to_fit();
        self.nodes.shrink_to_fit();
    }
}

impl Squares for Store {
    fn planes(&self) -> usize {
        self.planes
    }

    #[inline(always)]
    fn leaf(&self, id: Id) -> &[Leaf] {
        &self.leaves[index(id) * self.planes..][..self.planes]
    }

    #[inline(always)]
    fn children(&self, id: Id) -> [Id; 4] {
        self.nodes[id as usize]
    }

    #[inline(always)]
    fn add_leaf(&mut self, planes: &[Leaf]) -> Id {
        debug_assert_eq!(planes.len(), self.planes);
        if is_blank(planes) {
            return EMPTY;
        }
        let hash = hash_leaf(planes);
        let leaves = &self.leaves;
        let count = planes.len();
        let fresh = LEAF_TAG | (leaves.len() / count) as Id;
        let same = |id: Id| {
            leaves[index(id) * count..][..count]
                .iter()
                .zip(planes)
                .all(|(a, b)| a.iter().zip(b).fold(0, |differ, (a, b)| differ | a ^ b) == 0)
        };
        let id = self.leaf_index.find_or_add(hash, fresh, same);
        if id == fresh {
            self.leaves.extend_from_slice(planes);
        }
        id
    }

    #[inline(always)]
    fn join(&mut self, children: [Id; 4]) -> Id {
        if children == [EMPTY; 4] {
            return EMPTY;
        }
        let nodes = &self.nodes;
        let fresh = self.nodes.len() as Id;
        let id = self.node_index.find_or_add(hash_words(&children), fresh, |id| nodes[id as usize] == children);
        if id == fresh {
            self.nodes.push(children);
        }
        id
    }
}

#[inline(always)]
pub fn is_blank<const WORDS: usize>(planes: &[[u32; WORDS]]) -> bool {
    planes.iter().all(|plane| plane.iter().fold(0, |any, row| any | row) == 0)
}

#[inline(always)]
pub fn hash_leaf<const WORDS: usize>(planes: &[[u32; WORDS]]) -> u32 {
    planes.iter().fold(0, |hash, plane| hash.rotate_left(5).wrapping_add(hash_words(plane)))
}

/// The cells of a leaf's row that are in any state but 0.
#[inline]
pub fn occupied(planes: &[Leaf], row: usize) -> u32 {
    planes.iter().fold(0, |any, plane| any | plane[row])
}

#[inline]
pub fn state_at(planes: &[Leaf], column: u32, row: usize) -> u8 {
    planes.iter().rev().fold(0, |state, plane| state << 1 | (plane[row] >> column & 1) as u8)
}

#[inline]
pub fn put_state(planes: &mut [Leaf], column: u32, row: usize, state: u8) {
    for (bit, plane) in planes.iter_mut().enumerate() {
        plane[row] = plane[row] & !(1 << column) | u32::from(state >> bit & 1) << column;
    }
}
