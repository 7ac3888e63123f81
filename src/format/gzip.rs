//! Gzip, with a limit on how far a file may expand. Every file that vastlife writes stays within that limit.

use crate::error::Result;
use flate2::{Compression, bufread::GzDecoder, write::GzEncoder};
use std::io::{self, BufRead, BufReader, Read, Write};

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

/// The contents of one gzip member after another. Zeros between and after them are padding, as tapes and `tar` leave it.
pub struct Expanding<R> {
    /// `None` after the last.
    member: Option<GzDecoder<BufReader<Counted<R>>>>,
    unpacked: u64,
}

/// Returns whether anything follows the zeros.
fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let buffer = input.fill_buf()?;
        match buffer.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!buffer.is_empty()),
            zeros => input.consume(zeros),
        }
    }
}

impl<R: Read> Expanding<R> {
    pub fn new(packed: R) -> Self {
        Self { member: Some(GzDecoder::new(BufReader::new(Counted { inner: packed, bytes: 0 }))), unpacked: 0 }
    }
}

impl<R: Read> Read for Expanding<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.member.as_mut().filter(|_| !buffer.is_empty()) {
            check_expansion(member.get_ref().get_ref().bytes, self.unpacked)?;
            let damaged = |error| io::Error::other(format!("the gzip data is damaged or cut short ({error})"));
            let count = member.read(buffer).map_err(damaged)?;
            if count > 0 {
                self.unpacked += count as u64;
                return Ok(count);
            }
            let has_another = skip_zeros(member.get_mut())?;
            self.member = self.member.take().filter(|_| has_another).map(|ended| GzDecoder::new(ended.into_inner()));
        }
        Ok(0)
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
