//! PNG images as cells, a pixel for each.

use super::{Alive, checked_size, no_state};
use crate::error::{Error, Result};
use crate::format::Parsed;
use crate::pattern::{RowBuilder, array_size};
use crate::rule::{Colour, Rule};
use rustc_hash::FxHashMap;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

/// What our own pictures and films say that they were made with.
pub const SOFTWARE: &str = "vastlife, the simulator";
const SOFTWARE_KEYWORD: &str = "Software";
const STATES_KEYWORD: &str = "Colours of the states";

/// The keywords and texts that a picture of ours carries. `states` has each state's colour, if each pixel is a cell.
pub fn picture_notes(states: Option<&[Colour]>) -> Vec<(&'static str, String)> {
    let hex = |&[red, green, blue]: &Colour| format!("{red:02x}{green:02x}{blue:02x}");
    let states = states.map(|colours| (STATES_KEYWORD, colours.iter().map(hex).collect::<Vec<_>>().join(" ")));
    [(SOFTWARE_KEYWORD, SOFTWARE.into())].into_iter().chain(states).collect()
}

/// How pixels become states.
enum Meaning {
    Shade(Alive),
    /// The state of each colour; `None` for one that several states have.
    Colours(FxHashMap<Colour, Option<u8>>),
}

impl Meaning {
    /// Unless the user has `chosen`, a picture of ours is read as its notes say, and in any other dark is alive.
    fn of(info: &png::Info, chosen: Option<Alive>) -> Result<Meaning> {
        let note = |keyword: &str| info.uncompressed_latin1_text.iter().find(|note| note.keyword == keyword);
        if chosen.is_some() || note(SOFTWARE_KEYWORD).is_none_or(|note| note.text != SOFTWARE) {
            return Ok(Meaning::Shade(chosen.unwrap_or_default()));
        }
        let why = "this picture was not made at a scale of 1, so its pixels are not cells";
        let mut states = FxHashMap::default();
        for (state, hex) in (0..=u8::MAX).zip(note(STATES_KEYWORD).ok_or_else(|| Error::input(why))?.text.split(' ')) {
            let Ok([_, colour @ ..]) = u32::from_str_radix(hex, 16).map(u32::to_be_bytes) else { continue };
            states.entry(colour).and_modify(|shared| *shared = None).or_insert(Some(state));
        }
        Ok(Meaning::Colours(states))
    }

    fn state(&self, pixel: &[u8], rule: &Rule) -> Result<u8> {
        let states = match self {
            Meaning::Shade(alive) => return Ok(state(pixel, *alive)),
            Meaning::Colours(states) => states,
        };
        match states.get(pixel.first_chunk().unwrap_or(&[pixel[0]; 3])) {
            Some(&Some(state)) if u16::from(state) < rule.states() => Ok(state),
            Some(&Some(state)) => Err(no_state(state, rule)),
            Some(None) => Err(Error::input("several states have this pixel's colour")),
            None => Err(Error::input("no state has this pixel's colour; say whether dark or light pixels are alive")),
        }
    }
}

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
    let rule = parsed.naming.rule()?;
    let limits = png::Limits { bytes: parsed.budget.room() as usize };
    let mut decoder = png::Decoder::new_with_limits(Forwards(BufReader::new(input)), limits);
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let (width, height) = checked_size(header.width.into(), header.height.into())?;
    array_size(width, height)?;
    let is_interlaced = header.interlaced;
    // The decoder holds a few rows of up to eight bytes a pixel. An interlaced image has no whole row until its end.
    let bytes = width as f64 * (32.0 + if is_interlaced { 4.0 * height as f64 } else { 0.0 });
    parsed.budget.check_memory("this image", bytes)?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let meaning = Meaning::of(reader.info(), parsed.alive_shade())?;
    let planes = if matches!(meaning, Meaning::Shade(_)) { 1 } else { rule.planes() };
    let mut builder = RowBuilder::new(planes, &parsed.budget.less(bytes));
    let samples = reader.output_color_type().0.samples();
    let mut states = Vec::new();
    let mut y = 0;
    let mut add = |row: &[u8]| {
        states.clear();
        for (x, pixel) in row.chunks(samples).enumerate() {
            states.push(meaning.state(pixel, &rule).map_err(|error| error.at(format!("pixel ({x}, {y})")))?);
        }
        y += 1;
        builder.add(&states)?;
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
