//! Fates against published facts, and each built-in pattern against what is said of it.

use super::*;
use crate::analysis::{Fate, GrowthKind, Limits, Verdict, common_name, identify};
use crate::catalogue::{self, Behaviour, ENTRIES};
use crate::engine::EngineKind;

fn verdict_on(world: &Document, engine: EngineKind, generations: u64) -> Verdict {
    let limits = Limits::of(generations);
    identify(world, &options().with_engine(engine), &limits, &mut |_| Ok(())).unwrap()
}

fn verdict(world: &Document) -> Verdict {
    verdict_on(world, EngineKind::Auto, 100_000)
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
        }
        let found = verdict(&world);
        let period = found.period.unwrap_or(0);
        let from_start = found.world.generation.bits() == 0;
        let (dx, dy) = found.displacement.map_or((0, 0), |(dx, dy)| (dx.unsigned_abs(), dy.unsigned_abs()));
        let seen = match found.fate {
            Fate::StillLife if from_start => Behaviour::StillLife,
            Fate::Oscillator if from_start => Behaviour::Oscillator { period },
            Fate::Spaceship if from_start => Behaviour::Spaceship { period, cells: (dx.max(dy), dx.min(dy)) },
            Fate::Grows => match found.mechanism.map(|mechanism| (mechanism.kind, mechanism.period)) {
                Some((GrowthKind::Gun, Some(period))) => Behaviour::Gun { period },
                Some((GrowthKind::Puffer, Some(period))) => Behaviour::Puffer { period },
                Some((GrowthKind::Replicator, Some(period))) => Behaviour::Replicator { period },
                other => panic!("{}: {other:?}", entry.title),
            },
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
    for &engine in EngineKind::ALL {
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
    let glider = built_in("glider");
    let block = built_in("block").cells.moved(&Point::new(3000, 3000));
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

/// The periods and speeds are those that the files' own comments give.
#[test]
fn gollys_growing_patterns_are_called_what_their_authors_call_them() {
    for (file, kind, period, speed) in [
        ("Guns/gun-p165mwss.rle", GrowthKind::Gun, Some(165), None),
        ("Rakes/forward-LWSS-rake-p90.rle", GrowthKind::Rake, Some(90), Some("c/3 orthogonal")),
        ("Rakes/c2-Cordership-rake.rle", GrowthKind::Rake, Some(240), Some("c/2 orthogonal")),
        ("Puffers/zigzag-wickstretcher.rle", GrowthKind::Puffer, Some(60), Some("c/2 orthogonal")),
        ("Breeders/rake-breeder.rle", GrowthKind::Breeder, Some(60), Some("c/2 orthogonal")),
        ("Miscellaneous/sawtooth6b.rle", GrowthKind::Sawtooth, None, None),
    ] {
        let world = parse(&std::fs::read_to_string(golly::patterns_folder().join("Life").join(file)).unwrap());
        let found = verdict_on(&world, EngineKind::Auto, 1_000_000);
        let mechanism = found.mechanism.expect(file);
        assert_eq!((mechanism.kind, mechanism.period, found.speed().as_deref()), (kind, period, speed), "{file}");
        assert_eq!(found.growth().is_none(), kind == GrowthKind::Sawtooth, "{file}");
    }
}

#[test]
fn the_kind_is_that_of_the_part_which_repeats() {
    // The left one of these guns fires c/2 ships that fall into separate sparks. The right one's are eaten.
    let guns =
        parse(&std::fs::read_to_string(golly::patterns_folder().join("Non-Totalistic/horiship-guns.rle")).unwrap());
    let sparky = Document { cells: guns.cells.cropped(&Rect::new(0, 0, 700, 400)), ..guns };
    for (world, kind) in [
        (sparky, GrowthKind::Gun),
        (golly::from_lexicon("p44mwssgun"), GrowthKind::Gun),
        (golly::from_lexicon("p690gun"), GrowthKind::Gun),
        (golly::from_lexicon("wickstretcher"), GrowthKind::Puffer),
        (golly::from_lexicon("backrake"), GrowthKind::Rake),
    ] {
        let found = verdict_on(&world, EngineKind::Auto, 20_000);
        assert_eq!(found.mechanism.map(|mechanism| mechanism.kind), Some(kind), "{}", world.cells.population());
    }
}

#[test]
fn a_stream_that_ends_by_wrecking_its_gun_is_no_growth() {
    // A glider comes back along the lane beside the stream, and takes about 8000 generations to arrive.
    let gun = built_in("gosper-gun");
    let glider = parse("3o$o$bo!").cells.moved(&Point::new(2000, 2003));
    let world = Document { cells: gun.cells.overlaid(&glider), ..gun };
    let population = |generations| run(&mut *hashlife(&world), generations).population();
    assert!(population(6000) > population(3000) && population(90_000) == population(60_000));
    assert_eq!(verdict(&world).fate, Fate::Stabilises);
}

/// The values are LifeWiki's.
#[test]
fn oscillators_and_ships_have_their_published_vitals() {
    for (name, heat, volatility, modulus, size) in [
        ("blinker", "4.0", "0.80", 1, (3, 3)),
        ("pulsar", "42.7", "0.73", 3, (15, 15)),
        ("pentadecathlon", "22.4", "1.00", 15, (16, 9)),
        ("glider", "4.0", "1.00", 2, (3, 3)),
        ("lwss", "11.0", "1.00", 2, (5, 4)),
    ] {
        let found = verdict(&built_in(name)).cycle_stats.unwrap();
        assert_eq!([format!("{:.1}", found.heat), format!("{:.2}", found.volatility)], [heat, volatility], "{name}");
        assert_eq!((found.modulus, found.size), (modulus, (u32::into(size.0), u32::into(size.1))), "{name}");
    }
}

#[test]
fn an_object_keeps_its_name_under_any_rule_in_which_it_does_the_same() {
    for (code, name) in [("xp2_7", "blinker"), ("xq4_153", "glider"), ("xp2_7e", "toad"), ("xp2_318c", "beacon")] {
        assert_eq!(common_name(code, &blank("B36/S23").rule), Some(name));
        assert_eq!(common_name(code, &blank("B2/S").rule), None);
    }
}

#[test]
fn a_cycle_is_found_if_it_just_fits_in_the_generations() {
    // The glider goes round in 4 × 101 × 103 generations, which shares next to nothing with a stride.
    let alone = Document { cells: built_in("glider").cells, ..blank("B3/S23:T101,103") };
    let found = verdict_on(&alone, EngineKind::Auto, 41_612);
    assert_eq!((found.fate, found.period), (Fate::Oscillator, Some(41_612)));
    // With a block in the corner, the bounds say little.
    let cells = built_in("glider").cells.overlaid(&built_in("block").cells.moved(&Point::new(4000, -9)));
    let found = verdict_on(&Document { cells, ..blank("B3/S23:T8999,8999") }, EngineKind::Auto, 36_000);
    assert_eq!((found.fate, found.period), (Fate::Oscillator, Some(4 * 8999)));
}

/// The gun's gliders reach the eater after about 2400 generations.
fn gun_and_far_eater(rule: &str) -> Document {
    let eater = parse("2o$obo$2bo$2b2o!").cells.moved(&Point::new(614, 600));
    Document { cells: built_in("gosper-gun").cells.overlaid(&eater), ..blank(rule) }
}

#[test]
fn growth_that_ends_within_the_budget_is_not_called_growth_on_any_grid_or_rule() {
    let found = verdict(&gun_and_far_eater("R1,C0,M0,S2..3,B3..3,NM"));
    assert_eq!((found.fate, found.period), (Fate::Oscillator, Some(30)));
    let in_a_tube = Document { cells: built_in("gosper-gun").cells, ..blank("B3/S23:P0,1200") };
    assert_ne!(verdict(&in_a_tube).fate, Fate::Grows);
}

#[test]
fn growth_is_checked_to_the_last_generation() {
    let gun = built_in("gosper-gun").cells;
    for world in [Document { cells: gun, ..blank("R1,C0,M0,S2..3,B3..3,NM") }, built_in("highlife-replicator")] {
        let found = verdict_on(&world, EngineKind::Auto, 6000);
        assert_eq!((found.fate, found.checked_to), (Fate::Grows, Some(6000u32.into())), "{}", world.rule);
    }
}

#[test]
fn a_census_of_one_world_is_what_its_fate_leaves() {
    let count = |world: Document| {
        let origin = crate::job::Origin::World(world);
        crate::job::count_world(&origin, None, None, &options(), &crate::job::Silent).unwrap().0
    };
    let machine = gun_and_far_eater("B3/S23");
    let objects = count(machine.clone());
    assert_eq!(Some(&objects), verdict(&machine).objects.as_ref());
    assert!(matches!(Vec::from_iter(&objects)[..], [(code, 1)] if code.starts_with("xp30_")), "{objects:?}");
    assert!(count(parse("x = 0, y = 0, rule = LifeHistory\n.A$2.A$3A18$12.20F!")).is_empty());
    // A glider and the eater that it is on its way to.
    assert_eq!(Vec::from_iter(count(parse("bo$2bo$3o18$20b2o$20bobo$22bo$22b2o!"))), [("xs7_178c".into(), 1)]);
}

#[test]
fn objects_can_be_counted_from_the_generation_at_which_they_have_settled() {
    let area = Rect::centred(16, 16).span_from(&Point::default());
    let cells = half_soup(8_801_035_141_453_163).pattern(area, &Budget::default()).unwrap();
    let found = verdict(&Document { cells, ..blank("Life") });
    assert!(found.objects.is_some());
    assert_eq!(crate::analysis::objects_now(&found.world, &options()).unwrap(), found.objects);
}
