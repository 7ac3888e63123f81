//! Each compiled form of a table against the table, on every neighbourhood.

use super::*;
use crate::engine::stencil::{LANES, Row, Stencil, Window};
use crate::rule::Orientation;
use crate::rule::TruthTable;
use proptest::prelude::*;

/// Steps all 512 neighbourhoods side by side, at every level, and returns the stencil that did it.
fn checked_stencil(table: TruthTable) -> Stencil {
    let stencil = Stencil::of(&table);
    let place = |index: usize| (index / 128 * 3, index / 16 % LANES, index % 16 * 3);
    let mut rows: [Row; 12] = Default::default();
    for (index, position) in (0..512).flat_map(|index| (0..9).map(move |position| (index, position))) {
        let (top, lane, left) = place(index);
        rows[top + position / 3][lane] |= (index as u64 >> (8 - position) & 1) << (left + position % 3);
    }
    // Rows are stepped in pairs, so each neighbourhood is tried in both places.
    for (level, above) in levels().into_iter().flat_map(|level| [(level, 0), (level, 1)]) {
        let rows = [&vec![Row::default(); above], &rows[..]].concat();
        let west: Vec<Row> = rows.iter().map(|row| row.map(|word| word << 1)).collect();
        let east: Vec<Row> = rows.iter().map(|row| row.map(|word| word >> 1)).collect();
        for window in [Window::packed(&rows), Window::between(&west, &rows, &east)] {
            let mut next = vec![Row::default(); 10 + above];
            stencil.step(level, &window, &mut next, &mut Vec::new());
            for index in 0..512 {
                let (top, lane, left) = place(index);
                let lives = next[above + top][lane] >> (left + 1) & 1 == 1;
                assert_eq!(lives, table.get(index), "{index:09b} with {level:?}");
            }
        }
    }
    stencil
}

fn table_of(name: &str) -> TruthTable {
    let Rule::Map(rule) = blank(name).rule else { panic!("{name} is no map") };
    rule.stepping_table(false)
}

#[test]
fn each_kind_of_rule_gets_its_own_form() {
    assert!(matches!(checked_stencil(table_of("B3/S23")), Stencil::Life(_)));
    assert!(matches!(checked_stencil(table_of("B36/S23")), Stencil::Moore(_)));
    assert!(matches!(checked_stencil(table_of("B3678/S34678")), Stencil::MooreWithEight(_)));
    assert!(matches!(checked_stencil(table_of("B2/S34H")), Stencil::Hexagonal(_)));
    assert!(matches!(checked_stencil(table_of("B13/S024V")), Stencil::VonNeumann(_)));
    assert!(matches!(checked_stencil(table_of("B2ik3-jn4wz5ky6n7e/S1e2cn3qr4ajt5a6k")), Stencil::Isotropic(_)));
    for near in ["B2-a/S12", "B3/S2-i34q", "B2n3/S23-q", "B34c8/S234c"] {
        assert!(matches!(checked_stencil(table_of(near)), Stencil::Letters(..)), "{near}");
    }
    assert!(matches!(checked_stencil(TruthTable::from_fn(|index| index % 7 == 3)), Stencil::Any(_)));
}

#[test]
fn every_letter_is_a_patch_for_births_and_for_survivals() {
    for count in 1..8 {
        for letter in crate::rule::hensel::letters_of(count) {
            let [only, but] = [format!("{count}{letter}"), format!("{count}-{letter}")];
            for name in [format!("B{only}/S"), format!("B/S{but}"), format!("B{but}/S{only}")] {
                assert!(matches!(checked_stencil(table_of(&name)), Stencil::Letters(..)), "{name}");
            }
        }
    }
}

#[test]
fn an_orientation_moves_each_cell_of_a_neighbourhood() {
    for (turn, position) in Orientation::all().flat_map(|turn| (0..9).map(move |position| (turn, position))) {
        let (x, y) = turn.apply(position % 3 - 1, position / 3 - 1);
        assert_eq!(turn.neighbourhood(256 >> position), 256 >> (3 * y + x + 4));
    }
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn any_table_has_a_stencil(values in prop::collection::vec(any::<bool>(), 512)) {
        checked_stencil(TruthTable::from_fn(|index| values[index]));
        let least = |index| Orientation::all().map(|turn| turn.neighbourhood(index)).min().unwrap();
        prop_assert!(!matches!(checked_stencil(TruthTable::from_fn(|index| values[least(index)])), Stencil::Any(_)));
        for mask in [0o757, 0o653, 0o252 & !16] {
            checked_stencil(TruthTable::from_fn(|index| values[(index & 16) + (index & mask).count_ones() as usize]));
        }
    }
}
