//! The pattern in hand, which floats until it is put down, and the clipboards. Both go from tab to tab.

use super::link;
use super::{Clip, Edit, OnHand, Reply, Session, Source, Transform, next_number};
use crate::count;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::format::{self, Document};
use crate::geom::{Grid, Point, Rect};
use crate::pattern::Combine;
use crate::rule::Rule;
use std::sync::Arc;

pub const CLIPBOARDS: usize = 9;
/// In the order in which the key goes through them.
pub const PASTE_MODES: [Combine; 4] = [Combine::Or, Combine::Copy, Combine::Xor, Combine::And];
/// The most 32×32 squares that are copied to the clipboard.
const LARGEST_COPY: f64 = 1e5;

pub fn paste_mode_name(mode: Combine) -> &'static str {
    match mode {
        Combine::Or => "or",
        Combine::Copy => "copy",
        Combine::Xor => "xor",
        Combine::And => "and",
        Combine::Minus => "minus",
    }
}

#[derive(Clone, Debug)]
pub struct Held {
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
#[derive(Debug)]
pub struct Copied {
    /// No other has it.
    number: u64,
    pub world: Document,
    frame: Option<Rect>,
}

impl PartialEq for Copied {
    fn eq(&self, other: &Copied) -> bool {
        self.number == other.number
    }
}

impl Eq for Copied {}

impl std::hash::Hash for Copied {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

/// Where a paste is held.
#[derive(Clone, Copy, Debug, Default)]
enum Grip {
    #[default]
    Middle,
    TopLeft,
    TopRight,
    BottomRight,
    BottomLeft,
}

#[derive(Clone, Debug)]
pub struct Hand {
    pub held: Option<Held>,
    pub mode: Combine,
    grip: Grip,
    /// The cell that the pointer was last said to be on.
    pointer: Point,
    pub clipboards: Vec<Arc<Copied>>,
    /// How many copies have been kept. They take the clipboards in turn.
    copies: usize,
    /// The text that the system's clipboard was last given, and what it stands for.
    last_copy: Option<(Arc<str>, Arc<Copied>)>,
}

impl Default for Hand {
    fn default() -> Self {
        Hand {
            held: None,
            mode: Combine::Or,
            grip: Grip::Middle,
            pointer: Point::default(),
            clipboards: Vec::new(),
            copies: 0,
            last_copy: None,
        }
    }
}

impl Grip {
    fn next(self) -> Grip {
        match self {
            Grip::Middle => Grip::TopLeft,
            Grip::TopLeft => Grip::TopRight,
            Grip::TopRight => Grip::BottomRight,
            Grip::BottomRight => Grip::BottomLeft,
            Grip::BottomLeft => Grip::Middle,
        }
    }

    fn cell_of(self, frame: &Rect) -> Point {
        match self {
            Grip::Middle => frame.middle(),
            Grip::TopLeft => frame.corner(),
            Grip::TopRight => Point::new(frame.right.clone(), frame.top.clone()),
            Grip::BottomRight => frame.far_corner(),
            Grip::BottomLeft => Point::new(frame.left.clone(), frame.bottom.clone()),
        }
    }
}

impl Held {
    /// Where it would be put down, with the pointer at a cell.
    pub fn at(&self, pointer: &Point) -> Clip {
        if self.is_parked { self.clip.clone() } else { self.clip.moved(&pointer.minus(&self.grip)) }
    }

    pub(super) fn transform(&mut self, transform: Transform, rule: &Rule, options: &Options) -> Result<()> {
        match transform {
            Transform::Orient(orientation) => self.clip = self.clip.oriented(orientation, rule.lattice())?,
            Transform::Nudge(by) | Transform::Shift(by) => {
                self.clip = self.clip.moved(&by);
                self.grip = self.grip.plus(&by);
                self.is_parked = true;
            }
            Transform::Advance => {
                self.clip = self.clip.advanced(rule, options)?;
                self.phase += 1;
            }
        }
        Ok(())
    }
}

impl Hand {
    pub(super) fn is_parked(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.is_parked)
    }

    /// The pattern in hand follows the pointer, unless it has been nudged.
    fn point_at(&mut self, cell: Point) {
        if let Some(held) = self.held.as_mut().filter(|held| !held.is_parked) {
            held.clip = held.at(&cell);
            held.grip = cell.clone();
        }
        self.pointer = cell;
    }

    /// Gives a pattern the next clipboard, unless one has it already.
    fn keep(&mut self, world: Document, frame: Option<Rect>) -> Arc<Copied> {
        if let Some(known) = self.clipboards.iter().find(|known| known.world == world && known.frame == frame) {
            return known.clone();
        }
        let copied = Arc::new(Copied { number: next_number(), world, frame });
        match self.clipboards.get_mut(self.copies % CLIPBOARDS) {
            Some(oldest) => *oldest = copied.clone(),
            None => self.clipboards.push(copied.clone()),
        }
        self.copies += 1;
        copied
    }

    /// Keeps the cells of an area, and returns them as text for the system's clipboard.
    pub(super) fn copy(&mut self, part: Document, area: &Rect) -> Result<String> {
        if part.cells.occupied_squares(5) > LARGEST_COPY {
            return Err(Error::limit("the selection is too large for the clipboard; save it to a file instead"));
        }
        let home = Point::default().minus(&area.corner());
        let frame = area.moved(&home);
        let world = Document { cells: part.cells.moved(&home), ..Document::new(part.rule, Grid::PLANE) };
        let text = format::framed_text(&world, &frame)?;
        self.last_copy = Some((text.as_str().into(), self.keep(world, Some(frame))));
        Ok(text)
    }

    /// The memory that it holds.
    pub(super) fn bytes(&self) -> f64 {
        let held = self.held.iter().map(|held| held.clip.cells.bytes());
        let text = self.last_copy.iter().map(|(text, _)| text.len() as f64);
        self.clipboards.iter().map(|copied| copied.world.cells.bytes()).chain(held).chain(text).sum()
    }
}

impl Session {
    pub(super) fn on_hand(&mut self, command: OnHand) -> Result<Reply> {
        let hand = &mut self.hand;
        match (command, &mut hand.held) {
            (OnHand::PickUp(Source::Text(text)), _) if link::is_link(&text) => {
                return self.open(&Source::Text(text), self.tab().is_untouched());
            }
            (OnHand::PickUp(source), _) => {
                let copied = self.read_clip(&source)?;
                self.pick_up(&copied, !matches!(source, Source::Text(_)))?;
            }
            (OnHand::TakeCopy(index), _) => match hand.clipboards.get(index).cloned() {
                Some(copied) => self.pick_up(&copied, true)?,
                None => self.machine.notify(format!("clipboard {} is empty; each copy takes the next", index + 1)),
            },
            (OnHand::PutDown { keeps }, Some(held)) => {
                self.tabs[self.current].edit(Edit::Paste(held.clip.clone(), hand.mode), &self.machine)?;
                held.is_parked = false;
                hand.held.take_if(|held| !keeps && !held.stays);
            }
            (OnHand::Keep(stays), Some(held)) => held.stays = stays,
            (OnHand::PutDown { .. } | OnHand::Keep(_), _) => {}
            (OnHand::Drop, held) => *held = None,
            (OnHand::SetMode(mode), _) => hand.mode = mode,
            (OnHand::NextMode, _) => {
                let now = PASTE_MODES.iter().position(|&mode| mode == hand.mode).unwrap_or_default();
                hand.mode = PASTE_MODES[(now + 1) % PASTE_MODES.len()];
                return Ok(Reply::PasteMode(hand.mode));
            }
            (OnHand::NextGrip, held) => {
                hand.grip = hand.grip.next();
                if let Some(held) = held {
                    held.grip = hand.grip.cell_of(&held.clip.frame);
                    held.is_parked = false;
                }
            }
        }
        self.hand.point_at(self.hand.pointer.clone());
        Ok(Reply::Done)
    }

    /// Says which cell the pointer is on.
    pub fn point_at(&mut self, cell: Point) {
        self.hand.point_at(cell);
    }

    /// Text from another program is kept on a clipboard too. Our own is not read again.
    fn read_clip(&mut self, source: &Source) -> Result<Arc<Copied>> {
        if let (Source::Text(text), Some((own, copied))) = (source, &self.hand.last_copy)
            && **own == **text
        {
            return Ok(copied.clone());
        }
        let mut request = self.machine.request();
        if let Some(path) = self.tab().path() {
            request.rules.finder = request.rules.finder.beside(path);
        }
        let mut parsed = source.read(&request)?;
        parsed.warnings.drain(..).for_each(|warning| self.machine.notify(warning));
        Ok(match source {
            Source::Text(_) => {
                let frame = parsed.frame();
                self.hand.keep(parsed.place(Grid::PLANE), frame)
            }
            Source::File(_) | Source::BuiltIn(_) => {
                Arc::new(Copied { number: next_number(), world: parsed.into_document(), frame: None })
            }
        })
    }

    /// An empty world takes the pattern's rule, as in Golly, unless that would only lose its history.
    fn pick_up(&mut self, Copied { world: pattern, frame, .. }: &Copied, stays: bool) -> Result<()> {
        let tab = &mut self.tabs[self.current];
        let own = tab.timeline.setup().clone();
        let is_other = pattern.rule != own.rule && pattern.rule != own.rule.unmarked();
        if is_other && tab.timeline.runner.extent()?.is_none() {
            // If the rule cannot run on this grid, the cells can still be pasted.
            tab.set_rule(pattern.rule.clone(), own.grid, &self.machine)
                .unwrap_or_else(|error| self.machine.report(error));
        }
        let rule = tab.timeline.setup().rule.clone();
        let adopted = pattern.under(rule.clone());
        if pattern.rule.unmarked() != rule.unmarked() {
            let mut notice = format!("this pattern is for {}, and the world's rule is {rule}", pattern.rule);
            let had = pattern.live().population();
            let has = adopted.live().population();
            if had > has {
                notice += &format!("; {} cells in states that it lacks are left out", count::grouped(had - has));
            }
            self.machine.notify(notice);
        }
        if let Some(clip) = Clip::new(adopted.cells, frame.clone()) {
            let grip = self.hand.grip.cell_of(&clip.frame);
            self.hand.held = Some(Held { clip, grip, is_parked: false, stays, phase: 0 });
        }
        Ok(())
    }
}
