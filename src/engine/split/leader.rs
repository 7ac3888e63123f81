//! The leader's side of the talk with its workers: commands go to all, and their answers come back in order.

use super::crew::{Address, Crew};
use super::letters::{Answer, Command, Letter, Reply};
use crate::budget::{Budget, Stop};
use crate::error::{Error, ErrorKind, Remedy, Result};
use std::collections::VecDeque;
use web_time::Duration;

/// How often a wait looks at its budget.
const GLANCE: Duration = Duration::from_millis(20);

#[derive(Default)]
struct Member {
    answers: VecDeque<Answer>,
    bytes: f64,
    tiles: usize,
}

pub struct Leader {
    pub crew: Crew,
    members: Vec<Member>,
    /// The commands whose answers have not been collected.
    pub awaited: usize,
    /// The job's, which a signal to any worker asks for.
    pub stop: Stop,
    /// Once a slab is lost, there is only this to give.
    fault: Option<Error>,
}

impl Leader {
    pub fn new(crew: Crew, stop: Stop) -> Leader {
        let members = (0..crew.size()).map(|_| Member::default()).collect();
        Leader { crew, members, awaited: 0, stop, fault: None }
    }

    /// What the workers in this process hold.
    pub fn bytes(&self) -> f64 {
        let local = self.members.iter().enumerate().filter(|&(worker, _)| self.crew.is_local(worker));
        local.map(|(_, member)| member.bytes).sum()
    }

    pub fn tiles(&self) -> usize {
        self.members.iter().map(|member| member.tiles).sum()
    }

    pub fn check(&self) -> Result<()> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// Gives up on the world.
    pub fn spoil(&mut self, error: Error) -> Error {
        self.crew.dismiss();
        self.fault.get_or_insert(error).clone()
    }

    fn blamed(&self, worker: usize, error: Error) -> Error {
        let place = if self.crew.are_ranks { format!("rank {worker}") } else { format!("slab {}", worker + 1) };
        let more_slabs = (error.kind() == ErrorKind::Limit).then_some(Remedy::MoreSlabs);
        error.or(more_slabs).at(place)
    }

    /// Sends each worker its command, and does not wait.
    pub fn send(&mut self, mut command: impl FnMut(usize) -> Command) -> Result<()> {
        self.check()?;
        for worker in 0..self.crew.size() {
            self.crew.post.send(Address::Worker(worker), Letter::Command(command(worker)));
        }
        self.awaited += 1;
        Ok(())
    }

    fn take_in(&mut self, letter: Letter) -> Result<()> {
        match letter {
            Letter::Reply(Reply { worker, answer, bytes, tiles, is_asked_to_stop }) => {
                let member = &mut self.members[worker];
                member.answers.push_back(answer);
                member.bytes = bytes;
                member.tiles = tiles;
                if is_asked_to_stop && self.crew.are_ranks {
                    self.stop.ask();
                }
                Ok(())
            }
            Letter::Failure(worker, error) => Err(self.blamed(worker, error.into())),
            Letter::Command(_) | Letter::Halo(..) | Letter::End => unreachable!("that is a worker's"),
        }
    }

    /// Waits for every worker's answer to the oldest command. If `budget` is spent first, the world is given up.
    pub fn collect(&mut self, budget: &Budget) -> Result<Vec<Answer>> {
        self.check()?;
        while self.members.iter().any(|member| member.answers.is_empty()) {
            let outcome = match self.crew.mailbox.recv_timeout(GLANCE) {
                Ok(envelope) => self.take_in(envelope.letter),
                Err(_) => budget.check(),
            };
            outcome.map_err(|error| self.spoil(error))?;
        }
        self.awaited -= 1;
        let answers: Vec<Answer> = self.members.iter_mut().filter_map(|member| member.answers.pop_front()).collect();
        let checked = |(worker, answer): (usize, Answer)| match answer {
            Answer::Refused(error) => Err(self.blamed(worker, error.into())),
            answer => Ok(answer),
        };
        answers.into_iter().enumerate().map(checked).collect()
    }
}
