//! The keyboard. The keys are Golly's wherever Golly has one.

use super::Workbench;
use super::action::Action;
use super::canvas::Tool;
use super::panels::Panel;
use crate::rule::Orientation;
use crate::session::Command;
use egui::{Event, Key};

/// What the help overlay and the manual list.
pub const HELP: [(&str, &[(&str, &str)]); 4] = [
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
            ("1 2 4 8 6 3", "1, 2, 4, 8, 16, 32 pixels a cell"),
            ("arrows", "pan"),
            ("right drag", "pan, with any tool"),
            ("F", "fit"),
            ("T", "follow the pattern"),
            ("M", "go to the origin"),
            ("L", "grid lines"),
            ("F11", "full screen"),
        ],
    ),
    (
        "Edit",
        &[
            ("F2 F3 F4 F5 F6", "draw, pick, select, move, erase"),
            ("Ctrl+A", "select all"),
            ("Ctrl+X C V", "cut, copy, paste"),
            ("Delete", "clear the selection"),
            (">  <", "rotate"),
            ("X  Y", "flip left-right, top-bottom"),
            ("Ctrl+5", "fill at random"),
            ("Esc", "cancel"),
        ],
    ),
    (
        "World",
        &[
            ("Ctrl+N", "clear the world"),
            ("R", "new soup"),
            ("Ctrl+O", "open"),
            ("Ctrl+S", "save"),
            ("Ctrl+Shift+S", "save as"),
            ("Alt+H", "history on or off"),
            ("I", "pattern info"),
            ("H  ?", "this help"),
            ("Ctrl+Q", "quit"),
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
        'r' => Action::Reseed,
        'i' => Action::Toggle(Panel::Info),
        'h' | '?' => Action::Help,
        _ => return None,
    })
}

fn pressed(key: Key, modifiers: egui::Modifiers) -> Option<Action> {
    Some(match (modifiers.command, modifiers.shift, key) {
        (false, _, Key::Enter) => Action::Do(Command::ToggleRun),
        (false, _, Key::Tab) if !modifiers.alt => Action::Do(Command::Step),
        (false, _, Key::H) if modifiers.alt => Action::Do(Command::ToggleHistory),
        (false, _, Key::Backspace) => Action::Do(Command::Back),
        (false, _, Key::ArrowLeft) => Action::Pan(-1.0, 0.0),
        (false, _, Key::ArrowRight) => Action::Pan(1.0, 0.0),
        (false, _, Key::ArrowUp) => Action::Pan(0.0, -1.0),
        (false, _, Key::ArrowDown) => Action::Pan(0.0, 1.0),
        (false, _, Key::F2) => Action::Use(Tool::Draw),
        (false, _, Key::F3) => Action::Use(Tool::Pick),
        (false, _, Key::F4) => Action::Use(Tool::Select),
        (false, _, Key::F5) => Action::Use(Tool::Move),
        (false, _, Key::F6) => Action::Use(Tool::Erase),
        (false, _, Key::F11) => Action::FullScreen,
        (false, _, Key::Delete) => Action::Delete,
        (false, _, Key::Escape) => Action::Cancel,
        (true, false, Key::Z) => Action::Do(Command::Undo),
        (true, true, Key::Z) | (true, false, Key::Y) => Action::Do(Command::Redo),
        (true, _, Key::R) => Action::Do(Command::Reset),
        (true, _, Key::N) => Action::Do(Command::New),
        (true, _, Key::A) => Action::SelectAll,
        (true, _, Key::Num5) => Action::Fill,
        (true, _, Key::O) => Action::Open,
        (true, false, Key::S) => Action::Save,
        (true, true, Key::S) => Action::SaveAs,
        (true, _, Key::Q) => Action::Quit,
        _ => return None,
    })
}

impl Workbench {
    /// Acts on the keys, unless they belong to a text field or a dialog. The keys it takes are gone for egui.
    pub(super) fn read_keys(&mut self, context: &egui::Context) {
        if self.typing || self.dialog.is_some() || egui::Popup::is_any_open(context) {
            return;
        }
        // Tab and the arrows would otherwise also move egui's focus, and Space would then press a button.
        context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        let mut events = context.input_mut(|input| std::mem::take(&mut input.events));
        let with_alt = events.iter().any(|event| matches!(event, Event::Key { modifiers, .. } if modifiers.alt));
        events.retain(|event| {
            let actions: Vec<Action> = match event {
                // Once a key has opened a dialog, what follows is typed into that.
                _ if self.dialog.is_some() => return true,
                Event::Text(text) if text == "h" && with_alt => Vec::new(),
                Event::Text(text) => text.chars().filter_map(typed).collect(),
                Event::Key { key, pressed: true, modifiers, .. } => pressed(*key, *modifiers).into_iter().collect(),
                Event::Copy => vec![Action::Copy],
                Event::Cut => vec![Action::Cut],
                Event::Paste(text) => {
                    self.paste_text(text);
                    Vec::new()
                }
                _ => return true,
            };
            self.hint &= actions.is_empty();
            actions.into_iter().for_each(|action| self.act(action));
            false
        });
        context.input_mut(|input| input.events = events);
    }
}
