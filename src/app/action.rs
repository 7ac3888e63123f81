//! Everything that a key, button or menu item can do. An action on the world becomes a session [`Command`].

use super::Workbench;
use super::canvas::{Held, Tool};
use super::dialog::{Dialog, Purpose};
use super::panels::Panel;
use super::thumbnails::{self, Subject};
use super::workbench::Clipboard;
use crate::engine::Options;
use crate::error::Result;
use crate::format::{self, Document};
use crate::geom::{Grid, Point, Rect};
use crate::rule::{Orientation, Rules};
use crate::session::settings::TEXT_SIZES;
use crate::session::{Command, Edit, oriented_area};
use crate::soup::{Soup, fresh_seed};
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub enum Action {
    Do(Command),
    Complain(String),
    /// Puts down a paste that has been nudged, or else runs or pauses.
    Confirm,
    /// Closes or drops whatever is uppermost.
    Cancel,
    FlatOut,

    /// Doublings of the scale.
    Zoom(f64),
    /// Pixels a cell.
    Scale(f64),
    /// In tenths of the canvas.
    Pan(f64, f64),
    CentreOn(Point),
    Fit,
    FitSelection,
    Follow,
    Origin,
    GridLines,

    Use(Tool),
    NextTool,
    Pen(u8),
    SelectAll,
    SelectNone,
    Shrink,
    Copy,
    Cut,
    Clear,
    ClearOutside,
    Fill,
    AdvanceOutside,

    // These three are done to the pattern in hand, or else to the selection.
    Orient(Orientation),
    Nudge(i64, i64),
    Advance,

    /// From the system's clipboard.
    Paste,
    PasteText(String),
    /// From one of the window's own.
    TakeCopy(usize),
    Stamp(Subject),
    PutDown,
    NextPasteMode,
    NextGrip,

    Reseed,
    Open,
    OpenClipboard,
    /// So many files on, in the library or in the world's folder.
    Browse(isize),
    AddFolder(PathBuf),
    Save,
    SaveAs,
    Choose(Purpose),

    Toggle(Panel),
    /// So many sizes larger.
    TextSize(isize),
    Help,
    FullScreen,
    Quit,
}

impl Workbench {
    fn with_selection(&mut self, command: impl FnOnce(Rect) -> Command) {
        match self.canvas.selection.area.clone() {
            Some(area) => self.outbox.push(command(area)),
            None => self.overlays.messages.notify("select some cells first: F4 and drag, or Ctrl+A".into()),
        }
    }

    fn edit_selection(&mut self, edit: impl FnOnce(Rect) -> Edit) {
        self.with_selection(|area| Command::Edit(edit(area)));
    }

    /// Carries out an action, and any that it leads to. An error is shown.
    pub fn act(&mut self, action: Action) {
        if let Err(error) = self.carry_out(action) {
            self.overlays.messages.complain(error.to_string());
        }
        self.act_on_requests();
    }

    pub(super) fn act_on_requests(&mut self) {
        std::mem::take(&mut self.common.actions).into_iter().for_each(|action| self.act(action));
    }

    fn carry_out(&mut self, action: Action) -> Result<()> {
        let Self { common, canvas, overlays, .. } = self;
        let (view, held) = (&mut canvas.view, canvas.hand.held.as_mut());
        match (action, held) {
            (Action::Do(command), _) => self.outbox.push(command),
            (Action::Complain(text), _) => overlays.messages.complain(text),
            (Action::Confirm, Some(Held { is_parked: true, .. })) | (Action::PutDown, _) => {
                canvas.hand.put_down(false, common)
            }
            (Action::Confirm, _) => common.send(Command::ToggleRun),
            (Action::Cancel, _) => {
                let closed = std::mem::take(&mut overlays.shows_help)
                    || canvas.hand.held.take().is_some()
                    || canvas.selection.area.take().is_some();
                if !closed {
                    overlays.messages.clear();
                    common.send(Command::Run(false));
                }
            }
            (Action::FlatOut, _) => {
                common.send(Command::SetSpeed(common.status.speed.with_flat_out(!common.status.speed.flat_out)))
            }

            (Action::Zoom(doublings), _) => view.zoom_by_key(doublings),
            (Action::Scale(pixels), _) => view.set_scale(pixels),
            (Action::Pan(x, y), _) => {
                view.pan([x, y].map(|tenths| tenths * view.camera.size[0].min(view.camera.size[1]) / 10.0))
            }
            (Action::CentreOn(cell), _) => view.centre_on(&Rect::spanning(&cell, &cell)),
            (Action::Fit, _) => view.fit(common.interesting()),
            (Action::FitSelection, _) => canvas.selection.area.iter().for_each(|area| view.fit(area.grown(2))),
            (Action::Follow, _) => view.follows = !view.follows,
            (Action::Origin, _) => common.act(Action::CentreOn(Point::default())),
            (Action::GridLines, _) => common.settings.grid_lines = !common.settings.grid_lines,

            (Action::Use(tool), _) => (canvas.tool, canvas.hand.held) = (tool, None),
            (Action::NextTool, _) => common.act(Action::Use(match canvas.tool {
                Tool::Draw => Tool::Pick,
                Tool::Pick => Tool::Select,
                Tool::Select => Tool::Move,
                Tool::Move => Tool::Erase,
                Tool::Erase => Tool::Draw,
            })),
            (Action::Pen(state), _) => canvas.picked(state),
            // The last survey may be older than the last edit or step.
            (Action::SelectAll, _) => common.send(Command::Extent),
            (Action::SelectNone, _) => canvas.selection.area = None,
            (Action::Shrink, _) => self.with_selection(Command::Shrink),
            (Action::Copy, _) => self.with_selection(Command::Copy),
            (Action::Cut, _) => self.edit_selection(Edit::Cut),
            (Action::Clear, _) => self.edit_selection(Edit::Clear),
            (Action::ClearOutside, _) => self.edit_selection(Edit::ClearOutside),
            (Action::Fill, _) => {
                let soup = Soup::new(fresh_seed(), common.settings.density)?;
                self.edit_selection(|area| Edit::Fill(area, soup));
            }
            (Action::AdvanceOutside, _) => self.edit_selection(Edit::AdvanceOutside),

            (Action::Orient(orientation), Some(held)) => held.clip = held.clip.oriented(orientation),
            (Action::Orient(orientation), None) => {
                let turned = canvas.selection.area.as_ref().map(|area| oriented_area(area, orientation));
                let turned = turned.filter(|area| common.status.grid.holds(area));
                self.edit_selection(|area| Edit::Orient(area, orientation));
                self.canvas.selection.area = turned.or(self.canvas.selection.area.take());
            }
            (Action::Nudge(x, y), Some(held)) => {
                held.shift(&Point::new(x, y));
                held.is_parked = true;
            }
            (Action::Nudge(x, y), None) => _ = canvas.selection.shift(Point::new(x, y), false, common),
            (Action::Advance, Some(held)) => {
                held.clip =
                    held.clip.advanced(&common.status.rule, &Options::default().with_budget(thumbnails::brief()))?;
                held.phase += 1;
            }
            (Action::Advance, None) => self.edit_selection(Edit::Advance),

            (Action::Paste, _) => self.wants.clipboard = Some(Clipboard::Paste),
            (Action::PasteText(text), _) => {
                let (pattern, frame) = self.read_clip(&text)?;
                self.outbox.push(Command::PickUp { pattern: pattern.into(), frame, stays: false });
            }
            (Action::TakeCopy(index), _) => {
                match canvas.hand.clipboards.get(index).map(|kept| (kept.world.clone(), kept.frame.clone())) {
                    Some((world, frame)) => common.send(Command::PickUp { pattern: world.into(), frame, stays: true }),
                    None => {
                        overlays.messages.notify(format!("clipboard {} is empty; each copy takes the next", index + 1))
                    }
                }
            }
            (Action::Stamp(subject), _) => {
                let (world, _) = subject.read(&common.finder, &thumbnails::brief())?;
                common.send(Command::PickUp { pattern: world.into(), frame: None, stays: true });
            }
            (Action::NextPasteMode, _) => {
                canvas.hand.mode = canvas.hand.mode.next();
                overlays.messages.clear_notices();
                overlays.messages.notify(format!("the paste mode is {}", canvas.hand.mode.name()));
            }
            (Action::NextGrip, _) => canvas.hand.change_grip(),

            (Action::Reseed, _) => {
                let (rule, grid) = (common.status.rule.clone(), common.status.grid);
                common.send(Command::Soup(self.panels.world.soup(rule, grid, common.settings.density, None)));
            }
            (Action::Open, _) => common.act(Action::Choose(Purpose::Open)),
            (Action::OpenClipboard, _) => self.wants.clipboard = Some(Clipboard::Open),
            (Action::Browse(step), _) => match self.panels.library.browse(step, common.status.path.as_deref()) {
                Ok(path) => common.send(Command::Open(path)),
                Err(why) => overlays.messages.notify(why.into()),
            },
            (Action::AddFolder(folder), _) => {
                let folder = common.settings.add_folder(&folder)?;
                self.panels.library.reveal(folder);
                self.panels.open = Some(Panel::Library);
            }
            // The session knows which file is this world's, and asks for a name if need be. This only saves waiting.
            (Action::Save, _) if common.status.path.is_some() => common.send(Command::Save { agreed: None }),
            (Action::Save | Action::SaveAs, _) => common.act(Action::Choose(Purpose::Save)),
            (Action::Choose(purpose), _) => self.dialog = Some(Dialog::file(purpose, common.status.path.as_deref())),

            (Action::Toggle(panel), _) => self.panels.open = Some(panel).filter(|_| self.panels.open != Some(panel)),
            (Action::TextSize(step), _) => {
                let now = TEXT_SIZES.partition_point(|&size| size < common.settings.text_size);
                common.settings.text_size = TEXT_SIZES[now.saturating_add_signed(step).min(TEXT_SIZES.len() - 1)];
            }
            (Action::Help, _) => overlays.shows_help = !overlays.shows_help,
            (Action::FullScreen, _) => self.wants.full_screen = true,
            (Action::Quit, _) => self.wants.quit = true,
        }
        Ok(())
    }

    /// Reads the clipboard's text, and keeps it on one of the window's own clipboards.
    pub(super) fn read_clip(&mut self, text: &str) -> Result<(Document, Option<Rect>)> {
        let rules = Rules { chosen: None, finder: self.common.finder_here() };
        let mut parsed = format::read(text.as_bytes(), "the clipboard", &rules, &Default::default())?;
        parsed.warnings.drain(..).for_each(|warning| self.overlays.messages.notify(warning));
        let (frame, world) = (parsed.frame(), parsed.place(Grid::PLANE));
        self.canvas.hand.keep(world.clone(), frame.clone());
        Ok((world, frame))
    }
}
