//! The census: what it counts, and that neither the engine nor the cuts change it.

use super::*;
use crate::analysis::census::{Census, Settings};
use crate::analysis::{Limits, count_soups, identify, objects_now};
use crate::engine::EngineKind;
use crate::geom::Span;
use crate::rule::Orientation;
use crate::soup::Symmetry;
use crate::source::Request;

fn settings() -> Settings {
    Settings {
        rule: "B3/S23".into(),
        seed: 1,
        width: 16,
        height: 16,
        density: 0.5,
        symmetry: "C1".into(),
        max_generations: 100_000,
        root: None,
    }
}

fn census(settings: Settings, soups: std::ops::Range<u64>, engine: EngineKind) -> Census {
    let mut census = Census::new(settings, 0..0);
    count_soups(&mut census, soups, &options().with_engine(engine), &mut |_| Ok(()), &|_| ()).unwrap();
    census
}

#[test]
fn auto_tries_a_card_and_counts_the_same_whether_or_not_that_fails() {
    let expected = serde_json::to_string(&census(settings(), 0..1100, EngineKind::Cpu)).unwrap();
    for fault in [None, Some(1), Some(30)] {
        let (options, card) = with_card();
        card.sabotage.submission.set(fault.unwrap_or(0));
        let notices = std::cell::RefCell::new(Vec::new());
        let mut found = Census::new(settings(), 0..0);
        let notice = |text: &str| notices.borrow_mut().push(text.to_owned());
        let engine = count_soups(&mut found, 0..1100, &options, &mut |_| Ok(()), &notice).unwrap();
        assert_eq!(serde_json::to_string(&found).unwrap(), expected, "{fault:?}");
        assert!(card.buffers_touched() > 0);
        assert_eq!(notices.borrow().len(), usize::from(fault.is_some()), "{notices:?}");
        assert!(fault.is_none() || engine == EngineKind::Cpu);
    }
}

#[test]
fn a_census_shrinks_to_the_memory_that_a_card_has() {
    let (options, card) = with_card();
    let options = options.with_engine(EngineKind::Gpu);
    card.sabotage.allocation.set(1);
    let mut found = Census::new(settings(), 0..0);
    count_soups(&mut found, 0..400, &options, &mut |_| Ok(()), &|_| ()).unwrap();
    assert!(!card.sabotage.allocation.is_set());
    assert_eq!(found.objects, census(settings(), 0..400, EngineKind::Cpu).objects);
}

#[test]
fn the_commonest_objects_have_catagolues_shares() {
    let found = census(settings(), 0..20_000, EngineKind::Cpu);
    let total: u64 = found.objects.values().sum();
    let shares = [
        ("xs4_33", 30.89),
        ("xp2_7", 28.69),
        ("xs6_696", 16.37),
        ("xq4_153", 8.79),
        ("xs7_2596", 4.83),
        ("xs5_253", 4.46),
    ];
    for (code, share) in shares.into_iter().chain([("xs6_356", 3.08), ("xs4_252", 0.97), ("xs8_6996", 0.95)]) {
        assert!((100.0 * found.objects[code] as f64 / total as f64 - share).abs() < 0.3, "{code}");
    }
}

#[test]
fn the_first_200_soups_give_the_same_census_on_every_engine() {
    let expected = census(settings(), 0..200, EngineKind::Reference);
    for engine in EngineKind::fast() {
        assert_eq!(census(settings(), 0..200, engine), expected, "{engine:?}");
    }
}

/// The `hashlife` engine has none of the census's short cuts: it runs each soup whole, and leaves the rest to the sieve.
#[test]
fn the_short_cuts_change_no_count() {
    let under = |rule: &str| Settings { rule: rule.into(), max_generations: 4000, ..settings() };
    let symmetric =
        |symmetry: &str, side| Settings { symmetry: symmetry.into(), width: side, height: side, ..settings() };
    for (settings, soups) in [
        (Settings { seed: 2, ..settings() }, 1500),
        (symmetric("D8", 31), 150),
        (symmetric("C2", 32), 100),
        (Settings { width: 50, height: 7, density: 0.3, ..settings() }, 100),
        (Settings { max_generations: 333, ..settings() }, 100),
        (Settings { max_generations: 0, ..settings() }, 3),
        (Settings { density: 0.0, ..settings() }, 3),
        (under("B36/S23"), 400),
        (under("B3678/S34678"), 200),
        (under("B2/S34H"), 200),
        (under("B3/S2-i34q"), 200),
        (under("B2n3/S23-q"), 300),
    ] {
        let expected = census(settings.clone(), 0..soups, EngineKind::HashLife);
        // Each rule and size of soup has shaders of its own, which are slow to compile.
        let on_gpu = settings.rule != "B2/S34H" && settings.rule != "B3678/S34678" && settings.symmetry != "C2";
        for engine in [EngineKind::Cpu].into_iter().chain(on_gpu.then_some(EngineKind::Gpu)) {
            assert_eq!(census(settings.clone(), 0..soups, engine), expected, "{engine:?}");
        }
    }
}

/// Each of these soups sends out gliders that fly too close together to be followed one by one.
#[test]
fn convoys_change_no_count_and_no_lifespan() {
    for soup in [413, 698, 1255, 2453, 2686, 3183] {
        let one = |engine| census(settings(), soup..soup + 1, engine);
        let found = one(EngineKind::Cpu);
        assert_eq!(found, one(EngineKind::HashLife), "{soup}");
        let life = found.longest_lived[0];
        let cells = Symmetry::C1.pattern(half_soup(life.seed), Span::sized(-8, -8, 16, 16), &Budget::default());
        let world = Document { cells: cells.unwrap(), ..blank("B3/S23") };
        let fate = identify(&world, &options(), &Limits::of(100_000), &mut |_| Ok(())).unwrap();
        assert_eq!(fate.world.generation, life.generations.into(), "{soup}");
    }
}

#[test]
fn a_replicator_is_reported_with_a_seed_that_makes_one() {
    let found = census(Settings { rule: "B36/S23".into(), ..settings() }, 0..500, EngineKind::Cpu);
    let replicators = found.growers["replicator"];
    assert!(found.growers.len() == 1 && replicators.soups == found.unsettled);
    // The ends of a replicator move along a diagonal at c/6, and gliders at c/4.
    let cells =
        Symmetry::C1.pattern(half_soup(replicators.sample.seed), Span::sized(-8, -8, 16, 16), &Budget::default());
    let late = run(&mut *hashlife(&Document { cells: cells.unwrap(), ..blank("B36/S23") }), 60_000);
    let on_course =
        |&(x, y, _): &(i64, i64, u8)| (9000..10_100).contains(&x.abs()) && (9000..10_100).contains(&y.abs());
    assert!(super::cells(&late).iter().any(on_course));
}

#[test]
fn two_pulsars_that_pass_close_by_are_two_pulsars() {
    let cells = Symmetry::C1.pattern(half_soup(5571225940251170), Span::sized(-8, -8, 16, 16), &Budget::default());
    let cells = run(&mut *reference(&Document { cells: cells.unwrap(), ..blank("B3/S23") }), 200);
    let found = objects_now(&Document { cells, ..blank("B3/S23") }, &options()).unwrap().unwrap();
    assert_eq!(found["xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"], 2);
}

#[test]
fn parts_merge_into_the_whole_in_any_order_and_only_if_they_fit() {
    let torus = Settings { rule: "B36/S23:T32,32".into(), width: 32, height: 32, symmetry: "C2".into(), ..settings() };
    for settings in [settings(), torus] {
        let part = |soups| census(settings.clone(), soups, EngineKind::Cpu);
        let mut merged = part(70..100);
        [0..33, 33..70].into_iter().for_each(|soups| merged.merge(part(soups)).unwrap());
        assert_eq!(merged, part(0..100));
        assert!(merged.merge(part(99..101)).unwrap_err().to_string().contains("overlap"));
        let other = Census::new(Settings { seed: 2, ..settings.clone() }, 200..201);
        assert!(merged.merge(other).unwrap_err().to_string().contains("its seed is 2, not 1"));
    }
}

#[test]
fn kept_seeds_reproduce_their_objects_and_lifespans() {
    let found = census(settings(), 0..300, EngineKind::Cpu);
    let fate = |seed| {
        let start = Request { seed: Some(seed), size: Some((16, 16)), topology: Some(None), ..Request::default() }
            .open(None)
            .unwrap()
            .start;
        let world = start.into_document(&Budget::default()).unwrap();
        identify(&world, &options(), &Limits::of(100_000), &mut |_| Ok(())).unwrap()
    };
    for (code, sample) in &found.samples {
        assert!(fate(sample.seed).objects.unwrap().contains_key(code), "{code}");
    }
    assert_eq!(found.longest_lived.len(), 10);
    for life in &found.longest_lived {
        assert_eq!(fate(life.seed).world.generation, life.generations.into());
    }
}

#[test]
fn soups_that_never_settle_are_counted_as_such() {
    let found = census(Settings { rule: "B2/S".into(), ..settings() }, 0..5, EngineKind::Cpu);
    assert_eq!((found.soups, found.unsettled, found.objects.len()), (5, 5, 0));
}

#[test]
fn neighbours_are_counted_apart_unless_they_need_each_other() {
    for (cells, expected) in [
        ("2ob2o$2ob2o!", vec![("xs4_33", 2)]),
        ("2b3o2$o5bo$o5bo$o5bo2$2b3o!", vec![("xp2_7", 4)]),
        ("2o$o2bo$2b2o!", vec![("xs6_39c", 1)]),
        ("2o$o$3bo$2b2o!", vec![("xp2_318c", 1)]),
        (
            "#CXRLE Pos=-5,-5\nx = 10, y = 10, rule = B3/S23:T10,10\no8bo4$4b3o5$o8bo!",
            vec![("xp2_7", 1), ("xs4_33", 1)],
        ),
    ] {
        let found = objects_now(&parse(cells), &options()).unwrap().unwrap();
        assert_eq!(found.iter().map(|(code, count)| (code.as_str(), *count)).collect::<Vec<_>>(), expected);
    }
    assert_eq!(objects_now(&built_in("r-pentomino"), &options()).unwrap(), None);
}

#[test]
fn each_symmetry_has_just_its_own_orientations() {
    for (symmetry, orientations) in Symmetry::ALL.into_iter().zip([1, 2, 4, 2, 2, 4, 4, 8]) {
        for area in [Rect::centred(16, 16), Rect::centred(31, 31)] {
            let span = area.span_from(&Point::default());
            let soup = symmetry.pattern(half_soup(1), span, &Budget::default()).unwrap();
            assert!(soup == Pattern::from_cells(symmetry.cells(half_soup(1), span, span).map(|(x, y)| (x, y, 1))));
            assert_eq!(
                Orientation::all().filter(|&turn| soup.oriented(turn, &area) == soup).count(),
                orientations,
                "{symmetry:?}"
            );
        }
    }
}
