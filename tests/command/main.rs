//! Tests of the `vastlife` command and its real window, and of the public API.

mod api;
mod arrays;
mod catagolue;
mod ceilings;
mod census;
mod guards;
mod long_runs;
mod manual;
#[cfg(feature = "mpi")]
mod ranks;
mod run;
mod scripts;
mod split;
mod stored;
mod sweeps;
mod window;

use serde_json::Value;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

/// A folder to work in, which is also vastlife's home.
struct Place(tempfile::TempDir);

impl Place {
    fn new() -> Place {
        Place(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// How many files are being written, or were when their process was killed.
    fn drafts(&self) -> usize {
        let files = self.0.path().read_dir().unwrap().flatten();
        let drafts = files.filter(|file| file.path().extension().is_some_and(|end| end == "draft"));
        drafts.filter(|file| file.metadata().is_ok_and(|file| file.len() > 0)).count()
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("VASTLIFE_HOME", self.0.path()).env("XDG_RUNTIME_DIR", self.0.path());
        command
            .env("VASTLIFE", env!("CARGO_BIN_EXE_vastlife"))
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("DBUS_SESSION_BUS_ADDRESS")
            .stdin(Stdio::null());
        command
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_vastlife"));
        command.args(line.split_whitespace());
        command
    }

    /// Runs a shell line, in which `$VASTLIFE` is the binary.
    fn shell(&self, line: &str) -> Output {
        self.program("bash").args(["-o", "pipefail", "-c", line]).output().unwrap()
    }

    fn ok(&self, line: &str) -> String {
        succeeded(self.command(line).output().unwrap())
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    fn fails(&self, line: &str, code: i32, cause: &str) {
        failed(self.command(line).output().unwrap(), code, cause);
    }
}

fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn failed(output: Output, code: i32, cause: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(code) && said.contains(cause) && !said.contains("panicked"),
        "wanted '{cause}', got {}: {said}",
        output.status
    );
}

/// Waits for something that another process will do. The limit only ends a test that would hang.
fn eventually(what: &str, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < Duration::from_secs(120), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
