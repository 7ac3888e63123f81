//! A pattern's fate, and how to say it.

use super::cycle_stats::CycleStats;
use super::{Tally, common_name};
use crate::count;
use crate::format::Document;
use num_bigint::BigUint;
use num_integer::Integer;
use std::collections::BTreeMap;

/// What becomes of a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// No cell is left.
    Dies,
    /// It stops changing.
    StillLife,
    /// It repeats in place.
    Oscillator,
    /// It repeats further on.
    Spaceship,
    /// It settles into objects, some of which fly away.
    Stabilises,
    /// Its population has no bound. This is inferred from its trend or its mechanism, not proved.
    Grows,
    /// The budget ended first.
    Undecided,
}

impl Fate {
    /// The name used in JSON, such as `still-life`.
    pub fn name(self) -> &'static str {
        match self {
            Fate::Dies => "dies",
            Fate::StillLife => "still-life",
            Fate::Oscillator => "oscillator",
            Fate::Spaceship => "spaceship",
            Fate::Stabilises => "stabilises",
            Fate::Grows => "grows",
            Fate::Undecided => "undecided",
        }
    }
}

/// What makes a pattern grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GrowthKind {
    /// It stays where it is.
    Gun,
    /// It moves, and leaves something that is no ship.
    Puffer,
    /// It moves, and leaves only ships.
    Rake,
    /// It grows quadratically.
    Breeder,
    Replicator,
    /// Its population keeps falling back, and then rising higher.
    Sawtooth,
}

impl GrowthKind {
    pub fn name(self) -> String {
        format!("{self:?}").to_ascii_lowercase()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Mechanism {
    pub kind: GrowthKind,
    /// That of the part that repeats, if cells have confirmed one.
    pub period: Option<u64>,
    /// How far that part moves in its period.
    pub shift: (i64, i64),
}

impl Mechanism {
    pub(super) fn only(kind: GrowthKind) -> Mechanism {
        Mechanism { kind, period: None, shift: (0, 0) }
    }

    pub fn displacement(&self) -> Option<(i64, i64)> {
        (self.shift != (0, 0)).then_some(self.shift)
    }
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub fate: Fate,
    /// The world when the fate begins; if undecided, when the search ended.
    pub world: Document,
    pub period: Option<u64>,
    pub displacement: Option<(i64, i64)>,
    pub apgcode: Option<String>,
    /// For `Grows`: 1 if linearly, 2 if quadratically.
    pub degree: Option<usize>,
    pub mechanism: Option<Mechanism>,
    /// For `Grows`: the generation up to which the trend was seen to hold.
    pub checked_to: Option<BigUint>,
    pub cycle_stats: Option<CycleStats>,
    /// The objects that are left, by apgcode, where they are known.
    pub objects: Option<BTreeMap<String, u64>>,
}

pub fn commonest_first(objects: &Tally) -> Vec<(&String, &u64)> {
    let mut counts: Vec<(&String, &u64)> = objects.iter().collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}

impl Verdict {
    /// The commonest first, if there is more than one object in all.
    pub(super) fn several_objects(&self) -> Option<Vec<(&String, &u64)>> {
        self.objects.as_ref().filter(|objects| objects.values().sum::<u64>() > 1).map(commonest_first)
    }

    pub(super) fn new(fate: Fate, world: Document) -> Self {
        let (period, displacement, apgcode, degree, mechanism, checked_to, cycle_stats, objects) = Default::default();
        Verdict { fate, world, period, displacement, apgcode, degree, mechanism, checked_to, cycle_stats, objects }
    }

    /// A spaceship's or a mechanism's speed as people say it: `c/4 diagonal`, `2c/5 orthogonal`, `(2,1)c/6 oblique`.
    pub fn speed(&self) -> Option<String> {
        let ((dx, dy), period) = match self.mechanism {
            Some(mechanism) => mechanism.displacement().zip(mechanism.period)?,
            None => self.displacement.zip(self.period)?,
        };
        let far = dx.unsigned_abs().max(dy.unsigned_abs());
        let near = dx.unsigned_abs().min(dy.unsigned_abs());
        if near != 0 && near != far {
            return Some(format!("({far},{near})c/{period} oblique"));
        }
        let part = |prefix: &str, number: u64| if number == 1 { String::new() } else { format!("{prefix}{number}") };
        let common = far.gcd(&period);
        let way = if near == 0 { "orthogonal" } else { "diagonal" };
        Some(format!("{}c{} {way}", part("", far / common), part("/", period / common)))
    }

    /// `None` if there is no end to it.
    pub fn population(&self) -> Option<BigUint> {
        self.world.reported_cells().ok().map(|cells| cells.population())
    }

    pub fn growth(&self) -> Option<&'static str> {
        self.degree.map(|degree| if degree == 1 { "linear" } else { "quadratic" })
    }

    /// The verdict for a person, as names and the values that apply.
    pub fn describe(&self) -> Vec<(&'static str, Option<String>)> {
        let rule = &self.world.rule;
        let trend = (self.fate == Fate::Grows).then(|| match self.growth() {
            Some(growth) => format!(" ({growth}; inferred from the population's trend, not proved)"),
            None => " (inferred, not proved)".into(),
        });
        let mechanism = self.mechanism.as_ref();
        let cycle_stats = self.cycle_stats.as_ref().filter(|_| self.fate != Fate::StillLife);
        let displacement = self.displacement.or(mechanism.and_then(Mechanism::displacement));
        let objects = self.several_objects().map(|counts| {
            let named =
                counts.iter().map(|(code, count)| format!("{count} {}", common_name(code, rule).unwrap_or(code)));
            named.collect::<Vec<_>>().join(", ")
        });
        vec![
            ("fate", Some(format!("{}{}", self.fate.name(), trend.unwrap_or_default()))),
            (
                if self.fate == Fate::Undecided { "searched to" } else { "from generation" },
                Some(count::grouped(&self.world.generation)),
            ),
            ("population", self.population().map(count::grouped)),
            ("kind", mechanism.map(|mechanism| mechanism.kind.name())),
            (if self.fate == Fate::Grows { "population's period" } else { "period" }, self.period.map(count::grouped)),
            ("mechanism's period", mechanism.and_then(|mechanism| mechanism.period).map(count::grouped)),
            ("displacement", displacement.map(|(dx, dy)| format!("({dx}, {dy})"))),
            ("speed", self.speed()),
            ("checked to", self.checked_to.as_ref().map(count::grouped)),
            ("mod", cycle_stats.map(|stats| count::grouped(stats.modulus))),
            ("heat", cycle_stats.map(|stats| format!("{:.1}", stats.heat))),
            ("volatility", cycle_stats.map(|stats| format!("{:.2}", stats.volatility))),
            ("bounding box", self.cycle_stats.as_ref().map(|CycleStats { size, .. }| format!("{}x{}", size.0, size.1))),
            ("apgcode", self.apgcode.clone()),
            ("name", self.apgcode.as_deref().and_then(|code| common_name(code, rule)).map(String::from)),
            ("objects", objects),
        ]
    }
}
