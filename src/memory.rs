//! How much memory there is, and how to speak of it.

use crate::error::Error;

#[cfg(target_family = "wasm")]
pub use crate::platform::memory as default_ceiling;

/// The ceiling when the user names none: three quarters of the machine's memory, or of what this process's control
/// group is allowed. Containers, Slurm and systemd set such limits.
#[cfg(not(target_family = "wasm"))]
pub fn default_ceiling() -> u64 {
    use std::sync::LazyLock;
    // A platform that will not say gets a modest guess.
    static CEILING: LazyLock<u64> = LazyLock::new(|| total().map_or(4 << 30, |total| total / 4 * 3));
    *CEILING
}

#[cfg(not(target_family = "wasm"))]
fn total() -> Option<u64> {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let group = sysinfo::get_current_pid().ok().and_then(|own| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
        system.process(own)?.cgroup_limits()
    });
    let total = group.or_else(|| system.cgroup_limits()).map_or(system.total_memory(), |group| group.total_memory);
    (total > 0).then_some(total)
}

/// The error for work that needs more than the ceiling.
pub fn refusal(what: &str, bytes: f64, ceiling: u64) -> Error {
    let needed = describe(rounded_up(bytes));
    let limit = describe(ceiling as f64);
    Error::limit(match describe(bytes) == limit {
        true => format!("out of memory: {what} needs more than the limit of {limit}"),
        false => format!("out of memory: {what} needs at least {needed}, and the limit is {limit}"),
    })
}

/// Which power of 1024 a byte count is given in.
fn unit(bytes: f64) -> i32 {
    (bytes.max(1.0).log2() / 10.0) as i32
}

/// The next count that [`describe`] gives exactly.
fn rounded_up(bytes: f64) -> f64 {
    let tenth = 1024f64.powi(unit(bytes)) / 10.0;
    (bytes / tenth).ceil() * tenth
}

/// A byte count as people read it: `1.5 GiB`.
pub fn describe(bytes: f64) -> String {
    const UNITS: [&str; 7] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    match UNITS.get(unit(bytes) as usize) {
        Some(name) => format!("{:.1} {name}", bytes / 1024f64.powi(unit(bytes))),
        None => format!("{bytes:.1e} bytes"),
    }
}
