//! Pictures of a world for files and pipes. They are painted on the CPU, so they need no display and no adapter.

mod film;
mod outline;
#[cfg(feature = "cli")]
pub mod plot;
mod thumbnail;

pub use film::{Film, extents};
pub use outline::outline;
pub use thumbnail::thumbnail;

use crate::budget::Budget;
use crate::engine::{Drawable, FULL, Setup, View};
use crate::error::{Error, Result};
use crate::format::{atomic, picture_notes};
use crate::geom::{Grid, Point, Rect};
use crate::render::{Colour, Theme, tone};
use crate::rule::Rule;
use num_bigint::BigInt;
use num_integer::Integer;
use std::io::Write;
use std::iter::repeat_n;
use std::ops::Range;
use std::path::Path;

const LONGEST_SIDE: u32 = 16_384;
/// From this many pixels a cell, lines are drawn between cells.
const LINES_FROM: u32 = 8;
/// A PNG with more pixels than this is compressed quickly, since a soup would otherwise take a minute.
const MOST_PACKED_WELL: u64 = 1 << 24;
/// The most pixels that are painted at once.
const BAND: u32 = 1 << 21;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Pixels for a cell's side.
    Pixels(u32),
    /// A pixel is 2 to this power cells on a side, and shows their density.
    Density(u32),
}

impl Scale {
    /// The scale of so many pixels a cell.
    pub fn of(pixels: f64) -> Result<Scale> {
        let power = -pixels.log2().round();
        if (1.0..=256.0).contains(&pixels) && pixels.fract() == 0.0 {
            Ok(Scale::Pixels(pixels as u32))
        } else if (1.0..=1000.0).contains(&power) && pixels * power.exp2() == 1.0 {
            Ok(Scale::Density(power as u32))
        } else {
            Err(Error::input("a scale is pixels a cell from 1 to 256, or one over a power of two such as 1/8"))
        }
    }

    /// The largest scale, up to 16 pixels a cell, at which an area is about `side` pixels at most.
    pub fn fitting(area: &Rect, side: u32) -> Scale {
        let cells = area.width().max(area.height());
        match u32::try_from(&cells) {
            Ok(cells) if cells <= side => Scale::Pixels((side / cells).min(16)),
            _ => Scale::Density(((cells - 1u8) / side).bits() as u32),
        }
    }
}

impl std::fmt::Display for Scale {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Scale::Pixels(pixels) => write!(out, "{pixels}"),
            Scale::Density(power) if power < 20 => write!(out, "1/{}", 1 << power),
            Scale::Density(power) => write!(out, "1/2^{power}"),
        }
    }
}

/// What a picture shows, and how.
#[derive(Clone, Debug)]
pub struct Framing {
    view: View,
    pixels: u32,
    theme: Theme,
    /// Whether it shows the true cells under a B0 rule. A film does not, since it would flash.
    shows_true_cells: bool,
}

/// A picture as indices into at most 256 colours.
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub indices: Vec<u8>,
    pub colours: Vec<Colour>,
}

/// The area to show when none is named: a bounded grid, or else the cells with a little room.
pub fn whole_area(grid: &Grid, bounds: Option<Rect>) -> Rect {
    let roomy = bounds.map_or(Rect::centred(16, 16), |bounds| bounds.grown(2));
    grid.rect().and_then(|rect| if grid.is_finite() { Some(rect) } else { rect.intersection(&roomy) }).unwrap_or(roomy)
}

impl Framing {
    pub fn new(grid: &Grid, area: &Rect, scale: Scale, theme: Theme) -> Result<Framing> {
        let area = grid.part_of(area).ok_or_else(|| Error::input("the region lies outside the grid"))?;
        let (pixels, power) = match scale {
            Scale::Pixels(pixels) => (pixels, 0),
            Scale::Density(power) => (1, power),
        };
        let view = View::around(&area, grid, power);
        if view.width.max(view.height).saturating_mul(pixels) > LONGEST_SIDE {
            let most = Scale::fitting(&area, LONGEST_SIDE / 2);
            return Err(Error::limit(format!(
                "the picture would pass the limit of {LONGEST_SIDE} pixels on a side; use a scale of {most}, or a smaller region"
            )));
        }
        Ok(Framing { view, pixels, theme, shows_true_cells: false })
    }

    pub fn of_true_cells(self) -> Framing {
        Framing { shows_true_cells: true, ..self }
    }

    pub fn size(&self) -> (u32, u32) {
        (self.view.width * self.pixels, self.view.height * self.pixels)
    }

    /// The cells in the picture, which are whole blocks.
    pub fn area(&self, grid: &Grid) -> Rect {
        let View { corner, scale, width, height } = &self.view;
        let corner = Point::new(&corner.x << scale, &corner.y << scale).plus(&grid.anchor());
        Rect::sized(&corner, BigInt::from(*width) << scale, BigInt::from(*height) << scale)
    }

    /// The picture's colours, and the index of the lines between cells if it has them. The bold lines' is the next.
    fn colours(&self, rule: &Rule) -> (Vec<Colour>, Option<u8>) {
        let palette = self.theme.palette_for(rule);
        let mut colours: Vec<Colour> = match self.view.scale {
            0 => (0..rule.states()).map(|state| palette.state(state as u8, rule)).collect(),
            _ => (0..=255u8).map(|tone| palette.toned(f32::from(tone) / 255.0)).collect(),
        };
        let line = (colours.len() < 255 && self.pixels >= LINES_FROM).then_some(colours.len() as u8);
        colours.extend(line.iter().flat_map(|_| [palette.lines, palette.bold]));
        (colours, line)
    }

    /// The index of the colour of each block in some rows.
    fn band(&self, engine: &mut dyn Drawable, rows: Range<u32>) -> Result<Vec<u8>> {
        let View { scale, width, height, .. } = self.view;
        let reach = if scale == 0 { 0 } else { tone::REACH };
        let (top, bottom) = (rows.start.saturating_sub(reach), (rows.end + reach).min(height));
        let corner = self.view.corner.plus(&Point::new(0, top));
        let mut values = engine.rasterise(&View { corner, height: bottom - top, ..self.view })?.values;
        let Setup { rule, generation, .. } = engine.setup();
        if self.shows_true_cells && rule.is_inverted(generation) && !rule.is_marked() {
            let full = if scale == 0 { 1 } else { FULL };
            values.iter_mut().for_each(|value| *value = full.saturating_sub(*value));
        }
        if scale == 0 {
            return Ok(values.into_iter().map(|state| state as u8).collect());
        }
        let tones = tone::tones(&values, width as usize, scale);
        Ok(tones[((rows.start - top) * width) as usize..((rows.end - top) * width) as usize].to_vec())
    }

    /// Hands over the picture from the top, as images of a few rows, so that a large one never needs much memory.
    fn paint_bands(
        &self,
        engine: &mut dyn Drawable,
        budget: &Budget,
        mut take: impl FnMut(&Image) -> Result<()>,
    ) -> Result<()> {
        let (colours, line) = self.colours(&engine.setup().rule);
        let width = self.size().0;
        let bold_width = self.theme.palette_for(&engine.setup().rule).bold_width();
        let first = self.area(&engine.setup().grid).corner();
        let [left, top] = [first.x, first.y].map(|at| u32::try_from(at.mod_floor(&10.into())).unwrap_or(0));
        let mut image = Image { width, height: 0, indices: Vec::new(), colours };
        let rows = (BAND / width / self.pixels).max(1);
        for start in (0..self.view.height).step_by(rows as usize) {
            budget.check()?;
            let band = self.band(engine, start..(start + rows).min(self.view.height))?;
            image.height = band.len() as u32 / self.view.width * self.pixels;
            image.indices.clear();
            for (row, down) in band.chunks(self.view.width as usize).zip(top + start..) {
                for y in 0..self.pixels {
                    let Some(line) = line else {
                        image.indices.extend(row.iter().flat_map(|&index| repeat_n(index, self.pixels as usize)));
                        continue;
                    };
                    let is_bold = |cell: u32, pixel: u32| cell.is_multiple_of(10) && pixel < bold_width;
                    for (&index, across) in row.iter().zip(left..) {
                        image.indices.extend((0..self.pixels).map(|x| match is_bold(across, x) || is_bold(down, y) {
                            true => line + 1,
                            false if x == 0 || y == 0 => line,
                            false => index,
                        }));
                    }
                }
            }
            take(&image)?;
        }
        Ok(())
    }

    /// The whole picture, at a byte a pixel.
    pub fn paint(&self, engine: &mut dyn Drawable, budget: &Budget) -> Result<Image> {
        let (width, height) = self.size();
        let mut indices = Vec::with_capacity(width as usize * height as usize);
        self.paint_bands(engine, budget, |band| {
            indices.extend_from_slice(&band.indices);
            Ok(())
        })?;
        Ok(Image { width, height, indices, colours: self.colours(&engine.setup().rule).0 })
    }

    /// Writes the picture as three bytes a pixel.
    pub fn write_rgb(&self, engine: &mut dyn Drawable, budget: &Budget, out: &mut dyn Write) -> Result<()> {
        self.paint_bands(engine, budget, |band| Ok(out.write_all(&band.rgb())?))
    }

    pub fn write_png(&self, engine: &mut dyn Drawable, budget: &Budget, file: &mut dyn Write) -> Result<()> {
        let Setup { rule, generation, .. } = engine.setup();
        let holds_cells =
            (self.pixels, self.view.scale) == (1, 0) && !(rule.is_marked() && rule.is_inverted(generation));
        let states = holds_cells.then(|| self.colours(rule).0);
        write_png(file, self.size(), states.as_deref(), |out| self.write_rgb(engine, budget, out))
    }

    pub fn save_png(&self, engine: &mut dyn Drawable, budget: &Budget, path: &Path) -> Result<()> {
        atomic::write(path, |file| self.write_png(engine, budget, file))
    }
}

impl Image {
    pub fn rgb(&self) -> Vec<u8> {
        self.indices.iter().flat_map(|&index| self.colours[usize::from(index)]).collect()
    }
}

/// `fill` writes the pixels, three bytes each. If each is a cell, `states` has the colour of each state.
fn write_png(
    file: &mut dyn Write,
    (width, height): (u32, u32),
    states: Option<&[Colour]>,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let mut encoder = png::Encoder::new(file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    for (keyword, text) in picture_notes(states) {
        encoder.add_text_chunk(keyword.into(), text).map_err(std::io::Error::from)?;
    }
    if u64::from(width) * u64::from(height) > MOST_PACKED_WELL {
        encoder.set_compression(png::Compression::Fast);
    }
    let mut writer = encoder.write_header().map_err(std::io::Error::from)?;
    let mut pixels = writer.stream_writer_with_size(1 << 16).map_err(std::io::Error::from)?;
    fill(&mut pixels)?;
    pixels.finish().map_err(std::io::Error::from)?;
    Ok(writer.finish().map_err(std::io::Error::from)?)
}
