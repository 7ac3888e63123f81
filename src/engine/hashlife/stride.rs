//! How a run is cut into strides.

use super::handle::Memo;
use crate::engine::at_most;
use num_bigint::BigUint;
use std::ops::RangeInclusive;

/// A stride may always work out half as many squares as all before it, within these limits.
const LEAST_WORK: RangeInclusive<u64> = 1 << 11..=1 << 15;
/// It may work out this many times its overhead.
const WORK_PER_OVERHEAD: u64 = 32;

/// How far to step: as many generations as the base can from a given phase, or a higher power of two from an even phase.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    Few { generations: u8, odd: bool },
    Power(u32),
}

impl Stride {
    /// The first stride of a run of `left` generations, for leaves of `level`. Short ones go first, while a growing
    /// pattern is small. Under a rule that `alternates`, long strides all start from an even generation.
    pub fn first_of(left: &BigUint, level: u32, alternates: bool, odd: bool) -> Stride {
        let left = match alternates {
            true if odd || left.bits() == 1 => BigUint::from(1u8),
            true => left >> 1 << 1,
            false => left.clone(),
        };
        match left.trailing_zeros().unwrap_or(0) as u32 {
            exponent if exponent < level - 1 => {
                Stride::Few { generations: at_most(&(left % (1u8 << (level - 1))), 16) as u8, odd }
            }
            exponent => Stride::Power(exponent),
        }
    }

    pub fn generations(self) -> BigUint {
        match self {
            Stride::Few { generations, .. } => generations.into(),
            Stride::Power(exponent) => BigUint::from(1u8) << exponent,
        }
    }

    /// The lowest level whose squares can go this far.
    pub fn level(self, leaf_level: u32) -> u32 {
        match self {
            Stride::Few { .. } => leaf_level + 1,
            Stride::Power(exponent) => exponent + 2,
        }
    }

    /// The highest level whose squares go as far as they can see. 0 if there is none.
    pub fn full_level(self) -> u32 {
        match self {
            Stride::Few { .. } => 0,
            Stride::Power(exponent) => exponent + 2,
        }
    }

    /// Where the results of the squares above that level are kept.
    pub fn short_memo(self) -> Memo {
        Memo::short(match self {
            Stride::Few { generations, odd } => u32::from(generations) * 2 + u32::from(odd),
            Stride::Power(exponent) => 64 + exponent,
        })
    }
}

/// What a thread has done towards a stride, in squares worked out.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub squares: u64,
    /// Those that a longer stride would not have needed.
    pub overhead: u64,
    /// The most that had to be done one after another, as threads share work.
    pub chain: u64,
    /// Some part of the world had got 2 to this power generations on, when the thread last paused.
    pub reached: u32,
}

/// Keeps strides short enough for a run to show its progress, and to keep it when it is stopped. A shorter stride needs
/// the same small squares as a longer one. Only its walk through the larger ones is extra, and that overhead is kept to a
/// small part of the work.
#[derive(Default)]
pub struct Pace {
    /// The exponent of the longest stride, once one has been too long.
    longest: Option<u32>,
    /// The stride that is under way, and the first thread's work on it.
    current: Option<(Stride, Tally)>,
    /// That of the last stride.
    overhead: u64,
    /// The first thread's squares in the strides that are done.
    squares: u64,
}

impl Pace {
    /// For a world of so many distinct squares, whose larger ones a stride may have to walk through.
    pub fn new(squares: usize) -> Pace {
        Pace { overhead: squares as u64 / 16, ..Pace::default() }
    }

    /// The stride to take, where one as long as `wanted` may be.
    pub fn choose(&mut self, wanted: Stride) -> Stride {
        let stride = match (wanted, self.longest) {
            (Stride::Power(exponent), Some(longest)) => Stride::Power(exponent.min(longest)),
            _ => wanted,
        };
        if self.current.is_none_or(|(current, _)| current != stride) {
            self.current = Some((stride, Tally::default()));
        }
        stride
    }

    fn tally(&self) -> Tally {
        self.current.map(|(_, tally)| tally).unwrap_or_default()
    }

    fn allowance(&self) -> u64 {
        let least = (self.squares / 2).clamp(*LEAST_WORK.start(), *LEAST_WORK.end());
        least.max(WORK_PER_OVERHEAD * self.overhead.max(self.tally().overhead))
    }

    /// How many more squares the stride may work out. One of `shortest` may take any number.
    pub fn squares_left(&self, shortest: u32) -> u64 {
        match self.current {
            Some((Stride::Power(exponent), tally)) if exponent > shortest => {
                self.allowance().saturating_sub(tally.squares)
            }
            _ => u64::MAX,
        }
    }

    pub fn add(&mut self, more: Tally) {
        if let Some((_, tally)) = &mut self.current {
            tally.squares += more.squares;
            tally.overhead += more.overhead;
            tally.reached = more.reached;
        }
    }

    /// Gives the stride up for a shorter one, if it has taken too long.
    pub fn shorten(&mut self, shortest: u32) {
        if let Some((Stride::Power(exponent), tally)) = self.current.filter(|_| self.squares_left(shortest) == 0) {
            self.longest = Some(tally.reached.clamp(shortest, exponent - 1));
        }
    }

    pub fn finish(&mut self) {
        let tally = self.tally();
        self.overhead = tally.overhead;
        self.squares += tally.squares;
        let was_quick = 2 * tally.squares < self.allowance();
        if let (Some((stride, _)), Some(longest)) = (self.current.take(), &mut self.longest)
            && stride == Stride::Power(*longest)
        {
            *longest += u32::from(was_quick);
        }
    }
}
