//! The ways of putting one pattern on another.

use super::Pattern;
use crate::geom::Rect;

/// Which cells are kept when a second pattern is put on a first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Combine {
    /// Those in either. Where both have a cell, it has the second's state.
    Or,
    /// Those of the first that the second has too, in any state.
    And,
    /// Those in just one.
    Xor,
    /// Those of the first that the second does not have.
    Minus,
    /// Those of the second, which also clears the first within its bounds.
    Copy,
}

impl Combine {
    /// Whether it changes the first pattern beyond the bounds of the second.
    pub(crate) fn reaches_everywhere(self) -> bool {
        match self {
            Combine::And => true,
            Combine::Or | Combine::Xor | Combine::Minus | Combine::Copy => false,
        }
    }
}

impl Pattern {
    /// This pattern with another put on it within `frame`. Outside that it stays as it is.
    pub fn combined(&self, over: &Pattern, frame: &Rect, how: Combine) -> Pattern {
        let over = &over.cropped(frame);
        match how {
            Combine::Or => self.overlaid(over),
            Combine::And => self.xor(&self.cropped(frame).minus(over)),
            Combine::Xor => self.minus(over).overlaid(&over.minus(self)),
            Combine::Minus => self.minus(over),
            Combine::Copy => self.without(frame).overlaid(over),
        }
    }
}
