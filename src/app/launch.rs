//! From what the command line asks for to a session, and an interface for it.

use super::Workbench;
use super::action::Action;
use super::canvas::Aim;
use crate::budget::Stop;
use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::export::whole_area;
use crate::format::Document;
use crate::geom::Grid;
use crate::render::{Colouring, Theme};
use crate::rule::Rule;
use crate::session::settings::Settings;
use crate::session::{Host, Machine, OnTabs, Provenance, Session, roster};
use crate::source::{DEFAULT_SIDE, Opened, Request};
use std::path::PathBuf;

/// Points a cell for a soup.
const SOUP_ZOOM: f64 = 4.0;

/// What the command line asks the window to show.
pub struct Launch {
    /// The source, if there is one; otherwise `request` describes a soup.
    pub opened: Option<Opened>,
    pub path: Option<PathBuf>,
    pub request: Request,
    pub options: Options,
    /// Closes the window.
    pub stop: Stop,
    /// Points a cell.
    pub zoom: Option<f64>,
    pub theme: Option<Theme>,
}

impl Launch {
    /// The default soup is smaller where thirty generations a second would be too much.
    fn soup_side(&self) -> u64 {
        match self.options.engine {
            EngineKind::Reference => 256,
            engine if engine.holds_tree() => 512,
            engine if engine.needs_device() && self.options.gpu().is_ok_and(|gpu| gpu.is_software()) => 1024,
            _ => DEFAULT_SIDE,
        }
    }

    /// The tabs of earlier windows come back at the session's first turn.
    pub(super) fn start(self, host: Host, mut settings: Settings) -> Result<(Session, Workbench)> {
        let has_tabs = host.folder.as_deref().is_some_and(|folder| !roster::left_behind(folder).is_empty());
        let is_altered = self.request.alters_world();
        let only_reopens = has_tabs && self.opened.is_none() && !is_altered;
        // A soup with no cells is a blank board to draw on.
        let is_soup = self.opened.is_none() && !only_reopens && self.request.density != Some(0.0);
        let side = self.soup_side();
        let opened = match self.opened {
            Some(opened) => opened,
            None if only_reopens => Document::new(Rule::life(), Grid::PLANE).into(),
            None => self.request.soup(side)?,
        };
        let seed = opened.seed;
        let area = whole_area(&opened.start.document.grid, opened.start.document.cells.bounds());
        let provenance = if is_altered { Provenance::Altered } else { Provenance::of(&opened) };
        let mut machine = Machine::new(&self.options, settings.history_bytes(), host);
        machine.finder = self.request.rules.finder.clone();
        let mut session = Session::new(machine, opened, self.path.as_deref().map(|path| (path, provenance)))?;
        if is_soup {
            session.tab_mut().start_by_itself();
        }

        self.path.iter().for_each(|path| settings.add_recent(path));
        let mut bench = Workbench::new(session.overview(), session.machine.memory.clone(), settings);
        bench.common.finder = self.request.rules.finder;
        bench.common.theme_for_now = self.theme;
        // The textbook picture has no trails.
        let is_textbook = self.theme == Some(Theme::Classic) && bench.common.settings.colouring == Colouring::Trail;
        bench.common.colouring_for_now = is_textbook.then_some(Colouring::State);
        seed.into_iter().for_each(|seed| bench.panels.world.seed = seed.to_string());
        if let Some(scale) = self.zoom.or(is_soup.then_some(SOUP_ZOOM)) {
            bench.canvas.view.aim(Aim { area, scale: Some(scale), offset: [0.0; 2] });
        }
        bench.act(Action::send(OnTabs::Reopen { replaces: only_reopens }));
        Ok((session, bench))
    }
}
