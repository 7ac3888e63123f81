//! The result of a census, which is also its file format. Merging is exact: how the soups are split, and the order of the parts, make no difference.

use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::format::{Document, migration};
use crate::geom::{Grid, Point, Rect, Span};
use crate::rule::RuleSpec;
use crate::soup::{Soup, Symmetry, split_mix};
use crate::text;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{BufReader, Read};
use std::ops::Range;

pub const FORMAT: &str = "vastlife-census";
pub const VERSION: u32 = 1;
/// How many of the longest-lived soups, and of those that never settled, are kept.
pub const KEPT: usize = 10;

/// Everything that decides what soup number `i` leaves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// With the grid's suffix, for a torus.
    pub rule: String,
    pub seed: u64,
    pub width: u64,
    pub height: u64,
    pub density: f64,
    pub symmetry: String,
    pub max_generations: u64,
}

/// [`Settings`], parsed and checked.
#[derive(Clone)]
pub(super) struct Recipe {
    pub blank: Document,
    pub area: Span,
    pub soup: Soup,
    pub symmetry: Symmetry,
}

impl Settings {
    const MOST_GENERATIONS: u64 = 1_000_000_000;

    pub fn check(&self) -> Result<()> {
        self.recipe().map(drop)
    }

    pub(super) fn recipe(&self) -> Result<Recipe> {
        let spec = RuleSpec::parse(&self.rule)?;
        let blank = Document::new(spec.rule, spec.grid.unwrap_or(Grid::PLANE));
        super::ash::check_countable(&blank.rule, &blank.grid)?;
        if !(1..=1 << 26).contains(&self.width.saturating_mul(self.height))
            || self.max_generations > Self::MOST_GENERATIONS
        {
            return Err(Error::limit("a census is limited to soups of 8192x8192 cells, run for 10^9 generations"));
        }
        let area = Rect::centred(self.width, self.height).span_from(&Point::default());
        let symmetry = Symmetry::ALL.into_iter().find(|symmetry| symmetry.name() == self.symmetry);
        let symmetry = symmetry.ok_or_else(|| Error::input("the census has an unknown symmetry"))?;
        symmetry.check(&area)?;
        Ok(Recipe { blank, area, soup: Soup::new(self.seed, self.density)?, symmetry })
    }
}

impl Recipe {
    /// Soup `number`, with a seed of 53 bits, which any JSON reader keeps exact.
    pub fn sample(&self, number: u64) -> Sample {
        Sample { soup: number, seed: split_mix(self.soup.seed(), number) >> 11 }
    }

    pub fn cells(&self, number: u64) -> impl Iterator<Item = (i64, i64)> {
        self.symmetry.cells(self.soup.with_seed(self.sample(number).seed), self.area, self.area)
    }

    pub fn document(&self, number: u64, budget: &Budget) -> Result<Document> {
        let cells = self.symmetry.pattern(self.soup.with_seed(self.sample(number).seed), self.area, budget)?;
        Ok(Document { cells, ..self.blank.clone() })
    }
}

/// A soup: its number in the census, and the seed with which `run` makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Sample {
    pub soup: u64,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Life {
    pub generations: u64,
    pub soup: u64,
    pub seed: u64,
}

/// The soups that grow in one way, and the first of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Growers {
    pub soups: u64,
    pub sample: Sample,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Census {
    format: String,
    version: u32,
    pub settings: Settings,
    /// The soups that are counted, as `[first, end)`, in order and not touching.
    pub ranges: Vec<[u64; 2]>,
    pub soups: u64,
    pub objects: BTreeMap<String, u64>,
    /// For each object, the first soup that left one.
    pub samples: BTreeMap<String, Sample>,
    /// Soups that had not settled by the limit. Their objects are not counted.
    pub unsettled: u64,
    pub unsettled_samples: Vec<Sample>,
    /// Those of them that were seen to grow for ever, by kind.
    pub growers: BTreeMap<String, Growers>,
    pub longest_lived: Vec<Life>,
}

impl Census {
    /// A census of `soups` that has found nothing yet.
    pub fn new(settings: Settings, soups: Range<u64>) -> Census {
        Census {
            format: FORMAT.into(),
            version: VERSION,
            settings,
            ranges: if soups.is_empty() { Vec::new() } else { vec![[soups.start, soups.end]] },
            soups: soups.end - soups.start,
            objects: BTreeMap::new(),
            samples: BTreeMap::new(),
            unsettled: 0,
            unsettled_samples: Vec::new(),
            growers: BTreeMap::new(),
            longest_lived: Vec::new(),
        }
    }

    /// Reads a census file.
    pub fn read(bytes: impl Read) -> Result<Census> {
        let json = serde_json::from_reader(BufReader::new(text::unmarked(bytes)));
        Census::from_json(json.map_err(|error| Error::input(format!("this is not a whole census file: {error}")))?)
    }

    pub fn from_json(mut value: serde_json::Value) -> Result<Census> {
        if value["format"] != FORMAT {
            return Err(Error::input("this is not a census file"));
        }
        if value["version"] != VERSION {
            return Err(Error::input(format!(
                "the census file has version {}, so it needs a newer vastlife",
                value["version"]
            )));
        }
        migration::census(&mut value)?;
        let census: Census = serde_json::from_value(value)
            .map_err(|error| Error::input(format!("the census file is damaged: {error}")))?;
        RuleSpec::parse(&census.settings.rule)?;
        let covered =
            census.ranges.iter().try_fold(0u64, |sum, [first, end]| sum.checked_add(end.checked_sub(*first)?));
        if covered != Some(census.soups) {
            return Err(Error::input("the census file is damaged: its ranges do not add up to its soups"));
        }
        Ok(census)
    }

    pub(super) fn add_object(&mut self, code: &str, count: u64, sample: Sample) {
        if let Some((total, first)) = self.objects.get_mut(code).zip(self.samples.get_mut(code)) {
            *total = total.saturating_add(count);
            *first = sample.min(*first);
        } else {
            self.objects.insert(code.into(), count);
            self.samples.insert(code.into(), sample);
        }
    }

    pub(super) fn add_lives(&mut self, lives: impl IntoIterator<Item = Life>) {
        self.longest_lived.extend(lives);
        self.longest_lived.sort_by_key(|life| (std::cmp::Reverse(life.generations), life.soup));
        self.longest_lived.truncate(KEPT);
    }

    pub(super) fn add_unsettled(&mut self, count: u64, samples: impl IntoIterator<Item = Sample>) {
        self.unsettled = self.unsettled.saturating_add(count);
        self.unsettled_samples.extend(samples);
        self.unsettled_samples.sort();
        self.unsettled_samples.truncate(KEPT);
    }

    pub(super) fn add_growers(&mut self, kind: String, more: Growers) {
        let all = self.growers.entry(kind).or_insert(Growers { soups: 0, ..more });
        *all = Growers { soups: all.soups.saturating_add(more.soups), sample: all.sample.min(more.sample) };
    }

    /// Adds another census with the same settings and other soups.
    pub fn merge(&mut self, other: Census) -> Result<()> {
        let ours = serde_json::json!(self.settings);
        let theirs = serde_json::json!(other.settings);
        if let Some((key, value)) =
            ours.as_object().into_iter().flatten().find(|(key, value)| theirs[key.as_str()] != **value)
        {
            return Err(Error::input(format!(
                "its settings do not match: its {key} is {}, not {value}",
                theirs[key.as_str()]
            )));
        }
        let mut ranges = [&self.ranges[..], &other.ranges].concat();
        ranges.sort_unstable();
        if let Some(pair) = ranges.windows(2).find(|pair| pair[1][0] < pair[0][1]) {
            return Err(Error::input(format!("its soups overlap those already merged, from soup {}", pair[1][0])));
        }
        self.ranges = ranges.chunk_by(|a, b| a[1] == b[0]).map(|run| [run[0][0], run[run.len() - 1][1]]).collect();
        self.soups += other.soups;
        for (code, count) in &other.objects {
            let sample = other
                .samples
                .get(code)
                .ok_or_else(|| Error::input("the census file is damaged: an object has no sample"))?;
            self.add_object(code, *count, *sample);
        }
        self.add_unsettled(other.unsettled, other.unsettled_samples);
        other.growers.into_iter().for_each(|(kind, growers)| self.add_growers(kind, growers));
        self.add_lives(other.longest_lived);
        Ok(())
    }
}
