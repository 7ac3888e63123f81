//! Time travel. Life is deterministic, so a world's past is its start and its edits: any moment can be reached by
//! running from the start again. Snapshots only shorten that run, so they can be thinned to any memory ceiling.

use super::recovery::{Timeline, Written};
use crate::count;
use crate::engine::Start;
use crate::format::Document;
use crate::geom::Rect;
use crate::pattern::Pattern;
use num_bigint::BigUint;
use std::collections::{HashSet, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

const MOST_UNDOS: usize = 10_000;
const MOST_SNAPSHOTS: usize = 256;

enum Change {
    Begin(Box<Start>),
    Write { area: Box<Rect>, before: Pattern, after: Pattern },
}

/// Something that happened to a world other than stepping. Entries form trees, since the past can be edited.
pub struct Entry {
    parent: Option<Arc<Entry>>,
    generation: BigUint,
    change: Change,
    /// Which of the session's sheets it belongs to, and so which file.
    pub sheet: usize,
    /// The same for all entries that go back to one beginning, and for no others.
    timeline: usize,
    bytes: usize,
    /// The bytes of all living entries.
    ledger: Arc<AtomicUsize>,
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.ledger.fetch_sub(self.bytes, Ordering::Relaxed);
        // A long line of edits would overflow the stack if each dropped its parent.
        let mut next = self.parent.take();
        while let Some(mut entry) = next.and_then(Arc::into_inner) {
            next = entry.parent.take();
        }
    }
}

impl Entry {
    /// The area that an edit wrote, and its cells after the edit or before it.
    pub fn patch(&self, after_edit: bool) -> (&Rect, &Pattern) {
        match &self.change {
            Change::Write { area, before, after } => (area, if after_edit { after } else { before }),
            Change::Begin(_) => unreachable!("a route never passes through a beginning"),
        }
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

/// What undo and redo return to: a moment, and the timeline as it then was.
#[derive(Clone)]
pub struct Mark {
    pub moment: Moment,
    tip: Moment,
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

/// A world to start again from and the entry that it follows, unless the present world will do; then the moves.
pub type Route = (Option<(Start, Arc<Entry>)>, VecDeque<Move>);

pub struct History {
    /// The latest entry of the world as it is.
    latest: Arc<Entry>,
    /// The far end of the timeline, which going back does not shorten. The world is always on the way to it.
    tip: Moment,
    first_generation: BigUint,
    undos: VecDeque<Mark>,
    redos: Vec<Mark>,
    snapshots: Vec<(Weak<Entry>, Document)>,
    ceiling: usize,
}

fn entry(
    parent: Option<Arc<Entry>>,
    generation: BigUint,
    change: Change,
    sheet: usize,
    ledger: Arc<AtomicUsize>,
) -> Arc<Entry> {
    let bytes = match &change {
        Change::Begin(start) => start.document.cells.store().bytes(),
        Change::Write { before, after, .. } => before.store().bytes() + after.store().bytes(),
    } + 1024;
    ledger.fetch_add(bytes, Ordering::Relaxed);
    static TIMELINES: AtomicUsize = AtomicUsize::new(0);
    let timeline = parent.as_ref().map_or_else(|| TIMELINES.fetch_add(1, Ordering::Relaxed), |parent| parent.timeline);
    Arc::new(Entry { parent, generation, change, sheet, timeline, bytes, ledger })
}

impl History {
    pub fn new(start: Start, ceiling: usize) -> History {
        let generation = start.document.generation.clone();
        let latest = entry(None, generation.clone(), Change::Begin(start.into()), 0, Arc::default());
        let tip = Moment { entry: latest.clone(), generation: generation.clone() };
        History {
            latest,
            tip,
            first_generation: generation,
            undos: VecDeque::new(),
            redos: Vec::new(),
            snapshots: Vec::new(),
            ceiling,
        }
    }

    pub fn moment(&self, generation: BigUint) -> Moment {
        Moment { entry: self.latest.clone(), generation }
    }

    fn add(&mut self, parent: Option<Arc<Entry>>, generation: BigUint, change: Change, sheet: usize) {
        self.latest = entry(parent, generation.clone(), change, sheet, self.latest.ledger.clone());
        self.tip = self.moment(generation);
        self.trim();
    }

    /// Starts a new timeline. Undo still leads back to the old one.
    pub fn begin(&mut self, start: Start, sheet: usize) {
        self.first_generation = start.document.generation.clone();
        self.add(None, self.first_generation.clone(), Change::Begin(start.into()), sheet);
    }

    pub fn add_edit(&mut self, generation: BigUint, area: Rect, before: Pattern, after: Pattern) {
        let change = Change::Write { area: area.into(), before, after };
        self.add(Some(self.latest.clone()), generation, change, self.latest.sheet);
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

    /// The first and last generations of the timeline.
    pub fn span(&self, now: &BigUint) -> (BigUint, BigUint) {
        (self.first_generation.clone(), now.max(&self.tip.generation).clone())
    }

    /// The moment at a generation, with every edit made by then; or else the first generation that there is.
    pub fn on_timeline(&self, generation: BigUint) -> Result<Moment, BigUint> {
        let entry = ancestors(&self.tip.entry).find(|entry| entry.generation <= generation);
        entry.map(|entry| Moment { entry: entry.clone(), generation }).ok_or_else(|| self.first_generation.clone())
    }

    /// A moment of the timeline, to come back to.
    pub fn mark(&mut self, moment: Moment) -> Mark {
        self.reached(&moment);
        Mark { moment, tip: self.tip.clone() }
    }

    /// Makes a mark the one that undo returns to.
    pub fn remember(&mut self, mark: Mark) {
        let is_known = |last: &Mark| last.moment == mark.moment && Arc::ptr_eq(&last.tip.entry, &mark.tip.entry);
        if !self.undos.back().is_some_and(is_known) {
            self.undos.push_back(mark);
        }
        self.redos.clear();
        self.trim();
    }

    /// Where undo, or redo, would lead.
    pub fn next_mark(&self, backwards: bool) -> Option<&Mark> {
        if backwards { self.undos.back() } else { self.redos.last() }
    }

    /// Records that undo or redo has led away from a mark, and brings back the timeline of the one that it led to.
    pub fn moved(&mut self, from: Mark, backwards: bool) {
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

        let (mut moves, mut end) = (VecDeque::new(), &to.generation);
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
                return (None, moves);
            } else if live.is_some() && bare.is_some_and(|bare| Arc::ptr_eq(entry, bare)) {
                return (None, undone.into_iter().cloned().map(Move::Undo).chain(moves).collect());
            }
            match (snapshot, &entry.change) {
                (Some(world), _) => return (Some((world.clone().into(), entry.clone())), moves),
                (None, Change::Begin(start)) => return (Some(((**start).clone(), entry.clone())), moves),
                (None, Change::Write { .. }) => moves.push_front(Move::Redo(entry.clone())),
            }
            end = &entry.generation;
        }
        unreachable!("every line of entries has a beginning")
    }

    /// The timelines of the present sheet that undo can reach, from the earliest to the present one.
    pub fn timelines(&self) -> Vec<Timeline> {
        let earlier =
            self.undos.iter().rev().map(|mark| &mark.tip).take_while(|tip| tip.entry.sheet == self.latest.sheet);
        let mut tips: Vec<&Moment> = [&self.tip].into_iter().chain(earlier).collect();
        tips.dedup_by_key(|tip| tip.entry.timeline);
        let marked: HashSet<*const Entry> =
            self.undos.iter().chain(&self.redos).map(|mark| Arc::as_ptr(&mark.moment.entry)).collect();
        let timeline = |tip: &Moment| {
            let mut edits = VecDeque::new();
            for entry in ancestors(&tip.entry) {
                match &entry.change {
                    Change::Begin(start) => {
                        return Timeline { start: (**start).clone(), edits: edits.into(), end: tip.generation.clone() };
                    }
                    Change::Write { area, before, after } => edits.push_front(Written {
                        generation: entry.generation.clone(),
                        area: (**area).clone(),
                        before: before.clone(),
                        after: after.clone(),
                        is_undo_step: entry.parent.as_ref().is_some_and(|parent| marked.contains(&Arc::as_ptr(parent))),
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
    pub fn remember_run_to(&mut self, generation: &BigUint) {
        for generation in [self.latest.generation.clone(), generation.clone()] {
            let mark = self.mark(self.moment(generation));
            self.remember(mark);
        }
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
        self.latest.ledger.load(Ordering::Relaxed)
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
