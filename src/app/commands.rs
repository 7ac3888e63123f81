//! The one list of commands by name. The menus show most of them, and the palette finds them all.

use super::action::{Action, Switch};
use super::canvas::Canvas;
use super::common::Common;
use super::dialog::{Prompt, Purpose};
use super::panels::Panel;
use super::toolbar::TOOLS;
use crate::catalogue::ENTRIES;
use crate::engine::EngineKind;
use crate::folders::name_of;
use crate::geom::Point;
use crate::render::{Colouring, Theme};
use crate::rule::{Marks, Orientation};
use crate::session::{
    Arrangement, Command, Layout, OnHand, OnSelection, OnTabs, OnWorld, PASTE_MODES, Source, Time, Transform,
    paste_mode_name,
};

pub struct Item {
    pub label: String,
    pub keys: &'static str,
    pub action: Action,
    /// Whether it can be done now.
    pub is_enabled: bool,
    /// For one that switches something, whether that is on.
    pub is_on: bool,
}

pub struct Menu {
    pub title: &'static str,
    /// Its items, in groups that lines part.
    pub groups: fn(&Common, &Canvas) -> Vec<Vec<Item>>,
    /// Whether those follow its first group.
    pub has_recent_files: bool,
}

pub const MENUS: [Menu; 6] = [
    Menu { title: "File", groups: file, has_recent_files: true },
    Menu { title: "Edit", groups: edit, has_recent_files: false },
    Menu { title: "Selection", groups: selection, has_recent_files: false },
    Menu { title: "Time", groups: time, has_recent_files: false },
    Menu { title: "View", groups: view, has_recent_files: false },
    Menu { title: "Tabs", groups: tabs, has_recent_files: false },
];

fn item(label: impl Into<String>, keys: &'static str, action: Action) -> Item {
    Item { label: label.into(), keys, action, is_enabled: true, is_on: false }
}

fn command(label: impl Into<String>, keys: &'static str, command: impl Into<Command>) -> Item {
    item(label, keys, Action::send(command))
}

fn switch(label: &str, keys: &'static str, switch: Switch, common: &Common) -> Item {
    item(label, keys, Action::Flip(switch)).on(*switch(&mut common.settings.clone()))
}

impl Item {
    fn when(self, is_enabled: bool) -> Item {
        Item { is_enabled, ..self }
    }

    fn on(self, is_on: bool) -> Item {
        Item { is_on, ..self }
    }
}

pub fn recent_files(common: &Common) -> Vec<Item> {
    let open = |path: &std::path::PathBuf| command(name_of(path), "", OnTabs::Open(Source::File(path.clone())));
    common.settings.recent.iter().map(open).collect()
}

pub fn scripts(paths: &[std::path::PathBuf]) -> impl Iterator<Item = Item> {
    paths.iter().map(|path| item(format!("Run the script {}", name_of(path)), "", Action::RunScript(path.clone())))
}

fn file(common: &Common, _: &Canvas) -> Vec<Vec<Item>> {
    let is_selected = common.status().selection.is_some();
    vec![
        vec![
            command("New world", "Ctrl+N", OnTabs::New),
            item("New soup", "R", Action::Reseed),
            command("Restore unsaved work", "", OnTabs::ListRecoveries),
            item("Next file", "PageDown", Action::Browse(1)),
            item("Previous file", "PageUp", Action::Browse(-1)),
            item("Open the clipboard", "Ctrl+Shift+O", Action::OpenClipboard),
            item("Open…", "Ctrl+O", Action::Choose(Purpose::Open)),
            item("Run the last script again", "F12", Action::RunScriptAgain),
        ],
        vec![
            item("Save", "Ctrl+S", Action::save()),
            item("Save as…", "Ctrl+Shift+S", Action::Choose(Purpose::Save)),
            item("Save the selection…", "", Action::Choose(Purpose::SaveSelection)).when(is_selected),
            item("Save the populations…", "", Action::Choose(Purpose::Populations)).when(common.settings.graph),
            item("Share a link", "", Action::Share),
        ],
        vec![item("Quit", "Ctrl+Q", Action::Quit)],
    ]
}

fn edit(common: &Common, _: &Canvas) -> Vec<Vec<Item>> {
    let status = common.status();
    let is_selected = status.selection.is_some();
    let has_piece = is_selected || common.overview.hand.held.is_some();
    let orient = |label, keys, orientation| command(label, keys, Transform::Orient(orientation)).when(has_piece);
    let history = if status.rule.is_marked() { "Turn history off" } else { "Turn history on" };
    vec![
        vec![
            command("Undo", "Ctrl+Z", Command::Undo).when(status.can_undo),
            command("Redo", "Ctrl+Shift+Z", Command::Redo).when(status.can_redo),
        ],
        vec![
            command("Cut", "Ctrl+X", OnSelection::Cut).when(is_selected),
            command("Copy", "Ctrl+C", OnSelection::Copy).when(is_selected),
            item("Paste", "Ctrl+V", Action::Paste),
        ],
        vec![
            orient("Rotate clockwise", ">", Orientation::CLOCKWISE),
            orient("Rotate anticlockwise", "<", Orientation::ANTICLOCKWISE),
            orient("Flip left-right", "X", Orientation::FLIP_X),
            orient("Flip top-bottom", "Y", Orientation::FLIP_Y),
            item("Shift by…", "Shift+S", Action::Ask(Prompt::Shift)),
            command("Advance", "Ctrl+Space", Transform::Advance).when(has_piece),
        ],
        vec![
            item("Name, author and comments…", "", Action::EditNotes),
            command(history, "Alt+H", OnWorld::ToggleHistory).when(status.rule.with_marks(Marks::History).is_some()),
        ],
    ]
}

fn selection(common: &Common, _: &Canvas) -> Vec<Vec<Item>> {
    let is_selected = common.status().selection.is_some();
    let with_selection = |items: Vec<Item>| items.into_iter().map(|item| item.when(is_selected)).collect();
    vec![
        vec![
            command("Select all", "Ctrl+A", Command::SelectAll),
            command("Select nothing", "Ctrl+K", Command::Select(None)).when(is_selected),
            command("Shrink and fit the selection", "S", OnSelection::Shrink).when(is_selected),
        ],
        with_selection(vec![
            command("Clear", "Delete", OnSelection::Clear),
            command("Clear outside", "Shift+Delete", OnSelection::ClearOutside),
            command("Advance outside", "Shift+Space", OnSelection::AdvanceOutside),
            item("Fill at random", "Ctrl+5", Action::Fill),
            command("Invert", "Shift+I", OnSelection::Invert),
            item("Tile…", "", Action::Ask(Prompt::Tile)),
        ]),
        with_selection(vec![command("Open as a torus", "", OnSelection::MakeTorus)]),
    ]
}

fn time(common: &Common, _: &Canvas) -> Vec<Vec<Item>> {
    let status = common.status();
    let known = common.known();
    let is_scripted = status.is_scripted || known.is_tracked || known.colours.is_some() || known.grid_lines.is_some();
    vec![
        vec![
            command(if status.is_moving() { "Pause the run" } else { "Start running" }, "Enter", Time::ToggleRun),
            command("Next generation", "Space", Time::StepOne),
            command("Next step", "Tab", Time::Step),
            command("Previous generation", "Backspace", Time::Back),
            command("Reset to the start", "Ctrl+R", Time::Reset),
        ],
        vec![
            command("Run faster", "+", Time::Faster),
            command("Run slower", "-", Time::Slower),
            command("Run flat out", "0", Time::ToggleFlatOut).on(status.speed.flat_out),
        ],
        vec![
            item("Go to a generation…", "G", Action::Ask(Prompt::GoToGeneration)),
            item("Set the generation…", "", Action::Ask(Prompt::SetGeneration)),
            item("Ignore the file's viewer commands", "", Action::IgnoreScript).when(is_scripted),
        ],
    ]
}

fn view(common: &Common, canvas: &Canvas) -> Vec<Vec<Item>> {
    vec![
        vec![
            item("Fit the pattern", "F", Action::Fit),
            item("Fit the selection", "Shift+F", Action::FitSelection).when(common.status().selection.is_some()),
            item("Follow the pattern", "T", Action::Follow).on(canvas.view.follows),
            item("Go to the origin", "M", Action::CentreOn(Point::default())),
            item("Go to a cell…", "Shift+G", Action::Ask(Prompt::GoToCell)),
            item("Zoom in", "]", Action::Zoom(1.0)),
            item("Zoom out", "[", Action::Zoom(-1.0)),
        ],
        vec![
            item("Show grid lines", "L", Action::GridLines).on(common.look(1.0).line_width > 0.0),
            switch("Show the population graph", "", |settings| &mut settings.graph, common),
            switch("Show exact numbers", "E", |settings| &mut settings.exact_numbers, common),
            item("Full screen", "F11", Action::FullScreen),
        ],
        vec![item("Find a command…", "Ctrl+P", Action::Palette), item("Show the keys", "H", Action::Help)],
    ]
}

fn tabs(common: &Common, _: &Canvas) -> Vec<Vec<Item>> {
    let layout = common.overview.layout;
    let has_others = common.overview.tabs.len() > 1;
    let arrange = |label, keys, arrangement| {
        item(label, keys, Action::Arrange(arrangement)).on(layout.arrangement == arrangement)
    };
    let linked = OnTabs::Arrange(Layout { links_views: !layout.links_views, ..layout });
    let in_step = OnTabs::Arrange(Layout { in_step: !layout.in_step, ..layout });
    vec![
        vec![
            command("Duplicate the tab", "Ctrl+D", OnTabs::Duplicate),
            command("Close the tab", "Ctrl+W", OnTabs::Close { tab: None, discarded: false }),
            command("Close the other tabs", "", OnTabs::CloseOthers).when(has_others),
        ],
        vec![
            command("Next tab", "Ctrl+Tab", OnTabs::ShowNext(1)).when(has_others),
            command("Previous tab", "Ctrl+Shift+Tab", OnTabs::ShowNext(-1)).when(has_others),
            command("Move the tab left", "Ctrl+Shift+PageUp", OnTabs::MoveBy(-1)).when(has_others),
            command("Move the tab right", "Ctrl+Shift+PageDown", OnTabs::MoveBy(1)).when(has_others),
        ],
        vec![
            arrange("Side by side", "|", Arrangement::SideBySide),
            arrange("Stacked, with the differences coloured", "D", Arrangement::Stacked),
            command("Link their views", "", linked).on(layout.links_views),
            command("Keep their generations in step", "", in_step).on(layout.in_step),
        ],
        vec![switch("Show the tabs", "\\", |settings| &mut settings.tab_bar, common)],
    ]
}

/// What the toolbar and the panels do, and what can be opened by name.
fn beyond_menus(common: &Common) -> Vec<Item> {
    let is_holding = common.overview.hand.held.is_some();
    let mut items = vec![
        command("Put the paste down", "", OnHand::PutDown { keeps: false }).when(is_holding),
        command("Drop the paste", "Esc", OnHand::Drop).when(is_holding),
        command("Hold the paste by its next corner", "Shift+L", OnHand::NextGrip),
        item("Add a folder to the library…", "", Action::Choose(Purpose::AddFolder)),
        item("Larger text", "Ctrl+plus", Action::TextSize(1)),
        item("Smaller text", "Ctrl+minus", Action::TextSize(-1)),
        switch("Show the minimap", "", |settings| &mut settings.minimap, common),
        switch("Show neighbour counts", "", |settings| &mut settings.counts, common),
        switch("Show a rule's icons", "", |settings| &mut settings.icons, common),
        switch("Show the names of objects", "", |settings| &mut settings.names, common),
    ];
    items.extend(TOOLS.iter().map(|tool| item(format!("Tool: {}", tool.name), tool.key, Action::Use(tool.tool))));
    items.extend(
        Panel::ALL.map(|(panel, _, name, hint)| item(format!("{name} panel: {hint}"), "", Action::Toggle(panel))),
    );
    items.extend(
        PASTE_MODES.map(|mode| command(format!("Paste mode: {}", paste_mode_name(mode)), "", OnHand::SetMode(mode))),
    );
    items.extend(Theme::ALL.map(|theme| item(format!("Theme: {}", theme.name()), "", Action::SetTheme(theme))));
    items.extend(Colouring::ALL.map(|by| item(format!("Colour by {}", by.name()), "", Action::SetColouring(by))));
    items.extend(
        EngineKind::ALL.iter().map(|&kind| command(format!("Engine: {}", kind.name()), "", OnWorld::SetEngine(kind))),
    );
    items.extend(
        common.overview.tabs.iter().map(|tab| command(format!("Tab: {}", tab.name()), "", OnTabs::Show(tab.id))),
    );
    items.extend(recent_files(common).into_iter().map(|file| Item { label: format!("Open {}", file.label), ..file }));
    items.extend(
        ENTRIES
            .iter()
            .map(|entry| command(format!("Open {}", entry.title), "", OnTabs::Open(Source::BuiltIn(entry.title)))),
    );
    items
}

pub fn all(common: &Common, canvas: &Canvas) -> Vec<Item> {
    let in_menus = MENUS.iter().flat_map(|menu| (menu.groups)(common, canvas)).flatten();
    in_menus.chain(beyond_menus(common)).filter(|item| item.action.is_offered()).collect()
}
