//! The step kernel's parameters, and how they are spelled.

use super::range;
use crate::error::{Error, Result};
use crate::geom::Grid;
use crate::rule::circuit::Gates;
use crate::rule::{Circuits, Rule};

/// The most invocations in a workgroup, and the most workgroup memory, that every adapter allows.
const MOST_INVOCATIONS: u32 = 256;
const WORKGROUP_BYTES: u32 = 16 << 10;

/// How the work is cut up. Every valid shape gives the same cells, and runs within wgpu's default limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shape {
    /// A tile's width in texels of 128 cells.
    pub texels: u32,
    /// A tile's height in rows.
    pub height: u32,
    /// The most generations in a pass.
    pub depth: u32,
    pub method: Method,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    /// `shaders/block.wgsl`: a workgroup steps a tile, and each invocation holds `rows` of it.
    Block { rows: u32, gates: Gates },
    /// `shaders/strip.wgsl`: an invocation steps a tile, `unroll` rows to a turn of its loop.
    Strip { unroll: u32, workgroup: u32 },
    /// `shaders/range.wgsl`, for range rules alone: an invocation makes the sums of one word in so many `rows`.
    Range { rows: u32 },
}

impl Shape {
    pub fn width(&self) -> i64 {
        128 * i64::from(self.texels)
    }

    pub fn tile(&self) -> (i64, i64) {
        (self.width(), self.height.into())
    }

    pub fn tile_cells(&self) -> f64 {
        self.width() as f64 * f64::from(self.height)
    }

    /// The words in one row of one plane, with its halo.
    pub fn words(&self) -> u32 {
        4 * self.texels + 1
    }

    /// The invocations in a workgroup.
    pub fn workgroup(&self) -> u32 {
        match self.method {
            Method::Block { rows, .. } => (self.height + 2 * self.depth).div_ceil(rows),
            Method::Strip { workgroup, .. } => workgroup,
            Method::Range { .. } => 64,
        }
    }

    pub fn tiles_per_workgroup(&self) -> usize {
        match self.method {
            Method::Block { .. } | Method::Range { .. } => 1,
            Method::Strip { workgroup, .. } => workgroup as usize,
        }
    }

    /// A range rule's kernels take a tile in parts, one to an invocation. To the others a tile is one part.
    pub fn parts_per_workgroup(&self) -> usize {
        if matches!(self.method, Method::Range { .. }) { self.workgroup() as usize } else { self.tiles_per_workgroup() }
    }

    /// Whether a block kernel's workgroup memory can hold so many rings for each end of each invocation, and one word.
    fn can_pass(&self, rings: u32) -> bool {
        16 * (2 * rings * self.texels + 1) * self.workgroup() < WORKGROUP_BYTES
    }

    /// Whether invocations can pass each other two terms of a row, in place of its cells. That takes more
    /// registers too, which the largest blocks do not have.
    pub fn has_room_for_terms(&self) -> bool {
        matches!(self.method, Method::Block { rows, .. } if rows * self.words() <= 81) && self.can_pass(2)
    }

    pub fn is_valid(&self) -> bool {
        let within = |value: u32, least: u32, most: u32| value.is_power_of_two() && (least..=most).contains(&value);
        (1..=16).contains(&self.depth)
            && within(self.texels, 1, 4)
            && within(self.height, 32, 1024)
            && match self.method {
                Method::Block { rows, .. } => {
                    (1..=16).contains(&rows) && self.workgroup() <= MOST_INVOCATIONS && self.can_pass(1)
                }
                Method::Range { rows } => self.depth == 1 && within(rows, 1, self.height),
                Method::Strip { unroll, workgroup } => {
                    within(unroll, 1, 8) && self.depth.is_multiple_of(unroll) && within(workgroup, 1, MOST_INVOCATIONS)
                }
            }
    }

    pub fn checked(self) -> Result<Shape> {
        let refusal =
            || Error::input(format!("the kernel shape {self} is not valid; docs/performance.md has the limits"));
        self.is_valid().then_some(self).ok_or_else(refusal)
    }

    /// The same tiles, stepped `depth` generations at a time.
    pub fn at_depth(self, depth: u32) -> Shape {
        let method = match self.method {
            Method::Strip { unroll, workgroup } => {
                Method::Strip { unroll: unroll.min(1 << depth.trailing_zeros()), workgroup }
            }
            other => other,
        };
        Shape { depth, method, ..self }
    }

    /// The nearest shape that can run a rule.
    pub fn suited_to(self, rule: &Rule, grid: &Grid) -> Shape {
        let small = Shape { texels: 1, height: self.height.min(128), ..self };
        match (rule.as_sums(), self.method) {
            (Some(rule), _) => range::suited(self, rule),
            (_, Method::Range { .. }) => Shape { method: Method::Block { rows: 1, gates: Gates::Plain }, ..small },
            _ if Circuits::of(rule, grid).lookup.is_none() => self,
            // Each word that an invocation holds is a loop of its own, and one driver ends a shader after 65,535 turns.
            (_, Method::Block { gates, .. }) => {
                Shape { depth: self.depth.min(6), method: Method::Block { rows: 1, gates }, ..small }
            }
            (_, Method::Strip { .. }) => small.at_depth(1),
        }
    }

    /// A shape like this one that a software adapter compiles in little memory.
    pub fn cheap_to_compile(self) -> Shape {
        match self.method {
            Method::Strip { .. } => Shape { texels: 1, ..self }.at_depth(self.depth.min(4)),
            Method::Block { .. } | Method::Range { .. } => self,
        }
    }

    /// The shape of the shader that runs a pass of `depth` generations. One block shader runs them all.
    pub fn for_pass(self, depth: u32) -> Shape {
        if matches!(self.method, Method::Block { .. }) { self } else { self.at_depth(depth) }
    }

    /// The length of the next pass, with `left` generations to go. A pass that is to `watch` for settled tiles takes
    /// twelve generations if it can, since that is a multiple of nearly every period in ash.
    pub fn next_depth(&self, left: u64, watch: bool) -> u32 {
        let full = [12, 6].into_iter().find(|&depth| watch && depth <= self.depth).unwrap_or(self.depth);
        match self.method {
            Method::Block { .. } | Method::Range { .. } => left.min(full.into()) as u32,
            // Few lengths are used, since each is a shader.
            Method::Strip { .. } => {
                [full, 4].into_iter().find(|&depth| depth <= full && u64::from(depth) <= left).unwrap_or(1)
            }
        }
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}x{},k{}", self.width(), self.height, self.depth)?;
        match self.method {
            Method::Block { rows, gates: Gates::Plain } => write!(out, ",r{rows}"),
            Method::Block { rows, gates: Gates::Fused } => write!(out, ",r{rows},fused"),
            Method::Range { rows } => write!(out, ",s{rows}"),
            Method::Strip { unroll, workgroup } => write!(out, ",u{unroll},w{workgroup}"),
        }
    }
}

impl std::str::FromStr for Shape {
    type Err = Error;

    /// Reads what `Display` writes.
    fn from_str(text: &str) -> Result<Shape> {
        let numbers: Vec<u32> =
            text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect();
        let gates = if text.ends_with(",fused") { Gates::Fused } else { Gates::Plain };
        let method = match numbers[..] {
            [_, _, _, rows] if text.contains(",s") => Some(Method::Range { rows }),
            [_, _, _, rows] => Some(Method::Block { rows, gates }),
            [_, _, _, unroll, workgroup] => Some(Method::Strip { unroll, workgroup }),
            _ => None,
        };
        method
            .map(|method| Shape { texels: numbers[0] / 128, height: numbers[1], depth: numbers[2], method })
            .filter(|shape| shape.to_string() == text)
            .ok_or_else(|| {
                Error::input("a kernel shape reads like 256x512,k16,r9 or 256x512,k16,u2,w8 or 256x256,k1,s32")
            })
    }
}

impl From<Shape> for String {
    fn from(shape: Shape) -> String {
        shape.to_string()
    }
}

impl TryFrom<String> for Shape {
    type Error = Error;

    fn try_from(text: String) -> Result<Shape> {
        text.parse()
    }
}
