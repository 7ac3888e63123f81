//! Results to standard output, and messages and progress beside them.

use crate::count;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::geom::Rect;
use crate::job::Client;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::Value;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// An error with its ways out as options.
pub fn worded(error: &Error) -> String {
    error.worded(|remedy| match remedy {
        Remedy::MoreMemory => "raise --memory".into(),
        Remedy::MoreTime => "raise --seconds".into(),
        Remedy::Engine(name) => format!("use --engine {name}"),
        Remedy::OtherAdapter => "try another --adapter".into(),
        Remedy::MoreSlabs => "use more ranks or adapters".into(),
        Remedy::SmallerSize => "use a smaller --size".into(),
        Remedy::Plane => "use --topology infinite".into(),
        Remedy::FiniteGrid => "give the grid a --size".into(),
        Remedy::RulesFolder => "name its folder with --rules".into(),
        Remedy::SmallerPicture => "use a smaller --scale or --region".into(),
        Remedy::FewerSamples => "raise --every".into(),
        Remedy::NameRule => "name the pattern's rule with --rule".into(),
        Remedy::NameAlive => "name the live symbol with --alive".into(),
        Remedy::DropMarks(rule) => format!("use --rule {rule} to drop them"),
        Remedy::ListPatterns => "`vastlife patterns` lists those".into(),
        Remedy::ListAdapters => "`vastlife adapters` lists them".into(),
        Remedy::Identify => "`vastlife identify` tells what it does".into(),
        Remedy::Resume(path) => format!("carry on with --resume {}", path.display()),
    })
}

/// Text that cannot steer a terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\n' { '\u{fffd}' } else { c }).collect()
}

/// A message for the user. There is nobody to tell if that fails.
pub fn tell(message: &str) {
    _ = writeln!(std::io::stderr(), "vastlife: {}", printable(message));
}

pub fn to_stdout<T>(write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let mut out = std::io::stdout().lock();
    let written = write(&mut out).and_then(|value| Ok(out.flush().map(|()| value)?));
    written.map_err(|error| error.in_output("standard output"))
}

static HAS_PRINTED: AtomicBool = AtomicBool::new(false);

/// Prints a command's answer.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    to_stdout(|out| {
        HAS_PRINTED.store(true, Ordering::Relaxed);
        Ok(writeln!(out, "{text}")?)
    })
}

pub fn has_printed() -> bool {
    HAS_PRINTED.load(Ordering::Relaxed)
}

/// The code that a process exits with after an error.
pub fn exit_code(error: &Error) -> u8 {
    match error.kind() {
        ErrorKind::Failed => 1,
        ErrorKind::Input | ErrorKind::Limit => 2,
        ErrorKind::Interrupted => super::signals::INTERRUPTED,
    }
}

/// Rows with their columns lined up. A column is right-aligned if `numeric` has its index.
pub fn table(rows: &[Vec<String>], numeric: &[usize]) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cell = |(column, text): (usize, &String)| match (numeric.contains(&column), widths[column].min(44)) {
            (true, width) => format!("{text:>width$}"),
            (false, width) => format!("{text:<width$}"),
        };
        row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Names and values, one pair a line.
pub fn fields(fields: impl IntoIterator<Item = (&'static str, Option<String>)>) -> String {
    table(&fields.into_iter().filter_map(|(name, value)| Some(vec![name.into(), value?])).collect::<Vec<_>>(), &[])
}

pub fn bounds(rect: Option<&Rect>) -> Value {
    rect.map_or(Value::Null, |rect| {
        [&rect.left, &rect.top, &rect.right, &rect.bottom].into_iter().map(count::json).collect()
    })
}

/// Standard output and error, with a bar on a terminal once work has lasted half a second. Dropping it clears the bar.
pub struct Terminal {
    bar: ProgressBar,
    start: Instant,
}

impl Terminal {
    const STEPS: u64 = 10_000;

    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{bar:32} {percent:>3}%  {msg}  {eta} left").expect("a fixed template");
        let bar = ProgressBar::with_draw_target(Some(Self::STEPS), ProgressDrawTarget::stderr()).with_style(style);
        Self { bar, start: Instant::now() }
    }

    fn is_shown(&self) -> bool {
        self.start.elapsed() > Duration::from_millis(500) && !self.bar.is_hidden()
    }
}

impl Client for Terminal {
    fn notice(&self, text: &str) {
        if self.is_shown() { self.bar.suspend(|| tell(text)) } else { tell(text) }
    }

    fn progress(&self, share: f64, text: &dyn Fn() -> String) {
        if self.is_shown() {
            self.bar.set_message(text());
            self.bar.set_position((share * Self::STEPS as f64) as u64);
        }
    }

    fn pipe(&self, fill: &mut dyn FnMut(&mut dyn Write) -> Result<()>) -> Result<()> {
        to_stdout(fill)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
