//! Generations rules as compiled code: a law for the cells that live, and a counter for those that are dying.

use super::Columns;
use crate::engine::law::{Law, Row};
use fearless_simd::{Level, dispatch, prelude::*, u64x8};
use std::ops::Range;

pub struct Decay {
    pub law: Law,
    pub states: u16,
}

impl Decay {
    /// See [`super::Program::step`].
    pub fn step(&self, level: Level, columns: &mut Columns, rows: Range<usize>, first: bool) {
        let Columns { planes, alive, earlier, .. } = columns;
        let (alive, lives) = (alive.rows(), &mut earlier[0].rows()[rows.clone()]);
        // The last step left the live cells of its own rows.
        let unknown = (rows.start - 1..=rows.end).step_by(if first { 1 } else { rows.len() + 1 });
        dispatch!(level, simd => for y in unknown {
            let mut cells = u64x8::from_slice(simd, &planes[0].rows()[y]);
            for plane in &mut planes[1..] {
                cells &= !u64x8::from_slice(simd, &plane.rows()[y]);
            }
            cells.store_slice(&mut alive[y]);
        });
        self.law.step(level, &alive[rows.start - 1..rows.end + 1], lives);
        let count = match planes.len() {
            2 => count::<2>,
            3 => count::<3>,
            4 => count::<4>,
            5 => count::<5>,
            6 => count::<6>,
            7 => count::<7>,
            _ => count::<8>,
        };
        let mut planes = planes.iter_mut().map(|plane| &mut plane.rows()[rows.clone()]);
        count(level, self.states - 1, &mut planes, lives, &mut alive[rows.clone()]);
    }
}

/// A cell that does not live on counts up to the `last` state, then to 0.
fn count<const PLANES: usize>(
    level: Level,
    last: u16,
    planes: &mut dyn Iterator<Item = &mut [Row]>,
    lives: &[Row],
    alive: &mut [Row],
) {
    let mut planes: [&mut [Row]; PLANES] = std::array::from_fn(|_| planes.next().expect("the planes were counted"));
    dispatch!(level, simd => for (y, (lives, alive)) in lives.iter().zip(alive).enumerate() {
        let (mut bits, zero) = ([u64x8::splat(simd, 0); PLANES], u64x8::splat(simd, 0));
        let (mut dying, mut ends) = (zero, !zero);
        for (plane, bit) in bits.iter_mut().enumerate() {
            *bit = u64x8::from_slice(simd, &planes[plane][y]);
            dying |= if plane == 0 { zero } else { *bit };
            // No state is above the last, so its set bits identify it.
            ends &= *bit | u64::from(last >> plane & 1).wrapping_sub(1);
        }
        let lives = u64x8::from_slice(simd, lives) & !dying;
        let (counts, mut carry) = ((bits[0] | dying) & !(lives | ends), !zero);
        for (plane, bit) in bits.into_iter().enumerate() {
            ((bit ^ carry) & counts | if plane == 0 { lives } else { zero }).store_slice(&mut planes[plane][y]);
            carry &= bit;
        }
        lives.store_slice(alive);
    })
}
