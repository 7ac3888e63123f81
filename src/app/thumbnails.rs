//! Small pictures of patterns. Each is made in the background when it first comes into view.

use super::style::colour;
use crate::budget::{Budget, Stop};
use crate::error::Result;
use crate::export::{self, Image};
use crate::folders::name_of;
use crate::format::Document;
use crate::platform::{self, Task};
use crate::render::Theme;
use crate::rule::{Finder, Rules};
use crate::session::{Copied, Memory, Source, recovery};
use crate::source::Request;
use egui::{ColorImage, Context, TextureHandle, TextureOptions, Ui};
use rustc_hash::FxHashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// In points.
pub const SIDE: f32 = 52.0;
const MOST_KEPT: usize = 500;
/// A pattern that takes more memory or time than this gets no picture.
const MOST_BYTES: f64 = 512e6;
const LONGEST_TIME: Duration = Duration::from_secs(2);
/// How many are made before the window looks again at what is in view.
const BATCH: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Pattern(Source),
    Recovery(PathBuf),
    Clipboard(Arc<Copied>),
}

pub struct Thumbnail {
    texture: TextureHandle,
    background: egui::Color32,
    /// The name of the world's file, or else its own.
    pub name: Option<String>,
}

/// What is drawn, in which colours, and at how many pixels a side.
type Key = (Subject, Theme, u32);
type Batch = Vec<(Key, Option<Thumbnail>)>;

pub struct Thumbnails {
    memory: Memory,
    /// `None` for a pattern that could not be drawn.
    made: FxHashMap<Key, Option<Thumbnail>>,
    /// What was on show in this frame and had no picture.
    missing: Vec<Key>,
    maker: Option<Task<Batch>>,
}

pub fn texture(context: &Context, image: &Image) -> TextureHandle {
    let image = ColorImage::from_rgb([image.width as usize, image.height as usize], &image.rgb());
    let options = TextureOptions { magnification: egui::TextureFilter::Nearest, ..TextureOptions::LINEAR };
    context.load_texture("picture", image, options)
}

fn pixels(context: &Context) -> u32 {
    ((SIDE - 4.0) * context.pixels_per_point()) as u32
}

impl Subject {
    /// Its world, and the file that it came from if that has another name.
    fn read(&self, finder: &Finder, budget: &Budget) -> Result<(Document, Option<PathBuf>)> {
        let rules = Rules { chosen: None, finder: finder.clone() };
        match self {
            Subject::Pattern(source) => Ok((
                source.read(&Request { rules, budget: budget.clone(), ..Request::default() })?.into_document(),
                None,
            )),
            Subject::Recovery(path) => recovery::preview(path, budget),
            Subject::Clipboard(copied) => Ok((copied.world.clone(), None)),
        }
    }
}

impl Thumbnail {
    fn of((subject, theme, side): &Key, finder: &Finder, memory: &Memory, context: &Context) -> Result<Thumbnail> {
        let (_lease, budget) = memory.reserve(MOST_BYTES, Stop::default());
        let budget = budget.at_most(LONGEST_TIME);
        let (world, path) = subject.read(finder, &budget)?;
        let image = export::thumbnail(&world, *side, *theme, &budget.with_slack())?;
        let name = path.as_deref().map(name_of).or(world.info.name);
        Ok(Thumbnail { texture: texture(context, &image), background: colour(image.colours[0]), name })
    }

    /// Draws a thumbnail, or the empty frame of one, in a square of [`SIDE`].
    pub fn paint(thumbnail: Option<&Thumbnail>, ui: &Ui, frame: egui::Rect) {
        let fill = thumbnail.map_or(ui.visuals().faint_bg_color, |thumbnail| thumbnail.background);
        ui.painter().rect(frame, 4.0, fill, ui.visuals().widgets.noninteractive.bg_stroke, egui::StrokeKind::Inside);
        let Some(Thumbnail { texture, .. }) = thumbnail else { return };
        let scale = ui.pixels_per_point();
        let size = texture.resolution_vec2();
        let size = size * ((SIDE - 4.0) / size.max_elem()).min(1.0 / scale).max(f32::MIN_POSITIVE);
        let corner = ((frame.center() - size / 2.0) * scale).round() / scale;
        egui::Image::new((texture.id(), size)).paint_at(ui, egui::Rect::from_min_size(corner, size));
    }
}

impl Thumbnails {
    pub fn new(memory: Memory) -> Self {
        Self { memory, made: FxHashMap::default(), missing: Vec::new(), maker: None }
    }

    pub fn get(&mut self, subject: Subject, theme: Theme, context: &Context) -> Option<&Thumbnail> {
        let key = (subject, theme, pixels(context));
        if !self.made.contains_key(&key) {
            self.missing.push(key.clone());
        }
        self.made.get(&key)?.as_ref()
    }

    /// Ends a frame: takes in what has been made, and starts on a few that are still in view.
    pub fn tend(&mut self, finder: &Finder, context: &Context) {
        if let Some(maker) = self.maker.take_if(|maker| maker.is_finished()) {
            if self.made.len() > MOST_KEPT {
                self.made.clear();
            }
            self.made.extend(maker.join().unwrap_or_default());
            context.request_repaint();
        }
        let missing: Vec<Key> = self.missing.drain(..).filter(|key| !self.made.contains_key(key)).take(BATCH).collect();
        if self.maker.is_none() && !missing.is_empty() {
            let finder = finder.clone();
            let context = context.clone();
            let memory = self.memory.clone();
            let make = move |key: &Key| Thumbnail::of(key, &finder, &memory, &context).ok();
            self.maker = Some(platform::spawn(move || missing.iter().map(|key| (key.clone(), make(key))).collect()));
        }
        if self.maker.is_some() {
            context.request_repaint_after(Duration::from_millis(30));
        }
    }
}
