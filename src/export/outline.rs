//! Thins a long series for a chart or a graph.

use crate::error::Result;

/// The points of a line of `count`, thinned to the lowest and the highest of each stretch so that no peak is lost.
pub fn outline(
    points: impl Iterator<Item = Result<(f64, f64)>>,
    count: u64,
    most_stretches: u64,
) -> Result<Vec<(f64, f64)>> {
    let length = count.div_ceil(most_stretches).max(1);
    let mut stretches: Vec<[(f64, f64); 2]> = Vec::new();
    for (index, point) in (0..).zip(points) {
        let point = point?;
        match stretches.last_mut().filter(|_| index % length != 0) {
            Some([low, _]) if point.1 < low.1 => *low = point,
            Some([_, high]) if point.1 >= high.1 => *high = point,
            Some(_) => {}
            None => stretches.push([point; 2]),
        }
    }
    let mut points = stretches.into_flattened();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points.dedup();
    Ok(points)
}
