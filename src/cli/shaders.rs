//! `vastlife shaders`, which gives `scripts/kernel_cost.py` the step shaders that a kind of GPU would be given. It is
//! hidden, and its output may change in any release.

use super::args::{WorldArgs, choice};
use super::output;
use crate::device::{Binding, shaders};
use crate::engine::gpu::{Geometry, Shape, Step, Target, steps};
use crate::engine::{EngineKind, Options, boards};
use crate::error::{Error, Result};
use naga::back::{msl, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use serde_json::{Value, json};

const TARGETS: [(&str, Target); 3] =
    [("nvidia", Target::Nvidia), ("discrete", Target::Discrete), ("integrated", Target::Integrated)];

#[derive(clap::Args)]
pub struct Args {
    /// The kind of GPU
    #[arg(value_parser = choice(TARGETS))]
    target: Target,
    /// A kernel shape, in place of the default
    #[arg(long, value_name = "SHAPE")]
    kernel: Option<Shape>,
    /// For a run that computes every cell
    #[arg(long)]
    no_skip: bool,
    /// The kernel for batches and noise, which is the same on every GPU
    #[arg(long, conflicts_with_all = ["kernel", "no_skip"])]
    boards: bool,
    #[command(flatten)]
    world: WorldArgs,
}

/// A shader with the checks that wgpu adds on a desktop Vulkan driver, which guards buffers and textures by itself.
fn translated(wgsl: &str) -> Result<Value, Box<dyn std::error::Error>> {
    let module = naga::front::wgsl::parse_str(wgsl)?;
    let info = naga::valid::Validator::new(Default::default(), Default::default()).validate(&module)?;
    let bounds_check_policies = BoundsCheckPolicies { index: BoundsCheckPolicy::Restrict, ..Default::default() };
    let metal = msl::Options {
        lang_version: (2, 2),
        bounds_check_policies,
        zero_initialize_workgroup_memory: false,
        ..Default::default()
    };
    let vulkan = spv::Options {
        lang_version: (1, 3),
        bounds_check_policies,
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        ..Default::default()
    };
    let (metal, _) = msl::write_string(&module, &info, &metal, &Default::default())?;
    Ok(json!({ "wgsl": wgsl, "metal": metal, "spirv": spv::write_vec(&module, &info, &vulkan, None)? }))
}

fn described(wgsl: &str, bindings: &[Binding]) -> Result<Value> {
    let mut shader = translated(wgsl).map_err(|error| Error::failed(error.to_string()))?;
    shader["bindings"] = bindings.iter().map(|binding| format!("{binding:?}")).collect();
    Ok(shader)
}

pub fn run(args: &Args) -> Result<()> {
    let task = Options { skip: !args.no_skip, ..Options::default() }
        .task(&args.world.request().open(args.world.source.as_deref())?.start);
    EngineKind::Gpu.check_runs(&task.rule, &task.grid)?;
    if args.boards {
        let (wgsl, bindings) = boards::shader_for(&task.rule)?;
        return output::print(json!({ "banks": 0, "stepping": [described(&wgsl, bindings)?], "watching": [] }));
    }
    let shape = args.kernel.map_or(Ok(args.target.shape(&task)), Shape::checked)?.suited_to(&task.rule, &task.grid);
    let tiles = task.tiles(&shape);
    // What desktop drivers allow.
    let limits = wgpu::Limits { max_texture_array_layers: 2048, ..Default::default() };
    let geometry = Geometry::new(&limits, &shape, task.rule.planes(), tiles as usize + 1);
    let [stepping, watching] = [false, true].map(|watch| {
        let compiled =
            |step: Step| described(&shaders::source(step.name, &geometry.values(step.values)), step.bindings);
        steps(&task.rule, &task.grid, &shape, false, watch).into_iter().map(compiled).collect::<Result<Vec<Value>>>()
    });
    output::print(json!({
        "kernel": shape.to_string(),
        "generations": shape.depth,
        "workgroup": shape.workgroup(),
        "workgroups": (tiles as usize).div_ceil(shape.tiles_per_workgroup()),
        "banks": geometry.banks,
        "stepping": stepping?,
        "watching": watching?,
    }))
}
