//! Random soups. A cell is a fixed function of (seed, x, y, density); `docs/formats.md` states it, and it never
//! changes. `shaders/seed.wgsl` computes the same function on the GPU.

use crate::budget::Budget;
use crate::error::{Error, Remedy, Result};
use crate::geom::{Span, bit_range};
use crate::pattern::{Leaf, LeafBuilder, Pattern};
use crate::rule::Orientation;

/// Densities are rounded to this many binary places.
const PLACES: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Soup {
    seed: u64,
    /// The density in units of 2⁻¹⁶.
    share: u32,
}

/// Output number `index` of the SplitMix64 generator (Steele, Lea and Flood) that starts at `seed`.
pub fn split_mix(seed: u64, index: u64) -> u64 {
    let z = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

/// A 32-bit mixer, with the constants of Chris Wellons's `lowbias32`.
fn mix(z: u32) -> u32 {
    let z = (z ^ z >> 16).wrapping_mul(0x7feb_352d);
    let z = (z ^ z >> 15).wrapping_mul(0x846c_a68b);
    z ^ z >> 16
}

/// A seed for a user who gave none, short enough to type and exact in any JSON reader.
pub fn fresh_seed() -> u64 {
    use std::hash::BuildHasher;
    std::hash::RandomState::new().hash_one(std::time::SystemTime::now()) >> 32
}

impl Soup {
    pub fn new(seed: u64, density: f64) -> Result<Soup> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::input(format!("a density of {density} is not between 0 and 1")));
        }
        Ok(Soup { seed, share: (density * f64::from(1 << PLACES)).round() as u32 })
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn with_seed(&self, seed: u64) -> Soup {
        Soup { seed, share: self.share }
    }

    pub fn density(&self) -> f64 {
        f64::from(self.share) / f64::from(1 << PLACES)
    }

    pub fn share(&self) -> u32 {
        self.share
    }

    /// The two keys of one binary place of the density.
    pub fn keys(&self, place: u32) -> [u32; 2] {
        let key = split_mix(self.seed, place.into());
        [key as u32, (key >> 32) as u32]
    }

    /// Cells `32 * column..` of row `y`, the leftmost in bit 0.
    fn word(&self, column: i64, y: i64) -> u32 {
        if self.share == 1 << PLACES {
            return u32::MAX;
        }
        (self.share.trailing_zeros()..PLACES).fold(0, |cells, place| {
            let [low, high] = self.keys(place);
            let coins = mix(mix(mix(y as u32 ^ low).wrapping_add(column as u32)) ^ mix((y as u32).wrapping_add(high)));
            if self.share >> place & 1 == 1 { cells | coins } else { cells & coins }
        })
    }

    /// The 64 cells from (x, y) rightwards, the leftmost in bit 0.
    pub fn cells(&self, x: i64, y: i64) -> u64 {
        let words = if x & 31 == 0 { 2 } else { 3 };
        let wide: u128 = (0..words).map(|word| u128::from(self.word((x >> 5) + word, y)) << (32 * word)).sum();
        (wide >> (x & 31)) as u64
    }

    /// The soup's cells in `area`, which is in absolute coordinates.
    pub fn pattern(&self, area: Span, budget: &Budget) -> Result<Pattern> {
        by_leaves(area, budget, |part| {
            let mask = bit_range(part.left & 31, (part.left & 31) + part.width()) as u32;
            let mut leaf = Leaf::default();
            (part.top..part.bottom).for_each(|y| leaf[(y & 31) as usize] = self.word(part.left >> 5, y) & mask);
            leaf
        })
    }
}

/// A soup over `area`, from what `leaf` makes of each part of it that lies in one leaf.
fn by_leaves(area: Span, budget: &Budget, leaf: impl Fn(Span) -> Leaf) -> Result<Pattern> {
    let (places, budget) = (area.in_tiles(32, 32), budget.with_slack());
    let bytes = places.area() * LeafBuilder::LEAF_BYTES;
    if !budget.fits(bytes) {
        return Err(budget.refusal("the soup", bytes).or([Remedy::SmallerSize]));
    }
    let mut builder = LeafBuilder::new(1, &budget.with_any_memory());
    for (column, band) in places.points() {
        builder.add(column, band, &[leaf(Span::sized(32 * column, 32 * band, 32, 32).meet(&area))])?;
    }
    builder.finish()
}

/// The symmetry of a soup, by its Schoenflies name. The soup keeps its size, so its centre is a cell, an edge or a
/// corner as its sides are odd or even.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Symmetry {
    #[default]
    C1,
    /// Half turns.
    C2,
    /// Quarter turns.
    C4,
    /// A left-right mirror.
    D2,
    /// A diagonal mirror.
    D2x,
    /// Left-right and top-bottom mirrors.
    D4,
    /// Both diagonal mirrors.
    D4x,
    D8,
}

impl Symmetry {
    pub const ALL: [Symmetry; 8] = [Self::C1, Self::C2, Self::C4, Self::D2, Self::D2x, Self::D4, Self::D4x, Self::D8];
    const LARGEST_AREA: f64 = (1u64 << 26) as f64;

    pub fn name(self) -> String {
        format!("{self:?}")
    }

    fn includes(self, Orientation { flip_x, flip_y, swap }: Orientation) -> bool {
        match self {
            Self::C1 => !flip_x && !flip_y && !swap,
            Self::C2 => flip_x == flip_y && !swap,
            Self::C4 => (flip_x != flip_y) == swap,
            Self::D2 => !flip_y && !swap,
            Self::D2x => !flip_x && !flip_y,
            Self::D4 => !swap,
            Self::D4x => flip_x == flip_y,
            Self::D8 => true,
        }
    }

    pub fn check(self, area: &Span) -> Result<()> {
        if Orientation::all().any(|o| o.swap && self.includes(o)) && area.width() != area.height() {
            return Err(Error::input(format!("a soup with symmetry {} must be square", self.name())));
        }
        if self != Self::C1 && area.area() > Self::LARGEST_AREA {
            return Err(Error::limit("a symmetric soup is limited to 8192x8192 cells"));
        }
        Ok(())
    }

    /// The soup over `area`, with this symmetry.
    pub fn pattern(self, soup: Soup, area: Span, budget: &Budget) -> Result<Pattern> {
        if self == Self::C1 {
            return soup.pattern(area, budget);
        }
        by_leaves(area, budget, |part| {
            let mut leaf = Leaf::default();
            self.cells(soup, area, part).for_each(|(x, y)| leaf[(y & 31) as usize] |= 1 << (x & 31));
            leaf
        })
    }

    /// The live cells in `part` of `area`, in which each cell is like the first of its images in reading order.
    pub fn cells(self, soup: Soup, area: Span, part: Span) -> impl Iterator<Item = (i64, i64)> {
        let (across, down) = (area.left + area.right - 1, area.top + area.bottom - 1);
        let orientations: Vec<Orientation> = Orientation::all().filter(|&o| self.includes(o)).collect();
        let mut last = None;
        part.points().filter(move |&(x, y)| {
            let images = orientations.iter().map(|o| o.apply(2 * x - across, 2 * y - down));
            let (y, x) = images.map(|(x, y)| ((y + down) / 2, (x + across) / 2)).min().unwrap_or((y, x));
            let word = last.filter(|&(at, _)| at == (x >> 5, y)).unwrap_or_else(|| ((x >> 5, y), soup.word(x >> 5, y)));
            last.insert(word).1 >> (x & 31) & 1 == 1
        })
    }
}
