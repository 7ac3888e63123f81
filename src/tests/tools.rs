//! The builder's small tools, turns on other lattices, the populations, and what viewer commands do to a run.

use super::desk::{Desk, open, stamp, touch};
use super::*;
use crate::count;
use crate::rule::Orientation;
use crate::session::news::{Message, Wanted};
use crate::session::pump::Pump;
use crate::session::{Command, Edit, OnFile, OnHand, OnSelection, OnTabs, OnWorld, Source, Time, Transform};
use num_bigint::BigInt;
use std::time::{Duration, Instant};

fn drawn(rle: &str) -> Vec<(i64, i64, u8)> {
    cells(&parse(rle).cells)
}

fn with_selection(world: Document, area: Rect) -> Desk {
    let mut desk = Desk::new(world);
    desk.ask(Command::Select(Some(area)));
    desk
}

#[test]
fn undo_brings_the_selection_back_with_the_cells() {
    let gun = built_in("gosper-gun");
    let mut desk = Desk::new(gun.clone());
    for command in [Command::SelectAll, Transform::Orient(Orientation::CLOCKWISE).into(), Command::Undo] {
        desk.ask(command);
    }
    let flipped = gun.cells.oriented(Orientation::FLIP_X, &gun.cells.bounds().unwrap());
    assert!(desk.ask(Transform::Orient(Orientation::FLIP_X)).cells == flipped);
}

#[test]
fn turning_and_stepping_can_be_done_in_either_order_on_every_lattice() {
    let all = [Orientation::CLOCKWISE, Orientation::ANTICLOCKWISE, Orientation::FLIP_X, Orientation::FLIP_Y];
    let triangles = "R1,C0,M0,S3..5,B4..5,NL";
    for (rule, orientations) in [("B3/S23", &all[..]), ("B2/S34H", &all), (triangles, &all[2..])] {
        for (&orientation, seed) in orientations.iter().flat_map(|turn| [(turn, 1), (turn, 2)]) {
            let area = Rect::new(-7, -6, 5 + seed, 4 + seed);
            let world = Document { cells: soup(rule, seed as u64).cells.cropped(&area), ..blank(rule) };
            let populations = |world: &Document| {
                let mut judge = reference(world);
                [(); 12].map(|()| run(&mut *judge, 1).population())
            };
            let turned = with_selection(world.clone(), area).ask(Transform::Orient(orientation));
            assert!(turned.cells != world.cells);
            assert_eq!(populations(&turned), populations(&world), "{orientation:?} under {rule}");
        }
    }
    let mut desk = with_selection(soup(triangles, 1), Rect::centred(9, 9));
    assert!(desk.refusal(Transform::Orient(Orientation::CLOCKWISE)).contains("not turned"));
}

#[test]
fn six_turns_bring_a_hexagonal_pattern_back() {
    let world = Document { cells: parse("3o$2bo$o3bo!").cells, ..blank("B2/S34H") };
    let mut desk = Desk::new(world.clone());
    desk.ask(Command::SelectAll);
    let turns = [(); 6].map(|()| desk.ask(Transform::Orient(Orientation::CLOCKWISE)) == world);
    assert_eq!(turns, [false, false, false, false, false, true]);
}

#[test]
fn a_selection_is_inverted_tiled_and_shifted() {
    let area = Rect::new(0, 0, 6, 3);
    let after = |command: Command| cells(&with_selection(parse("$b2o5bo!"), area.clone()).ask(command).cells);
    assert_eq!(after(OnSelection::Invert.into()), drawn("7o$o2b4obo$7o$7o!"));
    assert_eq!(after(OnSelection::Tile { gap: Point::new(1, 2) }.into()), drawn("2ob2obo$8bo2$2ob2obo!"));
    assert_eq!(after(Transform::Shift(Point::new(1, 9)).into()), drawn("$8bo9$2b2o!"));

    let mut desk = with_selection(blank("Life"), Rect::sized(&Point::default(), 50_000, 50_000));
    desk.ask(OnWorld::SetEngine(EngineKind::HashLife));
    desk.ask(OnHand::PickUp(Source::BuiltIn("Block")));
    assert_eq!(desk.ask(OnSelection::Tile { gap: Point::new(3, 3) }).cells.population(), 400_000_000u32.into());
}

#[test]
fn with_no_selection_a_shift_moves_everything_or_nothing() {
    let mut desk = Desk::new(Document { cells: parse("3o!").cells, ..blank("B3/S23:T10,10") });
    assert_eq!(cells(&desk.ask(Transform::Shift(Point::new(23, -1))).cells), [(-5, -1, 1), (3, -1, 1), (4, -1, 1)]);
    let mut desk = Desk::new(Document { cells: parse("3o!").cells, ..blank("B3/S23:P10,10") });
    assert!(desk.refusal(Transform::Shift(Point::new(3, 0))).contains("would leave the grid"));
    let far = Point::new(BigInt::from(10).pow(30), 0);
    assert!(
        Desk::new(built_in("glider")).ask(Transform::Shift(far.clone())).cells == built_in("glider").cells.moved(&far)
    );
}

#[test]
fn a_flood_fills_what_joins_its_cell_and_has_an_end() {
    let flood = |x: i64, y: i64| Edit::Flood { cell: Point::new(x, y), state: 1 };
    let mut desk = Desk::new(parse("b3o$o3bo$b3o2bo!"));
    assert_eq!(cells(&desk.edit(flood(2, 1))), drawn("b3o$5o$b3o2bo!"));
    assert_eq!(cells(&desk.edit(flood(2, 1))), [(6, 2, 1)]);
    assert!(desk.refusal(flood(20, 20)).contains("no end"));
    desk.ask(Command::Select(Some(Rect::new(20, 20, 21, 22))));
    assert_eq!(desk.edit(flood(20, 20)).population(), 7u8.into());
    assert!(Desk::new(blank("B3/S23:T9000,9000")).refusal(flood(0, 0)).contains("more than 2,048 cells"));

    let diagonals = Document { cells: parse("obo$bo$obo!").cells, ..blank("B2/S34H") };
    assert_eq!(cells(&Desk::new(diagonals).edit(flood(1, 1))), [(2, 0, 1), (0, 2, 1)]);
}

#[test]
fn a_triangle_shares_its_base_with_the_row_that_it_sees_most_of() {
    let rule = "R1,C0,M0,S3..5,B4..5,NL";
    let sums = blank(rule).rule.as_sums().unwrap().clone();
    let below_counts_more = sums.weight(2, 1) > sums.weight(2, -1);
    let column = Document { cells: parse("$o$o$o!").cells, ..blank(rule) };
    assert!(!column.rule.points_up(&Grid::PLANE, &Point::new(0, 2)));
    let left = Desk::new(column).edit(Edit::Flood { cell: Point::new(0, 2), state: 1 });
    assert_eq!(cells(&left), [(0, if below_counts_more { 1 } else { 3 }, 1)]);
}

#[test]
fn a_selection_becomes_a_torus_or_a_file() {
    let area = Rect::new(100, 50, 107, 55);
    let mut desk = with_selection(blank("B36/S23"), area);
    desk.edit(stamp("glider", 101, 51));
    desk.edit(stamp("block", 0, 0));
    let path = desk.folder.path().join("part.rle");
    desk.ask(OnSelection::SaveAs(path.clone()));
    assert!(desk.status().unsaved && desk.status().path.is_none());
    // It runs no torus, so the new tab does without it.
    desk.ask(OnWorld::SetEngine(EngineKind::HashLife));
    let torus = desk.ask(OnSelection::MakeTorus);
    assert_eq!(torus.rule_name(), "B36/S23:T8,6");
    assert!(torus.cells == built_in("glider").cells.moved(&Point::new(-3, -2)));
    assert!(desk.ask(open(path)).cells == built_in("glider").cells.moved(&Point::new(101, 51)));
    assert_eq!(desk.session.tabs().len(), 3);
}

#[test]
fn the_generation_is_set_and_gone_to_by_steps() {
    let mut desk = Desk::new(built_in("glider"));
    assert!(desk.ask(OnWorld::SetGeneration(1000u32.into())).cells == built_in("glider").cells);
    desk.ask(Time::GoBy(100.into()));
    let world = desk.ask(Time::GoBy((-92).into()));
    assert!(world.generation == 1008u32.into() && world.cells == built_in("glider").cells.moved(&Point::new(2, 2)));
    assert!(desk.refusal(Time::GoBy((-9).into())).contains("starts at generation 1000"));
    assert!(Desk::new(blank("B013/S2")).refusal(OnWorld::SetGeneration(1u8.into())).contains("odd and even"));
}

#[test]
fn pairs_are_read_as_people_type_them() {
    for text in ["1000 -20", " 1e3,-20 ", "(1,000, −20)", "+1000;-20", "[10^3\t-2e1]"] {
        assert_eq!(count::parse_pair(text), Ok([1000.into(), (-20).into()]), "{text}");
    }
    assert!(["", "5", "1 2 3", "1,2,3", "a b", "1.5 2"].iter().all(|text| count::parse_pair(text).is_err()));
}

#[test]
fn notes_are_an_edit_that_leaves_the_timeline_whole() {
    let mut desk = Desk::new(built_in("glider"));
    let notes =
        |comments: &str| OnWorld::SetNotes { name: " Mine ".into(), author: "".into(), comments: comments.into() };
    desk.ask(Time::GoTo(8u8.into()));
    let info = desk.ask(notes("one\r\n\ntwo\n")).info;
    assert_eq!((info.name.as_deref(), &info.author), (Some("Mine"), &None));
    assert_eq!(info.comments(), ["one", "", "two"]);
    assert!(desk.status().unsaved && desk.refusal(notes("[[ PASTE o! ]]")).contains("PASTE"));
    assert_eq!(desk.ask(Time::Reset), Document { info: info.clone(), ..built_in("glider") });
    let mut desk = desk.restarted(true);
    let path = desk.folder.path().join("mine.rle");
    desk.ask(OnFile::SaveAs(path.clone()));
    assert!(!desk.status().unsaved && desk.ask(open(path)).info == info);
}

/// The populations that are recorded once the graph has been on show for long enough.
fn recorded(desk: Desk) -> (Desk, Vec<u64>) {
    let mut pump = Pump::new(desk.session);
    let mut message = Some(Message::Want(Wanted { graph: true, ..Wanted::default() }));
    while pump.turn(message.take()).is_some_and(|due| due <= Instant::now()) {}
    let mut desk = Desk { session: pump.session, ..desk };
    let counts = desk.status().populations.series().counts.clone();
    (desk, counts)
}

#[test]
fn every_generations_population_is_recorded_through_jumps_edits_and_undo() {
    let populations = |world: &Document, generations: usize| {
        let mut judge = reference(world);
        (0..generations)
            .map(|at| u64::try_from(run(&mut *judge, at.min(1) as u64).population()).unwrap())
            .collect::<Vec<_>>()
    };
    let plain = populations(&built_in("r-pentomino"), 201);
    let mut desk = Desk::new(built_in("r-pentomino"));
    desk.ask(Time::GoTo(200u8.into()));
    let (mut desk, counts) = recorded(desk);
    assert_eq!(counts, plain);

    desk.ask(Time::GoTo(50u8.into()));
    let edited = desk.ask(touch(0, 0));
    desk.ask(Time::GoTo(120u8.into()));
    let (mut desk, counts) = recorded(desk);
    assert_eq!(counts, [&plain[..50], &populations(&edited, 71)].concat());

    desk.ask(Command::Undo);
    desk.ask(Command::Undo);
    let (mut desk, counts) = recorded(desk);
    assert_eq!(counts, plain);
    let [table, chart] = ["a.csv", "a.png"].map(|name| desk.folder.path().join(name));
    desk.ask(OnFile::SavePopulations(table.clone()));
    desk.ask(OnFile::SavePopulations(chart.clone()));
    let table = std::fs::read_to_string(table).unwrap();
    assert!(table.starts_with("generation,population\n0,5\n1,6\n") && table.lines().count() == 202);
    assert!(std::fs::read(chart).unwrap().starts_with(b"\x89PNG"));
}

/// The generations that a running world is seen at, until it stops or has been at `most`.
fn watched(desk: &mut Desk, most: usize) -> Vec<u32> {
    let mut seen = vec![u32::try_from(desk.status().generation).unwrap()];
    while desk.status().is_moving() && seen.len() < most {
        desk.session.work(Duration::from_secs(1));
        seen.push(desk.status().generation.try_into().unwrap());
        seen.dedup();
    }
    seen
}

#[test]
fn a_run_starts_stops_and_loops_where_the_file_says() {
    let mut desk = Desk::new(blank("Life"));
    let text = "#CXRLE Gen=100\n#C [[ AUTOSTART GPS 50 STEP 4 STOP 6 LOOP 11 ]]\nbo$2bo$3o!";
    desk.ask(OnTabs::Open(Source::Text(text.into())));
    assert_eq!(desk.status().speed.to_string(), "4 × 50/s");
    assert_eq!(watched(&mut desk, 99), [100, 104, 106]);
    desk.ask(Time::Run(true));
    assert_eq!(watched(&mut desk, 99), [106, 110, 111, 100, 104, 106]);
    desk.ask(Time::RunFreely);
    desk.ask(Time::Run(true));
    assert_eq!(watched(&mut desk, 4), [106, 110, 114, 118]);
    // The next file has the user's own speed again.
    desk.ask(OnTabs::Open(Source::BuiltIn("Block")));
    assert_eq!(desk.status().speed.to_string(), "30 gen/s");
}
