//! How tall each worker's slab is.

use super::layout::HALO;

/// What a worker can do.
#[derive(Clone, Copy, Debug)]
pub struct Ability {
    /// In any unit.
    pub speed: f64,
    /// The share of the world that it has memory for.
    pub room: f64,
}

/// Shares of the world that all take the same time, but for those that memory holds down.
fn shares(abilities: &[Ability]) -> Vec<f64> {
    let all_room: f64 = abilities.iter().map(|ability| ability.room).sum();
    if all_room < 1.0 {
        // The engines say what is missing.
        let even = 1.0 / abilities.len() as f64;
        return abilities.iter().map(|ability| if all_room > 0.0 { ability.room / all_room } else { even }).collect();
    }
    let mut tightest_first: Vec<usize> = (0..abilities.len()).collect();
    let time_to_fill = |&at: &usize| abilities[at].room / abilities[at].speed;
    tightest_first.sort_by(|a, b| time_to_fill(a).total_cmp(&time_to_fill(b)));
    let mut shares = vec![0.0; abilities.len()];
    let mut left = 1.0;
    let mut speed_left: f64 = abilities.iter().map(|ability| ability.speed).sum();
    for at in tightest_first {
        let Ability { speed, room } = abilities[at];
        shares[at] = room.min(left * speed / speed_left);
        left -= shares[at];
        speed_left -= speed;
    }
    shares
}

/// Where to cut so many rows: see [`super::Plan::cuts`]. Cuts lie between tiles, unless the slabs are very low.
pub fn cuts(abilities: &[Ability], rows: i64) -> Vec<i64> {
    let grain = if rows >= 4 * HALO * abilities.len() as i64 { HALO } else { 1 };
    let mut cuts = vec![0];
    let mut above = 0.0;
    for share in &shares(abilities)[..abilities.len() - 1] {
        above += share;
        cuts.push(rows.min((above * rows as f64 / grain as f64).round() as i64 * grain));
    }
    cuts.push(rows);
    cuts
}
