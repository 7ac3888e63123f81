//! Each way in which `auto` changes engine, and that the cells survive it.

use super::*;
use crate::engine::{EngineKind, Plan, Runner};
use std::sync::Arc;

/// A runner under `auto` that is on `first`.
fn starting_on(first: EngineKind, world: &Document, budget: Budget) -> Runner {
    let mut runner =
        Runner::new(&world.clone().into(), &options().with_engine(first).with_budget(budget), &1u8.into()).unwrap();
    runner.options.engine = EngineKind::Auto;
    runner
}

#[test]
fn a_regular_pattern_moves_to_hashlife() {
    let mut runner = starting_on(EngineKind::Cpu, &built_in("gosper-gun"), Budget::default());
    runner.advance(30_000_000_000u64).unwrap();
    assert_eq!(
        (runner.engine.kind(), runner.engine.stats().unwrap().population),
        (EngineKind::HashLife, 5_000_000_036u64.into())
    );
}

#[test]
fn a_chaotic_pattern_moves_off_hashlife() {
    let cells =
        half_soup(1).pattern(Rect::centred(2000, 2000).span_from(&Point::default()), &Budget::default()).unwrap();
    let world = Document { cells, ..blank("Life") };
    let mut runner = starting_on(EngineKind::HashLife, &world, Budget::default());
    runner.advance(1024u32).unwrap();
    assert_eq!(runner.engine.kind(), EngineKind::Cpu);
    assert!(runner.engine.read(None).unwrap() == run(&mut *cpu(&world), 1024));
}

#[test]
fn an_engine_that_is_full_gives_way_to_one_that_is_not() {
    let gun = built_in("gosper-gun");
    let mut runner = starting_on(EngineKind::Cpu, &gun, Budget::default());
    // Too little for the gliders' tiles within the first review's time, and plenty for their tree.
    runner.engine.limit(within(40_000));
    runner.advance(3000u32).unwrap();
    assert_eq!(runner.engine.kind(), EngineKind::HashLife);
    assert!(runner.engine.read(None).unwrap() == run(&mut *cpu(&gun), 3000));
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
        assert_eq!(runner.engine.kind(), EngineKind::HashLife, "from {first:?}");
    }
}
