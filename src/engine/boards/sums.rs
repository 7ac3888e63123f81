//! A pack's next generation under a range rule, from running sums. See [`crate::rule::range::Sums`].

use super::cells::{Cells, plane_of};
use super::layout::{Edges, LANES, Words};
use crate::geom::Span;
use crate::rule::RangeRule;
use fearless_simd::{dispatch, prelude::*, u8x32};

/// The columns that are summed at a time.
const BLOCK: usize = 512;

#[derive(Default)]
pub struct Scratch {
    /// The running sums of an area, row by row. They wrap, which does no harm to their differences.
    running: Vec<i32>,
}

pub fn step(rule: &RangeRule, cells: &Cells, pack: usize, next: &mut [Words], scratch: &mut Scratch) {
    let layout = &cells.layout;
    let mut values = [0; 256];
    for (states, value) in &rule.sums.layers {
        states.iter().for_each(|&state| values[usize::from(state)] += *value as i32);
    }
    let (across, down) = rule.reach();
    for (lane, (board, rows)) in (0..LANES).map_while(|lane| layout.band(pack, lane)).enumerate() {
        for left in (0..layout.width()).step_by(BLOCK) {
            let width = BLOCK.min(layout.width() - left).next_multiple_of(32);
            let block = Span::sized(left as i64, rows.start as i64, width as i64, rows.len() as i64);
            let area = Span {
                left: block.left - across - rule.sums.stride,
                top: block.top - down - 1,
                right: block.right + across,
                bottom: block.bottom + down,
            };
            scratch.running.resize(area.area() as usize, 0);
            let part = Part { rule, cells, board, block, area };
            dispatch!(cells.level, simd => {
                part.add_up(simd, &values, &mut scratch.running);
                part.decide(simd, &scratch.running, lane, next);
            });
        }
    }
}

/// A block of a board, and the area that it sees.
struct Part<'a> {
    rule: &'a RangeRule,
    cells: &'a Cells,
    board: usize,
    block: Span,
    area: Span,
}

impl Part<'_> {
    /// Fills `row` with the values of the area's cells at `y`.
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, values: &[i32; 256], y: i64, row: &mut [i32]) {
        let layout = &self.cells.layout;
        let wrapped = |at: i64, side: i64| if layout.edges() == Edges::Wrapped { at.rem_euclid(side) } else { at };
        let y = wrapped(y, layout.grid.height());
        let mut done = 0;
        row.fill(0);
        while done < row.len() {
            let x = wrapped(self.area.left + done as i64, layout.grid.width());
            if !layout.grid.span().has(x, y) {
                done += 1;
                continue;
            }
            let strip = x as usize / 32;
            let states = self.cells.states(simd, self.board, strip, y as usize).to_array();
            let states = &states[x as usize % 32..layout.columns(strip) as usize];
            for (value, &state) in row[done..].iter_mut().zip(states) {
                *value = values[usize::from(state)];
            }
            done += states.len();
        }
    }

    #[inline(always)]
    fn add_up<S: Simd>(&self, simd: S, values: &[i32; 256], running: &mut [i32]) {
        let mut above: &[i32] = &[];
        for (y, row) in (self.area.top..).zip(running.chunks_mut(self.area.width() as usize)) {
            self.read(simd, values, y, row);
            let stride = self.rule.sums.stride as usize;
            for first in 0..stride {
                let mut sum = 0i32;
                for value in row[first..].iter_mut().step_by(stride) {
                    sum = sum.wrapping_add(*value);
                    *value = sum;
                }
            }
            for (sum, above) in row.iter_mut().zip(above) {
                *sum = sum.wrapping_add(*above);
            }
            above = row;
        }
    }

    /// For the 32 cells from (x, y) on, whether each would live if it were dead, and if it were alive, as 0 or 1.
    #[inline(always)]
    fn outcomes(&self, running: &[i32], x: i64, y: i64) -> [[u8; 32]; 2] {
        let mut sums = [0i32; 32];
        for (way, taps) in self.rule.sums.taps.iter().enumerate() {
            let mut own = [0i32; 32];
            for tap in &taps.corners {
                let first = (y + tap.y - self.area.top) * self.area.width() + x + tap.x - self.area.left;
                for (sum, value) in own.iter_mut().zip(&running[first as usize..][..32]) {
                    *sum = sum.wrapping_add(value.wrapping_mul(tap.weight as i32));
                }
            }
            if way == 0 {
                sums = own;
            } else {
                let first = usize::from(!self.rule.is_upside_down(&self.cells.layout.grid, x, y));
                (first..32).step_by(2).for_each(|at| sums[at] = own[at]);
            }
        }
        let mut outcomes = [[0; 32]; 2];
        for (lives, spans) in outcomes.iter_mut().zip(&self.rule.sums.written) {
            for &(least, most) in spans {
                for (lives, &sum) in lives.iter_mut().zip(&sums) {
                    *lives |= u8::from(sum >= least as i32) & u8::from(sum <= most as i32);
                }
            }
        }
        outcomes
    }

    #[inline(always)]
    fn decide<S: Simd>(&self, simd: S, running: &[i32], lane: usize, next: &mut [Words]) {
        let layout = &self.cells.layout;
        let zero = u8x32::splat(simd, 0);
        let one = u8x32::splat(simd, 1);
        let last = u8x32::splat(simd, (self.rule.states() - 1) as u8);
        for (row, y) in (self.block.top..self.block.bottom).enumerate() {
            for x in (self.block.left..self.block.right).step_by(32) {
                let strip = x as usize / 32;
                let [born, survives] = self.outcomes(running, x, y);
                let states = self.cells.states(simd, self.board, strip, y as usize);
                let older = states.simd_eq(last).select(zero, states + one);
                let stays = states.simd_eq(one) & u8x32::from_slice(simd, &survives).simd_eq(one);
                let states = states.simd_eq(zero).select(u8x32::from_slice(simd, &born), stays.select(one, older));
                for plane in 0..layout.planes {
                    next[layout.rows(plane, strip).start + row][lane] = plane_of(states, plane);
                }
            }
        }
    }
}
