//! The menu bar.

use super::action::Action;
use super::canvas::Canvas;
use super::commands::{self, Item, MENUS, Menu};
use super::common::Common;
use crate::platform::IS_BROWSER;
use egui::{Button, Popup, Ui};

/// What a menu leaves free of the window's height, in points.
const MENU_MARGIN: f32 = 60.0;

pub fn items(ui: &mut Ui, items: Vec<Item>, common: &mut Common) {
    for Item { label, keys, action, is_enabled, is_on } in items {
        let button = Button::new(label).shortcut_text(keys);
        if ui.add_enabled(is_enabled, if is_on { button.selected(true) } else { button }).clicked() {
            common.act(action);
        }
    }
}

fn contents(ui: &mut Ui, menu: &Menu, common: &mut Common, canvas: &Canvas) {
    let mut groups = (menu.groups)(common, canvas);
    groups.iter_mut().for_each(|group| group.retain(|item| item.action.is_offered()));
    groups.retain(|group| !group.is_empty());
    for (index, group) in groups.into_iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        items(ui, group, common);
        if index == 0 && menu.has_recent_files && !IS_BROWSER {
            let recent = commands::recent_files(common);
            ui.add_enabled_ui(!recent.is_empty(), |ui| ui.menu_button("Open recent", |ui| items(ui, recent, common)));
        }
    }
}

pub fn ui(ui: &mut Ui, common: &mut Common, canvas: &Canvas) {
    ui.scope(|ui| {
        // Menus are plain words, as in any menu bar.
        ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
        ui.spacing_mut().button_padding.x = 5.0;
        ui.spacing_mut().item_spacing.x = 0.0;
        let height = ui.ctx().content_rect().height() - MENU_MARGIN;
        let titles = MENUS.each_ref().map(|menu| {
            let scrolled = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
            ui.menu_button(menu.title, |ui| scrolled.show(ui, |ui| contents(ui, menu, common, canvas))).response
        });
        // While one is open, pointing at another opens that instead.
        let is_open = |title: &egui::Response| Popup::is_id_open(ui.ctx(), Popup::default_response_id(title));
        let pointed = titles.iter().find(|title| title.contains_pointer() && !is_open(title));
        if let Some(title) = pointed.filter(|_| titles.iter().any(is_open)) {
            Popup::open_id(ui.ctx(), Popup::default_response_id(title));
            ui.ctx().request_repaint();
        }
        common.button(ui, "Help", "The keys (H)", Action::Help);
        common.button(ui, "Share", "Copy a link to this world and view", Action::Share);
    });
}
