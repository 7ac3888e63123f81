//! Takes keys and clicks one at a time, in the order in which they came.
//!
//! A key or a click waits until all before it has had its effect, so quick input does what slow input would. The same key
//! again need not wait for the session, so a held key keeps its pace. The wheel and a pan never do.

use super::{Workbench, keys};
use egui::{Context, Event, Key, Modifiers, PointerButton};
use std::collections::VecDeque;

#[derive(Default)]
pub struct Input {
    waiting: VecDeque<Event>,
    /// The last key that was pressed, unless there has been a click since.
    last_key: Option<(Key, Modifiers)>,
    /// If the last event was a key press, whether it was a shortcut. The key's own text comes straight after it.
    just_pressed: Option<bool>,
}

impl Input {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Whether an event is a key or a click of its own.
    fn starts_something(&self, event: &Event) -> bool {
        match event {
            Event::Key { pressed, .. } => *pressed,
            Event::Text(_) => self.just_pressed.is_none(),
            Event::Copy | Event::Cut | Event::Paste(_) => true,
            Event::PointerButton { button, pressed, .. } => *pressed && *button == PointerButton::Primary,
            _ => false,
        }
    }

    fn is_repeat(&self, event: &Event) -> bool {
        matches!(event, Event::Key { key, modifiers, .. } if self.last_key == Some((*key, *modifiers)))
    }
}

impl Workbench {
    /// Takes a frame's new `events`, and leaves there those that egui is to have now.
    pub fn take_input(&mut self, context: &Context, events: &mut Vec<Event>) {
        self.input.waiting.extend(events.drain(..));
        // Whether a widget has been given something that it must act on first.
        let mut is_widgets_turn = false;
        while let Some(event) = self.input.waiting.front() {
            let is_ready =
                !is_widgets_turn && self.is_placed() && (self.has_heard_back() || self.input.is_repeat(event));
            if !is_ready && self.input.starts_something(event) {
                break;
            }
            let event = self.input.waiting.pop_front().expect("it has a front");
            if self.give_to_script(&event, context) {
                continue;
            }
            let is_shortcuts_text = self.input.just_pressed.take() == Some(true) && matches!(event, Event::Text(_));
            let actions = if is_shortcuts_text {
                Some(Vec::new())
            } else {
                keys::actions(&event).filter(|_| !self.is_typing(context))
            };
            match event {
                Event::Key { key, pressed: true, modifiers, .. } => {
                    self.input.last_key = Some((key, modifiers));
                    self.input.just_pressed = Some(actions.as_ref().is_some_and(|actions| !actions.is_empty()));
                }
                Event::PointerButton { .. } => self.input.last_key = None,
                _ => {}
            }
            if let Some(actions) = actions {
                self.overlays.has_begun |= !actions.is_empty();
                actions.into_iter().for_each(|action| self.act(action));
                continue;
            }
            self.canvas.take_pointer(&event, context, &mut self.common);
            self.act_on_requests();
            let is_button = matches!(event, Event::PointerButton { .. });
            is_widgets_turn |=
                matches!(event, Event::Key { key: Key::Enter | Key::Escape | Key::Tab, pressed: true, .. });
            events.push(event);
            // egui takes a button's press or release to be where the pointer last is, so that must not move on.
            if is_button {
                break;
            }
        }
    }
}
