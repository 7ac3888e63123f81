//! Steps the waking quads of several arenas together.
//!
//! One soup has only a few windows in a pass, and each pass waits for the one before. Several soups make one long list of
//! windows that do not depend on each other, which keeps the vector units busy.

use super::{Arena, COLUMNS, OWN, QUADS, Window, window};
use crate::engine::stencil::{Band, Form, Stencil, in_form};
use fearless_simd::{Level, dispatch, prelude::*, u32x16, u64x8};

/// The quads that a window leaves right.
const INNER_QUADS: usize = 6;
/// The cells of a word that are within a pass's reach of the column to the west, and of that to the east.
const WEST_SIDE: u32 = 0xf0;
const EAST_SIDE: u32 = 0x0f00_0000;

/// For each quad, those below the window whose middle starts with it.
static BELOW: [u128; QUADS] = {
    let mut below = [0; QUADS];
    let mut first = 0;
    while first + INNER_QUADS < QUADS {
        below[first] = u128::MAX << (first + INNER_QUADS);
        first += 1;
    }
    below
};

/// Where a window is.
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
struct Place {
    arena: u8,
    column: u8,
    top: u8,
}

pub struct Kernel {
    stencil: Stencil,
    level: Level,
    places: Vec<Place>,
}

impl Kernel {
    pub fn new(stencil: Stencil, level: Level) -> Self {
        Kernel { stencil, level, places: Vec::new() }
    }

    /// Each arena must have [`Arena::room`] for a pass. A pass may be short, if all since the arena was cleared are as short.
    pub fn pass(&mut self, arenas: &mut [&mut Arena], generations: u64) {
        self.step(arenas, generations);
        arenas.iter_mut().for_each(|arena| std::mem::swap(&mut arena.front, &mut arena.back));
    }

    /// Writes `generations` on from the present to the back, for the quads that are awake at least. Those within a pass's
    /// reach of a change are then awake.
    pub(super) fn step(&mut self, arenas: &mut [&mut Arena], generations: u64) {
        let most = arenas.len() * COLUMNS * QUADS.div_ceil(INNER_QUADS);
        if self.places.len() <= most {
            self.places.resize(most + 1, Place::default());
        }
        let count = dispatch!(self.level, _ => cover(arenas, &mut self.places));
        let places = &self.places[..count];
        in_form!(&self.stencil, form => dispatch!(self.level, simd => step_all(simd, form, arenas, places, generations)));
    }
}

/// Covers the waking quads with windows, and puts them to sleep. Returns how many windows there are.
///
/// The list is also a queue of columns, which go to its end again while they have quads left. So no branch depends on them.
#[inline(always)]
fn cover(arenas: &mut [&mut Arena], places: &mut [Place]) -> usize {
    /// Few arenas have more waking columns than this. Listing some that are not there is quicker than finding the end.
    const AT_ONCE: usize = 6;
    let mut count = 0;
    for (index, arena) in arenas.iter_mut().enumerate() {
        let mut columns = std::mem::take(&mut arena.awake.columns);
        let mut at = count;
        count += columns.count_ones() as usize;
        loop {
            for place in &mut places[at..at + AT_ONCE] {
                *place = Place { arena: index as u8, column: columns.trailing_zeros() as u8, top: 0 };
                columns &= columns.wrapping_sub(1);
            }
            if columns == 0 {
                break;
            }
            at += AT_ONCE;
        }
    }
    let mut at = 0;
    while at < count {
        let place = places[at];
        let awake = &mut arenas[usize::from(place.arena)].awake.by_column[usize::from(place.column)];
        let quads = u128::from_le_bytes(*awake);
        let first = quads.trailing_zeros() as usize;
        let rest = quads & BELOW[first % QUADS];
        *awake = rest.to_le_bytes();
        places[at].top = first as u8 - 1;
        places[count] = place;
        count += usize::from(rest != 0);
        at += 1;
    }
    count
}

#[inline(always)]
fn step_all<S: Simd, F: Form>(simd: S, form: &F, arenas: &mut [&mut Arena], places: &[Place], generations: u64) {
    // A window's instructions wait for each other. The widest vectors come with registers enough for several at once.
    if S::u32s::LEN == 16 && F::IS_LIGHT {
        step_groups::<S, 4>(simd, form, arenas, places, generations)
    } else {
        step_groups::<S, 1>(simd, form, arenas, places, generations)
    }
}

#[inline(always)]
fn step_groups<S: Simd, const N: usize>(
    simd: S,
    form: &impl Form,
    arenas: &mut [&mut Arena],
    places: &[Place],
    generations: u64,
) {
    for first in (0..places.len()).step_by(N) {
        // A short group is filled up with its last window, which does no harm.
        let group: [Place; N] = std::array::from_fn(|at| places[(first + at).min(places.len() - 1)]);
        let mut old = [[u32x16::splat(simd, 0); 2]; N];
        for at in 0..N {
            old[at] = read(simd, arenas, group[at]);
        }
        let mut new = old;
        for _ in 0..generations {
            for rows in &mut new {
                *rows = next(form, *rows);
            }
        }
        for at in 0..N {
            write(arenas, group[at], old[at], new[at]);
        }
    }
}

#[inline(always)]
fn read<S: Simd>(simd: S, arenas: &[&mut Arena], place: Place) -> Window<S> {
    window(simd, &arenas[usize::from(place.arena)].front, place.column.into(), place.top.into())
}

/// A generation of a window.
#[inline(always)]
fn next<S: Simd>(form: &impl Form, [even, odd]: Window<S>) -> Window<S> {
    let zero = u32x16::splat(even.simd, 0);
    let even = Band::of(even);
    let odd = Band::of(odd);
    let above = odd.moved(
        #[inline(always)]
        |words| words.rotate_elements_right::<1>(),
    );
    let below = even.moved(
        #[inline(always)]
        |words| words.rotate_elements_left::<1>(),
    );
    form.next_two(zero, [&above, &even, &odd, &below])
}

/// Writes a window's middle to the back, and wakes what its changes reach.
#[inline(always)]
fn write<S: Simd>(arenas: &mut [&mut Arena], place: Place, old: Window<S>, new: Window<S>) {
    let arena = &mut *arenas[usize::from(place.arena)];
    let column = usize::from(place.column);
    let top = usize::from(place.top) % QUADS;
    assert!((1..COLUMNS - 1).contains(&column), "the rim is never stepped");
    for (words, new) in arena.back[column].iter_mut().zip(new) {
        let inner = (new & OWN).rotate_elements_left::<2>().to_array();
        words[2 * top + 2..][..2 * INNER_QUADS].copy_from_slice(&inner[..2 * INNER_QUADS]);
    }
    // Each of these lanes is a quad.
    let change: u64x8<S> = ((old[0] ^ new[0]) | (old[1] ^ new[1])).bitcast();
    // The quads that changed near the west side, at all, and near the east side, in sixteen bits each.
    let mut changed = 0;
    for (side, part) in [WEST_SIDE, OWN, EAST_SIDE].into_iter().enumerate() {
        let same = (change & (u64::from(part) << 32 | u64::from(part))).simd_eq(0).to_bitmask();
        changed |= same << (16 * side);
    }
    let changed = (!changed & 0x007e_007e_007e) << (top % 8);
    let woken = changed << 1 | changed | changed >> 1;
    let mut columns = 0;
    for side in 0..3 {
        let quads = (woken >> (16 * side)) as u16;
        arena.awake.add_at(column + side - 1, top / 8, quads);
        columns |= u32::from(quads != 0) << side;
    }
    arena.awake.columns |= columns << (column - 1);
    arena.used.add_at(column, top / 8, (changed >> 16) as u16);
    arena.used.columns |= (columns & 2) << (column - 1);
}
