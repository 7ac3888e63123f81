//! Time travel. Life is deterministic, so a world's past is its start and its edits: any moment can be reached by
//! running from the start again. Snapshots only shorten that run, so they can be thinned to any memory ceiling.

use super::editor::Context;
use crate::count;
use crate::engine::{Patch, Start};
use crate::format::Document;
use crate::geom::Rect;
use crate::pattern::Pattern;
use crate::session::next_number;
use crate::session::recovery::{StoredEdit, StoredTimeline};
use num_bigint::BigUint;
use std::collections::{HashSet, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

const MOST_UNDOS: usize = 10_000;
const MOST_SNAPSHOTS: usize = 256;
/// About what an entry takes beside its cells.
const ENTRY_BYTES: usize = 1024;

/// How a timeline begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beginning {
    /// With a world that a file holds, or that has yet to be saved.
    Own,
    /// With a world that needs no saving, such as a soup.
    Scratch,
    /// With the world before it, under another rule, grid or generation.
    Changed,
}

enum Change {
    Begin(Box<Start>, Beginning),
    Write(Box<Patch>),
}

/// Something that happened to a world other than stepping. Entries form trees, since the past can be edited.
pub struct Entry {
    parent: Option<Arc<Entry>>,
    generation: BigUint,
    change: Change,
    /// No other entry has it, and its parent's is lower.
    pub number: u64,
    /// The number of the entry that began its timeline.
    timeline: u64,
    /// The same, counting through changes of rule. A tab has several worlds when one soup follows another.
    pub world: u64,
    bytes: usize,
    /// The bytes of all living entries.
    total: Arc<AtomicUsize>,
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Ordering::Relaxed);
        // A long line of edits would overflow the stack if each dropped its parent.
        let mut next = self.parent.take();
        while let Some(mut entry) = next.and_then(Arc::into_inner) {
            next = entry.parent.take();
        }
    }
}

impl Entry {
    /// The world that it begins, unless it is an edit.
    pub fn start(&self) -> Option<&Start> {
        match &self.change {
            Change::Begin(start, _) => Some(start),
            Change::Write(_) => None,
        }
    }

    /// The area that an edit wrote, and its cells after the edit or before it.
    pub fn patch(&self, after_edit: bool) -> (&Rect, &Pattern) {
        match &self.change {
            Change::Write(patch) => (&patch.area, if after_edit { &patch.after } else { &patch.before }),
            Change::Begin(..) => unreachable!("a route never passes through a beginning"),
        }
    }

    pub fn is_scratch(&self) -> bool {
        matches!(self.change, Change::Begin(_, Beginning::Scratch))
    }

    /// An entry that follows `latest`, if there is one.
    fn new(latest: Option<&Arc<Entry>>, generation: BigUint, change: Change) -> Arc<Entry> {
        let number = next_number();
        let (parent, world, cell_bytes) = match &change {
            Change::Begin(start, Beginning::Changed) => (None, latest, start.document.cells.bytes()),
            Change::Begin(start, _) => (None, None, start.document.cells.bytes()),
            Change::Write(patch) => (latest, latest, patch.before.bytes() + patch.after.bytes()),
        };
        let bytes = cell_bytes as usize + ENTRY_BYTES;
        let total = latest.map(|latest| latest.total.clone()).unwrap_or_default();
        total.fetch_add(bytes, Ordering::Relaxed);
        let timeline = parent.map_or(number, |parent| parent.timeline);
        let world = world.map_or(number, |entry| entry.world);
        Arc::new(Entry { parent: parent.cloned(), generation, change, number, timeline, world, bytes, total })
    }
}

fn ancestors(entry: &Arc<Entry>) -> impl Iterator<Item = &Arc<Entry>> {
    std::iter::successors(Some(entry), |entry| entry.parent.as_ref())
}

/// A state of the world: its latest entry, and the generation that it has run to since.
#[derive(Clone)]
pub struct Moment {
    pub entry: Arc<Entry>,
    pub generation: BigUint,
}

impl PartialEq for Moment {
    fn eq(&self, other: &Moment) -> bool {
        Arc::ptr_eq(&self.entry, &other.entry) && self.generation == other.generation
    }
}

/// What undo and redo return to: a moment, with the timeline and the selection as they then were.
#[derive(Clone)]
pub struct UndoPoint {
    pub moment: Moment,
    tip: Moment,
    pub context: Context,
}

/// One leg of the way from a moment to another.
pub enum Move {
    Advance(BigUint),
    Redo(Arc<Entry>),
    Undo(Arc<Entry>),
}

impl Moment {
    pub fn after(self, next: &Move) -> Moment {
        match next {
            Move::Advance(generation) => Moment { generation: generation.clone(), ..self },
            Move::Redo(entry) => Moment { entry: entry.clone(), ..self },
            Move::Undo(entry) => Moment { entry: entry.parent.clone().unwrap_or(self.entry), ..self },
        }
    }
}

/// The way to a moment.
pub struct Route {
    /// A world to start again from and the entry that it follows, unless the present world will do.
    pub restart: Option<(Start, Arc<Entry>)>,
    pub moves: VecDeque<Move>,
}

/// A clone shares the entries and the snapshots that there are, and goes its own way from there.
#[derive(Clone)]
pub struct History {
    /// The latest entry of the world as it is.
    latest: Arc<Entry>,
    /// The far end of the timeline, which going back does not shorten. The world is always on the way to it.
    tip: Moment,
    first_generation: BigUint,
    undos: VecDeque<UndoPoint>,
    redos: Vec<UndoPoint>,
    snapshots: Vec<(Weak<Entry>, Document)>,
    ceiling: usize,
    /// Each history that shares the entries has this, and counts an equal part of their bytes.
    sharers: Arc<()>,
}

impl History {
    pub fn new(start: Start, beginning: Beginning) -> History {
        let generation = start.document.generation.clone();
        let latest = Entry::new(None, generation.clone(), Change::Begin(start.into(), beginning));
        History {
            tip: Moment { entry: latest.clone(), generation: generation.clone() },
            latest,
            first_generation: generation,
            undos: VecDeque::new(),
            redos: Vec::new(),
            snapshots: Vec::new(),
            ceiling: usize::MAX,
            sharers: Arc::default(),
        }
    }

    pub fn moment(&self, generation: BigUint) -> Moment {
        Moment { entry: self.latest.clone(), generation }
    }

    fn add(&mut self, generation: BigUint, change: Change) {
        self.latest = Entry::new(Some(&self.latest), generation.clone(), change);
        self.tip = self.moment(generation);
        self.trim();
    }

    /// Starts a new timeline. Undo still leads back to the old one.
    pub fn begin(&mut self, start: Start, beginning: Beginning) {
        self.first_generation = start.document.generation.clone();
        self.add(self.first_generation.clone(), Change::Begin(start.into(), beginning));
    }

    pub fn add_edit(&mut self, generation: BigUint, patch: Patch) {
        self.add(generation, Change::Write(patch.into()));
    }

    pub fn first_generation(&self) -> &BigUint {
        &self.first_generation
    }

    /// The timeline's last entry.
    pub fn last_entry(&self) -> &Arc<Entry> {
        &self.tip.entry
    }

    /// The generations in which the timeline has edits, in order.
    pub fn edited_generations(&self) -> Vec<BigUint> {
        let edits = ancestors(&self.tip.entry).filter(|entry| entry.parent.is_some());
        let mut generations: Vec<&BigUint> = edits.map(|entry| &entry.generation).collect();
        generations.dedup();
        generations.into_iter().rev().cloned().collect()
    }

    /// The first generation in which the timeline may differ from one that ended with `other`. `None` if it is the same.
    pub fn parts_from(&self, other: &Arc<Entry>) -> Option<BigUint> {
        let mut ends = [&self.tip.entry, other];
        let mut first: Option<&BigUint> = None;
        while !Arc::ptr_eq(ends[0], ends[1]) {
            ends.sort_by_key(|entry| entry.number);
            first = first.into_iter().chain([&ends[1].generation]).min();
            let Some(parent) = &ends[1].parent else { return Some(BigUint::ZERO) };
            ends[1] = parent;
        }
        first.cloned()
    }

    pub fn latest(&self) -> &Arc<Entry> {
        &self.latest
    }

    /// The moment just after the timeline's last entry.
    pub fn last_change(&self) -> Moment {
        Moment { entry: self.tip.entry.clone(), generation: self.tip.entry.generation.clone() }
    }

    /// Whether the timeline has edits that the world has not come to.
    pub fn has_edits_ahead(&self) -> bool {
        !Arc::ptr_eq(&self.latest, &self.tip.entry)
    }

    /// The way on from a moment of the timeline to a generation, through the edits that were made in between.
    pub fn ahead(&self, from: &Moment, generation: BigUint) -> VecDeque<Move> {
        let mut moves = VecDeque::from([Move::Advance(generation.clone())]);
        let later = ancestors(&self.tip.entry).take_while(|entry| !Arc::ptr_eq(entry, &from.entry));
        for entry in later.filter(|entry| entry.generation <= generation) {
            moves.push_front(Move::Redo(entry.clone()));
            moves.push_front(Move::Advance(entry.generation.clone()));
        }
        moves
    }

    /// The world now follows this entry.
    pub fn resume_from(&mut self, entry: Arc<Entry>) {
        self.latest = entry;
    }

    /// Makes the timeline include a moment. If that is not on it, the timeline now ends there.
    pub fn reached(&mut self, moment: &Moment) {
        let mut end = &self.tip.generation;
        for entry in ancestors(&self.tip.entry) {
            if Arc::ptr_eq(entry, &moment.entry) && moment.generation <= *end {
                return;
            }
            end = &entry.generation;
        }
        self.end_at(moment.clone());
    }

    /// Makes a moment the far end of the timeline.
    pub fn end_at(&mut self, tip: Moment) {
        if !Arc::ptr_eq(&self.tip.entry, &tip.entry) {
            self.first_generation =
                ancestors(&tip.entry).last().map(|root| root.generation.clone()).unwrap_or_default();
        }
        self.tip = tip;
    }

    /// The furthest that the timeline has been.
    pub fn last_generation(&self) -> &BigUint {
        &self.tip.generation
    }

    /// The moment at a generation, with every edit made by then; or else the first generation that there is.
    pub fn on_timeline(&self, generation: BigUint) -> Result<Moment, BigUint> {
        let entry = ancestors(&self.tip.entry).find(|entry| entry.generation <= generation);
        entry.map(|entry| Moment { entry: entry.clone(), generation }).ok_or_else(|| self.first_generation.clone())
    }

    /// A moment of the timeline, to come back to.
    pub fn undo_point(&mut self, moment: Moment, context: Context) -> UndoPoint {
        self.reached(&moment);
        UndoPoint { moment, tip: self.tip.clone(), context }
    }

    /// Makes a point the one that undo returns to.
    pub fn remember(&mut self, point: UndoPoint) {
        let is_known = |last: &UndoPoint| {
            last.moment == point.moment
                && Arc::ptr_eq(&last.tip.entry, &point.tip.entry)
                && last.context == point.context
        };
        if !self.undos.back().is_some_and(is_known) {
            self.undos.push_back(point);
        }
        self.redos.clear();
        self.trim();
    }

    /// Where undo, or redo, would lead.
    pub fn next_point(&self, backwards: bool) -> Option<&UndoPoint> {
        if backwards { self.undos.back() } else { self.redos.last() }
    }

    /// Records that undo or redo has led away from a point, and brings back the timeline of the one that it led to.
    pub fn moved(&mut self, from: UndoPoint, backwards: bool) {
        let Some(to) = (if backwards { self.undos.pop_back() } else { self.redos.pop() }) else { return };
        if !Arc::ptr_eq(&to.tip.entry, &self.tip.entry) || to.tip.generation > self.tip.generation {
            self.end_at(to.tip);
        }
        if backwards { self.redos.push(from) } else { self.undos.push_back(from) }
    }

    /// The shortest way to a moment from the present one, or with `None` from no world at all.
    pub fn route(&self, from: Option<&Moment>, to: &Moment) -> Route {
        // Edits made in this very generation can simply be taken back.
        let recent =
            from.iter().flat_map(|from| ancestors(&from.entry).take_while(|entry| entry.generation == from.generation));
        let undone: Vec<&Arc<Entry>> =
            recent.take_while(|entry| entry.parent.is_some() && !Arc::ptr_eq(entry, &to.entry)).collect();
        let bare = undone.last().and_then(|entry| entry.parent.as_ref());

        let mut moves = VecDeque::new();
        let mut end = &to.generation;
        for entry in ancestors(&to.entry) {
            moves.push_front(Move::Advance(end.clone()));
            let usable = self
                .snapshots
                .iter()
                .filter(|(follows, world)| follows.as_ptr() == Arc::as_ptr(entry) && world.generation <= *end);
            let snapshot = usable.map(|(_, world)| world).max_by_key(|world| &world.generation);
            let live = from.filter(|from| {
                from.generation <= *end && snapshot.is_none_or(|world| world.generation <= from.generation)
            });
            if live.is_some_and(|from| Arc::ptr_eq(entry, &from.entry)) {
                return Route { restart: None, moves };
            } else if live.is_some() && bare.is_some_and(|bare| Arc::ptr_eq(entry, bare)) {
                return Route {
                    restart: None,
                    moves: undone.into_iter().cloned().map(Move::Undo).chain(moves).collect(),
                };
            }
            match (snapshot, &entry.change) {
                (Some(world), _) => return Route { restart: Some((world.clone().into(), entry.clone())), moves },
                (None, Change::Begin(start, _)) => {
                    return Route { restart: Some(((**start).clone(), entry.clone())), moves };
                }
                (None, Change::Write(_)) => moves.push_front(Move::Redo(entry.clone())),
            }
            end = &entry.generation;
        }
        unreachable!("every line of entries has a beginning")
    }

    /// The timelines of the present world that undo can reach, from the earliest to the present one.
    pub fn timelines(&self) -> Vec<StoredTimeline> {
        let earlier = self.undos.iter().rev().map(|point| &point.tip);
        let earlier = earlier.take_while(|tip| tip.entry.world == self.latest.world);
        let mut tips: Vec<&Moment> = [&self.tip].into_iter().chain(earlier).collect();
        tips.dedup_by_key(|tip| tip.entry.timeline);
        let stops: HashSet<u64> = self.undos.iter().chain(&self.redos).map(|point| point.moment.entry.number).collect();
        let timeline = |tip: &Moment| {
            let mut edits = VecDeque::new();
            for entry in ancestors(&tip.entry) {
                match &entry.change {
                    Change::Begin(start, _) => {
                        return StoredTimeline {
                            start: (**start).clone(),
                            edits: edits.into(),
                            end: tip.generation.clone(),
                        };
                    }
                    Change::Write(patch) => edits.push_front(StoredEdit {
                        generation: entry.generation.clone(),
                        patch: (**patch).clone(),
                        is_undo_step: entry.parent.as_ref().is_some_and(|parent| stops.contains(&parent.number)),
                    }),
                }
            }
            unreachable!("every line of entries has a beginning")
        };
        tips.into_iter().rev().map(timeline).collect()
    }

    /// How many edits of the present timeline the world has come through.
    pub fn edits_behind(&self) -> usize {
        ancestors(&self.latest).count() - 1
    }

    /// Has undo return to the latest entry: at a generation, and before that as the entry left the world.
    pub fn remember_run_to(&mut self, generation: &BigUint, context: &Context) {
        for generation in [self.latest.generation.clone(), generation.clone()] {
            let point = self.undo_point(self.moment(generation), context.clone());
            self.remember(point);
        }
    }

    pub fn drop_snapshots(&mut self) {
        self.snapshots.clear();
    }

    pub fn set_ceiling(&mut self, bytes: usize) {
        self.ceiling = bytes;
        self.trim();
    }

    /// Whether a snapshot of this size is worth taking.
    pub fn has_room(&self, bytes: usize) -> bool {
        bytes <= self.ceiling / 2
    }

    pub fn add_snapshot(&mut self, world: Document) {
        self.snapshots.push((Arc::downgrade(&self.latest), world));
        self.trim();
    }

    /// Bytes in snapshots and entries.
    pub fn bytes(&self) -> usize {
        self.latest.total.load(Ordering::Relaxed) / Arc::strong_count(&self.sharers)
            + self.snapshots.iter().map(|(_, world)| world.cells.store().bytes()).sum::<usize>()
    }

    /// Drops snapshots, and after them the oldest undo steps, until the ceiling is kept.
    fn trim(&mut self) {
        self.snapshots.retain(|(follows, _)| follows.strong_count() > 0);
        while !self.snapshots.is_empty() && (self.snapshots.len() > MOST_SNAPSHOTS || self.bytes() > self.ceiling) {
            // The least missed is the one whose neighbours are closest for its age, so the recent past stays dense.
            let at = |index: usize| count::float(&self.snapshots[index].1.generation);
            let last = self.snapshots.len() - 1;
            let loss =
                |index: usize| (at(index + 1) - at(index - 1)).abs() / ((at(last) - at(index)).abs() + 1.0).sqrt();
            let index = (1..last).min_by(|&a, &b| loss(a).total_cmp(&loss(b))).unwrap_or(0);
            self.snapshots.remove(index);
        }
        // Only an undo step into another timeline frees much, and the latest step is always kept.
        let mut excess = self.undos.len().saturating_sub(MOST_UNDOS);
        while self.undos.len() > 1
            && (excess > 0 || (self.bytes() > self.ceiling && !self.shares_root(&self.undos[0].moment)))
        {
            self.undos.pop_front();
            excess = excess.saturating_sub(1);
        }
    }

    fn shares_root(&self, moment: &Moment) -> bool {
        moment.entry.timeline == self.latest.timeline
    }
}
