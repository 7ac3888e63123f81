//! Each compiled form of a table against the table, on every neighbourhood.

use super::*;
use crate::engine::law::{LANES, Law, Row};
use crate::rule::Orientation;
use crate::rule::TruthTable;
use proptest::prelude::*;

/// Steps all 512 neighbourhoods side by side, at every level, and returns the law that did it.
fn checked_law(table: TruthTable) -> Law {
    let (law, place) = (Law::of(&table), |index: usize| (index / 128 * 3, index / 16 % LANES, index % 16 * 3));
    let mut rows: [Row; 12] = Default::default();
    for (index, position) in (0..512).flat_map(|index| (0..9).map(move |position| (index, position))) {
        let (top, lane, left) = place(index);
        rows[top + position / 3][lane] |= (index as u64 >> (8 - position) & 1) << (left + position % 3);
    }
    // Rows are stepped in pairs, so each neighbourhood is tried in both places.
    for (level, above) in levels().into_iter().flat_map(|level| [(level, 0), (level, 1)]) {
        let mut next = vec![Row::default(); 10 + above];
        law.step(level, &[&vec![Row::default(); above], &rows[..]].concat(), &mut next);
        for index in 0..512 {
            let (top, lane, left) = place(index);
            assert_eq!(next[above + top][lane] >> (left + 1) & 1 == 1, table.get(index), "{index:09b} with {level:?}");
        }
    }
    law
}

fn table_of(name: &str) -> TruthTable {
    let Rule::Map(rule) = blank(name).rule else { panic!("{name} is no map") };
    rule.stepping_table(false)
}

#[test]
fn each_kind_of_rule_gets_its_own_form() {
    assert!(matches!(checked_law(table_of("B3/S23")), Law::Life(_)));
    assert!(matches!(checked_law(table_of("B36/S23")), Law::Moore(_)));
    assert!(matches!(checked_law(table_of("B3678/S34678")), Law::MooreWithEight(_)));
    assert!(matches!(checked_law(table_of("B2/S34H")), Law::Hexagonal(_)));
    assert!(matches!(checked_law(table_of("B13/S024V")), Law::VonNeumann(_)));
    assert!(matches!(checked_law(table_of("B2-a/S12")), Law::Isotropic(_)));
    assert!(matches!(checked_law(TruthTable::from_fn(|index| index % 7 == 3)), Law::Any(_)));
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn any_table_has_a_law(values in prop::collection::vec(any::<bool>(), 512)) {
        checked_law(TruthTable::from_fn(|index| values[index]));
        let least = |index| Orientation::all().map(|turn| turn.neighbourhood(index)).min().unwrap();
        prop_assert!(!matches!(checked_law(TruthTable::from_fn(|index| values[least(index)])), Law::Any(_)));
        for mask in [0o757, 0o653, 0o252 & !16] {
            checked_law(TruthTable::from_fn(|index| values[(index & 16) + (index & mask).count_ones() as usize]));
        }
    }
}
