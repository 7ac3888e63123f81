//! Catagolue's soups, which Adam P. Goucher defined: the SHA-256 of a soup's id, laid out by a symmetry.

use crate::error::{Error, Result, quoted};
use crate::geom::Span;
use crate::soup::NamedSymmetry;
use sha2::{Digest, Sha256};
use std::sync::LazyLock;

const MARK: &str = "hashsoup/";
const SIDE: i64 = 16;
/// How often each cell may be made 2×2.
const MOST_INFLATIONS: usize = 3;
const LONGEST_ID: usize = 1000;
const PLAIN_NAMES: [&str; 20] = [
    "C1", "8x32", "4x64", "2x128", "1x256", "C2_1", "C2_2", "C2_4", "C4_1", "C4_4", "D2_+1", "D2_+2", "D2_x", "D4_+1",
    "D4_+2", "D4_+4", "D4_x1", "D4_x4", "D8_1", "D8_4",
];

/// Every symmetry. `G` and `H` stand for `C` and `D` in censuses that were run on a GPU.
static ALL: LazyLock<Vec<HashSymmetry>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for (inflations, plain) in (0..=MOST_INFLATIONS).flat_map(|count| PLAIN_NAMES.map(|plain| (count, plain))) {
        let mut names = vec![plain.to_string(), plain.replace('C', "G").replace('D', "H")];
        names.dedup();
        all.extend(names.into_iter().map(|name| HashSymmetry {
            name: "i".repeat(inflations) + &name,
            plain,
            inflations,
        }));
    }
    all
});

/// The symmetries of soups from a seed, and then those that only Catagolue's soups have.
pub fn with_named() -> impl Iterator<Item = NamedSymmetry> {
    let is_new = |symmetry: &&HashSymmetry| NamedSymmetry::ALL.iter().all(|named| named.name != symmetry.name);
    NamedSymmetry::ALL
        .into_iter()
        .chain(ALL.iter().filter(is_new).map(|symmetry| NamedSymmetry::only_hashed(&symmetry.name)))
}

#[derive(Debug)]
pub struct HashSymmetry {
    pub name: String,
    /// One of [`PLAIN_NAMES`].
    plain: &'static str,
    inflations: usize,
}

/// What a copy of the hash's square is made of.
#[derive(Clone, Copy)]
enum Square {
    Whole,
    Transposed,
    /// The cells with x ≥ y, and their transposes.
    Upper,
    /// The same with x ≤ y.
    Lower,
}

impl Square {
    /// Where a cell of the hash's square goes.
    fn images(self, x: i64, y: i64) -> impl Iterator<Item = (i64, i64)> {
        let [keeps, transposes] = match self {
            Square::Whole => [true, false],
            Square::Transposed => [false, true],
            Square::Upper => [x >= y; 2],
            Square::Lower => [x <= y; 2],
        };
        keeps.then_some((x, y)).into_iter().chain(transposes.then_some((y, x)))
    }
}

impl HashSymmetry {
    pub fn named(name: &str) -> Result<&'static HashSymmetry> {
        ALL.iter().find(|symmetry| symmetry.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let others = "G for C, H for D, and i before any";
            Error::input(format!(
                "Catagolue has no symmetry {}; it has {}, with {others}",
                quoted(name),
                PLAIN_NAMES.join(", ")
            ))
        })
    }

    /// The copies as they are, turned half round, mirrored left to right, and mirrored top to bottom.
    fn copies(&self, id: &str) -> [Option<Square>; 4] {
        use Square::{Lower, Transposed, Upper, Whole};
        match self.plain {
            "D2_x" => [Some(Upper), None, None, None],
            "D2_+1" | "D2_+2" => [Some(Whole), None, None, Some(Whole)],
            "C2_2" if !id.starts_with("l_") => [Some(Transposed), Some(Transposed), None, None],
            "C2_1" | "C2_2" | "C2_4" => [Some(Whole), Some(Whole), None, None],
            "D4_+1" | "D4_+2" | "D4_+4" => [Some(Whole); 4],
            "C4_1" | "C4_4" => [Whole, Whole, Transposed, Transposed].map(Some),
            "D4_x1" | "D4_x4" => [Upper, Upper, Lower, Lower].map(Some),
            "D8_1" | "D8_4" => [Some(Upper); 4],
            _ => [Some(Whole), None, None, None],
        }
    }

    /// The cells of a hash, some perhaps twice, before they are inflated.
    fn laid_out(&self, hash: &[u8], id: &str) -> Vec<(i64, i64)> {
        let width = self
            .plain
            .split_once('x')
            .and_then(|(height, _)| height.parse::<i64>().ok())
            .map_or(SIDE, |height| 256 / height);
        // Whether the mirrors lie between cells.
        let (across, down) = match self.plain {
            "D2_+2" => (0, 1),
            name if name.ends_with('2') => (1, 0),
            name if name.ends_with('4') => (1, 1),
            _ => (0, 0),
        };
        let mut cells = Vec::new();
        let copies = self.copies(id);
        for bit in (0..256).filter(|bit| hash[bit / 8] << (bit % 8) & 0x80 != 0) {
            for (place, square) in copies.iter().enumerate() {
                for (x, y) in square.iter().flat_map(|square| square.images(bit as i64 % width, bit as i64 / width)) {
                    let (x, y) = [(x, y), (-across - x, -down - y), (-across - x, y), (x, -down - y)][place];
                    cells.push((-x, y));
                }
            }
        }
        cells
    }

    /// What a soup can cover, before it is inflated.
    fn extent(&self) -> Span {
        let cells = self.laid_out(&[u8::MAX; 32], "").into_iter().map(|(x, y)| Span::sized(x, y, 1, 1));
        cells.reduce(Span::join).expect("every bit is set")
    }

    pub fn soups(&'static self) -> HashSoups {
        HashSoups { symmetry: self, extent: self.extent() }
    }
}

/// The soups of one symmetry.
#[derive(Clone, Copy)]
pub struct HashSoups {
    symmetry: &'static HashSymmetry,
    extent: Span,
}

impl HashSoups {
    pub fn size(&self) -> (u64, u64) {
        (
            (self.extent.width() as u64) << self.symmetry.inflations,
            (self.extent.height() as u64) << self.symmetry.inflations,
        )
    }

    /// A soup's live cells, counted from its top-left corner.
    pub fn cells(&self, id: &str) -> Vec<(i64, i64)> {
        let mut cells = self.symmetry.laid_out(&Sha256::digest(id), id);
        if self.symmetry.plain != "C1" {
            cells.sort_unstable();
            cells.dedup();
        }
        let side = 1 << self.symmetry.inflations;
        let square =
            |(x, y): (i64, i64)| Span::sized((x - self.extent.left) * side, (y - self.extent.top) * side, side, side);
        cells.into_iter().flat_map(|cell| square(cell).points()).collect()
    }
}

/// Refuses an id, or the root of some, that could not stand in an address.
pub fn check_id(id: &str) -> Result<()> {
    if id.is_empty() || id.len() > LONGEST_ID || !id.chars().all(|c| c.is_ascii_alphanumeric() || "_-.+".contains(c)) {
        return Err(Error::input(format!(
            "{} is not 1 to {LONGEST_ID} letters, digits and signs among _-.+",
            quoted(id)
        )));
    }
    Ok(())
}

/// What follows `hashsoup/`, if the text is that alone or a web address with it.
fn after_mark(text: &str) -> Option<&str> {
    let (site, rest) = text.trim().split_once(MARK)?;
    let host = site.trim_start_matches("https://").trim_start_matches("http://");
    let is_site = host.to_ascii_lowercase().contains("catagolue") && host.find('/') == Some(host.len() - 1);
    (site.is_empty() || site == "/" || (is_site && !host.contains(char::is_whitespace))).then_some(rest)
}

pub fn is_address(text: &str) -> bool {
    after_mark(text).is_some()
}

/// `hashsoup/SYMMETRY/ID/RULE`, taken apart.
pub struct Address {
    pub symmetry: &'static HashSymmetry,
    pub id: String,
    pub rule: Option<String>,
}

impl Address {
    pub fn parse(text: &str) -> Result<Address> {
        let path = after_mark(text).unwrap_or_default();
        let path = path.split_once('?').map_or(path, |(path, _)| path).trim_end_matches('/');
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        let parts: Vec<&str> = path.splitn(3, '/').collect();
        let [symmetry, id, ref rule @ ..] = parts[..] else {
            return Err(Error::input("a soup's address is hashsoup/SYMMETRY/ID/RULE"));
        };
        check_id(id).map_err(|error| error.at("the soup's id"))?;
        Ok(Address {
            symmetry: HashSymmetry::named(symmetry)?,
            id: id.into(),
            rule: rule.first().map(|&rule| rule.into()),
        })
    }
}
