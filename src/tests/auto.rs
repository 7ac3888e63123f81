//! Each way in which `auto` changes engine, and that the cells survive it.

use super::*;
use crate::engine::{EngineKind, Plan, Runner, Start};
use crate::rule::Effort;
use std::sync::Arc;

/// A runner under `auto` that is on `first`.
fn starting_on(first: EngineKind, world: &Document, budget: Budget) -> Runner {
    let mut runner =
        Runner::new(&world.clone().into(), &options().with_engine(first).with_budget(budget), &1u8.into()).unwrap();
    runner.hand_over_to(EngineKind::Auto);
    runner
}

#[test]
fn a_regular_pattern_moves_to_hashlife() {
    let mut runner = starting_on(EngineKind::Cpu, &built_in("gosper-gun"), Budget::default());
    runner.advance(30_000_000_000u64).unwrap();
    assert_eq!(
        (runner.engine().kind(), runner.kept_stats().unwrap().population),
        (EngineKind::HashLife, 5_000_000_036u64.into())
    );
}

#[test]
fn a_chaotic_pattern_moves_off_hashlife() {
    let cells =
        half_soup(1).pattern(Rect::centred(2000, 2000).span_from(&Point::default()), &Budget::default()).unwrap();
    let world = Document { cells, ..blank("Life") };
    let mut runner = starting_on(EngineKind::HashLife, &world, Budget::default());
    // When it moves depends on the machine's speed, and near a run's end it would not pay.
    while runner.engine().kind() == EngineKind::HashLife {
        assert!(*runner.generation() < 8192u32.into(), "it never moved");
        runner.advance_to(&8192u32.into(), std::time::Duration::from_millis(100)).unwrap();
    }
    assert_eq!(runner.engine().kind(), EngineKind::Cpu);
    let generations = runner.generation().try_into().unwrap();
    assert!(runner.read(None).unwrap() == run(&mut *cpu(&world), generations));
}

#[test]
fn an_engine_that_is_full_gives_way_to_one_that_is_not() {
    let gun = built_in("gosper-gun");
    let runner = starting_on(EngineKind::Cpu, &gun, Budget::default());
    // Too little for the gliders' tiles within the first review's time, and plenty for their tree.
    let mut runner = runner.tampered(|mut engine| {
        engine.limit(within(40_000));
        engine
    });
    runner.advance(3000u32).unwrap();
    assert_eq!(runner.engine().kind(), EngineKind::HashLife);
    assert!(runner.read(None).unwrap() == run(&mut *cpu(&gun), 3000));
}

#[test]
fn a_job_of_many_short_steps_is_judged_as_a_whole() {
    for first in [EngineKind::Cpu, EngineKind::HashLife] {
        let mut runner = starting_on(first, &built_in("gosper-gun"), Budget::default());
        runner.plan(Plan {
            last: 3_000_000u32.into(),
            every: 300u32.into(),
            look: Arc::new(|engine| engine.stats().map(drop)),
        });
        for step in 1..=10_000u32 {
            runner.advance(300u32).unwrap();
            assert_eq!(runner.look(|engine| engine.stats()).unwrap().population, (36 + 50 * step).into());
        }
        assert_eq!(runner.engine().kind(), EngineKind::HashLife, "from {first:?}");
    }
}

/// The engine that `auto` starts a soup on, and what it says of that.
fn first_choice(options: &Options, rule: &str, generations: u64) -> (EngineKind, Vec<String>) {
    let world = blank(rule);
    let start = Start { soup: Some((world.grid.rect().unwrap(), half_soup(1))), ..world.into() };
    let mut runner = Runner::new(&start, options, &generations.into()).unwrap();
    let mut judge = Runner::new(&start, &options.with_engine(EngineKind::Cpu), &12u8.into()).unwrap();
    runner.advance(12u8).and_then(|()| judge.advance(12u8)).unwrap();
    assert!(runner.read(None).unwrap() == judge.read(None).unwrap());
    (runner.engine().kind(), runner.take_notices())
}

#[test]
fn a_long_job_starts_on_a_card_but_not_on_a_software_adapter_and_a_short_one_on_neither() {
    let world = "B3/S23:T1030,1030";
    assert_eq!(first_choice(&with_card().0, world, 1_000_000), (EngineKind::Gpu, Vec::new()));
    assert_eq!(first_choice(&with_card().0, world, 100).0, EngineKind::Cpu);
    assert_eq!(first_choice(&with_card().0, "B3/S23:T300,300", 1_000_000).0, EngineKind::Cpu);
    assert_eq!(first_choice(&options(), world, 1_000_000).0, EngineKind::Cpu);
}

#[test]
fn a_card_that_refuses_the_shader_or_the_memory_leaves_the_job_to_the_cpu() {
    for refuses_shader in [true, false] {
        let (options, card) = with_card();
        if refuses_shader { &card.sabotage.compilation } else { &card.sabotage.allocation }.set(1);
        let (engine, notices) = first_choice(&options, "B3/S23:T1030,1030", 1_000_000);
        assert_eq!(engine, EngineKind::Cpu);
        assert!(notices[0].starts_with("using the cpu engine, because"), "{notices:?}");
    }
}

#[test]
fn a_long_run_on_the_cpu_gives_a_card_a_trial_and_keeps_its_cells() {
    let (options, card) = with_card();
    let world = soup("B2/S:T1030,1030", 1);
    let mut runner = Runner::new(&world.clone().into(), &options.with_engine(EngineKind::Cpu), &1u8.into()).unwrap();
    runner.hand_over_to(EngineKind::Auto);
    runner.plan(Plan { last: u32::MAX.into(), every: 240u32.into(), look: Arc::new(|_| Ok(())) });
    let mut judge = cpu(&world);
    while card.buffers_touched() == 0 {
        runner.advance(240u32).unwrap();
        assert!(runner.read(None).unwrap() == run(&mut *judge, 240));
        assert!(*judge.generation() < 2_000_000u32.into(), "the card was never tried");
    }
}

#[test]
fn a_draft_circuit_gives_way_to_a_better_one_with_the_same_cells() {
    for rule in [format!("{}:K200*,200", FAMILIES[8]), "B2/SHistory:T200,200".into()] {
        let world = soup(&rule, 1);
        let mut engine = CpuEngine::new(Setup { skip: false, ..setup(&world) }).unwrap();
        engine.write(&world.cells.bounds().unwrap(), &world.cells).unwrap();
        let early = run(&mut engine, 100);
        assert_eq!(engine.effort(), Some(Effort::Draft));
        let late = run(&mut engine, 25_900);
        assert_eq!(engine.effort(), Some(Effort::Full));
        assert!(late != early && late == run(&mut *gpu(&world), 26_000), "{rule}");
    }
}

#[test]
fn a_machine_starts_on_hashlife_and_a_soup_from_a_file_does_not() {
    let first = |world: Document| Runner::new(&world.into(), &options(), &100_000u32.into()).unwrap().engine().kind();
    let soup_of = |density: f64| {
        let area = Rect::centred(1024, 1024).span_from(&Point::default());
        Document { cells: Soup::new(1, density).unwrap().pattern(area, &Budget::default()).unwrap(), ..blank("Life") }
    };
    assert_eq!(first(soup_of(0.5)), EngineKind::Cpu);
    // As dense as a circuit, and with as few repeats.
    assert_eq!(first(soup_of(0.08)), EngineKind::HashLife);
}

#[test]
fn hashlife_keeps_what_it_knows_when_it_is_given_another_generation_of_a_world() {
    for rule in ["B3/S23", "B013/S2", "LifeSuper"] {
        let world = Document { grid: Grid::PLANE, ..soup(&format!("{rule}:T100,100"), 1) };
        let mut judge = cpu(&world);
        let later = run(&mut *judge, 33);
        let expected = run(&mut *judge, 256);
        let mut engine = hashlife(&world);
        run(&mut *engine, 100);
        let mut work = Vec::new();
        for _ in 0..2 {
            let before = engine.hashed_work().unwrap().squares;
            assert!(engine.clear(&33u8.into()));
            engine.write(&later.bounds().unwrap(), &later).unwrap();
            assert!(run(&mut *engine, 256) == expected, "{rule}");
            work.push(engine.hashed_work().unwrap().squares - before);
        }
        assert!(4 * work[1] < work[0], "{rule}: {work:?}");
    }
}
