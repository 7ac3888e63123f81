//! Regular growth, read off a series of populations. This is inference, not proof.

/// A series must repeat this many times to count.
const REPEATS: usize = 8;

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

    /// The first index from which the series follows this growth to its end.
    pub fn onset(&self, series: &[i128]) -> usize {
        let mut starts = 0..series.len().saturating_sub((self.degree + 1) * self.period);
        starts.rfind(|&start| difference(series, start, self.period, self.degree + 1) != 0).map_or(0, |start| start + 1)
    }
}
