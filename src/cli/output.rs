//! Results to standard output; messages, progress and signals beside them; and the timing of checkpoints.

use super::args::CheckpointArgs;
use crate::engine::Budget;
use crate::error::{Error, Result};
use crate::format::{Document, atomic, checkpoint};
use crate::geom::Rect;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::Value;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

/// How long an engine runs between looks at progress and checkpoints.
pub const SLICE: Duration = Duration::from_millis(100);

/// A message for the user. There is nobody to tell if that fails.
pub fn tell(message: &str) {
    let message: String = message.chars().map(|c| if c.is_control() && c != '\n' { '\u{fffd}' } else { c }).collect();
    _ = writeln!(std::io::stderr(), "vastlife: {message}");
}

pub fn to_stdout<T>(write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let mut out = std::io::stdout().lock();
    let written = write(&mut out).and_then(|value| Ok(out.flush().map(|()| value)?));
    written.map_err(|error| error.in_output("standard output"))
}

pub fn print(text: impl std::fmt::Display) -> Result<()> {
    to_stdout(|out| Ok(writeln!(out, "{text}")?))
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

/// An exact JSON integer of any size.
pub fn integer(number: &impl ToString) -> Value {
    Value::Number(number.to_string().parse().expect("an integer is a JSON number"))
}

pub fn bounds(rect: Option<&Rect>) -> Value {
    rect.map_or(Value::Null, |rect| {
        [&rect.left, &rect.top, &rect.right, &rect.bottom].into_iter().map(integer).collect()
    })
}

/// A budget that Ctrl+C or SIGTERM cancels. A second signal ends the process at once.
pub fn until_interrupted() -> Budget {
    use signal_hook::{consts, flag};
    let cancel = Arc::new(AtomicBool::new(false));
    for signal in [consts::SIGINT, consts::SIGTERM] {
        // Without a handler a signal still ends the process, only with no checkpoint.
        _ = flag::register_conditional_shutdown(signal, 130, cancel.clone())
            .and_then(|_| flag::register(signal, cancel.clone()));
    }
    // Passing a file size limit is then a write error like a full disk.
    #[cfg(unix)]
    let _ = flag::register(consts::SIGXFSZ, Arc::default());
    Budget { deadline: None, cancel: Some(cancel) }
}

/// A bar on a terminal, once work has lasted half a second.
pub struct Progress {
    bar: ProgressBar,
    start: Option<Instant>,
}

impl Progress {
    const STEPS: u64 = 10_000;

    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{bar:32} {percent:>3}%  {msg}  {eta} left").expect("a fixed template");
        Self {
            bar: ProgressBar::with_draw_target(Some(Self::STEPS), ProgressDrawTarget::hidden()).with_style(style),
            start: Some(Instant::now()),
        }
    }

    pub fn show(&mut self, share: f64, message: impl FnOnce() -> String) {
        if self.start.take_if(|start| start.elapsed() > Duration::from_millis(500)).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        if !self.bar.is_hidden() {
            self.bar.set_message(message());
            self.bar.set_position((share * Self::STEPS as f64) as u64);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Where and when a job is saved.
pub struct Checkpoints {
    path: Option<PathBuf>,
    interval: Duration,
    due: Instant,
}

impl Checkpoints {
    pub fn new(args: &CheckpointArgs) -> Result<Self> {
        let path = args.checkpoint.clone().or_else(|| args.resume.clone());
        path.as_deref().map_or(Ok(()), atomic::check)?;
        Ok(Self { path, interval: Duration::from_secs_f64(args.checkpoint_every), due: Instant::now() })
    }

    /// The job and worlds in the checkpoint to resume, if it is of this command and agrees with the options given.
    pub fn resumed(
        args: &CheckpointArgs,
        command: &str,
        given: &BTreeMap<String, String>,
    ) -> Result<Option<(Value, Vec<Document>)>> {
        let Some(path) = &args.resume else { return Ok(None) };
        let (job, worlds) = checkpoint::read(path)?;
        let refuse = |why: String| Err(Error::input(why).at(path.display()));
        if job["command"] != command {
            return refuse(format!("this is a checkpoint of {}, not of {command}", job["command"]));
        }
        match given.iter().find(|(name, value)| job["given"][name.as_str()] != value.as_str()) {
            Some((name, value)) => {
                refuse(format!("the checkpoint was not made with {name} {value}; leave that out to resume it"))
            }
            None => Ok(Some((job, worlds))),
        }
    }

    pub fn is_wanted(&self) -> bool {
        self.path.is_some()
    }

    pub fn is_due(&self) -> bool {
        self.is_wanted() && Instant::now() >= self.due
    }

    /// How long to run before asking again.
    pub fn slice(&self) -> Duration {
        if self.is_wanted() { SLICE.min(self.interval) } else { SLICE }
    }

    pub fn save(&mut self, job: Value, worlds: &[&Document]) -> Result<()> {
        self.path.as_deref().map_or(Ok(()), |path| checkpoint::write(path, job, worlds))?;
        self.due = Instant::now() + self.interval;
        Ok(())
    }

    /// The error for a job that was stopped `at` some point, and saved if it has a checkpoint.
    pub fn interrupted(&self, at: &str) -> Error {
        let advice = self.path.as_ref().map(|path| format!("; carry on with --resume {}", path.display()));
        Error::interrupted(format!("interrupted {at}{}", advice.unwrap_or_default()))
    }
}
