//! A neighbourhood's sum, from running sums and a few taps on them.
//!
//! Let R be the running sum along each row, and S the running sum of R down each column. A cell's sum is then a tap on
//! R wherever the weights change along a row, or a tap on S wherever those taps change down a column. A square of any
//! size has four of the second kind. The same taps on R give the change in the sum from one row to the next.

use super::{Spans, Terms};

/// The most taps on R. It bounds a cell's work, and so how long a device is kept at one tile.
const MOST_TAPS: usize = 20_000;

/// A running sum, at an offset from the cell and up to and with that place, and what it is multiplied by.
#[derive(Clone, Copy, Debug)]
pub struct Tap {
    pub x: i64,
    pub y: i64,
    pub weight: i64,
}

pub struct Taps {
    /// On R.
    pub edges: Vec<Tap>,
    /// On S.
    pub corners: Vec<Tap>,
}

pub struct Sums {
    /// R sums every cell, or for a chessboard every second one.
    pub stride: i64,
    /// What is summed: sets of states that never hold 0, each with what a cell in it counts as.
    pub layers: Vec<(Vec<u8>, i64)>,
    /// For an upright cell, and under a triangular rule for one that is upside down.
    pub taps: Vec<Taps>,
    /// The least and the greatest that a sum can be.
    pub limits: (i64, i64),
    /// For even and odd generations: the sums that give birth, and those that a live cell survives.
    pub spans: [[Spans; 2]; 2],
    /// The same for cells that are never stored inverted.
    pub written: [Spans; 2],
}

/// The taps for `weight`, unless they are too many.
fn taps((across, down): (i64, i64), stride: i64, weight: &dyn Fn(i64, i64) -> i64) -> Option<Taps> {
    let columns = -across - stride..=across;
    let mut taps = Taps { edges: Vec::new(), corners: Vec::new() };
    let mut above = vec![0; columns.clone().count()];
    for y in -down..=down + 1 {
        let row: Vec<i64> = (-across - stride..=across + stride).map(|x| weight(x, y)).collect();
        for (at, x) in columns.clone().enumerate() {
            let edge = row[at] - row[at + stride as usize];
            let corner = std::mem::replace(&mut above[at], edge) - edge;
            taps.edges.extend((edge != 0).then_some(Tap { x, y, weight: edge }));
            taps.corners.extend((corner != 0).then_some(Tap { x, y: y - 1, weight: corner }));
        }
        if taps.edges.len() > MOST_TAPS {
            return None;
        }
    }
    Some(taps)
}

impl Sums {
    pub(super) fn of(terms: &Terms, total: i64) -> Result<Sums, String> {
        // The values of the states are split by their bits, and empty space is made to count as 0.
        let empty = terms.value(0);
        let value = |state: &u8| terms.value(*state);
        let layer = |bit: i64| {
            let states: Vec<u8> =
                (0..terms.states).map(|state| state as u8).filter(|state| (value(state) ^ empty) & bit != 0).collect();
            (!states.is_empty()).then_some((states, if empty & bit == 0 { bit } else { -bit }))
        };
        let mut layers: Vec<(Vec<u8>, i64)> = [1, 2, 4, 8].into_iter().filter_map(layer).collect();
        layers.extend(layers.is_empty().then_some((vec![1], 0)));

        // Whether a cell lives is known anyway, so the centre can have the weight that needs the fewest taps.
        let weight = |extra: i64, flip: i64| {
            move |x: i64, y: i64| terms.weight(x, y * flip) + if (x, y) == (0, 0) { extra } else { 0 }
        };
        let reach = terms.reach();
        let count = |&(extra, stride): &(i64, i64)| {
            taps((reach.0.min(8), reach.1.min(8)), stride, &weight(extra, 1))
                .map(|taps| taps.edges.len() + taps.corners.len())
        };
        let extras = [0, 1, -1].into_iter().take(if terms.multipliers.is_some() { 1 } else { 3 });
        let (extra, stride) =
            extras.flat_map(|extra| [(extra, 1), (extra, 2)]).min_by_key(count).expect("there is a choice");
        let flips = [1, -1].into_iter().take(1 + usize::from(terms.is_triangular));
        let taps: Option<Vec<Taps>> = flips.map(|flip| taps(reach, stride, &weight(extra, flip))).collect();
        let taps = taps.filter(|taps| taps[0].edges.len() * layers.len() <= MOST_TAPS);
        let taps = taps.ok_or_else(|| {
            format!("the weights change along their rows more often than the limit of {MOST_TAPS} times")
        })?;

        let values = || (0..terms.states).map(|state| terms.value(state as u8) - empty);
        let least = values().min().unwrap_or(0);
        let most = values().max().unwrap_or(0);
        let ends = terms.all_weights().chain([extra]).map(|weight| (weight * least, weight * most));
        let limits = ends.fold((0, 0), |(low, high), (a, b)| (low + a.min(b), high + a.max(b)));
        let spans_between = |[before, after]: [bool; 2]| -> [Spans; 2] {
            [false, true].map(|alive| {
                let shift = extra * i64::from(alive) - empty * total;
                let lives = |sum: i64| {
                    terms.lives(alive != before, if before { total - (sum - shift) } else { sum - shift }) != after
                };
                let changes = terms.birth.iter().chain(&terms.survival).flat_map(|&(first, last)| [first, last + 1]);
                let mut cuts: Vec<i64> =
                    changes.map(|sum| shift + if before { total + 1 - sum } else { sum }).collect();
                cuts.retain(|cut| (limits.0..=limits.1).contains(cut));
                cuts.extend([limits.0, limits.1 + 1]);
                cuts.sort_unstable();
                cuts.dedup();
                let pieces: Vec<&[i64]> = cuts.windows(2).filter(|piece| lives(piece[0])).collect();
                pieces
                    .chunk_by(|a, b| a[1] == b[0])
                    .map(|joined| (joined[0][0], joined[joined.len() - 1][1] - 1))
                    .collect()
            })
        };
        let spans = [false, true].map(|odd| spans_between([odd, !odd].map(|odd| terms.inversion(total, odd))));
        Ok(Sums { stride, layers, taps, limits, spans, written: spans_between([false; 2]) })
    }
}
