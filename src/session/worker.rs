//! Turns a pump on a thread of its own, so that no frame ever waits for a step.

use super::news::Message;
use super::pump::Pump;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use web_time::Instant;

/// HashLife recurses once for each level of its tree.
const STACK_BYTES: usize = 16 << 20;

/// Dropping it closes the session and ends the thread.
pub struct Worker {
    sender: Option<Sender<Message>>,
    thread: Option<JoinHandle<()>>,
}

fn serve(mut pump: Pump, receiver: &Receiver<Message>) {
    let mut due = Some(Instant::now());
    loop {
        let first = match due {
            Some(due) => receiver.recv_timeout(due.saturating_duration_since(Instant::now())),
            None => receiver.recv().map_err(|_| RecvTimeoutError::Disconnected),
        };
        if matches!(first, Err(RecvTimeoutError::Disconnected)) {
            return pump.session.close();
        }
        due = pump.turn(first.into_iter().chain(receiver.try_iter()));
    }
}

impl Worker {
    pub fn start(pump: Pump) -> Worker {
        let (sender, receiver) = channel();
        let builder = std::thread::Builder::new().name("session".into()).stack_size(STACK_BYTES);
        Worker { sender: Some(sender), thread: builder.spawn(move || serve(pump, &receiver)).ok() }
    }

    pub fn send(&self, message: Message) {
        // If the thread is gone, `is_alive` says so.
        if let Some(sender) = &self.sender {
            _ = sender.send(message);
        }
    }

    pub fn is_alive(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.sender = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}
