//! PNG images as cells, a pixel for each.

use super::{Alive, checked_size};
use crate::error::{Error, Result};
use crate::format::Parsed;
use crate::pattern::RowBuilder;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

/// A stream for the decoder, which asks for [`Seek`] and does not use it.
struct Forwards<R>(BufReader<R>);

impl<R: Read> Read for Forwards<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R: Read> BufRead for Forwards<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.0.consume(count);
    }
}

impl<R> Seek for Forwards<R> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
    }
}

fn damaged(error: png::DecodingError) -> Error {
    Error::input(format!("the PNG image is damaged or cut short ({error})"))
}

/// A pixel is grey or red, green and blue, and may end in its opacity. One that is mostly clear is dead.
fn state(pixel: &[u8], alive: Alive) -> u8 {
    // The weights are those of Rec. 601.
    let luma = |[red, green, blue]: [u8; 3]| 299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue);
    let is_dark = pixel.first_chunk().map_or(pixel[0] < 128, |&colour| luma(colour) < 128_000);
    if pixel.len().is_multiple_of(2) && pixel[pixel.len() - 1] < 128 { 0 } else { alive.state(is_dark) }
}

pub fn read(input: &mut dyn Read, parsed: &mut Parsed) -> Result<()> {
    let alive = parsed.alive_shade().unwrap_or_default();
    let limits = png::Limits { bytes: parsed.budget.room() as usize };
    let mut decoder = png::Decoder::new_with_limits(Forwards(BufReader::new(input)), limits);
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let ((width, height), is_interlaced) =
        (checked_size(header.width.into(), header.height.into())?, header.interlaced);
    // The decoder holds a few rows of up to eight bytes a pixel. An interlaced image has no whole row until its end.
    let bytes = width as f64 * (32.0 + if is_interlaced { 4.0 * height as f64 } else { 0.0 });
    parsed.budget.check_memory("this image", bytes)?;
    let (mut reader, mut builder) =
        (decoder.read_info().map_err(damaged)?, RowBuilder::new(1, &parsed.budget.less(bytes)));
    let samples = reader.output_color_type().0.samples();
    let mut add = |row: &[u8]| {
        builder.add(&row.chunks(samples).map(|pixel| state(pixel, alive)).collect::<Vec<u8>>())?;
        builder.end_row()
    };
    if is_interlaced {
        let mut image = vec![0; width * height * samples];
        while let Some(row) = reader.next_interlaced_row().map_err(damaged)? {
            if let png::InterlaceInfo::Adam7(place) = row.interlace() {
                png::expand_interlaced_row(&mut image, width * samples, row.data(), place, 8 * samples as u8);
            }
            parsed.budget.check()?;
        }
        image.chunks(width * samples).try_for_each(add)?;
    } else {
        while let Some(row) = reader.next_row().map_err(damaged)? {
            add(row.data())?;
        }
    }
    reader.finish().map_err(damaged)?;
    parsed.take_array(builder.finish()?, (width, height));
    Ok(())
}
