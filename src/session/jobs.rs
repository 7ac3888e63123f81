//! Work on a copy of the world that may take long, and so has a thread of its own.

use super::{Event, Listener, Picture};
use crate::analysis::{self, Limits};
use crate::engine::{Budget, EngineKind, Options, Runner};
use crate::error::Result;
use crate::export::{Film, Framing};
use crate::format::{Document, atomic};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

const PATIENCE: (u64, Duration) = (1_000_000, Duration::from_secs(30));
const FRAMES_A_SECOND: f64 = 20.0;

#[derive(Default)]
pub struct Jobs {
    cancel: Arc<AtomicBool>,
    threads: Vec<JoinHandle<()>>,
}

/// Waits for the threads, so that none is stopped with a file half written.
impl Drop for Jobs {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

fn export(world: Document, picture: &Picture, options: &Options, budget: &Budget) -> Result<()> {
    let framing = Framing::new(&world.grid, &picture.area, picture.scale, picture.theme)?;
    let mut runner = Runner::new(&world.into(), options, &(&picture.every * (picture.frames - 1)))?;
    if picture.frames == 1 {
        return framing.paint(&mut *runner.engine)?.save_png(&picture.path);
    }
    atomic::write(&picture.path, |file| {
        let mut file = std::io::BufWriter::new(file);
        let mut film = Film::gif(&mut file, FRAMES_A_SECOND);
        for frame in 0..picture.frames {
            runner.advance(&picture.every * u8::from(frame > 0), budget)?;
            film.add(&framing.paint(&mut *runner.engine)?)?;
        }
        film.finish()
    })
}

impl Jobs {
    fn spawn(&mut self, options: &Options, job: impl FnOnce(&Options, &Budget) + Send + 'static) {
        let options = Options { interactive: false, ..options.with_engine(EngineKind::Auto) };
        let budget = Budget { deadline: None, cancel: Some(self.cancel.clone()) };
        self.threads.retain(|thread| !thread.is_finished());
        self.threads.push(std::thread::spawn(move || job(&options, &budget)));
    }

    pub fn identify(&mut self, world: Document, options: &Options, tell: Listener) {
        self.spawn(options, move |options, budget| {
            let limits = Limits { generations: PATIENCE.0, budget: budget.at_most(PATIENCE.1), head_start: None };
            let verdict = analysis::identify(&world, options, &limits, &mut |_| Ok(()))
                .inspect_err(|error| tell(Event::Error(error.to_string())));
            let fields = verdict.map(|verdict| verdict.describe()).unwrap_or_default();
            tell(Event::Identified(fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()));
        });
    }

    pub fn export(&mut self, world: Document, picture: Picture, options: &Options, tell: Listener) {
        self.spawn(options, move |options, budget| match export(world, &picture, options, budget) {
            Ok(()) => tell(Event::Notice(format!("wrote {}", picture.path.display()))),
            Err(error) => tell(Event::Error(error.to_string())),
        });
    }
}
