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
        let (sender, scan) = channel();
        let stop = Stop::default();
        let root = folder.clone();
        let stopped = stop.clone();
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

/// How well a name answers a search: the lower the better. `None` if it lacks one of the words.
fn rank(name: &str, words: &[String]) -> Option<(bool, usize)> {
    let has_all = !words.is_empty() && words.iter().all(|word| name.contains(word));
    has_all.then(|| (!name.starts_with(&words[0]), name.len()))
}

/// Rows under a heading, which is left out if it is empty.
type Group = (String, Vec<Row>);

/// The making of a [`Found`].
struct Search<'a> {
    words: Vec<String>,
    toggled: &'a FxHashSet<Fold>,
    found: Found,
}

impl Search<'_> {
    /// Adds a heading, and returns whether it is open.
    fn add_heading(&mut self, fold: Fold, title: &str, count: usize) -> bool {
        let starts_open = fold.0.is_none() || !self.words.is_empty();
        let is_open = starts_open != self.toggled.contains(&fold);
        self.found.rows.push(Row::Heading { fold, title: title.into(), count, is_open });
        is_open
    }

    fn add_shelf(&mut self, folder: Option<&PathBuf>, title: &str, groups: Vec<Group>) {
        let rows = groups.iter().flat_map(|(_, rows)| rows);
        self.found.files.extend(rows.clone().filter_map(Row::file));
        let count = rows.count();
        let is_listed = count > 0 || self.words.is_empty();
        if !(is_listed && self.add_heading((folder.cloned(), None), title, count)) {
            return;
        }
        for (group, rows) in groups.into_iter().filter(|(_, rows)| !rows.is_empty()) {
            if group.is_empty() || self.add_heading((folder.cloned(), Some(group.clone())), &group, rows.len()) {
                self.found.rows.extend(rows);
            }
        }
    }
}

impl Row {
    fn file(&self) -> Option<(usize, usize)> {
        match *self {
            Row::File(shelf, file) => Some((shelf, file)),
            Row::Heading { .. } | Row::BuiltIn(_) => None,
        }
    }
}

impl Found {
    /// Patterns whose names match come first, the closest at the top, and then the others on their shelves.
    ///
    /// `toggled` are the headings that are not as they are at first: open in a search and for the built-in patterns.
    pub fn of(shelves: &[Shelf], text: &str, toggled: &FxHashSet<Fold>) -> Found {
        let words: Vec<String> = text.split_whitespace().map(shelf::spelling).collect();
        let rank_of_entry = |entry: &Entry| rank(&shelf::spelling(entry.title), &words);
        let mut search = Search { words: words.clone(), toggled, found: Found::default() };

        let mut named =
            Vec::from_iter(ENTRIES.iter().filter_map(|entry| Some((rank_of_entry(entry)?, Row::BuiltIn(entry)))));
        for (at, shelf) in shelves.iter().enumerate() {
            let files = shelf.files.iter().enumerate();
            named.extend(files.filter_map(|(index, file)| Some((rank(&file.name, &words)?, Row::File(at, index)))));
        }
        named.sort_by_key(|(rank, _)| *rank);
        search.found.files.extend(named.iter().filter_map(|(_, row)| row.file()));
        search.found.rows.extend(named.into_iter().map(|(_, row)| row));

        for (at, shelf) in shelves.iter().enumerate() {
            let is_left = |(_, file): &(usize, &File)| file.has_all(&words) && rank(&file.name, &words).is_none();
            let files = Vec::from_iter(shelf.files.iter().enumerate().filter(is_left));
            let groups = files.chunk_by(|(_, a), (_, b)| a.group == b.group).map(|files| {
                let rows = files.iter().map(|&(index, _)| Row::File(at, index));
                (files[0].1.group.clone(), rows.collect())
            });
            search.add_shelf(Some(&shelf.folder), &shelf.title, groups.collect());
        }

        // The catalogue ignores letters beyond ASCII, so it would match any search made of them.
        let is_left = |entry: &&Entry| text.is_ascii() && entry.matches(text) && rank_of_entry(entry).is_none();
        let groups = KINDS.map(|(kind, heading)| {
            let entries = ENTRIES.iter().filter(is_left).filter(|entry| entry.behaviour.kind() == kind);
            (heading.into(), entries.map(Row::BuiltIn).collect())
        });
        search.add_shelf(None, "Built in", groups.into());
        search.found
    }
}
