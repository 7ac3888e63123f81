//! Keeps input in the order in which it came, however much of it waits for one slow frame.
//!
//! A pass over the interface reads the keys first, then the bars, then the canvas, and the system's clipboard last. It
//! zooms about the pointer's last place. So a frame takes a new pass wherever that would put an event before an earlier
//! one.

use super::action::Action;
use super::keys;
use egui::Event;

/// How many of the events the next pass can take. That is at least one, if there are any.
pub(super) fn for_one_pass(events: &[Event]) -> usize {
    let reads_clipboard = |action: &Action| matches!(action, Action::Paste | Action::OpenClipboard);
    let (mut has_pointed, mut has_zoomed) = (false, false);
    for (index, event) in events.iter().enumerate() {
        match (event, keys::actions(event)) {
            (_, Some(_)) if has_pointed => return index,
            (_, Some(actions)) if actions.iter().any(reads_clipboard) => return index + 1,
            (Event::PointerButton { pressed: false, .. }, _) => return index + 1,
            (Event::PointerMoved(_), _) if has_zoomed => return index,
            (Event::PointerMoved(_) | Event::PointerButton { .. }, _) => has_pointed = true,
            (Event::MouseWheel { .. } | Event::Zoom(_), _) => (has_pointed, has_zoomed) = (true, true),
            _ => {}
        }
    }
    events.len()
}
