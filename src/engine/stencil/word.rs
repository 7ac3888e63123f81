//! A vector of cells, and the adders on it.
//!
//! AVX-512 does any function of three words in one instruction. The compiler finds few of those in an adder, whose gates
//! share their inputs, so they are asked for by name.

use crate::rule::life::{self, Line, Operators, Sum};
use fearless_simd::{ExtractToken, prelude::*};
use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

/// Functions of three bits. Bit `4a + 2b + c` of each is its value.
const ODD: i32 = 0x96;
const MOST: i32 = 0xe8;
const MIXED: i32 = 0x7e;

/// Cells side by side, the leftmost in bit 0.
pub trait Word:
    Copy
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// A function of three words, if that is one instruction.
    fn fused<const TABLE: i32>(a: Self, b: Self, c: Self) -> Option<Self>;
}

impl<S: Simd, W> Word for W
where
    W: ExtractToken<S = S>
        + SimdBase<S>
        + BitAnd<Output = W>
        + BitOr<Output = W>
        + BitXor<Output = W>
        + Not<Output = W>
        + Shl<u32, Output = W>
        + Shr<u32, Output = W>,
{
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn fused<const TABLE: i32>(a: W, b: W, c: W) -> Option<W> {
        use fearless_simd::u8x64;
        use std::arch::x86_64::{__m512i, _mm512_ternarylogic_epi64};
        fearless_simd::kernel!(
            #[inline(always)]
            fn ternary<const TABLE: i32>(avx512: Avx512, a: __m512i, b: __m512i, c: __m512i) -> __m512i {
                _mm512_ternarylogic_epi64::<TABLE>(a, b, c)
            }
        );
        if const { size_of::<W>() != size_of::<__m512i>() } {
            return None;
        }
        let avx512 = a.token().level().as_avx512()?;
        let first = u8x64::from_slice(avx512, a.to_bytes().as_slice());
        let second = u8x64::from_slice(avx512, b.to_bytes().as_slice());
        let third = u8x64::from_slice(avx512, c.to_bytes().as_slice());
        let result: u8x64<_> = ternary::<TABLE>(avx512, first.into(), second.into(), third.into()).simd_into(avx512);
        Some(W::from_bytes(W::ByteVector::from_slice(a.token(), result.as_slice())))
    }

    #[cfg(not(target_arch = "x86_64"))]
    #[inline(always)]
    fn fused<const TABLE: i32>(_: W, _: W, _: W) -> Option<W> {
        None
    }
}

/// See [`life::line`].
#[inline(always)]
pub fn line<W: Word>(first: W, middle: W, last: W) -> Line<W> {
    let mut line = life::line(&mut Operators, first, middle, last);
    line.all.ones = W::fused::<ODD>(first, middle, last).unwrap_or(line.all.ones);
    line.all.twos = W::fused::<MOST>(first, middle, last).unwrap_or(line.all.twos);
    line
}

/// Life's next state in seven instructions, where there are such. The last three came from a search, and have no meaning
/// of their own.
#[inline(always)]
pub fn fused_life<W: Word>(above: Sum<W>, own: Line<W>, below: Sum<W>) -> Option<W> {
    let ones = W::fused::<ODD>(above.ones, own.all.ones, below.ones)?;
    let carry = W::fused::<MOST>(above.ones, own.all.ones, below.ones)?;
    let mixed_twos = W::fused::<MIXED>(above.twos, own.all.twos, below.twos)?;
    let odd_twos = W::fused::<ODD>(above.twos, own.all.twos, below.twos)?;
    let p = W::fused::<0x38>(carry, mixed_twos, odd_twos)?;
    let q = W::fused::<0x82>(carry, odd_twos, own.middle)?;
    W::fused::<0x42>(ones, p, q)
}

/// See [`life::next`].
#[inline(always)]
pub fn life<W: Word>(above: Sum<W>, own: Line<W>, below: Sum<W>) -> W {
    fused_life(above, own, below).unwrap_or(life::next(&mut Operators, above, own, below))
}
