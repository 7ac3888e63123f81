//! The pattern in hand: a paste or a stamp that floats until it is put down. Also the clipboards.

use crate::app::asker::Asker;
use crate::app::common::Common;
use crate::app::thumbnails::Thumbnail;
use crate::format::Document;
use crate::geom::{Point, Rect};
use crate::pattern::Pattern;
use crate::render::Theme;
use crate::session::questions::Question;
use crate::session::{Clip, Command, Edit, PasteMode};

pub const CLIPBOARDS: usize = 9;
/// The most cells on each side of a paste whose future is shown.
const PREVIEW_REACH: i64 = 1024;

pub struct Held {
    /// Where it would be put down.
    pub clip: Clip,
    /// The cell that the pointer holds it by.
    grip: Point,
    /// Whether it has been nudged, and so no longer follows the pointer.
    pub is_parked: bool,
    /// Whether it stays in hand when a copy is put down.
    pub stays: bool,
    /// How many generations it has been advanced.
    pub phase: u64,
}

/// Something that was copied, with the rule that it was copied under.
pub struct Kept {
    pub world: Document,
    pub frame: Option<Rect>,
    /// Made when it is first shown in a theme.
    pub thumbnail: Option<(Theme, Option<Thumbnail>)>,
}

#[derive(Default)]
pub struct Hand {
    pub held: Option<Held>,
    pub mode: PasteMode,
    /// Where a paste is held: by the middle, or by one of the four corners.
    corner: u8,
    pub clipboards: Vec<Kept>,
    /// How many copies have been kept. They take the clipboards in turn.
    copies: usize,
    pub future: Asker<Option<Pattern>>,
}

impl Hand {
    pub fn keep(&mut self, world: Document, frame: Option<Rect>) {
        if self.clipboards.iter().any(|kept| kept.world == world && kept.frame == frame) {
            return;
        }
        let kept = Kept { world, frame, thumbnail: None };
        match self.clipboards.get_mut(self.copies % CLIPBOARDS) {
            Some(oldest) => *oldest = kept,
            None => self.clipboards.push(kept),
        }
        self.copies += 1;
    }

    /// The cell of a frame that the pointer holds.
    fn handle(&self, frame: &Rect) -> Point {
        let Rect { left, top, right, bottom } = frame.clone();
        match self.corner {
            1 => Point::new(left, top),
            2 => Point::new(right, top),
            3 => Point::new(right, bottom),
            4 => Point::new(left, bottom),
            _ => frame.middle(),
        }
    }

    /// Takes a clip in hand, at a cell.
    pub fn take(&mut self, clip: Clip, at: Point, stays: bool) {
        let clip = clip.moved(&at.minus(&self.handle(&clip.frame)));
        self.held = Some(Held { clip, grip: at, is_parked: false, stays, phase: 0 });
    }

    pub fn change_grip(&mut self) {
        self.corner = (self.corner + 1) % 5;
        if let Some(Held { clip, grip, stays, phase, .. }) = self.held.take() {
            self.take(clip, grip, stays);
            self.held.iter_mut().for_each(|held| held.phase = phase);
        }
    }

    pub fn follow(&mut self, pointer: &Point) {
        if let Some(held) = self.held.as_mut().filter(|held| !held.is_parked && held.grip != *pointer) {
            held.shift(&pointer.minus(&held.grip));
        }
    }

    /// Pastes what is held. With `keeps` it stays in hand this once.
    pub fn put_down(&mut self, keeps: bool, common: &mut Common) {
        let Some(held) = self.held.take() else { return };
        common.send(Command::Edit(Edit::Paste(held.clip.clone(), self.mode)));
        self.held = (keeps || held.stays).then_some(Held { is_parked: false, ..held });
    }

    /// Keeps the preview up to date, for the cells that are `visible`.
    pub fn look_ahead(&mut self, visible: &Rect, common: &mut Common) {
        let generations = common.settings.preview;
        let question = self.held.as_ref().filter(|_| generations > 0).and_then(|Held { clip, .. }| {
            let near = clip.frame.grown(PREVIEW_REACH);
            // The picture of a torus holds cells of other laps.
            let shown = if common.status.grid.wraps_in_view() == (false, false) {
                visible.intersection(&near)
            } else {
                common.status.grid.rect()
            };
            Some(Question::Future { clip: clip.clone(), mode: self.mode, generations, shown: shown? })
        });
        self.future.ask(question, common);
    }
}

impl Held {
    pub fn shift(&mut self, by: &Point) {
        (self.clip, self.grip) = (self.clip.moved(by), self.grip.plus(by));
    }
}
