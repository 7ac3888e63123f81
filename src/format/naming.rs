//! Which rule a file is read under, and what its states then mean.

use super::Format;
use crate::error::{Error, Remedy, Result};
use crate::geom::Grid;
use crate::rule::table::{LARGEST_FILE, RuleText};
use crate::rule::{Rule, RuleName, Rules};
use std::path::Path;

pub struct Naming {
    rules: Rules,
    /// The file's name, for errors in a rule that it holds.
    file: String,
    /// The rule that the file names, and the number of that line.
    own: Option<(RuleName, u64)>,
    pub grid: Option<Grid>,
    /// The rule that was found for the present names.
    found: Option<Rule>,
    /// The lines so far of a rule file inside the pattern, and the number of the first.
    embedded: Option<(String, u64)>,
    /// What the last error is blamed on, if not the line that was last read: another line, or the user's own rule.
    pub blamed: Option<Option<u64>>,
}

/// The state that each of a file's states stands for.
#[derive(Clone)]
pub struct States {
    meanings: [Option<u8>; 256],
    rule: Option<Rule>,
}

impl States {
    /// For cells that are read before their rule can be known.
    pub fn any() -> States {
        States { meanings: std::array::from_fn(|state| Some(state as u8)), rule: None }
    }

    pub fn planes(&self) -> usize {
        self.rule.as_ref().map_or(8, Rule::planes)
    }

    #[inline]
    pub fn meaning(&self, state: u32) -> Result<u8> {
        self.meanings.get(state as usize).copied().flatten().ok_or_else(|| {
            let rule = self.rule.as_ref().map_or("any rule".into(), Rule::to_string);
            Error::input(format!("state {state} does not exist in {rule}")).or([Remedy::NameRule])
        })
    }
}

impl Naming {
    pub fn new(rules: Rules, file: &str) -> Naming {
        Naming { rules, file: file.into(), own: None, grid: None, found: None, embedded: None, blamed: None }
    }

    /// Whether the file's name says that it is a table of values.
    pub fn is_spreadsheet(&self) -> bool {
        matches!(Format::of(Path::new(&self.file)), Ok((Format::Matrix(_), _)))
    }

    /// Lays an error on another line than the one that was last read.
    pub fn blame(&mut self, line: u64, error: Error) -> Error {
        self.blamed = Some(Some(line));
        error
    }

    pub fn is_overridden(&self) -> bool {
        self.rules.chosen.is_some()
    }

    /// Takes the rule that a line of the file names. Under the user's own rule only its grid and its marks matter.
    pub fn name(&mut self, text: &str, line: u64) -> Result<()> {
        (self.grid, self.own) = match RuleName::parse(text) {
            Ok(name) => (name.grid, Some((name, line))),
            Err(_) if self.is_overridden() => {
                (text.split_once(':').map(|(_, grid)| Grid::parse(grid)).transpose()?, None)
            }
            Err(error) => return Err(error),
        };
        self.found = None;
        Ok(())
    }

    fn in_force(&self) -> Option<&RuleName> {
        self.rules.chosen.as_ref().or(self.own.as_ref().map(|(name, _)| name))
    }

    /// Whether a rule file after the cells could be the rule.
    pub fn may_follow(&self) -> bool {
        let is_settled = |name: &RuleName| {
            name.is_spelled() || name.path().is_some() || (self.is_overridden() && name.usual().is_some())
        };
        self.in_force().is_some_and(|name| !is_settled(name))
    }

    /// Whether the cells are expected to have just two states.
    pub fn has_two_states(&self) -> bool {
        let is_marked =
            self.own.iter().map(|(name, _)| name).chain(&self.rules.chosen).any(|name| name.marks.is_some());
        !is_marked && self.in_force().is_none_or(|name| name.usual().is_some_and(|rule| rule.states() == 2))
    }

    /// Takes the next line of a rule file that is inside the pattern.
    pub fn embed(&mut self, text: &str, line: u64) -> Result<()> {
        let (embedded, _) = self.embedded.get_or_insert((String::new(), line));
        embedded.extend([text, "\n"]);
        if embedded.len() as u64 > LARGEST_FILE { Err(RuleText::too_large()) } else { Ok(()) }
    }

    pub fn rule(&mut self) -> Result<Rule> {
        if let Some((text, line)) = self.embedded.take() {
            self.rules.finder.hold_embedded(RuleText::new(&self.file, line, &text));
        }
        if self.found.is_none() {
            let found =
                self.in_force().map_or(Ok(Rule::life()), |name| name.find(&self.rules.finder).map(|spec| spec.rule));
            let line = self.own.as_ref().filter(|_| !self.is_overridden()).map(|(_, line)| *line);
            self.found = Some(found.inspect_err(|_| self.blamed = Some(line))?);
        }
        Ok(self.found.clone().expect("it has been found"))
    }

    pub fn states(&mut self) -> Result<States> {
        let rule = self.rule()?;
        let marks = self.own.iter().map(|(name, _)| name).chain(&self.rules.chosen).find_map(|name| name.marks);
        Ok(States { meanings: std::array::from_fn(|state| rule.adopted(state as u8, marks)), rule: Some(rule) })
    }
}
