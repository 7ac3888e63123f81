//! One generation of a range rule on the CPU engine's tiles. `rule::range::sums` explains the sums and their taps.
//!
//! The tiles that are awake are stepped in patches that are large beside the range, so that little of the work is
//! on their margins. A patch's running sums are made a row at a time, and only the rows within range are kept.

use super::tiles::{Block, SIDE, Tiles, bounds_of, place_of, span_of};
use crate::budget::Budget;
use crate::engine::tile_map::{MISSING, Place, Slot};
use crate::geom::{Span, bit_range};
use crate::rule::RangeRule;
use fearless_simd::{Level, dispatch, prelude::*, u8x16, u8x64, u16x16, u16x32, u32x16};
use rayon::prelude::*;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub struct Pass<'a> {
    pub tiles: &'a Tiles,
    pub odd: bool,
    pub level: Level,
    pub budget: &'a Budget,
}

/// A tile to step, and where its new cells go.
struct Job<'a> {
    place: Place,
    slot: Slot,
    cells: &'a mut [Block],
}

/// What one thread works with.
#[derive(Default)]
struct Scratch {
    /// For each row and layer of a patch with its margins, the cells that are in the layer.
    bits: Vec<u64>,
    /// The latest rows of running sums.
    sums: Vec<u32>,
    /// Where each tap is in `sums` for the present row, and its weight.
    taps: Vec<(usize, u32)>,
    /// The bounds of what has changed in each tile.
    changes: Vec<Span>,
}

/// Running sums are taken sixteen cells at a time, from a table with one of these for each layer and byte of cells. It
/// holds what the byte adds to the sixteen sums if it is their first eight cells, what it adds if it is their last eight,
/// and what it carries into the next sixteen.
type ByteSums<Lane> = [[Lane; 16]; 3];

/// In the narrowest lanes that tell all the rule's sums apart.
enum Tables {
    Bytes(Vec<ByteSums<u8>>),
    Halves(Vec<ByteSums<u16>>),
    Words(Vec<ByteSums<u32>>),
}

fn byte_sums<Lane>(rule: &RangeRule, lane: fn(i64) -> Lane) -> Vec<ByteSums<Lane>> {
    let of_byte = |value: i64, byte: u8| {
        [0, 8, -16].map(|start: i64| {
            std::array::from_fn(|at| {
                let counts = |bit: &i64| {
                    byte >> bit & 1 == 1 && start + bit <= at as i64 && (at as i64 - bit) % rule.sums.stride == 0
                };
                lane(value * (0..8).filter(counts).count() as i64)
            })
        })
    };
    rule.sums.layers.iter().flat_map(|&(_, value)| (0..=255).map(move |byte| of_byte(value, byte))).collect()
}

pub struct Counter {
    pub rule: Arc<RangeRule>,
    /// A patch is at most 2 to these powers tiles wide and tall.
    patch: (u32, u32),
    tables: Tables,
    scratches: Vec<Scratch>,
}

/// The cells around a patch that its sums read, and how they are laid out.
struct Frame {
    cells: Span,
    /// The column of the first bit of a row, which is on the tiles' lattice; and the words in a row.
    left: i64,
    words: usize,
}

/// Makes `$name` step a patch with sums of the type `$lane`, of which `$sixteen` holds sixteen and `$wide` a vector's worth.
macro_rules! patch_kernel {
    ($name:ident, $lane:ty, $sixteen:ident, $wide:ident) => {
        /// Returns false if the whole job's time ended first.
        #[inline(always)]
        fn $name<S: Simd>(
            simd: S,
            rule: &RangeRule,
            bytes: &[ByteSums<$lane>],
            pass: &Pass,
            frame: &Frame,
            jobs: &mut [Job],
            scratch: &mut Scratch,
        ) -> bool {
            const LANES: usize = 64 / size_of::<$lane>();
            let Scratch { bits, sums, taps, changes } = scratch;
            let down = rule.reach().1;
            let pitch = 64 * frame.words;
            let kept = (2 * down as usize + 2).next_power_of_two();
            sums.resize(sums.len().max(kept * pitch * size_of::<$lane>() / 4), 0);
            let sums: &mut [$lane] = bytemuck::cast_slice_mut(sums);
            let row_of = |y: i64| ((y - frame.cells.top + 1) as usize & (kept - 1)) * pitch;
            // What the sums start from makes no difference, since the taps' weights add up to 0 down each column.
            let used =
                (frame.cells.left - frame.left) as usize / 16..((frame.cells.right - frame.left) as usize).div_ceil(16);
            let mut layers = bits.chunks(frame.words);
            let spans = &rule.sums.spans[usize::from(pass.odd)];
            let mut summed = frame.cells.top;
            let mut verdicts = vec![[[0; 2]; SIDE as usize]; frame.words];
            for band in jobs.chunk_by_mut(|a, b| a.place.1 == b.place.1) {
                let top = span_of(band[0].place).top;
                for y in top..(top + SIDE).min(frame.cells.bottom - down) {
                    while summed <= y + down {
                        for (layer, (bytes, words)) in bytes.as_chunks::<256>().0.iter().zip(&mut layers).enumerate() {
                            let [own, above] =
                                [summed, summed - i64::from(layer == 0)].map(|y| row_of(y) / 16 + used.start);
                            let cells = &bytemuck::cast_slice::<u64, [u8; 2]>(words)[used.clone()];
                            let sums = Cell::from_mut(sums.as_chunks_mut::<16>().0).as_slice_of_cells();
                            let mut before = $sixteen::splat(simd, 0);
                            for ((&[first, second], own), above) in cells.iter().zip(&sums[own..]).zip(&sums[above..]) {
                                let first = &bytes[usize::from(first)];
                                let second = &bytes[usize::from(second)];
                                let running =
                                    $sixteen::from_slice(simd, &first[0]) + $sixteen::from_slice(simd, &second[1]);
                                own.set(($sixteen::from_slice(simd, &above.get()) + before + running).into());
                                before +=
                                    $sixteen::from_slice(simd, &first[2]) + $sixteen::from_slice(simd, &second[2]);
                            }
                        }
                        summed += 1;
                    }
                    for (flipped, list) in rule.sums.taps.iter().enumerate() {
                        taps.clear();
                        taps.extend(
                            list.corners
                                .iter()
                                .map(|tap| (row_of(y + tap.y).wrapping_add(tap.x as usize), tap.weight as u32)),
                        );
                        let is_chosen =
                            |x: i64| u64::from(rule.is_upside_down(&pass.tiles.grid, x, y) == (flipped == 1));
                        let chosen = (is_chosen(0) | is_chosen(1) << 1) * 0x5555_5555_5555_5555;
                        for (job, verdicts) in band.iter().zip(&mut verdicts) {
                            let x = (job.place.0 * SIDE - frame.left) as usize;
                            let mut counts = [$wide::splat(simd, 0); 64 / LANES];
                            for &(at, weight) in &*taps {
                                let row = &sums[at.wrapping_add(x)..][..64];
                                let parts = counts.iter_mut().zip(row.chunks_exact(LANES));
                                match weight {
                                    1 => {
                                        for (count, part) in parts {
                                            *count += $wide::from_slice(simd, part)
                                        }
                                    }
                                    u32::MAX => {
                                        for (count, part) in parts {
                                            *count -= $wide::from_slice(simd, part)
                                        }
                                    }
                                    _ => {
                                        for (count, part) in parts {
                                            *count += $wide::from_slice(simd, part) * weight as $lane
                                        }
                                    }
                                }
                            }
                            for (verdict, spans) in verdicts[(y - top) as usize].iter_mut().zip(spans) {
                                let mut cells = 0;
                                for &(first, last) in spans {
                                    for (part, &count) in counts.iter().enumerate() {
                                        cells |= (count - first as $lane).simd_le((last - first) as $lane).to_bitmask()
                                            << (part * LANES);
                                    }
                                }
                                *verdict = *verdict & !chosen | cells & chosen;
                            }
                        }
                    }
                }
                for (job, verdicts) in band.iter_mut().zip(&verdicts) {
                    changes.push(job.apply(pass.tiles, verdicts, rule.states()));
                }
                if pass.budget.is_spent() {
                    return false;
                }
            }
            true
        }
    };
}

patch_kernel!(step_bytes, u8, u8x16, u8x64);
patch_kernel!(step_halves, u16, u16x16, u16x32);
patch_kernel!(step_words, u32, u32x16, u32x16);

impl Job<'_> {
    /// Makes the new cells, given for each row those that would be born and those that would survive. Returns the
    /// bounds of what has changed.
    #[inline(always)]
    fn apply(&mut self, tiles: &Tiles, verdicts: &[[u64; 2]; SIDE as usize], states: u16) -> Span {
        let old = tiles.cells(self.slot);
        let tile = span_of(self.place);
        let inside = tile.meet(&tiles.grid.span());
        let mut lives = tiles.occupied_rows(self.slot, old.len());
        let mut counting = [0; SIDE as usize];
        let mut changed = [0; SIDE as usize];
        let mut dying = [0; SIDE as usize];
        let mut last = [u64::MAX; SIDE as usize];
        for (bit, plane) in old.iter().enumerate() {
            // No state is above the last, so its set bits identify it.
            let is_high = if bit > 0 { u64::MAX } else { 0 };
            let is_unset = if (states - 1) >> bit & 1 == 0 { u64::MAX } else { 0 };
            for y in 0..SIDE as usize {
                dying[y] |= plane[y] & is_high;
                last[y] &= plane[y] | is_unset;
            }
        }
        let columns = bit_range(0, inside.width());
        for y in 0..SIDE as usize {
            let occupied = lives[y];
            let [born, survives] = verdicts[y];
            lives[y] = (born & !occupied | survives & occupied & !dying[y]) & columns;
            counting[y] = occupied & !lives[y] & !last[y];
        }
        lives[inside.height() as usize..].fill(0);
        let mut carry = [u64::MAX; SIDE as usize];
        for (new, old) in self.cells.iter_mut().zip(old) {
            for y in 0..SIDE as usize {
                new[y] = (old[y] ^ carry[y]) & counting[y] | std::mem::take(&mut lives[y]);
                carry[y] &= old[y];
                changed[y] |= new[y] ^ old[y];
            }
        }
        bounds_of(&changed).moved(tile.left, tile.top)
    }
}

impl Frame {
    fn around(jobs: &[Job], rule: &RangeRule, tiles: &Tiles) -> Frame {
        let patch = jobs.iter().map(|job| span_of(job.place)).reduce(Span::join).expect("a patch has a tile");
        let (across, down) = rule.reach();
        let Span { left, top, right, bottom } = patch.meet(&tiles.grid.span());
        let cells = Span {
            left: left - across - rule.sums.stride,
            top: top - down,
            right: right + across,
            bottom: bottom + down,
        };
        let left = cells.left.div_euclid(SIDE) * SIDE;
        Frame { cells, left, words: ((patch.right + across - left) / SIDE + 2) as usize }
    }

    /// Fills `bits` with each layer of each row.
    #[inline(always)]
    fn gather(&self, rule: &RangeRule, tiles: &Tiles, bits: &mut Vec<u64>) {
        let layers = &rule.sums.layers;
        let mut picked = [0; SIDE as usize];
        let pitch = layers.len() * self.words;
        bits.clear();
        bits.resize(pitch * self.cells.height() as usize, 0);
        for piece in tiles.grid.cover(self.cells, (SIDE, SIDE)) {
            let slot = tiles.map.slot_at(place_of(piece.source));
            let at = (piece.span.left - self.left) as usize;
            let (u, v) = (piece.source.0 & 63, piece.source.1 as usize & 63);
            for (layer, (states, _)) in layers.iter().enumerate().filter(|_| slot != MISSING) {
                let cells = match tiles.cells(slot) {
                    [alive] => alive,
                    planes => in_states(planes, states, &mut picked),
                };
                let first = (piece.span.top - self.cells.top) as usize * pitch + layer * self.words + at / 64;
                for (row, cells) in bits[first..].chunks_mut(pitch).zip(&cells[v..v + piece.span.height() as usize]) {
                    let wide = u128::from(cells >> u & bit_range(0, piece.span.width())) << (at % 64);
                    row[0] |= (wide as u64).to_le();
                    row[1] |= ((wide >> 64) as u64).to_le();
                }
            }
        }
    }
}

#[inline(always)]
fn in_states<'a>(planes: &[Block], states: &[u8], picked: &'a mut Block) -> &'a Block {
    picked.fill(0);
    for state in states {
        let mut alike = [u64::MAX; SIDE as usize];
        for (bit, plane) in planes.iter().enumerate() {
            let unless = if state >> bit & 1 == 0 { u64::MAX } else { 0 };
            alike.iter_mut().zip(plane).for_each(|(alike, row)| *alike &= row ^ unless);
        }
        picked.iter_mut().zip(alike).for_each(|(picked, alike)| *picked |= alike);
    }
    picked
}

impl Counter {
    /// `budget` is for the threads' sums.
    pub fn new(rule: Arc<RangeRule>, budget: Budget, threads: usize) -> Counter {
        let sums = &rule.sums;
        let (across, down) = rule.reach();
        let tables = match sums.limits.1 - sums.limits.0 {
            ..=0xff => Tables::Bytes(byte_sums(&rule, |sum| sum as u8)),
            0x100..=0xffff => Tables::Halves(byte_sums(&rule, |sum| sum as u16)),
            _ => Tables::Words(byte_sums(&rule, |sum| sum as u32)),
        };
        let patch = match across {
            ..=16 => (3, 2),
            17..=128 => (4, 3),
            _ => (5, 5),
        };
        let desk_bytes = 4.0 * ((SIDE << patch.0) + 2 * across) as f64 * (4 * down) as f64;
        let threads = (1..=threads).rfind(|&threads| budget.fits(threads as f64 * desk_bytes)).unwrap_or(1);
        Counter { patch, tables, scratches: (0..threads).map(|_| Scratch::default()).collect(), rule }
    }

    /// The bounds of what the last pass changed in each tile.
    pub fn changes(&self) -> impl Iterator<Item = Span> {
        self.scratches.iter().flat_map(|scratch| &scratch.changes).copied().filter(|cells| !cells.is_empty())
    }

    /// Steps the tiles in `work`, which ascend, into `back`. Returns false if the whole job's time ended first.
    pub fn step(
        &mut self,
        pass: &Pass,
        work: &[Slot],
        mut back: &mut [Block],
        pool: Option<&rayon::ThreadPool>,
    ) -> bool {
        let Counter { rule, patch, tables, scratches } = self;
        let planes = pass.tiles.planes;
        let mut passed = 0;
        let job = |&slot: &Slot| {
            let skipped = (slot as usize - std::mem::replace(&mut passed, slot as usize + 1)) * planes;
            let cells = &mut back.split_off_mut(..skipped + planes).expect("slots ascend")[skipped..];
            Job { place: pass.tiles.map[slot].place, slot, cells }
        };
        let mut jobs = work.iter().map(job).collect::<Vec<Job>>();
        let patch_of = |job: &Job| (job.place.1 >> patch.1, job.place.0 >> patch.0);
        jobs.sort_unstable_by_key(|job| (patch_of(job), job.place.1, job.place.0));
        let patches = std::sync::Mutex::new(jobs.chunk_by_mut(|a, b| patch_of(a) == patch_of(b)));
        let unfinished = AtomicBool::new(false);
        let serve = |scratch: &mut Scratch| {
            scratch.changes.clear();
            while let Some(jobs) = patches.lock().ok().and_then(|mut patches| patches.next()) {
                let frame = Frame::around(jobs, rule, pass.tiles);
                let is_done = dispatch!(pass.level, simd => {
                    frame.gather(rule, pass.tiles, &mut scratch.bits);
                    match &*tables {
                        Tables::Bytes(bytes) => step_bytes(simd, rule, bytes, pass, &frame, jobs, scratch),
                        Tables::Halves(bytes) => step_halves(simd, rule, bytes, pass, &frame, jobs, scratch),
                        Tables::Words(bytes) => step_words(simd, rule, bytes, pass, &frame, jobs, scratch),
                    }
                });
                if !is_done {
                    unfinished.store(true, Ordering::Relaxed);
                    break;
                }
            }
        };
        match pool.filter(|_| work.len() > 2 * super::TILES_PER_THREAD) {
            Some(pool) => pool.install(|| scratches.par_iter_mut().for_each(serve)),
            None => scratches.iter_mut().for_each(serve),
        }
        !unfinished.into_inner()
    }
}
