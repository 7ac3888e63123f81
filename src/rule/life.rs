//! Life in 19 gates, written once over any logic: a circuit builder, or a CPU's vector registers.

/// Bitwise gates on some kind of word.
pub trait Logic<W: Copy> {
    fn and(&mut self, a: W, b: W) -> W;
    fn or(&mut self, a: W, b: W) -> W;
    fn xor(&mut self, a: W, b: W) -> W;
}

/// Logic on any type with Rust's bit operators.
pub struct Operators;

impl<W> Logic<W> for Operators
where
    W: Copy + std::ops::BitAnd<Output = W> + std::ops::BitOr<Output = W> + std::ops::BitXor<Output = W>,
{
    #[inline(always)]
    fn and(&mut self, a: W, b: W) -> W {
        a & b
    }
    #[inline(always)]
    fn or(&mut self, a: W, b: W) -> W {
        a | b
    }
    #[inline(always)]
    fn xor(&mut self, a: W, b: W) -> W {
        a ^ b
    }
}

/// A sum from 0 to 3 in every bit position.
#[derive(Clone, Copy)]
pub struct Sum<W> {
    pub ones: W,
    pub twos: W,
}

/// Three cells in a line, added up with and without the middle one.
#[derive(Clone, Copy)]
pub struct Line<W> {
    pub middle: W,
    pub ends: Sum<W>,
    pub all: Sum<W>,
}

#[inline(always)]
pub fn line<W: Copy>(g: &mut impl Logic<W>, first: W, middle: W, last: W) -> Line<W> {
    let ends = Sum { ones: g.xor(first, last), twos: g.and(first, last) };
    let carry = g.and(ends.ones, middle);
    Line { middle, ends, all: Sum { ones: g.xor(ends.ones, middle), twos: g.or(ends.twos, carry) } }
}

/// The next state of the middle cell of `own`, from the sums of the lines on either side of it.
#[inline(always)]
pub fn next<W: Copy>(g: &mut impl Logic<W>, before: Sum<W>, own: Line<W>, after: Sum<W>) -> W {
    let Sum { ones, twos: carry } = line(g, before.ones, own.ends.ones, after.ones).all;
    // Two or three neighbours means that exactly one of the four twos is set.
    let near = g.xor(carry, own.ends.twos);
    let far = g.xor(before.twos, after.twos);
    let odd = g.xor(near, far);
    let near = g.or(carry, own.ends.twos);
    let far = g.or(before.twos, after.twos);
    let one_side = g.xor(near, far);
    let enough = g.or(ones, own.middle);
    let exactly_one = g.and(odd, one_side);
    g.and(enough, exactly_one)
}
