//! The built-in patterns, and the common names of objects.

mod entries;

pub use entries::ENTRIES;

use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::format::{self, Parsed};
use crate::rule::Rules;
use crate::text::key;

/// What a pattern does. A test holds each entry to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    StillLife,
    Oscillator {
        period: u64,
    },
    /// `cells` is how far it moves in a period, along its longer axis and then its shorter.
    Spaceship {
        period: u64,
        cells: (u64, u64),
    },
    /// The period is that of the part that repeats.
    Gun {
        period: u64,
    },
    Puffer {
        period: u64,
    },
    /// It settles at this generation, with this many cells.
    Methuselah {
        lifespan: u64,
        population: u64,
    },
    /// After this many generations there are two of it.
    Replicator {
        period: u64,
    },
}

impl Behaviour {
    pub fn kind(self) -> &'static str {
        match self {
            Self::StillLife => "still life",
            Self::Oscillator { .. } => "oscillator",
            Self::Spaceship { .. } => "spaceship",
            Self::Gun { .. } => "gun",
            Self::Puffer { .. } => "puffer",
            Self::Methuselah { .. } => "methuselah",
            Self::Replicator { .. } => "replicator",
        }
    }
}

pub struct Entry {
    pub title: &'static str,
    pub rule: &'static str,
    pub discoverer: &'static str,
    pub behaviour: Behaviour,
    pub about: &'static str,
    rle: &'static str,
}

impl Entry {
    /// The name to type: `gosper-gun`.
    pub fn name(&self) -> String {
        self.title.to_ascii_lowercase().replace('\'', "").replace(' ', "-")
    }

    pub fn matches(&self, search: &str) -> bool {
        let text = key(&[self.title, self.rule, self.discoverer, self.behaviour.kind(), self.about].concat());
        search.split_whitespace().all(|word| text.contains(&key(word)))
    }

    /// The pattern, under its own rule or another.
    pub fn read(&self, rules: &Rules) -> Result<Parsed> {
        let Entry { title, rule: own, discoverer, about, rle, .. } = self;
        let text = format!("#N {title}\n#O {discoverer}\n#C {about}\n#r {own}\n{rle}");
        format::read(text.as_bytes(), title, rules, &Budget::default()).map(Parsed::centred)
    }
}

pub fn find(name: &str) -> Option<&'static Entry> {
    ENTRIES.iter().find(|entry| key(entry.title) == key(name))
}

pub fn read(name: &str, rules: &Rules) -> Result<Parsed> {
    find(name).ok_or_else(|| Error::input(format!("{name} is no built-in pattern")))?.read(rules)
}

/// What Life's commoner objects are called, by apgcode.
pub const NAMES: [(&str, &str); 40] = [
    ("xs4_33", "block"),
    ("xs4_252", "tub"),
    ("xs5_253", "boat"),
    ("xs6_696", "beehive"),
    ("xs6_356", "ship"),
    ("xs6_25a4", "barge"),
    ("xs6_39c", "aircraft carrier"),
    ("xs6_bd", "snake"),
    ("xs7_2596", "loaf"),
    ("xs7_25ac", "long boat"),
    ("xs7_178c", "eater"),
    ("xs7_3lo", "long snake"),
    ("xs8_6996", "pond"),
    ("xs8_69ic", "mango"),
    ("xs8_25ak8", "long barge"),
    ("xs8_35ac", "long ship"),
    ("xs8_3pm", "shillelagh"),
    ("xs9_31ego", "integral sign"),
    ("xs9_4aar", "hat"),
    ("xs10_g8o652z01", "boat-tie"),
    ("xs12_g8o653z11", "ship-tie"),
    ("xs14_g88m952z121", "half-bakery"),
    ("xs14_69bqic", "paperclip"),
    ("xs16_g88m996z1221", "bi-pond"),
    ("xp2_7", "blinker"),
    ("xp2_7e", "toad"),
    ("xp2_318c", "beacon"),
    ("xp2_2a54", "clock"),
    ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", "pulsar"),
    ("xp4_37bkic", "mold"),
    ("xp8_gk2gb3z11", "figure eight"),
    ("xp15_4r4z4r4", "pentadecathlon"),
    ("xp5_idiidiz01w1", "octagon 2"),
    ("xp6_ccb7w66z066", "unix"),
    ("xq4_153", "glider"),
    ("xq4_6frc", "lightweight spaceship"),
    ("xq4_27dee6", "middleweight spaceship"),
    ("xq4_27deee6", "heavyweight spaceship"),
    ("xq7_3nw17862z6952", "loafer"),
    ("xq10_o5995ozes88sezw33", "copperhead"),
];
