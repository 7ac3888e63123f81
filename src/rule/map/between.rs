//! The rules between two others: those that have every birth and survival of the least, and none that the most lacks.

use super::{CENTRE, MapRule, TruthTable};
use crate::error::{Error, Result};
use crate::rule::Rule;
use std::collections::BTreeMap;

#[derive(Clone)]
pub struct RulesBetween {
    least: MapRule,
    /// The transitions that a rule may have or lack: births and then survivals, by rising counts.
    optional: Vec<TruthTable>,
}

impl RulesBetween {
    /// If both go by counts alone, so do all between them. Otherwise each letter is optional by itself.
    pub fn new(least: MapRule, most: MapRule) -> Result<RulesBetween> {
        let neighbourhood = least.neighbourhood;
        if (neighbourhood, least.states) != (most.neighbourhood, most.states) {
            return Err(Error::input("the ends of a range of rules must have the same neighbours and states"));
        } else if !(least.table & !most.table).is_zero() {
            return Err(Error::input(format!("{least} has a birth or a survival that {most} lacks")));
        }
        let mask = neighbourhood.mask();
        let has_letters = [least, most].iter().any(|rule| !rule.table.goes_by_count(mask));
        let transition = |index: usize| {
            (index & CENTRE, (index & mask).count_ones(), neighbourhood.letter(index).filter(|_| has_letters))
        };
        let free = most.table & !least.table;
        let mut optional = BTreeMap::new();
        for key in (0..512).filter(|&index| free.get(index)).map(transition) {
            optional.entry(key).or_insert_with(|| TruthTable::from_fn(|index| transition(index) == key));
        }
        if optional.values().any(|&table| !(table & !free).is_zero()) {
            return Err(Error::input("the ends of a range of rules may differ only in counts and their letters"));
        } else if optional.len() >= u64::BITS as usize - 1 {
            return Err(Error::limit(format!("that is 2^{} rules, and the limit is 2^62", optional.len())));
        }
        Ok(RulesBetween { least, optional: optional.into_values().collect() })
    }

    pub fn count(&self) -> u64 {
        1 << self.optional.len()
    }

    /// The rule that has an optional transition for each bit of `index`.
    pub fn rule(&self, index: u64) -> Rule {
        let chosen = crate::geom::set_bits(index).map(|bit| self.optional[bit as usize]);
        Rule::Map(MapRule { table: chosen.fold(self.least.table, |table, more| table | more), ..self.least })
    }
}
