//! The generated parts of the step shader: the rule's circuit, and the constants.

use super::Shape;
use crate::geom::{Grid, Topology};
use crate::rule::circuit::{Circuit, Gate, Input, Operation};
use crate::rule::{Circuits, Rule};
use minijinja::{Value, context};

fn wgsl(circuit: &Circuit) -> String {
    let expression = |gate: &Gate| match *gate {
        Gate::Constant(value) => (if value { "~0u" } else { "0u" }).into(),
        Gate::Input(Input::Alive(position)) => format!("alive[{position}]"),
        Gate::Input(Input::Plane(plane)) => format!("state[{plane}]"),
        Gate::Input(Input::ColumnFlag) => "column_flag".into(),
        Gate::Input(Input::RowFlag) => "row_flag".into(),
        Gate::Binary(Operation::And, a, b) => format!("g{a} & g{b}"),
        Gate::Binary(Operation::Or, a, b) => format!("g{a} | g{b}"),
        Gate::Binary(Operation::Xor, a, b) => format!("g{a} ^ g{b}"),
        Gate::Binary(Operation::AndNot, a, b) => format!("g{a} & ~g{b}"),
    };
    let gates: String = circuit
        .gates
        .iter()
        .enumerate()
        .map(|(index, gate)| format!("    let g{index} = {};\n", expression(gate)))
        .collect();
    let outputs: Vec<String> = circuit.outputs.iter().map(|output| format!("g{output}")).collect();
    format!("{gates}    return array({});", outputs.join(", "))
}

/// The values for `shaders/step.wgsl`, for a pass that starts from an even or an odd phase.
pub fn step_values(rule: &Rule, grid: &Grid, shape: &Shape, odd: bool, watch: bool) -> Value {
    let compiled = Circuits::of(rule, grid);
    let phases = if rule.alternates() { 2 } else { 1 };
    let circuits: Vec<String> = (0..phases).map(|stage| wgsl(&compiled.anywhere[stage ^ usize::from(odd)])).collect();
    let flags = match grid.topology() {
        _ if !compiled.need_flags() => "",
        Topology::Box => "outside",
        _ => "copy",
    };
    let Shape { depth, unroll, workgroup, shuffle, .. } = *shape;
    context! { circuits, flags, watch, depth, unroll, workgroup, shuffle }
}
