//! Keeps one kind of question to the session answered. Only one is under way at a time, so none can pile up.

use super::common::Common;
use crate::session::questions::Question;
use web_time::{Duration, Instant};

/// How often the same question is asked of a world that is running.
const AGAIN: Duration = Duration::from_millis(250);

pub struct Asker<T> {
    /// The last question, with the version of the world and the time when it was asked.
    asked: Option<(Question, u64, Instant)>,
    is_waiting: bool,
    /// The last answer, which may be to an earlier question.
    pub answer: Option<T>,
}

impl<T> Default for Asker<T> {
    fn default() -> Self {
        Self { asked: None, is_waiting: false, answer: None }
    }
}

impl<T> Asker<T> {
    /// Asks, unless this has been asked of the world as it is. `None` drops the question and its answer.
    pub fn ask(&mut self, question: Option<Question>, common: &mut Common) {
        self.ask_of(common.status().version, question, common);
    }

    /// The same, where only another `version` is another world.
    pub fn ask_of(&mut self, version: u64, question: Option<Question>, common: &mut Common) {
        let Some(question) = question else {
            return self.forget();
        };
        let is_answered = self.asked.as_ref().is_some_and(|(asked, of, when)| {
            *asked == question && (*of == version || common.status().running && when.elapsed() < AGAIN)
        });
        if !is_answered && !self.is_waiting {
            self.asked = Some((question.clone(), version, Instant::now()));
            self.is_waiting = true;
            common.questions.push(question);
        }
    }

    /// Drops the answer, and any that is on its way.
    pub fn forget(&mut self) {
        self.asked = None;
        self.answer = None;
    }

    pub fn hear(&mut self, answer: T) {
        self.answer = self.asked.is_some().then_some(answer);
        self.is_waiting = false;
    }
}
