//! History and Super: their marks are kept, and are never counted as life.

use super::desk::Desk;
use super::*;
use crate::format::Format;
use crate::rule::RuleName;
use crate::session::{Command, OnWorld, Time};
use proptest::prelude::*;

/// A glider among marks.
const MARKED: &str = "x = 4, y = 3, rule = LifeHistory\n.AB$2BCD$AEA!";

fn read_as(text: &str, rule: &str) -> Document {
    let rules = RuleName::parse(rule).unwrap().into();
    format::read(text.as_bytes(), "f", &rules, &Budget::default()).unwrap().into_document()
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn marks_on_any_rule_match_and_leave_its_live_cells_alone(base in prop::sample::select(vec![1, 4, 5, 6, 8]), marks in "History|Super", plane: bool, seed: u64) {
        let grid = if plane { "" } else { ":T70,33" };
        let mut world = soup(&format!("{}{marks}{grid}", FAMILIES[base]), seed);
        assert_like_reference(&world, &[1, 9], engines(&world));
        // A wall does change which cells live.
        world.cells = Pattern::from_cells(cells(&world.cells).into_iter().filter(|cell| cell.2 != crate::rule::WALL));
        let plain = Document { cells: world.live(), ..blank(&format!("{}{grid}", FAMILIES[base])) };
        world.cells = run(&mut *cpu(&world), 10);
        prop_assert!(world.live() == run(&mut *cpu(&plain), 10));
    }
}

#[test]
fn marks_are_saved_where_a_format_has_states_and_are_never_counted() {
    let world = parse(MARKED);
    let glider = built_in("glider").cells;
    assert_eq!(cells(&world.cells).len(), 9);
    for format in [Format::Rle, Format::Macrocell] {
        let again = parse(&format.text(&world).unwrap());
        assert!(again.cells == world.cells && again.rule == world.rule);
    }
    for mut engine in engines(&world).into_iter().chain([reference(&world)]) {
        assert!(cells(&run(&mut *engine, 40)).len() > 40);
        let stats = engine.stats().unwrap();
        assert_eq!((stats.population, stats.bounds), (5u8.into(), glider.moved(&Point::new(10, 10)).bounds()));
    }
}

#[test]
fn the_users_rule_decides_whether_marks_are_kept() {
    assert!(read_as(MARKED, "B3/S23").cells == built_in("glider").cells);
    assert!(read_as(".AB$2BCD$AEA!", "LifeHistory").cells == parse(MARKED).cells);
}

#[test]
fn history_is_turned_on_and_off_in_a_session_and_undo_brings_the_marks_back() {
    let (glider, mut desk) = (built_in("glider"), Desk::new(built_in("glider")));
    assert_eq!(desk.ask(OnWorld::ToggleHistory).rule_name(), "LifeHistory");
    let marked = desk.ask(Time::GoTo(8u8.into()));
    assert!(marked.cells != marked.live());
    let plain = desk.ask(OnWorld::ToggleHistory);
    assert!(plain.rule.is_life() && plain.cells == glider.cells.moved(&Point::new(2, 2)));
    assert!(desk.ask(Command::Undo) == marked);
}
