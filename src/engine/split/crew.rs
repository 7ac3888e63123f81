//! The workers of a split engine, and how letters reach them. A worker is a thread, in this process or in another.

use super::letters::Letter;
use super::worker::Worker;
use crate::budget::{Budget, Stop};
use crate::engine::Options;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use web_time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Address {
    Leader,
    Worker(usize),
}

pub struct Envelope {
    #[cfg_attr(not(feature = "mpi"), expect(dead_code, reason = "only a courier between processes reads it"))]
    pub to: Address,
    pub letter: Letter,
    /// When this process got it.
    pub posted: Instant,
}

/// Where letters for each address are put: in its own mailbox, or in that of the courier to its process.
#[derive(Clone)]
pub struct Post {
    pub leader: Sender<Envelope>,
    pub workers: Vec<Sender<Envelope>>,
}

impl Post {
    /// Never waits. A letter to one who has ended is dropped, since the leader knows of that end.
    pub fn send(&self, to: Address, letter: Letter) {
        let mailbox = match to {
            Address::Leader => &self.leader,
            Address::Worker(index) => &self.workers[index],
        };
        _ = mailbox.send(Envelope { to, letter, posted: Instant::now() });
    }
}

/// What a leader commands. Dropping it ends the workers.
pub struct Crew {
    pub(super) post: Post,
    pub(super) mailbox: Receiver<Envelope>,
    /// Whether each worker is a process of its own, and the leader's is the first.
    pub(super) are_ranks: bool,
    /// The threads of the workers in this process.
    threads: Vec<JoinHandle<()>>,
    /// The memory for each of those.
    memory: Arc<Mutex<Budget>>,
    /// Cuts their work short.
    stop: Stop,
}

impl Crew {
    /// One that has no worker in this process yet. Each that it gets may hold the memory of `budget`.
    pub(super) fn new(post: Post, mailbox: Receiver<Envelope>, budget: &Budget, are_ranks: bool) -> Crew {
        let stop = Stop::default();
        let memory = Arc::new(Mutex::new(budget.until(&stop)));
        Crew { post, mailbox, are_ranks, threads: Vec::new(), memory, stop }
    }

    /// Starts the next worker, on a thread.
    pub(super) fn add_worker(&mut self, options: Options, mailbox: Receiver<Envelope>) {
        let worker = Worker::new(self.threads.len(), options, self.memory.clone(), self.post.clone(), mailbox);
        self.threads.push(std::thread::spawn(|| worker.serve()));
    }

    /// A worker for each of some options, all in this process. They share the memory of `budget`.
    pub fn local(options: Vec<Options>, budget: &Budget) -> Crew {
        let (leader, mailbox) = channel();
        let (workers, mailboxes): (Vec<_>, Vec<_>) = options.iter().map(|_| channel()).unzip();
        let mut crew = Crew::new(Post { leader, workers }, mailbox, budget, false);
        crew.limit(budget);
        options.into_iter().zip(mailboxes).for_each(|(options, mailbox)| crew.add_worker(options, mailbox));
        crew
    }

    pub(super) fn size(&self) -> usize {
        self.post.workers.len()
    }

    pub(super) fn is_local(&self, worker: usize) -> bool {
        worker < self.threads.len()
    }

    /// Shares out another budget. Ranks each have a ceiling of their own, which stays.
    pub(super) fn limit(&self, budget: &Budget) {
        if !self.are_ranks {
            *self.memory.lock() = budget.share(1.0 / self.size() as f64).until(&self.stop);
        }
    }

    /// Tells every worker to let go of its slab.
    pub(super) fn dismiss(&self) {
        if self.stop.asked().is_none() {
            self.stop.ask();
            (0..self.size()).for_each(|worker| self.post.send(Address::Worker(worker), Letter::End));
        }
    }

    /// [`Self::dismiss`], and waits for those in this process. One that has panicked has reported that.
    pub(super) fn join(&mut self) {
        self.dismiss();
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.join();
    }
}
