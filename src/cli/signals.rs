//! Ends a job on time. A signal asks it to stop, as its deadline does. Some work cannot be asked, such as a driver
//! compiling a shader. So if the job has not ended a moment later and is not saving a checkpoint, or if the user insists
//! with Ctrl+C, the process removes its temporary files and exits.

use super::output;
use crate::budget::Stop;
use crate::format::scratch;
use signal_hook::consts::signal::*;
use std::time::Duration;

/// The exit code of an interrupted job.
pub const INTERRUPTED: u8 = 130;
/// How long a job has to end by itself.
const PATIENCE: Duration = Duration::from_millis(850);
/// A wrapper may pass on a Ctrl+C that the terminal has sent too. One that comes later than this is the user's own.
const ECHO: Duration = Duration::from_millis(200);
const GLANCE: Duration = Duration::from_millis(20);

/// Other threads may be inside a driver or blocked on a pipe, so nothing is unwound.
pub fn exit(code: u8) -> ! {
    scratch::abandon();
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

/// Schedulers, `timeout` and closing terminals all send more than one signal, so only Ctrl+C can insist.
fn on_signal(signal: i32, stop: &Stop) {
    match stop.asked() {
        Some(asked) if signal == SIGINT && asked.elapsed() > ECHO => exit(INTERRUPTED),
        Some(_) => return,
        None => {}
    }
    stop.ask();
    let stop = stop.clone();
    std::thread::spawn(move || {
        wait_for_job(&stop);
        tell_in_passing("interrupted".into());
        exit(INTERRUPTED);
    });
}

/// Whether SIGHUP would end this process, as it does unless `nohup` started it. Only Linux tells.
#[cfg(unix)]
fn heeds_hangups() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|signals| signals >> (SIGHUP - 1) & 1 == 0)
}

/// A stop that signals ask for. Without handlers a signal still ends the process, only with nothing saved.
pub fn watch() -> Stop {
    let stop = Stop::default();
    let asked = stop.clone();
    #[cfg(unix)]
    {
        // Schedulers warn with the last three.
        let stopping =
            [SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU].into_iter().chain(heeds_hangups().then_some(SIGHUP));
        if let Ok(mut signals) = signal_hook::iterator::Signals::new(stopping) {
            std::thread::spawn(move || signals.forever().for_each(|signal| on_signal(signal, &asked)));
        }
        // Passing a file size limit is then a write error like a full disk.
        _ = signal_hook::flag::register(SIGXFSZ, std::sync::Arc::default());
    }
    #[cfg(windows)]
    {
        let raised = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM, SIGBREAK] {
            _ = signal_hook::flag::register_usize(signal, raised.clone(), signal as usize);
        }
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(5 * GLANCE);
                if let signal @ 1.. = raised.swap(0, std::sync::atomic::Ordering::Relaxed) {
                    on_signal(signal as i32, &asked);
                }
            }
        });
    }
    stop
}
