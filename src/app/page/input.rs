//! What a page's script sends with each frame, and what becomes of it. `Input` in `bindings/web/site/view.js` is the
//! other end. Positions are in CSS pixels.

use super::stage::engine_named;
use crate::app::Workbench;
use crate::app::action::Action;
use crate::count;
use crate::error::Result;
use crate::session::{OnTabs, OnWorld, Source, Time};
use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, TouchPhase};
use serde::Deserialize;
use std::path::PathBuf;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameInput {
    /// In the screen's pixels.
    pub size: [u32; 2],
    /// The screen's pixels for one of CSS.
    pub density: f32,
    pub seconds: f64,
    /// Whether anyone would see a picture.
    pub is_seen: bool,
    pub events: Vec<Input>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Keys {
    alt: bool,
    ctrl: bool,
    shift: bool,
    /// Ctrl, or on a Mac Cmd.
    command: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Input {
    /// The modifiers of all that follows.
    Keys(Keys),
    Move([f32; 2]),
    Leave,
    Button {
        at: [f32; 2],
        number: u8,
        is_down: bool,
    },
    /// A finger that acts as the pointer, so that lists can be dragged.
    Finger {
        at: [f32; 2],
        is_down: bool,
    },
    /// The press that is under way is no click after all.
    Interrupt,
    Wheel {
        delta: [f32; 2],
        is_in_notches: bool,
    },
    Pinch(f32),
    Key {
        names: Vec<String>,
        is_down: bool,
        is_repeat: bool,
    },
    Text(String),
    Copy,
    Cut,
    Paste(String),
    /// The clipboard's text, which was asked for, unless the browser has refused it.
    Clipboard(Option<String>),
    Files(Vec<PathBuf>),
    /// A pattern or a link.
    Open(String),
    Notice(String),
    Error(String),
    /// The screen is worked by touch.
    Touchable,
    /// Takes the errors on show away.
    Dismiss,

    Run(bool),
    Step,
    Reset,
    Fit,
    Zoom(f64),
    GoTo(String),
    Engine(String),
}

/// What must be remembered from one input to the next.
#[derive(Default)]
pub struct Translator {
    modifiers: Modifiers,
    /// What the window last put on the clipboard.
    pub copied: String,
}

impl Translator {
    /// Does what an input asks of the window, or gives egui's event for it. `text_size` is CSS pixels for a point.
    pub fn take(&mut self, input: Input, bench: &mut Workbench, text_size: f32) -> Result<Option<Event>> {
        let position = |[x, y]: [f32; 2]| egui::pos2(x, y) / text_size;
        let modifiers = self.modifiers;
        let action = match input {
            Input::Keys(Keys { alt, ctrl, shift, command }) => {
                self.modifiers = Modifiers { alt, ctrl, shift, command, mac_cmd: command && !ctrl };
                return Ok(Some(Event::ModifiersChanged(self.modifiers)));
            }
            Input::Move(at) => return Ok(Some(Event::PointerMoved(position(at)))),
            Input::Leave => return Ok(Some(Event::PointerGone)),
            Input::Button { at, number, is_down } => {
                let buttons = [PointerButton::Primary, PointerButton::Middle, PointerButton::Secondary];
                let event = |&button| Event::PointerButton { pos: position(at), button, pressed: is_down, modifiers };
                return Ok(buttons.get(usize::from(number)).map(event));
            }
            Input::Finger { at, is_down } => {
                return Ok(Some(Event::Touch {
                    device_id: egui::TouchDeviceId(0),
                    id: egui::TouchId(0),
                    phase: if is_down { TouchPhase::Start } else { TouchPhase::End },
                    pos: position(at),
                    force: None,
                }));
            }
            Input::Wheel { delta, is_in_notches } => {
                return Ok(Some(Event::MouseWheel {
                    unit: if is_in_notches { MouseWheelUnit::Line } else { MouseWheelUnit::Point },
                    delta: delta.into(),
                    phase: TouchPhase::Move,
                    source: egui::MouseWheelSource::Unknown,
                    modifiers,
                }));
            }
            Input::Interrupt => {
                bench.canvas.cancel_drag();
                return Ok(None);
            }
            Input::Pinch(factor) => return Ok(Some(Event::Zoom(factor))),
            Input::Key { names, is_down, is_repeat } => {
                let event =
                    |key| Event::Key { key, physical_key: None, pressed: is_down, repeat: is_repeat, modifiers };
                return Ok(names.iter().find_map(|name| Key::from_name(name)).map(event));
            }
            Input::Text(text) => return Ok(Some(Event::Text(text))),
            Input::Copy => return Ok(Some(Event::Copy)),
            Input::Cut => return Ok(Some(Event::Cut)),
            // A visitor who pastes a pattern before anything else wants to see it, and not to stamp it on the soup.
            Input::Paste(text) if bench.shows_placeholder() && text != self.copied => {
                Action::send(OnTabs::Open(Source::Text(text)))
            }
            Input::Paste(text) => return Ok(Some(Event::Paste(text))),
            Input::Clipboard(Some(text)) => {
                bench.take_clipboard(|| text);
                return Ok(None);
            }
            Input::Clipboard(None) => {
                bench.wants.clipboard = None;
                Action::Complain("the browser keeps its clipboard to itself; press Ctrl+V instead".into())
            }
            Input::Files(paths) => Action::OpenFiles(paths),
            Input::Open(text) => Action::send(OnTabs::Open(Source::Text(text))),
            Input::Notice(text) => {
                bench.overlays.messages.notify(text);
                return Ok(None);
            }
            Input::Error(text) => Action::Complain(text),
            Input::Dismiss => Action::Dismiss,
            Input::Touchable => {
                bench.common.is_touched = true;
                return Ok(None);
            }

            Input::Run(runs) => Action::send(Time::Run(runs)),
            Input::Step => Action::send(Time::StepOne),
            Input::Reset => Action::send(Time::Reset),
            Input::Fit => Action::Fit,
            Input::Zoom(doublings) => Action::Zoom(doublings),
            Input::GoTo(generation) => Action::send(Time::GoTo(count::parse(&generation)?)),
            Input::Engine(name) => Action::send(OnWorld::SetEngine(engine_named(&name)?)),
        };
        bench.act(action);
        Ok(None)
    }
}
