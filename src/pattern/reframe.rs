//! Copies any square of cells out of one tree into another store, whatever its alignment, without flattening it.

use super::store::{EMPTY, Id, LEAF_LEVEL, MOST_PLANES, PerSquare, Squares, Store};
use super::{Pattern, Square};
use crate::geom::{Point, Rect};
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

struct Reframing<'a, A, B> {
    from: &'a A,
    to: &'a mut B,
    /// The wanted square's position in the tree. At each level only the bits below that level matter.
    offset: Point,
    /// How many low bits of the offset are 0, in x and in y.
    aligned: (u64, u64),
    done: FxHashMap<[Id; 4], Id>,
}

impl<A: Squares, B: Squares> Reframing<'_, A, B> {
    /// The square of `level` at the offset inside the 2×2 block `quad`.
    fn copy(&mut self, mut quad: [Id; 4], level: u32) -> Id {
        if self.aligned.0 >= level.into() {
            (quad[1], quad[3]) = (EMPTY, EMPTY);
        }
        if self.aligned.1 >= level.into() {
            (quad[2], quad[3]) = (EMPTY, EMPTY);
        }
        if quad == [EMPTY; 4] {
            return EMPTY;
        }
        if level == LEAF_LEVEL {
            return self.copy_leaf(quad);
        }
        if let Some(&id) = self.done.get(&quad) {
            return id;
        }
        let bit = |offset: &BigInt| usize::from(offset.bit((level - 1).into()));
        let (x, y) = (bit(&self.offset.x), bit(&self.offset.y));
        let inner = quad.map(|id| self.from.children(id));
        let at = |x: usize, y: usize| inner[y / 2 * 2 + x / 2][y % 2 * 2 + x % 2];
        let children = [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)]
            .map(|(x, y)| self.copy([at(x, y), at(x + 1, y), at(x, y + 1), at(x + 1, y + 1)], level - 1));
        let id = self.to.join(children);
        self.done.insert(quad, id);
        id
    }

    /// Not inlined, or its leaf would be on the stack at every level of a deep tree.
    #[inline(never)]
    fn copy_leaf(&mut self, quad: [Id; 4]) -> Id {
        let low_bits = |offset: &BigInt| (0..5).map(|bit| usize::from(offset.bit(bit)) << bit).sum::<usize>();
        let (dx, dy) = (low_bits(&self.offset.x), low_bits(&self.offset.y));
        let leaves = quad.map(|id| self.from.leaf(id));
        let mut planes = [[0; 32]; MOST_PLANES];
        for (index, plane) in planes.iter_mut().enumerate().take(self.from.planes()) {
            for (y, row) in (dy..).zip(plane) {
                let [west, east] = [0, 1].map(|side| u64::from(leaves[y / 32 * 2 + side][index][y % 32]));
                *row = ((west | east << 32) >> dx) as u32;
            }
        }
        self.to.add_leaf(&planes[..self.to.planes()])
    }
}

/// Adds to `to` the square of `level` at `origin`, filled with the cells that `root` has there.
pub(super) fn reframe(to: &mut impl Squares, from: &impl Squares, root: &Square, origin: &Point, level: u32) -> Square {
    let id = if level > root.level {
        // Build the low corner that `root` reaches, then put it in place inside empty squares.
        let at = root.origin.minus(origin);
        let (x, y) = (&at.x >> root.level, &at.y >> root.level);
        let mut parts: Vec<(BigInt, BigInt, Id)> = Vec::new();
        for (x, y) in [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| (&x + dx, &y + dy)) {
            let corner = origin.plus(&Point::new(&x << root.level, &y << root.level));
            let within = |index: &BigInt| index >> (level - root.level) == BigInt::ZERO;
            if within(&x) && within(&y) {
                parts.push((x, y, reframe(to, from, root, &corner, root.level).id));
            }
        }
        place(to, &parts, level - root.level)
    } else {
        let offset = origin.minus(&root.origin);
        let (x, y) = (&offset.x >> level, &offset.y >> level);
        let quad = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| descend(from, root, level, &(&x + dx), &(&y + dy)));
        let zeros = |offset: &BigInt| offset.trailing_zeros().unwrap_or(u64::MAX);
        let aligned = (zeros(&offset.x), zeros(&offset.y));
        Reframing { from, to, offset, aligned, done: FxHashMap::default() }.copy(quad, level)
    };
    Square { id, level, origin: origin.clone() }
}

/// A square `height` levels above `parts`, which are given with their column and row in it.
fn place(to: &mut impl Squares, parts: &[(BigInt, BigInt, Id)], height: u32) -> Id {
    let Some(bit) = height.checked_sub(1).filter(|_| !parts.is_empty()) else {
        return parts.first().map_or(EMPTY, |part| part.2);
    };
    let children = [(false, false), (true, false), (false, true), (true, true)].map(|quarter| {
        let inside = parts.iter().filter(|(x, y, _)| (x.bit(bit.into()), y.bit(bit.into())) == quarter);
        place(to, &inside.cloned().collect::<Vec<_>>(), bit)
    });
    to.join(children)
}

/// The square of `level` in column `x` and row `y` of `root`.
fn descend(from: &impl Squares, root: &Square, level: u32, x: &BigInt, y: &BigInt) -> Id {
    let height = root.level - level;
    if x >> height != BigInt::ZERO || y >> height != BigInt::ZERO {
        return EMPTY;
    }
    let quarter = |bit: u32| usize::from(y.bit(bit.into())) * 2 + usize::from(x.bit(bit.into()));
    (0..height).rev().fold(root.id, |id, bit| from.children(id)[quarter(bit)])
}

impl Square {
    /// The origin and level of a small square that holds `rect`, on the lattice of this square's `grain`-level parts.
    pub(super) fn frame_for(&self, rect: &Rect, grain: u32) -> (Point, u32) {
        let snap = |cell: &BigInt, start: &BigInt| ((cell - start) >> grain << grain) + start;
        let origin = Point::new(snap(&rect.left, &self.origin.x), snap(&rect.top, &self.origin.y));
        let level = (&rect.right - &origin.x).bits().max((&rect.bottom - &origin.y).bits());
        (origin, (level as u32).max(grain))
    }
}

impl Pattern {
    /// Adds the pattern to other squares, as one of at least `least_level` that is centred on `centre`.
    pub fn add_centred(&self, to: &mut impl Squares, centre: &Point, least_level: u32) -> Square {
        let level = self.bounds().map_or(0, |bounds| Square::level_around(centre, &bounds)).max(least_level);
        reframe(to, self.store(), &self.root, &Square::centred(EMPTY, level, centre).origin, level)
    }

    /// A copy of a tree that lives in another kind of store.
    pub fn copy_of(from: &impl Squares, root: &Square) -> Pattern {
        let mut store = Store::new(from.planes());
        let id = store.copy_from(from, root.id, &mut PerSquare::new());
        Pattern::new(store, Square { id, ..root.clone() })
    }

    /// The same cells in a tree no larger than they need, whose squares of level `grain` line up with `anchor`.
    pub fn aligned(&self, anchor: &Point, grain: u32) -> Pattern {
        let Some(bounds) = self.bounds() else { return Pattern::default() };
        let (origin, level) = Square { id: EMPTY, level: grain, origin: anchor.clone() }.frame_for(&bounds, grain);
        let offset = self.root.origin.minus(anchor);
        let lined_up =
            [offset.x, offset.y].iter().all(|d| d.trailing_zeros().is_none_or(|zeros| zeros >= grain.into()));
        if lined_up && (grain..=level.max(50)).contains(&self.root.level) {
            return self.clone();
        }
        let mut store = Store::new(self.store.planes());
        let root = reframe(&mut store, self.store(), &self.root, &origin, level);
        Pattern::new(store, root)
    }

    /// Both patterns in one store and one frame: this one's square, and the other's id.
    pub(super) fn in_one_frame(&self, other: &Pattern) -> (Store, Square, Id) {
        let mut store = Store::new(self.store.planes().max(other.store.planes()));
        let both = Rect::around(self.bounds().into_iter().chain(other.bounds()));
        let (origin, level) = self.root.frame_for(&both.unwrap_or(Rect::centred(1, 1)), LEAF_LEVEL);
        let ours = reframe(&mut store, self.store(), &self.root, &origin, level);
        let theirs = reframe(&mut store, other.store(), &other.root, &origin, level).id;
        (store, ours, theirs)
    }
}
