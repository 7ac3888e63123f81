//! What people call an object.

use super::island::{self, Cell, Stepper};
use crate::budget::Budget;
use crate::catalogue::NAMES;
use crate::error::Result;
use crate::format;
use crate::geom::Point;
use crate::rule::{Rule, Rules};

/// Above the period of every object that has a name.
const LONGEST_PERIOD: i64 = 32;

pub(super) fn cells_of(apgcode: &str) -> Result<Vec<Cell>> {
    let parsed = format::read(apgcode.as_bytes(), "apgcode", &Rules::default(), &Budget::boundless())?;
    let mut cells = parsed.into_document().cells.cells(&Point::default())?;
    island::sort(&mut cells);
    Ok(cells)
}

/// An object's name in Life, if it goes through the same phases under `rule`. A still life's name is its shape's.
pub fn common_name(apgcode: &str, rule: &Rule) -> Option<&'static str> {
    let (_, name) = NAMES.into_iter().find(|(code, _)| *code == apgcode)?;
    let phases = |rule: Rule| {
        let cycle =
            Stepper::new(rule, Budget::boundless()).ok()?.cycle(&cells_of(apgcode).ok()?, false, LONGEST_PERIOD);
        Some(cycle.ok()??.phases)
    };
    (apgcode.starts_with("xs") || phases(rule.unmarked()) == phases(Rule::life())).then_some(name)
}
