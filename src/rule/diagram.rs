//! A rule as a decision diagram, in which a cell's next state is looked up one neighbour at a time.

use super::Square;
use crate::error::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::Hash;
use std::ops::Range;

/// The most entries in a diagram. They fit in the smallest buffer that an adapter may offer.
pub const MOST_ENTRIES: usize = 1 << 24;

/// The most cases that are worked out on the way to a diagram.
const MOST_CASES: usize = 1 << 22;

/// The most nodes in a level, before equal ones are merged.
const MOST_NODES: usize = 1 << 18;

pub struct Diagram {
    pub states: u16,
    /// The positions in the 3×3 square that are read, one at each level.
    pub order: Vec<usize>,
    /// A node is an entry for each state, which is where a node of the next level starts. At the last level it is the
    /// next state. No two nodes of a level are alike.
    pub entries: Vec<u32>,
    /// Where each level's nodes are. The first level has one.
    pub levels: Vec<Range<usize>>,
}

pub fn too_intricate() -> Error {
    Error::limit(format!("the rule would expand past the limit of {MOST_CASES} cases or {MOST_ENTRIES} entries"))
}

impl Diagram {
    /// Builds the diagram of a state machine that reads the cells in `order`. `read` gives what the machine knows after
    /// one more cell, and `end` gives the cell's next state. The less the machine remembers, the quicker this is.
    pub(super) fn build<Known: Hash + Eq>(
        states: u16,
        order: &[usize],
        start: Known,
        read: impl FnMut(&Known, usize, u8) -> Result<Known>,
        end: impl Fn(&Known) -> u8,
    ) -> Result<Diagram> {
        Self::build_by_classes(states, order, start, |_| (0..states).map(|state| state as u8).collect(), read, end)
    }

    /// Like [`Self::build`], but it reads only one cell state of each class. For a level, `classes` gives each state's
    /// class: states are in one class if they have the same effect on anything that may be known by then. Classes are
    /// numbered in the order in which they first appear.
    pub(super) fn build_by_classes<Known: Hash + Eq>(
        states: u16,
        order: &[usize],
        start: Known,
        classes: impl Fn(&[Known]) -> Vec<u8>,
        mut read: impl FnMut(&Known, usize, u8) -> Result<Known>,
        end: impl Fn(&Known) -> u8,
    ) -> Result<Diagram> {
        let mut frontier = vec![start];
        let mut rough = Vec::new();
        let mut room = MOST_CASES;
        for level in 0..order.len() {
            let classes = classes(&frontier);
            let firsts: Vec<u8> =
                (0..classes.len()).filter(|&at| !classes[..at].contains(&classes[at])).map(|at| at as u8).collect();
            room = room.checked_sub(frontier.len() * firsts.len()).ok_or_else(too_intricate)?;
            let mut numbers = FxHashMap::default();
            let mut entries = Vec::with_capacity(frontier.len() * firsts.len());
            for (known, &state) in frontier.iter().flat_map(|known| firsts.iter().map(move |state| (known, state))) {
                let next = read(known, level, state)?;
                let fresh = numbers.len() as u32;
                entries.push(if level + 1 == order.len() {
                    end(&next).into()
                } else {
                    *numbers.entry(next).or_insert(fresh)
                });
                if numbers.len() > MOST_NODES {
                    return Err(too_intricate());
                }
            }
            let mut numbered: Vec<(Known, u32)> = numbers.into_iter().collect();
            numbered.sort_unstable_by_key(|&(_, number)| number);
            frontier = numbered.into_iter().map(|(known, _)| known).collect();
            rough.push((entries, firsts.len(), classes));
        }
        let mut entries = Vec::new();
        let mut levels = Vec::new();
        let mut places: Vec<u32> = (0..states.into()).collect();
        for (mut level, width, classes) in rough.into_iter().rev() {
            level.iter_mut().for_each(|entry| *entry = places[*entry as usize]);
            let first = entries.len();
            let mut merged = FxHashMap::default();
            places.clear();
            for node in level.chunks(width) {
                places.push(*merged.entry(node).or_insert_with(|| {
                    entries.extend(classes.iter().map(|&class| node[usize::from(class)]));
                    (entries.len() - classes.len()) as u32
                }));
                if entries.len() > MOST_ENTRIES {
                    return Err(too_intricate());
                }
            }
            levels.insert(0, first..entries.len());
        }
        // Kernels also step the junk beyond a tile's halo, whose states may not exist. Any byte must find an entry.
        entries.resize(entries.len() + 256, 0);
        Ok(Diagram { states, order: order.to_vec(), entries, levels })
    }

    /// Some states, 0 first if it can be, among which nothing happens: a square of only those keeps its centre.
    pub fn calm_states(&self) -> Vec<u8> {
        const ENOUGH: usize = 16;
        let keeps = |calm: &[u8], centre: u8| {
            let below = |nodes: Vec<u32>, &position: &usize| {
                let states = if position == 4 { &[centre][..] } else { calm };
                let below = nodes.iter().flat_map(|&node| {
                    states.iter().map(move |&state| self.entries[node as usize + usize::from(state)])
                });
                below.collect::<FxHashSet<u32>>().into_iter().collect()
            };
            self.order.iter().fold(vec![self.root()], below) == [u32::from(centre)]
        };
        (0..self.states).map(|state| state as u8).fold(Vec::new(), |calm, state| {
            let more = [&calm[..], &[state]].concat();
            if calm.len() < ENOUGH && more.iter().rev().all(|&centre| keeps(&more, centre)) { more } else { calm }
        })
    }

    pub fn root(&self) -> u32 {
        self.levels[0].start as u32
    }

    /// The nodes of a level, each with where it starts.
    pub(super) fn nodes(&self, level: usize) -> impl Iterator<Item = (u32, &[u32])> {
        let range = self.levels[level].clone();
        let width = usize::from(self.states);
        (range.start as u32..).step_by(width).zip(self.entries[range].chunks(width))
    }

    /// The next state, given the states of the cells in `order`.
    #[inline(always)]
    pub fn follow(&self, states: impl Iterator<Item = u8>) -> u8 {
        states.fold(self.root(), |node, state| self.entries[node as usize + usize::from(state)]) as u8
    }

    pub fn next(&self, square: &Square) -> u8 {
        self.follow(self.order.iter().map(|&position| square[position]))
    }
}
