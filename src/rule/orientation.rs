//! The turns and flips of a square.

/// One of the eight symmetries of a square: first the flips, then the swap of x and y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Orientation {
    pub flip_x: bool,
    pub flip_y: bool,
    pub swap: bool,
}

impl Orientation {
    pub const FLIP_X: Self = Self { flip_x: true, flip_y: false, swap: false };
    pub const FLIP_Y: Self = Self { flip_x: false, flip_y: true, swap: false };
    pub const CLOCKWISE: Self = Self { flip_x: false, flip_y: true, swap: true };
    pub const ANTICLOCKWISE: Self = Self { flip_x: true, flip_y: false, swap: true };
    pub const TRANSPOSE: Self = Self { flip_x: false, flip_y: false, swap: true };

    /// So many quarter turns clockwise.
    pub fn turn(quarters: i32) -> Self {
        Self { flip_x: quarters & 2 != 0, flip_y: (quarters ^ quarters >> 1) & 1 != 0, swap: quarters & 1 != 0 }
    }

    /// All eight, starting with the one that changes nothing.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..8).map(Self::numbered)
    }

    pub(super) const fn numbered(bits: usize) -> Self {
        Self { flip_x: bits & 1 != 0, flip_y: bits & 2 != 0, swap: bits & 4 != 0 }
    }

    pub fn apply(self, x: i64, y: i64) -> (i64, i64) {
        let (x, y) = (if self.flip_x { -x } else { x }, if self.flip_y { -y } else { y });
        if self.swap { (y, x) } else { (x, y) }
    }

    /// Where a position in a 3×3 square goes, counting row by row from NW.
    pub(super) fn position(self, position: usize) -> usize {
        let (x, y) = self.apply(position as i64 % 3 - 1, position as i64 / 3 - 1);
        (y * 3 + x + 4) as usize
    }

    /// Where the cells of a neighbourhood index go. In octal, a digit is a row.
    pub const fn neighbourhood(self, mut index: usize) -> usize {
        if self.flip_x {
            index = index & 0o222 | (index & 0o111) << 2 | (index & 0o444) >> 2;
        }
        if self.flip_y {
            index = index & 0o070 | (index & 0o007) << 6 | (index & 0o700) >> 6;
        }
        if self.swap {
            index =
                index & 0o421 | (index & 0o042) << 2 | (index & 0o210) >> 2 | (index & 4) << 4 | (index & 0o100) >> 4;
        }
        index
    }
}
