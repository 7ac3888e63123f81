//! The menus, which list everything that the keys do.

use super::action::Action;
use super::canvas::Canvas;
use super::common::Common;
use crate::folders::name_of;
use crate::rule::{Marks, Orientation};
use crate::session::Command;
use egui::{Button, Ui};

/// Whether it can be done now, its label, its keys and what it does.
type Item<'a> = (bool, &'a str, &'a str, Action);

fn items<'a>(ui: &mut Ui, common: &mut Common, items: impl IntoIterator<Item = Item<'a>>) {
    for (enabled, label, keys, action) in items {
        if ui.add_enabled(enabled, Button::new(label).shortcut_text(keys)).clicked() {
            common.act(action);
        }
    }
}

fn file(ui: &mut Ui, common: &mut Common) {
    let opening = [
        (true, "New world", "Ctrl+N", Action::Do(Command::New)),
        (true, "New soup", "R", Action::Reseed),
        (true, "Open…", "Ctrl+O", Action::Open),
        (true, "Open the clipboard", "Ctrl+Shift+O", Action::OpenClipboard),
        (true, "Restore unsaved work", "", Action::Do(Command::ListRecoveries)),
        (true, "Next file", "PageDown", Action::Browse(1)),
        (true, "Previous file", "PageUp", Action::Browse(-1)),
    ];
    items(ui, common, opening);
    ui.add_enabled_ui(!common.settings.recent.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for path in common.settings.recent.clone() {
                let name = name_of(&path);
                common.button(ui, &name, &path.display().to_string(), Action::Do(Command::Open(path)));
            }
        });
    });
    ui.separator();
    items(ui, common, [(true, "Save", "Ctrl+S", Action::Save), (true, "Save as…", "Ctrl+Shift+S", Action::SaveAs)]);
    ui.separator();
    items(ui, common, [(true, "Quit", "Ctrl+Q", Action::Quit)]);
}

fn edit(ui: &mut Ui, common: &mut Common, canvas: &Canvas) {
    let (status, selected) = (&common.status, canvas.selection.area.is_some());
    let held = selected || canvas.hand.held.is_some();
    let history = if status.rule.is_marked() { "Turn history off" } else { "Turn history on" };
    let groups = [
        vec![
            (status.can_undo, "Undo", "Ctrl+Z", Action::Do(Command::Undo)),
            (status.can_redo, "Redo", "Ctrl+Shift+Z", Action::Do(Command::Redo)),
        ],
        vec![
            (true, "Select all", "Ctrl+A", Action::SelectAll),
            (selected, "Shrink and fit the selection", "S", Action::Shrink),
            (selected, "Cut", "Ctrl+X", Action::Cut),
            (selected, "Copy", "Ctrl+C", Action::Copy),
            (true, "Paste", "Ctrl+V", Action::Paste),
            (selected, "Clear", "Delete", Action::Clear),
            (selected, "Clear outside", "Shift+Delete", Action::ClearOutside),
            (selected, "Fill at random", "Ctrl+5", Action::Fill),
        ],
        vec![
            (held, "Rotate clockwise", ">", Action::Orient(Orientation::CLOCKWISE)),
            (held, "Rotate anticlockwise", "<", Action::Orient(Orientation::ANTICLOCKWISE)),
            (held, "Flip left-right", "X", Action::Orient(Orientation::FLIP_X)),
            (held, "Flip top-bottom", "Y", Action::Orient(Orientation::FLIP_Y)),
            (held, "Advance", "Ctrl+Space", Action::Advance),
            (selected, "Advance outside", "Shift+Space", Action::AdvanceOutside),
        ],
        vec![(status.rule.with_marks(Marks::History).is_some(), history, "Alt+H", Action::Do(Command::ToggleHistory))],
    ];
    for (index, group) in groups.into_iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        items(ui, common, group);
    }
}

fn view(ui: &mut Ui, common: &mut Common, canvas: &Canvas) {
    let all = [
        (true, "Fit the pattern", "F", Action::Fit),
        (canvas.selection.area.is_some(), "Fit the selection", "Shift+F", Action::FitSelection),
        (true, if canvas.view.follows { "Stop following" } else { "Follow the pattern" }, "T", Action::Follow),
        (true, "Go to the origin", "M", Action::Origin),
        (true, "Zoom in", "]", Action::Zoom(1.0)),
        (true, "Zoom out", "[", Action::Zoom(-1.0)),
        (true, "Full screen", "F11", Action::FullScreen),
    ];
    items(ui, common, all);
}

pub fn ui(ui: &mut Ui, common: &mut Common, canvas: &Canvas) {
    ui.scope(|ui| {
        // Menus are plain words, as in any menu bar.
        ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
        (ui.spacing_mut().button_padding.x, ui.spacing_mut().item_spacing.x) = (5.0, 0.0);
        ui.menu_button("File", |ui| file(ui, common));
        ui.menu_button("Edit", |ui| edit(ui, common, canvas));
        ui.menu_button("View", |ui| view(ui, common, canvas));
        common.button(ui, "Help", "The keys (H)", Action::Help);
    });
}
