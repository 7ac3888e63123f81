//! The library's folders, which are read on other threads, and the rows that a search leaves of them.

use crate::budget::Stop;
use crate::catalogue::{ENTRIES, Entry};
use crate::session::shelf::{self, File};
use rustc_hash::FxHashSet;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

/// The kinds of built-in pattern, in order, with their headings.
const KINDS: [(&str, &str); 7] = [
    ("spaceship", "Spaceships"),
    ("gun", "Guns"),
    ("oscillator", "Oscillators"),
    ("still life", "Still lifes"),
    ("methuselah", "Methuselahs"),
    ("puffer", "Puffers"),
    ("replicator", "Replicators"),
];

pub struct Shelf {
    pub folder: PathBuf,
    pub title: String,
    pub files: Vec<File>,
    /// Where more files come from, until the folder has been read.
    pub scan: Option<Receiver<File>>,
    stop: Stop,
}

impl Drop for Shelf {
    fn drop(&mut self) {
        self.stop.ask();
    }
}

impl Shelf {
    pub fn new(folder: PathBuf, title: String) -> Shelf {
        let ((sender, scan), stop) = (channel(), Stop::default());
        let (root, stopped) = (folder.clone(), stop.clone());
        std::thread::spawn(move || shelf::files(&root, &stopped).try_for_each(|file| sender.send(file).ok()));
        Shelf { folder, title, files: Vec::new(), scan: Some(scan), stop }
    }

    /// Takes in the files that have been found, and returns whether there is any news.
    pub fn collect(&mut self) -> bool {
        let before = self.files.len();
        while let Some(scan) = &self.scan {
            match scan.try_recv() {
                Ok(file) => self.files.push(file),
                Err(TryRecvError::Empty) => return self.files.len() > before,
                Err(TryRecvError::Disconnected) => {
                    self.scan = None;
                    return true;
                }
            }
        }
        false
    }
}

/// What a heading folds: a shelf, which with no folder is the built-in one, and perhaps only one group of it.
pub type Fold = (Option<PathBuf>, Option<String>);

pub enum Row {
    Heading {
        fold: Fold,
        title: String,
        count: usize,
        is_open: bool,
    },
    BuiltIn(&'static Entry),
    /// The index of a shelf, and of a file in it.
    File(usize, usize),
}

/// What a search finds.
#[derive(Default)]
pub struct Found {
    /// Without what is folded away.
    pub rows: Vec<Row>,
    /// All the files, as in [`Row::File`].
    pub files: Vec<(usize, usize)>,
}

impl Found {
    /// `toggled` are the headings that are not as they are at first: open in a search and for the built-in patterns.
    pub fn of(shelves: &[Shelf], search: &str, toggled: &FxHashSet<Fold>) -> Found {
        let words: Vec<String> = search.split_whitespace().map(shelf::spelling).collect();
        let mut found = Found::default();
        let mut add = |folder: Option<&PathBuf>, title: &str, groups: Vec<(String, Vec<Row>)>| {
            let heading = |group: Option<String>, title: &str, count: usize| {
                let fold = (folder.cloned(), group);
                let is_open = (folder.is_none() || !words.is_empty()) != toggled.contains(&fold);
                (Row::Heading { fold, title: title.into(), count, is_open }, is_open)
            };
            let count = groups.iter().map(|(_, rows)| rows.len()).sum();
            let (row, is_open) = heading(None, title, count);
            found.rows.extend((count > 0 || words.is_empty()).then_some(row));
            for (group, rows) in groups.into_iter().filter(|(_, rows)| is_open && !rows.is_empty()) {
                let (row, is_open) = heading(Some(group.clone()), &group, rows.len());
                found.rows.extend((!group.is_empty()).then_some(row));
                found.rows.extend(rows.into_iter().filter(|_| is_open || group.is_empty()));
            }
        };
        for (at, shelf) in shelves.iter().enumerate() {
            let matching: Vec<usize> =
                (0..shelf.files.len()).filter(|&file| shelf.files[file].has_all(&words)).collect();
            let groups = matching.chunk_by(|&a, &b| shelf.files[a].group == shelf.files[b].group);
            let rows = |files: &[usize]| files.iter().map(|&file| Row::File(at, file)).collect();
            add(
                Some(&shelf.folder),
                &shelf.title,
                groups.map(|files| (shelf.files[files[0]].group.clone(), rows(files))).collect(),
            );
            found.files.extend(matching.into_iter().map(|file| (at, file)));
        }
        // The catalogue ignores letters beyond ASCII, so it would match any search made of them.
        let matches = |entry: &&Entry| search.is_ascii() && entry.matches(search);
        let of_kind = |kind: &str| {
            ENTRIES.iter().filter(matches).filter(|entry| entry.behaviour.kind() == kind).map(Row::BuiltIn).collect()
        };
        add(None, "Built in", KINDS.map(|(kind, heading)| (heading.into(), of_kind(kind))).into());
        found
    }
}
