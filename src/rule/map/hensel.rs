//! Alan Hensel's letters for the arrangements of a cell's neighbours, up to rotation and reflection.

use super::{CENTRE, Orientation};
use std::sync::LazyLock;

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

static LETTERS: LazyLock<[Option<char>; 512]> = LazyLock::new(|| {
    let mut letters = [None; 512];
    for (letter, arrangement) in ARRANGEMENTS {
        for index in Orientation::all().map(|orientation| orientation.neighbourhood(arrangement)) {
            letters[index] = Some(letter);
            if index.count_ones() < 4 {
                letters[511 ^ CENTRE ^ index] = Some(letter);
            }
        }
    }
    letters
});

/// The letter of a neighbourhood. Counts 0 and 8 have none.
pub fn letter(index: usize) -> Option<char> {
    LETTERS[index & !CENTRE]
}

/// The letters that a count can take, in alphabetical order.
pub fn letters_of(count: u32) -> impl Iterator<Item = char> {
    ARRANGEMENTS
        .into_iter()
        .filter(move |(_, index)| index.count_ones() == count.min(8 - count))
        .map(|(letter, _)| letter)
}
