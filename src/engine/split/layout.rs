//! Which rows each worker owns, which its engines hold, and which travel between them. Rows count from the grid's top.
//!
//! A *section* is an ordinary engine on a lower grid with the same edges. That grid has the section's own rows and the
//! halo around them, in their order in the whole. Where rows are left out, cells go wrong, and that spreads by the rule's
//! range in a generation. It reaches no own row before the halo is renewed. A section near the whole grid's top holds its
//! bottom rows too, so that the join of those edges is the section's own join, with any twist or shift.

use crate::error::{Error, Result};
use crate::geom::{Grid, RowMap, Span, Topology, common_rows};
use crate::rule::Rule;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A halo is one row of tiles, unless the rule's range is long.
pub const HALO: i64 = 64;
/// A multiple of the passes of every engine, which fits in that halo.
const DEPTH: u64 = 48;
/// A slab has rims if it is so many halos tall. In a lower one they would cost more than they hide.
const HALOS_FOR_RIMS: i64 = 16;
/// The height of a rim. With its halos it is then one of a card's tiles, and enough of the CPU's for a sprint.
const RIM_HALOS: i64 = 2;

type Rows = Range<i64>;

/// Refuses a grid that has no slabs.
pub fn check_grid(grid: &Grid) -> Result<()> {
    let name = match (grid.topology(), grid.shift()) {
        _ if grid.is_plane() => "the infinite plane",
        _ if !grid.is_finite() => "a grid with an infinite side",
        (Topology::Sphere, _) => "a sphere",
        (Topology::Torus, (_, rows)) if rows != 0 => "a torus whose sides join with a shift",
        (Topology::KleinColumns, (_, rows)) if rows != 0 => "a Klein bottle whose sides join with a shift",
        _ => return Ok(()),
    };
    Err(Error::input(format!("{name} cannot be split over several adapters or ranks")))
}

/// Whether the sides join each row to its mirror image. A slab then comes with its own.
fn is_mirrored(grid: &Grid) -> bool {
    matches!(grid.topology(), Topology::KleinColumns | Topology::Cross)
}

/// The rows that slabs are cut from: all of them, or the upper half.
pub fn rows_to_cut(grid: &Grid) -> i64 {
    if is_mirrored(grid) { (grid.height() + 1) / 2 } else { grid.height() }
}

/// How a grid is shared out. Each worker makes the same [`Layout`] from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    /// Each worker's first row, and then the end of [`rows_to_cut`].
    pub cuts: Vec<i64>,
    /// The generations that one halo lasts.
    pub depth: u64,
    /// The rows in a halo.
    pub halo: i64,
}

impl Plan {
    pub fn new(rule: &Rule, cuts: Vec<i64>) -> Plan {
        let halo = ((2 * rule.range()) as u64).next_multiple_of(HALO as u64) as i64;
        Plan { cuts, depth: DEPTH.min((halo / rule.range()) as u64), halo }
    }
}

#[derive(Clone, Debug)]
pub struct Section {
    pub worker: usize,
    /// Both lists ascend, and have two stretches at most.
    pub own: Vec<Rows>,
    pub held: Vec<Rows>,
    /// Its engine's.
    pub grid: Grid,
}

/// Rows that go from the section that owns them to one that holds them. Each is given by its index.
#[derive(Clone, Debug)]
pub struct Transfer {
    pub from: usize,
    pub to: usize,
    pub rows: Rows,
}

/// The same rows in order, with those that touch joined.
fn merged(mut stretches: Vec<Rows>) -> Vec<Rows> {
    stretches.sort_by_key(|rows| rows.start);
    let mut joined: Vec<Rows> = Vec::new();
    for rows in stretches.into_iter().filter(|rows| !rows.is_empty()) {
        match joined.last_mut() {
            Some(last) if rows.start <= last.end => last.end = last.end.max(rows.end),
            _ => joined.push(rows),
        }
    }
    joined
}

/// The rows that show in some of the unfolded grid, with their mirror images if they need them.
fn on_grid(rows: Rows, grid: &Grid) -> Vec<Rows> {
    let height = grid.height();
    let laps: &[i64] = if grid.topology() == Topology::Box { &[0] } else { &[-height, 0, height] };
    let shown = laps.iter().filter_map(|lap| common_rows(&(rows.start + lap..rows.end + lap), &(0..height)));
    let mirror = |rows: &Rows| height - rows.end..height - rows.start;
    merged(shown.flat_map(|rows| is_mirrored(grid).then(|| mirror(&rows)).into_iter().chain([rows])).collect())
}

fn count(stretches: &[Rows]) -> i64 {
    stretches.iter().map(|rows| rows.end - rows.start).sum()
}

impl Section {
    fn new(worker: usize, rows: Rows, halo: i64, rule: &Rule, whole: &Grid) -> Section {
        let with_more = |(above, below): (i64, i64)| {
            let held = on_grid(rows.start - halo - above..rows.end + halo + below, whole);
            let grid = whole.resized(whole.width() as u64, count(&held) as u64).expect("a lower grid is as valid");
            Section { worker, own: on_grid(rows.clone(), whole), held, grid }
        };
        // A triangle must point the same way in both grids, which goes by its row from the top. That may take a few more rows.
        let keeps_lattice = |section: &Section| {
            section.held.iter().all(|rows| rule.keeps_lattice((0, rows.start - section.local(rows.start))))
        };
        let mut sections = (0..).map(|more| with_more((more / 4, more % 4)));
        sections.find(keeps_lattice).expect("one that holds every row keeps it")
    }

    pub fn row_map(&self) -> RowMap {
        let first = &self.held[0];
        let skipped = self.held.get(1).map_or(0, |second| second.start - first.end);
        RowMap { first: first.start, cut: first.end - first.start, skipped }
    }

    /// Where a row that it holds is in its own grid.
    pub fn local(&self, y: i64) -> i64 {
        let RowMap { first, cut, skipped } = self.row_map();
        if y < first + cut { y - first } else { y - first - skipped }
    }

    /// The same for a stretch.
    pub fn local_rows(&self, rows: &Rows) -> Rows {
        let top = self.local(rows.start);
        top..top + (rows.end - rows.start)
    }

    /// How much less a held row's coordinate is here than in the whole grid.
    pub fn rise(&self, y: i64, whole: &Grid) -> i64 {
        (y - whole.height() / 2) - (self.local(y) - self.grid.height() / 2)
    }

    /// The parts of an area that it owns.
    pub fn own_parts(&self, area: Span) -> impl Iterator<Item = Span> {
        let parts = self.own.iter().map(move |rows| area.meet(&Span::of_rows(self.grid.width(), rows.clone())));
        parts.filter(|part| !part.is_empty())
    }

    pub fn own_rows(&self) -> i64 {
        count(&self.own)
    }
}

pub struct Layout {
    pub plan: Plan,
    pub sections: Vec<Section>,
}

impl Layout {
    /// A tall slab is a *core* between two thin *rims*. Only the rims have rows of other workers in their halos, so the
    /// core is stepped while those travel.
    pub fn new(plan: Plan, rule: &Rule, grid: &Grid) -> Layout {
        let halo = plan.halo;
        let wraps = grid.topology() != Topology::Box && !is_mirrored(grid);
        let end = rows_to_cut(grid);
        let mut sections = Vec::new();
        for (worker, slab) in plan.cuts.windows(2).map(|cuts| cuts[0]..cuts[1]).enumerate() {
            let has_rims = slab.end - slab.start >= HALOS_FOR_RIMS * halo && slab != (0..end);
            let rim = |borders_another: bool| if has_rims && borders_another { RIM_HALOS * halo } else { 0 };
            let core = slab.start + rim(wraps || slab.start > 0)..slab.end - rim(wraps || slab.end < end);
            let parts = [core.clone(), slab.start..core.start, core.end..slab.end].into_iter();
            sections
                .extend(parts.filter(|rows| !rows.is_empty()).map(|rows| Section::new(worker, rows, halo, rule, grid)));
        }
        Layout { plan, sections }
    }

    /// The indices of a worker's sections, its core first.
    pub fn sections_of(&self, worker: usize) -> impl Iterator<Item = usize> {
        (0..self.sections.len()).filter(move |&at| self.sections[at].worker == worker)
    }

    fn between(&self, from: usize, to: usize) -> impl Iterator<Item = Transfer> {
        let held = if from == to { &[] } else { &self.sections[to].held[..] };
        let common =
            self.sections[from].own.iter().flat_map(|own| held.iter().filter_map(|rows| common_rows(own, rows)));
        common.map(move |rows| Transfer { from, to, rows })
    }

    pub fn transfers_from(&self, section: usize) -> Vec<Transfer> {
        (0..self.sections.len()).flat_map(|to| self.between(section, to)).collect()
    }

    /// These make up its halo.
    pub fn transfers_to(&self, section: usize) -> Vec<Transfer> {
        (0..self.sections.len()).flat_map(|from| self.between(from, section)).collect()
    }

    /// The rows that each worker owns.
    pub fn slab_heights(&self) -> Vec<i64> {
        let mut heights = vec![0; self.plan.cuts.len() - 1];
        self.sections.iter().for_each(|section| heights[section.worker] += section.own_rows());
        heights
    }
}
