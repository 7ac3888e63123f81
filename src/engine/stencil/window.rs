//! Where a stencil finds the cells to the left and right of those that it steps.

use super::{Band, LANES, Row};
use fearless_simd::{Level, dispatch, prelude::*};

const ROW_BYTES: usize = size_of::<Row>();
const _: () = assert!(cfg!(target_endian = "little"), "a window takes the first byte of a word to be its lowest");

/// A row that may start at any byte.
pub(super) type RowBytes = [u8; ROW_BYTES];

/// A cell's neighbours are in the bits beside it. The ends of a word see dead cells.
pub(super) const PACKED: u8 = 0;
/// They are in the same bit of the columns beside its own.
pub(super) const INNER: u8 = 1;
/// Its west neighbour is in the last column, a byte earlier. For a row's first byte that is its last, a bit lower.
pub(super) const FIRST: u8 = 2;
/// Its east neighbour is in the first column, a byte later. For a row's last byte that is its first, a bit higher.
pub(super) const LAST: u8 = 3;

/// Some rows of one column of cells, with their neighbours.
pub struct Window<'a> {
    pub(super) kind: u8,
    /// The rows to the west, the column's own, those to the east, and those that hold the byte that wraps around.
    pub(super) rows: [&'a [RowBytes]; 4],
}

/// Compiles an expression once for each kind of window, which it has as a constant.
macro_rules! by_kind {
    ($window:expr, $name:ident => $work:expr) => {
        by_kind!($window, $name => $work, PACKED INNER FIRST LAST)
    };
    ($window:expr, $name:ident => $work:expr, $($each:ident)*) => {
        match $window.kind {
            $($crate::engine::stencil::window::$each => {
                const $name: u8 = $crate::engine::stencil::window::$each;
                $work
            })*
            _ => unreachable!("the window is of one of the listed kinds"),
        }
    };
}
pub(super) use by_kind;

impl<'a> Window<'a> {
    #[inline(always)]
    pub fn packed(rows: &'a [Row]) -> Self {
        Window { kind: PACKED, rows: [bytemuck::must_cast_slice(rows); 4] }
    }

    #[inline(always)]
    pub fn between(west: &'a [Row], own: &'a [Row], east: &'a [Row]) -> Self {
        Window { kind: INNER, rows: [west, own, east, own].map(bytemuck::must_cast_slice) }
    }

    /// `last` has one more row at each end than the others.
    #[inline(always)]
    pub fn first(last: &'a [Row], own: &'a [Row], east: &'a [Row]) -> Self {
        let west = bytemuck::must_cast_slice::<_, u8>(last)[ROW_BYTES - 1..].as_chunks().0;
        let [own, east] = [own, east].map(bytemuck::must_cast_slice);
        Window { kind: FIRST, rows: [west, own, east, &west[1..]] }
    }

    /// `first` has one more row at each end than the others.
    #[inline(always)]
    pub fn last(west: &'a [Row], own: &'a [Row], first: &'a [Row]) -> Self {
        let wrapped = bytemuck::must_cast_slice::<_, u8>(first)[1..].as_chunks().0;
        let [west, own] = [west, own].map(bytemuck::must_cast_slice);
        Window { kind: LAST, rows: [west, own, &wrapped[1..], wrapped] }
    }

    /// The same cells in an [`INNER`] window, for loops that are too many or too long to compile for every kind. The
    /// neighbours that have to be worked out go in `spare`, which has twice as many rows as the window.
    pub(super) fn as_inner<'b>(&self, level: Level, spare: &'b mut [Row]) -> Window<'b>
    where
        'a: 'b,
    {
        let (west, east) = spare.split_at_mut(spare.len() / 2);
        let mut rows = self.rows;
        if matches!(self.kind, PACKED | FIRST) {
            self.copy_neighbours(level, 0, west);
            rows[0] = bytemuck::must_cast_slice(west);
        }
        if matches!(self.kind, PACKED | LAST) {
            self.copy_neighbours(level, 2, east);
            rows[2] = bytemuck::must_cast_slice(east);
        }
        Window { kind: INNER, rows }
    }

    /// Fills `out` with the cells at a position of the 3×3 square, whose top row is at first that of the window.
    pub fn copy_neighbours(&self, level: Level, position: usize, out: &mut [Row]) {
        by_kind!(self, KIND => dispatch!(level, simd => match position % 3 {
            0 => self.copy::<_, KIND>(simd, position / 3, out, |band| band.west),
            1 => self.copy::<_, KIND>(simd, position / 3, out, |band| band.line.middle),
            _ => self.copy::<_, KIND>(simd, position / 3, out, |band| band.east),
        }))
    }

    #[inline(always)]
    fn copy<S: Simd, const KIND: u8>(
        &self,
        simd: S,
        top: usize,
        out: &mut [Row],
        pick: impl Fn(Band<S::u64s>) -> S::u64s,
    ) {
        for (row, out) in self.rows_from(top).zip(out) {
            for lane in (0..LANES).step_by(S::u64s::LEN) {
                store::<S>(pick(band::<S, KIND>(simd, row, lane)), out, lane);
            }
        }
    }

    #[inline(always)]
    pub(super) fn row(&self, y: usize) -> [&'a RowBytes; 4] {
        let [west, own, east, wrapped] = self.rows;
        [&west[y], &own[y], &east[y], &wrapped[y]]
    }

    #[inline(always)]
    pub(super) fn rows_from(&self, top: usize) -> impl Iterator<Item = [&'a RowBytes; 4]> {
        let [west, own, east, wrapped] = self.rows;
        let rows = west[top..].iter().zip(&own[top..]).zip(east[top..].iter().zip(&wrapped[top..]));
        rows.map(|((west, own), (east, wrapped))| [west, own, east, wrapped])
    }

    /// So many pairs of rows, from the third row on. Slices of one length let a loop over them keep a single counter.
    #[inline(always)]
    pub(super) fn pairs(&self, count: usize) -> impl Fn(usize) -> [[&'a RowBytes; 4]; 2] {
        let pairs = |side: usize| &self.rows[side][2..].as_chunks::<2>().0[..count];
        let [a, b, c, d] = [pairs(0), pairs(1), pairs(2), pairs(3)];
        move |at| [[&a[at][0], &b[at][0], &c[at][0], &d[at][0]], [&a[at][1], &b[at][1], &c[at][1], &d[at][1]]]
    }
}

/// As many words of a row as fit a vector, from word `lane` on.
#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, row: &RowBytes, lane: usize) -> S::u64s {
    S::u8s::from_slice(simd, &row[8 * lane..8 * (lane + S::u64s::LEN)]).bitcast()
}

#[inline(always)]
pub(super) fn store<S: Simd>(words: S::u64s, row: &mut Row, lane: usize) {
    words.store_slice(&mut row[lane..lane + S::u64s::LEN]);
}

/// One vector of a window's row.
#[inline(always)]
pub(super) fn band<S: Simd, const KIND: u8>(
    simd: S,
    [west, own, east, wrapped]: [&RowBytes; 4],
    lane: usize,
) -> Band<S::u64s> {
    const FIRST_BYTE: Row = [0xff, 0, 0, 0, 0, 0, 0, 0];
    const LAST_BYTE: Row = [0, 0, 0, 0, 0, 0, 0, 0xff << 56];
    let cells = load(simd, own, lane);
    if KIND == PACKED {
        return Band::of(cells);
    }
    let mut west = load(simd, west, lane);
    let mut east = load(simd, east, lane);
    if KIND == FIRST && lane == 0 {
        west = choose(simd, &FIRST_BYTE, lane, load(simd, wrapped, lane) << 1, west);
    }
    if KIND == LAST && lane + S::u64s::LEN == LANES {
        east = choose(simd, &LAST_BYTE, lane, load(simd, wrapped, lane) >> 1, east);
    }
    Band::between(west, cells, east)
}

/// The bytes of `set` where `mask` has them set, and those of `clear` elsewhere.
#[inline(always)]
fn choose<S: Simd>(simd: S, mask: &Row, lane: usize, set: S::u64s, clear: S::u64s) -> S::u64s {
    let mask: S::u8s = load(simd, bytemuck::must_cast_ref(mask), lane).bitcast();
    (set.bitcast::<S::u8s>() & mask | clear.bitcast::<S::u8s>() & !mask).bitcast()
}
