//! The benchmark's baseline: Life as the usual GPU demo runs it. See `shaders/naive.wgsl`.

use crate::device::{Binding, Gpu, Kernel};
use crate::engine::Setup;
use crate::error::Result;
use crate::geom::{Span, Topology};
use crate::pattern::Pattern;
use crate::rule::Rule;
use minijinja::context;

/// Larger grids would take gigabytes here, and tell nothing more.
const MOST_CELLS: f64 = 8192.0 * 8192.0;
const FLAT: wgpu::TextureViewDimension = wgpu::TextureViewDimension::D2;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;

pub struct Naive {
    gpu: Gpu,
    kernel: Kernel,
    textures: [wgpu::Texture; 2],
    /// Group `i` reads texture `i`.
    groups: [wgpu::BindGroup; 2],
    pub generations: u64,
}

/// The birth and survival counts of a two-state rule, a bit each, if counts of eight neighbours are all it needs.
fn counts(rule: &Rule) -> Option<[u32; 2]> {
    let map = rule.as_map().filter(|map| map.states() == 2 && !map.lives(0))?;
    map.counts().map(|counts| counts.map(u32::from))
}

impl Naive {
    /// Whether the baseline can run this world.
    pub fn suits(gpu: &Gpu, setup: &Setup) -> bool {
        let grid = setup.grid;
        let side = i64::from(gpu.device.limits().max_texture_dimension_2d);
        let plain_torus = grid.topology() == Topology::Torus && grid.shift() == (0, 0);
        plain_torus
            && setup.noise.is_none()
            && grid.span().area() <= MOST_CELLS
            && grid.width().max(grid.height()) <= side
            // Two textures, and three copies of one on its way to or from them.
            && setup.budget.fits(5.0 * 4.0 * grid.span().area())
            && counts(&setup.rule).is_some()
    }

    /// The baseline for a world that it [`suits`](Self::suits).
    pub fn new(gpu: &Gpu, setup: &Setup, cells: &Pattern) -> Result<Naive> {
        let [birth, survival] = counts(&setup.rule).unwrap_or_default();
        let bindings = &[Binding::Texture(FLAT), Binding::Target(FLAT, FORMAT)];
        let kernel = gpu.kernel("naive", context! { birth, survival }, None, bindings)?;
        let Span { right: width, bottom: height, .. } = setup.grid.span();
        let size = wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: 1 };
        let textures = [(); 2].map(|()| gpu.texture("naive cells", size, FORMAT, wgpu::TextureUsages::STORAGE_BINDING));
        let views = textures.each_ref().map(|texture| texture.create_view(&Default::default()));
        let groups = [0, 1].map(|side| {
            kernel.bind_resources(gpu, [&views[side], &views[1 - side]].map(wgpu::BindingResource::TextureView))
        });
        let mut texels = vec![0u32; (width * height) as usize];
        cells.for_each_run(&setup.grid.anchor(), |run| {
            texels[(run.y * width + run.x) as usize..][..run.length as usize].fill(1);
            Ok(())
        })?;
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * size.width), rows_per_image: None };
        gpu.queue.write_texture(textures[0].as_image_copy(), bytemuck::cast_slice(&texels), layout, size);
        Ok(Naive { gpu: gpu.clone(), kernel, textures, groups, generations: 0 })
    }

    /// Runs some generations in one submission, and waits for them.
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        let size = self.textures[0].size();
        self.gpu.compute("naive", |pass| {
            pass.set_pipeline(&self.kernel.pipeline);
            for _ in 0..generations {
                pass.set_bind_group(0, &self.groups[self.generations as usize % 2], &[]);
                pass.dispatch_workgroups(size.width.div_ceil(8), size.height.div_ceil(8), 1);
                self.generations += 1;
            }
        });
        self.gpu.finish()
    }

    /// Each cell's state, row by row.
    pub fn cells(&self) -> Result<Vec<u32>> {
        self.gpu.read_texture(&self.textures[self.generations as usize % 2])
    }

    pub fn population(&self) -> Result<u64> {
        Ok(self.cells()?.into_iter().map(u64::from).sum())
    }
}
