//! The keyboard. The keys are Golly's wherever Golly has one.

use super::action::Action;
use super::canvas::Tool;
use super::dialog::{Prompt, Purpose};
use super::panels::Panel;
use crate::geom::Point;
use crate::rule::Orientation;
use crate::session::{Arrangement, Command, OnHand, OnSelection, OnTabs, OnWorld, Source, Time, Transform};
use egui::{Event, Key, Modifiers};

/// What the help sheet lists.
pub const HELP: [(&str, &[(&str, &str)]); 7] = [
    (
        "Time",
        &[
            ("Enter", "run or pause"),
            ("Space", "one generation"),
            ("Tab", "one step"),
            ("Backspace", "one generation back"),
            ("+  -", "faster, slower"),
            ("0", "flat out"),
            ("G", "go to a generation"),
            ("Ctrl+R", "reset"),
            ("Ctrl+Z", "undo"),
            ("Ctrl+Shift+Z", "redo"),
        ],
    ),
    (
        "View",
        &[
            ("wheel  ]  [", "zoom"),
            ("1 2 4 8 6 3", "1 to 32 pixels a cell"),
            ("arrows", "pan"),
            ("right drag", "pan, with any tool"),
            ("F  Shift+F", "fit all, fit the selection"),
            ("T", "follow the pattern"),
            ("M  Shift+G", "go to the origin, or any cell"),
            ("L", "grid lines"),
            ("F11", "full screen"),
        ],
    ),
    (
        "Edit",
        &[
            ("F2 F3 F4", "draw, pick, select"),
            ("F5 F6  C", "move, erase; the next tool"),
            ("F8 F9", "line, flood fill"),
            ("Ctrl+A  Ctrl+K", "select all, none"),
            ("S", "shrink and fit the selection"),
            ("Ctrl+X C V", "cut, copy, paste"),
            ("Delete", "clear the selection"),
            ("Shift+Delete", "clear outside it"),
            ("Ctrl+5  Shift+I", "fill it at random, invert it"),
            ("Esc", "cancel"),
        ],
    ),
    (
        "A selection or a paste",
        &[
            ("Alt+arrows", "nudge; with Shift, by ten"),
            ("Shift+S", "shift by a typed offset"),
            (">  <", "rotate"),
            ("X  Y", "flip left-right, top-bottom"),
            ("Ctrl+Space", "advance it alone"),
            ("Shift+Space", "advance all but the selection"),
            ("Shift+M", "paste mode: or, copy, xor, and"),
            ("Shift+L", "hold a paste by a corner"),
            ("Alt+1 … Alt+9", "take an earlier copy"),
        ],
    ),
    (
        "Files",
        &[
            ("R", "new soup"),
            ("Ctrl+O", "open"),
            ("Ctrl+Shift+O", "open the clipboard"),
            ("PageDown PageUp", "next file, previous file"),
            ("Ctrl+S", "save"),
            ("Ctrl+Shift+S", "save as"),
            ("F12", "run the last script again"),
            ("Ctrl+Q", "quit"),
        ],
    ),
    (
        "Tabs",
        &[
            ("Ctrl+N  Ctrl+W", "new tab, close the tab"),
            ("Ctrl+D", "duplicate it"),
            ("Ctrl+Tab", "next tab; with Shift, previous"),
            ("|", "side by side"),
            ("D", "stack, and colour the differences"),
            ("\\", "show or hide the tabs"),
        ],
    ),
    (
        "Other",
        &[
            ("Ctrl+P", "find any command"),
            ("E", "exact numbers"),
            ("P  B  I", "library, building, info"),
            ("Alt+H", "history on or off"),
            ("Ctrl+plus minus", "larger, smaller text"),
            ("H  ?", "this help"),
        ],
    ),
];

/// Characters are taken as typed, so that they are the same on any keyboard layout.
fn typed(character: char) -> Option<Action> {
    let orient = |orientation| Action::send(Transform::Orient(orientation));
    Some(match character.to_ascii_lowercase() {
        ' ' => Action::send(Time::StepOne),
        '+' | '=' => Action::send(Time::Faster),
        '-' | '_' => Action::send(Time::Slower),
        '0' => Action::send(Time::ToggleFlatOut),
        'g' => Action::Ask(Prompt::GoToGeneration),
        ']' => Action::Zoom(1.0),
        '[' => Action::Zoom(-1.0),
        digit @ ('1' | '2' | '4' | '8') => Action::Scale(digit.to_digit(10)?.into()),
        '6' => Action::Scale(16.0),
        '3' => Action::Scale(32.0),
        'f' => Action::Fit,
        't' => Action::Follow,
        'm' => Action::CentreOn(Point::default()),
        'l' => Action::GridLines,
        'e' => Action::Flip(|settings| &mut settings.exact_numbers),
        '>' => orient(Orientation::CLOCKWISE),
        '<' => orient(Orientation::ANTICLOCKWISE),
        'x' => orient(Orientation::FLIP_X),
        'y' => orient(Orientation::FLIP_Y),
        'z' => Action::send(Command::Undo),
        'a' => Action::send(Command::SelectAll),
        'k' => Action::send(Command::Select(None)),
        's' => Action::send(OnSelection::Shrink),
        'v' => Action::Paste,
        'c' => Action::NextTool,
        'r' => Action::Reseed,
        '\\' => Action::Flip(|settings| &mut settings.tab_bar),
        '|' => Action::Arrange(Arrangement::SideBySide),
        'd' => Action::Arrange(Arrangement::Stacked),
        'p' => Action::Toggle(Panel::Library),
        'b' => Action::Toggle(Panel::Build),
        'i' => Action::Toggle(Panel::Info),
        'h' | '?' => Action::Help,
        _ => return None,
    })
}

/// The arrows pan, and with Alt they nudge.
fn arrow(key: Key, modifiers: Modifiers) -> Option<Action> {
    let (x, y) = match key {
        Key::ArrowLeft => (-1, 0),
        Key::ArrowRight => (1, 0),
        Key::ArrowUp => (0, -1),
        Key::ArrowDown => (0, 1),
        _ => return None,
    };
    let cells = if modifiers.shift { 10 } else { 1 };
    let nudge = Action::send(Transform::Nudge(Point::new(cells * x, cells * y)));
    Some(if modifiers.alt { nudge } else { Action::Pan(x.into(), y.into()) })
}

/// With Ctrl, which on macOS is Cmd.
fn with_command(key: Key, is_shifted: bool) -> Option<Action> {
    Some(match (is_shifted, key) {
        (false, Key::Z) => Action::send(Command::Undo),
        (true, Key::Z) | (false, Key::Y) => Action::send(Command::Redo),
        (_, Key::R) => Action::send(Time::Reset),
        (true, Key::F) => Action::FitSelection,
        (false, Key::A | Key::E | Key::F | Key::I | Key::K | Key::L | Key::M | Key::T) => {
            typed(key.name().parse().ok()?)?
        }
        (false, Key::Backslash) => typed('\\')?,
        (_, Key::Num5) => Action::Fill,
        (false, Key::X) => Action::send(OnSelection::Cut),
        (false, Key::C) => Action::send(OnSelection::Copy),
        (false, Key::V) => Action::Paste,
        (_, Key::Plus | Key::Equals) => Action::TextSize(1),
        (_, Key::Minus) => Action::TextSize(-1),
        (_, Key::N) => Action::send(OnTabs::New),
        (_, Key::D) => Action::send(OnTabs::Duplicate),
        (_, Key::W) => Action::send(OnTabs::Close { tab: None, discarded: false }),
        (false, Key::PageDown) => Action::send(OnTabs::ShowNext(1)),
        (false, Key::PageUp) => Action::send(OnTabs::ShowNext(-1)),
        (true, Key::PageDown) => Action::send(OnTabs::MoveBy(1)),
        (true, Key::PageUp) => Action::send(OnTabs::MoveBy(-1)),
        (_, Key::P) => Action::Palette,
        (false, Key::O) => Action::Choose(Purpose::Open),
        (true, Key::O) => Action::OpenClipboard,
        (false, Key::S) => Action::save(),
        (true, Key::S) => Action::Choose(Purpose::Save),
        (_, Key::Q) => Action::Quit,
        _ => return None,
    })
}

fn without_command(key: Key, modifiers: Modifiers) -> Option<Action> {
    if let Some(number @ 1..) = key.name().parse::<usize>().ok().filter(|_| modifiers.alt) {
        return Some(Action::send(OnHand::TakeCopy(number - 1)));
    }
    Some(match (modifiers.shift, key) {
        (true, Key::Space) => Action::send(OnSelection::AdvanceOutside),
        (_, Key::Enter) => Action::send(Command::Confirm),
        (_, Key::Tab) if !modifiers.alt => Action::send(Time::Step),
        (_, Key::H) if modifiers.alt => Action::send(OnWorld::ToggleHistory),
        (_, Key::Backspace) => Action::send(Time::Back),
        (_, Key::PageDown) => Action::Browse(1),
        (_, Key::PageUp) => Action::Browse(-1),
        (true, Key::F) => Action::FitSelection,
        (true, Key::G) => Action::Ask(Prompt::GoToCell),
        (true, Key::S) => Action::Ask(Prompt::Shift),
        (true, Key::I) => Action::send(OnSelection::Invert),
        (true, Key::M) => Action::send(OnHand::NextMode),
        (true, Key::L) => Action::send(OnHand::NextGrip),
        (true, Key::Z) => Action::send(Command::Redo),
        (_, Key::F1) => Action::Help,
        (_, Key::F2) => Action::Use(Tool::Draw),
        (_, Key::F3) => Action::Use(Tool::Pick),
        (_, Key::F4) => Action::Use(Tool::Select),
        (_, Key::F5) => Action::Use(Tool::Move),
        (_, Key::F6) => Action::Use(Tool::Erase),
        (_, Key::F8) => Action::Use(Tool::Line),
        (_, Key::F9) => Action::Use(Tool::Flood),
        (_, Key::F12) if !crate::platform::IS_BROWSER => Action::RunScriptAgain,
        (_, Key::F11) => Action::FullScreen,
        (false, Key::Delete) => Action::send(OnSelection::Clear),
        (true, Key::Delete) => Action::send(OnSelection::ClearOutside),
        (_, Key::Escape) => Action::Cancel,
        _ => return arrow(key, modifiers),
    })
}

fn pressed(key: Key, modifiers: Modifiers) -> Option<Action> {
    // On macOS, Cmd+Space and Cmd+Tab are the system's.
    let has_control = modifiers.command || modifiers.ctrl;
    match key {
        Key::Space if has_control => Some(Action::send(Transform::Advance)),
        Key::Tab if has_control => Some(Action::send(OnTabs::ShowNext(if modifiers.shift { -1 } else { 1 }))),
        _ if modifiers.command => with_command(key, modifiers.shift),
        _ => without_command(key, modifiers),
    }
}

/// What an event asks for, if it is a key press or typing.
pub(super) fn actions(event: &Event) -> Option<Vec<Action>> {
    Some(match event {
        Event::Text(text) => text.chars().filter_map(typed).collect(),
        Event::Key { key, pressed: true, modifiers, .. } => pressed(*key, *modifiers).into_iter().collect(),
        Event::Copy => vec![Action::send(OnSelection::Copy)],
        Event::Cut => vec![Action::send(OnSelection::Cut)],
        Event::Paste(text) => vec![Action::send(OnHand::PickUp(Source::Text(text.clone())))],
        _ => return None,
    })
}
