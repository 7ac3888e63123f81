//! The shapes that real GPUs are given, run on the test machine's adapters.

use super::*;
use crate::device;
use crate::engine::gpu::Target;

pub fn adapter(wanted: Option<&str>) -> wgpu::Adapter {
    device::first_that_opens(&device::instance(None), wanted, |adapter| Ok(adapter.clone())).unwrap().unwrap()
}

pub static DEFAULT_LIMITS: LazyLock<Gpu> = LazyLock::new(|| Gpu::on(&adapter(None), wgpu::Limits::default()).unwrap());
#[cfg(target_os = "linux")]
pub static GL: LazyLock<Gpu> = LazyLock::new(|| Gpu::open(Some("(Gl)")).unwrap());

static DEVICES: &[&LazyLock<Gpu>] = &[
    &GPU,
    &DEFAULT_LIMITS,
    #[cfg(target_os = "linux")]
    &GL,
];
pub const REAL: [Target; 3] = Target::REAL;

/// The GPU engine with the shape that `target` gives this world's rule and edges, on a grid of that side.
pub fn as_on(gpu: &Gpu, target: Target, side: i64, skip: bool, world: &Document) -> Box<dyn Engine> {
    let task =
        Task { rule: world.rule.clone(), grid: world.grid, size: (side, side), skip, sparse: !world.grid.is_finite() };
    let tuning = Tuning { shape: target.shape(&task), speed: 1e10 };
    filled(GpuEngine::new(gpu, Setup { skip, ..setup(world) }, tuning).unwrap(), world)
}

/// The `turn`th of the combinations of device, kind of GPU and skipping, with the shape for one of two sides.
fn in_turn(turn: usize, sides: [i64; 2], world: &Document) -> Box<dyn Engine> {
    let gpu = DEVICES[turn / 6 % DEVICES.len()];
    let side = sides[(turn / 2 + turn / 6) % 2];
    as_on(gpu, REAL[turn / 2 % 3], side, turn.is_multiple_of(2), world)
}

/// Engines with real GPUs' shapes. Each compiles its own shaders, so rules take turns at the combinations, with the
/// shapes for a small grid. With `VASTLIFE_TEST_EVERY_SHAPE` set, each rule has them all, with those for large grids.
pub fn real_shapes(world: &Document) -> Vec<Box<dyn Engine>> {
    let turn = world.rule.to_string().bytes().fold(0, |hash, byte| split_mix(hash, byte.into())) as usize % 1000;
    if std::env::var_os("VASTLIFE_TEST_EVERY_SHAPE").is_none() {
        return vec![in_turn(turn, [256; 2], world)];
    }
    (0..2 * REAL.len() * DEVICES.len()).map(|turn| in_turn(turn, [4096, 65_536], world)).collect()
}

#[test]
fn every_rule_family_matches_in_the_shapes_for_large_grids() {
    for (turn, rule) in FAMILIES.into_iter().chain(["345/2/256"]).enumerate() {
        let world = soup(&format!("{rule}:{}", topologies(270, 40)[3 * turn % 10]), 1);
        assert_like_reference(&world, &[27], vec![in_turn(5 * turn, [4096, 65_536], &world)]);
    }
}

/// Life on every topology, with a patch of soup that sends gliders over the edges while most tiles sleep.
fn assert_real_shapes_conform(gpu: &Gpu, sides: [i64; 3]) {
    for suffix in topologies(771, 540).into_iter().chain(["T1024,1024".into()]) {
        let mut world = blank(&format!("B3/S23:{suffix}"));
        world.cells = soup("B3/S23", 4).cells.moved_to(&world.grid.anchor());
        let ways = REAL.into_iter().zip(sides).flat_map(|way| [(way, true), (way, false)]);
        let subjects = ways.map(|((target, side), skip)| as_on(gpu, target, side, skip, &world));
        assert_like_reference(&world, &[108, 7], subjects.collect());
    }
}

#[test]
fn real_shapes_conform_with_and_without_skipping() {
    assert_real_shapes_conform(&GPU, [65_536, 4096, 16_384]);
}

#[test]
fn real_shapes_conform_under_default_limits() {
    assert_real_shapes_conform(&DEFAULT_LIMITS, [4096, 65_536, 4096]);
}

#[cfg(target_os = "linux")]
#[test]
fn real_shapes_conform_on_gl() {
    assert_real_shapes_conform(&GL, [4096, 4096, 16_384]);
}

#[test]
fn real_shapes_skip_what_has_settled() {
    let world = Document { cells: built_in("gosper-gun").cells, ..blank("B3/S23:T8192,8192") };
    let expected = run(&mut *reference(&world), 240);
    for (target, side) in REAL.into_iter().zip([65_536, 4096, 16_384]) {
        let mut engine = as_on(&GPU, target, side, true, &world);
        assert!(run(&mut *engine, 240) == expected, "{}", engine.kernel());
        assert!(engine.computed_updates().unwrap().unwrap() < 8192.0 * 8192.0 * 240.0 / 50.0, "{}", engine.kernel());
    }
}

#[test]
fn every_default_shape_is_valid_and_within_its_register_budget() {
    for rule in FAMILIES.into_iter().chain(["345/2/25", "345/2/256"]) {
        for grid in ["", ":T1,1", ":T300,7", ":T4096,4096", ":P100000,100000", ":S5000"] {
            let task = Options::default().task(&blank(&format!("{rule}{grid}")).into());
            for (target, sparse) in REAL.into_iter().flat_map(|target| [(target, false), (target, true)]) {
                let shape = target.shape(&Task { sparse, ..task.clone() });
                let Method::Block { rows, .. } = shape.method else { panic!("{target:?} is given {shape}") };
                let registers = shape.words() * rows * task.rule.planes() as u32;
                assert!(shape.is_valid() && registers <= target.register_budget(), "{rule}{grid}: {shape}");
            }
        }
    }
}

#[test]
fn the_default_world_fills_a_discrete_gpu() {
    let world = blank("B3/S23:T4096,4096");
    for (target, skip) in
        [Target::Nvidia, Target::Discrete].into_iter().flat_map(|target| [(target, true), (target, false)])
    {
        let task = Task::full(world.rule.clone(), world.grid, skip);
        assert!(task.invocations(&target.shape(&task)) >= 32_768.0, "{}", target.shape(&task));
    }
}

#[test]
fn shapes_read_as_they_are_written() {
    for text in ["256x256,k16,r9", "128x32,k5,r1,fused", "512x1024,k16,u4,w8"] {
        assert_eq!(text.parse::<Shape>().unwrap().checked().unwrap().to_string(), text);
    }
    for text in ["", "256x256,k16", "200x256,k16,r9", "256x256,k16,r9,other", "128x32,k8,u2,w64,fused"] {
        assert!(text.parse::<Shape>().is_err(), "{text}");
    }
    for text in ["128x32,k16,r0", "128x1024,k16,r1", "512x1024,k16,r8", "128x32,k17,r4", "128x32,k8,u0,w8"] {
        assert!(text.parse::<Shape>().unwrap().checked().is_err(), "{text}");
    }
}
