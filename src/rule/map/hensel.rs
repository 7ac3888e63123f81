//! Alan Hensel's letters for the arrangements of a cell's neighbours, up to rotation and reflection.

use super::{CENTRE, Neighbourhood, Orientation, TruthTable};
use std::sync::LazyLock;

const NEIGHBOURS: usize = Neighbourhood::Moore.mask();

/// One arrangement for each letter of counts 1 to 4, as a neighbourhood index in octal: a digit is a row.
#[rustfmt::skip]
const ARRANGEMENTS: [(char, usize); 31] = [
    ('c', 0o400), ('e', 0o200),
    ('a', 0o600), ('c', 0o500), ('e', 0o240), ('i', 0o202), ('k', 0o410), ('n', 0o401),
    ('a', 0o640), ('c', 0o504), ('e', 0o250), ('i', 0o700), ('j', 0o610),
    ('k', 0o412), ('n', 0o604), ('q', 0o601), ('r', 0o602), ('y', 0o502),
    ('a', 0o740), ('c', 0o505), ('e', 0o252), ('i', 0o606), ('j', 0o612), ('k', 0o614), ('n', 0o704),
    ('q', 0o641), ('r', 0o650), ('t', 0o702), ('w', 0o611), ('y', 0o605), ('z', 0o603),
];

/// A letter of one count.
#[derive(Clone, Copy)]
pub struct Letter {
    name: char,
    /// One of its arrangements.
    index: usize,
}

/// Every letter of every count. Those of counts 5 to 7 are those of 3 to 1, with live and dead exchanged.
pub const LETTERS: [Letter; 49] = {
    let mut letters = [Letter { name: ' ', index: 0 }; 49];
    let mut at = 0;
    while at < letters.len() {
        let (name, index) = ARRANGEMENTS[at % ARRANGEMENTS.len()];
        letters[at] = Letter { name, index: if at < ARRANGEMENTS.len() { index } else { index ^ NEIGHBOURS } };
        at += 1;
    }
    letters
};

impl Letter {
    pub const fn count(self) -> u32 {
        self.index.count_ones()
    }

    /// Whether its live cells are no more than its dead ones.
    pub const fn is_told_by_live_cells(self) -> bool {
        self.count() <= 4
    }

    /// For each of the eight orientations, the positions of its live cells, or of its dead ones if those are fewer.
    /// Positions are repeated to make four.
    pub const fn telling_cells(self) -> [[usize; 4]; 8] {
        let cells = if self.is_told_by_live_cells() { self.index } else { self.index ^ NEIGHBOURS };
        let mut positions = [[0; 4]; 8];
        let mut turn = 0;
        while turn < 8 {
            let mut left = Orientation::numbered(turn).neighbourhood(cells);
            let mut at = 0;
            while at < 4 {
                positions[turn][at] = 8 - left.trailing_zeros() as usize;
                if !left.is_power_of_two() {
                    left &= left - 1;
                }
                at += 1;
            }
            turn += 1;
        }
        positions
    }

    /// About how many gates find the letter among the cells that have its count.
    fn gates(self) -> usize {
        let alike = Orientation::all().filter(|turn| turn.neighbourhood(self.index) == self.index).count();
        8 / alike * self.count().min(8 - self.count()) as usize - 1
    }
}

static NAMES: LazyLock<[Option<char>; 512]> = LazyLock::new(|| {
    let mut names = [None; 512];
    for letter in LETTERS {
        for orientation in Orientation::all() {
            names[orientation.neighbourhood(letter.index)] = Some(letter.name);
        }
    }
    names
});

/// The letter of a neighbourhood. Counts 0 and 8 have none.
pub fn letter(index: usize) -> Option<char> {
    NAMES[index & !CENTRE]
}

/// The letters that a count can take, in alphabetical order.
pub fn letters_of(count: u32) -> impl Iterator<Item = char> {
    LETTERS.into_iter().filter(move |letter| letter.count() == count).map(|letter| letter.name)
}

/// A letter in which a rule differs from a Life-like one: for dead cells, for live ones, or for both.
#[derive(Clone, Copy)]
pub struct Patch {
    /// In [`LETTERS`].
    pub letter: usize,
    pub flips_dead: bool,
    pub flips_live: bool,
}

impl Patch {
    /// About how many gates it takes.
    pub fn gates(&self) -> usize {
        const TO_FLIP: usize = 9;
        TO_FLIP + LETTERS[self.letter].gates()
    }
}

/// The Life-like table that an isotropic one differs from most cheaply, and the differences.
pub fn nearest_life_like(table: &TruthTable) -> (TruthTable, Vec<Patch>) {
    let outcomes = |index: usize| [table.get(index), table.get(index | CENTRE)];
    let patches = |count: u32, [born, survives]: [bool; 2]| -> Vec<Patch> {
        let letters = LETTERS.iter().enumerate().filter(|(_, letter)| letter.count() == count);
        let patches = letters.map(|(at, letter)| {
            let [dead, live] = outcomes(letter.index);
            Patch { letter: at, flips_dead: dead != born, flips_live: live != survives }
        });
        patches.filter(|patch| patch.flips_dead || patch.flips_live).collect()
    };
    let gates = |patches: Vec<Patch>| -> usize { patches.iter().map(Patch::gates).sum() };
    let choices = [[false, false], [false, true], [true, false], [true, true]];
    let base: [[bool; 2]; 9] = std::array::from_fn(|count| match count {
        0 => outcomes(0),
        8 => outcomes(NEIGHBOURS),
        _ => choices.into_iter().min_by_key(|&choice| gates(patches(count as u32, choice))).unwrap_or_default(),
    });
    let lives = |index: usize| base[(index & NEIGHBOURS).count_ones() as usize][usize::from(index & CENTRE != 0)];
    (TruthTable::from_fn(lives), (1..8).flat_map(|count| patches(count, base[count as usize])).collect())
}
