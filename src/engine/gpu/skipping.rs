//! Decides when looking for settled tiles pays, from counts that the device sends back while it steps on.

use super::passes::PassKind;

/// Looking for changes costs up to a quarter. So while most tiles are awake, this many passes at a time do not look.
const SPRINT: u64 = 64;

/// Which pass a count of the tiles that were awake is of.
#[derive(Clone, Copy)]
pub struct PassNumber {
    epoch: u64,
    /// The passes of that epoch, up to and with this one.
    passes: u64,
}

#[derive(Default)]
pub struct Skipping {
    /// The kind of the last pass, while the tiles that it left asleep may sleep on.
    pub last: Option<PassKind>,
    /// Counts the times that anything but a pass has woken tiles.
    epoch: u64,
    passes: u64,
    /// Passes still to run without looking for changes.
    pub sprint: u64,
    /// Whether a pass of this epoch found every tile asleep, so that no further one of its kind can change a cell.
    pub all_asleep: bool,
}

impl Skipping {
    pub fn start_sprint(&mut self) {
        self.sprint = SPRINT;
    }

    pub fn disturb(&mut self) {
        self.epoch += 1;
        self.passes = 0;
        self.all_asleep = false;
    }

    /// The most passes of a kind to submit at once. Those that look start with few, so that a count comes back soon.
    pub fn most_passes(&self, kind: PassKind) -> u64 {
        if kind.watch { self.passes + 2 } else { self.sprint }
    }

    pub fn count_passes(&mut self, passes: u64) -> PassNumber {
        self.passes += passes;
        self.sprint = self.sprint.saturating_sub(passes);
        PassNumber { epoch: self.epoch, passes: self.passes }
    }

    pub fn is_current(&self, number: PassNumber) -> bool {
        number.epoch == self.epoch
    }

    /// Takes in that a pass found `awake` of `tiles` to step.
    pub fn learn(&mut self, number: PassNumber, awake: usize, tiles: usize) {
        // The first pass of an epoch steps what it was told to.
        if number.passes > 1 && awake * 4 > tiles * 3 {
            self.start_sprint();
        }
        self.all_asleep |= awake == 0 && self.is_current(number);
    }
}
