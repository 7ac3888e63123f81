//! The letters for the arrangements of a hexagon's neighbours, up to rotation and reflection: ortho, meta and para.

/// The neighbours' bits in a neighbourhood index, around the cell: N, E, SE, S, W and NW.
const AROUND: [usize; 6] = [0o200, 0o010, 0o001, 0o002, 0o040, 0o400];

/// One arrangement for each letter of counts 2 to 4, a bit for each of those.
const ARRANGEMENTS: [(char, u32); 9] = [
    ('m', 0b101_000),
    ('o', 0b110_000),
    ('p', 0b100_100),
    ('m', 0b110_100),
    ('o', 0b111_000),
    ('p', 0b101_010),
    ('m', 0b111_010),
    ('o', 0b111_100),
    ('p', 0b110_110),
];

/// The letter of a neighbourhood. Counts 0, 1, 5 and 6 have none.
pub fn letter(index: usize) -> Option<char> {
    let ring = AROUND.iter().fold(0u32, |ring, bit| ring << 1 | u32::from(index & bit != 0));
    let turns = |ring: u32| (0..6).map(move |turn| (ring << turn | ring >> (6 - turn)) & 0b111_111);
    let is_alike =
        |arrangement: u32| turns(ring).chain(turns(ring.reverse_bits() >> 26)).any(|turned| turned == arrangement);
    ARRANGEMENTS.into_iter().find(|&(_, arrangement)| is_alike(arrangement)).map(|(letter, _)| letter)
}

/// The letters that a count can take, in alphabetical order.
pub fn letters_of(count: u32) -> impl Iterator<Item = char> {
    ARRANGEMENTS.into_iter().filter(move |(_, ring)| ring.count_ones() == count).map(|(letter, _)| letter)
}
