//! Generations rules as compiled code: a stencil for the cells that live, and a counter for those that are dying.

use super::Columns;
use crate::engine::stencil::{Row, Stencil};
use fearless_simd::{Level, dispatch, prelude::*, u64x8};
use std::ops::Range;

/// Fewer than a stencil alone would take, since the planes need room in the cache too.
const ROWS_AT_ONCE: usize = 72;

pub struct Decay {
    pub stencil: Stencil,
    pub states: u16,
}

impl Decay {
    /// See [`super::Program::step`].
    pub fn step(&self, level: Level, columns: &mut Columns, rows: Range<usize>, first: bool) {
        let Columns { layout, planes, alive, earlier, spare, prefetcher, .. } = columns.with_copies(1);
        // The last step left the live cells of its own rows.
        let gap = if first { 1 } else { rows.len() + 1 };
        dispatch!(level, simd => for column in layout.columns(rows.start - 1..rows.end + 1) {
            for y in column.step_by(gap) {
                let mut cells = u64x8::from_slice(simd, &planes[0].rows()[y]);
                for plane in &mut planes[1..] {
                    cells &= !u64x8::from_slice(simd, &plane.rows()[y]);
                }
                cells.store_slice(&mut alive.rows()[y]);
            }
        });
        let count = match planes.len() {
            2 => count::<2>,
            3 => count::<3>,
            4 => count::<4>,
            5 => count::<5>,
            6 => count::<6>,
            7 => count::<7>,
            _ => count::<8>,
        };
        layout.for_each_part(alive, rows, self.stencil.rows_at_once().min(ROWS_AT_ONCE), |window, part| {
            let lives = &mut earlier[0].rows()[part.clone()];
            prefetcher.turn(level);
            self.stencil.step(level, window, lives, spare);
            count(level, self.states - 1, &mut planes.iter_mut().map(|plane| &mut plane.rows()[part.clone()]), lives);
        });
        std::mem::swap(alive, &mut earlier[0]);
    }
}

/// A cell that does not live on counts up to the `last` state, then to 0. Those that are dying are taken out of `alive`.
fn count<const PLANES: usize>(
    level: Level,
    last: u16,
    planes: &mut dyn Iterator<Item = &mut [Row]>,
    alive: &mut [Row],
) {
    let planes: [&mut [Row]; PLANES] = std::array::from_fn(|_| planes.next().expect("the planes were counted"));
    dispatch!(level, simd => count_with(simd, last, planes, alive))
}

#[inline(always)]
fn count_with<S: Simd, const PLANES: usize>(simd: S, last: u16, planes: [&mut [Row]; PLANES], alive: &mut [Row]) {
    let planes = planes.map(|plane| &mut plane[..alive.len()]);
    let zero = u64x8::splat(simd, 0);
    // No state is above the last, so its set bits identify it. Its highest bit is always one of them.
    let mut ignored = [zero; PLANES];
    for (plane, ignored) in ignored[..PLANES - 1].iter_mut().enumerate() {
        *ignored = u64x8::splat(simd, u64::from(last >> plane & 1).wrapping_sub(1));
    }
    for (y, alive) in alive.iter_mut().enumerate() {
        let mut bits = [zero; PLANES];
        let mut dying = zero;
        let mut ends = !zero;
        for (plane, bit) in bits.iter_mut().enumerate() {
            *bit = u64x8::from_slice(simd, &planes[plane][y]);
            dying |= if plane == 0 { zero } else { *bit };
            ends &= *bit | ignored[plane];
        }
        let lives = u64x8::from_slice(simd, alive) & !dying;
        let counts = (bits[0] | dying) & !(lives | ends);
        let mut carry = !zero;
        for (plane, bit) in bits.into_iter().enumerate() {
            ((bit ^ carry) & counts | if plane == 0 { lives } else { zero }).store_slice(&mut planes[plane][y]);
            carry &= bit;
        }
        lives.store_slice(alive);
    }
}
