//! Checkpoint files: a job's own state as JSON, and its worlds as trees. `docs/formats.md` gives the layout.

use super::parts::{Manifest, NewParts, Parts};
use super::{Document, Info, atomic, migration, number, unreadable};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::geom::{Grid, Point, Rect};
use crate::noise::Noise;
use crate::pattern::store::{EMPTY, Id, LEAF_LEVEL, Leaf, PerSquare, Squares, Store, is_leaf};
use crate::pattern::{DEEPEST, Pattern, Square};
use crate::platform::{self, File};
use crate::rule::RuleSpec;
use flate2::{CrcReader, CrcWriter};
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

pub const MAGIC: &str = "vastlife checkpoint ";
const VERSION: u32 = 2;
/// The version of a checkpoint that has noise, which a reader of the other would pass over.
const NOISY_VERSION: u32 = 3;
/// That of one whose cells are in parts.
const SPLIT_VERSION: u32 = 4;
/// The first byte of each record of a tree.
const LEAF: u8 = b'L';
const NODE: u8 = b'N';
const END: u8 = b'E';

/// A rule on its grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredRule {
    /// With the grid's suffix.
    pub name: String,
    /// A table's rule file.
    pub file: Option<String>,
}

impl StoredRule {
    pub fn of(world: &Document) -> StoredRule {
        StoredRule { name: world.rule_name(), file: world.rule.file().map(String::from) }
    }

    /// An empty world under it.
    pub fn blank(&self) -> Result<Document> {
        let RuleSpec { rule, grid } = RuleSpec::with_file(&self.name, self.file.as_deref())?;
        let grid = rule.fitted(grid.unwrap_or(Grid::PLANE))?;
        Ok(Document::new(rule, grid))
    }
}

/// A count that is stored as a decimal string, so that any JSON reader can take it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Decimal(pub BigUint);

impl TryFrom<String> for Decimal {
    type Error = Error;

    fn try_from(text: String) -> Result<Decimal> {
        number(&text, "count").map(Decimal)
    }
}

impl From<Decimal> for String {
    fn from(count: Decimal) -> String {
        count.0.to_string()
    }
}

/// Big numbers are decimal strings.
#[derive(Serialize, Deserialize)]
struct World {
    rule: StoredRule,
    generation: String,
    origin: [String; 2],
    planes: usize,
    name: Option<String>,
    author: Option<String>,
    comments: Vec<String>,
    /// The left, top, right and bottom of the array that the cells came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    frame: Option<[String; 4]>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    reports_true_cells: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    noise: Option<Noise>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    job: Value,
    worlds: Vec<World>,
    /// If the cells of its one world are in other files. The world's own tree is then empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    parts: Option<Manifest>,
}

/// Not inlined, or its bytes would be on the stack at every level of a deep tree.
#[inline(never)]
fn write_leaf(planes: &[Leaf], out: &mut impl Write) -> io::Result<()> {
    out.write_all(&[LEAF])?;
    planes.iter().try_for_each(|plane| out.write_all(plane.map(u32::to_le_bytes).as_flattened()))
}

/// Writes a square after those that it is made of, and returns its number in the file, counted from 1.
fn write_square(store: &Store, id: Id, numbers: &mut (PerSquare<u32>, u32), out: &mut impl Write) -> io::Result<u32> {
    if id != EMPTY && *numbers.0.get(id) == 0 {
        if is_leaf(id) {
            write_leaf(store.leaf(id), out)?;
        } else {
            let mut children = [[0; 4]; 4];
            for (bytes, child) in children.iter_mut().zip(store.children(id)) {
                *bytes = write_square(store, child, numbers, out)?.to_le_bytes();
            }
            out.write_all(&[NODE])?;
            out.write_all(children.as_flattened())?;
        }
        numbers.1 += 1;
        *numbers.0.get(id) = numbers.1;
    }
    Ok(*numbers.0.get(id))
}

fn write_tree(cells: &Pattern, out: &mut impl Write) -> io::Result<()> {
    write_square(cells.store(), cells.root().id, &mut (PerSquare::new(), 0), out)?;
    out.write_all(&[END])
}

/// A short text that changes when a world's cells, rule, grid or generation do.
pub fn fingerprint(world: &Document) -> Result<String> {
    let mut sum = CrcWriter::new(io::sink());
    let Point { x, y } = &world.cells.root().origin;
    write!(sum, "{} {} {x} {y}{}", world.rule_name(), world.generation, world.rule.file().unwrap_or_default())?;
    write_tree(&world.cells, &mut sum)?;
    Ok(format!("{:08x}", sum.crc().sum()))
}

pub fn write(path: &Path, job: Value, worlds: &[&Document]) -> Result<()> {
    atomic::write(path, |file| write_to(file, job, worlds, None))
}

/// Writes the manifest of a world whose cells are in parts. That replaces the checkpoint as a whole.
pub fn write_split(path: &Path, job: Value, outline: &Document, parts: NewParts) -> Result<()> {
    parts.check_shared()?;
    atomic::write(path, |file| write_to(file, job, &[outline], Some(parts.manifest.clone())))?;
    parts.keep();
    Ok(())
}

/// A checkpoint that holds one world and no job.
pub fn to_bytes(world: &Document) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write_to(&mut bytes, serde_json::json!({ "command": "world" }), &[world], None).map(|()| bytes)
}

/// The first world of a checkpoint.
pub fn from_bytes(bytes: &[u8], budget: &Budget) -> Result<Document> {
    let mut trees = bytes;
    let budget = budget.with_slack();
    let header = read_header(&mut trees, &budget)?;
    check_not_split(&header.parts)?;
    let world = header.worlds.into_iter().next();
    check_sum(io::Cursor::new(bytes))?;
    read_world(world.ok_or_else(|| Error::input("the checkpoint holds no world"))?, &mut trees, &budget)
}

fn check_not_split(parts: &Option<Manifest>) -> Result<()> {
    parts
        .as_ref()
        .map_or(Ok(()), |_| Err(Error::input("the checkpoint has its cells in parts, so only a run can resume it")))
}

fn write_to(file: &mut dyn Write, job: Value, worlds: &[&Document], parts: Option<Manifest>) -> Result<()> {
    worlds.iter().try_for_each(|world| world.check_numbers())?;
    if worlds.iter().any(|world| world.cells.root().level > DEEPEST + 1) {
        return Err(Error::limit(format!("the world is past the limit of {DEEPEST} on tree depth")));
    }
    let describe = |world: &&Document| World {
        rule: StoredRule::of(world),
        generation: world.generation.to_string(),
        origin: [&world.cells.root().origin.x, &world.cells.root().origin.y].map(ToString::to_string),
        planes: world.cells.store().planes(),
        name: world.info.name.clone(),
        author: world.info.author.clone(),
        comments: world.info.comments().to_vec(),
        frame: world.info.frame.as_ref().map(|at| [&at.left, &at.top, &at.right, &at.bottom].map(ToString::to_string)),
        reports_true_cells: world.info.reports_true_cells,
        noise: world.noise,
    };
    let has_noise = worlds.iter().any(|world| world.noise.is_some()) || !job["soup"]["noise"].is_null();
    let version = match parts {
        Some(_) => SPLIT_VERSION,
        None if has_noise => NOISY_VERSION,
        None => VERSION,
    };
    let header = serde_json::json!(Header { job, worlds: worlds.iter().map(describe).collect(), parts });
    let mut out = BufWriter::with_capacity(1 << 16, CrcWriter::new(file));
    writeln!(out, "{MAGIC}{version}\n{header}")?;
    worlds.iter().try_for_each(|world| write_tree(&world.cells, &mut out))?;
    out.flush()?;
    let sum = out.get_ref().crc().sum();
    Ok(out.get_mut().get_mut().write_all(&sum.to_le_bytes())?)
}

pub(super) fn damaged(why: impl std::fmt::Display) -> Error {
    Error::input(format!("the checkpoint is damaged or cut short ({why}); start again, or from an earlier copy"))
}

fn read_words(input: &mut impl Read, words: &mut [u32]) -> Result<()> {
    input.read_exact(bytemuck::cast_slice_mut(words)).map_err(damaged)?;
    words.iter_mut().for_each(|word| *word = u32::from_le(*word));
    Ok(())
}

fn read_world(world: World, input: &mut impl Read, budget: &Budget) -> Result<Document> {
    let Document { rule, grid, .. } = world.rule.blank()?;
    if !(1..=8).contains(&world.planes) {
        return Err(damaged("a wrong number of planes"));
    }
    let mut store = Store::new(world.planes);
    let mut leaf = vec![Leaf::default(); world.planes];
    let mut squares: Vec<(Id, u32)> = vec![(EMPTY, 0)];
    loop {
        budget.check_memory("the saved world", (store.bytes() + size_of_val(&*squares)) as f64)?;
        let mut tag = [0];
        input.read_exact(&mut tag).map_err(damaged)?;
        match tag[0] {
            LEAF => {
                read_words(input, leaf.as_flattened_mut())?;
                squares.push((store.add_leaf(&leaf), LEAF_LEVEL));
            }
            NODE => {
                let mut numbers = [0; 4];
                read_words(input, &mut numbers)?;
                let children = numbers.map(|number| squares.get(number as usize).copied().unwrap_or((EMPTY, u32::MAX)));
                let level = children.iter().map(|child| child.1).max().unwrap_or(0);
                if !(LEAF_LEVEL..=DEEPEST).contains(&level)
                    || children.iter().any(|child| child.1 != 0 && child.1 != level)
                {
                    return Err(damaged("a wrong node"));
                }
                squares.push((store.join(children.map(|child| child.0)), level + 1));
            }
            END => break,
            _ => return Err(damaged("a wrong record")),
        }
    }
    let (id, level) = squares[squares.len() - 1];
    let point = |x: &str, y: &str| Ok::<_, Error>(Point { x: number(x, "coordinate")?, y: number(y, "coordinate")? });
    let origin = point(&world.origin[0], &world.origin[1])?;
    let mut info = Info::default();
    if let Some([left, top, right, bottom]) = &world.frame {
        info.frame = Some(Rect::spanning(&point(left, top)?, &point(right, bottom)?));
    }
    info.name = world.name;
    info.author = world.author;
    info.reports_true_cells = world.reports_true_cells;
    world.comments.iter().try_for_each(|comment| info.add_comment(comment))?;
    let cells = Pattern::new(store, Square { id, level: level.max(LEAF_LEVEL), origin });
    Ok(Document {
        // A state is an index into a table, so there must be no other.
        cells: if rule.as_map().is_some() { cells } else { cells.within_states(rule.states()) },
        generation: number(&world.generation, "generation")?,
        noise: world.noise,
        info,
        ..Document::new(rule, grid)
    })
}

/// Reads the two lines of text that a checkpoint starts with.
fn read_header(input: &mut impl BufRead, budget: &Budget) -> Result<Header> {
    /// The most bytes in memory for a byte of JSON.
    const EXPANSION: f64 = 8.0;
    let mut first = Vec::new();
    input.take(64).read_until(b'\n', &mut first).map_err(damaged)?;
    let first = String::from_utf8_lossy(&first);
    let version = first.strip_prefix(MAGIC).and_then(|version| version.trim().parse::<u32>().ok());
    match version {
        Some(1..=SPLIT_VERSION) => {}
        Some(version) => {
            return Err(Error::input(format!("the checkpoint has version {version}, so it needs a newer vastlife")));
        }
        None if MAGIC.starts_with(&*first) => return Err(damaged("no header")),
        None => return Err(Error::input("this is not a checkpoint")),
    }
    let mut header = Vec::new();
    while input.take(1 << 20).read_until(b'\n', &mut header).map_err(damaged)? > 0 && !header.ends_with(b"\n") {
        budget.check_memory("the checkpoint", header.len() as f64 * EXPANSION)?;
    }
    let mut header = serde_json::from_slice(&header).map_err(damaged)?;
    if version == Some(1) {
        migration::checkpoint(&mut header)?;
    }
    serde_json::from_value(header).map_err(damaged)
}

fn check_sum(mut file: impl Read + Seek) -> Result<()> {
    let length = file.seek(io::SeekFrom::End(0)).map_err(damaged)?.saturating_sub(4);
    file.rewind().map_err(damaged)?;
    let mut summed = CrcReader::new(file.by_ref().take(length));
    let mut stored = [0];
    io::copy(&mut summed, &mut io::sink()).map_err(damaged)?;
    let sum = summed.crc().sum();
    read_words(&mut file, &mut stored)?;
    if stored[0] == sum { Ok(()) } else { Err(damaged("its checksum is wrong")) }
}

/// A checkpoint that is known to be whole, and whose worlds have not been read yet.
pub struct Stored {
    pub job: Value,
    worlds: Vec<World>,
    parts: Option<Manifest>,
    trees: BufReader<File>,
    path: PathBuf,
}

impl Stored {
    pub fn open(path: &Path, budget: &Budget) -> Result<Stored> {
        let open = || {
            let mut trees = BufReader::with_capacity(1 << 16, platform::open(path).map_err(unreadable)?);
            let Header { job, worlds, parts } = read_header(&mut trees, &budget.with_slack())?;
            let start = trees.stream_position().map_err(damaged)?;
            check_sum(trees.get_mut())?;
            trees.seek(io::SeekFrom::Start(start)).map_err(damaged)?;
            Ok(Stored { job, worlds, parts, trees, path: path.into() })
        };
        open().map_err(|error: Error| error.at(path.display()))
    }

    /// Leaves out all but the first world.
    pub fn only_first(mut self) -> Stored {
        self.worlds.truncate(1);
        self
    }

    /// Takes the parts that hold the cells of its one world, if it has any. That world is then read with no cells.
    pub fn take_parts(&mut self) -> Result<Option<Parts>> {
        let Some(manifest) = self.parts.take() else { return Ok(None) };
        let parts = match &self.worlds[..] {
            [world] => world.rule.blank().and_then(|world| Parts::of(&self.path, manifest, &world)),
            _ => Err(damaged("parts that are not of one world")),
        };
        parts.map(Some).map_err(|error| error.at(self.path.display()))
    }

    /// The job's state and its worlds.
    pub fn read(mut self, budget: &Budget) -> Result<(Value, Vec<Document>)> {
        check_not_split(&self.parts).map_err(|error| error.at(self.path.display()))?;
        let mut budget = budget.with_slack();
        let mut worlds = Vec::new();
        for world in self.worlds {
            let world = read_world(world, &mut self.trees, &budget).map_err(|error| error.at(self.path.display()))?;
            budget = budget.less(world.cells.bytes());
            worlds.push(world);
        }
        Ok((self.job, worlds))
    }
}

/// The job's state and its worlds.
pub fn read(path: &Path, budget: &Budget) -> Result<(Value, Vec<Document>)> {
    Stored::open(path, budget)?.read(budget)
}
