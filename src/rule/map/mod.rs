//! Rules that map the live cells of a 3×3 square to whether its centre lives: Life-like, MAP and Generations rules.

mod between;
mod counts;
pub mod hensel;
mod hexagons;
mod name;
mod parse;

pub use between::RulesBetween;
pub use name::NAMED_RULES;
pub(super) use parse::{Misspelling, named, spelled};

use super::{Orientation, TruthTable};

/// The cell itself in a neighbourhood index. The bits are NW N NE W C E SW S SE, with NW the highest.
pub const CENTRE: usize = 0b000_010_000;

/// Which of the eight surrounding cells count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Neighbourhood {
    Moore,
    VonNeumann,
    /// All but NE and SW, which is a hexagonal grid sheared onto a square one.
    Hexagonal,
}

impl Neighbourhood {
    /// The neighbours' bits in a neighbourhood index.
    pub const fn mask(self) -> usize {
        match self {
            Self::Moore => 0b111_101_111,
            Self::VonNeumann => 0b010_101_010,
            Self::Hexagonal => 0b110_101_011,
        }
    }

    /// The letter of an arrangement of live neighbours, if its count has any.
    fn letter(self, index: usize) -> Option<char> {
        match self {
            Self::Moore => hensel::letter(index),
            Self::VonNeumann => None,
            Self::Hexagonal => hexagons::letter(index),
        }
    }

    /// The letters that a count can take, in alphabetical order.
    fn letters_of(self, count: u32) -> String {
        match self {
            Self::Moore => hensel::letters_of(count).collect(),
            Self::VonNeumann => String::new(),
            Self::Hexagonal => hexagons::letters_of(count).collect(),
        }
    }

    /// Which bits of a neighbourhood index pick a bit of a MAP, the most significant first. Golly orders a hexagon's
    /// cells one way for Generations rules, and another way for two states.
    fn map_order(self, generations: bool) -> &'static [usize] {
        match self {
            Self::Moore => &[8, 7, 6, 5, 4, 3, 2, 1, 0],
            Self::VonNeumann => &[7, 5, 4, 3, 1],
            Self::Hexagonal if generations => &[8, 7, 5, 4, 3, 1, 0],
            Self::Hexagonal => &[1, 0, 5, 4, 3, 8, 7],
        }
    }
}

/// A rule with two states, or a Generations rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MapRule {
    /// Whether the centre is alive next, for each neighbourhood of live cells. B0 is kept as written.
    pub(super) table: TruthTable,
    states: u16,
    neighbourhood: Neighbourhood,
}

impl MapRule {
    pub fn life() -> MapRule {
        static LIFE: std::sync::LazyLock<TruthTable> = std::sync::LazyLock::new(|| {
            TruthTable::from_fn(|index| (index & !CENTRE).count_ones() == 3 || index.count_ones() == 3)
        });
        MapRule { table: *LIFE, states: 2, neighbourhood: Neighbourhood::Moore }
    }

    pub fn is_life(&self) -> bool {
        *self == Self::life()
    }

    pub fn states(&self) -> u16 {
        self.states
    }

    pub fn neighbourhood(&self) -> Neighbourhood {
        self.neighbourhood
    }

    /// What the rule as written does with a neighbourhood.
    pub fn lives(&self, index: usize) -> bool {
        self.table.get(index)
    }

    pub fn written_table(&self) -> TruthTable {
        self.table
    }

    /// Whether even and odd generations step differently: a B0 rule whose background would flash.
    pub fn alternates(&self) -> bool {
        self.lives(0) && !self.lives(511)
    }

    /// The table that steps a generation of this parity. B0 rules are stored as Golly stores them, inverted
    /// wherever the true background is alive, so that every table here leaves empty space empty.
    pub fn stepping_table(&self, odd: bool) -> TruthTable {
        TruthTable::from_fn(|index| match (self.lives(0), self.lives(511), odd) {
            (false, ..) => self.lives(index),
            (true, true, _) => !self.lives(511 ^ index),
            (true, false, false) => !self.lives(index),
            (true, false, true) => self.lives(511 ^ index),
        })
    }

    /// Whether the rule looks the same after a change of orientation.
    pub fn has_symmetry(&self, orientation: Orientation) -> bool {
        self.table.has_symmetry(orientation)
    }
}
