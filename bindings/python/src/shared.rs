//! A world that any Python thread may call on, one at a time.

use crate::errors::{InputError, raised};
use crate::wait::Watch;
use pyo3::prelude::*;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread::{self, ThreadId};
use std::time::Duration;
use vastlife::{Monitor, World};

pub struct Shared {
    world: Mutex<World>,
    /// The thread that is in a long call, and that call's monitor.
    caller: Mutex<Option<(ThreadId, Monitor)>>,
}

impl Shared {
    pub fn new(mut world: World) -> Shared {
        world.set_monitor(&Monitor::default());
        Shared { world: Mutex::new(world), caller: Mutex::default() }
    }

    fn caller(&self) -> MutexGuard<'_, Option<(ThreadId, Monitor)>> {
        self.caller.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for other threads' calls to end, with no GIL and with an eye on Ctrl+C.
    pub fn hold(&self, py: Python<'_>) -> PyResult<MutexGuard<'_, World>> {
        loop {
            match self.world.try_lock() {
                Ok(world) => return Ok(world),
                Err(TryLockError::Poisoned(world)) => return Ok(world.into_inner()),
                Err(TryLockError::WouldBlock) => {}
            }
            if self.caller().as_ref().is_some_and(|(thread, _)| *thread == thread::current().id()) {
                return Err(InputError::new_err("the world is busy with the call that this one was made from"));
            }
            py.detach(|| thread::sleep(Duration::from_millis(1)));
            py.check_signals()?;
        }
    }

    /// For work that takes a moment, which is not worth a thread.
    pub fn briefly<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut World) -> vastlife::Result<T> + Send,
    ) -> PyResult<T> {
        let world = &mut *self.hold(py)?;
        py.detach(|| work(world)).map_err(raised)
    }

    /// For work that may take long.
    pub fn call<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut World) -> vastlife::Result<T> + Send,
    ) -> PyResult<T> {
        self.watched(py, &Watch::default(), work)
    }

    pub fn watched<T: Send>(
        &self,
        py: Python<'_>,
        watch: &Watch,
        work: impl FnOnce(&mut World) -> vastlife::Result<T> + Send,
    ) -> PyResult<T> {
        let world = &mut *self.hold(py)?;
        *self.caller() = Some((thread::current().id(), watch.monitor.clone()));
        world.set_monitor(&watch.monitor);
        let outcome = watch.wait(py, || work(world));
        world.set_monitor(&Monitor::default());
        *self.caller() = None;
        outcome
    }

    pub fn cancel(&self) {
        self.caller().iter().for_each(|(_, monitor)| monitor.cancel());
    }
}
