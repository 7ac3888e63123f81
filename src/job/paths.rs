//! A job's files, checked together before any work: no output may replace an input, another output, or a file of
//! another kind.

use crate::analysis::census;
use crate::error::{Error, Result};
use crate::format::{Format, atomic, checkpoint};
use crate::rule::table::is_rule_file;
use crate::text;
use serde::Deserialize;
use std::io::{BufReader, Read};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Pattern,
    Census,
    Checkpoint,
    Rule,
    /// A picture, a table or a page about a world.
    Report,
}

struct File<'a> {
    /// What it is to the job, as a message calls it.
    role: &'static str,
    path: &'a Path,
    kind: Kind,
}

#[derive(Default)]
pub struct Paths<'a> {
    inputs: Vec<File<'a>>,
    outputs: Vec<File<'a>>,
}

/// Whether two paths are one file, or would be once it is written.
pub fn same(a: &Path, b: &Path) -> bool {
    atomic::target(a) == atomic::target(b)
        || (a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false))
}

/// Whether there is a file with something in it.
pub fn has_contents(path: &Path) -> bool {
    !atomic::is_stream(path) && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

/// The fields by which a census file of any version is known.
#[derive(Deserialize)]
struct Label {
    format: String,
    version: u64,
}

/// The kind of the file at `path`, where that can be told, and whether a newer vastlife wrote it.
fn existing_kind(path: &Path) -> Option<(Kind, bool)> {
    let open = || std::fs::File::open(path).ok();
    let mut head = Vec::new();
    open()?.take(checkpoint::MAGIC.len() as u64).read_to_end(&mut head).ok()?;
    if head == checkpoint::MAGIC.as_bytes() {
        return Some((Kind::Checkpoint, false));
    }
    match serde_json::from_reader(BufReader::new(text::unmarked(open()?))) {
        Ok(Label { format, version }) if format == census::FORMAT => {
            Some((Kind::Census, version > census::VERSION.into()))
        }
        // A `.txt` file may as well be a table or a log.
        _ if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt")) => None,
        _ if is_rule_file(&path.to_string_lossy()) => Some((Kind::Rule, false)),
        _ if path.extension().is_some_and(|own| ["mcl", "zip"].iter().any(|known| own.eq_ignore_ascii_case(known))) => {
            Some((Kind::Pattern, false))
        }
        _ => match Format::of(path).ok()? {
            // A `.csv` file may as well hold statistics.
            (Format::Matrix(_), _) => None,
            _ => Some((Kind::Pattern, false)),
        },
    }
}

impl File<'_> {
    fn refusal(&self, why: &str) -> Error {
        Error::input(format!("{why}; choose another path for {}", self.role)).at(self.path.display())
    }

    fn check_replaceable(&self) -> Result<()> {
        if !has_contents(self.path) {
            return Ok(());
        }
        let what = match existing_kind(self.path) {
            Some((_, true)) => "a file of a newer vastlife",
            Some((kind, _)) if kind == self.kind => return Ok(()),
            Some((Kind::Checkpoint, _)) => "a checkpoint",
            Some((Kind::Census, _)) => "a census",
            Some((Kind::Rule, _)) => "a rule file",
            Some((Kind::Pattern, _)) => "a pattern file",
            _ if self.kind == Kind::Checkpoint => "a file that is not a checkpoint",
            _ => return Ok(()),
        };
        Err(self.refusal(&format!("this is {what}, and would be lost")))
    }
}

impl<'a> Paths<'a> {
    /// Adds an input. Only an output of the same kind may replace it, as when a pattern is advanced in place.
    pub fn reads(mut self, role: &'static str, path: Option<&'a Path>, kind: Kind) -> Self {
        self.inputs.extend(path.filter(|path| path.is_file()).map(|path| File { role, path, kind }));
        self
    }

    pub fn writes(mut self, role: &'static str, path: Option<&'a Path>, kind: Kind) -> Self {
        self.outputs.extend(path.map(|path| File { role, path, kind }));
        self
    }

    pub fn check(&self) -> Result<()> {
        for (index, output) in self.outputs.iter().enumerate().filter(|(_, output)| !atomic::is_stream(output.path)) {
            let inputs = self.inputs.iter().filter(|input| input.kind != output.kind);
            if let Some(other) = inputs.chain(&self.outputs[..index]).find(|other| same(other.path, output.path)) {
                return Err(output.refusal(&format!("this is also {}, which would be lost", other.role)));
            }
            atomic::check(output.path)?;
            output.check_replaceable()?;
        }
        Ok(())
    }
}
