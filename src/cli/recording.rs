//! What `run` records on the way: the table of statistics and its chart.

use crate::count::float;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::export::plot::{Axis, Chart, short};
use crate::format::atomic;
use std::path::Path;

const HEADER: &str = "generation,population,density,left,top,right,bottom";
pub const MOST_ROWS: u64 = 10_000_000;

/// One line of the CSV file. The density is of the grid if it is finite, and otherwise of the bounds.
pub fn row(engine: &mut dyn Engine) -> Result<String> {
    let (stats, grid) = (engine.stats()?, engine.setup().grid);
    let Some(bounds) = stats.bounds else { return Ok(format!("{},0,0,,,,", engine.generation())) };
    let area = grid.rect().filter(|_| grid.is_finite()).unwrap_or_else(|| bounds.clone());
    let density = float(&stats.population) / float(&area.width()) / float(&area.height());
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

pub fn save_table(rows: &[String], path: &Path) -> Result<()> {
    atomic::write(path, |file| Ok(writeln!(file, "{HEADER}\n{}", rows.join("\n"))?))
}

pub fn save_chart(rows: &[String], title: &str, path: &Path) -> Result<()> {
    let point = |row: &String| {
        let mut numbers = row.split(',').map(|number| number.parse::<f64>().ok().filter(|number| number.is_finite()));
        numbers
            .next()
            .flatten()
            .zip(numbers.next().flatten())
            .ok_or_else(|| Error::limit("the numbers are too large to chart"))
    };
    let lines = vec![(String::new(), rows.iter().map(point).collect::<Result<_>>()?)];
    Chart {
        title,
        x: Axis { title: "generation", label: &short },
        y: Axis { title: "population", label: &short },
        lines,
    }
    .save(path)
}
