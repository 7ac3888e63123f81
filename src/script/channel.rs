//! The connection to a Python interpreter, through its standard input and output.

use std::io::{self, Read, Write};
use std::process::{Child, Command};

/// A running interpreter, what it sends, and where it reads.
pub type Connected = (Child, Box<dyn Read>, Box<dyn Write>);

/// Waking a thread that sleeps on another core can take fifty times as long as a call. So on Unix both sides look for the
/// other's answer for a moment before they sleep.
#[cfg(unix)]
pub fn connect(mut command: Command) -> io::Result<Connected> {
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;
    use std::time::{Duration, Instant};

    const EAGER_FOR: Duration = Duration::from_micros(200);

    struct Eager(UnixStream);

    impl Read for Eager {
        fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
            let began = Instant::now();
            while began.elapsed() < EAGER_FOR {
                match self.0.read(bytes) {
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => std::thread::yield_now(),
                    read => return read,
                }
            }
            self.0.set_nonblocking(false)?;
            let read = self.0.read(bytes);
            self.0.set_nonblocking(true).and(read)
        }
    }

    let (requests, theirs) = UnixStream::pair()?;
    requests.set_nonblocking(true)?;
    let mut child = command.stdin(std::process::Stdio::piped()).stdout(OwnedFd::from(theirs)).spawn()?;
    let replies = child.stdin.take().expect("it is piped");
    Ok((child, Box::new(Eager(requests)), Box::new(replies)))
}

#[cfg(not(unix))]
pub fn connect(mut command: Command) -> io::Result<Connected> {
    let mut child = command.stdin(std::process::Stdio::piped()).stdout(std::process::Stdio::piped()).spawn()?;
    let requests = child.stdout.take().expect("it is piped");
    let replies = child.stdin.take().expect("it is piped");
    Ok((child, Box::new(requests), Box::new(replies)))
}
