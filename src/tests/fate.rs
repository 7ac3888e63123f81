//! Fates against published facts, and each built-in pattern against what is said of it.

use super::*;
use crate::analysis::{Fate, Limits, Verdict, identify};
use crate::catalogue::{self, Behaviour, ENTRIES};
use crate::engine::EngineKind;

fn verdict_on(world: &Document, engine: EngineKind, generations: u64) -> Verdict {
    let limits = Limits::of(generations);
    identify(world, &options().with_engine(engine), &limits, &mut |_| Ok(())).unwrap()
}

fn verdict(world: &Document) -> Verdict {
    verdict_on(world, EngineKind::Auto, 100_000)
}

/// Whether what makes a pattern grow is still at work where it began, long afterwards. A puffer's has moved on, and
/// has left only ash there, which repeats within 12 generations.
fn stays(world: &Document) -> bool {
    let (home, mut engine) = (world.cells.bounds().unwrap(), hashlife(world));
    let late = run(&mut *engine, 20_000).cropped(&home);
    late != run(&mut *engine, 12).cropped(&home)
}

#[test]
fn each_built_in_pattern_does_what_it_says() {
    assert!(ENTRIES.len() >= 40);
    let mut wrong = Vec::new();
    for entry in ENTRIES {
        let world = built_in(&entry.name());
        if let Behaviour::Replicator { period } = entry.behaviour {
            let copies = world.cells.moved(&Point::new(-2, -2)).overlaid(&world.cells.moved(&Point::new(2, 2)));
            assert!(run(&mut *reference(&world), period) == copies, "{}", entry.title);
            continue;
        }
        let found = verdict(&world);
        let (period, from_start) = (found.period.unwrap_or(0), found.world.generation.bits() == 0);
        let (dx, dy) = found.displacement.map_or((0, 0), |(dx, dy)| (dx.unsigned_abs(), dy.unsigned_abs()));
        let seen = match found.fate {
            Fate::StillLife if from_start => Behaviour::StillLife,
            Fate::Oscillator if from_start => Behaviour::Oscillator { period },
            Fate::Spaceship if from_start => Behaviour::Spaceship { period, cells: (dx.max(dy), dx.min(dy)) },
            Fate::Grows if stays(&world) => Behaviour::Gun { period },
            Fate::Grows => Behaviour::Puffer { period },
            _ => Behaviour::Methuselah {
                lifespan: found.world.generation.try_into().unwrap(),
                population: found.world.cells.population().try_into().unwrap(),
            },
        };
        wrong.extend((seen != entry.behaviour).then(|| format!("{}: {seen:?}", entry.title)));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_named_apgcode_is_canonical_and_each_pattern_has_its_own() {
    for (code, name) in catalogue::NAMES {
        assert_eq!(verdict(&parse(code)).apgcode.as_deref(), Some(code), "{name}");
        if catalogue::find(name).is_some() {
            assert_eq!(verdict(&built_in(name)).apgcode.as_deref(), Some(code), "{name}");
        }
    }
}

#[test]
fn speeds_are_said_as_people_say_them() {
    for (name, speed) in [
        ("glider", "c/4 diagonal"),
        ("lwss", "c/2 orthogonal"),
        ("weekender", "2c/7 orthogonal"),
        ("seeds-moon", "c orthogonal"),
    ] {
        assert_eq!(verdict(&built_in(name)).speed().unwrap(), speed);
    }
}

#[test]
fn every_engine_finds_the_r_pentominos_end_and_its_six_gliders() {
    for engine in EngineKind::ALL {
        let found = verdict_on(&built_in("r-pentomino"), engine, 5000);
        assert_eq!(
            (found.fate, found.world.generation, found.objects.unwrap()["xq4_153"]),
            (Fate::Stabilises, 1103u32.into(), 6),
            "{engine:?}"
        );
    }
}

#[test]
fn a_glider_on_its_way_to_a_block_has_not_settled() {
    let (glider, block) = (built_in("glider"), built_in("block").cells.moved(&Point::new(3000, 3000)));
    let world = Document { cells: glider.cells.overlaid(&block), ..glider };
    assert_eq!(verdict_on(&world, EngineKind::Auto, 5000).fate, Fate::Undecided);
    assert!(verdict(&world).world.generation > 11_900u32.into());
}

#[test]
fn a_glider_on_a_torus_comes_home() {
    let found = verdict(&Document { cells: built_in("glider").cells, ..blank("B3/S23:T7,5") });
    assert_eq!((found.fate, found.period, found.apgcode), (Fate::Oscillator, Some(140), None));
}

#[test]
fn growth_is_said_to_be_inferred() {
    let found = verdict(&built_in("gosper-gun"));
    assert_eq!((found.fate, found.growth()), (Fate::Grows, Some("linear")));
    assert!(found.describe()[0].1.as_ref().unwrap().contains("inferred"));
}
