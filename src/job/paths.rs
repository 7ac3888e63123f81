//! A job's files, checked together before any work: no output may replace an input, another output, or a file of
//! another kind.

use super::rows::HEADER;
use crate::analysis::census;
use crate::error::{Error, Result};
use crate::format::types::FileType;
use crate::format::{self, Content, Format, SOFTWARE, atomic, checkpoint};
use crate::rule::table::is_rule_file;
use crate::text;
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::io::{BufReader, Read};
use std::path::Path;

/// How a page about a GPU starts.
pub const REPORT_TITLE: &str = "# vastlife ";
/// How the table of a sweep starts.
const SWEEP_HEADER: &str = "row,rule,topology,";
/// Our pictures and films name their software within so many bytes.
const HEAD_BYTES: u64 = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Pattern,
    Array,
    /// It replaces an array, but not the source.
    History,
    Census,
    Sweep,
    Checkpoint,
    Rule,
    Statistics,
    /// A picture, a film or a chart that vastlife made.
    Picture,
    Report,
}

impl FileKind {
    pub fn of(format: Format) -> FileKind {
        if format.is_array() { FileKind::Array } else { FileKind::Pattern }
    }

    fn name(self) -> &'static str {
        match self {
            FileKind::Pattern => "a pattern file",
            FileKind::Array => "an array",
            FileKind::History => "a history",
            FileKind::Census => "a census",
            FileKind::Sweep => "a sweep",
            FileKind::Checkpoint => "a checkpoint",
            FileKind::Rule => "a rule file",
            FileKind::Statistics => "a table of statistics",
            FileKind::Picture => "a picture",
            FileKind::Report => "a report",
        }
    }
}

struct File<'a> {
    /// What it is to the job, as a message calls it.
    role: &'static str,
    path: &'a Path,
    kind: FileKind,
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

/// The fields by which a census of any version is known. That of a single world has only the last two.
#[derive(Deserialize)]
struct Label {
    format: Option<String>,
    version: Option<u64>,
    #[serde(rename = "soups")]
    _soups: IgnoredAny,
    objects: Option<IgnoredAny>,
}

/// The kind of the file at `path`, which starts with `head`; or what it is, if no output is of its kind.
fn existing_kind(path: &Path, head: &[u8]) -> Result<FileKind, &'static str> {
    let starts_with = |start: &str| head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).starts_with(start.as_bytes());
    let label = std::fs::File::open(path)
        .ok()
        .and_then(|file| serde_json::from_reader(BufReader::new(text::unmarked(file))).ok());
    match (label, FileType::of(path)) {
        _ if starts_with(checkpoint::MAGIC) => Ok(FileKind::Checkpoint),
        (Some(Label { format: Some(format), version, .. }), _) if format == census::FORMAT => {
            if version > Some(census::VERSION.into()) {
                Err("a file of a newer vastlife")
            } else {
                Ok(FileKind::Census)
            }
        }
        (Some(Label { format: None, objects: Some(_), .. }), _) => Ok(FileKind::Census),
        _ if is_rule_file(&path.to_string_lossy()) => Ok(FileKind::Rule),
        (_, Some(FileType { is_common: false, is_array, .. })) => {
            Ok(if *is_array { FileKind::Array } else { FileKind::Pattern })
        }
        _ if starts_with(HEADER) => Ok(FileKind::Statistics),
        _ if starts_with(SWEEP_HEADER) => Ok(FileKind::Sweep),
        _ if starts_with(REPORT_TITLE) => Ok(FileKind::Report),
        _ if head.starts_with(b"\x89PNG") || head.starts_with(b"GIF8") => {
            let is_ours = memchr::memmem::find(head, SOFTWARE.as_bytes()).is_some();
            if is_ours { Ok(FileKind::Picture) } else { Err("an image that vastlife did not make") }
        }
        _ => match format::content_of(path) {
            Some(Content::Pattern) => Ok(FileKind::Pattern),
            Some(Content::Array) => Ok(FileKind::Array),
            Some(Content::LabelledArray) => Err("a table with headings or comments"),
            Some(Content::Positions) => Err("a list of positions"),
            None => Err("a file of another kind"),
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
        let mut head = Vec::new();
        let read = std::fs::File::open(self.path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
        let is_blank = read.is_ok_and(|count| (count as u64) < HEAD_BYTES) && head.trim_ascii().is_empty();
        let what = match existing_kind(self.path, &head) {
            _ if is_blank => return Ok(()),
            Ok(kind) if kind == self.kind || (kind, self.kind) == (FileKind::Array, FileKind::History) => return Ok(()),
            Ok(kind) => kind.name(),
            Err(what) => what,
        };
        Err(self.refusal(&format!("this is {what}, and would be lost")))
    }
}

impl<'a> Paths<'a> {
    /// Adds an input, of the kind `Pattern` if it is cells in any format. Only an output of its kind may replace it, as when
    /// a pattern is advanced in place.
    pub fn reads(mut self, role: &'static str, path: Option<&'a Path>, kind: FileKind) -> Self {
        self.inputs.extend(path.filter(|path| path.is_file()).map(|path| File { role, path, kind }));
        self
    }

    pub fn writes(mut self, role: &'static str, path: Option<&'a Path>, kind: FileKind) -> Self {
        self.outputs.extend(path.map(|path| File { role, path, kind }));
        self
    }

    pub fn check(&self) -> Result<()> {
        for (index, output) in self.outputs.iter().enumerate().filter(|(_, output)| !atomic::is_stream(output.path)) {
            let kind = if output.kind == FileKind::Array { FileKind::Pattern } else { output.kind };
            let inputs = self.inputs.iter().filter(|input| input.kind != kind);
            if let Some(other) = inputs.chain(&self.outputs[..index]).find(|other| same(other.path, output.path)) {
                return Err(output.refusal(&format!("this is also {}, which would be lost", other.role)));
            }
            atomic::check(output.path)?;
            output.check_replaceable()?;
        }
        Ok(())
    }
}
