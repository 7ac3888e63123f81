//! The bottom of the recursion under a table: a 16×16 square of bytes, whose cells are looked up one by one.

use super::step::Base;
use crate::geom::set_bits;
use crate::pattern::lowest_bits;
use crate::rule::Lookup;
use fearless_simd::{Level, dispatch};
use std::sync::Arc;

pub const LEVEL: u32 = 3;
/// The states of 8×8 cells in reading order, four to a word, the first in its lowest byte.
type Bytes = [u32; 16];
/// The lowest bit of each of eight bytes.
pub const LOWEST: u64 = 0x0101_0101_0101_0101;

/// The next state in every case. A case is the number whose digits are the states that the rule reads.
type Listing = [u8; 1 << u16::BITS];

/// The listing of a rule that has few enough cases.
fn listing(lookup: &Lookup) -> Option<Arc<Listing>> {
    let diagram = lookup.diagram()?;
    let states = usize::from(diagram.states);
    states.checked_pow(diagram.order.len() as u32).filter(|&cases| cases <= size_of::<Listing>())?;
    let mut nodes = vec![diagram.root()];
    for _ in &diagram.order {
        nodes = nodes.iter().flat_map(|&node| &diagram.entries[node as usize..][..states]).copied().collect();
    }
    nodes.resize(size_of::<Listing>(), 0);
    nodes.into_iter().map(|state| state as u8).collect::<Arc<[u8]>>().try_into().ok()
}

#[derive(Clone)]
pub struct Lookups {
    lookup: Arc<Lookup>,
    /// Where the cells that it reads are in a 16×16 square, counted from the one to the north-west of the centre.
    offsets: Vec<u8>,
    /// For each state, 0 if it is one of the rule's calm states, and otherwise 1.
    restless: [u8; 256],
    listing: Option<Arc<Listing>>,
    vectors: Level,
}

/// The cells of a 16×16 square without its first and last rows.
const INNER: usize = 14 * 16;

/// A bit for each cell of a 16×16 square, four rows to a word.
type Cells = [u64; 4];

/// The middle 8×8 cells of the square, with a margin of 0 to 3.
const WANTED: [Cells; 4] = {
    let mut wanted = [[0; 4]; 4];
    let mut at = 0;
    while at < 64 {
        let margin = at / 16;
        let y = at % 16;
        if y + margin >= 4 && y < 12 + margin {
            wanted[margin][y / 4] |= ((1 << (8 + 2 * margin)) - 1) << (4 - margin + y % 4 * 16);
        }
        at += 1;
    }
    wanted
};

impl Lookups {
    pub fn new(lookup: Arc<Lookup>, vectors: Level) -> Lookups {
        let offsets = lookup.order().iter().map(|&position| (position / 3 * 16 + position % 3) as u8).collect();
        let calm = lookup.calm_states();
        let restless = std::array::from_fn(|state| u8::from(!calm.contains(&(state as u8))));
        Lookups { listing: listing(&lookup), lookup, offsets, restless, vectors }
    }

    #[inline(always)]
    fn run<const READS: usize>(&self, cells: &mut [u8; 256], generations: usize) {
        let Some(listing) = self.listing.as_deref() else { return self.follow_changes::<READS>(cells, generations) };
        dispatch!(self.vectors, _ => for margin in (0..generations).rev() {
            let cases = self.cases::<READS>(cells);
            match margin {
                0 => look_up::<0>(listing, &cases, cells),
                1 => look_up::<1>(listing, &cases, cells),
                2 => look_up::<2>(listing, &cases, cells),
                _ => look_up::<3>(listing, &cases, cells),
            }
        })
    }

    /// The case of each cell but those at the sides, from the second of the second row on.
    #[inline(always)]
    fn cases<const READS: usize>(&self, cells: &[u8; 256]) -> [u16; INNER] {
        let states = self.lookup.states();
        let mut padded = [0; 512];
        padded[..256].copy_from_slice(cells);
        let reads: [&[u8]; READS] = std::array::from_fn(|level| &padded[usize::from(self.offsets[level])..][..INNER]);
        let mut cases = [0u16; INNER];
        for (at, case) in cases.iter_mut().enumerate() {
            for read in reads {
                *case = *case * states + u16::from(read[at]);
            }
        }
        cases
    }

    /// Only cells beside one that has just changed are looked up. At first that is any that is not calm.
    #[inline(always)]
    fn follow_changes<const READS: usize>(&self, cells: &mut [u8; 256], generations: usize) {
        let mut changed: Cells = [0; 4];
        for (at, bytes) in cells.as_chunks::<8>().0.iter().enumerate() {
            let restless = u64::from_le_bytes(bytes.map(|state| self.restless[usize::from(state)]));
            changed[at / 8] |= lowest_bits(restless) << (at % 8 * 8);
        }
        let offsets: [u8; READS] = std::array::from_fn(|level| self.offsets[level].wrapping_sub(17));
        for wanted in WANTED[..generations].iter().rev() {
            let before = *cells;
            let wide = std::mem::take(&mut changed).map(|rows| rows << 1 | rows | rows >> 1);
            let mut stirred = [0u8; 256];
            let mut count = 0;
            for word in 0..4 {
                let above = if word > 0 { wide[word - 1] >> 48 } else { 0 };
                let below = if word < 3 { wide[word + 1] << 48 } else { 0 };
                for bit in set_bits((above | wide[word] << 16 | wide[word] | wide[word] >> 16 | below) & wanted[word]) {
                    stirred[count & 255] = (64 * word) as u8 + bit as u8;
                    count += 1;
                }
            }
            for &at in &stirred[..count] {
                let next =
                    self.lookup.follow(offsets.iter().map(|offset| before[usize::from(at.wrapping_add(*offset))]));
                changed[usize::from(at / 64)] |= u64::from(next != before[usize::from(at)]) << (at % 64);
                cells[usize::from(at)] = next;
            }
        }
    }
}

/// Gives the middle 8×8 cells, and a margin around them, their next states.
#[inline(always)]
fn look_up<const MARGIN: usize>(listing: &Listing, cases: &[u16; INNER], cells: &mut [u8; 256]) {
    for y in 4 - MARGIN..12 + MARGIN {
        for x in 4 - MARGIN..12 + MARGIN {
            cells[16 * y + x] = listing[usize::from(cases[16 * (y - 1) + x - 1])];
        }
    }
}

impl Base<16> for Lookups {
    const LEVEL: u32 = LEVEL;
    const SHARED_LEVEL: u32 = LEVEL + 4;

    fn twin(&self) -> Self {
        self.clone()
    }

    fn step(&mut self, quad: [&[Bytes]; 4], generations: usize, _: bool, out: &mut [Bytes]) {
        let mut cells = [0; 256];
        for (at, bytes) in cells.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let words = &quad[at / 16 * 2 + at % 2][0][at / 2 % 8 * 2..];
            *bytes = (u64::from(words[0]) | u64::from(words[1]) << 32).to_le_bytes();
        }
        match self.offsets.len() {
            3 => self.run::<3>(&mut cells, generations),
            5 => self.run::<5>(&mut cells, generations),
            7 => self.run::<7>(&mut cells, generations),
            _ => self.run::<9>(&mut cells, generations),
        }
        out[0] = std::array::from_fn(|at| u32::from_le_bytes(cells.as_chunks().0[4 * (4 + at / 2) + 1 + at % 2]));
    }

    #[inline(always)]
    fn between(west: [u32; 2], east: [u32; 2]) -> [u32; 2] {
        [west[1], east[0]]
    }
}
