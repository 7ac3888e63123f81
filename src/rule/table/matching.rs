//! Turns a list of transitions into a diagram.
//!
//! After some cells have been read, all that matters is what is left to match of the transitions that still might, in
//! their order. Equal remainders are one, and `permute` is never written out in all its orders.

use super::transitions::{SetId, States, Transition, Transitions};
use crate::error::Result;
use crate::rule::diagram::{Diagram, too_intricate};
use rustc_hash::FxHashMap;

/// The most remainders that are tried on a state, which bounds the time.
const MOST_WORK: usize = 100_000_000;
/// The most transitions, once bound variables have been given each of their values, times the turns and flips.
const MOST_TRANSITIONS: f64 = 500_000.0;
/// About how many tries it costs to make a remainder, or a list of them.
const MAKING: usize = 16;

type Id = u32;

/// What is left to match of a transition.
struct Remainder {
    /// Its part of [`Remainders::ways`].
    ways: std::ops::Range<u32>,
    next: u8,
    /// Whether it matches whatever the other cells are.
    is_certain: bool,
}

struct Remainders {
    /// The first are those with nothing left to match, by their next state.
    all: Vec<Remainder>,
    /// A set that the next cell may be in, and what is then left.
    ways: Vec<(SetId, Id)>,
    in_order: FxHashMap<(SetId, Id), Id>,
    in_any_order: FxHashMap<(Vec<SetId>, u8), Id>,
    anything: SetId,
    /// What making them has cost.
    work: usize,
}

fn spend(spent: &mut usize, work: usize) -> Result<()> {
    *spent += work;
    if *spent > MOST_WORK { Err(too_intricate()) } else { Ok(()) }
}

impl Remainders {
    fn ways_of(&self, known: &[Id]) -> impl Iterator<Item = (SetId, Id)> {
        known.iter().flat_map(|&id| self.all[id as usize].ways.clone()).map(|way| self.ways[way as usize])
    }

    fn add(&mut self, ways: &[(SetId, Id)]) -> Result<Id> {
        spend(&mut self.work, 2 * MAKING * ways.len())?;
        let first = self.ways.len() as u32;
        let (set, rest) = ways[0];
        self.ways.extend(ways);
        let Remainder { next, is_certain, .. } = self.all[rest as usize];
        let is_certain = is_certain && set == self.anything;
        self.all.push(Remainder { ways: first..self.ways.len() as u32, next, is_certain });
        Ok(self.all.len() as Id - 1)
    }

    fn before(&mut self, set: SetId, rest: Id) -> Result<Id> {
        if let Some(&id) = self.in_order.get(&(set, rest)) {
            return Ok(id);
        }
        self.add(&[(set, rest)]).inspect(|&id| _ = self.in_order.insert((set, rest), id))
    }

    fn ordered(&mut self, sets: impl DoubleEndedIterator<Item = SetId>, next: u8) -> Result<Id> {
        sets.rev().try_fold(next.into(), |rest, set| self.before(set, rest))
    }

    /// `sets` are sorted.
    fn unordered(&mut self, sets: Vec<SetId>, next: u8) -> Result<Id> {
        if sets.iter().all(|&set| set == sets[0]) {
            return self.ordered(sets.into_iter(), next);
        }
        let key = (sets, next);
        if let Some(&id) = self.in_any_order.get(&key) {
            return Ok(id);
        }
        let sets = &key.0;
        let mut ways = Vec::new();
        for at in (0..sets.len()).filter(|&at| at == 0 || sets[at] != sets[at - 1]) {
            ways.push((sets[at], self.unordered([&sets[..at], &sets[at + 1..]].concat(), next)?));
        }
        self.add(&ways).inspect(|&id| _ = self.in_any_order.insert(key, id))
    }
}

impl Transitions {
    pub fn diagram(&self) -> Result<Diagram> {
        let written_out: f64 = self.list.iter().map(Transition::count).sum();
        if written_out * self.symmetries.as_ref().map_or(1, Vec::len) as f64 > MOST_TRANSITIONS {
            return Err(too_intricate());
        }
        let every_state = || (0..self.states).map(|state| state as u8);
        let mut sets = self.sets.clone();
        sets.push(States::of(every_state()));
        let anything = sets.iter().position(|set| Some(set) == sets.last()).expect("it is the last") as SetId;
        let all = every_state().map(|next| Remainder { ways: 0..0, next, is_certain: true }).collect();
        let (ways, in_order, in_any_order) = Default::default();
        let mut left = Remainders { all, ways, in_order, in_any_order, anything, work: 0 };
        let count = self.around.len();
        let mut start = Vec::new();
        for entries in self.list.iter().flat_map(|transition| transition.cases(|_, _| true)) {
            let centre = entries[0];
            let neighbours = &entries[1..=count];
            let next = entries[count + 1] as u8;
            for order in self.symmetries.iter().flatten() {
                let rest = left.ordered(order.iter().map(|&at| neighbours[at]), next)?;
                start.push(left.before(centre, rest)?);
            }
            if self.symmetries.is_none() {
                let mut sorted = neighbours.to_vec();
                sorted.sort_unstable();
                let rest = left.unordered(sorted, next)?;
                start.push(left.before(centre, rest)?);
            }
        }
        // A cell that nothing matches keeps its state.
        for state in every_state() {
            start.push(left.ordered([state.into()].into_iter().chain(vec![anything; count]), state)?);
        }

        let classes = |frontier: &[(Vec<Id>, u8)]| {
            let mut classes = vec![0; self.states.into()];
            let mut is_asked = vec![false; sets.len()];
            for (set, _) in frontier.iter().flat_map(|(known, _)| left.ways_of(known)) {
                if !std::mem::replace(&mut is_asked[set as usize], true) {
                    let mut numbers = FxHashMap::default();
                    for (state, class) in every_state().zip(&mut classes) {
                        let fresh = numbers.len() as u8;
                        *class = *numbers.entry((*class, sets[set as usize].has(state))).or_insert(fresh);
                    }
                }
            }
            classes
        };
        let mut seen_in = vec![0u32; left.all.len()];
        let mut turn = 0;
        let mut spent = left.work;
        let read = |(known, _): &(Vec<Id>, u8), _: usize, state: u8| {
            let mut kept = Vec::new();
            let mut work = MAKING;
            turn += 1;
            for (_, rest) in
                left.ways_of(known).inspect(|_| work += 1).filter(|&(set, _)| sets[set as usize].has(state))
            {
                kept.extend((std::mem::replace(&mut seen_in[rest as usize], turn) != turn).then_some(rest));
                if left.all[rest as usize].is_certain {
                    break;
                }
            }
            // Among remainders with one next state the order makes no difference, and a certain one does for all.
            let next = |id: &Id| left.all[*id as usize].next;
            let last = *kept.last().expect("the last is certain");
            kept.truncate(kept.iter().rposition(|id| next(id) != next(&last)).map_or(0, |at| at + 1));
            kept.chunk_by_mut(|a, b| next(a) == next(b)).for_each(<[Id]>::sort_unstable);
            kept.push(last);
            let first = next(&kept[0]);
            spend(&mut spent, work + kept.len()).map(|()| (kept, first))
        };
        Diagram::build_by_classes(self.states, &self.order(), (start, 0), classes, read, |&(_, first)| first)
    }
}
