//! The fibers and files that `site/host.js` provides.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::time::Duration;
use vastlife::page::Browser;
use wasm_bindgen::prelude::*;

/// A fiber that has run for so many milliseconds lets the page draw.
const LONGEST_TURN: f64 = 15.0;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = canSuspend)]
    fn can_suspend() -> bool;
    #[wasm_bindgen(suspending)]
    fn wait(milliseconds: f64);
    fn wake();
    #[wasm_bindgen(js_name = startFiber)]
    fn start_fiber();
    fn now() -> f64;
    pub fn crash(why: &str);
    #[wasm_bindgen(js_name = memoryCeiling)]
    fn memory_ceiling() -> f64;
}

#[wasm_bindgen(raw_module = "./files.js")]
extern "C" {
    fn names() -> Vec<String>;
    fn read(name: &str) -> Option<Vec<u8>>;
    fn write(name: &str, bytes: &[u8]);
    fn remove(name: &str);
}

thread_local! {
    /// When the running fiber's turn ends. It is `None` outside of a fiber, and in a browser that cannot suspend one.
    static TURN_ENDS: Cell<Option<f64>> = const { Cell::new(None) };
    static JOBS: RefCell<VecDeque<Box<dyn FnOnce()>>> = RefCell::default();
}

/// Does the work of a function that is marked `jspi`.
pub fn in_fiber<T>(work: impl FnOnce() -> T) -> T {
    TURN_ENDS.set(can_suspend().then(|| now() + LONGEST_TURN));
    let outcome = work();
    TURN_ENDS.set(None);
    outcome
}

fn suspend(milliseconds: f64) {
    assert!(TURN_ENDS.take().is_some(), "only a fiber can wait");
    wait(milliseconds);
    TURN_ENDS.set(Some(now() + LONGEST_TURN));
}

/// The script calls this once for each call of `startFiber`.
#[wasm_bindgen(jspi, js_name = runJob)]
pub fn run_job() {
    JOBS.with_borrow_mut(VecDeque::pop_front).into_iter().for_each(in_fiber);
}

pub struct Page;

impl Browser for Page {
    fn spawn(&self, job: Box<dyn FnOnce()>) {
        JOBS.with_borrow_mut(|jobs| jobs.push_back(job));
        start_fiber();
    }

    fn can_wait(&self) -> bool {
        can_suspend()
    }

    fn wait(&self, time: Duration) {
        suspend(super::milliseconds(time));
    }

    fn wake(&self) {
        wake();
    }

    fn take_turns(&self) {
        if TURN_ENDS.get().is_some_and(|end| now() > end) {
            suspend(0.0);
        }
    }

    fn memory(&self) -> u64 {
        memory_ceiling() as u64
    }

    fn files(&self) -> Vec<String> {
        names()
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        read(name)
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        write(name, bytes);
    }

    fn remove(&self, name: &str) {
        remove(name);
    }
}
