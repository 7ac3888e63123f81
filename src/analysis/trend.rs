//! Regular growth, read off a series of populations. This is inference, not proof.

use num_bigint::BigInt;

/// A series must repeat this many times to count, which is once more than it takes to fit a parabola.
const REPEATS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Growth {
    pub period: usize,
    /// 1 for linear growth, 2 for quadratic.
    pub degree: usize,
}

/// The difference of `order` at `start`, over steps of `period`.
fn difference(series: &[i128], start: usize, period: usize, order: usize) -> i128 {
    match order {
        0 => series[start],
        _ => difference(series, start + period, period, order - 1) - difference(series, start, period, order - 1),
    }
}

impl Growth {
    /// The shortest period, and then the lowest degree, with which the whole series grows like a polynomial.
    pub fn of(series: &[i128]) -> Option<Growth> {
        let mut candidates =
            (1..=series.len() / REPEATS).flat_map(|period| [1, 2].map(|degree| Growth { period, degree }));
        candidates.find(|growth| difference(series, 0, growth.period, growth.degree) > 0 && growth.onset(series) == 0)
    }

    /// What a series that follows this growth comes to at index `time`.
    pub fn forecast(&self, series: &[i128], time: u64) -> BigInt {
        let laps = BigInt::from(time / self.period as u64);
        let start = (time % self.period as u64) as usize;
        let factors = [1.into(), laps.clone(), &laps * (&laps - 1) / 2];
        (0..=self.degree).map(|order| &factors[order] * difference(series, start, self.period, order)).sum()
    }

    /// The first index from which the series follows this growth to its end.
    pub fn onset(&self, series: &[i128]) -> usize {
        let mut starts = 0..series.len().saturating_sub((self.degree + 1) * self.period);
        starts.rfind(|&start| difference(series, start, self.period, self.degree + 1) != 0).map_or(0, |start| start + 1)
    }
}

/// Whether a series of ages and populations has at least `teeth` teeth, and looks like having more. A tooth rises well
/// above the one before, and then falls slowly to about the lowest population so far.
pub fn is_sawtooth(looks: &[(u64, f64)], teeth: usize) -> bool {
    let floor = looks.iter().map(|look| look.1).fold(f64::MAX, f64::min);
    let mut ends = Vec::new();
    let mut last_height = floor / 16.0;
    let mut peak = (0, 0.0);
    for &(age, population) in looks {
        let height = population - floor;
        if height >= peak.1 {
            peak = (age, height);
        } else if height <= peak.1 / 4.0 && peak.1 > 1.5 * last_height && age - peak.0 >= age / 32 {
            ends.push(age as f64);
            last_height = peak.1;
            peak = (age, height);
        }
    }
    let (&[.., before, last], Some(&(end, _))) = (&ends[..], looks.last()) else { return false };
    ends.len() >= teeth && last > 1.5 * before && (end as f64) < 2.0 * last * last / before
}
