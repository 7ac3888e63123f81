//! A rule file's text, and the sections that it falls into.

use crate::error::{Error, Result, quoted};
use crate::text;
use std::io::Read;
use std::sync::Arc;

/// The most bytes in a rule file.
pub const LARGEST_FILE: u64 = 16 << 20;
/// In the order in which they are tried. The last two hold the body of one section.
pub const EXTENSIONS: [&str; 3] = ["rule", "table", "tree"];
/// `SHAPES` is vastlife's own, for the icons of its built-in rules.
const TAGS: [&str; 7] = ["RULE", "TABLE", "TREE", "COLORS", "NAMES", "ICONS", "SHAPES"];

fn extension(name: &str) -> Option<&'static str> {
    EXTENSIONS.into_iter().find(|known| name.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(known)))
}

pub fn is_rule_file(name: &str) -> bool {
    extension(name).is_some()
}

/// The tag of a line that starts a section. Pasting may have indented one that is known.
fn tag(line: &str) -> Option<&'static str> {
    let word = line.trim_start().strip_prefix('@')?.split_whitespace().next().unwrap_or_default();
    TAGS.into_iter().find(|tag| word.eq_ignore_ascii_case(tag)).or(line.starts_with('@').then_some(""))
}

#[derive(Clone, Debug)]
pub struct RuleText {
    /// The file that it is in, for errors, and the number of its first line there.
    origin: String,
    first_line: u64,
    text: Arc<str>,
}

impl RuleText {
    /// Control codes become blanks before anything is parsed, so a saved copy without them is the same rule.
    pub fn new(origin: &str, first_line: u64, text: &str) -> RuleText {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let text = text.replace(|c: char| c.is_control() && !"\t\n".contains(c), " ");
        RuleText { origin: origin.into(), first_line, text: text.into() }
    }

    /// Reads a file whose name, or path, is `origin`.
    pub fn read(origin: &str, bytes: impl Read) -> Result<RuleText> {
        let mut all = Vec::new();
        let read = text::unmarked(bytes).take(LARGEST_FILE + 1).read_to_end(&mut all);
        if read.map_err(|error| Error::input(format!("cannot be read: {error}")).at(origin))? as u64 > LARGEST_FILE {
            return Err(Self::too_large().at(origin));
        }
        let text = text::decode(&all);
        Ok(match extension(origin) {
            Some(body @ ("table" | "tree")) => Self::new(origin, 0, &format!("@{body}\n{text}")),
            _ => Self::new(origin, 1, &text),
        })
    }

    pub fn too_large() -> Error {
        Error::limit(format!("the rule is larger than the limit of {} MiB", LARGEST_FILE >> 20))
    }

    /// Whether a line is the first of a rule file.
    pub fn starts_with(line: &str) -> bool {
        line.starts_with("@RULE")
    }

    pub(super) fn place(&self) -> String {
        format!("{}:{}", self.origin, self.first_line.max(1))
    }

    /// The name that it gives itself.
    pub(super) fn name(&self) -> Option<&str> {
        self.text.lines().find(|line| tag(line) == Some("RULE"))?.split_whitespace().nth(1)
    }

    pub(super) fn defines_rule(&self) -> bool {
        self.text.lines().any(|line| matches!(tag(line), Some("TABLE" | "TREE")))
    }

    fn sections(&self) -> Vec<Section<'_>> {
        let mut sections: Vec<Section> = Vec::new();
        for (number, line) in (self.first_line..).zip(self.text.lines()) {
            match (tag(line), sections.last_mut()) {
                (Some(tag), _) => sections.push(Section { tag, origin: &self.origin, number, lines: Vec::new() }),
                (None, Some(section)) => section.lines.push(line),
                (None, None) => {}
            }
        }
        sections
    }
}

pub struct Section<'a> {
    pub tag: &'static str,
    origin: &'a str,
    /// The number of the line with the tag.
    number: u64,
    lines: Vec<&'a str>,
}

impl<'a> Section<'a> {
    /// Gives `read` each line that is not blank, without blanks at its ends. An error gets the line's place.
    pub fn each_line(&self, mut read: impl FnMut(&'a str) -> Result<()>) -> Result<()> {
        let mut lines = (self.number + 1..).zip(&self.lines).filter(|(_, line)| !line.trim().is_empty());
        lines.try_for_each(|(number, line)| {
            read(line.trim()).map_err(|error| error.at(format!("{}:{number}", self.origin)))
        })
    }

    /// [`Self::each_line`], without what follows a `#`.
    pub fn each_statement(&self, mut read: impl FnMut(&'a str) -> Result<()>) -> Result<()> {
        self.each_line(|line| match line.split('#').next().unwrap_or_default().trim() {
            "" => Ok(()),
            statement => read(statement),
        })
    }

    /// Places an error that is the whole section's.
    pub fn blame(&self, error: Error) -> Error {
        error.at(format!("{}:{}", self.origin, self.number.max(1)))
    }
}

/// The sections that count, which are the first of each kind.
#[derive(Default)]
pub struct Sections<'a> {
    /// What the authors say of the rule.
    about: Option<Section<'a>>,
    pub definition: Option<Section<'a>>,
    pub colours: Option<Section<'a>>,
    pub names: Option<Section<'a>>,
    pub icons: Option<Section<'a>>,
}

impl<'a> Sections<'a> {
    pub fn of(texts: &'a [RuleText]) -> Self {
        let mut all = Sections::default();
        for section in texts.iter().flat_map(RuleText::sections) {
            let kind = match section.tag {
                "RULE" => &mut all.about,
                "TABLE" | "TREE" => &mut all.definition,
                "COLORS" => &mut all.colours,
                "NAMES" => &mut all.names,
                "ICONS" | "SHAPES" => &mut all.icons,
                _ => continue,
            };
            kind.get_or_insert(section);
        }
        all
    }

    /// One file with all of them. Reading it and asking again gives the same text.
    pub fn file(&self, name: &str) -> String {
        let mut file = format!("@RULE {name}\n");
        for section in [&self.about, &self.definition, &self.colours, &self.names, &self.icons].into_iter().flatten() {
            file.extend((section.tag != "RULE").then(|| format!("@{}\n", section.tag)));
            for line in &section.lines {
                file += line.trim_end();
                file.push('\n');
            }
        }
        file
    }
}

/// A whole number within limits.
pub fn number(text: &str, what: &str, limits: std::ops::RangeInclusive<u32>) -> Result<u32> {
    let least = limits.start();
    let most = limits.end();
    let refusal =
        || Error::input(format!("{what} must be a number from {least} to {most}, not {}", quoted(text.trim())));
    text.trim().parse().ok().filter(|number| limits.contains(number)).ok_or_else(refusal)
}

/// The words of a line that commas or blanks separate.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty())
}
