//! What a run's pictures show, and the making of its films.

use super::Out;
use super::run::{Running, Sampler};
use crate::engine::{Engine, Runner};
use crate::error::{Remedy, Result};
use crate::export::{self, Film, Framing, Scale};
use crate::format::atomic;
use crate::geom::{Grid, Rect};
use crate::render::Theme;
use std::io::Write;
use std::sync::Arc;

/// About how many pixels a side a still picture has at most, if no scale is given.
pub const STILL_SIDE: u32 = 4096;

/// What the user has asked of a picture or a film.
#[derive(Clone, Debug)]
pub struct PictureOptions {
    /// The grid, or all the life, if `None`.
    pub region: Option<Rect>,
    /// To fit, if `None`.
    pub scale: Option<Scale>,
    pub theme: Theme,
    pub frames_a_second: f64,
}

impl Default for PictureOptions {
    fn default() -> Self {
        PictureOptions { region: None, scale: None, theme: Theme::default(), frames_a_second: 20.0 }
    }
}

impl PictureOptions {
    pub fn framing(&self, grid: &Grid, life: Option<Rect>, side: u32) -> Result<Framing> {
        let area = self.region.clone().unwrap_or_else(|| export::whole_area(grid, life));
        // A still picture keeps every cell for as long as that is a sensible size.
        let fitted = Some(Scale::fitting(&area, side.min(1024))).filter(|scale| matches!(scale, Scale::Pixels(_)));
        Framing::new(grid, &area, self.scale.or(fitted).unwrap_or_else(|| Scale::fitting(&area, side)), self.theme)
    }
}

impl Running<'_> {
    /// Refuses a picture that cannot be made, where its size is known before the run.
    pub(super) fn check_picture(&self, grid: &Grid) -> Result<()> {
        match self.job.out {
            _ if self.job.picture.region.is_none() && !grid.is_finite() => Ok(()),
            Out::Png(_) => self.job.picture.framing(grid, None, STILL_SIDE).map(drop),
            _ if self.job.films() => self.film_framing(grid, None).map(drop),
            _ => Ok(()),
        }
    }

    /// The framing of a film. A GIF's frames are held whole, so they must fit beside the engine.
    fn film_framing(&self, grid: &Grid, life: Option<Rect>) -> Result<Framing> {
        let framing = self.job.picture.framing(grid, life, Film::SIDE)?;
        let budget = self.options.budget.share(0.4).with_slack();
        let bytes = Film::gif_bytes(&framing);
        if !self.job.raw_frames && !budget.fits(bytes) {
            return Err(budget.refusal("a frame of this GIF", bytes).or([Remedy::SmallerPicture]));
        }
        Ok(framing)
    }

    /// How far the life reaches during the run.
    fn scout(&self, runner: &mut Runner) -> Result<Option<Rect>> {
        let length = self.state.span()?.1 - runner.generation();
        let options = self.options.with_budget(self.options.budget.with_slack().less(runner.engine().bytes()));
        let extents = export::extents(&runner.document_within(&options.budget)?.into(), &length, 16, &options)?;
        Ok(Rect::around(extents.into_iter().flatten()))
    }

    fn shoot(&mut self, runner: &mut Runner, film: &mut Film, framing: &Framing) -> Result<()> {
        let budget = self.options.budget.clone();
        let rehearse = {
            let framing = framing.clone();
            let budget = budget.clone();
            Arc::new(move |engine: &mut dyn Engine| framing.write_rgb(engine, &budget, &mut std::io::sink()))
        };
        let take = &mut |runner: &mut Runner| runner.look(|engine| film.shoot(framing, engine, &budget));
        self.step(runner, Some(Sampler { take, rehearse }))
    }

    /// Steps while writing frames. However the stepping ends, the film is finished with the frames that it has.
    pub(super) fn film(&mut self, runner: &mut Runner) -> Result<()> {
        let job = self.job;
        let client = self.client;
        let grid = runner.setup().grid;
        let reach = if job.picture.region.is_none() && !grid.is_finite() { self.scout(runner)? } else { None };
        let framing = self.film_framing(&grid, reach)?;
        let Out::Gif(path) = &job.out else {
            client.notice(&format!("frames are rgb24, {}x{}", framing.size().0, framing.size().1));
            return client.pipe(&mut |stream| self.shoot(runner, &mut Film::Raw(stream), &framing));
        };
        let mut stepped = Ok(());
        let written = atomic::write(path, |file: &mut dyn Write| {
            let mut file = std::io::BufWriter::new(file);
            let mut film = Film::gif(&mut file, job.picture.frames_a_second);
            stepped = self.shoot(runner, &mut film, &framing);
            match &stepped {
                Err(error) if error.is_unwritten() => Err(error.clone()),
                _ => film.finish(),
            }
        });
        match written {
            Err(error) if stepped.as_ref().is_err_and(|error| error.is_unwritten()) => Err(error),
            written => stepped.and(written),
        }
    }
}
