//! The library as another project would use it.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use vastlife::{Axis, Census, Combine, EngineKind, ErrorKind, Fate, Monitor, Pattern, Picture, Topology, World};

#[test]
fn a_world_is_opened_stepped_read_and_saved() {
    let mut world = World::builder().open("r-pentomino").unwrap();
    world.advance(1103u32).unwrap();
    assert_eq!(
        (world.population().unwrap(), world.bounds().unwrap()),
        (116u8.into(), Some([-240, -258, 260, 266].map(Into::into)))
    );
    assert_eq!((world.identify(1000).unwrap().fate, world.census().unwrap().unwrap()["xs4_33"]), (Fate::Stabilises, 8));
    let place = super::Place::new();
    world.save(place.path("r.mc.gz")).unwrap();
    let mut again = World::builder().open(place.path("r.mc.gz")).unwrap();
    assert_eq!((again.generation(), again.to_rle().unwrap()), (1103u32.into(), world.to_rle().unwrap()));
}

#[test]
fn named_engines_agree_on_an_edited_soup() {
    let cells = [EngineKind::Reference, EngineKind::Gpu, EngineKind::Cpu].map(|engine| {
        let mut world = World::builder().rule("Star Wars").size(70, 33).engine(engine).soup(5, 0.4).unwrap();
        world.set_cell(-35, 16, 3).unwrap();
        assert_eq!((world.cell(-35, 16).unwrap(), world.engine(), world.rule()), (3, engine, "345/2/4:T70,33".into()));
        assert_eq!(world.set_cell(35, 0, 1).unwrap_err().kind(), ErrorKind::Input);
        world.advance(20u8).unwrap();
        world.cells_in([-99, -99, 99, 99]).unwrap()
    });
    assert!(!cells[0].is_empty() && cells[1] == cells[0] && cells[2] == cells[0]);
}

type Cells = BTreeMap<(i64, i64), u8>;

fn cells(across: i64, down: i64, most: usize) -> impl Strategy<Value = Cells> {
    prop::collection::btree_map((-across..across, -down..down), 1..4u8, 1..most)
}

fn pattern(cells: impl IntoIterator<Item = ((i64, i64), u8)>) -> Pattern {
    Pattern::from_cells(cells.into_iter().map(|((x, y), state)| (x, y, state))).unwrap()
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1970), failure_persistence: None, ..Config::default() })]

    #[test]
    fn patterns_combine_as_maps_do(a in cells(40, 9, 300), b in cells(9, 40, 300)) {
        let only = |cells: &Cells, other: &Cells, shared: bool| {
            cells.clone().into_iter().filter(|(at, _)| other.contains_key(at) == shared).collect::<Vec<_>>()
        };
        for (how, wanted) in [
            (Combine::Or, [only(&a, &b, false), b.clone().into_iter().collect()].concat()),
            (Combine::And, only(&a, &b, true)),
            (Combine::Xor, [only(&a, &b, false), only(&b, &a, false)].concat()),
            (Combine::Minus, only(&a, &b, false)),
        ] {
            prop_assert_eq!(pattern(a.clone()).combined(&pattern(b.clone()), how), pattern(wanted));
        }
        let a = pattern(a);
        prop_assert_eq!(a.flipped(Axis::X).flipped(Axis::Y), a.turned(1).turned(1));
        prop_assert_eq!(Pattern::from_bytes(&a.to_bytes().unwrap()).unwrap(), a);
    }

    #[test]
    fn a_search_finds_what_looking_at_every_place_does(all in cells(35, 20, 700), sought in cells(1, 1, 3), margin in 0..3i64) {
        let mut world = World::builder().rule("//4").size(70, 40).pattern(&pattern(all.clone())).unwrap();
        let [left, top, right, bottom] = pattern(sought.clone()).bounds().unwrap().map(|side| i64::try_from(side).unwrap());
        let on_torus = |x: i64, y: i64| all.get(&((x + 35).rem_euclid(70) - 35, (y + 20).rem_euclid(40) - 20));
        let is_at = |&(x, y): &(i64, i64)| {
            let row = |v: i64| (left - margin..=right + margin).all(|u| on_torus(x + u - left, y + v - top) == sought.get(&(u, v)));
            (top - margin..=bottom + margin).all(row)
        };
        let wanted: Vec<(i64, i64)> = (-20..20).flat_map(|y| (-35..35).map(move |x| (x, y))).filter(is_at).collect();
        prop_assert_eq!(world.find(&pattern(sought), margin as u32).unwrap(), wanted);
    }
}

#[test]
fn every_engine_takes_edits_and_gives_the_same_array() {
    let states: Vec<u8> =
        (0..70 * 33u64).map(|i| if (i * i / 13).is_multiple_of(3) { i.pow(3) / 7 % 11 % 4 } else { 0 } as u8).collect();
    let arrays = [EngineKind::Reference, EngineKind::Gpu, EngineKind::Cpu].map(|engine| {
        let builder = World::builder().rule("Star Wars").topology(Topology::Torus).engine(engine);
        let mut world = builder.array(&states, 70).unwrap();
        assert_eq!(world.to_array(None).unwrap().states, states);
        world.set_array(-2, 0, &[3, 0, 1, 2], 2).unwrap();
        world.shift(30, -9).unwrap();
        world.combine(&Pattern::from_array(&[1; 40], 40).unwrap(), Combine::Xor).unwrap();
        let mut twin = builder.restore(&world.try_clone().unwrap().to_bytes().unwrap()).unwrap();
        twin.advance(9u8).unwrap();
        assert_eq!((twin.engine(), world.generation()), (engine, 0u8.into()));
        (twin.to_array(None).unwrap(), twin.to_png(&Picture::default()).unwrap())
    });
    assert!(arrays[0].0.states.contains(&1) && arrays[1] == arrays[0] && arrays[2] == arrays[0]);
}

#[test]
fn a_cancelled_world_is_whole_and_goes_on_under_another_monitor() {
    for engine in [EngineKind::Reference, EngineKind::Gpu, EngineKind::Cpu, EngineKind::Auto] {
        let builder = World::builder().rule("B2/S").size(70, 33);
        let mut world = builder.clone().engine(engine).soup(1, 0.3).unwrap();
        let mut plain = builder.soup(1, 0.3).unwrap();
        let monitor = Monitor::default();
        world.set_monitor(&monitor.clone().on_progress(move |_| monitor.cancel()));
        assert_eq!(world.advance(u64::MAX).unwrap_err().kind(), ErrorKind::Interrupted);
        assert_eq!(world.set_array(0, 0, &[1; 9], 3).unwrap_err().kind(), ErrorKind::Interrupted);
        world.set_monitor(&Monitor::default());
        world.advance(5u8).unwrap();
        plain.advance(world.generation()).unwrap();
        assert_eq!(world.pattern().unwrap(), plain.pattern().unwrap(), "{engine:?}");
    }
}

#[test]
fn a_pattern_too_large_for_a_flat_engine_moves_an_automatic_world_to_hashlife() {
    let block = World::builder().open("block").unwrap().pattern().unwrap();
    let doubled = |cells: Pattern, power: u32| cells.combined(&cells.moved(1i64 << power, 0), Combine::Or);
    let mut world = World::builder().pattern(&Pattern::default()).unwrap();
    world.combine(&(6..46).fold(block, doubled), Combine::Or).unwrap();
    assert_eq!((world.engine(), world.population().unwrap()), (EngineKind::HashLife, (4u64 << 40).into()));
}

#[test]
fn a_census_is_that_of_the_command_and_reports_its_progress() {
    let place = super::Place::new();
    let shares = Arc::new(Mutex::new(Vec::new()));
    place.ok("census --soups 30 --seed 4 --symmetry D2 --size 12 --rule HighLife -g 5000 --out all.json");
    let told = shares.clone();
    let monitor = Monitor::default().on_progress(move |share| told.lock().unwrap().push(share));
    let builder = World::builder().rule("HighLife").symmetry("d2").size(12, 12).monitor(&monitor);
    let [late, early] = [11..30, 0..11].map(|soups| builder.soup_census(4, 0.5, soups, 5000).unwrap());
    assert_eq!(late.merged(&early).unwrap(), Census::open(place.path("all.json")).unwrap());
    assert_eq!(shares.lock().unwrap().last(), Some(&1.0));
}

#[test]
fn a_mark_that_is_set_reads_back_and_is_not_counted() {
    let mut world = World::builder().rule("LifeHistory").open("block").unwrap();
    world.set_cell(5, 5, 4).unwrap();
    assert_eq!((world.cell(5, 5).unwrap(), world.population().unwrap()), (4, 4u8.into()));
    assert_eq!(world.cells_in([2, 2, 9, 9]).unwrap(), [(5, 5, 4)]);
}
