//! One suite for every engine: the reference engine's cells, whatever the size, rule, edge or way of asking.

use super::*;
use crate::engine::{EngineKind, Runner, View};
use num_bigint::BigUint;
use proptest::prelude::*;
use std::time::Duration;

/// Sizes on both sides of every word, texel and tile boundary, and tiny ones.
fn side() -> impl Strategy<Value = u64> {
    prop_oneof![1..20u64, (1..9u64, 0..3u64).prop_map(|(words, off)| 32 * words + off - 1), 20..300u64]
}

fn life_like() -> impl Strategy<Value = String> {
    let list =
        |mask: u32| (0..9).filter(|count| mask >> count & 1 == 1).map(|count| count.to_string()).collect::<String>();
    (0..512u32, 0..512u32).prop_map(move |(birth, survival)| format!("B{}/S{}", list(birth), list(survival)))
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn life_matches_on_any_size_topology_and_step_count(w in side(), h in side(), edge in 0..10usize, seed: u64, strides in prop::collection::vec(0..30u64, 3)) {
        let world = soup(&format!("B3/S23:{}", topologies(w, h)[edge]), seed);
        assert_like_reference(&world, &strides, engines_and_shapes(&world));
    }
}

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn any_life_like_rule_matches(rule in life_like(), w in side(), h in side(), seed: u64, stride in 12..30u64) {
        let world = soup(&format!("{rule}:T{w},{h}"), seed);
        assert_like_reference(&world, &[stride, 1], engines_and_shapes(&world));
    }

    #[test]
    fn skipping_changes_no_cell_through_edits_and_odd_strides(edge in 0..10usize, w in 380..450u64, seed: u64, strides in prop::collection::vec(1..200u64, 5)) {
        // Patches of soup in an empty grid leave most tiles asleep, and send gliders over the edges.
        let mut world = blank(&format!("B3/S23:{}", topologies(w, 200)[edge]));
        let grid = world.grid.rect().unwrap();
        let patch = |index: u64| {
            let at = Point::new(split_mix(seed, index) % w, split_mix(seed, index + 99) % 200).plus(&grid.corner());
            let area = Rect::sized(&at, 20, 20).intersection(&grid).unwrap();
            (half_soup(seed).pattern(area.span_from(&Point::default()), &Budget::default()).unwrap(), area)
        };
        world.cells = patch(0).0.overlaid(&patch(1).0);
        let unskipping = Setup { skip: false, ..setup(&world) };
        let mut all = engines_and_shapes(&world);
        all.extend([filled(CpuEngine::new(unskipping.clone()).unwrap(), &world), filled(gpu_with(&GPU, unskipping, SMALL_TILES), &world)]);
        let mut judge = reference(&world);
        for (stride, index) in strides.into_iter().zip(2..) {
let expected = run(&mut *judge, stride);
let (edit, area) = patch(index);
            for engine in &mut all {
                prop_assert!(run(&mut **engine, stride) == expected, "{:?} at {}", engine.kind(), engine.generation());
            }
            all.iter_mut().chain([&mut judge]).filter(|_| index % 2 == 0).for_each(|engine| engine.write(&area, &edit).unwrap());
        }
    }

    #[test]
    fn areas_are_written_read_and_rasterised_alike(rule in prop::sample::select(vec!["B3/S23", "345/2/4", "B3/S23:T300,170", "345/2/4:C131,200"]), x in -60..40i64, y in -60..40i64, seed: u64) {
        let world = soup(rule, seed);
        let area = Rect::new(x, y, x + 24, y + 44);
        let edit = soup(rule, !seed).cells.cropped(&area);
        let mut judge = reference(&world);
        judge.write(&area, &edit).unwrap();
        let expected = run(&mut *judge, 5);
        for mut engine in engines_and_shapes(&world) {
            engine.write(&area, &edit).unwrap();
            prop_assert!(run(&mut *engine, 5) == expected);
            prop_assert!(engine.read(Some(&area)).unwrap() == expected.cropped(&area));
            for scale in 0..=12 {
                let view = View { corner: Point::new((x >> scale) - 1, (y >> scale) - 1), scale, width: 90, height: 70 }.within(&world.grid);
                prop_assert!(engine.rasterise(&view).unwrap() == judge.rasterise(&view).unwrap(), "{:?} at scale {scale}", engine.kind());
            }
        }
    }
}

#[test]
fn every_rule_family_matches_on_every_topology() {
    for (rule, seed) in FAMILIES.into_iter().zip(0..) {
        let (w, h) = [(131, 66), (64, 33), (5, 8)][seed as usize % 3];
        for suffix in topologies(w, h) {
            let world = soup(&format!("{rule}:{suffix}"), seed);
            assert_like_reference(&world, &[1, 25], engines_and_shapes(&world));
        }
    }
}

#[test]
fn every_rule_family_matches_on_infinite_grids() {
    for rule in FAMILIES {
        let world = soup(rule, 7);
        assert_like_reference(&world, &[1, 34, 64], engines_and_shapes(&world));
    }
    for rule in ["B3/S23:T0,12", "B2/S:T0,70", "B2/S:T131,0", "B2/S:T128,0", "B2/S:P0,33", "345/2/4:P65,0"] {
        let world = soup(rule, 7);
        assert_like_reference(&world, &[3, 250, 100], engines_and_shapes(&world));
    }
}

#[test]
fn every_vector_path_of_this_machine_matches() {
    for world in ["B3/S23", "B3/S23:P200,131", "B2-a/S12", "345/2/4"].map(|rule| soup(rule, 3)) {
        let flat = levels().into_iter().map(|level| filled(CpuEngine::at_level(setup(&world), level).unwrap(), &world));
        let hashing = levels().into_iter().filter(|_| EngineKind::HashLife.runs(&world.rule, &world.grid));
        let hashed = hashing.map(|level| HashLifeEngine::at_level(setup(&world), level).unwrap());
        assert_like_reference(&world, &[49], flat.chain(hashed.map(|engine| filled(engine, &world))).collect());
    }
}

#[test]
fn threads_share_a_pass_without_changing_it() {
    let world = soup("B3/S23:T1000,900", 5);
    let mut engine = CpuEngine::new(setup(&world)).unwrap();
    // Three threads, however many cores there are.
    engine.threads = 3;
    engine.write(&world.cells.bounds().unwrap(), &world.cells).unwrap();
    assert!(run(&mut engine, 25) == run(&mut *reference(&world), 25));
    assert_eq!(engine.most_shares(), 3);
}

#[test]
fn a_grid_of_16385_rows_matches() {
    let world = soup("B3/S23:T3,16385", 5);
    assert_like_reference(&world, &[17], engines_and_shapes(&world));
}

#[test]
fn settled_tiles_are_really_skipped() {
    let world = Document { cells: built_in("gosper-gun").cells, ..blank("B3/S23:T2048,2048") };
    for mut engine in engines(&world) {
        run(&mut *engine, 1200);
        let computed = engine.computed_updates().unwrap().unwrap();
        assert!(computed < 2048.0 * 2048.0 * 1200.0 / 20.0, "{:?} computed {computed}", engine.kind());
    }
}

#[test]
fn odd_remainders_on_ash_keep_its_phase() {
    let mut world = soup("B3/S23:T390,130", 2);
    world.cells = run(&mut *cpu(&world), 6000);
    assert_like_reference(&world, &[120, 1, 24, 5, 7, 36, 13], engines_and_shapes(&world));
}

#[test]
fn memory_follows_the_life_and_not_the_bounding_box() {
    let glider = built_in("glider");
    let world = Document {
        cells: glider.cells.overlaid(&glider.cells.moved(&Point::new(1i64 << 50, -(1i64 << 40)))),
        ..glider
    };
    for mut engine in engines(&world) {
        assert!(run(&mut *engine, 20_000) == world.cells.moved(&Point::new(5000, 5000)));
        // HashLife also remembers each step of the way, at each of its fifty levels.
        let most = if engine.kind() == EngineKind::HashLife { 4e6 } else { 3e5 };
        assert!((1.0..most).contains(&engine.bytes()), "{:?} holds {} bytes", engine.kind(), engine.bytes());
    }
}

#[test]
fn every_engine_seeds_the_same_soup() {
    for (rule, area) in [("B3/S23:T301,67", Rect::centred(301, 67)), ("B3/S23", Rect::new(-77, -5, 200, 90))] {
        for soup in [0.0, 0.3, 0.5, 1.0].map(|density| Soup::new(u64::MAX - 5, density).unwrap()) {
            for mut engine in engines_and_shapes(&blank(rule)).into_iter().chain([reference(&blank(rule))]) {
                engine.fill_plain(&area, &soup).unwrap();
                assert!(
                    engine.read(None).unwrap()
                        == soup.pattern(area.span_from(&Point::default()), &Budget::default()).unwrap(),
                    "{:?}",
                    engine.kind()
                );
            }
        }
    }
}

#[test]
fn a_soup_is_the_function_that_the_manual_states() {
    // A cell at a time, from the words of docs/formats.md.
    let mix = |z: u32| {
        [(16, 0x7feb352d), (15, 0x846ca68b), (16, 1)]
            .iter()
            .fold(z, |z, &(shift, factor)| (z ^ z >> shift).wrapping_mul(factor))
    };
    let key = |seed: u64, place: u64| {
        let start = seed.wrapping_add((place + 1).wrapping_mul(0x9e3779b97f4a7c15));
        [(30, 0xbf58476d1ce4e5b9), (27, 0x94d049bb133111eb), (31, 1)]
            .iter()
            .fold(start, |z, &(shift, factor)| (z ^ z >> shift).wrapping_mul(factor))
    };
    let alive = |seed: u64, density: f64, x: i64, y: i64| {
        let coin = |place: u64| {
            let low = key(seed, place) as u32;
            let high = (key(seed, place) >> 32) as u32;
            mix(mix(mix(y as u32 ^ low).wrapping_add((x >> 5) as u32)) ^ mix((y as u32).wrapping_add(high))) >> (x & 31)
                & 1
        };
        (0..16).map(|place| (1 - coin(place)) << place).sum::<u32>() < (density * 65536.0).round() as u32
    };
    let area = Rect::centred(70, 9).span_from(&Point::default());
    for (seed, density) in [(1, 0.5), (u64::MAX, 0.3), (7, 0.99)] {
        let expected: Vec<_> =
            area.points().filter(|&(x, y)| alive(seed, density, x, y)).map(|(x, y)| (x, y, 1)).collect();
        assert_eq!(cells(&Soup::new(seed, density).unwrap().pattern(area, &Budget::default()).unwrap()), expected);
    }
}

#[test]
fn a_soup_thins_out_as_published() {
    let world = blank("B3/S23:T2048,2048");
    let mut engine = cpu(&world);
    engine.fill_plain(&Rect::centred(2048, 2048), &half_soup(1)).unwrap();
    for (stride, density) in [(0, 0.5), (1, 35.0 / 128.0), (9, 0.200), (90, 0.094), (900, 0.0433), (14_000, 0.0287)] {
        let found = u64::try_from(run(&mut *engine, stride).population()).unwrap() as f64 / 2048.0 / 2048.0;
        assert!((found - density).abs() < 0.0015, "{found} at generation {}", engine.generation());
    }
}

#[test]
fn a_spent_budget_returns_early_and_the_run_resumes() {
    for world in [soup("B3/S23:T700,500", 1), soup("B3/S23", 1)] {
        let expected = run(&mut *cpu(&world), 1000);
        // A tiny speed makes the GPU engine split each pass into many submissions.
        let split =
            GpuEngine::new(&GPU, setup(&world), Tuning { shape: SMALL_TILES.parse().unwrap(), speed: 4e7 }).unwrap();
        for mut engine in engines_and_shapes(&world).into_iter().chain([filled(split, &world)]) {
            let mut calls = 0;
            while *engine.generation() < BigUint::from(1000u32) {
                engine.advance(&(1000u32 - engine.generation()), &Budget::default().at_most(Duration::ZERO)).unwrap();
                calls += 1;
            }
            assert!(calls > 1 && engine.read(None).unwrap() == expected, "{:?} took {calls} calls", engine.kind());
        }
    }
}

#[test]
fn running_out_of_memory_leaves_a_whole_generation() {
    let world = soup("B2/S", 1);
    let tight = Setup { budget: within(1 << 20), ..setup(&world) };
    let limited = [
        filled(CpuEngine::new(tight.clone()).unwrap(), &world),
        filled(gpu_with(&GPU.apart(), tight, SMALL_TILES), &world),
    ];
    for mut engine in limited {
        let error = engine.advance(&100_000u32.into(), &Budget::default()).unwrap_err();
        assert!(error.to_string().contains("out of memory"), "{error}");
        assert!(engine.read(None).unwrap() == run(&mut *cpu(&world), engine.generation().try_into().unwrap()));
    }
}

#[test]
fn verify_names_the_one_wrong_cell_and_its_generation() {
    use crate::analysis::verify::{Mismatch, verify};
    use crate::engine::{Raster, Stats};
    use crate::error::Result;

    /// Brings one far cell to life in generation 23.
    struct Faulty(Box<dyn Engine>);
    impl Drawable for Faulty {
        fn setup(&self) -> &Setup {
            self.0.setup()
        }

        fn rasterise(&mut self, view: &View) -> Result<Raster> {
            self.0.rasterise(view)
        }
    }

    impl Engine for Faulty {
        fn kind(&self) -> EngineKind {
            self.0.kind()
        }
        fn advance(&mut self, _: &BigUint, budget: &Budget) -> Result<()> {
            self.0.advance(&1u8.into(), budget)?;
            let wrong = Pattern::from_cells([(500, -9, 1)]);
            if *self.generation() == 23u8.into() { self.0.write(&wrong.bounds().unwrap(), &wrong) } else { Ok(()) }
        }
        fn write(&mut self, area: &Rect, cells: &Pattern) -> Result<()> {
            self.0.write(area, cells)
        }
        fn fill_plain(&mut self, area: &Rect, soup: &Soup) -> Result<()> {
            self.0.fill_plain(area, soup)
        }
        fn limit(&mut self, budget: Budget) {
            self.0.limit(budget)
        }
        fn bytes(&self) -> f64 {
            self.0.bytes()
        }
        fn read_within(&mut self, area: Option<&Rect>, budget: &Budget) -> Result<Pattern> {
            self.0.read_within(area, budget)
        }
        fn measure(&mut self, planes: usize) -> Result<Stats> {
            self.0.measure(planes)
        }
    }

    // Under this rule a lone cell lives on, so the fault is still there when the engines are next compared.
    let start = soup("B3/S023", 1).into();
    let sound = |start: &_, _| Runner::new(start, &options().with_engine(EngineKind::Gpu), &0u8.into());
    let faulty = |start: &_, budget| Ok(sound(start, budget)?.tampered(|engine| Box::new(Faulty(engine))));
    assert_eq!(verify(&start, 60, &sound, &Budget::default(), &mut |_| ()).unwrap(), None);
    let caught = verify(&start, 60, &faulty, &Budget::default(), &mut |_| ()).unwrap();
    assert_eq!(caught, Some(Mismatch { generation: 23u8.into(), cell: Point::new(500, -9), expected: 0, found: 1 }));
}
