//! A truth table over the 512 neighbourhoods of a cell.

use super::{CENTRE, Orientation};
use std::ops::{BitAnd, BitOr, BitXor, Not};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TruthTable([u64; 8]);

impl TruthTable {
    pub fn from_fn(value: impl Fn(usize) -> bool) -> Self {
        Self(std::array::from_fn(|word| (0..64).map(|bit| u64::from(value(word * 64 + bit)) << bit).sum()))
    }

    /// Whether the cell at a position of the square lives.
    pub fn of_cell(position: usize) -> Self {
        let bit = 256 >> position;
        let within_word = if bit < 64 { !(u64::MAX / ((1 << bit) + 1)) } else { 0 };
        Self(std::array::from_fn(|word| if (64 * word) & bit != 0 { u64::MAX } else { within_word }))
    }

    /// A function of three tables. Bit `a + 2b + 4c` of `function` is its value.
    pub fn combined(function: u8, [a, b, c]: [&Self; 3]) -> Self {
        let choose = |condition: u64, clear: u64, set: u64| clear ^ (condition & (clear ^ set));
        let values: [u64; 8] = std::array::from_fn(|case| u64::from(function >> case & 1).wrapping_neg());
        Self(std::array::from_fn(|word| {
            let by_a = |case: usize| choose(a.0[word], values[case], values[case + 1]);
            let by_b = |case: usize| choose(b.0[word], by_a(case), by_a(case + 2));
            choose(c.0[word], by_b(0), by_b(4))
        }))
    }

    /// Whether it equals `wanted` all over `part`, or differs from it all over.
    #[inline]
    pub fn tells(&self, wanted: &Self, part: &Self) -> bool {
        let mut differing = 0;
        let mut agreeing = 0;
        (0..8).all(|word| {
            differing |= (self.0[word] ^ wanted.0[word]) & part.0[word];
            agreeing |= !(self.0[word] ^ wanted.0[word]) & part.0[word];
            differing == 0 || agreeing == 0
        })
    }

    /// Whether it goes by the centre, and by how many of the cells in `mask` live.
    pub fn goes_by_count(&self, mask: usize) -> bool {
        let mut values = [[None; 2]; 9];
        (0..512).all(|index| {
            let value = &mut values[(index & mask).count_ones() as usize][usize::from(index & CENTRE != 0)];
            *value.get_or_insert(self.get(index)) == self.get(index)
        })
    }

    pub fn get(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    pub fn has_symmetry(&self, orientation: Orientation) -> bool {
        (0..512).all(|index| self.get(index) == self.get(orientation.neighbourhood(index)))
    }

    /// Whether it looks the same every way round.
    pub fn is_isotropic(&self) -> bool {
        self.has_symmetry(Orientation::CLOCKWISE) && self.has_symmetry(Orientation::FLIP_X)
    }

    pub fn is_zero(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }
}

macro_rules! wordwise {
    ($($operation:ident $method:ident),*) => {$(
        impl $operation for TruthTable {
            type Output = TruthTable;
            fn $method(self, other: TruthTable) -> TruthTable {
                TruthTable(std::array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    )*};
}
wordwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for TruthTable {
    type Output = TruthTable;
    fn not(self) -> TruthTable {
        TruthTable(self.0.map(|word| !word))
    }
}
