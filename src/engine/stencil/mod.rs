//! A *stencil* is a two-state rule of the 3×3 square, in the form that the CPU's vector code runs.
//!
//! The code is fixed, and the table is data: it is written as a sum of products, and each product's factor is picked
//! from a few words that are worked out beforehand. Picking is a load, which a CPU overlaps with its logic.

mod letters;
mod window;
pub mod word;

pub use window::Window;
pub use word::Word;

use crate::rule::life::{Line, Sum};
use crate::rule::{CENTRE, MapRule, Neighbourhood, TruthTable};
use fearless_simd::{Level, dispatch, prelude::*};
use letters::Letters;
use std::cell::RefCell;
use std::ops::Range;
use window::{INNER, LAST, PACKED, band, by_kind, store};

/// How many words lie side by side in a row.
pub const LANES: usize = 8;
pub type Row = [u64; LANES];

/// A row that starts on a cache line.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct AlignedRow(Row);

/// A row of cells with all that a form may want to know of it. What a form does not use is never computed.
#[derive(Clone, Copy)]
pub struct Band<W> {
    west: W,
    east: W,
    line: Line<W>,
}

impl<W: Word> Band<W> {
    #[inline(always)]
    pub fn of(cells: W) -> Self {
        Self::between(cells << 1, cells, cells >> 1)
    }

    #[inline(always)]
    fn between(west: W, cells: W, east: W) -> Self {
        Band { west, east, line: word::line(west, cells, east) }
    }

    /// The same band with each of its words moved to other lanes.
    #[inline(always)]
    pub fn moved(&self, to: impl Fn(W) -> W) -> Self {
        let Line { middle, ends, all } = self.line;
        let ends = Sum { ones: to(ends.ones), twos: to(ends.twos) };
        let all = Sum { ones: to(all.ones), twos: to(all.twos) };
        Band { west: to(self.west), east: to(self.east), line: Line { middle: to(middle), ends, all } }
    }

    /// The sum of those of the three cells that are in `mask`, whose bit 2 is the west one.
    #[inline(always)]
    fn sum(&self, mask: usize, zero: W) -> Sum<W> {
        if mask & 7 == 7 {
            return self.line.all;
        }
        let west = if mask & 4 == 0 { zero } else { self.west };
        let middle = if mask & 2 == 0 { zero } else { self.line.middle };
        word::line(west, middle, if mask & 1 == 0 { zero } else { self.east }).all
    }
}

/// One way to work out a table.
pub trait Form: Clone {
    /// Whether it takes few instructions and registers.
    const IS_LIGHT: bool = false;

    /// The next state of the cells of `own`.
    fn next<W: Word>(&self, zero: W, above: &Band<W>, own: &Band<W>, below: &Band<W>) -> W;

    /// The next states of the middle two of four rows.
    #[inline(always)]
    fn next_two<W: Word>(&self, zero: W, [a, b, c, d]: [&Band<W>; 4]) -> [W; 2] {
        [self.next(zero, a, b, c), self.next(zero, b, c, d)]
    }
}

#[derive(Clone)]
pub struct Life;

impl Form for Life {
    const IS_LIGHT: bool = true;

    #[inline(always)]
    fn next<W: Word>(&self, _: W, above: &Band<W>, own: &Band<W>, below: &Band<W>) -> W {
        word::life(above.line.all, own.line, below.line.all)
    }

    /// The rows share four gates, which leaves 17 for each. The circuit came from a search, so its steps have no
    /// meaning of their own. AVX-512 has a shorter one.
    #[inline(always)]
    fn next_two<W: Word>(&self, zero: W, [a, b, c, d]: [&Band<W>; 4]) -> [W; 2] {
        if word::fused_life(a.line.all, b.line, c.line.all).is_some() {
            return [self.next(zero, a, b, c), self.next(zero, b, c, d)];
        }
        let upper = b.line.all;
        let lower = c.line.all;
        let mut next = [b.line.middle, c.line.middle];
        let ones = upper.ones ^ lower.ones;
        let twos = upper.twos ^ lower.twos;
        let fours = upper.twos & lower.twos;
        for (cells, third) in next.iter_mut().zip([a.line.all, d.line.all]) {
            let odd = ones ^ third.ones;
            let p = (upper.ones ^ odd) | ones;
            let q = p | (upper.ones ^ twos);
            *cells = (odd | *cells) & !(twos ^ third.twos ^ p) & (fours ^ q);
        }
        next
    }
}

/// Turns a function's values into the factors of its products: entry `i` is then the factor of the variables in `i`.
pub fn into_factors(values: &mut [u8]) {
    for variable in (0..values.len().ilog2()).map(|bit| 1 << bit) {
        (0..values.len()).filter(|at| at & variable != 0).for_each(|at| values[at] ^= values[at ^ variable]);
    }
}

/// The sum of the eight products of three variables, each with the factor that it picks. `N` is a power of two.
#[inline(always)]
fn products<W: Word, const N: usize>(factors: &[W; N], picks: &[u8; 8], [a, b, c]: [W; 3]) -> W {
    let mut pairs = [a; 4];
    for (pair, picks) in pairs.iter_mut().zip(picks.as_chunks::<2>().0) {
        *pair = factors[usize::from(picks[0]) % N] ^ (a & factors[usize::from(picks[1]) % N]);
    }
    pairs[0] ^ (b & pairs[1]) ^ (c & (pairs[2] ^ (b & pairs[3])))
}

/// Every function of two cells. Bit `a + 2b` of its index is its value.
#[inline(always)]
fn functions_of<W: Word>(zero: W, a: W, b: W) -> [W; 16] {
    let mut all =
        [zero, !(a | b), a & !b, !b, b & !a, !a, a ^ b, !(a & b), zero, zero, zero, zero, zero, zero, zero, zero];
    for index in 8..16 {
        all[index] = !all[15 - index];
    }
    all
}

/// The index in [`functions_of`] of what a table does with the centre and the south-east cell, beside `others`.
fn function_at(table: &TruthTable, others: usize) -> u8 {
    [0, CENTRE, 1, CENTRE | 1].iter().rev().fold(0, |index, cells| index << 1 | u8::from(table.get(others | cells)))
}

/// The bits of a neighbourhood index at those `positions` that are set in `which`.
fn cells_at(positions: &[usize], which: usize) -> usize {
    positions.iter().enumerate().map(|(bit, position)| (which >> bit & 1) * (256 >> position)).sum()
}

/// A table that goes by the centre, and by how many of the cells in `MASK` live. Unless `EIGHT`, it does with eight
/// what it does with none.
#[derive(Clone)]
pub struct Counts<const MASK: usize, const EIGHT: bool = false> {
    /// For the count's three lowest digits, and for its fourth.
    picks: [u8; 8],
    eight: u8,
}

impl<const MASK: usize, const EIGHT: bool> Counts<MASK, EIGHT> {
    fn of(table: &TruthTable) -> Option<Self> {
        let count = |index: usize| (index & MASK).count_ones() as usize;
        let value = |index: usize| u8::from(table.get(index & !CENTRE)) | u8::from(table.get(index | CENTRE)) << 1;
        let mut values = [0; 9];
        (0..512).for_each(|index| values[count(index)] = value(index));
        let [picks @ .., eight] = values;
        let mut counts = Counts { picks, eight: eight ^ picks[0] };
        into_factors(&mut counts.picks);
        (table.goes_by_count(MASK) && (EIGHT || counts.eight == 0 || MASK.count_ones() < 8)).then_some(counts)
    }

    /// The next state of the cells of `own`, and the three lowest binary digits of their counts.
    #[inline(always)]
    fn next_and_count<W: Word>(&self, zero: W, above: &Band<W>, own: &Band<W>, below: &Band<W>) -> (W, [W; 3]) {
        let [a, b, c] = if MASK == Neighbourhood::Hexagonal.mask() {
            // Six cells take fewer adders three at a time than row by row.
            let before = word::line(above.west, own.west, above.line.middle).all;
            let after = word::line(below.east, own.east, below.line.middle).all;
            [before, Sum { ones: zero, twos: zero }, after]
        } else {
            [above.sum(MASK >> 6, zero), own.line.ends, below.sum(MASK, zero)]
        };
        let ones = word::line(a.ones, b.ones, c.ones).all;
        let twos = word::line(a.twos, b.twos, c.twos).all;
        let carry = ones.twos & twos.ones;
        let digits = [ones.ones, ones.twos ^ twos.ones, carry ^ twos.twos];
        let factors = [zero, !own.line.middle, own.line.middle, !zero];
        let eight = if EIGHT { carry & twos.twos & factors[usize::from(self.eight) % 4] } else { zero };
        (products(&factors, &self.picks, digits) ^ eight, digits)
    }
}

impl<const MASK: usize, const EIGHT: bool> Form for Counts<MASK, EIGHT> {
    const IS_LIGHT: bool = true;

    #[inline(always)]
    fn next<W: Word>(&self, zero: W, above: &Band<W>, own: &Band<W>, below: &Band<W>) -> W {
        self.next_and_count(zero, above, own, below).0
    }
}

/// A table that looks the same every way round. Each square is first turned so that its west side is at least as
/// alive as its east, its north as its south, and its middle row as its middle column. Six patterns of sides are left.
#[derive(Clone)]
pub struct Isotropic([[u8; 8]; 6]);

impl Isotropic {
    fn of(table: &TruthTable) -> Option<Self> {
        let [north, west, east, south] = [1, 3, 5, 7].map(|position| 256 >> position);
        let sides = [0, west, west | north, west | east, west | east | north, west | east | north | south];
        let [none, w, wn, we, wen, all] = sides.map(|sides| {
            let mut picks = std::array::from_fn(|which| function_at(table, sides | cells_at(&[0, 2, 6], which)));
            into_factors(&mut picks);
            u64::from_le_bytes(picks)
        });
        let picks = [none, none ^ w, w ^ wn, w ^ we, w ^ wn ^ we ^ wen, wen ^ all].map(u64::to_le_bytes);
        table.is_isotropic().then_some(Isotropic(picks))
    }
}

#[inline(always)]
fn exchanged<W: Word>(swap: W, a: W, b: W) -> (W, W) {
    let change = (a ^ b) & swap;
    (a ^ change, b ^ change)
}

/// A square that has been turned the way that [`Isotropic`] wants it.
struct Turned<W> {
    /// West, north, east and south.
    sides: [W; 4],
    /// All but the south-east.
    corners: [W; 3],
    /// See [`functions_of`].
    factors: [W; 16],
}

impl<W: Word> Turned<W> {
    #[inline(always)]
    fn of(zero: W, above: &Band<W>, own: &Band<W>, below: &Band<W>) -> Self {
        let north = above.line.middle;
        let south = below.line.middle;
        let (across, down) = (own.east & !own.west, south & !north);
        let (nw, ne) = exchanged(across, above.west, above.east);
        let (sw, se) = exchanged(across, below.west, below.east);
        let (nw, sw) = exchanged(down, nw, sw);
        let (ne, se) = exchanged(down, ne, se);
        let (west, east, north, south) = (own.west | own.east, own.west & own.east, north | south, north & south);
        let (ne, sw) = exchanged((north & !west) | (south & !east), ne, sw);
        let (west, north, east, south) = (west | north, west & north, east | south, east & south);
        Turned {
            sides: [west, north, east, south],
            corners: [nw, ne, sw],
            factors: functions_of(zero, own.line.middle, se),
        }
    }
}

impl Isotropic {
    /// The next states of several squares, which share the reading of the picks.
    #[inline(always)]
    fn next_of<W: Word, const N: usize>(&self, squares: [Turned<W>; N]) -> [W; N] {
        let [a, b, c, d, e, f] = &self.0;
        let mut next = [squares[0].factors[0]; N];
        // Written out, since a loop would not be unrolled.
        Self::add(&mut next, &squares, e, |[_, north, _, _], sum, term| sum ^ (north & term));
        Self::add(&mut next, &squares, d, |[_, _, east, _], sum, term| east & (sum ^ term));
        Self::add(&mut next, &squares, c, |[_, north, _, _], sum, term| sum ^ (north & term));
        Self::add(&mut next, &squares, b, |[west, _, _, _], sum, term| west & (sum ^ term));
        Self::add(&mut next, &squares, f, |[_, _, _, south], sum, term| sum ^ (south & term));
        Self::add(&mut next, &squares, a, |_, sum, term| sum ^ term);
        next
    }

    /// Joins the term for one pattern of sides to each square's sum.
    #[inline(always)]
    fn add<W: Word, const N: usize>(
        sums: &mut [W; N],
        squares: &[Turned<W>; N],
        picks: &[u8; 8],
        join: impl Fn([W; 4], W, W) -> W,
    ) {
        for (sum, square) in sums.iter_mut().zip(squares) {
            *sum = join(square.sides, *sum, products(&square.factors, picks, square.corners));
        }
    }
}

impl Form for Isotropic {
    #[inline(always)]
    fn next<W: Word>(&self, zero: W, above: &Band<W>, own: &Band<W>, below: &Band<W>) -> W {
        self.next_of([Turned::of(zero, above, own, below)])[0]
    }

    #[inline(always)]
    fn next_two<W: Word>(&self, zero: W, [a, b, c, d]: [&Band<W>; 4]) -> [W; 2] {
        self.next_of([Turned::of(zero, a, b, c), Turned::of(zero, b, c, d)])
    }
}

/// Any table at all.
#[derive(Clone)]
pub struct Any([[u8; 8]; 16]);

impl Any {
    fn of(table: &TruthTable) -> Self {
        let mut picks = [[0; 8]; 16];
        for (which, pick) in picks.as_flattened_mut().iter_mut().enumerate() {
            *pick = function_at(table, cells_at(&[0, 1, 2, 3, 5, 6, 7], which));
        }
        into_factors(picks.as_flattened_mut());
        Any(picks)
    }
}

impl Form for Any {
    #[inline(always)]
    fn next<W: Word>(&self, zero: W, above: &Band<W>, own: &Band<W>, below: &Band<W>) -> W {
        let factors = functions_of(zero, own.line.middle, below.east);
        let mut parts = [zero; 8];
        let first = [above.west, above.line.middle, above.east];
        for (part, [without, with]) in parts.iter_mut().zip(self.0.as_chunks::<2>().0) {
            *part = products(&factors, without, first) ^ (own.west & products(&factors, with, first));
        }
        products(&parts, &[0, 1, 2, 3, 4, 5, 6, 7], [own.east, below.west, below.line.middle])
    }
}

/// A table in the fastest form that holds it.
#[derive(Clone)]
pub enum Stencil {
    Life(Life),
    Moore(Counts<{ Neighbourhood::Moore.mask() }>),
    MooreWithEight(Counts<{ Neighbourhood::Moore.mask() }, true>),
    Hexagonal(Counts<{ Neighbourhood::Hexagonal.mask() }>),
    VonNeumann(Counts<{ Neighbourhood::VonNeumann.mask() }>),
    /// A rule that is Life-like but for a few letters. It has both forms, since only whole rows can take the first.
    Letters(Letters, Isotropic),
    Isotropic(Isotropic),
    Any(Any),
}

/// Compiles an expression once for each form, and runs the one that a stencil has.
macro_rules! in_form {
    ($stencil:expr, $form:ident => $work:expr) => {{
        use $crate::engine::stencil::Stencil;
        match $stencil {
            Stencil::Life($form) => $work,
            Stencil::Moore($form) => $work,
            Stencil::MooreWithEight($form) => $work,
            Stencil::Hexagonal($form) => $work,
            Stencil::VonNeumann($form) => $work,
            Stencil::Letters(_, $form) | Stencil::Isotropic($form) => $work,
            Stencil::Any($form) => $work,
        }
    }};
}
pub(crate) use in_form;

impl Stencil {
    pub fn of(table: &TruthTable) -> Stencil {
        // Searches start thousands of short runs under one rule, or under its two phases.
        const REMEMBERED: usize = 2;
        thread_local! {
            static RECENT: RefCell<Vec<(TruthTable, Stencil)>> = const { RefCell::new(Vec::new()) };
        }
        RECENT.with_borrow_mut(|recent| {
            if let Some((_, stencil)) = recent.iter().find(|(known, _)| known == table) {
                return stencil.clone();
            }
            recent.truncate(REMEMBERED - 1);
            recent.insert(0, (*table, Self::fitted_to(table)));
            recent[0].1.clone()
        })
    }

    fn fitted_to(table: &TruthTable) -> Stencil {
        (*table == MapRule::life().stepping_table(false))
            .then_some(Stencil::Life(Life))
            .or_else(|| Counts::of(table).map(Stencil::VonNeumann))
            .or_else(|| Counts::of(table).map(Stencil::Hexagonal))
            .or_else(|| Counts::of(table).map(Stencil::Moore))
            .or_else(|| Counts::of(table).map(Stencil::MooreWithEight))
            .or_else(|| {
                let form = Isotropic::of(table)?;
                Some(match Letters::of(table) {
                    Some(letters) => Stencil::Letters(letters, form),
                    None => Stencil::Isotropic(form),
                })
            })
            .unwrap_or_else(|| Stencil::Any(Any::of(table)))
    }

    /// About how many interpreted gates take as long.
    pub fn cost(&self) -> usize {
        match self {
            Stencil::Life(_)
            | Stencil::Moore(_)
            | Stencil::MooreWithEight(_)
            | Stencil::Hexagonal(_)
            | Stencil::VonNeumann(_) => 8,
            Stencil::Letters(letters, _) => letters.gates() / 3,
            Stencil::Isotropic(_) => 45,
            Stencil::Any(_) => 130,
        }
    }

    /// Whether a step takes so little that moving cells about counts beside it.
    pub fn is_light(&self) -> bool {
        !matches!(self, Stencil::Letters(..) | Stencil::Isotropic(_) | Stencil::Any(_))
    }

    /// About how many rows a step should take at once, so that all it reads and writes stays in the L1 cache.
    pub fn rows_at_once(&self) -> usize {
        if matches!(self, Stencil::Letters(..)) { 40 } else { 80 }
    }

    /// Fills `next` with the next states of the cells in `window`, which has one more row at each end. `spare` is room
    /// for working, which grows as needed.
    #[inline]
    pub fn step(&self, level: Level, window: &Window, next: &mut [Row], spare: &mut Vec<AlignedRow>) {
        match self {
            Stencil::Life(form) => step_light(level, form, window, next),
            Stencil::Moore(form) => step_light(level, form, window, next),
            Stencil::MooreWithEight(form) => step_light(level, form, window, next),
            Stencil::Hexagonal(form) => step_light(level, form, window, next),
            Stencil::VonNeumann(form) => step_light(level, form, window, next),
            Stencil::Letters(letters, _) => {
                let (sides, counts) = spare_rows(spare, next.len() + 2);
                letters.step(level, &window.as_inner(level, sides), next, counts);
            }
            Stencil::Isotropic(form) => step_heavy(level, form, window, next, spare),
            Stencil::Any(form) => step_heavy(level, form, window, next, spare),
        }
    }
}

/// Room for the two sides of a window of so many rows, and for its counts.
fn spare_rows(spare: &mut Vec<AlignedRow>, height: usize) -> (&mut [Row], &mut [[Row; 3]]) {
    spare.resize(spare.len().max(5 * height), AlignedRow::default());
    let (sides, counts) = bytemuck::must_cast_slice_mut(spare).split_at_mut(2 * height);
    (sides, counts.as_chunks_mut().0)
}

#[inline(always)]
fn step_light(level: Level, form: &impl Form, window: &Window, next: &mut [Row]) {
    by_kind!(window, KIND => dispatch!(level, simd => step_unrolled::<_, KIND>(simd, form, window, next)))
}

fn step_heavy(level: Level, form: &impl Form, window: &Window, next: &mut [Row], spare: &mut Vec<AlignedRow>) {
    if window.kind == PACKED {
        return dispatch!(level, simd => step_in_loop::<_, PACKED>(simd, form, window, next, 0..LANES));
    }
    let window = &window.as_inner(level, spare_rows(spare, next.len() + 2).0);
    dispatch!(level, simd => step_in_loop::<_, INNER>(simd, form, window, next, 0..LANES))
}

/// One vector of each row gets code of its own: the one with the byte that wraps around, if there is one. With two
/// vectors to a row, both then have constant offsets, which saves instructions in a short loop.
#[inline(always)]
fn step_unrolled<S: Simd, const KIND: u8>(simd: S, form: &impl Form, window: &Window, next: &mut [Row]) {
    let last = LANES - S::u64s::LEN;
    let (own, others) = if KIND == LAST { (last..LANES, 0..last) } else { (0..S::u64s::LEN, S::u64s::LEN..LANES) };
    step_in_loop::<S, KIND>(simd, form, window, next, own);
    if KIND == PACKED {
        step_in_loop::<S, PACKED>(simd, form, window, next, others);
    } else {
        step_in_loop::<S, INNER>(simd, form, window, next, others);
    }
}

#[inline(always)]
fn step_in_loop<S: Simd, const KIND: u8>(
    simd: S,
    form: &impl Form,
    window: &Window,
    next: &mut [Row],
    lanes: Range<usize>,
) {
    // A copy, which the compiler knows that no store can change.
    let form = &form.clone();
    for lane in lanes.step_by(S::u64s::LEN) {
        step_vectors::<S, KIND>(simd, form, window, next, lane);
    }
}

/// Steps one vector of each row, from word `lane` on.
#[inline(always)]
fn step_vectors<S: Simd, const KIND: u8>(simd: S, form: &impl Form, window: &Window, next: &mut [Row], lane: usize) {
    let zero = S::u64s::splat(simd, 0);
    let last = next.len() + 1;
    let mut above = band::<S, KIND>(simd, window.row(0), lane);
    let mut upper = band::<S, KIND>(simd, window.row(1), lane);
    // With two rows a turn, no band has to be moved to other registers.
    let (pairs, odd) = next.as_chunks_mut::<2>();
    let rows_of = window.pairs(pairs.len());
    for (at, next) in pairs.iter_mut().enumerate() {
        let rows = rows_of(at);
        let lower = band::<S, KIND>(simd, rows[0], lane);
        let below = band::<S, KIND>(simd, rows[1], lane);
        let [first, second] = form.next_two(zero, [&above, &upper, &lower, &below]);
        store::<S>(first, &mut next[0], lane);
        store::<S>(second, &mut next[1], lane);
        above = lower;
        upper = below;
    }
    if let [next] = odd {
        let below = band::<S, KIND>(simd, window.row(last), lane);
        store::<S>(form.next(zero, &above, &upper, &below), next, lane);
    }
}
