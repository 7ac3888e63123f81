//! Where a square's streams run, and which way.
//!
//! A *lane* is a line of cells along one of four axes. A *band* is a run of lanes that hold cells, too far from the next
//! for the two ever to touch. A band is a stream if four generations only shift its cells along the axis, as they do a
//! glider's or a light, middle or heavy ship's. No ship is known by its shape.

use crate::pattern::Leaf;
use bytemuck::{Pod, Zeroable};

/// The generations after which a stream must repeat.
pub const PERIOD: usize = 4;
/// As many as fit in a leaf.
const MOST_BANDS: usize = 14;

#[derive(Clone, Copy)]
pub struct Axis {
    /// The lane of cell (x, y) is x times the first plus y times the second.
    pub across: (i32, i32),
    /// How far a ship goes in a period.
    pub along: (i32, i32),
}

pub const AXES: [Axis; 4] = [
    Axis { across: (1, -1), along: (1, 1) },
    Axis { across: (1, 1), along: (1, -1) },
    Axis { across: (0, 1), along: (2, 0) },
    Axis { across: (1, 0), along: (0, 2) },
];

/// Forwards and backwards. A set of motions has a bit for each.
const MOTIONS: [i32; 2] = [1, -1];

impl Axis {
    pub fn lane(self, x: i32, y: i32) -> i32 {
        self.across.0 * x + self.across.1 * y
    }

    /// The lowest and highest lane of a square at the origin.
    pub fn lanes_of(self, side: i32) -> (i32, i32) {
        let (a, b) = self.across;
        ((side - 1) * b.min(0), (side - 1) * (a + b.max(0)))
    }

    /// Cells whose lanes differ by more than this are never in one 3×3 square.
    fn reach(self) -> i32 {
        2 * (self.across.0 + self.across.1.abs())
    }

    fn shift(self, motion: usize) -> (i32, i32) {
        (self.along.0 * MOTIONS[motion], self.along.1 * MOTIONS[motion])
    }

    /// The cells of a leaf's row `y` that are in lanes below `cut`.
    #[inline(always)]
    pub fn below(self, cut: i32, y: i32) -> u32 {
        let columns = cut - self.lane(0, y);
        let columns = if self.across.0 == 0 { columns.signum() * 32 } else { columns };
        ((1u64 << columns.clamp(0, 32)) - 1) as u32
    }

    /// The lanes of a 64×64 square that hold cells, a bit for each from its lowest.
    #[inline(always)]
    fn lanes_in(self, rows: &[u64; 64]) -> u128 {
        let lowest = self.lanes_of(64).0;
        let filled = (0..).zip(rows).filter(|(_, row)| **row != 0);
        let in_row =
            |(y, &row): (i32, &u64)| u128::from(if self.across.0 == 0 { 1 } else { row }) << (self.lane(0, y) - lowest);
        filled.map(in_row).fold(0, |all, lanes| all | lanes)
    }
}

#[derive(Clone, Copy)]
pub struct Band {
    axis: u8,
    /// The motions that fit all that has been seen of its cells.
    motions: u8,
    first: i32,
    last: i32,
}

/// The bands of a square in order, on each axis along which they are all streams. It is kept in the table as a leaf.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Survey {
    lanes: [[i32; 2]; MOST_BANDS],
    /// An axis above a set of motions.
    kinds: [u8; MOST_BANDS],
    count: u8,
    /// A bit for each axis that has bands.
    axes: u8,
}

/// The lanes from `first` up to the next stretch's, and how far all their cells go in a period.
pub struct Stretch {
    pub first: i32,
    pub shift: (i32, i32),
}

/// Adds to `visited` the cells of a 64×64 square that are at least `margin` from its edge.
#[inline(always)]
fn visit(visited: &mut [u64; 64], rows: &[u64; 64], margin: usize) {
    let columns = u64::MAX << (2 * margin) >> margin;
    for y in margin..64 - margin {
        visited[y] |= rows[y] & columns;
    }
}

/// The cells of `after` that are not those of `before`, shifted, where a period's steps can be trusted.
#[inline(always)]
fn misfits(before: &[u64; 64], after: &[u64; 64], (dx, dy): (i32, i32)) -> [u64; 64] {
    let mut rows = [0; 64];
    let columns = u64::MAX << (2 * PERIOD) >> PERIOD;
    for y in PERIOD..64 - PERIOD {
        rows[y] = (after[y] ^ before[y.wrapping_add_signed(-dy as isize)].rotate_left(dx as u32)) & columns;
    }
    rows
}

impl Survey {
    pub fn from_leaf(leaf: Leaf) -> Survey {
        bytemuck::must_cast(leaf)
    }

    pub fn to_leaf(self) -> Leaf {
        bytemuck::must_cast(self)
    }

    fn bands(&self) -> impl Iterator<Item = Band> {
        let band = |(&[first, last], &kind): (&[i32; 2], &u8)| Band { axis: kind >> 2, motions: kind & 3, first, last };
        self.lanes.iter().zip(&self.kinds).take(self.count.into()).map(band)
    }

    /// Of a 64×64 square, from its cells in each generation of a period and after it. `bands` is room for working.
    #[inline(always)]
    pub fn of_phases(phases: &[[u64; 64]; PERIOD + 1], bands: &mut Vec<Band>) -> Option<Survey> {
        let mut visited = [0; 64];
        for (generation, rows) in phases.iter().enumerate() {
            visit(&mut visited, rows, generation);
        }
        bands.clear();
        for (number, axis) in (0..).zip(AXES) {
            let forwards = misfits(&phases[0], &phases[PERIOD], axis.shift(0));
            let backwards = misfits(&phases[0], &phases[PERIOD], axis.shift(1));
            // One cell that no motion explains settles it.
            if (0..64).fold(0, |any, y| any | forwards[y] & backwards[y]) != 0 {
                continue;
            }
            let unfit = [axis.lanes_in(&forwards), axis.lanes_in(&backwards)];
            let lowest = axis.lanes_of(64).0;
            let mut left = axis.lanes_in(&visited);
            while left != 0 {
                let start = left.trailing_zeros();
                let count = (left >> start).trailing_ones();
                let lanes = u128::MAX >> (128 - count) << start;
                let motions = (0..2).map(|motion| u8::from(unfit[motion] & lanes == 0) << motion).sum();
                let first = lowest + start as i32;
                bands.push(Band { axis: number, motions, first, last: first + count as i32 - 1 });
                left &= !lanes;
            }
        }
        Self::of_bands(bands)
    }

    /// Adds its bands to those of a larger square, in which it lies at (x, y). `axes` are those that all parts have.
    #[inline(always)]
    pub fn add_as_part(&self, x: i32, y: i32, axes: &mut u8, bands: &mut Vec<Band>) {
        *axes &= self.axes;
        for band in self.bands().filter(|band| *axes >> band.axis & 1 == 1) {
            let offset = AXES[usize::from(band.axis)].lane(x, y);
            bands.push(Band { first: band.first + offset, last: band.last + offset, ..band });
        }
    }

    /// Of a square that some parts cover. Wherever two parts meet, another must hold the cells for a period's distance around.
    pub fn of_parts(axes: u8, bands: &mut Vec<Band>) -> Option<Survey> {
        bands.retain(|band| axes >> band.axis & 1 == 1);
        bands.sort_unstable_by_key(|band| (band.axis, band.first));
        Self::of_bands(bands)
    }

    /// From bands in order, which may touch. `None` if no axis is left.
    fn of_bands(bands: &mut Vec<Band>) -> Option<Survey> {
        bands.dedup_by(|next, band| {
            let touches = next.axis == band.axis && next.first - band.last <= AXES[usize::from(band.axis)].reach();
            if touches {
                band.absorb(next);
            }
            touches
        });
        let spoilt = bands.iter().fold(0u8, |axes, band| axes | u8::from(band.motions == 0) << band.axis);
        bands.retain(|band| spoilt >> band.axis & 1 == 0);
        // The closest neighbours that can go the same way count as one. That can only lose a chance.
        while bands.len() > MOST_BANDS {
            let agree =
                |&at: &usize| bands[at].axis == bands[at - 1].axis && bands[at].motions & bands[at - 1].motions != 0;
            let at = (1..bands.len()).filter(agree).min_by_key(|&at| bands[at].first - bands[at - 1].last)?;
            let next = bands.remove(at);
            bands[at - 1].absorb(&next);
        }
        let mut survey = Survey { count: bands.len() as u8, ..Survey::zeroed() };
        for (at, band) in bands.iter().enumerate() {
            survey.lanes[at] = [band.first, band.last];
            survey.kinds[at] = band.axis << 2 | band.motions;
            survey.axes |= 1 << band.axis;
        }
        (survey.axes != 0).then_some(survey)
    }

    /// Whether some bands can only go forwards, and others only backwards.
    pub fn has_passing_streams(&self) -> bool {
        let has = |motion: u8| self.bands().any(|band| band.motions == 1 << motion);
        has(0) && has(1)
    }

    /// The number of an axis that fits, and its lanes in as few stretches as can be.
    pub fn stretches(&self) -> (usize, Vec<Stretch>) {
        let axis = self.axes.trailing_zeros() as usize;
        let mut bands: Vec<Band> = self.bands().filter(|band| usize::from(band.axis) == axis).collect();
        bands.dedup_by(|next, band| {
            let agrees = next.motions & band.motions != 0;
            if agrees {
                band.absorb(next);
            }
            agrees
        });
        let stretch = |band: &Band| Stretch {
            first: band.first,
            shift: AXES[axis].shift(band.motions.trailing_zeros() as usize),
        };
        (axis, bands.iter().map(stretch).collect())
    }
}

impl Band {
    /// Takes in a band that starts no earlier.
    fn absorb(&mut self, next: &Band) {
        self.last = self.last.max(next.last);
        self.motions &= next.motions;
    }
}
