//! Arrays that are read a band at a time, for a world that no one process is to hold.

use super::{Alive, check_nothing_follows, npy, pbm};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::format::lines::{self, Lines};
use crate::format::naming::Naming;
use crate::format::{Document, Parsed, Reading, unreadable};
use crate::geom::{Point, Rect};
use crate::pattern::{Pattern, band_height, bands};
use crate::rule::Rules;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

enum Header {
    Npy(npy::Header),
    Pbm((usize, usize)),
}

/// An array file whose header has been read.
struct Opened {
    header: Header,
    cells: BufReader<Box<dyn Read>>,
    is_gzipped: bool,
}

impl Opened {
    /// `None` for any file but `.npy` and binary PBM.
    fn at(path: &Path) -> Result<Option<Opened>> {
        let (bytes, is_gzipped) = lines::unpacked(std::fs::File::open(path).map_err(unreadable)?)?;
        let (head, bytes) = lines::peek(bytes)?;
        let mut cells = BufReader::with_capacity(1 << 16, bytes);
        let header = match (super::binary_reader(&head), head.first()) {
            (Some(_), Some(b'P')) => Header::Pbm(pbm::read_raw_header(&mut cells)?),
            (Some(_), Some(0x93)) => Header::Npy(npy::read_header(&mut cells)?),
            _ => return Ok(None),
        };
        Ok(Some(Opened { header, cells, is_gzipped }))
    }

    fn size(&self) -> (usize, usize) {
        match &self.header {
            Header::Npy(header) => header.size,
            Header::Pbm(size) => *size,
        }
    }
}

/// An array whose cells are still in its file.
#[derive(Clone, Debug)]
pub struct ArrayFile {
    path: PathBuf,
    alive: Alive,
}

impl Reading<'_> {
    /// What [`Self::file`] gives but for the cells, if the file is an array that can be read in bands.
    pub fn array_header(self, path: &Path) -> Result<Option<(Parsed, ArrayFile)>> {
        let name = path.display().to_string();
        let Some(opened) = Opened::at(path).map_err(|error| error.at(&name))? else { return Ok(None) };
        let rules = Rules { finder: self.rules.finder.beside(path), ..self.rules.clone() };
        let mut parsed = Parsed::new(Naming::new(rules, &name), self.alive, self.budget.with_slack());
        let alive = matches!(opened.header, Header::Pbm(_)).then(|| parsed.alive_shade()).flatten().unwrap_or_default();
        parsed.take_array(Pattern::default(), opened.size());
        parsed.finish()?;
        Ok(Some((parsed, ArrayFile { path: path.into(), alive })))
    }
}

impl ArrayFile {
    /// Hands over each band's area and cells, as `world` keeps them. That is what was made of the header, and its grid
    /// holds all of its frame.
    pub fn read(
        &self,
        world: &Document,
        budget: &Budget,
        mut take: impl FnMut(&Rect, &Pattern) -> Result<()>,
    ) -> Result<()> {
        let in_file = |error: Error| error.at(self.path.display());
        let frame = world.info.frame.as_ref().expect("an array has a frame");
        let is_same = |opened: &Opened| Rect::sized(&frame.corner(), opened.size().0, opened.size().1) == *frame;
        let opened = Opened::at(&self.path).map_err(in_file)?.filter(is_same);
        let mut opened = opened.ok_or_else(|| in_file(Error::input("it changed while it was read")))?;
        let (width, height) = opened.size();
        let by_columns = matches!(&opened.header, Header::Npy(header) if header.by_columns);
        let (length, count) = if by_columns { (height, width) } else { (width, height) };
        let budget = &budget.with_slack();
        for band in bands(0..count as i64, band_height(length as i64)) {
            let lines = band.start as usize..band.end as usize;
            let area = match by_columns {
                true => Rect::sized(&Point::new(lines.start, 0), lines.len(), height),
                false => Rect::sized(&Point::new(0, lines.start), width, lines.len()),
            };
            let cells = match &opened.header {
                Header::Npy(header) => npy::read_lines(&mut opened.cells, header, lines, &world.rule, budget),
                Header::Pbm(_) => pbm::read_raw_rows(&mut opened.cells, width, lines.len(), self.alive, budget),
            };
            let area = area.moved(&frame.corner());
            let cells = cells.map_err(in_file)?.moved(&area.corner());
            take(&area, &Document { cells, ..world.clone() }.true_cells_in(&area)?)?;
        }
        check_nothing_follows(&mut opened.cells).map_err(in_file)?;
        Lines::new(opened.cells, budget, opened.is_gzipped).check_ending().map_err(in_file)
    }
}
