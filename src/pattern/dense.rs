//! Patterns to and from arrays, which have a byte for each cell, row after row.

use super::store::Leaf;
use super::{LeafBuilder, Pattern};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::geom::{Grid, Rect};
use num_bigint::BigUint;

const WHAT: &str = "the array";
/// The most cells in an array.
const LARGEST_ARRAY: u64 = 1 << 34;
/// The lowest bit of each of eight bytes.
const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// The lowest bits of eight bytes, as one byte.
#[inline(always)]
pub fn lowest_bits(bytes: u64) -> u64 {
    // The product moves the bit of byte i to bit 56 + i, and none of its terms carry.
    (bytes & LOW_BITS).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

/// One bit of each of 32 states, the first state's in bit 0.
#[inline(always)]
fn packed(states: &[u8; 32], plane: usize) -> u32 {
    let gather = |eight: [u8; 8]| lowest_bits(u64::from_le_bytes(eight) >> plane) as u8;
    u32::from_le_bytes(std::array::from_fn(|byte| gather(states.as_chunks().0[byte])))
}

/// Eight bits as bytes of 0 or 1, bit 0 in the lowest.
#[inline(always)]
pub fn spread(bits: u8) -> u64 {
    // Byte i keeps bit i of a copy, and adding 0x7f carries that to its top.
    (((u64::from(bits) * LOW_BITS) & 0x8040_2010_0804_0201) + 0x7f * LOW_BITS) >> 7 & LOW_BITS
}

/// The sides of an array, unless it passes a limit.
pub fn array_size(width: impl Into<BigUint>, height: impl Into<BigUint>) -> Result<(usize, usize)> {
    let (width, height) = (width.into(), height.into());
    let fits = (&width).max(&height) <= &Grid::LONGEST_SIDE.into() && &width * &height <= LARGEST_ARRAY.into();
    usize::try_from(&width).ok().zip(usize::try_from(&height).ok()).filter(|_| fits).ok_or_else(|| {
        let power = LARGEST_ARRAY.ilog2();
        let side = Grid::LONGEST_SIDE;
        Error::limit(format!("an array of {width}x{height} passes the limit of 2^{power} cells, or {side} on a side"))
    })
}

/// The number of rows in `states`, which must be whole ones of `width`, and at least one.
pub fn array_height(states: &[u8], width: usize) -> Result<usize> {
    if states.is_empty() {
        return Err(Error::input("the array has no cells"));
    } else if !states.len().is_multiple_of(width) {
        return Err(Error::input(format!("{} states do not make whole rows of {width}", states.len())));
    }
    Ok(array_size(width, states.len() / width)?.1)
}

/// Takes rows of states from the top, counted from (0, 0).
pub struct RowBuilder {
    leaves: LeafBuilder,
    planes: usize,
    /// The leaves of the 32 rows being filled, as far right as they have cells. Each has all its planes.
    band: Vec<Leaf>,
    x: usize,
    y: usize,
    budget: Budget,
}

impl RowBuilder {
    pub fn new(planes: usize, budget: &Budget) -> Self {
        Self { leaves: LeafBuilder::new(planes, budget), planes, band: Vec::new(), x: 0, y: 0, budget: budget.clone() }
    }

    /// Continues the row. Each piece of a row but the last is a multiple of 32 long.
    pub fn add(&mut self, states: &[u8]) -> Result<()> {
        debug_assert!(self.x.is_multiple_of(32));
        let first = self.x / 32 * self.planes;
        self.x += states.len();
        let states = &states[..states.iter().rposition(|&state| state != 0).map_or(0, |last| last + 1)];
        if states.is_empty() {
            return Ok(());
        }
        let needed = first + states.len().div_ceil(32) * self.planes;
        if needed > self.band.len() {
            self.budget.check_memory(WHAT, 2.0 * (needed * size_of::<Leaf>()) as f64)?;
            self.band.resize(needed, Leaf::default());
        }
        let (whole, rest) = states.as_chunks::<32>();
        let mut last = [0; 32];
        last[..rest.len()].copy_from_slice(rest);
        for (states, leaf) in whole.iter().chain([&last]).zip(self.band[first..needed].chunks_mut(self.planes)) {
            leaf.iter_mut().enumerate().for_each(|(plane, rows)| rows[self.y % 32] = packed(states, plane));
        }
        Ok(())
    }

    pub fn end_row(&mut self) -> Result<()> {
        (self.x, self.y) = (0, self.y + 1);
        if self.y.is_multiple_of(32) { self.close_band(self.y / 32 - 1) } else { Ok(()) }
    }

    fn close_band(&mut self, row: usize) -> Result<()> {
        for (column, leaf) in (0..).zip(self.band.chunks(self.planes)) {
            self.leaves.add(column, row as i64, leaf)?;
        }
        self.band.clear();
        self.budget.check()
    }

    pub fn finish(mut self) -> Result<Pattern> {
        self.close_band(self.y / 32)?;
        self.leaves.finish()
    }
}

impl Pattern {
    /// The pattern of an array that is `width` wide, with its top-left cell at (0, 0). No state needs more `planes`.
    pub fn from_array(states: &[u8], width: usize, planes: usize, budget: &Budget) -> Result<Pattern> {
        let mut builder = RowBuilder::new(planes, budget);
        states.chunks(width).try_for_each(|row| builder.add(row).and_then(|()| builder.end_row()))?;
        builder.finish()
    }

    /// Visits the states of each row of `area`, from the top.
    pub fn for_each_row(&self, area: &Rect, budget: &Budget, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (width, height) = array_size(area.width(), area.height())?;
        let stride = width.next_multiple_of(32);
        let rows = height.min(32);
        budget.check_memory(WHAT, stride as f64 * rows as f64)?;
        // The 32 rows from `top` on.
        let mut band = vec![0; stride * rows];
        let mut top = 0;
        let mut move_to = |y: usize, band: &mut [u8]| {
            while top < y {
                budget.check()?;
                band.chunks(stride).take(height - top).try_for_each(|row| visit(&row[..width]))?;
                band.fill(0);
                top += 32;
            }
            Ok(())
        };
        self.cropped(area).for_each_leaf(&area.corner(), |x, y, planes| {
            move_to(y as usize, &mut band)?;
            for (y, row) in band.chunks_mut(stride).enumerate() {
                for (byte, eight) in row[x as usize..][..32].as_chunks_mut().0.iter_mut().enumerate() {
                    let bits = |plane: &Leaf| spread((plane[y] >> (8 * byte)) as u8);
                    *eight = planes.iter().rev().fold(0, |states, plane| states << 1 | bits(plane)).to_le_bytes();
                }
            }
            Ok(())
        })?;
        move_to(height, &mut band)
    }
}
