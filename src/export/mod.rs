//! Pictures of a world for files and pipes. They are painted on the CPU, so they need no display and no adapter.

mod film;
pub mod plot;

pub use film::Film;

use crate::engine::{Engine, View};
use crate::error::{Error, Result};
use crate::format::atomic;
use crate::geom::{Grid, Point, Rect};
use crate::render::{Colour, Palette, Theme};
use num_bigint::BigInt;
use std::path::Path;

const LONGEST_SIDE: u32 = 16_384;
/// From this many pixels a cell, lines are drawn between cells.
const LINES_FROM: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Pixels for a cell's side.
    Pixels(u32),
    /// A pixel is 2 to this power cells on a side, and shows their density.
    Density(u32),
}

impl Scale {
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
    let roomy =
        bounds.map(|b| Rect::new(b.left - 2, b.top - 2, b.right + 2, b.bottom + 2)).unwrap_or(Rect::centred(16, 16));
    grid.rect().and_then(|rect| if grid.is_finite() { Some(rect) } else { rect.intersection(&roomy) }).unwrap_or(roomy)
}

impl Framing {
    pub fn new(grid: &Grid, area: &Rect, scale: Scale, theme: Theme) -> Result<Framing> {
        let area = grid.rect().map_or(Some(area.clone()), |rect| rect.intersection(area));
        let area = area.ok_or_else(|| Error::input("the region lies outside the grid"))?;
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
        Ok(Framing { view, pixels, theme })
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

    pub fn paint(&self, engine: &mut dyn Engine) -> Result<Image> {
        let (palette, states, (width, height)) = (self.theme.palette(), engine.setup().rule.states(), self.size());
        let mut colours: Vec<Colour> = match self.view.scale {
            0 => (0..states).map(|state| palette.state(state as u8, states)).collect(),
            _ => (0..=255u8).map(|tone| palette.toned(f32::from(tone) / 255.0)).collect(),
        };
        let line = u8::try_from(colours.len()).ok().filter(|_| self.pixels >= LINES_FROM);
        colours.extend(line.map(|_| palette.lines));
        let mut indices = Vec::with_capacity(width as usize * height as usize);
        // In bands, so that a large picture never needs a large raster.
        for top in (0..self.view.height).step_by(1024) {
            let corner = self.view.corner.plus(&Point::new(0, top));
            let band = engine.rasterise(&View { corner, height: (self.view.height - top).min(1024), ..self.view })?;
            for (row, y) in
                band.values.chunks(self.view.width as usize).flat_map(|row| (0..self.pixels).map(move |y| (row, y)))
            {
                for &value in row {
                    let index =
                        if self.view.scale == 0 { value as u8 } else { (Palette::tone(value) * 255.0).round() as u8 };
                    indices.extend((0..self.pixels).map(|x| line.filter(|_| x == 0 || y == 0).unwrap_or(index)));
                }
            }
        }
        Ok(Image { width, height, indices, colours })
    }
}

impl Image {
    pub fn rgb(&self) -> Vec<u8> {
        self.indices.iter().flat_map(|&index| self.colours[usize::from(index)]).collect()
    }

    pub fn save_png(&self, path: &Path) -> Result<()> {
        save_png(path, (self.width, self.height), &self.rgb())
    }
}

fn save_png(path: &Path, (width, height): (u32, u32), rgb: &[u8]) -> Result<()> {
    atomic::write(path, |file| {
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let write = |mut writer: png::Writer<_>| writer.write_image_data(rgb).and_then(|()| writer.finish());
        Ok(encoder.write_header().and_then(write).map_err(std::io::Error::from)?)
    })
}
