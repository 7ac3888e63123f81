//! One page about a GPU. What goes wrong is written down, and the rest still runs.

use super::checks::{self, start};
use super::{Bench, Row};
use crate::budget::Budget;
use crate::device::Gpu;
use crate::engine::gpu::{Shape, Target, Task, Tuning, tune};
use crate::engine::{EngineKind, Options, Start};
use crate::error::{Error, ErrorKind, Result};
use crate::job::paths::REPORT_TITLE;
use crate::job::{Client, Silent};
use crate::platform::IS_BROWSER;
use crate::{count, memory};
use web_time::{Duration, Instant};

/// The worlds that are timed, the most telling first, and whether each is tuned too.
const WORLDS: [(&str, bool); 11] = [
    ("B3/S23:T4096,4096", true),
    ("B3/S23:T1024,1024", false),
    ("B3/S23:T4099,4093", false),
    ("B36/S23:T4096,4096", false),
    ("B2-a/S12:T4096,4096", false),
    ("345/2/4:T4096,4096", false),
    ("B3/S23:T16384,16384", false),
    ("B36/S23:T16384,16384", false),
    ("B2-a/S12:T16384,16384", false),
    ("345/2/4:T16384,16384", false),
    ("B3/S23:T65536,65536", true),
];
const SYSTEM: &str = if IS_BROWSER { "a browser" } else { std::env::consts::OS };
const TIMINGS: u32 = 3;
/// The shares of the time by which verifying must end, and that one tuning trial may take.
const VERIFYING: f64 = 0.4;
const TUNING: f64 = 0.15;
/// A world is left out if the shortest timing of it would take longer than this many seconds.
const LONGEST_TIMING: f64 = 3.0;

pub struct Report {
    /// As Markdown.
    pub page: String,
    pub rows: Vec<Row>,
    pub faults: Vec<String>,
}

/// A report that is being made.
struct Draft<'a> {
    gpu: &'a Gpu,
    client: &'a dyn Client,
    began: Instant,
    options: Options,
    time: Duration,
    passed: usize,
    faults: Vec<String>,
    left_out: Vec<String>,
    /// Each timing, with its rule and how its kernel was chosen.
    rows: Vec<(String, &'static str, Row)>,
}

impl Draft<'_> {
    fn announce(&self, what: &str) {
        let share = self.began.elapsed().as_secs_f64() / self.time.as_secs_f64();
        self.client.progress(share.min(1.0), &|| what.into());
    }

    /// Runs one piece of work if there is time, and writes down what stops it.
    fn attempt<T>(&mut self, what: &str, until: &Budget, work: impl FnOnce(&Self) -> Result<T>) -> Option<T> {
        self.announce(what);
        let outcome = if until.is_spent() { Err(Error::interrupted("time ran out")) } else { work(self) };
        let error = match outcome {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        if error.kind() == ErrorKind::Failed { &mut self.faults } else { &mut self.left_out }
            .push(format!("{what}: {error}"));
        None
    }

    fn verify(&mut self) -> Result<()> {
        let until = self.options.budget.at_most(self.time.mul_f64(VERIFYING));
        // Both step kernels, and both ways of writing the circuit, whichever this adapter is given by default.
        let life = start(WORLDS[0].0)?.document;
        for target in Target::REAL.into_iter().chain([Target::Software]) {
            let side = if target == Target::Software { 256 } else { 65_536 };
            let task = Task::full(life.rule.clone(), life.grid.resized(side, side)?, true);
            let tuning = Tuning { shape: target.shape(&task), ..tune::guessed(self.gpu, &task) };
            let checked = self.attempt(&format!("kernel {}", tuning.shape), &until, |draft| {
                tune::check(draft.gpu, &task.rule, tuning)
            });
            self.passed += usize::from(checked.is_some());
        }
        for (what, check, rule) in checks::all() {
            let checked = self.attempt(&format!("{what} of {rule}"), &until, |draft| check(rule, &draft.options));
            self.passed += usize::from(checked.is_some());
        }
        Ok(())
    }

    /// Times a kernel that has first been checked on this rule.
    fn time(&self, start: &Start, shape: Shape) -> Result<Vec<Row>> {
        let task = self.options.task(start);
        tune::check(self.gpu, &task.rule, Tuning { shape, ..tune::guessed(self.gpu, &task) })?;
        let options = Options { skip: false, shape: Some(shape), ..self.options.clone() };
        let bench = Bench { generations: None, repeat: TIMINGS, start: start.clone(), options };
        bench.measure(&[EngineKind::Gpu], &Silent)
    }

    fn measure(&mut self, time: Duration) -> Result<()> {
        let until = &self.options.budget.at_most(time);
        for (world, tuned) in WORLDS {
            let start = start(world)?;
            let task = Task::full(start.document.rule.clone(), start.document.grid, false);
            let guess = tune::guessed(self.gpu, &task);
            let rule = task.rule.to_string();
            let speeds =
                self.rows.iter().filter(|(name, ..)| *name == rule).map(|(.., row)| row.effective_updates_per_second);
            if task.cells() * tune::WHOLE_PASSES as f64 / speeds.fold(guess.speed, f64::max) > LONGEST_TIMING {
                self.left_out.push(format!("{world}: too large for this adapter's speed"));
                continue;
            }
            let Some(rows) = self.attempt(world, until, |draft| draft.time(&start, guess.shape)) else { continue };
            let choice = |row: &Row| if row.kernel == "naive" { "baseline" } else { "default" };
            self.rows.extend(rows.into_iter().map(|row| (rule.clone(), choice(&row), row)));
            let tuning = |draft: &Self| {
                let budget = until.at_most(draft.time.mul_f64(TUNING));
                draft.time(&start, tune::trial(draft.gpu, &task, &budget, &Default::default())?.shape)
            };
            let best = tuned.then(|| self.attempt(&format!("tuning for {world}"), until, tuning)?.pop()).flatten();
            self.rows.extend(best.map(|row| (rule, "tuned", row)));
        }
        Ok(())
    }

    fn speeds(&self) -> String {
        let line = |(rule, choice, row): &(String, &str, Row)| {
            let same_world = |(other, choice, base): &&(String, &str, Row)| {
                *choice == "baseline" && (other, base.width, base.height) == (rule, row.width, row.height)
            };
            let speed = row.effective_updates_per_second;
            let ratio = self.rows.iter().find(same_world).map(|(.., base)| speed / base.effective_updates_per_second);
            let Row { width, height, kernel, .. } = row;
            let ratio = ratio.map(|ratio| format!("{ratio:.0}")).unwrap_or_default();
            format!("| {rule} | {width}x{height} | {choice} | {kernel} | {} | {ratio} |\n", count::metric(speed))
        };
        "| rule | torus | choice | kernel | updates a second | × baseline |\n|---|---|---|---|--:|--:|\n".to_owned()
            + &self.rows.iter().map(line).collect::<String>()
    }

    fn page(&self, took: Duration) -> String {
        let info = &self.gpu.info;
        let limits = self.gpu.device.limits();
        let list = |title: &str, items: &[String]| match items {
            [] => String::new(),
            _ => {
                items.iter().fold(format!("\n{title}\n\n"), |list, item| list + "- " + &item.replace('\n', " ") + "\n")
            }
        };
        [
            format!("{REPORT_TITLE}{} on {}\n\n", env!("CARGO_PKG_VERSION"), self.gpu.name()),
            format!("- Adapter: {:?}, vendor {:#06x}, device {:#06x}\n", info.device_type, info.vendor, info.device),
            format!("- Driver: {} {}\n", info.driver, info.driver_info),
            format!(
                "- Limits: textures of {} texels and {} layers, buffers of {}, workgroup memory of {}\n",
                limits.max_texture_dimension_2d,
                limits.max_texture_array_layers,
                memory::describe(self.gpu.largest_binding() as f64),
                memory::describe(limits.max_compute_workgroup_storage_size.into()),
            ),
            format!("- System: {} on {}\n", SYSTEM, std::env::consts::ARCH),
            format!("- Time taken: {} s\n\n## Verification\n\n", took.as_secs()),
            format!("{} checks against the CPU passed, and {} failed.\n", self.passed, self.faults.len()),
            list("These failed:", &self.faults),
            "\n## Speed\n\nRandom soups with every cell computed, each by a kernel that was first checked on its rule. ".into(),
            format!("The best of {TIMINGS} timings counts. The baseline keeps one cell in each texel.\n\n"),
            self.speeds(),
            list("## Not run", &self.left_out),
        ]
        .concat()
    }
}

/// Verifies, tunes and measures the device, in about `time`.
pub fn run(options: &Options, time: Duration, client: &dyn Client) -> Result<Report> {
    let began = Instant::now();
    let gpu = options.gpu()?;
    client.notice(&format!("verifying, tuning and measuring {}; this takes a few minutes", gpu.name()));
    let options = options.with_engine(EngineKind::Gpu);
    let (passed, faults, left_out, rows) = Default::default();
    let mut draft = Draft { gpu, client, began, options, time, passed, faults, left_out, rows };
    draft.verify()?;
    draft.measure(time.saturating_sub(began.elapsed()).max(time.mul_f64(1.0 - VERIFYING)))?;
    let page = draft.page(began.elapsed());
    Ok(Report { page, rows: draft.rows.into_iter().map(|(.., row)| row).collect(), faults: draft.faults })
}
