//! Asks for memory ahead of its use, a little at a time, so that it arrives while other cells are stepped.

use fearless_simd::Level;
use std::ops::Range;

const CACHE_LINE: usize = 64;

#[derive(Default)]
pub struct Prefetcher {
    /// The addresses that are still to be asked for, the last first.
    wanted: Vec<Range<usize>>,
    /// How many of them a turn asks for.
    each_turn: usize,
}

impl Prefetcher {
    /// Starts on other words, which are to be asked for over so many turns, the last of them first.
    pub fn start<'a>(&mut self, words: impl Iterator<Item = &'a [u64]>, turns: usize) {
        self.wanted.clear();
        words.map(<[u64]>::as_ptr_range).for_each(|words| self.wanted.push(words.start.addr()..words.end.addr()));
        self.each_turn = self.wanted.len().div_ceil(turns.max(1));
    }

    #[inline(always)]
    pub fn turn(&mut self, level: Level) {
        if self.wanted.is_empty() {
            return;
        }
        for addresses in self.wanted.drain(self.wanted.len().saturating_sub(self.each_turn)..) {
            addresses.step_by(CACHE_LINE).for_each(|address| prefetch(level, address));
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn prefetch(level: Level, address: usize) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
    fearless_simd::kernel!(
        #[inline(always)]
        fn ask(sse2: Sse2, address: usize) {
            _mm_prefetch::<_MM_HINT_T1>(std::ptr::without_provenance(address));
        }
    );
    if let Some(sse2) = level.as_sse2() {
        ask(sse2, address);
    }
}

/// Stable Rust has no such instruction for other processors.
#[cfg(not(target_arch = "x86_64"))]
pub fn prefetch(_: Level, _: usize) {}
