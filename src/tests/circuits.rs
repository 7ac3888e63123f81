//! A rule's circuit against its table, on every neighbourhood and state.

use super::*;
use crate::rule::Circuits;
use crate::rule::circuit::{Circuit, Gate, Gates, Input};
use proptest::prelude::*;

fn evaluate(circuit: &Circuit, alive: usize, state: u16) -> u16 {
    let mut signals: Vec<bool> = Vec::new();
    for gate in &circuit.gates {
        signals.push(match *gate {
            Gate::Constant(value) => value,
            Gate::Input(Input::Alive(position)) => alive & (256 >> position) != 0,
            Gate::Input(Input::Bit(4, plane)) => state >> plane & 1 == 1,
            Gate::Input(_) => false,
            Gate::Binary(operation, a, b) => operation.apply(signals[a], signals[b]),
        });
    }
    circuit.outputs.iter().rev().fold(0, |next, &output| next << 1 | u16::from(signals[output]))
}

/// Checks the circuit for each kind of gate, and returns the plain one's size.
fn assert_circuit_is_the_rule(name: &str) -> usize {
    cost_of_right_circuit(name, Gates::Fused);
    cost_of_right_circuit(name, Gates::Plain)
}

fn cost_of_right_circuit(name: &str, gates: Gates) -> usize {
    let rule = blank(name).rule;
    let circuit = &Circuits::for_gates(&rule, &Grid::PLANE, gates).inner[0];
    let Rule::Map(rule) = rule else { panic!("{name} is no map") };
    for (state, around) in
        (0..rule.states()).flat_map(|state| (0..512).filter(|index| index & 16 == 0).map(move |around| (state, around)))
    {
        let alive = around | usize::from(state == 1) << 4;
        let expected = if state <= 1 && rule.lives(alive) {
            1
        } else if state == 0 {
            0
        } else {
            (state + 1) % rule.states()
        };
        assert_eq!(evaluate(circuit, alive, state), expected, "{name} in state {state} with neighbours {alive:09b}");
    }
    circuit.cost(gates)
}

#[test]
fn life_takes_nine_fused_instructions_once_rows_share_their_sums() {
    // The sums of the rows above and below take two each.
    assert_eq!(cost_of_right_circuit("B3/S23", Gates::Fused), 9 + 2 * 2);
}

#[test]
fn a_hexagonal_count_takes_no_more_than_life_and_a_few_letters_little_more() {
    assert!(cost_of_right_circuit("B2/S34H", Gates::Plain) <= 19);
    assert!(cost_of_right_circuit("B2/S34H", Gates::Fused) <= 8);
    for near in ["B2-a/S12", "B3/S2-i34q", "B2n3/S23-q"] {
        assert!(assert_circuit_is_the_rule(near) <= 38, "{near}");
    }
    assert!(cost_of_right_circuit("B2ik3-jn4wz5ky6n7e/S1e2cn3qr4ajt5a6k", Gates::Fused) <= 68);
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn any_life_like_rule_has_a_small_circuit(birth in "1?2?3?4?5?6?7?8?", survival in "0?1?2?3?4?5?6?7?8?") {
        let gates = cost_of_right_circuit(&format!("B{birth}/S{survival}"), Gates::Plain);
        prop_assert!(gates <= 38, "{gates} gates");
    }
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn any_life_like_rule_has_a_small_fused_circuit(birth in "1?2?3?4?5?6?7?8?", survival in "0?1?2?3?4?5?6?7?8?") {
        let instructions = cost_of_right_circuit(&format!("B{birth}/S{survival}"), Gates::Fused);
        prop_assert!(instructions <= 22, "{instructions} instructions");
    }

    #[test]
    fn any_count_of_fewer_cells_and_any_letters_have_a_circuit(
        counts in "B1?2?3?4?/S0?1?2?3?4?[HV]",
        letters in "B2-?[aceikn]3-?[jqry]/S1[ce]4-?[twz]6-?[ack]",
    ) {
        assert_circuit_is_the_rule(&counts);
        assert_circuit_is_the_rule(&letters);
    }

    #[test]
    fn any_table_has_a_circuit(digits in "[A-Za-z0-9+/]{85}") {
        assert_circuit_is_the_rule(&format!("MAPA{digits}"));
    }
}

#[test]
fn generations_rules_count_through_any_number_of_states() {
    for states in (3..=18).chain([127, 128, 129, 255, 256]) {
        assert_circuit_is_the_rule(&format!("345/2/{states}"));
    }
}

#[test]
fn rules_that_ignore_their_input_still_compile() {
    for rule in ["B/S", "B/S012345678", "B12345678/S012345678", "//5"] {
        assert_circuit_is_the_rule(rule);
    }
}
