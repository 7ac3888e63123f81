//! A script's frontend where there is no window: lines of text, and answers and events that were given beforehand.

use super::{Frontend, Hint, Question, Surroundings};
use crate::error::{Error, Result, quoted};
use crate::geom::Point;
use std::collections::VecDeque;
use web_time::{Duration, Instant};

/// A script that only asks for events for this long is waiting for one, and none will come.
const PATIENCE: Duration = Duration::from_secs(3);

/// Where a script's messages go when it has no window, and where its questions are answered.
pub trait Console: Send {
    /// Writes text, with any line ends that it needs.
    fn write(&mut self, text: &str) -> Result<()>;

    /// Tells of something that has gone wrong.
    fn complain(&mut self, text: &str);

    /// Shows a prompt and reads a line, or gives `None` if there are no more.
    fn read_line(&mut self, prompt: &str) -> Result<Option<String>>;

    /// Is called now and then during a long call, which an error ends.
    fn check(&mut self) -> Result<()> {
        Ok(())
    }
}

pub struct Headless {
    console: Box<dyn Console>,
    answers: VecDeque<String>,
    events: VecDeque<String>,
    /// The last status, which is not written twice.
    status: String,
    /// Where the last click was.
    pointer: Option<Point>,
    waiting_since: Option<Instant>,
}

/// Answers and events that were never asked for may mean that the others went to the wrong questions.
impl Drop for Headless {
    fn drop(&mut self) {
        for unused in self.answers.iter().chain(&self.events) {
            self.console.complain(&format!("warning: the script never asked for {}", quoted(unused)));
        }
    }
}

impl Headless {
    pub fn new(console: Box<dyn Console>, answers: Vec<String>, events: Vec<String>) -> Headless {
        let status = String::new();
        Headless { console, answers: answers.into(), events: events.into(), status, pointer: None, waiting_since: None }
    }

    /// An empty answer takes the `usual` one.
    fn answer(&mut self, prompt: &str, usual: &str) -> Result<String> {
        let prompt = prompt.split_whitespace().collect::<Vec<_>>().join(" ");
        let answer = match self.answers.pop_front() {
            Some(answer) => Some(answer),
            None if usual.is_empty() => self.console.read_line(&format!("{prompt} "))?,
            None => self.console.read_line(&format!("{prompt} [{usual}] "))?,
        };
        let answer = answer.ok_or_else(|| Error::input(format!("no answer was given to {}", quoted(&prompt))))?;
        Ok(if answer.is_empty() { usual.into() } else { answer })
    }
}

impl Frontend for Headless {
    fn hint(&mut self, hint: Hint) -> Result<()> {
        match hint {
            Hint::Status(text) if text.trim().is_empty() || text == self.status => {}
            Hint::Status(text) => {
                self.console.write(&format!("{text}\n"))?;
                self.status = text;
                self.waiting_since = None;
            }
            Hint::Complaint(text) => self.console.complain(&text),
            Hint::Output(text) => self.console.write(&text)?,
            Hint::Title(_)
            | Hint::Cursor(_)
            | Hint::Option(..)
            | Hint::Clipboard(_)
            | Hint::Listens(_)
            | Hint::Event(_) => {}
        }
        Ok(())
    }

    fn ask(&mut self, question: Question) -> Result<Option<String>> {
        match question {
            Question::Text { prompt, initial, .. } => self.answer(&prompt, &initial).map(Some),
            Question::Note { text, is_warning, .. } => {
                self.hint(if is_warning { Hint::Complaint(text) } else { Hint::Output(format!("{text}\n")) })?;
                Ok(Some(String::new()))
            }
            Question::SaveChanges { query, .. } => {
                let answer = self.answer(&format!("{query} (yes, no or cancel)"), "")?.trim().to_lowercase();
                match &*answer {
                    "yes" | "no" => Ok(Some(answer)),
                    "cancel" => Ok(None),
                    _ => Err(Error::input(format!("{} is not yes, no or cancel", quoted(&answer)))),
                }
            }
            // A path counts from where the user is, who typed it.
            Question::Path { title, name, .. } => match self.answer(&format!("{title}:"), &name)? {
                path if path.is_empty() => Ok(None),
                path => Ok(Some(std::path::absolute(path)?.to_string_lossy().into())),
            },
        }
    }

    fn next_event(&mut self, has_worked: bool) -> Result<Option<String>> {
        let event = self.events.pop_front();
        if let Some(["click", x, y, ..]) = event.as_ref().map(|event| Vec::from_iter(event.split(' '))).as_deref() {
            self.pointer = x.parse().ok().zip(y.parse().ok()).map(|(x, y)| Point { x, y });
        }
        if has_worked || event.is_some() {
            self.waiting_since = None;
        } else if self.waiting_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return Err(Error::input("the script waits for a key or a click, and there is no window"));
        }
        Ok(event)
    }

    fn surroundings(&mut self) -> Surroundings {
        Surroundings { pointer: self.pointer.clone(), ..Surroundings::default() }
    }

    fn check(&mut self) -> Result<()> {
        self.console.check()
    }
}
