//! Everything that a key, button or menu item can do. An action on the world becomes a session [`Command`].

use super::Workbench;
use super::canvas::{Floating, Tool};
use super::dialog::Purpose;
use super::panels::Panel;
use crate::export::whole_area;
use crate::format;
use crate::geom::Rect;
use crate::rule::{Finder, Orientation, Rules};
use crate::session::{Command, Edit, oriented_area};
use crate::soup::{Soup, fresh_seed};

#[derive(Clone, Debug)]
pub enum Action {
    Do(Command),
    FlatOut,
    /// Doublings of the scale.
    Zoom(f64),
    /// Pixels a cell.
    Scale(f64),
    /// In tenths of the canvas.
    Pan(f64, f64),
    Fit,
    Follow,
    Origin,
    GridLines,
    Use(Tool),
    SelectAll,
    /// Closes or drops whatever is uppermost.
    Cancel,
    Copy,
    Cut,
    Paste,
    Delete,
    Orient(Orientation),
    Fill,
    Reseed,
    Open,
    Save,
    SaveAs,
    Toggle(Panel),
    Help,
    FullScreen,
    Quit,
}

impl Workbench {
    fn with_selection(&mut self, command: impl FnOnce(Rect) -> Command) {
        match self.canvas.selection.clone() {
            Some(area) => self.outbox.push(command(area)),
            None => self.notify("select some cells first: F4 and drag, or Ctrl+A".into()),
        }
    }

    /// All of the grid if it is finite, or else all of the life.
    pub fn whole(&self) -> Rect {
        whole_area(&self.status.grid, self.stats.bounds.clone())
    }

    /// What fitting shows: the life, unless that fills most of a bounded grid anyway.
    pub fn interesting(&self) -> Rect {
        let (whole, life) = (self.whole(), whole_area(&crate::geom::Grid::PLANE, self.stats.bounds.clone()));
        if self.stats.bounds.is_some() && life.width() * 2u8 < whole.width() && life.height() * 2u8 < whole.height() {
            life
        } else {
            whole
        }
    }

    pub fn act(&mut self, action: Action) {
        match action {
            Action::Do(command) => self.outbox.push(command),
            Action::FlatOut => {
                self.outbox.push(Command::SetSpeed(self.status.speed.with_flat_out(!self.status.speed.flat_out)))
            }
            Action::Zoom(doublings) => self.canvas.zoom_by_key(doublings),
            Action::Scale(pixels) => self.canvas.set_scale(pixels),
            Action::Pan(x, y) => self
                .canvas
                .pan([x, y].map(|tenths| tenths * self.canvas.camera.size[0].min(self.canvas.camera.size[1]) / 10.0)),
            Action::Fit => self.canvas.fit(self.interesting()),
            Action::Follow => self.canvas.follows = !self.canvas.follows,
            Action::Origin => self.canvas.centre_on(&Rect::new(0, 0, 0, 0)),
            Action::GridLines => self.settings.grid_lines = !self.settings.grid_lines,
            Action::Use(tool) => self.canvas.tool = tool,
            Action::SelectAll => {
                self.canvas.selection =
                    self.stats.bounds.clone().or_else(|| self.status.grid.is_finite().then(|| self.whole()))
            }
            Action::Cancel => {
                let closed = std::mem::take(&mut self.help)
                    || self.canvas.floating.take().is_some()
                    || self.canvas.selection.take().is_some();
                if !closed {
                    self.messages.clear();
                    self.outbox.push(Command::Run(false));
                }
            }
            Action::Copy => self.with_selection(Command::Copy),
            Action::Cut => self.with_selection(|area| Command::Edit(Edit::Cut(area))),
            Action::Paste => self.wants.clipboard = true,
            Action::Delete => self.with_selection(|area| Command::Edit(Edit::Clear(area))),
            Action::Orient(orientation) => match self.canvas.floating.take() {
                Some(floating) => self.canvas.floating = floating.oriented(orientation),
                None => {
                    self.with_selection(|area| Command::Edit(Edit::Orient(area, orientation)));
                    let turned = self.canvas.selection.as_ref().map(|area| oriented_area(area, orientation));
                    let fits = |area: &Rect| self.status.grid.rect().is_none_or(|grid| grid.contains(area));
                    self.canvas.selection = turned.filter(fits).or(self.canvas.selection.take());
                }
            },
            Action::Fill => match Soup::new(fresh_seed(), self.settings.density) {
                Ok(soup) => self.with_selection(|area| Command::Edit(Edit::Fill(area, soup))),
                Err(error) => self.complain(error.to_string()),
            },
            Action::Reseed => self.outbox.push(Command::Soup(self.form.soup(
                self.status.rule.clone(),
                self.status.grid,
                self.settings.density,
                None,
            ))),
            Action::Open => self.choose_file(Purpose::Open),
            // The session knows which file is this world's, and asks for a name if need be. This only saves waiting.
            Action::Save if self.status.path.is_none() => self.act(Action::SaveAs),
            Action::Save => self.outbox.push(Command::Save { agreed: None }),
            Action::SaveAs => self.choose_file(Purpose::Save),
            Action::Toggle(panel) => self.panel = Some(panel).filter(|_| self.panel != Some(panel)),
            Action::Help => self.help = !self.help,
            Action::FullScreen => self.wants.full_screen = true,
            Action::Quit => self.wants.quit = true,
        }
    }

    /// Picks up a pattern from the clipboard's text, to be put down with a click.
    pub fn paste_text(&mut self, text: &str) {
        match format::read(
            text.as_bytes(),
            "the clipboard",
            &Rules { chosen: None, finder: self.finder_here() },
            &Default::default(),
        ) {
            Ok(mut parsed) => {
                parsed.warnings.drain(..).for_each(|warning| self.notify(warning));
                self.pick_up(parsed.place(crate::geom::Grid::PLANE))
            }
            Err(error) => self.complain(error.to_string()),
        }
    }

    /// The finder, with the folder of the world's file.
    pub(super) fn finder_here(&self) -> Finder {
        self.status.path.as_ref().map_or_else(|| self.finder.clone(), |path| self.finder.beside(path))
    }

    /// An empty world takes the pattern's rule, as in Golly, unless that would only lose its history.
    pub fn pick_up(&mut self, mut pattern: format::Document) {
        let rule = self.status.rule.clone();
        if self.stats.bounds.is_none() && pattern.rule != rule && pattern.rule != rule.unmarked() {
            self.outbox.push(Command::SetWorld(pattern.rule.clone(), self.status.grid));
        } else {
            if pattern.rule.unmarked() != rule.unmarked() {
                self.notify(format!("this pattern is for {}, and the world's rule is {rule}", pattern.rule));
            }
            pattern = pattern.under(rule);
        }
        self.canvas.floating = Floating::new(&pattern.cells);
    }
}
