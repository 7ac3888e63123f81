//! Golly's algorithms. Here each is only a name, which decides some defaults; the engine is chosen as for any other world.

use crate::rule::{Colour, Lowered, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    QuickLife,
    HashLife,
    Generations,
    LargerThanLife,
    VonNeumann,
    RuleLoader,
}

const DEAD: Colour = [48; 3];
const RED: Colour = [255, 0, 0];
const YELLOW: Colour = [255, 255, 0];

/// So many colours, from one to another.
pub fn gradient(from: Colour, to: Colour, count: usize) -> impl Iterator<Item = Colour> {
    (0..count).map(move |at| {
        let share = at as f64 / (count - 1).max(1) as f64;
        std::array::from_fn(|channel| {
            (f64::from(from[channel]) * (1.0 - share) + f64::from(to[channel]) * share + 0.5) as u8
        })
    })
}

impl Algorithm {
    pub const ALL: [Algorithm; 6] =
        [Self::QuickLife, Self::HashLife, Self::Generations, Self::LargerThanLife, Self::VonNeumann, Self::RuleLoader];

    pub fn name(self) -> &'static str {
        match self {
            Self::QuickLife => "QuickLife",
            Self::HashLife => "HashLife",
            Self::Generations => "Generations",
            Self::LargerThanLife => "Larger than Life",
            Self::VonNeumann => "JvN",
            Self::RuleLoader => "RuleLoader",
        }
    }

    /// Later Gollys run rules with marks under the name Super.
    pub fn named(name: &str) -> Option<Algorithm> {
        let name = if name == "Super" { Self::RuleLoader.name() } else { name };
        Self::ALL.into_iter().find(|algorithm| algorithm.name() == name)
    }

    pub fn runs(self, rule: &Rule) -> bool {
        let states = rule.as_map().map(|map| map.states());
        let is_range = matches!(rule.lowered(), Lowered::Sums(_));
        let is_von_neumanns = || ["JvN29", "Nobili32"].contains(&&*rule.to_string());
        match self {
            Self::QuickLife => states == Some(2),
            Self::HashLife => states == Some(2) && !rule.alternates(),
            Self::Generations => states > Some(2),
            Self::LargerThanLife => is_range,
            Self::VonNeumann => is_von_neumanns(),
            Self::RuleLoader => rule.is_life() || (states.is_none() && !is_range && !is_von_neumanns()),
        }
    }

    /// This one if it runs a rule, and otherwise the first that does.
    pub fn or_first_for(self, rule: &Rule) -> Algorithm {
        [self].into_iter().chain(Self::ALL).find(|algorithm| algorithm.runs(rule)).unwrap_or(Self::RuleLoader)
    }

    /// The rule that a world gets when it changes to this algorithm and cannot keep its own.
    pub fn usual_rule(self) -> &'static str {
        match self {
            Self::QuickLife | Self::HashLife | Self::RuleLoader => "B3/S23",
            Self::Generations => "12/34/3",
            Self::LargerThanLife => "R1,C0,M0,S2..3,B3..3,NM",
            Self::VonNeumann => "JvN29",
        }
    }

    /// The base of a step.
    pub fn base(self) -> i64 {
        if matches!(self, Self::QuickLife | Self::LargerThanLife) { 10 } else { 8 }
    }

    /// That of Golly's status bar.
    pub fn colour(self) -> Colour {
        match self {
            Self::QuickLife => [255, 255, 206],
            Self::HashLife => [226, 250, 248],
            Self::Generations => [255, 233, 233],
            Self::LargerThanLife => [255, 227, 178],
            Self::VonNeumann => [225, 255, 225],
            Self::RuleLoader => [243, 225, 255],
        }
    }

    /// The colours of a rule's states, until a script sets others.
    pub fn colours(self, rule: &Rule) -> Vec<Colour> {
        if let Some(looks) = rule.looks() {
            return looks.colours.clone();
        }
        let (first, last) = match self {
            Self::QuickLife | Self::HashLife => ([255; 3], [255; 3]),
            Self::LargerThanLife => (YELLOW, RED),
            Self::Generations | Self::VonNeumann | Self::RuleLoader => (RED, YELLOW),
        };
        [DEAD].into_iter().chain(gradient(first, last, usize::from(rule.states()) - 1)).collect()
    }
}
