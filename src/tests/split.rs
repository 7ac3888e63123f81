//! Engines made of slabs. The conformance suite also runs one on the CPU, wherever its grid can be split.

use super::*;
use crate::device::{self, Share};
use crate::engine::split::{Ability, Crew, Layout, Plan, SplitEngine, check_grid, cuts, rows_to_cut};
use crate::engine::{Runner, Start, View};
use crate::error::ErrorKind;
use crate::geom::Topology;
use crate::job::{Origin, Run, Silent};
use crate::noise::Noise;
use crate::pattern::BitRows;
use crate::source::Request;
use proptest::prelude::*;

/// So many slabs of any heights, some of them perhaps empty, with a halo that is small enough to give them rims.
fn uneven(world: &Document, slabs: usize, seed: u64) -> Plan {
    let rows = rows_to_cut(&world.grid);
    let mut cuts: Vec<i64> = (1..slabs as u64).map(|at| (split_mix(seed, at) % (rows as u64 + 1)) as i64).collect();
    cuts.extend([0, rows]);
    cuts.sort_unstable();
    let depth = [2, 3, 12, 25][(split_mix(seed, 0) % 4) as usize];
    Plan { cuts, depth, halo: depth as i64 * world.rule.range() }
}

fn worker(kind: EngineKind, world: &Document) -> Options {
    let shape = if world.rule.is_life() { SMALL_TILES } else { "128x32,k4,u2,w2" };
    let shape = Task::full(world.rule.clone(), world.grid, false).lighten(shape.parse().unwrap());
    Options {
        shape: Some(shape).filter(|_| world.noise.is_none() && kind.needs_device()),
        ..options().with_engine(kind)
    }
}

fn on_workers(workers: Vec<Options>, world: &Document, plan: Option<Plan>) -> Box<dyn Engine> {
    let crew = Crew::local(workers, &Budget::default());
    filled(SplitEngine::planned(crew, setup(world), &world.clone().into(), &0u8.into(), plan).unwrap(), world)
}

fn split(kind: EngineKind, world: &Document, slabs: usize, seed: u64) -> Box<dyn Engine> {
    on_workers((0..slabs).map(|_| worker(kind, world)).collect(), world, Some(uneven(world, slabs, seed)))
}

/// The CPU engine in two to five slabs, which the world picks.
pub fn in_some_slabs(world: &Document) -> Option<Box<dyn Engine>> {
    let seed = world.rule_name().bytes().fold(0, |hash, byte| split_mix(hash, byte.into()));
    check_grid(&world.grid).ok().map(|()| split(EngineKind::Cpu, world, 2 + seed as usize % 4, seed))
}

/// The topologies that can be split.
fn splittable(w: u64, h: u64) -> Vec<String> {
    let can_split = |suffix: &String| check_grid(&blank(&format!("B3/S23:{suffix}")).grid).is_ok();
    topologies(w, h).into_iter().filter(can_split).collect()
}

fn noisy(world: Document) -> Document {
    Document { noise: Noise::new(9, 0.8.try_into().unwrap(), 0.01.try_into().unwrap()), ..world }
}

/// Options whose adapters are these devices.
fn on_devices(devices: &[Gpu], adapter: Option<&str>) -> Options {
    let options = Options { adapter: adapter.map(String::from), shape: SMALL_TILES.parse().ok(), ..Options::default() };
    _ = options.device.set(Ok(devices[0].clone()));
    _ = options.other_devices.set(Ok(devices[1..].to_vec()));
    options
}

fn seeded(rule: &str) -> Start {
    let world = blank(rule);
    Start { soup: Some((world.grid.rect().unwrap(), half_soup(3).under(&world.rule))), ..world.into() }
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn each_row_is_owned_once_and_each_halo_row_is_sent_once(h in 1..400u64, edge in 0..7usize, slabs in 1..7usize, seed: u64) {
        let world = blank(&format!("B3/S23:{}", splittable(10, h)[edge]));
        let layout = Layout::new(uneven(&world, slabs, seed), &world.rule, &world.grid);
        let sorted = |rows: Vec<std::ops::Range<i64>>| {
            let mut rows: Vec<i64> = rows.into_iter().flatten().collect();
            rows.sort_unstable();
            rows
        };
        let owned = layout.sections.iter().flat_map(|section| section.own.clone()).collect();
        prop_assert_eq!(sorted(owned), (0..h as i64).collect::<Vec<_>>());
        for (index, section) in layout.sections.iter().enumerate() {
            let sent = layout.transfers_to(index).into_iter().map(|transfer| transfer.rows);
            prop_assert!(section.held.len() <= 2);
            prop_assert_eq!(sorted(sent.chain(section.own.clone()).collect()), sorted(section.held.clone()));
        }
    }
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn slabs_on_devices_match_at_any_size(w in 1..300u64, h in 1..260u64, edge in 0..7usize, slabs in 2..=5usize, seed: u64) {
        let world = soup(&format!("B3/S23:{}", splittable(w, h)[edge]), seed);
        assert_like_reference(&world, &[1, 30, 13], vec![split(EngineKind::Gpu, &world, slabs, seed)]);
    }

    #[test]
    fn sleeping_slabs_wake_for_what_crosses_into_them(edge in 0..7usize, h in 300..340u64, slabs in 2..=5usize, seed: u64) {
        let mut world = blank(&format!("B3/S23:{}", splittable(260, h)[edge]));
        world.cells = soup("B3/S23", seed).cells.moved_to(&world.grid.anchor());
        let plan = Plan { depth: 12, halo: 12, ..uneven(&world, slabs, seed) };
        let of_kind = |kind| on_workers(vec![worker(kind, &world); slabs], &world, Some(plan.clone()));
        let mut subjects = [EngineKind::Cpu, EngineKind::Gpu].map(of_kind);
        let mut judge = cpu(&world);
        for stride in [360, 5, 480] {
            let expected = run(&mut *judge, stride);
            prop_assert!(subjects.iter_mut().all(|engine| run(&mut **engine, stride) == expected));
        }
    }
}

#[test]
fn every_rule_family_matches_in_slabs_with_and_without_noise() {
    let families = crate::job::verify::SUITE.into_iter().map(|rule| rule.split(':').next().unwrap());
    let mut families: Vec<&str> = families.chain([MAP]).collect();
    families.dedup();
    for (rule, turn) in families.into_iter().zip(0..) {
        let (w, h) = [(70, 133), (64, 130), (33, 71)][turn as usize % 3];
        for (suffix, edge) in splittable(w, h).into_iter().zip(0..) {
            // Larger than Life has no twisted or shifted edges.
            if blank(rule).rule.fitted(blank(&format!("B3/S23:{suffix}")).grid).is_err() {
                continue;
            }
            let world = soup(&format!("{rule}:{suffix}"), turn);
            let seed = 7 * turn + edge;
            let slabs = 2 + seed as usize % 4;
            // Each rule and edge is a shader of its own, so the GPU takes turns at them.
            let kinds = [EngineKind::Cpu].into_iter().chain((edge == turn % 7 || edge == 0).then_some(EngineKind::Gpu));
            for world in [noisy(world.clone()), world].into_iter().filter(|world| world.check_noise().is_ok()) {
                let subjects = kinds.clone().map(|kind| split(kind, &world, slabs, seed));
                assert_like_reference(&world, &[1, 27], subjects.collect());
            }
        }
    }
}

#[test]
fn triangles_point_the_same_way_in_every_slab() {
    for (h, seed) in (60..68).zip(0..) {
        for edges in ["T", "P"] {
            let world = soup(&format!("R2,C2,S2,4-5,B3-4,6,NL:{edges}37,{h}"), seed);
            assert_like_reference(
                &world,
                &[9],
                (2..=5).map(|slabs| split(EngineKind::Cpu, &world, slabs, seed)).collect(),
            );
        }
    }
}

#[test]
fn tall_slabs_have_cores_that_wait_for_no_other_worker() {
    for suffix in splittable(40, 6200) {
        let world = soup(&format!("B3/S23:{suffix}"), 1);
        let even = [Ability { speed: 1.0, room: 1.0 }; 3];
        let layout =
            Layout::new(Plan::new(&world.rule, cuts(&even, rows_to_cut(&world.grid))), &world.rule, &world.grid);
        for worker in 0..3 {
            let core = layout.sections_of(worker).next().unwrap();
            let others = (0..layout.sections.len()).filter(|&other| layout.sections[other].worker != worker);
            assert!(
                others.flat_map(|other| layout.transfers_from(other)).all(|transfer| transfer.to != core),
                "{suffix}"
            );
        }
        for kind in [EngineKind::Cpu, EngineKind::Gpu] {
            let mut engine = on_workers(vec![worker(kind, &world); 3], &world, None);
            assert!(run(&mut *engine, 150) == run(&mut *cpu(&world), 150), "{suffix} on {kind:?}");
        }
    }
}

#[test]
fn slabs_seed_their_own_rows_of_the_same_soup() {
    for (rule, seed) in ["B3/S23:T200,301", "B3/S23:K130,257*", "WireWorld:P70,90"].into_iter().zip(1..) {
        let start = seeded(rule);
        let (area, soup) = start.soup.clone().unwrap();
        let expected = start.clone().into_document(&Budget::default()).unwrap().cells;
        for world in [noisy(start.document.clone()), start.document] {
            for kind in [EngineKind::Cpu, EngineKind::Gpu] {
                let mut engine = split(kind, &world, 3, seed);
                engine.fill(&area, &soup).unwrap();
                assert!(engine.read(None).unwrap() == expected, "{rule} on {kind:?}");
            }
        }
    }
}

#[test]
fn pictures_of_slabs_add_up_at_every_scale() {
    for rule in ["B3/S23:T150,2300", "345/2/4:K90,4352*", "B3/S23:C90,1031"] {
        let world = soup(rule, 5);
        let mut judge = cpu(&world);
        run(&mut *judge, 50);
        for kind in [EngineKind::Cpu, EngineKind::Gpu] {
            let mut engine = on_workers(vec![worker(kind, &world); 2], &world, None);
            run(&mut *engine, 50);
            for scale in 0..=12 {
                let view = View::around(&world.grid.rect().unwrap(), &world.grid, scale);
                let view = View { corner: Point::new(1, 1), ..view }.within(&world.grid);
                assert!(engine.rasterise(&view).unwrap() == judge.rasterise(&view).unwrap(), "{rule} {kind:?} {scale}");
            }
            let far = View { corner: Point::default(), scale: 700, width: 1, height: 1 };
            assert!(engine.rasterise(&far).unwrap().values[0] > 0);
        }
    }
}

#[test]
fn every_engine_reads_and_writes_rows_alike() {
    for world in [soup("B3/S23:T300,170", 1), soup("345/2/4:C131,200", 2), noisy(soup("B013/S2:T99,170", 3))] {
        let other = with_soup(world.clone(), 9).cells.cropped(&Rect::new(-1000, -30, 1000, 40));
        let top = world.grid.height() / 2 - 30;
        let rows = BitRows::of(&other, &world.grid, world.rule.planes(), top..top + 71).unwrap();
        assert!(rows.is_valid(world.rule.states()) && (world.rule.states() == 2 || !rows.is_valid(3)));
        let mut judge = reference(&world);
        run(&mut *judge, 13);
        judge.write_rows(&rows).unwrap();
        let expected = run(&mut *judge, 14);
        let of_kind = |kind| worker(kind, &world).build(kind, &world.clone().into(), &0u8.into()).unwrap();
        let shapes = world.noise.is_none().then(|| shapes::real_shapes(&world)).into_iter().flatten();
        for mut engine in [EngineKind::Cpu, EngineKind::Gpu].map(of_kind).into_iter().chain(shapes) {
            run(&mut *engine, 13);
            engine.write_rows(&rows).unwrap();
            assert!(run(&mut *engine, 14) == expected, "{:?}", engine.kind());
            assert_eq!(engine.read_rows(5..160).unwrap(), judge.read_rows(5..160).unwrap());
        }
    }
}

#[test]
fn slabs_follow_speed_as_far_as_memory_allows() {
    let cut = |abilities: &[(f64, f64)]| {
        cuts(&abilities.iter().map(|&(speed, room)| Ability { speed, room }).collect::<Vec<_>>(), 6400)
    };
    assert_eq!(cut(&[(1.0, 1.0), (3.0, 1.0)]), [0, 1600, 6400]);
    assert_eq!(cut(&[(1.0, 1.0), (8.0, 0.2), (3.0, 1.0)]), [0, 1280, 2560, 6400]);
    assert_eq!(cut(&[(5.0, 0.1), (1.0, 0.3)]), [0, 1600, 6400]);
}

#[test]
fn unlike_workers_are_timed_and_give_the_same_cells() {
    let world = soup("B3/S23:T256,700", 1);
    let mut engine =
        on_workers([EngineKind::Cpu, EngineKind::Gpu].map(|kind| worker(kind, &world)).into(), &world, None);
    let heights = engine.slab_heights();
    assert!(heights[0] != heights[1] && heights[0] + heights[1] == 700, "{heights:?}");
    assert!(run(&mut *engine, 100) == run(&mut *cpu(&world), 100));
}

#[test]
fn auto_splits_a_grid_that_fits_no_single_card() {
    let start = seeded("B3/S23:T4096,8192");
    let cards = [GPU.as_card().with_ceiling(5 << 20), GPU.as_card().with_ceiling(9 << 20)];
    let options = Options { shape: "256x64,k12,u2,w2".parse().ok(), ..on_devices(&cards, None) };
    let mut runner = Runner::new(&start, &options, &1_000_000u32.into()).unwrap();
    assert_eq!(runner.take_notices(), [""; 0]);
    let heights = runner.engine().slab_heights();
    assert!(heights.len() == 2 && heights[0] < heights[1], "{heights:?}");
    assert_eq!(runner.engine().adapter().unwrap(), format!("2 × {}", cards[0].name()));
    runner.advance(50u8).unwrap();
    let world = start.into_document(&Budget::default()).unwrap();
    assert!(runner.read(None).unwrap() == run(&mut *cpu(&world), 50));
    drop(runner);
    assert_eq!(cards.each_ref().map(Gpu::held), [0, 0]);
    assert!(!Runner::new(&seeded("B3/S23:T2048,2048"), &options, &1_000_000u32.into()).unwrap().is_split());
}

#[test]
fn with_several_cards_auto_reads_on_past_the_limit_of_a_whole_array() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large.pbm");
    std::fs::write(&path, "P4\n140000 140000\n").unwrap();
    let request = Request { topology: Some(Topology::Torus.into()), ..Request::default() };
    let job = Run::new(Origin::Named(Some(path), request), 8u8.into());
    let cards = [GPU.as_card(), GPU.as_card()];
    let budget = Budget::new(Some(20 << 20), Default::default());
    let refusal =
        |options: Options| job.execute(&options.with_budget(budget.clone()), &Silent).err().unwrap().to_string();
    for options in [on_devices(&cards[..1], None), on_devices(&cards, None).with_engine(EngineKind::Gpu)] {
        assert!(refusal(options).contains("an array of 140000x140000 passes the limit"));
    }
    let refusal = refusal(on_devices(&cards, None));
    assert!(refusal.ends_with("large.pbm: the file is cut short"), "{refusal}");
}

#[test]
fn a_card_that_does_not_tell_its_memory_is_asked_until_it_refuses() {
    let card = GPU.as_card();
    assert_eq!(card.free_bytes(300 << 20, u64::MAX).unwrap(), 300 << 20);
    card.sabotage.allocation.set(4);
    assert_eq!(card.free_bytes(1 << 40, u64::MAX).unwrap(), 512 << 20);
}

#[test]
fn a_device_that_fails_under_one_slab_gives_an_error_and_no_cells() {
    for submissions in [1, 2, 5, 14] {
        let devices = [GPU.apart(), GPU.apart(), GPU.apart()];
        let mut runner =
            Runner::new(&seeded("B3/S23:T300,500"), &on_devices(&devices, Some("0,0,0")), &0u8.into()).unwrap();
        devices[1].sabotage.submission.set(submissions);
        let error = runner.advance(1000u32).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Failed && error.to_string().starts_with("slab 2: the GPU device was lost"),
            "{error}"
        );
        assert_eq!([runner.read(None).err(), runner.stats().err()], [Some(error.clone()), Some(error)]);
    }
}

#[test]
fn a_list_of_adapters_is_read_as_people_type_it() {
    let named = |name: &str, device_type| wgpu::AdapterInfo { name: name.into(), device_type, ..GPU.info.clone() };
    let card = wgpu::DeviceType::DiscreteGpu;
    let found =
        [named("RTX 4090", card), named("Radeon", card), named("pipe (LLVM 15, 256 bits)", wgpu::DeviceType::Cpu)];
    let share = Share { visible: String::new(), local_rank: 0, nvidia_driver: Default::default() };
    let listed = |text: &str| device::listed(&found, text, &share).map_err(|error| error.to_string());
    for (text, indices) in [
        ("0,1", &[0, 1][..]),
        ("1, 1,0", &[1, 1, 0]),
        ("ALL", &[0, 1]),
        ("radeon,4090", &[1, 0]),
        ("LLVM 15, 256", &[2]),
    ] {
        assert_eq!(listed(text).unwrap(), indices, "{text}");
    }
    assert!(listed("0,7").unwrap_err().starts_with("no adapter matches '7'"));
    assert!(listed("0,").unwrap_err().contains("empty entry"));
}
