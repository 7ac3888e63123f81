//! A sweep's rows as CSV, and their chart.

use super::plan::Trials;
use crate::analysis::sweep::Outcome;
use crate::error::{Error, Result};
use crate::export::plot::{Axis, Chart, Series, Style};
use crate::format::unreadable;
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::Path;

/// A chart has a line for each rule and size if they are no more than this, and otherwise a dot for each row.
const MOST_LINES: usize = 4;

/// The fields are the columns.
#[derive(Serialize, Deserialize)]
pub struct Row {
    pub row: u64,
    rule: String,
    topology: String,
    width: u64,
    height: u64,
    soup_density: f64,
    seed: u64,
    update: f64,
    noise: f64,
    generations: u64,
    population: u64,
    density: f64,
    activity: f64,
    pub period: Option<u64>,
    settled_at: Option<u64>,
}

impl Row {
    pub fn new(trials: &Trials, row: u64, outcome: &Outcome) -> Row {
        let (trial, soup_density) = trials.at(row);
        let area = trial.grid.span().area();
        let is_settled = outcome.period > 0;
        Row {
            row,
            rule: trial.rule.to_string(),
            topology: trials.plan.topology.clone(),
            width: trial.grid.width() as u64,
            height: trial.grid.height() as u64,
            soup_density,
            seed: trial.soup.seed(),
            update: trials.plan.update.into(),
            noise: trials.plan.flip.into(),
            generations: trials.plan.generations,
            population: outcome.population,
            density: outcome.population as f64 / area,
            activity: outcome.changes as f64 / area,
            period: is_settled.then_some(outcome.period),
            settled_at: is_settled.then_some(outcome.settled_at),
        }
    }

    /// Whether the two could be of one sweep.
    pub fn goes_with(&self, other: &Row) -> bool {
        let shared = |row: &Row| (row.topology.clone(), row.update, row.noise, row.generations);
        shared(self) == shared(other)
    }
}

pub fn write(rows: &[Row], out: &mut dyn Write) -> Result<()> {
    let mut table = csv::Writer::from_writer(out);
    for row in rows {
        table.serialize(row).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => Error::from(error),
            other => Error::failed(format!("a row cannot be written: {other:?}")),
        })?;
    }
    Ok(table.flush()?)
}

pub fn read(path: &Path) -> Result<Vec<Row>> {
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let rows: csv::Result<Vec<Row>> = csv::Reader::from_reader(crate::text::unmarked(file)).deserialize().collect();
    let rows = rows.map_err(|error| Error::input(format!("this is not a whole table of a sweep: {error}")))?;
    if rows.is_empty() { Err(Error::input("this has no rows of a sweep")) } else { Ok(rows) }
}

/// For each series that `name` tells apart, the mean density at each `x`. `None` if that makes no good chart.
fn lines(rows: &[Row], name: impl Fn(&Row) -> String, x: impl Fn(&Row) -> f64) -> Option<Vec<Series>> {
    let mut lines: Vec<Series> = Vec::new();
    for row in rows {
        let name = name(row);
        let line = lines.iter().position(|(known, _)| *known == name).unwrap_or(lines.len());
        if line == MOST_LINES {
            return None;
        } else if line == lines.len() {
            lines.push((name, Vec::new()));
        }
        lines[line].1.push((x(row), row.density));
    }
    for (_, points) in &mut lines {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mean =
            |alike: &[(f64, f64)]| (alike[0].0, alike.iter().map(|point| point.1).sum::<f64>() / alike.len() as f64);
        *points = points.chunk_by(|a, b| a.0 == b.0).map(mean).collect();
    }
    lines.iter().any(|(_, points)| points.len() > 1).then_some(lines)
}

/// A density or a size, with the places that tell small densities apart.
fn label(value: f64) -> String {
    ((value * 1e6).round() / 1e6).to_string()
}

/// Charts the density against the soups' density or size. If neither varies, or there are many rules, it charts each
/// row's activity against its density.
pub fn save_chart(rows: &[Row], path: &Path) -> Result<()> {
    let axis = |title: &'static str| Axis { title, label: &label };
    let title = &format!("{} soups after {} generations", crate::count::grouped(rows.len()), rows[0].generations);
    let by_density = lines(rows, |row| format!("{}, {}×{}", row.rule, row.width, row.height), |row| row.soup_density);
    let by_size = || lines(rows, |row| format!("{}, density {}", row.rule, row.soup_density), |row| row.width as f64);
    let found =
        by_density.map(|lines| (lines, "density of the soup")).or_else(|| by_size().map(|lines| (lines, "width")));
    if let Some((lines, x)) = found {
        return Chart { title, x: axis(x), y: axis("mean density at the end"), lines, style: Style::Lines }.save(path);
    }
    let dots = |name: &str, is_settled: bool| {
        let rows = rows.iter().filter(|row| row.period.is_some() == is_settled);
        (name.to_string(), rows.map(|row| (row.density, row.activity)).collect())
    };
    let lines = vec![dots("no cycle found", false), dots("in a cycle", true)];
    Chart { title, x: axis("density"), y: axis("activity"), lines, style: Style::Dots }.save(path)
}
