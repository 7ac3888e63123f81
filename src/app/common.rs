//! What every part of the interface may see, and where it leaves what it asks for.

use super::action::Action;
use super::thumbnails::Thumbnails;
use crate::engine::Stats;
use crate::export::whole_area;
use crate::geom::{Grid, Rect};
use crate::render::{Colouring, Look, Palette, Theme};
use crate::rule::Finder;
use crate::session::settings::Settings;
use crate::session::{Command, Status};

pub struct Common {
    pub status: Status,
    pub stats: Stats,
    pub settings: Settings,
    /// A theme from the command line, which is not saved.
    pub theme_for_now: Option<Theme>,
    /// The same for a colouring that goes with that theme.
    pub colouring_for_now: Option<Colouring>,
    /// Where a rule that is typed or pasted is looked for.
    pub finder: Finder,
    pub thumbnails: Thumbnails,
    pub actions: Vec<Action>,
}

impl Common {
    pub fn act(&mut self, action: Action) {
        self.actions.push(action);
    }

    pub fn send(&mut self, command: Command) {
        self.act(Action::Do(command));
    }

    pub fn theme(&self) -> Theme {
        self.theme_for_now.unwrap_or(self.settings.theme)
    }

    pub fn colouring(&self) -> Colouring {
        self.colouring_for_now.unwrap_or(self.settings.colouring)
    }

    pub fn palette(&self) -> Palette {
        self.theme().palette_for(&self.status.rule)
    }

    pub fn look(&self, line_width: f32) -> Look {
        let Settings { icons, counts, grid_lines, .. } = self.settings;
        let line_width = if grid_lines { line_width } else { 0.0 };
        Look { colouring: self.colouring(), line_width, icons, counts, ..Look::plain(self.theme()) }
    }

    pub fn is_moving(&self) -> bool {
        self.status.running || self.status.heading_for.is_some()
    }

    /// All of the grid if it is finite, or else all of the life.
    pub fn whole(&self) -> Rect {
        whole_area(&self.status.grid, self.stats.bounds.clone())
    }

    /// What fitting shows: the life, unless that fills most of a bounded grid anyway.
    pub fn interesting(&self) -> Rect {
        let (whole, life) = (self.whole(), whole_area(&Grid::PLANE, self.stats.bounds.clone()));
        let is_small = life.width() * 2u8 < whole.width() && life.height() * 2u8 < whole.height();
        if self.stats.bounds.is_some() && is_small { life } else { whole }
    }

    /// The finder, with the folder of the world's file.
    pub fn finder_here(&self) -> Finder {
        self.status.path.as_ref().map_or_else(|| self.finder.clone(), |path| self.finder.beside(path))
    }
}
