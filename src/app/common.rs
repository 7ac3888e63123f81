//! What every part of the interface may see, and where it leaves what it asks for.

use super::action::Action;
use super::known::Known;
use super::thumbnails::Thumbnails;
use crate::count;
use crate::engine::Stats;
use crate::export::whole_area;
use crate::geom::{Grid, Rect};
use crate::render::{Colouring, Look, Palette, Theme};
use crate::rule::Finder;
use crate::session::questions::Question;
use crate::session::settings::Settings;
use crate::session::{Arrangement, Command, Overview, Status, TabId};
use rustc_hash::FxHashMap;

pub struct Common {
    pub overview: Overview,
    /// There is one for each tab.
    pub known: FxHashMap<TabId, Known>,
    pub settings: Settings,
    /// A theme from the command line, which is not saved.
    pub theme_for_now: Option<Theme>,
    /// The same for a colouring that goes with that theme.
    pub colouring_for_now: Option<Colouring>,
    /// The address of the page that the window is in, if it is in one.
    pub own_site: Option<String>,
    /// Whether it is only a picture in a page, with no controls of its own and nothing to edit.
    pub is_embedded: bool,
    /// Whether it is worked by touch.
    pub is_touched: bool,
    /// Where a rule that is typed is looked for.
    pub finder: Finder,
    pub thumbnails: Thumbnails,
    pub actions: Vec<Action>,
    pub questions: Vec<Question>,
}

impl Common {
    pub fn act(&mut self, action: Action) {
        self.actions.push(action);
    }

    pub fn send(&mut self, command: impl Into<Command>) {
        self.act(Action::send(command));
    }

    /// That of the current tab.
    pub fn status(&self) -> &Status {
        &self.overview.tabs[self.overview.current]
    }

    pub fn known(&self) -> &Known {
        &self.known[&self.status().id]
    }

    pub fn known_mut(&mut self) -> &mut Known {
        let id = self.status().id;
        self.known.get_mut(&id).expect("every tab is known")
    }

    pub fn stats(&self) -> &Stats {
        &self.known().stats
    }

    /// Whether those are of the world as it is.
    pub fn is_surveyed(&self) -> bool {
        self.known().surveyed == Some(self.status().version)
    }

    /// The tab that the current one is stacked on, if it is.
    pub fn stacked_on(&self) -> Option<&Status> {
        let Overview { tabs, shown, layout, .. } = &self.overview;
        shown.get(1).filter(|_| layout.arrangement == Arrangement::Stacked).map(|&index| &tabs[index])
    }

    /// The theme of the controls, and of every grid that does not ask for its own.
    pub fn theme(&self) -> Theme {
        self.theme_for_now.unwrap_or(self.settings.theme)
    }

    pub fn set_theme(&mut self, theme: Theme) {
        self.settings.theme = theme;
        self.theme_for_now = None;
        self.known_mut().colours = None;
    }

    pub fn set_colouring(&mut self, colouring: Colouring) {
        self.settings.colouring = colouring;
        self.colouring_for_now = None;
        self.known_mut().colours = None;
    }

    pub fn set_grid_lines(&mut self, are_shown: bool) {
        self.settings.grid_lines = are_shown;
        self.known_mut().grid_lines = None;
    }

    /// How a tab's cells are drawn by themselves.
    pub fn look_of(&self, tab: TabId, line_width: f32) -> Look {
        let known = &self.known[&tab];
        let own = (self.theme(), self.colouring_for_now.unwrap_or(self.settings.colouring));
        let (theme, colouring) = known.colours.filter(|_| self.theme_for_now.is_none()).unwrap_or(own);
        let line_width = if known.grid_lines.unwrap_or(self.settings.grid_lines) { line_width } else { 0.0 };
        let colours =
            self.overview.tabs.iter().find(|status| status.id == tab).and_then(|status| status.colours.as_ref());
        let own_colours = colours.map(|all| [0, 1, 2, usize::MAX].map(|state| all[state.min(all.len() - 1)]));
        let colouring = if own_colours.is_some() { Colouring::State } else { colouring };
        Look {
            colouring,
            own_colours,
            line_width,
            icons: self.settings.icons,
            counts: self.settings.counts,
            ..Look::plain(theme)
        }
    }

    pub fn look(&self, line_width: f32) -> Look {
        self.look_of(self.status().id, line_width)
    }

    /// How both tabs of a stack are drawn.
    pub fn stacked_look(&self, line_width: f32) -> Look {
        Look { line_width: self.look(line_width).line_width, greys: true, ..Look::plain(self.theme()) }
    }

    /// The colours that the current tab has on show.
    pub fn palette(&self) -> Palette {
        let look = if self.stacked_on().is_some() { self.stacked_look(1.0) } else { self.look(1.0) };
        look.palette(&self.status().rule)
    }

    /// A number in full, or briefly unless the user wants all its digits.
    pub fn number(&self, number: impl ToString) -> String {
        if self.settings.exact_numbers { count::grouped(number) } else { count::brief(number) }
    }

    /// All of the grid if it is finite, or else all of the life.
    pub fn whole(&self) -> Rect {
        whole_area(&self.status().grid, self.stats().bounds.clone())
    }

    /// What fitting shows: the life, unless that fills most of a bounded grid anyway.
    pub fn interesting(&self) -> Rect {
        let whole = self.whole();
        let life = whole_area(&Grid::PLANE, self.stats().bounds.clone());
        let is_small = life.width() * 2u8 < whole.width() && life.height() * 2u8 < whole.height();
        if self.stats().bounds.is_some() && is_small { life } else { whole }
    }

    /// The finder, with the folder of the world's file.
    pub fn finder_here(&self) -> Finder {
        self.status().path.as_ref().map_or_else(|| self.finder.clone(), |path| self.finder.beside(path))
    }
}
