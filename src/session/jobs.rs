//! Work on a copy of the world that may take long, and so has a thread of its own.

use super::{Event, Listener, Picture};
use crate::budget::{Budget, Stop};
use crate::engine::{EngineKind, Options};
use crate::format::Document;
use crate::job::{self, Origin, Out, Run, Shot, Silent};
use std::thread::JoinHandle;
use std::time::Duration;

const PATIENCE: (u64, Duration) = (1_000_000, Duration::from_secs(30));

#[derive(Default)]
pub struct Jobs {
    stop: Stop,
    threads: Vec<JoinHandle<()>>,
}

/// Waits for the threads, so that none is stopped with a file half written.
impl Drop for Jobs {
    fn drop(&mut self) {
        self.stop.ask();
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

impl Jobs {
    fn spawn(&mut self, options: &Options, job: impl FnOnce(&Options) + Send + 'static) {
        let budget = Budget::new(options.budget.memory, self.stop.clone());
        let options = Options { interactive: false, budget, ..options.with_engine(EngineKind::Auto) };
        self.threads.retain(|thread| !thread.is_finished());
        self.threads.push(std::thread::spawn(move || job(&options)));
    }

    pub fn identify(&mut self, world: Document, options: &Options, tell: Listener) {
        self.spawn(options, move |options| {
            let verdict =
                job::identify(&world, PATIENCE.0, &options.with_budget(options.budget.at_most(PATIENCE.1)), &Silent)
                    .inspect_err(|error| tell(Event::Error(error.to_string())));
            let fields = verdict.map(|verdict| verdict.describe()).unwrap_or_default();
            tell(Event::Identified(fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()));
        });
    }

    pub fn export(&mut self, world: Document, picture: Picture, options: &Options, tell: Listener) {
        let Picture { path, area, scale, theme, frames, every } = picture;
        let (out, length) =
            (if frames == 1 { Out::Png(path.clone()) } else { Out::Gif(path.clone()) }, &every * (frames - 1));
        let shot = Shot { region: Some(area), scale: Some(scale), theme, ..Shot::default() };
        let run = Run { out, every: Some(every), shot, ..Run::new(Origin::World(world), length) };
        self.spawn(options, move |options| match run.execute(options, &Silent) {
            Ok(_) => tell(Event::Notice(format!("wrote {}", path.display()))),
            Err(error) => tell(Event::Error(error.to_string())),
        });
    }
}
