//! Turns a rule on a grid into the circuits that the GPU and CPU engines run.

use super::circuit::{Builder, Circuit, Gates, Input, ONE, Signal, ZERO};
use super::life::Logic;
use super::{Orientation, Rule, synthesis};
use crate::geom::{Grid, Topology};
use rustc_hash::FxHashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

/// A rule's circuits. Each pair holds the circuit for even generations, then the one for odd generations.
pub struct Circuits {
    /// For cells that see no edge.
    pub inner: [Circuit; 2],
    /// For any cell of the unfolded plane, given its edge flags. Equal to `inner` where edges make no difference.
    pub anywhere: [Circuit; 2],
}

impl Circuits {
    pub fn of(rule: &Rule, grid: &Grid) -> Arc<Circuits> {
        Self::for_gates(rule, grid, Gates::Plain)
    }

    pub fn for_gates(rule: &Rule, grid: &Grid, gates: Gates) -> Arc<Circuits> {
        type Cache = FxHashMap<(Rule, Option<Topology>, Gates), Arc<Circuits>>;
        static COMPILED: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
        let edges = (!grid.is_plane()).then(|| grid.topology());
        let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
        let circuits = compiled.entry((*rule, edges, gates)).or_insert_with(|| {
            let core = |odd: bool| synthesis::synthesise(rule.stepping_table(odd), rule.neighbourhood.mask(), gates);
            let even = core(false);
            let odd = if rule.alternates() { core(true) } else { even.clone() };
            let pair = |edges: Option<Topology>| [&even, &odd].map(|core| assemble(rule, core, edges));
            Arc::new(Circuits { inner: pair(None), anywhere: pair(edges) })
        });
        circuits.clone()
    }

    /// Whether `anywhere` reads the edge flags.
    pub fn need_flags(&self) -> bool {
        self.inner != self.anywhere
    }
}

fn assemble(rule: &Rule, core: &Circuit, edges: Option<Topology>) -> Circuit {
    let mut g = Builder::new();
    let mut cells: [Signal; 9] = std::array::from_fn(|position| g.input(Input::Alive(position)));
    let (column, row) = (g.input(Input::ColumnFlag), g.input(Input::RowFlag));
    // A mirrored or turned copy of the grid must see the rule mirrored or turned with it.
    let unless_alike = |flip: Orientation, flag: Signal| (!rule.has_symmetry(flip)).then_some((flip, flag));
    let (mirror_x, mirror_y) = (unless_alike(Orientation::FLIP_X, row), unless_alike(Orientation::FLIP_Y, column));
    let reflections = match edges {
        Some(Topology::KleinRows) => [mirror_x, None, None],
        Some(Topology::KleinColumns) => [mirror_y, None, None],
        Some(Topology::Cross) => [mirror_x, mirror_y, None],
        Some(Topology::Sphere) if !rule.has_symmetry(Orientation::CLOCKWISE) => {
            let diagonal = Orientation { flip_x: false, flip_y: false, swap: true };
            [(diagonal, g.xor(column, row)), (Orientation::FLIP_X, row), (Orientation::FLIP_Y, column)].map(Some)
        }
        _ => [None; 3],
    };
    for (reflection, flag) in reflections.into_iter().flatten() {
        for from in (0..9).filter(|&from| from < reflection.position(from)) {
            let to = reflection.position(from);
            (cells[from], cells[to]) = g.exchange(flag, cells[from], cells[to]);
        }
    }
    let lives = g.splice(core, |input| if let Input::Alive(position) = input { cells[position] } else { ZERO })[0];
    let mut planes = if rule.states == 2 { vec![lives] } else { decay(&mut g, rule, lives, cells[4]) };
    if edges == Some(Topology::Box) {
        let outside = g.or(column, row);
        planes.iter_mut().for_each(|plane| *plane = g.and_not(*plane, outside));
    }
    g.finish(&planes)
}

/// The next state under a Generations rule: a cell that does not live on counts up to the last state, then to 0.
fn decay(g: &mut Builder, rule: &Rule, lives: Signal, alive: Signal) -> Vec<Signal> {
    let planes: Vec<Signal> = (0..rule.planes()).map(|plane| g.input(Input::Plane(plane))).collect();
    let dying = planes[1..].iter().fold(ZERO, |any, &plane| g.or(any, plane));
    let lives = g.and_not(lives, dying);
    let fails = g.and_not(alive, lives);
    // Counting past a power of two reaches 0 by itself. No state is above the last, so its set bits identify it.
    let last = usize::from(rule.states - 1);
    let bits_of_last = (0..planes.len()).filter(|bit| last >> bit & 1 == 1);
    let ends =
        if rule.states.is_power_of_two() { ZERO } else { bits_of_last.fold(ONE, |all, bit| g.and(all, planes[bit])) };
    let counting = g.and_not(dying, ends);
    let mut carry = ONE;
    let mut next: Vec<Signal> = Vec::new();
    for &plane in &planes {
        let sum = g.xor(plane, carry);
        next.push(if carry == ONE { g.and_not(counting, plane) } else { g.and(sum, counting) });
        carry = g.and(plane, carry);
    }
    next[0] = g.or(next[0], lives);
    next[1] = g.or(next[1], fails);
    next
}
