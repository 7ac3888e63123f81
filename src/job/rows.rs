//! The statistics that a run records: its table, and the chart of that.

use crate::budget::Budget;
use crate::engine::{Engine, Stats};
use crate::error::{Error, Remedy, Result};
#[cfg(feature = "cli")]
use crate::export::plot::Chart;
use crate::format::{Document, Info, atomic};
use num_bigint::BigUint;
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::Path;
use tempfile::SpooledTempFile;

pub const HEADER: &str = "generation,population,density,left,top,right,bottom";
pub const MOST_ROWS: u64 = 10_000_000;
/// Rows go to a temporary file in pieces of about this many bytes.
const PIECE: usize = 4 << 20;

/// One line of the CSV file.
pub fn row(engine: &mut dyn Engine, info: &Info) -> Result<String> {
    let stats = Stats::reported(engine, info)?;
    let grid = engine.setup().grid;
    let Some(bounds) = &stats.bounds else { return Ok(format!("{},0,0,,,,", engine.generation())) };
    let density = stats.density(&grid);
    Ok(format!(
        "{},{},{density:?},{},{},{},{}",
        engine.generation(),
        stats.population,
        bounds.left,
        bounds.top,
        bounds.right,
        bounds.bottom
    ))
}

/// Refuses more rows than a checkpoint could be written with, or read back with.
pub fn check_storable(rows: f64, bytes: f64, budget: &Budget) -> Result<()> {
    let budget = budget.with_slack().share(0.5);
    let bytes = 200.0 * rows + 4.0 * bytes;
    if budget.fits(bytes) {
        Ok(())
    } else {
        Err(budget.refusal("a checkpoint with these statistics", bytes).or([Remedy::FewerSamples]))
    }
}

pub struct Rows {
    earlier: SpooledTempFile,
    /// How many bytes of `earlier` are whole rows.
    spooled: u64,
    recent: String,
    pub count: u64,
    last: String,
}

impl Rows {
    pub fn new(rows: Vec<String>) -> Result<Rows> {
        let earlier = SpooledTempFile::new(0);
        let recent = String::new();
        let last = String::new();
        let mut all = Rows { earlier, spooled: 0, recent, count: 0, last };
        rows.into_iter().try_for_each(|row| all.push(row)).map(|()| all)
    }

    /// Whether the last row is of this generation. A checkpoint may have been saved just after it.
    pub fn has(&self, generation: &BigUint) -> bool {
        self.last.starts_with(&format!("{generation},"))
    }

    pub fn push(&mut self, row: String) -> Result<()> {
        if self.recent.len() >= PIECE {
            let spool = self
                .earlier
                .seek(SeekFrom::Start(self.spooled))
                .and_then(|_| self.earlier.write_all(self.recent.as_bytes()));
            spool.map_err(|error| Error::from(error).at("a temporary file for the statistics"))?;
            self.spooled += std::mem::take(&mut self.recent).len() as u64;
        }
        self.recent.extend([&row, "\n"]);
        self.count += 1;
        self.last = row;
        Ok(())
    }

    fn text(&mut self) -> Result<impl BufRead> {
        use std::io::Read;
        self.earlier.rewind()?;
        Ok(BufReader::new((&mut self.earlier).take(self.spooled).chain(self.recent.as_bytes())))
    }

    /// Every row, for a checkpoint.
    pub fn listed(&mut self, budget: &Budget) -> Result<Vec<String>> {
        check_storable(self.count as f64, self.spooled as f64 + self.recent.len() as f64, budget)?;
        Ok(self.text()?.lines().collect::<Result<_, _>>()?)
    }

    pub fn save_table(&mut self, path: &Path) -> Result<()> {
        atomic::write(path, |file| {
            writeln!(file, "{HEADER}")?;
            Ok(std::io::copy(&mut self.text()?, file).map(drop)?)
        })
    }

    #[cfg(feature = "cli")]
    pub fn save_chart(&mut self, world: &Document, path: &Path) -> Result<()> {
        let point = |row: std::io::Result<String>| {
            let row = row?;
            let mut numbers =
                row.split(',').map(|number| number.parse::<f64>().ok().filter(|number| number.is_finite()));
            let point = numbers.next().flatten().zip(numbers.next().flatten());
            point.ok_or_else(|| Error::limit("the numbers are too large to chart"))
        };
        let title = &world.info.name.clone().unwrap_or_else(|| world.rule_name());
        let count = self.count;
        Chart::of_populations(title, self.text()?.lines().map(point), count)?.save(path)
    }
}
