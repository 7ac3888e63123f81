//! Rules: what they say, how they are spelled and found, and the forms in which the fast engines run them.

pub mod circuit;
mod compile;
mod diagram;
pub mod life;
mod looks;
mod lookup;
mod lowered;
mod map;
mod marks;
mod orientation;
pub mod range;
mod spec;
mod synthesis;
pub mod table;
mod truth;

pub use compile::{Circuits, edges_matter};
pub use diagram::Diagram;
pub use looks::{Colour, ICON_SIDE, Looks};
pub use lookup::Lookup;
pub use lowered::{Lattice, Lowered};
pub use map::{CENTRE, MapRule, NAMED_RULES, Neighbourhood, RulesBetween, hensel};
pub use marks::{Marks, WALL};
pub use orientation::Orientation;
pub use range::RangeRule;
pub use spec::{RuleName, RuleSpec, Rules};
pub use synthesis::Effort;
pub use table::{Finder, TableRule};
pub use truth::TruthTable;

use crate::error::{Error, Remedy, Result};
use crate::geom::Grid;
use num_bigint::BigUint;
use std::fmt;
use std::sync::Arc;

/// The states of a 3×3 square of cells, row by row from NW.
pub type Square = [u8; 9];

/// How many bit planes hold one of so many states.
pub fn planes_for(states: u16) -> usize {
    (states - 1).ilog2() as usize + 1
}

/// The families of rules. Every match on them names each one, so that the compiler lists what a new family must say.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    Map(MapRule),
    /// A two-state rule whose cells carry marks. Odd states are alive.
    Marked(MapRule, Marks),
    Table(Arc<TableRule>),
    Range(Arc<RangeRule>),
}

impl Rule {
    pub fn life() -> Rule {
        Rule::Map(MapRule::life())
    }

    pub fn is_life(&self) -> bool {
        self.as_map().is_some_and(MapRule::is_life)
    }

    pub fn states(&self) -> u16 {
        match self {
            Rule::Map(map) => map.states(),
            Rule::Marked(_, marks) => marks.states(),
            Rule::Table(table) => table.states(),
            Rule::Range(range) => range.states(),
        }
    }

    /// How many bit planes hold a state.
    pub fn planes(&self) -> usize {
        planes_for(self.states())
    }

    /// How many of the lowest planes tell whether a cell counts in the population. Marks alone do not.
    pub fn live_planes(&self) -> usize {
        if self.is_marked() { 1 } else { self.planes() }
    }

    pub fn is_marked(&self) -> bool {
        self.marks().is_some()
    }

    /// The map that says which cells live, whatever marks they carry.
    pub fn live_map(&self) -> Option<&MapRule> {
        match self {
            Rule::Map(map) | Rule::Marked(map, _) => Some(map),
            Rule::Table(_) | Rule::Range(_) => None,
        }
    }

    pub fn unmarked(&self) -> Rule {
        self.live_map().map_or_else(|| self.clone(), |map| Rule::Map(*map))
    }

    /// This rule with marks, if it is one that can have them.
    pub fn with_marks(&self, marks: Marks) -> Option<Rule> {
        let map = self.live_map().filter(|map| map.states() == 2 && !map.alternates())?;
        Some(Rule::Marked(*map, marks))
    }

    /// Another map in place of [`Self::live_map`], with the same marks if it can have them.
    pub fn with_live_map(&self, map: MapRule) -> Rule {
        let plain = Rule::Map(map);
        self.marks().and_then(|marks| plain.with_marks(marks)).unwrap_or(plain)
    }

    /// What the rule does, as a sentence or two.
    pub fn in_words(&self) -> String {
        match self {
            Rule::Map(map) | Rule::Marked(map, _) => map.in_words(),
            Rule::Table(_) => format!("A table gives the next of a cell's {} states.", self.states()),
            Rule::Range(_) => format!("A cell counts the live cells up to {} away.", self.range()),
        }
    }

    /// How many states a soup has, with 0.
    pub fn soup_states(&self) -> u16 {
        match self {
            Rule::Table(table) => table.states(),
            Rule::Map(_) | Rule::Marked(..) | Rule::Range(_) => 2,
        }
    }

    /// What a state of another rule becomes under this one, if anything. A mark that this rule lacks is dropped.
    pub fn adopted(&self, state: u8, marks: Option<Marks>) -> Option<u8> {
        let has = |states: u16| u16::from(state) < states;
        let drops = marks.is_some_and(|marks| has(marks.states())) && (self.is_marked() || self.states() == 2);
        if has(self.states()) { Some(state) } else { drops.then_some(state % 2) }
    }

    pub fn marks(&self) -> Option<Marks> {
        match self {
            Rule::Marked(_, marks) => Some(*marks),
            Rule::Map(_) | Rule::Table(_) | Rule::Range(_) => None,
        }
    }

    /// How many columns or rows away a cell can be seen from.
    pub fn range(&self) -> i64 {
        self.as_sums().map_or(1, |range| range.reach().0)
    }

    /// The colours, names and icons of the states, if the rule has its own.
    pub fn looks(&self) -> Option<&Looks> {
        match self {
            Rule::Marked(_, marks) => Some(marks.looks()),
            Rule::Table(table) => Some(&table.looks),
            Rule::Map(_) | Rule::Range(_) => None,
        }
    }

    /// Whether even and odd generations step differently: a B0 rule whose background would flash.
    pub fn alternates(&self) -> bool {
        match self {
            Rule::Map(map) => map.alternates(),
            Rule::Range(range) => range.inversion(false) != range.inversion(true),
            Rule::Marked(..) | Rule::Table(_) => false,
        }
    }

    /// Whether the true background is alive at a generation, so that cells are kept inverted.
    pub fn is_inverted(&self, generation: &BigUint) -> bool {
        match self {
            Rule::Map(map) | Rule::Marked(map, _) => map.lives(0) && (generation.bit(0) || !map.alternates()),
            Rule::Range(range) => range.inversion(generation.bit(0)),
            Rule::Table(_) => false,
        }
    }

    /// Whether a generation is odd, and the rule cares.
    pub fn odd_phase(&self, generation: &BigUint) -> bool {
        self.alternates() && generation.bit(0)
    }

    /// Whether generations that are so far apart step alike.
    pub fn keeps_phase(&self, generations: u64) -> bool {
        !self.alternates() || generations.is_multiple_of(2)
    }

    /// Whether a pattern behaves the same once it is moved so far. On triangles that needs an even move.
    pub fn keeps_lattice(&self, (dx, dy): (i64, i64)) -> bool {
        match self.lattice() {
            Lattice::Square | Lattice::Hexagonal => true,
            Lattice::Triangular => (dx + dy) % 2 == 0,
        }
    }

    /// Whether cells appear in empty space, and cannot be stored inverted to hide that. No tile is then ever left out.
    pub fn fills_space(&self) -> bool {
        match self {
            Rule::Table(table) => table.lookup.next(&[0; 9]) != 0,
            Rule::Range(range) => range.fills_space(),
            Rule::Map(_) | Rule::Marked(..) => false,
        }
    }

    /// Whether the rule is known to look the same after a change of orientation.
    pub fn has_symmetry(&self, orientation: Orientation) -> bool {
        match self {
            Rule::Map(map) => map.has_symmetry(orientation),
            // Marks see all the neighbours, even those that a MAP ignores.
            Rule::Marked(map, _) => {
                let mask = map.neighbourhood().mask();
                map.has_symmetry(orientation) && orientation.neighbourhood(mask) == mask
            }
            Rule::Table(_) | Rule::Range(_) => false,
        }
    }

    /// About how many two-input gates take as long as a step of one word of cells.
    pub fn cost(&self, grid: &Grid) -> usize {
        match self.lowered() {
            Lowered::Sums(range) => 300 + 30 * range.sums.taps.iter().map(|taps| taps.corners.len()).sum::<usize>(),
            Lowered::Map(_) | Lowered::Circuit | Lowered::Lookup(_) => Circuits::of(self, grid).cost(),
        }
    }

    /// The grid that the rule runs on when it is asked to run on this one.
    pub fn fitted(&self, grid: Grid) -> Result<Grid> {
        let grid = self.as_sums().map_or(Ok(grid), |range| range.fitted(grid))?;
        if self.fills_space() && !grid.is_finite() {
            let why = format!("{self} gives birth in empty space, so it cannot run on an infinite grid");
            return Err(Error::input(why).or([Remedy::FiniteGrid]));
        }
        Ok(grid)
    }

    /// See [`MapRule::census_name`].
    pub fn census_name(&self) -> String {
        self.as_map().map_or_else(|| self.to_string(), MapRule::census_name)
    }

    /// The text of a table's rule file.
    pub fn file(&self) -> Option<&str> {
        match self {
            Rule::Table(table) => Some(table.file()),
            Rule::Map(_) | Rule::Marked(..) | Rule::Range(_) => None,
        }
    }

    /// [`Self::file`], if a pattern must carry it because its name would not find it elsewhere.
    pub fn carried_file(&self) -> Option<&str> {
        self.file().filter(|file| Finder::standard_file(&self.to_string()).as_deref() != Some(file))
    }

    /// [`Self::file`], if its name finds it only where Golly is installed.
    pub fn gollys_file(&self) -> Option<&str> {
        self.file().filter(|_| self.carried_file().is_none() && !Finder::is_built_in(&self.to_string()))
    }
}

/// The canonical spelling, which Golly reads too.
impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Rule::Map(map) => map.fmt(out),
            Rule::Marked(map, marks) if map.is_life() => write!(out, "Life{}", marks.suffix()),
            Rule::Marked(map, marks) => write!(out, "{map}{}", marks.suffix()),
            Rule::Table(table) => out.write_str(table.name()),
            Rule::Range(range) => out.write_str(range.name()),
        }
    }
}
