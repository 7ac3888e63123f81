//! A pattern's fate, and how to say it.

use crate::format::Document;
use crate::{catalogue, count};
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
    /// Its population rises regularly. This is inferred from the trend, not proved.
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
    /// The objects that are left, by apgcode, where they are known.
    pub objects: Option<BTreeMap<String, u64>>,
}

impl Verdict {
    pub(super) fn new(fate: Fate, world: Document) -> Self {
        Verdict { fate, world, period: None, displacement: None, apgcode: None, degree: None, objects: None }
    }

    /// A spaceship's speed as people say it: `c/4 diagonal`, `2c/5 orthogonal`, `(2,1)c/6 oblique`.
    pub fn speed(&self) -> Option<String> {
        let ((dx, dy), period) = self.displacement.zip(self.period)?;
        let (far, near) = (dx.unsigned_abs().max(dy.unsigned_abs()), dx.unsigned_abs().min(dy.unsigned_abs()));
        if near != 0 && near != far {
            return Some(format!("({far},{near})c/{period} oblique"));
        }
        let part = |prefix: &str, number: u64| if number == 1 { String::new() } else { format!("{prefix}{number}") };
        let (common, way) = (far.gcd(&period), if near == 0 { "orthogonal" } else { "diagonal" });
        Some(format!("{}c{} {way}", part("", far / common), part("/", period / common)))
    }

    pub fn growth(&self) -> Option<&'static str> {
        self.degree.map(|degree| if degree == 1 { "linear" } else { "quadratic" })
    }

    /// The verdict for a person, as names and the values that apply.
    pub fn describe(&self) -> Vec<(&'static str, Option<String>)> {
        let rule = &self.world.rule;
        let trend =
            self.growth().map(|growth| format!(" ({growth}; inferred from the population's trend, not proved)"));
        let objects = self.objects.as_ref().filter(|objects| objects.values().sum::<u64>() > 1).map(|objects| {
            let mut counts: Vec<(&String, &u64)> = objects.iter().collect();
            counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            let named = counts
                .iter()
                .map(|(code, count)| format!("{count} {}", catalogue::common_name(code, rule).unwrap_or(code)));
            named.collect::<Vec<_>>().join(", ")
        });
        vec![
            ("fate", Some(format!("{}{}", self.fate.name(), trend.unwrap_or_default()))),
            (
                if self.fate == Fate::Undecided { "searched to" } else { "from generation" },
                Some(count::grouped(&self.world.generation)),
            ),
            ("population", Some(count::grouped(self.world.live().population()))),
            ("period", self.period.map(count::grouped)),
            ("displacement", self.displacement.map(|(dx, dy)| format!("({dx}, {dy})"))),
            ("speed", self.speed()),
            ("apgcode", self.apgcode.clone()),
            ("name", self.apgcode.as_deref().and_then(|code| catalogue::common_name(code, rule)).map(String::from)),
            ("objects", objects),
        ]
    }
}
