//! The address of one of Catagolue's soups, which says all that is needed to make it.

use super::lines::Lines;
use super::{Parsed, Placement};
use crate::error::Result;
use crate::hashsoup::Address;
use crate::pattern::Pattern;

pub(super) fn read(lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    let text = lines.next_text()?.unwrap_or_default();
    let (address, rest) = text.trim().split_once([' ', '\t']).unwrap_or((&text, ""));
    let Address { symmetry, id, rule } = Address::parse(address)?;
    rule.map_or(Ok(()), |rule| parsed.naming.name(&rule, lines.number()))?;
    let soups = symmetry.soups();
    let (width, height) = soups.size();
    parsed.cells = Pattern::from_cells(soups.cells(&id).into_iter().map(|(x, y)| (x, y, 1)));
    parsed.placement = Placement::Sized(width, height);
    parsed.info.name.get_or_insert(id);
    parsed.read_afterword(rest, lines)
}
