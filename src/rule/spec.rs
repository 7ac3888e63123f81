//! From a rule string to a rule. A string spells a rule out, or gives a name that has to be looked for.

use super::map::{self, Misspelling};
use super::table::{self, Finder};
use super::{Marks, RangeRule, Rule};
use crate::error::{Error, Result, quoted};
use crate::geom::Grid;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Meaning {
    Spelled(Rule),
    /// A name that a rule file may have; and if none does, the rule that is commonly so called, or why there is none.
    Sought(String, Result<Rule, Misspelling>),
    File(PathBuf),
}

/// A rule string taken apart, before any file is looked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleName {
    meaning: Meaning,
    /// The grid, if the string has a suffix.
    pub grid: Option<Grid>,
    /// The marks that the string asks for. A rule that cannot have marks runs without them.
    pub marks: Option<Marks>,
}

/// A rule, and the grid if its string has a suffix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleSpec {
    pub rule: Rule,
    pub grid: Option<Grid>,
}

/// How the user wants a pattern's rule found.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// A rule in place of the pattern's own.
    pub chosen: Option<RuleName>,
    pub finder: Finder,
}

/// The family that a name belongs to, if it is one that vastlife does not run.
fn unsupported(name: &str) -> Option<&'static str> {
    let lower = name.to_ascii_lowercase();
    let triangular = |suffix: &str| lower.strip_suffix(suffix).is_some_and(|rest| rest.contains('/'));
    if ["hutton32", "modjvn-32"].contains(&&*lower) {
        Some("Hutton32 is")
    } else if lower.ends_with("investigator") {
        Some("Investigator rules are")
    } else if lower.starts_with("ms,d") || (lower.starts_with('m') && lower.matches(',').count() == 15) {
        Some("Margolus rules are")
    } else if !lower.starts_with("map") && ["l", "le", "lv", "li", "lo", "lb", "lr"].into_iter().any(triangular) {
        Some("LifeViewer's triangular rules are")
    } else {
        None
    }
}

/// A name without a suffix for marks, and the marks.
fn split_marks(name: &str) -> (&str, Option<Marks>) {
    let lower = name.to_ascii_lowercase();
    let without = |marks: Marks| Some((lower.strip_suffix(&marks.suffix().to_ascii_lowercase())?.len(), marks));
    [Marks::History, Marks::Super]
        .into_iter()
        .find_map(without)
        .map_or((name, None), |(end, marks)| (&name[..end], Some(marks)))
}

impl RuleName {
    /// Reads a string from a pattern file.
    pub fn parse(text: &str) -> Result<RuleName> {
        let (name, suffix) = text.split_once(':').unwrap_or((text, ""));
        let name = name.trim();
        let grid = Self::grid(suffix)?;
        let (plain, marks) = split_marks(name);
        let marked = |map| marks.and_then(|marks| Rule::Map(map).with_marks(marks)).unwrap_or(Rule::Map(map));
        let meaning = match RangeRule::parse(name) {
            Some(range) => Meaning::Spelled(Rule::Range(range.map_err(|why| refusal(name, why))?.into())),
            None => match map::spelled(plain) {
                Ok(map) => Meaning::Spelled(marked(map)),
                Err(why) => {
                    let why = unsupported(name).map_or(why, Misspelling::Unsupported);
                    Meaning::Sought(name.into(), map::named(plain).map(marked).ok_or(why))
                }
            },
        };
        let marks = marks.filter(|_| !matches!(meaning, Meaning::Sought(_, Err(_))));
        Ok(RuleName { meaning, grid, marks })
    }

    fn grid(suffix: &str) -> Result<Option<Grid>> {
        match suffix.trim() {
            "" => Ok(None),
            "T" | "t" | "P" | "p" => Ok(Some(Grid::PLANE)),
            _ => Grid::parse(suffix).map(Some),
        }
    }

    /// Reads a string from the user, who may also give a rule file's path.
    pub fn typed(text: &str) -> Result<RuleName> {
        // A path may have a colon of its own.
        let mut splits = [(text, "")].into_iter().chain(text.rsplit_once(':'));
        match splits.find(|(path, _)| table::is_rule_file(path.trim())) {
            Some((path, suffix)) => {
                Ok(RuleName { meaning: Meaning::File(path.trim().into()), grid: Self::grid(suffix)?, marks: None })
            }
            None => Self::parse(text),
        }
    }

    /// Whether it is a rule whatever files there are.
    pub fn is_spelled(&self) -> bool {
        matches!(self.meaning, Meaning::Spelled(_))
    }

    /// The rule that it is if no file has its name.
    pub fn usual(&self) -> Option<&Rule> {
        match &self.meaning {
            Meaning::Spelled(rule) | Meaning::Sought(_, Ok(rule)) => Some(rule),
            _ => None,
        }
    }

    /// The rule file that the user has named, if any.
    pub fn path(&self) -> Option<&std::path::Path> {
        if let Meaning::File(path) = &self.meaning { Some(path) } else { None }
    }

    pub fn find(&self, finder: &Finder) -> Result<RuleSpec> {
        let rule = match &self.meaning {
            Meaning::Spelled(rule) => rule.clone(),
            Meaning::File(path) => Rule::Table(finder.at_path(path)?.into()),
            Meaning::Sought(name, usual) => match (finder.table(name, usual.is_ok())?, usual) {
                (Some(table), _) => Rule::Table(table.into()),
                (None, Ok(rule)) => rule.clone(),
                (None, Err(why @ Misspelling::Unsupported(_))) => return Err(refusal(name, why.to_string())),
                (None, Err(why)) if name.is_empty() || name.contains(['/', ',']) => {
                    return Err(refusal(name, why.to_string()));
                }
                (None, Err(why)) => {
                    let why = if *why == Misspelling::Unknown { String::new() } else { format!("{why}, and ") };
                    return Err(finder.missing(name, &why).at(format!("rule {}", quoted(name))));
                }
            },
        };
        // Whether an infinite grid will do is not known until the user has had a say.
        let grid = self.grid.map(|grid| if grid.is_finite() { rule.fitted(grid) } else { Ok(grid) }).transpose()?;
        Ok(RuleSpec { rule, grid })
    }
}

fn refusal(name: &str, why: String) -> Error {
    Error::input(why).at(format!("rule {}", quoted(name)))
}

impl From<RuleSpec> for RuleName {
    fn from(RuleSpec { rule, grid }: RuleSpec) -> Self {
        RuleName { marks: rule.marks(), meaning: Meaning::Spelled(rule), grid }
    }
}

impl From<RuleName> for Rules {
    fn from(chosen: RuleName) -> Self {
        Rules { chosen: Some(chosen), finder: Finder::default() }
    }
}

impl RuleSpec {
    /// Reads a string, and looks in the usual places for a name.
    pub fn parse(text: &str) -> Result<RuleSpec> {
        RuleName::parse(text)?.find(&Finder::default())
    }

    /// Reads a string, with the text of its rule file if it is a table.
    pub fn with_file(text: &str, file: Option<&str>) -> Result<RuleSpec> {
        let mut finder = Finder::default();
        file.inspect(|file| finder.hold_embedded(table::RuleText::new("the stored rule", 1, file)));
        RuleName::parse(text)?.find(&finder)
    }
}
