//! Keeping a device fed, and surviving one that fails.

use super::desk::Desk;
use super::*;
use crate::ErrorKind;
use crate::device::{self, shaders};
use crate::engine::gpu::{Target, tune};
use crate::engine::{EngineKind, Start, View};
use crate::error::Result;
use crate::session::{Command, Event, OnWorld, Time};
use std::time::Duration;

const SMALL_BLOCKS: &str = "128x32,k12,r7";

#[test]
fn two_submissions_are_in_flight_on_a_torus_and_on_the_plane() {
    for (rule, skip) in [("B3/S23:T512,512", false), ("B3/S23:T512,512", true), ("B2/S", true)] {
        // lavapipe holds a submission until the one before has run, so by itself it is never seen to be behind.
        let gpu = GPU.apart();
        let world = soup(rule, 1);
        gpu.sabotage.slow.store(true, std::sync::atomic::Ordering::Relaxed);
        let mut engine = gpu_with(&gpu, Setup { skip, ..setup(&world) }, SMALL_BLOCKS);
        engine.write(&world.cells.bounds().unwrap(), &world.cells).unwrap();
        // On the plane this takes in several surveys, new tiles and a larger atlas.
        for call in 1..=40 {
            engine.advance(&12u8.into(), &Budget::default().at_most(Duration::ZERO)).unwrap();
            assert_eq!(engine.in_flight(), call.min(2), "{rule} at generation {}", engine.generation());
        }
        engine.finish().unwrap();
        assert_eq!(engine.in_flight(), 0);
        assert!(engine.read(None).unwrap() == run(&mut *cpu(&world), engine.generation().try_into().unwrap()));
    }
}

/// Loads a world that grows, steps it, and then edits it between further steps.
fn eventful_run(engine: &mut dyn Engine, world: &Document) -> Result<Pattern> {
    engine.write(&world.cells.bounds().unwrap(), &world.cells)?;
    engine.advance(&108u8.into(), &Budget::default())?;
    for side in [9, 5, 7, 3] {
        engine.write(&Rect::centred(side, side), &Pattern::default())?;
        engine.advance(&12u8.into(), &Budget::default())?;
    }
    engine.read(None)
}

/// Makes the first, the second and each later use of a fuse go off in turn. `judge` is given each outcome.
fn with_each_fault(
    rule: &str,
    shape: &str,
    fuse: fn(&Gpu) -> &device::Fuse,
    mut judge: impl FnMut(Result<()>, &mut dyn Engine, &Document),
) {
    let world = soup(rule, 1);
    let expected = eventful_run(&mut *cpu(&blank(rule)), &world).unwrap();
    for use_number in 1.. {
        let gpu = GPU.apart();
        let mut engine = gpu_with(&gpu, setup(&world), shape);
        fuse(&gpu).set(use_number);
        let outcome = eventful_run(&mut engine, &world);
        let outcome = outcome.map(|cells| assert!(cells == expected, "{rule}: fault {use_number} changed cells"));
        if fuse(&gpu).is_set() {
            assert!(outcome.is_ok() && use_number > 8, "{rule}: {outcome:?} after {use_number}");
            return;
        }
        judge(outcome, &mut engine, &world);
    }
}

fn assert_caught(outcome: Result<()>, engine: &mut dyn Engine, world: &Document) {
    let view = View::around(&Rect::centred(9, 9), &world.grid, 0).within(&world.grid);
    let far = Rect::sized(&Point::new(1 << 20, 0), 1, 1);
    let later = [engine.read(Some(&far)).map(drop), engine.stats().map(drop), engine.rasterise(&view).map(drop)];
    for error in [outcome, engine.finish()].into_iter().chain(later).map(Result::unwrap_err) {
        assert!(error.kind() == ErrorKind::Failed && error.to_string().contains("did not run"), "{error}");
    }
}

#[test]
fn a_pass_that_did_not_run_is_caught() {
    for (rule, shape) in [("B3/S23:T131,66", SMALL_TILES), ("B3/S23", SMALL_BLOCKS)] {
        with_each_fault(rule, shape, |gpu| &gpu.sabotage.dispatch, assert_caught);
    }
}

#[test]
fn any_submission_that_did_not_run_is_caught() {
    for rule in ["B3/S23:T131,66", "B2/S"] {
        with_each_fault(rule, SMALL_TILES, |gpu| &gpu.sabotage.submission, assert_caught);
    }
}

#[test]
fn memory_refused_at_any_moment_gives_the_right_cells_or_none() {
    let mut unnoticed = 0;
    let mut survived = 0;
    let judge = |outcome: Result<()>, engine: &mut dyn Engine, world: &Document| {
        // Only a growth that is tried again at the size needed hides a refusal.
        let Err(error) = outcome else { return unnoticed += 1 };
        assert!(error.to_string().contains("out of memory"), "{error}");
        let generation = u64::try_from(engine.generation()).unwrap();
        if error.kind() == ErrorKind::Failed {
            assert!(engine.read(None).is_err() && engine.advance(&1u8.into(), &Budget::default()).is_err());
        } else if (1..108).contains(&generation) {
            assert!(run(engine, 120 - generation) == run(&mut *cpu(world), 120), "at {generation}");
            survived += 1;
        }
    };
    with_each_fault("B2/S", SMALL_TILES, |gpu| &gpu.sabotage.allocation, judge);
    assert!(unnoticed > 0 && survived > 0, "{unnoticed} and {survived}");
}

#[test]
fn a_lost_device_is_an_error_that_says_so() {
    let gpu = Gpu::open(None).unwrap();
    let world = soup("B3/S23:T200,200", 1);
    let mut engine = filled(gpu_with(&gpu, setup(&world), SMALL_TILES), &world);
    run(&mut *engine, 12);
    gpu.device.destroy();
    for error in [engine.advance(&12u8.into(), &Budget::default()).unwrap_err(), engine.read(None).unwrap_err()] {
        assert!(error.kind() == ErrorKind::Failed && error.to_string().contains("device was lost"), "{error}");
    }
}

/// Options with room for one 1024² world, and not for two.
fn room_for_one() -> Options {
    Options { budget: within(450_000), shape: SMALL_TILES.parse().ok(), ..options().with_engine(EngineKind::Gpu) }
}

#[test]
fn every_world_on_a_device_counts_towards_its_ceiling() {
    let options = room_for_one();
    let start = Start::from(soup("B3/S23:T1024,1024", 1));
    let runner = || crate::engine::Runner::new(&start, &options, &0u8.into());
    let first = runner().unwrap();
    let refusal = runner().err().unwrap();
    assert!(refusal.kind() == ErrorKind::Limit && refusal.is_crowded(), "{refusal}");
    drop(first);
    assert_eq!(options.gpu().unwrap().held(), 0);
    assert!(runner().is_ok());
}

#[test]
fn going_back_needs_room_for_one_world_only() {
    let world = soup("B3/S23:T1024,1024", 1);
    let mut desk = Desk::with(world.clone(), &room_for_one());
    let mut judge = cpu(&world);
    let eleventh = run(&mut *judge, 11);
    let twelfth = run(&mut *judge, 1);
    let steps = [
        (Time::GoTo(12u8.into()).into(), &twelfth),
        (Time::Back.into(), &eleventh),
        (Time::Reset.into(), &world.cells),
        (Command::Undo, &eleventh),
        (OnWorld::SetEngine(EngineKind::Gpu).into(), &eleventh),
    ];
    for (command, expected) in steps {
        assert!(desk.ask(command).cells == *expected && desk.status().engine == EngineKind::Gpu);
    }
    assert!(!desk.heard(|event| matches!(event, Event::Failed(_))));
}

#[test]
fn a_released_world_never_passes_for_an_empty_one() {
    let gpu = GPU.apart();
    let world = soup("B3/S23:T1024,1024", 1);
    let mut engine = filled(gpu_with(&gpu, setup(&world), SMALL_TILES), &world);
    engine.release().unwrap();
    assert!(gpu.held() < 10_000 && engine.read(None).is_err() && engine.stats().is_err());
}

#[test]
fn a_discrete_card_has_a_ceiling_wherever_its_driver_keeps_none() {
    let cards = tempfile::tempdir().unwrap();
    let folder = cards.path().join("card1/device");
    std::fs::create_dir_all(&folder).unwrap();
    for (name, text) in [("vendor", "0x1002\n"), ("device", "0x73bf\n"), ("mem_info_vram_total", "16000000000\n")] {
        std::fs::write(folder.join(name), text).unwrap();
    }
    let ceiling = |device_type, vendor, backend| {
        let info = wgpu::AdapterInfo { device_type, vendor, device: 0x73bf, backend, ..GPU.info.clone() };
        device::default_ceiling(&info, 3_000_000, cards.path())
    };
    use wgpu::{Backend::*, DeviceType::*};
    assert_eq!([ceiling(DiscreteGpu, 0x1002, Vulkan), ceiling(DiscreteGpu, 0x1002, Gl)], [14_400_000_000; 2]);
    assert_eq!(ceiling(DiscreteGpu, 0x10de, Vulkan), u64::MAX);
    assert_eq!([ceiling(DiscreteGpu, 0x1002, Metal), ceiling(IntegratedGpu, 0x106b, Metal)], [3_000_000; 2]);
    let host = crate::memory::default_ceiling();
    assert_eq!([ceiling(Other, 0x10de, Gl), ceiling(DiscreteGpu, 0x10de, Gl)], [host.min(2 << 30); 2]);
    assert_eq!([ceiling(IntegratedGpu, 0x1002, Vulkan), ceiling(Cpu, 0, Gl)], [host; 2]);
}

#[test]
fn a_world_that_leaves_a_card_no_headroom_is_refused_and_not_lost() {
    let gpu = GPU.as_card();
    gpu.sabotage.allocation.set(1);
    assert_eq!(gpu.check_headroom().unwrap_err().kind(), ErrorKind::Limit);
    let world = soup("B3/S23:T512,512", 1);
    assert_like_reference(&world, &[30], vec![gpu_on(&gpu, &world)]);
}

#[test]
fn steady_stepping_makes_no_buffer_and_uploads_nothing() {
    let gpu = GPU.apart();
    gpu.sabotage.slow.store(true, std::sync::atomic::Ordering::Relaxed);
    let world = soup("B3/S23:T128,64", 1);
    let mut engine = filled(gpu_with(&gpu, Setup { skip: false, ..setup(&world) }, SMALL_BLOCKS), &world);
    let mut touched_after_ten_calls = || {
        (0..10).for_each(|_| engine.advance(&12u8.into(), &Budget::default()).unwrap());
        gpu.buffers_touched()
    };
    assert_eq!(touched_after_ten_calls(), touched_after_ten_calls());
    assert!(engine.read(None).unwrap() == run(&mut *reference(&world), 240));
}

#[test]
fn an_atlas_too_large_for_one_workgroup_to_list_skips_exactly() {
    let mut world = blank("B3/S23:T8192,4160");
    let patches = (0..64).flat_map(|x| (0..130).map(move |y| (128 * x - 4090, 32 * y - 2075, 1)));
    let cells = cells(&soup("B3/S23", 2).cells).into_iter().chain(patches);
    world.cells = Pattern::from_cells(cells);
    let mut engine = filled(gpu_with(&GPU, setup(&world), SMALL_TILES), &world);
    assert!(run(&mut *engine, 1200) == run(&mut *cpu(&world), 1200));
    assert!(engine.tiles() > 8192 && engine.computed_updates().unwrap().unwrap() < 8192.0 * 4160.0 * 1100.0);
}

#[test]
fn tasks_on_one_node_take_turns_at_the_cards_that_they_may_use() {
    let driver = tempfile::tempdir().unwrap();
    let card = |bus: &str| wgpu::AdapterInfo {
        device_type: wgpu::DeviceType::DiscreteGpu,
        vendor: device::NVIDIA,
        device_pci_bus_id: bus.into(),
        ..GPU.info.clone()
    };
    let ranked = [card("c"), card("a"), card("b"), GPU.info.clone()];
    std::fs::create_dir_all(driver.path().join("gpus/b")).unwrap();
    std::fs::write(driver.path().join("gpus/b/information"), "Model: \t A card\nGPU UUID: \t GPU-12ab-34\n").unwrap();
    let taken = |visible: &str, ranked: &[wgpu::AdapterInfo]| {
        let share =
            |local_rank| device::Share { visible: visible.into(), local_rank, nvidia_driver: driver.path().into() };
        [0, 1, 2, 3].map(|local_rank| share(local_rank).own_card(ranked))
    };
    assert_eq!(taken("", &ranked), [0, 1, 2, 0]);
    assert_eq!(taken("0", &ranked), [1; 4]);
    assert_eq!(taken("2, 1,9,0", &ranked), [0, 2, 0, 2]);
    assert_eq!(taken("GPU-12ab", &ranked), [2; 4]);
    assert_eq!([taken("1", &ranked[3..]), taken("1", &[])], [[0; 4]; 2]);
}

#[test]
fn a_node_with_nvidias_driver_is_not_told_to_install_mesa() {
    let [elsewhere, nvidia] = [false, true].map(|has_driver| device::missing_adapter(has_driver).to_string());
    assert!(elsewhere.contains("mesa-vulkan-drivers"), "{elsewhere}");
    assert!(nvidia.contains("NVIDIA_DRIVER_CAPABILITIES") && !nvidia.contains("mesa"), "{nvidia}");
}

#[test]
fn intels_cards_get_shapes_for_their_fewer_registers() {
    let target = |vendor| Target::of(&wgpu::AdapterInfo { vendor, ..GPU.as_card().info });
    assert_eq!([target(0x8086), target(0x1002), target(0x10de)], [Target::IntelCard, Target::Discrete, Target::Nvidia]);
    assert!(Target::IntelCard.register_budget() < 128);
    let world = soup("B3/S23:T300,280", 1);
    assert_like_reference(&world, &[40], vec![super::shapes::as_on(&GPU, Target::IntelCard, 65_536, true, &world)]);
}

#[test]
fn the_power_preference_puts_an_integrated_gpu_first_and_never_a_cpu() {
    use wgpu::{DeviceType::*, PowerPreference::*};
    let order = |preference| {
        let mut kinds = [Cpu, IntegratedGpu, DiscreteGpu];
        kinds.sort_by_key(|&device_type| {
            device::rank(&wgpu::AdapterInfo { device_type, ..GPU.info.clone() }, preference)
        });
        kinds
    };
    assert_eq!(order(Some(LowPower)), [IntegratedGpu, DiscreteGpu, Cpu]);
    assert_eq!([order(Some(HighPerformance)), order(Option::None)], [[DiscreteGpu, IntegratedGpu, Cpu]; 2]);
}

#[cfg(target_os = "linux")]
#[test]
fn an_adapter_that_fails_gives_way_to_the_next_unless_it_was_named() {
    let instance = device::instance(None);
    let only_gl = |adapter: &wgpu::Adapter| match adapter.get_info().backend {
        wgpu::Backend::Gl => Ok("gl"),
        other => Err(crate::Error::failed(format!("{other:?} failed"))),
    };
    assert_eq!(device::first_that_opens(&instance, None, only_gl).unwrap().unwrap(), "gl");
    assert_eq!(
        device::first_that_opens(&instance, Some("0"), only_gl).unwrap().unwrap_err().to_string(),
        "Vulkan failed"
    );
}

#[test]
fn a_shape_that_does_not_compile_is_passed_over_by_the_tuner() {
    let gpu = GPU.apart();
    let world = blank("B3/S23:T64,64");
    let task = Task::full(world.rule, world.grid, false);
    gpu.sabotage.compilation.set(1);
    let found = tune::trial(&gpu, &task, &Budget::default().at_most(Duration::ZERO), &Default::default());
    assert!(found.unwrap().shape != Target::of(&gpu.info).shape(&task) && !gpu.sabotage.compilation.is_set());
}

#[test]
fn a_busy_window_tunes_its_rule_and_its_cells_stay_right() {
    let world = soup("B36/S23:T200,100", 1);
    let mut desk = Desk::with(world.clone(), &options().with_engine(EngineKind::Gpu));
    desk.session.machine.tuner.patience = Duration::ZERO;
    desk.session.machine.tuner.length = Duration::ZERO;
    let mut found = desk.ask(Time::StepOne);
    assert!(desk.heard(|event| matches!(event, Event::Notice(notice) if notice.contains("tuning"))));
    while desk.session.machine.tuner.turn().is_some() {
        found = desk.ask(Time::StepOne);
    }
    assert!(found.cells == run(&mut *cpu(&world), found.generation.try_into().unwrap()));
}

#[test]
fn new_layouts_frames_and_engines_render_no_shader_again() {
    // A device of its own, since a full cache is emptied.
    let gpu = Gpu::open(None).unwrap();
    let world = built_in("glider");
    let journey = || {
        let mut engine = filled(gpu_with(&gpu, setup(&world), SMALL_BLOCKS), &world);
        for stride in [500, 7] {
            run(&mut *engine, stride);
            engine.draw(&View::around(&Rect::centred(999, 999), &world.grid, 5)).unwrap();
        }
        shaders::RENDERED.get()
    };
    let rendered = journey();
    assert!((1..15).contains(&rendered) && journey() == rendered, "{rendered}");
}

#[test]
fn a_huge_and_nearly_empty_grid_takes_memory_only_where_there_is_life() {
    for suffix in topologies(100_000, 100_001).into_iter().chain(["T2000000000,2000000000".into()]) {
        let gpu = GPU.apart();
        let mut world = blank(&format!("B3/S23:{suffix}"));
        // One glider leaves by the bottom edge, and one by the right, near the corner.
        let corner = world.grid.rect().unwrap().far_corner();
        let glider = |x, y| built_in("glider").cells.moved_to(&corner.plus(&Point::new(x, y)));
        world.cells = glider(-300, -20).overlaid(&glider(-30, -150));
        let mut engine = filled(gpu_with(&gpu, setup(&world), SMALL_TILES), &world);
        assert!(run(&mut *engine, 1200) == run(&mut *reference(&world), 1200), "{suffix}");
        assert!(gpu.held() < 1 << 20, "{suffix}: {} bytes", gpu.held());
    }
}

#[test]
fn a_grid_that_fills_up_changes_to_having_every_tile() {
    for suffix in ["T1280,960", "K1101*+1,900"] {
        let mut world = blank(&format!("B2/S:{suffix}"));
        world.cells = soup("B2/S", 4).cells.moved_to(&world.grid.anchor());
        let mut engine = gpu(&world);
        run(&mut *engine, 12);
        let few = engine.tiles();
        assert!(run(&mut *engine, 588) == run(&mut *cpu(&world), 600) && engine.tiles() > 2 * few, "{suffix}");
    }
}
