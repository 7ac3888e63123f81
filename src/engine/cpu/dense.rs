//! The kernel for busy tiles.
//!
//! A batch is 64 stacks of tiles side by side. It is dealt into [`Layout::Interleaved`] columns, stepped in the L2 cache
//! on a trapezoid, and gathered back. A stack's halo is the stack beside it, so nearly every bit does useful work.

use super::pass::{Pass, Target};
use super::schedule::{Batch, STACKS, Stack, tallest_stack};
use super::tiles::{Block, Changes, DEPTH, SIDE, span_of};
use crate::engine::program::{Columns, Layout, WAYS, Words};
use crate::engine::stencil::{LANES, Row};
use crate::engine::tile_map::{Place, Slot};
use crate::engine::transpose::{copy_transposed, exchange};
use crate::geom::bit_range;
use fearless_simd::{dispatch, prelude::*, u64x8};
use std::ops::Range;

/// The most generations in a pass of this kernel. A gap between stacks has room for a halo of 32.
pub const MOST_DEPTH: usize = 2 * DEPTH;
/// A world that is no larger stays in the cache from one pass to the next.
const CACHED_BYTES: f64 = 3e6;
const TILE_ROWS: usize = SIDE as usize;

fn scratch_rows(planes: usize) -> usize {
    tallest_stack(planes) * TILE_ROWS + 2 * MOST_DEPTH
}

pub fn scratch(planes: usize) -> Columns {
    Columns::interleaved(planes, scratch_rows(planes))
}

pub fn scratch_bytes(planes: usize) -> usize {
    Columns::interleaved_bytes(planes, scratch_rows(planes))
}

/// What is loaded into a batch's columns.
#[derive(Clone, Copy)]
enum Layer {
    Plane(usize),
    ColumnFlags,
    RowFlags,
}

/// Steps a batch, and returns the number of cells that it stepped. `targets` has an entry for each tile, row by row.
/// Meanwhile it prefetches the tiles of the `next` batch.
pub fn step(
    pass: &Pass,
    batch: &Batch,
    next: Option<&Batch>,
    targets: &mut [Option<Target>],
    columns: &mut Columns,
) -> usize {
    let layout = columns.layout;
    for (plane, words) in columns.planes.iter_mut().enumerate() {
        load(pass, batch, Layer::Plane(plane), layout, words);
    }
    if batch.is_flagged {
        for (layer, words) in [Layer::ColumnFlags, Layer::RowFlags].into_iter().zip(columns.flags()) {
            load(pass, batch, layer, layout, words);
        }
    }
    if pass.tiles.bytes() > CACHED_BYTES {
        let written = targets.iter().flatten().flat_map(|target| target.cells.iter().map(|block| &block[..]));
        let read = next.into_iter().flat_map(|next| blocks_read(pass, next));
        columns.prefetcher.start(written.chain(read), pass.depth * WAYS * batch.height);
    }
    for done in 0..pass.depth {
        let reach = pass.depth - done - 1;
        let rows = MOST_DEPTH - reach..MOST_DEPTH + batch.height * TILE_ROWS + reach;
        pass.program(batch.is_flagged, done).step(columns, rows, u64::MAX, done == 0);
    }
    for (plane, words) in columns.planes.iter_mut().enumerate() {
        for (level, targets) in targets.chunks_mut(STACKS).enumerate() {
            let top = MOST_DEPTH + level * TILE_ROWS;
            dispatch!(pass.level, simd => interleave(simd, layout, words, top..top + TILE_ROWS));
            for (column, targets) in targets.as_chunks_mut().0.iter_mut().enumerate() {
                let rows = &words.rows()[layout.at(column, top)..][..TILE_ROWS];
                dispatch!(pass.level, simd => store(simd, pass, rows, plane, targets));
            }
        }
    }
    targets.iter().flatten().count() * TILE_ROWS * TILE_ROWS
}

/// The rows that a pass needs of the tiles that are `level` below the top of a batch.
fn rows_read(pass: &Pass, batch: &Batch, level: i64) -> Range<usize> {
    let halo = pass.depth.next_multiple_of(LANES);
    match level {
        -1 => TILE_ROWS - halo..TILE_ROWS,
        _ if level == batch.height as i64 => 0..halo,
        _ => 0..TILE_ROWS,
    }
}

/// The cells that a batch reads straight from tiles.
fn blocks_read<'a>(pass: &'a Pass, batch: &'a Batch) -> impl Iterator<Item = &'a [u64]> {
    (-1..).zip(batch.slots(pass.tiles)).flat_map(move |(level, slots)| {
        let rows = rows_read(pass, batch, level);
        let blocks = slots.as_flattened().iter().flatten().flat_map(|&slot| pass.tiles.cells(slot));
        blocks.map(move |block| &block[rows.clone()])
    })
}

/// Fills `words` with a batch and its halo.
fn load(pass: &Pass, batch: &Batch, layer: Layer, layout: Layout, words: &mut Words) {
    let mut spares = [[0; TILE_ROWS]; LANES];
    for (level, slots) in (-1..).zip(batch.slots(pass.tiles)) {
        let rows = rows_read(pass, batch, level);
        let top = (MOST_DEPTH as i64 + level * SIDE + rows.start as i64) as usize;
        for column in 0..WAYS {
            let mut blocks = [&[0; TILE_ROWS]; LANES];
            for ((block, at), spare) in blocks.iter_mut().zip(column * LANES..).zip(&mut spares) {
                *block = match (layer, batch.stacks[at], slots[at]) {
                    (Layer::Plane(plane), Stack::Tiles(_), [Some(slot), _]) => &pass.tiles.cells(slot)[plane],
                    (_, stack, slots) => fetch(pass, stack.places(level), slots, layer, rows.clone(), spare),
                };
            }
            let squares = words.rows()[layout.at(column, top)..][..rows.len()].as_chunks_mut::<LANES>().0;
            dispatch!(pass.level, simd => for (at, square) in (rows.start / LANES..TILE_ROWS / LANES).zip(squares) {
                copy_transposed(simd, blocks.map(|block| &block.as_chunks().0[at]), square.each_mut());
            });
        }
        dispatch!(pass.level, simd => interleave(simd, layout, words, top..top + rows.len()));
    }
}

/// Puts together at least `rows` of one of a batch's tiles, from the places that it shows.
fn fetch<'a>(
    pass: &Pass,
    places: [Option<(Place, u64)>; 2],
    slots: [Option<Slot>; 2],
    layer: Layer,
    rows: Range<usize>,
    block: &'a mut Block,
) -> &'a Block {
    block.fill(0);
    for (shown, slot) in places.into_iter().zip(slots) {
        let Some((place, columns)) = shown else { continue };
        let span = span_of(place);
        let cells: &Block = match (layer, slot) {
            (Layer::Plane(plane), Some(slot)) => &pass.tiles.cells(slot)[plane],
            (Layer::Plane(plane), None) => &pass.tiles.unfolded(place, plane, rows.clone(), pass.depth),
            (Layer::ColumnFlags, _) => &[pass.tiles.column_flags(span.left); TILE_ROWS],
            (Layer::RowFlags, _) => &std::array::from_fn(|y| pass.tiles.row_flags(span.top + y as i64)),
        };
        block[rows.clone()].iter_mut().zip(&cells[rows.clone()]).for_each(|(word, cells)| *word |= cells & columns);
    }
    block
}

/// Exchanges bit `i` of each byte in column `j` with bit `j` of that byte in column `i`. Twice undoes it.
#[inline(always)]
fn interleave<S: Simd>(simd: S, layout: Layout, words: &mut Words, rows: Range<usize>) {
    let spans: [Range<usize>; WAYS] =
        std::array::from_fn(|column| layout.at(column, rows.start) * LANES..layout.at(column, rows.end) * LANES);
    let mut columns =
        words.get_disjoint_mut(spans).expect("columns lie apart").map(|column| &mut column[..rows.len() * LANES]);
    for at in (0..rows.len() * LANES / S::u64s::LEN).map(|at| at * S::u64s::LEN) {
        let mut vectors = [S::u64s::splat(simd, 0); WAYS];
        for (vector, column) in vectors.iter_mut().zip(&columns) {
            *vector = S::u64s::from_slice(simd, &column[at..at + S::u64s::LEN]);
        }
        exchange::<_, 1>(&mut vectors, S::u64s::splat(simd, 0x5555_5555_5555_5555));
        exchange::<_, 2>(&mut vectors, S::u64s::splat(simd, 0x3333_3333_3333_3333));
        exchange::<_, 4>(&mut vectors, S::u64s::splat(simd, 0x0f0f_0f0f_0f0f_0f0f));
        for (vector, column) in vectors.iter().zip(&mut columns) {
            vector.store_slice(&mut column[at..at + S::u64s::LEN]);
        }
    }
}

/// Puts the lanes of some rows in one plane of their tiles, and notes what has changed in them.
#[inline(always)]
fn store<S: Simd>(simd: S, pass: &Pass, rows: &[Row], plane: usize, targets: &mut [Option<Target>; LANES]) {
    let mut unwanted: [Option<Block>; LANES] = [None; LANES];
    let mut unwanted = unwanted.iter_mut();
    let mut blocks = targets.each_mut().map(|target| match target {
        Some(target) => &mut target.cells[plane],
        None => unwanted.next().expect("there is one for each lane").insert([0; TILE_ROWS]),
    });
    for (at, square) in rows[..TILE_ROWS].as_chunks::<LANES>().0.iter().enumerate() {
        copy_transposed(simd, square.each_ref(), blocks.each_mut().map(|block| &mut block.as_chunks_mut().0[at]));
    }
    for target in targets.iter_mut().flatten() {
        let new = &mut target.cells[plane];
        if pass.tiles.pieces[target.slot as usize].is_some() {
            let inside = span_of(pass.tiles.map[target.slot].place).meet(&pass.tiles.grid.span());
            new.iter_mut().for_each(|row| *row &= bit_range(0, inside.width()));
            new[inside.height() as usize..].fill(0);
        }
        if pass.is_watched {
            note_changes(simd, &pass.tiles.cells(target.slot)[plane], new, target.changes);
        }
    }
}

#[inline(always)]
fn note_changes<S: Simd>(simd: S, old: &Block, new: &Block, changes: &mut Changes) {
    let west = bit_range(0, DEPTH as i64) as u32;
    let east = west.reverse_bits();
    for (at, (old, new)) in old.as_chunks::<LANES>().0.iter().zip(new.as_chunks::<LANES>().0).enumerate() {
        let change = u64x8::from_slice(simd, old) ^ u64x8::from_slice(simd, new);
        let (upper, lower) = change.split();
        let left = upper.narrow(lower);
        let right = (upper >> 32).narrow(lower >> 32);
        for (rows, seen) in
            changes.iter_mut().zip([left & west, left | right & west, left & east | right, right & east])
        {
            *rows |= (!seen.simd_eq(0).to_bitmask() & 0xff) << (at * LANES);
        }
    }
}
