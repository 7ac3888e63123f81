//! The result of a census, which is also its file format. Merging is exact: how the soups are split, and the order of the parts, make no difference.

use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::format::{Document, migration};
use crate::geom::{Grid, Point, Rect, Span};
use crate::hashsoup::{self, HashSoups, HashSymmetry};
use crate::pattern::Pattern;
use crate::rule::RuleSpec;
use crate::soup::{Soup, Symmetry, split_mix};
use crate::text;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{BufReader, Read};
use std::ops::Range;

pub const FORMAT: &str = "vastlife-census";
/// That of a census of Catagolue's soups, whose root a reader of the other would pass over.
pub const VERSION: u32 = 2;
const SEEDED_VERSION: u32 = 1;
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
    /// That of Catagolue's soups, which have no seed. `symmetry` is then Catagolue's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
}

/// [`Settings`], parsed and checked.
#[derive(Clone)]
pub(super) struct Recipe {
    pub blank: Document,
    pub area: Span,
    pub soup: Soup,
    pub symmetry: Symmetry,
    /// Catagolue's soups and their root, in place of those two.
    hashed: Option<(HashSoups, String)>,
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
        let soup = Soup::new(self.seed, self.density)?;
        if let Some(root) = &self.root {
            hashsoup::check_id(root).map_err(|error| error.at("the root"))?;
            let soups = HashSymmetry::named(&self.symmetry)?.soups();
            if soups.size() != (self.width, self.height) || !blank.grid.is_plane() {
                return Err(Error::input("Catagolue's soups have their own size, and run on the plane"));
            }
            return Ok(Recipe { blank, area, soup, symmetry: Symmetry::C1, hashed: Some((soups, root.clone())) });
        }
        let symmetry = Symmetry::ALL.into_iter().find(|symmetry| symmetry.name() == self.symmetry);
        let symmetry = symmetry.ok_or_else(|| Error::input("the census has an unknown symmetry"))?;
        symmetry.check(&area)?;
        Ok(Recipe { blank, area, soup, symmetry, hashed: None })
    }
}

impl Recipe {
    /// Soup `number`, with a seed of 53 bits, which any JSON reader keeps exact.
    pub fn sample(&self, number: u64) -> Sample {
        let seed = if self.hashed.is_some() { number } else { split_mix(self.soup.seed(), number) >> 11 };
        Sample { soup: number, seed }
    }

    /// Whether a GPU can make the soups and step them for itself.
    pub fn suits_gpu(&self) -> bool {
        self.hashed.is_none() && self.blank.rule.is_two_state_map()
    }

    pub fn cells(&self, number: u64) -> Vec<(i64, i64)> {
        let Span { left, top, .. } = self.area;
        match &self.hashed {
            Some((soups, root)) => {
                soups.cells(&format!("{root}{number}")).into_iter().map(|(x, y)| (left + x, top + y)).collect()
            }
            None => self.symmetry.all_cells(self.soup.with_seed(self.sample(number).seed), self.area),
        }
    }

    pub fn document(&self, number: u64, budget: &Budget) -> Result<Document> {
        let cells = match self.hashed {
            Some(_) => Pattern::from_cells(self.cells(number).into_iter().map(|(x, y)| (x, y, 1))),
            None => self.symmetry.pattern(self.soup.with_seed(self.sample(number).seed), self.area, budget)?,
        };
        Ok(Document { cells, ..self.blank.clone() })
    }
}

/// A soup: its number in the census, and the seed with which `run` makes it. One of Catagolue's has its number twice.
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
    /// The soups that were seen to grow for ever, by kind. Those whose growers have no code are unsettled too.
    pub growers: BTreeMap<String, Growers>,
    pub longest_lived: Vec<Life>,
}

impl Census {
    /// A census of `soups` that has found nothing yet.
    pub fn new(settings: Settings, soups: Range<u64>) -> Census {
        Census {
            format: FORMAT.into(),
            version: if settings.root.is_some() { VERSION } else { SEEDED_VERSION },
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
        if value["version"] != VERSION && value["version"] != SEEDED_VERSION {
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
        let mut keys =
            [&ours, &theirs].into_iter().filter_map(|settings| settings.as_object()).flat_map(|all| all.keys());
        if let Some(key) = keys.find(|&key| ours[key] != theirs[key]) {
            return Err(Error::input(format!(
                "its settings do not match: its {key} is {}, not {}",
                theirs[key], ours[key]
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
