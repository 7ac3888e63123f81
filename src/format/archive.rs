//! Zip archives of patterns with their rules. Nothing in one is run, or written anywhere.

use super::{Parsed, Reading, gzip, types, unreadable};
use crate::error::{Error, Result, quoted};
use crate::rule::table::{LARGEST_FILE, RuleText, is_rule_file};
use std::io::{Cursor, Read};

pub const MAGIC: &[u8] = b"PK\x03\x04";
/// An archive is held in memory, since its list of files is at its end.
const LARGEST_ARCHIVE: u64 = 256 << 20;
/// The most bytes in all its rule files.
const MOST_RULE_BYTES: u64 = 2 * LARGEST_FILE;

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn is_pattern(path: &str) -> bool {
    let is_archive = ["zip", "npz"].contains(&&*types::extension(path.as_ref()).0);
    types::is_named_as_cells(path.as_ref()) && !is_archive
}

fn damaged(error: zip::result::ZipError) -> Error {
    Error::input(format!("the zip archive cannot be read: {error}"))
}

/// Reads the pattern at `wanted` in an archive, or else the one that is nearest its top.
pub fn read(bytes: impl Read, name: &str, wanted: Option<&str>, reading: Reading) -> Result<Parsed> {
    let Reading { rules, budget, .. } = reading;
    let open = || {
        let mut all = Vec::new();
        let mut bytes = bytes.take(LARGEST_ARCHIVE + 1);
        while bytes.by_ref().take(1 << 20).read_to_end(&mut all).map_err(unreadable)? > 0 {
            budget.with_slack().check_memory("the zip archive", 2.0 * all.len() as f64)?;
        }
        if all.len() as u64 > LARGEST_ARCHIVE {
            return Err(Error::limit(format!("a zip archive is limited to {} MiB; unpack it", LARGEST_ARCHIVE >> 20)));
        }
        zip::ZipArchive::new(Cursor::new(all)).map_err(damaged)
    };
    let mut archive = open().map_err(|error| error.at(name))?;
    // macOS puts a hidden twin beside each file.
    let mut paths: Vec<String> =
        archive.file_names().flatten().filter(|path| !file_name(path).starts_with('.')).map(String::from).collect();
    paths.sort_by_key(|path| (path.matches('/').count(), path.clone()));
    let mut rules = rules.clone();
    let mut room = MOST_RULE_BYTES;
    for path in paths.iter().filter(|path| is_rule_file(path)) {
        let file = archive.by_name(path).map_err(|error| damaged(error).at(name))?;
        room = room.checked_sub(file.size()).ok_or_else(|| RuleText::too_large().at(name))?;
        let size = file.size();
        rules.finder.hold(file_name(path), RuleText::read(&format!("{name}/{path}"), file.take(size))?);
    }
    let patterns: Vec<&String> =
        paths.iter().filter(|path| wanted.map_or(is_pattern(path), |wanted| *path == wanted)).collect();
    let Some(path) = patterns.first() else {
        let why = wanted.map_or("no pattern file, and its scripts are never run".into(), |wanted| {
            format!("no file {}", quoted(wanted))
        });
        return Err(Error::input(format!("the zip archive holds {why}")).at(name));
    };
    let file = archive.by_name(path).map_err(|error| damaged(error).at(name))?;
    let place = format!("{name}/{path}");
    let size = file.size();
    gzip::check_expansion(file.compressed_size(), size).map_err(|error| unreadable(error).at(&place))?;
    let mut parsed = Reading { rules: &rules, ..reading }.plain(file.take(size + 1), &place, true)?;
    if let Some(other) = patterns.get(1) {
        let count = patterns.len();
        parsed
            .warnings
            .push(format!("{name} holds {count} patterns, and {path} is used; open another as in {name}/{other}"));
    }
    Ok(parsed)
}
