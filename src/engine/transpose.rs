//! Turning matrices of words, and of bits, about their diagonals.

use super::stencil::{LANES, Row, Word};
use fearless_simd::{prelude::*, u64x2, u64x4, u64x8};

#[inline(always)]
fn transpose_quarter<S: Simd>(a: u64x4<S>, b: u64x4<S>, c: u64x4<S>, d: u64x4<S>) -> [u64x4<S>; 4] {
    let (p, q) = a.interleave(b);
    let (r, s) = c.interleave(d);
    let p = p.split();
    let q = q.split();
    let r = r.split();
    let s = s.split();
    [p.0.combine(r.0), p.1.combine(r.1), q.0.combine(s.0), q.1.combine(s.1)]
}

/// In registers.
#[inline(always)]
pub fn transpose<S: Simd>(mut v: [u64x8<S>; 8]) -> [u64x8<S>; 8] {
    if S::u64s::LEN < 8 {
        let [a, b, c, d, e, f, g, h] = v;
        let [a, b, c, d, e, f, g, h] =
            [a.split(), b.split(), c.split(), d.split(), e.split(), f.split(), g.split(), h.split()];
        let nw = transpose_quarter(a.0, b.0, c.0, d.0);
        let ne = transpose_quarter(e.0, f.0, g.0, h.0);
        let sw = transpose_quarter(a.1, b.1, c.1, d.1);
        let se = transpose_quarter(e.1, f.1, g.1, h.1);
        for row in 0..4 {
            (v[row], v[row + 4]) = (nw[row].combine(ne[row]), sw[row].combine(se[row]));
        }
        return v;
    }
    for _ in 0..3 {
        let [(a, b), (c, d), (e, f), (g, h)] =
            [v[0].interleave(v[4]), v[1].interleave(v[5]), v[2].interleave(v[6]), v[3].interleave(v[7])];
        v = [a, b, c, d, e, f, g, h];
    }
    v
}

/// From memory to memory. Narrow vectors go a few words at a time, since the whole would not fit their registers.
#[inline(always)]
pub fn copy_transposed<S: Simd>(simd: S, from: [&Row; LANES], mut to: [&mut Row; LANES]) {
    if S::u64s::LEN == LANES {
        let mut square = [u64x8::splat(simd, 0); LANES];
        for (words, row) in square.iter_mut().zip(from) {
            *words = u64x8::from_slice(simd, row);
        }
        for (words, row) in transpose(square).iter().zip(to) {
            words.store_slice(row);
        }
        return;
    }
    for (x, [upper, lower]) in (0..).step_by(2).zip(to.as_chunks_mut::<2>().0) {
        for (y, [a, b, c, d]) in (0..).step_by(4).zip(from.as_chunks::<4>().0) {
            let (ab_low, ab_high) =
                u64x2::from_slice(simd, &a[x..x + 2]).interleave(u64x2::from_slice(simd, &b[x..x + 2]));
            let (cd_low, cd_high) =
                u64x2::from_slice(simd, &c[x..x + 2]).interleave(u64x2::from_slice(simd, &d[x..x + 2]));
            ab_low.combine(cd_low).store_slice(&mut upper[y..y + 4]);
            ab_high.combine(cd_high).store_slice(&mut lower[y..y + 4]);
        }
    }
}

/// Of each two vectors that are `DISTANCE` apart, the second's bits in `mask` change places with the first's other bits.
#[inline(always)]
pub fn exchange<W: Word, const DISTANCE: usize>(vectors: &mut [W], mask: W) {
    for pair in 0..vectors.len() / 2 {
        let first = pair / DISTANCE * 2 * DISTANCE + pair % DISTANCE;
        let change = (vectors[first] >> DISTANCE as u32 ^ vectors[first + DISTANCE]) & mask;
        vectors[first] = vectors[first] ^ change << DISTANCE as u32;
        vectors[first + DISTANCE] = vectors[first + DISTANCE] ^ change;
    }
}
