//! The step kernel's parameters, and the choice that needs no trial.

use crate::device::Gpu;
use crate::engine::Setup;
use crate::error::{Error, Result};
use crate::rule::Circuits;
use serde::{Deserialize, Serialize};

/// How the work is cut up. Every valid shape gives the same cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    /// Generations per pass.
    pub depth: u32,
    /// A tile's width in texels of 128 cells. One invocation steps one tile.
    pub texels: u32,
    /// A tile's height in rows.
    pub height: u32,
    /// Rows per turn of the kernel's loop. More rows share more work and take more registers.
    pub unroll: u32,
    pub workgroup: u32,
    /// Whether lanes of a subgroup hand each other their halos, instead of loading them.
    pub shuffle: bool,
}

impl Shape {
    pub fn width(&self) -> i64 {
        128 * i64::from(self.texels)
    }

    pub fn tile(&self) -> (i64, i64) {
        (self.width(), self.height.into())
    }

    pub fn check(&self, gpu: &Gpu) -> Result<()> {
        let within = |value: u32, least: u32, most: u32| value.is_power_of_two() && (least..=most).contains(&value);
        let valid = (1..=16).contains(&self.depth)
            && within(self.texels, 1, 4)
            && within(self.height, 32, 1024)
            && within(self.unroll, 1, 8)
            && self.depth.is_multiple_of(self.unroll)
            && within(self.workgroup, 1, 256)
            && (!self.shuffle || gpu.device.features().contains(wgpu::Features::SUBGROUP));
        if valid {
            Ok(())
        } else {
            Err(Error::input(format!("the kernel shape {self} is not valid on {}", gpu.name())))
        }
    }

    /// The same tiles, stepped `depth` generations at a time.
    pub fn at_depth(self, depth: u32) -> Shape {
        Shape { depth, unroll: self.unroll.min(1 << depth.trailing_zeros()), ..self }
    }

    /// The length of a pass that looks for settled tiles. Twelve is a multiple of nearly every period in ash.
    pub fn watching_depth(&self) -> u32 {
        [12, 6].into_iter().find(|&depth| depth <= self.depth).unwrap_or(self.depth)
    }

    /// A sound shape for Life on a grid of this many cells.
    pub fn untuned(gpu: &Gpu, cells: f64) -> Shape {
        // Tiles grow once there are enough of them to keep the device busy.
        let cores = std::thread::available_parallelism().map_or(1.0, |cores| cores.get() as f64);
        let (busy, widest, tallest) = if gpu.is_software() { (16.0 * cores, 4, 1024) } else { (131_072.0, 1, 256) };
        let cells_per_tile = (cells / busy) as u64;
        let texels: u32 = 1 << (cells_per_tile.isqrt() / 128).clamp(1, widest).ilog2();
        let height = 1 << (cells_per_tile / (128 * u64::from(texels))).clamp(32, tallest).ilog2();
        if gpu.is_software() {
            Shape {
                depth: if height >= 128 { 16 } else { 8 },
                texels,
                height,
                unroll: if texels >= 2 { 4 } else { 2 },
                workgroup: 8,
                shuffle: false,
            }
        } else {
            Shape { depth: 8, texels, height, unroll: 2, workgroup: 64, shuffle: false }
        }
    }

    /// This shape with small tiles, for a world that is mostly empty: memory and work follow the tiles that life touches.
    pub fn sparse(self) -> Shape {
        Shape { texels: 1, height: self.height.min(128), ..self }
    }

    /// This shape, which suits Life with no skipping, made to suit a world's rule and size.
    pub fn adapted(mut self, setup: &Setup) -> Shape {
        // Skipping needs tiles to choose between.
        while setup.skip
            && self.height > 32
            && setup.grid.span().area() < (64 * i64::from(self.height) * self.width()) as f64
        {
            self.height /= 2;
        }
        // Registers and compile time follow planes times gates times depth.
        let circuits = Circuits::of(&setup.rule, &setup.grid);
        let cost = circuits.anywhere[0].size() * setup.rule.planes().div_ceil(2);
        let most = match cost {
            ..=64 => 16,
            65..=160 => 8,
            161..=400 => 4,
            _ => 2,
        };
        Shape { unroll: if cost > 64 { self.unroll.min(2) } else { self.unroll }, ..self }
            .at_depth(self.depth.min(most))
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Shape { depth, height, unroll, workgroup, shuffle, .. } = self;
        write!(
            out,
            "{}x{height},k{depth},u{unroll},w{workgroup}{}",
            self.width(),
            if *shuffle { ",shuffle" } else { "" }
        )
    }
}

impl std::str::FromStr for Shape {
    type Err = Error;

    /// Reads what `Display` writes.
    fn from_str(text: &str) -> Result<Shape> {
        let numbers: Vec<u32> =
            text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect();
        let shape = match numbers[..] {
            [width, height, depth, unroll, workgroup] => Some(Shape {
                depth,
                texels: width / 128,
                height,
                unroll,
                workgroup,
                shuffle: text.ends_with(",shuffle"),
            }),
            _ => None,
        };
        shape
            .filter(|shape| shape.to_string() == text)
            .ok_or_else(|| Error::input("a kernel shape reads like 256x512,k16,u2,w8"))
    }
}
