//! The keyboard. The keys are Golly's wherever Golly has one.

use super::action::Action;
use super::canvas::Tool;
use super::panels::Panel;
use crate::rule::Orientation;
use crate::session::Command;
use egui::{Event, Key};

/// What the help sheet lists.
pub const HELP: [(&str, &[(&str, &str)]); 6] = [
    (
        "Time",
        &[
            ("Enter", "run or pause"),
            ("Space", "one generation"),
            ("Tab", "one step"),
            ("Backspace", "one generation back"),
            ("+  -", "faster, slower"),
            ("0", "flat out"),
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
            ("M", "go to the origin"),
            ("L", "grid lines"),
            ("F11", "full screen"),
        ],
    ),
    (
        "Edit",
        &[
            ("F2 F3 F4", "draw, pick, select"),
            ("F5 F6  C", "move, erase; the next tool"),
            ("Ctrl+A  Ctrl+K", "select all, none"),
            ("S", "shrink and fit the selection"),
            ("Ctrl+X C V", "cut, copy, paste"),
            ("Delete", "clear the selection"),
            ("Shift+Delete", "clear outside it"),
            ("Ctrl+5", "fill it at random"),
            ("Esc", "cancel"),
        ],
    ),
    (
        "A selection or a paste",
        &[
            ("Alt+arrows", "nudge; with Shift, by ten"),
            (">  <", "rotate"),
            ("X  Y", "flip left-right, top-bottom"),
            ("Ctrl+Space", "advance it alone"),
            ("Shift+Space", "advance all but the selection"),
            ("Shift+M", "paste mode: or, copy, xor"),
            ("Shift+L", "hold a paste by a corner"),
            ("Alt+1 … Alt+9", "take an earlier copy"),
        ],
    ),
    (
        "Files",
        &[
            ("Ctrl+N", "new world"),
            ("R", "new soup"),
            ("Ctrl+O", "open"),
            ("Ctrl+Shift+O", "open the clipboard"),
            ("PageDown PageUp", "next file, previous file"),
            ("Ctrl+S", "save"),
            ("Ctrl+Shift+S", "save as"),
            ("Ctrl+Q", "quit"),
        ],
    ),
    (
        "Other",
        &[
            ("P  B  I", "library, building, info"),
            ("Alt+H", "history on or off"),
            ("Ctrl+plus minus", "larger, smaller text"),
            ("H  ?", "this help"),
        ],
    ),
];

/// Characters are taken as typed, so that they are the same on any keyboard layout.
fn typed(character: char) -> Option<Action> {
    Some(match character.to_ascii_lowercase() {
        ' ' => Action::Do(Command::StepOne),
        '+' | '=' => Action::Do(Command::Faster),
        '-' | '_' => Action::Do(Command::Slower),
        '0' => Action::FlatOut,
        ']' => Action::Zoom(1.0),
        '[' => Action::Zoom(-1.0),
        digit @ ('1' | '2' | '4' | '8') => Action::Scale(digit.to_digit(10)?.into()),
        '6' => Action::Scale(16.0),
        '3' => Action::Scale(32.0),
        'f' => Action::Fit,
        't' => Action::Follow,
        'm' => Action::Origin,
        'l' => Action::GridLines,
        '>' => Action::Orient(Orientation::CLOCKWISE),
        '<' => Action::Orient(Orientation::ANTICLOCKWISE),
        'x' => Action::Orient(Orientation::FLIP_X),
        'y' => Action::Orient(Orientation::FLIP_Y),
        'z' => Action::Do(Command::Undo),
        'a' => Action::SelectAll,
        'k' => Action::SelectNone,
        's' => Action::Shrink,
        'v' => Action::Paste,
        'c' => Action::NextTool,
        'r' => Action::Reseed,
        'p' => Action::Toggle(Panel::Library),
        'b' => Action::Toggle(Panel::Build),
        'i' => Action::Toggle(Panel::Info),
        'h' | '?' => Action::Help,
        _ => return None,
    })
}

fn pressed(key: Key, modifiers: egui::Modifiers) -> Option<Action> {
    let way = match key {
        Key::ArrowLeft => Some((-1, 0)),
        Key::ArrowRight => Some((1, 0)),
        Key::ArrowUp => Some((0, -1)),
        Key::ArrowDown => Some((0, 1)),
        _ => None,
    };
    if let Some((x, y)) = way.filter(|_| !modifiers.command) {
        let cells = if modifiers.shift { 10 } else { 1 };
        return Some(if modifiers.alt { Action::Nudge(cells * x, cells * y) } else { Action::Pan(x as f64, y as f64) });
    } else if let Some(number @ 1..) = key.name().parse::<usize>().ok().filter(|_| modifiers.alt) {
        return Some(Action::TakeCopy(number - 1));
    }
    Some(match (modifiers.command, modifiers.shift, key) {
        // On macOS, Cmd+Space is the system's.
        (_, _, Key::Space) if modifiers.command || modifiers.ctrl => Action::Advance,
        (false, true, Key::Space) => Action::AdvanceOutside,
        (false, _, Key::Enter) => Action::Confirm,
        (false, _, Key::Tab) if !modifiers.alt => Action::Do(Command::Step),
        (false, _, Key::H) if modifiers.alt => Action::Do(Command::ToggleHistory),
        (false, _, Key::Backspace) => Action::Do(Command::Back),
        (false, _, Key::PageDown) => Action::Browse(1),
        (false, _, Key::PageUp) => Action::Browse(-1),
        (_, true, Key::F) => Action::FitSelection,
        (false, true, Key::M) => Action::NextPasteMode,
        (false, true, Key::L) => Action::NextGrip,
        (false, _, Key::F1) => Action::Help,
        (false, _, Key::F2) => Action::Use(Tool::Draw),
        (false, _, Key::F3) => Action::Use(Tool::Pick),
        (false, _, Key::F4) => Action::Use(Tool::Select),
        (false, _, Key::F5) => Action::Use(Tool::Move),
        (false, _, Key::F6) => Action::Use(Tool::Erase),
        (false, _, Key::F11) => Action::FullScreen,
        (false, false, Key::Delete) => Action::Clear,
        (false, true, Key::Delete) => Action::ClearOutside,
        (false, _, Key::Escape) => Action::Cancel,
        (true, false, Key::Z) => Action::Do(Command::Undo),
        (_, true, Key::Z) | (true, false, Key::Y) => Action::Do(Command::Redo),
        (true, _, Key::R) => Action::Do(Command::Reset),
        (true, _, Key::N) => Action::Do(Command::New),
        (true, false, Key::A | Key::F | Key::I | Key::K | Key::L | Key::M | Key::T) => typed(key.name().parse().ok()?)?,
        (true, _, Key::Num5) => Action::Fill,
        (true, false, Key::X) => Action::Cut,
        (true, false, Key::C) => Action::Copy,
        (true, false, Key::V) => Action::Paste,
        (true, _, Key::Plus | Key::Equals) => Action::TextSize(1),
        (true, _, Key::Minus) => Action::TextSize(-1),
        (true, false, Key::O) => Action::Open,
        (true, true, Key::O) => Action::OpenClipboard,
        (true, false, Key::S) => Action::Save,
        (true, true, Key::S) => Action::SaveAs,
        (true, _, Key::Q) => Action::Quit,
        _ => return None,
    })
}

/// What an event asks for, if it is a key press or typing.
pub(super) fn actions(event: &Event) -> Option<Vec<Action>> {
    Some(match event {
        Event::Text(text) => text.chars().filter_map(typed).collect(),
        Event::Key { key, pressed: true, modifiers, .. } => pressed(*key, *modifiers).into_iter().collect(),
        Event::Copy => vec![Action::Copy],
        Event::Cut => vec![Action::Cut],
        Event::Paste(text) => vec![Action::PasteText(text.clone())],
        _ => return None,
    })
}

/// Takes the keys from egui's input, and gives each one's action to `act`. Once that returns false, as when a key has
/// opened a dialog, what follows is left to egui.
pub(super) fn read(context: &egui::Context, mut act: impl FnMut(Action) -> bool) {
    // Tab and the arrows would otherwise also move egui's focus, and Space would then press a button.
    context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    let mut events = context.input_mut(|input| std::mem::take(&mut input.events));
    let (mut is_listening, mut follows_shortcut) = (true, false);
    events.retain(|event| {
        let Some(mut actions) = actions(event).filter(|_| is_listening) else {
            follows_shortcut = false;
            return true;
        };
        // A key's own text comes straight after it.
        if follows_shortcut && matches!(event, Event::Text(_)) {
            actions.clear();
        }
        follows_shortcut = matches!(event, Event::Key { .. }) && !actions.is_empty();
        actions.into_iter().for_each(|action| is_listening &= act(action));
        false
    });
    context.input_mut(|input| input.events = events);
}
