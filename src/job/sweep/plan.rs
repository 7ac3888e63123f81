//! The rows of a sweep: every size, rule, density and seed, with the last changing fastest.

use crate::analysis::sweep::Trial;
use crate::engine::boards;
use crate::error::{Error, Result, quoted};
use crate::format::checkpoint::StoredRule;
use crate::geom::{Grid, Topology};
use crate::noise::{Chance, Noise};
use crate::rule::{Finder, Rule, RuleName, RulesBetween};
use crate::soup::Soup;
use crate::source::TOPOLOGIES;
use serde::{Deserialize, Serialize};

const ALL_LIFE_LIKE: &str = "B/S..B012345678/S012345678";

/// A rule, or the rules from it to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleChoice {
    pub least: StoredRule,
    most: Option<String>,
}

impl RuleChoice {
    /// Reads a rule, `LEAST..MOST`, or `all`.
    pub fn parse(text: &str, finder: &Finder) -> Result<RuleChoice> {
        let text = if text.eq_ignore_ascii_case("all") { ALL_LIFE_LIKE } else { text };
        let rule = |text: &str| {
            let spec = RuleName::typed(text)?.find(finder)?;
            match spec.grid {
                Some(_) => {
                    Err(Error::input("a sweep gives its rules their grids").at(format!("rule {}", quoted(text))))
                }
                None => Ok(spec.rule),
            }
        };
        let stored = |rule: Rule| StoredRule { name: rule.to_string(), file: rule.file().map(String::from) };
        // A range rule has dots of its own, and so may a path.
        match text.split_once("..").filter(|(least, _)| RuleName::parse(least).is_ok_and(|name| name.usual().is_some()))
        {
            Some((least, most)) if !text.contains(',') => {
                Ok(RuleChoice { least: stored(rule(least)?), most: Some(rule(most)?.to_string()) })
            }
            _ => Ok(RuleChoice { least: stored(rule(text)?), most: None }),
        }
    }
}

/// Numbers from `first` on, so far apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seeds {
    pub first: u64,
    pub step: u64,
    pub count: u64,
}

/// All that decides a sweep's rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub sizes: Vec<(u64, u64)>,
    pub rules: Vec<RuleChoice>,
    pub densities: Vec<f64>,
    pub seeds: Vec<Seeds>,
    pub topology: String,
    pub generations: u64,
    pub update: Chance,
    pub flip: Chance,
}

enum RuleSet {
    One(Rule),
    Between(RulesBetween),
}

impl RuleSet {
    fn of(choice: &RuleChoice) -> Result<RuleSet> {
        let least = crate::rule::RuleSpec::with_file(&choice.least.name, choice.least.file.as_deref())?.rule;
        let Some(most) = &choice.most else { return Ok(RuleSet::One(least)) };
        match least.as_map().zip(crate::rule::RuleSpec::parse(most)?.rule.as_map()) {
            Some((&least, &most)) => RulesBetween::new(least, most).map(RuleSet::Between),
            None => Err(Error::input("a range of rules needs Life-like, isotropic or Generations rules at its ends")),
        }
    }

    fn count(&self) -> u64 {
        match self {
            RuleSet::One(_) => 1,
            RuleSet::Between(rules) => rules.count(),
        }
    }

    fn rule(&self, index: u64) -> Rule {
        match self {
            RuleSet::One(rule) => rule.clone(),
            RuleSet::Between(rules) => rules.rule(index),
        }
    }
}

/// Where each of some lists ends, if they are laid end to end.
struct Ends(Vec<u64>);

impl Ends {
    fn of(counts: impl Iterator<Item = u64>) -> Ends {
        let ends = counts.scan(0u64, |end, count| {
            *end = end.saturating_add(count);
            Some(*end)
        });
        Ends(ends.collect())
    }

    fn total(&self) -> u64 {
        self.0.last().copied().unwrap_or(0)
    }

    /// The list that has an item, and its place there.
    fn find(&self, item: u64) -> (usize, u64) {
        let list = self.0.partition_point(|&end| end <= item);
        (list, item - list.checked_sub(1).map_or(0, |before| self.0[before]))
    }
}

/// A [`Plan`], checked.
pub struct Trials<'a> {
    pub plan: &'a Plan,
    grids: Vec<Grid>,
    rules: Vec<RuleSet>,
    rule_ends: Ends,
    seed_ends: Ends,
    pub count: u64,
}

impl<'a> Trials<'a> {
    pub fn of(plan: &'a Plan) -> Result<Trials<'a>> {
        let topology: Option<Topology> =
            TOPOLOGIES.iter().find(|(name, _)| *name == plan.topology).and_then(|(_, edges)| *edges);
        let topology = topology.ok_or_else(|| Error::input("a sweep runs on bounded grids"))?;
        let grids: Vec<Grid> =
            plan.sizes.iter().map(|&(width, height)| Grid::new(topology, width, height)).collect::<Result<_>>()?;
        let rules: Vec<RuleSet> = plan.rules.iter().map(RuleSet::of).collect::<Result<_>>()?;
        for (grid, rules) in grids.iter().flat_map(|grid| rules.iter().map(move |rules| (grid, rules))) {
            boards::check_fit(&rules.rule(0), grid)?;
        }
        plan.densities.iter().try_for_each(|&density| Soup::new(0, density).map(drop))?;
        let rule_ends = Ends::of(rules.iter().map(RuleSet::count));
        let seed_ends = Ends::of(plan.seeds.iter().map(|seeds| seeds.count));
        let factors = [grids.len() as u64, rule_ends.total(), plan.densities.len() as u64, seed_ends.total()];
        let count = factors.into_iter().try_fold(1, u64::checked_mul).filter(|&count| count <= i64::MAX as u64);
        let count = count.ok_or_else(|| Error::limit("a sweep is limited to 2^63 - 1 rows over all its shards"))?;
        Ok(Trials { plan, grids, rules, rule_ends, seed_ends, count })
    }

    /// A row's trial, and the density that its soup was asked to have.
    pub fn at(&self, row: u64) -> (Trial, f64) {
        let Plan { densities, seeds, update, flip, .. } = self.plan;
        let mut rest = row;
        let mut digit = |count: u64| {
            let digit = rest % count;
            rest /= count;
            digit
        };
        let (list, place) = self.seed_ends.find(digit(self.seed_ends.total()));
        let seed = seeds[list].first.wrapping_add(place.wrapping_mul(seeds[list].step));
        let density = densities[digit(densities.len() as u64) as usize];
        let (list, place) = self.rule_ends.find(digit(self.rule_ends.total()));
        let rule = self.rules[list].rule(place);
        let grid = self.grids[digit(self.grids.len() as u64) as usize];
        let soup = Soup::new(seed, density).expect("the densities were checked").under(&rule);
        (Trial { rule, grid, soup, noise: Noise::new(seed, *update, *flip) }, density)
    }
}
