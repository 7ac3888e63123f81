//! The GPU engine on every shape, backend and limit, and its shaders on every shading language.

use super::*;
use crate::device::{self, shaders};
use crate::engine::gpu::{Geometry, Shape, naive::Naive, step_values, tune};
use minijinja::context;

/// Every combination of the parameters that shape the kernel's code. Height and workgroup size are constants in
/// it, so their values take turns.
fn tunable_shapes() -> Vec<Shape> {
    let mut shapes = Vec::new();
    for (depth, texels) in tune::DEPTHS.into_iter().flat_map(|depth| tune::TEXELS.map(|texels| (depth, texels))) {
        for unroll in tune::UNROLLS
            .into_iter()
            .filter(|unroll| depth % unroll == 0 && depth * texels * unroll <= tune::LARGEST_KERNEL)
        {
            for shuffle in [false, true] {
                let (height, workgroup) = (tune::HEIGHTS[shapes.len() % 6], tune::WORKGROUPS[shapes.len() / 6 % 6]);
                shapes.push(Shape { depth, texels, height, unroll, workgroup, shuffle });
            }
        }
    }
    shapes
}

fn assert_shapes_match(shuffle: bool) {
    let world = soup("B3/S23:T1100,70", 1);
    let expected = run(&mut *reference(&world), 48);
    for shape in tunable_shapes().into_iter().filter(|shape| shape.shuffle == shuffle) {
        match GpuEngine::new(&GPU, Setup { skip: false, ..setup(&world) }, Tuning { shape, speed: 1e10 }) {
            Ok(engine) => assert!(run(&mut *filled(engine, &world), 48) == expected, "{shape}"),
            // The tuner cannot choose what the device refuses.
            Err(error) => {
                assert!(shuffle && !GPU.device.features().contains(wgpu::Features::SUBGROUP), "{shape}: {error}")
            }
        }
    }
}

#[test]
fn every_shape_that_the_tuner_can_choose_matches() {
    assert_shapes_match(false);
}

#[test]
fn every_shape_that_shuffles_its_halos_matches() {
    assert_shapes_match(true);
}

#[test]
fn the_tuner_only_steps_to_shapes_that_are_tested() {
    let (tested, code) = (tunable_shapes(), |shape: &Shape| (shape.depth, shape.texels, shape.unroll, shape.shuffle));
    let guesses = [1e2, 1e6, 1e8, 1e11].map(|cells| Shape::untuned(&GPU, cells));
    let steps = tested
        .iter()
        .flat_map(|&shape| tune::neighbours(shape))
        .flatten()
        .filter(|shape| shape.depth % shape.unroll == 0);
    for shape in steps.chain(guesses) {
        assert!(tested.iter().any(|other| code(other) == code(&shape)), "{shape}");
    }
}

#[test]
fn wide_tall_and_shuffling_tiles_skip_and_cross_edges_correctly() {
    let shuffling = GPU.device.features().contains(wgpu::Features::SUBGROUP).then_some("128x32,k8,u1,w8,shuffle");
    for shape in ["256x64,k16,u4,w2", "512x128,k8,u2,w1"].into_iter().chain(shuffling) {
        for suffix in ["K1030*+1,200", "P1025,257", "S530"] {
            let mut world = blank(&format!("B3/S23:{suffix}"));
            world.cells = soup("B3/S23", 4).cells.moved_to(&world.grid.anchor());
            assert_like_reference(&world, &[300, 7], vec![filled(gpu_with(&GPU, setup(&world), shape), &world)]);
        }
    }
}

/// A short round of the conformance suite on another device.
fn assert_conforms(gpu: &Gpu) {
    let bounded = topologies(259, 70).map(|suffix| format!("B3/S23:{suffix}"));
    let others = ["B3/S23:T1,1", "B3/S23:T512,256", "B2/S", "B013/S2:T131,40", "345/2/4:C140,33", "B2/S34H:S67"];
    for rule in bounded.iter().map(String::as_str).chain(others) {
        let world = soup(rule, 9);
        let mut engine = filled(gpu_with(gpu, setup(&world), SMALL_TILES), &world);
        for scale in [0, 2, 5, 9] {
            let view = crate::engine::View::around(&Rect::centred(100, 30), &world.grid, scale).within(&world.grid);
            assert_eq!(
                engine.rasterise(&view).unwrap(),
                reference(&world).rasterise(&view).unwrap(),
                "{rule} at scale {scale}"
            );
        }
        assert_like_reference(&world, &[1, 100, 17], vec![engine]);
    }
    let mut seeded = gpu_with(gpu, setup(&blank("B3/S23:T301,67")), SMALL_TILES);
    seeded.seed(&Rect::centred(301, 67), &half_soup(1)).unwrap();
    assert!(seeded.read(None).unwrap() == half_soup(1).pattern(Rect::centred(301, 67).span_from(&Point::default())));
}

fn adapter(wanted: Option<&str>) -> wgpu::Adapter {
    device::choose(&device::instance(None), wanted, |_| true).unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn the_gl_backend_conforms() {
    let adapter = adapter(Some("(Gl)"));
    assert_conforms(&Gpu::on(&adapter, adapter.limits()).unwrap());
}

#[test]
fn default_limits_are_enough() {
    assert_conforms(&Gpu::on(&adapter(None), wgpu::Limits::default()).unwrap());
}

#[test]
fn a_world_spreads_over_layers_and_several_textures() {
    let limits = wgpu::Limits { max_texture_dimension_2d: 64, max_texture_array_layers: 3, ..Default::default() };
    let (gpu, shape) = (Gpu::on(&adapter(None), limits.clone()).unwrap(), SMALL_TILES.parse().unwrap());
    assert_eq!(Geometry::new(&limits, &shape, 1, 150).banks, 4);
    for (world, strides) in [(soup("B3/S23:T1100,390", 1), [1, 29]), (soup("B2/S", 1), [50, 200])] {
        assert_like_reference(&world, &strides, vec![filled(gpu_with(&gpu, setup(&world), SMALL_TILES), &world)]);
    }
    let refused =
        GpuEngine::new(&gpu, setup(&blank("B3/S23:T4096,4096")), Tuning { shape, speed: 1e10 }).err().unwrap();
    assert!(refused.to_string().contains("exceeds the limits"), "{refused}");
}

#[test]
fn a_lost_device_is_an_error_that_says_so() {
    let (gpu, world) = (Gpu::open(None).unwrap(), soup("B3/S23:T200,200", 1));
    let mut engine = filled(gpu_with(&gpu, setup(&world), SMALL_TILES), &world);
    run(&mut *engine, 12);
    gpu.device.destroy();
    for error in [engine.advance(&12u8.into(), &Budget::default()).unwrap_err(), engine.read(None).unwrap_err()] {
        assert!(error.kind() == crate::ErrorKind::Failed && error.to_string().contains("device was lost"), "{error}");
    }
}

#[test]
fn the_baseline_shader_is_right_too() {
    let world = soup("B36/S23:T67,45", 1);
    let mut naive = Naive::new(&GPU, &setup(&world), &world.cells).unwrap();
    naive.advance(31).unwrap();
    assert_eq!(run(&mut *reference(&world), 31).population(), naive.population().unwrap().into());
}

fn translate(name: &str, source: &str) {
    use naga::back::{glsl, hlsl, msl, spv};
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    let mut validator =
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::SUBGROUP);
    let info = validator
        .subgroup_stages(naga::valid::ShaderStages::all())
        .subgroup_operations(naga::valid::SubgroupOperationSet::all())
        .validate(&module);
    let info = info.unwrap_or_else(|error| panic!("{name}: {error:?}"));
    spv::write_vec(&module, &info, &spv::Options { lang_version: (1, 3), ..Default::default() }, None).expect(name);
    msl::write_string(
        &module,
        &info,
        &msl::Options { lang_version: (2, 2), ..Default::default() },
        &Default::default(),
    )
    .expect(name);
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    hlsl::Writer::new(&mut String::new(), &options, &Default::default()).write(&module, &info, None).expect(name);
    for entry in &module.entry_points {
        let options = glsl::Options { version: glsl::Version::Desktop(450), ..Default::default() };
        let pipeline =
            glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
        glsl::Writer::new(&mut String::new(), &module, &info, &options, &pipeline, Default::default())
            .and_then(|mut writer| writer.write())
            .expect(name);
    }
}

#[test]
fn every_shader_variant_translates_to_spirv_msl_hlsl_and_glsl() {
    let small: Shape = SMALL_TILES.parse().unwrap();
    let geometry = |shape: &Shape, planes: usize, banks: usize| Geometry {
        banks,
        ..Geometry::new(&wgpu::Limits::default(), shape, planes, 1)
    };
    let step = |world: &Document, shape: &Shape, watch: bool| {
        let values = step_values(&world.rule, &world.grid, shape, false, watch);
        translate(
            &format!("step {shape} {}", world.rule_name()),
            &geometry(shape, world.rule.planes(), 1).source("step", values),
        );
    };
    for (shape, watch) in tunable_shapes().iter().flat_map(|shape| [(shape, false), (shape, true)]) {
        step(&blank("B3/S23"), shape, watch);
    }
    for (rule, suffix) in
        FAMILIES.into_iter().flat_map(|rule| ["T9,9", "P9,9", "C9,9", "S9"].map(|suffix| (rule, suffix)))
    {
        step(&blank(&format!("{rule}:{suffix}")), &small.at_depth(2), true);
    }
    for (name, _) in shaders::SOURCES.into_iter().filter(|(name, _)| *name != "step") {
        for (scale, planes, banks) in [(0, 1, 1), (0, 8, 3), (1, 1, 1), (2, 2, 1), (3, 1, 2), (4, 1, 1)] {
            let values = context! { scale, hexagons => if planes == 1 { "false" } else { "true" }, watch => scale % 2 == 0, birth => 8, survival => 12 };
            translate(name, &geometry(&small, planes, banks).source(name, values));
        }
    }
}
