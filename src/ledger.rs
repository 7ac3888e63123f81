//! Memory that several holders take from one ceiling: the worlds on a device, or a window's tabs and background work.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The sum of some leases. Clones are the same ledger.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    held: Arc<AtomicU64>,
}

/// Bytes that count as held until this is dropped.
#[derive(Debug)]
pub struct Lease {
    bytes: u64,
    ledger: Ledger,
}

impl Ledger {
    pub fn held(&self) -> u64 {
        self.held.load(Ordering::Relaxed)
    }

    /// Counts more bytes as held. If that would pass `ceiling`, the error is what is held already.
    pub fn lease(&self, bytes: u64, ceiling: u64) -> Result<Lease, u64> {
        let add = |held: u64| held.checked_add(bytes).filter(|&total| total <= ceiling);
        self.held.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add)?;
        Ok(Lease { bytes, ledger: self.clone() })
    }

    pub fn empty_lease(&self) -> Lease {
        Lease { bytes: 0, ledger: self.clone() }
    }
}

impl Lease {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Records what the holder now has. Its budget has kept that within the ceiling.
    pub fn resize(&mut self, bytes: u64) {
        // One addition, which wraps round to subtract, so that no other thread sees a sum that was never held.
        self.ledger.held.fetch_add(bytes.wrapping_sub(self.bytes), Ordering::Relaxed);
        self.bytes = bytes;
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.resize(0);
    }
}
