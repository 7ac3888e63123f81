//! What only HashLife does.

use super::*;
use num_bigint::{BigInt, BigUint};
use proptest::prelude::*;

#[test]
fn generation_population_and_bounds_are_exact_past_64_bits() {
    let mut gun = hashlife(&built_in("gosper-gun"));
    let mut glider = hashlife(&built_in("glider"));
    let periods = BigUint::from(10u8).pow(40) + 7u8;
    gun.advance(&(&periods * 30u8), &Budget::default()).unwrap();
    assert_eq!((gun.generation().clone(), gun.stats().unwrap().population), (&periods * 30u8, &periods * 5u8 + 36u8));
    glider.advance(&(&periods * 4u8), &Budget::default()).unwrap();
    let distance = BigInt::from(periods);
    assert!(glider.read(None).unwrap() == built_in("glider").cells.moved(&Point::new(distance.clone(), distance)));
}

#[test]
fn collecting_garbage_in_mid_step_changes_no_cell() {
    for (world, generations) in [
        (built_in("rabbits"), 17_331u64),
        (Document { grid: Grid::PLANE, ..soup("B013/S2:T400,400", 1) }, 301),
        (soup("345/2/4", 1), 500),
        (Document { cells: built_in("rabbits").cells, ..blank("LifeSuper") }, 2001),
    ] {
        let mut unlimited = hashlife(&world);
        run(&mut *unlimited, generations);
        let memory = (0.7 * unlimited.bytes()) as u64;
        let mut engine = HashLifeEngine::new(Setup { budget: within(memory), ..setup(&world) }).unwrap();
        engine.write(&world.cells.bounds().unwrap(), &world.cells).unwrap();
        assert!(run(&mut engine, generations) == run(&mut *cpu(&world), generations), "{}", world.rule);
        assert!(engine.collections() > 0, "{} made no garbage", world.rule);
    }
}

#[test]
fn a_world_past_the_ceiling_is_refused_and_stays_whole() {
    let world = soup("B2/S", 1);
    let mut engine = filled(HashLifeEngine::new(Setup { budget: within(1 << 20), ..setup(&world) }).unwrap(), &world);
    let error = engine.advance(&(4096u32 + 100).into(), &Budget::default()).unwrap_err();
    assert!(error.to_string().contains("out of memory"), "{error}");
    assert!(engine.read(None).unwrap() == run(&mut *cpu(&world), engine.generation().try_into().unwrap()));
}

#[test]
fn one_long_stride_can_be_cancelled_in_its_middle() {
    let mut engine = hashlife(&soup("B2/S", 1));
    let cancelled = Budget::default();
    cancelled.stop.ask();
    engine.advance(&(1u64 << 40).into(), &cancelled).unwrap();
    assert_eq!(*engine.generation(), BigUint::ZERO);
    assert!(engine.read(None).unwrap() == soup("B2/S", 1).cells);
}

#[test]
fn a_macrocell_file_of_more_cells_than_memory_runs_and_is_saved_as_a_tree() {
    // A block in every 8×8 square of a world 2^80 on a side.
    let nodes: String = (4..=80).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
    let mut world = parse(&format!("[M2]\n$$..**$..**$\n{nodes}"));
    let before = world.cells.clone();
    world.cells = run(&mut *hashlife(&world), 1_000_001);
    assert_eq!(world.cells.population(), BigUint::from(1u8) << 156);
    assert!(parse(&format::Format::Macrocell.text(&world).unwrap()).cells == before);
    assert!(format::Format::Rle.text(&world).unwrap_err().to_string().contains(".mc"));
}

fn on_threads(world: &Document, threads: usize, budget: Budget) -> HashLifeEngine {
    let mut engine = HashLifeEngine::new(Setup { budget, ..setup(world) }).unwrap();
    engine.force_threads(threads);
    engine.write(&world.cells.bounds().unwrap(), &world.cells).unwrap();
    engine
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn threads_give_the_cells_of_one_through_collections_and_pauses(rule in 0..5usize, seed: u64, threads in 2..7usize, generations in 300..700u64) {
        let rule = ["B3/S23", "B36/S23", "B013/S2", "345/2/4", "LifeSuper"][rule];
        let world = Document { grid: Grid::PLANE, ..soup(&format!("{rule}:T600,600"), seed) };
        let mut alone = on_threads(&world, 1, Budget::default());
        let expected = run(&mut alone, generations);
        prop_assert!(alone.hashed_work().unwrap().longest_chain.is_some());

        let mut together = on_threads(&world, threads, within((alone.bytes() / 2.0) as u64));
        let spent = Budget::default().at_most(std::time::Duration::ZERO);
        together.advance(&generations.into(), &spent).unwrap();
        let left = generations - u64::try_from(together.generation()).unwrap();
        prop_assert!(run(&mut together, left) == expected);
        prop_assert!(together.collections() > 0);
        prop_assert!(together.hashed_work().unwrap().longest_chain.is_none(), "no thread helped");
    }
}

#[test]
fn a_long_stride_is_cut_so_that_a_run_shows_and_keeps_its_progress() {
    let world = soup("B2/S", 1);
    let mut engine = on_threads(&world, 2, Budget::default());
    let spent = Budget::default().at_most(std::time::Duration::ZERO);
    while engine.generation().bits() == 0 {
        engine.advance(&(1u64 << 40).into(), &spent).unwrap();
        assert!(engine.hashed_work().unwrap().squares < 1_000_000);
    }
    assert!(engine.read(None).unwrap() == run(&mut *cpu(&world), engine.generation().try_into().unwrap()));
}

#[test]
fn a_wide_world_has_a_short_chain_of_work() {
    let world = Document { grid: Grid::PLANE, ..soup("B3/S23:T1000,1000", 1) };
    let mut engine = on_threads(&world, 1, Budget::default());
    run(&mut engine, 256);
    let work = engine.hashed_work().unwrap();
    assert!((work.squares / 1000..work.squares / 4).contains(&work.longest_chain.unwrap()), "{work:?}");
}
