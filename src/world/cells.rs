//! Cells with no rule, grid or engine, as the library gives them.

use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::format::{self, Document, Format, checkpoint};
use crate::geom::{FLAT_LIMIT, Grid, Point, Rect};
use crate::pattern::{self, CellBuilder, Combine, array_height, array_size};
use crate::rule::{Finder, Orientation, Rule, RuleName, planes_for};
use num_bigint::{BigInt, BigUint};

/// The states of a rectangle of cells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Array {
    /// Cells in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// The states, row after row from the top.
    pub states: Vec<u8>,
}

impl Array {
    /// The array of the cells in an area, if there is one. `read` is only called if it fits in the budget.
    pub(super) fn of(
        area: Option<Rect>,
        budget: &Budget,
        read: impl FnOnce(&Rect) -> Result<pattern::Pattern>,
    ) -> Result<Array> {
        let Some(area) = area else { return Ok(Array::default()) };
        let (width, height) = array_size(area.width(), area.height())?;
        budget.with_slack().check_memory("the array", width as f64 * height as f64)?;
        let mut states = Vec::with_capacity(width * height);
        read(&area)?.for_each_row(&area, &budget.with_slack(), |row| {
            states.extend_from_slice(row);
            Ok(())
        })?;
        Ok(Array { width, height, states })
    }
}

/// The coordinate that a flip reverses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// Left and right change places.
    X,
    /// Top and bottom change places.
    Y,
}

impl Axis {
    pub(super) fn flip(self) -> Orientation {
        if self == Axis::X { Orientation::FLIP_X } else { Orientation::FLIP_Y }
    }
}

/// Cells in any states, at any positions. It never changes, and cloning and moving it cost nothing.
/// Two are equal if they have the same states at the same positions. The default is empty.
///
/// ```
/// use vastlife::{Axis, Combine, World};
///
/// let glider = World::builder().open("glider")?.pattern()?;
/// let pair = glider.combined(&glider.flipped(Axis::X).moved(20, 0), Combine::Or);
/// let mut world = World::builder().pattern(&pair)?;
/// world.advance(4u8)?;
/// assert_eq!(world.find(&glider, 1)?, [(1, 1)]);
/// # Ok::<(), vastlife::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pattern(pub(super) pattern::Pattern);

impl Eq for Pattern {}

impl Pattern {
    /// The pattern of `(x, y, state)` cells, in any order. Of two at one position the last counts.
    pub fn from_cells(cells: impl IntoIterator<Item = (i64, i64, u8)>) -> Result<Pattern> {
        let mut builder = CellBuilder::new(planes_for(256), &Budget::default());
        let mut highest = 1;
        for (x, y, state) in cells {
            if x.unsigned_abs().max(y.unsigned_abs()) >= FLAT_LIMIT as u64 {
                return Err(Error::limit(format!("the cell ({x}, {y}) is past the limit of 2^{}", FLAT_LIMIT.ilog2())));
            }
            highest = highest.max(state);
            builder.add(x, y, state)?;
        }
        Ok(Pattern(builder.finish()?.low_planes(planes_for(u16::from(highest) + 1))))
    }

    /// The pattern of these states, given row after row and `width` to a row. The first is at (0, 0).
    pub fn from_array(states: &[u8], width: usize) -> Result<Pattern> {
        array_height(states, width)?;
        let highest = states.iter().fold(1, |highest, &state| state.max(highest));
        pattern::Pattern::from_array(states, width, planes_for(u16::from(highest) + 1), &Budget::default()).map(Pattern)
    }

    /// The pattern that [`Self::to_bytes`] or [`World::to_bytes`](crate::World::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Pattern> {
        Ok(Pattern(checkpoint::from_bytes(bytes, &Budget::default())?.cells))
    }

    /// Bytes that every later release reads back. They take about a bit a cell, and far less where cells repeat.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let rule = crate::rule::RuleSpec::parse("//256")?.rule;
        checkpoint::to_bytes(&Document { cells: self.0.clone(), ..Document::new(rule, Grid::PLANE) })
    }

    /// The cells as RLE, with their position. It names `rule`, or else Life, or for more states a Generations rule that
    /// has just enough.
    pub fn to_rle(&self, rule: Option<&str>) -> Result<String> {
        let states = u16::from(self.0.highest_state()) + 1;
        let usual = if states > 2 { format!("//{states}") } else { Rule::life().to_string() };
        let spec = RuleName::typed(rule.unwrap_or(&usual))?.find(&Finder::default())?;
        let grid = spec.grid.unwrap_or(Grid::PLANE);
        Format::Rle.text(&Document { cells: self.fitted(&spec.rule, &grid)?, ..Document::new(spec.rule, grid) })
    }

    /// The number of cells in any state but 0.
    pub fn population(&self) -> BigUint {
        self.0.population()
    }

    /// The inclusive `[left, top, right, bottom]` of those cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<[BigInt; 4]> {
        self.0.bounds().map(super::sides)
    }

    /// The `(x, y, state)` of those cells, row by row.
    pub fn cells(&self) -> Result<Vec<(i64, i64, u8)>> {
        Budget::default().check_memory("a list of these cells", 48.0 * crate::count::float(&self.population()))?;
        self.0.cells(&Point::default())
    }

    /// The states within an inclusive `[left, top, right, bottom]`, or else within the bounds.
    pub fn to_array(&self, region: Option<[i64; 4]>) -> Result<Array> {
        let area = region.map(super::rect).transpose()?.or_else(|| self.0.bounds());
        Array::of(area, &Budget::default(), |_| Ok(self.0.clone()))
    }

    /// Moved so far to the right, and down.
    pub fn moved(&self, dx: impl Into<i128>, dy: impl Into<i128>) -> Pattern {
        Pattern(self.0.moved(&Point::new(dx.into(), dy.into())))
    }

    pub(super) fn oriented(&self, orientation: Orientation) -> Pattern {
        self.0.bounds().map_or_else(Pattern::default, |bounds| Pattern(self.0.oriented(orientation, &bounds)))
    }

    /// Turned clockwise by so many quarters, or anticlockwise by a negative number. The top-left corner of the bounds
    /// stays where it is.
    pub fn turned(&self, quarters: i32) -> Pattern {
        self.oriented(Orientation::turn(quarters))
    }

    /// Flipped within its bounds.
    pub fn flipped(&self, axis: Axis) -> Pattern {
        self.oriented(axis.flip())
    }

    /// The cells within an inclusive `[left, top, right, bottom]`.
    pub fn cropped(&self, region: [i64; 4]) -> Result<Pattern> {
        Ok(Pattern(self.0.cropped(&super::rect(region)?)))
    }

    /// With another pattern put on it.
    pub fn combined(&self, other: &Pattern, how: Combine) -> Pattern {
        let touched = if how.reaches_everywhere() { self.0.bounds() } else { other.0.bounds() };
        touched.map_or_else(|| self.clone(), |area| Pattern(self.0.combined(&other.0, &area, how)))
    }

    /// An error if a cell is in a state that the rule lacks.
    pub(super) fn check_states(&self, rule: &Rule) -> Result<()> {
        let highest = self.0.highest_state();
        if u16::from(highest) < rule.states() { Ok(()) } else { Err(format::no_state(highest, rule)) }
    }

    /// The cells as a world holds them. On a torus, what hangs over one edge comes in at the other. It is an error
    /// if any cell would be lost.
    pub(super) fn fitted(&self, rule: &Rule, grid: &Grid) -> Result<pattern::Pattern> {
        self.check_states(rule)?;
        let Some(bounds) = self.0.bounds() else { return Ok(self.0.clone()) };
        self.0.low_planes(rule.planes()).wrapped_onto(grid).ok_or_else(|| {
            let Rect { left, top, right, bottom } = bounds;
            let place = format!("({left}, {top}) to ({right}, {bottom})");
            Error::input(format!("the cells from {place} do not fit on the grid of {rule}{grid}"))
        })
    }
}
