//! The one error type. Its kind decides the exit code. It carries its cause as text, and its ways out as data.

use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A malformed file, rule or option, or a job that the named engine cannot run.
    Input,
    /// A stated limit or the memory ceiling was passed. A world that reports this is still whole.
    Limit,
    /// A sound job could not be done: no display, a lost device, a full disk.
    Failed,
    /// The job was stopped from outside.
    Interrupted,
}

/// A way out of an error. It displays in words that suit any caller, and the command line rewords it as an option.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Remedy {
    #[error("allow more memory")]
    MoreMemory,
    #[error("allow more time")]
    MoreTime,
    #[error("use the {0} engine")]
    Engine(&'static str),
    #[error("try another adapter")]
    OtherAdapter,
    #[error("use more ranks or adapters")]
    MoreSlabs,
    #[error("use a smaller size")]
    SmallerSize,
    #[error("use the infinite plane")]
    Plane,
    #[error("give the grid a size")]
    FiniteGrid,
    #[error("put its file in one of those folders")]
    RulesFolder,
    #[error("use a smaller scale or region")]
    SmallerPicture,
    #[error("take samples less often")]
    FewerSamples,
    #[error("name the pattern's rule")]
    NameRule,
    #[error("say which symbol is alive")]
    NameAlive,
    #[error("change the rule to {0} to drop them")]
    DropMarks(String),
    #[error("see the list of built-in patterns")]
    ListPatterns,
    #[error("see the list of adapters")]
    ListAdapters,
    #[error("identify it to see what it does")]
    Identify,
    #[error("carry on from {}", .0.display())]
    Resume(PathBuf),
}

/// What some callers need to know beyond the kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Detail {
    Plain,
    Crowded,
    OutOfTime,
    /// A failure to write, which has not been given its output's name.
    Unwritten,
}

/// An error with a message that is fit to show to a user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.worded(Remedy::to_string))]
pub struct Error {
    kind: ErrorKind,
    message: String,
    remedies: Vec<Remedy>,
    detail: Detail,
}

/// The result of every fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), remedies: Vec::new(), detail: Detail::Plain }
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub(crate) fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub(crate) fn interrupted(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Interrupted, message)
    }

    pub(crate) fn out_of_time() -> Self {
        Self { detail: Detail::OutOfTime, ..Self::limit("time ran out").or([Remedy::MoreTime]) }
    }

    pub(crate) fn is_out_of_time(&self) -> bool {
        self.detail == Detail::OutOfTime
    }

    /// Whether a budget ended the work, by its deadline or by being stopped.
    pub(crate) fn is_stop(&self) -> bool {
        self.is_out_of_time() || self.kind == ErrorKind::Interrupted
    }

    /// Whether the work passes a limit other than that of time, so that a smaller or roomier try might succeed.
    pub(crate) fn is_too_large(&self) -> bool {
        self.kind == ErrorKind::Limit && !self.is_stop()
    }

    /// Records whether other worlds held some of the memory that was refused.
    pub(crate) fn crowded(self, crowded: bool) -> Self {
        Self { detail: if crowded { Detail::Crowded } else { self.detail }, ..self }
    }

    /// Whether letting go of another world might let the job go ahead.
    pub(crate) fn is_crowded(&self) -> bool {
        self.detail == Detail::Crowded
    }

    /// Adds ways out.
    pub(crate) fn or(mut self, remedies: impl IntoIterator<Item = Remedy>) -> Self {
        self.remedies.extend(remedies);
        self
    }

    /// Keeps only the ways out that `works` accepts.
    pub(crate) fn only(mut self, works: impl FnMut(&Remedy) -> bool) -> Self {
        self.remedies.retain(works);
        self
    }

    /// The cause, and then the ways out as `words` gives them.
    pub(crate) fn worded(&self, words: impl Fn(&Remedy) -> String) -> String {
        let remedies: Vec<String> = self.remedies.iter().map(words).collect();
        if remedies.is_empty() { self.message.clone() } else { format!("{}; {}", self.message, remedies.join(", or ")) }
    }

    /// Puts more after the cause.
    pub(crate) fn and(self, more: impl std::fmt::Display) -> Self {
        Self { message: format!("{}{more}", self.message), ..self }
    }

    /// Whether this is a failure to write that has not been given its output's name.
    pub(crate) fn is_unwritten(&self) -> bool {
        self.detail == Detail::Unwritten
    }

    /// Names the output, if this is a failure to write that has not been given one.
    pub(crate) fn in_output(self, output: impl std::fmt::Display) -> Self {
        if self.is_unwritten() { self.at(output) } else { self }
    }

    /// Puts `place: ` before the message.
    pub(crate) fn at(self, place: impl std::fmt::Display) -> Self {
        let detail = if self.is_unwritten() { Detail::Plain } else { self.detail };
        Self { message: format!("{place}: {}", self.message), detail, ..self }
    }
}

/// An error as one process tells it to another.
#[derive(Serialize, Deserialize)]
pub(crate) struct Reported {
    /// Its place in [`KINDS`].
    kind: usize,
    message: String,
    /// Places in [`REPORTED_REMEDIES`].
    remedies: Vec<usize>,
}

const KINDS: [ErrorKind; 4] = [ErrorKind::Failed, ErrorKind::Input, ErrorKind::Limit, ErrorKind::Interrupted];
/// The ways out that hold for a whole job if they hold for a part of it.
const REPORTED_REMEDIES: [Remedy; 5] =
    [Remedy::MoreMemory, Remedy::SmallerSize, Remedy::Engine("cpu"), Remedy::OtherAdapter, Remedy::ListAdapters];

impl From<Error> for Reported {
    fn from(Error { kind, message, remedies, .. }: Error) -> Self {
        let kind = KINDS.iter().position(|&known| known == kind).unwrap_or(0);
        let remedies = (0..REPORTED_REMEDIES.len()).filter(|&at| remedies.contains(&REPORTED_REMEDIES[at])).collect();
        Reported { kind, message, remedies }
    }
}

impl From<Reported> for Error {
    fn from(Reported { kind, message, remedies }: Reported) -> Self {
        Error::new(KINDS[kind], message).or(remedies.into_iter().map(|at| REPORTED_REMEDIES[at].clone()))
    }
}

/// A user's text made safe to quote in a message: short, and with no terminal control codes.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 100;
    let mut shown: String = text.chars().take(LONGEST).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    if text.chars().nth(LONGEST).is_some() {
        shown.push('…');
    }
    format!("'{shown}'")
}

/// A failure to write, or one of our own errors that has passed through a writer. Readers turn their own I/O errors
/// into bad input instead.
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let unwritten =
            |error| Error { detail: Detail::Unwritten, ..Error::failed(format!("cannot be written: {error}")) };
        error.downcast().unwrap_or_else(unwritten)
    }
}
