//! Which vector instructions the CPU's engines use.

use crate::error::{Error, Result, quoted};
use fearless_simd::Level;

/// Every set of vector instructions that this machine can run, the widest first.
pub fn levels() -> Vec<Level> {
    let best = Level::new();
    let narrower: [Option<Level>; _] = [
        #[cfg(target_arch = "x86_64")]
        best.as_avx2().map(Level::Avx2),
        #[cfg(target_arch = "x86_64")]
        best.as_sse4_2().map(Level::Sse4_2),
        #[cfg(target_arch = "x86_64")]
        best.as_sse2().map(Level::Sse2),
    ];
    let mut levels: Vec<Level> = [best].into_iter().chain(narrower.into_iter().flatten()).collect();
    levels.dedup_by_key(|level| name(*level));
    levels
}

pub fn name(level: Level) -> String {
    format!("{level:?}").split('(').next().unwrap_or_default().to_ascii_lowercase()
}

/// The widest set, or the one that `VASTLIFE_VECTORS` names.
pub fn chosen() -> Result<Level> {
    let Some(wanted) = std::env::var_os("VASTLIFE_VECTORS").filter(|name| !name.is_empty()) else {
        return Ok(Level::new());
    };
    levels().into_iter().find(|&level| wanted.eq_ignore_ascii_case(name(level))).ok_or_else(|| {
        let names: Vec<String> = levels().into_iter().map(name).collect();
        let wanted = quoted(&wanted.to_string_lossy());
        Error::input(format!("VASTLIFE_VECTORS is {wanted}, and this machine has only {}", names.join(", ")))
    })
}
