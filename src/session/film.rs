//! The window's films. They are drawn by the window's own renderer, so they look as it does.

use crate::count;
use crate::engine::{Options, Runner};
use crate::error::{Error, Result};
use crate::export::{self, Film, Scale};
use crate::format::{Document, atomic};
use crate::geom::{Point, Rect};
use crate::render::{Camera, Colouring, Frame, Look, Renderer};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::Arc;

const LONGEST_SIDE: f64 = 4096.0;
/// The most generations in which a loop is looked for.
const LONGEST_LOOP: u64 = 10_000;
/// The most cells that are compared in that search.
const MOST_COMPARED: u32 = 200_000;
/// The most times that the life is looked at, to frame it.
const MOST_SCOUTED: u32 = 256;
/// Ages and trails have settled after this many frames.
const WARM_UP: u32 = 64;
/// A preview's most pixels a side.
const PREVIEW_SIDE: f64 = 288.0;
/// A preview's most frames.
const PREVIEW_FRAMES: u32 = 120;

/// What a film is to show.
#[derive(Clone, Debug, PartialEq)]
pub struct FilmPlan {
    /// If `None`, everywhere that the life gets to.
    pub area: Option<Rect>,
    /// Doublings beyond the scale that fits.
    pub zoom: i32,
    pub look: Look,
    pub frames: u32,
    pub every: BigUint,
    pub frames_a_second: f64,
    /// Whether the picture moves with the life.
    pub follows: bool,
    /// Whether the film is one period long, in place of `frames`. A spaceship is then followed.
    pub loops: bool,
}

/// A small copy of a film.
#[derive(Clone, Debug, PartialEq)]
pub struct FilmPreview {
    pub size: [usize; 2],
    /// Four bytes a pixel. A long film has only some of its frames here.
    pub pictures: Arc<Vec<Vec<u8>>>,
    /// The size and length of the film itself.
    pub full_size: [usize; 2],
    pub frames: u32,
}

/// A film of one world, while it is being made.
struct Shooting {
    start: Document,
    frames: u32,
    every: BigUint,
    look: Look,
    /// Frames that are drawn and not kept, so that a loop starts with the trails that it ends with.
    unseen: u32,
    /// At the first frame.
    camera: Camera,
    /// Cells a frame.
    drift: [f64; 2],
}

/// The first world that comes again, its period, and whether all of it does. If not, only `area` does.
fn find_loop(world: &Document, area: &Rect, may_be_all: bool, options: &Options) -> Result<(Document, u64, bool)> {
    let mut runner = Runner::new(&world.clone().into(), options, &LONGEST_LOOP.into())?;
    let hasher = RandomState::new();
    let mut seen = FxHashMap::default();
    for age in 0..=LONGEST_LOOP {
        options.budget.check()?;
        for is_all in [true, false].into_iter().filter(|&is_all| may_be_all || !is_all) {
            let cells = runner.read((!is_all).then_some(area))?;
            if cells.population() > MOST_COMPARED.into() {
                return Err(Error::limit("there are too many cells to look for a loop in; select fewer"));
            }
            let origin = cells.bounds().filter(|_| is_all && world.grid.is_plane()).unwrap_or(area.clone()).corner();
            let key = hasher.hash_one((is_all, world.rule.keeps_phase(age), cells.cells(&origin)?));
            if let Some(first) = seen.insert(key, age) {
                return Ok((crate::analysis::later(world, first, options)?, age - first, is_all));
            }
        }
        runner.advance(1u8)?;
    }
    Err(Error::input(format!("the picture does not repeat within {} generations", count::grouped(LONGEST_LOOP))))
}

/// The area that holds the life if it moves steadily from the first extent to the last, and how far it moves in all.
fn followed(extents: &[Option<Rect>], length: &BigUint) -> (Option<Rect>, Point) {
    let ends = extents.first().cloned().flatten().zip(extents.last().cloned().flatten());
    let way = ends.map_or_else(Point::default, |(first, last)| last.middle().minus(&first.middle()));
    let parts = extents.len() as u32 - 1;
    let mut age = BigUint::ZERO;
    let held = extents.iter().zip(0u32..).filter_map(|(extent, part)| {
        let back = |way: &BigInt| -way * BigInt::from(age.clone()) / BigInt::from(length.clone().max(1u8.into()));
        let held = extent.as_ref().map(|extent| extent.moved(&Point::new(back(&way.x), back(&way.y))));
        age += (length + part) / parts;
        held
    });
    (Rect::around(held), way)
}

impl FilmPlan {
    fn plan(&self, world: &Document, options: &Options) -> Result<Shooting> {
        let mut start = world.clone();
        let mut frames = self.frames;
        let mut area = self.area.clone();
        let mut follows = self.follows;
        let mut steps = frames.max(2) - 1;
        if self.loops {
            let now = area.clone().unwrap_or_else(|| export::whole_area(&world.grid, world.cells.bounds()));
            let (period, is_all);
            (start, period, is_all) = find_loop(world, &now, area.is_none() || follows, options)?;
            frames = (period / self.every.gcd(&period.into()).to_u64().unwrap_or(1)) as u32;
            area = if is_all { area } else { Some(now) };
            follows = is_all;
            steps = frames;
        }
        let length = &self.every * steps;
        let mut drift = [0.0; 2];
        follows &= !world.grid.is_finite();
        let mut life = None;
        if follows || (area.is_none() && !world.grid.is_finite()) {
            let extents = export::extents(&start.clone().into(), &length, steps.min(MOST_SCOUTED), options)?;
            if follows {
                let way;
                (life, way) = followed(&extents, &length);
                drift = [way.x, way.y].map(|cells| cells.to_f64().unwrap_or(0.0) / f64::from(steps));
            } else {
                life = Rect::around(extents.into_iter().flatten());
            }
        }
        let area = area.unwrap_or_else(|| export::whole_area(&world.grid, life));
        let area = world.grid.part_of(&area).unwrap_or(area);
        let zoom = f64::from(self.zoom)
            + match Scale::fitting(&area, Film::SIDE) {
                Scale::Pixels(pixels) => f64::from(pixels).log2(),
                Scale::Density(power) => -f64::from(power),
            };
        let mut camera = Camera::new([0.0; 2], zoom);
        camera.suit(&world.rule);
        camera.size = camera.pixels_for(&area).map(|pixels| (pixels - 1e-6).ceil().max(1.0));
        camera.centre_on(&area);
        if camera.size.iter().any(|&side| side > LONGEST_SIDE) {
            return Err(Error::limit(format!("the film would pass the limit of {LONGEST_SIDE} pixels on a side")));
        }
        let has_memory = self.loops && matches!(self.look.colouring, Colouring::Age | Colouring::Trail);
        // Bold lines would jump where the loop of a moving picture closes.
        let look = Look { bold_lines: self.look.bold_lines && !(self.loops && drift != [0.0; 2]), ..self.look };
        let unseen = if has_memory { WARM_UP.next_multiple_of(frames) } else { 0 };
        Ok(Shooting { start, frames, every: self.every.clone(), look, unseen, camera, drift })
    }

    pub fn save(&self, world: &Document, path: &Path, options: &Options) -> Result<()> {
        let shooting = self.plan(world, options)?;
        let [width, height] = shooting.camera.size.map(|pixels| pixels as u32);
        atomic::write(path, |file| {
            let mut file = std::io::BufWriter::new(file);
            let mut film = Film::gif(&mut file, self.frames_a_second);
            shooting.shoot(1, options, |mut pixels| film.add_rgba((width, height), &mut pixels))?;
            film.finish()
        })
    }

    pub fn film_preview(&self, world: &Document, options: &Options) -> Result<FilmPreview> {
        let mut shooting = self.plan(world, options)?;
        let full = shooting.camera.size;
        let frames = shooting.frames;
        let mut pictures = Vec::new();
        let shrunk = (PREVIEW_SIDE / full[0].max(full[1])).min(1.0);
        shooting.camera.zoom += shrunk.log2();
        shooting.camera.size = full.map(|pixels| (pixels * shrunk).round().max(1.0));
        shooting.shoot(frames.div_ceil(PREVIEW_FRAMES), options, |pixels| {
            pictures.push(pixels);
            Ok(())
        })?;
        let whole = |size: [f64; 2]| size.map(|pixels| pixels as usize);
        Ok(FilmPreview { size: whole(shooting.camera.size), pictures: pictures.into(), full_size: whole(full), frames })
    }
}

impl Shooting {
    /// Hands over one frame in every `stride`.
    fn shoot(&self, stride: u32, options: &Options, mut take: impl FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        let gpu = options.drawing_device.as_deref().map_or_else(|| options.gpu(), Ok)?;
        let total = self.unseen + self.frames;
        let mut renderer = Renderer::new(gpu, wgpu::TextureFormat::Rgba8Unorm)?;
        let mut runner = Runner::new(&self.start.clone().into(), options, &(&self.every * total))?;
        for frame in (0..total).step_by(stride as usize) {
            options.budget.check()?;
            runner.advance(&self.start.generation + &self.every * frame - runner.generation())?;
            // Whole pixels keep the cells sharp, and a small bias rounds halves alike in every lap of a loop.
            let mut camera = self.camera.clone();
            let moved = camera.screen_from_world(self.drift.map(|cells| cells * f64::from(frame)));
            camera.pan(moved.map(|pixels| (pixels + 1e-3).round()));
            let view = camera.view(&self.start.grid).within(&self.start.grid);
            renderer.show(Frame::of(runner.drawable(), &view)?, &self.look)?;
            if frame >= self.unseen {
                let pixels = gpu.read_texture(&renderer.draw_off_screen(&camera, &self.look)?)?;
                take(bytemuck::cast_slice(&pixels).to_vec())?;
            }
        }
        Ok(())
    }
}
