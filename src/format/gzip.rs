//! Gzip, with a bound on how far a file may expand that everything written here stays within.

use crate::error::Result;
use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};
use std::io::{self, Read, Write};

/// Beyond its first `FREE_BYTES`, a file may be `MOST_EXPANSION` times its compressed size.
const FREE_BYTES: u64 = 32 << 20;
const MOST_EXPANSION: u64 = 256;

struct Counted<T> {
    inner: T,
    bytes: u64,
}

impl<T: Read> Read for Counted<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.bytes += count as u64)
    }
}

impl<T: Write> Write for Counted<T> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.inner.write(buffer).inspect(|&count| self.bytes += count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

pub fn check_expansion(packed: u64, unpacked: u64) -> io::Result<()> {
    if unpacked.saturating_sub(FREE_BYTES) > packed.saturating_mul(MOST_EXPANSION) {
        let why =
            format!("it expands past the limit of {MOST_EXPANSION} times its size; unpack it first if it is sound");
        return Err(io::Error::other(why));
    }
    Ok(())
}

pub struct Expanding<R>(Counted<MultiGzDecoder<Counted<R>>>);

impl<R: Read> Expanding<R> {
    pub fn new(packed: R) -> Self {
        Self(Counted { inner: MultiGzDecoder::new(Counted { inner: packed, bytes: 0 }), bytes: 0 })
    }
}

impl<R: Read> Read for Expanding<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        check_expansion(self.0.inner.get_ref().bytes, self.0.bytes)?;
        self.0
            .read(buffer)
            .map_err(|error| io::Error::other(format!("the gzip data is damaged or cut short ({error})")))
    }
}

struct Packing<W: Write>(Counted<GzEncoder<Counted<W>>>);

impl<W: Write> Write for Packing<W> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        if self.0.bytes < FREE_BYTES / 2 + MOST_EXPANSION * self.0.inner.get_ref().bytes {
            return self.0.write(buffer);
        }
        // A flush costs four bytes at least, which holds a very regular pattern within the limit.
        self.0.flush()?;
        self.0.write(&buffer[..buffer.len().min(4 * MOST_EXPANSION as usize)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn write(out: &mut dyn Write, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let encoder = GzEncoder::new(Counted { inner: out, bytes: 0 }, Compression::new(4));
    let mut packing = Packing(Counted { inner: encoder, bytes: 0 });
    fill(&mut packing)?;
    Ok(packing.0.inner.finish().map(drop)?)
}
