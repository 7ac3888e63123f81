//! Golly's macrocell files: a quadtree, one square a line, each after the squares that it is made of.

use super::lines::{Lines, strip_prefix};
use super::runs::{check_memory, checked_state, unexpected};
use super::{Document, Parsed, Placement, number};
use crate::error::{Error, Result, quoted};
use crate::geom::{Grid, Point};
use crate::pattern::store::{EMPTY, Id, LEAF_LEVEL, Leaf, Store, put_state, state_at};
use crate::pattern::{DEEPEST, Pattern, Square};
use rustc_hash::FxHashMap;
use std::io::Write;

/// A square of the file. One smaller than a leaf is kept as its states, row by row.
enum Entry {
    Small(u32, Box<[u8]>),
    Stored(u32, Id),
}

struct Tree {
    store: Store,
    entries: Vec<Entry>,
}

fn read_leaf(text: &str) -> Result<Entry> {
    let (mut states, mut x, mut y) = (vec![0; 64], 0, 0);
    for byte in text.bytes() {
        match byte {
            b'$' => (x, y) = (0, y + 1),
            b'.' | b'*' if x >= 8 || y >= 8 => return Err(Error::input("a leaf node is larger than 8×8")),
            b'.' | b'*' => (states[y * 8 + x], x) = (u8::from(byte == b'*'), x + 1),
            _ => return Err(unexpected(byte, "macrocell")),
        }
    }
    Ok(Entry::Small(3, states.into()))
}

impl Tree {
    fn add_leaf(&mut self, side: usize, states: &[u8]) -> Id {
        let mut planes = vec![[0; 32]; self.store.planes()];
        for (cell, &state) in states.iter().enumerate().filter(|(_, state)| **state != 0) {
            put_state(&mut planes, (cell % side) as u32, cell / side, state);
        }
        self.store.add_leaf(&planes)
    }

    fn read_node(&mut self, text: &str, parsed: &Parsed) -> Result<Entry> {
        let numbers: Option<Vec<u32>> = text.split_whitespace().map(|word| word.parse().ok()).collect();
        let Some(&[level @ 1..=u32::MAX, nw, ne, sw, se]) = numbers.as_deref() else {
            return Err(Error::input(format!("expected a node, a level and four numbers, found {}", quoted(text))));
        };
        if level > DEEPEST {
            return Err(Error::limit(format!("a node of level {level} is past the limit of {DEEPEST} on tree depth")));
        }
        if level == 1 {
            let states: Result<Box<[u8]>> =
                [nw, ne, sw, se].iter().map(|&state| checked_state(&parsed.spec, state)).collect();
            return Ok(Entry::Small(1, states?));
        }
        let half = 1 << (level.min(LEAF_LEVEL) - 1);
        let mut states = vec![0; if level <= LEAF_LEVEL { 4 * half * half } else { 0 }];
        let mut children = [EMPTY; 4];
        for (quarter, child) in [nw, ne, sw, se].into_iter().enumerate().filter(|(_, child)| *child != 0) {
            match self.entries.get(child as usize - 1) {
                Some(&Entry::Stored(below, id)) if below == level - 1 => children[quarter] = id,
                Some(Entry::Small(below, cells)) if *below == level - 1 => {
                    for (y, row) in cells.chunks(half).enumerate() {
                        states[(quarter / 2 * half + y) * 2 * half + quarter % 2 * half..][..half].copy_from_slice(row);
                    }
                }
                Some(_) => {
                    return Err(Error::input(format!(
                        "node {child} is not of level {}, as its parent needs",
                        level - 1
                    )));
                }
                None => return Err(Error::input(format!("node {child} is used before it is defined"))),
            }
        }
        Ok(match level {
            ..LEAF_LEVEL => Entry::Small(level, states.into()),
            LEAF_LEVEL => Entry::Stored(level, self.add_leaf(32, &states)),
            _ => Entry::Stored(level, self.store.join(children)),
        })
    }
}

pub fn read(lines: &mut Lines, parsed: &mut Parsed) -> Result<()> {
    lines.next_text()?;
    let mut tree: Option<Tree> = None;
    while let Some(text) = lines.next_text()? {
        if let Some(rule) = strip_prefix(&text, "#R") {
            if tree.is_some() {
                return Err(Error::input("#R must come before the first node"));
            }
            parsed.name_rule(rule)?;
        } else if let Some(generation) = strip_prefix(&text, "#G") {
            parsed.generation = number(generation, "generation")?;
        } else if strip_prefix(&text, "#FRAME").is_some() {
            return Err(Error::input("timelines are not supported; save one frame from Golly"));
        } else if let Some(line) = text.strip_prefix('#') {
            parsed.info.read_tagged(line)?;
        } else if !text.is_empty() {
            let tree =
                tree.get_or_insert_with(|| Tree { store: Store::new(parsed.spec.rule.planes()), entries: Vec::new() });
            let entry =
                if text.starts_with(['.', '*', '$']) { read_leaf(&text) } else { tree.read_node(&text, parsed) }?;
            tree.entries.push(entry);
            check_memory(tree.store.bytes() + tree.entries.len() * 200)?;
        }
    }
    parsed.placement = Placement::At(Point::default());
    let Some(mut tree) = tree else { return Ok(()) };
    let (level, id) = match tree.entries.pop().expect("a tree starts with its first entry") {
        Entry::Stored(level, id) => (level, id),
        Entry::Small(level, states) => (level, tree.add_leaf(1 << level, &states)),
    };
    let root = Square { level: level.max(LEAF_LEVEL), ..Square::centred(id, level, &Grid::PLANE.anchor()) };
    parsed.cells = Pattern::new(tree.store, root);
    Ok(())
}

struct Writer<'a, W> {
    store: &'a Store,
    out: &'a mut W,
    two_states: bool,
    lines: u64,
    stored: FxHashMap<Id, u64>,
    /// Squares smaller than a leaf, by their level and children; an 8×8 leaf by its bits.
    small: FxHashMap<(u32, [u64; 4]), u64>,
}

impl<W: Write> Writer<'_, W> {
    fn line(&mut self, level: u32, parts: [u64; 4]) -> Result<u64> {
        if self.two_states && level == 3 {
            let rows = parts[0].to_le_bytes();
            for row in &rows[..8 - parts[0].leading_zeros() as usize / 8] {
                let cells: String =
                    (0..8 - row.leading_zeros()).map(|x| if row >> x & 1 == 1 { '*' } else { '.' }).collect();
                write!(self.out, "{cells}$")?;
            }
            writeln!(self.out)?;
        } else {
            writeln!(self.out, "{level} {} {} {} {}", parts[0], parts[1], parts[2], parts[3])?;
        }
        self.lines += 1;
        Ok(self.lines)
    }

    /// The line number of the square at (x, y) in a leaf, or at level 0 its state.
    fn part_of_leaf(&mut self, planes: &[Leaf], x: usize, y: usize, level: u32) -> Result<u64> {
        let mut parts = [0; 4];
        if level == 0 {
            return Ok(state_at(planes, x as u32, y).into());
        } else if self.two_states && level == 3 {
            parts[0] = u64::from_le_bytes(std::array::from_fn(|row| (planes[0][y + row] >> x) as u8));
        } else {
            let half = 1 << (level - 1);
            for (quarter, part) in parts.iter_mut().enumerate() {
                *part = self.part_of_leaf(planes, x + quarter % 2 * half, y + quarter / 2 * half, level - 1)?;
            }
        }
        if parts == [0; 4] {
            return Ok(0);
        }
        if let Some(&line) = self.small.get(&(level, parts)) {
            return Ok(line);
        }
        let line = self.line(level, parts)?;
        self.small.insert((level, parts), line);
        Ok(line)
    }

    fn square(&mut self, id: Id, level: u32) -> Result<u64> {
        if let Some(&line) = self.stored.get(&id) {
            return Ok(line);
        }
        let line = if level == LEAF_LEVEL {
            self.part_of_leaf(self.store.leaf(id), 0, 0, level)?
        } else {
            let mut parts = [0; 4];
            for (part, child) in parts.iter_mut().zip(self.store.children(id)) {
                *part = self.square(child, level - 1)?;
            }
            self.line(level, parts)?
        };
        self.stored.insert(id, line);
        Ok(line)
    }
}

pub fn write(document: &Document, out: &mut impl Write) -> Result<()> {
    writeln!(out, "[M2] (vastlife)\n#R {}\n#G {}", document.rule_name(), document.generation)?;
    document.info.write_tagged(out)?;
    let mut store: Store = Store::new(document.rule.planes());
    let root = store.add_centred(&document.cells, &Grid::PLANE.anchor(), LEAF_LEVEL);
    let (two_states, stored) = (document.rule.states() == 2, FxHashMap::from_iter([(EMPTY, 0)]));
    Writer { store: &store, out, two_states, lines: 0, stored, small: FxHashMap::default() }
        .square(root.id, root.level)
        .map(drop)
}
