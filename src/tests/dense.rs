//! The CPU's dense kernel, on worlds that are large and busy enough to get it.

use super::*;
use fearless_simd::Level;

fn engine(world: &Document, level: Level, skip: bool, threads: usize) -> CpuEngine {
    let mut engine = CpuEngine::at_level(Setup { skip, ..setup(world) }, level).unwrap();
    engine.threads = threads;
    engine.write(&world.cells.bounds().unwrap(), &world.cells).unwrap();
    engine
}

/// Holds each engine to the reference, and returns the heights of the stacks that the strides ended on.
fn heights_checked(world: &Document, strides: &[u64], mut engines: Vec<CpuEngine>) -> Vec<usize> {
    let mut judge = reference(world);
    let mut heights = Vec::new();
    for &stride in strides {
        let expected = run(&mut *judge, stride);
        for engine in &mut engines {
            let found = run(engine, stride);
            let place = format!("{} under {} at {}", engine.kernel(), world.rule_name(), engine.generation());
            assert!(found == expected, "{place}: differs in {:?}", found.xor(&expected));
            heights.extend(engine.batch_heights());
        }
    }
    heights.sort_unstable();
    heights.dedup();
    heights
}

#[test]
fn every_family_and_topology_matches_in_watched_passes_and_in_sprints() {
    let rules = FAMILIES.into_iter().chain(["B3/S2-i34q", "B2ik3-jn4wz5ky6n7e/S1e2cn3qr4ajt5a6k"]);
    for (rule, case) in rules.zip(0..) {
        let (width, height) = [(1027, 1021), (1024, 1024), (1084, 970)][case % 3];
        let world = soup(&format!("{rule}:{}", topologies(width, height)[case % 10]), case as u64);
        let mut engines: Vec<CpuEngine> = levels().into_iter().map(|level| engine(&world, level, true, 1)).collect();
        engines.push(engine(&world, Level::new(), false, 3));
        assert!(!heights_checked(&world, &[13, 25], engines).is_empty(), "{rule}");
    }
}

#[test]
fn an_asymmetric_rule_matches_at_every_kind_of_edge() {
    for (suffix, seed) in topologies(700, 643).into_iter().zip(0..) {
        let world = soup(&format!("{}:{suffix}", FAMILIES[8]), seed);
        assert!(!heights_checked(&world, &[12], vec![engine(&world, Level::new(), true, 1)]).is_empty(), "{suffix}");
    }
}

#[test]
fn tables_and_marks_match() {
    for rule in ["LifeHistory:T1030,1000", "WireWorld:P1030,1000", "B3/S23:P1030,1000", "345/2/4:P1030,1000"] {
        let world = soup(rule, 4);
        let engines = [true, false].map(|skip| engine(&world, Level::new(), skip, 1));
        assert!(!heights_checked(&world, &[25], engines.into()).is_empty(), "{rule}");
    }
}

#[test]
fn a_soup_on_the_plane_passes_from_tall_stacks_to_none_as_it_cools() {
    let world = Document { grid: Grid::PLANE, ..soup("B3/S23:T1500,1100", 9) };
    let mut cooling = engine(&world, Level::new(), true, 1);
    let mut judge = hashlife(&world);
    let mut heights = Vec::new();
    for stride in [12].into_iter().chain([144; 14]).chain([9600]) {
        assert!(run(&mut cooling, stride) == run(&mut *judge, stride), "at {}", judge.generation());
        heights.push(cooling.batch_heights());
    }
    assert!([1, 2, 4].iter().all(|height| heights.concat().contains(height)), "{heights:?}");
    assert_eq!(heights.last(), Some(&Vec::new()));
}

#[test]
fn life_that_spreads_at_the_speed_of_light_finds_its_tiles_during_a_sprint() {
    for rule in ["B2/S", "B2/S/3"] {
        let world = Document { grid: Grid::PLANE, ..soup(&format!("{rule}:T1000,1010"), 2) };
        let engines = [true, false].map(|skip| engine(&world, Level::new(), skip, 1));
        assert!(!heights_checked(&world, &[130], engines.into()).is_empty());
    }
}

#[test]
fn a_grid_stops_sprinting_and_sleeps_once_it_has_settled() {
    let world = soup("B3/S23:T1024,1024", 3);
    let mut skipping = engine(&world, Level::new(), true, 2);
    let mut plain = engine(&world, Level::new(), false, 1);
    for stride in [100, 1, 700, 17, 12_000] {
        assert!(run(&mut skipping, stride) == run(&mut plain, stride), "at {}", plain.generation());
    }
    let [skipping, plain] = [skipping, plain].map(|mut engine| engine.computed_updates().unwrap().unwrap());
    assert_eq!(plain, 1024.0 * 1024.0 * 12_818.0);
    assert!(skipping < plain / 4.0, "{skipping}");
}

#[test]
fn an_edit_during_a_sprint_is_stepped() {
    let world = soup("B3/S23:T1024,1024", 6);
    let area = Rect::new(-300, -200, 100, 50);
    let mut subjects = [cpu(&world), reference(&world)];
    let [found, expected] = subjects.each_mut().map(|engine| {
        run(&mut **engine, 14);
        engine.write(&area, &built_in("acorn").cells).unwrap();
        run(&mut **engine, 24)
    });
    assert!(found == expected);
}

#[test]
fn a_tight_budget_keeps_to_the_sparse_kernel() {
    let world = soup("B3/S23:T1024,1024", 8);
    let mut tight = engine(&world, Level::new(), true, 1);
    tight.limit(within(600_000));
    assert!(run(&mut tight, 13) == run(&mut *reference(&world), 13));
    assert!(tight.batch_heights().is_empty());
}
