//! Turns a rule of the 3×3 square, on a grid, into the circuits that the GPU and CPU engines run.

mod maps;
mod tables;

use super::circuit::{Builder, Circuit, Gates, Input, Signal, ZERO};
use super::life::Logic;
use super::{Effort, Lookup, Marks, Orientation, Rule};
use crate::geom::{Grid, Topology};
use rustc_hash::FxHashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

const MOST_CACHED: usize = 256;
/// About how many gates take as long as looking up a word of cells.
const LOOKUP_GATES: usize = 1500;

/// A rule's circuits. Each pair holds the circuit for even generations, then the one for odd generations.
pub struct Circuits {
    /// For cells that see no edge.
    pub inner: [Circuit; 2],
    /// For any cell of the unfolded plane, given its edge flags. Equal to `inner` where edges make no difference.
    pub anywhere: [Circuit; 2],
    /// The lookup of a rule that is too large for gates. The circuits then only gather its inputs: the planes of the
    /// cells that it reads, in its order, and last whether the cell is in the grid.
    pub lookup: Option<Arc<Lookup>>,
}

impl Circuits {
    pub fn of(rule: &Rule, grid: &Grid) -> Arc<Circuits> {
        Self::for_gates(rule, grid, Gates::Plain)
    }

    pub fn for_gates(rule: &Rule, grid: &Grid, gates: Gates) -> Arc<Circuits> {
        Self::compiled(rule, grid, gates, Effort::Full)
    }

    pub fn compiled(rule: &Rule, grid: &Grid, gates: Gates, effort: Effort) -> Arc<Circuits> {
        type Cache = FxHashMap<(Rule, Option<Topology>, Gates, Effort), Arc<Circuits>>;
        static COMPILED: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
        let edges = (!grid.is_plane()).then(|| grid.topology());
        let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
        if compiled.len() > MOST_CACHED {
            compiled.clear();
        }
        let circuits = compiled.entry((rule.clone(), edges, gates, effort)).or_insert_with(|| {
            let (even, lookup) = core(rule, false, gates, effort);
            let odd = if rule.alternates() { core(rule, true, gates, effort).0 } else { even.clone() };
            let pair = |edges: Option<Topology>| [&even, &odd].map(|core| at_edges(rule, core, edges));
            Arc::new(Circuits { inner: pair(None), anywhere: pair(edges), lookup })
        });
        circuits.clone()
    }

    /// Whether `anywhere` reads the edge flags.
    pub fn need_flags(&self) -> bool {
        self.inner != self.anywhere
    }

    /// Whether they need more of the neighbours than which are in state 1.
    pub fn read_states(&self) -> bool {
        self.anywhere[0].reads_states()
    }

    /// About how many two-input gates take as long as a step of one word.
    pub fn cost(&self) -> usize {
        self.anywhere[0].size() + if self.lookup.is_some() { LOOKUP_GATES } else { 0 }
    }
}

/// Whether cells beyond a grid's edges may have to be stepped differently from those inside. It takes no circuit to tell.
pub fn edges_matter(rule: &Rule, grid: &Grid) -> bool {
    let symmetries: &[Orientation] = match grid.topology() {
        _ if grid.is_plane() => &[],
        Topology::Box => return true,
        Topology::Torus => &[],
        Topology::KleinRows => &[Orientation::FLIP_X],
        Topology::KleinColumns => &[Orientation::FLIP_Y],
        Topology::Cross => &[Orientation::FLIP_X, Orientation::FLIP_Y],
        Topology::Sphere => &[Orientation::CLOCKWISE],
    };
    !symmetries.iter().all(|&symmetry| rule.has_symmetry(symmetry))
}

/// The circuit for a cell that sees no edge, and the lookup if it feeds one.
fn core(rule: &Rule, odd: bool, gates: Gates, effort: Effort) -> (Circuit, Option<Arc<Lookup>>) {
    let looked_up = |lookup: Arc<Lookup>| (tables::lookup(&lookup), Some(lookup));
    match rule {
        Rule::Map(map) => (maps::plain(map, odd, gates, effort), None),
        Rule::Marked(map, Marks::History) => (maps::with_history(map, gates, effort), None),
        Rule::Marked(map, marks) => looked_up(Lookup::Diagram(marks.diagram(map)).into()),
        Rule::Table(table) => match table.lookup.diagram().and_then(|diagram| tables::small(diagram, gates, effort)) {
            Some(circuit) => (circuit, None),
            None => looked_up(table.lookup.clone()),
        },
        Rule::Range(_) => unreachable!("a range rule has sums, and no circuit"),
    }
}

fn at_edges(rule: &Rule, core: &Circuit, edges: Option<Topology>) -> Circuit {
    let mut g = Builder::new();
    let mut square =
        |input: &dyn Fn(usize) -> Input| -> [Signal; 9] { std::array::from_fn(|position| g.input(input(position))) };
    // The cells in state 1, and then each plane.
    let mut squares = vec![square(&Input::Alive)];
    squares.extend((0..rule.planes()).map(|plane| square(&|position| Input::Bit(position, plane))));
    let (column, row) = (g.input(Input::ColumnFlag), g.input(Input::RowFlag));
    // A mirrored or turned copy of the grid must see the rule mirrored or turned with it.
    let unless_alike = |flip: Orientation, flag: Signal| (!rule.has_symmetry(flip)).then_some((flip, flag));
    let mirror_x = unless_alike(Orientation::FLIP_X, row);
    let mirror_y = unless_alike(Orientation::FLIP_Y, column);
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
            for cells in &mut squares {
                (cells[from], cells[to]) = g.exchange(flag, cells[from], cells[to]);
            }
        }
    }
    let mut outputs = g.splice(core, |input| match input {
        Input::Alive(position) => squares[0][position],
        Input::Bit(position, plane) => squares[1 + plane][position],
        Input::ColumnFlag | Input::RowFlag => ZERO,
    });
    if edges == Some(Topology::Box) {
        let outside = g.or(column, row);
        outputs.iter_mut().for_each(|output| *output = g.and_not(*output, outside));
    }
    g.finish(&outputs)
}

/// Adds a circuit that reads only [`Input::Alive`], with those wired to `cells`, and returns its output.
fn fed(g: &mut Builder, circuit: &Circuit, cells: &[Signal; 9]) -> Signal {
    g.splice(circuit, |input| if let Input::Alive(position) = input { cells[position] } else { ZERO })[0]
}
