//! Opens a file or a stream, unpacks it, and hands it to the reader of its format.

use super::lines::{self, Lines};
use super::naming::Naming;
use super::{Alive, Content, LARGEST_FILE, Parsed, archive, array, detect, unreadable};
use crate::budget::Budget;
use crate::error::Result;
use crate::platform;
use crate::rule::{RuleName, Rules};
use std::io::{BufReader, Read};
use std::path::Path;

/// What the user has said about how to read a file, and what reading it may take.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub rules: &'a Rules,
    pub alive: Option<Alive>,
    pub budget: &'a Budget,
}

impl Reading<'_> {
    /// Reads any supported format, told by its content. `name` opens each error.
    pub fn bytes(self, bytes: impl Read, name: &str) -> Result<Parsed> {
        match lines::peek(bytes).map_err(|error| error.at(name))? {
            (head, bytes) if head == archive::MAGIC => archive::read(bytes, name, None, self),
            (_, bytes) => self.plain(bytes, name, false),
        }
    }

    /// Reads what is not an archive. Bytes that are `summed` have a checksum at their end.
    pub(super) fn plain(self, bytes: impl Read, name: &str, summed: bool) -> Result<Parsed> {
        let (bytes, gzipped) = lines::unpacked(bytes).map_err(|error| error.at(name))?;
        let (head, bytes) = lines::peek(bytes).map_err(|error| error.at(format!("{name}:1")))?;
        let mut parsed = Parsed::new(Naming::new(self.rules.clone(), name), self.alive, self.budget.with_slack());
        let mut bytes = BufReader::new(bytes);
        let mut place = name.to_owned();
        let outcome = if let Some(read) = array::binary_reader(&head) {
            read(&mut bytes, &mut parsed)
                .and_then(|()| Lines::new(bytes, self.budget, summed || gzipped).check_ending())
        } else {
            let mut lines = Lines::new(bytes, self.budget, summed || gzipped);
            let outcome = detect::read(&mut lines, &mut parsed).and_then(|()| lines.check_ending());
            place = format!("{name}:{}", lines.number());
            outcome
        };
        outcome.and_then(|()| parsed.finish()).map_err(|error| match parsed.naming.blamed {
            None => error.at(place),
            Some(Some(line)) => error.at(format!("{name}:{line}")),
            Some(None) => error,
        })?;
        parsed.warnings.iter_mut().for_each(|warning| *warning = format!("{name}: {warning}"));
        Ok(parsed)
    }

    /// Reads a file, or one in a zip archive. Its rule may be beside it.
    pub fn file(self, path: &Path) -> Result<Parsed> {
        let (path, inner) = in_archive(path).map_or((path, None), |(archive, inner)| (archive, Some(inner)));
        let name = path.display().to_string();
        let rules = &Rules { finder: self.rules.finder.beside(path), ..self.rules.clone() };
        let unreadable = |error: std::io::Error| lines::unreadable(error).at(&name);
        let file = platform::open(path).map_err(unreadable)?;
        if platform::length(&file).map_err(unreadable)? > LARGEST_FILE {
            return Err(lines::too_large().at(&name));
        }
        match inner {
            Some(inner) => archive::read(file, &name, Some(&inner), Reading { rules, ..self }),
            None => Reading { rules, ..self }.bytes(file, &name),
        }
    }
}

/// [`Reading::bytes`], with nothing said of which cells are alive.
pub fn read(bytes: impl Read, name: &str, rules: &Rules, budget: &Budget) -> Result<Parsed> {
    Reading { rules, alive: None, budget }.bytes(bytes, name)
}

/// [`Reading::file`], with nothing said of which cells are alive.
pub fn read_file(path: &Path, rules: &Rules, budget: &Budget) -> Result<Parsed> {
    Reading { rules, alive: None, budget }.file(path)
}

/// The archive that a path leads into, and the rest of the path.
pub fn in_archive(path: &Path) -> Option<(&Path, String)> {
    let archive = path.ancestors().skip(1).find(|above| platform::is_file(above))?;
    Some((archive, path.strip_prefix(archive).ok()?.to_string_lossy().replace('\\', "/")))
}

/// The comment lines that a file starts with, as far as `most` bytes. The cells are not read.
pub fn opening_comments(path: &Path, most: usize) -> Result<String> {
    let file = platform::open(path).map_err(unreadable)?;
    let mut lines = Lines::new(lines::unpacked(file)?.0, &Budget::boundless(), false);
    let mut line = lines::Line::default();
    let mut text = String::new();
    while text.len() < most && lines.next(&mut line)? {
        match line.bytes.first() {
            Some(b'#' | b'!' | b'[' | b'x') | None => text.extend([&line.text(), "\n"]),
            Some(_) => break,
        }
    }
    Ok(text)
}

/// What a file holds, going by its first megabyte, if that is cells. An array with comments counts as labelled.
pub fn content_of(path: &Path) -> Option<Content> {
    const START: usize = 1 << 20;
    let mut start = Vec::new();
    let (bytes, _) = lines::unpacked(platform::open(path).ok()?).ok()?;
    bytes.take(START as u64).read_to_end(&mut start).ok()?;
    if start.len() == START {
        start.truncate(start.iter().rposition(|&byte| byte == b'\n').unwrap_or(START));
    }
    let name = path.to_string_lossy();
    let under = |rules: Rules| read(&start[..], &name, &rules, &Budget::default()).ok();
    // An array does not say how many states its rule has.
    let parsed = under(Rules::default()).or_else(|| under(RuleName::parse("//256").ok()?.into()))?;
    let has_comments = !parsed.info.comments().is_empty();
    Some(if parsed.content == Content::Array && has_comments { Content::LabelledArray } else { parsed.content })
}
