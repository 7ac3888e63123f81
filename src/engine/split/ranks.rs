//! A crew of MPI ranks. Rank 0 has the leader, and every rank has the worker of its own number.
//!
//! One thread of each process, the *courier*, makes every call to MPI. Most MPIs move a message only while they are being
//! called, so this is what lets halos travel while the worker steps.

use super::crew::{Address, Crew, Envelope, Post};
use super::letters::Letter;
use super::worker::Worker;
use crate::budget::Stop;
use crate::engine::Options;
use crate::error::{Error, Result};
use mpi::Threading;
use mpi::point_to_point::MatchedReceiveVec;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// The tags of messages: the last piece of a letter, an earlier piece, and a sign of life.
const LAST: i32 = 0;
const MORE: i32 = 1;
const ALIVE: i32 = 2;
/// MPI counts bytes in 31 bits.
const LARGEST_PIECE: usize = 1 << 30;
/// The shortest and longest sleep between two looks for messages.
const SHORTEST_SLEEP: Duration = Duration::from_micros(20);
const LONGEST_SLEEP: Duration = Duration::from_millis(2);
/// Rank 0 and each other rank give each other a sign of life this often, and give up after so many that are missing.
const HEARTBEAT: Duration = Duration::from_secs(1);
const MOST_MISSED: u32 = 20;

/// Where a process is in its job.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub rank: usize,
    pub ranks: usize,
    /// Those that share its machine's memory.
    pub ranks_on_node: usize,
}

impl Place {
    /// The ranks whose signs of life it expects, and which expect its own.
    fn watched(&self) -> std::ops::Range<usize> {
        if self.rank == 0 { 1..self.ranks } else { 0..1 }
    }
}

struct Message {
    rank: usize,
    tag: i32,
    bytes: Vec<u8>,
}

struct Courier {
    world: SimpleCommunicator,
    place: Place,
    /// Only the addresses of this process are used.
    post: Post,
    /// By rank, the pieces of a letter so far.
    pieces: Vec<Vec<u8>>,
    /// By rank, the heartbeats since it was last heard.
    silences: Arc<[AtomicU32]>,
    /// When a letter last came or went.
    busy: Instant,
    last_heartbeat: Instant,
}

impl Courier {
    fn pause(&self) -> Duration {
        (self.busy.elapsed() / 8).clamp(SHORTEST_SLEEP, LONGEST_SLEEP)
    }

    /// Hands on all that has come.
    fn receive(&mut self) -> Result<()> {
        while let Some(found) = self.world.any_process().immediate_matched_probe() {
            let (bytes, status) = found.matched_receive_vec::<u8>();
            let rank = status.source_rank() as usize;
            self.silences[rank].store(0, Ordering::Relaxed);
            self.pieces[rank].extend(bytes);
            if status.tag() == LAST {
                let bytes = std::mem::take(&mut self.pieces[rank]);
                let unclear =
                    |_| Error::failed(format!("rank {rank} is not understood; all must run the same vastlife"));
                let (to, letter): (Address, Letter) = postcard::from_bytes(&bytes).map_err(unclear)?;
                self.post.send(to, letter);
                self.busy = Instant::now();
            }
        }
        Ok(())
    }

    /// Returns once every message has been taken by its rank. It receives meanwhile, so two ranks never wait for each other.
    fn send(&mut self, messages: &[Message]) -> Result<()> {
        mpi::request::multiple_scope(messages.len(), |scope, requests| {
            for Message { rank, tag, bytes } in messages {
                let process = self.world.process_at_rank(*rank as i32);
                requests.add(process.immediate_synchronous_send_with_tag(scope, &bytes[..], *tag));
            }
            let mut outcome = Ok(());
            while requests.incomplete() > 0 {
                if requests.test_any().is_none() {
                    outcome = outcome.and(self.receive());
                    std::thread::sleep(self.pause());
                }
            }
            outcome
        })
    }

    fn messages_of(&mut self, Envelope { to, letter, .. }: Envelope) -> Result<Vec<Message>> {
        let rank = if let Address::Worker(rank) = to { rank } else { 0 };
        let unsent = |error| Error::failed(format!("a message for rank {rank} cannot be made: {error}"));
        let mut bytes = postcard::to_stdvec(&(to, letter)).map_err(unsent)?;
        let mut messages = Vec::new();
        while bytes.len() > LARGEST_PIECE {
            let rest = bytes.split_off(LARGEST_PIECE);
            messages.push(Message { rank, tag: MORE, bytes: std::mem::replace(&mut bytes, rest) });
        }
        messages.push(Message { rank, tag: LAST, bytes });
        self.busy = Instant::now();
        Ok(messages)
    }

    fn send_heartbeats_if_due(&mut self) -> Result<()> {
        if self.last_heartbeat.elapsed() < HEARTBEAT {
            return Ok(());
        }
        self.last_heartbeat = Instant::now();
        let heartbeats = self.place.watched().map(|rank| Message { rank, tag: ALIVE, bytes: Vec::new() });
        self.send(&heartbeats.collect::<Vec<_>>())
    }

    /// Carries letters until nothing in this process can post any more.
    fn carry(&mut self, outbox: Receiver<Envelope>) -> Result<()> {
        loop {
            self.receive()?;
            self.send_heartbeats_if_due()?;
            let first = match outbox.recv_timeout(self.pause()) {
                Ok(first) => first,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            };
            let mut messages = Vec::new();
            for envelope in [first].into_iter().chain(outbox.try_iter()) {
                messages.extend(self.messages_of(envelope)?);
            }
            self.send(&messages)?;
        }
    }

    /// Waits until every rank has got this far.
    fn meet(&mut self, gives_heartbeats: bool) -> Result<()> {
        let mut barrier = self.world.immediate_barrier();
        let mut outcome = Ok(());
        while let Err(pending) = barrier.test() {
            barrier = pending;
            outcome = outcome.and(self.receive());
            if gives_heartbeats {
                outcome = outcome.and(self.send_heartbeats_if_due());
            }
            std::thread::sleep(self.pause());
        }
        outcome
    }

    fn run(&mut self, outbox: Receiver<Envelope>) -> Result<()> {
        self.carry(outbox)?;
        self.meet(true)?;
        // MPI must end with no message on its way, and a heartbeat may have been.
        self.meet(false)
    }
}

/// Calls `give_up` if a rank falls silent before `done`. Not every launcher ends a job when one of its ranks dies. It counts
/// its own sleeps and not the time, so a job that is suspended as a whole is not taken for dead.
fn watch(place: Place, silences: &[AtomicU32], done: &Stop, give_up: fn(Error) -> !) {
    while done.asked().is_none() {
        if let Some(rank) = place.watched().find(|&rank| silences[rank].fetch_add(1, Ordering::Relaxed) >= MOST_MISSED)
        {
            give_up(Error::failed(format!("rank {rank} has given no sign of life for {MOST_MISSED} seconds")));
        }
        std::thread::sleep(HEARTBEAT);
    }
}

/// The ends of the mailboxes that a process reads from, and the way to all others.
struct Mail {
    post: Post,
    leaders: Receiver<Envelope>,
    workers: Receiver<Envelope>,
}

/// Starts MPI, tells `joined` where this process is, and carries letters until all ranks are done.
fn be_courier(joined: impl FnOnce(Result<(Place, Mail)>), give_up: fn(Error) -> !) {
    let Some((universe, Threading::Funneled | Threading::Serialized | Threading::Multiple)) =
        mpi::initialize_with_threading(Threading::Funneled)
    else {
        return joined(Err(Error::failed("this MPI cannot be used by a program that has threads")));
    };
    let world = universe.world();
    let ranks_on_node = world.split_shared(0).size() as usize;
    let place = Place { rank: world.rank() as usize, ranks: world.size() as usize, ranks_on_node };
    let (to_leader, leaders) = channel();
    let (to_worker, workers) = channel();
    let (to_courier, outbox) = channel();
    let mut post = Post { leader: to_courier.clone(), workers: vec![to_courier; place.ranks] };
    post.workers[place.rank] = to_worker.clone();
    if place.rank == 0 {
        post.leader = to_leader.clone();
    }
    joined(Ok((place, Mail { post, leaders, workers })));

    let silences: Arc<[AtomicU32]> = (0..place.ranks).map(|_| AtomicU32::new(0)).collect();
    let done = Stop::default();
    std::thread::spawn({
        let silences = silences.clone();
        let done = done.clone();
        move || watch(place, &silences, &done, give_up)
    });
    let mut courier = Courier {
        world,
        place,
        post: Post { leader: to_leader, workers: vec![to_worker; place.ranks] },
        pieces: vec![Vec::new(); place.ranks],
        silences,
        busy: Instant::now(),
        last_heartbeat: Instant::now(),
    };
    courier.run(outbox).unwrap_or_else(|error| give_up(error));
    done.ask();
}

/// This process's part in an MPI job. Dropping it waits for all ranks to be done.
pub struct Membership {
    pub place: Place,
    mail: Option<Mail>,
    courier: Option<JoinHandle<()>>,
}

impl Membership {
    /// `give_up` must end the process. It is called on another thread, once the job cannot go on or end in good order.
    pub fn join(give_up: fn(Error) -> !) -> Result<Membership> {
        let (tell, told) = channel();
        let courier = std::thread::spawn(move || be_courier(|joined| _ = tell.send(joined), give_up));
        let (place, mail) = told.recv().map_err(|_| Error::failed("MPI cannot be started"))??;
        Ok(Membership { place, mail: Some(mail), courier: Some(courier) })
    }

    fn take_mail(&mut self) -> Mail {
        self.mail.take().expect("a rank has one part to play")
    }

    /// For rank 0: the crew of all ranks, with this one's worker on `options`. It must be dropped before the membership.
    pub fn lead(&mut self, options: &Options) -> Crew {
        let Mail { post, leaders, workers } = self.take_mail();
        let mut crew = Crew::new(post, leaders, &options.slab_budget(), true);
        crew.add_worker(options.clone(), workers);
        crew
    }

    /// For any other rank: works until rank 0 is done with it.
    pub fn serve(&mut self, options: &Options) {
        let Mail { post, workers, .. } = self.take_mail();
        let memory = Arc::new(Mutex::new(options.slab_budget().until(&Stop::default())));
        Worker::new(self.place.rank, options.clone(), memory, post, workers).serve();
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        self.mail = None;
        _ = self.courier.take().map(JoinHandle::join);
    }
}
