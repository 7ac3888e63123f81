//! Where new tabs come from: files, the clipboard, soups, selections and recovery files.

use super::tab::Tab;
use super::{FirstView, Provenance, Reply, Session, Source, link};
use crate::catalogue;
use crate::error::{Error, Result};
use crate::format::{self, Document, Parsed};
use crate::geom::{Grid, Rect, Topology};
use crate::noise::Noise;
use crate::source::{self, Opened, Request};
use std::path::Path;

impl Source {
    pub fn read(&self, Request { rules, budget, .. }: &Request) -> Result<Parsed> {
        match self {
            Source::File(path) => format::read_file(path, rules, budget),
            Source::BuiltIn(name) => catalogue::read(name, rules),
            Source::Text(text) => format::read(text.as_bytes(), "the clipboard", rules, budget),
        }
    }

    fn path(&self) -> Option<&Path> {
        match self {
            Source::File(path) => Some(path),
            Source::BuiltIn(_) | Source::Text(_) => None,
        }
    }
}

impl Provenance {
    pub fn of(opened: &Opened) -> Provenance {
        if opened.warnings.is_empty() { Provenance::Opened } else { Provenance::Altered }
    }
}

impl Session {
    pub(super) fn blank_tab(&self) -> Result<Tab> {
        let setup = self.tab().timeline.setup();
        let grid = setup.rule.fitted(Grid::PLANE).unwrap_or(setup.grid);
        Tab::open(Document::new(setup.rule.clone(), grid).into(), None, &self.machine, None)
    }

    /// Shows a tab in the current one's place, or after it.
    fn show_tab(&mut self, tab: Tab, replaces: bool) {
        if replaces {
            self.replace(tab);
        } else {
            self.add(tab);
        }
    }

    /// The same for a world that has no tab yet.
    fn show_world(&mut self, opened: Opened, file: Option<(&Path, Provenance)>, replaces: bool) -> Result<()> {
        let current = &mut self.tabs[self.current];
        let tab = Tab::open(opened, file, &self.machine, Some((current, replaces)))?;
        self.show_tab(tab, replaces);
        Ok(())
    }

    pub(super) fn open(&mut self, source: &Source, replaces: bool) -> Result<Reply> {
        let mut request = self.machine.request();
        if replaces {
            request.budget = self.tab().budget().clone();
        }
        let opened = match source {
            Source::Text(text) if link::is_link(text) => link::open(text, &request)?,
            _ => request.place(source.read(&request)?)?,
        };
        let file = source.path().map(|path| (path, Provenance::of(&opened)));
        self.show_world(opened, file, replaces)?;
        Ok(Reply::Opened(source.path().map(Into::into)))
    }

    pub(super) fn open_soup(&mut self, request: Request) -> Result<Reply> {
        let mut opened = Request { budget: self.machine.memory.free(), ..request }.soup(source::DEFAULT_SIDE)?;
        let seed = opened.seed.unwrap_or_default();
        // A soup has the noise of the world before it, if it can.
        let world = &mut opened.start.document;
        let noise = self.tab().timeline.setup().noise.filter(|_| Noise::check_world(&world.rule, &world.grid).is_ok());
        world.noise = noise.map(|noise| Noise { seed, ..noise });
        let tab = &mut self.tabs[self.current];
        if tab.is_scratch() {
            tab.begin_scratch(opened.start, &self.machine)?;
        } else {
            let was_running = tab.timeline.is_running();
            self.show_world(opened, None, self.tab().is_untouched())?;
            self.tab_mut().first_view = FirstView::Same;
            if was_running {
                self.tab_mut().start_by_itself();
            }
        }
        Ok(Reply::Seeded(seed))
    }

    pub(super) fn open_as_torus(&mut self, area: &Rect) -> Result<Reply> {
        let side = |cells| u64::try_from(cells).unwrap_or(u64::MAX);
        let grid = Grid::new(Topology::Torus, side(area.width()), side(area.height()))?;
        let part = self.tab_mut().part(Some(area))?;
        if part.rule.fitted(grid)? != grid {
            return Err(Error::input(format!("{} cannot run on a torus of just that size", part.rule)));
        }
        let mut by = grid.rect().unwrap_or(area.clone()).corner().minus(&area.corner());
        // Triangles must keep the way that they point.
        if part.rule.points_up(&part.grid, &area.corner()) != part.rule.points_up(&grid, &area.corner().plus(&by)) {
            by.x += 1;
        }
        let cells = super::tools::wrapped(&part.cells.moved(&by), &grid)?;
        self.show_world(Document { cells, grid, ..part }.into(), None, false)?;
        self.tab_mut().set_unsaved();
        Ok(Reply::Opened(None))
    }

    pub(super) fn restore(&mut self, file: &Path) -> Result<Reply> {
        let tab = Tab::restore(file, &self.machine)?;
        self.show_tab(tab, self.tab().is_untouched());
        Ok(Reply::Opened(None))
    }
}
