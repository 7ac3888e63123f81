//! A truth table over the 512 neighbourhoods of a cell.

use super::Orientation;
use std::ops::{BitAnd, BitOr, BitXor, Not};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TruthTable([u64; 8]);

impl TruthTable {
    pub fn from_fn(value: impl Fn(usize) -> bool) -> Self {
        Self(std::array::from_fn(|word| (0..64).map(|bit| u64::from(value(word * 64 + bit)) << bit).sum()))
    }

    /// Whether the cell at a position of the square lives.
    pub fn of_cell(position: usize) -> Self {
        Self::from_fn(|index| index & (256 >> position) != 0)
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
        self.0 == [0; 8]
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
