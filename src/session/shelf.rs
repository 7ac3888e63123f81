//! The patterns and scripts in a folder, and what each can be found by.

use crate::budget::{Budget, Stop};
use crate::folders::folder_of;
use crate::format;
use crate::geom::Point;
use crate::rule::Rules;
use crate::script::{self, Dialect, is_script};
use std::io::Read;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

pub const MOST_FILES: usize = 200_000;
/// How much of a file's comments is searched.
const COMMENT_BYTES: usize = 4096;
/// The most letters of a comment that are shown.
const ABOUT_LETTERS: usize = 200;
/// Larger files are not read to learn whether they are twins.
const TWIN_BYTES: u64 = 64 << 10;

/// Text as it is searched, where letter case, spaces and punctuation are free.
pub fn spelling(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a comment is more than punctuation or a web address.
fn says_something(text: &str) -> bool {
    let is_address = |word: &str| word.contains("://") || word.starts_with("www.");
    text.split_whitespace().any(|word| word.contains(char::is_alphanumeric) && !is_address(word))
}

pub struct File {
    pub path: PathBuf,
    /// The folders between the shelf's and the file, joined by slashes.
    pub group: String,
    /// The first comment that says something.
    pub about: String,
    /// The name without its ending, as [`spelling`] spells it.
    pub name: String,
    /// The path and comments, as [`spelling`] spells them.
    words: String,
}

impl File {
    fn new(shelf: &Path, path: PathBuf, comments: &str) -> File {
        let inner = path.strip_prefix(shelf).unwrap_or(&path);
        let group: Vec<_> = inner.parent().into_iter().flatten().map(|name| name.to_string_lossy()).collect();
        let about = comments
            .lines()
            .filter(|line| !line.starts_with("#CXRLE") && !line.starts_with("!Name:"))
            .find_map(|line| {
                let text = ["#C", "#c", "#D", "!", "--", "# "]
                    .into_iter()
                    .find_map(|prefix| line.strip_prefix(prefix))?
                    .trim();
                says_something(text).then_some(text)
            });
        let about = about.unwrap_or_default().chars().filter(|c| !c.is_control()).take(ABOUT_LETTERS).collect();
        let words = spelling(&format!("{} {comments}", inner.display()));
        let name = spelling(&path.file_prefix().unwrap_or_default().to_string_lossy());
        File { group: group.join("/"), about, name, words, path }
    }

    /// `words` are spelled as by [`spelling`].
    pub fn has_all(&self, words: &[String]) -> bool {
        words.iter().all(|word| self.words.contains(word))
    }
}

/// What is not hidden, in the order of the names, with each folder's files before its folders.
fn paths(folder: &Path, depth: usize) -> impl Iterator<Item = walkdir::DirEntry> + use<> {
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).follow_links(true);
    let walk = walk.sort_by_key(|entry| (entry.file_type().is_dir(), entry.file_name().to_ascii_lowercase()));
    walk.into_iter().filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")).flatten()
}

fn pattern_in(entry: walkdir::DirEntry) -> Option<PathBuf> {
    (entry.file_type().is_file() && format::types::is_named_as_cells(entry.path())).then(|| entry.into_path())
}

fn script_in(entry: &walkdir::DirEntry) -> Option<PathBuf> {
    (entry.file_type().is_file() && is_script(entry.path())).then(|| entry.path().into())
}

/// Whether a file is part of what Golly's scripts load.
fn is_in_package(path: &Path) -> bool {
    path.iter().any(|name| ["gplus", "oplus", "glife"].iter().any(|package| name == *package))
}

/// The comment lines that a script starts with.
fn script_comments(path: &Path) -> std::io::Result<String> {
    let mut start = Vec::new();
    std::fs::File::open(path)?.take(COMMENT_BYTES as u64).read_to_end(&mut start)?;
    let text = crate::text::decode(&start);
    Ok(text.lines().take_while(|line| line.starts_with(['#', '-'])).collect::<Vec<_>>().join("\n"))
}

/// The scripts that lie directly in some folders, and then those of an installed Golly.
pub fn scripts(folders: &[PathBuf]) -> Vec<PathBuf> {
    let gollys = [Dialect::Lua, Dialect::Python].into_iter().filter_map(script::gollys_folder);
    folders
        .iter()
        .cloned()
        .chain(gollys)
        .flat_map(|folder| paths(&folder, 1))
        .filter_map(|entry| script_in(&entry))
        .collect()
}

/// Whether this is a `.cells` file with the same cells and rule as the `.rle` file beside it.
fn is_twin(path: &Path) -> bool {
    let read = |path: &Path| {
        path.metadata().ok().filter(|file| file.len() <= TWIN_BYTES)?;
        let document = format::read_file(path, &Rules::default(), &Budget::default()).ok()?.into_document();
        let corner = document.cells.bounds()?.corner();
        Some((document.rule_name(), document.cells.moved(&Point::default().minus(&corner))))
    };
    path.extension().is_some_and(|ending| ending == "cells")
        && read(&path.with_extension("rle")).is_some_and(|twin| read(path) == Some(twin))
}

/// The patterns and scripts in and below a folder, less twins. One that cannot be read is still listed, and says why when it is opened.
pub fn files(folder: &Path, stop: &Stop) -> impl Iterator<Item = File> {
    let entries = paths(folder, usize::MAX).take_while(|_| stop.asked().is_none());
    let listed = entries.filter_map(|entry| script_in(&entry).or_else(|| pattern_in(entry)));
    listed.filter(|path| !is_twin(path) && !is_in_package(path)).take(MOST_FILES).map(|path| {
        let comments = match is_script(&path) {
            true => script_comments(&path).unwrap_or_default(),
            false => format::opening_comments(&path, COMMENT_BYTES).unwrap_or_default(),
        };
        File::new(folder, path, &comments)
    })
}

/// The pattern files in the same folder as one.
pub fn beside(file: &Path) -> Vec<PathBuf> {
    paths(folder_of(file), 1).filter_map(pattern_in).collect()
}
