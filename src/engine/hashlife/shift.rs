//! Moves each of a square's streams along its lanes, and splices them together again.

use super::base::Packed;
use super::handle::{Memo, SPLICE, UNKNOWN};
use super::lanes::{AXES, Axis, PERIOD, Stretch, Survey};
use super::step::{Paused, Stepper, quad};
use crate::pattern::Leaf;
use crate::pattern::store::{EMPTY, Id, LEAF_LEVEL};

/// From this level up, gliders go whole leaves in a square's stride.
const WHOLE_LEAVES_LEVEL: u32 = LEAF_LEVEL + 4;
/// Splices are remembered from this level up, so that a regular stream of any length is cheap.
const REMEMBERED_LEVEL: u32 = LEAF_LEVEL + 3;

/// The leaves of a square below [`WHOLE_LEAVES_LEVEL`], in rows.
type Leaves = [[Id; 8]; 8];

/// Such a square, and how its streams go.
struct Small<'a> {
    leaves: Leaves,
    periods: i32,
    axis: usize,
    stretches: &'a [Stretch],
}

/// Gives `rows` the cells of `above` in the lanes from `cut` up.
#[inline(always)]
fn splice_rows(rows: &mut Leaf, above: &Leaf, axis: Axis, cut: i32) {
    for (y, (row, other)) in (0..).zip(rows.iter_mut().zip(above)) {
        let mask = axis.below(cut, y);
        *row = *row & mask | other & !mask;
    }
}

impl Stepper<'_, Packed, 32> {
    /// The full result of a square whose survey has found only streams.
    pub fn shift(&mut self, id: Id, level: u32, survey: &Survey) -> Result<Id, Paused> {
        let (axis, stretches) = survey.stretches();
        if level < WHOLE_LEAVES_LEVEL {
            return Ok(self.shift_cells(id, level, axis, &stretches));
        }
        let margin = 1 << (level - 2);
        let children = self.squares.children(id);
        let mut result = None;
        for Stretch { first, shift: (dx, dy) } in stretches {
            self.check_room()?;
            // The square is 16 units wide, and the stride has as many periods as a unit has cells.
            let shifted = self.part(children, 8, (4 - dx) as usize, (4 - dy) as usize);
            let cut = first - AXES[axis].lane(margin, margin);
            result = Some(self.splice(result.unwrap_or(shifted), shifted, level - 1, axis, cut)?);
        }
        Ok(result.unwrap_or(EMPTY))
    }

    /// The same for a small square, whose result is put together leaf by leaf.
    #[inline(never)]
    fn shift_cells(&mut self, id: Id, level: u32, axis: usize, stretches: &[Stretch]) -> Id {
        let mut leaves = Leaves::default();
        self.list_leaves(id, level, 0, 0, &mut leaves);
        let small = Small { leaves, periods: (1 << (level - 2)) / PERIOD as i32, axis, stretches };
        self.shifted_part(&small, level - 1, 1 << (level - 2), 1 << (level - 2))
    }

    fn list_leaves(&self, id: Id, level: u32, x: usize, y: usize, leaves: &mut Leaves) {
        if level == LEAF_LEVEL {
            leaves[y][x] = id;
        } else if id != EMPTY {
            for (quarter, child) in self.squares.children(id).into_iter().enumerate() {
                self.list_leaves(child, level - 1, 2 * x + quarter % 2, 2 * y + quarter / 2, leaves);
            }
        }
    }

    /// What the square at (x, y) of a small one will hold.
    fn shifted_part(&mut self, small: &Small, level: u32, x: i32, y: i32) -> Id {
        if level > LEAF_LEVEL {
            let half = 1 << (level - 1);
            let children =
                [0, 1, 2, 3].map(|at| self.shifted_part(small, level - 1, x + at % 2 * half, y + at / 2 * half));
            return self.squares.join(children);
        }
        let axis = AXES[small.axis];
        let (lowest, highest) = axis.lanes_of(32);
        let cut = |stretch: &Stretch| stretch.first - axis.lane(x, y);
        let first = small.stretches.iter().rposition(|stretch| cut(stretch) <= lowest).unwrap_or(0);
        let mut rows = [0; 32];
        for stretch in small.stretches[first..].iter().take_while(|stretch| cut(stretch) <= highest) {
            let (dx, dy) = stretch.shift;
            let shifted = self.window(&small.leaves, x - dx * small.periods, y - dy * small.periods);
            splice_rows(&mut rows, &shifted, axis, cut(stretch));
        }
        self.squares.add_leaf(&[rows])
    }

    /// The 32×32 cells at (x, y) of some leaves.
    #[inline(always)]
    fn window(&self, leaves: &Leaves, x: i32, y: i32) -> Leaf {
        let (x, y) = (x as usize, y as usize);
        let mut columns = [[[0; 32]; 2]; 2];
        for (column, halves) in (x / 32..).zip(&mut columns) {
            for (row, half) in (y / 32..).zip(halves) {
                self.squares.read_plane(leaves[row][column], 0, half);
            }
        }
        let [west, east] = [0, 1].map(|side| &columns[side].as_flattened()[y % 32..][..32]);
        std::array::from_fn(|row| west[row] >> (x % 32) | east[row] << 1 << (31 - x % 32))
    }

    /// The square at (x, y) in a block of four, which are each `side` units wide, as it is. A unit is no less than a leaf.
    fn part(&mut self, block: [Id; 4], side: usize, x: usize, y: usize) -> Id {
        if (x, y) == (0, 0) || block == [EMPTY; 4] {
            return block[0];
        }
        let grid = self.grid(block);
        let half = side / 2;
        let children = std::array::from_fn(|quarter| {
            self.part(quad(&grid, 4, x / half + quarter % 2, y / half + quarter / 2), half, x % half, y % half)
        });
        self.squares.join(children)
    }

    /// The cells of `below` in the lanes below `cut`, and those of `above` in the others.
    #[inline(always)]
    fn splice(&mut self, below: Id, above: Id, level: u32, axis: usize, cut: i32) -> Result<Id, Paused> {
        let (lowest, highest) = AXES[axis].lanes_of(1 << level);
        if below == above || cut > highest {
            Ok(below)
        } else if cut <= lowest {
            Ok(above)
        } else if level == LEAF_LEVEL {
            Ok(self.splice_leaves(below, above, axis, cut))
        } else {
            self.splice_nodes(below, above, level, axis, cut)
        }
    }

    #[inline(never)]
    fn splice_leaves(&mut self, below: Id, above: Id, axis: usize, cut: i32) -> Id {
        let mut rows = [0; 32];
        let mut others = [0; 32];
        self.squares.read_plane(below, 0, &mut rows);
        self.squares.read_plane(above, 0, &mut others);
        splice_rows(&mut rows, &others, AXES[axis], cut);
        self.squares.add_leaf(&[rows])
    }

    fn splice_nodes(&mut self, below: Id, above: Id, level: u32, axis: usize, cut: i32) -> Result<Id, Paused> {
        self.check_room()?;
        // This node is in no tree, so the next collection drops it.
        let key =
            (level >= REMEMBERED_LEVEL).then(|| self.squares.join([below, above, cut as Id, SPLICE + axis as Id]));
        if let Some(known) = key.map(|key| self.squares.recall(key, Memo::FULL)).filter(|&known| known != UNKNOWN) {
            return Ok(known);
        }
        let lower = self.squares.children(below);
        let upper = self.squares.children(above);
        let mut children = [EMPTY; 4];
        for at in self.order::<4>(level) {
            let cut = cut - (AXES[axis].lane(at as i32 % 2, at as i32 / 2) << (level - 1));
            children[at] = self.splice(lower[at], upper[at], level - 1, axis, cut)?;
        }
        let result = self.squares.join(children);
        let Some(key) = key else { return Ok(result) };
        self.squares.remember(key, Memo::FULL, result);
        self.count().map(|()| result)
    }
}
