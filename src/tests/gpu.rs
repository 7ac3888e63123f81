//! The GPU engine on every shape, backend and limit, and its shaders on every shading language.

use super::shapes::{DEFAULT_LIMITS, REAL, adapter};
use super::*;
use crate::device::shaders;
use crate::engine::gpu::{Geometry, Step, Target, naive::Naive, steps, tune};
use crate::rule::circuit::Gates;
use minijinja::context;

/// Every combination of the parameters that shape the strip kernel's code. Height and workgroup size are constants in
/// it, so their values take turns.
fn tunable_strips() -> Vec<Shape> {
    let mut shapes = Vec::new();
    for (depth, texels) in tune::DEPTHS.into_iter().flat_map(|depth| tune::TEXELS.map(|texels| (depth, texels))) {
        for unroll in tune::UNROLLS
            .into_iter()
            .filter(|unroll| depth % unroll == 0 && depth * texels * unroll <= tune::LARGEST_KERNEL)
        {
            let height = tune::HEIGHTS[shapes.len() % 6];
            let workgroup = tune::WORKGROUPS[shapes.len() / 6 % 6];
            shapes.push(Shape { depth, texels, height, method: Method::Strip { unroll, workgroup } });
        }
    }
    shapes
}

/// Every block that Life's circuit leaves room for. Heights, depths and gates take turns.
fn tunable_blocks() -> Vec<Shape> {
    let blocks = (1..=2).flat_map(|texels| (1..=16).map(move |rows| (texels, rows)));
    let within = blocks.filter(|(texels, rows)| (4 * texels + 1) * rows <= 100);
    let shape = |((texels, rows), turn): ((u32, u32), usize)| {
        let depth = [16, 12, 8][turn % 3];
        let method = Method::Block { rows, gates: [Gates::Plain, Gates::Fused][turn % 2] };
        let heights = tune::HEIGHTS.into_iter().cycle().skip(turn / 2);
        heights.map(|height| Shape { texels, height, depth, method }).find(Shape::is_valid).unwrap()
    };
    within.zip(0..).map(shape).collect()
}

fn assert_shapes_match(shapes: Vec<Shape>) {
    let world = soup("B3/S23:T1100,70", 1);
    let expected = run(&mut *reference(&world), 48);
    for shape in shapes {
        let engine = GpuEngine::new(&GPU, Setup { skip: false, ..setup(&world) }, Tuning { shape, speed: 1e10 });
        assert!(run(&mut *filled(engine.unwrap(), &world), 48) == expected, "{shape}");
    }
}

#[test]
fn every_strip_that_the_tuner_can_choose_matches() {
    assert_shapes_match(tunable_strips());
}

#[test]
fn every_block_that_the_tuner_can_choose_matches() {
    assert_shapes_match(tunable_blocks());
}

#[test]
fn the_tuner_only_steps_to_shapes_that_are_tested() {
    let tested = [tunable_strips(), tunable_blocks()].concat();
    let code = |shape: &Shape| match shape.method {
        Method::Strip { unroll, .. } => (shape.texels, unroll, Some(shape.depth)),
        Method::Block { rows, .. } | Method::Range { rows } => (shape.texels, rows, None),
    };
    for side in [10, 1000, 10_000, 300_000] {
        let world = blank(&format!("B3/S23:T{side},{side}"));
        let task = Task::full(world.rule, world.grid, false);
        for target in REAL.into_iter().chain([Target::Software]) {
            let steps = tested.iter().flat_map(|&shape| tune::rivals(target, &task, shape));
            for shape in steps.chain([target.shape(&task)]) {
                assert!(tested.iter().any(|other| code(other) == code(&shape)), "{shape}");
            }
        }
    }
}

#[test]
fn wide_and_tall_strips_skip_and_cross_edges_correctly() {
    for suffix in ["K1030*+1,200", "P1025,257", "S530"] {
        let mut world = blank(&format!("B3/S23:{suffix}"));
        world.cells = soup("B3/S23", 4).cells.moved_to(&world.grid.anchor());
        let shapes = ["256x64,k16,u4,w2", "512x128,k8,u2,w1"];
        assert_like_reference(
            &world,
            &[300, 7],
            shapes.map(|shape| filled(gpu_with(&GPU, setup(&world), shape), &world)).into(),
        );
    }
}

/// A short round of the conformance suite on another device.
fn assert_conforms(gpu: &Gpu) {
    let bounded = topologies(259, 70).map(|suffix| format!("B3/S23:{suffix}"));
    let others = ["B3/S23:T1,1", "B3/S23:T512,256", "B2/S", "B013/S2:T131,40", "345/2/4:C140,33", "B2/S34H:S67"];
    let others =
        others.into_iter().chain(["WireWorld:K70*,33", "JvN29:T131,40", "R5,C3,M1,S34..58,B34..45,NC:T140,50"]);
    for rule in bounded.iter().map(String::as_str).chain(others) {
        let world = soup(rule, 9);
        let mut engine = gpu_on(gpu, &world);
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
    seeded.fill_plain(&Rect::centred(301, 67), &half_soup(1)).unwrap();
    assert!(
        seeded.read(None).unwrap()
            == half_soup(1).pattern(Rect::centred(301, 67).span_from(&Point::default()), &Budget::default()).unwrap()
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_gl_backend_conforms() {
    assert_conforms(&super::shapes::GL);
}

#[test]
fn default_limits_are_enough() {
    assert_conforms(&DEFAULT_LIMITS);
}

#[test]
fn a_world_spreads_over_layers_and_several_textures() {
    let limits = wgpu::Limits { max_texture_dimension_2d: 64, max_texture_array_layers: 3, ..Default::default() };
    let gpu = Gpu::on(&adapter(None), limits.clone()).unwrap();
    let shape = SMALL_TILES.parse().unwrap();
    assert_eq!(Geometry::new(&limits, &shape, 1, 150).banks, 4);
    for (world, strides) in [(soup("B3/S23:T1100,390", 1), [1, 29]), (soup("B2/S", 1), [50, 200])] {
        let shapes = [SMALL_TILES, "128x32,k12,r7"];
        assert_like_reference(
            &world,
            &strides,
            shapes.map(|shape| filled(gpu_with(&gpu, setup(&world), shape), &world)).into(),
        );
    }
    let whole = Setup { skip: false, ..setup(&blank("B3/S23:T4096,4096")) };
    let refused = GpuEngine::new(&gpu, whole, Tuning { shape, speed: 1e10 }).err().unwrap();
    assert!(refused.to_string().contains("exceeds the limits"), "{refused}");
}

#[test]
fn the_baseline_shader_is_right_too() {
    let world = soup("B36/S23:T67,45", 1);
    let mut naive = Naive::new(&GPU, &setup(&world), &world.cells).unwrap();
    naive.advance(31).unwrap();
    let found = world.grid.span().points().zip(naive.cells().unwrap()).map(|((x, y), state)| (x, y, state as u8));
    let found = Pattern::from_cells(found.filter(|cell| cell.2 != 0)).moved(&world.grid.anchor());
    assert!(found == run(&mut *reference(&world), 31));
}

/// The functions and structures that are defined twice, functions with their parameters' types.
fn defined_twice(hlsl: &str) -> Vec<String> {
    let is_definition = |line: &&str| {
        let is_top_level = line.starts_with(|c: char| c.is_ascii_alphabetic());
        is_top_level
            && (line.starts_with("struct ")
                || line.starts_with("typedef ")
                || line.contains('(') && !line.ends_with(';'))
    };
    let mut seen = std::collections::HashSet::new();
    hlsl.lines().filter(is_definition).filter(|line| !seen.insert(*line)).map(String::from).collect()
}

/// Whether a loop's condition compares floats, or its last step changes one. A float stops counting at 2²⁴.
fn counts_in_floats(module: &naga::Module, info: &naga::valid::ModuleInfo) -> bool {
    use naga::Statement::*;
    fn search(block: &naga::Block, is_float: &dyn Fn(naga::Handle<naga::Expression>) -> bool) -> bool {
        let inner = |block| search(block, is_float);
        block.iter().any(|statement| match statement {
            Loop { body, continuing, break_if } => {
                let breaks = |block: &naga::Block| matches!(block[..], [Break]);
                let ends_on_float = |statement: &naga::Statement| {
                    matches!(statement, If { condition, accept, reject } if (breaks(accept) || breaks(reject)) && is_float(*condition))
                };
                let adds_float = |statement: &naga::Statement| matches!(statement, Store { value, .. } if is_float(*value));
                body.iter().any(ends_on_float) || continuing.iter().any(adds_float) || break_if.is_some_and(is_float) || inner(body)
            }
            Block(block) => inner(block),
            If { accept, reject, .. } => inner(accept) || inner(reject),
            Switch { cases, .. } => cases.iter().any(|case| inner(&case.body)),
            _ => false,
        })
    }
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate().map(|(at, entry)| (&entry.function, info.get_entry_point(at)));
    functions.chain(entries).any(|(function, info)| {
        search(&function.body, &|mut expression| {
            if let naga::Expression::Binary { left, .. } = function.expressions[expression] {
                expression = left;
            }
            info[expression].ty.inner_with(&module.types).scalar_kind() == Some(naga::ScalarKind::Float)
        })
    })
}

#[test]
#[should_panic(expected = "counts a loop in floats")]
fn a_loop_that_counts_in_floats_is_found() {
    translate("floats", "@compute @workgroup_size(1) fn main() { for (var x = 0.0; x < 9.0; x += 1.0) {} }");
}

#[test]
#[should_panic(expected = "defines names twice")]
fn a_constructor_that_an_alias_doubles_is_found() {
    let source = "alias Pair = array<u32, 2>; var<private> x: u32;
        @compute @workgroup_size(1) fn main() { var a = Pair(x, x); var b = array(x, x); x = a[x] + b[x]; }";
    translate("alias", source);
}

fn translate(name: &str, source: &str) {
    use naga::back::{glsl, hlsl, msl, spv};
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    let info = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default()).validate(&module);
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
    let mut written = String::new();
    hlsl::Writer::new(&mut written, &options, &Default::default()).write(&module, &info, None).expect(name);
    assert_eq!(defined_twice(&written), [""; 0], "{name} defines names twice in HLSL");
    assert!(!counts_in_floats(&module, &info), "{name} counts a loop in floats");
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
        let shape = &shape.suited_to(&world.rule, &world.grid);
        let phases = if world.rule.alternates() { &[false, true][..] } else { &[false] };
        for Step { name, values, .. } in
            phases.iter().flat_map(|&odd| steps(&world.rule, &world.grid, shape, odd, watch))
        {
            let source = shaders::source(name, &geometry(shape, world.rule.planes(), 1).values(values));
            translate(&format!("{shape} {}", world.rule_name()), &source);
        }
    };
    for (shape, watch) in
        [tunable_strips(), tunable_blocks()].iter().flatten().flat_map(|shape| [(shape, false), (shape, true)])
    {
        step(&blank("B3/S23"), shape, watch);
    }
    for (rule, suffix) in FAMILIES
        .into_iter()
        .chain(["WireWorld", "JvN29", "LifeHistory"])
        .flat_map(|rule| ["T9,9", "P9,9", "C9,9", "S9"].map(|suffix| (rule, suffix)))
    {
        for shape in [small.at_depth(2), "128x32,k16,r2,fused".parse().unwrap()] {
            step(&blank(&format!("{rule}:{suffix}")), &shape, true);
        }
    }
    for (rule, watch) in super::ranges::SAMPLES.into_iter().zip([false, true].into_iter().cycle()) {
        step(&blank(rule), &small, watch);
    }
    for rule in ["B3/S23", "B36/S23", "B2/S34H", "B2-a/S12", "B013/S2", "345/2/4", "LifeHistory"] {
        let world = blank(&format!("{rule}:T9,9"));
        let mut shapes: Vec<Shape> = Vec::new();
        for (side, skip) in [256, 4096, 8192, 65_536].into_iter().flat_map(|side| [(side, false), (side, true)]) {
            let task = Task { size: (side, side), ..Task::full(world.rule.clone(), world.grid, skip) };
            shapes.extend(REAL.into_iter().chain([Target::IntelCard]).map(|target| target.shape(&task)));
        }
        shapes.sort_by_key(Shape::to_string);
        shapes.dedup();
        shapes.iter().for_each(|shape| step(&world, shape, true));
    }
    let is_census = |name: &str| name.starts_with("census_");
    for (rule, (name, _)) in
        ["B3/S23", "B2-a/S12"].into_iter().flat_map(|rule| shaders::PROGRAMS.map(|program| (rule, program)))
    {
        if is_census(name) {
            let census = crate::analysis::census_shader_values(
                &blank(rule).rule,
                crate::geom::Span::sized(16, 16, 1, 1),
                64,
                256,
            );
            translate(name, &shaders::source(name, &context! { census }));
        }
    }
    for (form, planes) in ["counts", "table", "diagram", "range"].into_iter().flat_map(|form| [(form, 1), (form, 8)]) {
        translate("boards", &shaders::source("boards", &crate::engine::boards::shader_values(form, planes)));
    }
    let is_step =
        |name: &str| ["strip", "block", "boards"].contains(&name) || name.starts_with("range_") || is_census(name);
    for (name, _) in shaders::PROGRAMS.into_iter().filter(|(name, _)| !is_step(name)) {
        for (scale, planes, banks) in [(0, 1, 1), (0, 8, 3), (1, 1, 1), (2, 2, 1), (3, 1, 2), (4, 1, 1)] {
            let hexagons = if planes == 1 { "false" } else { "true" };
            let watch = scale % 2 == 0;
            let values = context! { scale, hexagons, watch, lists => scale != 1, closes => scale != 2, workgroup => 64, birth => 8, survival => 12, icon_side => 31, has_buffers => scale != 3 };
            translate(name, &shaders::source(name, &geometry(&small, planes, banks).values(values)));
        }
    }
}
