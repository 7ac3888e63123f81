//! Pictures of a world, as the library gives them.

use super::World;
use super::names::chosen;
use crate::error::{Error, Result};
use crate::export::{Framing, Scale};
use crate::job::paths::{FileKind, Paths};
use crate::job::{Origin, Out, PictureOptions, Run, STILL_SIDE};
use crate::render::Theme;
use num_bigint::BigUint;
use std::path::Path;

/// What a picture shows, and how. The default shows a bounded grid whole, or else all the life, at a scale that fits.
#[derive(Clone, Debug, Default)]
pub struct Picture {
    region: Option<[i64; 4]>,
    scale: Option<f64>,
    side: Option<u32>,
    theme: Option<String>,
}

impl Picture {
    /// The inclusive `[left, top, right, bottom]` of the cells to show.
    pub fn region(self, region: [i64; 4]) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Pixels a cell: a whole number up to 256, or one over a power of two, at which a pixel shows a density.
    pub fn scale(self, pixels: f64) -> Self {
        Self { scale: Some(pixels), ..self }
    }

    /// With no scale, about how many pixels a side a still picture has at most. The default is 4096.
    pub fn side(self, pixels: u32) -> Self {
        Self { side: Some(pixels.max(1)), ..self }
    }

    /// The colours: `"night"`, `"classic"`, `"paper"` or `"colour-safe"`.
    pub fn theme(self, name: &str) -> Self {
        Self { theme: Some(name.into()), ..self }
    }

    fn options(&self) -> Result<PictureOptions> {
        let theme = |name: &str| chosen("theme", Theme::ALL.map(|theme| (theme.name(), theme)), name);
        Ok(PictureOptions {
            region: self.region.map(super::rect).transpose()?,
            scale: self.scale.map(Scale::of).transpose()?,
            theme: self.theme.as_deref().map(theme).transpose()?.unwrap_or_default(),
            ..PictureOptions::default()
        })
    }
}

/// The pixels of a picture.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Red, green and blue for each pixel, row after row.
    pub rgb: Vec<u8>,
}

/// Pictures. They need no display and no adapter.
impl World {
    fn framing(&mut self, picture: &Picture) -> Result<Framing> {
        let grid = self.setup().grid;
        let life = self.runner.extent()?;
        Ok(picture.options()?.framing(&grid, life, picture.side.unwrap_or(STILL_SIDE))?.of_true_cells())
    }

    /// The pixels of a picture of the world.
    pub fn to_image(&mut self, picture: &Picture) -> Result<Image> {
        let framing = self.framing(picture)?;
        let budget = self.budget().with_slack();
        let mut rgb = Vec::new();
        let (width, height) = framing.size();
        budget.check_memory("this picture", 3.0 * f64::from(width) * f64::from(height))?;
        framing.write_rgb(self.runner.drawable(), &budget, &mut rgb).map(|()| Image { width, height, rgb })
    }

    /// The contents of a PNG file.
    pub fn to_png(&mut self, picture: &Picture) -> Result<Vec<u8>> {
        let framing = self.framing(picture)?;
        let budget = self.budget();
        let mut bytes = Vec::new();
        framing.write_png(self.runner.drawable(), &budget, &mut bytes).map(|()| bytes)
    }

    /// Writes a PNG file, atomically.
    pub fn save_png(&mut self, path: impl AsRef<Path>, picture: &Picture) -> Result<()> {
        Paths::default().writes("the picture", Some(path.as_ref()), FileKind::Picture).check()?;
        let framing = self.framing(picture)?;
        let budget = self.budget();
        framing.save_png(self.runner.drawable(), &budget, path.as_ref())
    }

    /// Writes an animated GIF of the next `generations`, with a frame for `every` so many. The world itself does not move.
    pub fn save_gif(
        &mut self,
        path: impl AsRef<Path>,
        generations: impl Into<BigUint>,
        every: impl Into<BigUint>,
        frames_a_second: f64,
        picture: &Picture,
    ) -> Result<()> {
        let every = every.into();
        let picture = PictureOptions { frames_a_second, ..picture.options()? };
        if every.bits() == 0 || frames_a_second.is_nan() || frames_a_second <= 0.0 {
            return Err(Error::input("the generations between frames, and the frames a second, must be above 0"));
        }
        let run = Run::new(Origin::World(self.document()?), generations.into());
        let run = Run { out: Out::Gif(path.as_ref().into()), every: Some(every), picture, ..run };
        run.execute(&self.options(), &self.monitor).map(drop)
    }
}
