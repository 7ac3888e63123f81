//! The generated parts of the step shaders: the rule's circuit, and the constants.

use super::Shape;
use super::range::Counting;
use super::shape::Method;
use crate::device::Binding::{self, Read, Uniform, Write};
use crate::geom::{Grid, Topology};
use crate::rule::circuit::{Circuit, Gate, Input, Operation, Signal};
use crate::rule::{Circuits, Rule};
use minijinja::{Value, context};

/// What each dispatch of a step kernel adds to the stream's tally. It is odd, so no number of them adds nothing.
pub const TALLY_STEP: u32 = 0x9e37_79b9;

/// One of the kernels that step a list of tiles.
pub struct Step {
    pub name: &'static str,
    pub values: Value,
    pub bindings: &'static [Binding],
    /// How many parts it takes a tile in. See [`Shape::parts_per_workgroup`].
    pub parts: usize,
}

/// What a circuit needs to know of the row above a cell, and then of the row below: two signals each.
type Terms = [Signal; 4];

/// A circuit's terms, if two signals do say all that it needs of each row, as their sum does for Life.
fn terms(circuit: &Circuit) -> Option<Terms> {
    // For each signal, the row that is all it depends on.
    let mut rows = Vec::<Option<usize>>::new();
    let mut read = Vec::new();
    for gate in &circuit.gates {
        rows.push(match *gate {
            Gate::Input(Input::Alive(position)) => Some(position / 3),
            Gate::Binary(_, a, b) if rows[a] == rows[b] => rows[a],
            Gate::Binary(_, a, b) => {
                read.extend([a, b]);
                None
            }
            _ => None,
        });
    }
    read.extend(&circuit.outputs);
    read.sort_unstable();
    read.dedup();
    let [above, below] = [0, 2].map(|row| {
        let signals: Vec<Signal> = read.iter().copied().filter(|&signal| rows[signal] == Some(row)).collect();
        // Cells are cheaper to pass on as they are.
        <[Signal; 2]>::try_from(signals)
            .ok()
            .filter(|terms| terms.iter().all(|&term| matches!(circuit.gates[term], Gate::Binary(..))))
    });
    above.zip(below).map(|([a, b], [c, d])| [a, b, c, d])
}

/// Whether both of a rule's circuits have terms, which a block kernel can then pass between invocations.
pub fn has_terms(circuits: &Circuits) -> bool {
    !circuits.read_states() && circuits.anywhere.iter().all(|circuit| terms(circuit).is_some())
}

/// The body of a function that returns `outputs`. It may be given the signals in `given`, instead of computing them.
fn wgsl(circuit: &Circuit, outputs: &[Signal], given: &[Signal]) -> String {
    let expression = |gate: &Gate| match *gate {
        Gate::Constant(value) => (if value { "~0u" } else { "0u" }).into(),
        Gate::Input(Input::Alive(position)) => format!("alive[{position}]"),
        Gate::Input(Input::Bit(4, plane)) => format!("state[{plane}]"),
        Gate::Input(Input::Bit(position, plane)) => format!("bits[{plane}][{position}]"),
        Gate::Input(Input::ColumnFlag) => "column_flag".into(),
        Gate::Input(Input::RowFlag) => "row_flag".into(),
        Gate::Binary(Operation::And, a, b) => format!("g{a} & g{b}"),
        Gate::Binary(Operation::Or, a, b) => format!("g{a} | g{b}"),
        Gate::Binary(Operation::Xor, a, b) => format!("g{a} ^ g{b}"),
        Gate::Binary(Operation::AndNot, a, b) => format!("g{a} & ~g{b}"),
    };
    let statement = |(signal, gate): (Signal, &Gate)| match given.iter().position(|&term| term == signal) {
        Some(term) => {
            format!("    let g{signal} = select({}, terms[{term}], given[{}]);\n", expression(gate), term / 2)
        }
        None => format!("    let g{signal} = {};\n", expression(gate)),
    };
    let outputs: Vec<String> = outputs.iter().map(|output| format!("g{output}")).collect();
    let statements: String = circuit.gates.iter().enumerate().map(statement).collect();
    format!("{statements}    return array({});", outputs.join(", "))
}

/// The body of a function of `alive`, for a rule with two states that does not alternate, where there is no edge.
pub fn plain_rule(rule: &Rule) -> String {
    let circuit = &Circuits::of(rule, &Grid::PLANE).inner[0];
    wgsl(circuit, &circuit.outputs, &[])
}

/// The kernels of a pass that starts from an even or an odd phase, for a shape that suits the rule.
pub fn steps(rule: &Rule, grid: &Grid, shape: &Shape, odd: bool, watch: bool) -> Vec<Step> {
    let (name, rows_at_once, compiled) = match (shape.method, rule.as_sums()) {
        (_, Some(rule)) => return Counting { rule, shape: *shape }.steps(grid, odd, watch),
        (Method::Strip { unroll, .. }, _) => ("strip", unroll, Circuits::of(rule, grid)),
        (Method::Block { rows, gates }, _) => ("block", rows, Circuits::for_gates(rule, grid, gates)),
        (Method::Range { .. }, _) => unreachable!("the shape has been suited to the rule"),
    };
    let passes_terms = shape.has_room_for_terms() && has_terms(&compiled);
    let phase = |stage: usize| {
        let circuit = &compiled.anywhere[stage ^ usize::from(odd)];
        let given = terms(circuit).filter(|_| passes_terms).map_or(Vec::new(), Vec::from);
        let terms = Circuit::needed_for(&circuit.gates, &given);
        context! { rule => wgsl(circuit, &circuit.outputs, &given), terms => wgsl(&terms, &terms.outputs, &[]) }
    };
    let circuits: Vec<Value> = (0..if rule.alternates() { 2 } else { 1 }).map(phase).collect();
    let flags = match grid.topology() {
        _ if !compiled.need_flags() => "",
        Topology::Box => "outside",
        _ => "copy",
    };
    let depth = shape.depth;
    let workgroup = shape.workgroup();
    let reads_states = compiled.read_states();
    let fills_space = rule.fills_space();
    let lookup = compiled
        .lookup
        .as_ref()
        .and_then(|lookup| lookup.diagram())
        .map(|diagram| context! { levels => diagram.order.len(), root => diagram.root(), fills_space });
    let bindings: &[Binding] = if lookup.is_some() { &[Uniform, Read, Write, Read] } else { &[Uniform, Read, Write] };
    let values = context! { circuits, passes_terms, reads_states, lookup, flags, watch, rows_at_once, depth, workgroup, tally_step => TALLY_STEP };
    vec![Step { name, values, bindings, parts: 1 }]
}
