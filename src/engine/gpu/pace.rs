//! Sizes submissions, from how long earlier ones took.

use super::Tuning;
use super::passes::PassKind;
use crate::device::SUBMISSION_TIME;
use web_time::Instant;

/// How long a submission should take beside a window. A frame is queued behind the submissions in flight, and must still be on time.
const INTERACTIVE_SECONDS: f64 = 0.004;
const MOST_PASSES: u64 = 512;
/// The most workgroups in a dispatch: the largest power of two that every adapter allows.
const MOST_WORKGROUPS: usize = 32_768;

/// A submission of passes, or of one chunk of a pass.
#[derive(Clone, Copy)]
pub struct Submitted {
    pub at: Instant,
    pub kind: PassKind,
    /// The passes that it completes, and the tiles that each would step if none slept.
    pub passes: u64,
    pub tiles: usize,
}

pub struct Pace {
    seconds: f64,
    tiles_per_workgroup: usize,
    /// Passes of fewer generations tell little about the speed.
    telling_depth: u32,
    /// The tiles in a dispatch at the speed that was expected. Dispatches only grow from there, since one that is too
    /// small to fill the device would measure as slow.
    pub least_chunk: usize,
    /// A pass over one tile.
    tile_seconds: f64,
    /// A pass that skips, since the world was last disturbed.
    watch_seconds: Option<f64>,
    /// What the chunks of an unfinished pass have taken.
    split_seconds: f64,
    /// When the device was last seen to finish something.
    finished: Option<Instant>,
}

impl Pace {
    pub fn new(Tuning { shape, speed }: Tuning, interactive: bool) -> Pace {
        let mut pace = Pace {
            seconds: if interactive { INTERACTIVE_SECONDS } else { SUBMISSION_TIME.as_secs_f64() },
            tiles_per_workgroup: shape.tiles_per_workgroup(),
            telling_depth: shape.next_depth(u64::MAX, true),
            least_chunk: 0,
            tile_seconds: shape.tile_cells() * f64::from(shape.depth) / speed,
            watch_seconds: None,
            split_seconds: 0.0,
            finished: None,
        };
        pace.least_chunk = pace.chunk(usize::MAX);
        pace
    }

    /// The tiles in a dispatch, of `tiles` in all. A power of two shares out evenly among the device's cores.
    pub fn chunk(&self, tiles: usize) -> usize {
        let workgroups =
            ((self.seconds / self.tile_seconds) as usize).min(tiles.saturating_mul(2)) / self.tiles_per_workgroup;
        (self.tiles_per_workgroup << workgroups.clamp(1, MOST_WORKGROUPS).ilog2()).max(self.least_chunk)
    }

    fn pass_seconds(&self, kind: PassKind, tiles: usize) -> f64 {
        self.watch_seconds.filter(|_| kind.watch).unwrap_or(self.tile_seconds * tiles as f64)
    }

    /// How many passes fit in a submission; 0 if even one must be split.
    pub fn passes(&self, kind: PassKind, tiles: usize) -> u64 {
        ((self.seconds / self.pass_seconds(kind, tiles) + 0.5) as u64).min(MOST_PASSES)
    }

    /// Tiles have been woken, so the next pass may be slow.
    pub fn disturb(&mut self) {
        self.watch_seconds = None;
        self.split_seconds = 0.0;
    }

    /// Learns from a submission that has finished. If it was `waited` for, it finished just now, so its time is known.
    /// It is `current` if the world has not been changed since it was made.
    pub fn learn(&mut self, Submitted { at, kind, passes, tiles }: Submitted, waited: bool, current: bool) {
        let now = Instant::now();
        // Never less than the truth, so that no submission is made too long.
        self.split_seconds += (now - self.finished.map_or(at, |finished| finished.max(at))).as_secs_f64();
        self.finished = waited.then_some(now);
        if passes == 0 {
            return;
        }
        let expected = self.pass_seconds(kind, tiles);
        let took = std::mem::take(&mut self.split_seconds) / passes as f64;
        // The host may have been away for most of that time. Or it was held inside a submission, as some drivers do.
        let seconds = took.clamp(expected / 4.0, if waited { f64::MAX } else { 4.0 * expected });
        if kind.watch && current {
            self.watch_seconds = Some(seconds);
        } else if !kind.watch && kind.depth >= self.telling_depth && tiles > 0 {
            self.tile_seconds = seconds / tiles as f64;
        }
    }
}
