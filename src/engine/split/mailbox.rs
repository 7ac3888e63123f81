//! A worker's letters, sorted into commands and halos.

use super::crew::Envelope;
use super::letters::{Command, Letter};
use crate::error::{Error, Result};
use crate::pattern::BitRows;
use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use web_time::{Duration, Instant};

const DELAY_VARIABLE: &str = "VASTLIFE_HALO_DELAY";

/// A slower link than the real one, to see what a job would do on it.
struct Link {
    latency: Duration,
    bytes_a_second: f64,
    /// When it will have carried all that it has been given.
    free_at: Instant,
}

impl Link {
    fn parse(text: &str) -> Option<Link> {
        let (seconds, speed) = text.split_once(',')?;
        let seconds = seconds.trim().parse().ok().filter(|seconds| (0.0..=3600.0).contains(seconds))?;
        let bytes_a_second = speed.trim().parse().ok().filter(|&speed| speed >= 1.0)?;
        Some(Link { latency: Duration::from_secs_f64(seconds), bytes_a_second, free_at: Instant::now() })
    }

    /// When rows that were posted would arrive.
    fn carry(&mut self, rows: &BitRows, posted: Instant) -> Instant {
        let seconds = size_of_val(rows.words()) as f64 / self.bytes_a_second;
        self.free_at = self.free_at.max(posted) + Duration::from_secs_f64(seconds);
        self.free_at + self.latency
    }
}

struct Halo {
    section: usize,
    rows: BitRows,
    due: Instant,
}

pub struct Mailbox {
    letters: Receiver<Envelope>,
    commands: VecDeque<Command>,
    /// Oldest first. A neighbour may be a round ahead.
    halos: Vec<Halo>,
    link: Option<Link>,
    has_ended: bool,
}

impl Mailbox {
    pub fn new(letters: Receiver<Envelope>) -> Mailbox {
        Mailbox { letters, commands: VecDeque::new(), halos: Vec::new(), link: None, has_ended: false }
    }

    /// Holds halos back from now on, if the environment asks for that.
    pub fn heed_delay(&mut self) -> Result<()> {
        let Some(text) = std::env::var_os(DELAY_VARIABLE) else { return Ok(()) };
        let wrong = || Error::input("expected seconds and bytes a second, such as 0.001,1e9").at(DELAY_VARIABLE);
        self.link = Some(Link::parse(&text.to_string_lossy()).ok_or_else(wrong)?);
        Ok(())
    }

    /// Whether the leader has let go of the world.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    fn wait_for_letter(&mut self) {
        match self.letters.recv() {
            Ok(Envelope { letter: Letter::Command(command), .. }) => self.commands.push_back(command),
            Ok(Envelope { letter: Letter::Halo(section, rows), posted, .. }) => {
                let due = self.link.as_mut().map_or(posted, |link| link.carry(&rows, posted));
                self.halos.push(Halo { section, rows, due });
            }
            Ok(Envelope { letter: Letter::Reply(_) | Letter::Failure(..), .. }) => unreachable!("that is the leader's"),
            Ok(Envelope { letter: Letter::End, .. }) | Err(_) => self.has_ended = true,
        }
    }

    /// Waits for the next command. `None` at the end.
    pub fn command(&mut self) -> Option<Command> {
        while self.commands.is_empty() && !self.has_ended {
            self.wait_for_letter();
        }
        self.commands.pop_front().filter(|_| !self.has_ended)
    }

    /// Waits for the rows of a section's halo that start at `top`.
    pub fn halo(&mut self, section: usize, top: i64) -> Result<BitRows> {
        while !self.has_ended {
            if let Some(at) =
                self.halos.iter().position(|halo| halo.section == section && halo.rows.rows().start == top)
            {
                let halo = self.halos.remove(at);
                std::thread::sleep(halo.due.saturating_duration_since(Instant::now()));
                return Ok(halo.rows);
            }
            self.wait_for_letter();
        }
        Err(Error::interrupted("interrupted"))
    }
}
