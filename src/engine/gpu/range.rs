//! A range rule on the GPU: its shapes, and what `shaders/range.wgsl` and its three kernels are given.

use super::codegen::{Step, TALLY_STEP};
use super::shape::{Method, Shape};
use crate::device::Binding::{self, Read, Uniform, Write};
use crate::geom::Grid;
use crate::rule::RangeRule;
use crate::rule::range::Tap;
use minijinja::context;

/// The most turns of its loops that an invocation takes. One driver ends a shader after 65,535.
const MOST_TURNS: usize = 60_000;
/// Up to so many corners are written into the shader, and so many ranges of sums.
const FEW_CORNERS: usize = 12;
const FEW_SPANS: usize = 6;
/// The most bytes that the kernels of one dispatch pass on to each other. So much stays in a large card's cache.
const SCRATCH_BYTES: usize = 24 << 20;

pub const ENTRY: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
const ENTRIES_WRITTEN: Binding = Binding::Target(wgpu::TextureViewDimension::D2, ENTRY);
const ENTRIES_READ: Binding = Binding::Texture(wgpu::TextureViewDimension::D2);

/// How many taps, in all layers, make an invocation's first row and each later one.
fn tap_counts(rule: &RangeRule) -> (usize, usize) {
    let taps = &rule.sums.taps[0];
    let layers = rule.sums.layers.len();
    (taps.edges.len() * layers, taps.corners.len() * layers)
}

/// The rows for an invocation at which the later ones are `factor` times the work of the first.
pub fn rows_for(rule: &RangeRule, factor: usize) -> u32 {
    // Making a row's verdicts is worth about six taps.
    let (first, later) = tap_counts(rule);
    if later >= first { 1 } else { (factor * first).div_ceil(later + 6).next_power_of_two() as u32 }
}

/// The nearest shape in which a tile's neighbours hold all that it sees.
pub fn suited(shape: Shape, rule: &RangeRule) -> Shape {
    let (across, down) = rule.reach();
    let (first, later) = tap_counts(rule);
    let texels = shape.texels.max(margin(across + rule.sums.stride).next_power_of_two());
    let height = shape.height.max((down as u32).next_power_of_two());
    let rows = if let Method::Range { rows } = shape.method { rows } else { rows_for(rule, 2) };
    let most = 1 << ((MOST_TURNS - first) / (later + 2)).max(1).ilog2();
    Shape { texels, height, depth: 1, method: Method::Range { rows: rows.min(height).min(most) } }
}

fn margin(cells: i64) -> u32 {
    (cells as u32).div_ceil(128)
}

/// A range rule in a shape.
pub struct Counting<'a> {
    pub rule: &'a RangeRule,
    pub shape: Shape,
}

impl Counting<'_> {
    fn margin(&self) -> u32 {
        margin(self.rule.reach().0 + self.rule.sums.stride)
    }

    /// The entries across a layer, and its rows.
    fn layer(&self) -> (i64, i64) {
        (4 * i64::from(self.shape.texels + 2 * self.margin()), i64::from(self.shape.height) + 2 * self.rule.reach().1)
    }

    fn verdicts(&self) -> usize {
        self.rule.sums.taps.len() * (self.shape.tile_cells() / 32.0) as usize
    }

    /// The size of the texture that holds so many tiles' entries.
    pub fn entries(&self, tiles: usize) -> wgpu::Extent3d {
        let (words, rows) = self.layer();
        let layers = self.rule.sums.layers.len() as u32;
        wgpu::Extent3d { width: words as u32 * tiles as u32, height: rows as u32 * layers, depth_or_array_layers: 1 }
    }

    pub fn verdict_bytes(&self, tiles: usize) -> usize {
        8 * self.verdicts() * tiles
    }

    /// The most tiles in a dispatch. That also keeps its workgroups within every adapter's limit.
    pub fn most_tiles(&self, limits: &wgpu::Limits) -> usize {
        let wgpu::Extent3d { width, height, .. } = self.entries(1);
        let bytes = 16 * (width * height) as usize + self.verdict_bytes(1);
        (SCRATCH_BYTES / bytes).clamp(1, (limits.max_texture_dimension_2d / width) as usize)
    }

    /// Taps in all layers, as the shader takes them.
    fn placed(&self, taps: &[Tap]) -> Vec<[u32; 2]> {
        let rows = self.layer().1;
        let in_layer = |(layer, &(_, value)): (i64, &(Vec<u8>, i64))| {
            taps.iter().map(move |tap| {
                [(layer * rows + tap.y) << 10 | (tap.x + 512), tap.weight * value].map(|field| field as u32)
            })
        };
        (0..).zip(&self.rule.sums.layers).flat_map(in_layer).collect()
    }

    /// The contents of `taps` in `shaders/range_count.wgsl`.
    pub fn tap_buffer(&self, odd: bool) -> Vec<[u32; 2]> {
        let sums = &self.rule.sums;
        let taps = sums.taps.iter().flat_map(|taps| [self.placed(&taps.edges), self.placed(&taps.corners)].concat());
        let mut buffer: Vec<[u32; 2]> = taps.collect();
        if self.few_spans(odd).is_none() {
            let first = buffer.len();
            let (least, most) = sums.limits;
            buffer.resize(first + (most - least) as usize / 32 + 1, [0; 2]);
            for (alive, spans) in sums.spans[usize::from(odd)].iter().enumerate() {
                for above in spans.iter().flat_map(|&(first, last)| (first - least) as usize..=(last - least) as usize)
                {
                    buffer[first + above / 32][alive] |= 1 << (above % 32);
                }
            }
        }
        buffer
    }

    /// The first sum of each range, and how much further its last is, if the ranges are few.
    fn few_spans(&self, odd: bool) -> Option<Vec<Vec<[u32; 2]>>> {
        let spans = &self.rule.sums.spans[usize::from(odd)];
        let listed = spans
            .iter()
            .map(|spans| spans.iter().map(|&(first, last)| [first as u32, (last - first) as u32]).collect());
        (spans[0].len() + spans[1].len() <= FEW_SPANS).then(|| listed.collect())
    }

    pub fn steps(&self, grid: &Grid, odd: bool, watch: bool) -> Vec<Step> {
        let Method::Range { rows } = self.shape.method else { unreachable!("the shape has been suited to the rule") };
        let sums = &self.rule.sums;
        let (across, down) = self.rule.reach();
        let (edges, corners) = tap_counts(self.rule);
        let cell_layers: Vec<&Vec<u8>> = sums.layers.iter().map(|(states, _)| states).collect();
        let kinds = sums.taps.len();
        let shared = context! { across, down, margin => self.margin(), cell_layers, kinds, stride => sums.stride, tally_step => TALLY_STEP };
        // A step from one cell's sum to the next is at most the taps of one sign, and both signs weigh the same.
        let bias = self.placed(&sums.taps[0].edges).iter().map(|tap| (tap[1] as i32).max(0) as u32).sum::<u32>();
        let lane = [8, 16].into_iter().find(|bits| 2 * bias < 1 << bits).unwrap_or(32);
        let few_corners =
            if kinds == 1 && corners <= FEW_CORNERS { self.placed(&sums.taps[0].corners) } else { Vec::new() };
        let reads = |word: u32| few_corners.iter().any(|[place, _]| place >> 5 == word);
        let follows = |word: u32| !word.is_multiple_of(32) && reads(word - 1) && !reads(word.wrapping_sub(2));
        let few_corners: Vec<_> =
            few_corners.iter().map(|&[place, weight]| (place, weight, follows(place >> 5))).collect();
        let spans = self.few_spans(odd);
        let least = sums.limits.0 as u32;
        // Wider lanes make each tap dearer, so they are only taken for the sums' sake where the taps are few.
        let for_sums = [8, 16].into_iter().find(|bits| sums.limits.1 - sums.limits.0 < 1 << (bits - 1));
        let for_sums = for_sums.filter(|&bits| spans.is_some() && (bits <= lane || corners <= FEW_CORNERS));
        let in_lanes = for_sums.is_some();
        let (lane, bias) = for_sums.map_or((lane, bias), |bits| (bits, 0));
        let count = context! { strip => rows, edges, corners, lane, bias, in_lanes, few_corners, spans, least, ..shared.clone() };
        let parity = u32::from(self.rule.is_upside_down(grid, 0, 0));
        let apply = context! { watch, parity, states => self.rule.states(), ..shared.clone() };
        vec![
            Step {
                name: "range_gather",
                values: shared,
                bindings: &[Uniform, Read, Write, ENTRIES_WRITTEN],
                parts: self.layer().1 as usize,
            },
            Step {
                name: "range_count",
                values: count,
                bindings: &[Uniform, Read, Write, ENTRIES_READ, Read, Write],
                parts: self.verdicts() / rows as usize,
            },
            Step {
                name: "range_apply",
                values: apply,
                bindings: &[Uniform, Read, Write, Read],
                parts: (self.shape.height * self.shape.texels) as usize,
            },
        ]
    }
}
