//! Memory for a large table, in huge pages. Reads at random then cost less, and so does touching it for the first time.

use memmap2::{Advice, MmapMut, MmapOptions};
use std::alloc::{Layout, handle_alloc_error};

const HUGE_PAGE: usize = 2 << 20;

/// Bytes that start as zeros, aligned for `u64`.
pub struct Pages(MmapMut);

impl Pages {
    pub fn zeroed(bytes: usize) -> Pages {
        Self::map(bytes)
            .unwrap_or_else(|| handle_alloc_error(Layout::array::<u8>(bytes).unwrap_or(Layout::new::<u8>())))
    }

    fn map(bytes: usize) -> Option<Pages> {
        let map = MmapOptions::new().len(bytes).no_reserve_swap().map_anon().ok()?;
        if bytes >= HUGE_PAGE {
            // A kernel that refuses gives small pages, which work as well.
            _ = map.advise(Advice::HugePage);
        }
        Some(Pages(map))
    }

    /// Makes it at least `bytes` long, and keeps the first `used`. It is expected to stay within `ceiling`.
    pub fn grow(&mut self, used: usize, bytes: usize, ceiling: usize) {
        // Growing is a copy, and pages that are never touched cost nothing, so a large table gets all that it may need.
        let ample = if bytes < HUGE_PAGE / 2 { HUGE_PAGE - 1 } else { ceiling.max(bytes + bytes / 4) };
        // A job's address space may be limited too.
        let mut larger = Self::map(ample).unwrap_or_else(|| Self::zeroed(2 * bytes));
        larger[..used].copy_from_slice(&self[..used]);
        *self = larger;
    }

    /// Gives back all but the first `used` bytes, if that can be done with `spare` bytes more. Returns whether it could.
    pub fn shrink(&mut self, used: usize, spare: usize) -> bool {
        if used > spare {
            return false;
        }
        let mut fresh = Self::map(self.len()).unwrap_or_else(|| Self::zeroed(used));
        fresh[..used].copy_from_slice(&self[..used]);
        *self = fresh;
        true
    }
}

impl std::ops::Deref for Pages {
    type Target = [u8];
    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl std::ops::DerefMut for Pages {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}
