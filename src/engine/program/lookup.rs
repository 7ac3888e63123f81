//! Looks cells up one by one, for a rule that is too large to be gates.

use super::{BLOCK, Register, Words};
use crate::geom::set_bits;
use crate::rule::Lookup;

/// What a lookup's circuit has made of a block.
pub(super) struct Outputs<'a> {
    pub registers: &'a [Register],
    pub which: &'a [usize],
}

impl Outputs<'_> {
    /// Looks up the `stirred` cells. The others have the same neighbours as a generation ago, so they stay as they are.
    pub fn look_up<const PLANES: usize>(
        &self,
        lookup: &Lookup,
        stirred: &[u64; BLOCK],
        planes: &mut [Words],
        changed: &mut [u64],
        start: usize,
    ) {
        /// Eight cells of a word are handled at once, each in a byte.
        const EIGHTH: u64 = 0x0101_0101_0101_0101;
        let levels = self.which.as_chunks::<PLANES>().0;
        let in_grid = &self.registers[self.which[self.which.len() - 1]].0;
        let levels = &levels[..lookup.order().len()];
        for (word, cells) in stirred
            .iter()
            .zip(in_grid)
            .map(|(stirred, in_grid)| stirred & in_grid)
            .enumerate()
            .filter(|(_, cells)| *cells != 0)
        {
            let mut seen = [[0; PLANES]; 9];
            for (bits, level) in seen.iter_mut().zip(levels) {
                *bits = level.map(|output| self.registers[output].0[word]);
            }
            let mut next = [0; PLANES];
            for shift in set_bits(cells.to_le_bytes().into_iter().fold(0, |any, byte| any | byte).into()) {
                let mut states = [0u64; 9];
                for (bytes, bits) in states.iter_mut().zip(&seen[..levels.len()]) {
                    *bytes = (0..PLANES).fold(0, |bytes, plane| bytes | (bits[plane] >> shift & EIGHTH) << plane);
                }
                let new = |at: u32| {
                    u64::from(lookup.follow(states[..levels.len()].iter().map(|bytes| (bytes >> at) as u8))) << at
                };
                let bytes = set_bits(cells >> shift & EIGHTH).fold(0, |bytes, at| bytes | new(at));
                (0..PLANES).for_each(|plane| next[plane] |= (bytes >> plane & EIGHTH) << shift);
            }
            for (plane, next) in planes.iter_mut().zip(next) {
                let change = plane[start + word] & cells ^ next;
                plane[start + word] ^= change;
                changed[word] |= change;
            }
        }
    }
}
