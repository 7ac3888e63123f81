//! The canonical spelling of a rule, which Golly reads too, and the common names.

use super::counts::some_of;
use super::{CENTRE, MapRule, Neighbourhood, Orientation, hensel};
use base64::Engine;
use std::fmt;

/// Rules that are known by name. Letter case, spaces and punctuation in a name are free.
pub const NAMED_RULES: [(&str, &str); 20] = [
    ("Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("Seeds", "B2/S"),
    ("Day & Night", "B3678/S34678"),
    ("Brian's Brain", "/2/3"),
    ("Star Wars", "345/2/4"),
    ("Life without Death", "B3/S012345678"),
    ("34 Life", "B34/S34"),
    ("2x2", "B36/S125"),
    ("Anneal", "B4678/S35678"),
    ("Coral", "B3/S45678"),
    ("Diamoeba", "B35678/S5678"),
    ("DryLife", "B37/S23"),
    ("Maze", "B3/S12345"),
    ("Mazectric", "B3/S1234"),
    ("Morley", "B368/S245"),
    ("Replicator", "B1357/S1357"),
    ("Just Friends", "B2-a/S12"),
    ("tlife", "B3/S2-i34q"),
    ("Hex Life", "B2/S34H"),
];

/// More names, which are read and not offered.
pub const ALIASES: [(&str, &str); 25] = [
    ("Conway", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("DayNight", "B3678/S34678"),
    ("Move", "B368/S245"),
    ("Amoeba", "B357/S1358"),
    ("AntiLife", "B0123478/S01234678"),
    ("Assimilation", "B345/S4567"),
    ("Coagulations", "B378/S235678"),
    ("DotLife", "B3/S023"),
    ("EightLife", "B3/S238"),
    ("Flock", "B3/S12"),
    ("Fredkin", "B1357/S02468"),
    ("Gnarl", "B1/S1"),
    ("HoneyLife", "B38/S238"),
    ("LeapLife", "B2n3/S23-q"),
    ("Live Free or Die", "B2/S0"),
    ("Long Life", "B345/S5"),
    ("LowLife", "B3/S13"),
    ("Pedestrian Life", "B38/S23"),
    ("Pseudo Life", "B357/S238"),
    ("Salad", "B2i34c/S2-i3"),
    ("Serviettes", "B234/S"),
    ("Snowflakes", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e"),
    ("Stains", "B3678/S235678"),
    ("Walled Cities", "B45678/S2345"),
];

impl MapRule {
    /// The birth or survival list, or `None` if letters cannot say it.
    fn list(&self, centre: usize) -> Option<String> {
        let mask = self.neighbourhood.mask();
        if self.table.goes_by_count(mask) {
            let counts = (0..=mask.count_ones()).filter(|&count| self.lives(some_of(mask, count) | centre));
            return counts.map(|count| char::from_digit(count, 10)).collect();
        }
        let mut list = String::new();
        for count in 0..=mask.count_ones() {
            let of_count = || (0..512usize).filter(move |index| index & !mask == 0 && index.count_ones() == count);
            let chosen: Vec<usize> = of_count().filter(|index| self.lives(index | centre)).collect();
            if chosen.is_empty() {
                continue;
            }
            list += &count.to_string();
            if chosen.len() == of_count().count() {
                continue;
            }
            if self.neighbourhood != Neighbourhood::Moore || !Orientation::all().all(|o| self.has_symmetry(o)) {
                return None;
            }
            let (with, without): (Vec<char>, Vec<char>) = hensel::letters_of(count)
                .partition(|&letter| chosen.iter().any(|&index| hensel::letter(index) == Some(letter)));
            if with.len() > without.len() + 1 {
                list.push('-');
                list.extend(without);
            } else {
                list.extend(with);
            }
        }
        Some(list)
    }

    /// The name in a census file, where a hexagonal MAP is given all nine cells.
    pub fn census_name(&self) -> String {
        let differs = self.to_string().starts_with("MAP") && self.neighbourhood == Neighbourhood::Hexagonal;
        if differs { MapRule { neighbourhood: Neighbourhood::Moore, ..*self } } else { *self }.to_string()
    }

    fn map(&self, generations: bool) -> String {
        let cells = self.neighbourhood.map_order(generations);
        let index = |bit: usize| cells.iter().rev().enumerate().map(|(place, cell)| (bit >> place & 1) << cell).sum();
        let bits: Vec<bool> = (0..1 << cells.len()).map(|bit| self.lives(index(bit))).collect();
        let bytes: Vec<u8> = bits.chunks(8).map(|byte| byte.iter().fold(0, |b, &bit| b << 1 | u8::from(bit))).collect();
        base64::engine::general_purpose::STANDARD_NO_PAD.encode(bytes)
    }
}

impl fmt::Display for MapRule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match self.neighbourhood {
            Neighbourhood::Moore => "",
            Neighbourhood::VonNeumann => "V",
            Neighbourhood::Hexagonal => "H",
        };
        match (self.list(0).zip(self.list(CENTRE)), self.states) {
            (Some((birth, survival)), 2) => write!(out, "B{birth}/S{survival}{suffix}"),
            (Some((birth, survival)), states) => write!(out, "{survival}/{birth}/{states}{suffix}"),
            (None, 2) => write!(out, "MAP{}", self.map(false)),
            (None, states) => write!(out, "MAP{}/{states}", self.map(true)),
        }
    }
}
