//! How much memory there is, and how to speak of it.

use crate::error::Error;
use std::sync::LazyLock;

/// The ceiling when the user names none: three quarters of the machine's memory, or of its container's.
pub fn default_ceiling() -> u64 {
    static CEILING: LazyLock<u64> = LazyLock::new(|| {
        let Ok(mut system) = sysinfo::System::new() else { return 4 << 30 };
        system.refresh_memory();
        let total = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
        // A platform that will not say gets a modest guess.
        if total == 0 { 4 << 30 } else { total / 4 * 3 }
    });
    *CEILING
}

/// The error for a world that needs more than the ceiling. `advice` names the way out.
pub fn refusal(bytes: f64, ceiling: u64, advice: &str) -> Error {
    let (needed, ceiling) = (describe(bytes), describe(ceiling as f64));
    Error::limit(format!("out of memory: this world needs {needed} and the limit is {ceiling}; {advice}"))
}

/// A byte count as people read it: `1.5 GiB`.
pub fn describe(bytes: f64) -> String {
    const UNITS: [&str; 7] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let unit = (bytes.max(1.0).log2() / 10.0) as usize;
    match UNITS.get(unit) {
        Some(name) => format!("{:.1} {name}", bytes / 1024f64.powi(unit as i32)),
        None => format!("{bytes:.1e} bytes"),
    }
}
