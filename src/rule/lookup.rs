//! How the fast engines find a table's next state: in its diagram, or if that would be too large, among the cases that
//! they have met.

use super::{Diagram, Square};
use std::sync::atomic::{AtomicU64, Ordering};

/// There is room for 2 to this power cases. A case that has lost its place is worked out again.
const PLACE_BITS: u32 = 20;
/// Odd, so that no two sets of neighbours have the same product with it.
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

type Definition = dyn Fn(&Square) -> u8 + Send + Sync;

/// A rule's cases, each worked out when it is first met. Threads share it with no lock.
pub struct Cases {
    states: u16,
    order: Vec<usize>,
    definition: Box<Definition>,
    /// From the top: the bits of the mixed neighbours that the place does not tell, the centre, a 1, and the next state.
    known: Box<[AtomicU64]>,
}

impl Cases {
    pub fn new(states: u16, order: Vec<usize>, definition: Box<Definition>) -> Cases {
        Cases { states, order, definition, known: (0..1 << PLACE_BITS).map(|_| AtomicU64::default()).collect() }
    }

    #[inline(never)]
    fn follow(&self, states: impl Iterator<Item = u8>) -> u8 {
        let mut square = [0; 9];
        self.order.iter().zip(states).for_each(|(&position, state)| square[position] = state);
        let [nw, n, ne, w, centre, e, sw, s, se] = square;
        let mixed = u64::from_le_bytes([nw, n, ne, w, e, sw, s, se]).wrapping_mul(MIXER);
        let place = &self.known[(mixed >> (64 - PLACE_BITS)) as usize ^ usize::from(centre)];
        let tag = mixed << PLACE_BITS | u64::from(centre) << 9 | 1 << 8;
        let entry = place.load(Ordering::Relaxed);
        if entry & !0xff == tag {
            return entry as u8;
        }
        // Kernels also step the junk beyond a tile's halo, whose states may not exist.
        let exists = square.iter().all(|&state| u16::from(state) < self.states);
        let next = if exists { (self.definition)(&square) } else { 0 };
        place.store(tag | u64::from(next), Ordering::Relaxed);
        next
    }
}

pub enum Lookup {
    Diagram(Diagram),
    Cases(Cases),
}

impl Lookup {
    /// A GPU can only look cells up in this.
    pub fn diagram(&self) -> Option<&Diagram> {
        if let Lookup::Diagram(diagram) = self { Some(diagram) } else { None }
    }

    pub fn states(&self) -> u16 {
        match self {
            Lookup::Diagram(diagram) => diagram.states,
            Lookup::Cases(cases) => cases.states,
        }
    }

    /// The positions in the 3×3 square that are read.
    pub fn order(&self) -> &[usize] {
        match self {
            Lookup::Diagram(diagram) => &diagram.order,
            Lookup::Cases(cases) => &cases.order,
        }
    }

    /// The next state, given the states of the cells in [`Self::order`].
    #[inline(always)]
    pub fn follow(&self, states: impl Iterator<Item = u8>) -> u8 {
        match self {
            Lookup::Diagram(diagram) => diagram.follow(states),
            Lookup::Cases(cases) => cases.follow(states),
        }
    }

    pub fn next(&self, square: &Square) -> u8 {
        self.follow(self.order().iter().map(|&position| square[position]))
    }

    /// See [`Diagram::calm_states`].
    pub fn calm_states(&self) -> Vec<u8> {
        match self {
            Lookup::Diagram(diagram) => diagram.calm_states(),
            Lookup::Cases(_) => (self.next(&[0; 9]) == 0).then_some(0).into_iter().collect(),
        }
    }
}
