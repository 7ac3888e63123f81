//! The cells of a split world's checkpoint: a file for each slab, in a folder beside the manifest that lists them.
//! `docs/formats.md` gives the layout.
//!
//! Each save writes files with new names, then replaces the manifest, and only then removes the old ones. So whenever a job
//! dies, the manifest that is there has all of its parts.

use super::checkpoint::damaged;
use super::{Document, atomic, unreadable};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::geom::common_rows;
use crate::pattern::{BitRows, band_height, bands};
use crate::soup::fresh_seed;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::fs::File;
use std::io::{BufReader, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

const FOLDER_ENDING: &str = ".parts";
const PREFIX: &str = "slab-";
/// A band's header: its first row, the row after its last, and how many words follow.
type Header = [u64; 3];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    name: String,
    /// From the grid's top.
    rows: Vec<Range<i64>>,
}

/// What a checkpoint's header says of its parts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// About how many 64×64 tiles held life.
    pub tiles: usize,
    files: Vec<Part>,
}

impl Manifest {
    /// The path of a part that is not in `folder`, if there is one.
    fn missing_from(&self, folder: &Path) -> Option<PathBuf> {
        self.files.iter().map(|part| folder.join(&part.name)).find(|path| !path.is_file())
    }
}

/// The parts of a checkpoint that is to be read.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "mpi", derive(Serialize, Deserialize))]
pub struct Parts {
    folder: OsString,
    pub manifest: Manifest,
}

fn folder_for(checkpoint: &Path) -> PathBuf {
    let mut folder = atomic::target(checkpoint).into_os_string();
    folder.push(FOLDER_ENDING);
    folder.into()
}

fn to_little_endian(words: &mut [u64]) -> &[u8] {
    words.iter_mut().for_each(|word| *word = word.to_le());
    bytemuck::cast_slice(words)
}

/// Writes a part with some rows of a grid, which `read` gives a band at a time.
pub fn write(
    path: &Path,
    width: i64,
    rows: Vec<Range<i64>>,
    mut read: impl FnMut(Range<i64>) -> Result<BitRows>,
) -> Result<Part> {
    atomic::write(path, |file| {
        for band in rows.iter().flat_map(|rows| bands(rows.clone(), band_height(width))) {
            let mut cells = read(band.clone())?;
            let words = if cells.is_blank() { &mut [] } else { cells.words_mut() };
            let mut header: Header = [band.start as u64, band.end as u64, words.len() as u64];
            let mut sum = flate2::Crc::new();
            for bytes in [to_little_endian(&mut header), to_little_endian(words)] {
                sum.update(bytes);
                file.write_all(bytes)?;
            }
            file.write_all(&sum.sum().to_le_bytes())?;
        }
        Ok(())
    })?;
    Ok(Part { name: path.file_name().unwrap_or_default().to_string_lossy().into(), rows })
}

fn read_words(file: &mut impl Read, words: &mut [u64], sum: &mut flate2::Crc) -> Result<()> {
    file.read_exact(bytemuck::cast_slice_mut(words)).map_err(damaged)?;
    sum.update(bytemuck::cast_slice(words));
    words.iter_mut().for_each(|word| *word = u64::from_le(*word));
    Ok(())
}

/// Reads the band that must come next in a part, and has these rows. One that is not `wanted` is passed over.
/// `None` for that, and for one that is blank.
fn read_band(file: &mut BufReader<File>, world: &Document, rows: Range<i64>, wanted: bool) -> Result<Option<BitRows>> {
    let width = world.grid.width();
    let planes = world.rule.planes();
    let bytes = (rows.end - rows.start) * BitRows::row_bytes(width, planes) as i64;
    let mut sum = flate2::Crc::new();
    let mut header = Header::default();
    read_words(file, &mut header, &mut sum)?;
    let is_blank = header == [rows.start as u64, rows.end as u64, 0];
    if !is_blank && header != [rows.start as u64, rows.end as u64, bytes as u64 / 8] {
        return Err(damaged("a wrong band"));
    }
    let mut stored_sum = [0; 4];
    if !wanted {
        let rest = if is_blank { 0 } else { bytes } + stored_sum.len() as i64;
        return file.seek_relative(rest).map(|()| None).map_err(damaged);
    }
    let mut cells = (!is_blank).then(|| BitRows::blank(width, planes, rows));
    cells.iter_mut().try_for_each(|cells| read_words(file, cells.words_mut(), &mut sum))?;
    file.read_exact(&mut stored_sum).map_err(damaged)?;
    if u32::from_le_bytes(stored_sum) != sum.sum() {
        return Err(damaged("its checksum is wrong"));
    } else if cells.as_ref().is_some_and(|cells| !cells.is_valid(world.rule.states())) {
        return Err(damaged("a cell that the world cannot have"));
    }
    Ok(cells)
}

impl Parts {
    /// Refuses a manifest that does not have each row of its world once, or whose files are not there.
    pub(super) fn of(checkpoint: &Path, manifest: Manifest, world: &Document) -> Result<Parts> {
        let mut stretches: Vec<&Range<i64>> = manifest.files.iter().flat_map(|part| &part.rows).collect();
        stretches.sort_by_key(|rows| rows.start);
        let end = stretches.iter().try_fold(0, |end, rows| (rows.start == end && rows.end > end).then_some(rows.end));
        let is_plain = |part: &Part| part.name.starts_with(PREFIX) && !part.name.contains(['/', '\\']);
        if !world.grid.is_finite() || end != Some(world.grid.height()) || !manifest.files.iter().all(is_plain) {
            return Err(damaged("its parts do not make up its grid"));
        }
        let folder = folder_for(checkpoint);
        if let Some(path) = manifest.missing_from(&folder) {
            let advice = "a checkpoint is moved or copied together with its folder of parts";
            return Err(Error::input(format!("its part {} is missing; {advice}", path.display())));
        }
        Ok(Parts { folder: folder.into(), manifest })
    }

    /// Hands over the cells in some rows of the world, a band at a time. Blank bands are left out.
    pub fn read(
        &self,
        world: &Document,
        wanted: Range<i64>,
        budget: &Budget,
        mut take: impl FnMut(BitRows) -> Result<()>,
    ) -> Result<()> {
        let is_wanted = |part: &&Part| part.rows.iter().any(|rows| common_rows(rows, &wanted).is_some());
        let band_bytes = band_height(world.grid.width()) as f64 * world.grid.width() as f64 / 8.0;
        for part in self.manifest.files.iter().filter(is_wanted) {
            let path = Path::new(&self.folder).join(&part.name);
            let in_file = |error: Error| error.at(path.display());
            let mut file = BufReader::new(File::open(&path).map_err(unreadable).map_err(in_file)?);
            for band in part.rows.iter().flat_map(|rows| bands(rows.clone(), band_height(world.grid.width()))) {
                budget.with_slack().check_memory("the saved world", band_bytes)?;
                let common = common_rows(&band, &wanted);
                if let Some((cells, rows)) =
                    read_band(&mut file, world, band, common.is_some()).map_err(in_file)?.zip(common)
                {
                    take(cells.part(rows))?;
                }
            }
        }
        Ok(())
    }
}

/// Removes the parts beside a checkpoint that `is_stale` picks by their names, and their folder if that leaves it empty.
/// One that stays does no harm, and goes with the next save.
fn remove(folder: &Path, is_stale: impl Fn(&str) -> bool) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && is_stale(name)) {
            _ = std::fs::remove_file(entry.path());
        }
    }
    _ = std::fs::remove_dir(folder);
}

/// Removes every part of a checkpoint that has been replaced by one with none.
pub fn remove_all(checkpoint: &Path) {
    remove(&folder_for(checkpoint), |_| true);
}

/// The parts of a save that is under way. Dropping it removes them, or if they have been kept, those of any other save.
pub struct NewParts {
    folder: PathBuf,
    /// What the names of this save's parts start with.
    stem: String,
    pub manifest: Manifest,
    is_kept: bool,
}

impl NewParts {
    pub fn beside(checkpoint: &Path, tiles: usize) -> Result<NewParts> {
        if atomic::is_stream(checkpoint) {
            return Err(Error::input("the checkpoint of a split world must be a file").at(checkpoint.display()));
        }
        let folder = folder_for(checkpoint);
        std::fs::create_dir_all(&folder).map_err(|error| Error::from(error).at(folder.display()))?;
        let stem = format!("{PREFIX}{:08x}{:08x}-", fresh_seed(), fresh_seed());
        Ok(NewParts { folder, stem, manifest: Manifest { tiles, files: Vec::new() }, is_kept: false })
    }

    pub fn path_of(&self, slab: usize) -> PathBuf {
        self.folder.join(format!("{}{slab}", self.stem))
    }

    pub fn add(&mut self, part: Part) {
        self.manifest.files.push(part);
    }

    /// Refuses parts that this process cannot see, as when ranks write to disks of their own.
    pub(super) fn check_shared(&self) -> Result<()> {
        match self.manifest.missing_from(&self.folder) {
            Some(path) => {
                Err(Error::failed("rank 0 cannot see this part; use a folder that all ranks share").at(path.display()))
            }
            None => Ok(()),
        }
    }

    /// The manifest on the disk now lists these.
    pub(super) fn keep(mut self) {
        self.is_kept = true;
    }
}

impl Drop for NewParts {
    fn drop(&mut self) {
        remove(&self.folder, |name| name.starts_with(&self.stem) != self.is_kept);
    }
}
