//! A series of pictures: an animated GIF, or raw frames for a video encoder.

use super::{Framing, Image};
use crate::budget::Budget;
use crate::engine::Engine;
use crate::error::{Error, Result};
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

impl<'a> Film<'a> {
    /// The most frames in a GIF.
    pub const MOST_FRAMES: u64 = 100_000;

    pub fn gif(out: &'a mut dyn Write, frames_a_second: f64) -> Self {
        // Delays are in hundredths of a second, and players slow down any below two.
        Film::Blank(Some(out), (100.0 / frames_a_second).round().clamp(2.0, 60_000.0) as u16)
    }

    /// About the memory that a GIF's frame takes, with its compressed copy.
    pub fn gif_bytes(framing: &Framing) -> f64 {
        2.0 * f64::from(framing.size().0) * f64::from(framing.size().1)
    }

    pub fn shoot(&mut self, framing: &Framing, engine: &mut dyn Engine, budget: &Budget) -> Result<()> {
        match self {
            Film::Raw(out) => framing.write_rgb(engine, budget, out),
            _ => self.add(&framing.paint(engine, budget)?),
        }
    }

    fn add(&mut self, image: &Image) -> Result<()> {
        let (width, height) = (image.width as u16, image.height as u16);
        match self {
            Film::Raw(out) => Ok(out.write_all(&image.rgb())?),
            Film::Blank(out, delay) => {
                let out = out.take().expect("a film is started once");
                let mut encoder =
                    gif::Encoder::new(out, width, height, image.colours.as_flattened()).map_err(unwritten)?;
                encoder.set_repeat(gif::Repeat::Infinite).map_err(unwritten)?;
                *self = Film::Gif(encoder, *delay);
                self.add(image)
            }
            Film::Gif(encoder, delay) => {
                let frame = gif::Frame {
                    width,
                    height,
                    delay: *delay,
                    buffer: image.indices.as_slice().into(),
                    ..Default::default()
                };
                encoder.write_frame(&frame).map_err(unwritten)
            }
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
