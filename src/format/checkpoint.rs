//! Checkpoint files: a job's own state as JSON, and its worlds as trees. `docs/formats.md` gives the layout.

use super::{Document, Info, atomic, number};
use crate::error::{Error, Result};
use crate::geom::{Grid, Point};
use crate::pattern::store::{EMPTY, Id, LEAF_LEVEL, Leaf, PerSquare, Store, is_leaf};
use crate::pattern::{DEEPEST, Pattern, Square};
use crate::rule::RuleSpec;
use flate2::{CrcReader, CrcWriter};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

const MAGIC: &str = "vastlife checkpoint ";
const VERSION: u32 = 1;
/// The first byte of each record of a tree.
const LEAF: u8 = b'L';
const NODE: u8 = b'N';
const END: u8 = b'E';

/// Big numbers are decimal strings, so that any JSON reader can take the header.
#[derive(Serialize, Deserialize)]
struct World {
    rule: String,
    generation: String,
    origin: [String; 2],
    planes: usize,
    name: Option<String>,
    author: Option<String>,
    comments: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    job: Value,
    worlds: Vec<World>,
}

/// Writes a square after those that it is made of, and returns its number in the file, counted from 1.
fn write_square(store: &Store, id: Id, numbers: &mut (PerSquare<u32>, u32), out: &mut impl Write) -> io::Result<u32> {
    if id != EMPTY && *numbers.0.get(id) == 0 {
        if is_leaf(id) {
            out.write_all(&[LEAF])?;
            store.leaf(id).iter().try_for_each(|plane| out.write_all(plane.map(u32::to_le_bytes).as_flattened()))?;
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

pub fn write(path: &Path, job: Value, worlds: &[&Document]) -> Result<()> {
    let describe = |world: &&Document| World {
        rule: format!("{}{}", world.rule.stored_name(), world.grid),
        generation: world.generation.to_string(),
        origin: [&world.cells.root().origin.x, &world.cells.root().origin.y].map(ToString::to_string),
        planes: world.cells.store().planes(),
        name: world.info.name.clone(),
        author: world.info.author.clone(),
        comments: world.info.comments().to_vec(),
    };
    let header = serde_json::json!(Header { job, worlds: worlds.iter().map(describe).collect() });
    atomic::write(path, |file| {
        let mut out = BufWriter::with_capacity(1 << 16, CrcWriter::new(file));
        writeln!(out, "{MAGIC}{VERSION}\n{header}")?;
        for world in worlds {
            write_square(world.cells.store(), world.cells.root().id, &mut (PerSquare::new(), 0), &mut out)?;
            out.write_all(&[END])?;
        }
        out.flush()?;
        let sum = out.get_ref().crc().sum();
        Ok(out.get_mut().get_mut().write_all(&sum.to_le_bytes())?)
    })
}

fn damaged(why: impl std::fmt::Display) -> Error {
    Error::input(format!("the checkpoint is damaged or cut short ({why}); start again, or from an earlier copy"))
}

fn read_words(input: &mut impl Read, words: &mut [u32]) -> Result<()> {
    input.read_exact(bytemuck::cast_slice_mut(words)).map_err(damaged)?;
    words.iter_mut().for_each(|word| *word = u32::from_le(*word));
    Ok(())
}

fn read_world(world: World, input: &mut impl Read) -> Result<Document> {
    let spec = RuleSpec::parse_stored(&world.rule)?;
    if !(1..=8).contains(&world.planes) {
        return Err(damaged("a wrong number of planes"));
    }
    let (mut store, mut leaf) = (Store::new(world.planes), vec![Leaf::default(); world.planes]);
    let mut squares: Vec<(Id, u32)> = vec![(EMPTY, 0)];
    loop {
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
    let origin = Point { x: number(&world.origin[0], "coordinate")?, y: number(&world.origin[1], "coordinate")? };
    let mut info = Info::default();
    (info.name, info.author) = (world.name, world.author);
    world.comments.iter().try_for_each(|comment| info.add_comment(comment))?;
    Ok(Document {
        cells: Pattern::new(store, Square { id, level: level.max(LEAF_LEVEL), origin }),
        generation: number(&world.generation, "generation")?,
        info,
        ..Document::new(spec.rule, spec.grid.unwrap_or(Grid::PLANE))
    })
}

fn read_checked(mut file: std::fs::File) -> Result<(Value, Vec<Document>)> {
    let mut first = Vec::new();
    BufReader::new((&file).take(64)).read_until(b'\n', &mut first).map_err(damaged)?;
    let first = String::from_utf8_lossy(&first);
    match first.strip_prefix(MAGIC).and_then(|version| version.trim().parse::<u32>().ok()) {
        Some(VERSION) => {}
        Some(version) => {
            return Err(Error::input(format!("the checkpoint has version {version}, so it needs a newer vastlife")));
        }
        None if MAGIC.starts_with(&*first) => return Err(damaged("no header")),
        None => return Err(Error::input("this is not a checkpoint; --checkpoint FILE writes one")),
    }
    let length = file.metadata().map_err(damaged)?.len().saturating_sub(4);
    file.rewind().map_err(damaged)?;
    let (mut summed, mut stored) = (CrcReader::new((&file).take(length)), [0]);
    io::copy(&mut summed, &mut io::sink()).map_err(damaged)?;
    read_words(&mut &file, &mut stored)?;
    if stored[0] != summed.crc().sum() {
        return Err(damaged("its checksum is wrong"));
    }
    file.seek(io::SeekFrom::Start(first.len() as u64)).map_err(damaged)?;
    let (mut input, mut header) = (BufReader::with_capacity(1 << 16, file), Vec::new());
    input.read_until(b'\n', &mut header).map_err(damaged)?;
    let Header { job, worlds } = serde_json::from_slice(&header).map_err(damaged)?;
    Ok((job, worlds.into_iter().map(|world| read_world(world, &mut input)).collect::<Result<_>>()?))
}

/// The job's state and its worlds.
pub fn read(path: &Path) -> Result<(Value, Vec<Document>)> {
    let file = std::fs::File::open(path).map_err(|error| Error::input(format!("cannot be read: {error}")));
    file.and_then(read_checked).map_err(|error| error.at(path.display()))
}
