//! The window's side of a running script: its messages and questions, and the keys and clicks that it asks for.

use super::action::Action;
use super::canvas::Tool;
use super::dialog::{Dialog, ScriptDialog};
use super::{Workbench, keys};
use crate::script::{Ending, Hint, Question};
use crate::session::{OnScript, ScriptLaunch};
use egui::{Context, Event, Key, Modifiers, PointerButton};
use std::path::PathBuf;

/// The keys that have names in Golly's events, beside the function keys.
const NAMED_KEYS: [(&str, Key); 14] = [
    ("space", Key::Space),
    ("home", Key::Home),
    ("end", Key::End),
    ("pageup", Key::PageUp),
    ("pagedown", Key::PageDown),
    ("insert", Key::Insert),
    ("delete", Key::Delete),
    ("delete", Key::Backspace),
    ("tab", Key::Tab),
    ("return", Key::Enter),
    ("left", Key::ArrowLeft),
    ("right", Key::ArrowRight),
    ("up", Key::ArrowUp),
    ("down", Key::ArrowDown),
];
const CURSORS: [(&str, Tool); 4] =
    [("Draw", Tool::Draw), ("Pick", Tool::Pick), ("Select", Tool::Select), ("Move", Tool::Move)];

#[derive(Default)]
pub struct Scripts {
    /// The one that was run last, or is about to be.
    pub last: Option<PathBuf>,
    /// Whether keys and clicks are the script's.
    listens: bool,
    /// What it has put in the status line, and in the window's title.
    pub status: String,
    pub title: Option<String>,
}

fn modifier_names(modifiers: Modifiers) -> String {
    let all =
        [("alt", modifiers.alt), ("cmd", modifiers.mac_cmd), ("ctrl", modifiers.ctrl), ("shift", modifiers.shift)];
    let names: String = all.into_iter().filter(|(_, is_down)| *is_down).map(|(name, _)| name).collect();
    if names.is_empty() { "none".into() } else { names }
}

/// Golly's name for a key. Other characters than letters come as text, unless they are part of a shortcut.
fn key_name(key: Key, modifiers: Modifiers) -> Option<String> {
    let own = key.symbol_or_name().to_lowercase();
    let is_function = own.strip_prefix('f').is_some_and(|number| number.parse::<u8>().is_ok());
    let is_shortcut = modifiers.ctrl || modifiers.alt || modifiers.mac_cmd;
    let is_character = own.len() == 1 && (is_shortcut || own.starts_with(char::is_alphabetic));
    let named = NAMED_KEYS.into_iter().find(|(_, named)| *named == key).map(|(name, _)| name.into());
    named.or((is_function || is_character).then_some(own))
}

/// What a key that the script has given back asks of the view. Nothing else is open to the user while it runs.
fn view_actions(event: &str) -> Vec<Action> {
    let ["key", name, "none" | "shift"] = event.split(' ').collect::<Vec<_>>()[..] else { return Vec::new() };
    let event = match NAMED_KEYS.into_iter().find(|(own, _)| *own == name) {
        Some((_, key)) => {
            Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE }
        }
        None if name.len() == 1 => Event::Text(name.into()),
        None => return Vec::new(),
    };
    let actions = keys::actions(&event).unwrap_or_default().into_iter();
    actions.filter(Action::only_looks).collect()
}

impl Workbench {
    /// Starts the script that is waiting for the system's clipboard.
    pub(super) fn launch_script(&mut self, clipboard: String) {
        let Some(path) = self.scripts.last.clone() else { return };
        let cursor = CURSORS.into_iter().find(|(_, tool)| *tool == self.canvas.tool).map_or("Draw", |(name, _)| name);
        let preferences = vec![
            ("drawingstate", self.canvas.pen.into()),
            ("showgrid", (self.common.look(1.0).line_width > 0.0).into()),
            ("showicons", self.common.settings.icons.into()),
            ("autofit", self.canvas.view.follows.into()),
        ];
        self.overlays.has_begun = true;
        self.act(Action::Dismiss);
        self.act(Action::send(OnScript::Run(ScriptLaunch { path, clipboard, cursor, preferences }.into())));
    }

    /// Gives a key or a click to a script that has asked for them. Returns whether nothing else is to have it.
    pub(super) fn give_to_script(&mut self, event: &Event, context: &Context) -> bool {
        if !self.scripts.listens || self.is_typing(context) {
            return false;
        }
        let button_name = |button| match button {
            PointerButton::Primary => "left",
            PointerButton::Middle => "middle",
            _ => "right",
        };
        let (texts, is_taken) = match *event {
            Event::Key { key: Key::Escape, .. } => return false,
            Event::Key { key: Key::Q, modifiers, .. } if modifiers.command => return false,
            Event::Key { key, pressed, modifiers, .. } => {
                let text = |name| {
                    if pressed { format!("key {name} {}", modifier_names(modifiers)) } else { format!("kup {name}") }
                };
                (key_name(key, modifiers).map(text).into_iter().collect(), true)
            }
            Event::Text(ref text) => {
                let symbols = text.chars().filter(|c| c.is_ascii_graphic() && !c.is_alphabetic());
                (symbols.map(|symbol| format!("key {symbol} none")).collect(), true)
            }
            // The other buttons still pan.
            Event::PointerButton { pos, button, pressed: true, modifiers } => {
                let Some(cell) = self.canvas.cell_under(pos, context, &self.common) else { return false };
                let text = format!("click {} {} {} {}", cell.x, cell.y, button_name(button), modifier_names(modifiers));
                (vec![text], button == PointerButton::Primary)
            }
            Event::PointerButton { button, .. } => (vec![format!("mup {}", button_name(button))], false),
            _ => return false,
        };
        texts.into_iter().for_each(|text| self.act(Action::send(OnScript::Event(text))));
        is_taken
    }

    pub(super) fn hear_script(&mut self, hint: Hint, context: &Context) {
        match hint {
            Hint::Status(text) => self.scripts.status = text,
            Hint::Complaint(text) => self.overlays.messages.complain(text),
            Hint::Title(text) => self.scripts.title = Some(text),
            Hint::Cursor(name) => {
                self.canvas.tool =
                    CURSORS.into_iter().find(|(own, _)| *own == name).map_or(Tool::Move, |(_, tool)| tool);
            }
            Hint::Option("drawingstate", state @ 1..) => self.canvas.pen = state as u8,
            Hint::Option("showgrid", value) => self.common.known_mut().grid_lines = Some(value != 0),
            Hint::Option("showicons", value) => self.common.settings.icons = value != 0,
            Hint::Option("autofit", value) => self.canvas.view.follows = value != 0,
            Hint::Option(..) | Hint::Output(_) => {}
            Hint::Clipboard(text) => context.copy_text(text),
            Hint::Listens(listens) => self.scripts.listens = listens,
            Hint::Event(event) => view_actions(&event).into_iter().for_each(|action| self.act(action)),
        }
    }

    pub(super) fn ask_for_script(&mut self, question: Question) {
        self.dialog = Some(Dialog::Script(ScriptDialog::new(question, &self.common).into()));
    }

    /// Its last status stays on show for a while, since that is often its result.
    pub(super) fn hear_ending(&mut self, ending: Ending) {
        let Scripts { last, status, .. } = std::mem::take(&mut self.scripts);
        self.scripts.last = last;
        self.dialog.take_if(|dialog| matches!(dialog, Dialog::Script(_)));
        let messages = &mut self.overlays.messages;
        match ending {
            Ending::Finished if status.trim().is_empty() => {}
            Ending::Finished => messages.notify_at_length(status),
            Ending::Exited(text) => messages.complain(text),
            Ending::Stopped(_) => messages.notify("the script was stopped".into()),
            Ending::Failed(error) => messages.complain(error.to_string()),
        }
    }
}
