//! A series of pictures: an animated GIF, or raw frames for a video encoder.

use super::{Framing, Image};
use crate::budget::Budget;
use crate::engine::{Drawable, Options, Runner, Start};
use crate::error::{Error, Result};
use crate::format::SOFTWARE;
use crate::geom::Rect;
use num_bigint::BigUint;
use std::io::Write;

pub enum Film<'a> {
    /// A GIF whose first frame, which gives its size and colours, is still to come; and its delay.
    Blank(Option<&'a mut dyn Write>, u16),
    Gif(gif::Encoder<&'a mut dyn Write>, u16),
    /// Three bytes a pixel, with no header.
    Raw(&'a mut dyn Write),
}

fn unwritten(error: gif::EncodingError) -> Error {
    std::io::Error::other(error).into()
}

/// Where the life is at the start of a run and after each of `parts` equal parts of it, found by a run of its own.
pub fn extents(start: &Start, length: &BigUint, parts: u32, options: &Options) -> Result<Vec<Option<Rect>>> {
    let mut scout = Runner::new(start, options, length)?;
    let steps = std::iter::once(BigUint::ZERO).chain((0..parts).map(|part| (length + part) / parts));
    steps.map(|step| scout.advance(step).and_then(|()| scout.extent())).collect()
}

impl<'a> Film<'a> {
    /// The most frames in a GIF.
    pub const MOST_FRAMES: u64 = 100_000;

    /// About how many pixels a side a film has at most, if no scale is given.
    pub const SIDE: u32 = 720;

    pub fn gif(out: &'a mut dyn Write, frames_a_second: f64) -> Self {
        // Delays are in hundredths of a second, and players slow down any below two.
        Film::Blank(Some(out), (100.0 / frames_a_second).round().clamp(2.0, 60_000.0) as u16)
    }

    /// About the memory that a GIF's frame takes, with its compressed copy.
    pub fn gif_bytes(framing: &Framing) -> f64 {
        2.0 * f64::from(framing.size().0) * f64::from(framing.size().1)
    }

    pub fn shoot(&mut self, framing: &Framing, engine: &mut dyn Drawable, budget: &Budget) -> Result<()> {
        match self {
            Film::Raw(out) => framing.write_rgb(engine, budget, out),
            _ => {
                let Image { width, height, indices, colours } = framing.paint(engine, budget)?;
                let width = width as u16;
                let height = height as u16;
                let buffer = indices.into();
                self.add(gif::Frame { width, height, buffer, ..Default::default() }, colours.as_flattened())
            }
        }
    }

    /// Adds a frame of a GIF from four bytes a pixel. It has colours of its own, which are exact if there are 256 or fewer.
    pub fn add_rgba(&mut self, (width, height): (u32, u32), pixels: &mut [u8]) -> Result<()> {
        self.add(gif::Frame::from_rgba_speed(width as u16, height as u16, pixels, 10), &[])
    }

    /// `colours` are the whole film's, and count only with its first frame.
    fn add(&mut self, frame: gif::Frame, colours: &[u8]) -> Result<()> {
        match self {
            Film::Raw(_) => unreachable!("raw frames are written as they are painted"),
            Film::Blank(out, delay) => {
                let out = out.take().expect("a film is started once");
                let mut encoder = gif::Encoder::new(out, frame.width, frame.height, colours).map_err(unwritten)?;
                encoder.set_repeat(gif::Repeat::Infinite).map_err(unwritten)?;
                let comment = gif::Extension::Comment.into();
                encoder.write_raw_extension(comment, &[SOFTWARE.as_bytes()]).map_err(unwritten)?;
                *self = Film::Gif(encoder, *delay);
                self.add(frame, colours)
            }
            Film::Gif(encoder, delay) => encoder.write_frame(&gif::Frame { delay: *delay, ..frame }).map_err(unwritten),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Film::Blank(..) => Err(Error::failed("no frame was made")),
            Film::Gif(encoder, _) => Ok(encoder.into_inner().map_err(unwritten)?.flush()?),
            Film::Raw(out) => Ok(out.flush()?),
        }
    }
}
