//! Sweeps: a soup for each of some sizes, rules, densities and seeds, and a row of what becomes of it.

mod plan;
mod table;

pub use plan::{Plan, RuleChoice, Seeds};

use super::checkpoints::Checkpoints;
use super::identity::{Cells, Identity, Task, check_option};
use super::paths::{FileKind, Paths};
use super::{Checkpointing, Client, Shard};
use crate::analysis::sweep::{Outcome, Trial, outcomes};
use crate::budget::Budget;
use crate::count;
use crate::engine::Options;
use crate::engine::boards::{boards_at_once, pool_for};
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Document, atomic};
use crate::geom::Grid;
use crate::noise::Chance;
use crate::rule::{Finder, Rule};
use crate::source::{DEFAULT_DENSITY, Request};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use plan::Trials;
use rayon::ThreadPool;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use table::Row;
use web_time::{Duration, Instant};

const DEFAULT_SIDE: u64 = 64;
const DEFAULT_GENERATIONS: u64 = 1000;
/// In one shard, or one merge.
const MOST_ROWS: u64 = 10_000_000;
/// About the bytes that a row takes, with its copies in a checkpoint and in the table.
const ROW_BYTES: f64 = 400.0;
/// A round of rows that takes less than this is followed by a larger one.
const ROUND_TIME: Duration = Duration::from_millis(100);

/// Where the rows go. With no file for the table, that goes to the client's stream.
#[derive(Default)]
pub struct Outputs {
    pub table: Option<PathBuf>,
    pub chart: Option<PathBuf>,
}

/// Whatever is empty or `None` comes from the checkpoint that is resumed, or else from the defaults.
#[derive(Default)]
pub struct Sweep {
    pub sizes: Vec<(u64, u64)>,
    pub rules: Vec<RuleChoice>,
    pub densities: Vec<f64>,
    pub seeds: Vec<Seeds>,
    pub topology: Option<String>,
    pub generations: Option<u64>,
    pub update: Option<Chance>,
    pub flip: Option<Chance>,
    pub shard: Option<Shard>,
    pub outputs: Outputs,
    pub checkpointing: Checkpointing,
}

pub struct Swept {
    pub rows: usize,
    /// Those that are in a cycle.
    pub settled: usize,
}

/// A plan, and this shard's rows of it as `[first, end)`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Share {
    plan: Plan,
    range: [u64; 2],
}

fn no_sweep() -> Error {
    Error::input("the checkpoint holds no sweep")
}

impl Share {
    fn identity(&self) -> Result<Identity> {
        let rule = self.plan.rules.first().ok_or_else(no_sweep)?.least.clone();
        Ok(Identity {
            task: Task::Sweep(json!(self)),
            rule,
            cells: Cells::soup(&Request::default(), &Grid::PLANE),
            noise: None,
        })
    }

    /// A checkpoint's contents.
    fn stored(&self, outcomes: &[Outcome], finished: bool) -> Result<(Value, Vec<Document>)> {
        let outcomes = STANDARD.encode(bytemuck::cast_slice(outcomes));
        Ok((
            json!({ "command": "sweep", "identity": self.identity()?, "outcomes": outcomes, "finished": finished }),
            Vec::new(),
        ))
    }

    fn restored(job: &Value) -> Result<(Share, Vec<Outcome>)> {
        let share = Share::deserialize(&job["identity"]["task"]["sweep"]).map_err(|_| no_sweep())?;
        let bytes = job["outcomes"].as_str().and_then(|text| STANDARD.decode(text).ok()).ok_or_else(no_sweep)?;
        Ok((share, bytes.chunks_exact(size_of::<Outcome>()).map(bytemuck::pod_read_unaligned).collect()))
    }
}

fn check_rows(rows: u64, budget: &Budget) -> Result<()> {
    if rows > MOST_ROWS {
        let [rows, most] = [rows, MOST_ROWS].map(count::grouped);
        return Err(Error::limit(format!("that is {rows} rows, and the limit for a shard or a merge is {most}")));
    }
    budget.with_slack().check_memory("this sweep", rows as f64 * ROW_BYTES)
}

impl Outputs {
    fn add_to<'a>(&'a self, paths: Paths<'a>) -> Paths<'a> {
        let paths = paths.writes("the table", self.table.as_deref(), FileKind::Sweep);
        paths.writes("the chart", self.chart.as_deref(), FileKind::Picture)
    }

    /// Tries each output, and returns what has failed.
    fn write(&self, rows: &[Row], client: &dyn Client) -> Vec<Error> {
        if rows.is_empty() {
            return Vec::new();
        }
        let table = match &self.table {
            Some(path) => atomic::write(path, |file| table::write(rows, file)),
            None => client.pipe(&mut |out| table::write(rows, out)),
        };
        let chart = self.chart.as_deref().map_or(Ok(()), |path| table::save_chart(rows, path));
        table.err().into_iter().chain(chart.err()).collect()
    }

    /// Joins the tables of several shards.
    pub fn merge(&self, parts: &[PathBuf], budget: &Budget, client: &dyn Client) -> Result<Swept> {
        let paths =
            parts.iter().fold(Paths::default(), |paths, part| paths.reads("a part", Some(part), FileKind::Sweep));
        self.add_to(paths).check()?;
        let mut rows: Vec<(Row, &Path)> = Vec::new();
        for path in parts {
            rows.extend(
                table::read(path)
                    .map_err(|error| error.at(path.display()))?
                    .into_iter()
                    .map(|row| (row, path.as_path())),
            );
            check_rows(rows.len() as u64, budget)?;
        }
        rows.sort_by_key(|(row, _)| row.row);
        let mut next = 0;
        for (row, path) in &rows {
            if row.row < next {
                return Err(
                    Error::input(format!("row {} is in another of these files too", row.row)).at(path.display())
                );
            } else if !row.goes_with(&rows[0].0) {
                return Err(
                    Error::input("its topology, noise or generations are those of another sweep").at(path.display())
                );
            } else if row.row > next {
                client.notice(&format!("warning: rows {next} to {} are in none of these files", row.row - 1));
            }
            next = row.row.saturating_add(1);
        }
        let rows: Vec<Row> = rows.into_iter().map(|(row, _)| row).collect();
        super::ending(None, self.write(&rows, client), client).map(|()| Swept::of(&rows))
    }
}

impl Swept {
    fn of(rows: &[Row]) -> Swept {
        Swept { rows: rows.len(), settled: rows.iter().filter(|row| row.period.is_some()).count() }
    }
}

/// The outcomes of some rows. With few and large boards, the threads share each one's generations instead.
fn run_round(
    trials: &Trials,
    rows: Range<u64>,
    pool: Option<&Arc<ThreadPool>>,
    budget: &Budget,
) -> Result<Vec<Outcome>> {
    let all: Vec<Trial> = rows.map(|row| trials.at(row).0).collect();
    let packs: Vec<&[Trial]> =
        all.chunk_by(Trial::goes_with).flat_map(|alike| alike.chunks(boards_at_once(&alike[0].grid))).collect();
    let generations = trials.plan.generations;
    let done: Result<Vec<Vec<Outcome>>> = match pool.filter(|pool| packs.len() >= pool.current_num_threads()) {
        Some(pool) => {
            let budget = &budget.share(1.0 / pool.current_num_threads() as f64);
            pool.install(|| packs.par_iter().map(|pack| outcomes(pack, generations, None, budget)).collect())
        }
        None => packs.iter().map(|pack| outcomes(pack, generations, pool, budget)).collect(),
    };
    Ok(done?.concat())
}

impl Sweep {
    /// The plan of the options, with the rest from `usual`.
    fn plan(&self, usual: Plan) -> Plan {
        fn or<T: Clone>(given: &[T], usual: Vec<T>) -> Vec<T> {
            if given.is_empty() { usual } else { given.to_vec() }
        }
        Plan {
            sizes: or(&self.sizes, usual.sizes),
            rules: or(&self.rules, usual.rules),
            densities: or(&self.densities, usual.densities),
            seeds: or(&self.seeds, usual.seeds),
            topology: self.topology.clone().unwrap_or(usual.topology),
            generations: self.generations.unwrap_or(usual.generations),
            update: self.update.unwrap_or(usual.update),
            flip: self.flip.unwrap_or(usual.flip),
        }
    }

    fn afresh(&self) -> Result<Share> {
        let plan = self.plan(Plan {
            sizes: vec![(DEFAULT_SIDE, DEFAULT_SIDE)],
            rules: vec![RuleChoice::parse(&Rule::life().to_string(), &Finder::default())?],
            densities: vec![DEFAULT_DENSITY],
            seeds: vec![Seeds { first: 1, step: 1, count: 1 }],
            topology: "torus".into(),
            generations: DEFAULT_GENERATIONS,
            update: Chance::ALWAYS,
            flip: Chance::NEVER,
        });
        Ok(Share { range: self.shard.unwrap_or_default().of(Trials::of(&plan)?.count), plan })
    }

    /// Refuses any option that is not that of the job to be resumed.
    fn check_options(&self, job: &Value) -> Result<()> {
        let Share { plan, range } = Share::restored(job)?.0;
        check_option("list, topology, noise or number of generations", self.plan(plan.clone()) == plan)?;
        let count = Trials::of(&plan)?.count;
        check_option("shard", self.shard.is_none_or(|shard| shard.of(count) == range))
    }

    /// Where the sweep begins: at its first row, or where a checkpoint of it left off.
    fn progress(&self, budget: &Budget, client: &dyn Client) -> Result<(Share, Vec<Outcome>)> {
        let resumed = self.checkpointing.resumed("sweep", budget, |_, job| self.check_options(job))?;
        let progress =
            resumed.map_or_else(|| Ok((self.afresh()?, Vec::new())), |stored| Share::restored(&stored.job))?;
        let Some(stored) = self.checkpointing.earlier_try(&progress.0.identity()?, budget)? else {
            return Ok(progress);
        };
        let progress = Share::restored(&stored.job)?;
        client.notice(&format!("carrying on from the checkpoint, after {} rows", count::grouped(progress.1.len())));
        Ok(progress)
    }

    pub fn execute(&self, options: &Options, client: &dyn Client) -> Result<Swept> {
        self.checkpointing.add_to(self.outputs.add_to(Paths::default())).check()?;
        let _claim = self.checkpointing.claim()?;
        let (share, mut done) = self.progress(&options.budget, client)?;
        let trials = Trials::of(&share.plan)?;
        let [first, end] = share.range;
        let rows = end
            .checked_sub(first)
            .filter(|&rows| end <= trials.count && rows >= done.len() as u64)
            .ok_or_else(no_sweep)?;
        check_rows(rows, &options.budget)?;
        let budget = options.budget.with_slack().less(rows as f64 * ROW_BYTES);
        let pool = pool_for(options, true)?;
        let mut checkpoints = Checkpoints::new(&self.checkpointing);
        let hold = checkpoints.hold(&options.budget);
        let mut packs = options.thread_count() as u64;
        let mut stopped = None;
        while stopped.is_none() && (done.len() as u64) < rows {
            if checkpoints.is_due() {
                checkpoints.save_on_the_way(client, || share.stored(&done, false));
            }
            let next = first + done.len() as u64;
            let size = packs * boards_at_once(&trials.at(next).0.grid) as u64;
            let began = Instant::now();
            match run_round(&trials, next..end.min(next + size), pool.as_ref(), &budget) {
                Ok(outcomes) => done.extend(outcomes),
                Err(error) => stopped = Some(error),
            }
            packs = if began.elapsed() < ROUND_TIME { 2 * packs } else { packs / 2 }.max(options.thread_count() as u64);
            client.progress(done.len() as f64 / rows as f64, &|| format!("{} rows", count::grouped(done.len())));
        }
        // A job that is cut short may have only a moment left, and its checkpoint matters most.
        checkpoints.save(|| share.stored(&done, false));
        let _saving = options.budget.stop.hold();
        let table: Vec<Row> = (first..).zip(&done).map(|(row, outcome)| Row::new(&trials, row, outcome)).collect();
        let mut failures = self.outputs.write(&table, client);
        // A sweep that could not start holds nothing that another need spare.
        if stopped.as_ref().map_or(failures.is_empty(), |error| !error.is_stop() && done.is_empty()) {
            checkpoints.save(|| share.stored(&done, true));
        }
        drop(hold);
        let place = format!("{} rows", count::grouped(done.len()));
        let stopped = stopped.map(|error| match error.kind() {
            ErrorKind::Interrupted => checkpoints.with_resume(Error::interrupted(format!("interrupted after {place}"))),
            _ if done.is_empty() && !error.is_stop() => error,
            _ => checkpoints.with_resume(error.at(format!("stopped after {place}"))),
        });
        failures.extend(checkpoints.failure);
        super::ending(stopped, failures, client).map(|()| Swept::of(&table))
    }
}
