//! Patterns made from patterns: cropped, overlaid, turned. None of these flattens a tree.

use super::reframe::reframe;
use super::store::{EMPTY, Id, LEAF_LEVEL, Leaf, MOST_PLANES, Squares, Store, is_leaf, occupied, put_state, state_at};
use super::{Pattern, Square};
use crate::geom::{Grid, Point, Rect, bit_range, set_bits};
use crate::rule::Orientation;
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

/// The part of a square inside a rectangle, as `[left, top, right, bottom]` from its corner, the last two exclusive.
type Window = [BigInt; 4];

struct Masking<'a, S> {
    store: &'a mut S,
    keep_inside: bool,
    done: FxHashMap<(Id, Window), Id>,
}

impl<S: Squares> Masking<'_, S> {
    fn mask(&mut self, id: Id, level: u32, window: Window) -> Id {
        if id == EMPTY {
            return EMPTY;
        }
        let side: BigInt = BigInt::from(1) << level;
        let window = window.map(|edge| edge.clamp(BigInt::ZERO, side.clone()));
        let [left, top, right, bottom] = &window;
        let whole = [left, top] == [&BigInt::ZERO; 2] && [right, bottom] == [&side; 2];
        if whole || left >= right || top >= bottom {
            return if whole == self.keep_inside { id } else { EMPTY };
        }
        if level == LEAF_LEVEL {
            let [left, top, right, bottom] = window.map(|edge| edge.to_i64().unwrap_or_default());
            let mut planes = self.store.leaf(id).to_vec();
            for (y, row) in planes.iter_mut().flat_map(|plane| (0..).zip(plane)) {
                let inside = if (top..bottom).contains(&y) { bit_range(left, right) as u32 } else { 0 };
                *row &= if self.keep_inside { inside } else { !inside };
            }
            return self.store.add_leaf(&planes);
        }
        if let Some(&masked) = self.done.get(&(id, window.clone())) {
            return masked;
        }
        let half = side >> 1;
        let children = self.store.children(id);
        let children = std::array::from_fn(|quarter| {
            let (dx, dy): (BigInt, BigInt) = (&half * (quarter % 2), &half * (quarter / 2));
            self.mask(children[quarter], level - 1, [left - &dx, top - &dy, right - &dx, bottom - &dy])
        });
        let masked = self.store.join(children);
        self.done.insert((id, window), masked);
        masked
    }
}

/// Joins two squares of one level leaf by leaf. Where one is empty the other is taken as it is.
fn merge(
    store: &mut impl Squares,
    pair: (Id, Id),
    rows: fn(u32, u32, u32) -> u32,
    done: &mut FxHashMap<(Id, Id), Id>,
) -> Id {
    let (under, over) = pair;
    if under == EMPTY || over == EMPTY {
        return under | over;
    }
    if is_leaf(under) {
        let under = store.leaf(under);
        let over = store.leaf(over);
        let plane = |(a, b): (&Leaf, &Leaf)| std::array::from_fn(|y| rows(a[y], b[y], occupied(over, y)));
        let planes: Vec<Leaf> = under.iter().zip(over).map(plane).collect();
        return store.add_leaf(&planes);
    }
    if let Some(&id) = done.get(&pair) {
        return id;
    }
    let a = store.children(under);
    let b = store.children(over);
    let children = std::array::from_fn(|quarter| merge(store, (a[quarter], b[quarter]), rows, done));
    let id = store.join(children);
    done.insert(pair, id);
    id
}

impl Square {
    /// The square with only the cells inside `rect`, or only those outside it.
    pub fn masked(&self, store: &mut impl Squares, rect: &Rect, keep_inside: bool) -> Id {
        let Point { x, y } = &self.origin;
        let window = [&rect.left - x, &rect.top - y, &rect.right - x + 1, &rect.bottom - y + 1];
        Masking { store, keep_inside, done: FxHashMap::default() }.mask(self.id, self.level, window)
    }

    /// The square with the non-zero cells of `over`, which is of its level, on top.
    pub fn overlaid(&self, store: &mut impl Squares, over: Id) -> Id {
        merge(store, (self.id, over), |under, over, covered| under & !covered | over, &mut FxHashMap::default())
    }
}

impl Pattern {
    /// The cells of any tree that lie inside `rect`.
    pub fn cut_from(from: &impl Squares, root: &Square, rect: &Rect) -> Pattern {
        let side = BigInt::from(1) << root.level;
        let Some(rect) = rect.intersection(&Rect::sized(&root.origin, side.clone(), side)) else {
            return Pattern::default();
        };
        let mut store = Store::new(from.planes());
        let (origin, level) = root.frame_for(&rect, LEAF_LEVEL);
        let mut root = reframe(&mut store, from, root, &origin, level);
        root.id = root.masked(&mut store, &rect, true);
        Pattern::new(store, root)
    }

    pub fn cropped(&self, rect: &Rect) -> Pattern {
        match self.bounds() {
            Some(bounds) if !rect.contains(&bounds) => Self::cut_from(self.store(), &self.root, rect),
            _ => self.clone(),
        }
    }

    /// The cells as a grid holds them. On a torus, what hangs over one edge comes in at the other. `None` if any cell
    /// would be lost.
    pub fn wrapped_onto(&self, grid: &Grid) -> Option<Pattern> {
        let overhang = grid.rect().zip(self.bounds()).filter(|(whole, bounds)| !whole.contains(bounds));
        let Some((whole, bounds)) = overhang else { return Some(self.clone()) };
        let parts = grid.moves_onto(&bounds).into_iter().map(|by| self.moved(&by).cropped(&whole));
        parts.reduce(|all, part| all.overlaid(&part)).filter(|wrapped| wrapped.population() == self.population())
    }

    /// The cells outside a rectangle.
    pub fn without(&self, rect: &Rect) -> Pattern {
        self.xor(&self.cropped(rect))
    }

    /// The cells of a rectangle, with states 0 and 1 exchanged.
    pub fn inverted(&self, rect: &Rect) -> Pattern {
        let level = (rect.width().max(rect.height()).bits() as u32).max(LEAF_LEVEL);
        let mut store = Store::new(1);
        let leaf = store.add_leaf(&[[u32::MAX; 32]]);
        let id = (LEAF_LEVEL..level).fold(leaf, |quarter, _| store.join([quarter; 4]));
        let full = Pattern::new(store, Square { id, level, origin: rect.corner() });
        full.cropped(rect).xor(&self.cropped(rect))
    }

    /// This pattern with the non-zero cells of `over` on top.
    pub fn overlaid(&self, over: &Pattern) -> Pattern {
        let (mut store, under, over) = self.in_one_frame(over);
        let id = under.overlaid(&mut store, over);
        Pattern::new(store, Square { id, ..under })
    }

    /// The cells at which `other` has none.
    pub fn minus(&self, other: &Pattern) -> Pattern {
        self.overlaid(other).xor(other)
    }

    /// Non-zero just where the two patterns differ.
    pub fn xor(&self, other: &Pattern) -> Pattern {
        let (mut store, ours, theirs) = self.in_one_frame(other);
        let id = merge(&mut store, (ours.id, theirs), |a, b, _| a ^ b, &mut FxHashMap::default());
        Pattern::new(store, Square { id, ..ours })
    }

    /// Rebuilds the tree turned about its own centre, with `planes` planes and every state passed through `state`.
    fn mapped(&self, orientation: Orientation, planes: usize, state: &dyn Fn(u8) -> u8) -> Pattern {
        struct Mapping<'a> {
            from: &'a Store,
            to: Store,
            orientation: Orientation,
            state: &'a dyn Fn(u8) -> u8,
            done: FxHashMap<Id, Id>,
        }
        impl Mapping<'_> {
            fn position(&self, x: usize, y: usize, side: i64) -> (usize, usize) {
                let (x, y) = self.orientation.apply(2 * x as i64 + 1 - side, 2 * y as i64 + 1 - side);
                (((x + side - 1) / 2) as usize, ((y + side - 1) / 2) as usize)
            }

            /// Not inlined, or its leaf would be on the stack at every level of a deep tree.
            #[inline(never)]
            fn map_leaf(&mut self, id: Id) -> Id {
                let leaf = self.from.leaf(id);
                let mut planes = [[0; 32]; MOST_PLANES];
                let planes = &mut planes[..self.to.planes()];
                for (x, y) in (0..32).flat_map(|y| set_bits(occupied(leaf, y).into()).map(move |x| (x, y))) {
                    let (column, row) = self.position(x as usize, y, 32);
                    put_state(planes, column as u32, row, (self.state)(state_at(leaf, x, y)));
                }
                self.to.add_leaf(planes)
            }

            fn map(&mut self, id: Id) -> Id {
                if let Some(&mapped) = self.done.get(&id) {
                    return mapped;
                }
                let mapped = if is_leaf(id) {
                    self.map_leaf(id)
                } else {
                    let mut children = [EMPTY; 4];
                    for (quarter, child) in self.from.children(id).into_iter().enumerate() {
                        let (x, y) = self.position(quarter % 2, quarter / 2, 2);
                        children[y * 2 + x] = self.map(child);
                    }
                    self.to.join(children)
                };
                self.done.insert(id, mapped);
                mapped
            }
        }
        let done = FxHashMap::from_iter([(EMPTY, EMPTY)]);
        let mut mapping = Mapping { from: &self.store, to: Store::new(planes), orientation, state, done };
        let id = mapping.map(self.root.id);
        Pattern::new(mapping.to, Square { id, ..self.root.clone() })
    }

    /// The pattern flipped or turned with `frame`, whose top-left corner stays where it is.
    pub fn oriented(&self, orientation: Orientation, frame: &Rect) -> Pattern {
        let turned = self.mapped(orientation, self.store.planes(), &|state| state);
        let last = (BigInt::from(1) << self.root.level) - 1;
        let gap = |flip: bool, low: &BigInt, high: &BigInt, start: &BigInt| {
            if flip { start + &last - high } else { low - start }
        };
        let x: BigInt = gap(orientation.flip_x, &frame.left, &frame.right, &self.root.origin.x);
        let y: BigInt = gap(orientation.flip_y, &frame.top, &frame.bottom, &self.root.origin.y);
        let gap = if orientation.swap { Point::new(y, x) } else { Point::new(x, y) };
        turned.moved(&frame.corner().minus(&gap).minus(&self.root.origin))
    }

    /// The pattern in so many planes, with every state but 0 passed through `state`.
    pub fn recoded(&self, planes: usize, state: &dyn Fn(u8) -> u8) -> Pattern {
        self.mapped(Orientation { flip_x: false, flip_y: false, swap: false }, planes, state)
    }

    /// The pattern without the cells in states that a rule of `states` states lacks.
    pub fn within_states(&self, states: u16) -> Pattern {
        if 1 << self.store.planes() <= states {
            return self.clone();
        }
        self.recoded(crate::rule::planes_for(states), &|state| if u16::from(state) < states { state } else { 0 })
    }

    /// The lowest bits of the states in any tree.
    pub fn low_planes_of(from: &impl Squares, root: &Square, planes: usize) -> Pattern {
        let mut store = Store::new(planes);
        let root = reframe(&mut store, from, root, &root.origin, root.level);
        Pattern::new(store, root)
    }

    pub fn low_planes(&self, planes: usize) -> Pattern {
        if self.store.planes() <= planes { self.clone() } else { Self::low_planes_of(self.store(), &self.root, planes) }
    }
}
