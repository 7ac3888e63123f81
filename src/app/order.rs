//! Keeps input in the order in which it came, however much of it waits for one slow frame.
//!
//! A pass over the interface reads the keys first, then the bars, then the canvas, and the system's clipboard last. It
//! zooms about the pointer's last place. So a frame takes a new pass wherever that would put an event before an earlier
//! one. A pass also ends at a key that the session must reply to, so that what follows can wait for the reply.

use super::action::Action;
use super::keys;
use egui::Event;

/// Whether an action needs something from outside: the system's clipboard, or the session's reply.
fn needs_reply(action: &Action) -> bool {
    use Action::{Copy, Cut, OpenClipboard, Paste, PasteText, SelectAll, Shrink, TakeCopy};
    matches!(action, Paste | PasteText(_) | TakeCopy(_) | OpenClipboard | Copy | Cut | Shrink | SelectAll)
}

/// How many of the events the next pass can take. That is at least one, if there are any.
pub(super) fn for_one_pass(events: &[Event]) -> usize {
    let (mut has_pointed, mut has_zoomed) = (false, false);
    for (index, event) in events.iter().enumerate() {
        match (event, keys::actions(event)) {
            (_, Some(_)) if has_pointed => return index,
            (_, Some(actions)) if actions.iter().any(needs_reply) => {
                // A shortcut's own text would be taken for typing if it came in the next pass.
                return index + 1 + usize::from(matches!(events.get(index + 1), Some(Event::Text(_))));
            }
            (Event::PointerButton { pressed: false, .. }, _) => return index + 1,
            (Event::PointerMoved(_), _) if has_zoomed => return index,
            (Event::PointerMoved(_) | Event::PointerButton { .. }, _) => has_pointed = true,
            (Event::MouseWheel { .. } | Event::Zoom(_), _) => (has_pointed, has_zoomed) = (true, true),
            _ => {}
        }
    }
    events.len()
}
