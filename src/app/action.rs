//! Everything that a key, button or menu item can do. An action on a world is a session [`Command`].

use super::Workbench;
use super::canvas::Tool;
use super::dialog::{Dialog, Prompt, Purpose};
use super::panels::Panel;
use super::workbench::Clipboard;
use crate::error::{Error, Result};
use crate::geom::{Point, Rect};
use crate::platform::IS_BROWSER;
use crate::render::{Colouring, Theme};
use crate::script::is_script;
use crate::session::settings::{Settings, TEXT_SIZES};
use crate::session::{Arrangement, Command, Layout, OnFile, OnSelection, OnTabs, Source, Time};
use crate::soup::{Soup, fresh_seed};
use std::path::PathBuf;

/// A setting that is on or off.
pub type Switch = fn(&mut Settings) -> &mut bool;

#[derive(Clone, Debug)]
pub enum Action {
    Do(Box<Command>),
    Complain(String),
    /// Takes the errors that are on show away.
    Dismiss,
    /// Closes or drops whatever is uppermost.
    Cancel,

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
    GridLines,
    Flip(Switch),
    SetTheme(Theme),
    SetColouring(Colouring),
    /// Stops following the file's viewer commands.
    IgnoreScript,
    /// Shows the tabs so, or one at a time if they already are.
    Arrange(Arrangement),

    Use(Tool),
    NextTool,
    Pen(u8),
    Fill,
    /// From the system's clipboard.
    Paste,

    Reseed,
    OpenClipboard,
    /// Each pattern gets a tab, each folder a place in the library, and a script is run.
    OpenFiles(Vec<PathBuf>),
    RunScript(PathBuf),
    RunScriptAgain,
    /// Copies a link to the world and the view.
    Share,
    /// So many files on, in the library or in the world's folder.
    Browse(isize),
    AddFolder(PathBuf),
    /// Saves the current tab, and then closes it.
    SaveAndClose,

    Choose(Purpose),
    Ask(Prompt),
    EditNotes,
    Palette,
    Toggle(Panel),
    /// So many sizes larger.
    TextSize(isize),
    Help,
    FullScreen,
    Quit,
}

impl Action {
    /// A page has no folders and no scripts, and cannot close itself.
    pub fn is_offered(&self) -> bool {
        !IS_BROWSER
            || !matches!(
                self,
                Action::Browse(_) | Action::Choose(Purpose::AddFolder) | Action::Quit | Action::RunScriptAgain
            )
    }

    /// Whether it changes only the view.
    pub fn only_looks(&self) -> bool {
        use Action::{CentreOn, Fit, FitSelection, Follow, GridLines, Pan, Scale, Zoom};
        matches!(self, Zoom(_) | Scale(_) | Pan(..) | CentreOn(_) | Fit | FitSelection | Follow | GridLines)
    }

    pub fn save() -> Action {
        Action::send(OnFile::Save { agreed: None })
    }

    pub fn send(command: impl Into<Command>) -> Action {
        Action::Do(Box::new(command.into()))
    }
}

impl Workbench {
    /// Carries out an action, and any that it leads to. An error is shown.
    pub fn act(&mut self, action: Action) {
        if let Err(error) = self.carry_out(action) {
            self.overlays.messages.complain(error.to_string());
        }
        self.act_on_requests();
    }

    pub(super) fn act_on_requests(&mut self) {
        std::mem::take(&mut self.common.actions).into_iter().for_each(|action| self.act(action));
        self.common.questions.drain(..).for_each(|question| self.outbox.ask(question));
    }

    fn carry_out(&mut self, action: Action) -> Result<()> {
        let Self { common, canvas, overlays, .. } = self;
        match action {
            Action::Do(command) => self.outbox.send(*command, canvas.grip(common)),
            Action::Complain(text) => overlays.messages.complain(text),
            Action::Dismiss => overlays.messages.clear_errors(),
            Action::Cancel if overlays.shows_help => overlays.shows_help = false,
            Action::Cancel if canvas.cancel_line() => {}
            Action::Cancel => common.send(Command::Cancel),

            Action::Zoom(doublings) => canvas.view.zoom_by_key(doublings),
            Action::Scale(pixels) => canvas.view.set_scale(pixels),
            Action::Pan(x, y) => {
                let tenth = canvas.view.camera.size[0].min(canvas.view.camera.size[1]) / 10.0;
                canvas.view.pan([x * tenth, y * tenth]);
            }
            Action::CentreOn(cell) => canvas.view.centre_on(&Rect::spanning(&cell, &cell)),
            Action::Fit => {
                self.is_to_fit = true;
                self.fit_if_surveyed();
            }
            Action::FitSelection => common.status().selection.iter().for_each(|area| canvas.view.fit(area.grown(2))),
            Action::Follow => canvas.view.follows = !canvas.view.follows,
            Action::GridLines => common.set_grid_lines(common.look(1.0).line_width == 0.0),
            Action::Flip(switch) => *switch(&mut common.settings) ^= true,
            Action::SetTheme(theme) => common.set_theme(theme),
            Action::SetColouring(colouring) => common.set_colouring(colouring),
            Action::IgnoreScript => {
                let known = common.known_mut();
                known.is_tracked = false;
                known.colours = None;
                known.grid_lines = None;
                common.send(Time::RunFreely);
            }
            Action::Arrange(asked) => {
                let layout = common.overview.layout;
                let arrangement = if layout.arrangement == asked { Arrangement::Single } else { asked };
                if common.overview.tabs.len() == 1 && arrangement != Arrangement::Single {
                    overlays.messages.notify("that shows once there is a second tab; Ctrl+D makes one".into());
                }
                common.send(OnTabs::Arrange(Layout { arrangement, ..layout }));
            }

            Action::Use(tool) => canvas.take_tool(tool, common),
            Action::NextTool => canvas.take_tool(canvas.tool.next(), common),
            Action::Pen(state) => canvas.picked(state),
            Action::Fill => common.send(OnSelection::Fill(Soup::new(fresh_seed(), common.settings.density)?)),
            Action::Paste => self.wants.clipboard = Some(Clipboard::Paste),

            Action::Reseed => {
                let status = common.status();
                let soup = self.panels.world.soup(status.rule.clone(), status.grid, common.settings.density, None);
                common.send(OnTabs::Soup(soup));
            }
            Action::OpenClipboard => self.wants.clipboard = Some(Clipboard::Open),
            Action::OpenFiles(paths) => {
                let mut open: fn(Source) -> OnTabs = OnTabs::Open;
                let (scripts, paths): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| is_script(path));
                if scripts.len() > 1 {
                    return Err(Error::input("only one script can run at a time"));
                }
                for path in paths {
                    if path.is_dir() {
                        common.act(Action::AddFolder(path));
                    } else {
                        common.send(open(Source::File(path)));
                        open = OnTabs::OpenBeside;
                    }
                }
                scripts.into_iter().for_each(|path| common.act(Action::RunScript(path)));
            }
            Action::RunScript(_) | Action::RunScriptAgain if IS_BROWSER => {
                return Err(Error::input("scripts do not run in a browser"));
            }
            Action::RunScript(path) => {
                self.scripts.last = Some(std::path::absolute(path)?);
                common.act(Action::RunScriptAgain);
            }
            Action::RunScriptAgain if self.scripts.last.is_some() => self.wants.clipboard = Some(Clipboard::Script),
            Action::RunScriptAgain => overlays.messages.notify("no script has been run yet; Ctrl+P finds them".into()),
            Action::Share => common.send(OnFile::Share(canvas.view.sight())),
            Action::Browse(step) => match self.panels.library.browse(step, common.status().path.as_deref()) {
                Ok(path) => common.send(OnTabs::Browse(path)),
                Err(why) => overlays.messages.notify(why.into()),
            },
            Action::AddFolder(folder) => {
                let folder = common.settings.add_folder(&folder)?;
                self.panels.library.reveal(folder);
                self.panels.open = Some(Panel::Library);
            }
            Action::SaveAndClose => {
                self.closing = Some(common.status().id);
                common.act(Action::save());
            }

            Action::Choose(Purpose::Open) if IS_BROWSER => self.wants.files = true,
            Action::Choose(purpose) => self.dialog = Some(Dialog::file(purpose, common.status().path.as_deref())),
            Action::Ask(prompt) => self.dialog = Some(Dialog::prompt(prompt)),
            Action::EditNotes => self.dialog = Some(Dialog::notes(&common.status().info)),
            Action::Palette => self.dialog = Some(Dialog::Palette(Default::default())),
            Action::Toggle(panel) => self.panels.open = Some(panel).filter(|_| self.panels.open != Some(panel)),
            Action::TextSize(step) => {
                let now = TEXT_SIZES.partition_point(|&size| size < common.settings.text_size);
                common.settings.text_size = TEXT_SIZES[now.saturating_add_signed(step).min(TEXT_SIZES.len() - 1)];
            }
            Action::Help => overlays.shows_help = !overlays.shows_help,
            Action::FullScreen => self.wants.full_screen = true,
            Action::Quit => self.wants.quit = true,
        }
        Ok(())
    }
}
