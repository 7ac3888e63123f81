//! Random soups. A cell is a fixed function of (seed, x, y, density); `docs/formats.md` states it, and it never
//! changes. `shaders/seed.wgsl` computes the same function on the GPU.

use crate::budget::Budget;
use crate::error::{Error, Remedy, Result};
use crate::geom::{Span, bit_range, set_bits};
use crate::pattern::store::put_state;
use crate::pattern::{Leaf, LeafBuilder, Pattern};
use crate::platform;
use crate::rule::{Orientation, Rule, planes_for};

/// Densities are rounded to this many binary places.
const PLACES: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Soup {
    seed: u64,
    /// The density in units of 2⁻¹⁶.
    share: u32,
    /// Live cells take every state below this but 0.
    states: u16,
    /// How many rows it has been moved up.
    rise: i64,
}

/// Output number `index` of the SplitMix64 generator (Steele, Lea and Flood) that starts at `seed`.
pub fn split_mix(seed: u64, index: u64) -> u64 {
    let z = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

/// A 32-bit mixer, with the constants of Chris Wellons's `lowbias32`.
pub fn mix(z: u32) -> u32 {
    let z = (z ^ z >> 16).wrapping_mul(0x7feb_352d);
    let z = (z ^ z >> 15).wrapping_mul(0x846c_a68b);
    z ^ z >> 16
}

/// A seed for a user who gave none, short enough to type and exact in any JSON reader.
pub fn fresh_seed() -> u64 {
    use std::hash::BuildHasher;
    std::hash::RandomState::new().hash_one((web_time::SystemTime::now(), platform::process_id())) >> 32
}

impl Soup {
    pub fn new(seed: u64, density: f64) -> Result<Soup> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::input(format!("a density of {density} is not between 0 and 1")));
        }
        Ok(Soup { seed, share: (density * f64::from(1 << PLACES)).round() as u32, states: 2, rise: 0 })
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn with_seed(&self, seed: u64) -> Soup {
        Soup { seed, ..*self }
    }

    /// The same cells, so many rows higher.
    pub fn raised(&self, rows: i64) -> Soup {
        Soup { rise: self.rise + rows, ..*self }
    }

    /// The row that the random function is given for row `y`.
    pub fn row(&self, y: i64) -> u32 {
        (y + self.rise) as u32
    }

    /// The soup for a rule. Under a table its live cells are in all the states, and under any other rule in state 1.
    pub fn under(&self, rule: &Rule) -> Soup {
        Soup { states: rule.soup_states(), ..*self }
    }

    /// Whether every live cell is in state 1. Engines make only such soups for themselves.
    pub fn is_plain(&self) -> bool {
        self.states == 2
    }

    /// The state of the cell at (x, y), if it lives.
    fn state(&self, x: i64, y: i64) -> u8 {
        1 + (self.coins(PLACES, x, y) % u32::from(self.states - 1)) as u8
    }

    fn coins(&self, place: u32, column: i64, y: i64) -> u32 {
        let [low, high] = self.keys(place);
        let row = self.row(y);
        mix(mix(mix(row ^ low).wrapping_add(column as u32)) ^ mix(row.wrapping_add(high)))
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
            let coins = self.coins(place, column, y);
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
        self.by_leaves(area, budget, &|x, y| (x, y), |part| {
            let mask = bit_range(part.left & 31, (part.left & 31) + part.width()) as u32;
            let mut leaf = Leaf::default();
            (part.top..part.bottom).for_each(|y| leaf[(y & 31) as usize] = self.word(part.left >> 5, y) & mask);
            leaf
        })
    }

    /// A soup over `area`, from the live cells that `live` gives for each part of it that lies in one leaf. A cell has
    /// the state of the one at its `model`.
    fn by_leaves(
        &self,
        area: Span,
        budget: &Budget,
        model: &dyn Fn(i64, i64) -> (i64, i64),
        live: impl Fn(Span) -> Leaf,
    ) -> Result<Pattern> {
        let places = area.in_tiles(32, 32);
        let budget = budget.with_slack();
        let planes = planes_for(self.states);
        let bytes = places.area() * LeafBuilder::LEAF_BYTES * planes as f64;
        if !budget.fits(bytes) {
            return Err(budget.refusal("the soup", bytes).or([Remedy::SmallerSize]));
        }
        let mut builder = LeafBuilder::new(planes, &budget.with_any_memory());
        let mut leaf = vec![Leaf::default(); planes];
        for (column, band) in places.points() {
            let live = live(Span::sized(32 * column, 32 * band, 32, 32).meet(&area));
            leaf.fill(Leaf::default());
            leaf[0] = live;
            for (row, cells) in live.into_iter().enumerate().filter(|_| !self.is_plain()) {
                for bit in set_bits(cells.into()) {
                    let (x, y) = model(32 * column + i64::from(bit), 32 * band + row as i64);
                    put_state(&mut leaf, bit, row, self.state(x, y));
                }
            }
            builder.add(column, band, &leaf)?;
        }
        builder.finish()
    }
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
        soup.by_leaves(area, budget, &self.first_image(area), |part| {
            let mut leaf = Leaf::default();
            self.cells(soup, area, part).for_each(|(x, y)| leaf[(y & 31) as usize] |= 1 << (x & 31));
            leaf
        })
    }

    /// The first of a cell's images in `area`, in reading order.
    pub fn first_image(self, area: Span) -> impl Fn(i64, i64) -> (i64, i64) {
        let (across, down) = (area.left + area.right - 1, area.top + area.bottom - 1);
        let orientations: Vec<Orientation> = Orientation::all().filter(|&o| self.includes(o)).collect();
        move |x, y| {
            let images = orientations.iter().map(|o| o.apply(2 * x - across, 2 * y - down));
            let (y, x) = images.map(|(x, y)| ((y + down) / 2, (x + across) / 2)).min().unwrap_or((y, x));
            (x, y)
        }
    }

    /// The live cells of the soup over `area`, in reading order.
    pub fn all_cells(self, soup: Soup, area: Span) -> Vec<(i64, i64)> {
        if self != Self::C1 {
            return self.cells(soup, area, area).collect();
        }
        let mut cells = Vec::with_capacity(area.area() as usize / 2 + 32);
        for (column, y) in area.in_tiles(32, 1).points() {
            let left = 32 * column;
            let word = u64::from(soup.word(column, y)) & bit_range(area.left - left, area.right - left);
            cells.extend(set_bits(word).map(|bit| (left + i64::from(bit), y)));
        }
        cells
    }

    /// The live cells in `part` of `area`, in which each cell is like the first of its images.
    pub fn cells(self, soup: Soup, area: Span, part: Span) -> impl Iterator<Item = (i64, i64)> {
        let first_image = self.first_image(area);
        let mut last = None;
        part.points().filter(move |&(x, y)| {
            let (x, y) = first_image(x, y);
            let word = last.filter(|&(at, _)| at == (x >> 5, y)).unwrap_or_else(|| ((x >> 5, y), soup.word(x >> 5, y)));
            last.insert(word).1 >> (x & 31) & 1 == 1
        })
    }
}

/// A symmetry as the user names it. Catagolue's names also say where the centre is, and so which sides are odd.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedSymmetry {
    pub name: &'static str,
    pub symmetry: Symmetry,
    /// Whether the width is odd, and the height, where that is laid down.
    odd: [Option<bool>; 2],
    /// Whether only Catagolue's own soups have it, and none from a seed.
    pub is_only_hashed: bool,
}

impl NamedSymmetry {
    pub const ALL: [NamedSymmetry; 23] = {
        use Symmetry::{C1, C2, C4, D2, D2x, D4, D4x, D8};
        const fn named(name: &'static str, symmetry: Symmetry, odd: [Option<bool>; 2]) -> NamedSymmetry {
            NamedSymmetry { name, symmetry, odd, is_only_hashed: false }
        }
        let any = [None; 2];
        let cell = [Some(true); 2];
        let edge = [Some(true), Some(false)];
        let corner = [Some(false); 2];
        [
            named("C1", C1, any),
            named("C2", C2, any),
            named("C4", C4, any),
            named("D2", D2, any),
            named("D2x", D2x, any),
            named("D4", D4, any),
            named("D4x", D4x, any),
            named("D8", D8, any),
            named("C2_1", C2, cell),
            named("C2_2", C2, edge),
            named("C2_4", C2, corner),
            named("C4_1", C4, cell),
            named("C4_4", C4, corner),
            named("D2_+1", D2, [Some(true), None]),
            named("D2_+2", D2, [Some(false), None]),
            named("D2_x", D2x, any),
            named("D4_+1", D4, cell),
            named("D4_+2", D4, edge),
            named("D4_+4", D4, corner),
            named("D4_x1", D4x, cell),
            named("D4_x4", D4x, corner),
            named("D8_1", D8, cell),
            named("D8_4", D8, corner),
        ]
    };

    pub fn only_hashed(name: &'static str) -> NamedSymmetry {
        NamedSymmetry { name, symmetry: Symmetry::C1, odd: [None; 2], is_only_hashed: true }
    }

    /// Refuses one that no soup from a seed has.
    pub fn check_seeded(&self) -> Result<()> {
        if self.is_only_hashed {
            return Err(Error::input(format!(
                "only Catagolue's soups have the symmetry {}, so it needs a root",
                self.name
            )));
        }
        Ok(())
    }

    /// The size that is nearest to a square of an even `side`, if the name has any say in it.
    pub fn size_near(&self, side: u64) -> Option<(u64, u64)> {
        let [width, height] = self.odd.map(|odd| side - u64::from(odd == Some(true)));
        self.odd[0].map(|_| (width, height))
    }

    /// Refuses a size that puts the centre elsewhere. An edge may lie either way.
    pub fn check_size(&self, width: u64, height: u64) -> Result<()> {
        let fits = |sides: [u64; 2]| {
            self.odd.iter().zip(sides).all(|(odd, side)| odd.is_none_or(|odd| odd == (side % 2 == 1)))
        };
        if fits([width, height]) || (self.odd[1].is_some() && fits([height, width])) {
            return Ok(());
        }
        let (across, down) = self.size_near(32).unwrap_or_default();
        Err(Error::input(format!(
            "a soup of {width}x{height} does not have the centre that {} needs; one of {across}x{down} does",
            self.name
        )))
    }
}
