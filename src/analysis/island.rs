//! A few cells alone on the plane: whether they repeat, and which objects they are made of.

use super::arena::{Arena, Kernel, ROOM};
use crate::budget::Budget;
use crate::engine::stencil::{LANES, Row, Stencil, Window};
use crate::engine::vectors;
use crate::error::Result;
use crate::format::apgcode;
use crate::geom::{Span, set_bits};
use crate::rule::{Lookup, Lowered, Orientation, Rule, TruthTable};
use fearless_simd::Level;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// `(x, y, state)`. Lists of them are kept in reading order.
pub type Cell = (i64, i64, u8);

/// The largest bounding box that is stepped here.
const LARGEST_AREA: f64 = (1 << 20) as f64;
/// Cells that spread this far beyond their first size are taken not to repeat.
const MOST_SPREAD: i64 = 96;
/// Cells that have not repeated after this are tried in an arena, which is much faster once it has been set up.
const SLOW_START: i64 = 8;
/// About the most bytes for each cell of each phase of a cycle, while it is split into objects.
const PHASE_CELL_BYTES: f64 = 200.0;
/// The columns of a word that a step leaves right.
const STRIP: usize = 62;
pub const WHAT: &str = "telling the objects apart";

pub fn sort(cells: &mut [Cell]) {
    cells.sort_unstable_by_key(|&(x, y, _)| (y, x));
}

pub fn bounds(cells: &[Cell]) -> Span {
    cells.iter().map(|&(x, y, _)| Span::sized(x, y, 1, 1)).reduce(Span::join).unwrap_or(Span::sized(0, 0, 0, 0))
}

pub fn moved(cells: &[Cell], dx: i64, dy: i64) -> impl Iterator<Item = Cell> {
    cells.iter().map(move |&(x, y, state)| (x + dx, y + dy, state))
}

/// Whether cells in no order are `others`, moved.
fn is_copy(mut cells: Vec<Cell>, others: &[Cell]) -> bool {
    sort(&mut cells);
    let (Some(own), Some(other)) = (cells.first(), others.first()) else { return cells == others };
    moved(&cells, other.0 - own.0, other.1 - own.1).eq(others.iter().copied())
}

/// Groups cells by the squares of `side` that they are in, joining squares that touch. So two groups have at least
/// `side` empty cells between them. Each keeps its cells in their order.
pub fn clusters(cells: &[Cell], side: i64) -> Vec<Vec<Cell>> {
    let square = |&(x, y, _): &Cell| (x.div_euclid(side), y.div_euclid(side));
    let mut squares = FxHashMap::default();
    for cell in cells {
        let count = squares.len();
        squares.entry(square(cell)).or_insert(count);
    }
    let mut sets = Sets::new(squares.len());
    let mut groups = vec![Vec::new(); squares.len()];
    for (&(x, y), &index) in &squares {
        let around = Span::sized(x - 1, y - 1, 3, 3).points();
        around.filter_map(|place| squares.get(&place)).for_each(|&other| sets.merge(index, other));
    }
    cells.iter().for_each(|cell| groups[sets.find(squares[&square(cell)])].push(*cell));
    groups.retain(|group| !group.is_empty());
    groups
}

/// Sets of things, merged pair by pair.
pub struct Sets(Vec<usize>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub fn find(&mut self, mut item: usize) -> usize {
        while self.0[item] != item {
            self.0[item] = self.0[self.0[item]];
            item = self.0[item];
        }
        item
    }

    /// Each set is named after its lowest item.
    pub fn merge(&mut self, a: usize, b: usize) {
        let a = self.find(a);
        let b = self.find(b);
        self.0[a.max(b)] = a.min(b);
    }
}

/// Steps small lists of cells under a rule of the 3×3 square with no marks. An engine would spend longer starting than this does running.
pub struct Stepper {
    rule: Rule,
    next: Next,
    level: Level,
    /// The orientations that leave the rule as it is, over which an apgcode is canonical.
    symmetries: Vec<Orientation>,
    pub budget: Budget,
}

/// Cells that repeat.
#[derive(Debug)]
pub struct Cycle {
    /// One for each generation of the period.
    pub phases: Vec<Vec<Cell>>,
    /// How far they move in a period.
    pub shift: (i64, i64),
}

impl Cycle {
    pub fn period(&self) -> i64 {
        self.phases.len() as i64
    }

    /// The cells some generations before or after the first phase.
    pub fn at(&self, time: i64) -> impl Iterator<Item = Cell> {
        let laps = time.div_euclid(self.period());
        moved(&self.phases[time.rem_euclid(self.period()) as usize], laps * self.shift.0, laps * self.shift.1)
    }
}

/// How a [`Stepper`] finds the next states. Each pair is for even generations and for odd ones.
enum Next {
    Bits(Box<[Stencil; 2]>),
    Decay([TruthTable; 2]),
    Lookup(Arc<Lookup>),
    /// Only an engine can step the rule.
    Unknown,
}

/// The states of an area, row by row.
fn states_in(area: Span, cells: &[Cell]) -> Vec<u8> {
    let width = area.width() as usize;
    let mut states = vec![0; width * area.height() as usize];
    for &(x, y, state) in cells {
        states[(y - area.top) as usize * width + (x - area.left) as usize] = state;
    }
    states
}

fn step_looked_up(lookup: &Lookup, cells: &[Cell], area: Span) -> Vec<Cell> {
    let width = area.width() as usize;
    let states = states_in(area, cells);
    let mut next = Vec::with_capacity(cells.len() + 8);
    for (y, rows) in (area.top + 1..).zip(states.windows(3 * width).step_by(width)) {
        let after = |x: usize| lookup.next(&std::array::from_fn(|at| rows[at / 3 * width + x - 1 + at % 3]));
        next.extend((1..width - 1).map(|x| (area.left + x as i64, y, after(x))).filter(|cell| cell.2 != 0));
    }
    next
}

/// A step under a Generations rule of `count` states.
fn step_decaying(table: &TruthTable, count: u16, cells: &[Cell], area: Span) -> Vec<Cell> {
    let width = area.width() as usize;
    let states = states_in(area, cells);
    let mut next = Vec::with_capacity(cells.len() + 8);
    for (y, rows) in (area.top + 1..).zip(states.windows(3 * width).step_by(width)) {
        let mut index = 0;
        for x in 2..width {
            let alive = |row: usize| usize::from(rows[row * width + x] == 1);
            index = (index << 1 & 0o666) | alive(0) << 6 | alive(1) << 3 | alive(2);
            let state = match rows[width + x - 1] {
                0 | 1 if table.get(index) => 1,
                0 => 0,
                state => ((u16::from(state) + 1) % count) as u8,
            };
            if state != 0 {
                next.push((area.left + x as i64 - 1, y, state));
            }
        }
    }
    next
}

impl Stepper {
    pub fn new(rule: Rule, budget: Budget) -> Result<Self> {
        let symmetries = Orientation::all().filter(|&orientation| rule.has_symmetry(orientation)).collect();
        let next = match rule.lowered() {
            Lowered::Map(map) => {
                let tables = [false, true].map(|odd| map.stepping_table(odd));
                match map.states() {
                    2 => Next::Bits(tables.each_ref().map(Stencil::of).into()),
                    _ => Next::Decay(tables),
                }
            }
            Lowered::Lookup(lookup) => Next::Lookup(lookup.clone()),
            Lowered::Circuit | Lowered::Sums(_) => Next::Unknown,
        };
        Ok(Self { rule, next, level: vectors::chosen()?, symmetries, budget })
    }

    /// Whether islands can be stepped under the rule. If not, none is ever found to repeat.
    pub fn can_step(&self) -> bool {
        !matches!(self.next, Next::Unknown)
    }

    /// A step of cells that are all alive, in strips side by side. Strips beyond a row's lanes go below the first ones.
    /// `area` has two dead cells around them.
    fn step_bits(&self, stencil: &Stencil, cells: &[Cell], area: Span) -> Vec<Cell> {
        let height = area.height() as usize;
        let strips = (area.width() as usize).div_ceil(STRIP);
        let mut rows = vec![Row::default(); height * strips.div_ceil(LANES)];
        for &(x, y, _) in cells {
            let (x, y) = ((x - area.left) as usize, (y - area.top) as usize);
            let mut set = |strip: usize| rows[strip / LANES * height + y][strip % LANES] |= 1 << (x - strip * STRIP);
            set(x / STRIP);
            if x >= STRIP && x % STRIP < 2 {
                set(x / STRIP - 1);
            }
        }
        let mut next = vec![Row::default(); rows.len() - 2];
        let mut cells = Vec::with_capacity(cells.len() + 8);
        stencil.step(self.level, &Window::packed(&rows), &mut next, &mut Vec::new());
        for y in 0..height - 2 {
            for strip in 0..strips {
                let word = next[strip / LANES * height + y][strip % LANES];
                let left = area.left + (strip * STRIP) as i64;
                cells.extend(
                    set_bits(word & u64::MAX >> 1 & !1).map(|x| (left + i64::from(x), area.top + 1 + y as i64, 1)),
                );
            }
        }
        cells
    }

    fn step(&self, cells: &[Cell], odd: bool) -> Vec<Cell> {
        let area = bounds(cells).grown(2);
        match &self.next {
            Next::Bits(stencils) => self.step_bits(&stencils[usize::from(odd)], cells, area),
            Next::Decay(tables) => step_decaying(&tables[usize::from(odd)], self.rule.states(), cells, area),
            Next::Lookup(lookup) => step_looked_up(lookup, cells, area),
            Next::Unknown => Vec::new(),
        }
    }

    /// The cycle that `cells` are already in, if it takes `longest` generations at most.
    pub fn cycle(&self, cells: &[Cell], odd: bool, longest: i64) -> Result<Option<Cycle>> {
        let first = bounds(cells);
        if first.area() > LARGEST_AREA || !self.can_step() {
            return Ok(None);
        }
        // Most cells never repeat, so their phases are not kept until they have.
        let mut now = cells.to_vec();
        let mut listed = 0;
        for period in 1..=longest {
            // A step makes at most nine cells of one, and no more than fill the grown bounds.
            let most = (9.0 * now.len() as f64).min(bounds(&now).grown(1).area());
            self.budget.check_memory(WHAT, (now.len() as f64 + most) * size_of::<Cell>() as f64)?;
            listed += now.len();
            now = self.step(&now, odd ^ (period % 2 == 0));
            let reach = bounds(&now);
            let shift = (reach.left - first.left, reach.top - first.top);
            let in_phase = self.rule.keeps_phase(period as u64);
            if in_phase && now.len() == cells.len() && moved(cells, shift.0, shift.1).eq(now.iter().copied()) {
                self.budget.check_memory(WHAT, listed as f64 * PHASE_CELL_BYTES)?;
                let mut phases = vec![cells.to_vec()];
                for time in 1..period {
                    phases.push(self.step(&phases[phases.len() - 1], odd ^ (time % 2 == 0)));
                }
                return Ok(Some(Cycle { phases, shift }));
            }
            if now.is_empty()
                || reach.width() > first.width() + MOST_SPREAD
                || reach.height() > first.height() + MOST_SPREAD
            {
                break;
            }
            if period == SLOW_START && longest > 2 * SLOW_START && self.never_repeats(cells, longest) {
                break;
            }
        }
        Ok(None)
    }

    /// Whether an arena shows that [`Stepper::cycle`] would find nothing.
    fn never_repeats(&self, cells: &[Cell], longest: i64) -> bool {
        let first = bounds(cells);
        let Next::Bits(stencils) = &self.next else { return false };
        if !self.rule.keeps_phase(1) || first.width().max(first.height()) > ROOM.width() {
            return false;
        }
        let dx = -first.left - first.width() / 2;
        let dy = -first.top - first.height() / 2;
        let mut arena = Arena::new(self.level);
        arena.flip(first.moved(dx, dy), moved(cells, dx, dy).map(|(x, y, _)| (x, y)));
        let mut kernel = Kernel::new(stencils[0].clone(), self.level);
        for period in 1..=longest {
            if arena.room() == 0 {
                return false;
            }
            kernel.pass(&mut [&mut arena], 1);
            let may_be_back = arena.population() as usize == cells.len();
            if may_be_back || period % 32 == 0 {
                let Some(reach) = arena.bounds() else { return true };
                // The arena's box may have three rows to spare at each end.
                if reach.width() > first.width() + MOST_SPREAD || reach.height() > first.height() + MOST_SPREAD + 6 {
                    return true;
                }
                if may_be_back && reach.width() == first.width() && is_copy(arena.cells(), cells) {
                    return false;
                }
            }
        }
        true
    }

    /// The canonical apgcode: the shortest, then the first, over phases and orientations. Tables have none.
    pub fn apgcode(&self, cycle: &Cycle, odd: bool) -> Option<String> {
        let states = self.rule.as_map()?.states();
        // A code of an alternating rule must hold an even generation, which is how it is read.
        let usable = |&(time, _): &(usize, &Vec<Cell>)| self.rule.keeps_phase(time as u64 + u64::from(odd));
        let codes = cycle.phases.iter().enumerate().filter(usable).flat_map(|(_, cells)| {
            self.symmetries.iter().map(move |turn| {
                let turned = cells.iter().map(|&(x, y, state)| (turn.apply(x, y), state));
                apgcode::encode(&turned.map(|((x, y), state)| (x, y, state)).collect::<Vec<_>>(), states)
            })
        });
        let code = codes.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)))?;
        Some(match (cycle.period(), cycle.shift) {
            (1, (0, 0)) => format!("xs{}_{code}", cycle.phases[0].len()),
            (period, (0, 0)) => format!("xp{period}_{code}"),
            (period, _) => format!("xq{period}_{code}"),
        })
    }

    /// Splits a cycle into objects: parts that never touch, and that each do alone what they do together.
    pub fn objects(&self, cycle: &Cycle, odd: bool) -> Result<Vec<Cycle>> {
        let period = cycle.period();
        let all: Vec<(i64, Cell)> = (0..period).flat_map(|time| cycle.at(time).map(move |cell| (time, cell))).collect();
        let index: FxHashMap<(i64, i64, i64), usize> =
            all.iter().enumerate().map(|(at, &(time, (x, y, _)))| ((time, x, y), at)).collect();
        let near = |time: i64, x: i64, y: i64, reach: i64| {
            let (x, y) = if time == period { (x - cycle.shift.0, y - cycle.shift.1) } else { (x, y) };
            let index = &index;
            Span::sized(x, y, 1, 1)
                .grown(reach)
                .points()
                .filter_map(move |(x, y)| index.get(&(time % period, x, y)).copied())
        };
        let mut sets = Sets::new(all.len());
        for (at, &(time, (x, y, _))) in all.iter().enumerate() {
            self.budget.check()?;
            near(time, x, y, 1).chain(near(time + 1, x, y, 1)).for_each(|other| sets.merge(at, other));
        }
        loop {
            let set_of: Vec<usize> = (0..all.len()).map(|at| sets.find(at)).collect();
            let members = |set: usize| (0..all.len()).filter(|&at| set_of[at] == set).collect::<Vec<_>>();
            let alone = |set: usize| {
                let cells: Vec<(i64, Cell)> = members(set).iter().map(|&at| all[at]).collect();
                let first: Vec<Cell> = cells.iter().take_while(|(time, _)| *time == 0).map(|&(_, cell)| cell).collect();
                let same =
                    |own: &Cycle| (0..period).flat_map(|time| own.at(time).map(move |cell| (time, cell))).eq(cells);
                Ok((set, self.cycle(&first, odd, period)?.filter(same)))
            };
            let parts: Vec<(usize, Option<Cycle>)> =
                (0..all.len()).filter(|&at| set_of[at] == at).map(alone).collect::<Result<_>>()?;
            let needy: Vec<usize> = parts.iter().filter(|(_, own)| own.is_none()).map(|(set, _)| *set).collect();
            let Some(&set) = needy.first() else { return Ok(parts.into_iter().filter_map(|(_, own)| own).collect()) };
            // A part that cannot stand alone joins a neighbour: one that changes what becomes of it, if there is one,
            // and then one that cannot stand alone either.
            let neighbours = members(set).into_iter().flat_map(|at| near(all[at].0, all[at].1.0, all[at].1.1, 2));
            let mut neighbours: Vec<usize> = neighbours.map(|at| set_of[at]).filter(|&other| other != set).collect();
            neighbours.sort_unstable();
            neighbours.dedup();
            let interacts = |other: usize| {
                (0..period).any(|time| {
                    let next = |sets: &[usize]| {
                        let is_in = |at: &usize| all[*at].0 == time && sets.contains(&set_of[*at]);
                        self.step(
                            &(0..all.len()).filter(is_in).map(|at| all[at].1).collect::<Vec<_>>(),
                            odd ^ (time % 2 == 1),
                        )
                    };
                    let mut apart = [next(&[set]), next(&[other])].concat();
                    sort(&mut apart);
                    apart != next(&[set, other])
                })
            };
            let is_only = neighbours.len() == 1;
            let helper = neighbours
                .into_iter()
                .min_by_key(|&other| (!is_only && !interacts(other), !needy.contains(&other), other));
            match helper.or_else(|| parts.iter().map(|(other, _)| *other).find(|&other| other != set)) {
                Some(other) => sets.merge(set, other),
                None => return Ok(vec![Cycle { phases: cycle.phases.clone(), shift: cycle.shift }]),
            }
        }
    }
}
