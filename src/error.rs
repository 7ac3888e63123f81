//! The one error type. Its kind decides the exit code; its text names the cause and the way out.

const UNWRITTEN: &str = "cannot be written";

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

/// An error with a message that is fit to show to a user.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    crowded: bool,
}

/// The result of every fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), crowded: false }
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

    /// Records whether other worlds held some of the memory that was refused.
    pub(crate) fn crowded(self, crowded: bool) -> Self {
        Self { crowded, ..self }
    }

    /// Whether letting go of another world might let the job go ahead.
    pub(crate) fn is_crowded(&self) -> bool {
        self.crowded
    }

    /// Names the output, if this is a failure to write that has not been given one.
    pub(crate) fn in_output(self, output: impl std::fmt::Display) -> Self {
        if self.message.starts_with(UNWRITTEN) { self.at(output) } else { self }
    }

    /// Puts `place: ` before the message.
    pub(crate) fn at(self, place: impl std::fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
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

/// A failure to write. Readers turn their own I/O errors into bad input instead.
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Error::failed(format!("{UNWRITTEN}: {error}"))
    }
}
