//! A quick one-line description of a few cells, for the object under the pointer or in the selection.

use super::island::Cell;
use super::{Fate, Limits, Verdict, common_name, identify};
use crate::count;
use crate::engine::Options;
use crate::error::Result;
use crate::format::Document;
use crate::geom::{Grid, Point};
use crate::pattern::Pattern;
use num_bigint::BigUint;

const GENERATIONS: u64 = 20_000;
/// How far apart the cells of one object may be. The nearest that gives an object is taken.
const GAPS: [i64; 5] = [2, 3, 5, 8, 14];
const MOST_CELLS: usize = 3000;
const MOST_KINDS: usize = 4;

fn verdict(world: &Document, options: &Options) -> Result<Verdict> {
    identify(
        &Document { grid: Grid::PLANE, noise: None, ..world.clone() },
        options,
        &Limits::of(GENERATIONS),
        &mut |_| Ok(()),
    )
}

/// `2 × block, glider`, if there is more than one object.
fn several(verdict: &Verdict) -> Option<String> {
    let counts = verdict.several_objects()?;
    let named = counts.iter().take(MOST_KINDS).map(|&(code, &count)| {
        let name = common_name(code, &verdict.world.rule).unwrap_or(code.split('_').next().unwrap_or(code));
        if count == 1 { name.into() } else { format!("{count} × {name}") }
    });
    Some(named.chain((counts.len() > MOST_KINDS).then(|| "…".into())).collect::<Vec<_>>().join(", "))
}

/// The thing that a verdict is of, if it is one already at generation `now`.
fn thing(verdict: &Verdict, now: &BigUint) -> Option<String> {
    let name = verdict.apgcode.as_deref().and_then(|code| common_name(code, &verdict.world.rule));
    let (name, period) = match (verdict.fate, verdict.mechanism) {
        (Fate::Grows, Some(mechanism)) => (mechanism.kind.name(), Some(mechanism.period?)),
        (Fate::Dies | Fate::Grows | Fate::Undecided, _) => return None,
        _ if verdict.world.generation != *now => return None,
        _ if name.is_none() && verdict.several_objects().is_some() => return several(verdict),
        (Fate::StillLife, _) => return Some(name.map_or("still life".into(), |name| format!("{name}, still life"))),
        (fate, _) => (name.unwrap_or(fate.name()).into(), verdict.period),
    };
    let period = period.map(|period| format!("period {}", count::grouped(period)));
    Some([Some(name), period, verdict.speed()].into_iter().flatten().collect::<Vec<_>>().join(", "))
}

/// What all of a world's cells are, or what they become by themselves on the plane.
pub fn describe(world: &Document, options: &Options) -> Result<Option<String>> {
    let verdict = verdict(world, options)?;
    let after = count::grouped(&verdict.world.generation - &world.generation);
    Ok(thing(&verdict, &world.generation).or_else(|| match verdict.fate {
        Fate::Undecided => None,
        Fate::Grows => Some("keeps growing".into()),
        Fate::Dies => Some(format!("dies in {after}")),
        _ => thing(&verdict, &verdict.world.generation).map(|end| format!("settles in {after}: {end}")),
    }))
}

/// Moves to `group` the cells that lead to it in steps of `gap` at most.
fn gather(group: &mut Vec<Cell>, others: &mut Vec<Cell>, gap: i64) {
    let mut next = 0;
    while let Some(&(x, y, _)) = group.get(next) {
        group.extend(others.extract_if(.., |other| (other.0 - x).abs().max((other.1 - y).abs()) <= gap));
        next += 1;
    }
}

/// The object at a cell or next to it, if there is one that repeats by itself: what it is, and its cells.
pub fn object_at(world: &Document, cell: &Point, options: &Options) -> Result<Option<(String, Pattern)>> {
    let mut others = world.live().cells(cell)?;
    let nearest = (0..others.len()).min_by_key(|&index| others[index].0.pow(2) + others[index].1.pow(2));
    let Some(nearest) = nearest.filter(|&index| others[index].0.abs().max(others[index].1.abs()) <= 2) else {
        return Ok(None);
    };
    let mut group = vec![others.swap_remove(nearest)];
    let mut tried = 0;
    for gap in GAPS {
        gather(&mut group, &mut others, gap);
        if group.len() > MOST_CELLS {
            break;
        } else if std::mem::replace(&mut tried, group.len()) == group.len() {
            continue;
        }
        let part = Document { cells: Pattern::from_cells(group.iter().copied()).moved(cell), ..world.unmarked() };
        if let Some(thing) = thing(&verdict(&part, options)?, &world.generation) {
            return Ok(Some((thing, part.cells)));
        }
    }
    Ok(None)
}
