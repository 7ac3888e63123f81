//! Boards on a GPU, a dispatch for each generation. The rule is data, so a kernel is compiled only for each form of rule.

use super::cells::Cells;
use super::kernel::Rules;
use super::layout::{Edges, LANES, Layout};
use crate::device::Binding::{self, Read, Uniform, Write};
use crate::device::{Gpu, Kernel, SUBMISSION_TIME, Stream};
use crate::engine::EngineKind;
use crate::engine::gpu::TALLY_STEP;
use crate::error::{Error, Remedy, Result};
use crate::geom::{RowMap, Span};
use crate::ledger::Lease;
use crate::noise::{Coin, Noise, PLACE_STEP};
use crate::rule::{Lowered, RangeRule, Rule};
use minijinja::{Value, context};
use std::collections::BTreeMap;
use web_time::Instant;

const BINDINGS: [Binding; 5] = [Uniform, Read, Write, Read, Write];
const WORKGROUP: usize = 64;
const GROUPS_ACROSS: usize = 1 << 15;
/// The words before the cells, of which the first two are the generation.
const HEADER: usize = LANES;
/// Each board's words in the data: its birth and survival counts, and its keys.
const BOARD_WORDS: usize = 5;
const MOST_DISPATCHES: u64 = 1024;
/// A software adapter cuts a longer loop short.
const MOST_TAPS: usize = 4096;
/// A dispatch with more taps than this over all its words might have the GPU reset.
const MOST_TAPS_IN_ALL: f64 = 1e9;

/// `Orders` in `shaders/boards.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Orders {
    width: u32,
    height: u32,
    boards: u32,
    strips: u32,
    band_height: u32,
    band_shift: u32,
    bands: u32,
    edges: u32,
    /// Where the ring and the rule start in the data.
    ring: u32,
    rule: u32,
    states: u32,
    live_planes: u32,
    /// For each coin: the low word of its threshold, and the high one.
    thresholds: [[u32; 2]; 2],
    /// A [`RowMap`], and padding.
    rows: [u32; 4],
}

const _: () = assert!(size_of::<Orders>() == 80);

/// A rule as the shader reads it.
struct RuleData {
    form: &'static str,
    words: Vec<u32>,
    taps: usize,
}

fn refusal(why: &str) -> Error {
    Error::limit(format!("{why} is too much for boards on the GPU")).or([Remedy::Engine("cpu")])
}

/// Each tap counts some of 32 cells in a row: their offset, which of them, their weight, and the cells that have the tap.
fn taps(rule: &RangeRule) -> Vec<[u32; 5]> {
    const EVEN_CELLS: u32 = 0x5555_5555;
    let (across, down) = rule.reach();
    let ways: &[(i64, u32)] =
        if rule.is_triangular() { &[(1, EVEN_CELLS), (-1, !EVEN_CELLS)] } else { &[(1, u32::MAX)] };
    let mut masks = BTreeMap::<_, u32>::new();
    for (x, y) in Span::sized(-across, -down, 2 * across + 1, 2 * down + 1).points() {
        let column = x + across;
        for &(flip, cells) in ways.iter().filter(|_| rule.weight(x, y) != 0) {
            *masks.entry((column / 32 * 32 - across, y * flip, rule.weight(x, y), cells)).or_default() |=
                1 << (column % 32);
        }
    }
    masks.into_iter().map(|((x, y, weight, cells), mask)| [x as u32, y as u32, mask, weight as u32, cells]).collect()
}

/// The numbers of taps, of bits in a state's value and of the two kinds of spans; each state's value; then those lists.
fn range_data(rule: &RangeRule) -> RuleData {
    let taps = taps(rule);
    let values: Vec<u32> = (0..=u8::MAX).take(rule.states().into()).map(|state| rule.value(state) as u32).collect();
    let value_bits = u32::BITS - values.iter().fold(0, |any, value| any | value).leading_zeros();
    let spans = rule.spans();
    let mut words = vec![taps.len() as u32, value_bits, spans[0].len() as u32, spans[1].len() as u32];
    words.extend(values);
    words.extend(taps.as_flattened());
    words.extend(spans.into_iter().flatten().flat_map(|&(least, most)| [least as u32, most as u32]));
    // A rule with multipliers looks at each state in turn.
    let passes = (0..rule.states()).filter(|&state| rule.value(state as u8) != 0).count().max(1);
    RuleData { form: "range", words, taps: taps.len() * passes * value_bits as usize + spans[0].len() + spans[1].len() }
}

fn rule_data(rule: &Rule) -> Result<RuleData> {
    let plain = |form: &'static str, words: Vec<u32>| Ok(RuleData { form, words, taps: 0 });
    match rule.lowered() {
        Lowered::Map(map) if map.counts().is_some() => plain("counts", Vec::new()),
        Lowered::Map(map) => {
            let word = |word: usize| (0..32).map(|bit| u32::from(map.lives(32 * word + bit)) << bit).sum();
            plain("table", (0..16).map(word).collect())
        }
        Lowered::Sums(range) => Ok(range_data(range)),
        Lowered::Circuit | Lowered::Lookup(_) => {
            let lookup = rule.as_lookup().expect("marks and tables have one");
            let diagram = lookup.diagram().ok_or_else(|| refusal("a table that cannot be written out"))?;
            // The root, the number of levels, the position that each reads, and then the entries.
            let mut words = vec![diagram.root(), diagram.order.len() as u32];
            words.extend((0..9).map(|level| diagram.order.get(level).map_or(0, |&position| position as u32)));
            words.extend(&diagram.entries);
            plain("diagram", words)
        }
    }
}

/// What fills the holes of the shader.
pub fn shader_values(form: &str, planes: usize) -> Value {
    context! {
        form, planes, header => HEADER, board_words => BOARD_WORDS, groups_across => GROUPS_ACROSS,
        workgroup => WORKGROUP, tally_step => TALLY_STEP, place_step => PLACE_STEP,
    }
}

/// The shader that steps boards under a rule.
#[cfg(feature = "cli")]
pub fn shader_for(rule: &Rule) -> Result<(String, &'static [Binding])> {
    let values = shader_values(rule_data(rule)?.form, rule.planes());
    Ok((crate::device::shaders::source("boards", &values), &BINDINGS))
}

/// Where the present generation is.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Host,
    Device,
    Both,
}

pub struct OnDevice {
    stream: Stream,
    kernel: Kernel,
    orders: Orders,
    /// Each board's birth and survival counts.
    counts: Vec<u32>,
    orders_buffer: wgpu::Buffer,
    data: wgpu::Buffer,
    cells: [wgpu::Buffer; 2],
    /// Group `i` reads `cells[i]`.
    groups: [wgpu::BindGroup; 2],
    front: usize,
    place: Place,
    workgroups: usize,
    /// The generations in a submission.
    stretch: u64,
    _lease: Lease,
}

impl OnDevice {
    pub fn new(gpu: &Gpu, layout: Layout, rules: &Rules) -> Result<OnDevice> {
        let (rule, states, counts) = match rules {
            Rules::LifeLike(counts) => (RuleData { form: "counts", words: Vec::new(), taps: 0 }, 2, counts.clone()),
            Rules::Same(rule) => {
                EngineKind::Gpu.check_runs(rule, &layout.grid)?;
                let counts = rule.as_map().and_then(|map| map.counts()).unwrap_or_default();
                (rule_data(rule)?, rule.states(), vec![counts; layout.boards])
            }
        };
        let words = layout.packs() * layout.strips * layout.band_height * LANES;
        let bytes = layout.bytes() + size_of::<[u32; HEADER]>() as f64;
        if bytes > gpu.largest_binding().min(u32::MAX as usize) as f64 {
            return Err(refusal("a grid of this size"));
        } else if rule.taps > MOST_TAPS || rule.taps as f64 * words as f64 > MOST_TAPS_IN_ALL {
            return Err(refusal("this neighbourhood"));
        }
        // Two generations, and one on its way back.
        let lease = gpu.lease(3 * bytes as u64, gpu.default_ceiling()).map_err(|_| refusal("a grid of this size"))?;
        let mut data = vec![0; layout.boards * BOARD_WORDS];
        let ring = data.len() as u32;
        if layout.edges() == Edges::Listed {
            data.extend(layout.ring().into_iter().flat_map(|[_, (x, y)]| [x as u32, y as u32]));
        }
        let orders = Orders {
            width: layout.width() as u32,
            height: layout.height() as u32,
            boards: layout.boards as u32,
            strips: layout.strips as u32,
            band_height: layout.band_height as u32,
            band_shift: layout.band_shift,
            bands: layout.bands as u32,
            edges: layout.edges() as u32,
            ring,
            rule: data.len() as u32,
            states: states.into(),
            live_planes: rules.live_planes() as u32,
            thresholds: Default::default(),
            rows: Default::default(),
        };
        data.extend(rule.words);
        let stream = Stream::new(gpu)?;
        let kernel = gpu.kernel("boards", shader_values(rule.form, layout.planes), None, &BINDINGS)?;
        let orders_buffer = gpu.uniform("board orders", &orders);
        let data = gpu.storage_with("board rules", &data);
        let cells = [(); 2].map(|()| gpu.storage("boards", bytes as usize));
        let group =
            |side: usize| kernel.bind(gpu, &[&orders_buffer, &cells[side], &cells[1 - side], &data, &stream.tally]);
        let groups = [0, 1].map(group);
        gpu.check_headroom()?;
        Ok(OnDevice {
            stream,
            kernel,
            orders,
            counts: counts.into_iter().map(|[birth, survival]| u32::from(birth) | u32::from(survival) << 16).collect(),
            orders_buffer,
            data,
            cells,
            groups,
            front: 0,
            place: Place::Host,
            workgroups: words.div_ceil(WORKGROUP),
            stretch: 1,
            _lease: lease,
        })
    }

    pub fn adapter(&self) -> String {
        self.stream.gpu.name()
    }

    /// Takes the host's cells to be newer.
    pub fn forget(&mut self) {
        self.place = Place::Host;
    }

    pub fn download(&mut self, cells: &mut Cells) -> Result<()> {
        if self.place == Place::Device {
            let words: Vec<u32> = self.stream.read(&self.cells[self.front], HEADER + cells.words().len())?;
            cells.words_mut().copy_from_slice(&words[HEADER..]);
            self.place = Place::Both;
        }
        Ok(())
    }

    fn upload(&mut self, cells: &Cells, noises: &[Noise], generation: u64) {
        let gpu = &self.stream.gpu;
        let thresholds =
            noises.first().map_or([1 << 32, 0], |noise| [noise.update.threshold(), noise.flip.threshold()]);
        self.orders.thresholds = thresholds.map(|threshold| [threshold as u32, (threshold >> 32) as u32]);
        gpu.write(&self.orders_buffer, &[self.orders]);
        let board = |(board, &counts): (usize, &u32)| {
            let keys = |coin: Coin| noises.get(board).map_or([0; 2], |noise| noise.seed_keys(coin));
            let [[a, b], [c, d]] = [keys(Coin::Update), keys(Coin::Flip)];
            [counts, a, b, c, d]
        };
        let boards: Vec<[u32; BOARD_WORDS]> = self.counts.iter().enumerate().map(board).collect();
        gpu.write(&self.data, &boards);
        let mut header = [0; HEADER];
        header[..2].copy_from_slice(&[generation as u32, (generation >> 32) as u32]);
        gpu.write(&self.cells[self.front], &[&header, cells.words()].concat());
    }

    /// See [`super::Boards::step_some`]. `cells` are the host's.
    pub fn step_some(
        &mut self,
        cells: &Cells,
        noises: &[Noise],
        generation: u64,
        rows: RowMap,
        most: u64,
    ) -> Result<u64> {
        if self.place == Place::Host {
            self.orders.rows = [rows.first, rows.cut, rows.skipped, 0].map(|rows| rows as u32);
            self.upload(cells, noises, generation);
        }
        self.place = Place::Device;
        let generations = most.min(self.stretch);
        let across = self.workgroups.min(GROUPS_ACROSS) as u32;
        let down = self.workgroups.div_ceil(GROUPS_ACROSS) as u32;
        let record = |pass: &mut wgpu::ComputePass| {
            pass.set_pipeline(&self.kernel.pipeline);
            for step in 0..generations as usize {
                pass.set_bind_group(0, &self.groups[(self.front + step) % 2], &[]);
                pass.dispatch_workgroups(across, down, 1);
            }
        };
        let began = Instant::now();
        let receipt = self.stream.submit("boards", TALLY_STEP.wrapping_mul(generations as u32), record, None)?;
        self.stream.wait(receipt)?;
        self.front = (self.front + generations as usize) % 2;
        if began.elapsed() > SUBMISSION_TIME {
            self.stretch = generations.div_ceil(2);
        } else if 2 * began.elapsed() < SUBMISSION_TIME {
            self.stretch = (2 * generations).clamp(self.stretch, MOST_DISPATCHES);
        }
        Ok(generations)
    }
}
