//! Times engines on one world.

mod checks;
pub mod report;

use crate::count;
use crate::engine::gpu::{naive::Naive, tune};
use crate::engine::{EngineKind, Options, Runner, Start, at_most};
use crate::error::{Error, Result};
use crate::job::Client;
use serde::Serialize;
use web_time::{Duration, Instant};

/// How long one timing lasts when `-g` does not say.
const ROUND: Duration = Duration::from_millis(500);

#[derive(Clone, Serialize)]
pub struct Row {
    pub engine: &'static str,
    pub kernel: String,
    pub adapter: Option<String>,
    pub width: i64,
    pub height: i64,
    pub generations: u64,
    pub population: serde_json::Value,
    pub seconds: f64,
    /// Of cells that were really computed. `None` for HashLife, which computes few.
    pub cell_updates_per_second: Option<f64>,
    /// Of all the world's cells, computed, skipped or hashed.
    pub effective_updates_per_second: f64,
    /// The squares that HashLife worked out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub squares: Option<u64>,
    /// The most of them that threads would have to do one after another. It is counted only on one thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub longest_chain: Option<u64>,
}

pub struct Bench {
    pub generations: Option<u64>,
    pub repeat: u32,
    pub start: Start,
    pub options: Options,
}

impl Bench {
    fn row(
        &self,
        engine: EngineKind,
        kernel: String,
        generations: u64,
        seconds: f64,
        population: &impl ToString,
    ) -> Row {
        let (width, height) = self.start.size();
        let speed = width as f64 * height as f64 * generations as f64 / seconds;
        let adapter = (engine == EngineKind::Gpu).then(|| self.options.adapter_names().ok()).flatten();
        let engine = engine.name();
        let population = count::json(population);
        Row {
            engine,
            kernel,
            adapter,
            width,
            height,
            generations,
            population,
            seconds,
            cell_updates_per_second: Some(speed),
            effective_updates_per_second: speed,
            squares: None,
            longest_chain: None,
        }
    }

    /// Times a fresh world for `generations`, or if that is `None` for about a round.
    fn time(&self, kind: EngineKind, generations: Option<u64>) -> Result<Row> {
        let mut runner =
            Runner::new(&self.start, &self.options.with_engine(kind), &generations.unwrap_or(1 << 16).into())?;
        let first = runner.generation().clone();
        let began = Instant::now();
        let mut done = 0;
        while generations.map_or(began.elapsed() < ROUND, |wanted| done < wanted) {
            let step = generations.unwrap_or((done / 4).max(1).next_multiple_of(tune::WHOLE_PASSES));
            runner.advance(step)?;
            done = at_most(&(runner.generation() - &first), u64::MAX);
        }
        let seconds = began.elapsed().as_secs_f64();
        let row = self.row(kind, runner.engine().kernel(), done, seconds, &runner.kept_stats()?.population);
        // Tiles hang over a ragged edge, and the cells that they compute there are not the grid's.
        let most = if self.start.document.grid.is_finite() { row.effective_updates_per_second } else { f64::MAX };
        let work = runner.engine().hashed_work();
        Ok(Row {
            squares: work.map(|work| work.squares),
            longest_chain: work.and_then(|work| work.longest_chain),
            cell_updates_per_second: runner.computed_updates()?.map(|updates| (updates / seconds).min(most)),
            ..row
        })
    }

    /// Times the baseline, and checks its population against the CPU engine's.
    fn time_baseline(&self) -> Result<Row> {
        let setup = self.options.setup(&self.start.document);
        let mut naive =
            Naive::new(self.options.gpu()?, &setup, &self.start.clone().into_document(&setup.budget)?.cells)?;
        naive.advance(0)?;
        let began = Instant::now();
        let most = self.generations.unwrap_or(u64::MAX);
        while naive.generations < most && began.elapsed() < ROUND {
            self.options.budget.check()?;
            naive.advance((naive.generations / 4).clamp(1, 1000).min(most - naive.generations))?;
        }
        let row = self.row(
            EngineKind::Gpu,
            "naive".into(),
            naive.generations,
            began.elapsed().as_secs_f64(),
            &naive.population()?,
        );
        drop(naive);
        agree(&row, &self.time(EngineKind::Cpu, Some(row.generations))?).map(|()| row)
    }

    /// The best timing of the baseline, where it suits, and of each engine.
    pub fn measure(&self, engines: &[EngineKind], client: &dyn Client) -> Result<Vec<Row>> {
        let baseline = engines.contains(&EngineKind::Gpu)
            && Naive::suits(self.options.gpu()?, &self.options.setup(&self.start.document));
        let mut best: Vec<Row> = Vec::new();
        for round in 0..self.repeat {
            client.progress(f64::from(round) / f64::from(self.repeat), &|| {
                format!("{}x{}", self.start.size().0, self.start.size().1)
            });
            let rows = baseline
                .then(|| self.time_baseline())
                .into_iter()
                .chain(engines.iter().map(|&kind| self.time(kind, self.generations)));
            for (index, row) in rows.enumerate() {
                let row = row?;
                best.iter().try_for_each(|other| agree(&row, other))?;
                match best.get_mut(index) {
                    Some(best) if row.effective_updates_per_second > best.effective_updates_per_second => *best = row,
                    Some(_) => {}
                    None => best.push(row),
                }
            }
        }
        Ok(best)
    }
}

/// A fast wrong answer is no result.
fn agree(a: &Row, b: &Row) -> Result<()> {
    if a.generations != b.generations || a.population == b.population {
        return Ok(());
    }
    let [a, b] = [a, b].map(|row| format!("{} ({}) has population {}", row.engine, row.kernel, row.population));
    Err(Error::failed(format!("the engines disagree: {a}, but {b}; run `vastlife verify`")))
}
