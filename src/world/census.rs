//! A census of soups, as the library gives it.

use crate::analysis::{census, common_name};
use crate::budget::Budget;
use crate::error::Result;
use crate::job;
use crate::rule::RuleSpec;
use std::collections::BTreeMap;
use std::path::Path;

/// What many soups left behind; see [`Builder::soup_census`](crate::Builder::soup_census). It holds just what the file
/// of `vastlife census` does. [`Builder::soup`](crate::Builder::soup) makes any of its soups again from the seed that is
/// kept here, given the soups' size and topology.
#[derive(Clone, Debug, PartialEq)]
pub struct Census(pub(super) census::Census);

impl Census {
    /// Reads a census file.
    pub fn open(path: impl AsRef<Path>) -> Result<Census> {
        job::read_census(path.as_ref(), &Budget::default()).map(Census)
    }

    /// Reads the text of a census file.
    pub fn from_json(text: &str) -> Result<Census> {
        census::Census::read(text.as_bytes()).map(Census)
    }

    /// The text of its file, which also has its settings and the soups that grow for ever.
    pub fn to_json(&self) -> String {
        serde_json::json!(self.0).to_string()
    }

    /// Writes its file, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        job::save_census(&self.0, path.as_ref())
    }

    /// The census of the soups of both. Their settings must be the same, and their ranges must not overlap.
    pub fn merged(&self, other: &Census) -> Result<Census> {
        let mut both = self.0.clone();
        both.merge(other.0.clone()).map(|()| Census(both))
    }

    /// How many soups were run.
    pub fn soups(&self) -> u64 {
        self.0.soups
    }

    /// How many of them did not settle. Their objects are not counted.
    pub fn unsettled(&self) -> u64 {
        self.0.unsettled
    }

    /// How many there were of each object, by apgcode.
    pub fn objects(&self) -> &BTreeMap<String, u64> {
        &self.0.objects
    }

    /// What people call an object under the census's rule, if it is a common one.
    pub fn name_of(&self, apgcode: &str) -> Option<&'static str> {
        common_name(apgcode, &RuleSpec::parse(&self.0.settings.rule).ok()?.rule)
    }

    /// The seed of the first soup that left an object. For Catagolue's soups it is the number that follows the root.
    pub fn seed_of(&self, apgcode: &str) -> Option<u64> {
        self.0.samples.get(apgcode).map(|sample| sample.seed)
    }

    /// The `(seed, generations)` of the ten soups that took longest to settle, the longest first.
    pub fn longest_lived(&self) -> Vec<(u64, u64)> {
        self.0.longest_lived.iter().map(|life| (life.seed, life.generations)).collect()
    }
}
