//! Ends a job on time. Ctrl+C, SIGTERM and SIGHUP ask it to stop, as its deadline does. Some work cannot be asked, such
//! as a driver compiling a shader. So if the job has not ended a moment later and is not saving a checkpoint, or if a
//! second signal comes, the process removes its temporary files and exits.

use super::output;
use crate::budget::Stop;
use crate::format::atomic;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::time::Duration;

/// The exit code of an interrupted job.
pub const INTERRUPTED: u8 = 130;
/// How long a job has to end by itself.
const PATIENCE: Duration = Duration::from_millis(850);
const GLANCE: Duration = Duration::from_millis(20);

/// Other threads may be inside a driver or blocked on a pipe, so nothing is unwound.
fn exit(code: u8) -> ! {
    atomic::abandon_drafts();
    signal_hook::low_level::exit(code.into())
}

/// Gives a job that should be ending the time to do so.
fn wait_for_job(stop: &Stop) {
    std::thread::sleep(PATIENCE);
    while stop.is_held() {
        // The second wait lets a job that has saved itself say so.
        std::thread::sleep(GLANCE);
        std::thread::sleep(if stop.is_held() { Duration::ZERO } else { 5 * GLANCE });
    }
}

/// Standard error may be what the job is blocked on, so this does not wait for it.
pub fn tell_in_passing(message: String) {
    std::thread::spawn(move || output::tell(&message));
    std::thread::sleep(GLANCE);
}

/// Ends the process if its job is still at work well after `time`. `last_words` gives the exit code.
pub fn give_up_after(time: Duration, stop: Stop, last_words: impl FnOnce() -> u8 + Send + 'static) {
    std::thread::spawn(move || {
        std::thread::sleep(time);
        wait_for_job(&stop);
        let _only_speaker = std::io::stdout().lock();
        if !output::has_printed() {
            exit(last_words());
        }
    });
}

fn on_signal(stop: &Stop) {
    if stop.asked().is_some() {
        exit(INTERRUPTED);
    }
    stop.ask();
    let stop = stop.clone();
    std::thread::spawn(move || {
        wait_for_job(&stop);
        tell_in_passing("interrupted".into());
        exit(INTERRUPTED);
    });
}

/// Whether this process was told to ignore SIGHUP, as by `nohup`. Safe Rust cannot ask, but a child inherits it.
#[cfg(unix)]
fn ignores_hangups() -> bool {
    let mut child = std::process::Command::new("/bin/sh");
    child.args(["-c", "kill -HUP $$"]).output().is_ok_and(|child| child.status.success())
}

/// A stop that signals ask for. Without handlers a signal still ends the process, only with nothing saved.
pub fn watch() -> Stop {
    let stop = Stop::default();
    let asked = stop.clone();
    #[cfg(unix)]
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) {
        use signal_hook::consts::{SIGHUP, SIGXFSZ};
        // Passing a file size limit is then a write error like a full disk.
        _ = signal_hook::flag::register(SIGXFSZ, std::sync::Arc::default());
        std::thread::spawn(move || {
            if !ignores_hangups() {
                _ = signals.add_signal(SIGHUP);
            }
            // A closing terminal sends SIGHUP twice, and that is not a user insisting.
            signals
                .forever()
                .filter(|&signal| signal != SIGHUP || asked.asked().is_none())
                .for_each(|_| on_signal(&asked));
        });
    }
    #[cfg(not(unix))]
    {
        let raised = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
        [SIGINT, SIGTERM].into_iter().for_each(|signal| _ = signal_hook::flag::register(signal, raised.clone()));
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(5 * GLANCE);
                if raised.swap(false, std::sync::atomic::Ordering::Relaxed) {
                    on_signal(&asked);
                }
            }
        });
    }
    stop
}
