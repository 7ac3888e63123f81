//! `verify` and `bench`, on a visitor's own machine. Each must run in a fiber.

use super::Stage;
use super::stage::engine_named;
use super::view::embedded_world;
use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::job::Client;
use crate::job::bench::{Bench, report};
use crate::job::verify::{self, Verification};
use crate::source::Request;
use std::time::Duration;

/// What a check has found.
pub struct Findings {
    /// What the command would print.
    pub text: String,
    /// Whether it would succeed.
    pub is_sound: bool,
}

/// Passes on the share that is done, and what is being done.
struct Progress<F>(F);

impl<F: Fn(f64, &str) + Sync> Client for Progress<F> {
    fn progress(&self, share: f64, text: &dyn Fn() -> String) {
        self.0(share, &text());
    }
}

impl Stage {
    /// `vastlife verify`. With `tries_all_shapes`, the GPU engine takes turns at the kernels of other kinds of GPU.
    pub fn verify(&self, tries_all_shapes: bool, progress: impl Fn(f64, &str) + Sync) -> Result<Findings> {
        let worlds = verify::suite(&Request::default())?;
        let engines = EngineKind::fast().filter(|kind| self.lack.is_none() || !kind.needs_device()).collect();
        let generations = verify::GENERATIONS;
        let verification = Verification { worlds, engines, generations, options: self.options(), tries_all_shapes };
        let verified = verification.run(&Progress(progress))?;
        let lack = self.lack.as_ref().map(|why| format!("{why}, so the gpu engine is not verified\n"));
        Ok(Findings { text: lack.unwrap_or_default() + &verified.to_string(), is_sound: verified.fault.is_none() })
    }

    /// `vastlife bench --report`, in about `time`.
    pub fn report(&self, time: Duration, progress: impl Fn(f64, &str) + Sync) -> Result<Findings> {
        let report = report::run(&self.options(), time, &Progress(progress))?;
        Ok(Findings { text: report.page, is_sound: report.faults.is_empty() })
    }

    /// `vastlife bench --json`, on one engine and a pattern file.
    pub fn bench(&self, file: &[u8], engine: &str, generations: u64) -> Result<String> {
        let start = embedded_world(file, "the pattern")?.start;
        let options = Options { skip: false, ..self.options() };
        let bench = Bench { generations: Some(generations), repeat: 1, start, options };
        Ok(serde_json::json!(bench.measure(&[engine_named(engine)?], &crate::job::Silent)?).to_string())
    }
}
