//! Golly's rule tables and rule trees: any rule of up to 256 states over the 3×3 square.

mod built_in;
mod file;
mod finder;
mod icons;
mod matching;
mod style;
mod transitions;
mod tree;
mod von_neumann;

pub use built_in::BUILT_IN;
pub use file::{LARGEST_FILE, RuleText, is_rule_file};
pub use finder::Finder;

use super::lookup::Cases;
use super::{Diagram, Looks, Lookup, Square};
use crate::error::{Error, ErrorKind, Result};
use file::Sections;
use std::sync::Arc;
use transitions::Transitions;
use tree::Tree;
use von_neumann::VonNeumann;

/// A rule as it was written down.
enum Definition {
    Transitions(Transitions),
    Tree(Tree),
    VonNeumann(VonNeumann),
}

impl Definition {
    fn next(&self, square: &Square) -> u8 {
        match self {
            Definition::Transitions(transitions) => transitions.next(square),
            Definition::Tree(tree) => tree.next(square),
            Definition::VonNeumann(rule) => rule.next(square),
        }
    }

    fn lookup(self: Arc<Self>) -> Result<Lookup> {
        let (diagram, states, order) = match &*self {
            Definition::Transitions(transitions) => (transitions.diagram(), transitions.states, transitions.order()),
            Definition::Tree(tree) => (tree.diagram(), tree.states, tree.order.to_vec()),
            Definition::VonNeumann(rule) => return rule.diagram().map(Lookup::Diagram),
        };
        match diagram {
            Err(error) if error.kind() == ErrorKind::Limit && states == 2 => {
                // Two states have so few cases that all can be worked out.
                let read = |square: &Square, level: usize, state: u8| {
                    Ok(std::array::from_fn(|position| if position == order[level] { state } else { square[position] }))
                };
                Diagram::build(states, &order, [0; 9], read, |square| self.next(square)).map(Lookup::Diagram)
            }
            Err(error) if error.kind() == ErrorKind::Limit => {
                Ok(Lookup::Cases(Cases::new(states, order, Box::new(move |square| self.next(square)))))
            }
            diagram => diagram.map(Lookup::Diagram),
        }
    }
}

pub struct TableRule {
    name: String,
    file: String,
    definition: Arc<Definition>,
    pub lookup: Arc<Lookup>,
    pub looks: Looks,
}

impl TableRule {
    /// The rule made of the first section of each kind in `texts`.
    fn new(name: &str, texts: &[RuleText]) -> Result<TableRule> {
        let sections = Sections::of(texts);
        let definition = match &sections.definition {
            Some(section) if section.tag == "TABLE" => Definition::Transitions(Transitions::parse(section)?),
            Some(section) => Definition::Tree(Tree::parse(section)?),
            None => Definition::VonNeumann(
                VonNeumann::named(name)
                    .ok_or_else(|| Error::input("the rule file has no @TABLE and no @TREE").at(texts[0].place()))?,
            ),
        };
        let definition = Arc::new(definition);
        let lookup = Arc::new(definition.clone().lookup()?);
        let looks = style::read(&sections, lookup.states())?;
        Ok(TableRule { name: name.into(), file: sections.file(name), definition, lookup, looks })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// One rule file that holds all of it.
    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn states(&self) -> u16 {
        self.lookup.states()
    }

    pub fn is_hexagonal(&self) -> bool {
        self.lookup.order().len() == 7
    }

    /// A cell's next state, straight from the definition. It is slow, and the lookup is checked against it.
    pub fn next(&self, square: &Square) -> u8 {
        self.definition.next(square)
    }
}

impl PartialEq for TableRule {
    fn eq(&self, other: &TableRule) -> bool {
        std::ptr::eq(self, other) || self.file == other.file
    }
}

impl Eq for TableRule {}

impl std::hash::Hash for TableRule {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        (&self.name, self.file.len()).hash(hasher);
    }
}

impl std::fmt::Debug for TableRule {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.name)
    }
}
