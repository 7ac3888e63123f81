//! A pattern's name, author and comments, and the comment lines that carry what a format has no field for.

use super::lines::{Line, Lines, strip_prefix};
use super::{Document, Parsed, Placement, detect, number, position, viewer};
use crate::error::{Error, Result};
use crate::geom::{Point, Rect};
use crate::rule::RuleName;
use crate::rule::table::RuleText;
use std::io::Write;

const MOST_COMMENTS: usize = 100_000;
const MOST_COMMENT_BYTES: usize = 16 << 20;
/// A longer comment is written as several. Golly would read the rest of a very long line as cells.
const LONGEST_COMMENT: usize = 8000;
const FIELDS: [&str; 5] = [NAME, AUTHOR, RULE, GENERATION, POSITION];
const NAME: &str = "Name:";
const AUTHOR: &str = "Author:";
const RULE: &str = "vastlife-rule:";
const GENERATION: &str = "vastlife-generation:";
const POSITION: &str = "vastlife-position:";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Info {
    pub name: Option<String>,
    pub author: Option<String>,
    /// The rectangle of the array or image that the cells came from. An array that is written covers it too.
    pub frame: Option<Rect>,
    /// Whether they came from an array under a B0 rule, so that the population is that of the true cells.
    pub reports_true_cells: bool,
    comments: Vec<String>,
    comment_bytes: usize,
}

/// Text with no control codes, so that nothing in it can start a line of its own or steer a terminal.
fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t', " ")
}

/// A comment as lines that are not too long, broken at blanks where it has them.
fn wrapped(text: &str) -> Vec<String> {
    let mut rest = one_line(text);
    let mut lines = Vec::new();
    while rest.len() > LONGEST_COMMENT {
        let most = rest.floor_char_boundary(LONGEST_COMMENT);
        let end = rest[..most].rfind(' ').filter(|&at| at > most / 2).unwrap_or(most);
        lines.push(rest[..end].into());
        rest = rest[end..].trim_start().into();
    }
    lines.push(rest);
    lines
}

/// The rule in a comment or a title such as `Rule: B36/S23`. Of several words, only a rule that is known counts.
fn stated_rule(text: &str) -> Option<&str> {
    let rest = strip_prefix(text.trim_start_matches(['#', '!', ' ']), "rule")?.trim_start();
    let value = rest.strip_prefix([':', '=', ',', ';'])?.trim_matches([' ', '\t', ',', ';', '"']);
    let word = value.split_whitespace().next()?;
    let is_known = |name: &&str| RuleName::parse(name).is_ok_and(|name| name.usual().is_some());
    [value, word].into_iter().find(is_known).or((word == value).then_some(value))
}

impl Info {
    pub fn comments(&self) -> &[String] {
        &self.comments
    }

    /// The same, for cells that have moved.
    pub fn moved(mut self, by: &Point) -> Info {
        self.frame = self.frame.map(|frame| frame.moved(by));
        self
    }

    pub fn add_comment(&mut self, text: &str) -> Result<()> {
        if self.comments.len() >= MOST_COMMENTS || self.comment_bytes + text.len() > MOST_COMMENT_BYTES {
            return Err(Error::limit(format!("the comments pass the limit of {MOST_COMMENTS} lines or 16 MiB")));
        }
        self.comment_bytes += text.len();
        self.comments.push(one_line(text));
        Ok(())
    }

    /// The same with another name, author and comments, as a user has typed them. A blank name or author is none.
    pub fn with_notes(&self, name: &str, author: &str, comments: &str) -> Result<Info> {
        let field = |text: &str| Some(one_line(text).trim().to_owned()).filter(|text| !text.is_empty());
        let mut info =
            Info { name: field(name), author: field(author), comments: Vec::new(), comment_bytes: 0, ..self.clone() };
        comments.trim_end().lines().try_for_each(|line| info.add_comment(line.trim_end()))?;
        info.check_script().map_err(|(_, error)| error)?;
        Ok(info)
    }

    /// Refuses viewer commands that add cells, and gives the index of the comment that has the first.
    pub(super) fn check_script(&self) -> Result<(), (usize, Error)> {
        let Some((command, comment)) = viewer::adding_cells(self) else { return Ok(()) };
        let why = format!("the viewer command {command} adds cells, which vastlife does not do");
        Err((comment, Error::input(format!("{why}; remove it, or save the whole pattern from LifeViewer"))))
    }

    /// Takes a `#` line of RLE or macrocell, given without its `#`.
    fn read_tagged(&mut self, line: &str) -> Result<()> {
        let (tag, text) = line.split_at_checked(1).unwrap_or(("", line));
        let text = text.strip_prefix(' ').unwrap_or(text);
        match tag {
            "N" | "n" if self.name.is_none() && !text.is_empty() => self.name = Some(text.trim().into()),
            "O" | "o" if self.author.is_none() && !text.is_empty() => self.author = Some(text.trim().into()),
            "N" | "n" if text.is_empty() => {}
            "C" | "c" | "D" | "d" | "N" | "O" | " " => self.add_comment(text)?,
            _ => self.add_comment(line)?,
        }
        Ok(())
    }

    pub(super) fn write_tagged(&self, out: &mut impl Write) -> Result<()> {
        let comments = self.comments.iter().map(|text| ('C', text));
        for (tag, text) in
            self.name.iter().map(|text| ('N', text)).chain(self.author.iter().map(|text| ('O', text))).chain(comments)
        {
            wrapped(text).iter().try_for_each(|line| writeln!(out, "{}", format!("#{tag} {line}").trim_end()))?;
        }
        Ok(())
    }
}

impl Parsed {
    /// Has `add` give the pattern's information what a line holds.
    fn add_from_line(&mut self, line: u64, add: impl FnOnce(&mut Info) -> Result<()>) -> Result<()> {
        add(&mut self.info)?;
        self.comment_lines.resize(self.info.comments.len(), line);
        Ok(())
    }

    pub(super) fn add_comment(&mut self, text: &str, line: u64) -> Result<()> {
        self.add_from_line(line, |info| info.add_comment(text))
    }

    /// See [`Info::read_tagged`].
    pub(super) fn read_tagged(&mut self, text: &str, line: u64) -> Result<()> {
        self.add_from_line(line, |info| info.read_tagged(text))
    }

    /// Takes a `#` line above the cells, without its `#`.
    pub(super) fn read_hash_line(&mut self, line: &str, number_of_line: u64) -> Result<()> {
        if let Some(fields) = strip_prefix(line, "CXRLE") {
            let fields = fields.split('=').map(str::trim).collect::<Vec<_>>().join("=").replace(", ", ",");
            for field in fields.split_whitespace() {
                if let Some(corner) = strip_prefix(field, "Pos=") {
                    self.placement = Placement::At(position(corner)?);
                } else if let Some(generation) = strip_prefix(field, "Gen=") {
                    self.generation = number(generation, "generation")?;
                }
            }
            return Ok(());
        }
        match strip_prefix(line, "r ") {
            // `#R x y` is an old way to give a position, which Golly ignores.
            Some(rule) if position(rule).is_err() => self.naming.name(rule, number_of_line),
            _ => self.read_tagged(line, number_of_line),
        }
    }

    /// Takes the comments and titles above the line `start`. Returns whether there was a title.
    pub(super) fn read_preamble(&mut self, start: u64, lines: &mut Lines) -> Result<bool> {
        let mut has_title = false;
        while lines.look_ahead(0)?.is_some_and(|line| line.number < start) {
            let text = lines.next_text()?.unwrap_or_default();
            if let Some(line) = text.strip_prefix('#') {
                self.read_hash_line(line, lines.number())?;
            } else if let Some(comment) = text.strip_prefix('!') {
                self.read_comment(comment, lines.number())?;
            } else if !text.chars().all(|symbol| ",; ".contains(symbol)) {
                self.add_comment(&text, lines.number())?;
                has_title = true;
            }
        }
        Ok(has_title)
    }

    /// Takes the rule that one of these lines states, in a format that has no field for one. Our own comment wins.
    pub(super) fn take_stated_rule(&mut self, lines: &[Line]) -> Result<()> {
        let texts: Vec<(String, u64)> = lines.iter().map(|line| (line.text(), line.number)).collect();
        if texts.iter().any(|(text, _)| text.contains(RULE)) {
            return Ok(());
        }
        let Some((rule, line)) = texts.iter().find_map(|(text, line)| Some((stated_rule(text)?, *line))) else {
            return Ok(());
        };
        self.naming.name(rule, line).map_err(|error| self.naming.blame(line, error))
    }

    /// Keeps what follows the end of a pattern as comments. `first` is the rest of its last line.
    pub(super) fn read_afterword(&mut self, first: &str, lines: &mut Lines) -> Result<()> {
        let mut text = first.trim().to_owned();
        let mut line = Line::default();
        let mut blanks = 0;
        let mut any = false;
        let mut another = false;
        // Text with a zero byte in it is padding, or no text at all.
        while !text.contains('\0') && blanks < MOST_COMMENTS {
            if RuleText::starts_with(&text) {
                self.read_embedded(&text, lines)?;
                break;
            }
            another |= detect::starts_pattern(&text);
            if text.is_empty() {
                blanks += 1;
            } else {
                let gap = if std::mem::replace(&mut any, true) { blanks } else { 0 };
                let kept = (0..gap).try_for_each(|_| self.info.add_comment("")).and_then(|()| {
                    match text.strip_prefix('#').filter(|_| !another) {
                        Some(tagged) => self.read_tagged(tagged, lines.number()),
                        None => self.add_comment(&text, lines.number()),
                    }
                });
                if let Err(error) = kept {
                    self.warnings.push(format!("{error}, so the text from line {} on is left out", lines.number()));
                    break;
                }
                blanks = 0;
            }
            if !lines.next(&mut line)? {
                break;
            }
            text = line.text();
        }
        if another {
            self.warnings
                .push("it holds more than one pattern, and only the first is used; give each its own file".into());
        }
        Ok(())
    }

    /// Takes the rest of the file as a rule file, whose first line has been read.
    fn read_embedded(&mut self, first: &str, lines: &mut Lines) -> Result<()> {
        self.naming.embed(first, lines.number())?;
        while let Some(text) = lines.next_text()? {
            self.naming.embed(&text, lines.number())?;
        }
        Ok(())
    }

    /// Takes a comment of a format that has only comments: `Name: …` and the like are fields, and a leading space
    /// keeps a comment from being one.
    pub(super) fn read_comment(&mut self, text: &str, line: u64) -> Result<()> {
        let field = FIELDS.into_iter().find_map(|key| Some((key, strip_prefix(text, key)?.trim())));
        match field {
            Some((NAME, name)) if self.info.name.is_none() => self.info.name = Some(name.into()),
            Some((AUTHOR, author)) if self.info.author.is_none() => self.info.author = Some(author.into()),
            Some((RULE, rule)) => self.naming.name(rule, line)?,
            Some((GENERATION, generation)) => self.generation = number(generation, "generation")?,
            Some((POSITION, corner)) => self.placement = Placement::At(position(corner)?),
            _ => self.add_comment(text.strip_prefix(' ').unwrap_or(text), line)?,
        }
        Ok(())
    }
}

/// Writes what [`Parsed::read_comment`] reads, each line after `marker`.
pub fn write_comments(document: &Document, corner: Option<&Point>, marker: &str, out: &mut impl Write) -> Result<()> {
    let mentions_rule = document.info.comments.iter().any(|text| stated_rule(text).is_some());
    let values = [
        document.info.name.clone(),
        document.info.author.clone(),
        (!document.rule.is_life() || !document.grid.is_plane() || mentions_rule).then(|| document.rule_name()),
        (document.generation.bits() > 0).then(|| document.generation.to_string()),
        corner.map(|corner| format!("{},{}", corner.x, corner.y)),
    ];
    for (key, value) in FIELDS.iter().zip(values).filter_map(|(key, value)| Some((key, value?))) {
        let lines = if *key == RULE { vec![value] } else { wrapped(&value) };
        lines.iter().try_for_each(|line| writeln!(out, "{marker}{key} {line}"))?;
    }
    for text in &document.info.comments.iter().flat_map(|text| wrapped(text)).collect::<Vec<_>>() {
        let ambiguous = text.starts_with(' ') || FIELDS.iter().any(|key| strip_prefix(text, key).is_some());
        writeln!(out, "{marker}{}{text}", if ambiguous { " " } else { "" })?;
    }
    Ok(())
}
