//! The objects that a GPU can recognise: every small one that the census has met, in each phase and orientation.

use super::shapes::{SHIP_PERIOD, Shapes};
use crate::analysis::island::{self, Cell, Stepper};
use crate::analysis::names;
use crate::error::Result;
use crate::geom::Span;
use crate::rule::Orientation;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

pub const MOST_CODES: usize = 1024;
const MOST_ENTRIES: usize = 1 << 13;
/// The longest side of a piece that `shaders/census_sift.wgsl` finds.
const SIDE: i64 = 7;

/// `Known` in `shaders/census.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Known {
    key: [u32; 4],
    span: [i32; 4],
    shift: [i32; 2],
    code: u32,
    padding: u32,
}

#[derive(Default)]
pub struct Lexicon {
    shapes: Shapes,
    tried: FxHashSet<String>,
    entries: BTreeMap<[u32; 4], Known>,
}

impl Lexicon {
    pub fn codes(&self) -> &[String] {
        &self.shapes.codes
    }

    /// In order, and then one that follows any key.
    pub fn entries(&self) -> Vec<Known> {
        self.entries.values().copied().chain([Known { key: [u32::MAX; 4], ..Known::default() }]).collect()
    }

    /// Adds the object with this apgcode, if it is simple enough and there is room.
    pub fn learn(&mut self, code: &str, stepper: &Stepper) -> Result<()> {
        // Each orientation may have a code of its own, and four phases.
        let has_room = self.codes().len() + 8 <= MOST_CODES && self.entries.len() + 32 < MOST_ENTRIES;
        if !has_room || !self.tried.insert(code.into()) {
            return Ok(());
        }
        let cells = names::cells_of(code)?;
        for turn in Orientation::all() {
            let mut turned: Vec<Cell> =
                cells.iter().map(|&(x, y, _)| turn.apply(x, y)).map(|(x, y)| (x, y, 1)).collect();
            island::sort(&mut turned);
            let Some(cycle) = stepper.cycle(&turned, false, SHIP_PERIOD)? else { continue };
            for time in 0..cycle.period() {
                let phases: [Vec<Cell>; 2] = [time, time + 1].map(|time| cycle.at(time).collect());
                let square = island::bounds(&phases.concat());
                if square.width().max(square.height()) <= SIDE {
                    self.add(phases.map(|cells| bits(&cells, square)), cycle.shift != (0, 0), stepper)?;
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, [now, next]: [u64; 2], moves: bool, stepper: &Stepper) -> Result<()> {
        let Some(shape) = self.shapes.find([now, if moves { 0 } else { next }], stepper)? else { return Ok(()) };
        let Span { left, top, right, bottom } = shape.course.span;
        let (dx, dy) = shape.course.shift;
        let key = [now, now >> 32, next, next >> 32].map(|word| word as u32);
        let span = [left, top, right, bottom].map(|side| side as i32);
        let shift = [dx as i32, dy as i32];
        self.entries.insert(key, Known { key, span, shift, code: shape.code as u32, padding: 0 });
        Ok(())
    }
}

fn bits(cells: &[Cell], square: Span) -> u64 {
    cells.iter().map(|(x, y, _)| 1 << (8 * (y - square.top) + x - square.left)).sum()
}
