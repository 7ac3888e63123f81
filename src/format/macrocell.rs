//! Golly's macrocell files: a quadtree, one square a line, each after the squares that it is made of.

use super::lines::{Lines, strip_prefix};
use super::naming::States;
use super::runs::unexpected;
use super::{Document, Parsed, Placement, number};
use crate::budget::Budget;
use crate::error::{Error, Result, quoted};
use crate::geom::{Grid, Point};
use crate::pattern::store::{EMPTY, Id, LEAF_LEVEL, Leaf, MOST_PLANES, PerSquare, Squares, Store, put_state, state_at};
use crate::pattern::{DEEPEST, Pattern, Square};
use rustc_hash::FxHashMap;
use std::io::Write;

/// The most squares smaller than a leaf that a writer remembers. One that it has forgotten is only written again.
const MOST_REMEMBERED: usize = 200_000;

/// Starts each line of a rule file that the pattern carries. To Golly it is a comment.
const RULE_LINE: &str = "#@";

/// A square of the file, in twelve bytes, since a soup has a line for every 64 cells.
#[derive(Clone, Copy)]
enum Entry {
    /// An 8×8 square of two states: a byte for each row.
    Bits([u8; 8]),
    /// A square of level 1.
    States([u8; 4]),
    /// Any other that is smaller than a leaf: its level, and its place in [`Tree::quarters`].
    Small(u16, u32),
    Stored(u16, Id),
}
const _: () = assert!(size_of::<Entry>() <= 12);

impl Entry {
    fn level(self) -> u32 {
        match self {
            Entry::Bits(_) => 3,
            Entry::States(_) => 1,
            Entry::Small(level, _) | Entry::Stored(level, _) => level.into(),
        }
    }
}

struct Tree {
    states: States,
    store: Store,
    entries: Vec<Entry>,
    /// Whether each entry is a quarter of a later one.
    is_used: Vec<bool>,
    /// The numbers of small squares' quarters, 0 being empty.
    quarters: Vec<[u32; 4]>,
}

fn too_deep(level: u32) -> Error {
    Error::limit(format!("a node of level {level} is past the limit of {DEEPEST} on tree depth"))
}

fn read_leaf(text: &str) -> Result<Entry> {
    let mut rows = [0; 8];
    let mut x = 0;
    let mut y = 0;
    for byte in text.bytes() {
        match byte {
            b'$' => (x, y) = (0, y + 1),
            b'.' | b'*' if x >= 8 || y >= 8 => return Err(Error::input("a leaf node is larger than 8×8")),
            b'.' | b'*' => {
                rows[y] |= u8::from(byte == b'*') << x;
                x += 1;
            }
            _ => return Err(unexpected(byte, "macrocell")),
        }
    }
    Ok(Entry::Bits(rows))
}

impl Tree {
    fn bytes(&self) -> usize {
        self.store.bytes() + size_of_val(&*self.entries) + self.is_used.len() + size_of_val(&*self.quarters)
    }

    /// Draws a square that is smaller than a leaf, with its top-left at (x, y).
    fn draw(&self, entry: Entry, planes: &mut [Leaf], x: usize, y: usize) {
        match entry {
            Entry::Bits(rows) => {
                planes[0][y..].iter_mut().zip(rows).for_each(|(row, bits)| *row |= u32::from(bits) << x)
            }
            Entry::States(states) => {
                (0..4).for_each(|quarter| put_state(planes, (x + quarter % 2) as u32, y + quarter / 2, states[quarter]))
            }
            Entry::Small(level, at) => self.draw_quarters(self.quarters[at as usize], level.into(), planes, x, y),
            Entry::Stored(..) => unreachable!("a leaf is made of smaller squares"),
        }
    }

    fn draw_quarters(&self, numbers: [u32; 4], level: u32, planes: &mut [Leaf], x: usize, y: usize) {
        let half = 1 << (level - 1);
        for (quarter, number) in numbers.into_iter().enumerate().filter(|(_, number)| *number != 0) {
            self.draw(self.entries[number as usize - 1], planes, x + quarter % 2 * half, y + quarter / 2 * half);
        }
    }

    fn add_leaf(&mut self, draw: impl FnOnce(&Self, &mut [Leaf])) -> Id {
        let planes = &mut [[0; 32]; MOST_PLANES][..self.store.planes()];
        draw(self, planes);
        self.store.add_leaf(planes)
    }

    fn read_node(&mut self, text: &str) -> Result<Entry> {
        let numbers: Option<Vec<u32>> = text.split_whitespace().map(|word| word.parse().ok()).collect();
        let Some(&[level @ 1..=u32::MAX, nw, ne, sw, se]) = numbers.as_deref() else {
            return Err(Error::input(format!("expected a node, a level and four numbers, found {}", quoted(text))));
        };
        let numbers = [nw, ne, sw, se];
        if level > DEEPEST {
            return Err(too_deep(level));
        } else if level == 1 {
            let [nw, ne, sw, se] = numbers.map(|state| self.states.meaning(state));
            return Ok(Entry::States([nw?, ne?, sw?, se?]));
        }
        let mut children = [EMPTY; 4];
        for (id, number) in children.iter_mut().zip(numbers).filter(|(_, number)| *number != 0) {
            match self.entries.get(number as usize - 1) {
                None => return Err(Error::input(format!("node {number} is used before it is defined"))),
                Some(child) if child.level() != level - 1 => {
                    return Err(Error::input(format!(
                        "node {number} is not of level {}, as its parent needs",
                        level - 1
                    )));
                }
                Some(Entry::Stored(_, stored)) => *id = *stored,
                Some(_) => {}
            }
            self.is_used[number as usize - 1] = true;
        }
        Ok(match level {
            ..LEAF_LEVEL => {
                self.quarters.push(numbers);
                Entry::Small(level as u16, self.quarters.len() as u32 - 1)
            }
            LEAF_LEVEL => Entry::Stored(
                level as u16,
                self.add_leaf(|tree, planes| tree.draw_quarters(numbers, level, planes, 0, 0)),
            ),
            _ => Entry::Stored(level as u16, self.store.join(children)),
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
            parsed.naming.name(rule, lines.number())?;
        } else if let Some(line) = text.strip_prefix(RULE_LINE) {
            parsed.naming.embed(line.strip_prefix(' ').unwrap_or(line), lines.number())?;
        } else if let Some(generation) = strip_prefix(&text, "#G") {
            parsed.generation = number(generation, "generation")?;
        } else if strip_prefix(&text, "#FRAME").is_some() {
            return Err(Error::input("timelines are not supported; save one frame from Golly"));
        } else if let Some(line) = text.strip_prefix('#') {
            parsed.read_tagged(line, lines.number())?;
        } else if !text.is_empty() {
            let tree = match &mut tree {
                Some(tree) => tree,
                none => {
                    let states = parsed.naming.states()?;
                    none.insert(Tree {
                        store: Store::new(states.planes()),
                        states,
                        entries: Vec::new(),
                        is_used: Vec::new(),
                        quarters: Vec::new(),
                    })
                }
            };
            let entry = if text.starts_with(['.', '*', '$']) { read_leaf(&text) } else { tree.read_node(&text) }?;
            tree.entries.push(entry);
            tree.is_used.push(false);
            parsed.budget.check_memory("the pattern", tree.bytes() as f64)?;
        }
    }
    parsed.placement = Placement::At(Point::default());
    let Some(mut tree) = tree else { return Ok(()) };
    let last = tree.entries.pop().expect("a tree starts with its first entry");
    if let Some(index) = tree.is_used[..tree.entries.len()].iter().position(|is_used| !is_used) {
        return Err(Error::input(format!("the file is cut short: its last node does not hold node {}", index + 1)));
    }
    let (level, id) = match last {
        Entry::Stored(_, id) => (last.level(), id),
        _ => (last.level(), tree.add_leaf(|tree, planes| tree.draw(last, planes, 0, 0))),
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
    stored: PerSquare<u64>,
    /// Squares smaller than a leaf, by their level and children; an 8×8 leaf by its bits.
    small: FxHashMap<(u32, [u64; 4]), u64>,
}

impl<W: Write> Writer<'_, W> {
    #[inline(never)]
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
        if self.small.len() >= MOST_REMEMBERED {
            self.small.clear();
        }
        self.small.insert((level, parts), line);
        Ok(line)
    }

    fn square(&mut self, id: Id, level: u32) -> Result<u64> {
        if id == EMPTY || *self.stored.get(id) != 0 {
            return Ok(*self.stored.get(id));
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
        *self.stored.get(id) = line;
        Ok(line)
    }
}

pub fn write(document: &Document, out: &mut impl Write, budget: &Budget) -> Result<()> {
    let level = document.cells.bounds().map_or(0, |bounds| Square::level_around(&Grid::PLANE.anchor(), &bounds));
    if level > DEEPEST {
        return Err(too_deep(level));
    }
    // The file's tree is centred on the origin, so it is a copy.
    budget.check_memory("saving as macrocell", 1.5 * document.cells.bytes())?;
    writeln!(out, "[M2] (vastlife)\n#R {}\n#G {}", document.rule_name(), document.generation)?;
    document.info.write_tagged(out)?;
    document
        .rule
        .carried_file()
        .unwrap_or_default()
        .lines()
        .try_for_each(|line| writeln!(out, "{RULE_LINE} {line}"))?;
    let mut store: Store = Store::new(document.rule.planes());
    let root = document.cells.add_centred(&mut store, &Grid::PLANE.anchor(), LEAF_LEVEL);
    // Golly reads 8×8 leaves only under the rules that its two-state HashLife runs.
    let two_states = document.rule.is_two_state_map();
    let stored = PerSquare::new();
    Writer { store: &store, out, two_states, lines: 0, stored, small: FxHashMap::default() }
        .square(root.id, root.level)
        .map(drop)
}
