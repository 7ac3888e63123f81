//! What the rest of vastlife may know of a rule's family: how its next states are found, and what its cells look like.
//! Only this folder and the reference engine match on [`Rule`] itself.

use super::{Lookup, MapRule, Neighbourhood, RangeRule, Rule};
use crate::geom::{Grid, Point};
use std::sync::Arc;

/// The form in which the fast engines run a rule. Several families can share one.
#[derive(Clone, Copy)]
pub enum Lowered<'a> {
    /// A truth table of which cells of the 3×3 square are alive. Any further states only decay.
    Map(&'a MapRule),
    /// Whatever [`Circuits`](super::Circuits) makes of the states of the 3×3 square.
    Circuit,
    /// A decision diagram of those states, or a memo of the cases that have been met.
    Lookup(&'a Arc<Lookup>),
    /// Running sums over a wider neighbourhood.
    Sums(&'a Arc<RangeRule>),
}

/// The shape of the cells that the square grid stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lattice {
    Square,
    /// Each row is shifted half a cell to the left of the one above, so NE and SW are no neighbours.
    Hexagonal,
    /// Cells point up and down in turn, by whether x + y is even.
    Triangular,
}

impl Rule {
    pub fn lowered(&self) -> Lowered<'_> {
        match self {
            Rule::Map(map) => Lowered::Map(map),
            Rule::Marked(..) => Lowered::Circuit,
            Rule::Table(table) => Lowered::Lookup(&table.lookup),
            Rule::Range(range) => Lowered::Sums(range),
        }
    }

    pub fn lattice(&self) -> Lattice {
        let is_hexagonal = match self {
            Rule::Map(map) | Rule::Marked(map, _) => map.neighbourhood() == Neighbourhood::Hexagonal,
            Rule::Table(table) => table.is_hexagonal(),
            Rule::Range(range) if range.is_triangular() => return Lattice::Triangular,
            Rule::Range(range) => range.is_hexagonal(),
        };
        if is_hexagonal { Lattice::Hexagonal } else { Lattice::Square }
    }

    /// Whether a cell of a grid is a triangle that points up.
    pub fn points_up(&self, grid: &Grid, cell: &Point) -> bool {
        let Point { x, y } = cell.minus(&grid.anchor());
        self.as_sums().is_some_and(|range| range.is_upside_down(grid, x.bit(0).into(), y.bit(0).into()))
    }

    /// The map, for a short cut that other rules can do without.
    pub fn as_map(&self) -> Option<&MapRule> {
        match self.lowered() {
            Lowered::Map(map) => Some(map),
            Lowered::Circuit | Lowered::Lookup(_) | Lowered::Sums(_) => None,
        }
    }

    /// Whether it is a map whose cells are only dead or alive.
    pub fn is_two_state_map(&self) -> bool {
        self.as_map().is_some_and(|map| map.states() == 2)
    }

    /// How a cell is looked up under a table or a rule with marks.
    pub fn as_lookup(&self) -> Option<Arc<Lookup>> {
        match self {
            Rule::Marked(map, marks) => Some(Arc::new(Lookup::Diagram(marks.diagram(map)))),
            Rule::Table(table) => Some(table.lookup.clone()),
            Rule::Map(_) | Rule::Range(_) => None,
        }
    }

    /// The sums, if the rule has no circuit.
    pub fn as_sums(&self) -> Option<&Arc<RangeRule>> {
        match self.lowered() {
            Lowered::Sums(range) => Some(range),
            Lowered::Map(_) | Lowered::Circuit | Lowered::Lookup(_) => None,
        }
    }
}
